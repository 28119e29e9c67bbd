"""The contracts of the objects that the fast engine substitutes for candidates and histograms."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, cast

from minitree.core.split import Candidate, Histogram, Split
from minitree.core.table import Counts


class PartialTable(Protocol):
    """The members of a `Table` that are known without counting."""

    @property
    def r(self) -> int: ...

    @property
    def known(self) -> float: ...


class PartialCandidate(Protocol):
    """The members of a `Candidate` that the builder and the built-in selections read.

    The fast engine returns partial candidates only if no callback observes the search.
    """

    @property
    def split(self) -> Split: ...

    @property
    def table(self) -> PartialTable: ...

    @property
    def column(self) -> int: ...

    @property
    def score(self) -> float: ...

    @property
    def unscaled_score(self) -> float: ...

    @property
    def gain(self) -> float:
        """The gain that C4.5 averages, which a `Candidate` computes from its table."""


class HistogramLike(Protocol):
    """The members of a histogram that a splitter reads. They may be computed on demand."""

    @property
    def column(self) -> int: ...

    @property
    def values(self) -> Sequence[float]: ...

    @property
    def counts(self) -> Sequence[Counts]: ...

    @property
    def known(self) -> Counts: ...

    @property
    def missing(self) -> Counts | None: ...

    @property
    def classes(self) -> Sequence[int]: ...

    @property
    def is_binary(self) -> bool: ...


class TableShape(NamedTuple):
    """The `PartialTable` of a split with no missing values."""

    r: int
    known: int = 1


class ScoredSplit(NamedTuple):
    """A `PartialCandidate` whose table is never built."""

    split: Split
    table: TableShape
    column: int
    score: float
    gain: float

    @property
    def unscaled_score(self) -> float:
        return self.score


class _TupleConstructor(Protocol):
    def __call__[T](self, cls: type[T], fields: tuple[object, ...], /) -> T: ...


# Creates a named tuple without the call to its Python-level constructor.
create_tuple = cast(_TupleConstructor, tuple.__new__)


def cast_to_histogram(histogram: HistogramLike) -> Histogram:
    """Return `histogram` unchanged, with the type that splitters declare."""
    return histogram  # type: ignore[return-value]


def cast_to_candidate(candidate: PartialCandidate) -> Candidate:
    """Return `candidate` unchanged, with the type that the builder declares."""
    return candidate  # type: ignore[return-value]
