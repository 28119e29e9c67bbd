"""The arithmetic behind the scores of a node's candidate splits, in the criterion's notation."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from minitree.core import multiway
from minitree.core.criterion import (
    get_legend,
    get_penalty_legend,
    get_selection_legend,
    get_steps_function,
    get_symbol,
)
from minitree.core.regression_engine import RegressionTable
from minitree.core.split import Candidate
from minitree.criteria.anova1_regression import compute_branch_means
from minitree.document.blocks import Block, Grid, Heading
from minitree.document.steps import (
    KEY_ROLE,
    NODE_ROLE,
    Exact,
    Step,
    format_formula,
    format_number,
    format_split_count,
)
from minitree.errors import MinitreeError
from minitree.explain.labels import (
    format_branch_label,
    format_count,
    format_quantity,
    format_split_label,
    format_target_mean,
    truncate_label,
)
from minitree.i18n.message import Message
from minitree.splitters import c45_threshold
from minitree.training.trace import Decision, Trace
from minitree.training.tree import FittedTree

MAX_BRANCHES = 50
MAX_STEPS = 200
MAX_LISTED_SPLITS = 20  # if an attribute has more splits, they are counted and not listed


def require_trace(tree: FittedTree) -> Trace:
    """Return the trace of `tree`, or raise `MinitreeError` if it was fitted without one."""
    if tree.trace is None:
        raise MinitreeError("this tree has no trace to explain; use fit(..., trace=True)")
    return tree.trace


def get_score_symbol(tree: FittedTree) -> str:
    """Return the symbol for the score of the criterion of `tree`."""
    return get_symbol(require_trace(tree).method.criterion)


def mark_regression_value_exact(tree: FittedTree, value: float) -> float:
    """Return `value`, as `Exact` if `tree` is a regression tree, whose units may be very small."""
    return Exact(value) if tree.target.numeric else value


def uses_gain_threshold(trace: Trace, column_index: int) -> bool:
    """Return whether information gain selects the threshold of the attribute at `column_index`.

    C4.5's threshold rule does so, whichever criterion then scores the attribute.
    """
    is_numeric = trace.data.attributes[column_index].numeric
    return is_numeric and trace.method.thresholds is c45_threshold


def iter_symbol_legend(tree: FittedTree) -> Iterator[str]:
    """Yield the sentences that define the symbols in the worked solution of `tree`."""
    method = require_trace(tree).method
    if tree.target.numeric:
        yield Message("n counts a node's rows, n_i those in its branch i.")
    else:
        yield Message(
            "n counts a node's rows, n_i those in its branch i, n_j those of class j, and n_ij "
            "those of both."
        )
    legends = [get_legend(method.criterion)]
    if method.splits is not multiway or any(attribute.numeric for attribute in tree.attributes):
        legends.append(get_penalty_legend(method.criterion))
    legends.append(get_selection_legend(method.selection))
    yield from filter(None, legends)
    if tree.settings.get("class_numbering") in ("labels", "given"):
        yield Message(
            "The codes are the classes' numbers less the lowest, divided by the smallest gap "
            "between two of them. That changes no choice of split, and keeps the digits exact."
        )


def get_candidate_steps(tree: FittedTree, candidate: Candidate) -> list[Step]:
    """Return the criterion's steps for `candidate`, or only its score if there are no steps."""
    if iter_steps := get_steps_function(require_trace(tree).method.criterion):
        return list(iter_steps(candidate.table))
    return [Step(get_score_symbol(tree), "", "", candidate.unscaled_score)]


def get_node_steps(tree: FittedTree, decision: Decision) -> list[Step]:
    """Return the steps common to all candidates of `decision`, such as the node's entropy."""
    for candidate in decision.candidates:
        if not candidate.table.missing:
            return [step for step in get_candidate_steps(tree, candidate) if step.role == NODE_ROLE]
    return []


def build_score_rows(
    tree: FittedTree, candidates: Sequence[Candidate], include_key_steps: bool
) -> list[list[str]]:
    """Return a header row, followed by a row that ends in the score for each of `candidates`.

    If `include_key_steps` is true, the values of the key steps precede the score.
    """
    key_values = [
        _format_key_steps(tree, candidate) if include_key_steps else {} for candidate in candidates
    ]
    longest_first = sorted(key_values, key=len, reverse=True)
    symbols = list(dict.fromkeys(symbol for values in longest_first for symbol in values))
    has_missing = any(candidate.table.missing for candidate in candidates)
    score_header = (
        Message(t"{get_score_symbol(tree)} × known share")
        if has_missing
        else get_score_symbol(tree)
    )
    rows = [[*symbols, score_header]]
    for candidate, values in zip(candidates, key_values):
        score = format_number(mark_regression_value_exact(tree, candidate.score))
        rows.append([*(values.get(symbol, "") for symbol in symbols), score])
    return rows


def explain_candidate(
    tree: FittedTree, decision: Decision, candidate: Candidate
) -> Iterator[Block]:
    """Yield the blocks that derive the score of `candidate` at the node of `decision`."""
    table = candidate.table
    yield Heading(truncate_label(format_split_label(tree, candidate.split)), 2)
    yield from _explain_alternatives(tree, decision, candidate)
    yield _build_branch_grid(tree, decision, candidate)
    steps = get_candidate_steps(tree, candidate)
    uses_r = any(re.search(r"\br\b", f"{step.formula} {step.about}") for step in steps)
    empty_count = table.r - len(table.branch_sizes)
    if uses_r and empty_count:
        if empty_count == 1:
            yield Message(t"With 1 empty branch, r = {table.r:,}.")
        else:
            yield Message(t"With {empty_count:,} empty branches, r = {table.r:,}.")
    if table.missing:
        yield Message(
            t"The table leaves out {format_quantity(table.missing, 'row')} with no value here."
        )
    elif decision.candidates:
        steps = [step for step in steps if step.role != NODE_ROLE]
    if len(steps) > MAX_STEPS:
        yield Message(t"The first {len(steps) - MAX_STEPS:,} steps are left out.")
    yield from steps[-MAX_STEPS:]
    if table.missing:
        raw_score = mark_regression_value_exact(tree, candidate.unscaled_score)
        yield Step(
            Message("score"),
            Message(t"known share·({get_score_symbol(tree)})"),
            format_formula("{}/{}·{}", table.n, table.n + table.missing, raw_score),
            mark_regression_value_exact(tree, candidate.score),
            Message("the share of rows that have a value"),
        )


def format_branch_labels(tree: FittedTree, decision: Decision, candidate: Candidate) -> list[str]:
    """Return the labels of the non-empty branches of `candidate`, in the order of its table."""
    split = candidate.split
    branches: Sequence[int] = range(split.branches)
    if len(candidate.table.branch_sizes) < split.branches:
        histogram = require_trace(tree).compute_histogram(decision, split.column)
        values = [*histogram.values, None] if histogram.missing else histogram.values
        branches = sorted({branch for branch in map(split.branch, values) if branch is not None})
    return [format_branch_label(tree, split, branch) for branch in branches]


def _format_key_steps(tree: FittedTree, candidate: Candidate) -> dict[str, str]:
    """Return the formatted value of each key step of `candidate`, by symbol."""
    return {
        step.symbol: step.format_result()
        for step in get_candidate_steps(tree, candidate)
        if step.role == KEY_ROLE
    }


def _explain_alternatives(
    tree: FittedTree, decision: Decision, candidate: Candidate
) -> Iterator[Block]:
    """Yield a grid of all splits on the attribute of `candidate`, or else a count of them."""
    trace = require_trace(tree)
    column_index = candidate.split.column
    split_count = candidate.table.tried
    is_numeric = tree.attributes[column_index].numeric
    is_forced = candidate not in decision.candidates
    uses_gain = uses_gain_threshold(trace, column_index)

    alternatives: Sequence[Candidate] = []
    if split_count <= MAX_LISTED_SPLITS and not is_forced:
        alternatives = trace.list_column_splits(decision, column_index, MAX_LISTED_SPLITS)
    if len(alternatives) > 1:
        header, *score_rows = build_score_rows(tree, alternatives, include_key_steps=True)
        best_label = Message("best by Gain") if uses_gain else Message("best")
        rows = []
        for alternative, scores in zip(alternatives, score_rows):
            remark = best_label if alternative.split == candidate.split else ""
            rows.append([format_split_label(tree, alternative.split), *scores, remark])
        split_kind = Message("threshold") if is_numeric else Message("subset")
        yield Grid([split_kind, *header, ""], rows, text_columns=(0, len(header) + 1))
    elif split_count > 1:
        count_text = format_split_count(split_count)
        if is_forced and is_numeric:
            yield Message(t"This is one of {count_text} thresholds.")
        elif is_forced:
            yield Message(t"This is one of {count_text} subsets.")
        elif uses_gain:
            yield Message(t"This is the best by Gain of {count_text} thresholds.")
        elif is_numeric:
            yield Message(t"This is the best of {count_text} thresholds.")
        else:
            yield Message(t"This is the best of {count_text} subsets.")


def _build_branch_grid(tree: FittedTree, decision: Decision, candidate: Candidate) -> Grid:
    """Return the contingency table of `candidate`, or in regression its branch sizes and means."""
    table = candidate.table
    footer_rows = []
    if tree.target.numeric:
        header = ["n_i", Message("mean")]
        means = compute_branch_means(cast(RegressionTable, table), decision.node.prediction)
        cells = [
            [format_count(n_i), format_target_mean(tree, y)]
            for n_i, y in zip(table.branch_sizes, means)
        ]
    else:
        header = [*map(str, table.classes), "n_i"]
        cells = [[*map(format_count, (*row, sum(row)))] for row in table.counts[:MAX_BRANCHES]]
        footer_rows.append(["", "n_j", *map(format_count, (*table.class_sizes, table.n))])
        method = require_trace(tree).method
        if method.coded and not hasattr(method.criterion, "source"):
            footer_rows.append(["", Message("code c_j"), *map(format_number, table.codes), ""])
    labels = list(map(truncate_label, format_branch_labels(tree, decision, candidate)))
    rows = [
        [str(i), label, *row] for i, (label, row) in enumerate(zip(labels[:MAX_BRANCHES], cells), 1)
    ]
    if len(labels) > MAX_BRANCHES:
        rows.append(["", Message(t"{len(labels) - MAX_BRANCHES:,} more"), *["…"] * len(header)])
    return Grid(["i", Message("branch"), *header], rows + footer_rows, text_columns=(1,))
