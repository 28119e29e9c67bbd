"""A read-only view of a tree's nodes, in the user's own names and labels."""

from collections.abc import Mapping
from types import MappingProxyType

from minitree.core.node import Node, iter_preorder
from minitree.data.attribute import Label
from minitree.explain.labels import format_node_conditions
from minitree.training.stop_reasons import describe_stop_reason
from minitree.training.tree import FittedTree


class NodeView:
    """A read-only view of one node of a fitted tree."""

    __slots__ = ("_condition", "_depth", "_node", "_parent_number", "_tree", "_views")

    def __init__(
        self,
        tree: FittedTree,
        node: Node,
        condition: str,
        parent_number: int,
        views: dict[int, NodeView],
    ) -> None:
        self._tree = tree
        self._node = node
        self._condition = condition
        self._parent_number = parent_number
        self._views = views
        self._depth: int = views[parent_number].depth + 1 if node is not tree.root else 0

    @property
    def number(self) -> int:
        return self._node.number

    @property
    def depth(self) -> int:
        return self._depth

    @property
    def parent(self) -> NodeView | None:
        return self._views[self._parent_number] if self._depth else None

    @property
    def children(self) -> tuple[NodeView, ...]:
        """The child nodes, in branch order. An empty branch has no node."""
        return tuple(self._views[child.number] for child in self._node.children.values())

    @property
    def is_leaf(self) -> bool:
        return not self._node.split

    @property
    def column(self) -> str | None:
        """The column that the node tests."""
        split = self._node.split
        return self._tree.attributes[split.column].name if split else None

    @property
    def condition(self) -> str:
        """The condition on the branch from the parent to this node."""
        return self._condition

    @property
    def path(self) -> list[NodeView]:
        """The nodes from the root to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    @property
    def rule(self) -> str:
        """The conjunction of the conditions on the path from the root."""
        return " and ".join(node.condition for node in self.path[1:]) or self.condition

    @property
    def size(self) -> float:
        return self._node.size

    @property
    def counts(self) -> dict[Label, float]:
        """The total weight of the node's training rows in each class."""
        return {label: self._node.counts.get(j, 0) for j, label in enumerate(self._tree.classes)}

    @property
    def errors(self) -> float:
        """The weight of the misclassified training rows, or their squared error in regression."""
        return self._node.errors

    @property
    def prediction(self) -> Label:
        """The predicted class, or in a regression tree the mean."""
        return self._tree.predict_target(((self._node, 1.0),))

    @property
    def reason(self) -> str | None:
        """The reason that the node is a leaf, or None if it has a split."""
        return describe_stop_reason(self._node) if self.is_leaf else None

    def __repr__(self) -> str:
        return f"<Node {self.number}: {self.condition} → {self.prediction}>"


def build_node_views(tree: FittedTree) -> Mapping[int, NodeView]:
    """Return a read-only mapping from each node number of `tree` to its `NodeView`."""
    views: dict[int, NodeView] = {}
    parent_numbers = {tree.root: 0}
    condition_by_node = format_node_conditions(tree)
    for node, _ in iter_preorder(tree.root):
        views[node.number] = NodeView(
            tree, node, condition_by_node[node], parent_numbers[node], views
        )
        parent_numbers |= dict.fromkeys(node.children.values(), node.number)
    return MappingProxyType(views)
