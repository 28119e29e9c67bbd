"""The contracts of a criterion and of a selection, with accessors for their optional members."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from minitree.core.split import Candidate
from minitree.core.table import Table
from minitree.data.attribute import Label
from minitree.data.dataset import EncodedDataset
from minitree.document.steps import Step
from minitree.i18n.message import Message


class Criterion(Protocol):
    """A module or object that scores a split. Only `score` is required.

    Each optional member is read by one function of this module:

        SYMBOL                   get_symbol
        LEGEND                   get_legend
        CHARGE                   get_penalty_legend
        steps(table)             get_steps_function
        CONVEX                   is_convex
        get_min_side_size(n, m)  get_side_size_rule
        parameters               get_parameters

    A custom criterion may also be a `Selection`, and may have `start(counts)`, which receives the
    root's class counts before each fit and may return the criterion to use.
    """

    def score(self, table: Table, /) -> float:
        """Return the score of `table`. Higher is better, and a split must exceed α."""


class Selection(Protocol):
    """A module or object that filters or rescores a node's candidates.

    Its optional members, `RULE` and `remarks(candidates, data)`, are read by
    `get_selection_legend` and `get_remarks`.
    """

    def shortlist(self, candidates: list[Candidate], data: EncodedDataset, /) -> list[Candidate]:
        """Return those of a node's `candidates` that may be selected, possibly rescored."""


# The argument is a `Table`, or a `RegressionTable` for a regression criterion.
type StepsFunction = Callable[[Any], Iterable[Step]]


def get_symbol(criterion: Criterion) -> str:
    """Return the symbol for the score of `criterion` in a worked solution."""
    symbol = getattr(criterion, "SYMBOL", Message("score"))
    return symbol if isinstance(symbol, str) else str(symbol)


def get_legend(criterion: Criterion) -> str:
    """Return the text that defines the symbols of `criterion`, or an empty string."""
    return getattr(criterion, "LEGEND", "")


def get_penalty_legend(criterion: Criterion) -> str:
    """Return the text that describes the search penalty of `criterion`, or an empty string."""
    return getattr(criterion, "CHARGE", "")


def get_steps_function(criterion: Criterion) -> StepsFunction | None:
    """Return the function of `criterion` that yields a score's arithmetic, if it has one."""
    return getattr(criterion, "steps", None)


def is_convex(criterion: Criterion) -> bool:
    """Return whether, for two classes, sorting the values finds the best subset by `criterion`."""
    return bool(getattr(criterion, "CONVEX", False))


def get_side_size_rule(criterion: Criterion) -> Callable[[float, int], float] | None:
    """Return the function of `criterion` from n rows and m classes to a side's minimum size."""
    return getattr(criterion, "get_min_side_size", None)


def get_parameters(component: object) -> Mapping[str, Label]:
    """Return the settings to save for `component`, a custom criterion, splitter or pruner."""
    return getattr(component, "parameters", {})


def get_selection_legend(selection: Selection | None) -> str:
    """Return the text that states the rule of `selection`, or an empty string."""
    return getattr(selection, "RULE", "")


def get_remarks(
    selection: Selection | None, candidates: list[Candidate], data: EncodedDataset
) -> Iterable[str | Step]:
    """Return the sentences and steps that explain the shortlist of `candidates`."""
    remarks = getattr(selection, "remarks", None)
    return remarks(candidates, data) if remarks and candidates else ()
