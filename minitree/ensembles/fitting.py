"""Fitting of an ensemble, or of one tree if the options specify no ensemble."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from minitree.core.node import iter_preorder
from minitree.data.dataset import Column, EncodedDataset
from minitree.ensembles.adaboost import choose_max_depth
from minitree.ensembles.algorithms import ALGORITHMS
from minitree.ensembles.ensemble import BOOTSTRAP_ALGORITHMS, FittedEnsemble
from minitree.ensembles.members import BaseLearner, FittedRound
from minitree.errors import ByInterface, ErrorText, MinitreeError, Parameter
from minitree.i18n.message import Message
from minitree.training import fitting
from minitree.training.class_weights import apply_class_weight, describe_class_weight
from minitree.training.model import Model
from minitree.training.option import validate_jobs
from minitree.training.options import (
    ENSEMBLE_OPTIONS,
    PRUNER_BY_OPTION,
    CriterionLike,
    Options,
    find_unused_options,
    resolve_method,
)
from minitree.training.preparation import (
    MISMATCH_NOTE,
    DatasetIndex,
    apply_column_scales,
    compact_dataset,
    create_plain_engine,
    infer_task,
    prepare_dataset,
    prepare_for_resampling,
)
from minitree.training.tree import FittedTree

type ProgressCallback = Callable[[int, int], None]  # takes the completed and the total fit count

DEFAULT_TREE_COUNT = 100
DEFAULT_RATE = 0.1
ENSEMBLE_LEVEL_OPTIONS = (*ENSEMBLE_OPTIONS, "bins", "class_weight")  # not passed to the trees
PER_TREE_SETTINGS = ("class_codes", "class_numbering", "seed", "regression")
INTERACTION_ADVICE = Message(
    "If the columns predict the target only in combination, use --alpha -1 with a --max-depth of "
    "2 or more."
)


def fit_model(
    data: EncodedDataset,
    criterion: CriterionLike | None,
    options: Options,
    traced: bool = False,
    index: DatasetIndex | None = None,
    jobs: int = 1,
    progress: ProgressCallback | None = None,
) -> Model:
    """Return the ensemble that `options` specifies, or else one tree, fitted to `data`.

    `progress` is called after each round. The other parameters are those of `fit_tree`.
    """
    validate_jobs(jobs)
    options = infer_task(data, options)
    if options.ensemble is None:
        return fitting.fit_tree(data, criterion, options, traced, index, jobs)
    learner = _create_learner(data, criterion or "cart", options, jobs)
    rounds = []
    for fitted_round in ALGORITHMS[options.ensemble].fit_rounds(learner):
        rounds.append(fitted_round if traced else fitted_round._replace(data=None, update=None))
        if progress:
            progress(len(rounds), learner.tree_count)
    if not rounds:
        raise MinitreeError(_explain_chance_error(learner.fit_tree(learner.data, 0)))

    notes = _collect_notes(data, options, learner, rounds)
    settings = _collect_settings(learner, options, rounds[0].tree.settings)
    data = learner.data
    ensemble = FittedEnsemble(
        learner.root, data.attributes, data.target.attribute, data.header, settings, notes
    )
    ensemble.rounds = tuple(rounds)
    ensemble.learner = learner
    ensemble.fit_arguments = criterion, options
    return ensemble


def _collect_notes(
    data: EncodedDataset, options: Options, learner: BaseLearner, rounds: list[FittedRound]
) -> list[str]:
    """Return notes on unused `options`, zero-weight rows of `data`, and unusual `rounds`."""
    assert options.ensemble
    notes = find_unused_options(resolve_method(learner.criterion, learner.options), options)
    if dropped_count := len(data) - len(data.get_nonzero_weight_rows()):
        notes.append(
            Message(t"Rows of weight 0 are left out, and have no number here: {dropped_count:,}.")
        )
    if len(rounds) < learner.tree_count:
        reason = _describe_early_stop(options.ensemble, rounds[-1])
        notes.append(Message(t"It stopped after tree {len(rounds):,}, as {reason}."))
    if rounds[0].tree.has_engine_mismatch:
        notes.append(MISMATCH_NOTE)
    if not any(fitted_round.tree.root.split for fitted_round in rounds):
        notes += [Message("No tree has a split."), *_explain_root(rounds[0].tree)]
    return notes


def _describe_early_stop(ensemble_name: str, last_round: FittedRound) -> str:
    if ensemble_name == "boosting":
        return Message("all residuals are 0")
    if last_round.error:
        return Message("the next is no better than chance")
    return Message("that tree has no training error")


def _explain_root(tree: FittedTree) -> list[str]:
    """Return sentences on why `tree` has no split, and on the options that would give it one."""
    sentences = list(tree.notes[-1:])
    if tree.root.stop == "low-score":
        sentences.append(INTERACTION_ADVICE)
    return sentences


def _explain_chance_error(first_tree: FittedTree) -> ErrorText:
    """Return the error message for an AdaBoost run whose `first_tree` does not beat chance."""
    problem = "adaboost's first tree is no better than chance"
    if not first_tree.root.split:
        advice = "check target, the other columns and the options that limit growth"
        if first_tree.root.stop == "low-score":
            advice = (
                "if the columns predict the target only in combination, use alpha=-1 with a "
                "max_depth of 2 or more"
            )
        return ByInterface(
            f"{problem}, as it has no split; {advice}",
            " ".join([f"{problem}.", *_explain_root(first_tree)]),
        )
    if any(node.stop == "max-depth" for node, _ in iter_preorder(first_tree.root)):
        return t"{problem} at depth {first_tree.size.depth}; raise {Parameter('max_depth')}"
    return (
        t"{problem}, as no split separates the classes; check {Parameter('target')} and "
        t"the other columns"
    )


def _create_learner(
    data: EncodedDataset, criterion: CriterionLike, options: Options, jobs: int
) -> BaseLearner:
    """Return the base learner for `data`, with bins, class weights and tree options resolved."""
    if options.force is not None:
        raise MinitreeError(
            ByInterface(
                t"force applies to one tree, so ensemble={options.ensemble!r} is not supported; "
                t"omit one of them",
                "--force names the nodes of one tree; drop it, or --ensemble",
            )
        )
    data = compact_dataset(prepare_dataset(data, options)).replace(source=None)
    if options.ensemble in BOOTSTRAP_ALGORITHMS:
        data = prepare_for_resampling(data, options)
    tree_options = _resolve_tree_options(data, options)
    if options.ensemble == "boosting":
        _validate_boosting_options(criterion, tree_options)
    method = resolve_method(criterion, tree_options)
    if options.regression:
        method = resolve_method(criterion, options)
    if options.ensemble == "adaboost":
        max_depth = choose_max_depth(method, len(data.compute_class_sizes()), options)
        tree_options = replace(tree_options, max_depth=max_depth)
    data = apply_column_scales(data, method)
    data = data.replace(
        columns=list(map(_freeze_categories, data.columns)), target=_freeze_categories(data.target)
    )
    unweighted = data
    if options.class_weight is not None:
        data = apply_class_weight(data, options.class_weight)
    engine = create_plain_engine(data, method, None)
    root = engine.create_node(engine.create_rows(data.get_nonzero_weight_rows(), data.weights))
    tree_count = int(options.trees or DEFAULT_TREE_COUNT)
    rate = float(options.rate or DEFAULT_RATE)
    seed = options.random_seed
    return BaseLearner(
        data, unweighted, root, criterion, tree_options, tree_count, rate, seed, jobs
    )


def _resolve_tree_options(data: EncodedDataset, options: Options) -> Options:
    """Return the options of each tree: the ensemble's `options` over its algorithm's defaults."""
    assert options.ensemble
    defaults = ALGORITHMS[options.ensemble].get_default_options(data)
    if options.max_leaves is not None:  # `max_leaves` replaces the default depth limit
        defaults = defaults.omit("max_depth")
    if not options.find_specified(PRUNER_BY_OPTION):
        defaults = replace(defaults, prune="none")
    if any(map(data.has_missing_values, range(len(data.columns)))):
        # A row then takes the same branch in fitting and in voting.
        defaults = replace(defaults, missing="value")
    tree_options = defaults.override(options.omit(*ENSEMBLE_LEVEL_OPTIONS))
    if options.ensemble in BOOTSTRAP_ALGORITHMS:  # each tree then draws a separate tie order
        return replace(tree_options, ensemble=options.ensemble)
    if options.ensemble == "boosting":
        return replace(tree_options, regression=True)
    return tree_options


def _validate_boosting_options(criterion: CriterionLike, options: Options) -> None:
    """Raise MinitreeError if `criterion` or `options` cannot fit a regression tree to residuals."""
    problem = "boosting's trees predict residuals"
    method = resolve_method(criterion, replace(options, regression=False))
    if not method.regression:
        raise MinitreeError(f"{problem}, which {method.name} cannot; use cart, anova1 or anova2")
    if (
        options.validation is not None
        or method.smoothing
        or (method.prune and method.prune.NEEDS_CLASSES)
    ):
        raise MinitreeError(
            ByInterface(
                t"{problem}, so validation, smoothing and a pruner that needs classes are not "
                t"supported",
                f"{problem}; drop --validation, --smoothing or this way to --prune",
            )
        )


def _freeze_categories(column: Column) -> Column:
    """Return `column` with its categories declared, so that every tree encodes them alike."""
    return column._replace(attribute=column.attribute.replace(declared=True))


def _collect_settings(
    learner: BaseLearner, options: Options, tree_settings: dict[str, Any]
) -> dict[str, Any]:
    """Return the ensemble's settings, including the `tree_settings` that all its trees share."""
    settings: dict[str, Any] = {"ensemble": options.ensemble, "trees": learner.tree_count}
    if options.ensemble == "boosting":
        settings["rate"] = learner.rate
    for name, value in tree_settings.items():
        if name not in PER_TREE_SETTINGS:
            settings[name] = value
    if class_weight := describe_class_weight(options.class_weight):
        settings["class_weight"] = class_weight
    settings["seed"] = learner.seed
    if options.regression:
        settings["regression"] = True
    return settings
