"""Error curves by the rounds of an ensemble and by the depth of a tree, and out-of-bag scores."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from minitree.core.node import argmax_class, iter_preorder
from minitree.data.dataset import EncodedDataset
from minitree.ensembles.bagging import BootstrapSampler
from minitree.ensembles.ensemble import FittedEnsemble
from minitree.evaluation.scores import Metrics
from minitree.evaluation.scoring import (
    LabeledRows,
    RawPrediction,
    compute_metrics,
    select_encoded_rows,
)
from minitree.evaluation.size_curve import TREE_SELECTION_OPTIONS, get_fit_arguments
from minitree.i18n.message import Message
from minitree.training.fitting import fit_tree
from minitree.training.model import Model

# A class with at least this probability is the predicted one, so the argmax can be skipped.
_MAJORITY_THRESHOLD = 0.51
# The depth curve has a point at every depth up to this one, and then grows by a tenth per point.
_MAX_CONSECUTIVE_DEPTH = 40


class ErrorCurve(NamedTuple):
    """The error rate or mean squared error at each tree count or depth in `steps`."""

    step_name: str  # "trees" or "depth"
    steps: list[int]
    errors: dict[str, list[float | None]]  # keyed by "training", "out-of-bag" or "test"


def compute_round_curve(
    ensemble: FittedEnsemble, training: LabeledRows, test: LabeledRows | None
) -> ErrorCurve:
    """Return the error after each round on the `training`, out-of-bag and `test` rows."""
    errors = {"training": _compute_round_errors(ensemble, training)}
    if ensemble.out_of_bag_predictions:
        rows = _get_training_rows(ensemble)
        errors["out-of-bag"] = _compute_round_errors(ensemble, rows, ensemble.bags)
    if test is not None:
        errors["test"] = _compute_round_errors(ensemble, test)
    return ErrorCurve("trees", list(range(1, len(ensemble.rounds) + 1)), errors)


def score_out_of_bag(ensemble: FittedEnsemble) -> Metrics | None:
    """Return the out-of-bag scores, or None if `ensemble` has no out-of-bag rows."""
    predictions = ensemble.out_of_bag_predictions
    if not ensemble.bags or not predictions:
        return None
    rows = _get_training_rows(ensemble)
    rows.notes.extend(ensemble.bags.duplicates.iter_notes(ensemble.bags.data))
    if unscored_count := len(rows.row_indices) - len(predictions):
        rows.notes.append(
            Message(t"Rows that are in every bag, and so not scored: {unscored_count:,}.")
        )
    return compute_metrics(ensemble, rows, predictions)


def refit_unpruned_tree(tree: Model, data: EncodedDataset) -> Model:
    """Fit `data` with the options of `tree`, but without pruning or a depth limit."""
    criterion, options = get_fit_arguments(tree)
    options = options.omit(*TREE_SELECTION_OPTIONS, "max_depth")
    return fit_tree(data, criterion, replace(options, prune="none"))


def compute_depth_curve(tree: Model, row_sets: Mapping[str, LabeledRows]) -> ErrorCurve:
    """Return the error on each of `row_sets` by depth. This truncates `tree` in place."""
    nodes_by_depth = defaultdict(list)
    for node, depth in iter_preorder(tree.root):
        nodes_by_depth[depth].append(node)
    depths = _select_depths(max(nodes_by_depth))
    errors: dict[str, list[float | None]] = defaultdict(list)
    for depth in reversed(depths):
        for node in nodes_by_depth[depth]:
            node.make_leaf()
        for name, rows in row_sets.items():
            predictions = (
                (prediction, row_index)
                for prediction, _, row_indices in tree.iter_predictions(
                    rows.row_indices, rows.columns
                )
                for row_index in row_indices
            )
            errors[name].insert(0, _compute_error(tree, predictions, rows))
    return ErrorCurve("depth", depths, dict(errors))


def _select_depths(max_depth: int) -> list[int]:
    """Return the depths from 0 to `max_depth` at which to measure the error."""
    depths = [0]
    while depths[-1] < max_depth:
        step = 1 if depths[-1] < _MAX_CONSECUTIVE_DEPTH else depths[-1] // 10
        depths.append(min(max_depth, depths[-1] + step))
    return depths


def _compute_round_errors(
    ensemble: FittedEnsemble, rows: LabeledRows, bags: BootstrapSampler | None = None
) -> list[float | None]:
    """Return the error on `rows` after each round, from out-of-bag votes only if `bags` is set."""
    predict = ensemble.algorithm.aggregate_votes
    root = ensemble.root
    errors = []
    for votes_by_row, _ in ensemble.iter_staged_votes(rows.row_indices, rows.columns, bags):
        predictions = ((predict(votes, root), index) for index, votes in votes_by_row.items())
        errors.append(_compute_error(ensemble, predictions, rows))
    return errors


def _compute_error(
    model: Model, predictions: Iterable[tuple[RawPrediction, int]], rows: LabeledRows
) -> float | None:
    """Return the weighted error rate or mean squared error, or None if the total weight is 0.

    Each of `predictions` is paired with its row index in `rows`.
    """
    loss = 0.0
    total_weight = 0.0
    for prediction, row_index in predictions:
        y = rows.targets[row_index]
        weight = rows.weights[row_index] if rows.weights else 1
        if model.target.numeric:
            loss += weight * (y - prediction) ** 2
        elif prediction.get(y, 0) < _MAJORITY_THRESHOLD and argmax_class(prediction) != y:
            loss += weight
        total_weight += weight
    return loss / total_weight if total_weight else None


def _get_training_rows(ensemble: FittedEnsemble) -> LabeledRows:
    """Return the rows on which `ensemble` was fitted, without class weights."""
    assert ensemble.learner
    data = ensemble.learner.unweighted
    return select_encoded_rows(ensemble, data, data.rows, data.target)
