"""The base learner that fits the trees of an ensemble, and the record of one round."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from time import perf_counter
from typing import Any, NamedTuple

from minitree.core.node import LeafWeights, Node
from minitree.data.dataset import EncodedDataset
from minitree.training.fitting import fit_tree
from minitree.training.options import MAX_TREES, CriterionLike, Options
from minitree.training.preparation import DatasetIndex
from minitree.training.tree import FittedTree
from minitree.training.workers import (
    FlatTree,
    choose_process_count,
    flatten_tree,
    run_jobs,
    unflatten_tree,
)

type Votes = dict[int, float]  # one row's summed tree outputs; the algorithm defines the keys


class BoostingUpdate(NamedTuple):
    """One round of `new_F = F + rate × step`, with a value for each training row."""

    F: Sequence[float]
    row_steps: Sequence[float]
    new_F: Sequence[float]


class FittedRound(NamedTuple):
    """One tree of an ensemble, with the values that its round computed."""

    tree: FittedTree
    say: float = 1  # the estimator weight α; in boosting, the learning rate
    error: float | None = None  # AdaBoost's e
    steps: dict[int, float] | None = None  # boosting's Newton step at each node, by its number
    update: BoostingUpdate | None = None  # only traced boosting keeps it
    data: EncodedDataset | None = None  # the tree's training data; kept only if traced


@dataclass
class BaseLearner:
    """The data and the settings from which each tree of an ensemble is fitted."""

    data: EncodedDataset  # with any class weights
    unweighted: EncodedDataset  # without class weights
    root: Node  # a node of all rows; its `counts` are empty in regression
    criterion: CriterionLike
    options: Options  # of each tree
    tree_count: int
    rate: float
    seed: int
    jobs: int

    @cached_property
    def index(self) -> DatasetIndex:
        """The fast engine's index of `data`, which all the trees share."""
        return DatasetIndex(self.data)

    def fit_tree(self, data: EncodedDataset, k: int, traced: bool = False) -> FittedTree:
        """Return the tree of round `k`, counted from 0, fitted to `data`.

        Each round has a separate seed, so the order of fitting does not affect the trees.
        """
        options = replace(self.options, seed=self.seed * MAX_TREES + k)
        return fit_tree(data, self.criterion, options, traced, self.index)

    def fit_independent_trees(
        self, get_sample: Callable[[int], EncodedDataset]
    ) -> Iterator[FittedTree]:
        """Yield a tree fitted to `get_sample(k)` for each round k.

        The first tree's fitting time determines whether the others use worker processes.
        """
        start_time = perf_counter()
        first_tree = self.fit_tree(get_sample(0), 0)
        yield first_tree
        process_count = choose_process_count(
            (perf_counter() - start_time) * (self.tree_count - 1), self.jobs
        )
        learner = self if process_count == 1 else replace(self)  # a copy has no index
        round_arguments = [(k,) for k in range(1, self.tree_count)]
        for flat_tree, settings in run_jobs(
            partial(learner._fit_flat_tree, get_sample), round_arguments, process_count
        ):
            yield FittedTree(
                unflatten_tree(flat_tree),
                first_tree.attributes,
                first_tree.target,
                first_tree.header,
                settings,
                (),
            )

    def _fit_flat_tree(
        self, get_sample: Callable[[int], EncodedDataset], k: int
    ) -> tuple[FlatTree, dict[str, Any]]:
        """Return the flattened tree of round `k` and its settings, for transfer from a worker."""
        tree = self.fit_tree(get_sample(k), k)
        return flatten_tree(tree.root), tree.settings


def route_dataset(tree: FittedTree, data: EncodedDataset) -> list[LeafWeights]:
    """Return the leaf weights in `tree` for each row of `data`."""
    row_leaf_weights: list[LeafWeights] = [()] * len(data)
    for leaf_weights, row_indices in tree.route_rows(
        data.rows, dict(enumerate(column.cells for column in data.columns))
    ):
        for row_index in row_indices:
            row_leaf_weights[row_index] = leaf_weights
    return row_leaf_weights
