"""Export of a tree as one rule for each leaf."""

from collections.abc import Iterator
from math import inf

from minitree.core.node import Node
from minitree.core.regression_engine import MeanNode
from minitree.core.split import Split
from minitree.document.blocks import translate
from minitree.document.characters import escape_control_characters
from minitree.evaluation.scores import format_target_value
from minitree.explain.labels import format_branch_condition, format_count, format_node_prediction
from minitree.i18n.message import Message
from minitree.render.report import CLASS_WEIGHT_NOTE, Report
from minitree.splitters.sides import get_branch_intervals
from minitree.training.tree import FittedTree

type _Interval = tuple[float, float]  # (low, high]
# The interval that a path's tests leave for one column, and the tests that it does not express.
type _Constraint = tuple[_Interval | None, list[tuple[Split, int]]]
type _Constraints = dict[int, _Constraint]  # by column index

_CLASSIFICATION_FOOTER = (
    Message(
        "Support: the training rows that a rule covers. Confidence: the share that it gets right."
    ),
    Message(
        "A value that no rule names takes the commonest class of the training rows at that test."
    ),
    Message(
        "A missing value takes every branch of its test, and their class shares are mixed in "
        "proportion to their support."
    ),
)
_REGRESSION_FOOTER = (
    Message(
        "Support: the training rows that a rule covers. RMSE: its root mean squared error on them."
    ),
    Message("A value that no rule names takes the mean of the training rows at that test."),
    Message(
        "A missing value takes every branch of its test, and their means are mixed in proportion "
        "to their support."
    ),
)


def format_rules(report: Report[FittedTree]) -> str:
    """Return the tree of `report` as one IF-THEN rule for each leaf, followed by a legend."""
    tree = report.tree
    lines = []
    stack: list[tuple[Node, _Constraints]] = [(tree.root, {})]
    while stack:
        node, constraints = stack.pop()
        if split := node.split:
            for branch, child in reversed(node.children.items()):
                constraint = _narrow_constraint(tree, constraints, split, branch)
                stack.append((child, constraints | {split.column: constraint}))
        else:
            lines.append(_format_rule(tree, node, constraints))
    return "\n".join(map(translate, [*lines, "", *_iter_footer_lines(tree)])) + "\n"


def _iter_footer_lines(tree: FittedTree) -> Iterator[str]:
    """Yield the legend for the rules of `tree`, including how unseen and missing values predict."""
    footer = _REGRESSION_FOOTER if tree.target.numeric else _CLASSIFICATION_FOOTER
    definitions, unseen_note, missing_note = footer
    yield definitions
    yield unseen_note
    if tree.settings["missing"] == "value":
        yield Message("So does a missing value that no rule names.")
    else:
        yield missing_note
    if "class_weight" in tree.settings:
        yield CLASS_WEIGHT_NOTE


def _narrow_constraint(
    tree: FittedTree, constraints: _Constraints, split: Split, branch: int
) -> _Constraint:
    """Return the constraint on the column of `split`, after adding `branch` to `constraints`.

    An earlier categorical test is dropped if the new test implies it.
    """
    interval, tests = constraints.get(split.column, (None, []))
    branch_intervals = [
        (low, high) for low, high, index in get_branch_intervals(split) if index == branch
    ]
    if len(branch_intervals) == 1:
        low, high = interval or (-inf, inf)
        [(branch_low, branch_high)] = branch_intervals
        return (max(low, branch_low), min(high, branch_high)), tests
    value_count = len(tree.attributes[split.column].values) if tests else 0
    values = [value for value in range(value_count) if split.branch(value) == branch]
    required_tests = [
        (earlier_split, earlier_branch)
        for earlier_split, earlier_branch in tests
        if not value_count or any(earlier_split.branch(value) != earlier_branch for value in values)
    ]
    return interval, [*required_tests, (split, branch)]


def _format_constraint(
    tree: FittedTree, column_index: int, constraint: _Constraint
) -> Iterator[str]:
    """Yield the clauses that express `constraint` on the attribute at `column_index`."""
    interval, tests = constraint
    attribute = tree.attributes[column_index]
    name = escape_control_characters(attribute.name)
    if interval:
        low, high = interval
        if high == inf:
            yield f"{name} > {attribute.format_threshold(low)}"
        elif low == -inf:
            yield f"{name} ≤ {attribute.format_threshold(high)}"
        else:
            yield f"{attribute.format_threshold(low)} < {name} ≤ {attribute.format_threshold(high)}"
    for split, branch in tests:
        yield format_branch_condition(tree, split, branch)


def _format_rule(tree: FittedTree, leaf: Node, constraints: _Constraints) -> str:
    """Return the rule for `leaf`, whose premise is the conjunction of `constraints`."""
    premise = translate(Message(" AND ")).join(
        translate(clause)
        for column_index, constraint in constraints.items()
        for clause in _format_constraint(tree, column_index, constraint)
    )
    support = f"{format_count(leaf.size)} ({leaf.size / tree.root.size:.1%})"
    quality: str = Message(t"confidence {1 - leaf.errors / leaf.size:.1%}")
    if isinstance(leaf, MeanNode):
        quality = f"RMSE {format_target_value(leaf.rmse)}"
    premise = premise or Message("anything")
    target = escape_control_characters(tree.target.name)
    prediction = format_node_prediction(tree, leaf)
    return Message(t"IF {premise} THEN {target} = {prediction}  [support {support}, {quality}]")
