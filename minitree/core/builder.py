"""Top-down induction: the one loop that builds every tree.

All three papers use this procedure, each with a different criterion:

- CCPDT states it as Algorithm 1, and the choice of attribute as Algorithm 2.
- The ANOVA paper describes it in §1, and lists it as `makeTree` in §3.2.
- The contribution-factor paper describes it as ID3, in §1.1.

The comments cite CCPDT's line numbers, as only that paper numbers its steps.
"""

from collections.abc import Callable
from math import inf
from operator import attrgetter

from minitree.core.engine import BaseEngine
from minitree.core.method import Method
from minitree.core.node import Node, StopReason
from minitree.core.split import Candidate
from minitree.core.ties import add_tolerance, argmax_first

# Receives a node, its rows, its candidates, the shortlist and the selected candidate.
type NodeCallback[R] = Callable[[Node, R, list[Candidate], list[Candidate], Candidate | None], None]

# The reasons for which the builder makes a leaf of an impure node.
BUILDER_STOP_REASONS = StopReason.MAX_DEPTH, StopReason.NO_SPLIT, StopReason.LOW_SCORE


def build_tree[R](
    rows: R, engine: BaseEngine[R], callback: NodeCallback[R] | None = None, depth: int = 0
) -> Node:
    """Build an unpruned tree from `rows` and return its root (CCPDT Algorithm 1).

    `engine` counts, scores and partitions the rows. `callback` is called once for each node.
    `depth` is the depth of the returned node, which is above 0 when it roots a subtree.
    """
    method = engine.method
    root = engine.create_node(rows)
    # A stack replaces the papers' recursion, which Python limits to a depth of 1,000.
    stack = [(root, rows, depth)]
    while stack:
        node, rows, depth = stack.pop()
        candidates: list[Candidate] = []
        shortlist = candidates
        best = None

        if node.is_pure:  # Algorithm 1, line 1: all rows have the same class.
            node.stop = StopReason.PURE
        elif depth == method.max_depth:  # Our extension, as is the next test.
            node.stop = StopReason.MAX_DEPTH
        elif engine.is_always_pruned(node):
            node.stop = StopReason.ALWAYS_PRUNED
        elif not (candidates := engine.find_candidates(rows, node)):
            node.stop = StopReason.NO_SPLIT
        else:
            # Lines 2–3: find the best attribute, by Algorithm 2.
            shortlist = method.shortlist_candidates(candidates, engine.data)
            best = select_best_candidate(shortlist, method)
            if best:
                node.split = best.split  # Line 4: assign the attribute to the node.
                # Lines 5–6: add a branch for each value.
                # Line 7: an empty branch is a leaf. It is not stored; `node` predicts for it.
                for branch, branch_rows in engine.partition_rows(rows, best.split).items():
                    child = engine.create_node(branch_rows)
                    node.children[branch] = child
                    stack.append((child, branch_rows, depth + 1))  # Line 8: build the subtree.
            else:  # ANOVA §2.2 and §2.3: a node whose largest score is 0 is a leaf.
                node.stop = StopReason.LOW_SCORE

        if callback:
            callback(node, rows, candidates, shortlist, best)
    return root


def select_best_candidate(candidates: list[Candidate], method: Method) -> Candidate | None:
    """Return the highest-scoring of `candidates`, or None if no score exceeds `method.alpha`.

    This is the maximum of CCPDT Algorithm 2, of ANOVA §2.2 and §2.3, and of ID3. The rest of
    Algorithm 2 is in `Engine.find_best_splits` (line 2) and `criteria/ccp.py` (lines 3–11, 14–15).
    """
    if method.alpha:
        # ANOVA §2.3, pre-pruning: S_Ar counts as 0 when S_Ar ≤ α.
        cutoff = add_tolerance(method.alpha, 0)
        candidates = [candidate for candidate in candidates if candidate.unscaled_score > cutoff]
    # CCPDT Algorithm 2, line 1: the maximum starts at 0, plus a tolerance for rounding error.
    min_score = method.tie if method.alpha >= 0 else -inf
    # Its lines 12–13 and 16: return the highest score. Of tied candidates, the first wins.
    return argmax_first(candidates, attrgetter("score"), method.tie, min_score)
