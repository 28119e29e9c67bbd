"""The losses of a tree's nodes, and of a pruning path, on rows that the tree was not grown on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from math import inf
from operator import mul
from typing import NamedTuple

from minitree.core.node import (
    LeafWeights,
    Node,
    compute_class_probabilities,
    get_parent_map,
    route_row,
)
from minitree.core.regression_engine import MeanNode, compute_weighted_mean
from minitree.core.ties import are_tied
from minitree.data.attribute import Value
from minitree.data.dataset import EncodedDataset
from minitree.document.steps import Exact, Step
from minitree.i18n.message import Message
from minitree.pruning.pruner import Router
from minitree.pruning.weakest_link import PruningPath

type TargetWeights = dict[float, float]  # row weight by class index, or by numeric target
type CaseWeights = dict[tuple[float, float], float]  # row weight by (target, baseline loss)
type LossSums = tuple[float, float]  # the sum of the rows' losses, and the sum of their squares


class ValidationLosses(NamedTuple):
    """Errors on the validation rows by node, or squared errors in a regression tree."""

    leaf_loss: dict[Node, float]  # if the node predicted for all the rows that reach it
    terminal_loss: dict[Node, float]  # of rows that stop there: at a split, for lack of a branch


def compute_validation_losses(
    root: Node, validation: EncodedDataset, route: Router
) -> ValidationLosses:
    """Return the losses on `validation` of each node from `root` down.

    A row with a missing value counts at each of its leaves, with its fractional weight there.
    """
    parent = get_parent_map(root)
    losses = ValidationLosses(defaultdict(int), defaultdict(int))
    groups = group_targets_by_leaves(root, validation, validation.get_nonzero_weight_rows(), route)
    for leaf_weights, target_weights in groups.items():
        for terminal_node, fraction in leaf_weights:
            losses.terminal_loss[terminal_node] += fraction * terminal_node.compute_loss(
                target_weights
            )
            node: Node | None = terminal_node
            while node:
                losses.leaf_loss[node] += fraction * node.compute_loss(target_weights)
                node = parent.get(node)
    return losses


def group_targets_by_leaves(
    root: Node, data: EncodedDataset, row_indices: Sequence[int], route: Router
) -> dict[LeafWeights, TargetWeights]:
    """Return the weight of each target among `row_indices`, grouped by the rows' leaf weights."""
    groups: dict[LeafWeights, TargetWeights] = defaultdict(lambda: defaultdict(int))
    columns = {index: column.cells for index, column in enumerate(data.columns)}
    for leaf_weights, group_rows in route(root, row_indices, columns):
        target_weights = groups[leaf_weights]
        for row_index in group_rows:
            weight = data.weights[row_index] if data.weights else 1
            target_weights[data.target.cells[row_index]] += weight
    return groups


def route_rows_individually(
    root: Node, row_indices: Sequence[int], columns: Mapping[int, Sequence[Value]]
) -> Iterator[tuple[LeafWeights, list[int]]]:
    """Route each of `row_indices` from `root` as a group of one. This is the plain `Router`."""
    for row_index in row_indices:
        yield route_row(root, [cells[row_index] for cells in columns.values()]), [row_index]


class HeldOutFold:
    """Held-out rows, and the pruning path of a tree that was grown without them.

    `stage_indices` are the stages of `path` to score, in nondecreasing order. `groups` has the
    rows' targets by their leaf weights in the unpruned tree.
    """

    def __init__(
        self,
        path: PruningPath,
        stage_indices: Sequence[int],
        groups: dict[LeafWeights, TargetWeights],
    ) -> None:
        self.stage_indices = stage_indices
        self.groups = groups
        self.parent = path.parent
        # The index of the first stage that lacks each node.
        self.removed_at = {node: path.pruned_at[parent] for node, parent in path.parent.items()}

    def compute_losses(self, baseline_index: int | None = None) -> list[LossSums]:
        """Return the loss of the tree at each of `stage_indices`.

        In regression, `baseline_index` may select one of these trees. Each row's loss in that tree
        is then subtracted from its loss in every tree.

        A group's prediction is constant until one of its nodes is removed. The group then moves
        to an ancestor, and merges with the other groups there.
        """
        stage_count = self.stage_indices[-1] + 1
        groups_by_stage: list[dict[LeafWeights, CaseWeights]] = [
            defaultdict(dict) for _ in range(stage_count)
        ]
        # The change in each sum from the previous stage.
        loss_deltas = [0.0] * (stage_count + 1)
        square_deltas = [0.0] * (stage_count + 1)

        def schedule_group(leaf_weights: LeafWeights, cases: CaseWeights, stage_index: int) -> None:
            merged = groups_by_stage[stage_index][self._map_to_stage(leaf_weights, stage_index)]
            for case, weight in cases.items():
                merged[case] = merged.get(case, 0) + weight

        for leaf_weights in self.groups:
            schedule_group(leaf_weights, self._build_cases(leaf_weights, baseline_index), 0)
        for start in range(stage_count):
            for leaf_weights, cases in groups_by_stage[start].items():
                end = min([self.removed_at.get(node, stage_count) for node, _ in leaf_weights])
                loss_sum, square_sum = _compute_group_loss(leaf_weights, cases)
                loss_deltas[start] += loss_sum
                loss_deltas[end] -= loss_sum
                square_deltas[start] += square_sum
                square_deltas[end] -= square_sum
                if end < stage_count:
                    schedule_group(leaf_weights, cases, end)
            groups_by_stage[start].clear()
        totals = list(zip(accumulate(loss_deltas), accumulate(square_deltas)))
        return [totals[stage_index] for stage_index in self.stage_indices]

    def _build_cases(self, leaf_weights: LeafWeights, baseline_index: int | None) -> CaseWeights:
        """Return the targets of the group at `leaf_weights`, each with its baseline loss."""
        target_weights = self.groups[leaf_weights]
        if baseline_index is None:
            return {(y, 0): weight for y, weight in target_weights.items()}
        prediction = compute_weighted_mean(
            self._map_to_stage(leaf_weights, self.stage_indices[baseline_index])
        )
        return {(y, (y - prediction) ** 2): weight for y, weight in target_weights.items()}

    def _map_to_stage(self, leaf_weights: LeafWeights, stage_index: int) -> LeafWeights:
        """Return `leaf_weights` with each node replaced by its leaf at `stage_index`."""
        fractions: dict[Node, float] = defaultdict(float)
        for node, fraction in leaf_weights:
            while self.removed_at.get(node, inf) <= stage_index:
                node = self.parent[node]
            fractions[node] += fraction
        return tuple(fractions.items())


def _compute_group_loss(leaf_weights: LeafWeights, cases: CaseWeights) -> LossSums:
    """Return the loss sums of `cases` under the prediction that `leaf_weights` gives.

    Tied classes each get an equal part of the prediction, so that row order has no effect.
    """
    if isinstance(leaf_weights[0][0], MeanNode):
        prediction = compute_weighted_mean(leaf_weights)
        losses = [(y - prediction) ** 2 - baseline_loss for y, baseline_loss in cases]
    else:
        distribution = compute_class_probabilities(leaf_weights, 0, smoothing=False)
        max_probability = max(distribution.values())
        tied_classes = [j for j, p in distribution.items() if are_tied(p, max_probability)]
        losses = [1 - (j in tied_classes) / len(tied_classes) for j, _ in cases]
    weighted_losses = list(map(mul, losses, cases.values()))
    return sum(weighted_losses), sum(map(mul, losses, weighted_losses))


def build_score_step(label: str, loss: float, validation: EncodedDataset) -> Step:
    """Return the accuracy or RMSE of a tree with `loss` on `validation`, for a worked solution."""
    n = validation.size or 1
    if validation.target.attribute.numeric:
        return Step(Message(t"validation RMSE {label}"), "", "", Exact((max(0, loss) / n) ** 0.5))
    return Step(
        Message(t"validation accuracy {label}"), "", f"{n - loss:.6g}/{n:.6g}", 1 - loss / n
    )
