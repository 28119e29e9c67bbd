"""A column before type inference: its distinct cells, and each row's index into them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, repeat
from math import isfinite
from typing import Any, NamedTuple

from minitree.data.notation import Notation
from minitree.data.number_parsing import (
    extract_unit,
    is_unit_symbol,
    normalize_unit,
    parse_number_with_any_mark,
)
from minitree.errors import MinitreeError

# The type that a header or a frame declares for a column: a tuple of categories, a date notation,
# "numeric", "categorical", or the name of an unsupported type.
type DeclaredType = tuple[str, ...] | Notation | str | None

SAMPLE_SIZE = 200  # Inference reads this many distinct values, which bounds its cost.
HIGH_CARDINALITY_THRESHOLD = 15  # A typical categorical attribute has no more values than this.
MIN_VALUES_WITH_UNIT = 5  # Fewer values with the same letters may be codes, such as `5more`.


class DatePattern(str):
    """The Java date pattern that an ARFF header declares for a column."""


class CodedCells:
    """Dictionary-encoded cells, so that each distinct cell is stored and parsed once."""

    def __init__(self, cells: Iterable[Any] = ()) -> None:
        self.code_by_cell: dict[Any, int] = defaultdict(count().__next__)
        self.codes: list[int] = []
        self.extend(cells)

    def extend(self, cells: Iterable[Any]) -> None:
        """Append `cells`, assigning codes in order of first appearance."""
        self.codes += map(self.code_by_cell.__getitem__, cells)


class SourceColumn(NamedTuple):
    """The cells of one column as the file or frame has them."""

    name: str
    distinct_cells: list[Any]  # None stands for an empty cell.
    codes: list[int]  # Each row's index into `distinct_cells`.
    locate_row: Callable[[int], str]  # Maps a row index to a text such as "data.csv, line 7".
    missing_tokens: Collection[str]
    declared_type: DeclaredType = None

    def select_rows(self, row_indices: Sequence[int]) -> SourceColumn:
        """Return the column restricted to `row_indices`, keeping their source locations."""
        cells = CodedCells(map(self.codes.__getitem__, row_indices))
        return self._replace(
            distinct_cells=[self.distinct_cells[code] for code in cells.code_by_cell],
            codes=cells.codes,
            locate_row=lambda row_index: self.locate_row(row_indices[row_index]),
        )


class RawColumn:
    """A source column with missing tokens replaced by None, and statistics for type inference."""

    def __init__(self, source: SourceColumn) -> None:
        self.source = source
        self.name = source.name
        self.codes = source.codes
        self.declared_type = source.declared_type
        self.missing_tokens = tuple(source.missing_tokens)
        self.categories: tuple[str, ...] | None = None
        if isinstance(self.declared_type, tuple) and not isinstance(self.declared_type, Notation):
            self.categories = self.declared_type
        self.distinct_cells = source.distinct_cells
        if missing_tokens := set(self.missing_tokens).difference(self.categories or ()):
            self.distinct_cells = [
                None if str(cell) in missing_tokens else cell for cell in self.distinct_cells
            ]
        self.values = [cell for cell in dict.fromkeys(self.distinct_cells) if cell is not None]
        self.texts = [cell for cell in self.values if isinstance(cell, str)]

    @property
    def sample(self) -> list[str]:
        """The first `SAMPLE_SIZE` distinct values, as strings."""
        return list(map(str, self.values[:SAMPLE_SIZE]))

    @cached_property
    def value_counts(self) -> dict[Any, int]:
        """The row count of each value. The key None counts the missing cells."""
        value_counts = dict.fromkeys([None, *self.values], 0)
        for code, row_count in Counter(self.codes).items():
            value_counts[self.distinct_cells[code]] += row_count
        return value_counts

    @property
    def non_missing_count(self) -> int:
        """The number of rows that have a value."""
        return len(self.codes) - self.value_counts[None]

    @cached_property
    def floats(self) -> dict[Any, float]:
        """The number for each value if `float` parses them all (the fast path), else empty."""
        with suppress(ValueError, TypeError, OverflowError):
            floats = dict(zip(self.values, map(float, self.values)))
            is_plain = "_" not in "".join(self.texts) and bool not in set(map(type, self.values))
            if is_plain and all(map(isfinite, floats.values())):
                return floats
        return {}

    @cached_property
    def unit(self) -> str:
        """The most frequent unit, or "" if there is none.

        An alphabetic unit must occur in many values, since `5more` and `12A` are not numbers.
        """
        if self.floats:
            return ""
        unit_counts = Counter(filter(None, map(extract_unit, self.texts[:SAMPLE_SIZE])))
        unit = max(sorted(unit_counts), key=unit_counts.__getitem__, default="")
        if len(set(map(normalize_unit, unit_counts))) == 1:
            is_frequent = unit_counts[unit] >= MIN_VALUES_WITH_UNIT
        else:
            is_frequent = unit_counts[unit] > max(HIGH_CARDINALITY_THRESHOLD, len(self.sample) / 2)
        return unit if is_frequent or is_unit_symbol(unit) else ""

    @cached_property
    def numeric_values(self) -> dict[Any, float]:
        """A provisional number for each value that parses with either decimal mark."""
        if self.floats:
            return self.floats
        parsed = map(parse_number_with_any_mark, self.values, repeat(not is_unit_symbol(self.unit)))
        return {cell: value for cell, value in zip(self.values, parsed) if value is not None}

    @cached_property
    def non_numeric_values(self) -> list[Any]:
        """The values that parse with neither decimal mark."""
        if self.floats:
            return []
        return [cell for cell in self.values if cell not in self.numeric_values]

    @property
    def is_integer(self) -> bool:
        """Whether all numeric values are integers."""
        return all(value.is_integer() for value in self.numeric_values.values())

    def locate_cell(self, cell: object) -> str:
        """Return the location of the first occurrence of `cell`, for an error message."""
        row_index = self.codes.index(self.distinct_cells.index(cell))
        return f"{self.source.locate_row(row_index)}, column {self.name!r}"

    def parse_values(self, notation: Notation) -> dict[Any, float]:
        """Return the number for each value under `notation`, or raise for an invalid value."""
        is_plain = (
            not notation.is_temporal and notation.unit != "%" and notation.decimal_mark in (".", "")
        )
        if is_plain and self.floats:
            return self.floats
        parsed_values = {}
        for cell in self.values:
            try:
                parsed_values[cell] = notation.parse_cell(cell)
            except MinitreeError as error:
                raise MinitreeError(t"{self.locate_cell(cell)}: {cell!r:.60} {error}") from None
        return parsed_values

    def map_cells(self, mapping: dict[Any, Any]) -> list[Any]:
        """Return the entry of `mapping` for each row's cell, or None if it has no entry."""
        lookup = list(map(mapping.get, self.distinct_cells))
        if all(type(value) is int and value == code for code, value in enumerate(lookup)):
            return self.codes  # The mapping is the identity, as for most categorical columns.
        return [lookup[code] for code in self.codes]
