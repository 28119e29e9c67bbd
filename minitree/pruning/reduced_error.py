"""Reduced-error pruning. Quinlan, "Simplifying Decision Trees", 1987.

From the bottom up, a subtree becomes a leaf unless it makes fewer errors on the validation rows.
Zhou's textbook also keeps a subtree that makes equally many, as `keep_ties` does.
"""

from dataclasses import dataclass

from minitree.core.node import Node, bottom_up
from minitree.core.ties import add_tolerance
from minitree.data.dataset import EncodedDataset
from minitree.document.steps import Exact, Step, Verdict
from minitree.i18n.message import Message
from minitree.pruning.held_out import build_score_step, compute_validation_losses
from minitree.pruning.pruner import Context, Pruner

SUBTREE_BETTER_OUTCOME = Message("The subtree is better, so it stays.")
TIE_OUTCOME = Message("The subtree ties, so it stays.")
PRUNED_OUTCOME = Message("The subtree is no better, so it becomes a leaf.")


@dataclass(frozen=True, repr=False)
class ReducedError(Pruner):
    """Keeps a subtree only if its validation loss is below a leaf's, or equal with `keep_ties`."""

    NAME = "reduced-error"
    ORDER = Message("from the bottom up")
    NEEDS_VALIDATION = True

    keep_ties: bool | None = None

    def prune(self, root: Node, context: Context) -> None:
        """Prune the tree under `root` in place, bottom-up, against `context.validation`."""
        validation = context.validation
        assert validation is not None
        tolerance = context.method.tie
        leaf_loss, terminal_loss = compute_validation_losses(root, validation, context.route)
        tree_loss = sum(terminal_loss.values())
        pruned_loss: dict[Node, float] = {}  # of each subtree, after it is pruned
        for node in bottom_up(root):
            children_loss = sum([pruned_loss[child] for child in node.children.values()])
            subtree_loss = terminal_loss[node] + children_loss
            pruned_loss[node] = min(leaf_loss[node], subtree_loss)
            if not node.split:
                continue
            if add_tolerance(subtree_loss, tolerance) < leaf_loss[node]:
                outcome = SUBTREE_BETTER_OUTCOME
            elif self.keep_ties and subtree_loss <= add_tolerance(leaf_loss[node], tolerance):
                outcome = TIE_OUTCOME
            else:
                outcome = PRUNED_OUTCOME
                node.make_leaf()
            if context.report:
                steps = _build_steps(subtree_loss, leaf_loss[node], tree_loss, validation)
                context.report(Verdict(node.number, steps, outcome))
            tree_loss += pruned_loss[node] - subtree_loss

    def get_title(self) -> str:
        return Message("reduced-error pruning")

    def describe_method(self, validated: bool) -> str:
        description = super().describe_method(validated)
        return Message(t"{description}, keeping ties") if self.keep_ties else description


def _build_steps(
    subtree_loss: float, leaf_loss: float, tree_loss: float, validation: EncodedDataset
) -> list[Step]:
    """Return the steps that compare `subtree_loss` with `leaf_loss`, and score the whole tree."""
    is_regression = validation.target.attribute.numeric
    number_type = Exact if is_regression else float
    loss_name = Message("squared error") if is_regression else Message("errors")
    return [
        Step(Message(t"validation {loss_name} as a subtree"), "", "", number_type(subtree_loss)),
        Step(Message(t"validation {loss_name} as a leaf"), "", "", number_type(leaf_loss)),
        build_score_step(Message("before"), tree_loss, validation),
        build_score_step(Message("if pruned"), tree_loss - subtree_loss + leaf_loss, validation),
    ]
