"""Find the splits that tie at a node, and fit a tree that breaks ties as an answer does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from minitree.core.builder import select_best_candidate
from minitree.core.split import Candidate, Split
from minitree.core.ties import are_tied
from minitree.criteria import id3
from minitree.data.attribute import Value
from minitree.data.dataset import EncodedDataset
from minitree.explain.arithmetic import require_trace, uses_gain_threshold
from minitree.homework.answer_tree import AnswerNode
from minitree.training.fitting import fit_tree
from minitree.training.forced_splits import format_forced_split
from minitree.training.options import CriterionLike, Options
from minitree.training.trace import Decision, Trace
from minitree.training.tree import FittedTree

NO_LIMIT = 10**9  # on the number of alternative splits
MAX_INCORRECT_SPLITS = 20  # whose subtrees still earn partial credit; each costs one fit

type ForcedSplits = dict[int, str]  # node number -> the split, in the syntax of `--force`


class AnswerFitter:
    """Fits the method's tree, breaking each tie as a student's answer does."""

    def __init__(
        self, data: EncodedDataset, criterion: CriterionLike | None, options: Options
    ) -> None:
        self.data = data
        self.criterion = criterion
        self.options = options
        self.fit_count = 0

    def fit_tree(self, forced_splits: ForcedSplits) -> FittedTree:
        """Return the traced tree that has `forced_splits`."""
        self.fit_count += 1
        options = replace(self.options, force=dict(forced_splits))
        tree = fit_tree(self.data, self.criterion, options, traced=True)
        require_trace(tree).for_students = True
        return tree

    def fit_to_answer(
        self,
        answer_root: AnswerNode,
        forced_splits: ForcedSplits,
        initial_tree: FittedTree | None = None,
        incorrect_nodes: set[int] | None = None,
    ) -> FittedTree:
        """Return the tree that breaks ties as `answer_root` does, and extend `forced_splits`.

        Nodes up to the last one in `forced_splits` are unchanged. `initial_tree`, if given, is the
        tree already fitted with them. If `incorrect_nodes` is a set, the answer's incorrect splits
        are forced too, and their node numbers are added to it.
        """
        tree = initial_tree or self.fit_tree(forced_splits)
        trace = require_trace(tree)
        answer_nodes: dict[tuple[int, int] | None, AnswerNode] = {None: answer_root}  # by origin
        last_forced_number = max(forced_splits, default=0)
        node_number = 0
        while decision := trace.decisions.get(node_number + 1):
            node_number += 1
            answer_node = answer_nodes.get(decision.origin)
            if not answer_node or answer_node.split_column is None or not decision.best:
                continue
            rows = trace.get_row_weights(decision)
            values = get_distinct_values(trace.data, answer_node.split_column, rows)
            split = decision.best.split
            if node_number > last_forced_number and not match_split(answer_node, split, values):
                tied_best = iter_tied_best_candidates(trace, decision)
                candidate = _find_matching_candidate(tied_best, answer_node, values)
                if (
                    not candidate
                    and incorrect_nodes is not None
                    and len(incorrect_nodes) < MAX_INCORRECT_SPLITS
                ):
                    incorrect_nodes.add(node_number)
                    candidate = find_closest_candidate(trace, decision, answer_node, values)
                if candidate and candidate.split != split:
                    split = candidate.split
                    forced_splits[node_number] = format_forced_split(split, trace.data)
                    tree = self.fit_tree(forced_splits)
                    trace = require_trace(tree)
            for branch, child in match_branches(answer_node, split, values).items():
                answer_nodes[node_number, branch] = child
        return tree


def list_column_candidates(trace: Trace, decision: Decision, best: Candidate) -> list[Candidate]:
    """Return every candidate at `decision` for the column whose best candidate is `best`."""
    return trace.list_column_splits(decision, best.split.column, NO_LIMIT) or [best]


def get_within_column_score(trace: Trace, candidate: Candidate) -> float:
    """Return the score that ranks `candidate` among the splits of its column."""
    return (
        id3.gain(candidate.table)
        if uses_gain_threshold(trace, candidate.column)
        else candidate.score
    )


def iter_tied_best_candidates(trace: Trace, decision: Decision) -> Iterator[Candidate]:
    """Yield each candidate that the method selects at `decision` under some tie-breaking order."""
    method = trace.method
    tied_by_column = [_list_column_ties(trace, decision, best) for best in decision.candidates]
    lowest = [min(tied, key=lambda candidate: candidate.score) for tied in tied_by_column]
    for index, tied in enumerate(tied_by_column):
        for candidate in tied:
            # The first candidate wins a tie.
            candidates = [candidate, *lowest[:index], *lowest[index + 1 :]]
            shortlist = method.shortlist_candidates(candidates, trace.data)
            selected = select_best_candidate(shortlist, method)
            if selected and selected.split == candidate.split:
                yield candidate


def iter_alternative_tie_breaks(
    trace: Trace, forced_splits: ForcedSplits, first_node_number: int
) -> Iterator[ForcedSplits]:
    """Yield variants of `forced_splits` that change one tie, at `first_node_number` or later."""
    for node_number, decision in trace.decisions.items():
        if node_number < first_node_number or not decision.best:
            continue
        earlier = {number: text for number, text in forced_splits.items() if number < node_number}
        for candidate in iter_tied_best_candidates(trace, decision):
            if candidate.split != decision.best.split:
                yield earlier | {node_number: format_forced_split(candidate.split, trace.data)}


def get_distinct_values(
    data: EncodedDataset, column_index: int, rows: Iterable[int]
) -> list[Value]:
    """Return the distinct values of `rows` at `column_index`, in order of first occurrence."""
    return list(dict.fromkeys(map(data.columns[column_index].cells.__getitem__, rows)))


def match_split(
    answer_node: AnswerNode, split: Split, values: list[Value]
) -> dict[int, AnswerNode] | None:
    """Return the child of `answer_node` for each branch of `split`.

    The result is None unless both partition `values` identically. One leaf of the answer can
    match several branches.
    """
    children = match_branches(answer_node, split, values)
    expected_branches = {
        split.branch(value)
        for value in values
        if split.branch(value) is not None or answer_node.find_matching_children(value)
    }
    if expected_branches != set(children) or len(set(children.values())) < 2:
        return None
    internal_nodes = [child for child in children.values() if not child.leaf]
    return children if len(set(internal_nodes)) == len(internal_nodes) else None


def match_branches(
    answer_node: AnswerNode, split: Split, values: list[Value]
) -> dict[int, AnswerNode]:
    """Return the child of `answer_node` for each branch whose `values` reach equivalent children.

    A set of categories can thus be written value by value, with the same subtree under each.
    """
    if answer_node.split_column != split.column:
        return {}
    matches: dict[int, list[list[AnswerNode]]] = defaultdict(list)
    for value in values:
        if (branch := split.branch(value)) is not None:
            matches[branch].append(answer_node.find_matching_children(value))
    return {
        branch: child_lists[0][0]
        for branch, child_lists in matches.items()
        if all(len(children) == 1 for children in child_lists)
        and all(children[0].is_equivalent(child_lists[0][0]) for children in child_lists)
    }


def find_closest_candidate(
    trace: Trace, decision: Decision, answer_node: AnswerNode, values: list[Value]
) -> Candidate | None:
    """Return the candidate that matches `answer_node`, or else the best one of its column."""
    for best in decision.candidates:
        if best.column == answer_node.split_column:
            candidates = list_column_candidates(trace, decision, best)
            return _find_matching_candidate(candidates, answer_node, values) or best
    return None


def _find_matching_candidate(
    candidates: Iterable[Candidate], answer_node: AnswerNode, values: list[Value]
) -> Candidate | None:
    """Return the first of `candidates` that partitions `values` as `answer_node` does."""
    for candidate in candidates:
        if match_split(answer_node, candidate.split, values):
            return candidate
    return None


def _list_column_ties(trace: Trace, decision: Decision, best: Candidate) -> list[Candidate]:
    """Return the candidates that tie with `best` within its column."""
    best_score = get_within_column_score(trace, best)
    tied = [
        candidate
        for candidate in list_column_candidates(trace, decision, best)
        if are_tied(get_within_column_score(trace, candidate), best_score, trace.method.tie)
    ]
    return tied or [best]
