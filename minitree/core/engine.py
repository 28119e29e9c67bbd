"""The engine, which counts the rows at a node, scores their splits and partitions them.

`BaseEngine` holds the splitting rules, and `Engine` adds the simplest way to count. Together they
define the result: the fast engine replaces only the counting, and must build the same trees.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

from minitree.core.criterion import Criterion
from minitree.core.method import Method, ScoreFunction
from minitree.core.node import ClassNode, Node
from minitree.core.split import Candidate, Cut, Histogram, Split
from minitree.core.table import Counts, Table, add_counts, sum_counts
from minitree.data.attribute import UNSEEN, Label, Value
from minitree.data.dataset import EncodedDataset

type Rows = dict[int, float]  # the weight of each row at a node, by row index
type Weights = Sequence[float] | None  # by row index; None if every weight is 1

# Fractional weights that should sum to an integer may fall below it by this rounding error.
WEIGHT_TOLERANCE = 1e-6


class ColumnSampler(Protocol):
    """An object that limits each node to a random subset of the columns."""

    def find_candidates[R](self, engine: BaseEngine[R], rows: R, node: Node) -> list[Candidate]:
        """Return the best split of `rows` on each column that is sampled for `node`."""


class BaseEngine[R](ABC):
    """The splitting rules, for any representation `R` of a node's rows."""

    def __init__(
        self, data: EncodedDataset, method: Method, codes: Sequence[float] | None = None
    ) -> None:
        self.data = data
        self.method = method
        self.codes = codes  # c_j by class index, if the criterion uses class codes
        self.classes: Sequence[Label] = data.target.attribute.values
        self.score: ScoreFunction = method.criterion.score
        # the minimum weight of a branch
        self.min_branch_weight = method.min_leaf * (1 - WEIGHT_TOLERANCE)

        # `training/restrictions.py` sets these three for ensembles, `max_features` and `cp`.
        # the earlier column wins a tie
        self.column_indices: Sequence[int] = range(len(data.columns))
        self.column_sampler: ColumnSampler | None = None
        self.root: Node | None = None

    def is_always_pruned(self, node: Node) -> bool:
        """Return whether the pruner would remove any subtree of `node`."""
        return self.root is not None and self.method.prune.is_always_pruned(node, self.root)

    def find_candidates(self, rows: R, node: Node) -> list[Candidate]:
        """Return the best split of `rows` on each column that may split `node`."""
        if node.size < 2 * self.min_branch_weight:
            return []
        if self.column_sampler:
            return self.column_sampler.find_candidates(self, rows, node)
        return self.find_best_splits(rows, node, self.column_indices)

    def evaluate_split(
        self, split: Split, histogram: Histogram, counts: Sequence[Counts], tried: int = 1
    ) -> Candidate | None:
        """Return `split` with its table and score, or None if too few branches are large enough.

        `counts` has an entry for each branch, and `histogram` describes the split's column.
        `tried` is the number of splits that `split` was selected from.
        """
        if self.method.missing == "value":
            split, histogram, counts = self._add_missing_branch(split, histogram, counts)
        if len(counts) < 2:
            return None
        missing_weight = self.sum_weights(histogram.missing) if histogram.missing else 0
        table = self.build_table(histogram, counts, split.branches, missing_weight, tried)
        if not self.satisfies_min_leaf(table.branch_sizes):
            return None
        # As in C4.5, the score is scaled by the fraction of rows that have a value.
        return Candidate(split, table, self.score(table) * table.known)

    def _add_missing_branch(
        self, split: Split, histogram: Histogram, counts: Sequence[Counts]
    ) -> tuple[Split, Histogram, Sequence[Counts]]:
        """Return `split`, `histogram` and `counts` with an extra branch for missing values."""
        r = split.branches
        branch_count = r + 1 if self.data.has_missing_values(split.column) else r
        split = split._replace(missing_branch=r, branches=branch_count)
        if histogram.missing:
            counts = (*counts, histogram.missing)
            all_counts = add_counts(histogram.known, histogram.missing)
            histogram = Histogram(histogram.column, (), (), all_counts, None, histogram.classes)
        return split, histogram, counts

    def satisfies_min_leaf(self, branch_sizes: Iterable[float]) -> bool:
        """Return whether at least two of `branch_sizes` reach `min_leaf`.

        A multiway split that fails this test at a node also fails it at every descendant.
        """
        return sorted(branch_sizes)[-2] >= self.min_branch_weight

    def partition_rows(self, rows: R, split: Split) -> dict[int, R]:
        """Return `rows` divided among the non-empty branches of `split`, in branch order.

        These are the subsets S_i of ANOVA §2.2, and TD_Vi of CCPDT Algorithm 1, line 8. As in
        C4.5, a row with a missing value goes to every branch, weighted by the branch's size.
        """
        groups = self.group_rows_by_branch(rows, split)
        rows_by_branch = {branch: group for branch, group in groups.items() if branch is not None}
        if missing_rows := groups.get(None):
            sizes = {
                branch: self.create_node(group).size for branch, group in rows_by_branch.items()
            }
            known_weight = sum(sizes.values())
            for branch, size in sizes.items():
                fraction = size / known_weight
                rows_by_branch[branch] = self.merge_missing_rows(
                    rows_by_branch[branch], missing_rows, fraction
                )
        return dict(sorted(rows_by_branch.items()))

    def route_to_leaves(self, subtree: Node, rows: R) -> list[Node]:
        """Return the leaves that `subtree` would have with `rows` as its training rows.

        The list is empty if some row has a value for which a split has no branch.
        """
        leaves: list[Node] = []
        stack: list[tuple[Node | None, R]] = [(subtree, rows)]
        while stack:
            node, rows = stack.pop()
            if not node or not node.split:
                leaves.append(self.create_node(rows))
                continue
            rows_by_branch = self.partition_rows(rows, node.split)
            if UNSEEN in rows_by_branch:
                return []
            for branch, branch_rows in rows_by_branch.items():
                stack.append((node.children.get(branch), branch_rows))
        return leaves

    def sum_weights(self, counts: Counts) -> float:
        """Return the total weight of the rows in `counts`."""
        return sum(counts)

    def build_table(
        self,
        histogram: Histogram,
        counts: Sequence[Counts],
        r: int,
        missing: float = 0,
        tried: int = 1,
    ) -> Table:
        """Return the table of a split with `r` branches, whose non-empty ones have `counts`.

        `missing` is the weight of the rows with no value, and `tried` the number of splits tried.
        """
        codes = [self.codes[j] if self.codes else j for j in histogram.classes]
        classes = [self.classes[j] for j in histogram.classes]
        thresholds, subsets = self._count_tried_splits(histogram.column, tried)
        return Table(counts, codes, r, len(self.classes), missing, thresholds, classes, subsets)

    def _count_tried_splits(self, column_index: int, tried: int) -> tuple[int, int]:
        """Return `tried` as (thresholds, subsets), by the type of the column at `column_index`."""
        is_numeric = self.data.columns[column_index].attribute.numeric
        return (tried, 1) if is_numeric else (1, tried)

    def find_candidate_cuts(
        self, histogram: Histogram, min_side_size: float, criterion: Criterion
    ) -> tuple[list[Cut], int] | None:
        """Return None to have every cut scored. The fast engine returns the cuts that may win."""
        return None

    @abstractmethod
    def create_rows(self, row_indices: Iterable[int], weights: Weights, /) -> R:
        """Return the rows at `row_indices`, with their `weights`, in this engine's format."""

    @abstractmethod
    def get_row_weights(self, rows: R) -> dict[int, float]:
        """Return the weight of each of `rows`, by row index."""

    @abstractmethod
    def create_node(self, rows: R) -> Node:
        """Return a leaf that summarizes `rows`."""

    @abstractmethod
    def compute_histogram(self, rows: R, node: Node, column_index: int, /) -> Histogram:
        """Return the counts of `rows` for each value of the column at `column_index`."""

    @abstractmethod
    def find_best_splits(
        self, rows: R, node: Node, column_indices: Sequence[int], /
    ) -> list[Candidate]:
        """Return the best split of `rows` on each of `column_indices` that has a valid split."""

    @abstractmethod
    def group_rows_by_branch(self, rows: R, split: Split) -> dict[int | None, R]:
        """Return `rows` by branch of `split`. Rows with a missing value have the key None."""

    @abstractmethod
    def merge_missing_rows(self, rows: R, missing_rows: R, fraction: float, /) -> R:
        """Return `rows` together with `missing_rows`, whose weights are scaled by `fraction`."""


class Engine(BaseEngine[Rows]):
    """The plain engine, which keeps a node's rows in a dict."""

    def find_best_splits(
        self, rows: Rows, node: Node, column_indices: Sequence[int]
    ) -> list[Candidate]:
        """Return the best split of `rows` on each of `column_indices` that has a valid split."""
        candidates = []
        # CCPDT Algorithm 2, line 2, and the loop over attributes in ANOVA §3.2.
        for column_index in column_indices:
            splitter = self.method.get_splitter(self.data.attributes[column_index])
            histogram = self.compute_histogram(rows, node, column_index)
            if candidate := splitter.find_best_split(histogram, self):
                candidates.append(candidate)
        return candidates

    def compute_histogram(self, rows: Rows, node: Node, column_index: int) -> Histogram:
        """Return the counts of `rows` for each value of the column at `column_index`.

        These are n_ij of ANOVA §2.2 and §3.1, s_ij of the contribution-factor paper, and
        |T_x,y| of CCPDT Algorithm 2, line 7.
        """
        cells = self.data.columns[column_index].cells
        rows_by_value: dict[Value, Rows] = defaultdict(dict)
        for row_index, weight in rows.items():
            rows_by_value[cells[row_index]][row_index] = weight
        missing_rows = rows_by_value.pop(None, None)
        missing_counts = self.compute_counts(missing_rows, node) if missing_rows else None
        values = sorted(value for value in rows_by_value if value is not None)
        counts = [self.compute_counts(rows_by_value[value], node) for value in values]
        class_indices = range(len(self.classes))
        return Histogram(
            column_index, values, counts, sum_counts(counts), missing_counts, class_indices
        )

    def compute_counts(self, rows: Rows, node: Node | None = None) -> Counts:
        """Return the weight of `rows` by class. Only the regression engine reads `node`."""
        counts: list[float] = [0] * len(self.classes)
        for row_index, weight in rows.items():
            counts[self.data.target.cells[row_index]] += weight
        return tuple(counts)

    def create_node(self, rows: Rows) -> Node:
        return ClassNode({j: n_j for j, n_j in enumerate(self.compute_counts(rows)) if n_j})

    def create_rows(self, row_indices: Iterable[int], weights: Weights) -> Rows:
        return {row_index: weights[row_index] if weights else 1 for row_index in row_indices}

    def get_row_weights(self, rows: Rows) -> dict[int, float]:
        return dict(rows)

    def group_rows_by_branch(self, rows: Rows, split: Split) -> dict[int | None, Rows]:
        cells = self.data.columns[split.column].cells
        rows_by_branch: dict[int | None, Rows] = defaultdict(dict)
        for row_index, weight in rows.items():
            rows_by_branch[split.branch(cells[row_index])][row_index] = weight
        return rows_by_branch

    def merge_missing_rows(self, rows: Rows, missing_rows: Rows, fraction: float) -> Rows:
        return rows | {row_index: weight * fraction for row_index, weight in missing_rows.items()}
