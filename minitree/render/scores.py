"""Rendering of classification and regression scores as blocks and as JSON."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from minitree.document.blocks import Block, Grid, Heading
from minitree.evaluation.scores import ClassificationMetrics, Metrics, format_target_value
from minitree.explain.labels import format_count
from minitree.i18n.message import Message
from minitree.training.model import Model

if TYPE_CHECKING:
    from minitree.evaluation.cross_validation import FoldResults, PooledMetrics
    from minitree.evaluation.curves import ErrorCurve

_MAX_MATRIX_CLASSES = 30
_MAX_MATRIX_HEADER_LENGTH = 70  # characters in all the class names
_MAX_UNSAMPLED_ROUNDS = 12  # a longer curve lists only rounds 1, 2, 3, 5, 10, 20 and so on
MAX_IMPORTANCES = 20
# The labels of the step names and series names of an `ErrorCurve`.
CURVE_LABELS = {
    "depth": Message("depth"),
    "trees": Message("trees"),
    "training": Message("training"),
    "out-of-bag": Message("out-of-bag"),
    "test": Message("test"),
}


def format_validation_title(cv: PooledMetrics) -> str:
    """Return the heading for `cv`, with its fold count, repeat count and seed."""
    k, repeats, seed = serialize_fold_settings(cv).values()
    name = Message(t"Shuffled {k}-fold cross-validation")
    if isinstance(cv, ClassificationMetrics):
        name = Message(t"Stratified {k}-fold cross-validation")
    return (
        Message(t"{name}, {repeats} times, seed {seed}")
        if repeats > 1
        else Message(t"{name}, seed {seed}")
    )


def serialize_fold_settings(cv: FoldResults) -> dict[str, int]:
    """Return the JSON fields for the fold count, repeat count and seed of `cv`."""
    return {"folds": cv.k, "repeats": cv.repeats, "seed": cv.seed}


def iter_score_blocks(scores: Metrics) -> Iterator[Block]:
    """Yield the notes and metrics of `scores`, with per-class tables for classification."""
    yield from scores.notes
    yield from scores.iter_report_lines()
    if isinstance(scores, ClassificationMetrics):
        yield from _iter_class_blocks(scores)


def iter_curve_blocks(model: Model, curve: ErrorCurve) -> Iterator[Block]:
    """Yield the table of the errors in `curve`, by depth or by round, for `model`."""

    def format_error(error: float | None) -> str:
        if error is None:
            return ""
        return format_target_value(error) if model.target.numeric else f"{error:.2%}"

    name = Message("Mean squared error") if model.target.numeric else Message("Error")
    is_by_depth = curve.step_name == "depth"
    yield Heading(Message(t"{name} by depth") if is_by_depth else Message(t"{name} by round"))
    if is_by_depth:
        yield Message(
            "The tree is grown again, with no pruning and no limit of depth, and cut at each."
        )
    last_step = curve.steps[-1]
    show_all_steps = is_by_depth or last_step <= _MAX_UNSAMPLED_ROUNDS
    rows = [
        [f"{step:,}", *map(format_error, errors)]
        for step, *errors in zip(curve.steps, *curve.errors.values())
        if show_all_steps or step == last_step or str(step).rstrip("0") in ("1", "2", "3", "5")
    ]
    header = [CURVE_LABELS[name] for name in (curve.step_name, *curve.errors)]
    yield Grid(header, rows, text_columns=())


def iter_importance_blocks(model: Model) -> Iterator[Block]:
    """Yield the table of the attribute importances of `model`, in descending order."""
    ranked = sorted(model.importances.items(), key=lambda pair: -round(pair[1], 12))
    is_boosting = model.settings.get("ensemble") == "boosting"
    impurity = (
        Message("squared error") if model.target.numeric or is_boosting else Message("entropy")
    )
    yield Heading(Message("Importance"))
    yield Message(
        t"Each column's share of the {impurity} that the splits remove from the training rows."
    )
    rows = [[name, f"{fraction:.1%}"] for name, fraction in ranked[:MAX_IMPORTANCES]]
    yield Grid([Message("column"), Message("importance")], rows)
    if len(ranked) > MAX_IMPORTANCES:
        yield Message(
            t"These are the first {MAX_IMPORTANCES} of {len(ranked):,}; --format json has all."
        )


def serialize_scores(scores: Metrics) -> dict[str, Any]:
    """Return the JSON object for `scores`, with per-fold scores for a cross-validation."""
    from minitree.evaluation.cross_validation import FoldResults  # lazy, to keep startup fast

    fields = scores.to_dict()
    if isinstance(scores, FoldResults):
        by_fold = {key: scores.by_fold(name) for key, name in scores.PER_FOLD_FIELDS}
        fields |= serialize_fold_settings(scores) | by_fold
    return fields


def _iter_class_blocks(scores: ClassificationMetrics) -> Iterator[Block]:
    """Yield the per-class metrics and the confusion matrix of `scores`."""
    yield Grid(
        [Message("class"), Message("precision"), Message("recall"), "F1", Message("rows")],
        [
            [str(label), f"{precision:.3f}", f"{recall:.3f}", f"{f1:.3f}", format_count(support)]
            for label, (precision, recall, f1, support) in scores.per_class.items()
        ],
    )
    if len(scores.classes) > _MAX_MATRIX_CLASSES:
        yield Message("The confusion matrix is too wide to show; --format json has it.")
    else:
        yield Message("Confusion matrix:")
        yield _build_confusion_grid(scores)


def _build_confusion_grid(scores: ClassificationMetrics) -> Grid:
    """Return the confusion matrix of `scores`. Long class names are replaced by numbers."""
    names = columns = list(map(str, scores.classes))
    if sum(map(len, names)) > _MAX_MATRIX_HEADER_LENGTH:
        columns = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{number} {name}" for number, name in zip(columns, names)]
    rows = [
        [name, *(format_count(scores.confusion[actual, predicted]) for predicted in scores.classes)]
        for name, actual in zip(names, scores.classes)
    ]
    return Grid([Message("actual \\ predicted"), *columns], rows)
