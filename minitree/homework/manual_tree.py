"""Support a student who builds a tree manually. Every node is forced to a split or a leaf."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from minitree.core.builder import select_best_candidate
from minitree.core.multiway import Multiway
from minitree.core.node import Node
from minitree.core.split import Candidate, NumericSplit
from minitree.core.ties import are_tied
from minitree.data.attribute import Attribute
from minitree.data.dataset import EncodedDataset
from minitree.document.blocks import Block, Grid, Heading
from minitree.errors import MinitreeError, format_list
from minitree.evaluation.comparison import Divergence, find_first_divergence
from minitree.explain import decision as decision_text
from minitree.explain.arithmetic import require_trace
from minitree.explain.labels import (
    describe_node_rows,
    format_branch_label,
    format_node_prediction,
    format_path_conditions,
    format_split_label,
)
from minitree.homework.answer_parser import EMPTY_ANSWER, INCOMPLETE_BRANCH, ParsedAnswer
from minitree.homework.answer_tree import MISSING_LEAF
from minitree.homework.tie_breaking import NO_LIMIT, ForcedSplits
from minitree.i18n.message import Message, Separator, join_messages
from minitree.training.forced_splits import format_forced_split, resolve_forced_split
from minitree.training.stop_reasons import describe_stop_reason
from minitree.training.trace import Decision, Trace
from minitree.training.tree import FittedTree

MAX_LISTED_SPLITS = 300  # for one column
INPUT_PLACEHOLDER = "\0"  # the placeholder in a menu for the text that the student types

# The branch names from the root. Unlike a node number, a path stays valid when the rows change.
type BranchPath = tuple[str, ...]


class ChoiceMenu(NamedTuple):
    """The splits of one column, or the leaf, that a student can choose."""

    choices: list[tuple[str, str]]  # each a label, and the text that it submits
    hint: str = ""  # if not empty, there is one choice, whose placeholder the student fills


class SplitFeedback(NamedTuple):
    """The comparison of a student's split with the method's split."""

    student: Candidate  # the student's split
    best: Candidate | None  # the method's split, or None if it makes a leaf
    is_correct: bool
    message: str  # the feedback


def resolve_forced_splits(
    student_splits: Mapping[BranchPath, str], tree: FittedTree
) -> tuple[ForcedSplits, dict[int, BranchPath], dict[BranchPath, str]]:
    """Return each node's forced split or leaf, each node's path, and each invalid split's error.

    The values of `student_splits` have the syntax of `--force`. `tree` is any traced tree of the
    same rows.
    """
    engine, rows = require_trace(tree).get_engine_and_root_rows()
    names = [attribute.name for attribute in tree.attributes]
    leaf_keyword = next((keyword for keyword in ("leaf", "Leaf") if keyword not in names), "LEAF")
    forced_splits: ForcedSplits = {}
    paths: dict[int, BranchPath] = {}
    errors = {}
    root_path: BranchPath = ()
    stack = [(root_path, rows)]
    while stack:
        path, rows = stack.pop()
        node_number = len(paths) + 1
        node = engine.create_node(rows)
        paths[node_number] = path
        forced_splits[node_number] = leaf_keyword
        if path not in student_splits or node.is_pure or len(path) == engine.method.max_depth:
            continue
        split_text = student_splits[path]
        try:
            candidate = resolve_forced_split(
                split_text, node, rows, engine.find_candidates(rows, node), engine
            )
        except MinitreeError:
            min_leaf = f"{engine.method.min_leaf:g}"
            errors[path] = (
                f"give a value, in the range shown, that leaves each side {min_leaf} or more rows"
            )
            continue
        forced_splits[node_number] = split_text
        partition = engine.partition_rows(rows, candidate.split)
        for branch in reversed(partition):
            child_path = (*path, format_branch_label(tree, candidate.split, branch))
            stack.append((child_path, partition[branch]))
    return forced_splits, paths, errors


def find_splittable_leaves(trace: Trace) -> list[int]:
    """Return the numbers of the leaves in `trace` that can still be split."""
    return [
        node_number
        for node_number, decision in trace.decisions.items()
        if decision.candidates and not decision.best
    ]


def select_next_node(splittable_leaves: list[int], last_node_number: int) -> int:
    """Return the first of `splittable_leaves` after `last_node_number`, wrapping around.

    `last_node_number` is the most recently split node, or 0 before the first split. If no leaf
    can be split, the result is that node, or the root.
    """
    if not splittable_leaves:
        return last_node_number or 1
    later_leaves = (number for number in splittable_leaves if number > last_node_number)
    return next(later_leaves, splittable_leaves[0])


def describe_node_state(tree: FittedTree, decision: Decision) -> Iterator[Block]:
    """Yield a description of the node of `decision` that reveals no score."""
    yield Heading(decision_text.format_decision_title(tree, decision))
    yield describe_node_rows(tree, decision.node)
    if decision.best:
        yield Message(t"You split it on {format_split_label(tree, decision.best.split)}.")
    elif decision.node.stop in ("pure", "max-depth"):
        yield Message(t"It stays a leaf, because {describe_stop_reason(decision.node)}.")
    elif not decision.candidates:
        yield Message("It stays a leaf.")
        yield from decision_text.explain_excluded_attributes(tree, decision)


def iter_split_menus(tree: FittedTree, decision: Decision) -> Iterator[ChoiceMenu]:
    """Yield a menu for each column that can split at `decision`, without revealing the best."""
    trace = require_trace(tree)
    for best in decision.candidates:
        attribute = tree.attributes[best.column]
        column_reference = f"#{best.column + 1}"
        values = trace.compute_histogram(decision, best.column).values
        if attribute.numeric:
            hint = (
                f"{attribute.format_threshold(values[0])} to "
                f"{attribute.format_threshold(values[-1])}"
            )
            yield ChoiceMenu(
                [(f"{attribute.name} ≤", f"{column_reference}<={INPUT_PLACEHOLDER}")], hint
            )
        elif isinstance(best.split, Multiway):
            yield ChoiceMenu([(attribute.name, attribute.name)])
        elif candidates := trace.list_column_splits(decision, best.column, MAX_LISTED_SPLITS):
            splits = [candidate.split for candidate in candidates]
            yield ChoiceMenu(
                [
                    (format_split_label(tree, split), format_forced_split(split, trace.data))
                    for split in splits
                ]
            )
        else:
            hint = format_list(attribute.values[value] for value in values)
            yield ChoiceMenu(
                [(f"{attribute.name} in", f"{column_reference} in {{{INPUT_PLACEHOLDER}}}")], hint
            )


def grade_split(trace: Trace, decision: Decision) -> SplitFeedback:
    """Compare the student's split at `decision` with the split that the method selects."""
    method = trace.method
    forced = decision.best
    assert forced
    student = _rescore_forced_candidate(trace, decision, forced)
    displayed = student._replace(split=forced.split)
    selected = select_best_candidate(decision.shortlist, method)
    if not selected:
        message = Message(t"{method.name} would not split here: no score is high enough.")
        return SplitFeedback(displayed, None, False, message)
    best = next(
        candidate for candidate in decision.candidates if candidate.column == selected.column
    )
    shortlist_scores = {candidate.split: candidate.score for candidate in decision.shortlist}
    score = shortlist_scores.get(student.split)
    is_correct = score is not None and are_tied(score, selected.score, method.tie)
    if is_correct and student.split == best.split:
        message = Message("That is the best split.")
    elif is_correct:
        message = Message("That ties for the best.")
    elif are_tied(student.score, best.score, method.tie):
        message = Message(t"The scores tie, and {method.name} takes the other split.")
    elif student.score > best.score:
        message = Message(
            t"Yours scores higher, but {method.name} has further rules that pass it over."
        )
    else:
        message = Message("Another split scores higher.")
    return SplitFeedback(displayed, best, is_correct, message)


def rank_student_split(tree: FittedTree, decision: Decision, student: Candidate) -> Grid:
    """Return the ranking at `decision`, with a labeled row for the `student` candidate."""
    ranked = decision.rank_candidates()
    splits = [candidate.split for candidate, _ in ranked]
    if student.split in splits:
        row_index = splits.index(student.split)
    else:
        tolerance = require_trace(tree).method.tie
        row_index = sum(
            candidate.score > student.score or are_tied(candidate.score, student.score, tolerance)
            for candidate, _ in ranked
        )
        ranked.insert(row_index, (student, student))
    grid = decision_text.build_ranking_grid(tree, ranked, narrow=True)
    rows = [list(row) for row in grid.rows]
    rows[row_index][0] = Message(t"{rows[row_index][0]} (Yours)")
    return grid._replace(rows=rows)


def compare_with_method_tree(
    student_tree: FittedTree, method_tree: FittedTree, data: EncodedDataset
) -> tuple[bool, str, Divergence | None]:
    """Return whether `student_tree` equals `method_tree`, a message, and the first difference."""
    name = method_tree.settings["criterion"]
    difference = find_first_divergence({"student": student_tree, "method": method_tree}, data)
    if not difference:
        return True, Message(t"You have grown the tree that {name} grows."), None
    student_node, method_node = difference.nodes.values()
    actual = describe_node_decision(student_tree, student_node)
    expected = describe_node_decision(method_tree, method_node)
    location = Message(
        t"Your tree parts from that of {name} at "
        t"{format_path_conditions(student_tree, difference.path)}."
    )
    sentences = [location, Message(t"You have {actual}, and it has {expected}.")]
    if student_node.split:
        trace = require_trace(student_tree)
        feedback = grade_split(trace, trace.decisions[student_node.number])
        if feedback.is_correct:
            assert feedback.best
            if method_node.split and method_node.split.column == feedback.best.column:
                sentences.append(Message("The two splits tie."))
            else:
                sentences.append(
                    Message("Its own split here was as good, and pruning took it away.")
                )
    return False, join_messages(sentences, Separator.SENTENCE), difference


def describe_node_decision(tree: FittedTree, node: Node) -> str:
    """Return a phrase that names the split or the prediction of `node`."""
    if node.split:
        return Message(t"a split on {format_split_label(tree, node.split)}")
    return Message(t"a leaf for {format_node_prediction(tree, node)}")


def suggest_completions(tree: FittedTree, answer: str) -> tuple[str, list[ChoiceMenu]]:
    """Return the first incomplete branch of `answer`, and menus of the answers that extend it."""
    parsed = ParsedAnswer(answer, require_trace(tree).data, "the answer", missing_is_value=False)
    has_parse_errors = set(parsed.review_reasons.values()) - {EMPTY_ANSWER, INCOMPLETE_BRANCH}
    if parsed.remark_line_numbers or has_parse_errors:
        return "", []  # reformatting the answer would lose its unparsed text
    nodes = [(node, depth) for node, depth in parsed.root.iter_preorder() if node.line_number]
    incomplete_indices = [
        index for index, (node, _) in enumerate(nodes) if node.leaf is MISSING_LEAF
    ]
    if incomplete_indices:
        line_index = incomplete_indices[0]
        node, depth = nodes[line_index]
        branch_text = node.condition_text
    elif nodes:
        return "", []
    else:
        line_index = depth = 0
        branch_text = Message("the root")
    lines = [line.removesuffix(f": {MISSING_LEAF.text}") for line in parsed.format_lines()] or [""]

    def extend_answer(suffix: str = "", conditions: Iterable[str] = ()) -> str:
        """Return the answer with `suffix` after the incomplete branch, or `conditions` below it."""
        new_lines = [
            *lines[:line_index],
            lines[line_index] + suffix,
            *("  " * depth + condition for condition in conditions),
            *lines[line_index + 1 :],
        ]
        return "\n".join(filter(None, new_lines)) + "\n"

    menus = []
    if nodes:
        menus = [
            ChoiceMenu([(f"→ {label}", extend_answer(f": {label}"))]) for label in tree.classes
        ]
    for attribute in tree.attributes:
        splits = _iter_split_conditions(attribute, tree.settings["splits"] == "multiway")
        choices = [(label, extend_answer(conditions=conditions)) for label, conditions in splits]
        menus.append(ChoiceMenu(choices, "a number" if attribute.numeric else ""))
    return branch_text, menus


def _rescore_forced_candidate(trace: Trace, decision: Decision, forced: Candidate) -> Candidate:
    """Return the method's candidate with the same partition as `forced`, or else `forced`.

    C4.5 penalizes a threshold for the number that were tried, and the student's is no exception.
    """
    if isinstance(forced.split, NumericSplit):
        for candidate in trace.list_column_splits(decision, forced.column, NO_LIMIT):
            if are_tied(candidate.table.branch_sizes[0], forced.table.branch_sizes[0]):
                return candidate
    return forced


def _iter_split_conditions(
    attribute: Attribute, is_multiway: bool
) -> Iterator[tuple[str, list[str]]]:
    """Yield the label and the branch conditions of each possible split on `attribute`."""
    name = attribute.name
    values = list(map(str, attribute.values))
    if attribute.numeric:
        yield f"{name} ≤", [f"{name} ≤ {INPUT_PLACEHOLDER}", f"{name} > {INPUT_PLACEHOLDER}"]
    elif is_multiway:
        yield name, [f"{name} = {value}" for value in values]
    else:
        for size in range(1, len(values) // 2 + 1):
            for subset in combinations(values, size):
                # A subset and its complement are the same split.
                if 2 * size < len(values) or values[0] in subset:
                    members = ", ".join(subset)
                    condition = f"{name} ∈ {{{members}}}"
                    yield condition, [condition, f"{name} ∉ {{{members}}}"]
