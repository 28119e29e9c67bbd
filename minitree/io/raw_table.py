"""The result of the CSV and ARFF parsers: named columns over a stream of rows."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from minitree.errors import MinitreeError, Parameter, format_list
from minitree.io.raw_columns import CodedCells, DeclaredType, SourceColumn
from minitree.limits import check_size_limit

type Record = tuple[int, list[str]]  # A row's first line number, and its unprocessed cells.

CELLS_PER_BATCH = 20_000  # This bounds the memory that unencoded cells occupy.
MIN_ROWS_PER_BATCH = 64  # This amortizes the cost per column in a very wide table.


class RawTable(NamedTuple):
    """An open table whose `records` can be consumed once."""

    name: str
    header: list[str]
    records: Iterator[Record]
    clean: Callable[[str], str | None]  # Returns a cell's text, or None if the cell is empty.
    read_as: str
    notes: list[str]
    delimiter: str = ","
    declared: Sequence[DeclaredType] = ()
    target: str | None = None
    weights: dict[int, float] | None = None  # By line number; filled as `records` is consumed.
    unused_columns: Sequence[str] = ()  # The columns that a KEEL header excludes.

    def iter_batches(self) -> Iterator[tuple[tuple[int, ...], list[tuple[str, ...]]]]:
        """Yield the line numbers and the columns of each batch of rows."""
        cell_count = 0
        batch_size = max(MIN_ROWS_PER_BATCH, CELLS_PER_BATCH // len(self.header))
        while batch := list(islice(self.records, batch_size)):
            cell_count += len(batch) * len(self.header)
            check_size_limit("cells", cell_count, self.name, "use a sample of its rows or columns")
            line_numbers, rows = zip(*batch)
            yield line_numbers, list(zip(*rows))

    def load_columns(
        self, column_indices: Iterable[int]
    ) -> tuple[list[int], dict[int, CodedCells]]:
        """Consume all rows, and return their line numbers and the columns at `column_indices`."""
        line_numbers: list[int] = []
        columns = {column_index: CodedCells() for column_index in column_indices}
        for batch_line_numbers, batch in self.iter_batches():
            line_numbers += batch_line_numbers
            for column_index, cells in columns.items():
                cells.extend(batch[column_index])
        return line_numbers, columns

    def make_column(
        self,
        column_index: int,
        cells: CodedCells,
        line_numbers: Sequence[int],
        missing_tokens: Collection[str] = (),
    ) -> SourceColumn:
        """Return the cleaned `cells` with the name and declared type of `column_index`."""
        return SourceColumn(
            name=self.header[column_index],
            distinct_cells=list(map(self.clean, cells.code_by_cell)),
            codes=cells.codes,
            locate_row=partial(_format_location, self.name, line_numbers),
            missing_tokens=missing_tokens,
            declared_type=self.declared[column_index] if self.declared else None,
        )

    def resolve_decimal_mark(self, decimal: str | None) -> str | None:
        """Validate and return the option `decimal`, which defaults to "." for ARFF."""
        if decimal not in (None, ".", ","):
            raise MinitreeError(t"{Parameter('decimal')} must be '.' or ',', not {decimal!r}")
        if decimal is None and self.declared:
            return "."
        return decimal

    def get_row_weights(self, line_numbers: Sequence[int]) -> list[float] | None:
        """Return the weights of the rows at `line_numbers`, or None if the file has no weights."""
        if not self.weights:
            return None
        return [self.weights.get(line_number, 1.0) for line_number in line_numbers]


def check_header(header: Sequence[str], location: str) -> None:
    """Raise an error at `location` if `header` has too many names, or a duplicate name."""
    check_size_limit("columns", len(header), location, "leave some out")
    for name, count in Counter(header).items():
        if count > 1:
            raise MinitreeError(f"{location}: the column name {name!r} is a duplicate; rename one")


def check_row_lengths(name: str, ragged_rows: Mapping[int, int], column_count: int) -> None:
    """Raise one error for all `ragged_rows`, which maps line numbers to cell counts."""
    if not ragged_rows:
        return
    line_number, cell_count = next(iter(ragged_rows.items()))
    problem = f"expected {column_count} cells but found {cell_count}"
    if len(ragged_rows) > 1:
        problem += (
            f" ({len(ragged_rows):,} rows have the wrong length: lines {format_list(ragged_rows)})"
        )
    fixes = []
    if min(ragged_rows.values()) < column_count:
        fixes.append("complete each short row, with ? for a missing value, or delete it")
    if max(ragged_rows.values()) > column_count:
        fixes.append("quote any cell that holds the separator")
    raise MinitreeError(f"{name}, line {line_number}: {problem}; {'; '.join(fixes)}")


def _format_location(name: str, line_numbers: Sequence[int], row_index: int) -> str:
    return f"{name}, line {line_numbers[row_index]}"
