"""The entries of a comparison: their names, criteria and options, and how reports list them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from minitree.core.method import Method
from minitree.data.dataset import EncodedDataset, find_column
from minitree.errors import ByInterface, MinitreeError, Parameter
from minitree.training.option import iter_flag_arguments
from minitree.training.options import (
    PRUNER_BY_OPTION,
    PRUNER_OPTIONS,
    CriterionLike,
    Options,
    find_method,
    find_unused_options,
    override_method_parts,
    resolve_method,
    validate_options,
)
from minitree.training.presets import METHODS, get_preset

# These options refer to the columns or classes of one dataset.
DATASET_OPTIONS = ("bins", "class_codes", "class_weight", "validation")
# These options determine the task and the folds, so they must be equal for all entries.
_GLOBAL_OPTIONS = ("regression", "seed")


class EntrySpec(NamedTuple):
    """The criterion and options of one entry in a comparison."""

    criterion: CriterionLike | None
    options: Options  # these override the shared options of the comparison

    def resolve_options(self, shared_options: Options) -> Options:
        """Return the entry's options merged into `shared_options`, validated for its method."""
        options = merge_options(shared_options, self.options)
        resolve_method(self.criterion, options)
        return options

    def build_settings(
        self, fitted_settings: Mapping[str, Any], shared_options: Options
    ) -> dict[str, Any]:
        """Return `fitted_settings`, with the data-dependent ones as the caller specified them."""
        options = merge_options(shared_options, self.options)
        settings = {
            name: value
            for name, value in fitted_settings.items()
            if name not in (*DATASET_OPTIONS, "class_numbering")
        }
        used_names = [name for name in DATASET_OPTIONS if name in fitted_settings or name == "bins"]
        specified_names = options.find_specified(used_names)
        settings |= serialize_options({name: getattr(options, name) for name in specified_names})
        method = override_method_parts(find_method(self.criterion), options)
        for component in "splits", "thresholds", "prune":
            if argument := getattr(getattr(method, component), "ARGUMENT", None):
                settings[component] = argument
        if notes := find_unused_options(method, self.options):
            settings["notes"] = notes
        return settings


def build_entry_specs(criteria: object, regression: bool) -> dict[str, EntrySpec]:
    """Return an `EntrySpec` for each of `criteria`, keyed by a unique name.

    `criteria` is one criterion, a list, or a mapping from names. Each item may be a pair of a
    criterion and its options. None selects every built-in method that supports the task.
    """
    if criteria is None:
        criteria = [name for name in METHODS if get_preset(name).regression or not regression]
    if isinstance(criteria, str | Method) or not isinstance(criteria, Iterable):
        criteria = [criteria]
    specs = []
    for name, criterion, keywords in iter_named_items(criteria):
        keywords = validate_options(keywords)  # the default name lists them in the caller's order
        if global_names := [option for option in _GLOBAL_OPTIONS if option in keywords]:
            raise MinitreeError(
                t"{Parameter(global_names[0])} holds for all entries; give it to compare"
            )
        if "force" in keywords:
            raise MinitreeError(
                t"{Parameter('force')} names the nodes of one tree; drop it to compare"
            )
        method = find_method(criterion, regression or keywords.get("ensemble"))
        default_name = " ".join([method.name, *format_option_flags(serialize_options(keywords))])
        specs.append((name, default_name, EntrySpec(criterion or method, Options(**keywords))))
    if not specs:
        raise MinitreeError(t"{Parameter('criteria')} is empty; name at least one")
    return assign_unique_names(specs)


def reject_target_bins(specs: Mapping[str, EntrySpec], data: EncodedDataset) -> None:
    """Raise MinitreeError if one of `specs` bins the target of `data`.

    This must precede the preparation of `data`, whose error would ask for those same bins.
    """
    header = data.header
    target_name = data.target.attribute.name
    for name, spec in specs.items():
        with prefix_errors(name):
            binned_columns = spec.options.bins or ()
            if any(header[find_column(key, header)] == target_name for key in binned_columns):
                hint = ByInterface(
                    f"pass the bins of {target_name!r} to compare, not in an entry's options",
                    f"give the --bins of {target_name!r} once for all, "
                    "outside the quotes of --entry",
                )
                raise MinitreeError(t"all entries must predict the same classes; {hint}")


def iter_named_items(items: Iterable[Any]) -> Iterator[tuple[str | None, Any, dict[str, Any]]]:
    """Yield the name (or None), the value and the keywords of each of `items`.

    `items` is a list or a mapping from names. The keyword "name" overrides the mapping's key.
    """
    named_items = items.items() if isinstance(items, Mapping) else ((None, item) for item in items)
    for name, item in named_items:
        value, keywords = item if is_options_pair(item) else (item, {})
        keywords = dict(keywords)
        name = keywords.pop("name", name)
        yield None if name is None else str(name), value, keywords


def is_options_pair(item: object) -> bool:
    """Return whether `item` is a plain tuple of a value and a mapping of options."""
    return type(item) is tuple and len(item) == 2 and isinstance(item[1], Mapping)


def assign_unique_names[Value](items: Iterable[tuple[str | None, str, Value]]) -> dict[str, Value]:
    """Return the values of `items`, which are (explicit name, default name, value), by name.

    A default name that is already in use gets the item's position as a suffix.
    """
    values_by_name: dict[str, Value] = {}
    for position, (explicit_name, default_name, value) in enumerate(items, 1):
        if default_name in values_by_name:
            default_name = f"{default_name} ({position})"
        name = explicit_name or default_name
        if name in values_by_name:
            raise MinitreeError(f"the name {name!r} is used twice; give each its own")
        values_by_name[name] = value
    return values_by_name


def merge_options(shared: Options, specific: Options) -> Options:
    """Return `shared` overridden by `specific`, with the bins of both.

    Any option of a pruner in `specific` replaces all of that pruner's options in `shared`.
    """
    replaced_names = [
        name
        for option in specific.find_specified(PRUNER_BY_OPTION)
        for name in PRUNER_OPTIONS[PRUNER_BY_OPTION[option]]
    ]
    options = shared.omit(*replaced_names).override(specific)
    if shared.bins and specific.bins is not None:
        return replace(options, bins={**shared.bins, **specific.bins})
    return options


def serialize_options(options: Mapping[str, object]) -> dict[str, Any]:
    """Return `options` with each value converted to a JSON value."""
    return {name: _serialize_value(value) for name, value in options.items()}


def format_option_flags(options: Mapping[str, object]) -> Iterator[str]:
    """Return the serialized `options` as command-line flags.

    >>> list(format_option_flags({"min_leaf": 2.0, "smoothing": False, "bins": {"age": 4}}))
    ['--min-leaf 2', '--no-smoothing', '--bins age=4']
    """
    abbreviated = {name: _drop_zero_fraction(value) for name, value in options.items()}
    if isinstance(path := options.get("validation"), str):
        abbreviated["validation"] = os.path.basename(path)
    return map(" ".join, iter_flag_arguments(abbreviated))


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Prefix `name` to a MinitreeError raised in the block, unless its message has `name`."""
    try:
        yield
    except MinitreeError as error:
        if not name or re.search(rf"(^|[ /\\]){re.escape(name)}[:,;]", str(error)):
            raise error from None
        raise MinitreeError(t"{name}: {error}") from None


def _serialize_value(value: object) -> object:
    """Return an option's `value` as a JSON value. A dataset or plugin is replaced by its name."""
    if isinstance(value, Mapping):
        return {str(key): _serialize_value(item) for key, item in value.items()}
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, EncodedDataset):
        return os.path.basename(value.name)  # a report may be shared, so omit the directory
    if hasattr(value, "__float__"):
        return float(value)
    name = getattr(value, "ARGUMENT", None) or getattr(value, "NAME", None)
    return name or getattr(value, "__name__", type(value).__name__)


def _drop_zero_fraction(value: object) -> object:
    """Return `value` with each float as text, so that 2.0 is displayed as 2."""
    if isinstance(value, Mapping):
        return {key: _drop_zero_fraction(item) for key, item in value.items()}
    return str(value).removesuffix(".0") if isinstance(value, float) else value
