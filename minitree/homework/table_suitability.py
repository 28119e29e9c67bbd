"""Decide whether a table suits an exercise: a small tree, two levels deep, with no near ties."""

from enum import StrEnum
from itertools import pairwise

from minitree.core.node import Node, iter_preorder
from minitree.core.split import Candidate
from minitree.core.ties import are_tied
from minitree.criteria import c45, contribution, id3
from minitree.explain.arithmetic import require_trace
from minitree.homework.tie_breaking import get_within_column_score, list_column_candidates
from minitree.training.trace import Decision, Trace
from minitree.training.tree import FittedTree

# Rounding to two decimals changes a score by up to about 0.01, or a large score by a few percent.
MIN_ABSOLUTE_MARGIN = 0.02
MIN_RELATIVE_MARGIN = 0.05
MIN_DEPTH = 2
MAX_SPLITS = 4
MAX_SCORED_BRANCHES = 36  # ID3 on play-tennis has 24

type SplitSignature = frozenset[tuple[int, str]]  # the depth and attribute name of each split


class RejectionReason(StrEnum):
    """The reason that a table is unsuitable. In a message, the value follows a count of tables."""

    TOO_SHALLOW = "needed fewer than two levels"
    TOO_LARGE = "were too long to do by hand"
    NEAR_TIE = "had a tie or a near tie"
    CHANGED_BY_PRUNING = "were changed by pruning"
    REDUNDANT_SPLIT = "had a split whose leaves all agree"
    TOO_FEW_PRUNINGS = "had too few ways to be pruned"
    DUPLICATE = "had been set already"
    UNREADABLE = "had too few whole rows, or would be read back differently"


def find_rejection_reason(tree: FittedTree, is_tree_shown: bool) -> RejectionReason | None:
    """Return why the table of the traced `tree` is unsuitable, or None if it is suitable.

    If `is_tree_shown`, the student scores no splits, so ties and the workload do not matter.
    """
    trace = require_trace(tree)
    decisions = trace.decisions.values()
    if max(decision.depth for decision in decisions) < MIN_DEPTH:
        return RejectionReason.TOO_SHALLOW
    if count_splits(trace) > MAX_SPLITS:
        return RejectionReason.TOO_LARGE
    if not is_tree_shown:
        if not all(_is_unambiguous(trace, decision) for decision in decisions):
            return RejectionReason.NEAR_TIE
        if count_scored_branches(trace) > MAX_SCORED_BRANCHES:
            return RejectionReason.TOO_LARGE
    return RejectionReason.REDUNDANT_SPLIT if has_redundant_split(tree) else None


def count_splits(trace: Trace) -> int:
    """Return the number of splits in `trace`, before any pruning."""
    return sum(bool(decision.best) for decision in trace.decisions.values())


def count_scored_branches(trace: Trace, root_only: bool = False) -> int:
    """Return the number of branches that a student must score in `trace`, or at its root."""
    decisions = [trace.decisions[1]] if root_only else trace.decisions.values()
    return sum(
        _count_column_branches(trace, decision, best)
        for decision in decisions
        for best in decision.candidates
    )


def has_redundant_split(tree: FittedTree) -> bool:
    """Return whether `tree` has a split whose leaves all make the same prediction."""
    return any(
        len(
            {descendant.prediction for descendant, _ in iter_preorder(node) if not descendant.split}
        )
        == 1
        for node, _, _ in tree.iter_splits()
    )


def has_unique_majority(node: Node) -> bool:
    """Return whether no two classes tie for the largest count at `node`."""
    counts = list(node.counts.values())
    return counts.count(max(counts, default=0)) < 2


def compute_split_signature(tree: FittedTree) -> SplitSignature:
    """Return the attributes that `tree` tests, each with its depth."""
    return frozenset(
        (depth, tree.attributes[node.split.column].name)
        for node, depth in iter_preorder(tree.root)
        if node.split
    )


def has_same_predictions(tree: FittedTree, reference: FittedTree) -> bool:
    """Return whether `tree` predicts as `reference` does on the training rows of `reference`.

    If not, `tree` is not a correct answer to the exercise of `reference`.
    """
    data = require_trace(reference).data
    cells = {column.attribute.name: column.decode_cells() for column in data.columns}
    actual = tree.predict_columns(cells, len(data), tree.predict_target)
    expected = reference.predict_columns(cells, len(data), reference.predict_target)
    return actual == expected


def _count_column_branches(trace: Trace, decision: Decision, best: Candidate) -> int:
    """Return the number of branches to score at `decision` for the column of `best`.

    The best threshold never lies within a run of one class, so only class boundaries count.
    """
    if trace.data.attributes[best.split.column].numeric and decision.node.counts:
        counts = trace.compute_histogram(decision, best.split.column).counts
        boundary_count = sum(sum(map(any, zip(low, high))) > 1 for low, high in pairwise(counts))
        return 2 * boundary_count
    candidates = list_column_candidates(trace, decision, best)
    return sum(len(candidate.table.branch_sizes) for candidate in candidates)


def _are_separated(first: float, second: float) -> bool:
    """Return whether rounding cannot change the order of the scores `first` and `second`."""
    relative_margin = MIN_RELATIVE_MARGIN * max(abs(first), abs(second))
    return abs(first - second) >= max(MIN_ABSOLUTE_MARGIN, relative_margin)


def _has_separated_maximum(scores: list[float]) -> bool:
    """Return whether rounding cannot change which of `scores` is the highest."""
    return len(scores) < 2 or _are_separated(*sorted(scores)[-2:])


def _is_unambiguous(trace: Trace, decision: Decision) -> bool:
    """Return whether `decision` is independent of rounding and of tie-breaking."""
    method = trace.method
    best = decision.best
    candidates = decision.candidates
    if not best:
        # Textbooks differ on a node that no split improves, so only α may stop an impure node.
        return has_unique_majority(decision.node) and all(
            method.alpha > 0 and _are_separated(candidate.score, method.alpha)
            for candidate in candidates
        )
    has_empty_branch = len(best.table.branch_sizes) < best.split.branches
    if has_empty_branch and not has_unique_majority(decision.node):
        return False
    other_scores = [
        candidate.score
        for candidate in (*candidates, *decision.shortlist)
        if candidate.split != best.split
    ]
    if not all(_are_separated(best.score, score) for score in (*other_scores, method.alpha)):
        return False

    # C4.5 rescores each column's best threshold, so that must be unambiguous in every column.
    column_bests = candidates if method.selection is c45 else [best]
    for column_best in column_bests:
        scores = [
            get_within_column_score(trace, candidate)
            for candidate in list_column_candidates(trace, decision, column_best)
        ]
        if not _has_separated_maximum(scores):
            return False
    if method.selection is c45 and len(candidates) > 1:
        return _is_c45_shortlist_unambiguous(trace, candidates, best)
    if method.selection is contribution:
        return _has_separated_maximum([id3.gain(candidate.table) for candidate in candidates])
    return True


def _is_c45_shortlist_unambiguous(
    trace: Trace, candidates: list[Candidate], best: Candidate
) -> bool:
    """Return whether C4.5's average-gain test of `candidates` is independent of rounding.

    The average must also be unaffected by C4.5's rule for many-valued attributes.
    """
    gains = c45.compute_scaled_gains(candidates)
    positive_gains = c45.filter_positive_gain(gains, trace.data)
    average = sum(gain for _, gain in positive_gains) / len(positive_gains)
    if not are_tied(average, c45.average_gain(positive_gains, trace.data)):
        return False
    for candidate, gain in gains:
        if candidate.score >= best.score and not _are_separated(gain, average):
            return False
        if candidate.table.thresholds > 1 and not _are_separated(gain, 0):
            return False
    return True
