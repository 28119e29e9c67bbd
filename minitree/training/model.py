"""The data and the row routing that a fitted tree and a fitted ensemble have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from minitree.core.node import Node, argmax_class, iter_preorder
from minitree.core.split import Split
from minitree.data.attribute import Attribute, Label, Value
from minitree.data.dataset import find_column_indices
from minitree.fast.checks import MISMATCH_NOTE
from minitree.pruning.weakest_link import Stage
from minitree.training.options import CriterionLike, Options
from minitree.training.presets import restore_title
from minitree.training.trace import Trace

type RoutingResult = Any  # a row's `LeafWeights` in a tree, or its `EnsembleOutput` in an ensemble
type Columns = Mapping[int, Sequence[Value]]  # encoded cells by column index


class Size(NamedTuple):
    """A model's size. The counts include empty leaves, as in the ANOVA paper and in Weka."""

    nodes: int
    leaves: int
    empty_leaves: int
    depth: int


class Model(ABC):
    """The base class of fitted models. An input row is a dict by column name; None is missing."""

    KIND_NAME: str  # "tree" or "ensemble", for messages
    fit_arguments: tuple[CriterionLike | None, Options] | None = None  # the arguments of its fit

    def __init__(
        self,
        root: Node,
        attributes: Sequence[Attribute],
        target: Attribute,
        header: Sequence[str],  # every column of the training file
        settings: Mapping[str, Any],
        notes: Sequence[str],
        trace: Trace | None = None,
        sequence: Sequence[Stage] = (),  # the trees that cost-complexity pruning chose from
    ) -> None:
        self.root = root
        self.attributes = tuple(attributes)
        self.target = target
        self.header = tuple(header)
        self.settings = dict(settings)
        if "title" in settings:
            self.settings["title"] = restore_title(settings["title"])
        self._notes = notes
        self.trace = trace
        self.sequence = tuple(sequence)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._notes)

    @property
    def has_engine_mismatch(self) -> bool:
        """Whether the fit used the plain engine because the fast one failed its verification."""
        return MISMATCH_NOTE in self._notes

    @property
    def language(self) -> str | None:
        """The `language` option of the fit, which is the default for the model's output."""
        return self.fit_arguments[1].language if self.fit_arguments else None

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.target.values

    @cached_property
    def size(self) -> Size:
        """The node and leaf counts summed over all trees, and the maximum depth."""
        node_count = 0
        split_count = 0
        empty_leaf_count = 0
        max_depth = 0
        for tree, _ in self.get_weighted_trees():
            node_count += 1
            for node, depth in iter_preorder(tree.root):
                if node.split:
                    node_count += node.split.branches
                    split_count += 1
                    empty_leaf_count += node.split.branches - len(node.children)
                    max_depth = max(max_depth, depth + 1)
        return Size(node_count, node_count - split_count, empty_leaf_count, max_depth)

    @abstractmethod
    def get_weighted_trees(self) -> Iterable[tuple[Model, float]]:
        """Return each tree with its estimator weight α."""

    @abstractmethod
    def route_rows(
        self, rows: Sequence[int], columns: Columns
    ) -> Iterable[tuple[RoutingResult, Sequence[int]]]:
        """Route `rows`; yield each routing result with the indices of the rows that have it."""

    @abstractmethod
    def route_named_row(self, row: Mapping[str, object]) -> RoutingResult:
        """Return the routing result of one `row`."""

    @abstractmethod
    def compute_probabilities(self, routing: RoutingResult) -> dict[int, float]:
        """Return the probability of each class index for `routing`."""

    @abstractmethod
    def predict_value(self, routing: RoutingResult) -> float:
        """Return the predicted numeric target for `routing`."""

    @abstractmethod
    def find_unmatched_columns(self, routing: RoutingResult) -> tuple[list[int], bool]:
        """Return the columns at which `routing` found no branch, and whether it reached no leaf."""

    def iter_splits(self) -> Iterator[tuple[Node, Split, float]]:
        """Yield each internal node with its split and the estimator weight of its tree."""
        for tree, weight in self.get_weighted_trees():
            yield from (
                (node, node.split, weight) for node, _ in iter_preorder(tree.root) if node.split
            )

    @cached_property
    def tested_columns(self) -> list[int]:
        """The sorted indices of the columns that some node tests."""
        return sorted({split.column for _, split, _ in self.iter_splits()})

    @property
    def importances(self) -> dict[str, float]:
        """Each attribute's fraction of the total decrease in entropy or squared error."""
        decreases = [0.0] * len(self.attributes)
        for node, split, weight in self.iter_splits():
            child_impurity = sum(child.impurity for child in node.children.values())
            decreases[split.column] += weight * max(0, node.impurity - child_impurity)
        total = sum(decreases) or 1
        return {
            attribute.name: decrease / total
            for attribute, decrease in zip(self.attributes, decreases)
        }

    def predict_columns[Prediction](
        self,
        columns: Mapping[str, Sequence[object]],
        row_count: int,
        convert: Callable[[RoutingResult], Prediction],
    ) -> list[Prediction]:
        """Return `convert(routing)` for each of the `row_count` rows in `columns`."""
        predictions: list[Any] = [None] * row_count
        for routing, row_indices in self.route_rows(range(row_count), self.encode_columns(columns)):
            prediction = convert(routing)
            for row_index in row_indices:
                predictions[row_index] = prediction
        return predictions

    def iter_predictions(
        self, rows: Sequence[int], columns: Columns
    ) -> Iterator[tuple[Any, bool, Sequence[int]]]:
        """Yield a prediction, whether no leaf was reached, and the indices of those `rows`.

        A prediction is a dict of class probabilities, or a number in regression.
        """
        predict = self.predict_value if self.target.numeric else self.compute_probabilities
        for routing, row_indices in self.route_rows(rows, columns):
            yield predict(routing), self.find_unmatched_columns(routing)[1], row_indices

    def encode_columns(self, columns: Mapping[str, Sequence[object]]) -> dict[int, list[Value]]:
        """Return the encoded cells of the tested `columns`, by column index."""
        encoded = {}
        for column in self.tested_columns:
            attribute = self.attributes[column]
            encoded[column] = attribute.encode_cells(columns[attribute.name])
        return encoded

    def match_columns(
        self, columns: Mapping[str, Sequence[object]], where: str, include_target: bool = False
    ) -> dict[str, Sequence[object]]:
        """Return the tested `columns` under the model's attribute names.

        The target is included if `include_target` is true. `where` names the input in errors.
        """
        names = [self.attributes[column_index].name for column_index in self.tested_columns]
        if include_target:
            names.append(self.target.name)
        cells = list(columns.values())
        column_indices = find_column_indices(names, list(columns), where, self.header)
        return {name: cells[column_index] for name, column_index in zip(names, column_indices)}

    def predict_target(self, routing: RoutingResult) -> Label:
        """Return the predicted class label or number for `routing`."""
        if self.target.numeric:
            return self.predict_value(routing)
        return self.classes[argmax_class(self.compute_probabilities(routing))]

    def compute_label_probabilities(self, routing: RoutingResult) -> dict[Label, float]:
        """Return the probability of every class label for `routing`."""
        probabilities = self.compute_probabilities(routing)
        return {label: probabilities.get(j, 0.0) for j, label in enumerate(self.classes)}
