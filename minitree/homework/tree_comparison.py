"""Compare a student's tree with the method's tree, and describe each difference as a `Fault`."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from decimal import Decimal
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from minitree.core.builder import select_best_candidate
from minitree.core.multiway import Multiway
from minitree.core.node import Node, get_branch_weights, iter_preorder
from minitree.core.split import Candidate, Split
from minitree.core.ties import are_tied
from minitree.data.attribute import Value
from minitree.document.steps import format_number
from minitree.errors import format_list
from minitree.explain.arithmetic import get_score_symbol, mark_regression_value_exact, require_trace
from minitree.explain.labels import (
    MISSING_LABEL,
    format_attribute_value,
    format_branch_condition,
    format_node_distribution,
    format_node_prediction,
    format_split_label,
)
from minitree.homework.answer_tree import AnswerNode
from minitree.homework.line_parser import Leaf
from minitree.homework.tie_breaking import (
    find_closest_candidate,
    get_distinct_values,
    match_branches,
    match_split,
)
from minitree.i18n.message import Message
from minitree.training.stop_reasons import describe_stop_reason, explain_stop_reason
from minitree.training.tree import FittedTree

FAULT_DESCRIPTIONS = {
    "split": Message("did not take the best split"),
    "branches": Message("left out a branch, or gave two that overlap"),
    "class": Message("gave a leaf the wrong class"),
    "mean": Message("gave a leaf the wrong mean"),
    "stops-early": Message("stopped where the tree goes on"),
    "goes-on": Message("went on where the tree stops"),
    "score": Message("got a score wrong"),
}

# A rounded mean may be off by the larger of these fractions, and by less than its last digit.
_STANDARD_DEVIATION_TOLERANCE = 1 / 20
_MEAN_TOLERANCE = 1 / 200
_STRICTNESS_FACTOR = 0.999  # rejects an error of exactly the tolerance, despite rounding
_MAX_EXPONENT = 300  # keeps a power of ten within the range of a float


class Fault(NamedTuple):
    """One error in an answer."""

    node: int  # the node's number in the worked solution
    path: tuple[str, ...]  # the conditions from the root to the node
    line: int  # the line number in the answer
    kind: str  # a key of FAULT_DESCRIPTIONS
    message: str
    nodes_right: int = 0  # the number of correct nodes before this one, in preorder


class _Mismatch(NamedTuple):
    """The kind and message of a fault, and the node of the answer that has it."""

    answer_node: AnswerNode
    kind: str
    message: str


class _Edge(NamedTuple):
    """A branch of the method's tree, and the node of the answer that it leads to."""

    split: Split
    branch: int
    answer_node: AnswerNode


type _Path = tuple[_Edge, ...]  # from the root


class TreeComparator:
    """Compares answers with one fitted tree."""

    def __init__(self, tree: FittedTree) -> None:
        self.tree = tree
        self.trace = require_trace(tree)
        self.data = self.trace.data
        self._decimals_by_column: dict[int, int] = {}

    def find_first_fault(self, answer_root: AnswerNode) -> Fault | None:
        """Return the first fault below `answer_root` in preorder, or None if there is none."""
        return next((fault for *_, fault in self.compare_nodes(answer_root) if fault), None)

    def compare_nodes(
        self, answer_root: AnswerNode, incorrect_nodes: Container[int] = ()
    ) -> Iterator[tuple[AnswerNode, Node, Fault | None]]:
        """Yield each node below `answer_root`, its counterpart and any fault, in preorder.

        `incorrect_nodes` has the numbers of the nodes at which the tree was forced to use the
        answer's incorrect split.
        """
        rows = list(self.trace.get_row_weights(self.trace.decisions[1]))
        stack: list[tuple[AnswerNode, Node, list[int], _Path]] = [
            (answer_root, self.tree.root, rows, ())
        ]
        correct_count = 0
        while stack:
            answer_node, node, rows, path = stack.pop()
            values = []
            if answer_node.split_column is not None:
                values = get_distinct_values(self.data, answer_node.split_column, rows)
            is_incorrect = node.number in incorrect_nodes
            if mismatch := self._find_mismatch(answer_node, node, values, path, is_incorrect):
                conditions = tuple(
                    format_branch_condition(self.tree, edge.split, edge.branch) for edge in path
                )
                fault = Fault(
                    node=node.number,
                    path=conditions,
                    line=mismatch.answer_node.line_number,
                    kind=mismatch.kind,
                    message=mismatch.message,
                    nodes_right=correct_count,
                )
                yield answer_node, node, fault
            else:
                yield answer_node, node, None
                correct_count += 1

            split = node.split
            if split and (answer_children := match_branches(answer_node, split, values)):
                rows_by_branch = self._group_rows(node, split.column, rows)
                for branch, child in reversed(node.children.items()):
                    if answer_child := answer_children.get(branch):
                        child_path = (*path, _Edge(split, branch, answer_child))
                        stack.append((answer_child, child, rows_by_branch[branch], child_path))

    def is_correct_leaf(self, leaf: Leaf, node: Node) -> bool:
        """Return whether `leaf` predicts a majority class of `node`, or its rounded mean."""
        if leaf.value is None:
            return False
        if not self.tree.target.numeric:
            return are_tied(node.counts.get(int(leaf.value), 0), max(node.counts.values()))
        mean = node.prediction
        standard_deviation = sqrt(self.tree.root.errors / self.tree.root.size)
        max_error = max(
            standard_deviation * _STANDARD_DEVIATION_TOLERANCE, abs(mean) * _MEAN_TOLERANCE
        )
        tolerance = min(_infer_precision(leaf.text, leaf.value), max_error) * _STRICTNESS_FACTOR
        return abs(leaf.value - mean) < tolerance or are_tied(leaf.value, mean, 0)

    @property
    def _leaf_fault_kind(self) -> str:
        return "mean" if self.tree.target.numeric else "class"

    def _group_rows(self, node: Node, column_index: int, rows: list[int]) -> dict[int, list[int]]:
        """Return `rows` by branch of `node`. A row with a missing value can be in several."""
        cells = self.data.columns[column_index].cells
        rows_by_branch = defaultdict(list)
        for row in rows:
            for branch in get_branch_weights(node, {column_index: cells[row]}):
                rows_by_branch[branch].append(row)
        return rows_by_branch

    def _find_mismatch(
        self,
        answer_node: AnswerNode,
        node: Node,
        values: list[Value],
        path: _Path,
        is_incorrect_split: bool,
    ) -> _Mismatch | None:
        """Return the first difference between `answer_node` and `node`, given its `values`."""
        if answer_node.leaf:
            return self._check_leaf(answer_node, answer_node.leaf, node)
        first_child = answer_node.children[0]
        if not node.split:
            message = self._describe_unnecessary_split(answer_node, node)
            return _Mismatch(first_child, "goes-on", message)
        answer_children = match_split(answer_node, node.split, values)
        if is_incorrect_split or not answer_children:
            if problem := self._check_row_coverage(answer_node, node.split, values):
                return _Mismatch(first_child, "branches", problem)
            message = self._describe_incorrect_split(answer_node, node, node.split, values)
            return _Mismatch(first_child, "split", message)
        if problem := self._check_unseen_value_coverage(answer_node, node.split, values, path):
            return _Mismatch(first_child, "branches", problem)
        return self._check_empty_branches(answer_node, node, values, answer_children)

    def _check_leaf(self, answer_node: AnswerNode, leaf: Leaf, node: Node) -> _Mismatch | None:
        """Return the mismatch, if any, between `node` and the `leaf` of `answer_node`.

        A leaf can replace a subtree whose leaves all predict the same class as it does.
        """
        if not node.split:
            if self.is_correct_leaf(leaf, node):
                return None
            message = self._describe_incorrect_leaf(leaf, node)
            return _Mismatch(answer_node, self._leaf_fault_kind, message)
        if not self.tree.target.numeric and all(
            self.is_correct_leaf(leaf, descendant)
            for descendant, _ in iter_preorder(node)
            if not descendant.split
        ):
            return None
        expected = format_split_label(self.tree, node.split)
        if _has_prediction(leaf):
            message = Message(
                t"The answer stops here with {leaf.text}; the method splits on {expected}."
            )
        else:
            message = Message(t"This branch has no prediction. The method splits on {expected}.")
        return _Mismatch(answer_node, "stops-early", message)

    def _check_empty_branches(
        self,
        answer_node: AnswerNode,
        node: Node,
        values: list[Value],
        answer_children: dict[int, AnswerNode],
    ) -> _Mismatch | None:
        """Return a mismatch unless each branch with no rows is a leaf that predicts as `node`."""
        absent_values: Container[float] = ()
        if isinstance(node.split, Multiway):
            absent_values = set(range(node.split.branches)) - set(values)
        partly_empty = [
            child
            for child in answer_children.values()
            if any(value in absent_values and child.predicate(value) for value in child.operands)
        ]
        populated = {
            child for value in values for child in answer_node.find_matching_children(value)
        }
        message: str
        for child in answer_node.children:
            if child in populated and child not in partly_empty:
                continue
            if not child.leaf:
                message = Message(t"No row has {child.condition_text}, so that branch is a leaf.")
                return _Mismatch(child, "goes-on", message)
            if _has_prediction(child.leaf) and not self.is_correct_leaf(child.leaf, node):
                message = self._describe_incorrect_empty_leaf(
                    child.condition_text, child.leaf, node
                )
                return _Mismatch(child, self._leaf_fault_kind, message)
        return None

    def _check_row_coverage(
        self, answer_node: AnswerNode, split: Split, values: list[Value]
    ) -> str | None:
        """Return a message if one of `values` matches no branch of `answer_node`, or several."""
        if answer_node.split_column != split.column:
            return None
        for value in values:
            children = answer_node.find_matching_children(value)
            if len(children) == 1 or split.branch(value) is None:
                continue
            cell = self._format_cell(split, value)
            if children:
                conditions = _format_conditions(children)
                return Message(t"The rows with {cell} have more than one branch ({conditions}).")
            return Message(t"The rows with {cell} have no branch.")
        return None

    def _check_unseen_value_coverage(
        self, answer_node: AnswerNode, split: Split, values: list[Value], path: _Path
    ) -> str | None:
        """Return a message if the branches of `answer_node` overlap or omit part of a range.

        `values` are those of the node's rows. A category that is not among them may be omitted.
        """
        ancestors = [edge.answer_node for edge in path if edge.split.column == split.column]
        probe_values = sorted({value for child in answer_node.children for value in child.operands})
        is_numeric = self.data.attributes[split.column].numeric
        if is_numeric:
            probe_values = self._list_probe_values(probe_values, split.column)
        known_values = [value for value in values if value is not None]
        for value in probe_values:
            children = answer_node.find_matching_children(value)
            if not children:
                if is_numeric and known_values and min(known_values) < value < max(known_values):
                    return Message(
                        t"A row with {self._format_cell(split, value)} would have no branch."
                    )
            elif len(children) > 1 and all(ancestor.predicate(value) for ancestor in ancestors):
                cell = self._format_cell(split, value)
                conditions = _format_conditions(children)
                return Message(t"A row with {cell} would have more than one branch ({conditions}).")
        return None

    def _list_probe_values(self, thresholds: list[float], column_index: int) -> list[float]:
        """Return values at, next to and between `thresholds`, rounded to the column's precision.

        Thus `≤ 70` and `≥ 71` cover every value of an integer column.
        """
        if column_index not in self._decimals_by_column:
            exponents = (
                int(Decimal(repr(value)).normalize().as_tuple().exponent)
                for value in self.data.get_sorted_values(column_index)
            )
            self._decimals_by_column[column_index] = -min([0, *exponents])
        decimals = self._decimals_by_column[column_index]
        midpoints = [low / 2 + high / 2 for low, high in pairwise(thresholds)]
        neighbors = [
            threshold + step * 10.0**-decimals for threshold in thresholds for step in (0, 1, -1)
        ]
        return [round(value, decimals) for value in (*midpoints, *neighbors)]

    def _describe_incorrect_leaf(self, leaf: Leaf, node: Node) -> str:
        """Return the message for a `leaf` that does not predict as `node` does."""
        expected = format_node_prediction(self.tree, node)
        counts = format_node_distribution(self.tree, node)
        if not _has_prediction(leaf):
            return Message(
                t"This branch has no prediction. "
                t"It should predict {expected}: the rows have {counts}."
            )
        return Message(t"This leaf should say {expected}, not {leaf.text}: the rows have {counts}.")

    def _describe_incorrect_empty_leaf(self, condition_text: str, leaf: Leaf, parent: Node) -> str:
        """Return the message for a `leaf` with no rows that does not predict as `parent` does."""
        expected = format_node_prediction(self.tree, parent)
        counts = format_node_distribution(self.tree, parent)
        return Message(
            t"No row has {condition_text}, so that branch follows this node. "
            t"It should say {expected}, not {leaf.text}: the rows have {counts}."
        )

    def _describe_unnecessary_split(self, answer_node: AnswerNode, node: Node) -> str:
        """Return the message for an `answer_node` that splits where `node` is a leaf."""
        decision = self.trace.decisions.get(node.number)
        if decision and not decision.best and decision.node.stop == node.stop:
            reason = explain_stop_reason(decision, self.trace)
        else:
            reason = describe_stop_reason(node)
        name = self.data.attributes[answer_node.split_column or 0].name
        prediction = format_node_prediction(self.tree, node)
        return Message(
            t"The answer splits on {name}, but this is a leaf for {prediction}: {reason}."
        )

    def _describe_incorrect_split(
        self, answer_node: AnswerNode, node: Node, split: Split, values: list[Value]
    ) -> str:
        """Return the message that compares the split of `answer_node` with the best at `node`."""
        decision = self.trace.decisions[node.number]
        best = decision.best
        if node.number in self.trace.forced_numbers:
            best = select_best_candidate(decision.shortlist, self.trace.method)
        candidate = find_closest_candidate(self.trace, decision, answer_node, values)
        if candidate and not match_split(answer_node, candidate.split, values):
            candidate = None
        is_raised = decision.node.size != node.size  # subtree raising invalidates the scores
        if not best or not candidate or is_raised:
            actual = _format_conditions(answer_node.children)
            expected = format_list(
                format_branch_condition(self.tree, split, branch) for branch in node.children
            )
            return Message(t"The answer has the branches {actual}; the method has {expected}.")
        if isinstance(candidate.split, Multiway):
            name = format_split_label(self.tree, candidate.split)
        else:
            name = answer_node.children[0].condition_text
        actual = self._format_candidate(name, candidate)
        expected = self._format_candidate(format_split_label(self.tree, best.split), best)
        if candidate.score < best.score:
            return Message(t"The answer splits on {actual}; the method takes {expected}.")
        return Message(
            t"The answer splits on {actual}; the method takes {expected}, "
            t"by the rule in the working."
        )

    def _format_cell(self, split: Split, value: Value) -> str:
        """Return `attribute = value` for the attribute that `split` tests."""
        attribute = self.data.attributes[split.column]
        value_text = MISSING_LABEL if value is None else format_attribute_value(attribute, value)
        return Message(t"{attribute.name} = {value_text}")

    def _format_candidate(self, name: str, candidate: Candidate) -> str:
        """Return `name` followed by the score of `candidate`."""
        score = format_number(mark_regression_value_exact(self.tree, candidate.score))
        return Message(t"{name} ({get_score_symbol(self.tree)} {score})")


def _format_conditions(nodes: list[AnswerNode]) -> str:
    return format_list(node.condition_text for node in nodes)


def _has_prediction(leaf: Leaf) -> bool:
    """Return False if `leaf` ends an incomplete branch, or is labeled as empty."""
    return leaf.value is not None or leaf.is_negated


def _infer_precision(text: str, value: float) -> float:
    """Return the unit of the last significant digit of `text`, which spells `value`.

    The trailing zeros of an integer are not significant after its first three digits.

    >>> _infer_precision("5.10", 5.1), _infer_precision("60", 60)
    (0.01, 1.0)
    >>> _infer_precision("398,000", 398_000)
    1000.0
    """
    if re.fullmatch(r"-?\d*\.\d+(e[-+]?\d+)?", text):
        return 10.0 ** min(_MAX_EXPONENT, int(Decimal(text).as_tuple().exponent))
    normalized = Decimal(repr(value)).normalize()
    third_digit_exponent = max(0, normalized.adjusted() - 2)
    return 10.0 ** min(int(normalized.as_tuple().exponent), third_digit_exponent)
