"""`minitree FILE`: fit a model, evaluate it and write the report."""

import argparse
import os
import sys
from time import perf_counter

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
from minitree.cli.parser import ArgumentAdder, Parser, parse_names
from minitree.data.number_parsing import is_numeric_text
from minitree.document.blocks import translate
from minitree.errors import MinitreeError
from minitree.explain.language import use_model_language
from minitree.i18n.message import Message
from minitree.io.inputs import load_validation_rows
from minitree.io.scoring import read_labeled_rows, score_model
from minitree.io.source import SAMPLES
from minitree.render.export import export_report
from minitree.render.formats import DOCUMENT_FORMATS, FORMATS, check_ensemble_format
from minitree.render.outline import ALL_LEVELS
from minitree.render.plots import create_plot, validate_plot_name
from minitree.render.report import Report
from minitree.training.fitting import fit_tree
from minitree.training.model import Model
from minitree.training.options import Options
from minitree.training.presets import METHODS

_MAX_TERMINAL_LINES = 60

_USAGE = """minitree FILE [options]
       minitree predict MODEL FILE [options]
       minitree compare FILE... [options]
       minitree exercise [FILE] --output DIR [options]
       minitree check DATA ANSWER [options]"""

_EPILOG = """criteria (each name selects its paper's whole method):
{criteria}
  ccp is the class confidence proportion. The nearest to scikit-learn's ccp_alpha is --cp.

examples:
  minitree iris --criterion anova2
  minitree play-tennis --criterion id3 --explain
  minitree data.csv --target churn --cv 10 --output tree.html
  minitree data.csv --criterion mine.py:score --save model.json
  minitree data.csv --ensemble forest --holdout 0.3
  minitree predict model.json new.csv --proba
  minitree compare data.csv --criteria c45,anova2,ccp"""


def create_parser() -> Parser:
    """Return the argument parser of `minitree FILE`."""
    criteria = "\n".join(f"  {name:14}{method.title}" for name, method in METHODS.items())
    parser = Parser(_USAGE, "Grow a decision tree from a table.", _EPILOG.format(criteria=criteria))
    parser.add_argument(
        "file",
        metavar="FILE",
        help=f"CSV or ARFF, - for standard input, or a sample: {', '.join(SAMPLES)}",
    )
    parser.add_argument(
        "--criterion",
        metavar="NAME",
        help="one of those below (default: c45; cart for numbers and ensembles), or FILE.py:NAME",
    )

    add = parser.add_argument_group("output").add_argument
    add_output_options(add, FORMATS)
    add_option(add, "language")
    add("--save", metavar="MODEL.json", help="save the tree, or the whole ensemble, for `predict`")
    add("--levels", metavar="N", type=_parse_levels, help="show only the top N levels, or all")
    add("--numbers", action="store_true", help="show the nodes' numbers in the tree")
    add("--importance", action="store_true", help="add each column's importance")
    add("--depths", action="store_true", help="add the training and test error at each depth")
    _add_plot_options(add)

    add = parser.add_argument_group("showing the work").add_argument
    add("--explain", action="store_true", help="print the arithmetic at each node")
    add("--brief", action="store_true", help="explain with one table of scores for each node")
    add("--node", metavar="N", type=int, help="explain only node N")
    add_option(add, "force")

    add_to_ensembles = add_ensemble_options(parser)
    add_to_ensembles("--member", metavar="K", type=int, help="show tree K of it, in any format")

    group = parser.add_argument_group("evaluation")
    group.add_argument("--test", metavar="FILE", help="score the tree on these rows")
    group.add_argument(
        "--holdout", metavar="SHARE", type=float, help="or on this share of the rows, such as 0.3"
    )
    add_fold_options(group, default=None)
    add_method_options(parser)
    add_column_options(parser)
    add_reading_options(parser)
    return parser


def run_command(argv: list[str]) -> None:
    """Run `minitree FILE` with the arguments in `argv`."""
    arguments = create_parser().parse(argv)
    format = resolve_output_format(arguments.format, arguments.output, list(FORMATS))
    _validate_plot_options(arguments, format)
    explain = arguments.explain or arguments.brief or arguments.node is not None
    if explain and format not in (*DOCUMENT_FORMATS, "json"):
        raise MinitreeError(
            f"--explain does not fit in {format}; use {', '.join(DOCUMENT_FORMATS)} or json"
        )
    _validate_evaluation_options(arguments)
    _validate_ensemble_options(arguments, format)
    input_paths = [arguments.file, arguments.test, *get_method_paths(arguments)]
    validate_output_paths(arguments.output, input_paths, arguments.save)

    is_terminal = sys.stdout.isatty() and not arguments.output
    has_member = arguments.member is not None
    needs_trace = has_member if arguments.ensemble else format == "html"
    with ProgressLine() as status:
        model_report = fit_and_evaluate(arguments, status, trace=explain or needs_trace)
        report = model_report
        if has_member:
            report = _build_member_report(model_report, arguments.member)
        report = report._replace(
            importance=arguments.importance,
            levels=arguments.levels,
            explain=explain,
            node=arguments.node,
            brief=arguments.brief,
            numbers=arguments.numbers,
            max_lines=_MAX_TERMINAL_LINES if is_terminal else None,
        )
        with use_model_language(report.tree, arguments.language):
            report = report._replace(plots=_draw_plots(arguments, report, status))
        status.message = "Writing"
        text = export_report(report, format, arguments.language)

    has_scores = format in (*DOCUMENT_FORMATS, "json") and not has_member
    if format not in DOCUMENT_FORMATS or arguments.output or not has_scores:
        lines = _collect_notices(model_report, include_scores=not has_scores)
        if lines and has_member:
            lines.insert(0, Message("Of the whole ensemble:"))
        with use_model_language(model_report.tree):
            print_notices(*map(translate, lines))
    if arguments.save:
        from minitree.io.model_file import save_model

        save_model(model_report.tree, arguments.save)
    with open_output(arguments.output) as file:
        file.write(text)


def fit_and_evaluate(arguments: argparse.Namespace, status: ProgressLine, trace: bool) -> Report:
    """Read the data, fit the model and evaluate it as `arguments` specify; return the report.

    `status` displays the progress, and `trace` records what a worked solution needs.
    """
    criterion = load_criterion(arguments.criterion, arguments.like)
    keywords = read_method_options(arguments)
    reading = get_reading_options(arguments)
    if arguments.test and arguments.holdout is not None:
        raise MinitreeError("--test and --holdout each name the test rows; give one of them")
    data = read_input_dataset(arguments)
    test = arguments.test
    if arguments.holdout is not None:
        from minitree.evaluation.holdout import split_holdout

        data, test = split_holdout(data, arguments.holdout, Options(**keywords))
    options = Options(**load_validation_rows(data, keywords, **reading))
    status.message = "Growing the tree"
    jobs = get_job_count(arguments)
    start_time = perf_counter()
    tree: Model
    if arguments.ensemble:
        from minitree.ensembles.fitting import fit_model as fit_ensemble

        tree = fit_ensemble(
            data, criterion, options, trace, jobs=jobs, progress=status.report_trees
        )
    else:
        tree = fit_tree(data, criterion, options, trace, jobs=jobs)
    seconds = perf_counter() - start_time
    status.message = "Scoring"
    report = Report(tree, data, training=score_model(tree, data))
    if arguments.depths or "depth" in arguments.plot:
        from minitree.io.curves import measure_errors_by_depth

        report = report._replace(curve=measure_errors_by_depth(tree, data, test, **reading))
    if test is not None:
        if arguments.test:
            from minitree.io.overlap import read_test_rows

            test = read_test_rows(tree, data, arguments.test, reading)
        test = read_labeled_rows(tree, test, reading)
        report = report._replace(test=score_model(tree, test))
    if arguments.ensemble:
        from minitree.io.curves import measure_errors_by_round

        report = report._replace(curve=measure_errors_by_round(tree, data, test))
    if arguments.cv is not None:
        from minitree.evaluation.cross_validation import run_cross_validation
        from minitree.training.workers import choose_process_count

        status.report_fits(0, arguments.cv * arguments.repeats)
        cv = run_cross_validation(
            data,
            criterion,
            options,
            folds=arguments.cv,
            repeats=arguments.repeats,
            jobs=choose_process_count(seconds * arguments.cv * arguments.repeats, jobs),
            progress=status.report_fits,
        )
        report = report._replace(cv=cv)
    return report


def _build_member_report(report: Report, number: int) -> Report:
    """Return the report of the ensemble's tree `number`, on its round's weights or residuals."""
    from minitree.ensembles.ensemble import FittedEnsemble

    ensemble = report.tree
    assert isinstance(ensemble, FittedEnsemble)
    tree = ensemble.member(number)
    data = ensemble.rounds[number - 1].data
    assert data is not None
    algorithm = ensemble.settings["ensemble"]
    tree_count = len(ensemble.rounds)
    notes = [
        Message(
            t"This is tree {number:,} of {tree_count:,} in {algorithm}, with the rows of its round."
        )
    ]
    if ensemble.rounds[0].steps:
        notes.append(
            Message(
                "Its leaves show mean residuals; --explain without --member has the Newton steps."
            )
        )
    return Report(tree, data.replace(notes=notes), score_model(tree, data))


def _collect_notices(report: Report, include_scores: bool) -> list[str]:
    """Return the notes of `report` for standard error, and its scores if `include_scores`."""
    lines = list(report.data.notes) if report.data else []
    lines += report.tree.notes
    out_of_bag = None
    if "ensemble" in report.tree.settings:
        from minitree.ensembles.ensemble import FittedEnsemble
        from minitree.evaluation.curves import score_out_of_bag

        assert isinstance(report.tree, FittedEnsemble)
        out_of_bag = score_out_of_bag(report.tree)
    scores_by_name = {
        Message("Out-of-bag"): out_of_bag,
        Message("Test"): report.test,
        Message("Cross-validation"): report.cv,
    }
    for name, scores in scores_by_name.items():
        if scores:
            lines += scores.notes
            if include_scores:
                lines.append(scores.format_summary(name))
    return lines


def _parse_levels(text: str) -> int:
    """Parse the value of --levels: a non-negative integer, or "all"."""
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number or all, not {text!r}")
    return ALL_LEVELS if text == "all" else int(text)


def _add_plot_options(add: ArgumentAdder) -> None:
    """Register --plot and --axes by calling `add`."""
    add(
        "--plot",
        metavar="NAME",
        type=parse_names,
        action="extend",
        default=[],
        help="regions, size or depth, as an SVG file; or several, in the HTML page",
    )
    add(
        "--axes",
        metavar="COL,COL",
        type=parse_names,
        default=[],
        help="one or two numeric columns for --plot regions (default: the most tested)",
    )


def _validate_evaluation_options(arguments: argparse.Namespace) -> None:
    """Raise MinitreeError if --repeats lacks --cv, or if --test is a number and not a file."""
    if arguments.repeats != 1 and arguments.cv is None:
        raise MinitreeError("--repeats repeats a cross-validation; add --cv K")
    if arguments.test and is_numeric_text(arguments.test) and not os.path.exists(arguments.test):
        raise MinitreeError("--test takes a file; to hold out some of these rows, use --holdout")


def _validate_ensemble_options(arguments: argparse.Namespace, format: str) -> None:
    """Raise MinitreeError if --ensemble or --member conflicts with `arguments` or `format`."""
    if arguments.member is not None and not arguments.ensemble:
        raise MinitreeError("--member picks a tree of an ensemble; add --ensemble forest")
    if arguments.ensemble and (arguments.depths or "depth" in arguments.plot):
        raise MinitreeError("the error against depth is for one tree; drop --ensemble")
    if arguments.ensemble and arguments.member is None:
        check_ensemble_format(format, bool(arguments.plot))
        if arguments.node is not None or arguments.brief or arguments.numbers:
            raise MinitreeError("--node, --brief and --numbers are for one tree; add --member K")


def _validate_plot_options(arguments: argparse.Namespace, format: str) -> None:
    """Raise MinitreeError if --plot or --axes is invalid, or if `format` cannot hold the plots."""
    for kind in arguments.plot:
        validate_plot_name(kind)
    if arguments.axes and "regions" not in arguments.plot:
        raise MinitreeError("--axes names the columns of a plot; add --plot regions")
    if arguments.plot and format not in ("svg", "html"):
        raise MinitreeError("--plot draws a picture; add --output FILE.svg or --output FILE.html")
    if format == "svg" and len(set(arguments.plot)) > 1:
        raise MinitreeError("an SVG file holds one plot; for several, use --output FILE.html")


def _draw_plots(
    arguments: argparse.Namespace, report: Report, status: ProgressLine
) -> tuple[str, ...]:
    """Return the SVG of each plot of `report` that --plot requests."""
    if not arguments.plot or not report.data:
        return ()
    from minitree.render.pictures.charts import plot_error_curve

    status.message = "Plotting"
    # An ensemble's size plot is its error curve by round.
    curve_kind = "depth" if report.curve and report.curve.step_name == "depth" else "size"
    pictures: list[str] = []
    for kind in dict.fromkeys(arguments.plot):
        if report.curve and kind == curve_kind:
            pictures.append(plot_error_curve(report.tree, report.curve))
        else:
            axes = arguments.axes if kind == "regions" else ()
            pictures.append(create_plot(kind, report.tree, report.data, axes))
    return tuple(pictures)
