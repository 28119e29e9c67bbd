"""The options of `fit`, and their resolution into a `Method`."""

# `_define_option` returns a `dataclasses.field`, and not a shared default value.
# ruff: noqa: RUF009

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from math import inf
from operator import index
from types import ModuleType
from typing import Any, Self

from minitree.core.criterion import Criterion
from minitree.core.method import Method, ScoreFunction, Splitter
from minitree.data.attribute import Label
from minitree.data.dataset import EncodedDataset
from minitree.errors import ByInterface, MinitreeError, Parameter, make_unknown_name_error
from minitree.i18n.message import Message
from minitree.limits import LIMITS
from minitree.pruning.cost_complexity import CostComplexity
from minitree.pruning.fisher import Fisher
from minitree.pruning.pessimistic import Pessimistic
from minitree.pruning.pruner import Pruner
from minitree.pruning.reduced_error import ReducedError
from minitree.training.option import (
    BOOLEAN,
    INTEGER_NOUN,
    NON_NEGATIVE,
    Constraint,
    Option,
    format_flag,
    require_integer,
    require_one_of,
)
from minitree.training.plugins import CustomCriterion, CustomPruner, CustomSplitter
from minitree.training.presets import METHODS, PRUNERS, SPLITS, THRESHOLDS, get_preset

type CriterionLike = str | Method | Criterion | ScoreFunction
type PrunerLike = str | Pruner | Callable[..., object]
type ClassValues = str | Mapping[Label, float]  # the name of a scheme, or a number for each class

NUMBERING_SCHEMES = ("size", "appearance", "labels")
CRITERION_SYNONYMS = {"entropy": "id3", "gain": "id3", "j48": "c45", "rpart": "cart"}
ENSEMBLES = ("bagging", "forest", "adaboost", "boosting")
ENSEMBLE_OPTIONS = ("ensemble", "trees", "rate")
RANDOMIZED_OPTIONS = (
    "max_features",
    *ENSEMBLE_OPTIONS,
)  # a hand-computed answer cannot reproduce their results
MAX_TREES = LIMITS["trees in an ensemble"]
CUSTOM_PART_HELP = "or your own as FILE.py:NAME"

DEFAULT_SEED = 1

# The options that set the fields of each pruner.
PRUNER_OPTIONS: dict[type[Pruner], tuple[str, ...]] = {
    Pessimistic: ("confidence",),
    Fisher: ("p_value",),
    ReducedError: ("keep_ties",),
    CostComplexity: ("cp", "max_leaves"),
}
PRUNER_BY_OPTION = {
    name: pruner_class for pruner_class, names in PRUNER_OPTIONS.items() for name in names
}


def _define_option(
    constraint: Constraint, metavar: str, help: str, parse: Callable[[str], Any] = str
) -> Any:
    """Return a field of `Options` that defaults to None and holds its constraint and help."""
    return field(default=None, metadata={"option": Option(constraint, metavar, help, parse)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of one fit. None means unspecified, which keeps the method's own setting.

    Input goes through `from_keywords`, which validates it. The command-line flags and the
    estimators' parameters are generated from these fields.
    """

    regression: bool | None = _define_option(BOOLEAN, "", "predict the target as a number")
    splits: str | Splitter | None = _define_option(
        require_one_of(*SPLITS, allow_custom=True),
        "HOW",
        f"of a categorical column: {', '.join(SPLITS)}, {CUSTOM_PART_HELP}",
    )
    thresholds: str | Splitter | None = _define_option(
        require_one_of(*THRESHOLDS, allow_custom=True),
        "HOW",
        f"of a numeric one: {', '.join(THRESHOLDS)}, {CUSTOM_PART_HELP}",
    )
    alpha: float | None = _define_option(
        (lambda x: -inf < x < inf, "a number"),
        "A",
        "split only if the score is above A (default: 0.8 for anova2 and catanova, else 0)",
        float,
    )
    class_codes: ClassValues | None = _define_option(
        (
            lambda x: x in NUMBERING_SCHEMES or all(-inf < code < inf for code in x.values()),
            f"{', '.join(NUMBERING_SCHEMES)}, or a number for each class",
        ),
        "HOW",
        "anova1, anova2: number the classes by size (the default), by appearance (as the paper "
        "does), by their labels, or as LABEL=NUMBER,...",
    )
    max_depth: int | None = _define_option(
        require_integer(0), "N", "at most N tests from the root to a leaf", int
    )
    min_leaf: float | None = _define_option(
        NON_NEGATIVE,
        "N",
        "a split needs two branches of N rows (default: 2 for c45 and ccp, else 1)",
        float,
    )
    max_features: int | None = _define_option(
        require_integer(1),
        "K",
        "each node sees K random columns (default: all, except in a forest)",
        int,
    )
    prune: PrunerLike | None = _define_option(
        require_one_of(*PRUNERS, allow_custom=True),
        "METHOD",
        f"{', '.join(PRUNERS)}, {CUSTOM_PART_HELP}",
    )
    confidence: float | None = _define_option(
        (lambda x: 0 < x <= 0.5, "above 0 and at most 0.5"),
        "C",
        "pessimistic pruning: lower prunes more (default: 0.25)",
        float,
    )
    p_value: float | None = _define_option(
        (lambda x: 0 < x <= 1, "above 0 and at most 1"),
        "P",
        "Fisher pruning: lower prunes more (default: 0.01)",
        float,
    )
    keep_ties: bool | None = _define_option(
        BOOLEAN, "", "reduced-error pruning keeps a subtree that ties", bool
    )
    cp: float | None = _define_option(
        NON_NEGATIVE, "X", "cost-complexity pruning at rpart's cp, without CV", float
    )
    max_leaves: int | None = _define_option(
        require_integer(1),
        "N",
        "the same, to the largest tree of the weakest-link sequence with at most N leaves",
        int,
    )
    validation: EncodedDataset | None = _define_option(
        (lambda x: True, "rows with their classes"),
        "FILE",
        "the rows that guide reduced-error, early-stop or cost-complexity pruning",
    )
    smoothing: bool | None = _define_option(
        BOOLEAN, "", "Laplace-smooth the probabilities (on for ccp and hellinger)"
    )
    missing: str | None = _define_option(
        require_one_of("fractional", "value"),
        "HOW",
        "fractional (the default) shares a row among the branches; value (the default in an "
        "ensemble) makes a category",
    )
    class_weight: ClassValues | None = _define_option(
        (
            lambda x: x == "balanced" or all(0 <= weight < inf for weight in x.values()),
            "balanced, or a weight of 0 or more for each class",
        ),
        "balanced",
        "give every class the same total weight; or LABEL=WEIGHT,...",
    )
    duplicates: str | None = _define_option(
        require_one_of("together", "spread"),
        "HOW",
        "hold equal rows out together, or spread them like any others (default: estimated)",
    )
    engine: str | None = _define_option(
        require_one_of("fast", "plain"),
        "NAME",
        "fast (the default) or plain, which gives the same tree",
    )
    bins: Mapping[Any, int] | None = _define_option(
        (lambda x: isinstance(x, Mapping), "a number of bins for each column"),
        "COL=N,...",
        "cut these into N bins of equal width; the class too",
    )
    force: Mapping[int, str] | None = _define_option(
        (
            lambda x: all(n == index(n) and isinstance(text, str) for n, text in x.items()),
            "a split for each node's number",
        ),
        "N=COL",
        "at node N: COL, COL<=X, 'COL in {A, B}' or leaf; may be repeated",
    )
    ensemble: str | None = _define_option(
        require_one_of(*ENSEMBLES), "NAME", f"many trees: {', '.join(ENSEMBLES)}"
    )
    trees: int | None = _define_option(
        (
            lambda x: 1 <= x <= MAX_TREES and x == int(x),
            t"{INTEGER_NOUN} from 1 to {MAX_TREES:,}",
        ),
        "N",
        "how many (default: 100)",
        int,
    )
    rate: float | None = _define_option(
        (lambda x: 0 < x <= 1, "above 0 and at most 1"),
        "R",
        "boosting: the share of each tree's answer that is added (default: 0.1)",
        float,
    )
    language: str | None = _define_option(
        require_one_of("en", "zh"),
        "CODE",
        "of what a student reads: en (the default) or zh, Chinese",
    )
    seed: int | None = _define_option(
        (lambda x: x == int(x), INTEGER_NOUN), "S", "fixes all that is random (default: 1)", int
    )

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, object]) -> Self:
        """Return the options in `keywords`. Raise MinitreeError for a bad name or value."""
        return cls(**validate_options(keywords))

    def to_keywords(self) -> dict[str, Any]:
        """Return the specified options by name."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def override(self, other: Options) -> Self:
        """Return a copy in which the options specified in `other` replace these."""
        return replace(self, **other.to_keywords())

    def omit(self, *names: str) -> Self:
        """Return a copy in which the options `names` are unspecified."""
        cleared: dict[str, Any] = dict.fromkeys(names)
        return replace(self, **cleared)

    def find_specified(self, names: Iterable[str]) -> list[str]:
        """Return the option `names` that are specified, in the same order."""
        return [name for name in names if getattr(self, name) is not None]

    @property
    def is_default(self) -> bool:
        """Whether no option is specified, apart from `engine`, which does not affect the tree."""
        return self.to_keywords().keys() <= {"engine"}

    @property
    def random_seed(self) -> int:
        """The value of `seed`, or `DEFAULT_SEED` if it is unspecified."""
        return DEFAULT_SEED if self.seed is None else int(self.seed)


OPTIONS: dict[str, Option] = {entry.name: entry.metadata["option"] for entry in fields(Options)}
METHOD_OPTIONS = [
    name
    for name in OPTIONS
    if name in (*Method._fields, *PRUNER_BY_OPTION) and name != "regression"
]


def validate_options(options: Mapping[str, object]) -> dict[str, Any]:
    """Return the `options` that are not None. Raise MinitreeError for a bad name or value."""
    for option, value in options.items():
        if option not in OPTIONS:
            raise make_unknown_name_error("option", option, OPTIONS)
        is_valid, expected = OPTIONS[option].constraint
        try:
            if value is None or is_valid(value):
                continue
        except TypeError, AttributeError, ValueError, OverflowError:
            pass
        raise MinitreeError(
            t"{Parameter(option)} must be {expected}, {ByInterface('got', 'not')} {value!r}"
        )
    return {option: value for option, value in options.items() if value is not None}


def find_method(criterion: CriterionLike | None, prefer_cart: object = False) -> Method:
    """Return the method for `criterion`: a preset's name, a `Method` or a custom criterion.

    If `criterion` is None, return C4.5, or CART if `prefer_cart` is true.
    """
    if criterion is None:
        criterion = "cart" if prefer_cart else "c45"
    if not isinstance(criterion, str):
        return _create_custom_method(criterion)
    if (key := criterion.lower().replace(".", "").replace("_", "-")) not in METHODS:
        raise _create_unknown_criterion_error(criterion, key)
    return get_preset(key)


def override_method_parts(method: Method, options: Options) -> Method:
    """Return `method` with the parts that `options` specifies replaced."""
    changes = {
        name: getattr(options, name)
        for name in options.find_specified(METHOD_OPTIONS)
        if name not in PRUNER_BY_OPTION
    }
    for name, built_in_splitters in ("splits", SPLITS), ("thresholds", THRESHOLDS):
        if part := changes.get(name):
            changes[name] = (
                built_in_splitters[part] if isinstance(part, str) else CustomSplitter(part)
            )
    if method.prune or options.find_specified(("prune", *PRUNER_BY_OPTION)):
        changes["prune"] = _resolve_pruner(method.prune, options)
    return method._replace(**changes)


def restore_pruner(settings: Mapping[str, Any]) -> Pruner | None:
    """Rebuild the pruner that a model's `settings` record. A custom pruner has only its name."""
    pruner_class = PRUNERS.get(settings["prune"], Pruner)
    if pruner_class is Pruner:
        return _SavedCustomPruner(settings["prune"])
    if pruner_class is None:
        return None
    return pruner_class(
        **{
            name: value
            for name, value in settings.items()
            if PRUNER_BY_OPTION.get(name) is pruner_class
        }
    )


def get_pruner_settings(pruner: Pruner) -> dict[str, float]:
    """Return the fields of a built-in `pruner` that are set, each as its option's type."""
    values = {name: getattr(pruner, name) for name in PRUNER_OPTIONS.get(type(pruner), ())}
    return {name: OPTIONS[name].parse(value) for name, value in values.items() if value is not None}


def resolve_method(criterion: CriterionLike | None, options: Options) -> Method:
    """Return the method that a fit with `criterion` and `options` uses."""
    method = find_method(criterion, prefer_cart=bool(options.regression or options.ensemble))
    if options.find_specified(METHOD_OPTIONS):
        method = override_method_parts(method, options)
    return _convert_to_regression(method, options) if options.regression else method


def method(
    like: CriterionLike,
    *,
    name: str | None = None,
    criterion: CriterionLike | None = None,
    **keywords: Any,
) -> Method:
    """Return the method `like` with some parts replaced, for use with `fit` or `compare`.

    The other parts are kept, so the method in this example still compares only the columns
    of at least average gain.

    >>> custom = method("c45", name="c45-gini", criterion="gini", prune="fisher")
    >>> custom.name, custom.min_leaf, custom.prune.NAME
    ('c45-gini', 2, 'fisher')
    """
    options = Options.from_keywords(keywords)
    if non_method_options := [
        option for option in options.to_keywords() if option not in METHOD_OPTIONS
    ]:
        raise MinitreeError(
            f"{non_method_options[0]} is no part of a method; give it to fit or compare"
        )
    result = find_method(like)
    if criterion is not None:
        result = _replace_criterion(result, criterion)
    result = override_method_parts(result, options)
    validate_options_are_used(result, options)
    return result._replace(name=str(name) if name else result.name)


def validate_options_are_used(method: Method, options: Options) -> None:
    """Raise MinitreeError if `options` specifies an option that `method` does not use."""
    if not (unused_options := _find_unused_option_names(method, options)):
        return
    option = unused_options[0]
    python_requirement, _ = _describe_requirement(option)
    raise MinitreeError(
        ByInterface(
            f"{option} has no effect here; it requires {python_requirement}",
            _describe_unused_option(option),
        )
    )


def find_unused_options(method: Method, options: Options) -> list[str]:
    """Return a note for each option that `options` specifies and that `method` does not use."""
    return list(map(_describe_unused_option, _find_unused_option_names(method, options)))


def _find_unused_option_names(method: Method, options: Options) -> list[str]:
    """Return the name of each option that `options` specifies and that `method` does not use."""
    is_used_by_option = {
        "class_codes": method.coded,
        **{
            name: type(method.prune) is pruner_class
            for name, pruner_class in PRUNER_BY_OPTION.items()
        },
        "trees": options.ensemble is not None,
        "rate": options.ensemble == "boosting",
        "validation": bool(method.prune and method.prune.uses_held_out_rows),
    }
    return [
        option
        for option, is_used in is_used_by_option.items()
        if getattr(options, option) is not None and not is_used
    ]


def _describe_unused_option(option: str) -> str:
    """Return the note that `option` has no effect."""
    _, requirement = _describe_requirement(option)
    return Message(t"{format_flag(option)} has no effect here; it belongs to {requirement}.")


def _describe_requirement(option: str) -> tuple[str, str]:
    """Return what `option` needs to take effect, worded for Python and for the command line."""
    match option:
        case "class_codes":
            return (
                "anova1, anova2 or a custom criterion",
                Message("anova1, anova2 and your own criteria"),
            )
        case "trees":
            return "ensemble", "--ensemble"
        case "rate":
            return "ensemble='boosting'", "--ensemble boosting"
        case "validation":
            return (
                "prune='reduced-error', 'early-stop', or 'cost-complexity' without cp or "
                "max_leaves",
                Message(
                    "--prune reduced-error or early-stop, or to cost-complexity pruning with no "
                    "size given"
                ),
            )
    pruner_name = PRUNER_BY_OPTION[option].NAME
    return f"prune={pruner_name!r}", f"--prune {pruner_name}"


def _create_custom_method(criterion: Method | Criterion | ScoreFunction) -> Method:
    """Return the method for a custom `criterion`. A criterion alone gets ID3's other parts."""
    if not isinstance(criterion, Method):
        custom_method = _replace_criterion(get_preset("id3"), criterion)
        return custom_method._replace(title=Message(t"your own criterion {custom_method.name}"))
    if isinstance(criterion.criterion, ModuleType | CustomCriterion):
        return criterion
    return criterion._replace(criterion=CustomCriterion(criterion.criterion))


def _create_unknown_criterion_error(name: str, key: str) -> MinitreeError:
    """Return the error for the unknown criterion `name`, whose normalized form is `key`."""
    if key in ENSEMBLES:
        return MinitreeError(
            t"{name!r} is no criterion; use a criterion with {Parameter('ensemble', key)}"
        )
    if key in CRITERION_SYNONYMS or "," in key:
        compare_hint = ByInterface("compare()", "minitree compare FILE --criteria")
        hint = CRITERION_SYNONYMS.get(key, t"{compare_hint} to run several")
        return MinitreeError(t"unknown criterion {name!r}; use {hint}")
    return make_unknown_name_error("criterion", name, METHODS)


def _resolve_pruner(base_pruner: Pruner | None, options: Options) -> Pruner | None:
    """Return the pruner that `options` names or implies, or else `base_pruner`.

    A built-in pruner takes its settings from `options`.
    """
    requested = options.prune
    if requested is None and options.find_specified(PRUNER_OPTIONS[CostComplexity]):
        requested = CostComplexity.NAME
    if isinstance(requested, Pruner):
        base_pruner = requested
        requested = None
    elif not isinstance(requested, str | None):
        return CustomPruner(requested)
    pruner_class = PRUNERS[requested] if requested else type(base_pruner)
    settings = {
        name: getattr(options, name)
        for name in options.find_specified(PRUNER_BY_OPTION)
        if PRUNER_BY_OPTION[name] is pruner_class
    }
    if type(base_pruner) is pruner_class and not settings:
        return base_pruner
    return pruner_class(**settings) if pruner_class else None


def _convert_to_regression(method: Method, options: Options) -> Method:
    """Return `method` with its criterion for a numeric target.

    Raise MinitreeError if `method` or `options` requires classes.
    """
    if not method.regression:
        regression_methods = ", ".join(name for name in METHODS if get_preset(name).regression)
        raise MinitreeError(
            t"{method.name} cannot grow a regression tree for a target of numbers; use one of "
            t"{regression_methods}, or make classes of the target with {Parameter('bins')} or "
            t"{Parameter('categorical')}"
        )
    pruner_name = method.prune.NAME if method.prune else ""
    classification_only = {
        Parameter("prune", pruner_name): bool(method.prune and method.prune.NEEDS_CLASSES),
        Parameter("thresholds", "c45"): method.thresholds.NAME == "c45",
        Parameter("like", flag="--like that method"): bool(method.selection or method.collapse),
        Parameter("smoothing"): method.smoothing,
        Parameter("class_weight"): options.class_weight is not None,
        Parameter("class_codes"): options.class_codes is not None,
    }
    for option, is_used in classification_only.items():
        if is_used:
            raise MinitreeError(t"{option} needs classes, and a regression tree has none; drop it")
    title = method.regression_title or method.title
    return method._replace(title=title, criterion=method.regression, coded=False, tie=0)


def _replace_criterion(method: Method, criterion: CriterionLike) -> Method:
    """Return `method` with `criterion` as its score, and any custom shortlist that it defines."""
    method = method._replace(regression_title="")
    if isinstance(criterion, str | Method):
        other = find_method(criterion)
        title = Message(t"{method.name} with the score of {other.name}")
        changes = {part: getattr(other, part) for part in ("criterion", "coded", "regression")}
        return method._replace(
            name=Message(t"{other.name} like {method.name}"), title=title, **changes
        )
    custom = CustomCriterion(criterion)
    return method._replace(
        name=custom.NAME,
        title=Message(t"{method.name} with your own criterion {custom.NAME}"),
        criterion=custom,
        selection=custom if hasattr(custom, "shortlist") else method.selection,
        coded=True,
        regression=None,
    )


@dataclass(repr=False)
class _SavedCustomPruner(Pruner):
    """A custom pruner as a saved model records it: by name only."""

    NAME: str
