"""Bagging. Breiman, "Bagging Predictors", 1996.

    1. for each round:
       a. draw n of the n rows with replacement, in proportion to their weights
       b. fit a tree to that bootstrap sample, unweighted
    2. predict the mean of the trees' class probabilities, or of their numeric predictions

A row is *out of bag* for the trees that did not draw it, so it is test data for those trees.

TWO DEPARTURES keep that test valid. A row and its duplicates are drawn together, as a duplicate
would leak the target; a bag then has about n rows. And a row whose weight would put it in nearly
every bag is withheld from a tenth of them, or a rare class with a large class weight would never
be tested.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from math import exp, fsum
from random import Random
from typing import Any

from minitree.core.node import LeafWeights, Node
from minitree.data.dataset import EncodedDataset
from minitree.data.duplicates import find_duplicates
from minitree.ensembles.members import BaseLearner, FittedRound, Votes
from minitree.i18n.message import Message
from minitree.training.options import Options

TITLE = Message("trees on bootstrap samples")
SUM, COUNT = range(2)  # the keys of the votes in regression
MIN_OUT_OF_BAG_FRACTION = 0.1  # of the bags, for any row


def get_default_options(data: EncodedDataset) -> Options:
    """Return empty options, as bagging changes no default for any `data`."""
    return Options()


def fit_rounds(learner: BaseLearner) -> Iterator[FittedRound]:
    """Fit and yield a tree for each bootstrap sample of `learner.data` (step 1)."""
    bags = BootstrapSampler(learner)
    # Step 1a is `get_sample`, and step 1b is `fit_independent_trees`.
    for k, tree in enumerate(learner.fit_independent_trees(bags.get_sample)):
        yield FittedRound(tree, data=bags.get_sample(k))


class BootstrapSampler:
    """The bootstrap samples. Row and class weights set a row's probability of being drawn.

    An unpruned tree has pure leaves, so weights that only scaled its counts would change little.
    """

    def __init__(self, learner: BaseLearner) -> None:
        self.data = learner.data
        self.seed = learner.seed
        duplicates = find_duplicates(learner.unweighted, learner.options.duplicates)
        # single rows, and groups of duplicates
        self.units = sorted(duplicates.get_sampling_units())
        self.duplicates = duplicates
        self.unit_weights = list(map(self._compute_mean_weight, self.units))
        mean_weight = fsum(self.unit_weights) / len(self.units)
        self.heavy_unit_indices = [
            unit_index
            for unit_index, weight in enumerate(self.unit_weights)
            if exp(-weight / mean_weight) < MIN_OUT_OF_BAG_FRACTION  # P(no draw takes the unit)
        ]

    def _compute_mean_weight(self, unit: list[int]) -> float:
        """Return the weight of `unit` for each row that one draw of it adds to a bag."""
        weights = self.data.weights
        return sum([weights[i] for i in unit]) / len(unit) if weights else 1

    def draw_row_counts(self, k: int) -> Counter[int]:
        """Return how often round `k` draws each row index (step 1a)."""
        random = Random(f"{self.seed}/{k}")
        weights = list(self.unit_weights)
        for unit_index in self.heavy_unit_indices:
            is_withheld = random.random() < MIN_OUT_OF_BAG_FRACTION
            weights[unit_index] *= 0 if is_withheld else 1 / (1 - MIN_OUT_OF_BAG_FRACTION)
        if not any(weights):  # the other rows have a class weight of 0
            weights = self.unit_weights
        units = random.choices(self.units, weights, k=len(self.units))
        return Counter(chain.from_iterable(units))

    def get_sample(self, k: int) -> EncodedDataset:
        """Return the bag of round `k`, in which a row's weight is its number of occurrences."""
        draw_counts = self.draw_row_counts(k)
        weights = [draw_counts.get(i, 0) for i in range(len(self.data))]
        return self.data.replace(rows=sorted(draw_counts), weights=weights, frequencies=None)


def compute_votes(fitted_round: FittedRound, leaf_weights: LeafWeights) -> Votes:
    """Return the terms that `fitted_round` adds to the mean in step 2, for `leaf_weights`."""
    tree = fitted_round.tree
    if tree.target.numeric:
        return {SUM: tree.predict_value(leaf_weights), COUNT: 1}
    return tree.compute_probabilities(leaf_weights)


def aggregate_votes(votes: Votes, root: Node) -> Any:
    """Return the mean of the summed `votes` (step 2). In regression, `root` has no counts."""
    if not root.counts:
        return votes[SUM] / votes[COUNT]
    total = sum(votes.values())
    return {j: vote_sum / total for j, vote_sum in votes.items()}
