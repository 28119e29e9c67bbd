"""The layout of a tree diagram: the text and the coordinates of each box and edge."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from minitree.document.blocks import Box, translate
from minitree.document.tree_layout import compute_x_offsets
from minitree.explain.labels import format_count, format_node_prediction, format_quantity
from minitree.i18n.message import Message
from minitree.render.outline import NodeBox
from minitree.render.pictures.canvas import Point, estimate_text_width, truncate_label, wrap_text
from minitree.training.model import Model

# Lengths are in pixels.
BOX_HEIGHT = 56
LINE_HEIGHT = 17
_BOX_SPACING = 14
_STEM_LENGTH = 14  # from a box to the point where its edges fork
_MAX_LABEL_WIDTH = 190
_MAX_LABEL_LINES = 4
_MAX_LABEL_CHARACTERS = 500  # more than can be displayed; bounds the cost of wrapping


class BoxLayout(NamedTuple):
    """The coordinates of a box, of the edge from its parent, and of that edge's label."""

    x: float  # of the top left corner
    y: float
    width: float
    edge_points: list[Point]
    label_position: Point  # of the first line
    label_anchor: str


def format_box_title(box: Box) -> str:
    """Return the prediction of `box` if it is a leaf, or else its attribute as a question."""
    return box.name if box.is_leaf else f"{box.name}?"


def format_box_lines(model: Model, box: NodeBox) -> list[str]:
    """Return the two lines of text in `box`: its title and its row count."""
    node = box.node
    rows = format_quantity(node.size, "row")
    if box.kind == "empty":
        rows = box.count_text
    elif box.kind == "folded":
        rows = Message(t"{rows}, more below")
    elif box.kind == "split" and model.target.numeric:
        rows = Message(t"{rows}, mean {format_node_prediction(model, node)}")
    elif box.kind == "leaf" and len(node.counts) > 1:
        rows = Message(t"{rows}, {format_count(node.errors)} wrong")
    return [box.number_label + truncate_label(format_box_title(box)), translate(rows)]


def format_edge_lines(box: Box) -> list[str]:
    """Return the edge label of `box`, wrapped and truncated. A set keeps its closing brace."""
    lines = wrap_text(
        box.edge_label[:_MAX_LABEL_CHARACTERS], _MAX_LABEL_WIDTH, 14, _MAX_LABEL_LINES
    )
    if lines[-1].endswith("…") and box.edge_label.endswith("}"):
        lines[-1] += "}"
    return lines


def compute_vertical_layout(boxes: Sequence[Box], widths: Sequence[float]) -> list[BoxLayout]:
    """Return the layout of each of `boxes`, of the given `widths`, with the root at the top."""
    labels = [format_edge_lines(box) for box in boxes]
    required_widths = [max(width, _measure_label(lines)) for width, lines in zip(widths, labels)]
    offsets = compute_x_offsets(boxes, required_widths, _BOX_SPACING)
    max_lines_by_depth: dict[int, int] = defaultdict(int)
    for box, lines in zip(boxes, labels):
        max_lines_by_depth[box.depth] = max(max_lines_by_depth[box.depth], len(lines))

    layouts = [BoxLayout(offsets[0] - widths[0] / 2, 0, widths[0], [], (0, 0), "middle")]
    for i, box in enumerate(boxes[1:], 1):
        parent = layouts[box.parent or 0]
        start_x = parent.x + parent.width / 2
        fork_y = parent.y + BOX_HEIGHT + _STEM_LENGTH
        x = start_x + offsets[i]
        y = fork_y + 18 + LINE_HEIGHT * max_lines_by_depth[box.depth]
        end_y = y - 7 - LINE_HEIGHT * len(labels[i])
        edge = [(start_x, fork_y - _STEM_LENGTH), (start_x, fork_y), (x, fork_y), (x, end_y)]
        layouts.append(BoxLayout(x - widths[i] / 2, y, widths[i], edge, (x, end_y + 15), "middle"))
    return layouts


def compute_horizontal_layout(boxes: Sequence[Box], widths: Sequence[float]) -> list[BoxLayout]:
    """Return the layout of each of `boxes`, of the given `widths`, with the root at the left.

    Each leaf has a separate row, and each parent is in the row of its first child.
    """
    labels = [format_edge_lines(box) for box in boxes]
    label_widths: dict[int | None, float] = defaultdict(float)  # by parent index
    row_indices = [0]
    row_heights = [BOX_HEIGHT + 8.0]
    for i, box in enumerate(boxes[1:], 1):
        label_width = _measure_label(labels[i]) + _BOX_SPACING
        label_widths[box.parent] = max(label_widths[box.parent], label_width)
        if box.parent != i - 1:
            row_heights.append(BOX_HEIGHT + 8.0)
        row_heights[-1] = max(row_heights[-1], LINE_HEIGHT * len(labels[i]) + BOX_HEIGHT / 2 + 12)
        row_indices.append(len(row_heights) - 1)
    row_tops = [row_heights[0] - BOX_HEIGHT - 8]
    for height in row_heights[1:]:
        row_tops.append(row_tops[-1] + height)

    layouts = [BoxLayout(0, row_tops[0], widths[0], [], (0, 0), "end")]
    for i, box in enumerate(boxes[1:], 1):
        parent = layouts[box.parent or 0]
        fork_x = parent.x + parent.width + _STEM_LENGTH
        start_y = parent.y + BOX_HEIGHT / 2
        top = row_tops[row_indices[i]]
        x = fork_x + label_widths[box.parent]
        y = top + BOX_HEIGHT / 2
        edge = [(fork_x - _STEM_LENGTH, start_y), (fork_x, start_y), (fork_x, y), (x, y)]
        label_position = (x - 7, y - 6 - LINE_HEIGHT * (len(labels[i]) - 1))
        layouts.append(BoxLayout(x, top, widths[i], edge, label_position, "end"))
    return layouts


def measure_layout(boxes: Sequence[Box], layouts: Sequence[BoxLayout]) -> tuple[float, float]:
    """Return the total width and height of `boxes` and their labels when placed at `layouts`."""
    right_edges = [layout.x + layout.width for layout in layouts]
    if layouts[0].label_anchor == "middle":
        right_edges += [
            layout.label_position[0] + _measure_label(format_edge_lines(box)) / 2
            for box, layout in zip(boxes, layouts)
        ]
    return max(right_edges), max(layout.y for layout in layouts) + BOX_HEIGHT


def _measure_label(lines: list[str]) -> float:
    """Return the width in pixels of the widest of `lines`."""
    return max(estimate_text_width(line, 14) for line in lines)
