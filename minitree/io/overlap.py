"""Reading a test file, and counting its rows that are also training rows."""

from collections.abc import Mapping
from typing import Any

from minitree.data.attribute import Attribute
from minitree.data.binning import convert_to_numeric
from minitree.data.dataset import Column, EncodedDataset
from minitree.errors import MinitreeError
from minitree.evaluation.scoring import LabeledRows, Predictor, encode_labeled_columns
from minitree.i18n.message import Message
from minitree.io.new_rows import RowReader, find_optional_columns
from minitree.io.raw_columns import SourceColumn
from minitree.io.source import Source


def read_test_rows(
    model: Predictor,
    training_data: EncodedDataset,
    source: Source,
    reading_options: Mapping[str, Any],
) -> LabeledRows:
    """Return the rows of `source` for scoring, with a note if some are in `training_data`.

    Rows are compared in the target and in each attribute that `source` has, tested or not.
    `source` is read once, so it may be standard input.
    """
    reader = RowReader(model, source, labeled=True, **reading_options)
    target = (
        convert_to_numeric(training_data.target) if model.target.numeric else training_data.target
    )
    training_columns = _match_columns([*training_data.columns, target], reader, model)
    line_numbers, columns = reader.load_columns(training_columns)
    test_rows = encode_labeled_columns(
        model, *reader.parse_columns(line_numbers, columns), reader.notes
    )

    training_cells = list(zip(*(column.cells for column in training_columns.values())))
    known_rows = {
        training_cells[row_index] for row_index in training_data.get_nonzero_weight_rows()
    }
    test_columns = [
        _encode_column(
            reader.table.make_column(index, columns[index], line_numbers), column.attribute
        )
        for index, column in training_columns.items()
    ]
    test_cells = list(zip(*test_columns))
    if overlap_count := sum(
        test_cells[row_index] in known_rows for row_index in test_rows.row_indices
    ):
        test_rows.notes.append(
            Message(
                t"Test rows that are also training rows: "
                t"{overlap_count:,} of {len(test_rows.row_indices):,}. "
                t"If they are copies, the test score is optimistic."
            )
        )
    return test_rows._replace(name=reader.name)


def _match_columns(columns: list[Column], reader: RowReader, model: Predictor) -> dict[int, Column]:
    """Return those of `columns` that the file of `reader` has, by their index in that file."""
    columns_by_name = {column.attribute.name: column for column in columns}
    indices = find_optional_columns(list(columns_by_name), reader.header, model.header)
    return {index: columns_by_name[name] for name, index in indices.items()}


def _encode_column(column: SourceColumn, attribute: Attribute) -> list[object]:
    """Encode `column` as `attribute` does. An invalid cell stays text, so it matches no value."""
    values: list[object] = []
    for cell in column.distinct_cells:
        try:
            values.append(attribute.encode(cell))
        except MinitreeError:  # The model does not test this column, so the cell is not an error.
            values.append(cell)
    return [values[code] for code in column.codes]
