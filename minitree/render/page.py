"""A standalone HTML page: a collapsible tree, each node's worked solution, plots and scores."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

from minitree.core.node import Node, iter_preorder
from minitree.document.blocks import translate
from minitree.document.characters import escape_control_characters
from minitree.document.html_writer import format_html_fragment, format_html_page, translate_to_html
from minitree.errors import MinitreeError
from minitree.evaluation.cross_validation import build_bin_labels
from minitree.evaluation.scores import ClassificationMetrics, Metrics, area_under_curve
from minitree.evaluation.size_curve import get_stored_size_curve
from minitree.explain.labels import (
    find_max_display_depth,
    format_model_title,
    format_tree_size,
    get_dataset_basename,
)
from minitree.explain.panels import NodePanelBuilder
from minitree.i18n.message import Message, Separator, join_messages
from minitree.render.outline import iter_boxes
from minitree.render.pictures.charts import plot_error_curve, plot_lines, plot_size_curve
from minitree.render.pictures.colors import GRAY, create_color_scale, get_palette_color
from minitree.render.pictures.regions import plot_regions
from minitree.render.report import (
    Report,
    describe_method,
    describe_node_counts,
    describe_results,
    describe_training_data,
    explain_tree_size,
    iter_diagnostic_blocks,
)
from minitree.render.scores import format_validation_title, iter_score_blocks
from minitree.render.svg import draw_tree
from minitree.training.tree import FittedTree

_MAX_DIAGRAM_NODES = 40  # a larger tree is truncated
_TRUNCATED_DIAGRAM_NODES = 13
_MAX_DIAGRAM_WIDTH = 950  # pixels
_MAX_ROC_CURVES = 7
_MAX_EXPANDED_NODES = 60
# Limits on the total characters of the panels, which are rendered in descending order of node size.
_ARITHMETIC_BUDGET = 4_000_000  # later panels have a ranking but no arithmetic
_RANKING_BUDGET = 8_000_000  # later panels have only the outcome
# The strings that page.js passes to its `translate`, which replaces the placeholder 0.
SCRIPT_MESSAGES = (
    Message("Expand all"),
    Message(t"depth {0}"),
    Message(t"Show more of the {0} other branches"),
    Message(t"Expand more ({0} left)"),
    join_messages(["0", "0"], Separator.AND),
    Message(t"Rule: {0}."),
    Message(
        t"Of the {0} panels, only the chosen one is printed. For all, use --explain --levels all."
    ),
)


def format_html_report(report: Report[FittedTree]) -> str:
    """Return `report` as a self-contained HTML page."""
    tree = report.tree
    data = _serialize_page_data(tree, report.levels)
    # With no "<" in it, no label can close the script element.
    payload = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    other_notes = [note for note in tree.notes if note != explain_tree_size(tree)]
    legend = join_messages(describe_node_counts(tree), Separator.SENTENCE)
    body = f"""<p id="conclusion">{translate_to_html(explain_tree_size(tree))}</p>
{_format_details(report)}{format_html_fragment(other_notes)}
{_format_viewer(_draw_overview(tree, report.levels), legend)}
{format_plot_section(report.plots or create_default_plots(report))}
{format_html_fragment(iter_diagnostic_blocks(report))}{"".join(_iter_score_sections(report))}
<section id="printout"></section>
<script type="application/json" id="data">{payload}</script>
<script>
{_read_script()}
loadTree(JSON.parse(document.getElementById("data").textContent));
</script>"""
    return format_html_page(format_model_title(tree), body, "with-panel")


def create_default_plots(report: Report) -> list[str]:
    """Return the plots for `report` that need no additional fit and no fixed column values."""
    tree = report.tree
    plots: list[str] = []
    tested_attributes = [tree.attributes[i] for i in tree.tested_columns]
    has_planar_regions = len(tested_attributes) <= 2 and all(
        attribute.numeric for attribute in tested_attributes
    )
    if report.data and tested_attributes and has_planar_regions:
        with suppress(MinitreeError):  # raised if no row has both values
            plots.append(plot_regions(tree, report.data))
    if isinstance(tree, FittedTree) and (curve := get_stored_size_curve(tree)):
        plots.append(plot_size_curve(tree, curve))
    if report.curve:
        plots.append(plot_error_curve(tree, report.curve))
    return plots


def format_plot_section(plots: Sequence[str]) -> str:
    """Return the HTML section that displays `plots`, or an empty string if there are none."""
    if not plots:
        return ""
    figures = "".join(f'<figure class="plot scrolls">{svg}</figure>' for svg in plots)
    return f'<h2>{translate(Message("Plots"))}</h2><div class="scores">{figures}</div>'


def _read_script() -> str:
    """Return the source of the page's script."""
    return files("minitree.render").joinpath("page.js").read_text(encoding="utf-8")


def _format_details(report: Report[FittedTree]) -> str:
    """Return the data and method of `report`, collapsed so that the tree is on the first screen."""
    tree = report.tree
    data = report.data
    lines = [
        *(describe_training_data(tree, data) if data else ()),
        *describe_method(tree),
        *describe_results(report),
    ]
    method = tree.settings["criterion"]
    size = format_tree_size(tree)
    summary = translate_to_html(
        Message(t"{method} on {get_dataset_basename(data)}: {size}.")
        if data
        else Message(t"{method}: {size}.")
    )
    return (
        '<details id="about">'
        f"<summary>{summary} <u>{translate(Message('Data and method'))}</u></summary>"
        f"{format_html_fragment(lines)}</details>"
    )


def _format_viewer(diagram: str, legend: str) -> str:
    """Return the elements that `page.js` controls: `diagram`, the node list and the panel."""
    expand = translate_to_html(Message("Expand all"))
    collapse = translate_to_html(Message("Collapse all"))
    click_hint = translate_to_html(Message("Click a node for its worked solution."))
    key_hint = translate_to_html(Message("Keys: ↑ ↓ move, ← → fold, Enter shows."))
    tree_label = translate_to_html(Message("Decision tree"))
    script_warning = translate_to_html(Message("The folding tree needs JavaScript."))
    link = translate_to_html(Message("Link to this node"))
    enlarge = translate_to_html(Message("Larger"))
    close = translate_to_html(Message("Close"))
    solution_label = translate_to_html(Message("Worked solution"))
    return f"""<div id="picture" class="scrolls">{diagram}</div>
<p class="hint">{translate_to_html(legend)}</p>
<p class="tools"><button id="expand">{expand}</button> <button id="collapse">{collapse}</button>
<span class="hint">{click_hint}
<span class="keys">{key_hint}</span></span></p>
<div class="scrolls"><ul id="tree" role="tree" aria-label="{tree_label}"></ul></div>
<noscript>{script_warning}</noscript>
<aside id="panel">
<nav><a id="link">{link}</a> <button id="enlarge" aria-pressed="false">{enlarge}</button>
<button id="close">{close}</button></nav>
<section id="solution" tabindex="0" aria-label="{solution_label}"></section>
</aside>"""


def _draw_overview(tree: FittedTree, levels: int | None = None) -> str:
    """Return an SVG of `tree`, limited to `levels`, or to its top levels if it is large."""
    max_levels = find_max_display_depth(tree.root, _MAX_DIAGRAM_NODES)
    if max_levels is not None:
        if len(tree.root.children) > _MAX_DIAGRAM_NODES:
            levels = 0
        elif levels is None:
            levels = find_max_display_depth(tree.root, _TRUNCATED_DIAGRAM_NODES)
        else:
            levels = min(levels, max_levels)
    return draw_tree(
        tree, levels, show_numbers=True, max_width=_MAX_DIAGRAM_WIDTH, is_scrollable=True
    )


def _iter_score_sections(report: Report[FittedTree]) -> Iterator[str]:
    """Yield the HTML of the held-out scores of `report`, or else of its training scores."""
    sections: dict[str, Metrics | None] = {Message("On the test rows"): report.test}
    if report.cv:
        sections[format_validation_title(report.cv)] = report.cv
    if not report.test and not report.cv:
        sections[Message("On the training rows (optimistic; use --cv 10)")] = report.training
    for title, scores in sections.items():
        if scores:
            roc = (
                _format_roc_figure(report.tree, scores)
                if isinstance(scores, ClassificationMetrics)
                else ""
            )
            yield f'<h2>{translate_to_html(title)}</h2><div class="scores">'
            yield f"<div>{format_html_fragment(iter_score_blocks(scores))}</div>{roc}</div>\n"


def _format_roc_figure(tree: FittedTree, scores: ClassificationMetrics) -> str:
    """Return the ROC curve of the rarer of two classes, or those of the most frequent classes."""
    labels = sorted(scores.roc_curves, key=lambda label: -scores.actual[label])
    if not labels:
        return ""
    selected_labels = labels[1:] if len(labels) == 2 else labels[:_MAX_ROC_CURVES]
    plotted_labels = [label for label in scores.roc_curves if label in selected_labels]
    curves = {
        (
            f"{escape_control_characters(label)} ({area_under_curve(scores.roc_curves[label]):.3f})"
        ): scores.roc_curves[label]
        for label in plotted_labels
    }
    # Cross-validation identifies the classes of a binned target by bin number.
    bins = build_bin_labels(tree.target.bins)
    class_indices = {bins[str(label)]: j for j, label in enumerate(tree.classes) if bins}
    class_indices |= {str(label): j for j, label in enumerate(tree.classes)}
    colors = [
        get_palette_color(class_indices[str(label)]) if str(label) in class_indices else GRAY
        for label in plotted_labels
    ]
    chart = plot_lines(
        curves, Message("false positive rate"), Message("true positive rate"), True, colors
    )
    caption = Message("ROC curve of a class against the rest, over all these rows, with its area.")
    return (
        f'<figure class="roc scrolls">{chart}<figcaption>{translate(caption)}</figcaption></figure>'
    )


def _serialize_page_data(tree: FittedTree, levels: int | None = None) -> dict[str, Any]:
    """Return the JSON object that `page.js` loads for `tree`, with `levels` initially expanded."""
    levels = find_max_display_depth(tree.root, _MAX_EXPANDED_NODES) if levels is None else levels
    return {
        "nodes": _serialize_nodes(tree),
        "words": {
            message: translate(message)
            for message in SCRIPT_MESSAGES
            if translate(message) != message
        },
        "open": _MAX_EXPANDED_NODES if levels is None else min(levels, _MAX_EXPANDED_NODES),
    }


def _serialize_nodes(tree: FittedTree) -> list[dict[str, Any]]:
    """Return the JSON object for each node of `tree`, in preorder.

    A node's empty branches form one additional child, whose id is `N-empty`.
    """
    panels = NodePanelBuilder(tree)
    scale = create_color_scale(tree)
    node_boxes = list(iter_boxes(tree))
    html_by_node = _render_panels(tree, panels)
    # Each list has a node's entry, followed by the entry for its empty branches, if any.
    entries_by_node: dict[Node, list[dict[str, Any]]] = {}
    for box in node_boxes:
        node = box.node
        entry: dict[str, Any]
        if box.kind == "empty":
            panel = [format_html_fragment(panels.build_empty_leaf_panel(node)), ""]
            entry = {"id": f"{node.number}-empty", "empty": box.text, "panel": panel}
        else:
            entry = {
                "id": str(node.number),
                "condition": box.condition,
                "tally": box.count_text,
                "bar": [
                    [fill, round(fraction, 3)] for fill, fraction in scale.get_bar_segments(node)
                ],
                "panel": html_by_node[node],
            }
            if box.is_leaf:
                entry["answer"] = box.name
            else:
                entry["children"] = []
        entries_by_node.setdefault(node, []).append(entry)
        if box.parent is not None:
            entries_by_node[node_boxes[box.parent].node][0]["children"].append(entry["id"])
    return [entry for node_entries in entries_by_node.values() for entry in node_entries]


def _render_panels(tree: FittedTree, panels: NodePanelBuilder) -> dict[Node, list[str]]:
    """Return, for each node of `tree`, the HTML of its panel before and after its rule.

    The script builds each rule from the conditions, because the total length of the rules is
    quadratic in the depth of the tree.
    """
    html_by_node = {}
    character_count = 0
    for node in sorted((node for node, _ in iter_preorder(tree.root)), key=lambda node: -node.size):
        details = panels.build_history(node, show_arithmetic=character_count < _ARITHMETIC_BUDGET)
        if character_count > _RANKING_BUDGET and details and tree.trace:
            details = [Message(t"For the rest, run with --explain --node {node.number}.")]
        html_by_node[node] = [
            format_html_fragment(panels.build_summary(node)),
            format_html_fragment(details),
        ]
        character_count += sum(map(len, html_by_node[node]))
    return html_by_node
