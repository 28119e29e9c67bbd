"""Error curves on rows in any input form: a dataset, a frame or a file."""

from typing import Any

from minitree.data.dataset import EncodedDataset
from minitree.ensembles.ensemble import FittedEnsemble
from minitree.errors import ByInterface, MinitreeError
from minitree.evaluation.curves import (
    ErrorCurve,
    compute_depth_curve,
    compute_round_curve,
    refit_unpruned_tree,
)
from minitree.io.inputs import convert_to_dataset
from minitree.io.scoring import read_labeled_rows
from minitree.training.model import Model


def measure_errors_by_round(
    model: Model, data: Any, test: Any = None, **reading_options: Any
) -> ErrorCurve:
    """Return the error curve of the ensemble `model`, which was fitted to `data`."""
    if not isinstance(model, FittedEnsemble):
        raise MinitreeError("only an ensemble has rounds; for one tree use errors_by_depth")
    training_rows = read_labeled_rows(model, data, {})
    test_rows = None if test is None else read_labeled_rows(model, test, reading_options)
    return compute_round_curve(model, training_rows, test_rows)


def measure_errors_by_depth(
    model: Model, data: Any, test: Any, **reading_options: Any
) -> ErrorCurve:
    """Return the error curve of the tree `model`, refitted to `data` without pruning."""
    if isinstance(model, FittedEnsemble):
        hint = ByInterface("for an ensemble use errors_by_round", "drop --ensemble")
        raise MinitreeError(t"the error against depth is for one tree; {hint}")
    if test is None:
        hint = ByInterface(
            "pass a dataset, a frame or a path as test, got None", "add --holdout 0.3 or --test"
        )
        raise MinitreeError(t"the error against depth needs test rows; {hint}")
    data = convert_to_dataset(data, None if isinstance(data, EncodedDataset) else model.target.name)
    full_tree = refit_unpruned_tree(model, data)
    rows = {
        "training": read_labeled_rows(full_tree, data, {}),
        "test": read_labeled_rows(full_tree, test, reading_options),
    }
    return compute_depth_curve(full_tree, rows)
