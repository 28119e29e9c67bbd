"""The fast classification engine. It replaces the counting, and inherits the rules."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import compress

from minitree.core import multiway
from minitree.core.criterion import Criterion
from minitree.core.engine import BaseEngine, Engine, Weights
from minitree.core.method import Method
from minitree.core.node import ClassNode, Node, bottom_up
from minitree.core.split import Candidate, Cut, Histogram, Split
from minitree.core.table import Counts, Table, sum_counts
from minitree.criteria import c45, gini
from minitree.data.attribute import UNSEEN, Label, Value
from minitree.data.dataset import EncodedDataset
from minitree.fast.lazy_candidates import find_best_thresholds, supports_lazy_candidates
from minitree.fast.packed import PackedColumns
from minitree.fast.partial import (
    HistogramLike,
    ScoredSplit,
    TableShape,
    cast_to_candidate,
    create_tuple,
)
from minitree.fast.proxies import find_cut_keys
from minitree.fast.rows import (
    MAX_REPEAT_COUNT,
    PackedSums,
    RowGroups,
    count_classes,
    expand_weights,
    group_rows,
    partition_groups,
)
from minitree.fast.scores import SCORER_FACTORIES, CachedGainSelection, ScorerFactory, gini_gain
from minitree.fast.sweep import RankedColumn, Sweep
from minitree.fast.upper_bounds import (
    compute_gini_upper_bound,
    evaluate_bounded_columns,
    supports_upper_bounds,
)
from minitree.pruning.pessimistic import Pessimistic

PARTITION_CACHE_SIZE = 4_000_000  # machine words; the pruner recomputes any further partitions
GROUP_OVERHEAD = 30  # machine words per row group
SUBTRACTION_THRESHOLD = 40  # rows in the largest child, per row group in its siblings


class DatasetIndex:
    """The structures that are precomputed from a dataset. Folds and compared methods reuse them."""

    def __init__(self, data: EncodedDataset) -> None:
        self.data = data

    def is_valid_for(self, data: EncodedDataset) -> bool:
        """Return whether `data` is the indexed dataset, apart from held-out rows."""
        return data.target is self.data.target

    @cached_property
    def packed_columns(self) -> PackedColumns:
        return PackedColumns(self.data.columns)

    @cached_property
    def ranked_columns(self) -> dict[int, RankedColumn]:
        """The numeric columns, by column index."""
        return {
            column_index: RankedColumn(self.data, column_index)
            for column_index, attribute in enumerate(self.data.attributes)
            if attribute.numeric
        }

    @cached_property
    def packed_sums(self) -> PackedSums:
        """The sums of all the rows. A fold's root subtracts its held-out rows from them."""
        return self.packed_columns.get_sums(
            group_rows(self.data.rows, self.data.target.cells, None)
        )


class FastEngine(BaseEngine[RowGroups]):
    """The engine that stores a node's rows as `RowGroups`. `BaseEngine` documents its methods."""

    def __init__(self, plain: Engine, index: DatasetIndex, observed: bool) -> None:
        """Copy the settings of `plain`. With `observed`, build every candidate in full."""
        super().__init__(plain.data, plain.method, plain.codes)
        method = self.method
        attributes = self.data.attributes
        self._index = index
        self._packed = index.packed_columns
        self._has_numeric = any(attribute.numeric for attribute in attributes)
        # A fold may lack some of the index's categories, and then numbers the others differently.
        self._value_indices = [
            _map_value_indices(indexed.values, attribute.values)
            for indexed, attribute in zip(index.data.attributes, attributes)
        ]
        self._multiway_splits = [
            multiway.Multiway(column, len(attribute.values))
            for column, attribute in enumerate(attributes)
        ]
        self._table_shapes = [TableShape(split.branches) for split in self._multiway_splits]
        self._cache_capacity = PARTITION_CACHE_SIZE if type(method.prune) is Pessimistic else 0
        # The class indices, labels and codes of the most recent table.
        self._table_header: tuple[Sequence[int], Sequence[Label], Sequence[float]] = (), (), ()

        is_gini = method.criterion is gini
        self._allows_lazy = not observed and supports_lazy_candidates(method)
        self._uses_upper_bounds = not observed and is_gini and supports_upper_bounds(method)
        self._create_scorer = None if observed else _get_scorer_factory(method)
        if not observed and method.criterion is c45 and method.selection is c45:
            self.method = method._replace(selection=CachedGainSelection())
        if is_gini:
            self.score = gini_gain

    def create_rows(self, row_indices: Iterable[int], weights: Weights) -> RowGroups:
        """Return `row_indices` grouped by class and weight."""
        labels = self.data.target.cells
        rows = group_rows(row_indices, labels, weights)
        if any(weight % 1 or weight > MAX_REPEAT_COUNT for _, weight, _ in rows):
            # All weights become floats, so that a node size of type int implies unit weights.
            return RowGroups([(j, float(weight), indices) for j, weight, indices in rows])
        rows = expand_weights(rows)
        is_fold_root = row_indices is self.data.rows and self.data.held_out_rows
        if is_fold_root and not weights and self._packed.byte_ranges:
            held_out_rows = group_rows(self.data.held_out_rows, labels, None)
            rows.subtraction = self._index.packed_sums, [held_out_rows]
        return rows

    def get_row_weights(self, rows: RowGroups) -> dict[int, float]:
        """Return the total weight of each of `rows`, which may be repeated, by row index."""
        # Treating each row as a class makes the class counts the row weights.
        return count_classes((row, weight, [row]) for _, weight, indices in rows for row in indices)

    def create_node(self, rows: RowGroups) -> Node:
        """Return a leaf with the class counts of `rows`."""
        if len(rows) == 1:  # a pure leaf, the most common node
            j, weight, row_indices = rows[0]
            return ClassNode({j: weight * len(row_indices)})
        rows.class_counts = rows.class_counts or count_classes(rows)
        return ClassNode(rows.class_counts)

    def compute_histogram(self, rows: RowGroups, node: Node, column: int) -> Histogram:
        """Return the histogram of `rows` for a `column` that is not packed."""
        cells = self.data.columns[column].cells
        positions = {j: position for position, j in enumerate(node.counts)}
        counts_by_value: dict[Value, list[float]] = defaultdict(lambda: [0] * len(positions))
        for j, weight, row_indices in rows:
            position = positions[j]
            for row in row_indices:
                counts_by_value[cells[row]][position] += weight
        missing = tuple(counts_by_value.pop(None, ())) or None
        values = sorted([value for value in counts_by_value if value is not None])
        counts = tuple([tuple(counts_by_value[value]) for value in values])
        return Histogram(column, values, counts, sum_counts(counts), missing, tuple(positions))

    def find_best_splits(
        self, rows: RowGroups, node: Node, columns: Sequence[int]
    ) -> list[Candidate]:
        """Return the best split of each of `columns`, omitting some that cannot win.

        The cases are inlined in one loop, because it runs for every column at every node.
        """
        n = node.size
        classes = tuple(node.counts)
        class_sizes = tuple(node.counts.values())
        splitter = self.method.splits
        is_sampled = len(columns) < len(self._multiway_splits)
        if rows.active_columns is None or is_sampled:
            columns = list(columns)
        else:
            columns = rows.active_columns

        byte_ranges = self._packed.byte_ranges
        mask, all_counts = self._packed.count_values(rows, classes, n) if byte_ranges else (b"", ())
        scorer = None
        if self._create_scorer and byte_ranges and type(n) is int:
            scorer = self._create_scorer(self, classes, class_sizes, n)
        thresholds = {}
        if self._has_numeric:
            thresholds = find_best_thresholds(
                rows, node, columns, self._index.ranked_columns, self, self._allows_lazy
            )

        candidates = []
        active_columns = []
        deferred: dict[int, Histogram] = {}  # evaluated only if their upper bounds can win
        candidate: Candidate | None
        for column in columns:
            if byte_range := byte_ranges.get(column):
                start, stop, has_missing_byte = byte_range
                value_count = mask.count(1, start, stop)
                has_missing = has_missing_byte and mask[stop]
                if value_count < 2 and not has_missing:
                    continue
                offset = mask.count(1, 0, start)
                counts = all_counts[offset : offset + value_count]
                known = sum_counts(counts) if has_missing else class_sizes
                missing = all_counts[offset + value_count] if has_missing else None
                if scorer and not has_missing:
                    branch_sizes = list(map(sum, counts))
                    if not self.satisfies_min_leaf(branch_sizes):
                        continue  # the split is also disallowed in every descendant
                    shape = self._table_shapes[column]
                    score, gain = scorer(counts, branch_sizes, shape[0])
                    fields = self._multiway_splits[column], shape, column, score, gain
                    candidate = cast_to_candidate(create_tuple(ScoredSplit, fields))
                elif splitter is multiway:  # it does not read the histogram's values
                    histogram = create_tuple(
                        Histogram, (column, (), counts, known, missing, classes)
                    )
                    candidate = self.evaluate_split(
                        self._multiway_splits[column], histogram, counts
                    )
                    if not candidate:
                        continue
                else:
                    values = tuple(compress(self._value_indices[column], mask[start:stop]))
                    histogram = create_tuple(
                        Histogram, (column, values, counts, known, missing, classes)
                    )
                    if self._uses_upper_bounds and counts:
                        deferred[column] = histogram
                        candidate = None
                    else:
                        candidate = splitter.find_best_split(histogram, self)
            elif column in thresholds:
                candidate = thresholds[column]
            elif self.data.attributes[column].numeric:
                continue
            else:
                histogram = self.compute_histogram(rows, node, column)
                if len(histogram.values) < 2 and not histogram.missing:
                    continue
                candidate = splitter.find_best_split(histogram, self)
            active_columns.append(column)
            if candidate:
                candidates.append(candidate)
        rows.active_columns = active_columns
        return (
            self._evaluate_deferred_columns(deferred, candidates, columns)
            if deferred
            else candidates
        )

    def build_table(
        self,
        histogram: Histogram,
        counts: Sequence[Counts],
        r: int,
        missing: float = 0,
        tried: int = 1,
    ) -> Table:
        """Return the table of `counts`, reusing the class sizes in `histogram` if none is zero."""
        class_sizes = histogram.known
        if 0 in class_sizes:
            return super().build_table(histogram, counts, r, missing, tried)
        m = len(self.classes)
        classes, labels, codes = self._table_header
        if classes is not histogram.classes:
            classes = histogram.classes
            all_codes = self.codes or range(m)
            labels = tuple([self.classes[j] for j in classes])
            codes = tuple([all_codes[j] for j in classes])
            self._table_header = classes, labels, codes
        is_subset = tried > 1 and self.data.attributes[histogram.column].values
        thresholds = 1 if is_subset else tried
        subsets = tried if is_subset else 1
        return Table(
            counts, codes, r, m, missing, thresholds, labels, subsets, _class_sizes=class_sizes
        )

    def find_candidate_cuts(
        self, histogram: HistogramLike, min_side_size: float, criterion: Criterion
    ) -> tuple[list[Cut], int] | None:
        """Return the cuts that may win and the count of all cuts, if `histogram` is a sweep."""
        if not isinstance(histogram, Sweep):
            return None
        keys, cut_count = find_cut_keys(
            histogram, min_side_size, self.method.tie, criterion, self.codes
        )
        return histogram.build_cuts(keys), cut_count

    def partition_rows(self, rows: RowGroups, split: Split) -> dict[int, RowGroups]:
        """Return `rows` by the branch of `split`, passing the node's cached state down."""
        if rows.cached_partition and rows.cached_partition[0] is split:
            return rows.cached_partition[1]
        branches = super().partition_rows(rows, split)
        for branch_rows in branches.values():
            if len(branch_rows) > 1:
                branch_rows.active_columns = rows.active_columns
        if rows.packed_sums:
            self._schedule_subtraction(rows.packed_sums, list(branches.values()))
            rows.packed_sums = None
        if self._cache_capacity > 0:
            self._cache_capacity -= sum([GROUP_OVERHEAD + len(indices) for _, _, indices in rows])
            rows.cached_partition = split, branches
        return branches

    def group_rows_by_branch(self, rows: RowGroups, split: Split) -> dict[int | None, RowGroups]:
        """Return `rows` by the branch of `split`, with the key None for missing values."""
        cells = self.data.columns[split.column].cells
        return partition_groups(rows, self._packed.compact_cells.get(id(cells), cells), split)

    def merge_missing_rows(
        self, rows: RowGroups, missing_rows: RowGroups, fraction: float
    ) -> RowGroups:
        """Return `rows` together with `missing_rows`, whose weights are scaled by `fraction`."""
        scaled_rows = [(j, weight * fraction, indices) for j, weight, indices in missing_rows]
        return RowGroups(sorted(rows + scaled_rows, key=lambda group: group[0]))

    def route_to_leaves(self, subtree: Node, rows: RowGroups) -> list[Node]:
        """Return the leaves that `subtree` would have with `rows`; none if a row has no branch.

        The subtree's leaves already count its rows, so only its siblings' rows are routed, unless
        a tested column has missing values.
        """
        if rows.cached_partition:
            split, branches = rows.cached_partition
            siblings = [
                branch_rows
                for branch_rows in branches.values()
                if branch_rows.class_counts is not subtree.counts
            ]
            nodes = list(bottom_up(subtree))
            tested_columns = {split.column} | {node.split.column for node in nodes if node.split}
            if len(siblings) < len(branches) and not any(map(self._has_missing, tested_columns)):
                sibling_rows = RowGroups([group for sibling in siblings for group in sibling])
                return self._add_rows_to_leaves(subtree, nodes, sibling_rows)
        cache_capacity = self._cache_capacity
        self._cache_capacity = 0  # these partitions are temporary
        leaves = super().route_to_leaves(subtree, rows)
        self._cache_capacity = cache_capacity
        return leaves

    def _add_rows_to_leaves(self, subtree: Node, nodes: list[Node], rows: RowGroups) -> list[Node]:
        """Return the leaves among the `nodes` of `subtree`, copied where they gain `rows`."""
        changed_leaves: list[Node] = []
        unchanged_leaves = {node: node for node in nodes if not node.split}
        stack: list[tuple[Node | None, RowGroups]] = [(subtree, rows)]
        while stack:
            node, node_rows = stack.pop()
            if node and node.split:
                branches = self.group_rows_by_branch(node_rows, node.split)
                if UNSEEN in branches:
                    return []
                for branch, branch_rows in branches.items():
                    assert branch is not None
                    stack.append((node.children.get(branch), branch_rows))
            else:
                counts = dict(unchanged_leaves.pop(node).counts) if node else {}
                for j, weight, row_indices in node_rows:
                    counts[j] = counts.get(j, 0) + weight * len(row_indices)
                changed_leaves.append(ClassNode(counts))
        return [*changed_leaves, *unchanged_leaves]

    def _evaluate_deferred_columns(
        self,
        histograms: dict[int, Histogram],
        candidates: list[Candidate],
        tie_order: Sequence[int],
    ) -> list[Candidate]:
        """Return `candidates` with the best split of each of `histograms` that may win."""
        upper_bounds = {
            column: compute_gini_upper_bound(histogram.counts, histogram.known)
            for column, histogram in histograms.items()
        }
        return evaluate_bounded_columns(
            upper_bounds,
            lambda column: self.method.splits.find_best_split(histograms[column], self),
            candidates,
            self.method,
            tie_order,
        )

    def _schedule_subtraction(self, parent_sums: PackedSums, children: list[RowGroups]) -> None:
        """Let the largest of `children` be counted as `parent_sums` minus its siblings' sums."""
        sizes = [self.create_node(child).size for child in children]
        if all(type(size) is int for size in sizes):
            largest = children.pop(sizes.index(max(sizes)))
            if max(sizes) > SUBTRACTION_THRESHOLD * sum(map(len, children)):
                largest.subtraction = parent_sums, children

    def _has_missing(self, column: int) -> bool:
        """Return whether `column` has missing values."""
        byte_range = self._packed.byte_ranges.get(column)
        return byte_range[2] if byte_range else self.data.has_missing_values(column)


@contextmanager
def pause_garbage_collector() -> Iterator[None]:
    """Disable the cyclic garbage collector, which would rescan the acyclic rows and nodes."""
    if not gc.isenabled():  # another thread may have disabled it, and may enable it at any time
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _get_scorer_factory(method: Method) -> ScorerFactory | None:
    """Return the factory of table-free multiway scorers for `method`, if it has one."""
    if method.missing == "value" or method.splits is not multiway:
        return None
    default_selection = c45 if method.criterion is c45 else None
    return SCORER_FACTORIES.get(method.criterion) if method.selection is default_selection else None


def _map_value_indices(source: Sequence[object], target: Sequence[object]) -> Sequence[int | None]:
    """Return the index in `target` of each value in `source`, or None if it is absent."""
    if len(source) == len(target):
        return range(len(target))
    indices = {value: index for index, value in enumerate(target)}
    return list(map(indices.get, source))
