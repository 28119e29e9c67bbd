"""Encoding of labeled rows for a fitted model, and scoring of the model's predictions on them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from minitree.core.node import argmax_class
from minitree.data.attribute import UNSEEN, Attribute, Label, Value, is_blank
from minitree.data.binning import convert_to_numeric
from minitree.data.dataset import Column, EncodedDataset
from minitree.errors import MinitreeError, format_list
from minitree.evaluation.scores import (
    ClassificationMetrics,
    Metrics,
    Outcome,
    RegressionMetrics,
    RegressionOutcome,
)
from minitree.i18n.message import Message

# A float in regression; a dict from class index to probability in classification.
type RawPrediction = Any
# A prediction, whether its rows had a value with no branch, and the indices of those rows.
type PredictionGroup = tuple[RawPrediction, bool, Sequence[int]]
type ColumnDecoder = Callable[[EncodedDataset], Mapping[str, Sequence[Any]]]


class Predictor(Protocol):
    """The members that scoring requires of a tree, an ensemble or any other model."""

    attributes: tuple[Attribute, ...]
    target: Attribute
    header: tuple[str, ...]

    @property
    def tested_columns(self) -> list[int]:
        """The column indices of the attributes that prediction requires."""

    def iter_predictions(
        self, rows: Sequence[int], columns: Mapping[int, Sequence[Value]]
    ) -> Iterable[PredictionGroup]:
        """Return the predictions for `rows` of `columns`, one for each group of rows."""


class LabeledRows(NamedTuple):
    """Rows with known targets, in the encoding of the model that is scored on them."""

    columns: Mapping[int, Sequence[Value]]  # by column index
    row_indices: Sequence[int]  # the indices of the rows to score
    targets: Sequence[Any]  # each row's numeric target, or its index in `classes`
    classes: Sequence[Label]
    weights: Sequence[float] | None
    notes: list[str]
    name: str = ""


def score_labeled_rows(model: Predictor, rows: LabeledRows) -> Metrics:
    """Return the metrics of `model` on `rows`.

    Raise MinitreeError if no row has a target, or if `model` knows none of their classes.
    """
    scores = compute_metrics(model, rows)
    if not scores.rows:
        target_kind = "number" if model.target.numeric else "class"
        raise MinitreeError(
            f"{rows.name}: no row has a {target_kind} to score against; use predict for such rows"
        )
    if isinstance(scores, RegressionMetrics):
        return scores
    if not any(scores.actual[label] for label in (*model.target.values, *model.target.bins)):
        raise MinitreeError(
            f"{rows.name}: no row has a class that the tree knows "
            f"({format_list(model.target.values)}); it "
            f"has {format_list(scores.actual)}, so spell them as in the training data"
        )
    return scores


def compute_metrics(
    model: Predictor, rows: LabeledRows, predictions: Iterable[PredictionGroup] | None = None
) -> Metrics:
    """Return the metrics of `predictions` on `rows`. By default, `model` makes the predictions."""
    if not predictions:
        weights = rows.weights
        row_indices = (
            [index for index in rows.row_indices if weights[index]] if weights else rows.row_indices
        )
        predictions = model.iter_predictions(row_indices, rows.columns)
    if model.target.numeric:
        regression_outcomes: list[RegressionOutcome] = [
            (y, prediction, is_unknown, weight)
            for prediction, is_unknown, row_indices in predictions
            for y, weight in _sum_weights_by_target(rows, row_indices).items()
        ]
        return RegressionMetrics(regression_outcomes, rows.notes)
    labels = model.target.values
    outcomes = []
    for prediction, is_unknown, row_indices in predictions:
        predicted = labels[argmax_class(prediction)]
        probabilities = {labels[j]: p for j, p in prediction.items()}
        for j, weight in _sum_weights_by_target(rows, row_indices).items():
            outcomes.append(Outcome(rows.classes[j], predicted, probabilities, is_unknown, weight))
    return ClassificationMetrics(outcomes, rows.classes, rows.notes)


def encode_labeled_dataset(
    model: Predictor,
    data: EncodedDataset,
    decode_columns: ColumnDecoder = EncodedDataset.decode_columns,
) -> LabeledRows:
    """Return the rows of `data`, through `decode_columns` if `model` encodes them differently."""
    if model.target.numeric and data.target.attribute.name == model.target.name:
        data = data.replace(target=convert_to_numeric(data.target))
    if has_same_encoding(model, data):
        return select_encoded_rows(model, data, data.rows, data.target)
    return encode_labeled_columns(model, decode_columns(data), data.weights, [])


def has_same_encoding(model: Predictor, data: EncodedDataset) -> bool:
    """Return whether `model` and `data` encode the attributes and the target identically."""
    if data.attributes != model.attributes:
        return False
    target = data.target.attribute
    if target is model.target:
        return True
    return target.numeric and model.target.numeric and target.name == model.target.name


def select_encoded_rows(
    model: Predictor, data: EncodedDataset, row_indices: Sequence[int], target: Column
) -> LabeledRows:
    """Return the rows of `data` at `row_indices`, which are already encoded for `model`.

    `target` may have classes that `model` lacks.
    """
    columns = {
        column_index: data.columns[column_index].cells for column_index in model.tested_columns
    }
    return LabeledRows(
        columns, row_indices, target.cells, target.attribute.values, data.weights, []
    )


def encode_labeled_columns(
    model: Predictor,
    cells: Mapping[str, Sequence[Any]],
    weights: Sequence[float] | None,
    notes: list[str],
) -> LabeledRows:
    """Encode `cells`, the raw columns by name, for `model`, and skip rows without a target.

    Skipped rows, new classes and respelled labels are reported by appending to `notes`.
    """
    target_cells = cells[model.target.name]
    attributes = {
        column_index: model.attributes[column_index] for column_index in model.tested_columns
    }
    columns = {
        column_index: attribute.encode_cells(cells[attribute.name])
        for column_index, attribute in attributes.items()
    }
    if model.target.numeric:
        targets = model.target.encode_cells(target_cells)
        row_indices = [row_index for row_index, y in enumerate(targets) if y is not None]
        if unlabeled_count := len(targets) - len(row_indices):
            notes.append(Message(t"Test rows left out for having no number: {unlabeled_count:,}."))
        return LabeledRows(columns, row_indices, targets, (), weights, notes)
    class_indices, classes = _encode_classes(target_cells, model.target, notes)
    row_indices = [row_index for row_index, j in enumerate(class_indices) if j != UNSEEN]
    return LabeledRows(columns, row_indices, class_indices, classes, weights, notes)


def _encode_classes(
    cells: Sequence[Label], target: Attribute, notes: list[str]
) -> tuple[list[int], list[Label]]:
    """Return the class index of each of `cells` (UNSEEN if blank), and the list of classes.

    The classes are those of `target`, followed by any new ones. This appends to `notes`.
    """
    label_by_cell = {
        cell: _match_label(cell, target) for cell in dict.fromkeys(cells) if not is_blank(cell)
    }
    classes = list(dict.fromkeys([*target.values, *label_by_cell.values()]))
    index_by_label = {label: j for j, label in enumerate(classes)}
    index_by_cell = {cell: index_by_label[label] for cell, label in label_by_cell.items()}
    class_indices = [index_by_cell.get(cell, UNSEEN) for cell in cells]

    if unlabeled_count := class_indices.count(UNSEEN):
        notes.append(Message(t"Test rows left out for having no class: {unlabeled_count:,}."))
    if new_classes := classes[len(target.values) :]:
        notes.append(
            Message(
                t"Classes that the training rows lack, so count as errors: "
                t"{format_list(new_classes)}."
            )
        )
    respellings = [
        Message(t"{cell!r} as {label!r}")
        for cell, label in label_by_cell.items()
        if str(cell) != str(label)
    ]
    if respellings and not target.bins:
        notes.append(
            Message(t"Test labels were matched despite their spelling: {format_list(respellings)}.")
        )
    return class_indices, classes


def _match_label(cell: Label, target: Attribute) -> Label:
    """Return the class of `target` that `cell` denotes, or `cell` itself if there is none."""
    if target.bins:
        return target.bins[target.get_bin_index(cell)]
    j = target.encode(cell)
    return cell if j is None or j == UNSEEN else target.values[int(j)]


def _sum_weights_by_target(rows: LabeledRows, row_indices: Sequence[int]) -> dict[Any, float]:
    """Return the total weight of each distinct target among `row_indices` of `rows`."""
    targets = rows.targets
    weights = rows.weights
    totals: dict[Any, float] = defaultdict(int)
    for row_index in row_indices:
        totals[targets[row_index]] += weights[row_index] if weights else 1
    return totals
