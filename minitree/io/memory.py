"""Construction of a dataset from rows or columns in memory."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from math import inf
from typing import Any

from minitree.data.attribute import Label, is_blank
from minitree.data.dataset import EncodedDataset
from minitree.data.number_parsing import widen_float32, widen_float32_scalar
from minitree.errors import MinitreeError
from minitree.io.dataset_builder import (
    CategoryOrders,
    ColumnKey,
    ColumnKeys,
    ColumnOptions,
    DatasetBuilder,
    expand_missing_tokens,
)
from minitree.io.header import make_default_header
from minitree.io.raw_columns import CodedCells, RawColumn, SourceColumn
from minitree.io.raw_table import check_header
from minitree.io.type_inference import DecimalMarkInference

DATASET_NAME = "the data"
EMPTY_DATA_MESSAGE = f"{DATASET_NAME} is empty; it needs a row for each example"


def from_rows(
    rows: Iterable[Mapping[str, Any] | Sequence[Any]],
    target: ColumnKey | None = None,
    *,
    names: Iterable[str] | None = None,
    **options: Any,
) -> EncodedDataset:
    """Return a dataset from `rows`, which are dicts, or sequences with the column `names`.

    `options` are those of `from_columns`.

    >>> from_rows([{"wind": "weak", "play": "yes"}, {"wind": "strong", "play": "no"}])
    <Dataset the data: 2 rows, 1 attributes, class 'play'>
    """
    if hasattr(rows, "columns"):
        raise MinitreeError("from_rows needs a list of rows; give a data frame to from_columns")
    names = [] if names is None else list(names)
    return from_columns(transpose_rows(list(rows), names), target, **options)


def from_columns(
    columns: Mapping[str, Iterable[Any]],
    target: ColumnKey | None = None,
    *,
    weights: Iterable[float] | str | None = None,  # Numbers, or a column name.
    na: Iterable[object] | None = None,
    keep: ColumnKeys = (),
    ignore: ColumnKeys = (),
    categorical: ColumnKeys = (),
    numeric: ColumnKeys = (),
    ordered: CategoryOrders = None,
    counts: Iterable[float] | ColumnKey | None = None,  # Numbers, or a column name.
) -> EncodedDataset:
    """Return a dataset from `columns`, a dict of lists or a pandas or polars frame.

    None, NaN, blank text and the tokens in `na` are missing. Other class labels are taken exactly
    as they are. `weights` are relative, and `counts` stand for repeated rows.
    """
    if not (named_columns := get_named_columns(columns, DATASET_NAME)):
        raise MinitreeError(EMPTY_DATA_MESSAGE)
    weights_column = weights if isinstance(weights, str) else None
    counts_column = counts if isinstance(counts, str | int) else None
    options = ColumnOptions(
        [*named_columns],
        target,
        keep,
        ignore,
        categorical,
        numeric,
        ordered,
        counts_column,
        weights_column,
    )
    missing_tokens = expand_missing_tokens(na)
    raw_columns = [
        _make_raw_column(name, cells, missing_tokens, name == options.target)
        for name, cells in named_columns.items()
    ]
    if not (row_count := get_row_count({raw.name: raw.codes for raw in raw_columns})):
        raise MinitreeError(EMPTY_DATA_MESSAGE)
    for name, cells in named_columns.items():
        if (order := get_declared_order(cells)) and name not in options.numeric:
            options.ordered.setdefault(name, order)
    builder = DatasetBuilder(
        options, DecimalMarkInference(None, default_mark="."), [], from_file=False
    )
    frequencies = (
        None if isinstance(counts, str | int | None) else validate_row_weights(counts, row_count)
    )
    relative_weights = (
        None if isinstance(weights, str | None) else validate_row_weights(weights, row_count)
    )
    return builder.build_dataset(raw_columns, DATASET_NAME, frequencies, relative_weights)


def get_row_count(columns: Mapping[str, Sized]) -> int:
    """Return the common length of `columns`, or raise if their lengths differ."""
    first_name, row_count = next((name, len(cells)) for name, cells in columns.items())
    for name, cells in columns.items():
        if len(cells) != row_count:
            raise MinitreeError(
                f"column {name!r} has {len(cells)} cells and {first_name!r} has {row_count}; "
                "make them equally long"
            )
    return row_count


def get_named_columns(columns: Any, location: str) -> dict[str, Any]:
    """Return the columns of the frame or mapping `columns`, by their validated names."""
    if hasattr(columns, "collect_schema") and not hasattr(columns, "shape"):
        raise MinitreeError("a lazy frame has no rows yet; pass X.collect()")
    if not hasattr(columns, "columns") and not hasattr(columns, "keys"):
        raise MinitreeError("from_columns needs a dict of lists or a frame; give rows to from_rows")
    names = list(getattr(columns, "columns", columns))
    check_header(list(map(str, names)), location)
    return {str(name): columns[name] for name in names}


def transpose_rows(rows: list[Any], names: Sequence[str]) -> dict[str, Any]:
    """Return the columns of `rows` by name. Empty `names` default to the keys or to `col1`, …."""
    if rows and isinstance(rows[0], Mapping):
        names = names or list(dict.fromkeys(name for row in rows for name in row))
        return {name: [row.get(name) for row in rows] for name in names}
    names = names or make_default_header(len(rows[0]) if rows else 0)
    check_header(names, DATASET_NAME)
    for index, row in enumerate(rows):
        if len(row) != len(names):
            raise MinitreeError(
                f"{_format_row_location(index)}: expected {len(names)} cells but found {len(row)}; "
                "give each row one cell for each column"
            )
    return dict(zip(names, zip(*rows)))


def convert_to_list(cells: Any) -> list[Any]:
    """Return the list, array or series `cells` as a list of plain Python values."""
    values = _extract_values(cells)
    if str(getattr(cells, "dtype", "")).lower() == "float32":
        return list(map(_widen_float32_values, values))
    if any(cell_type.__name__ == "float32" for cell_type in set(map(type, values))):
        return list(map(widen_float32_scalar, values))
    return values


def is_categorical(cells: Any) -> bool:
    """Return whether `cells` has a categorical dtype of pandas or polars."""
    return str(getattr(cells, "dtype", "")).startswith(("category", "Categorical", "Enum"))


def get_declared_order(cells: Any) -> list[str]:
    """Return the categories of `cells` if its dtype orders them, or else an empty list."""
    dtype: Any = getattr(cells, "dtype", None)
    is_ordered = is_categorical(cells) and getattr(dtype, "ordered", str(dtype).startswith("Enum"))
    return list(map(str, convert_to_list(dtype.categories))) if is_ordered else []


def convert_to_label(cell: Any) -> Label:
    """Return `cell` as a class label that JSON can represent."""
    cell = cell.item() if hasattr(cell, "item") else cell  # Unwrap a NumPy scalar.
    return cell if isinstance(cell, str | int | float) else str(cell)


def validate_row_weights(weights: Iterable[float], row_count: int) -> list[float]:
    """Return `weights` as `row_count` finite, non-negative floats, or raise."""
    try:
        values = list(map(float, convert_to_list(weights)))
    except TypeError, ValueError:
        values = []
    if len(values) != row_count or not all(0 <= weight < inf for weight in values):
        raise MinitreeError(
            f"weights must be {row_count:,} numbers, one for each row, and 0 or more"
        )
    return values


def _format_row_location(row_index: int) -> str:
    return f"row {row_index + 1}"


def _widen_float32_values(values: Any) -> Any:
    """Widen each float in the nested lists `values`, and keep the markers of missing values."""
    if isinstance(values, list):
        return list(map(_widen_float32_values, values))
    return widen_float32(values) if isinstance(values, float) else values


def _extract_values(cells: Any) -> list[Any]:
    """Return the values of `cells`, using its own conversion method if it has one."""
    if hasattr(cells, "to_list"):
        return list(cells.to_list())
    if not hasattr(cells, "__array__"):
        if not isinstance(cells, Iterable):
            raise MinitreeError(f"expected a list, an array or a frame, not {cells!r:.60}")
        return list(cells)
    array = cells if hasattr(cells, "tolist") else cells.__array__()  # This keeps a mask.
    if getattr(array.dtype, "kind", "") in ("M", "m"):  # Nanoseconds would become integers.
        array = array.astype(f"{array.dtype.kind}8[us]")
    return list(array.tolist())


def _make_raw_column(name: str, series: Any, na: Sequence[str], is_target: bool) -> RawColumn:
    """Return `series` as the raw column `name`, with the missing tokens `na`."""
    try:
        cells = CodedCells(convert_to_list(series))
    except TypeError, MinitreeError:
        raise MinitreeError(f"column {name!r} must be a list of texts or numbers") from None
    distinct_cells = [_normalize_cell(cell, is_target) for cell in cells.code_by_cell]
    declared = "categorical" if is_categorical(series) else None
    return RawColumn(
        SourceColumn(name, distinct_cells, cells.codes, _format_row_location, na, declared)
    )


def _normalize_cell(cell: Any, is_target: bool) -> Any:
    """Return None for a blank `cell`, a label if `is_target`, or else the cell without padding."""
    if is_blank(cell):
        return None
    if is_target:
        return convert_to_label(cell)
    return cell.strip() if isinstance(cell, str) else cell
