"""The built-in methods, splitters and pruners, by name."""

from minitree.core import multiway
from minitree.core.criterion import Criterion
from minitree.core.method import Method, Splitter
from minitree.criteria import (
    anova1,
    anova1_regression,
    anova2,
    anova2_regression,
    c45,
    catanova,
    ccp,
    ccp_gini,
    chi2,
    contribution,
    distance,
    error,
    gain_ratio,
    gini,
    hellinger,
    id3,
    mdl,
)
from minitree.i18n.message import Message
from minitree.pruning.cost_complexity import CostComplexity
from minitree.pruning.early_stop import EarlyStop
from minitree.pruning.fisher import Fisher
from minitree.pruning.pessimistic import Pessimistic
from minitree.pruning.pruner import Pruner
from minitree.pruning.reduced_error import ReducedError
from minitree.splitters import c45_threshold, one_vs_rest, subset, threshold


def _define_method(name: str, title: str, criterion: Criterion) -> Method:
    """Return a method that uses `criterion` with ID3's splits, and does not prune."""
    return Method(name, title, criterion, splits=multiway, thresholds=threshold)


_C45 = Method(
    "c45",
    Message("C4.5, as Weka's J48"),
    criterion=c45,
    splits=multiway,
    thresholds=c45_threshold,
    selection=c45,
    min_leaf=2,
    tie=c45.TIE_TOLERANCE,
    collapse=True,
    prune=Pessimistic(),
)
_CART = Method(
    "cart",
    Message("CART, binary splits by Gini gain"),
    criterion=gini,
    splits=subset,
    thresholds=threshold,
    prune=CostComplexity(),
    regression=anova1_regression,
    regression_title=Message("CART, binary splits by squared error"),
)
_ANOVA1 = Method(
    "anova1",
    Message("ANOVA 1.0, sum of squares between branches"),
    criterion=anova1,
    splits=multiway,
    thresholds=threshold,
    coded=True,
    regression=anova1_regression,
)
_ANOVA2 = Method(
    "anova2",
    Message("ANOVA 2.0, sum-of-squares ratio"),
    criterion=anova2,
    splits=multiway,
    thresholds=threshold,
    alpha=0.8,
    coded=True,
    regression=anova2_regression,
)
_CONTRIBUTION = Method(
    "contribution",
    Message("contribution-factor ID3, reconstructed"),
    criterion=contribution,
    splits=multiway,
    thresholds=threshold,
    selection=contribution,
)
_CCPDT = Method(
    "ccp",
    Message("CCPDT, reconstructed"),
    criterion=ccp,
    splits=multiway,
    thresholds=threshold,
    selection=ccp,
    min_leaf=2,
    prune=Fisher(),
    smoothing=True,
)

METHODS = {
    method.name: method
    for method in (
        _C45,
        _CART,
        _define_method("id3", Message("ID3, information gain"), id3),
        _ANOVA1,
        _ANOVA2,
        _define_method("catanova", Message("ANOVA 2.0 without class codes"), catanova)._replace(
            alpha=0.8
        ),
        _CONTRIBUTION,
        _CCPDT,
        _CCPDT._replace(
            name="ccp-gini", title=Message("CCPDT with Gini, reconstructed"), criterion=ccp_gini
        ),
        _define_method("hellinger", Message("Hellinger distance"), hellinger)._replace(
            smoothing=True
        ),
        _define_method("gini", Message("Gini gain"), gini),
        _define_method("gain-ratio", Message("gain ratio, without C4.5's other rules"), gain_ratio),
        _define_method("error", Message("classification error"), error),
        _define_method("chi2", Message("chi-squared p-value"), chi2),
        _define_method("mdl", Message("Kononenko's minimum description length"), mdl),
        _define_method("distance", Message("López de Mántaras's distance"), distance),
    )
}
CRITERIA = tuple(METHODS)
_PRESET_TITLES = {
    title: title for method in METHODS.values() for title in (method.title, method.regression_title)
}

SPLITS: dict[str, Splitter] = {
    splitter.NAME: splitter for splitter in (multiway, subset, one_vs_rest)
}
THRESHOLDS: dict[str, Splitter] = {
    splitter.NAME: splitter for splitter in (threshold, c45_threshold)
}
PRUNERS: dict[str, type[Pruner] | None] = {"none": None} | {
    pruner_class.NAME: pruner_class
    for pruner_class in (Pessimistic, Fisher, ReducedError, EarlyStop, CostComplexity)
}


def get_preset(name: str) -> Method:
    """Return the built-in method called `name`."""
    return METHODS[name]


def restore_title(title: str) -> str:
    """Return `title` as a message if it is a preset's. A saved model has only the English text."""
    return _PRESET_TITLES.get(title, title)
