"""`minitree compare`: cross-validate several criteria on identical folds of one or more files."""

import shlex
from argparse import Namespace
from copy import copy
from typing import Any

from minitree.api.comparisons import compare
from minitree.cli.arguments import (
    add_column_options,
    add_ensemble_options,
    add_fold_options,
    add_method_options,
    add_option,
    add_output_options,
    add_reading_options,
    get_job_count,
    get_method_paths,
    get_reading_options,
    load_criterion,
    parse_plugin_path,
    read_input_dataset,
    read_method_options,
)
from minitree.cli.console import (
    ProgressLine,
    open_output,
    print_notices,
    resolve_output_format,
    validate_output_paths,
)
from minitree.cli.parser import Parser, parse_names
from minitree.data.dataset import EncodedDataset
from minitree.document.blocks import translate
from minitree.ensembles.fitting import DEFAULT_TREE_COUNT
from minitree.errors import MinitreeError
from minitree.evaluation.comparison import is_regression
from minitree.evaluation.cross_validation import CLASSIFICATION_SCORES, REGRESSION_SCORES
from minitree.evaluation.entries import build_entry_specs, merge_options, prefix_errors
from minitree.i18n.context import use_language
from minitree.i18n.message import Message
from minitree.io.inputs import load_validation_rows
from minitree.render.formats import STUDY_FORMATS
from minitree.training.options import OPTIONS, CriterionLike, Options
from minitree.training.workers import choose_process_count

_CELLS_PER_SECOND = 200_000  # rows × columns × fits; estimates the time of a comparison

_EXAMPLES = """examples:
  minitree compare iris
  minitree compare data.csv --criteria c45,ccp,mine.py:score --cv 2 --repeats 5 --output cv.html
  minitree compare iris --entry c45 --entry 'c45 --prune none --name unpruned'
  minitree compare a.csv b.csv --data 'c.csv --target churn' --score auc --output ranks.tex"""

type _Keywords = dict[str, Any]  # keywords of `fit`; those of an entry or a dataset include "name"
type _CriterionEntry = tuple[CriterionLike | None, _Keywords]
type _DatasetEntry = tuple[EncodedDataset, _Keywords]


class _CompareParser(Parser):
    """A parser that requires at least one file, and rejects options between the files."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        arguments, extra_arguments = super().parse_known_args(args, namespace)
        # `a.csv --target x b.csv --target y` would apply one target to both files.
        if extra_arguments:
            self.error(
                f"unexpected argument {extra_arguments[0]!r}; list the files together, "
                "or give one its own options with --data 'FILE OPTIONS'"
            )
        if not arguments.file and not arguments.data:
            self.error("the following arguments are required: FILE")
        return arguments, extra_arguments


def _create_parser() -> Parser:
    """Return the argument parser of `minitree compare`."""
    description = (
        "Cross-validate several criteria on the same folds. Over several files, rank them."
    )
    parser = _CompareParser("minitree compare FILE... [options]", description, _EXAMPLES)
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        nargs="*",
        help="CSV or ARFF, - for standard input, or a sample's name",
    )
    add(
        "--data",
        metavar="'FILE OPTIONS'",
        action="append",
        default=[],
        help="a file with its own --name, --target or other options for reading and columns; "
        "may be repeated",
    )
    add(
        "--criteria",
        metavar="NAME,...",
        type=parse_names,
        help="names, or your own as FILE.py:NAME (default: all that apply, or none with --entry)",
    )
    add(
        "--entry",
        metavar="'NAME OPTIONS'",
        action="append",
        default=[],
        help="a criterion with its own --name, --bins or parts of the method; may be repeated",
    )
    add(
        "--score",
        metavar="NAME",
        help=f"rank by {', '.join(CLASSIFICATION_SCORES)}; or {', '.join(REGRESSION_SCORES)} "
        "(default: the first)",
    )
    add("--against", metavar="NAME", help="test each entry against this one (default: the best)")
    add_output_options(add, STUDY_FORMATS)
    add_option(add, "language")
    add_ensemble_options(parser)
    add_fold_options(parser.add_argument_group("evaluation"), default=10)
    add_method_options(parser)
    add_column_options(parser)
    add_reading_options(parser)
    return parser


def run_command(argv: list[str]) -> None:
    """Run `minitree compare` with the arguments in `argv`."""
    arguments = _create_parser().parse(argv)
    entries = [_parse_entry(text) for text in arguments.entry]
    sources = [_create_source(path, arguments) for path in arguments.file]
    sources += [_parse_source(text, arguments) for text in arguments.data]
    is_study = len(sources) > 1
    format = resolve_output_format(arguments.format, arguments.output, STUDY_FORMATS)
    if format == "svg" and not is_study:
        raise MinitreeError("svg draws the ranks over several files; for one file use html")
    validate_output_paths(arguments.output, _collect_input_paths(arguments, entries, sources))
    options = _read_specified_options(arguments)
    criteria = _load_criteria(arguments, entries)  # report an error before a large file is read

    with ProgressLine() as status:
        datasets = [_read_dataset(source, is_study) for source in sources]
        regression = is_regression(
            [(data, _merge_keywords(options, keywords)) for data, keywords in datasets]
        )
        if arguments.criteria is None and not entries:
            specs = build_entry_specs(None, regression or arguments.ensemble == "boosting")
            criteria = [(load_criterion(name, arguments.like), {}) for name in specs]
        fit_count = len(criteria) * arguments.cv * arguments.repeats
        seconds = _estimate_seconds(datasets, criteria, options, fit_count)
        jobs = get_job_count(arguments)
        if arguments.jobs is None:
            jobs = choose_process_count(seconds, jobs)
        if not is_study:
            data, keywords = datasets[0]
            reading = get_reading_options(sources[0])
            data = data.replace(name=keywords.pop("name") or data.name)
            options = _merge_keywords(options, keywords).to_keywords()
            options = load_validation_rows(data, options, **reading)
            criteria = [
                (criterion, load_validation_rows(data, entry_keywords, **reading))
                for criterion, entry_keywords in criteria
            ]
        status.report_fits(0, fit_count * len(datasets))
        comparison = compare(
            datasets if is_study else data,
            criteria,
            folds=arguments.cv,
            repeats=arguments.repeats,
            score=arguments.score,
            against=arguments.against,
            jobs=jobs,
            progress=status.report_fits,
            **options,
        )
    if format in ("json", "csv", "svg") or arguments.output:
        notes = [
            Message(t"{data.name}: {note}") if is_study else note
            for data, _ in datasets
            for note in data.notes
        ]
        with use_language(arguments.language):
            print_notices(*map(translate, notes))
    with open_output(arguments.output) as file:
        file.write(comparison.export(format))


def _estimate_seconds(
    datasets: list[_DatasetEntry],
    criteria: list[_CriterionEntry],
    options: _Keywords,
    fit_count: int,
) -> float:
    """Estimate the time on one core for `fit_count` fits of each of `datasets`."""
    cell_count = sum(len(data) * len(data.columns) for data, _ in datasets)
    entry_options = [_merge_keywords(options, keywords) for _, keywords in criteria]
    tree_count = max(
        [entry.trees or DEFAULT_TREE_COUNT for entry in entry_options if entry.ensemble], default=1
    )
    return cell_count * tree_count * fit_count / _CELLS_PER_SECOND


def _collect_input_paths(
    arguments: Namespace, entries: list[Namespace], sources: list[Namespace]
) -> list[str | None]:
    """Return the path of every data, validation and plugin file that the command reads."""
    paths = [source.file for source in sources]
    paths += map(parse_plugin_path, arguments.criteria or ())
    for namespace in arguments, *entries, *sources:
        paths += get_method_paths(namespace)
    return paths


def _merge_keywords(common: _Keywords, specific: _Keywords) -> Options:
    """Return the `common` options, overridden by the `specific` ones of an --entry or --data."""
    overrides = {name: value for name, value in specific.items() if name != "name"}
    return merge_options(Options(**common), Options(**overrides))


def _load_criteria(arguments: Namespace, entries: list[Namespace]) -> list[_CriterionEntry]:
    """Return the criterion and keywords of each name in --criteria, and of each of `entries`."""
    criteria: list[_CriterionEntry] = [
        (load_criterion(name, arguments.like), {}) for name in arguments.criteria or ()
    ]
    for entry in entries:
        criterion = load_criterion(entry.criterion, entry.like or arguments.like)
        criteria.append((criterion, _read_specified_options(entry) | {"name": entry.name}))
    return criteria


def _read_dataset(source: Namespace, is_study: bool) -> _DatasetEntry:
    """Return the dataset and keywords of `source`. If `is_study`, errors name its file."""
    keywords = _read_specified_options(source)
    with prefix_errors(source.file if is_study else ""):
        data = read_input_dataset(source)
    keywords = load_validation_rows(data, keywords, **get_reading_options(source))
    return data, keywords | {"name": source.name}


def _parse_entry(text: str) -> Namespace:
    """Parse `text`, the value of --entry, as a command line."""
    parser = Parser("minitree compare --entry 'CRITERION [options]'", "", "")
    parser.add_argument("file", metavar="CRITERION", nargs="?")
    parser.add_argument("--criterion", metavar="NAME")
    add_option(parser.add_argument, "bins")
    with prefix_errors(f"--entry {text!r}"):
        entry = _parse_nested_arguments(parser, text, Namespace())
        is_ambiguous = entry.file and entry.criterion
        is_missing = not (entry.file or entry.criterion or entry.ensemble)
        if is_ambiguous or is_missing:
            raise MinitreeError("name one criterion, as in --entry 'c45 --prune none'")
    entry.criterion = entry.criterion or entry.file
    return entry


def _parse_source(text: str, arguments: Namespace) -> Namespace:
    """Parse `text`, the value of --data, with the reading and column defaults in `arguments`."""
    parser = Parser("minitree compare --data 'FILE [options]'", "", "")
    parser.add_argument("file", metavar="FILE")
    add_column_options(parser)
    add_reading_options(parser)
    with prefix_errors(f"--data {text!r}"):
        source = _parse_nested_arguments(parser, text, _create_source("", arguments))
        if source.like:
            raise MinitreeError("--like is no option of a data set; give it to an entry, or to all")
    return source


def _create_source(path: str, arguments: Namespace) -> Namespace:
    """Return a copy of `arguments` for the file at `path`, with the method's options unset."""
    source = copy(arguments)
    vars(source).update(dict.fromkeys([*OPTIONS, "like", "name"]), file=path)
    return source


def _parse_nested_arguments(parser: Parser, text: str, defaults: Namespace) -> Namespace:
    """Add the options of --entry and --data to `parser`, and parse `text` into `defaults`."""
    parser.add_argument("--name", help="what the tables call it")
    add_ensemble_options(parser)
    add_method_options(parser)
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""  # Windows paths contain backslashes
    try:
        argv = list(lexer)
    except ValueError:
        raise MinitreeError("a quote is not closed; put an apostrophe in double quotes") from None
    arguments, extra_arguments = parser.parse_known_args(parser.normalize_argv(argv), defaults)
    if extra_arguments:
        raise MinitreeError(
            f"unexpected {extra_arguments[0]!r}; put a name with spaces in double quotes"
        )
    return arguments


def _read_specified_options(arguments: Namespace) -> _Keywords:
    """Return the validated keywords of `fit` that are not None in `arguments`."""
    options = read_method_options(arguments)
    return {name: value for name, value in options.items() if value is not None}
