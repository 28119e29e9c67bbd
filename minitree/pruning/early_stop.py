"""Pre-pruning, as in Zhou's textbook: a node is split only if that raises the validation accuracy.

The validation rows never choose among the splits. So pruning the grown tree from the top down
gives the same tree as stopping early would.
"""

from dataclasses import dataclass

from minitree.core.node import Node, StopReason, iter_preorder
from minitree.core.ties import add_tolerance
from minitree.data.dataset import EncodedDataset
from minitree.document.steps import Verdict
from minitree.i18n.message import Message
from minitree.pruning.held_out import build_score_step, compute_validation_losses
from minitree.pruning.pruner import Context, Pruner


@dataclass(frozen=True, repr=False)
class EarlyStop(Pruner):
    """Keeps a split only if it lowers the validation loss, with its children taken as leaves."""

    NAME = "early-stop"
    ORDER = Message("from the top down")
    NEEDS_VALIDATION = True

    def prune(self, root: Node, context: Context) -> None:
        """Prune the tree under `root` in place, top-down, against `context.validation`."""
        validation = context.validation
        assert validation is not None
        leaf_loss, terminal_loss = compute_validation_losses(root, validation, context.route)
        tree_loss = leaf_loss[root]
        for node, _ in iter_preorder(root):
            if not node.split:
                continue
            children_loss = sum([leaf_loss[child] for child in node.children.values()])
            split_loss = terminal_loss[node] + children_loss
            is_better = add_tolerance(split_loss, context.method.tie) < leaf_loss[node]
            new_tree_loss = tree_loss - leaf_loss[node] + split_loss
            if context.report:
                verdict = _build_verdict(node, is_better, tree_loss, new_tree_loss, validation)
                context.report(verdict)
            if is_better:
                tree_loss = new_tree_loss
            else:
                node.make_leaf(StopReason.EARLY_STOP)

    def get_title(self) -> str:
        return Message("early-stop pruning")

    def explain_root_only_tree(self, root: Node) -> str:
        return Message("the first split does no better on the validation rows")


def _build_verdict(
    node: Node, is_better: bool, loss_before: float, loss_after: float, validation: EncodedDataset
) -> Verdict:
    """Return the verdict on the split of `node`, with the tree's score before and after it."""
    steps = [
        build_score_step(Message("before the split"), loss_before, validation),
        build_score_step(Message("after it"), loss_after, validation),
    ]
    if is_better:
        outcome = Message("The split is better, so it is made.")
    else:
        outcome = Message("The split is no better, so the node is a leaf.")
    return Verdict(node.number, steps, outcome)
