"""Cross-validation of one or more methods. No held-out row affects a fold's tree or its bins."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from time import perf_counter
from typing import Any, NamedTuple

from minitree.data.attribute import Label
from minitree.data.dataset import EncodedDataset
from minitree.data.duplicates import find_duplicates
from minitree.data.folds import TrainingRows, assign_folds, shuffle_within_classes
from minitree.ensembles.fitting import ProgressCallback, fit_model
from minitree.errors import ByInterface, MinitreeError, Parameter, format_list
from minitree.evaluation.entries import EntrySpec, prefix_errors
from minitree.evaluation.scores import (
    ClassificationMetrics,
    Metrics,
    Outcome,
    RegressionMetrics,
    mean,
)
from minitree.evaluation.scoring import (
    compute_metrics,
    encode_labeled_dataset,
    has_same_encoding,
    select_encoded_rows,
)
from minitree.i18n.message import Message
from minitree.limits import check_size_limit
from minitree.training.model import Size
from minitree.training.options import CriterionLike, Options
from minitree.training.preparation import (
    MISMATCH_NOTE,
    DatasetIndex,
    infer_task,
    prepare_dataset,
    prepare_for_resampling,
)
from minitree.training.workers import run_jobs

CLASSIFICATION_SCORES = ("accuracy", "auc", "balanced_accuracy")
REGRESSION_SCORES = ("rmse", "mae", "r2")
ERROR_SCORES = ("rmse", "mae")  # the scores for which lower is better
SIGNIFICANCE_LEVEL = 0.05


class Fold(NamedTuple):
    """The result of fitting and scoring the model of one fold."""

    scores: Metrics
    size: Size
    seconds: float  # the time to fit
    settings: Mapping[str, Any]  # JSON values
    has_engine_mismatch: bool = False  # the fast engine failed its verification

    @property
    def leaves(self) -> int:
        """The leaf count of the fold's model."""
        return self.size.leaves


class FoldResults:
    """The per-fold results that a cross-validation adds to its pooled metrics."""

    def __init__(self, folds: list[Fold], plan: FoldPlan) -> None:
        self.folds = folds
        self.k = plan.k
        self.repeats = plan.repeats
        self.seed = plan.seed

    def by_fold(self, score: str) -> list[float]:
        """Return `score`, such as "accuracy" or "rmse", for each fold in which it is defined."""
        values = (getattr(fold.scores, score) for fold in self.folds)
        return [value for value in values if value is not None]

    def standard_deviation(self, score: str) -> float | None:
        """Return the standard deviation of `score` over the folds, or None with fewer than two."""
        from statistics import stdev  # slow to import

        values = self.by_fold(score)
        return stdev(values) if len(values) > 1 else None

    @property
    def mean_leaves(self) -> float:
        """The mean leaf count of the folds' models."""
        return mean([fold.leaves for fold in self.folds])

    @property
    def mean_seconds(self) -> float:
        """The mean time to fit one fold, in seconds."""
        return mean([fold.seconds for fold in self.folds])


class PooledClassificationMetrics(ClassificationMetrics, FoldResults):
    """The classification metrics of the pooled outcomes of all folds."""

    def __init__(self, folds: list[Fold], plan: FoldPlan) -> None:
        metrics = [fold.scores for fold in folds if isinstance(fold.scores, ClassificationMetrics)]
        outcomes = [outcome for scores in metrics for outcome in scores.outcomes]
        classes: Sequence[Label]
        if plan.has_binned_target:
            labels = dict.fromkeys(label for scores in metrics for label in scores.classes)
            # Sorting by length first puts "bin 10" after "bin 9".
            classes = sorted(labels, key=lambda label: (len(str(label)), label))
        else:
            classes = plan.data.classes
        ClassificationMetrics.__init__(self, outcomes, classes, _collect_notes(folds, plan))
        FoldResults.__init__(self, folds, plan)

    @property
    def fold_accuracies(self) -> list[float]:
        """The accuracy of each fold."""
        return self.by_fold("accuracy")

    @cached_property
    def fold_aucs(self) -> list[float]:
        """The AUC of each fold that has at least two classes."""
        return self.by_fold("auc")

    @property
    def auc(self) -> float | None:
        """The mean of `fold_aucs`, or the pooled AUC if no fold has one, as in leave-one-out."""
        return mean(self.fold_aucs) if self.fold_aucs else super().auc


class PooledRegressionMetrics(RegressionMetrics, FoldResults):
    """The regression metrics of the pooled outcomes of all folds."""

    def __init__(self, folds: list[Fold], plan: FoldPlan) -> None:
        metrics = [fold.scores for fold in folds if isinstance(fold.scores, RegressionMetrics)]
        outcomes = [outcome for scores in metrics for outcome in scores.outcomes]
        RegressionMetrics.__init__(self, outcomes, _collect_notes(folds, plan))
        FoldResults.__init__(self, folds, plan)


type PooledMetrics = PooledClassificationMetrics | PooledRegressionMetrics


class FoldPlan:
    """The folds of one dataset, stratified for classification, and the options of every fit."""

    def __init__(self, data: EncodedDataset, k: int, repeats: int, options: Options) -> None:
        if options.force:
            raise MinitreeError(
                t"{Parameter('force')} names the nodes of one tree; drop it to cross-validate"
            )
        options = infer_task(data, options)
        # The rows are prepared once, so that all fits can share one index.
        data = prepare_for_resampling(data.replace(source=None), options)
        # Bins computed from all rows are used only to stratify the folds.
        target = prepare_dataset(data, options).target
        row_count = len(data)
        if not isinstance(k, int) or not 2 <= k <= row_count:
            raise MinitreeError(
                ByInterface(
                    f"folds must be an integer from 2 to {row_count:,} (the row count), got {k!r}",
                    f"--cv must be from 2 to the number of rows, {row_count:,}, not {k}",
                )
            )
        if not isinstance(repeats, int) or repeats < 1:
            raise MinitreeError(
                ByInterface(
                    f"repeats must be an integer of at least 1, got {repeats!r}",
                    f"--repeats must be 1 or more, not {repeats}",
                )
            )
        location = ByInterface(f"folds={k} with repeats={repeats}", "--cv with --repeats")
        check_size_limit("fits in a cross-validation", k * repeats, location, "lower one")

        self.repeats = repeats
        self.options = options
        self.seed = options.random_seed
        self.has_binned_target = bool(target.attribute.bins)
        self.regression = target.attribute.numeric
        self.data = data.replace(target=target) if self.regression else data
        self.index = DatasetIndex(self.data)
        self._training_rows = TrainingRows(self.data)

        labels = [0] * row_count if self.regression else target.cells
        duplicates = find_duplicates(self.data, options.duplicates)
        # the test row indices of each fold of each repeat
        self.test_rows_by_fold: list[list[int]] = []
        for repeat in range(repeats):
            row_groups = shuffle_within_classes(labels, duplicates, f"{self.seed}/{repeat}")
            self.test_rows_by_fold += assign_folds(row_groups, k)
        self.k = len(self.test_rows_by_fold) // repeats
        self.notes = list(duplicates.iter_notes(data))
        rare_classes = [
            target.attribute.values[j] for j, n_j in Counter(labels).items() if n_j < self.k
        ]
        if rare_classes:
            self.notes.append(
                Message(
                    t"Classes with fewer rows than folds miss some folds: "
                    t"{format_list(rare_classes)}."
                )
            )

    def evaluate_fold(
        self, criterion: CriterionLike | None, fold_index: int, options: Options
    ) -> Fold:
        """Fit a model without the rows of fold `fold_index`, and score it on those rows."""
        test_rows = self.test_rows_by_fold[fold_index]
        training = self._training_rows.exclude_rows(test_rows)
        options = self._drop_absent_classes(training, options)
        start_time = perf_counter()
        model = fit_model(training, criterion, options, index=self.index)
        seconds = perf_counter() - start_time
        if has_same_encoding(model, training):
            test = select_encoded_rows(model, training, test_rows, self.data.target)
        else:
            test = encode_labeled_dataset(model, self.data.take(test_rows))
        scores = compute_metrics(model, test)
        if isinstance(scores, ClassificationMetrics) and model.target.bins:
            scores = _relabel_by_bin_number(scores, model.target.bins)
        return Fold(scores, model.size, seconds, model.settings, model.has_engine_mismatch)

    def pool_folds(self, folds: list[Fold]) -> PooledMetrics:
        """Return the metrics of the combined outcomes of `folds`."""
        if self.regression:
            return PooledRegressionMetrics(folds, self)
        return PooledClassificationMetrics(folds, self)

    def _drop_absent_classes(self, training: EncodedDataset, options: Options) -> Options:
        """Return `options` without the codes and weights of classes that `training` lacks."""
        absent_labels = set(map(str, self.data.classes)) - set(map(str, training.classes))
        changes: dict[str, Any] = {
            name: {label: x for label, x in by_class.items() if str(label) not in absent_labels}
            for name in ("class_codes", "class_weight")
            if isinstance(by_class := getattr(options, name), Mapping)
        }
        return replace(options, **changes) if changes else options


class _Trial(NamedTuple):
    """One entry on one dataset."""

    plan: FoldPlan
    criterion: CriterionLike | None
    options: Options
    error_prefix: str


def run_cross_validation(
    data: EncodedDataset,
    criterion: CriterionLike | None,
    options: Options,
    *,
    folds: int = 10,
    repeats: int = 1,
    jobs: int = 1,
    progress: ProgressCallback | None = None,
) -> PooledMetrics:
    """Cross-validate `criterion` on `data` in up to `jobs` processes.

    The seed in `options` determines the folds.
    """
    plans = {"": FoldPlan(data, folds, repeats, options)}
    specs = {"": EntrySpec(criterion, Options())}
    return cross_validate_entries(plans, specs, jobs, progress)[""][""]


def cross_validate_entries(
    plans: Mapping[str, FoldPlan],
    specs: Mapping[str, EntrySpec],
    jobs: int,
    progress: ProgressCallback | None,
) -> dict[str, dict[str, PooledMetrics]]:
    """Cross-validate each of `specs` on each of `plans`, in one pool of `jobs` processes.

    The results are keyed by dataset name and then by entry name.
    """
    trials = []
    for dataset_name, plan in plans.items():
        for entry_name, spec in specs.items():
            names = [dataset_name, entry_name] if spec.options.to_keywords() else [dataset_name]
            error_prefix = ", ".join(filter(None, names))
            with prefix_errors(error_prefix):
                options = spec.resolve_options(plan.options)
            trials.append(_Trial(plan, spec.criterion, options, error_prefix))
    tasks = [
        (trial_index, fold_index)
        for trial_index, trial in enumerate(trials)
        for fold_index in range(len(trial.plan.test_rows_by_fold))
    ]
    folds = []
    for fold in run_jobs(partial(_evaluate_trial_fold, trials), tasks, jobs):
        folds.append(fold)
        if progress:
            progress(len(folds), len(tasks))
    remaining_folds = iter(folds)
    return {
        dataset_name: {
            entry_name: plan.pool_folds(list(islice(remaining_folds, len(plan.test_rows_by_fold))))
            for entry_name in specs
        }
        for dataset_name, plan in plans.items()
    }


def resolve_score_name(score: str | None, regression: bool) -> str:
    """Return `score` if it is valid for the task, or the task's default if `score` is None."""
    valid_scores = REGRESSION_SCORES if regression else CLASSIFICATION_SCORES
    if score is not None and score not in valid_scores:
        target_kind = "numbers" if regression else "classes"
        raise MinitreeError(
            t"{Parameter('score')} for {target_kind} must be one of {', '.join(valid_scores)}, "
            t"not {score!r}"
        )
    return score or valid_scores[0]


def orient_score(score: str, value: float) -> float:
    """Return `value`, negated if `score` is an error, so that higher is always better."""
    return -value if score in ERROR_SCORES else value


def build_bin_labels(bins: Sequence[str]) -> dict[Label, Label]:
    """Return a mapping from the interval labels in `bins` to "bin 1", "bin 2" and so on."""
    return {interval: Message(t"bin {number}") for number, interval in enumerate(bins, 1)}


def _evaluate_trial_fold(trials: Sequence[_Trial], trial_index: int, fold_index: int) -> Fold:
    """Fit and score fold `fold_index` of `trials[trial_index]`."""
    trial = trials[trial_index]
    with prefix_errors(trial.error_prefix):
        return trial.plan.evaluate_fold(trial.criterion, fold_index, trial.options)


def _collect_notes(folds: Sequence[Fold], plan: FoldPlan) -> list[str]:
    """Return the notes of `plan`, and one more if any of `folds` fell back to the plain engine."""
    if any(fold.has_engine_mismatch for fold in folds):
        return [*plan.notes, MISMATCH_NOTE]
    return plan.notes


def _relabel_by_bin_number(
    scores: ClassificationMetrics, bins: Sequence[str]
) -> ClassificationMetrics:
    """Return `scores` with `bins` labeled by number, because bin edges differ between folds."""
    new_labels = build_bin_labels(bins)
    outcomes = [
        Outcome(
            new_labels[actual],
            new_labels[predicted],
            {new_labels[label]: p for label, p in probabilities.items()},
            is_unknown,
            weight,
        )
        for actual, predicted, probabilities, is_unknown, weight in scores.outcomes
    ]
    return ClassificationMetrics(outcomes, [new_labels[label] for label in scores.classes])
