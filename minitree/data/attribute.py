"""Attributes: the type of a column, and the encoding of its cells as values that a tree tests."""

import math
import re
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from minitree.data.notation import PLAIN_NOTATION, Notation
from minitree.errors import MinitreeError

type Label = str | int | float  # a category or a class, as the user wrote it
type Value = float | None  # a number, or the index of a category; None when missing

UNSEEN = -1  # the index of a category that the training rows did not have
DEFAULT_MISSING_MARKERS = (
    "?",
    "？",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NULL",
    "null",
)


class Attribute:
    """A named column: categorical with `values`, or numeric if `values` is None.

    A binned column is categorical, but its cells are numbers. Its values are labels from `bins`.
    """

    def __init__(
        self,
        name: str,
        values: Sequence[Label] | None = None,
        missing_markers: Sequence[str] = DEFAULT_MISSING_MARKERS,
        bins: Sequence[str] = (),
        edges: Sequence[float] = (),  # the upper edge of every bin but the last
        declared: bool = False,  # the values come from a header, not from the rows
        ordered: bool = False,  # the values run from low to high
        notation: Notation = PLAIN_NOTATION,
        scale: Sequence[Label] = (),  # all values in order, including those that no row has
        keep_plus_sign: bool = False,  # +1 differs from 1, as in model format version 1
    ) -> None:
        self.name = name
        self.numeric = values is None
        self.values = tuple(values or ())
        self.missing_markers = tuple(missing_markers)
        self.bins = tuple(bins)
        self.edges = tuple(edges)
        self.declared = declared
        self.ordered = ordered
        self.notation = notation
        self.scale = tuple(scale or bins)
        self.keep_plus_sign = keep_plus_sign

    def replace(
        self, *, values: Sequence[Label] | None = None, declared: bool | None = None
    ) -> Attribute:
        """Return a copy with new `values` or `declared`. None keeps the current setting."""
        if values is None and not self.numeric:
            values = self.values
        return Attribute(
            self.name,
            values,
            self.missing_markers,
            self.bins,
            self.edges,
            self.declared if declared is None else declared,
            self.ordered,
            self.notation,
            self.scale,
            self.keep_plus_sign,
        )

    def encode(self, cell: object) -> Value:
        """Return `cell` as a number or a category index, or None if it is missing.

        >>> outlook = Attribute("outlook", ["sunny", "rain"])
        >>> [outlook.encode(cell) for cell in ["rain", " Sunny", "?", "fog"]]
        [1, 0, None, -1]
        """
        if _is_null(cell):
            return None
        text = str(cell)
        if not self.bins and text in self._index_by_text:
            return self._index_by_text[text]
        text = text.strip()
        if not text or text in self.missing_markers:
            return None
        if self.numeric:
            return self.parse_number(cell)
        if self.bins:
            return self._index_by_text.get(self.bins[self.get_bin_index(cell)], UNSEEN)
        if text in self._index_by_text:
            return self._index_by_text[text]
        return self._index_by_normalized_text.get(normalize_text(text, self.keep_plus_sign), UNSEEN)

    def encode_cells(self, cells: Sequence[object]) -> list[Value]:
        """Return the value of each of `cells`, encoding each distinct cell once."""
        try:
            values = {cell: self.encode(cell) for cell in dict.fromkeys(cells)}
        except TypeError:
            raise MinitreeError(f"column {self.name!r} must hold texts or numbers") from None
        return list(map(values.__getitem__, cells))

    def find_unseen_values(self, cells: Iterable[object]) -> list[str]:
        """Return the distinct texts of `cells` that are neither missing nor a category."""
        if self.numeric or self.bins:
            return []
        texts = [str(cell) for cell in dict.fromkeys(cells) if self.encode(cell) == UNSEEN]
        return list(dict.fromkeys(texts))

    def parse_number(self, cell: object) -> float:
        """Parse `cell` in the column's notation, or raise an error that names the column."""
        try:
            return self.notation.parse_cell(cell)
        except MinitreeError as error:
            raise MinitreeError(t"column {self.name!r}: {cell!r:.60} {error}") from None

    def get_bin_index(self, cell: object) -> int:
        """Return the index of the bin that contains `cell`."""
        return bisect_left(self.edges, self.parse_number(cell))

    def is_valid_number(self, value: float) -> bool:
        """Return whether `value` is a finite number in range. Dates end at years 1 and 9999."""
        try:
            return self.numeric and is_finite(value) and bool(self.format_threshold(value))
        except OverflowError:
            return False

    def format_threshold(self, value: float) -> str:
        """Format the threshold `value` exactly, and as a date if the column holds dates."""
        return self.notation.format_threshold(value)

    @cached_property
    def _index_by_text(self) -> dict[str, int]:
        return {str(value): index for index, value in enumerate(self.values)}

    @cached_property
    def _index_by_normalized_text(self) -> dict[str, int]:
        """The index of each category whose normalized text is unique. Booleans accept 1 and 0."""
        groups = group_by_normalized_text(self._index_by_text, self.keep_plus_sign)
        indices = {
            key: self._index_by_text[texts[0]] for key, texts in groups.items() if len(texts) == 1
        }
        if indices.keys() == {"true", "false"}:
            indices |= {"1": indices["true"], "0": indices["false"]}
        return indices


class NamedRow:
    """A row given by column name. A cell is encoded only when a node requests it.

    `header` has the names of all the columns in the training data.
    """

    def __init__(
        self,
        cells: Mapping[str, object],
        attributes: Sequence[Attribute],
        header: Sequence[str] = (),
    ) -> None:
        if not hasattr(cells, "keys") or hasattr(cells, "columns"):
            raise MinitreeError("give one row, as a dict of values by column name")
        self.cells = cells
        self.attributes = attributes
        self.header = header

    def __getitem__(self, column_index: int) -> Value:
        """Return the encoded value of the attribute at `column_index`."""
        attribute = self.attributes[column_index]
        name = attribute.name
        if name not in self.cells:
            # The key `t` matches the attribute `T`, unless `t` is in the header itself.
            keys = {
                normalize_column_name(str(key)): key
                for key in dict(self.cells)
                if key not in self.header
            }
            name = keys.get(normalize_column_name(name), name)
        if name not in self.cells:
            raise MinitreeError(f"the row has no {name!r}; add it, as None if it is unknown")
        cell = self.cells[name]
        if hasattr(cell, "__len__") and not isinstance(cell, str):
            raise MinitreeError(f"the row has several values for {name!r}; give it one")
        return attribute.encode(cell)


def is_finite(value: object) -> bool:
    """Return whether `value` is a number within the range of a float."""
    return isinstance(value, int | float) and abs(value) <= sys.float_info.max


def is_blank(cell: object) -> bool:
    """Return whether `cell` is null, or a string of only whitespace."""
    return _is_null(cell) or (isinstance(cell, str) and not cell.strip())


def normalize_text(text: str, keep_plus_sign: bool = False) -> str:
    """Return `text` case-folded, without extra spaces, a final period, or a redundant `.0`.

    A `+` before a digit is removed too, unless `keep_plus_sign` is set.

    >>> normalize_text("New  York."), normalize_text("1.00"), normalize_text("1.10")
    ('new york', '1', '1.10')
    """
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if "." in text or "," in text:
        text = re.sub(r"^([+-]?\d+)(?:\.0+|,00?)$|(?<=\w)\.$", r"\1", text)
    if text[:1] == "+" and text[1:2].isdigit() and not keep_plus_sign:
        return text[1:]
    return text


def normalize_column_name(name: str) -> str:
    """Return the column `name` normalized for comparison: `Petal_Width` gives `petal width`."""
    return normalize_text(name.replace("_", " "))


def group_by_normalized_text(
    texts: Iterable[str], keep_plus_sign: bool = False
) -> dict[str, list[str]]:
    """Group `texts` by the result of `normalize_text`."""
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(normalize_text(text, keep_plus_sign), []).append(text)
    return groups


def _is_null(cell: object) -> bool:
    """Return whether `cell` is None, NaN or one of pandas' missing-value markers."""
    if isinstance(cell, float):
        return math.isnan(cell)
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))
