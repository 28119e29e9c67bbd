"""Adapters for a custom criterion, splitter or pruner: a function, object, class or module."""

import copyreg
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from math import inf, isfinite, isnan
from operator import attrgetter
from types import ModuleType
from typing import Any

from minitree.core.method import SplitEvaluator
from minitree.core.node import Node, iter_preorder
from minitree.core.split import Candidate, Histogram, Split
from minitree.core.table import Table, sum_counts
from minitree.core.ties import argmax_first
from minitree.data.attribute import Attribute, Label
from minitree.errors import MinitreeError
from minitree.pruning.pruner import Context, Pruner


class _CustomPart:
    """Wraps `source`, and forwards unknown attributes to it.

    `function` is the method `method_name` of `source`, or else `source` itself. `kind` and
    `signature` describe the part in error messages.
    """

    def __init__(self, source: Any, kind: str, method_name: str, signature: str) -> None:
        unwrapped = getattr(source, "func", source)  # a `partial` has no `__name__`
        self.NAME: str = getattr(unwrapped, "__name__", type(unwrapped).__name__)
        is_container = hasattr(source, "__len__") and hasattr(source, "__getitem__")
        if (
            is_container
            and not callable(source)
            and not callable(getattr(source, method_name, None))
        ):
            raise MinitreeError(
                f"a {self.NAME} is no {kind}; fit takes one table and target=NAME, "
                "and TreeClassifier takes X and y"
            )
        self.source = source() if isinstance(source, type) else source
        self.function = getattr(self.source, method_name, self.source)
        if not callable(self.function):
            raise MinitreeError(
                f"{kind} {self.NAME} cannot be called; give a name, a function of "
                f"({signature}), or an object with a {method_name}({signature}) method"
            )

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.source,)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.source, name)

    @property
    def parameters(self) -> dict[str, Label]:
        """The part's parameters, converted to values that JSON can store."""
        parameters = getattr(self.source, "parameters", getattr(self.source, "keywords", {}))
        if not isinstance(parameters, Mapping):
            raise MinitreeError(f"{self.NAME}: `parameters` must be a dict")
        return {
            str(name): value if isinstance(value, int | float) and isfinite(value) else str(value)
            for name, value in parameters.items()
        }


class CustomCriterion(_CustomPart):
    """Adapts a custom criterion to the `Criterion` protocol."""

    def __init__(self, source: object) -> None:
        super().__init__(source, "criterion", "score", "table")

    def score(self, table: Table) -> float:
        """Return the custom score of `table`. Raise MinitreeError if it is not a number."""
        score = self.function(table)
        if not hasattr(score, "__float__") or isnan(score):
            raise MinitreeError(
                f"criterion {self.NAME} gave {score!r} for {table!r:.100}; it must return a number"
            )
        return float(score)

    def start_tree(self, counts: dict[Label, float]) -> CustomCriterion:
        """Call the optional `start` hook with the root's `counts`; return the criterion to use."""
        replacement = self.source.start(counts) if hasattr(self.source, "start") else None
        return self if replacement is None else CustomCriterion(replacement)


class CustomSplitter(_CustomPart):
    """Adapts a custom splitter, which only lists splits, to the `Splitter` protocol."""

    def __init__(self, source: object) -> None:
        super().__init__(source, "splitter", "splits", "values, column, attribute")

    def splits(self, values: Sequence[float], column: int, attribute: Attribute) -> list[Split]:
        """Return the custom splits of `values` as plain data, so the tree needs no custom code."""
        from minitree.splitters.listed import tabulate_custom_split

        custom_splits = self.function(values, column, attribute)
        try:
            if not isinstance(custom_splits, Iterable) or hasattr(custom_splits, "branch"):
                raise MinitreeError("it must return a list of splits")
            return [tabulate_custom_split(split, values, attribute) for split in custom_splits]
        except MinitreeError as error:
            raise MinitreeError(t"splitter {self.NAME}: {error}; see the manual") from None

    def enumerate_splits(
        self, histogram: Histogram, engine: SplitEvaluator
    ) -> list[Candidate | None]:
        """Return a candidate for each custom split of `histogram`; None if it is disallowed."""
        # as a plain histogram
        histogram = Histogram(*(getattr(histogram, field) for field in Histogram._fields))
        splits = self.splits(
            histogram.values, histogram.column, engine.data.attributes[histogram.column]
        )
        return [evaluate_arbitrary_split(split, histogram, engine, len(splits)) for split in splits]

    def find_best_split(self, histogram: Histogram, engine: SplitEvaluator) -> Candidate | None:
        """Return the best allowed custom split of `histogram`, if there is one."""
        candidates = filter(None, self.enumerate_splits(histogram, engine))
        return argmax_first(candidates, attrgetter("score"), engine.method.tie, min_score=-inf)


class CustomPruner(_CustomPart, Pruner):
    """Adapts a custom pruner to the `Pruner` interface."""

    def __init__(self, source: object) -> None:
        super().__init__(source, "pruner", "prune", "root, context")
        for name in "ORDER", "LEGEND", "NEEDS_VALIDATION":
            setattr(self, name, getattr(self.source, name, getattr(Pruner, name)))

    @property
    def uses_held_out_rows(self) -> bool:
        return True

    def prune(self, root: Node, context: Context) -> None:
        """Run the custom pruner on `root`. Raise MinitreeError unless it prunes in place."""
        result = self.function(root, context)
        is_inconsistent = any(
            bool(node.split) != bool(node.children) for node, _ in iter_preorder(root)
        )
        if is_inconsistent or not (result is None or result is root):
            raise MinitreeError(
                f"pruner {self.NAME} must change the tree in place, with node.make_leaf(), "
                "and return nothing"
            )


def _reduce_module(module: ModuleType) -> tuple[Callable[[str], ModuleType], tuple[str]]:
    """Pickle and copy an imported `module` by name, as Python does with functions and classes."""
    if sys.modules.get(module.__name__) is not module:
        raise TypeError(f"cannot pickle module {module.__name__!r}: it is not in sys.modules")
    return import_module, (module.__name__,)


# A part may be a module. scikit-learn deep-copies the values of a parameter grid before any
# estimator receives them, so the reducer has to be registered for the module type itself.
copyreg.pickle(ModuleType, _reduce_module)


def evaluate_arbitrary_split(
    split: Split, histogram: Histogram, engine: SplitEvaluator, split_count: int = 1
) -> Candidate | None:
    """Return `split` as a candidate, or None if it is disallowed.

    The branch counts come from `split.branch` and `histogram`, so any type of split works.
    """
    branch_counts = [
        sum_counts(
            counts
            for value, counts in zip(histogram.values, histogram.counts)
            if split.branch(value) == branch
        )
        for branch in range(split.branches)
    ]
    return engine.evaluate_split(split, histogram, list(filter(None, branch_counts)), split_count)
