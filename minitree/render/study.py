"""A comparison over several data sets, as text, Markdown, LaTeX, JSON, CSV, HTML or SVG."""

from collections.abc import Iterator
from math import floor, inf, log2
from typing import Any

from minitree.document.blocks import Block, Figure, Grid, Heading
from minitree.document.html_writer import build_conclusion_figure
from minitree.errors import format_list
from minitree.evaluation.cross_validation import SIGNIFICANCE_LEVEL, PooledMetrics
from minitree.evaluation.entries import format_option_flags, serialize_options
from minitree.evaluation.study import StudyResult, compute_verdicts
from minitree.explain.labels import get_display_notes
from minitree.explain.language import use_model_language
from minitree.i18n.message import Message
from minitree.render.comparison import (
    SCORE_NAMES,
    VERDICT_LABELS,
    describe_significance,
    find_common_settings,
    format_comparison_document,
    format_comparison_json,
    format_results_csv,
    format_score_heading,
    format_score_value,
    iter_settings_blocks,
    serialize_dataset,
)
from minitree.render.formats import STUDY_FORMATS, validate_format
from minitree.render.pictures.charts import plot_ranks
from minitree.render.report import join_sentences
from minitree.render.scores import format_validation_title, serialize_fold_settings

_MAX_TABLE_WIDTH = 90  # characters; the width of a LaTeX page


def export_study(study: StudyResult, format: str, language: str | None = None) -> str:
    """Return the report of `study` in `format`. JSON and CSV are always English."""
    validate_format(format, STUDY_FORMATS)
    if format == "json":
        return format_comparison_json(_serialize_study(study))
    if format == "csv":
        return format_results_csv(study.results, [study.score])
    with use_model_language(None, language):
        return _plot_study_ranks(study) if format == "svg" else _format_report(study, format)


def _format_report(study: StudyResult, format: str) -> str:
    """Return the report of `study` as a document in `format` and the active language."""
    title = Message(t"Criteria compared on {len(study.scores):,} data sets")
    if len(study.scores) == 1:
        title = Message("Criteria compared on 1 data set")
    chart = Figure(f"<figure>{_plot_study_ranks(study)}</figure>" if format == "html" else "")
    blocks = [
        build_conclusion_figure(_format_headline(study)),
        *_iter_score_tables(study, inf if format == "html" else _MAX_TABLE_WIDTH),
        *_iter_rank_blocks(study),
        chart,
    ]
    blocks += [*_iter_dataset_blocks(study), *iter_settings_blocks(study.settings)]
    return format_comparison_document(title, blocks, format)


def _format_headline(study: StudyResult) -> str:
    """Return sentences that name the best-ranked entry of `study` and state the significance."""
    rank = study.standings[study.best].mean_rank
    verdict_by_name = compute_verdicts(study)
    insignificant = [
        name
        for name in verdict_by_name
        if name != study.against and verdict_by_name[name] in ("noise", "best")
    ]
    top_names = [name for name, standing in study.standings.items() if standing.mean_rank == rank]
    score_name = SCORE_NAMES[study.score]
    summary = Message(t"{study.best} has the best mean rank by {score_name}, {rank:.2f}.")
    if len(top_names) > 1:
        summary = Message(
            t"{format_list(top_names)} tie for the best mean rank by {score_name}, {rank:.2f}."
        )
    if (count := len(study.scores)) < (min_count := _count_needed_data_sets(study)):
        warning = Message(
            t"With {count:,} data sets, there are too few to tell: a significant difference needs "
            t"at least {min_count}."
        )
        if count == 1:
            warning = Message(
                t"With 1 data set, there are too few to tell: a significant difference needs at "
                t"least {min_count}."
            )
        return join_sentences(summary, warning)
    significance = describe_significance(study.against, insignificant, len(verdict_by_name) - 1)
    return join_sentences(summary, significance)


def _get_representative_result(study: StudyResult, data: str | None = None) -> PooledMetrics:
    """Return the best entry's result on the dataset named `data`, by default the first."""
    return study.results[data or next(iter(study.results))][study.best]


def _iter_score_tables(study: StudyResult, max_width: float) -> Iterator[Block]:
    """Yield the scores of `study`, split into tables of at most `max_width` characters."""
    yield Heading(format_validation_title(_get_representative_result(study)))
    yield Message(
        t"The {format_score_heading(study.score)} (and rank) of each entry, and its mean leaves."
    )
    names = [Message("data set"), *study.scores, Message("mean rank")]
    tables = [[names]]
    for name, standing in study.standings.items():
        cells = [
            f"{format_score_value(study.score, row[name])} ({study.ranks[data][name]:g})"
            for data, row in study.scores.items()
        ]
        leaves = [f"{row[name].mean_leaves:,.1f}" for row in study.results.values()]
        new_columns = [
            [name, *cells, f"{standing.mean_rank:.2f}"],
            [Message("leaves"), *leaves, ""],
        ]
        width = sum(2 + max(map(len, column)) for column in [*tables[-1], *new_columns])
        if width > max_width and len(tables[-1]) > 1:
            tables.append([names])
        tables[-1] += new_columns
    for columns in tables:
        header, *rows = zip(*columns)
        yield Grid(header, rows)


def _iter_rank_blocks(study: StudyResult) -> Iterator[Block]:
    """Yield the Friedman test of `study`, and each entry's Wilcoxon test against the baseline."""
    if not study.friedman:
        yield Message("There is no test of the ranks, which needs two entries and two data sets.")
        return
    N = len(study.scores)
    k = len(study.standings)
    chi2, p, f, f_p = study.friedman
    yield Heading(Message(t"Ranks, against {study.against}"))
    if k > 2:
        finding = (
            Message("the entries differ")
            if p < SIGNIFICANCE_LEVEL
            else Message("the differences may be chance")
        )
        yield Message(t"Friedman test: χ²({k - 1}) = {chi2:.2f}, p = {p:.2g}; {finding}.")
        if f is None:
            yield Message(
                "Iman and Davenport's F is infinite, as every data set ranks the entries alike."
            )
        else:
            yield Message(
                t"Iman and Davenport's F({k - 1}, {(k - 1) * (N - 1)}) = {f:.2f}, p = {f_p:.2g}."
            )
    yield from _iter_power_warnings(study)
    rows = []
    for name, verdict in compute_verdicts(study).items():
        rank, *outcome_counts, z, p, holm_p = study.standings[name]
        test = [*map(str, outcome_counts), f"{z:.2f}", f"{p:.2g}", f"{holm_p:.2g}"]
        test_cells = [""] * len(test) if name == study.against else test
        rows.append([name, f"{rank:.2f}", *test_cells, VERDICT_LABELS[verdict]])
    header = [
        Message("entry"),
        Message("mean rank"),
        Message("wins"),
        Message("ties"),
        Message("losses"),
        "z",
        "p",
        Message("Holm's p"),
        Message("verdict"),
    ]
    yield Grid(header, rows, text_columns=(0, 8))
    rule = Message(t"worse, better: it is below {SIGNIFICANCE_LEVEL}.")
    if k > 2:
        rule = Message(
            t"worse, better: both Friedman's p and Holm's are below {SIGNIFICANCE_LEVEL}."
        )
    yield Message(
        t"p is that of Wilcoxon's exact signed-rank test. {rule} noise: the gap may be chance."
    )


def _count_needed_data_sets(study: StudyResult) -> int:
    """Return the least N at which winning on all N data sets, with p = 2/2^N, is significant."""
    k = len(study.standings)
    test_count = k * (k - 1) // 2 if study.is_baseline_selected_by_rank else k - 1
    return floor(log2(2 * test_count / SIGNIFICANCE_LEVEL)) + 1 if test_count else 0


def _iter_power_warnings(study: StudyResult) -> Iterator[str]:
    """Yield a warning if `study` has too few datasets for any difference to be significant."""
    k = len(study.standings)
    if (min_count := _count_needed_data_sets(study)) > len(study.scores):
        if study.is_baseline_selected_by_rank and k > 2:
            yield Message(
                t"No gap can be significant on fewer than {min_count} data sets; naming a baseline "
                t"with --against needs fewer."
            )
        else:
            yield Message(t"No gap can be significant on fewer than {min_count} data sets.")


def _iter_dataset_blocks(study: StudyResult) -> Iterator[Block]:
    """Yield the table of the datasets of `study`, and their unused columns, options and notes."""
    yield Heading(Message("Data sets"))
    yield Grid(
        [Message("data set"), Message("rows"), Message("attributes"), Message("target")],
        [
            [name, f"{len(data):,}", f"{len(data.columns):,}", data.target.attribute.name]
            for name, (data, _) in study.sources.items()
        ],
        text_columns=(0, 3),
    )
    for name, (data, options) in study.sources.items():
        used = {column.attribute.name for column in (*data.columns, data.target)}
        if unused := [column for column in data.header if column not in used]:
            yield Message(t"{name}: without {format_list(unused)}.")
        if options:
            yield Message(t"{name}: {' '.join(format_option_flags(serialize_options(options)))}.")
        yield from (
            Message(t"{name}: {note}")
            for note in (*get_display_notes(data), *_get_representative_result(study, name).notes)
        )


def _plot_study_ranks(study: StudyResult) -> str:
    """Return an SVG chart of the ranks of each entry of `study`."""
    rows = {
        name: ([row[name] for row in study.ranks.values()], verdict in ("worse", "better"))
        for name, verdict in compute_verdicts(study).items()
    }
    return plot_ranks(
        rows, Message(t"rank by {SCORE_NAMES[study.score]} (1 is best)"), study.against
    )


def _serialize_study(study: StudyResult) -> dict[str, Any]:
    """Return the JSON object for `study`."""

    def serialize_result(data: str, name: str) -> dict[str, Any]:
        cv = study.results[data][name]
        return {
            study.score: study.scores[data][name],
            "rank": study.ranks[data][name],
            "unknown_rate": cv.unknown_rate,
            "leaves": cv.mean_leaves,
            "fold_scores": cv.by_fold(study.score),
            "fold_leaves": [fold.leaves for fold in cv.folds],
        }

    verdict_by_name = compute_verdicts(study)
    friedman = None
    if test := study.friedman:
        friedman = {"chi2": test.chi2, "p": test.p, "f": test.f, "f_p": test.f_p}
    return {
        "score": study.score,
        **serialize_fold_settings(_get_representative_result(study)),
        "settings": find_common_settings(list(study.settings.values())),
        "best": study.best,
        "against": study.against,
        "friedman": friedman,
        "notes": list(_iter_power_warnings(study)),
        "criteria": {
            name: {
                "mean_rank": standing.mean_rank,
                "wins": standing.wins,
                "ties": standing.ties,
                "losses": standing.losses,
                "z": standing.z,
                "p": standing.p,
                "holm_p": standing.holm_p,
                "verdict": verdict_by_name[name],
                "settings": study.settings[name],
            }
            for name, standing in study.standings.items()
        },
        "data": {
            data: serialize_dataset(dataset)
            | _get_representative_result(study, data).baselines
            | {"options": serialize_options(options)}
            | {"results": {name: serialize_result(data, name) for name in study.standings}}
            for data, (dataset, options) in study.sources.items()
        },
    }
