"""CART's pruning: one tree of the weakest-link sequence. Breiman and others, 1984.

The sequence is cross-validated. Each fold grows a tree, and for each stage of the sequence that
tree is pruned at the geometric mean of the stage's α and the next. The smallest tree within one
standard error of the best is selected. `cp` or `max_leaves` selects a tree directly instead, and
validation rows replace the folds.

A DEPARTURE for regression: one outlier can make up nearly all of the standard error, although every
tree has the same error on it. So we take the standard error of the row-by-row difference from the
best tree.

This module is unrelated to the criterion `ccp`.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf, sqrt

from minitree.core.node import Node, StopReason, iter_preorder
from minitree.core.ties import add_tolerance
from minitree.document.steps import Verdict
from minitree.errors import ByInterface, MinitreeError
from minitree.i18n.message import Message
from minitree.pruning.held_out import HeldOutFold, LossSums, group_targets_by_leaves
from minitree.pruning.pruner import Context, Pruner
from minitree.pruning.weakest_link import PruningPath, Stage

CV_FOLD_COUNT = 10
MIN_RELIABLE_ROWS = 100  # with fewer rows, cross-validation rarely separates the trees
MAX_LISTED_LINKS = 12  # up to this many splits, a worked solution shows the g of every one


@dataclass(frozen=True, repr=False)
class CostComplexity(Pruner):
    """Selects a tree of the weakest-link sequence by `cp`, `max_leaves` or held-out error."""

    NAME = "cost-complexity"
    ORDER = Message("weakest link first")

    cp: float | None = None
    max_leaves: int | None = None

    def __post_init__(self) -> None:
        if self.cp is not None and self.max_leaves:
            raise MinitreeError(
                ByInterface(
                    t"cp={self.cp!r} and max_leaves={self.max_leaves!r} are mutually exclusive; "
                    t"pass one of them",
                    "--cp and --max-leaves each pick a tree; give one of them",
                )
            )

    def prune(self, root: Node, context: Context) -> list[Stage]:
        """Prune the tree under `root` to the selected stage, and return the sequence."""
        path = PruningPath(root)
        stages = list(path.iter_stages())
        if self.uses_held_out_rows and len(stages) > 1:
            stages = _add_held_out_errors(stages, path, context)
        chosen_index = self._select_stage(stages)
        stages[chosen_index] = stages[chosen_index]._replace(chosen=True)

        if context.report:
            for verdict in _iter_verdicts(root, path.pruned_at, len(stages), chosen_index):
                context.report(verdict)
        for node, _ in iter_preorder(root):
            was_not_grown = node.stop == StopReason.ALWAYS_PRUNED
            if was_not_grown or (node.split and path.pruned_at[node] <= chosen_index):
                node.make_leaf()
        if self.cp:  # the trees for a lower α were not grown in full, so the table starts here
            first_stage = stages[chosen_index]._replace(alpha=self.cp * root.errors, cp=self.cp)
            return [first_stage, *stages[chosen_index + 1 :]]
        return stages

    def _select_stage(self, stages: list[Stage]) -> int:
        """Return the index in `stages` of the tree to keep."""
        if self.cp is not None:
            return bisect_right([stage.cp for stage in stages], add_tolerance(self.cp, 0)) - 1
        if self.max_leaves:
            return next(k for k, stage in enumerate(stages) if stage.leaves <= self.max_leaves)
        return _select_within_one_standard_error(stages)

    @property
    def uses_held_out_rows(self) -> bool:
        return self.cp is None and not self.max_leaves

    def is_always_pruned(self, node: Node, root: Node) -> bool:
        """Return whether R(`node`) ≤ α = cp·R(`root`). No subtree can save more than R(`node`)."""
        if not self.cp:
            return False
        return node.errors <= add_tolerance(self.cp * root.errors, 0)

    def describe_method(self, validated: bool) -> str:
        if self.cp is not None:
            return Message(t"cost-complexity pruning at cp = {self.cp:g}")
        if self.max_leaves:
            return Message(t"cost-complexity pruning to at most {self._format_max_leaves()}")
        if validated:
            return Message(
                "cost-complexity pruning to within one standard error of the best on "
                "the validation rows"
            )
        return Message(
            t"cost-complexity pruning to within one standard error of the best in "
            t"{CV_FOLD_COUNT}-fold cross-validation"
        )

    def get_legend(self, numeric: bool) -> str:
        error_name = Message("squared error") if numeric else Message("training error")
        return Message(
            t"R(t) is the {error_name} of node t as a leaf, and R(T_t) that of its subtree. g(t) "
            t"is the error that the subtree saves for each leaf that it adds. Each step cuts the "
            t"node of least g, and that g is the next tree's α."
        )

    def describe_selection(self) -> str:
        """Return the sentence that states which tree is selected when no rows are held out."""
        if self.cp is not None:
            return Message(t"The smallest tree whose cp is at most {self.cp:g} is chosen.")
        if self.max_leaves:
            return Message(t"The largest tree of at most {self._format_max_leaves()} is chosen.")
        return Message("No split lowers the training error, so there is only the root to choose.")

    def explain_root_only_tree(self, root: Node) -> str:
        if self.cp is not None:
            return Message(
                t"no subtree saves more than --cp {self.cp:g} of the root's error for each leaf"
            )
        if self.max_leaves:
            return Message(
                t"the weakest-link sequence has no other tree within --max-leaves {self.max_leaves}"
            )
        reason = Message(
            "cost-complexity pruning found no larger tree clearly better on held-out rows"
        )
        if root.size < MIN_RELIABLE_ROWS:
            return Message(t"{reason}, as is common with so few")
        return reason

    def _format_max_leaves(self) -> str:
        if self.max_leaves == 1:
            return Message("1 leaf")
        return Message(t"{int(self.max_leaves or 0):,} leaves")


def find_min_error_stage(stages: Sequence[Stage]) -> Stage:
    """Return the first of `stages` that has the minimum held-out error."""
    return min(stages, key=lambda stage: stage.cv_errors or 0)


def get_selection_standard_error(stage: Stage, best_stage: Stage) -> float:
    """Return the standard error by which the error of `stage` may exceed that of `best_stage`."""
    if stage.gap_se is not None:
        return stage.gap_se
    return best_stage.cv_se or 0


def _select_within_one_standard_error(stages: list[Stage]) -> int:
    """Return the index of the smallest tree in `stages` within one standard error of the best."""
    best_stage = find_min_error_stage(stages)
    min_error = best_stage.cv_errors or 0
    return max(
        index
        for index, stage in enumerate(stages)
        if (stage.cv_errors or 0)
        <= add_tolerance(min_error + get_selection_standard_error(stage, best_stage), 0)
    )


def _add_held_out_errors(stages: list[Stage], path: PruningPath, context: Context) -> list[Stage]:
    """Return `stages` with their errors on the validation rows, or else in cross-validation."""
    folds: Iterable[HeldOutFold]
    if context.validation is not None:
        data = context.validation
        groups = group_targets_by_leaves(
            path.root, data, data.get_nonzero_weight_rows(), context.route
        )
        folds = [HeldOutFold(path, range(len(stages)), groups)]
    else:
        data = context.data
        folds = _fit_fold_paths(context.folds(CV_FOLD_COUNT), stages, path.root.size, context)
    is_regression = data.target.attribute.numeric
    if is_regression:
        folds = list(folds)  # they are scored twice
    repetition = context.folds.duplicates.repetition

    totals = _pool_losses((fold.compute_losses() for fold in folds), data.size, repetition)
    stages = [
        stage._replace(cv_errors=max(0, errors), cv_se=standard_error)
        for stage, (errors, standard_error) in zip(stages, totals)
    ]
    if not is_regression:
        return stages

    best_index = stages.index(find_min_error_stage(stages))
    fold_differences = (fold.compute_losses(baseline_index=best_index) for fold in folds)
    differences = _pool_losses(fold_differences, data.size, repetition)
    return [
        stage._replace(gap_se=standard_error)
        for stage, (_, standard_error) in zip(stages, differences)
    ]


def _fit_fold_paths(
    folds: list[list[int]], stages: list[Stage], n: float, context: Context
) -> Iterator[HeldOutFold]:
    """Grow a tree without each of `folds`, and match a stage of its path to each of `stages`.

    A fold's α is scaled to the `n` rows of the full tree, so that both have the same α per row.
    """
    data = context.data
    all_rows = set(data.get_nonzero_weight_rows())
    mean_alphas = [
        add_tolerance(sqrt(low.alpha) * sqrt(high.alpha), 0) for low, high in pairwise(stages)
    ]
    fold_roots = context.grow_each([sorted(all_rows - set(fold)) for fold in folds])
    for root, held_out_rows in zip(fold_roots, folds):
        path = PruningPath(root)
        fold_alphas = [stage.alpha * n / root.size for stage in path.iter_stages()]
        stage_indices = [bisect_right(fold_alphas, alpha) - 1 for alpha in (*mean_alphas, inf)]
        groups = group_targets_by_leaves(root, data, held_out_rows, context.route)
        yield HeldOutFold(path, stage_indices, groups)


def _pool_losses(
    fold_losses: Iterable[list[LossSums]], n: float, repetition: float
) -> Iterator[tuple[float, float]]:
    """Yield the total of `fold_losses` over all `n` rows and its standard error, for each stage.

    Duplicate rows have equal losses, which multiplies the variance by `repetition`.
    """
    for stage_losses in zip(*fold_losses):
        loss_sum, square_sum = map(sum, zip(*stage_losses))
        yield loss_sum, sqrt(repetition * max(0, square_sum - loss_sum**2 / n))


# The rest of this module only formats the worked solution.


def _iter_verdicts(
    root: Node, pruned_at: dict[Node, int], stage_count: int, chosen_index: int
) -> Iterator[Verdict]:
    """Replay the pruning that `pruned_at` records, and yield a verdict for each weakest link."""
    path = PruningPath(root)
    links_by_stage: list[list[Node]] = [[] for _ in range(stage_count)]
    for node, _ in iter_preorder(root):
        if node.split and (node is root or pruned_at[path.parent[node]] > pruned_at[node]):
            links_by_stage[pruned_at[node]].append(node)
    for stage_index, weakest_links in enumerate(links_by_stage):
        for node in weakest_links:
            listed_nodes = [node]
            if len(pruned_at) - len(path.pruned_at) <= MAX_LISTED_LINKS:
                remaining_nodes = pruned_at.keys() - path.pruned_at.keys()
                listed_nodes = sorted(remaining_nodes, key=lambda link: link.number)
            if stage_index <= chosen_index:
                consequence = Message("so it is a leaf")
            else:
                consequence = Message("but the chosen tree is an earlier one")
            alpha = path.build_g_step(node).format_result()
            outcome = Message(
                t"Node {node.number} is a weakest link. It is cut at α = {alpha}, {consequence}."
            )
            steps = list(map(path.build_g_step, listed_nodes))
            yield Verdict(node.number, steps, outcome)
            path.prune_subtree(node, stage_index)
