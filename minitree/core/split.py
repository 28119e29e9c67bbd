"""The split protocols, a column's histogram, and a scored candidate split.

`multiway.py` defines the simplest kind of split, and `splitters/` defines the others.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from minitree.core.table import Counts, Table
from minitree.data.attribute import Attribute, Value


class Split(Protocol):
    """A test on one column. Each kind is a named tuple.

    A split may also be a `NumericSplit` or a `ForceableSplit`.
    """

    @property
    def column(self) -> int:
        """The index of the tested column."""

    @property
    def branches(self) -> int:
        """The number of branches, including empty ones."""

    @property
    def missing_branch(self) -> int | None:
        """The branch for missing values, or None if such rows are divided among all branches."""

    def branch(self, value: Value) -> int | None:
        """Return the index of the branch that `value` takes, or None for all branches."""

    def words(self, branch: int, attribute: Attribute) -> str:
        """Return the condition of `branch` that follows the column name, such as `= sunny`."""

    def summary(self, attribute: Attribute) -> str:
        """Return the text that distinguishes this split from other splits of `attribute`."""

    def restore_split(self, attribute: Attribute) -> tuple[Split, int]:
        """Return the split as read from a file, and its branch count for values (0 if invalid)."""

    def _replace(self, *, branches: int, missing_branch: int) -> Split: ...


@runtime_checkable
class NumericSplit(Protocol):
    """A split of a numeric column into intervals."""

    @property
    def edges(self) -> tuple[float, ...]:
        """The increasing values just above which the branch may change."""


@runtime_checkable
class ForceableSplit(Protocol):
    """A split that can be written as an argument of `--force`."""

    def format_force_argument(self, attribute: Attribute) -> str:
        """Return the text that follows the column's name in `--force`."""


# A position between two adjacent values: the lower value, the upper value, and each side's counts.
type Cut = tuple[float, float, tuple[Counts, Counts]]


class Histogram(NamedTuple):
    """The counts of a node's rows by value of one column. It is the input of a splitter."""

    column: int  # the column index
    values: Sequence[Any]  # the distinct values (category indices or floats), in increasing order
    counts: Sequence[Counts]  # the counts for each of `values`
    known: Counts  # the sum of `counts`
    missing: Counts | None  # the counts of the rows with a missing value, if there are any
    classes: Sequence[int]  # the class index of each position in the counts

    @property
    def is_binary(self) -> bool:
        """Whether the rows have at most two distinct values."""
        return len(self.values) <= 2


class Candidate(NamedTuple):
    """A split with its contingency table and its score."""

    split: Split
    table: Table
    score: float  # the criterion's score, times the fraction of rows that have a value

    @property
    def column(self) -> int:
        """The index of the tested column."""
        return self.split.column

    @property
    def unscaled_score(self) -> float:
        """The score before scaling by the fraction of known values. α is compared with it."""
        return self.score / self.table.known
