"""The tree view: a tree's drawing, its summary figures, and the worked solution of one node."""

from collections.abc import Sequence
from math import inf

from bridge.commands import Command
from bridge.session import JsonObject, Session, get_training_data
from bridge.workspace import get_or_compute
from minitree.core.node import Node
from minitree.data.dataset import EncodedDataset
from minitree.document.blocks import translate
from minitree.document.html_writer import format_html_fragment
from minitree.errors import MinitreeError
from minitree.evaluation.scores import RegressionMetrics, format_target_value
from minitree.explain.labels import find_max_display_depth, format_node_conditions
from minitree.explain.panels import NodePanelBuilder
from minitree.i18n.message import Message
from minitree.render.outline import ALL_LEVELS
from minitree.render.pictures.regions import plot_regions
from minitree.render.report import (
    Report,
    describe_method,
    describe_node_counts,
    describe_results,
    describe_training_data,
    explain_tree_size,
    iter_diagnostic_blocks,
    iter_held_out_blocks,
)
from minitree.render.svg import draw_tree
from minitree.training.model import Model
from minitree.training.tree import FittedTree

MAX_DRAWN_NODES = 600  # The other nodes are reached through the links in the node panel.
MAX_CHILD_LINKS = 40


def build_tree_view(session: Session) -> JsonObject:
    """Return the tree of `session`, with its report, its regions and the selected node's panel."""
    command = session.command
    report = session.train_tree(command)
    tree = report.tree
    data = get_training_data(report)
    max_width = session.max_plot_width
    return serialize_tree_report(session, command, report) | {
        "why": explain_tree_size(tree),
        "panel": build_node_panel(tree, session.request.get("node")),
        "regions_svg": get_or_compute(
            ("regions", max_width, command.argv),
            lambda: render_regions(tree, data, command.arguments.axes, max_width),
        ),
        "about_html": format_html_fragment(
            [
                *describe_training_data(tree, data),
                *describe_method(tree),
                *describe_node_counts(tree),
                *describe_results(report),
                *iter_diagnostic_blocks(report),
                *iter_held_out_blocks(report),
            ]
        ),
    }


def serialize_tree_report(
    session: Session,
    command: Command,
    report: Report[FittedTree],
    levels: int | None = None,
    scale_nodes: Sequence[Node] = (),
) -> JsonObject:
    """Return the fields that every view has for the tree in `report`, the result of `command`.

    The top `levels` are drawn top-down at any width, so that two trees can be compared.
    `scale_nodes` determine the color scale.
    """
    session.report_progress("Drawing")
    tree = report.tree
    if levels is None:
        levels = select_drawn_levels(report)
    size_figures: dict[str, str] = {
        Message("leaves"): f"{tree.size.leaves:,}",
        Message("depth"): f"{tree.size.depth:,}",
    }
    notes = [*get_training_data(report).notes, *tree.notes]
    if report.test:
        notes += report.test.notes
    return {
        "tree_svg": draw_tree(
            tree, levels, show_numbers=True, max_width=inf, scale_nodes=scale_nodes
        ),
        "figures": format_score_figures(report) | size_figures,
        "notes": notes,
        "commands": [session.serialize_command(command.argv)],
    }


def select_drawn_levels(report: Report) -> int:
    """Return the `levels` of `report`, or else the number that fit in MAX_DRAWN_NODES nodes."""
    if report.levels is not None:
        return report.levels
    root = report.tree.root
    if len(root.children) > MAX_DRAWN_NODES:
        return 0
    return find_max_display_depth(root, MAX_DRAWN_NODES) or ALL_LEVELS


def format_score_figures(report: Report) -> dict[str, str]:
    """Return each accuracy or RMSE in `report` by its label, with the most informative first."""
    scores_by_row_set = {
        Message("test"): report.test,
        Message("cross-validated"): report.cv,
        Message("training"): report.training,
    }
    figures: dict[str, str] = {}
    for row_set, scores in scores_by_row_set.items():
        if isinstance(scores, RegressionMetrics):
            figures[Message(t"{row_set} RMSE")] = format_target_value(scores.rmse)
        elif scores:
            figures[Message(t"{row_set} accuracy")] = f"{scores.accuracy:.2%}"
    return figures


def render_regions(
    model: Model,
    data: EncodedDataset,
    axis_names: Sequence[str],
    max_width: float,
    scale_nodes: Sequence[Node] = (),
) -> str:
    """Return the decision regions of `model` as SVG.

    Without `axis_names`, return "" if `model` tests no numeric attribute or cannot be plotted.
    """
    if not axis_names and not any(
        model.attributes[index].numeric for index in model.tested_columns
    ):
        return ""
    try:
        return plot_regions(model, data, axis_names, max_width, scale_nodes)
    except MinitreeError:
        if axis_names:
            raise
        return ""


def build_node_panel(tree: FittedTree, node_id: str | int | None) -> JsonObject:
    """Return the panel for `node_id`, or the root's panel if `tree` has no such node.

    The `node_id` "3" is node 3, and "3-empty" is the empty branches of that node.
    """
    node_number, _, suffix = str(node_id).partition("-")
    panel_builder = NodePanelBuilder(tree)
    condition_by_node = format_node_conditions(tree)
    matching_nodes = (node for node in condition_by_node if str(node.number) == node_number)
    node = next(matching_nodes, tree.root)
    links = [
        [child.number, translate(condition_by_node[child])] for child in node.children.values()
    ]
    del links[MAX_CHILD_LINKS:]
    if parent := panel_builder.parents.get(node):
        links.insert(0, [parent.number, "↑ " + translate(Message(t"node {parent.number}"))])
    if suffix and node.split and len(node.children) < node.split.branches:
        panel_id = f"{node.number}-empty"
        blocks = panel_builder.build_empty_leaf_panel(node)
    else:
        panel_id = str(node.number)
        blocks = panel_builder.build_panel(node)
    return {"node": panel_id, "links": links, "html": format_html_fragment(blocks)}
