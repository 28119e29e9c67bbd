"""The types of the public functions' keyword arguments. `fit` documents their meanings."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from minitree.core.method import Splitter
from minitree.errors import make_unknown_name_error
from minitree.training.options import ClassValues, PrunerLike


class MethodKeywords(TypedDict, total=False):
    """The options that replace a part of a method."""

    splits: str | Splitter | None
    thresholds: str | Splitter | None
    alpha: float | None
    max_depth: int | None
    min_leaf: float | None
    prune: PrunerLike | None
    confidence: float | None
    p_value: float | None
    keep_ties: bool | None
    cp: float | None
    max_leaves: int | None
    smoothing: bool | None
    missing: str | None


class TreeKeywords(MethodKeywords, total=False):
    """The options of a single tree, except `seed`."""

    regression: bool | None
    class_codes: ClassValues | None
    max_features: int | None
    validation: Any
    class_weight: ClassValues | None
    duplicates: str | None
    engine: str | None
    bins: Mapping[Any, int] | None
    force: Mapping[int, str] | None
    language: str | None


class CommonFitKeywords(TreeKeywords, total=False):
    """All options except `ensemble`, on which the return type of `fit` depends."""

    trees: int | None
    rate: float | None
    seed: int | None


class FitKeywords(CommonFitKeywords, total=False):
    """All options: one key for each field of `Options`."""

    ensemble: str | None


class ReadingKeywords(TypedDict, total=False):
    """The options of `read` that apply to a file of test rows."""

    encoding: str | None
    delimiter: str | None
    header: bool | None
    decimal: str | None
    na: Iterable[object] | None
    counts: str | int | None
    weights: str | int | None


def validate_reading_keywords(keywords: Mapping[str, object]) -> None:
    """Raise MinitreeError if `keywords` has a name that is not in `ReadingKeywords`."""
    for name in keywords:
        if name not in ReadingKeywords.__optional_keys__:
            raise make_unknown_name_error("option", name, sorted(ReadingKeywords.__optional_keys__))
