"""C4.5's thresholds, release 8. They differ from `threshold.py` in three ways.

- The cut is chosen by information gain, whichever criterion then compares the columns.
- Each side needs a tenth of the mean class size, up to 25 rows.
- The threshold moves down to a value in the training data.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial

from minitree.core.engine import WEIGHT_TOLERANCE
from minitree.core.method import SplitEvaluator
from minitree.core.split import Candidate, Histogram
from minitree.criteria import id3
from minitree.data.dataset import EncodedDataset
from minitree.splitters.threshold import find_best_threshold, iter_threshold_candidates

NAME = "c45"

MIN_SIDE_FRACTION = 0.1  # of the mean class size
MAX_REQUIRED_SIDE_SIZE = 25  # in rows
MIDPOINT_TOLERANCE = 1e-6  # in case the computed midpoint rounds down


def find_best_split(histogram: Histogram, engine: SplitEvaluator) -> Candidate | None:
    """Return the allowed threshold of highest information gain in `histogram`, if any."""
    choose_threshold = partial(_find_training_value, engine.data, histogram.column)
    min_side_size = get_c45_min_side_size(histogram, engine)
    return find_best_threshold(id3, histogram, engine, min_side_size, choose_threshold)


def enumerate_splits(histogram: Histogram, engine: SplitEvaluator) -> Iterator[Candidate | None]:
    """Return a candidate for each allowed threshold in `histogram`, for a worked solution."""
    choose_threshold = partial(_find_training_value, engine.data, histogram.column)
    min_side_size = get_c45_min_side_size(histogram, engine)
    return iter_threshold_candidates(histogram, engine, min_side_size, choose_threshold)


def get_c45_min_side_size(histogram: Histogram, engine: SplitEvaluator) -> float:
    """Return the weight that C4.5 requires on each side of a threshold in `histogram`."""
    side_size = MIN_SIDE_FRACTION * sum(histogram.known) / len(engine.classes)
    return max(engine.min_branch_weight, min(MAX_REQUIRED_SIDE_SIZE, side_size) - WEIGHT_TOLERANCE)


def _find_training_value(data: EncodedDataset, column_index: int, low: float, high: float) -> float:
    """Return the column's largest value in `data` up to the midpoint of `low` and `high`."""
    values = data.get_sorted_values(column_index)
    upper_bound = low / 2 + high / 2 + min(MIDPOINT_TOLERANCE, high / 10 - low / 10)
    index = min(bisect_right(values, upper_bound), bisect_left(values, high)) - 1
    return values[index] + 0.0  # the addition turns −0 into 0
