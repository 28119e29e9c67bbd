"""Tree nodes, tree traversal, and the routing of a row to its leaves."""

from abc import abstractmethod
from collections.abc import Iterator
from enum import StrEnum
from typing import Protocol

from minitree.core.split import Split
from minitree.core.ties import argmax_first
from minitree.data.attribute import Value
from minitree.stats.impurity import entropy

# Probabilities that should be equal must tie when rows are ranked for an ROC curve, so sums of
# fractions are rounded to this many decimals.
PROBABILITY_DECIMALS = 12


class StopReason(StrEnum):
    """The reason that a node is a leaf. A custom pruner may use any other string."""

    PURE = "pure"
    MAX_DEPTH = "max-depth"
    ALWAYS_PRUNED = "always-pruned"  # not grown, as `cp` would remove any subtree
    NO_SPLIT = "no-split"
    LOW_SCORE = "low-score"
    FORCED = "forced"
    COLLAPSED = "collapsed"
    PRUNED = "pruned"
    RAISED = "raised"
    EARLY_STOP = "early-stop"


class Node:
    """A node of any tree. It is a `ClassNode` or a `MeanNode`."""

    __slots__ = ("children", "counts", "number", "size", "split", "stop")

    def __init__(self, counts: dict[int, float], stop: str = "") -> None:
        self.counts = counts  # training rows by class, without absent classes; empty in regression
        self.size = sum(counts.values())
        self.split: Split | None = None
        self.children: dict[int, Node] = {}  # by branch, in order; empty branches are left out
        self.number = 0  # the preorder position in the unpruned tree, from 1
        self.stop = stop  # why this node is a leaf: a `StopReason`, or a custom pruner's text

    @property
    @abstractmethod
    def is_pure(self) -> bool:
        """Whether all of the node's rows have the same target value."""

    @property
    @abstractmethod
    def prediction(self) -> float:
        """The node's prediction as a leaf: a class index or a mean."""

    @property
    @abstractmethod
    def impurity(self) -> float:
        """The impurity summed over the node's rows: entropy in bits, or squared error."""

    @property
    @abstractmethod
    def errors(self) -> float:
        """The node's training loss as a leaf: misclassified weight, or squared error."""

    @abstractmethod
    def compute_loss(self, counts: dict[float, float]) -> float:
        """Return the node's loss as a leaf on rows whose weight by target value is `counts`."""

    def make_leaf(self, stop: str = StopReason.PRUNED) -> None:
        """Remove the split and the children, for the reason `stop`."""
        self.split = None
        self.children = {}
        self.stop = stop


class ClassNode(Node):
    """A node of a classification tree. It predicts its majority class."""

    __slots__ = ()

    @property
    def is_pure(self) -> bool:
        return len(self.counts) == 1

    @property
    def prediction(self) -> int:
        return argmax_class(self.counts)

    @property
    def impurity(self) -> float:
        return self.size * entropy(list(self.counts.values()))

    @property
    def errors(self) -> float:
        return self.size - max(self.counts.values())

    def compute_loss(self, counts: dict[float, float]) -> float:
        return sum(counts.values()) - counts.get(self.prediction, 0)


class Row(Protocol):
    """A row's encoded values, by column index."""

    def __getitem__(self, column_index: int, /) -> Value: ...


# The nodes at which a row stops, each with the fraction of the row's weight that stops there.
type LeafWeights = tuple[tuple[Node, float], ...]


def argmax_class(class_weights: dict[int, float]) -> int:
    """Return the class index with the largest of `class_weights`. The lower index wins a tie."""
    class_index = argmax_first(
        sorted(class_weights), class_weights.__getitem__, abs_tolerance=0, min_score=0
    )
    return 0 if class_index is None else class_index


def iter_preorder(root: Node) -> Iterator[tuple[Node, int]]:
    """Yield each node of the tree at `root` with its depth, parents before their children."""
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        yield node, depth
        if node.children:
            stack += [(child, depth + 1) for child in reversed(node.children.values())]


def bottom_up(root: Node) -> Iterator[Node]:
    """Return an iterator over the nodes of the tree at `root`, children before their parents."""
    nodes = [root]
    for node in nodes:  # The list grows during the loop, in breadth-first order.
        nodes += reversed(node.children.values())
    return reversed(nodes)


def number_nodes(root: Node) -> None:
    """Set the `number` of each node of the tree at `root` to its preorder position, from 1."""
    for number, (node, _) in enumerate(iter_preorder(root), 1):
        node.number = number


def get_parent_map(root: Node) -> dict[Node, Node]:
    """Return a mapping from each descendant of `root` to its parent."""
    return {child: node for node, _ in iter_preorder(root) for child in node.children.values()}


def get_branch_weights(node: Node, row: Row, weight: float = 1.0) -> dict[int, float]:
    """Return the branches that `row` takes from `node`, each with its part of `weight`.

    A known value takes one branch, and a missing value takes all of them in proportion to their
    sizes. The result is empty at a leaf, and if the row's branch is empty or its value is unseen.
    """
    if not node.split:
        return {}
    row_branch = node.split.branch(row[node.split.column])
    if row_branch is None:
        return {branch: weight / node.size * child.size for branch, child in node.children.items()}
    return {row_branch: weight} if row_branch in node.children else {}


def route_row(root: Node, row: Row) -> LeafWeights:
    """Route `row` down from `root`, and return each node at which it stops, with its weight."""
    leaf_weights = []
    stack = [(root, 1.0)]
    while stack:
        node, weight = stack.pop()
        if branch_weights := get_branch_weights(node, row, weight):
            for branch, branch_weight in branch_weights.items():
                stack.append((node.children[branch], branch_weight))
        else:
            leaf_weights.append((node, weight))
    return tuple(leaf_weights)


def compute_class_probabilities(
    leaf_weights: LeafWeights, class_count: int, smoothing: bool
) -> dict[int, float]:
    """Return the weighted mean of the class frequencies in `leaf_weights`, by class index.

    With `smoothing` (Laplace's rule), each node gets one extra row of each of the `class_count`
    classes. Without it, classes with a probability of 0 are omitted.
    """
    pseudocount = 1 if smoothing else 0
    mixture = dict.fromkeys(range(class_count), 0.0) if smoothing else {}
    for node, weight in leaf_weights:
        size = node.size + pseudocount * class_count
        class_indices = range(class_count) if smoothing else node.counts
        for j in class_indices:
            mixture[j] = mixture.get(j, 0.0) + weight * (node.counts.get(j, 0) + pseudocount) / size
    if len(leaf_weights) == 1 and isinstance(size, int):
        return mixture  # Each value is one ratio of integers, so equal ratios already tie.
    return {j: round(probability, PROBABILITY_DECIMALS) for j, probability in mixture.items()}
