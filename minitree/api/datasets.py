"""`Dataset`, and the functions that create one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from minitree.api.conversion import copy_as
from minitree.data.dataset import EncodedDataset
from minitree.io import files, memory
from minitree.io.dataset_builder import CategoryOrders, ColumnKey, ColumnKeys
from minitree.io.source import Source


class Dataset(EncodedDataset):
    """Rows to fit or score, from `read`, `from_rows` or `from_columns`.

    `len(data)` is the row count, `classes` has the labels, and `take` selects rows.
    `read_as` and `notes` describe how the input was read.
    """

    def _repr_html_(self) -> str:
        from minitree.render.notebook import format_dataset_html

        return format_dataset_html(self)


def read(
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
) -> Dataset:
    """Read CSV or ARFF from a path, an open file, `-` for standard input, or a sample's name.

    `target` defaults to the last column. `counts` and `weights` name columns.
    """
    data = files.read_dataset_file(
        source,
        target,
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        decimal=decimal,
        na=na,
        keep=keep,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        ordered=ordered,
        counts=counts,
        weights=weights,
    )
    return copy_as(Dataset, data)


def from_rows(
    rows: Iterable[Mapping[str, Any] | Sequence[Any]],
    target: ColumnKey | None = None,
    *,
    names: Iterable[str] | None = None,
    weights: Iterable[float] | str | None = None,
    na: Iterable[object] | None = None,
    keep: ColumnKeys = (),
    ignore: ColumnKeys = (),
    categorical: ColumnKeys = (),
    numeric: ColumnKeys = (),
    ordered: CategoryOrders = None,
    counts: Iterable[float] | ColumnKey | None = None,
) -> Dataset:
    """Create a dataset from `rows`, which are dicts, or sequences with the column `names`.

    The other parameters are those of `from_columns`.
    """
    data = memory.from_rows(
        rows,
        target,
        names=names,
        weights=weights,
        na=na,
        keep=keep,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        ordered=ordered,
        counts=counts,
    )
    return copy_as(Dataset, data)


def from_columns(
    columns: Mapping[str, Iterable[Any]],
    target: ColumnKey | None = None,
    *,
    weights: Iterable[float] | str | None = None,
    na: Iterable[object] | None = None,
    keep: ColumnKeys = (),
    ignore: ColumnKeys = (),
    categorical: ColumnKeys = (),
    numeric: ColumnKeys = (),
    ordered: CategoryOrders = None,
    counts: Iterable[float] | ColumnKey | None = None,
) -> Dataset:
    """Create a dataset from a dict of lists, or from a pandas or polars frame.

    None, NaN, blank text and the values in `na` are missing. `weights` are relative and `counts`
    are frequencies; each is a column name, or a number for each row.
    """
    data = memory.from_columns(
        columns,
        target,
        weights=weights,
        na=na,
        keep=keep,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        ordered=ordered,
        counts=counts,
    )
    return copy_as(Dataset, data)
