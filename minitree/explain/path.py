"""The decision path of one row through a tree, as text."""

from collections.abc import Iterator, Mapping

from minitree.core.node import get_branch_weights
from minitree.data.attribute import NamedRow
from minitree.explain.labels import (
    MAX_INDENT_LEVEL,
    format_branch_condition,
    format_node_distribution,
    format_node_prediction,
    format_prediction_text,
    format_split_attribute,
)
from minitree.i18n.message import Message
from minitree.training.tree import FittedTree


def explain_decision_path(tree: FittedTree, cells: Mapping[str, object]) -> Iterator[str]:
    """Yield a line for each node of `tree` that a row visits, and then the prediction.

    `cells` maps column names to the row's values.
    """
    row = NamedRow(cells, tree.attributes, tree.header)
    stack = [(tree.root, "", 0)]
    while stack:
        node, heading, indent_level = stack.pop()
        indent = "  " * min(indent_level, MAX_INDENT_LEVEL)
        if heading:
            yield Message(t"{indent[4:]}{heading}")  # at the parent's indent, two levels less
        prefix = Message(t"{indent}node {node.number}: ")
        counts = format_node_distribution(tree, node)
        if not (split := node.split):
            yield Message(t"{prefix}a leaf for {format_node_prediction(tree, node)}, with {counts}")
            continue
        value = row[split.column]
        name = format_split_attribute(tree, split)
        branch_weights = get_branch_weights(node, row)
        if split.branch(value) is None:
            yield Message(t"{prefix}{name} is missing, so the row goes down every branch")
            for branch, weight in reversed(branch_weights.items()):
                heading = Message(
                    t"  {weight:.1%} to {format_branch_condition(tree, split, branch)}"
                )
                stack.append((node.children[branch], heading, indent_level + 2))
        elif branch_weights:
            [branch] = branch_weights
            line = Message(t"{prefix}{format_branch_condition(tree, split, branch)}")
            attribute = tree.attributes[split.column]
            if attribute.numeric and value is not None:
                line = Message(t"{line} (it is {attribute.format_threshold(value or 0.0)})")
            yield line
            stack.append((node.children[branch], "", indent_level))
        else:
            yield Message(
                t"{prefix}no training row here had this {name}, so the node answers with {counts}"
            )
    yield Message(t"prediction: {format_prediction_text(tree, tree.route_named_row(cells))}")
