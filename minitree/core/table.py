"""The contingency table of a split, which is the only input of a criterion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import add
from typing import Any

from minitree.data.attribute import Label

type Counts = tuple[float, ...]  # row weights, by class or by branch


@dataclass(frozen=True, init=False)
class Table:
    """Row counts by branch (i) and class (j), in the notation of ANOVA §2.2.

    Counts may be fractional. Empty branches and absent classes are omitted, so no margin is zero.

    >>> outlook = Table([[2, 3], [4, 0], [0, 0], [3, 2]])
    >>> outlook.counts
    ((2, 3), (4, 0), (3, 2))
    >>> outlook.branch_sizes, outlook.class_sizes, outlook.n, outlook.r
    ((5, 4, 5), (9, 5), 14, 4)
    """

    counts: tuple[Counts, ...]  # n_ij
    branch_sizes: Counts  # n_i
    class_sizes: Counts  # n_j
    n: float  # the total weight of the rows in the table
    r: int  # the number of branches, empty ones included
    m: int  # the number of classes, absent ones included
    classes: tuple[Label, ...]  # the class of each column
    codes: tuple[float, ...]  # c_j, the number that ANOVA assigns to each class
    missing: float  # the weight of the rows that have no value, and so are not in the table
    thresholds: int  # the number of thresholds tried to find this split
    subsets: int  # the number of subsets of categorical values tried to find this split

    def __init__(
        self,
        counts: Iterable[Sequence[float]],
        codes: Iterable[float] | None = None,
        r: int | None = None,
        m: int | None = None,
        missing: float = 0,
        thresholds: int = 1,
        classes: Iterable[Label] | None = None,
        subsets: int = 1,
        *,
        _class_sizes: Counts | None = None,  # n_j, if known and no margin is zero
    ) -> None:
        n_ij: tuple[Any, ...] = tuple(counts)
        n_j = _class_sizes or sum_counts(n_ij)
        r = r or len(n_ij)
        m = m or len(n_j)
        classes = classes or range(len(n_j))
        codes = codes or range(len(n_j))
        if not _class_sizes:
            n_ij = tuple(tuple(compress(branch, n_j)) for branch in n_ij if any(branch))
            classes = compress(classes, n_j)
            codes = compress(codes, n_j)
            n_j = tuple(compress(n_j, n_j))

        # A frozen dataclass rejects assignment, so the fields are written to the instance's dict.
        fields = self.__dict__
        fields["counts"] = n_ij
        fields["branch_sizes"] = tuple(map(sum, n_ij))
        fields["class_sizes"] = n_j
        fields["n"] = sum(n_j)
        fields["r"] = r
        fields["m"] = m
        fields["classes"] = tuple(classes)
        fields["codes"] = tuple(codes)
        fields["missing"] = missing
        fields["thresholds"] = thresholds
        fields["subsets"] = subsets

    @property
    def known(self) -> float:
        """The fraction of the node's rows that are in the table."""
        return self.n / (self.n + self.missing) if self.missing else 1

    @property
    def tried(self) -> int:
        """t, the number of the column's splits that this split was selected from."""
        return self.thresholds * self.subsets

    def __replace__(self, **changes: Any) -> Table:
        """Return a table with `changes` to its constructor arguments, and recomputed margins."""
        counts = changes.get("counts", self.counts)
        names = ["counts", "missing", "thresholds", "subsets"]
        if list(map(len, counts)) == list(map(len, self.counts)):
            names += "r", "m", "codes", "classes"  # These describe only a table of this shape.
        arguments = {name: getattr(self, name) for name in names}
        return Table(**arguments | changes)

    def __repr__(self) -> str:
        return f"Table({[list(row) for row in self.counts]})"


def add_counts(first: Counts, second: Counts) -> Counts:
    """Return the element-wise sum of `first` and `second`."""
    return tuple(map(add, first, second))


def sum_counts(counts: Iterable[Sequence[float]]) -> Counts:
    """Return the element-wise sum of all the sequences in `counts`."""
    return tuple(map(sum, zip(*counts)))
