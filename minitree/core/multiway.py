"""ID3's split: a branch for each value of a categorical column."""

from typing import NamedTuple

from minitree.core.method import SplitEvaluator
from minitree.core.split import Candidate, Histogram
from minitree.data.attribute import Attribute, Value

NAME = "multiway"


class Multiway(NamedTuple):
    """A `Split` whose branch index is the index of the value (CCPDT Algorithm 1, line 5)."""

    column: int
    branches: int
    missing_branch: int | None = None

    def branch(self, value: Value) -> int | None:
        return self.missing_branch if value is None else int(value)

    def words(self, branch: int, attribute: Attribute) -> str:
        return f"= {attribute.values[branch]}"

    def summary(self, attribute: Attribute) -> str:
        return ""

    def restore_split(self, attribute: Attribute) -> tuple[Multiway, int]:
        """Return this split unchanged, and the number of values of `attribute`."""
        return self, len(attribute.values)


def find_best_split(histogram: Histogram, engine: SplitEvaluator) -> Candidate | None:
    """Return the only multiway split of the column in `histogram`, or None if it is invalid."""
    # r counts all of the attribute's values, like `att.numValues()` in ANOVA §3.2.
    r = len(engine.data.columns[histogram.column].attribute.values)
    return engine.evaluate_split(Multiway(histogram.column, r), histogram, histogram.counts)


def enumerate_splits(histogram: Histogram, engine: SplitEvaluator) -> list[Candidate | None]:
    """Return an empty list, because a multiway split has no alternatives to compare."""
    return []
