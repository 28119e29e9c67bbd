"""Prediction for rows in any input form: a dict, a list of dicts, a frame or a dataset."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from minitree.data.attribute import UNSEEN, NamedRow
from minitree.data.dataset import EncodedDataset
from minitree.errors import format_list
from minitree.io.frames import convert_features, warn_caller
from minitree.io.new_rows import reparse_dataset
from minitree.training.model import Model, RoutingResult

type Converter = Callable[[RoutingResult], Any]  # from a row's leaf weights or votes to the result


def predict_rows(model: Model, rows: Any, convert: Converter) -> Any:
    """Return the result of `convert` for a single row, or a list of results for many `rows`."""
    if _is_single_row(rows):
        return _predict_row(model, rows, convert)
    if isinstance(rows, Sequence) and all(map(_is_single_row, rows)):
        return [_predict_row(model, row, convert) for row in rows]
    if isinstance(rows, EncodedDataset):
        columns, _ = reparse_dataset(model, rows, labeled=False)
        row_count = len(rows)
    else:
        columns, row_count, *_ = convert_features(rows)
    results = predict_columns(model, model.match_columns(columns, "the table"), row_count, convert)
    # Rows in the same leaf share one result, so each gets its own copy of a mutable one.
    return [dict(result) if isinstance(result, dict) else result for result in results]


def predict_columns(
    model: Model, columns: Mapping[str, Sequence[object]], row_count: int, convert: Converter
) -> list[Any]:
    """Return the result of `convert` for each row of `columns`, and warn of unseen values."""
    results = model.predict_columns(columns, row_count, convert)
    for column_index in model.tested_columns:
        attribute = model.attributes[column_index]
        if unseen_values := attribute.find_unseen_values(columns[attribute.name]):
            _warn_of_unseen_values(attribute.name, unseen_values)
    return results


def _predict_row(model: Model, row: Any, convert: Converter) -> Any:
    """Return the result of `convert` for `row`, and warn of unseen values on its path."""
    reached = model.route_named_row(row)
    column_indices, _ = model.find_unmatched_columns(reached)
    for column_index in column_indices:
        attribute = model.attributes[column_index]
        if NamedRow(row, [attribute], model.header)[0] == UNSEEN:
            _warn_of_unseen_values(attribute.name, [])
    return convert(reached)


def _is_single_row(rows: Any) -> bool:
    """Return whether `rows` is a series, or a dict with a value that is not a list of cells."""
    if not hasattr(rows, "keys") or hasattr(rows, "columns"):
        return False
    cells = rows.values() if isinstance(rows, Mapping) and rows else [None]
    return any(isinstance(cell, str | bytes) or not hasattr(cell, "__len__") for cell in cells)


def _warn_of_unseen_values(column: str, values: Sequence[str]) -> None:
    """Warn that `column` has `values` that the training rows lack."""
    examples = f" ({format_list(map(repr, values))})" if values else ""
    warn_caller(
        f"column {column!r} has values that the training rows lack{examples}; "
        "such rows get the answer of the node above"
    )
