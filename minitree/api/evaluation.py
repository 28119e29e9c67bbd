"""`evaluate`, `holdout` and `cross_validate`."""

from typing import Any, Unpack

from minitree.api.conversion import copy_as
from minitree.api.datasets import Dataset
from minitree.api.keywords import (
    FitKeywords,
    ReadingKeywords,
    validate_reading_keywords,
)
from minitree.api.scores import RegressionScores, Scores, wrap_scores
from minitree.ensembles.fitting import ProgressCallback
from minitree.evaluation.cross_validation import (
    PooledClassificationMetrics,
    PooledMetrics,
    PooledRegressionMetrics,
    run_cross_validation,
)
from minitree.evaluation.holdout import split_holdout
from minitree.evaluation.scoring import Predictor
from minitree.io.inputs import convert_to_dataset, load_validation_rows
from minitree.io.scoring import score_model
from minitree.training.options import CriterionLike, Options


class CrossValidation(PooledClassificationMetrics, Scores):
    """Classification scores pooled over all folds. `folds` and `by_fold` give per-fold scores."""


class RegressionCrossValidation(PooledRegressionMetrics, RegressionScores):
    """Regression scores pooled over all folds. `folds` and `by_fold` give per-fold scores."""


def evaluate(
    tree: Predictor, data: Any, **reading: Unpack[ReadingKeywords]
) -> Scores | RegressionScores:
    """Score `tree` on a dataset, a data frame, or a file read with the options in `reading`."""
    validate_reading_keywords(reading)
    return wrap_scores(score_model(tree, data, **reading))


def holdout(
    data: Any, share: float, *, target: str | int | None = None, **options: Unpack[FitKeywords]
) -> tuple[Dataset, Dataset]:
    """Return the training rows, and a stratified fraction `share` of `data` as the test rows.

    `options` are those of `fit`; `seed` determines the split.
    """
    data = convert_to_dataset(data, target)
    training, test = split_holdout(data, share, Options.from_keywords(options))
    return copy_as(Dataset, training), copy_as(Dataset, test)


def cross_validate(
    data: Any,
    criterion: CriterionLike | None = None,
    *,
    target: str | int | None = None,
    folds: int = 10,
    repeats: int = 1,
    jobs: int = 1,
    progress: ProgressCallback | None = None,
    **options: Unpack[FitKeywords],
) -> CrossValidation | RegressionCrossValidation:
    """Cross-validate `criterion` with the `options` of `fit`, in up to `jobs` processes.

    The option `seed` determines the folds. `progress` receives the completed and total fit counts.
    """
    data = convert_to_dataset(data, target)
    fit_options = Options.from_keywords(load_validation_rows(data, options))
    result = run_cross_validation(
        data, criterion, fit_options, folds=folds, repeats=repeats, jobs=jobs, progress=progress
    )
    return wrap_cross_validation(result)


def wrap_cross_validation(result: PooledMetrics) -> CrossValidation | RegressionCrossValidation:
    """Return `result`, and the scores of its folds, as instances of the public classes."""
    public: CrossValidation | RegressionCrossValidation
    if isinstance(result, PooledRegressionMetrics):
        public = copy_as(RegressionCrossValidation, result)
    else:
        public = copy_as(CrossValidation, result)
    public.folds = [fold._replace(scores=wrap_scores(fold.scores)) for fold in result.folds]
    return public
