"""Reading of a CSV or ARFF file into a dataset."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from minitree.data.attribute import DEFAULT_MISSING_MARKERS
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError, Parameter
from minitree.i18n.message import Message
from minitree.io.dataset_builder import (
    CategoryOrders,
    ColumnKey,
    ColumnKeys,
    ColumnOptions,
    DatasetBuilder,
    expand_missing_tokens,
    format_ignored_column_note,
)
from minitree.io.delimited import read_delimited
from minitree.io.raw_columns import RawColumn
from minitree.io.raw_table import RawTable
from minitree.io.screening import check_for_totals
from minitree.io.source import Source, get_source_name, read_lines
from minitree.io.type_inference import DecimalMarkInference

# See homework/exercise_header.py. A spreadsheet may quote the line and append delimiters.
EXERCISE_HEADER = re.compile(r'\s*"?# minitree exercise: +(student=[^",;|\t]*)')


def read_dataset_file(
    source: Source,
    target: ColumnKey | None = None,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    na: Iterable[object] | None = None,
    keep: ColumnKeys = (),
    ignore: ColumnKeys = (),
    categorical: ColumnKeys = (),
    numeric: ColumnKeys = (),
    ordered: CategoryOrders = None,
    counts: ColumnKey | None = None,
    weights: ColumnKey | None = None,
) -> EncodedDataset:
    """Read a table from a path, an open file, `-` for standard input, or a sample's name.

    The class is the last column unless `target` names another. `Dataset.read_as` and
    `Dataset.notes` say how the file was read.
    """
    table = open_raw_table(source, encoding, delimiter, header)
    if len(table.header) < 2 and not table.declared:
        raise MinitreeError(
            t"{table.name} has only one column; a tree needs a class and an attribute, "
            t"so check the separator and name it with {Parameter('delimiter')}"
        )
    line_numbers, columns = table.load_columns(range(len(table.header)))
    if not line_numbers:
        raise MinitreeError(f"{table.name} has no rows under its header; add some examples")

    missing_tokens = expand_missing_tokens(DEFAULT_MISSING_MARKERS if na is None else na)
    raw_columns = [
        RawColumn(table.make_column(column_index, cells, line_numbers, missing_tokens))
        for column_index, cells in columns.items()
    ]
    target = table.target if target is None else target
    options = ColumnOptions(
        table.header, target, keep, ignore, categorical, numeric, ordered, counts, weights
    )
    for name in table.unused_columns:
        if name != options.target and name not in options.retained and name not in options.ignore:
            table.notes.append(format_ignored_column_note(name, Message("not in @inputs")))
            options.ignore.add(name)
    if not table.declared:
        check_for_totals(
            raw_columns, raw_columns[table.header.index(options.target)], options.categorical
        )
    decimal_marks = DecimalMarkInference(
        table.resolve_decimal_mark(decimal), table.delimiter == ";"
    )
    builder = DatasetBuilder(
        options, decimal_marks, table.notes, from_file=True, detect_dashes=na is None
    )
    data = builder.build_dataset(raw_columns, table.name, table.get_row_weights(line_numbers))
    return data.replace(read_as=table.read_as)


def open_raw_table(
    source: Source,
    encoding: str | None,
    delimiter: str | None,
    header: bool | None,
    expected_names: Sequence[str] = (),
    keep_empty_rows: bool = False,
) -> RawTable:
    """Open `source` as ARFF or delimited text, according to its content and not its name.

    `expected_names` are the columns of a model's training file. With `keep_empty_rows`, a line
    that has only delimiters counts as a row.
    """
    name = get_source_name(source)
    lines = read_lines(source, encoding)
    leading_lines = [next(lines, "")]
    if EXERCISE_HEADER.match(leading_lines[0]):
        leading_lines[0] = "\n"  # A blank line preserves the later line numbers.
    while leading_lines[-1].lstrip()[:1] in ("", "%") and (line := next(lines, None)):
        leading_lines.append(line)
    if leading_lines[-1].lstrip().lower().startswith(("@relation", "@attribute")):
        from minitree.io.arff import read_arff

        return read_arff(chain(leading_lines, lines), name)
    return read_delimited(
        chain(leading_lines, lines), name, delimiter, header, expected_names, keep_empty_rows
    )
