"""The command-line options that several commands share: method, columns and file reading."""

import argparse
import os
import re
import sys
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from minitree.cli.parser import ArgumentAdder, Parser, create_pairs_parser, parse_names
from minitree.data.dataset import EncodedDataset
from minitree.io.files import read_dataset_file
from minitree.training.option import format_flag, validate_jobs
from minitree.training.options import (
    ENSEMBLE_OPTIONS,
    NUMBERING_SCHEMES,
    OPTIONS,
    CriterionLike,
    find_method,
    method,
    validate_options,
)

if TYPE_CHECKING:
    from minitree.cli.plugin_files import FilePlugin


READING_OPTIONS = ("encoding", "delimiter", "decimal", "header", "na")
COLUMN_OPTIONS = ("target", "ignore", "keep", "categorical", "numeric", "counts", "weights")
_PLUGIN_OPTIONS = ("prune", "splits", "thresholds")  # these accept FILE.py:NAME


def add_option(add: ArgumentAdder, name: str) -> None:
    """Register the flag of the option `name` of `fit`, by calling `add`."""
    _, metavar, help, parse_value = OPTIONS[name]
    keywords: dict[str, object] = {"metavar": metavar, "type": parse_value} if metavar else {}
    keywords |= _ARGUMENT_OVERRIDES.get(name, {})
    add(format_flag(name), default=None, help=help, **keywords)


def add_method_options(parser: Parser) -> None:
    """Add the options that override parts of the method to `parser`."""
    add = parser.add_shared_group("overriding parts of the method")
    add("--like", metavar="METHOD", help="take all but the score from this method")
    for name in OPTIONS:
        # The excluded options belong to other groups, in the commands that support them.
        if name not in ("bins", "force", "language", "seed", *ENSEMBLE_OPTIONS):
            add_option(add, name)


def add_ensemble_options(parser: Parser) -> ArgumentAdder:
    """Add the ensemble options to `parser`, and return the `add_argument` of their group."""
    add = parser.add_argument_group("ensembles").add_argument
    for name in ENSEMBLE_OPTIONS:
        add_option(add, name)
    return add


def add_output_options(add: ArgumentAdder, formats: Collection[str]) -> None:
    """Register --format, with the choices in `formats`, and --output, by calling `add`."""
    add("--format", choices=formats, metavar="NAME", help=f"{', '.join(formats)} (default: text)")
    add("--output", metavar="FILE", help="write there; the extension picks the format")


def add_fold_options(group: argparse._ArgumentGroup, default: int | None) -> None:
    """Add the cross-validation options to `group`, with `default` as the fold count."""
    default_suffix = f" (default: {default})" if default else ""
    group.add_argument(
        "--cv",
        metavar="K",
        type=int,
        default=default,
        help=f"stratified K-fold cross-validation{default_suffix}",
    )
    group.add_argument(
        "--repeats", metavar="R", type=int, default=1, help="repeat it R times with other folds"
    )
    add_option(group.add_argument, "seed")
    group.add_argument(
        "--jobs", metavar="N", type=int, help="the cores to use (default: all, for long work)"
    )


def convert_pair_lists(values: dict[str, Any]) -> dict[str, Any]:
    """Return `values` with each list of pairs, as argparse collects them, converted to a dict."""
    return {name: dict(x) if isinstance(x, list) else x for name, x in values.items()}


def read_method_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the validated keywords of `fit` in `arguments`. `validation` is still a path."""
    options = convert_pair_lists({name: getattr(arguments, name, None) for name in OPTIONS})
    for name in _PLUGIN_OPTIONS:
        if path := parse_plugin_path(options[name]):
            options[name] = _load_plugin(options[name], path, name)
    validate_options(options)  # report an invalid option before a large file is read
    return options


def get_method_paths(arguments: argparse.Namespace) -> list[str | None]:
    """Return the paths of the validation file and the plugin files; None for each unused one."""
    specifiers = (getattr(arguments, name, None) for name in ("criterion", *_PLUGIN_OPTIONS))
    return [arguments.validation, *map(parse_plugin_path, specifiers)]


def parse_plugin_path(specifier: str | None) -> str | None:
    """Return the path in a `specifier` of the form FILE.py or FILE.py:NAME, or else None."""
    match = re.fullmatch(r"(.+\.py)(:\w*)?", specifier or "", re.IGNORECASE)
    return match[1] if match else None


def load_criterion(specifier: str | None, like: str | None = None) -> CriterionLike | None:
    """Return the criterion for `specifier`, a name or FILE.py:NAME, within the method `like`."""
    criterion: CriterionLike | None = None
    if specifier and (path := parse_plugin_path(specifier)):
        criterion = _load_plugin(specifier, path, "criterion").to_criterion()
    elif specifier is not None:
        criterion = find_method(specifier).name
    return method(like, criterion=criterion) if like else criterion


def add_reading_options(parser: Parser) -> None:
    """Add the options for parsing a data file to `parser`."""
    add = parser.add_shared_group("reading a file")
    add("--encoding", metavar="NAME", help="such as gbk or cp1252 (default: UTF-8)")
    add(
        "--delimiter", metavar="CHAR", help="a character, tab or space (default: found in the file)"
    )
    add("--decimal", metavar="MARK", help="the decimal mark, . or , (default: found in the file)")
    add("--header", action="store_true", default=None, help="the first row names the columns")
    add(
        "--no-header",
        action="store_false",
        dest="header",
        help="it does not: they are col1, col2, ...",
    )
    add(
        "--na",
        metavar="WORD,...",
        type=parse_names,
        action="extend",
        help="what marks a missing cell, in place of ?, NA, null and the like",
    )


def add_column_options(parser: Parser) -> None:
    """Add the options that set the roles and types of columns to `parser`."""
    add = parser.add_argument_group("columns, by name or by position from 1").add_argument
    add("--target", metavar="COL", help="the class (default: the last column)")
    for option, help_text in {
        "--ignore": "leave these out",
        "--keep": "use these although they seem to name the rows",
        "--categorical": "read these as categories, exactly as they are written",
        "--numeric": "read these as numbers, and any words in them as missing",
    }.items():
        add(
            option, metavar="COL,...", type=parse_names, action="extend", default=[], help=help_text
        )
    add(
        "--ordered",
        metavar="COL=LOW,...,HIGH",
        type=_parse_order,
        action="append",
        default=[],
        help="the order of a column's values; may be repeated",
    )
    add("--counts", metavar="COL", help="repeat each row as many times as this column says")
    add("--weights", metavar="COL", help="weigh each row by this column, which may hold fractions")
    add_option(add, "bins")


def get_reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the keywords of `read` in `arguments` that apply to every file of a command."""
    values = vars(arguments)
    option_names = (*READING_OPTIONS, "counts", "weights")
    return {name: values[name] for name in option_names if name in values}


def read_input_dataset(arguments: argparse.Namespace) -> EncodedDataset:
    """Read `arguments.file` with the reading and column options in `arguments`."""
    options = {name: getattr(arguments, name) for name in (*READING_OPTIONS, *COLUMN_OPTIONS)}
    return read_dataset_file(arguments.file, ordered=dict(arguments.ordered), **options)


def get_job_count(arguments: argparse.Namespace) -> int:
    """Return the validated value of --jobs, or by default the number of usable cores."""
    if arguments.jobs is not None:
        return validate_jobs(arguments.jobs)
    if sys.platform == "emscripten":  # a browser cannot start processes
        return 1
    return os.process_cpu_count() or 1


def _load_plugin(specifier: str, path: str, kind: str) -> FilePlugin:
    """Load the plugin of this `kind` that `specifier` names in the file at `path`."""
    from minitree.cli.plugin_files import FilePlugin

    return FilePlugin(path, specifier[len(path) + 1 :], kind)


def _parse_order(text: str) -> tuple[str, list[str]]:
    """Parse COL=LOW,...,HIGH into the column name and its values."""
    column, *values = re.split("[=＝]", text, maxsplit=1)
    if not values:
        raise argparse.ArgumentTypeError(f"cannot read {text!r}; write it like size=low,mid,high")
    return column.strip(), parse_names(values[0])


def _parse_class_codes(text: str) -> str | list[tuple[str, float]]:
    """Parse the value of --class-codes: the name of a numbering, or LABEL=NUMBER pairs."""
    example = f"{', '.join(NUMBERING_SCHEMES)}, or low=0,mid=1,high=2"
    return text if text in NUMBERING_SCHEMES else create_pairs_parser(float, example)(text)


def _parse_class_weight(text: str) -> str | dict[str, float]:
    """Parse the value of --class-weight: "balanced", or LABEL=WEIGHT pairs."""
    return (
        text
        if text == "balanced"
        else dict(create_pairs_parser(float, "balanced, or yes=3,no=1")(text))
    )


def _parse_forced_split(text: str) -> tuple[int, str]:
    """Parse NODE=SPLIT into the node number and the text of the split. "root" is node 1."""
    node, _, split = text.partition("=")
    if not split or not (node.isdecimal() or node == "root"):
        raise argparse.ArgumentTypeError(
            f"cannot read {text!r}; write it like 1=outlook or '3=age<=30'"
        )
    node_number = 1 if node == "root" else int(node)
    return node_number, split


class _ExtendPairs(argparse.Action):
    """An action in which a list of pairs extends a previous list, and a string replaces it."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        previous_values = getattr(namespace, self.dest)
        if isinstance(previous_values, list) and isinstance(values, list):
            values = previous_values + values
        setattr(namespace, self.dest, values)


# The keywords of `add_argument` for the options whose value is not a single name or number.
_ARGUMENT_OVERRIDES: dict[str, dict[str, object]] = {
    "regression": {"action": "store_true"},
    "keep_ties": {"action": "store_true"},
    "smoothing": {"action": argparse.BooleanOptionalAction},
    "class_codes": {"type": _parse_class_codes, "action": _ExtendPairs},
    "class_weight": {"type": _parse_class_weight},
    "bins": {"type": create_pairs_parser(int, "age=8,hours=12"), "action": "extend"},
    "force": {"type": _parse_forced_split, "action": "append"},
}
