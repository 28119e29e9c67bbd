"""The fast regression engine, which builds no table for a column that cannot win.

The n and T of a set of rows are stored as one complex number, n + T·i, so one addition sums both.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from math import inf
from typing import NamedTuple

from minitree.core import multiway
from minitree.core.criterion import Criterion
from minitree.core.engine import Engine, Rows, Weights
from minitree.core.node import Node
from minitree.core.regression_engine import MeanNode, RegressionEngine
from minitree.core.split import Candidate, Cut, Histogram, Split
from minitree.core.table import Counts
from minitree.core.ties import ABS_TOLERANCE
from minitree.criteria import anova1_regression, anova2, anova2_regression
from minitree.fast.partial import (
    HistogramLike,
    ScoredSplit,
    TableShape,
    cast_to_candidate,
    cast_to_histogram,
    create_tuple,
)
from minitree.fast.prefix_sums import find_near_ties, get_ratio_tie_factor, is_numerically_stable
from minitree.fast.rows import create_item_getter, partition_indices
from minitree.fast.scores import MIN_RELIABLE_SCORE, ROUNDING_TOLERANCE
from minitree.fast.sweep import Maximum
from minitree.fast.upper_bounds import evaluate_bounded_columns, supports_upper_bounds
from minitree.splitters import subset, threshold
from minitree.splitters.sides import get_min_side_size
from minitree.splitters.threshold import Threshold

MAX_CACHED_NODE_SIZE = 16
MAX_CACHE_SIZE = 50_000
MAX_TARGET_SORT_SIZE = 8  # larger nodes rarely reach the best cut of the sorted target
MIN_WEIGHT_FRACTION = 1e-7  # of a node; a lighter row is lost in the rounding error of the sums
MIN_DIVISOR = 1e-300
BINARY_SHAPE = TableShape(2)


class ComplexHistogram(NamedTuple):
    """The `HistogramLike` that stores n + T·i for each value."""

    column: int
    values: Sequence[float]
    complex_sums: list[complex]
    known: Counts
    missing: Counts | None
    classes: Sequence[int]

    @property
    def counts(self) -> list[Counts]:
        """The pair (n, T) for each value."""
        return [(value_sum.real, value_sum.imag) for value_sum in self.complex_sums]

    @property
    def is_binary(self) -> bool:
        """Whether the rows have at most two distinct values."""
        return len(self.values) <= 2


class ActiveRows(dict[int, float]):
    """The row weights at a node, with the columns that may still split the rows."""

    active_columns: Sequence[int]


class FastRegressionEngine(RegressionEngine):
    """The engine that stores a node's rows as `ActiveRows`. `BaseEngine` documents its methods."""

    def __init__(self, plain: RegressionEngine, observed: bool) -> None:
        """Copy the settings of `plain`. With `observed`, build every candidate in full."""
        # `super().__init__` would remove the targets' offset a second time.
        Engine.__init__(self, plain.data, plain.method)
        self.origin = plain.origin
        self.y = plain.y
        self.is_ratio = self.method.criterion is anova2_regression
        self._has_proxy = self.is_ratio or self.method.criterion is anova1_regression
        self._uses_upper_bounds = (
            self._has_proxy and not observed and supports_upper_bounds(self.method)
        )
        # The trees of a pruner's folds have many small nodes in common.
        self._candidate_cache: dict[object, list[Candidate]] = {}

    def create_rows(self, row_indices: Iterable[int], weights: Weights) -> Rows:
        """Return the weights of `row_indices`, with all columns active."""
        rows = ActiveRows(super().create_rows(row_indices, weights))
        rows.active_columns = self.column_indices
        return rows

    def create_node(self, rows: Rows) -> MeanNode:
        """Return a leaf with the mean of `rows`."""
        if len(rows) > 1:
            return super().create_node(rows)
        [(row, weight)] = rows.items()  # half the nodes of a full tree have one row
        return MeanNode(weight, self.origin + self.y[row], 0.0)

    def group_rows_by_branch(self, rows: Rows, split: Split) -> dict[int | None, Rows]:
        """Return `rows` by the branch of `split`, with the key None for missing values."""
        assert isinstance(rows, ActiveRows)
        cells = self.data.columns[split.column].cells
        branches: dict[int | None, Rows] = {}
        for branch, row_indices in partition_indices(rows, cells, split).items():
            branch_rows = ActiveRows()
            branch_rows.active_columns = rows.active_columns
            for row in row_indices:
                branch_rows[row] = rows[row]
            branches[split.missing_branch if branch is None else branch] = branch_rows
        return branches

    def merge_missing_rows(self, rows: Rows, missing_rows: Rows, fraction: float) -> Rows:
        """Add `missing_rows`, scaled by `fraction`, to `rows` in place, and return `rows`."""
        rows |= super().merge_missing_rows({}, missing_rows, fraction)
        return rows

    def find_best_splits(self, rows: Rows, node: Node, columns: Sequence[int]) -> list[Candidate]:
        """Return the best split of each of `columns`, omitting some that cannot win."""
        assert isinstance(rows, ActiveRows) and isinstance(node, MeanNode)
        cache_key = tuple(rows.items()) if len(rows) <= MAX_CACHED_NODE_SIZE else None
        if len(columns) < len(self.data.columns):  # the columns were sampled for this node
            cache_key = None
            rows.active_columns = columns
        if cache_key in self._candidate_cache:
            return self._candidate_cache[cache_key]
        search = SplitSearch(self, rows, node)
        if self._uses_upper_bounds and search.min_weight > MIN_WEIGHT_FRACTION * node.size:
            upper_bounds = search.compute_upper_bounds()
            candidates = evaluate_bounded_columns(
                upper_bounds, search.find_best_split, [], self.method, rows.active_columns
            )
        else:
            candidates = list(filter(None, map(search.find_best_split, rows.active_columns)))
        if cache_key and len(self._candidate_cache) < MAX_CACHE_SIZE:
            self._candidate_cache[cache_key] = candidates
        return candidates

    def find_candidate_cuts(
        self, histogram: HistogramLike, min_side_size: float, criterion: Criterion
    ) -> tuple[list[Cut], int] | None:
        """Return the cuts of `histogram` that may win and the count of all cuts, if possible."""
        if not (isinstance(histogram, ComplexHistogram) and self._has_proxy and histogram.known):
            return None
        n, _, Q = histogram.known
        if not is_numerically_stable(n, min_side_size):
            return None
        sums = histogram.complex_sums
        maxima, cut_count = _scan_sums(sums, min_side_size)
        prefix_sums = list(accumulate(sums))
        total_sum = sum(sums)
        size_type = type(n)
        cuts: list[Cut] = []
        for index in find_near_ties(maxima, Q * get_ratio_tie_factor(n), 0):
            left = prefix_sums[index]
            right = total_sum - left
            sides = (size_type(left.real), left.imag), (size_type(right.real), right.imag)
            cuts.append((histogram.values[index], histogram.values[index + 1], sides))
        return cuts, cut_count


class SplitSearch:
    """The search for the best splits of one node."""

    def __init__(self, engine: FastRegressionEngine, rows: ActiveRows, node: MeanNode) -> None:
        self._engine = engine
        self._rows = rows
        self._node = node
        self._select_rows: Callable[[Sequence[float]], Sequence[float]] = create_item_getter(rows)
        self.min_weight = min(rows.values())
        y = engine.y
        center = node.mean - engine.origin
        self._row_sums = [
            complex(weight, weight * (y[row] - center)) for row, weight in rows.items()
        ]
        Q = engine.compute_counts(rows, node)[2] if engine.origin else node.squared_error
        self._totals: Counts = node.size, sum(self._row_sums).imag, Q
        # By column: the sums by value, the missing values' sum, and the running maxima if exact.
        self._scans: dict[int, tuple[dict[float, complex], complex, list[Maximum]]] = {}

    def compute_upper_bounds(self) -> dict[int, float]:
        """Return an upper bound on each column's score, and deactivate the constant columns."""
        engine = self._engine
        splitter = engine.method.splits
        is_ratio = engine.is_ratio
        columns = self._rows.active_columns
        n, T, Q = self._totals
        nonempty_size = self.min_weight / 2  # as a minimum size, it allows every cut
        min_leaf = max(engine.min_branch_weight, nonempty_size)
        max_S_A = self._compute_max_binary_score()
        upper_bounds: dict[int, float] = {}
        for position, column in enumerate(columns):
            attribute, cells = engine.data.columns[column]
            sums, missing_sum = _sum_by_value(self._select_rows(cells), self._row_sums)
            if len(sums) < 2:
                continue
            is_exact = attribute.numeric and not missing_sum
            if attribute.numeric or (attribute.ordered and splitter is not multiway):
                values = sorted(sums)
                ordered_sums = [sums[value] for value in values]
                min_side_size = min_leaf
                if is_ratio and is_exact:  # the search penalty counts only the allowed cuts
                    fields = column, values, ordered_sums, self._totals, None, ()
                    histogram = cast_to_histogram(create_tuple(ComplexHistogram, fields))
                    min_side_size = max(min_leaf, get_min_side_size(histogram, engine))
                maxima, cut_count = _scan_sums(ordered_sums, min_side_size)
            elif splitter is multiway:
                maxima = [(sum([x.imag * _get_mean(x) for x in sums.values()]), 0, 0)]
                cut_count = 1
            else:
                maxima, cut_count = _scan_sums(sorted(sums.values(), key=_get_mean), nonempty_size)
            upper_bounds[column] = S_A = maxima[-1][0] if maxima else 0
            self._scans[column] = sums, missing_sum, maxima if is_exact else []
            if missing_sum:  # a ratio then has a different S_T and n, but is at most 1
                upper_bounds[column] = (1 if is_ratio else S_A) * (1 - missing_sum.real / n)
            elif is_ratio:
                fraction = min(1, S_A / max(Q - T * T / n, S_A, MIN_DIVISOR) + ABS_TOLERANCE)
                ratio = anova2.sum_of_squares_ratio(fraction, 1, n, 2)
                upper_bounds[column] = anova2.apply_search_penalty(ratio, cut_count or 1)
            elif max_S_A * (1 - ROUNDING_TOLERANCE) <= S_A:  # no later column can win
                self._rows.active_columns = [*upper_bounds, *columns[position + 1 :]]
                return upper_bounds
        self._rows.active_columns = list(upper_bounds)
        return upper_bounds

    def find_best_split(self, column: int) -> Candidate | None:
        """Return the best split of `column`, as a partial candidate if no table is needed."""
        engine = self._engine
        known = self._totals
        attribute, cells = engine.data.columns[column]
        if column in self._scans:
            sums, missing_sum, maxima = self._scans[column]
        else:
            sums, missing_sum = _sum_by_value(self._select_rows(cells), self._row_sums)
            maxima = []
        values = sorted(sums)
        Q = known[2]
        if maxima and not engine.is_ratio and len(find_near_ties(maxima, Q, 0)) == 1:
            S_A, index, _ = maxima[-1]
            if MIN_RELIABLE_SCORE * Q < S_A:  # rounding cannot change the result
                split = Threshold(column, threshold.midpoint(values[index], values[index + 1]))
                scored_split = create_tuple(ScoredSplit, (split, BINARY_SHAPE, column, S_A, 0))
                return cast_to_candidate(scored_split)
        missing = None
        if missing_sum:
            missing_rows: Rows = {}
            known_rows: Rows = {}
            for row, weight in self._rows.items():
                if cells[row] is None:
                    missing_rows[row] = weight
                else:
                    known_rows[row] = weight
            missing = engine.compute_counts(missing_rows, self._node)
            known = engine.compute_counts(known_rows, self._node)
        elif len(sums) < 2:
            return None
        ordered_sums = [sums[value] for value in values]
        histogram = ComplexHistogram(column, values, ordered_sums, known, missing, ())
        splitter = engine.method.get_splitter(attribute)
        if splitter is threshold:
            return threshold.find_best_split(cast_to_histogram(histogram), engine)
        return splitter.find_best_split(
            Histogram(column, values, histogram.counts, known, missing, ()), engine
        )

    def _compute_max_binary_score(self) -> float:
        """Return the S_A of the sorted target's best cut, or infinity if it is not worth computing.

        No binary split exceeds that score, and small nodes often reach it.
        """
        engine = self._engine
        row_count = len(self._row_sums)
        if row_count > MAX_TARGET_SORT_SIZE or engine.method.splits is not subset:
            return inf
        if engine.min_branch_weight > self.min_weight:
            return inf
        if row_count <= 2:
            return self._totals[2]
        maxima, _ = _scan_sums(sorted(self._row_sums, key=_get_mean), self.min_weight / 2)
        return maxima[-1][0]


def _scan_sums(sums: list[complex], min_side_size: float) -> tuple[list[Maximum], int]:
    """Return the running maxima of S_A over the allowed cuts of `sums`, and the count of cuts."""
    total_sum = sum(sums)
    n = total_sum.real
    center = total_sum.imag / n
    max_side_size = n - min_side_size
    max_S_A = -inf
    maxima = []
    cut_count = 0
    for index, left in enumerate(accumulate(sums[:-1])):
        if min_side_size <= (L := left.real) <= max_side_size:
            cut_count += 1
            T = left.imag - center * L
            if (S_A := T * T * n / (L * (n - L))) > max_S_A:
                max_S_A = S_A
                maxima.append((S_A, index, L))
    return maxima, cut_count


def _get_mean(complex_sum: complex) -> float:
    """Return T/n for a `complex_sum` of n + T·i."""
    return complex_sum.imag / complex_sum.real


def _sum_by_value(
    values: Sequence[float], row_sums: list[complex]
) -> tuple[dict[float, complex], complex]:
    """Return the total of `row_sums` for each of `values`, and their total where it is None."""
    sums: dict[float, complex] = {}
    for value, row_sum in zip(values, row_sums):
        sums[value] = sums[value] + row_sum if value in sums else row_sum
    missing_sum = sums.pop(None, 0)  # type: ignore[call-overload]
    return sums, missing_sum
