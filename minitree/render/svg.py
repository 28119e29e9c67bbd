"""Rendering of a tree as SVG. Each box is a group whose `data-node` is the node's number."""

from collections.abc import Sequence
from math import inf

from minitree.core.node import Node
from minitree.document.blocks import Box
from minitree.explain.labels import (
    find_max_display_depth,
    format_model_title,
    format_node_distribution,
)
from minitree.explain.language import use_model_language
from minitree.i18n.message import Message
from minitree.render.outline import NodeBox, iter_boxes
from minitree.render.pictures.canvas import (
    LINE_COLOR,
    MUTED_COLOR,
    TEXT_COLOR,
    WHITE,
    Picture,
    SvgFragment,
    draw_line,
    draw_rectangle,
    draw_text,
    draw_tooltip,
    estimate_text_width,
    stack_fragments,
)
from minitree.render.pictures.colors import ColorScale, create_color_scale
from minitree.render.pictures.layouts import (
    BOX_HEIGHT,
    LINE_HEIGHT,
    BoxLayout,
    compute_horizontal_layout,
    compute_vertical_layout,
    format_box_lines,
    format_box_title,
    format_edge_lines,
    measure_layout,
)
from minitree.render.report import Report
from minitree.training.tree import FittedTree

_PADDING = 9
_DEFAULT_MAX_WIDTH = 1500
_MAX_VERTICAL_BOXES = 300  # a vertical layout of more boxes would exceed that width
_MAX_NOTEBOOK_NODES = 150


def format_svg(report: Report[FittedTree]) -> str:
    """Return the first plot of `report`, or its tree if it has no plots."""
    if report.plots:
        return report.plots[0]
    return draw_tree(report.tree, report.levels, report.numbers)


def draw_notebook_tree(tree: FittedTree) -> str:
    """Return an SVG of as many levels of `tree` as fit in a notebook cell."""
    with use_model_language(tree):
        return draw_tree(tree, find_max_display_depth(tree.root, _MAX_NOTEBOOK_NODES))


def draw_tree(
    tree: FittedTree,
    levels: int | None = None,
    show_numbers: bool = False,
    max_width: float = _DEFAULT_MAX_WIDTH,
    is_scrollable: bool = False,
    scale_nodes: Sequence[Node] = (),
) -> Picture:
    """Return an SVG of `tree`, laid out vertically if that fits `max_width` or is narrower.

    If `is_scrollable` is true and neither layout fits, the vertical one is used, because the first
    screen of a horizontal layout is nearly blank. A regression tree's color scale also covers the
    means of `scale_nodes`.
    """
    node_boxes = list(iter_boxes(tree, levels))
    scale = create_color_scale(tree, scale_nodes)
    widths = [
        max(56, estimate_text_width(title, 16), estimate_text_width(detail, 12)) + 2 * _PADDING
        for title, detail in (format_box_lines(tree, box) for box in node_boxes)
    ]
    candidates = []
    if len(node_boxes) <= _MAX_VERTICAL_BOXES or max_width == inf:
        candidates.append(compute_vertical_layout(node_boxes, widths))
    candidates.append(compute_horizontal_layout(node_boxes, widths))
    layouts = min(
        candidates, key=lambda option: max(max_width, measure_layout(node_boxes, option)[0])
    )
    if is_scrollable and measure_layout(node_boxes, layouts)[0] > max_width:
        layouts = candidates[0]
    width, height = measure_layout(node_boxes, layouts)

    positioned_boxes = list(zip(node_boxes, layouts))
    elements = [_draw_edge(box, layout) for box, layout in positioned_boxes[1:]]
    elements += [_draw_node(box, layout, scale, show_numbers) for box, layout in positioned_boxes]
    legend = scale.draw_legend(min(max(width, 480), 1100))
    legend = legend._replace(height=legend.height + 6)
    diagram = SvgFragment("\n".join(elements), width, height)
    return stack_fragments(format_model_title(tree), legend, diagram)


def _draw_edge(box: Box, layout: BoxLayout) -> str:
    """Return the edge that leads to `box`, with a tooltip if its label is wrapped or truncated."""
    x, y = layout.label_position
    lines = format_edge_lines(box)
    label = "".join(
        draw_text(line, x, y + LINE_HEIGHT * index, 14, layout.label_anchor)
        for index, line in enumerate(lines)
    )
    if lines != [box.edge_label]:
        label = f"<g>{draw_tooltip(box.edge_label)}{label}</g>"
    return draw_line(layout.edge_points, LINE_COLOR, 1.4) + label


def _draw_node(box: NodeBox, layout: BoxLayout, scale: ColorScale, show_number: bool) -> str:
    """Return the group that displays `box` at `layout`, in the colors of `scale`."""
    center = layout.width / 2
    is_empty = box.kind == "empty"
    title, detail = format_box_lines(scale.model, box)
    tooltip = (
        f"{box.edge_label} → {format_box_title(box)}" if box.edge_label else format_box_title(box)
    )
    style = f' rx="{11 if box.is_leaf else 3}" stroke="{LINE_COLOR}"'
    if is_empty:
        style += ' stroke-dasharray="4 3"'
    else:
        tooltip = Message(t"{tooltip}: {format_node_distribution(scale.model, box.node)}")
    elements = [
        draw_tooltip(tooltip),
        draw_rectangle(0, 0, layout.width, BOX_HEIGHT, scale.get_box_color(box), style),
    ]
    if is_empty:
        elements.append(draw_text(title, center, 25, 15))
        elements.append(draw_text(detail, center, 42, 12, fill=MUTED_COLOR))
    else:
        detail_color = TEXT_COLOR if box.kind == "leaf" else MUTED_COLOR
        elements.append(draw_text(title, center, 21, 15, extra_attributes=' font-weight="bold"'))
        elements.append(draw_text(detail, center, 37, 12, fill=detail_color))
        elements.append(_draw_distribution_bar(box.node, layout.width, scale))
        if show_number:
            elements.append(_draw_badge(str(box.node.number)))
    attributes = f' data-node="{box.node.number}"'
    if box.kind not in ("split", "leaf"):
        attributes += f' data-{box.kind}=""'
    transform = f"translate({layout.x:.1f} {layout.y:.1f})"
    return f'<g{attributes} transform="{transform}">{"".join(elements)}</g>'


def _draw_distribution_bar(node: Node, box_width: float, scale: ColorScale) -> str:
    """Return a stacked bar of the class fractions of `node`, or a bar in its mean's color."""
    segments = []
    x = float(_PADDING)
    for fill, fraction in scale.get_bar_segments(node):
        width = fraction * (box_width - 2 * _PADDING)
        segments.append(draw_rectangle(x, 43, width, 7, fill))
        x += width
    return "".join(segments)


def _draw_badge(text: str) -> str:
    """Return a badge with `text` at a box's top left corner, clear of the edge label."""
    width = 9 + estimate_text_width(text, 12)
    background = draw_rectangle(-5, -6, width, 14, MUTED_COLOR, ' rx="7"')
    return background + draw_text(text, width / 2 - 5, 5.5, 12, fill=WHITE)
