"""Significance tests between learners, on the folds of one dataset or over several datasets.

A score table has a row for each of N datasets, and a column for each of k learners. Higher is
better. Friedman's test compares all learners by rank, and Wilcoxon's compares two by their
score differences.
"""

from collections.abc import Sequence
from itertools import zip_longest
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple

from minitree.stats.tails import chi2_tail, f_tail

type ScoreTable = Sequence[Sequence[float]]

TIE_DIGITS = 12  # scores that agree to this many digits are tied
ZERO_TOLERANCE = 1e-12  # a smaller mean difference, relative to the largest score, counts as 0


class Friedman(NamedTuple):
    """The statistics of Friedman's test, each with its p-value."""

    chi2: float  # on k − 1 degrees of freedom
    p: float
    f: float | None  # on k − 1 and (k − 1)(N − 1); None if all rows agree, as it is then infinite
    f_p: float | None


class Standing(NamedTuple):
    """A learner's mean rank, and its comparison with the reference learner."""

    mean_rank: float
    wins: int
    ties: int
    losses: int
    z: float
    p: float
    holm_p: float


def rank_scores(scores: Sequence[float]) -> list[float]:
    """Return the rank of each of `scores`, with 1 for the highest. Ties get their mean rank.

    >>> rank_scores([0.3, 0.9, 0.1 + 0.2, 0.1])
    [2.5, 1.0, 2.5, 4.0]
    """
    rounded = [float(f"{score:.{TIE_DIGITS}g}") for score in scores]
    return [sum(y > x for y in rounded) + (rounded.count(x) + 1) / 2 for x in rounded]


def count_wins_ties_losses(
    table: ScoreTable, first_index: int, second_index: int
) -> tuple[int, int, int]:
    """Return the wins, ties and losses of column `first_index` against column `second_index`."""
    pair_ranks = [rank_scores([row[first_index], row[second_index]])[0] for row in table]
    return pair_ranks.count(1), pair_ranks.count(1.5), pair_ranks.count(2)


def friedman_test(table: ScoreTable) -> Friedman:
    """Return Friedman's test of whether the learners in `table` differ.

    With d_ij = r_ij − (k + 1)/2, the deviation of a rank from the mean rank:

        χ² = (k − 1)·Σ_j (Σ_i d_ij)² / Σ_ij d_ij²
        F = (N − 1)·χ² / (N·(k − 1) − χ²)

    The denominator of χ² corrects for ties. F is Iman and Davenport's less conservative statistic.
    """
    N = len(table)
    k = len(table[0])
    d = [[rank - (k + 1) / 2 for rank in rank_scores(row)] for row in table]
    between_squares = sum(sum(column) ** 2 for column in zip(*d))
    total_squares = sum(d_ij**2 for row in d for d_ij in row)
    if not between_squares:
        return Friedman(0.0, 1.0, 0.0, 1.0)
    chi2 = (k - 1) * between_squares / total_squares
    if between_squares == N * total_squares:  # Multiples of 1/4 are exact in floating point.
        return Friedman(chi2, chi2_tail(chi2, k - 1), None, None)
    f = (N - 1) * chi2 / (N * (k - 1) - chi2)
    return Friedman(chi2, chi2_tail(chi2, k - 1), f, f_tail(f, k - 1, (k - 1) * (N - 1)))


def wilcoxon_test(differences: Sequence[float]) -> tuple[float, float]:
    """Return z and the exact two-sided p-value of the signed-rank test on `differences`.

    Differences of 0 are dropped. The rest are ranked by increasing magnitude, and W is the rank sum
    of the positive ones. Under the null hypothesis, all 2^N sign assignments are equally probable.

    >>> wilcoxon_test([1, 2, 3, 4, 5])[1]
    0.0625
    """
    rounded = [round(difference, TIE_DIGITS) for difference in differences]
    nonzero = [difference for difference in rounded if difference]
    # Tied ranks are multiples of 1/2, so all ranks are doubled to make them integers.
    magnitude_ranks = rank_scores([-abs(difference) for difference in nonzero])
    doubled_ranks = [round(2 * rank) for rank in magnitude_ranks]
    W = sum(rank for rank, difference in zip(doubled_ranks, nonzero) if difference > 0)
    rank_sum = sum(doubled_ranks)
    tail_count = _count_subsets(doubled_ranks, max_sum=min(W, rank_sum - W))
    z = (2 * W - rank_sum) / (sqrt(sum(rank**2 for rank in doubled_ranks)) or 1)
    return z, min(1.0, 2 * tail_count / 2 ** len(nonzero))


def _count_subsets(values: Sequence[int], max_sum: int) -> int:
    """Return the number of subsets of `values` whose sum is at most `max_sum`."""
    counts_by_sum = [1]
    for value in values:
        counts_with_value = [0] * value + counts_by_sum
        pairs = zip_longest(counts_by_sum, counts_with_value, fillvalue=0)
        counts_by_sum = [excluded + included for excluded, included in pairs][: max_sum + 1]
    return sum(counts_by_sum)


def compute_mean_ranks(table: ScoreTable) -> list[float]:
    """Return the mean rank of each column of `table`."""
    return [sum(column) / len(table) for column in zip(*map(rank_scores, table))]


def compare_with_reference(
    table: ScoreTable, reference_index: int, is_post_hoc: bool
) -> list[Standing]:
    """Compare each column of `table` with the column at `reference_index`.

    z is positive for a column that scores below the reference. `is_post_hoc` is as in
    `adjust_reference_p_values`.
    """
    column_indices = range(len(table[0]))
    tests = [
        wilcoxon_test([row[reference_index] - row[j] for row in table]) for j in column_indices
    ]
    z, p = zip(*tests)
    R = compute_mean_ranks(table)
    adjusted_p = adjust_reference_p_values(p, reference_index, is_post_hoc)
    return [
        Standing(
            R[j], *count_wins_ties_losses(table, j, reference_index), z[j], p[j], adjusted_p[j]
        )
        for j in column_indices
    ]


def adjust_reference_p_values(
    p_values: Sequence[float], reference_index: int, is_post_hoc: bool
) -> list[float]:
    """Return the Holm-adjusted `p_values` of k learners against the one at `reference_index`.

    That is k − 1 tests. If `is_post_hoc`, the reference was chosen for its results, so any pair
    might have been tested, and all k·(k − 1)/2 pairs count.
    """
    k = len(p_values)
    untested_count = (k - 1) * (k - 2) // 2 if is_post_hoc else 0
    tested = [*p_values[:reference_index], *p_values[reference_index + 1 :]]
    adjusted = adjust_p_values(tested + [1.0] * untested_count)[: k - 1]
    return [*adjusted[:reference_index], 1.0, *adjusted[reference_index:]]


def adjust_p_values(p_values: Sequence[float]) -> list[float]:
    """Return `p_values` adjusted by Holm's method.

    The smallest of m values is multiplied by m, the next by m − 1, and so on. A running maximum
    preserves their order.

    >>> adjust_p_values([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    m = len(p_values)
    running_max = 0.0
    adjusted = [1.0] * m
    for rank, index in enumerate(sorted(range(m), key=p_values.__getitem__)):
        running_max = max(running_max, (m - rank) * p_values[index])
        adjusted[index] = min(1.0, running_max)
    return adjusted


def corrected_t_test(first: Sequence[float], second: Sequence[float], k: int) -> float:
    """Return the two-sided p-value of Nadeau and Bengio's corrected paired t-test.

    `first` and `second` are J paired scores from `k`-fold cross-validation, with differences d:

        t = mean(d) / √((1/J + n_test/n_train)·var(d))

    Training sets overlap, so the uncorrected test, which has only 1/J, rejects too often.
    """
    # Regression errors can have any magnitude, so the scores are normalized.
    scale = max(map(abs, [*first, *second]), default=0) or 1
    differences = [(a - b) / scale for a, b in zip(first, second)]
    J = len(differences)
    mean = fmean(differences)
    if J < 2 or abs(mean) < ZERO_TOLERANCE:
        return 1.0
    variance_of_mean = (1 / J + 1 / (k - 1)) * variance(differences)
    if not variance_of_mean:
        return 0.0
    return f_tail(mean**2 / variance_of_mean, 1, J - 1)  # t² follows F(1, J − 1).
