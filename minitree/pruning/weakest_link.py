"""The weakest-link sequence of nested trees. Breiman and others, 1984.

R is the training error, or the squared error of a regression tree. A node t with subtree T_t saves

    g(t) = (R(t) − R(T_t)) / (leaves of T_t − 1)

errors for each leaf that it adds. Repeatedly pruning the nodes of minimum g passes through the
tree that minimizes R + α·leaves for every α (docs/derivations/cart.md).
"""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from minitree.core.node import Node, bottom_up
from minitree.core.regression_engine import MeanNode
from minitree.core.ties import ABS_TOLERANCE, add_tolerance
from minitree.document.steps import Exact, Step, format_formula
from minitree.i18n.message import Message


class Stage(NamedTuple):
    """One tree of the sequence. It is optimal from its α up to the α of the next stage."""

    alpha: float
    cp: float  # α/R(root), as in rpart
    leaves: int
    errors: float  # R
    cv_errors: float | None = None  # R on held-out rows
    cv_se: float | None = None  # the standard error of `cv_errors`
    chosen: bool = False
    gap_se: float | None = None  # in regression, that of the difference from the best tree


class PruningPath:
    """The state of a tree while its weakest links are pruned. The nodes are not modified."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.parent: dict[Node, Node] = {}
        self.pruned_at: dict[Node, int] = {}  # the index of the first stage without a node's split
        self.R: dict[Node, float] = {}  # R(T_t)
        self.leaf_count: dict[Node, int] = {}  # of T_t, with empty leaves, as in the tree's size
        for node in bottom_up(root):
            R = 0 if node.split else node.errors
            leaf_count = node.split.branches if node.split else 1
            for child in node.children.values():
                self.parent[child] = node
                R += self.R[child]
                leaf_count += self.leaf_count[child] - 1
            self.R[node] = R
            self.leaf_count[node] = leaf_count

    def g(self, node: Node) -> float:
        """Return g(t) = (R(t) − R(T_t)) / (leaves of T_t − 1), where t is `node`."""
        return (node.errors - self.R[node]) / (self.leaf_count[node] - 1)

    def iter_stages(self) -> Iterator[Stage]:
        """Prune the weakest links in turn, and yield each tree in order of increasing α.

        The first tree lacks only the splits that save no error. The last is the root alone.
        """
        alpha = 0.0
        stage_index = 0
        # Pruning only raises the g of a node's ancestors, so a stale entry is never popped late.
        heap = [(self.g(node), index, node) for index, node in enumerate(self.R) if node.split]
        heapify(heap)
        while heap and self.root not in self.pruned_at:
            g, index, node = heappop(heap)
            if node in self.pruned_at:
                continue
            current_g = self.g(node)
            if current_g > g:
                heappush(heap, (current_g, index, node))
                continue
            if g > add_tolerance(alpha, ABS_TOLERANCE * node.errors):
                yield self._build_stage(alpha)
                alpha = g
                stage_index += 1
            self.prune_subtree(node, stage_index)
        yield self._build_stage(alpha)

    def prune_subtree(self, node: Node, stage_index: int) -> None:
        """Record that `node` is a leaf from `stage_index` on, and update its ancestors."""
        added_errors = node.errors - self.R[node]
        removed_leaf_count = self.leaf_count[node] - 1
        ancestor: Node | None = node
        while ancestor:
            self.R[ancestor] += added_errors
            self.leaf_count[ancestor] -= removed_leaf_count
            ancestor = self.parent.get(ancestor)
        queue = [node]
        for descendant in queue:
            self.pruned_at[descendant] = stage_index
            for child in descendant.children.values():
                if child.split and child not in self.pruned_at:
                    queue.append(child)

    def _build_stage(self, alpha: float) -> Stage:
        """Return the current tree as the stage that starts at `alpha`."""
        cp = alpha / self.root.errors if alpha else 0.0
        return Stage(alpha, cp, self.leaf_count[self.root], self.R[self.root])

    def build_g_step(self, node: Node) -> Step:
        """Return the calculation of the current g of `node`, for a worked solution."""
        number_type = Exact if isinstance(node, MeanNode) else float
        R_t = number_type(node.errors)
        R_T = number_type(self.R[node])
        g = number_type(self.g(node))
        substitution = format_formula("({} − {})/({} − 1)", R_t, R_T, self.leaf_count[node])
        return Step(f"g({node.number})", Message("(R(t) − R(T_t))/(leaves − 1)"), substitution, g)
