"""Conversion of scikit-learn's `X` and `y` to lists. Its estimator checks dictate some messages."""

import sys
import warnings
from collections.abc import Mapping
from itertools import takewhile
from traceback import walk_stack
from typing import Any, NamedTuple

from minitree.data.attribute import is_blank
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError
from minitree.io.dataset_builder import wrap_in_list
from minitree.io.memory import (
    convert_to_list,
    from_columns,
    get_named_columns,
    get_row_count,
    is_categorical,
    transpose_rows,
)


class FeatureColumns(NamedTuple):
    """The columns of a feature matrix `X`, as lists."""

    columns: dict[str, list[Any]]
    row_count: int
    has_names: bool
    categorical: dict[str, Any]  # The unconverted series that have a categorical dtype.


def build_dataset_with_warnings(
    columns: Any, target: str | int | None = None, **options: Any
) -> EncodedDataset:
    """Return a dataset from `columns`, and warn of ignored columns for callers who see no notes."""
    data = from_columns(columns, target, **options)
    for name, reason in data.ignored_columns.items():
        warn_caller(f"Left out {name} ({reason}); keep='{name}' brings it back.")
    return data


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue the warning `message`, attributed to the first caller outside this package."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    internal_frame_count = sum(
        1 for _ in takewhile(lambda name: name.startswith("minitree."), modules)
    )
    warnings.warn(message, category, stacklevel=internal_frame_count + 1)


def get_imported_attribute(module: str, name: str) -> Any:
    """Return the attribute `name` of `module` if that is already imported, or else None."""
    return getattr(sys.modules.get(module), name, None)


def convert_features(X: Any) -> FeatureColumns:
    """Validate the frame, mapping, array or list of rows `X`, and return its columns."""
    if hasattr(X, "toarray"):
        raise MinitreeError("sparse input is not supported; pass X.toarray()")
    if hasattr(X, "columns") or isinstance(X, Mapping):
        series = get_named_columns(X, "X")
        has_names = all(isinstance(name, str) for name in getattr(X, "columns", X))
    else:
        rows = convert_to_list(X)
        if not rows or isinstance(rows[0], str) or not hasattr(rows[0], "__len__"):
            raise MinitreeError("X must be a table with rows. Reshape your data as a list of rows")
        has_names = isinstance(rows[0], Mapping)
        series = transpose_rows(
            rows, () if has_names else [f"x{index}" for index in range(len(rows[0]))]
        )
    columns = {str(name): convert_to_list(cells) for name, cells in series.items()}
    if not columns:
        raise MinitreeError(
            f"X has 0 feature(s) (shape=({len(X)}, 0)) while a minimum of 1 is required."
        )
    if any(isinstance(cells[0], complex) for cells in columns.values() if cells):
        raise MinitreeError("Complex data not supported")
    categorical = {name: cells for name, cells in series.items() if is_categorical(cells)}
    return FeatureColumns(columns, get_row_count(columns), has_names, categorical)


def convert_targets(y: Any, row_count: int, estimator_name: str) -> list[Any]:
    """Validate `y`, and return it as a list of `row_count` targets."""
    if y is None:
        raise MinitreeError(f"{estimator_name} requires y to be passed, but the target y is None")
    targets = convert_to_list(y)
    if targets and isinstance(targets[0], list | tuple):
        if len(targets[0]) != 1:
            raise MinitreeError("y must have one value for each row; multi-output is not supported")
        category = (
            get_imported_attribute("sklearn.exceptions", "DataConversionWarning") or UserWarning
        )
        warn_caller("A column-vector y was passed when a 1d array was expected", category)
        targets = [row[0] for row in targets]
    if len(targets) != row_count:
        raise MinitreeError(
            f"X has {row_count:,} rows and y has {len(targets):,}; give one value for each row"
        )
    if any(map(is_blank, set(targets))):
        raise MinitreeError("Input y contains NaN or blanks; leave out the rows with no target")
    return targets


def resolve_column_selection(selection: Any, names: list[str], option: str) -> list[str]:
    """Return the `names` that `selection` specifies by name, zero-based index or Boolean mask."""
    selectors = [
        selector.item() if hasattr(selector, "item") else selector
        for selector in wrap_in_list(selection)
    ]
    try:
        if selectors and all(isinstance(selector, bool) for selector in selectors):
            return [name for name, is_selected in zip(names, selectors, strict=True) if is_selected]
        return [
            selector if isinstance(selector, str) else names[selector] for selector in selectors
        ]
    except IndexError, TypeError, ValueError:
        raise MinitreeError(
            f"{option} must be names, indexes below {len(names)}, or a mask of that length"
        ) from None
