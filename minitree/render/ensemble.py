"""The report on an ensemble, and its worked rounds."""

from collections.abc import Iterator
from copy import replace
from itertools import islice
from typing import Any

from minitree.document.blocks import Block, Drawing, Figure, Grid, Heading, Title, translate
from minitree.document.html_writer import build_conclusion_figure
from minitree.document.steps import format_number
from minitree.ensembles.ensemble import FittedEnsemble
from minitree.evaluation.curves import score_out_of_bag
from minitree.evaluation.scores import format_target_value
from minitree.explain.labels import (
    find_max_display_depth,
    format_model_title,
    format_quantity,
    format_tree_size,
)
from minitree.explain.language import use_model_language
from minitree.explain.rounds import (
    explain_initial_prediction,
    explain_rounds,
    explain_votes,
    iter_round_table_blocks,
)
from minitree.explain.rows import build_data_grid, is_small_dataset
from minitree.i18n.message import Message
from minitree.io.model_file import format_model_json
from minitree.render.documents import render_blocks, wrap_for_notebook
from minitree.render.formats import SOLUTION_FORMATS, validate_format
from minitree.render.outline import NodeBox, iter_boxes
from minitree.render.report import (
    Report,
    describe_method,
    describe_training_data,
    format_training_score,
    iter_diagnostic_blocks,
    iter_held_out_blocks,
)
from minitree.render.scores import MAX_IMPORTANCES

_DEFAULT_ROUND_COUNT = 10  # rounds in a worked solution; --levels overrides it
_MAX_DRAWN_NODES = 20  # of one round's tree


def format_ensemble_document(report: Report[FittedEnsemble], format: str) -> str:
    """Return the ensemble's `report` as a document in `format`."""
    title = [] if format == "text" else [Title(format_model_title(report.tree))]
    return render_blocks([*title, *_iter_report_blocks(report, format == "html")], format)


def serialize_rounds(ensemble: FittedEnsemble, levels: int | None) -> dict[str, Any]:
    """Return the JSON object with the full table of each of the first `levels` rounds."""
    rounds = islice(explain_rounds(ensemble), _DEFAULT_ROUND_COUNT if levels is None else levels)
    return {"worked": [table for table, _ in rounds]}


def export_ensemble_solution(
    ensemble: FittedEnsemble, format: str, levels: int | None, language: str | None
) -> str:
    """Return the worked solution for the first `levels` rounds of `ensemble` in `format`."""
    validate_format(format, SOLUTION_FORMATS)
    if format == "json":
        return wrap_for_notebook(
            format_model_json(serialize_rounds(ensemble, levels), ensure_ascii=True), format
        )
    with use_model_language(ensemble, language):
        return render_blocks(_iter_solution_blocks(ensemble, levels), format)


def _iter_report_blocks(report: Report[FittedEnsemble], with_plots: bool) -> Iterator[Block]:
    """Yield the blocks of `report`. `with_plots` selects the HTML layout, which has plots."""
    ensemble = report.tree
    settings = ensemble.settings
    held_out = {
        Message("Test"): report.test,
        Message("Cross-validation"): report.cv,
        Message("Out-of-bag"): score_out_of_bag(ensemble),
    }
    headline = next(
        (scores.format_summary(name) for name, scores in held_out.items() if scores), None
    )
    if with_plots and headline:
        yield build_conclusion_figure(headline)
    elif with_plots and report.training:
        yield build_conclusion_figure(
            format_training_score(report.training, has_held_out_score=False)
        )
    if report.data:
        yield from describe_training_data(ensemble, report.data)
    summary = format_quantity(len(ensemble.rounds), "tree")
    if "rate" in settings:
        summary = Message(t"{summary}, rate {settings['rate']:g}")
    yield Message(t"Ensemble {settings['ensemble']} ({ensemble.algorithm.TITLE}): {summary}.")
    yield from describe_method(ensemble)
    if report.explain and not with_plots:
        yield from _iter_solution_blocks(ensemble, report.levels)
    yield Heading(Message("The ensemble"))
    yield from ensemble.notes
    yield Message(t"Size of all the trees: {format_tree_size(ensemble)}. --member K shows one.")
    if report.training:
        yield format_training_score(report.training, any(held_out.values()))
    if out_of_bag := score_out_of_bag(ensemble):
        yield from (out_of_bag.format_summary(Message("Out-of-bag")), *out_of_bag.notes)
    if with_plots:
        from minitree.render.page import create_default_plots, format_plot_section

        yield Figure(format_plot_section(report.plots or create_default_plots(report)))
    importances = ensemble.permutation_importances
    yield from iter_diagnostic_blocks(report._replace(importance=not importances))
    if importances:
        yield from _iter_importance_blocks(importances, ensemble.target.numeric)
    yield from iter_held_out_blocks(report)
    if report.explain and with_plots:  # an HTML page shows the results first
        yield from _iter_solution_blocks(ensemble, report.levels)


def _iter_importance_blocks(importances: dict[str, float], is_regression: bool) -> Iterator[Block]:
    """Yield the table of permutation `importances`, the largest first."""
    ranked = sorted(importances.items(), key=lambda pair: -float(f"{pair[1]:.9g}"))
    error_name = Message("mean squared error") if is_regression else Message("error rate")
    format_increase = format_target_value if is_regression else "{:z.2%}".format
    yield Heading(Message("Importance"))
    yield Message(t"The mean rise in a tree's out-of-bag {error_name} when one column is shuffled.")
    rows = [[name, format_increase(increase)] for name, increase in ranked[:MAX_IMPORTANCES]]
    yield Grid([Message("column"), Message("permutation importance")], rows)
    if len(ranked) > MAX_IMPORTANCES:
        yield Message(
            t"These are the first {MAX_IMPORTANCES} of {len(ranked):,}; --format json has all."
        )


def _iter_solution_blocks(ensemble: FittedEnsemble, levels: int | None) -> Iterator[Block]:
    """Yield the worked solution for the first `levels` rounds of `ensemble`, and a vote."""
    round_tables = explain_rounds(ensemble)
    round_count = _DEFAULT_ROUND_COUNT if levels is None else levels
    assert ensemble.learner
    data = ensemble.learner.data
    if is_small_dataset(data):
        yield Heading(Message("The data"))
        yield build_data_grid(data)
    yield from explain_initial_prediction(ensemble)
    rounds = islice(zip(ensemble.trees, round_tables), round_count)
    for round_number, (tree, (table, steps)) in enumerate(rounds, 1):
        yield Heading(Message(t"Round {round_number}"))
        depth = find_max_display_depth(tree.root, _MAX_DRAWN_NODES)
        node_boxes = list(iter_boxes(tree, depth, show_numbers="p" in table, abridge=True))
        if "weight" in table:
            node_boxes = [_normalize_weight(box, tree.root.size) for box in node_boxes]
        yield Drawing(node_boxes)
        yield from iter_round_table_blocks(table, data, tree.tested_columns)
        yield from steps
    if round_count < len(ensemble.rounds):
        yield Message(
            "--levels N works out more rounds, and --member K --explain how one tree grew."
        )
    yield Heading(Message("The votes for row 1"))
    first_row = {index: values[:1] for index, (_, values) in enumerate(data.columns)}
    yield from explain_votes(ensemble, first_row, max(round_count, _DEFAULT_ROUND_COUNT))


def _normalize_weight(box: NodeBox, total_weight: float) -> NodeBox:
    """Return `box` with weights divided by `total_weight`, as in the table of an AdaBoost round."""
    if box.kind == "empty":
        return box
    label = Message(t"weight {format_number(box.node.size / total_weight)}")
    if box.is_leaf and box.node.errors:
        label = Message(t"{label}, {format_number(box.node.errors / total_weight)} wrong")
    return replace(box, count_text=translate(label))
