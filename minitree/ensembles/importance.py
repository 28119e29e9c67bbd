"""Permutation importance. Breiman, "Random Forests", 2001.

    1. for each tree, and each column:
       a. shuffle the column among the tree's out-of-bag rows
       b. measure the increase in the tree's error on those rows
    2. a column's importance is the mean increase

A tree can fit its own bag with a column of noise, but that column does not help on other rows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from typing import Any

from minitree.core.node import LeafWeights, Node, iter_preorder
from minitree.core.ties import are_tied
from minitree.data.dataset import EncodedDataset
from minitree.ensembles.bagging import BootstrapSampler
from minitree.training.tree import FittedTree


def compute_permutation_importances(
    trees: Sequence[FittedTree], bags: BootstrapSampler, data: EncodedDataset
) -> dict[str, float] | None:
    """Return each attribute's increase in error rate or mean squared error, under `data.weights`.

    Each row's increase is first averaged over the trees for which it is out of bag, as a row with
    a large weight is out of bag less often.
    Return None if no row is out of bag.
    """
    out_of_bag_rows = [
        sorted(set(data.rows).difference(bags.draw_row_counts(k))) for k in range(len(trees))
    ]
    tree_counts = Counter(chain.from_iterable(out_of_bag_rows))
    if not tree_counts:
        return None
    weights = data.weights or [1] * len(data)
    total_weight = sum([weights[row_index] for row_index in tree_counts])
    increases = [0.0] * len(data.columns)
    for k, (tree, row_indices) in enumerate(zip(trees, out_of_bag_rows)):
        # Step 1a: draw one permutation for all the columns.
        shuffled_indices = Random(f"{bags.seed}/{k}/shuffle").sample(row_indices, len(row_indices))
        permutation = dict(zip(row_indices, shuffled_indices))
        for column_index, i, increase in _iter_loss_increases(tree, data, permutation):
            # Step 2: average over the trees, and below over the rows.
            increases[column_index] += weights[i] * increase / tree_counts[i]
    return {
        attribute.name: increase / total_weight
        for attribute, increase in zip(data.attributes, increases)
    }


def _iter_loss_increases(
    tree: FittedTree, data: EncodedDataset, permutation: dict[int, int]
) -> Iterator[tuple[int, int, float]]:
    """Yield a column index, a row index, and that row's loss increase under `permutation`.

    A row is routed again only for the columns on its path, as no other can change its prediction.
    """
    columns: dict[int, Any] = {i: column.cells for i, column in enumerate(data.columns)}
    path_columns = _find_path_columns(tree.root)
    scorer = _Scorer(tree)
    targets = data.target.cells
    original_losses = {}
    affected_rows: dict[int, list[int]] = defaultdict(list)
    for leaf_weights, row_indices in tree.route_rows(list(permutation), columns):
        for row_index in row_indices:
            original_losses[row_index] = scorer.compute_loss(leaf_weights, targets[row_index])
        for column_index in set().union(*[path_columns[node] for node, _ in leaf_weights]):
            affected_rows[column_index] += row_indices

    for column_index, affected_indices in affected_rows.items():
        cells = columns[column_index]
        shuffled_cells = {i: cells[permutation[i]] for i in affected_indices}
        changed_indices = [i for i in affected_indices if shuffled_cells[i] != cells[i]]
        columns[column_index] = shuffled_cells
        # Step 1b: compare the losses before and after shuffling.
        for leaf_weights, row_indices in tree.route_rows(changed_indices, columns):
            for i in row_indices:
                shuffled_loss = scorer.compute_loss(leaf_weights, targets[i])
                yield column_index, i, shuffled_loss - original_losses[i]
        columns[column_index] = cells


def _find_path_columns(root: Node) -> dict[Node, set[int]]:
    """Return the column indices that each node and its ancestors test."""
    path_columns: dict[Node, set[int]] = {root: set()}
    for node, _ in iter_preorder(root):
        if node.split:
            path_columns[node] = path_columns[node] | {node.split.column}
            path_columns |= dict.fromkeys(node.children.values(), path_columns[node])
    return path_columns


class _Scorer:
    """One tree's squared error or 0–1 loss, with the predictions of its leaves cached."""

    def __init__(self, tree: FittedTree) -> None:
        self.tree = tree
        self.top_classes: dict[LeafWeights, list[int]] = {}

    def compute_loss(self, leaf_weights: LeafWeights, y: float) -> float:
        """Return the loss for the target `y`. Tied classes share the credit, in any order."""
        if self.tree.target.numeric:
            return float((y - self.tree.predict_value(leaf_weights)) ** 2)
        if not (top_classes := self.top_classes.get(leaf_weights)):
            probabilities = self.tree.compute_probabilities(leaf_weights)
            max_probability = max(probabilities.values())
            top_classes = [j for j, p in probabilities.items() if are_tied(p, max_probability)]
            self.top_classes[leaf_weights] = top_classes
        return 1 - (y in top_classes) / len(top_classes)
