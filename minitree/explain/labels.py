"""The labels for splits, branches, nodes and counts that all renderers use."""

import os
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import floor, log10

from minitree.core.multiway import Multiway
from minitree.core.node import Node, iter_preorder
from minitree.core.regression_engine import MeanNode
from minitree.core.split import Split
from minitree.core.ties import ABS_TOLERANCE
from minitree.data.attribute import Attribute
from minitree.data.dataset import EncodedDataset
from minitree.document.characters import escape_control_characters, truncate_text
from minitree.document.steps import Exact, format_number
from minitree.errors import format_list
from minitree.i18n.message import Message, Separator, join_messages
from minitree.training.model import Model, RoutingResult

MISSING_LABEL = Message("(missing)")
ROOT_CONDITION = Message("all rows")  # the root's condition
MAX_INDENT_LEVEL = 30  # in levels; a deeper line states its depth instead
MAX_LABEL_LENGTH = 200  # in characters
MAX_NAMED_EMPTY_BRANCHES = 3
SMALL_COUNT_THRESHOLD = 0.01  # a smaller count is shown to two significant digits

# The significant digits of a mean.
MIN_MEAN_DIGITS = 4
MAX_MEAN_DIGITS = 17
CONSTANT_TARGET_DIGITS = 12


def format_count(count: float) -> str:
    """Format `count`, a number of rows that may be fractional.

    >>> format_count(1200), format_count(2.5), format_count(1 / 3000)
    ('1,200', '2.5', '0.00033')
    """
    if 0 < count < SMALL_COUNT_THRESHOLD:
        return f"{count:.2g}"
    return f"{count:,.2f}".rstrip("0").rstrip(".")


def format_quantity(count: float, noun: str, plural_noun: str = "") -> str:
    """Format `count` with `noun` if it is 1, or else with `plural_noun`, by default `noun` + s.

    The result is translatable for rows, leaves, nodes and trees.
    """
    number = format_count(count)
    is_singular = count == 1
    match noun:
        case "row":
            return Message(t"{number} row") if is_singular else Message(t"{number} rows")
        case "leaf":
            return Message(t"{number} leaf") if is_singular else Message(t"{number} leaves")
        case "node":
            return Message(t"{number} node") if is_singular else Message(t"{number} nodes")
        case "tree":
            return Message(t"{number} tree") if is_singular else Message(t"{number} trees")
    return f"{number} {noun}" if is_singular else f"{number} {plural_noun or noun + 's'}"


def get_dataset_basename(data: EncodedDataset) -> str:
    """Return the base name of the file of `data`, so that a shared document reveals no path."""
    return os.path.basename(data.name)


def get_display_notes(data: EncodedDataset) -> list[str]:
    """Return the notes of `data`, with the file's path replaced by its base name."""
    return [_replace_text(note, data.name, get_dataset_basename(data)) for note in data.notes]


def format_model_title(model: Model) -> str:
    """Return the title of a document about `model`."""
    if "ensemble" in model.settings:
        return Message(t"Ensemble of trees for {model.target.name}")
    return Message(t"Decision tree for {model.target.name}")


def format_attribute_value(attribute: Attribute, value: float) -> str:
    """Format the encoded `value`, a number, date or category, in the notation of `attribute`."""
    return (
        attribute.format_threshold(value)
        if attribute.numeric
        else str(attribute.values[int(value)])
    )


def format_split_attribute(tree: Model, split: Split) -> str:
    """Return the printable name of the attribute that `split` tests."""
    return escape_control_characters(tree.attributes[split.column].name)


def format_split_label(tree: Model, split: Split) -> str:
    """Return the label of `split`: the attribute's name, and its threshold or subset if any."""
    attribute = tree.attributes[split.column]
    name = format_split_attribute(tree, split)
    summary = escape_control_characters(split.summary(attribute))
    return Message(t"{name} {summary}") if summary else name.rstrip(" ")


def truncate_label(label: str) -> str:
    """Truncate `label` for a heading or a cell, where a large set of values would widen a table."""
    return truncate_text(label, MAX_LABEL_LENGTH)


def format_branch_label(tree: Model, split: Split, branch: int) -> str:
    """Return the label of `branch` of `split` without the attribute: `sunny`, or `≤ 75`."""
    label = _format_branch_value(tree, split, branch)
    return (
        escape_control_characters(split.words(branch, tree.attributes[split.column]))
        if label is None
        else label
    )


def prepend_attribute_name(tree: Model, split: Split, branch: int, label: str) -> str:
    """Return the attribute of `split` followed by `label`, with `=` if `branch` is one value."""
    separator = " " if _format_branch_value(tree, split, branch) is None else " = "
    return Message(t"{format_split_attribute(tree, split)}{separator}{label}")


def format_branch_condition(tree: Model, split: Split, branch: int) -> str:
    """Return the condition for `branch` of `split`, such as `outlook = sunny`."""
    return prepend_attribute_name(tree, split, branch, format_branch_label(tree, split, branch))


def format_path_conditions(tree: Model, path: Iterable[tuple[Split, int]]) -> str:
    """Return the conjunction of the conditions for the (split, branch) pairs in `path`."""
    conditions = (format_branch_condition(tree, split, branch) for split, branch in path)
    return join_messages(conditions, Separator.AND) or Message("the root")


def format_empty_branches(tree: Model, node: Node) -> str:
    """Return one phrase that lists the empty branches of `node`, or "" if it has none."""
    split = node.split
    if not split:
        return ""
    branches = (branch for branch in range(split.branches) if branch not in node.children)
    named_branches = islice(branches, MAX_NAMED_EMPTY_BRANCHES)
    labels = join_messages(
        (format_branch_label(tree, split, branch) for branch in named_branches), Separator.LIST
    )
    omitted_count = split.branches - len(node.children) - MAX_NAMED_EMPTY_BRANCHES
    return Message(t"{labels} and {omitted_count:,} more") if omitted_count > 0 else labels


def format_node_conditions(tree: Model) -> dict[Node, str]:
    """Return the condition on the incoming edge of each node of `tree`."""
    condition_by_node: dict[Node, str] = {tree.root: ROOT_CONDITION}
    for node, _ in iter_preorder(tree.root):
        if split := node.split:
            for branch, child in node.children.items():
                condition_by_node[child] = format_branch_condition(tree, split, branch)
    return condition_by_node


def format_node_prediction(tree: Model, node: Node) -> str:
    """Format the prediction of `node`: its class, or in a regression tree its mean."""
    if tree.target.numeric:
        return format_target_mean(tree, node.prediction)
    return escape_control_characters(format_attribute_value(tree.target, node.prediction))


def format_target_mean(tree: Model, mean: float) -> str:
    """Format `mean` to four digits, or enough to resolve 1% of the target's standard deviation."""
    if tree.target.notation.is_temporal:
        return tree.target.format_threshold(mean)
    deviation = tree.root.rmse if isinstance(tree.root, MeanNode) else 0
    if abs(mean) <= ABS_TOLERANCE * deviation:
        return "0"
    if deviation:
        digits = floor(log10(abs(mean))) - floor(log10(deviation)) + 3
        digits = min(max(MIN_MEAN_DIGITS, digits), MAX_MEAN_DIGITS)
    else:
        digits = CONSTANT_TARGET_DIGITS
    return tree.target.format_threshold(float(f"{mean:.{digits}g}"))


def format_node_distribution(tree: Model, node: Node) -> str:
    """Format the class counts of `node`, or in a regression tree its mean and squared error."""
    if isinstance(node, MeanNode):
        return Message(
            t"mean {format_node_prediction(tree, node)}, "
            t"squared error {format_number(Exact(node.errors))}"
        )
    counts = sorted(node.counts.items())
    return format_list(
        f"{escape_control_characters(tree.classes[j])} ({format_count(n_j)})" for j, n_j in counts
    )


def describe_node_rows(tree: Model, node: Node) -> str:
    """Return a sentence with the row count and the target distribution of `node`."""
    return Message(t"{format_quantity(node.size, 'row')}: {format_node_distribution(tree, node)}.")


def format_node_counts(node: Node) -> str:
    """Format the row count of `node` and, at an impure leaf, its error count."""
    if node.split or len(node.counts) <= 1:
        return format_count(node.size)
    return Message(t"{format_count(node.size)}, {format_count(node.errors)} wrong")


def find_max_display_depth(root: Node, max_nodes: int) -> int | None:
    """Return the greatest depth below `root` that shows at most `max_nodes` nodes, at least 1.

    Return None if the entire tree fits.
    """
    total = 0
    for depth, node_count in sorted(Counter(depth for _, depth in iter_preorder(root)).items()):
        total += node_count
        if total > max_nodes:
            return max(1, depth - 1)
    return None


def format_tree_size(tree: Model) -> str:
    """Format the node count, leaf count and depth of `tree`."""
    node_count, leaf_count, empty_count, depth = tree.size
    leaves_text = format_quantity(leaf_count, "leaf", "leaves")
    if empty_count:
        leaves_text = Message(t"{leaves_text} ({empty_count:,} empty)")
    return Message(t"{format_quantity(node_count, 'node')}, {leaves_text}, depth {depth:,}")


def format_prediction_text(model: Model, routing: RoutingResult) -> str:
    """Format the prediction of `model` for a row's `routing`, with a class's probability."""
    if model.target.numeric:
        return format_target_mean(model, model.predict_value(routing))
    label = model.predict_target(routing)
    return Message(
        t"{escape_control_characters(label)}, "
        t"with probability {model.compute_label_probabilities(routing)[label]:.3f}"
    )


def _format_branch_value(tree: Model, split: Split, branch: int) -> str | None:
    """Format the single value of `branch` of `split`. Return None for a range or a subset."""
    if branch == split.missing_branch:
        return MISSING_LABEL
    if not isinstance(split, Multiway):
        return None
    label = escape_control_characters(tree.attributes[split.column].values[branch])
    # quotes distinguish a literal "(missing)"
    return f'"{label}"' if label == MISSING_LABEL else label


def _replace_text(text: str, old: str, new: str) -> str:
    """Return `text` with `old` replaced by `new`. A message keeps its template."""
    replaced = text.replace(old, new)
    if replaced == text:
        return text
    if not isinstance(text, Message):
        return replaced
    message = type(text)(replaced)
    vars(message).update(vars(text), values=tuple(_replace_text(v, old, new) for v in text.values))
    return message
