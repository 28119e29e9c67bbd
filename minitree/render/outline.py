"""Conversion of a tree to the boxes that every renderer draws, and to a text outline."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from minitree.core.node import Node
from minitree.core.split import Split
from minitree.document.blocks import (
    BLANK_PREFIX,
    BRANCH_PREFIX,
    LAST_BRANCH_PREFIX,
    VERTICAL_PREFIX,
    Box,
    BoxKind,
    Drawing,
    translate,
)
from minitree.document.characters import escape_control_characters
from minitree.explain.labels import (
    MAX_INDENT_LEVEL,
    ROOT_CONDITION,
    format_branch_label,
    format_empty_branches,
    format_node_counts,
    format_node_prediction,
    format_split_attribute,
    prepend_attribute_name,
)
from minitree.explain.language import use_model_language
from minitree.i18n.message import Message
from minitree.splitters.subset import Subset
from minitree.training.tree import FittedTree

ALL_LEVELS = sys.maxsize  # also disables the abridging of large value sets
_CONTINUATIONS = {
    BRANCH_PREFIX: VERTICAL_PREFIX,
    LAST_BRANCH_PREFIX: BLANK_PREFIX,
}  # the indent on the lines below each connector


@dataclass(kw_only=True)
class NodeBox(Box):
    """A box with the node that it represents. For empty branches, `node` is their parent."""

    node: Node


def format_outline(tree: FittedTree) -> list[str]:
    """Return the lines of the text outline of `tree`."""
    with use_model_language(tree):
        return build_drawing(tree).lines


def build_drawing(
    tree: FittedTree,
    levels: int | None = None,
    show_numbers: bool = False,
    max_boxes: int | None = None,
) -> Drawing:
    """Return a `Drawing` of the top `levels` of `tree`, truncated to `max_boxes`."""
    node_boxes = iter_boxes(tree, levels, show_numbers, abridge=levels != ALL_LEVELS)
    return Drawing(list(islice(node_boxes, max_boxes)))


def iter_boxes(
    tree: FittedTree, levels: int | None = None, show_numbers: bool = False, abridge: bool = False
) -> Iterator[NodeBox]:
    """Yield a box for each node in the top `levels` of `tree`, in preorder.

    All the empty branches of a node share one box. `abridge` shortens large value sets.
    """

    def create_box(
        node: Node,
        depth: int,
        condition_text: str,
        edge: str = "",
        is_abridged: bool = False,
        parent_index: int | None = None,
        connectors: tuple[str, ...] = (),
    ) -> NodeBox:
        """Return the box for `node`, which is collapsed if it has a split at the last level."""
        kind: BoxKind = "leaf"
        if node.split:
            kind = "folded" if depth == levels else "split"
        name = (
            format_split_attribute(tree, node.split)
            if node.split
            else format_node_prediction(tree, node)
        )
        number_label = f"[{node.number}] " if show_numbers else ""
        return NodeBox(
            kind,
            name,
            format_node_counts(node),
            number_label,
            condition_text,
            edge,
            is_abridged,
            parent_index,
            depth,
            connectors,
            node=node,
        )

    def iter_child_boxes(parent: NodeBox, split: Split, parent_index: int) -> Iterator[NodeBox]:
        """Yield the boxes for the branches of `split` at `parent`, in reverse order."""
        node = parent.node
        depth = parent.depth + 1
        indent = [_CONTINUATIONS.get(connector, connector) for connector in parent.prefixes]
        connectors = (*indent, LAST_BRANCH_PREFIX)[:MAX_INDENT_LEVEL]
        sibling_connectors = (*indent, BRANCH_PREFIX)[:MAX_INDENT_LEVEL]
        if edge := format_empty_branches(tree, node):
            first_empty = next(b for b in range(split.branches) if b not in node.children)
            condition_text = prepend_attribute_name(tree, split, first_empty, edge)
            yield NodeBox(
                "empty",
                format_node_prediction(tree, node),
                Message("no rows"),
                "",
                condition_text,
                edge,
                False,
                parent_index,
                depth,
                connectors,
                node=node,
            )
            connectors = sibling_connectors
        for branch, child in reversed(node.children.items()):
            edge = full_edge = format_branch_label(tree, split, branch)
            if abridge and isinstance(split, Subset) and branch != split.missing_branch:
                edge = escape_control_characters(
                    split.format_abridged_condition(branch, tree.attributes[split.column])
                )
            condition_text = prepend_attribute_name(tree, split, branch, edge)
            is_abridged = edge != full_edge
            yield create_box(
                child, depth, condition_text, edge, is_abridged, parent_index, connectors
            )
            connectors = sibling_connectors

    stack = [create_box(tree.root, 0, ROOT_CONDITION)]
    index = 0
    while stack:
        box = stack.pop()
        yield translate(box)
        if box.kind == "split" and box.node.split:
            stack += iter_child_boxes(box, box.node.split, index)
        index += 1
