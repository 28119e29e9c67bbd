"""AdaBoost. Freund and Schapire, 1997; for m > 2 classes, SAMME by Zhu and others, 2009.

    1. start with the initial row weights w
    2. for each round:
       a. fit a stump to the rows, weighted by w
       b. e = the fraction of the weight that the stump misclassifies
       c. α = ½·ln((1 − e)/e) + ½·ln(m − 1), the stump's estimator weight
       d. multiply the weight of each misclassified row by exp(2α)
       e. renormalize w
    3. predict the class whose stumps have the largest sum of α

Fitting stops at a stump that is no better than chance, or after one with no error. With e = 0,
α would be infinite and override all other stumps, so e = 1/(2n) is used: half of one row.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from math import exp, fsum, log

from minitree.core.method import Method
from minitree.core.node import LeafWeights, argmax_class
from minitree.core.ties import add_tolerance
from minitree.criteria import ccp, ccp_gini, hellinger
from minitree.data.dataset import EncodedDataset
from minitree.ensembles.bagging import (
    aggregate_votes as aggregate_votes,  # normalizes the sums of α
)
from minitree.ensembles.members import BaseLearner, FittedRound, Votes, route_dataset
from minitree.errors import MinitreeError, Parameter
from minitree.i18n.message import Message
from minitree.training.options import Options

TITLE = Message("a weighted vote of small trees on reweighted rows")
SKEW_INSENSITIVE_CRITERIA = ccp, ccp_gini, hellinger


def get_default_options(data: EncodedDataset) -> Options:
    """Return the options of a stump. Raise MinitreeError if `data` has a numeric target."""
    if data.target.attribute.numeric:
        raise MinitreeError(
            t"adaboost needs classes; for numbers use {Parameter('ensemble', 'boosting')}"
        )
    return Options(max_depth=1)


def choose_max_depth(method: Method, class_count: int, options: Options) -> int | None:
    """Return the trees' depth limit: that in the caller's `options`, or the default.

    A criterion that normalizes each class's total cancels the weight that AdaBoost moves between
    classes. With over two classes, its stumps would split off the same class in every round.
    """
    needs_deeper_trees = class_count > 2 and method.criterion in SKEW_INSENSITIVE_CRITERIA
    if needs_deeper_trees and (options.max_depth == 1 or options.max_leaves == 2):
        raise MinitreeError(
            t"{method.name} cancels the weights between classes, so adaboost cannot separate "
            t"{class_count:,} classes with stumps; omit {Parameter('max_depth', 1)} or "
            t"{Parameter('max_leaves', 2)}, or use {Parameter('criterion', 'cart')}"
        )
    if options.max_depth is not None or options.max_leaves is not None:
        return options.max_depth
    return class_count - 1 if needs_deeper_trees else 1


def fit_rounds(learner: BaseLearner) -> Iterator[FittedRound]:
    """Fit and yield the rounds of AdaBoost on `learner.data` (steps 1 and 2)."""
    data = learner.data
    m = len(learner.root.counts)
    # Step 1: initialize the weights.
    weights = data.weights or [1] * len(data)
    for k in range(learner.tree_count):
        # Step 2a: fit a stump to the weighted rows.
        weighted_data = data.replace(weights=weights)
        stump = learner.fit_tree(weighted_data, k)

        # Step 2b: compute the weighted error e.
        predictions = map(
            argmax_class, map(stump.compute_probabilities, route_dataset(stump, data))
        )
        is_misclassified = [predicted != j for predicted, j in zip(predictions, data.target.cells)]
        e = fsum(compress(weights, is_misclassified)) / fsum(weights)
        if e == 0:
            alpha = compute_estimator_weight(estimate_perfect_error(data), m)
            yield FittedRound(stump, alpha, e, data=weighted_data)
            return
        if add_tolerance(e) >= 1 - 1 / m:  # the error of random guessing, within the tie tolerance
            return

        # Step 2c: compute the estimator weight α.
        alpha = compute_estimator_weight(e, m)
        yield FittedRound(stump, alpha, e, data=weighted_data)

        # Steps 2d and 2e: update the weights.
        weights = update_weights(weights, is_misclassified, alpha)


def compute_estimator_weight(e: float, m: int) -> float:
    """Return α for a tree with the weighted error `e` on `m` classes (step 2c)."""
    return log((1 - e) / e) / 2 + (log(m - 1) / 2 if m > 2 else 0)


def estimate_perfect_error(data: EncodedDataset) -> float:
    """Return 1/(2n), which replaces e = 0. A row with a frequency counts as that many rows."""
    return 1 / (2 * max(len(data), data.size))


def update_weights(
    weights: Sequence[float], is_misclassified: Sequence[bool], alpha: float
) -> list[float]:
    """Return the next round's `weights`, after a stump with the estimator weight `alpha`.

    The papers normalize to a sum of 1. The sum is kept here, as a tree treats weights as counts.
    """
    # Step 2d: w ← w·exp(2α) for each misclassified row.
    increased = [
        w * exp(2 * alpha) if is_error else w for w, is_error in zip(weights, is_misclassified)
    ]
    # Step 2e: renormalize.
    scale = fsum(weights) / fsum(increased)
    return [w * scale for w in increased]


def compute_votes(fitted_round: FittedRound, leaf_weights: LeafWeights) -> Votes:
    """Return a vote of α for the class that `fitted_round` predicts (step 3)."""
    return {argmax_class(fitted_round.tree.compute_probabilities(leaf_weights)): fitted_round.say}
