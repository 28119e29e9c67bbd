"""`fit`, and `method`, which customizes how it builds a tree."""

from typing import Any, Unpack, overload

from minitree.api.keywords import (
    CommonFitKeywords,
    FitKeywords,
    MethodKeywords,
)
from minitree.api.models import Ensemble, Tree, wrap_model
from minitree.core.method import Method
from minitree.ensembles import fitting
from minitree.io.inputs import convert_to_dataset, load_validation_rows
from minitree.training.options import CriterionLike, Options
from minitree.training.options import method as build_method


@overload
def fit(
    data: Any,
    criterion: CriterionLike | None = None,
    *,
    ensemble: str,
    target: str | int | None = None,
    trace: bool = False,
    jobs: int = 1,
    **options: Unpack[CommonFitKeywords],
) -> Ensemble: ...
@overload
def fit(
    data: Any,
    criterion: CriterionLike | None = None,
    *,
    ensemble: None = None,
    target: str | int | None = None,
    trace: bool = False,
    jobs: int = 1,
    **options: Unpack[CommonFitKeywords],
) -> Tree: ...
def fit(
    data: Any,
    criterion: CriterionLike | None = None,
    *,
    target: str | int | None = None,
    trace: bool = False,
    jobs: int = 1,
    **options: Unpack[FitKeywords],
) -> Tree | Ensemble:
    """Fit a tree, or an `ensemble`, to a `Dataset`, or to a data frame and its `target`.

    `criterion` is the name of a method, a `Method`, a `Criterion`, or a function of a `Table`.
    `trace` records what `explain` needs. `jobs` is the number of processes for a pruner's folds or
    a forest's trees. An option that is omitted or None keeps the method's own setting.

    Options:
        regression: Predict the target as a number. By default, inferred from the target.
        splits: For a categorical column: "multiway", "subset", "one-vs-rest" or a custom splitter.
        thresholds: For a numeric column: "midpoint", "c45" or a custom splitter.
        alpha: Split only if the score is above this. Default: 0.8 for anova2 and catanova, else 0.
        class_codes: How anova1 and anova2 number the classes: by "size" (the default), by
            "appearance", by their "labels", or a dict from label to number.
        max_depth: The maximum number of tests from the root to a leaf.
        min_leaf: A split needs two branches of this many rows. Default: 2 for c45 and ccp, else 1.
        max_features: The number of random columns that each node searches. Default: all, except
            in a forest.
        prune: "none", "pessimistic", "fisher", "reduced-error", "early-stop", "cost-complexity"
            or a custom pruner.
        confidence: For pessimistic pruning; lower prunes more. Default: 0.25.
        p_value: For Fisher pruning; lower prunes more. Default: 0.01.
        keep_ties: In reduced-error pruning, keep a subtree that has as many errors as a leaf.
        cp: Prune by cost-complexity at rpart's cp, without cross-validation.
        max_leaves: Prune to the largest tree of the weakest-link sequence with at most this many
            leaves.
        validation: The dataset, frame or file that guides reduced-error, early-stop or
            cost-complexity pruning.
        smoothing: Laplace-smooth the probabilities. Default: on for ccp and hellinger.
        missing: "fractional" (the default) divides a row with a missing value among the branches;
            "value" (the default in an ensemble) treats missing as a category.
        class_weight: "balanced" for equal class totals, or a dict from label to weight.
        duplicates: Hold duplicate rows out "together", or "spread" them. Default: estimated.
        engine: "fast" or "plain". Both give the same tree.
        bins: A dict from a column, or the target, to its number of equal-width bins.
        force: A dict from node number to split: "COL", "COL<=X", "COL in {A, B}" or "leaf".
        ensemble: Fit many trees, by "bagging", "forest", "adaboost" or "boosting".
        trees: The number of trees in an ensemble. Default: 100.
        rate: The learning rate of boosting. Default: 0.1.
        language: The language of reports and worked solutions: "en" (the default) or "zh".
        seed: The seed of every random choice. Default: 1.
    """
    data = convert_to_dataset(data, target)
    fit_options = Options.from_keywords(load_validation_rows(data, options))
    return wrap_model(fitting.fit_model(data, criterion, fit_options, trace, jobs=jobs))


def method(
    like: CriterionLike,
    *,
    name: str | None = None,
    criterion: CriterionLike | None = None,
    **options: Unpack[MethodKeywords],
) -> Method:
    """Return the method `like`, with its `name`, `criterion` and `options` replaced."""
    return build_method(like, name=name, criterion=criterion, **options)
