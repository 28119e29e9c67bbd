"""The tree that a student's answer describes."""

from collections.abc import Iterator

from minitree.data.attribute import Value
from minitree.homework.line_parser import Branch, Leaf
from minitree.i18n.message import Message

# Ends a branch that has neither a prediction nor a subtree.
MISSING_LEAF = Leaf(Message("nothing"), None)


class AnswerNode:
    """A node of the answer's tree, with the condition of the branch that leads to it."""

    def __init__(self, line_number: int, indent: int, branch: Branch) -> None:
        self.line_number = line_number  # 0 for a root that has no line in the answer
        self.indent = indent
        self.branch_column = branch.column  # None for the root and for `else`
        self.condition_text = branch.text
        self.predicate = branch.predicate
        self.operands = branch.operands
        self.split_column: int | None = None  # the column that the children test
        self.children: list[AnswerNode] = []
        self.leaf: Leaf | None = None

    @property
    def is_incomplete(self) -> bool:
        """Whether the node has neither children nor a leaf."""
        return not self.children and not self.leaf

    def find_matching_children(self, value: Value) -> list[AnswerNode]:
        """Return the children that accept `value`. An answer can have none, or several."""
        return [child for child in self.children if child.predicate(value)]

    def is_equivalent(self, other: AnswerNode) -> bool:
        """Return whether the subtree below `other` has the same branches and predictions."""
        return self is other or self._serialize_subtree() == other._serialize_subtree()

    def iter_preorder(self) -> Iterator[tuple[AnswerNode, int]]:
        """Yield each node of the subtree with its depth, parents before children."""
        stack = [(self, 0)]
        while stack:
            node, depth = stack.pop()
            yield node, depth
            stack += [(child, depth + 1) for child in reversed(node.children)]

    def _serialize_subtree(self) -> list[tuple[int, str, float | None]]:
        """Return the depth, condition and prediction of each node, in preorder."""
        return [
            (depth, node.condition_text if depth else "", node.leaf.value if node.leaf else None)
            for node, depth in self.iter_preorder()
        ]
