"""The sides of a split: their counts, minimum sizes and numeric intervals."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import inf, nextafter

from minitree.core.criterion import get_side_size_rule
from minitree.core.engine import WEIGHT_TOLERANCE
from minitree.core.method import SplitEvaluator
from minitree.core.split import Histogram, NumericSplit, Split
from minitree.core.table import Counts, add_counts


def iter_side_counts(counts: Sequence[Counts]) -> Iterator[tuple[Counts, Counts]]:
    """Return the totals to the left and right of each cut between adjacent `counts`.

    >>> list(iter_side_counts([(1, 0), (2, 0), (0, 3)]))
    [((1, 0), (2, 3)), ((3, 0), (0, 3))]
    """
    left_totals = accumulate(counts[:-1], add_counts)
    right_totals = reversed(list(accumulate(counts[:0:-1], add_counts)))
    return zip(left_totals, right_totals)


def get_min_side_size(histogram: Histogram, engine: SplitEvaluator) -> float:
    """Return the weight that each side of a threshold or a subset of `histogram` needs.

    That is `min_leaf`, or more if the criterion defines `get_min_side_size(n, m)`. A column
    with two values offers only one split, so the criterion's rule does not apply to it.
    """
    rule = get_side_size_rule(engine.method.criterion)
    if rule is None or not histogram.known:
        return engine.min_branch_weight
    m = len(engine.classes) or 2  # a numeric target counts as two classes
    row_count = rule(engine.sum_weights(histogram.known) + WEIGHT_TOLERANCE, m)
    if row_count <= 1 or histogram.is_binary:
        return engine.min_branch_weight
    return max(engine.min_branch_weight, row_count - WEIGHT_TOLERANCE)


def get_branch_intervals(split: Split) -> list[tuple[float, float, int | None]]:
    """Return each interval (low, high] of `split` with its branch. A categorical one has none."""
    if not isinstance(split, NumericSplit) or not split.edges:
        return []
    bounds = pairwise([-inf, *split.edges, inf])
    return [(low, high, split.branch(nextafter(low, inf))) for low, high in bounds]
