"""Export of a tree in a graph language: Graphviz's DOT, or Mermaid, which GitHub renders."""

import re
from collections.abc import Iterable

from minitree.document.blocks import translate
from minitree.document.characters import truncate_text
from minitree.errors import ByInterface, MinitreeError
from minitree.render.outline import iter_boxes
from minitree.render.pictures.canvas import LINE_COLOR, TEXT_COLOR
from minitree.render.pictures.colors import create_color_scale
from minitree.render.pictures.layouts import format_box_lines, format_edge_lines
from minitree.render.report import Report
from minitree.training.tree import FittedTree

_DOT_STYLES = {"leaf": "filled,rounded", "empty": "dashed,rounded"}
_MAX_TOOLTIP_LENGTH = 3000  # Graphviz rejects a string of more than 16 kB
# The defaults of Mermaid 13's `maxEdges` and `maxTextSize`, which a diagram cannot override.
_MAX_EDGES = 5000
_MAX_CHARACTERS = 50_000
_MAX_TOP_DOWN_LEAVES = 12
_MERMAID_SYNTAX = r"[!\"#$%&'*+/:;<=>@\[\\\]^_`|~]|^-|[.)](?= |$)|^ | $|(?<=direction)\s|\u2060"
# Mermaid 11 matches these sequences after decoding entities, so a word joiner must break them up.
_MERMAID_SEQUENCES = r"\\(?=n)|\$(?=\$)|:(?=fa-)|ﬂ(?=°)|¶(?=ß)"


def format_dot(report: Report[FittedTree]) -> str:
    """Return the tree of `report` as a DOT digraph."""
    tree = report.tree
    scale = create_color_scale(tree)
    lines = [
        "digraph tree {",
        '  node [shape=box, fontname="Helvetica"];',
        '  edge [fontname="Helvetica"];',
    ]
    for index, box in enumerate(iter_boxes(tree, report.levels, report.numbers)):
        label = _escape_dot_label(format_box_lines(tree, box))
        style = _DOT_STYLES.get(box.kind, "filled")
        fill = scale.get_box_color(box)
        lines.append(f'  n{index} [label="{label}", style="{style}", fillcolor="{fill}"];')
        if box.parent is not None:
            edge_lines = format_edge_lines(box)
            attributes = f'label=" {_escape_dot_label(edge_lines)}"'
            if edge_lines != [box.edge_label]:
                tooltip = _escape_dot_label([truncate_text(box.edge_label, _MAX_TOOLTIP_LENGTH)])
                attributes += f', labeltooltip="{tooltip}"'
            lines.append(f"  n{box.parent} -> n{index} [{attributes}];")
    if legend := scale.describe_legend():
        lines.append(f'  label="{_escape_dot_label([translate(legend)])}"; fontname="Helvetica";')
    return "\n".join([*lines, "}\n"])


def format_mermaid(report: Report[FittedTree]) -> str:
    """Return the tree of `report` as a Mermaid flowchart, or raise if it is too large."""
    tree = report.tree
    scale = create_color_scale(tree)
    node_boxes = list(iter_boxes(tree, report.levels, report.numbers))
    leaf_count = sum(box.kind != "split" for box in node_boxes)
    lines = [f"flowchart {'TD' if leaf_count <= _MAX_TOP_DOWN_LEAVES else 'LR'}"]
    node_ids_by_style: dict[str, list[str]] = {}
    for index, box in enumerate(node_boxes):
        label = _quote_mermaid_label(format_box_lines(tree, box))
        edge_label = _quote_mermaid_label(format_edge_lines(box))
        edge = "" if box.parent is None else f"n{box.parent} -->|{edge_label}| "
        lines.append(f"{edge}n{index}({label})" if box.is_leaf else f"{edge}n{index}[{label}]")
        style = f"fill:{scale.get_box_color(box)}"
        if box.kind == "empty":
            style += ",stroke-dasharray:4 3"
        node_ids_by_style.setdefault(style, []).append(f"n{index}")
    for index, (style, node_ids) in enumerate(node_ids_by_style.items()):
        lines.append(f"classDef c{index} {style},stroke:{LINE_COLOR},color:{TEXT_COLOR}")
        lines.append(f"class {','.join(node_ids)} c{index}")
    chart = "\n  ".join(lines) + "\n"
    if len(node_boxes) - 1 > _MAX_EDGES or len(chart) > _MAX_CHARACTERS:
        levels = ByInterface("levels=N", "--levels N")
        raise MinitreeError(
            t"Mermaid draws at most {_MAX_EDGES:,} branches and {_MAX_CHARACTERS:,} characters, "
            t"and this tree has more; show its top with {levels}, or use svg or dot"
        )
    return chart


def _escape_dot_label(lines: Iterable[str]) -> str:
    """Join `lines` into a label, escaping the backslashes and HTML entities that Graphviz reads."""
    return "\\n".join(
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )


def _quote_mermaid_label(lines: Iterable[str]) -> str:
    """Join `lines` into a quoted label, with special characters encoded as entities.

    Mermaid would otherwise interpret HTML, Markdown, formulas and icons in the label.

    >>> print(_quote_mermaid_label(["<b>*x*", "1. a, 2.5"]))
    "#60;b#62;#42;x#42;<br>1#46; a, 2.5"
    """
    lines = [re.sub(_MERMAID_SEQUENCES, "\\g<0>\u2060", line) for line in lines]
    escaped = (re.sub(_MERMAID_SYNTAX, lambda match: f"#{ord(match[0])};", line) for line in lines)
    return '"' + ("<br>".join(escaped) or " ") + '"'
