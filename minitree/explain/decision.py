"""The explanation of the tree builder's decision at one node: the candidates and the choice."""

from collections.abc import Iterator
from itertools import islice

from minitree.core.builder import select_best_candidate
from minitree.core.criterion import get_remarks
from minitree.core.split import Candidate, Split
from minitree.core.ties import are_tied
from minitree.document.blocks import Block, Grid
from minitree.document.steps import format_number
from minitree.errors import format_list
from minitree.explain.arithmetic import (
    MAX_STEPS,
    build_score_rows,
    explain_candidate,
    get_node_steps,
    get_score_symbol,
    mark_regression_value_exact,
    require_trace,
)
from minitree.explain.excluded_attributes import explain_missing_candidate
from minitree.explain.labels import (
    format_branch_condition,
    format_node_prediction,
    format_split_label,
    truncate_label,
)
from minitree.i18n.message import Message, Separator, join_messages
from minitree.training.stop_reasons import explain_stop_reason
from minitree.training.trace import Decision
from minitree.training.tree import FittedTree

MAX_TITLE_CONDITIONS = 12
MAX_EXPLAINED_CANDIDATES = 20  # at one node, unless the user asked for that node
MAX_EXCLUDED_ATTRIBUTES = 20


def format_decision_title(tree: FittedTree, decision: Decision) -> str:
    """Return the heading of `decision`: its node number and the conditions on its path."""
    path = list(islice(_iter_path_to_root(tree, decision), MAX_TITLE_CONDITIONS))
    ellipsis = "… " if decision.depth > MAX_TITLE_CONDITIONS else ""
    conditions = (
        truncate_label(format_branch_condition(tree, split, branch))
        for split, branch in reversed(path)
    )
    path_text = join_messages(conditions, Separator.AND) or Message("the root")
    return Message(t"Node {decision.number}: {ellipsis}{path_text}")


def explain_candidates(
    tree: FittedTree, decision: Decision, max_candidates: int | None
) -> Iterator[Block]:
    """Yield the common steps of `decision`, then the arithmetic of its top `max_candidates`.

    The candidates are in column order. None means all, and the selected split is always included.
    """
    yield from get_node_steps(tree, decision)
    included = {candidate for candidate, _ in decision.rank_candidates()[:max_candidates]} | {
        decision.best
    }
    for candidate in dict.fromkeys([*decision.candidates, decision.best]):
        if candidate and candidate in included:
            yield from explain_candidate(tree, decision, candidate)
    if max_candidates and len(decision.candidates) > max_candidates:
        yield Message(
            t"For every candidate's arithmetic, run with --explain --node {decision.number}."
        )


def explain_ranking(tree: FittedTree, decision: Decision, narrow: bool = False) -> Iterator[Block]:
    """Yield the ranked candidates of `decision`, and why the other attributes have none.

    `narrow` is passed on to `build_ranking_grid`.
    """
    if decision.candidates:
        yield build_ranking_grid(tree, decision.rank_candidates(), narrow)
    yield from iter_selection_remarks(tree, decision)
    yield from explain_excluded_attributes(tree, decision)


def iter_selection_remarks(tree: FittedTree, decision: Decision) -> Iterator[Block]:
    """Yield the selection rule's remarks on how it shortlisted the candidates of `decision`."""
    trace = require_trace(tree)
    blocks = get_remarks(trace.method.selection, decision.candidates, trace.data)
    yield from islice(blocks, MAX_STEPS)


def build_ranking_grid(
    tree: FittedTree,
    ranked: list[tuple[Candidate, Candidate | None]],
    narrow: bool,
    include_key_steps: bool = True,
) -> Grid:
    """Return a grid with one row for each (candidate, shortlist entry) pair in `ranked`.

    With `include_key_steps`, the score follows the key steps, or precedes them if `narrow` is true.
    """
    candidates = [candidate for candidate, _ in ranked]
    header, *score_rows = build_score_rows(tree, candidates, include_key_steps)
    rows = []
    for rank, ((candidate, entry), cells) in enumerate(zip(ranked, score_rows), 1):
        remark = ""
        if entry is None:
            remark = Message("ruled out")
        elif entry.score != candidate.score:
            remark = Message(t"corrected to {format_number(entry.score)}")
        rows.append(
            [str(rank), truncate_label(format_split_label(tree, candidate.split)), *cells, remark]
        )
    header = [Message("rank"), Message("candidate"), *header, ""]
    if not narrow:
        return Grid(header, rows, text_columns=(1, len(header) - 1))
    header, *rows = (
        [rank, name, score, remark, *key_values]
        for rank, name, *key_values, score, remark in (header, *rows)
    )
    return Grid(header, rows, text_columns=(1, 3))


def iter_excluded_attributes(tree: FittedTree, decision: Decision) -> Iterator[tuple[str, str]]:
    """Yield (name, reason) for each attribute that has no candidate in `decision`.

    Nothing is yielded if the builder did not search for a split at the node.
    """
    trace = require_trace(tree)
    if decision.node.stop in ("pure", "max-depth") or trace.is_always_pruned(decision):
        return
    candidate_columns = {candidate.split.column for candidate in decision.candidates}
    for column_index, attribute in enumerate(tree.attributes):
        if column_index in candidate_columns:
            continue
        if "max_features" in tree.settings and trace.has_allowed_split(decision, column_index):
            yield attribute.name, Message("it was not drawn for this node")
        else:
            yield attribute.name, explain_missing_candidate(decision, trace, column_index)


def explain_excluded_attributes(tree: FittedTree, decision: Decision) -> Iterator[str]:
    """Yield a sentence for each of the first attributes that have no candidate in `decision`."""
    for name, reason in islice(iter_excluded_attributes(tree, decision), MAX_EXCLUDED_ATTRIBUTES):
        yield Message(t"{name} is not a candidate: {reason}.")


def explain_outcome(tree: FittedTree, decision: Decision) -> Iterator[str]:
    """Yield the sentences that say which split `decision` selected, or why it made a leaf."""
    trace = require_trace(tree)
    if decision.best is None:
        prediction = format_node_prediction(tree, decision.node)
        yield Message(
            t"It is a leaf for {prediction}, because {explain_stop_reason(decision, trace)}."
        )
    elif decision.number in trace.forced_numbers:
        yield _explain_forced_split(tree, decision, decision.best)
    else:
        yield _explain_best_split(tree, decision, decision.best)
        yield from _explain_tie(tree, decision, decision.best)


def _iter_path_to_root(tree: FittedTree, decision: Decision) -> Iterator[tuple[Split, int]]:
    """Yield each (split, branch) from the node of `decision` up to the unpruned tree's root."""
    while decision.origin:
        parent_number, branch = decision.origin
        decision = require_trace(tree).decisions[parent_number]
        if decision.best:
            yield decision.best.split, branch


def _explain_forced_split(tree: FittedTree, decision: Decision, forced: Candidate) -> str:
    """Return the sentences that explain why `decision` selected the `forced` candidate."""
    trace = require_trace(tree)
    name = format_split_label(tree, forced.split)
    if trace.for_students:  # in grading, a split is forced only to follow the student's tie-break
        return Message(t"Split on {name}. There is a tie, and this is one right way to break it.")
    if unforced := select_best_candidate(decision.shortlist, trace.method):
        alternative = Message(
            t"Left alone, the method would split on {format_split_label(tree, unforced.split)}."
        )
    else:
        alternative = Message("Left alone, the method would stop.")
    return Message(t"Split on {name}, as --force says. {alternative}")


def _explain_best_split(tree: FittedTree, decision: Decision, best: Candidate) -> str:
    """Return the sentences that name `best`, the winner of `decision`, and give its score."""
    name = format_split_label(tree, best.split)
    score = format_number(mark_regression_value_exact(tree, best.score))
    if any(
        entry and entry.score != candidate.score for candidate, entry in decision.rank_candidates()
    ):
        text = Message(t"Split on {name}: the highest score after correction, {score}.")
    elif len(decision.shortlist) < len(decision.candidates):
        text = Message(t"Split on {name}: the highest score among those not ruled out, {score}.")
    else:
        text = Message(t"Split on {name}: the highest score, {score}.")
    if alpha := require_trace(tree).method.alpha:
        return Message(t"{text} Its {get_score_symbol(tree)} is above α = {alpha:g}.")
    return text


def _explain_tie(tree: FittedTree, decision: Decision, best: Candidate) -> Iterator[str]:
    """Yield the candidates of `decision` that tie with `best`, if any, and the tie-break rule."""
    trace = require_trace(tree)
    tied_names = [
        format_split_label(tree, candidate.split)
        for candidate in decision.shortlist
        if are_tied(candidate.score, best.score, trace.method.tie)
    ]
    if len(tied_names) <= 1:
        return
    if trace.for_students:
        rule = Message("Any of them is right.")
    elif tree.fit_arguments and tree.fit_arguments[1].ensemble:
        rule = Message("This tree breaks ties by its own random order of the columns.")
    else:
        rule = Message(t"The earliest column wins; --force {decision.number}=COLUMN takes another.")
    yield Message(t"A tie between {format_list(tied_names)}. {rule}")
