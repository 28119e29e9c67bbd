"""Evaluate the tree of a student's answer on the training data."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, cast

from minitree.core.engine import Engine, Rows
from minitree.core.regression_engine import RegressionEngine
from minitree.core.split import Split
from minitree.data.attribute import Value
from minitree.evaluation.scores import RegressionMetrics
from minitree.homework.answer_tree import AnswerNode
from minitree.training.trace import Trace

type _Votes = dict[int, dict[float, float]]  # row index -> prediction -> weight


class _AnswerSplit(NamedTuple):
    """The members of `Split` that the engine needs to partition rows."""

    column: int
    branch: Callable[[Value], int | None]


def evaluate_answer(root: AnswerNode, trace: Trace) -> tuple[dict[str, float | None], bool]:
    """Return the metrics of the tree at `root`, and whether every row of `trace` reaches a leaf.

    A row that reaches no leaf is misclassified or, in regression, receives the overall mean.
    """
    data = trace.data
    targets = data.target.cells
    is_regression = data.target.attribute.numeric
    engine_class = RegressionEngine if is_regression else Engine
    engine = engine_class(data, trace.method)
    rows = engine.create_rows(data.get_nonzero_weight_rows(), data.weights)
    votes = _collect_leaf_votes(root, rows, engine)
    covers_all_rows = len(votes) == len(rows)
    if not is_regression:
        correct_weight = sum(
            rows[row]
            for row, class_weights in votes.items()
            if max(class_weights, key=class_weights.__getitem__) == targets[row]
        )
        return {"accuracy": correct_weight / data.size}, covers_all_rows
    mean = sum(weight * targets[row] for row, weight in rows.items()) / data.size
    outcomes = []
    for row, weight in rows.items():
        deviation = sum(
            (leaf_value - mean) * leaf_weight / weight
            for leaf_value, leaf_weight in votes[row].items()
        )
        outcomes.append((targets[row], mean + deviation, False, weight))
    metrics = RegressionMetrics(outcomes)
    return {"rmse": metrics.rmse, "mae": metrics.mae, "r2": metrics.r2}, covers_all_rows


def _collect_leaf_votes(root: AnswerNode, rows: Rows, engine: Engine) -> _Votes:
    """Route `rows` from `root`, and return the weight that each row gives to each prediction."""
    votes: _Votes = defaultdict(lambda: defaultdict(float))
    stack = [(root, rows)]
    while stack:
        node, rows = stack.pop()
        if node.leaf and node.leaf.value is not None:
            for row, weight in rows.items():
                votes[row][node.leaf.value] += weight
        elif node.split_column is not None:
            stack += _partition_rows(node, node.split_column, rows, engine)
    return votes


def _partition_rows(
    node: AnswerNode, column_index: int, rows: Rows, engine: Engine
) -> list[tuple[AnswerNode, Rows]]:
    """Return the children of `node`, each with its subset of `rows`.

    A row follows the first branch that accepts its value, and is dropped if there is none.
    """
    cells = engine.data.columns[column_index].cells
    rows_by_value: dict[Value, list[int]] = defaultdict(list)
    for row in rows:
        rows_by_value[cells[row]].append(row)
    branch_by_value = {
        value: node.children.index(children[0])
        for value in rows_by_value
        if (children := node.find_matching_children(value))
    }
    routed_rows = {
        row: rows[row] for value in (*branch_by_value, None) for row in rows_by_value[value]
    }
    split = cast(Split, _AnswerSplit(column_index, branch_by_value.get))
    partition = engine.partition_rows(routed_rows, split)
    branches = dict.fromkeys(branch_by_value.values())
    return [(node.children[branch], partition[branch]) for branch in branches]
