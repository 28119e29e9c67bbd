"""Reading of new rows for a model: columns are matched by name, and parsed as in training."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import mul
from os.path import basename
from typing import Any

from minitree.data.attribute import DEFAULT_MISSING_MARKERS, Attribute, normalize_column_name
from minitree.data.dataset import EncodedDataset, find_column, find_column_indices
from minitree.data.notation import Notation
from minitree.data.weights import combine_weights
from minitree.errors import MinitreeError, Parameter, format_list
from minitree.evaluation.scoring import Predictor
from minitree.i18n.message import Message
from minitree.io.dataset_builder import expand_missing_tokens
from minitree.io.files import open_raw_table
from minitree.io.header import is_default_header
from minitree.io.raw_columns import CodedCells, RawColumn, SourceColumn
from minitree.io.source import Source
from minitree.io.type_inference import (
    DecimalMarkInference,
    collect_mark_evidence,
    infer_declared_type,
    parse_row_counts,
    parse_weight_column,
)

# The training dataset, which requires all its columns, or a model, which requires those it tests.
type Reference = EncodedDataset | Predictor
type NamedColumns = dict[str, list[Any]]  # The required cells, by their column names in training.


class ColumnReader:
    """Matches `header` to the columns of `reference`, and parses cells in their notation."""

    has_semicolons = False  # With this delimiter, 1.234 may be over a thousand.

    def __init__(
        self,
        reference: Reference,
        header: Sequence[str],
        name: str,
        labeled: bool,
        decimal: str | None,
    ) -> None:
        self.name = name
        self.decimal = decimal
        attribute_indices: Iterable[int]
        if isinstance(reference, EncodedDataset):
            self.target = reference.target.attribute
            attribute_indices = range(len(reference.attributes))
        else:
            self.target = reference.target
            attribute_indices = reference.tested_columns
        self.header = _match_header_by_position(
            list(header), reference.header, self.target.name, name
        )
        self.required_attributes = [reference.attributes[column] for column in attribute_indices]
        if labeled:
            self.required_attributes.append(self.target)
        self.column_indices = find_column_indices(
            [attribute.name for attribute in self.required_attributes],
            self.header,
            name,
            reference.header,
        )
        names = [attribute.name for attribute in reference.attributes]
        present = find_optional_columns(names, self.header, reference.header)
        self.absent_names = [column_name for column_name in names if column_name not in present]
        self.unseen_counts: dict[str, Counter[str]] = defaultdict(Counter)  # By column and value.
        self.observed_marks: set[str] = set()  # The decimal marks that some cell requires.
        # By a column's decimal mark: one cell that requires the other mark, and one ambiguous cell.
        self.conflicting_cells: dict[str, str] = {}
        self.ambiguous_cells: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        """The notes on unseen values and absent columns, complete once all rows are read."""
        notes: list[str] = []
        for name, counts in self.unseen_counts.items():
            values = format_list(f"{value!r} ({count:,})" for value, count in counts.items())
            notes.append(
                Message(
                    t"In {name}, values that the training rows lack "
                    t"get the answer of the node above: {values}."
                )
            )
        if self.absent_names:
            name = basename(self.name)  # Notes appear in shared pages, so omit the directory.
            absent_names = format_list(self.absent_names)
            notes.append(Message(t"{name} lacks {absent_names}, which the tree does not test."))
        return notes

    def read_columns(self, columns: Iterable[SourceColumn]) -> NamedColumns:
        """Parse `columns`, which correspond to `required_attributes`.

        No cell changes the value of another, but a conflicting decimal mark raises an error if
        another cell is ambiguous.
        """
        cells = {
            attribute.name: self._read_column(attribute, column)
            for attribute, column in zip(self.required_attributes, columns)
        }
        for mark, cell in self.ambiguous_cells.items():
            conflict = next(
                (
                    text
                    for other_mark, text in self.conflicting_cells.items()
                    if (other_mark == ",") == (mark == ",")
                ),
                "",
            )
            if conflict or (self.has_semicolons and not mark and "." not in self.observed_marks):
                raise MinitreeError(
                    t"{cell} may have a decimal mark or a thousands separator, given "
                    t"{conflict or 'the semicolons'}; "
                    t"correct it, or name the mark with {Parameter('decimal')}"
                )
        return cells

    def _read_column(self, attribute: Attribute, column: SourceColumn) -> list[Any]:
        """Return the cells of `column` as values of `attribute`, and count unseen categories."""
        # A frame defines none.
        default_tokens = attribute.missing_markers or DEFAULT_MISSING_MARKERS
        missing = {*column.missing_tokens, *default_tokens}.difference(attribute.values)
        raw = RawColumn(column._replace(name=attribute.name, missing_tokens=missing))
        if attribute.numeric or attribute.bins:
            values = raw.parse_values(self._select_notation(attribute.notation, raw))
            return raw.map_cells(
                {cell: attribute.notation.format_cell(value) for cell, value in values.items()}
            )
        if attribute is not self.target:
            for text in attribute.find_unseen_values(raw.texts):
                self.unseen_counts[attribute.name][text] += raw.value_counts[text]
        return [raw.distinct_cells[code] for code in raw.codes]

    def _select_notation(self, training_notation: Notation, raw: RawColumn) -> Notation:
        """Return `training_notation`, unless an option or the header of `raw` overrides it."""
        declared_type = infer_declared_type(raw) if raw.declared_type else None
        if (
            isinstance(declared_type, Notation)
            and declared_type.pattern != training_notation.pattern
        ):
            return training_notation._replace(
                pattern=declared_type.pattern, century=declared_type.century
            )
        if self.decimal or training_notation.is_temporal:
            return training_notation._replace(decimal_mark=self.decimal or "", grouped=True)
        unambiguous, ambiguous = collect_mark_evidence(raw)
        self.observed_marks.update(unambiguous)
        conflicts = unambiguous.get("." if training_notation.decimal_mark == "," else ",", [])
        for examples, cells in (
            (self.conflicting_cells, conflicts),
            (self.ambiguous_cells, ambiguous),
        ):
            if cells:
                examples.setdefault(
                    training_notation.decimal_mark, f"{raw.locate_cell(cells[0])}: {cells[0]!r}"
                )
        return training_notation


def reparse_dataset(
    reference: Reference, data: EncodedDataset, labeled: bool
) -> tuple[NamedColumns, list[str]]:
    """Parse the source cells of `data` as `reference` requires, and return them with notes."""
    if not data.source:
        return data.decode_columns(), []
    columns, row_indices, decimal = data.source
    reader = ColumnReader(reference, data.header, data.name, labeled, decimal)
    cells = reader.read_columns(
        columns[index].select_rows(row_indices) for index in reader.column_indices
    )
    return cells, reader.notes


class RowReader(ColumnReader):
    """Reads the rows of the file `source` for prediction or scoring."""

    def __init__(
        self,
        reference: Reference,
        source: Source,
        labeled: bool,
        *,
        encoding: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        na: Iterable[object] | None = None,
        counts: str | int | None = None,
        weights: str | int | None = None,
    ) -> None:
        self.table = open_raw_table(
            source, encoding, delimiter, header, reference.header, not labeled
        )
        table = self.table
        self.missing_tokens = expand_missing_tokens(na)
        super().__init__(
            reference, table.header, table.name, labeled, table.resolve_decimal_mark(decimal)
        )
        self.has_semicolons = table.delimiter == ";"
        self.count_indices = self._find_option_column(counts, reference)
        self.weight_indices = self._find_option_column(weights, reference)

    def _find_option_column(self, column: str | int | None, reference: Reference) -> list[int]:
        """Return a list with the index of `column`, or an empty list if this file lacks it."""
        if column is None:
            return []
        known_names = list(dict.fromkeys([*reference.header, *self.header]))
        name = known_names[find_column(column, known_names)]
        return list(find_optional_columns([name], self.header, reference.header).values())

    def __iter__(self) -> Iterator[tuple[list[tuple[str, ...]], NamedColumns]]:
        """Yield each batch of rows as its unprocessed columns and its parsed required columns."""
        for line_numbers, columns in self.table.iter_batches():
            coded_columns = {index: CodedCells(columns[index]) for index in self.column_indices}
            yield columns, self._read_batch(line_numbers, coded_columns)

    def _read_batch(
        self, line_numbers: Sequence[int], columns: dict[int, CodedCells]
    ) -> NamedColumns:
        """Parse the required `columns` of the rows at `line_numbers`."""
        return self.read_columns(
            self.table.make_column(
                column_index, columns[column_index], line_numbers, self.missing_tokens
            )
            for column_index in self.column_indices
        )

    def read_all_rows(self) -> tuple[NamedColumns, list[float] | None]:
        """Consume the file, and return the parsed columns and the row weights."""
        return self.parse_columns(*self.load_columns())

    def load_columns(
        self, extra_indices: Iterable[int] = ()
    ) -> tuple[list[int], dict[int, CodedCells]]:
        """Consume the file. Return its line numbers, the needed columns and `extra_indices`."""
        return self.table.load_columns(
            [*self.column_indices, *self.count_indices, *self.weight_indices, *extra_indices]
        )

    def parse_columns(
        self, line_numbers: Sequence[int], columns: dict[int, CodedCells]
    ) -> tuple[NamedColumns, list[float] | None]:
        """Return the cells and row weights in the result of `load_columns`."""
        cells = self._read_batch(line_numbers, columns)
        weights = self.table.get_row_weights(line_numbers)
        decimal_marks = DecimalMarkInference(self.decimal)
        for column_index in self.count_indices:
            raw = RawColumn(
                self.table.make_column(column_index, columns[column_index], line_numbers)
            )
            weights = list(
                map(mul, parse_row_counts(raw, decimal_marks, len(cells)), weights or repeat(1))
            )
        for column_index in self.weight_indices:
            raw = RawColumn(
                self.table.make_column(column_index, columns[column_index], line_numbers)
            )
            weights = combine_weights(weights, parse_weight_column(raw, decimal_marks))
        return cells, weights


def find_optional_columns(
    names: Sequence[str], header: Sequence[str], training_header: Sequence[str]
) -> dict[str, int]:
    """Return the index in `header` of each of `names` that it has, omitting the others."""
    header_names = set(header)
    extra_keys = set(map(normalize_column_name, header_names.difference(training_header, names)))
    present = [
        name for name in names if name in header_names or normalize_column_name(name) in extra_keys
    ]
    return dict(zip(present, find_column_indices(present, header, "the table", training_header)))


def _match_header_by_position(
    header: list[str], training_header: Sequence[str], target: str, name: str
) -> list[str]:
    """Return `header`, or the training names by position if both files lack a header.

    The new file may omit the `target` column.
    """
    if not (is_default_header(header) and is_default_header(training_header)):
        return header
    if len(header) == len(training_header) - 1:
        return [column for column in training_header if column != target]
    if len(header) != len(training_header):
        raise MinitreeError(
            f"{name} has {len(header)} unnamed columns and the training file had "
            f"{len(training_header)}; give it the same ones, with or without the class"
        )
    return header
