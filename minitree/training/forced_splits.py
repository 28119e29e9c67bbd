"""The `force` option: splits and leaves that the user specifies, as when following a textbook.

A forced node is replaced in the grown tree, and its subtree is grown again.
"""

from collections.abc import Mapping

from minitree.core.builder import build_tree
from minitree.core.engine import Engine, Rows
from minitree.core.node import Node, StopReason, iter_preorder, number_nodes
from minitree.core.split import Candidate, ForceableSplit, Split
from minitree.data.dataset import EncodedDataset
from minitree.errors import ByInterface, MinitreeError, Parameter
from minitree.splitters.subset import Subset
from minitree.splitters.threshold import Threshold
from minitree.training.plugins import evaluate_arbitrary_split
from minitree.training.trace import Trace

EXPLAIN_NAME = ByInterface("explain()", "--explain")


def apply_forced_splits(
    force: Mapping[int, str], root: Node, rows: Rows, engine: Engine, trace: Trace | None
) -> set[int]:
    """Apply `force` to the tree at `root`, and return the numbers of the forced split nodes."""
    callback = trace.record_node if trace else None
    for node_number in sorted(force):
        node, node_rows, depth = _find_node(node_number, root, rows, engine)
        names = [attribute.name for attribute in engine.data.attributes]
        is_forced_leaf = (
            force[node_number].strip().lower() == "leaf" and force[node_number] not in names
        )
        if node.stop in (StopReason.PURE, StopReason.MAX_DEPTH):
            if is_forced_leaf:
                continue
            raise MinitreeError(
                t"{Parameter('force')}: node {node_number} is pure or at "
                t"{Parameter('max_depth')}; leave it out"
            )

        if not is_forced_leaf and engine.is_always_pruned(node):
            raise MinitreeError(
                t"{Parameter('force')}: pruning would cut any split at node {node_number}; lower "
                t"{Parameter('cp')}"
            )

        candidates = (
            [] if engine.is_always_pruned(node) else engine.find_candidates(node_rows, node)
        )
        best = (
            None
            if is_forced_leaf
            else resolve_forced_split(force[node_number], node, node_rows, candidates, engine)
        )
        node.make_leaf("" if best else StopReason.FORCED)
        if best:
            node.split = best.split
            for branch, branch_rows in engine.partition_rows(node_rows, best.split).items():
                node.children[branch] = build_tree(branch_rows, engine, callback, depth + 1)
        number_nodes(root)
        if trace:
            shortlist = engine.method.shortlist_candidates(candidates, engine.data)
            trace.record_node(node, node_rows, candidates, shortlist, best)
            trace.forced_numbers.add(node_number)
    return {node.number for node, _ in iter_preorder(root) if node.split and node.number in force}


def resolve_forced_split(
    text: str, node: Node, rows: Rows, candidates: list[Candidate], engine: Engine
) -> Candidate:
    """Return the candidate at `node` that `text` specifies: a column, a threshold or a subset."""
    data = engine.data
    is_name = any(text == attribute.name for attribute in data.attributes)
    split = (
        None
        if is_name
        else Subset.parse_forced_split(text, data) or Threshold.parse_forced_split(text, data)
    )
    if split:
        histogram = engine.compute_histogram(rows, node, split.column)
        if isinstance(split, Subset):
            split = split.restrict_to_present_values(histogram, data.attributes[split.column])
        candidate = evaluate_arbitrary_split(split, histogram, engine)
    else:
        column, _ = data.find_attribute(text)
        candidate = next((entry for entry in candidates if entry.column == column), None)
    if candidate is None:
        raise MinitreeError(
            t"{Parameter('force')}: at node {node.number}, {text!r} does not give two "
            t"branches of at least {engine.method.min_leaf:g} rows; {EXPLAIN_NAME} lists the "
            t"candidates"
        )
    return candidate


def format_forced_split(split: Split, data: EncodedDataset) -> str:
    """Return `split` as a `--force` argument.

    The column is identified by its position in `data`, as a name may contain any character.
    """
    condition = (
        split.format_force_argument(data.attributes[split.column])
        if isinstance(split, ForceableSplit)
        else ""
    )
    return f"#{split.column + 1}{condition}"


def _find_node(node_number: int, root: Node, rows: Rows, engine: Engine) -> tuple[Node, Rows, int]:
    """Return the node numbered `node_number`, with its rows and its depth.

    Nodes are numbered in preorder, so the search follows the last child with no higher number.
    """
    node = root
    depth = 0
    while node.split and node.number < node_number:
        branch = max(
            branch_index
            for branch_index, child in node.children.items()
            if child.number <= node_number
        )
        rows = engine.partition_rows(rows, node.split)[branch]
        node = node.children[branch]
        depth += 1
    if node.number != node_number:
        raise MinitreeError(
            t"{Parameter('force')}: node {node_number} is not in the tree; {EXPLAIN_NAME} "
            t"shows the nodes' numbers"
        )
    return node, rows, depth
