"""Find the best threshold of each numeric column, and build its table only on demand.

Most candidates lose, and the rules read only a losing candidate's score, which the prefix sums
provide. The method's selection therefore runs on lazy candidates, and the winner is then evaluated.
"""

from collections.abc import Callable
from math import ceil

from minitree.core.method import Method, SplitEvaluator
from minitree.core.node import Node
from minitree.core.split import Candidate, Split
from minitree.core.table import Table
from minitree.criteria import c45, ccp, contribution, id3
from minitree.fast.partial import cast_to_candidate, cast_to_histogram
from minitree.fast.prefix_sums import find_near_ties, get_side_terms
from minitree.fast.proxies import PROXIES, get_proxy
from minitree.fast.rows import RowGroups
from minitree.fast.scores import MIN_RELIABLE_SCORE, x_log_x
from minitree.fast.sweep import RankedColumn, Sweep, SweepContext
from minitree.splitters import c45_threshold, threshold
from minitree.splitters.sides import get_min_side_size

SUPPORTED_SELECTIONS = c45, ccp, contribution


class LazyCandidate:
    """The `PartialCandidate` for the best threshold of a column with no missing values."""

    __slots__ = ("_candidate", "_engine", "_sweep", "column", "gain", "score", "unscaled_score")

    def __init__(self, sweep: Sweep, engine: SplitEvaluator, score: float, gain: float) -> None:
        self.column = sweep.column
        self.score = score
        self.unscaled_score = score
        self.gain = gain
        self._sweep = sweep
        self._engine = engine
        self._candidate: Candidate | None = None

    @property
    def split(self) -> Split:
        return self._get_candidate().split

    @property
    def table(self) -> Table:
        return self._get_candidate().table

    def _get_candidate(self) -> Candidate:
        """Return the splitter's candidate, which is evaluated on the first call."""
        if self._candidate is None:
            splitter = self._engine.method.thresholds
            self._candidate = splitter.find_best_split(cast_to_histogram(self._sweep), self._engine)
            assert self._candidate
        return self._candidate


def supports_lazy_candidates(method: Method) -> bool:
    """Return whether all parts of `method` are known to accept a `LazyCandidate`."""
    if method.missing == "value":
        return False
    if method.selection and method.selection not in SUPPORTED_SELECTIONS:
        return False
    if method.thresholds is c45_threshold:
        return method.criterion is c45 and method.selection is c45
    if method.selection is c45:
        return False
    return method.thresholds is threshold and get_proxy(method.criterion) is not None


def find_best_thresholds(
    rows: RowGroups,
    node: Node,
    columns: list[int],
    ranked_columns: dict[int, RankedColumn],
    engine: SplitEvaluator,
    allow_lazy: bool,
) -> dict[int, Candidate | None]:
    """Return the best candidate, or None, of each numeric column that is not constant in `rows`."""
    context = SweepContext(rows, node.counts, node.size)
    is_lazy = allow_lazy and type(node.size) is int and node.size > 2
    evaluate_sweep = _create_sweep_evaluator(engine, node.size) if is_lazy else None
    candidates = {}
    for column in filter(ranked_columns.__contains__, columns):
        sweep = Sweep(column, ranked_columns[column], context)
        keys = sweep.keys
        if not keys or (keys[0] // sweep.m == keys[-1] // sweep.m and not sweep.missing):
            continue
        if evaluate_sweep and not sweep.missing:
            candidates[column] = evaluate_sweep(sweep)
        else:
            candidates[column] = engine.method.thresholds.find_best_split(
                cast_to_histogram(sweep), engine
            )
    return candidates


def _create_sweep_evaluator(
    engine: SplitEvaluator, n: float
) -> Callable[[Sweep], Candidate | None]:
    """Return a function that maps a sweep of `n` rows to its candidate, lazy where possible."""
    method = engine.method
    codes = engine.codes
    is_c45 = method.criterion is c45
    get_min_size = c45_threshold.get_c45_min_side_size if is_c45 else get_min_side_size
    scan, convert_to_score, apply_penalty = PROXIES[id3 if is_c45 else method.criterion]
    size_terms = get_side_terms(x_log_x, n) if is_c45 else None

    def evaluate_sweep(sweep: Sweep) -> Candidate | None:
        histogram = cast_to_histogram(sweep)
        min_side_size = ceil(get_min_size(histogram, engine))
        maxima, cut_count, scale = sweep.scan_result = scan(sweep, min_side_size, codes)
        if not maxima:
            return None
        max_proxy, _, L = maxima[-1]
        score = gain = convert_to_score(max_proxy, sweep)
        if score < MIN_RELIABLE_SCORE or len(find_near_ties(maxima, scale, method.tie)) > 1:
            return method.thresholds.find_best_split(histogram, engine)
        if size_terms:
            gain -= c45.threshold_penalty(cut_count, n)
            score = gain * n / (size_terms[0] - size_terms[L])
        elif apply_penalty:
            score = apply_penalty(score, cut_count, n)
        return cast_to_candidate(LazyCandidate(sweep, engine, score, gain))

    return evaluate_sweep
