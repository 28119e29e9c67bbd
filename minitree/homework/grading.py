"""Grade an answer: decide whether the method can produce its tree, and compute its score."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace

from minitree.core.node import Node, iter_preorder
from minitree.data.dataset import EncodedDataset
from minitree.errors import (
    ByInterface,
    MinitreeError,
    Parameter,
    format_list,
    make_unknown_name_error,
)
from minitree.explain.arithmetic import require_trace
from minitree.homework.answer_metrics import evaluate_answer
from minitree.homework.answer_parser import AMBIGUOUS_PARENT, ParsedAnswer
from minitree.homework.answer_tree import MISSING_LEAF, AnswerNode
from minitree.homework.grading_result import FULL_SCORE, GradingResult, ReviewFlag
from minitree.homework.root_scores import grade_root_scores
from minitree.homework.rule_lists import rules_match_tree
from minitree.homework.tie_breaking import AnswerFitter, ForcedSplits, iter_alternative_tie_breaks
from minitree.homework.tree_comparison import Fault, TreeComparator
from minitree.i18n.message import Message
from minitree.render.outline import ALL_LEVELS, build_drawing
from minitree.training.options import RANDOMIZED_OPTIONS, CriterionLike, Options
from minitree.training.tree import FittedTree

QUESTION_TYPES = ("tree", "scores", "pruning")
SPLIT_POINTS = 3
LEAF_POINTS = 1

# Pruning can hide how a tie was broken. These limit the search for another tie-breaking order.
MAX_SEARCH_FITS = 500
MAX_SEARCH_CELLS = 100_000  # summed over the fits


def grade_answer(
    data: EncodedDataset,
    answer: str,
    criterion: CriterionLike | None,
    options: Options,
    *,
    name: str = "the answer",
    ask: str = "tree",
    synonyms: Mapping[str, str] | None = None,
) -> GradingResult:
    """Grade the text `answer` against the tree that `fit` returns for the same arguments.

    Any choice among tied splits or classes is correct, as is any threshold that gives the same
    partition. `name` identifies `answer` in messages. `synonyms` maps other spellings of a
    class label to the label in `data`, as in `{"好瓜": "是"}`.
    """
    _validate_arguments(data, answer, criterion, ask, options)
    fitter = AnswerFitter(data, criterion, options)
    default_tree = fitter.fit_tree({})
    trace = require_trace(default_tree)
    synonym_indices = _resolve_synonyms(synonyms or {}, trace.data)
    if ask == "scores":
        return grade_root_scores(default_tree, answer, name)
    parsed = _parse_answer(answer, name, default_tree, synonym_indices)

    notes: list[str] = []
    forced_splits: ForcedSplits = {}
    tree = fitter.fit_to_answer(parsed.root, forced_splits, default_tree)
    fault = TreeComparator(tree).find_first_fault(parsed.root)
    if fault and (trace.method.prune or trace.method.collapse):
        tree, fault, is_exhaustive = _search_tie_breaks(
            fitter, parsed.root, tree, forced_splits, fault
        )
        if fault and not is_exhaustive:
            notes.append(
                Message("Ties in the parts that pruning removed were not broken in every way.")
            )
    is_unpruned = bool(fault and trace.method.prune) and _is_unpruned_tree(fitter, parsed.root)
    if is_unpruned:
        notes.append(Message("It is the tree before pruning."))
    if node_numbers := format_list(sorted(require_trace(tree).forced_numbers)):
        notes.append(
            Message(t"Ties were broken to suit the answer, at these nodes: {node_numbers}.")
        )
    ignored_line_numbers = [
        number for number in parsed.remark_line_numbers if number not in parsed.review_reasons
    ]
    if ignored_line_numbers:
        notes.append(
            Message(t"Lines that are no part of the tree: {format_list(ignored_line_numbers)}.")
        )

    metrics, covers_all_rows = evaluate_answer(parsed.root, trace)
    review_flags = _collect_review_flags(parsed, tree, fault, ask, covers_all_rows)
    faults: list[Fault] = []
    score = FULL_SCORE
    if fault:
        faults, score = _compute_partial_credit(fitter, parsed.root, fault)
    if is_unpruned and ask == "pruning":  # the question sheet shows that tree
        score = 0
    return GradingResult(faults, score, review_flags, parsed.format_lines(), metrics, notes, tree)


def _validate_arguments(
    data: EncodedDataset, answer: str, criterion: object, ask: str, options: Options
) -> None:
    """Raise `MinitreeError` if `grade_answer` does not support these arguments."""
    if not isinstance(data, EncodedDataset) or not isinstance(
        options.validation, EncodedDataset | None
    ):
        raise MinitreeError("check needs each table as a Dataset, from read or from_columns")
    if not isinstance(answer, str):
        raise MinitreeError("check needs the answer as text; read the file, or use str(tree)")
    if ask not in QUESTION_TYPES:
        raise make_unknown_name_error(Parameter("ask"), ask, QUESTION_TYPES)
    if criterion is None and not (options.regression or data.target_kind == "numbers"):
        raise MinitreeError(
            ByInterface(
                "criterion must name the exercise's method, such as 'id3', got None",
                "name the method that was set, such as --criterion id3",
            )
        )
    if options.force:
        raise MinitreeError(
            ByInterface(
                f"check() breaks ties as the answer does, "
                f"so force={options.force!r} is not supported",
                "check follows the answer's own choices at ties; drop --force",
            )
        )
    if random_options := options.find_specified(RANDOMIZED_OPTIONS):
        name = random_options[0]
        parameter = Parameter(name, getattr(options, name))
        raise MinitreeError(
            ByInterface(
                t"check() requires a deterministic tree, so {parameter} is not supported",
                t"check marks one tree, grown without chance; drop {Parameter(name)}",
            )
        )


def _resolve_synonyms(synonyms: Mapping[str, str], data: EncodedDataset) -> dict[str, int]:
    """Return the class index of each of `synonyms`."""
    if not isinstance(synonyms, Mapping):
        raise MinitreeError(f"synonyms must map each synonym to a class label, got {synonyms!r}")
    labels = [str(label) for label in data.target.attribute.values]
    class_indices = {}
    for synonym, label in synonyms.items():
        if not isinstance(synonym, str) or not synonym.strip():
            raise MinitreeError(f"a synonym must be a non-empty string, got {synonym!r}")
        if str(label) not in labels:
            raise MinitreeError(
                f"synonym {synonym!r} must map to a class label "
                f"({format_list(labels) or 'a numeric target has none'}), got {label!r}"
            )
        if synonym.strip() in labels and synonym.strip() != str(label):
            raise MinitreeError(f"synonym {synonym!r} is itself a class label; remove it")
        class_indices[synonym.strip()] = labels.index(str(label))
    return class_indices


def _parse_answer(
    answer: str, name: str, tree: FittedTree, synonym_indices: Mapping[str, int]
) -> ParsedAnswer:
    """Parse `answer`. A rule list that is equivalent to `tree` is replaced by that tree."""
    trace = require_trace(tree)
    missing_is_value = trace.method.missing == "value"
    parsed = ParsedAnswer(answer, trace.data, name, missing_is_value, synonym_indices)
    if parsed.is_rule_list and rules_match_tree(list(parsed.rules.values()), TreeComparator(tree)):
        printed_tree = "\n".join(build_drawing(tree, ALL_LEVELS).lines)
        return ParsedAnswer(printed_tree, trace.data, name, missing_is_value)
    return parsed


def _is_unpruned_tree(fitter: AnswerFitter, answer_root: AnswerNode) -> bool:
    """Return whether the tree at `answer_root` would be correct without pruning."""
    options = replace(fitter.options, prune="none")
    tree = AnswerFitter(fitter.data, fitter.criterion, options).fit_to_answer(answer_root, {})
    return TreeComparator(tree).find_first_fault(answer_root) is None


def _collect_review_flags(
    parsed: ParsedAnswer, tree: FittedTree, fault: Fault | None, ask: str, covers_all_rows: bool
) -> list[ReviewFlag]:
    """Return the lines of `parsed` that need review, including any that could explain `fault`."""
    reasons = parsed.review_reasons
    if fault:
        skipped = parsed.skipped_text_line_numbers
        if fault.kind == "branches" or not covers_all_rows:
            reasons = (
                dict.fromkeys(skipped, Message("it may hold a branch that is lacking")) | reasons
            )
        if ask == "pruning":
            reasons = dict.fromkeys(skipped, Message("it may say what to prune")) | reasons
        if fault.kind in ("split", "branches") and _may_merge_tests(parsed, tree):
            reasons = {fault.line: AMBIGUOUS_PARENT} | reasons
    return [
        ReviewFlag(line_number, parsed.source_lines.get(line_number, "").strip(), reason)
        for line_number, reason in sorted(reasons.items())
    ]


def _may_merge_tests(parsed: ParsedAnswer, tree: FittedTree) -> bool:
    """Return whether `parsed` is a rule list that could merge nested tests of one attribute."""
    has_conjunction = any(len(rule.conditions) > 1 for rule in parsed.rules.values())
    return parsed.is_rule_list and has_conjunction and tree.settings.get("splits") != "multiway"


def _count_points(subtree: Node) -> int:
    """Return the points for all the splits and leaves of `subtree`."""
    return sum(SPLIT_POINTS if node.split else LEAF_POINTS for node, _ in iter_preorder(subtree))


def _compute_partial_credit(
    fitter: AnswerFitter, answer_root: AnswerNode, first_fault: Fault
) -> tuple[list[Fault], int]:
    """Return all the faults and the score of an answer that has `first_fault`.

    The method is forced to use the answer's splits, so that one error is not penalized again in
    the subtrees below it.
    """
    incorrect_nodes: set[int] = set()
    tree = fitter.fit_to_answer(answer_root, {}, incorrect_nodes=incorrect_nodes)
    comparisons = list(TreeComparator(tree).compare_nodes(answer_root, incorrect_nodes))
    leaf_faults = {answer_node: fault for answer_node, _, fault in comparisons if answer_node.leaf}
    faults = [first_fault]
    earned_points = 0
    max_points = _count_points(tree.root)
    for answer_node, node, fault in comparisons:
        if fault:
            if fault.line != first_fault.line or fault.path != first_fault.path:
                faults.append(fault)
            if not node.split and not answer_node.leaf:
                max_points += SPLIT_POINTS  # the penalty for an unnecessary split
        elif answer_node.leaf:
            earned_points += _count_points(node)
        elif not _are_all_leaves_misclassified(answer_node, leaf_faults):
            earned_points += SPLIT_POINTS
    return faults, min(FULL_SCORE - 1, round(FULL_SCORE * earned_points / max_points))


def _are_all_leaves_misclassified(
    subtree: AnswerNode, leaf_faults: dict[AnswerNode, Fault | None]
) -> bool:
    """Return whether `subtree` has graded leaves, and each of them names a wrong class."""
    leaves = [node for node, _ in subtree.iter_preorder() if node in leaf_faults]
    return bool(leaves) and all(
        node.leaf is not MISSING_LEAF and (fault := leaf_faults[node]) and fault.kind == "class"
        for node in leaves
    )


def _search_tie_breaks(
    fitter: AnswerFitter,
    answer_root: AnswerNode,
    tree: FittedTree,
    forced_splits: ForcedSplits,
    fault: Fault,
) -> tuple[FittedTree, Fault | None, bool]:
    """Search for a tie-breaking order under which the pruned tree matches `answer_root`.

    Return the tree with the most correct nodes before its first fault, that fault, and whether
    the search finished within its limits.
    """
    trace = require_trace(tree)
    cell_count = len(fitter.data) * (len(fitter.data.columns) + 1)
    max_fit_count = fitter.fit_count + min(MAX_SEARCH_FITS, MAX_SEARCH_CELLS // cell_count)
    # The ties at or after the fault are its most likely cause, so they are searched first.
    queue = deque(
        iter_alternative_tie_breaks(trace, forced_splits, first_node_number)
        for first_node_number in (fault.node, 1)
    )
    visited = {frozenset(forced_splits.items())}
    while queue and fitter.fit_count < max_fit_count:
        alternative = next(queue[0], None)
        if alternative is None:
            queue.popleft()
        elif frozenset(alternative.items()) not in visited:
            visited.add(frozenset(alternative.items()))
            next_node_number = max(alternative) + 1
            new_tree = fitter.fit_to_answer(answer_root, alternative)
            new_fault = TreeComparator(new_tree).find_first_fault(answer_root)
            if not new_fault:
                return new_tree, None, True
            if new_fault.nodes_right > fault.nodes_right:
                tree = new_tree
                fault = new_fault
            new_trace = require_trace(new_tree)
            queue.append(iter_alternative_tie_breaks(new_trace, alternative, next_node_number))
    return tree, fault, not queue
