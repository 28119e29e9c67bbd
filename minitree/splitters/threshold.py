"""A binary split of a numeric column, at the best of the midpoints between adjacent values."""

import re
from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from minitree.core.criterion import Criterion
from minitree.core.method import SplitEvaluator
from minitree.core.split import Candidate, Cut, Histogram
from minitree.core.ties import argmax_first
from minitree.data.attribute import Attribute, Value
from minitree.data.dataset import EncodedDataset
from minitree.data.number_parsing import to_finite_float
from minitree.errors import MinitreeError, Parameter
from minitree.splitters.sides import get_min_side_size, iter_side_counts

NAME = "midpoint"

MIN_DIGITS = 6  # significant digits of a threshold
MAX_DIGITS = 17  # enough to represent any float exactly

type ThresholdRule = Callable[[float, float], float]  # from the values on each side of a cut


def find_best_split(histogram: Histogram, engine: SplitEvaluator) -> Candidate | None:
    """Return the allowed threshold in `histogram` that the method scores highest, if any."""
    min_side_size = get_min_side_size(histogram, engine)
    return find_best_threshold(engine.method.criterion, histogram, engine, min_side_size, midpoint)


def enumerate_splits(histogram: Histogram, engine: SplitEvaluator) -> Iterator[Candidate | None]:
    """Return a candidate for each allowed threshold in `histogram`, for a worked solution."""
    min_side_size = get_min_side_size(histogram, engine)
    return iter_threshold_candidates(histogram, engine, min_side_size, midpoint)


def find_best_threshold(
    criterion: Criterion,
    histogram: Histogram,
    engine: SplitEvaluator,
    min_side_size: float,
    choose_threshold: ThresholdRule,
) -> Candidate | None:
    """Return the cut that `criterion` scores highest, at the value from `choose_threshold`."""

    def score_cut(cut: Cut) -> float:
        return criterion.score(engine.build_table(histogram, cut[2], r=2))

    allowed_cuts, cut_count = find_allowed_cuts(histogram, min_side_size, criterion, engine)
    if allowed_cuts:
        best_cut = allowed_cuts[0]
        if len(allowed_cuts) > 1:
            best_cut = (
                argmax_first(allowed_cuts, score_cut, engine.method.tie, min_score=-inf) or best_cut
            )
        low, high, sides = best_cut
        split = Threshold(histogram.column, choose_threshold(low, high))
        return engine.evaluate_split(split, histogram, sides, cut_count)
    if histogram.missing and histogram.values:
        # With no cut among the values, a branch for missing values may still separate the rows.
        split = Threshold(histogram.column, histogram.values[-1] + 0.0)
        return engine.evaluate_split(split, histogram, [histogram.known])
    return None


def iter_threshold_candidates(
    histogram: Histogram,
    engine: SplitEvaluator,
    min_side_size: float,
    choose_threshold: ThresholdRule,
) -> Iterator[Candidate | None]:
    """Yield a candidate for each cut in `histogram` that leaves `min_side_size` on each side."""
    allowed_cuts, cut_count = find_allowed_cuts(
        histogram, min_side_size, engine.method.criterion, engine
    )
    for low, high, sides in allowed_cuts:
        split = Threshold(histogram.column, choose_threshold(low, high))
        yield engine.evaluate_split(split, histogram, sides, cut_count)


def find_allowed_cuts(
    histogram: Histogram, min_side_size: float, criterion: Criterion, engine: SplitEvaluator
) -> tuple[list[Cut], int]:
    """Return the cuts in `histogram` that leave `min_side_size` on each side, and their count.

    `engine` may omit cuts that cannot be the best under `criterion`. The count includes them.
    """
    if shortcut := engine.find_candidate_cuts(histogram, min_side_size, criterion):
        return shortcut
    values = histogram.values
    allowed_cuts = [
        (low, high, sides)
        for low, high, sides in zip(values, values[1:], iter_side_counts(histogram.counts))
        if min(map(engine.sum_weights, sides)) >= min_side_size
    ]
    return allowed_cuts, len(allowed_cuts)


def midpoint(low: float, high: float) -> float:
    """Return the midpoint of `low` and `high`, rounded to a short decimal that prints exactly.

    The rounding moves it by at most a thousandth of the interval.

    >>> midpoint(0.1, 0.2), midpoint(16777216, 16777217)
    (0.15, 16777216.5)
    """
    exact = low / 2 + high / 2
    for digit_count in range(MIN_DIGITS, MAX_DIGITS + 1):
        rounded = float(f"{exact:.{digit_count}g}")
        if low <= rounded < high and abs(rounded - exact) <= high / 1000 - low / 1000:
            return rounded
    return low + 0.0  # adjacent floats have no float between them


class Threshold(NamedTuple):
    """A `Split` that sends values up to `threshold` to branch 0, and larger ones to branch 1."""

    column: int
    threshold: float
    branches: int = 2
    missing_branch: int | None = None

    def branch(self, value: Value) -> int | None:
        return self.missing_branch if value is None else int(value > self.threshold)

    @property
    def edges(self) -> tuple[float]:
        return (self.threshold,)

    def words(self, branch: int, attribute: Attribute) -> str:
        return f"{'>' if branch else '≤'} {attribute.format_threshold(self.threshold)}"

    def summary(self, attribute: Attribute) -> str:
        return self.words(0, attribute)

    def restore_split(self, attribute: Attribute) -> tuple[Threshold, int]:
        return self, 2 if attribute.is_valid_number(self.threshold) else 0

    def format_force_argument(self, attribute: Attribute) -> str:
        """Return the text that follows the name of `attribute` in `--force`."""
        return f"<={attribute.format_threshold(self.threshold)}"

    @staticmethod
    def parse_forced_split(text: str, data: EncodedDataset) -> Threshold | None:
        """Parse `text` of the form `name<=3.5` for a column of `data`, or return None.

        The number may be written as a tree prints it, or in the column's notation.
        """
        if not (match := re.fullmatch(r"(.+)(?:<=|≤)(.+)", text)):
            return None
        column_index, attribute = data.find_attribute(match[1].strip())
        if not attribute.numeric:
            name = attribute.name
            raise MinitreeError(
                t"{Parameter('force')}: {name!r} is not numeric; write {name} in {{A, B}}"
            )
        threshold = None if attribute.notation.is_temporal else to_finite_float(match[2])
        if threshold is None:
            threshold = attribute.parse_number(match[2].strip())
        return Threshold(column_index, threshold)
