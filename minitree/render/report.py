"""The report that the command prints: the data, the method, the tree and its scores."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from minitree.core.builder import BUILDER_STOP_REASONS
from minitree.core.node import iter_preorder
from minitree.data.dataset import Column, EncodedDataset
from minitree.data.number_parsing import is_numeric_text
from minitree.document.blocks import Block, Heading, Title
from minitree.errors import format_list
from minitree.evaluation.scores import Metrics
from minitree.explain.labels import (
    find_max_display_depth,
    format_count,
    format_model_title,
    format_quantity,
    format_tree_size,
    get_dataset_basename,
    get_display_notes,
)
from minitree.i18n.message import Message, Separator, join_messages
from minitree.pruning.cost_complexity import find_min_error_stage
from minitree.render.documents import render_blocks
from minitree.render.outline import build_drawing
from minitree.training.model import Model
from minitree.training.options import restore_pruner
from minitree.training.presets import METHODS, get_preset
from minitree.training.stop_reasons import STOP_DESCRIPTIONS, describe_stop_reason
from minitree.training.tree import FittedTree

if TYPE_CHECKING:
    from minitree.evaluation.cross_validation import PooledMetrics
    from minitree.evaluation.curves import ErrorCurve

CLASS_WEIGHT_NOTE = Message(
    "Each row counts as its class weight, so these are not the numbers of rows in the file."
)
MODEL_KIND_LABELS = {"tree": Message("tree"), "ensemble": Message("ensemble")}
_CLASS_CODE_DESCRIPTIONS = {
    "size": Message("Class codes, from the largest class down"),
    "appearance": Message("Class codes, in order of appearance"),
    "order": Message("Class codes, in the classes' own order"),
    "labels": Message(
        "Class codes, from the labels, shifted to start at 0 and scaled to a smallest gap of 1"
    ),
    "given": Message(
        "Class codes, as given, shifted to start at 0 and scaled to a smallest gap of 1"
    ),
}
_SPLIT_DESCRIPTIONS = {
    "multiway": Message("multiway splits"),
    "subset": Message("subset splits"),
    "one-vs-rest": Message("one-vs-rest splits"),
}
_REPORTED_SETTINGS = (
    "regression",
    "splits",
    "thresholds",
    "alpha",
    "max_depth",
    "max_features",
    "min_leaf",
    "missing",
    "class_weight",
    "smoothing",
    "force",
    "prune",
    "seed",
)


# Covariance is declared, as `_replace` would make an inferred type parameter invariant.
Model_co = TypeVar("Model_co", bound=Model, default=Model, covariant=True)


class Report(NamedTuple, Generic[Model_co]):
    """A model, its scores, and the options that select what is displayed."""

    tree: Model_co  # a `Tree` or an `Ensemble`
    data: EncodedDataset | None = None
    training: Metrics | None = None
    test: Metrics | None = None
    cv: PooledMetrics | None = None
    levels: int | None = None  # the depth to display; None selects the renderer's default
    explain: bool = False
    node: int | None = None  # the number of the only node to explain
    brief: bool = False  # explain each node with a single table of scores
    numbers: bool = False  # show the nodes' numbers in the tree
    importance: bool = False
    curve: ErrorCurve | None = None  # the error by round or by depth
    plots: tuple[str, ...] = ()  # the SVG plots requested with --plot
    max_lines: int | None = None  # the line limit for the tree on a terminal


def format_text_report(report: Report[FittedTree]) -> str:
    """Return `report` as plain text."""
    return render_blocks(_iter_report_blocks(report), "text")


def format_markdown_report(report: Report[FittedTree]) -> str:
    """Return `report` as a Markdown document."""
    return render_blocks(
        [Title(format_model_title(report.tree)), *_iter_report_blocks(report)], "markdown"
    )


def format_latex_report(report: Report[FittedTree]) -> str:
    """Return `report` as a LaTeX document, which includes the rows of a small dataset."""
    return render_blocks(
        [Title(format_model_title(report.tree)), *_iter_report_blocks(report, with_rows=True)],
        "latex",
    )


def join_sentences(*sentences: str) -> str:
    """Return the non-empty `sentences` as one translatable line."""
    return join_messages(filter(None, sentences), Separator.SENTENCE)


def describe_training_data(tree: Model, data: EncodedDataset) -> Iterator[str]:
    """Yield the lines that summarize `data`, with its target binned as in `tree`."""
    if tree.target.bins:
        binned_target = tree.target.replace(values=tree.target.bins)
        data = data.replace(
            target=Column(binned_target, binned_target.encode_cells(data.target.decode_cells()))
        )
    size = Message(t"{get_dataset_basename(data)}: {format_quantity(len(data), 'row')}.")
    yield join_sentences(size, data.read_as)
    yield from get_display_notes(data)
    if names := [attribute.name for attribute in data.attributes if attribute.numeric]:
        yield Message(t"Numeric: {format_list(names)}.")
    if names := [attribute.name for attribute in data.attributes if not attribute.numeric]:
        yield Message(t"Categorical: {format_list(names)}.")
    if tree.target.numeric:
        yield Message(
            t"Target {data.target.attribute.name}: numbers, so this is a regression "
            t"{MODEL_KIND_LABELS[tree.KIND_NAME]}."
        )
        return
    counts = data.compute_class_sizes()
    classes = format_list(f"{data.classes[j]} ({format_count(n_j)})" for j, n_j in counts.items())
    yield Message(t"Class {data.target.attribute.name}: {classes}.")


def describe_method(model: Model) -> Iterator[str]:
    """Yield the lines that state the criterion, settings, bins and class codes of `model`."""
    settings = model.settings
    phrases = join_messages(_describe_settings(settings), Separator.CLAUSE)
    yield Message(t"Method {settings['criterion']} ({settings['title']}): {phrases}.")
    attributes = (*model.attributes, model.target)
    if binned := [
        f"{attribute.name} ({len(attribute.bins)})" for attribute in attributes if attribute.bins
    ]:
        yield Message(t"Equal-width bins: {format_list(binned)}.")
    if len(codes := settings.get("class_codes", ())) > 2:
        pairs = [
            f"{model.classes[j]}={codes[j]:g}"
            for j in sorted(range(len(codes)), key=codes.__getitem__)
        ]
        numbering = settings.get("class_numbering")
        description = _CLASS_CODE_DESCRIPTIONS.get(str(numbering), Message("Class codes"))
        advice = Message("Other --class-codes can give another tree.")
        if numbering == "size" and all(is_numeric_text(str(label)) for label in model.classes):
            advice = Message("With --class-codes labels, these numbers stand for themselves.")
        yield join_sentences(Message(t"{description}: {format_list(pairs, 50)}."), advice)


def describe_node_counts(tree: FittedTree) -> Iterator[str]:
    """Yield the legend for the counts at the nodes of `tree`."""
    if tree.target.numeric:
        yield Message("→ m (n): n training rows get here, and m is their mean.")
    else:
        yield Message(
            "(n, e wrong): n training rows get here, and e of them are not of the leaf's class."
        )
    if "class_weight" in tree.settings:
        yield CLASS_WEIGHT_NOTE
    if any(
        n_j != int(n_j)
        for node, _ in iter_preorder(tree.root)
        for n_j in node.counts.values() or [node.size]
    ):
        yield Message(
            "Fractions come from weights, or from missing values: such a row takes every branch."
        )


def explain_tree_size(tree: FittedTree) -> str:
    """Return a sentence that states which limit or pruner determined the size of `tree`."""
    leaves_text = format_quantity(tree.size.leaves, "leaf", "leaves")
    pruner = restore_pruner(tree.settings)
    if not tree.root.split and tree.notes:
        return tree.notes[-1]
    leaves = [node for node, _ in iter_preorder(tree.root) if not node.split]
    stop_reasons = {leaf.stop for leaf in leaves}
    if "max-depth" in stop_reasons and stop_reasons <= {"pure", *BUILDER_STOP_REASONS}:
        return Message(
            t"It has {leaves_text}, as its depth is limited to {tree.settings['max_depth']}."
        )
    if tree.sequence and tree.sequence[0].cv_errors is not None:
        best_leaf_count = find_min_error_stage(tree.sequence).leaves
        full_leaf_count = tree.sequence[0].leaves
        return Message(
            t"It has {leaves_text}, as no smaller tree comes within one standard error of the best "
            t"on held-out rows. The best has {best_leaf_count:,}, and the whole tree "
            t"{full_leaf_count:,}."
        )
    if pruner:
        pruning = pruner.describe_method("validation" in tree.settings)
        return Message(t"It has {leaves_text}, after {pruning}.")
    [(reason, _)] = Counter(map(describe_stop_reason, leaves)).most_common(1)
    return Message(
        t"It has {leaves_text}, and is not pruned. Growth stopped most often where {reason}."
    )


def describe_results(report: Report[FittedTree]) -> Iterator[str]:
    """Yield the notes, impure leaf counts, size and training score of the tree of `report`."""
    tree = report.tree
    yield from tree.notes
    impure_counts = Counter(
        node.stop
        for node, depth in iter_preorder(tree.root)
        if depth and not node.split and len(node.counts) > 1
    )
    reasons = [
        Message(t"{count:,} where {STOP_DESCRIPTIONS.get(stop, stop)}")
        for stop, count in impure_counts.most_common()
    ]
    if reasons:
        yield Message(t"Leaves with mixed classes: {join_messages(reasons, Separator.SEMICOLON)}.")
    yield Message(t"Size: {format_tree_size(tree)}.")
    if report.training:
        yield format_training_score(report.training, bool(report.test or report.cv))


def format_training_score(scores: Metrics, has_held_out_score: bool) -> str:
    """Return the line for the training score, with a warning if it is the report's only score."""
    headline = scores.format_summary(Message("Training"))
    if has_held_out_score:
        return headline
    return join_sentences(headline, Message("This is optimistic; use --cv 10."))


def iter_diagnostic_blocks(report: Report) -> Iterator[Block]:
    """Yield the error curve and the attribute importances, if `report` requests them."""
    if not report.curve and not report.importance:
        return
    from minitree.render.scores import iter_curve_blocks, iter_importance_blocks

    if report.curve:
        yield from iter_curve_blocks(report.tree, report.curve)
    if report.importance:
        yield from iter_importance_blocks(report.tree)


def iter_held_out_blocks(report: Report) -> Iterator[Block]:
    """Yield the test and cross-validation scores of `report`."""
    from minitree.render.scores import format_validation_title, iter_score_blocks

    if report.test:
        yield Heading(Message(t"Test on {format_quantity(report.test.rows, 'row')}"))
        yield from iter_score_blocks(report.test)
    if report.cv:
        yield Heading(format_validation_title(report.cv))
        yield from iter_score_blocks(report.cv)


def _iter_report_blocks(report: Report[FittedTree], with_rows: bool = False) -> Iterator[Block]:
    """Yield the blocks of `report`. `with_rows` adds the table of a small dataset."""
    if report.data:
        yield from describe_training_data(report.tree, report.data)
    yield from describe_method(report.tree)
    if report.explain:
        from minitree.explain.solution import iter_solution_blocks

        yield from iter_solution_blocks(report.tree, report.levels, report.node, report.brief)
        yield Heading(Message("The tree"))
    elif with_rows and report.data:
        from minitree.explain.rows import build_data_grid, is_small_dataset

        if is_small_dataset(report.data):
            yield from (
                Heading(Message("The data")),
                build_data_grid(report.data),
                Heading(Message("The tree")),
            )
    yield from _iter_tree_blocks(report)
    yield from describe_results(report)
    yield from iter_diagnostic_blocks(report)
    if report.test or report.cv:
        yield from iter_held_out_blocks(report)


def _describe_settings(settings: Mapping[str, Any]) -> Iterator[str]:
    """Yield a phrase for each of a model's `settings` that the report mentions."""
    yield from (f"{name} = {value}" for name, value in settings.get("parameters", {}).items())
    for key in _REPORTED_SETTINGS:
        if key in settings and (phrase := _describe_setting(key, settings)):
            yield phrase


def _describe_setting(key: str, settings: Mapping[str, Any]) -> str:
    """Return the phrase for `settings[key]`, or "" if the report does not mention its value."""
    value = settings[key]
    match key, value:
        case "regression", _:
            return Message("regression")
        case "splits", _:
            return _SPLIT_DESCRIPTIONS.get(value) or Message(t"{value} splits")
        case "thresholds", _:
            preset = get_preset(
                settings["criterion"] if settings["criterion"] in METHODS else "id3"
            )
            if value == preset.thresholds.NAME:
                return ""
            return (
                Message("midpoint thresholds")
                if value == "midpoint"
                else Message(t"{value} thresholds")
            )
        case "alpha", _:
            return f"α = {value:g}"
        case "max_depth", _:
            return Message(t"depth at most {value}")
        case "max_features", _:
            return Message(t"each node sees {value} of the columns")
        case "min_leaf", 0:
            return Message("branches of any size")
        case "min_leaf", _ if value != 1:
            return Message(t"two branches of {value:g} rows")
        case "missing", "value":
            return Message("missing as a value")
        case "class_weight", "balanced":
            return Message("balanced class weights")
        case "class_weight", _:
            return Message(t"{value} class weights")
        case "smoothing", _ if value:
            return Message("Laplace smoothing")
        case "force", _:
            return Message(t"forced at node {value}")
        case "prune", _:
            pruner = restore_pruner(settings)
            return (
                pruner.describe_method("validation" in settings)
                if pruner
                else Message("no pruning")
            )
        case "seed", _:
            return Message(t"seed {value}")
    return ""


def _iter_tree_blocks(report: Report[FittedTree]) -> Iterator[Block]:
    """Yield the drawing of the tree of `report`, notes on any truncation, and the legend."""
    tree = report.tree
    levels = report.levels
    max_boxes = None
    if levels is None and report.max_lines:
        levels = find_max_display_depth(tree.root, report.max_lines)
        max_boxes = 2 * report.max_lines
    tree_drawing = build_drawing(tree, levels, report.numbers, max_boxes)
    yield tree_drawing
    if len(tree_drawing.boxes) == max_boxes or (levels is not None and levels < tree.size.depth):
        yield Message("The tree is cut short here (…). See more with --levels N, or --levels all.")
    if any(box.is_abridged for box in tree_drawing.boxes):
        yield Message(
            "Large sets are cut short (…). See them whole with --levels all, or --format rules."
        )
    yield from describe_node_counts(tree)
