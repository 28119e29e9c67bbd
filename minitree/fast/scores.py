"""Compute the most common scores directly from a column's counts, without building a table.

Most candidates lose, and the rules read only the score of a losing multiway split. Such a split is
therefore a `ScoredSplit`, unless a worked solution needs its table.
"""

from collections.abc import Callable, Sequence
from functools import cache
from math import log2
from operator import mul
from types import ModuleType
from typing import cast

from minitree.core.criterion import Criterion
from minitree.core.method import SplitEvaluator
from minitree.core.split import Candidate
from minitree.core.table import Counts, Table
from minitree.criteria import anova1, anova2, c45, id3
from minitree.data.dataset import EncodedDataset
from minitree.fast.partial import PartialCandidate

ROUNDING_TOLERANCE = 1e-10  # relative to a score: above rounding error, below the tie tolerance
NEAR_TIE_TOLERANCE = 1e-7  # far above both
MIN_RELIABLE_SCORE = 1e-4  # below this, the rounding error of a prefix sum could decide a tie
MAX_TABULATED_SIZE = 2**12  # larger nodes are too rare to justify a table of logarithms

# Maps n_ij, n_i and r to the score, and to the gain that C4.5 averages.
type Scorer = Callable[[Sequence[Counts], Sequence[float], int], tuple[float, float]]
type ScorerFactory = Callable[[SplitEvaluator, Sequence[int], Counts, int], Scorer | None]
type Term = Callable[[float], float]


class TermTable:
    """A function of a count, indexed like the list that replaces it for integer counts."""

    def __init__(self, term: Term) -> None:
        self._term = term

    def __getitem__(self, count: float) -> float:
        return self._term(count)


def is_built_in(component: object) -> bool:
    """Return whether `component` is one of minitree's modules."""
    return isinstance(component, ModuleType) and component.__name__.startswith("minitree.")


def x_log_x(x: float) -> float:
    """Return x·log₂ x, or 0 if `x` is not positive."""
    return x * log2(x) if x > 0 else 0.0


@cache
def tabulate_term(f: Term, n: int) -> list[float]:
    """Return `f(k)` for each k from 0 to `n`."""
    return list(map(f, range(n + 1)))


def gini_gain(table: Table) -> float:
    """Return the Gini gain of `table`, from n·Gain = Σ n_ij²/n_i − Σ n_j²/n."""
    squares = -sum(map(mul, table.class_sizes, table.class_sizes)) / table.n
    for branch, n_i in zip(table.counts, table.branch_sizes):
        squares += sum(map(mul, branch, branch)) / n_i
    return squares / table.n


class CachedGainSelection:
    """C4.5's selection, reusing the gains that were computed with the scores."""

    def shortlist(self, candidates: list[Candidate], data: EncodedDataset) -> list[Candidate]:
        """Return the `candidates` whose gain is at least the average."""
        gains = zip(candidates, map(_get_gain, candidates))
        return c45.filter_by_average_gain(c45.filter_positive_gain(gains, data), data)


def _get_gain(candidate: Candidate | PartialCandidate) -> float:
    """Return the gain of `candidate` that C4.5 averages."""
    if isinstance(candidate, Candidate):
        return candidate.score * c45.split_information(candidate.table)
    return candidate.gain


def _create_gain_scorer(
    engine: SplitEvaluator, classes: Sequence[int], class_sizes: Counts, n: int
) -> Scorer | None:
    """Return the gain or gain ratio scorer for a node of `n` rows, or None if `n` is too large.

    With f(x) = x·log₂ x:   n·Gain = [f(n) − Σ f(n_i)] − Σ f(n_j) + Σ f(n_ij)
    """
    if n > MAX_TABULATED_SIZE:
        return None
    f = cast(TermTable, tabulate_term(x_log_x, 1 << n.bit_length()))
    f_n = f[n]
    class_term = -sum([f[n_j] for n_j in class_sizes])
    is_ratio = engine.method.criterion is c45

    def score_counts(
        counts: Sequence[Counts], branch_sizes: Sequence[float], r: int
    ) -> tuple[float, float]:
        split_bits = f_n
        for n_i in branch_sizes:
            split_bits -= f[n_i]
        cell_bits = class_term
        for branch in counts:
            for n_ij in branch:
                cell_bits += f[n_ij]
        gain_bits = split_bits + cell_bits
        return gain_bits / (split_bits if is_ratio else n), gain_bits / n

    return score_counts


def _create_anova_scorer(
    engine: SplitEvaluator, classes: Sequence[int], class_sizes: Counts, n: int
) -> Scorer:
    """Return the S_A or S_Ar scorer for a node of `n` rows with these `class_sizes`.

    With the class codes centered on their mean, T is 0 and S_A = Σ T_i²/n_i.
    """
    codes = [engine.codes[j] for j in classes] if engine.codes else classes
    mean = sum(map(mul, codes, class_sizes)) / n
    deviations = [c_j - mean for c_j in codes]
    is_ratio = engine.method.criterion is anova2
    S_T = sum([n_j * d * d for d, n_j in zip(deviations, class_sizes)]) if is_ratio else 0

    def score_counts(
        counts: Sequence[Counts], branch_sizes: Sequence[float], r: int
    ) -> tuple[float, float]:
        S_A = 0.0
        for branch, n_i in zip(counts, branch_sizes):
            T_i = sum(map(mul, deviations, branch))
            S_A += T_i * T_i / n_i
        score = anova2.sum_of_squares_ratio(S_A, S_T, n, r) if is_ratio else S_A
        return score, 0

    return score_counts


SCORER_FACTORIES: dict[Criterion, ScorerFactory] = {
    id3: _create_gain_scorer,
    c45: _create_gain_scorer,
    anova1: _create_anova_scorer,
    anova2: _create_anova_scorer,
}
