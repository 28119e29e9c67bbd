"""Skip the columns whose upper bound on the score shows that they cannot win."""

from bisect import insort
from collections.abc import Callable, Sequence
from operator import mul

from minitree.core.builder import select_best_candidate
from minitree.core.method import Method
from minitree.core.split import Candidate
from minitree.core.table import Counts
from minitree.core.ties import ABS_TOLERANCE
from minitree.fast.scores import NEAR_TIE_TOLERANCE, ROUNDING_TOLERANCE, is_built_in


def supports_upper_bounds(method: Method) -> bool:
    """Return whether `method` has built-in splitters and needs only a node's best candidate."""
    if not (is_built_in(method.splits) and is_built_in(method.thresholds)):
        return False
    return not (method.selection or method.missing == "value" or method.alpha < 0)


def evaluate_bounded_columns(
    upper_bounds: dict[int, float],
    find_best_split: Callable[[int], Candidate | None],
    candidates: list[Candidate],
    method: Method,
    tie_order: Sequence[int],
) -> list[Candidate]:
    """Add to `candidates` the best split of each column that may win, and return the list.

    The columns with the highest `upper_bounds` are evaluated first, and nearly always exclude all
    the others. Of two tied columns, the earlier in `tie_order` wins.
    """
    high_bound = max(upper_bounds.values(), default=0) * (1 - NEAR_TIE_TOLERANCE)
    best = select_best_candidate(candidates, method) if candidates else None
    ranks = {column: rank for rank, column in enumerate(tie_order)}
    for column in sorted(upper_bounds, key=lambda column: upper_bounds[column] < high_bound):
        if best:
            if ranks[column] > ranks[best.column]:
                min_score = best.score * (1 + ROUNDING_TOLERANCE)
            else:
                min_score = best.score * (1 - NEAR_TIE_TOLERANCE) - method.tie
            if upper_bounds[column] <= min_score:
                continue
        if candidate := find_best_split(column):
            insort(candidates, candidate, key=lambda entry: ranks[entry.column])
            best = select_best_candidate(candidates, method)
    return candidates


def compute_gini_upper_bound(counts: Sequence[Counts], class_sizes: Counts) -> float:
    """Return the Gini gain with one branch per value in `counts`, which no subset exceeds."""
    n = sum(class_sizes)
    squares = sum([sum(map(mul, branch, branch)) / sum(branch) for branch in counts])
    return (squares - sum(map(mul, class_sizes, class_sizes)) / n) / n + ABS_TOLERANCE
