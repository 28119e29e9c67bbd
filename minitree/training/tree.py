"""A fitted tree, and the routing of rows through it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from minitree.core.method import Method
from minitree.core.node import LeafWeights, Node, compute_class_probabilities, route_row
from minitree.core.regression_engine import compute_weighted_mean
from minitree.data.attribute import Label, NamedRow
from minitree.fast.rows import route_rows
from minitree.training.model import Columns, Model
from minitree.training.stop_reasons import explain_root_only_tree
from minitree.training.trace import Trace


class FittedTree(Model):
    """A single fitted tree, whose routing result is a row's leaf weights."""

    KIND_NAME = "tree"
    # Set only if the root is a leaf, for the note that explains why.
    root_stop_context: tuple[Method, Trace | None] | None = None

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """The notes of the fit, and the stop reason if the root is a leaf."""
        if not self.root_stop_context:
            return tuple(self._notes)
        return *self._notes, explain_root_only_tree(self.root, *self.root_stop_context)

    @property
    def class_codes(self) -> dict[Label, float]:
        """The ANOVA code of each class label; empty if the criterion uses no codes."""
        return dict(zip(self.classes, self.settings.get("class_codes", ())))

    def get_weighted_trees(self) -> list[tuple[FittedTree, float]]:
        return [(self, 1)]

    def route_rows(
        self, rows: Sequence[int], columns: Columns
    ) -> Iterator[tuple[LeafWeights, Sequence[int]]]:
        return route_rows(self.root, rows, columns)

    def route_named_row(self, row: Mapping[str, object]) -> LeafWeights:
        return route_row(self.root, NamedRow(row, self.attributes, self.header))

    def compute_probabilities(self, leaf_weights: LeafWeights) -> dict[int, float]:
        return compute_class_probabilities(
            leaf_weights, len(self.classes), self.settings["smoothing"]
        )

    def predict_value(self, leaf_weights: LeafWeights) -> float:
        return compute_weighted_mean(leaf_weights)

    def find_unmatched_columns(self, leaf_weights: LeafWeights) -> tuple[list[int], bool]:
        columns = [node.split.column for node, _ in leaf_weights if node.split]
        return columns, len(columns) == len(leaf_weights)

    def select_leaf(self, leaf_weights: LeafWeights) -> Node:
        """Return the node with the largest weight in `leaf_weights`; the first one on a tie."""
        node, _ = max(leaf_weights, key=lambda entry: (round(entry[1], 12), -entry[0].number))
        return node

    def __repr__(self) -> str:
        return f"<Tree for {self.target.name!r} by {self.settings['criterion']}: {self.size}>"
