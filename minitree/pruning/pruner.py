"""The contract of a pruner, and the context that it receives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from minitree.core.engine import Engine, Rows
from minitree.core.method import Method
from minitree.core.node import LeafWeights, Node
from minitree.data.attribute import Value
from minitree.data.dataset import EncodedDataset
from minitree.data.folds import InnerFolds
from minitree.document.steps import Verdict
from minitree.i18n.message import Message
from minitree.pruning.weakest_link import Stage

# Takes a root, row indices and cells by column index. Returns groups of row indices, each with
# the leaf weights that its rows have in common.
type Router = Callable[
    [Node, Sequence[int], Mapping[int, Sequence[Value]]],
    Iterable[tuple[LeafWeights, Sequence[int]]],
]


class Context(NamedTuple):
    """The data and the services that a pruner receives along with the tree."""

    method: Method
    data: EncodedDataset  # with the weights that the tree was grown with
    rows: Rows  # the rows that the tree was grown on
    engine: Engine  # counts and partitions rows
    grow: Callable[[Sequence[int]], Node]  # grows another tree from row indices of `data`
    grow_each: Callable[[list[list[int]]], Iterable[Node]]  # grows several, possibly in parallel
    folds: InnerFolds  # folds(k) returns the row indices that each of k folds holds out
    route: Router  # routes rows to the leaves of a tree
    validation: EncodedDataset | None  # rows that the tree was not grown on
    report: Callable[[Verdict], None] | None  # records a verdict, if a worked solution is requested


class Pruner:
    """Base class of the pruners. A built-in one is a frozen dataclass of its settings."""

    NAME: str  # the value of the `prune` option
    ORDER = ""  # the traversal order, for a worked solution
    LEGEND = ""  # the definitions of its symbols, for a worked solution
    NEEDS_CLASSES = False  # whether it is limited to classification trees
    NEEDS_VALIDATION = False  # without validation rows, a third of the rows are held out

    def prune(self, root: Node, context: Context) -> Sequence[Stage] | None:
        """Prune the tree under `root` in place, and return the trees it was chosen from, if any."""
        raise NotImplementedError

    @property
    def uses_held_out_rows(self) -> bool:
        """Whether the pruner may use folds or validation rows."""
        return self.NEEDS_VALIDATION

    def is_always_pruned(self, node: Node, root: Node) -> bool:
        """Return whether every subtree of `node` would be pruned, so that none need be grown."""
        return False

    def __repr__(self) -> str:
        return f"<{self.describe_method(validated=False)}>"

    def get_title(self) -> str:
        """Return the pruner's name as it is written in a sentence."""
        return Message(t"{self.NAME} pruning")

    def describe_method(self, validated: bool) -> str:
        """Return the pruner's description in a report. `validated` means with validation rows."""
        title = self.get_title()
        if not self.NEEDS_VALIDATION:
            return title
        if validated:
            return Message(t"{title} on the validation rows")
        return Message(t"{title} on a third of the rows, held out")

    def get_legend(self, numeric: bool) -> str:
        """Return the definitions of the pruner's symbols, for a regression tree if `numeric`."""
        return self.LEGEND

    def explain_root_only_tree(self, root: Node) -> str:
        """Return the reason why pruning reduced the tree to `root` alone."""
        return Message(t"{self.get_title()} removed every split")
