"""Classification metrics (accuracy, AUC and others) and regression metrics (RMSE, MAE and R²).

Both classes have the same methods for formatting and serializing, so renderers treat them alike.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import floor, fsum, hypot, isfinite, log10, sqrt
from operator import mul, sub
from typing import Any, NamedTuple

from minitree.data.attribute import Label
from minitree.i18n.message import Message

_FloatCounter: Any = Counter  # the type stub of Counter allows only integer values
# Magnitudes outside this range are formatted in scientific notation.
_MIN_FIXED_POINT = 1e-4
_MAX_FIXED_POINT = 1e12

# The actual target, the prediction, whether the rows had a value with no branch, and their weight.
type RegressionOutcome = tuple[float, float, bool, float]
type RocCurve = list[tuple[float, float]]  # points (false positive rate, true positive rate)


class Outcome(NamedTuple):
    """The prediction for a group of rows that have the same actual class."""

    actual: Label
    predicted: Label
    probabilities: dict[Label, float]  # the class probabilities; an absent class has probability 0
    is_unknown: bool  # the rows have a value for which the tree has no branch
    weight: float  # the total weight of the rows


class ClassScores(NamedTuple):
    """The metrics of one class against the rest."""

    precision: float  # 0 if the class is never predicted
    recall: float
    f1: float
    support: float


class ClassificationMetrics:
    """The metrics of a list of classification outcomes."""

    PER_FOLD_FIELDS = (
        ("fold_accuracies", "accuracy"),
        ("fold_aucs", "auc"),
    )  # (JSON key, score name)

    def __init__(
        self, outcomes: list[Outcome], classes: Sequence[Label], notes: Sequence[str] = ()
    ) -> None:
        self.outcomes = outcomes
        self.classes = tuple(classes)
        self.notes = tuple(notes)
        self.rows = sum(outcome.weight for outcome in outcomes)
        self.confusion: dict[tuple[Label, Label], float] = _FloatCounter()  # by (actual, predicted)
        self.actual: dict[Label, float] = _FloatCounter()
        self.predicted: dict[Label, float] = _FloatCounter()
        for outcome in outcomes:
            self.confusion[outcome.actual, outcome.predicted] += outcome.weight
            self.actual[outcome.actual] += outcome.weight
            self.predicted[outcome.predicted] += outcome.weight

    def __repr__(self) -> str:
        return f"<Scores on {self.rows:g} rows: accuracy {self.accuracy:.4f}>"

    @property
    def accuracy(self) -> float:
        """The weighted fraction of rows whose class is predicted correctly."""
        return float(sum(self.confusion[label, label] for label in self.classes) / self.rows)

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the majority class of these rows."""
        return float(max(self.actual.values()) / self.rows)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur in the rows."""
        return mean([scores.recall for scores in self.per_class.values() if scores.support])

    @property
    def unknown_rate(self) -> float:
        """The weighted fraction of rows that have a value with no branch."""
        return sum(outcome.weight for outcome in self.outcomes if outcome.is_unknown) / self.rows

    @cached_property
    def per_class(self) -> dict[Label, ClassScores]:
        """The precision, recall, F1 and support of each class."""
        scores = {}
        for label in self.classes:
            true_positives = self.confusion[label, label]
            actual = self.actual[label]
            predicted = self.predicted[label]
            scores[label] = ClassScores(
                precision=true_positives / predicted if true_positives else 0.0,
                recall=true_positives / actual if true_positives else 0.0,
                f1=2 * true_positives / (actual + predicted) if true_positives else 0.0,
                support=actual,
            )
        return scores

    @cached_property
    def roc_curves(self) -> dict[Label, RocCurve]:
        """The ROC curve of each class against the rest. Empty if the rows have only one class."""
        if len(self.actual) < 2:
            return {}
        # Each histogram maps a predicted probability to [negative weight, positive weight].
        histograms: dict[Label, dict[float, list[float]]] = defaultdict(dict)
        for outcome in self.outcomes:
            for label, probability in outcome.probabilities.items():
                weights = histograms[label].setdefault(probability, [0, 0])
                weights[label == outcome.actual] += outcome.weight
        curves = {}
        for label in self.classes:
            positive_total = self.actual[label]
            if not positive_total:
                continue
            negative_total = self.rows - positive_total
            curve = [(0.0, 0.0)]
            for _, (negatives, positives) in sorted(histograms[label].items(), reverse=True):
                fpr, tpr = curve[-1]
                curve.append((fpr + negatives / negative_total, tpr + positives / positive_total))
            curve.append((1.0, 1.0))
            curves[label] = curve
        return curves

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve, averaged over the classes in `roc_curves`."""
        areas = list(map(area_under_curve, self.roc_curves.values()))
        return mean(areas) if areas else None

    @property
    def baselines(self) -> dict[str, float]:
        """The scores of a constant prediction, by JSON key."""
        return {"baseline": self.baseline}

    def to_dict(self) -> dict[str, Any]:
        """Return the metrics as a JSON object."""
        classes = self.classes
        return {
            "accuracy": self.accuracy,
            "baseline": self.baseline,
            "balanced_accuracy": self.balanced_accuracy,
            "auc": self.auc,
            "unknown_rate": self.unknown_rate,
            "rows": self.rows,
            "classes": classes,
            "confusion": [[self.confusion[a, p] for p in classes] for a in classes],
            "per_class": {
                str(label): {
                    "precision": scores.precision,
                    "recall": scores.recall,
                    "f1": scores.f1,
                    "support": scores.support,
                }
                for label, scores in self.per_class.items()
            },
        }

    def format_summary(self, prefix: str) -> str:
        """Return a line with the accuracy, after a `prefix` such as "Training" or "Test"."""
        return Message(
            t"{prefix} accuracy: {self.accuracy:.2%} (majority baseline {self.baseline:.2%})."
        )

    def iter_report_lines(self) -> Iterator[str]:
        """Yield the lines of a report that state the metrics."""
        yield Message(
            t"Accuracy: {self.accuracy:.2%} (majority baseline {self.baseline:.2%}). "
            t"Balanced accuracy: {self.balanced_accuracy:.2%}."
        )
        auc = Message("none, with only one class") if self.auc is None else f"{self.auc:.3f}"
        yield Message(t"AUC: {auc}. {_format_unknown_rate(self.unknown_rate)}")

    def format_baseline(self) -> str:
        """Return a sentence that states the scores of a constant prediction."""
        return Message(t"Majority baseline: {self.baseline:.1%}.")


class RegressionMetrics:
    """The metrics of a list of regression outcomes."""

    PER_FOLD_FIELDS = ("fold_rmses", "rmse"), ("fold_maes", "mae")

    def __init__(self, outcomes: list[RegressionOutcome], notes: Sequence[str] = ()) -> None:
        self.outcomes = outcomes
        self.notes = tuple(notes)
        columns = zip(*outcomes) if outcomes else [(), (), (), ()]
        self.actual, self.predicted, self.unknown, self.weights = columns
        self.rows: float = sum(self.weights)

    def __repr__(self) -> str:
        return f"<Scores on {self.rows:g} rows: RMSE {self.rmse:.4g}>"

    @cached_property
    def rmse(self) -> float:
        """The root mean squared error."""
        return self._root_mean_square(self.residuals)

    @cached_property
    def mae(self) -> float:
        """The mean absolute error."""
        return self._weighted_mean(list(map(abs, self.residuals)))

    @cached_property
    def baseline_rmse(self) -> float:
        """The RMSE of always predicting the mean target of these rows."""
        return self._root_mean_square(self.deviations)

    @property
    def baseline_mae(self) -> float:
        """The MAE of always predicting the mean target of these rows."""
        return self._weighted_mean(list(map(abs, self.deviations)))

    @property
    def r2(self) -> float | None:
        """R² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)², or None if all targets are equal."""
        if not self.baseline_rmse:
            return None
        ratio = self.rmse / self.baseline_rmse
        return 1 - ratio * ratio

    @property
    def unknown_rate(self) -> float:
        """The weighted fraction of rows that have a value with no branch."""
        return self._weighted_mean(self.unknown)

    @property
    def residuals(self) -> list[float]:
        """y − ŷ for each outcome."""
        return list(map(sub, self.actual, self.predicted))

    @property
    def deviations(self) -> list[float]:
        """y − ȳ for each outcome. Subtracting the first y keeps precision at a large offset."""
        offset = self.actual[0]
        shifted_targets = [y - offset for y in self.actual]
        shifted_mean = self._weighted_mean(shifted_targets)
        return [y - shifted_mean for y in shifted_targets]

    def _weighted_mean(self, values: Sequence[float]) -> float:
        """Return the weighted mean of `values`, which has one item for each outcome."""
        return fsum(map(mul, self.weights, values)) / self.rows

    def _root_mean_square(self, values: Sequence[float]) -> float:
        """Return the weighted root mean square of `values`, without overflow or underflow."""
        return hypot(*map(mul, map(sqrt, self.weights), values)) / sqrt(self.rows)

    @property
    def baselines(self) -> dict[str, float]:
        """The scores of a constant prediction, by JSON key."""
        return {"baseline_rmse": self.baseline_rmse, "baseline_mae": self.baseline_mae}

    def to_dict(self) -> dict[str, Any]:
        """Return the metrics as a JSON object."""
        return {
            "rmse": self.rmse,
            "mae": self.mae,
            "r2": self.r2,
            **self.baselines,
            "unknown_rate": self.unknown_rate,
            "rows": self.rows,
        }

    def format_summary(self, prefix: str) -> str:
        """Return a line with RMSE, MAE and R², after a `prefix` such as "Training" or "Test"."""
        return Message(t"{prefix} {next(self.iter_report_lines())}")

    def iter_report_lines(self) -> Iterator[str]:
        """Yield the lines of a report that state the metrics."""
        r2 = (
            Message("none, as all the numbers are equal")
            if self.r2 is None
            else format_three_decimals(self.r2)
        )
        yield Message(
            t"RMSE: {format_target_value(self.rmse)} (mean baseline "
            t"{format_target_value(self.baseline_rmse)}). "
            t"MAE: {format_target_value(self.mae)} (baseline "
            t"{format_target_value(self.baseline_mae)}). R²: {r2}."
        )
        yield _format_unknown_rate(self.unknown_rate)

    def format_baseline(self) -> str:
        """Return a sentence that states the scores of a constant prediction."""
        rmse, mae = map(format_target_value, self.baselines.values())
        return Message(t"Mean baseline: RMSE {rmse}, MAE {mae}.")


type Metrics = ClassificationMetrics | RegressionMetrics


def _format_unknown_rate(unknown_rate: float) -> Message:
    """Return the sentence that states `unknown_rate`."""
    return Message(t"Unknown rate: {unknown_rate:.2%} of rows found no branch.")


def area_under_curve(curve: RocCurve) -> float:
    """Return the area under `curve`, by the trapezoidal rule."""
    return sum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(curve))


def mean(values: Sequence[float]) -> float:
    """Return the arithmetic mean of `values`."""
    return sum(values) / len(values)


def format_three_decimals(value: float) -> str:
    """Format `value` with three decimal places."""
    return f"{round(value, 3) + 0.0:.3f}"  # adding 0.0 turns −0.0 into 0.0


def format_target_value(value: float) -> str:
    """Format `value`, which is in the target's unit, with at least four significant digits.

    >>> tuple(map(format_target_value, [0.5, 12.345678, 123456.7, 2.5e-9, 0]))
    ('0.5000', '12.35', '123,457', '2.5e-09', '0')
    """
    if not isfinite(value) or not _MIN_FIXED_POINT <= abs(value) < _MAX_FIXED_POINT:
        return f"{value:.4g}"
    decimal_places = max(0, 3 - floor(log10(abs(value))))
    return f"{value:,.{decimal_places}f}"
