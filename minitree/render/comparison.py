"""A comparison as text, Markdown, LaTeX, JSON, CSV or HTML. `study.py` builds on it."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any

from minitree.core.ties import are_tied
from minitree.data.dataset import EncodedDataset
from minitree.document.blocks import Block, Figure, Grid, Heading, Title
from minitree.document.characters import escape_control_characters
from minitree.document.html_writer import build_conclusion_figure
from minitree.errors import format_list
from minitree.evaluation.comparison import ComparisonResult, Divergence, Entry
from minitree.evaluation.cross_validation import (
    CLASSIFICATION_SCORES,
    ERROR_SCORES,
    SIGNIFICANCE_LEVEL,
    PooledMetrics,
    orient_score,
)
from minitree.evaluation.entries import format_option_flags
from minitree.evaluation.scores import format_target_value, format_three_decimals
from minitree.explain.labels import (
    format_node_prediction,
    format_path_conditions,
    format_split_label,
    get_dataset_basename,
    get_display_notes,
)
from minitree.explain.language import use_model_language
from minitree.i18n.message import Message, Separator, join_messages
from minitree.io.spreadsheet import escape_formula
from minitree.render.documents import render_blocks
from minitree.render.formats import COMPARISON_FORMATS, validate_format
from minitree.render.pictures.charts import plot_error_bars
from minitree.render.report import describe_training_data, join_sentences
from minitree.render.scores import format_validation_title, serialize_fold_settings
from minitree.training.tree import FittedTree

SCORE_NAMES = {
    "accuracy": Message("accuracy"),
    "balanced_accuracy": Message("balanced accuracy"),
    "auc": "AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
VERDICT_LABELS = {
    "best": Message("best"),
    "baseline": Message("baseline"),
    "better": Message("better"),
    "worse": Message("worse"),
    "noise": Message("noise"),
}
_PERCENTAGE_SCORES = ("accuracy", "balanced_accuracy")
_NON_OPTION_KEYS = ("criterion", "title", "parameters", "notes")  # settings that are not options
# The report states these once, and lists only each entry's differences from them.
_DEFAULT_SETTINGS = {
    "splits": "multiway",
    "thresholds": "midpoint",
    "alpha": 0,
    "min_leaf": 1,
    "missing": "fractional",
    "prune": "none",
    "smoothing": False,
}
_MAX_RANKED_ATTRIBUTES = 8
_MAX_TESTED_SCORES = 2  # scores with a verdict column; more would not fit a page


def export_comparison(
    comparison: ComparisonResult, format: str, language: str | None = None
) -> str:
    """Return the report of `comparison` in `format`. JSON and CSV are always English.

    The default `language` is the one that the entries were fitted with.
    """
    validate_format(format, COMPARISON_FORMATS)
    if format == "json":
        return format_comparison_json(_serialize_comparison(comparison))
    if format == "csv":
        results = {name: entry.cv for name, entry in comparison.entries.items()}
        return format_results_csv(
            {get_dataset_basename(comparison.data): results},
            [*_get_first_entry(comparison).p_values],
        )
    with use_model_language(_get_first_entry(comparison).tree, language):
        return _format_report(comparison, format)


def describe_significance(baseline: str, insignificant: Sequence[str], other_count: int) -> str:
    """Return a sentence on which of `other_count` entries differ from `baseline`.

    `insignificant` names the entries whose difference is not significant.
    """
    if len(insignificant) == other_count:
        return Message(t"Every gap to {baseline} may be noise.") if other_count else ""
    if not insignificant:
        return Message(t"No gap to {baseline} is likely to be noise.")
    names = format_list(insignificant)
    return Message(
        t"The gap to {baseline} may be noise for {names}, and is unlikely to be for the rest."
    )


def format_score_heading(score: str) -> str:
    """Return the column heading for `score`, with its unit."""
    return Message(t"{SCORE_NAMES[score]} %") if score in _PERCENTAGE_SCORES else SCORE_NAMES[score]


def format_score_value(score: str, value: float) -> str:
    """Return `value` in the number format of the metric named `score`."""
    if score in _PERCENTAGE_SCORES:
        return f"{100 * value:.1f}"
    return format_target_value(value) if score in ERROR_SCORES else format_three_decimals(value)


def find_common_settings(settings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return the options that have the same value in all of `settings`."""
    first, *others = settings
    return {
        key: value
        for key, value in first.items()
        if key not in _NON_OPTION_KEYS and all(other.get(key) == value for other in others)
    }


def iter_settings_blocks(settings: Mapping[str, Mapping[str, Any]]) -> Iterator[Block]:
    """Yield the `settings` common to all entries, the defaults, and each entry's overrides."""
    common = find_common_settings(list(settings.values()))
    defaults = {key: value for key, value in _DEFAULT_SETTINGS.items() if key not in common}
    yield Heading(Message("Settings"))
    if common:
        yield Message(t"All: {' '.join(format_option_flags(common))}.")
    if defaults:
        yield Message(t"Unless stated: {' '.join(format_option_flags(defaults))}.")
    for name, entry_settings in settings.items():
        overrides = {
            key: value
            for key, value in entry_settings.items()
            if key not in (*common, *_NON_OPTION_KEYS) and defaults.get(key) != value
        }
        parameters = [
            f"{key} = {value}" for key, value in entry_settings.get("parameters", {}).items()
        ]
        parts = [entry_settings["title"], *parameters, " ".join(format_option_flags(overrides))]
        notes = entry_settings.get("notes", ())
        description = join_messages(filter(None, parts), Separator.SEMICOLON)
        yield join_sentences(Message(t"{name}: {description}."), *notes)


def serialize_dataset(data: EncodedDataset) -> dict[str, Any]:
    """Return the JSON object that summarizes `data`."""
    return {
        "rows": len(data),
        "target": data.target.attribute.name,
        "attributes": [attribute.name for attribute in data.attributes],
        "notes": get_display_notes(data),
    }


def format_comparison_json(fields: Mapping[str, Any]) -> str:
    """Return `fields` as indented JSON."""
    return json.dumps(fields, indent=1) + "\n"


def format_results_csv(
    results: Mapping[str, Mapping[str, PooledMetrics]], scores: Sequence[str]
) -> str:
    """Return the `scores` of `results` as long-format CSV, with one row per dataset and entry."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    score_columns = (column for score in scores for column in (score, f"{score}_sd"))
    writer.writerow(["data", "entry", *score_columns, "leaves"])
    for dataset_name, results_by_entry in results.items():
        for name, cv in results_by_entry.items():
            values = (
                x for score in scores for x in (getattr(cv, score), cv.standard_deviation(score))
            )
            writer.writerow(
                [escape_formula(dataset_name), escape_formula(name), *values, cv.mean_leaves]
            )
    text = buffer.getvalue()
    # Excel needs a byte order mark to detect UTF-8.
    return text if text.isascii() else "\ufeff" + text


def format_comparison_document(title: str, blocks: Iterable[Block], format: str) -> str:
    """Return `blocks` as a document in `format`. Only HTML includes `title`."""
    return render_blocks([Title(title), *blocks] if format == "html" else blocks, format)


def _format_report(comparison: ComparisonResult, format: str) -> str:
    """Return the report of `comparison` as a document in `format` and the active language."""
    settings = {name: entry.settings for name, entry in comparison.entries.items()}
    title = Message(t"Criteria compared on {get_dataset_basename(comparison.data)}")
    blocks = [
        build_conclusion_figure(_format_headline(comparison)),
        *_iter_result_blocks(comparison),
    ]
    blocks.append(Figure(_format_charts(comparison) if format == "html" else ""))
    blocks += [*_iter_tree_blocks(comparison), *iter_settings_blocks(settings)]
    return format_comparison_document(title, blocks, format)


def _format_headline(comparison: ComparisonResult) -> str:
    """Return sentences that name the best entry of `comparison` and state the significance."""
    score = next(iter(_get_first_entry(comparison).p_values))
    entries = comparison.entries
    values = {
        name: value
        for name, entry in entries.items()
        if (value := getattr(entry.cv, score)) is not None
    }
    if not values:
        return Message(t"No entry has a {SCORE_NAMES[score]}.")
    best = max(values, key=lambda name: orient_score(score, values[name]))
    baseline = comparison.against or best
    insignificant = [
        name
        for name in values
        if name != baseline and (entries[name].p_values[score] or 0) >= SIGNIFICANCE_LEVEL
    ]
    best_value = format_score_value(score, values[best])
    if score in _PERCENTAGE_SCORES:
        best_value += "%"
    summary = Message(t"{best} has the best {SCORE_NAMES[score]}, {best_value}.")
    return join_sentences(summary, describe_significance(baseline, insignificant, len(values) - 1))


def _serialize_metrics(entry: Entry) -> dict[str, Any]:
    """Return the scores of `entry`, with their standard deviations and p-values, and its costs."""
    cv = entry.cv
    row: dict[str, Any] = {}
    for score, p in entry.p_values.items():
        row |= {
            score: getattr(cv, score),
            f"{score}_sd": cv.standard_deviation(score),
            f"{score}_p": p,
        }
    return row | {
        "unknown_rate": cv.unknown_rate,
        "leaves": cv.mean_leaves,
        "fit_seconds": cv.mean_seconds,
    }


def _get_first_entry(comparison: ComparisonResult) -> Entry:
    return next(iter(comparison.entries.values()))


def _iter_result_blocks(comparison: ComparisonResult) -> Iterator[Block]:
    """Yield the data summary of `comparison`, its table of scores, and the table's legend."""
    table = {name: _serialize_metrics(entry) for name, entry in comparison.entries.items()}
    first_entry = _get_first_entry(comparison)
    cv = first_entry.cv
    scores = list(first_entry.p_values)
    tested_scores = scores[:_MAX_TESTED_SCORES]
    other_scores = scores[_MAX_TESTED_SCORES:]
    baseline = comparison.against

    header: list[str] = [Message("criterion")]
    for score in tested_scores:
        header += [format_score_heading(score), Message(t"vs {baseline or VERDICT_LABELS['best']}")]
    header += [
        *map(format_score_heading, other_scores),
        Message("unknown"),
        Message("leaves"),
        Message("fit ms"),
    ]
    rows = []
    for name, metrics in table.items():
        cells = [name]
        for score in tested_scores:
            mean_and_sd = (metrics[score], metrics[f"{score}_sd"])
            cells.append(
                " ± ".join(format_score_value(score, x) for x in mean_and_sd if x is not None)
            )
            cells.append(_format_verdict(table, name, score, baseline))
        for score in other_scores:
            cells.append(
                "" if metrics[score] is None else format_score_value(score, metrics[score])
            )
        cells.append(f"{metrics['unknown_rate']:.1%}")
        cells.append(f"{metrics['leaves']:,.1f}")
        cells.append(f"{1000 * metrics['fit_seconds']:,.1f}")
        rows.append(cells)

    yield from describe_training_data(first_entry.tree, comparison.data)
    yield Heading(format_validation_title(cv))
    yield from cv.notes
    yield Grid(header, rows, text_columns=(0, 2, 4))
    verdict_names = Message("better, worse") if baseline else Message("worse")
    yield join_sentences(Message("± is the standard deviation over folds."), cv.format_baseline())
    yield Message(
        t"{verdict_names}: p < {SIGNIFICANCE_LEVEL} in a corrected paired t-test, adjusted by "
        t"Holm's method. noise: the gap may be chance."
    )


def _iter_tree_blocks(comparison: ComparisonResult) -> Iterator[Block]:
    """Yield the root rankings of the trees in `comparison`, and the node where they diverge."""
    entries = comparison.entries.items()
    rankings = {
        name: entry.root_ranking for name, entry in entries if isinstance(entry.tree, FittedTree)
    }
    if not rankings:
        return
    names_by_rank = (
        ranking[index]
        for index in range(_MAX_RANKED_ATTRIBUTES)
        for ranking in rankings.values()
        if index < len(ranking)
    )
    columns = list(dict.fromkeys(names_by_rank))[:_MAX_RANKED_ATTRIBUTES]
    yield Heading(Message("How each criterion ranks the attributes at the root"))
    rows = [
        [
            name,
            *(str(ranking.index(column) + 1) if column in ranking else "-" for column in columns),
        ]
        for name, ranking in rankings.items()
    ]
    yield Grid([Message("criterion"), *columns], rows)

    if len(rankings) == 1 and len(entries) > 1:
        return
    yield Heading(Message("Where the trees part"))
    if not comparison.divergence:
        yield Message(
            "Nowhere: grown on all the rows, they are the same tree, as far as those can tell."
        )
        return
    path, choices = _describe_divergence(comparison, comparison.divergence)
    yield Message(t"Grown on all the rows, they first differ at {path}:")
    names_by_choice: dict[str, list[str]] = {}
    for name, choice in choices.items():
        names_by_choice.setdefault(choice, []).append(name)
    rows = [[choice, ", ".join(names)] for choice, names in names_by_choice.items()]
    yield Grid([Message("choice"), Message("criteria")], rows, (0, 1))


def _describe_divergence(
    comparison: ComparisonResult, parting: Divergence
) -> tuple[str, dict[str, str]]:
    """Return the path to the node at which the trees diverge, and each entry's choice there."""
    choices: dict[str, str] = {}
    for name, node in parting.nodes.items():
        tree = comparison.entries[name].tree  # an entry may have its own bins
        choices[name] = (
            Message(t"split on {format_split_label(tree, node.split)}")
            if node.split
            else Message(t"a leaf for {format_node_prediction(tree, node)}")
        )
    return format_path_conditions(_get_first_entry(comparison).tree, parting.path), choices


def _format_charts(comparison: ComparisonResult) -> str:
    """Return the HTML of an error bar chart for each tested score of `comparison`."""
    table = {
        escape_control_characters(name): _serialize_metrics(entry)
        for name, entry in comparison.entries.items()
    }
    svgs = [
        plot_error_bars(
            {name: (row[score], row[f"{score}_sd"] or 0) for name, row in table.items()},
            SCORE_NAMES[score],
            max_score=1 if score in CLASSIFICATION_SCORES else inf,
        )
        for score in list(_get_first_entry(comparison).p_values)[:_MAX_TESTED_SCORES]
        if score != "r2"  # the chart starts at 0, and R² may be less
        and all(row[score] is not None for row in table.values())
    ]
    figures_html = "".join(f"<figure>{svg}</figure>" for svg in svgs)
    return f'<div class="scores">{figures_html}</div>'


def _serialize_comparison(comparison: ComparisonResult) -> dict[str, Any]:
    """Return the JSON object for `comparison`."""
    cv = _get_first_entry(comparison).cv
    entries = comparison.entries
    divergence = None
    if comparison.divergence:
        path, choices = _describe_divergence(comparison, comparison.divergence)
        divergence = {"at": path, "choices": choices}
    return {
        "data": {
            "name": get_dataset_basename(comparison.data),
            **serialize_dataset(comparison.data),
        },
        **serialize_fold_settings(cv),
        "against": comparison.against,
        "notes": list(cv.notes),
        "settings": find_common_settings([entry.settings for entry in entries.values()]),
        **cv.baselines,
        "criteria": {
            name: _serialize_metrics(entry)
            | {"root_ranking": entry.root_ranking, "settings": entry.settings}
            for name, entry in entries.items()
        },
        "parting": divergence,
    }


def _format_verdict(
    table: Mapping[str, Mapping[str, Any]], name: str, score: str, baseline: str | None
) -> str:
    """Return how the entry `name` in `table` compares on `score` with `baseline`, or the best."""
    p = table[name][f"{score}_p"]
    if p is None:
        return ""
    if baseline and name == baseline:
        return VERDICT_LABELS["baseline"]
    value = orient_score(score, table[name][score])
    reference_names = [baseline] if baseline else list(table)
    reference_value = max(orient_score(score, table[other][score]) for other in reference_names)
    if not baseline and are_tied(value, reference_value, abs_tolerance=0):
        return VERDICT_LABELS["best"]
    verdict = "noise"
    if p < SIGNIFICANCE_LEVEL:
        verdict = "worse" if value < reference_value else "better"
    return Message(t"{VERDICT_LABELS[verdict]} (p={p:.2g})")
