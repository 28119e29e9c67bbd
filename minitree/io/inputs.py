"""Conversion of the row inputs that callers pass: a dataset, a frame or a file."""

from collections.abc import Mapping, Sequence
from typing import Any

from minitree.data.attribute import Attribute
from minitree.data.dataset import Column, EncodedDataset
from minitree.errors import MinitreeError
from minitree.evaluation.scoring import Predictor


def convert_to_dataset(data: Any, target: str | int | None = None) -> EncodedDataset:
    """Return `data` if it is a dataset, or else convert it from a frame with the class `target`."""
    if isinstance(data, EncodedDataset) and target is None:
        return data
    return _convert_frame(data, target)


def load_validation_rows(
    data: EncodedDataset, options: Mapping[str, Any], **reading_options: Any
) -> dict[str, Any]:
    """Return a copy of `options` whose validation rows are encoded like `data`."""
    validation = options.get("validation")
    if validation is None:
        return dict(options)
    cells, weights, name, _ = read_labeled_columns(data, validation, reading_options)
    return {**options, "validation": _encode_validation_rows(data, cells, weights, name)}


def read_labeled_columns(
    reference: EncodedDataset | Predictor, rows: Any, reading_options: Mapping[str, Any]
) -> tuple[dict[str, list[Any]], Sequence[float] | None, str, list[str]]:
    """Return the cells, weights, name and notes of `rows`, parsed as `reference` requires."""
    from minitree.io.frames import convert_features
    from minitree.io.new_rows import ColumnReader, RowReader, reparse_dataset

    if isinstance(rows, EncodedDataset):
        cells, notes = reparse_dataset(reference, rows, labeled=True)
        return cells, rows.weights, rows.name, notes
    if hasattr(rows, "columns") or isinstance(rows, Mapping | list):
        columns = convert_features(rows).columns
        reader = ColumnReader(reference, list(columns), "the table", labeled=True, decimal=None)
        column_cells = list(columns.values())
        cells = {
            attribute.name: column_cells[index]
            for attribute, index in zip(reader.required_attributes, reader.column_indices)
        }
        return cells, None, reader.name, []
    reader = RowReader(reference, rows, labeled=True, **reading_options)
    return *reader.read_all_rows(), reader.name, reader.notes


def _convert_frame(data: Any, target: str | int | None) -> EncodedDataset:
    """Return the frame `data` as a dataset, or raise if it is not a frame."""
    if isinstance(data, EncodedDataset):
        raise MinitreeError("a Dataset has its target already; give `target` where you read it")
    if not hasattr(data, "columns") and not isinstance(data, Mapping):
        raise MinitreeError("give a data frame, or a Dataset from read, from_rows or from_columns")
    from minitree.io.frames import build_dataset_with_warnings

    return build_dataset_with_warnings(data, target)


def _encode_validation_rows(
    data: EncodedDataset,
    cells: Mapping[str, Sequence[Any]],
    weights: Sequence[float] | None,
    name: str,
) -> EncodedDataset:
    """Encode the labeled rows of `cells` with the attributes of `data`, adding new categories."""

    def encode_column(attribute: Attribute) -> Column:
        column_cells = cells[attribute.name]
        if not attribute.numeric:
            attribute = attribute.replace(
                values=[*attribute.values, *attribute.find_unseen_values(column_cells)]
            )
        return Column(attribute, attribute.encode_cells(column_cells))

    target = encode_column(data.target.attribute)
    all_rows = EncodedDataset(
        [*map(encode_column, data.attributes)], target, weights, name=name, header=data.header
    )
    if not (
        labeled_indices := [
            row_index for row_index, label in enumerate(target.cells) if label is not None
        ]
    ):
        raise MinitreeError(f"{name}: no row has a target; give rows that have one")
    return all_rows.take(labeled_indices)
