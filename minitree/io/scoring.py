"""Scores on rows in any input form: a dataset, a frame or a file."""

from collections.abc import Mapping
from typing import Any

from minitree.data.dataset import EncodedDataset
from minitree.evaluation.scores import Metrics
from minitree.evaluation.scoring import (
    LabeledRows,
    Predictor,
    encode_labeled_columns,
    encode_labeled_dataset,
    score_labeled_rows,
)
from minitree.io.inputs import read_labeled_columns


def read_labeled_rows(
    model: Predictor, data: Any, reading_options: Mapping[str, Any]
) -> LabeledRows:
    """Return `data` encoded for `model`. `reading_options` apply if it is a file."""
    if isinstance(data, LabeledRows):
        return data
    if isinstance(data, EncodedDataset) and data.attributes == model.attributes:
        rows = encode_labeled_dataset(
            model, data, lambda dataset: read_labeled_columns(model, dataset, {})[0]
        )
        return rows._replace(name=data.name)
    cells, weights, name, notes = read_labeled_columns(model, data, reading_options)
    return encode_labeled_columns(model, cells, weights, notes)._replace(name=name)


def score_model(model: Predictor, data: Any, **reading_options: Any) -> Metrics:
    """Return the scores of `model` on `data`."""
    return score_labeled_rows(model, read_labeled_rows(model, data, reading_options))
