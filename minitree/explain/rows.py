"""The display of a small dataset's rows, numbered from 1, for a reader who counts by hand."""

from collections.abc import Mapping

from minitree.data.dataset import Column, EncodedDataset
from minitree.document.blocks import Grid
from minitree.explain.labels import format_attribute_value, format_count
from minitree.i18n.message import Message, Separator, join_messages

MAX_DISPLAYED_ROWS = 30
MAX_DISPLAYED_COLUMNS = 15


def is_small_dataset(data: EncodedDataset) -> bool:
    """Return whether `data` has few enough rows and columns to be shown in full."""
    return (
        len(data.target.cells) <= MAX_DISPLAYED_ROWS and len(data.columns) <= MAX_DISPLAYED_COLUMNS
    )


def build_data_grid(data: EncodedDataset, weights: Mapping[int, float] | None = None) -> Grid:
    """Return a grid of the rows of `data` whose indices are in `weights`, by default all rows."""
    if weights is None:
        weights = {index: data.weights[index] if data.weights else 1 for index in data.rows}
    columns = [*data.columns, data.target]
    header = [Message("row"), *(column.attribute.name for column in columns)]
    rows = [
        [str(index + 1), *(format_data_cell(column, index) for column in columns)]
        for index in weights
    ]
    if any(weight != 1 for weight in weights.values()):
        header.append(Message("weight"))
        rows = [[*cells, format_count(weight)] for cells, weight in zip(rows, weights.values())]
    text_columns = [i for i, column in enumerate(columns, 1) if not column.attribute.numeric]
    return Grid(header, rows, text_columns)


def format_data_cell(column: Column, row_index: int) -> str:
    """Format the value of `column` at `row_index`. A missing value is shown as `?`."""
    value = column.cells[row_index]
    if value is None:
        return "?"
    text = format_attribute_value(column.attribute, value)
    is_percentage = column.attribute.numeric and column.attribute.notation.unit == "%"
    return text + "%" if is_percentage else text


def format_row_numbers(weights: Mapping[int, float]) -> str:
    """Format the row indices in `weights` as numbers from 1, with each weight that is not 1.

    >>> format_row_numbers({0: 1, 7: 1 / 3})
    '1, 8 (weight 0.33)'
    """
    labels = (
        f"{row_index + 1}"
        if weight == 1
        else Message(t"{row_index + 1} (weight {format_count(weight)})")
        for row_index, weight in weights.items()
    )
    return join_messages(labels, Separator.LIST)
