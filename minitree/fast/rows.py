"""Group a node's rows by class and weight, partition them, and route batches through a tree."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter

from minitree.core.engine import Weights
from minitree.core.multiway import Multiway
from minitree.core.node import LeafWeights, Node, route_row
from minitree.core.split import Split
from minitree.data.attribute import Value
from minitree.splitters.threshold import Threshold

type RowGroup = tuple[int, float, list[int]]  # a class index, a weight, and the row indices
type PackedSums = dict[int, int]  # by class index; see `packed.py`
type Cells = Sequence[int | None]  # a categorical column; a `Threshold` also accepts floats

MAX_REPEAT_COUNT = 12  # a bootstrap sample almost never draws a row more often


class RowGroups(list[RowGroup]):
    """The rows at a node. A group's count is multiplied by its weight once, not once per row."""

    class_counts: dict[int, float] | None = None
    active_columns: list[int] | None = None  # the columns that may still split the rows
    cached_partition: tuple[Split, dict[int, RowGroups]] | None = None  # for subtree raising
    packed_sums: PackedSums | None = None
    subtraction: tuple[PackedSums, list[RowGroups]] | None = None  # the parent's sums, and siblings


def group_rows(row_indices: Iterable[int], labels: Sequence[int], weights: Weights) -> RowGroups:
    """Return `row_indices` grouped by their `labels` and `weights`, in class order."""
    if weights:
        groups: dict[tuple[int, float], list[int]] = defaultdict(list)
        for row in row_indices:
            groups[labels[row], weights[row]].append(row)
        return RowGroups([(j, weight, groups[j, weight]) for j, weight in sorted(groups)])
    rows_by_class: dict[int, list[int]] = defaultdict(list)
    for row in row_indices:
        rows_by_class[labels[row]].append(row)
    return RowGroups([(j, 1, rows_by_class[j]) for j in sorted(rows_by_class)])


def expand_weights(rows: RowGroups) -> RowGroups:
    """Return `rows` with each integer weight replaced by repetition, which is faster to count."""
    rows_by_class: dict[int, list[int]] = defaultdict(list)
    for j, weight, row_indices in rows:
        rows_by_class[j] += row_indices * int(weight)
    return RowGroups([(j, 1, row_indices) for j, row_indices in rows_by_class.items()])


def create_item_getter[T](indices: Collection[int]) -> Callable[[Sequence[T]], Sequence[T]]:
    """Return an `itemgetter` for `indices` that returns a sequence even for fewer than two."""
    if len(indices) > 1:
        return itemgetter(*indices)
    return lambda items: [items[index] for index in indices]


def count_classes(rows: Iterable[RowGroup]) -> dict[int, float]:
    """Return the total weight of `rows` by class index."""
    counts: dict[int, float] = {}
    for j, weight, row_indices in rows:
        if j in counts:
            counts[j] += weight * len(row_indices)
        else:
            counts[j] = weight * len(row_indices)
    return counts


def partition_groups(
    rows: Iterable[RowGroup], cells: Cells, split: Split
) -> dict[int | None, RowGroups]:
    """Return `rows` by the branch of `split`, with the key None for missing values.

    `split.branch` is inlined for multiway and threshold splits, which saves a call per row.
    """
    branches: dict[int | None, RowGroups] = defaultdict(RowGroups)
    if type(split) is Multiway:
        for group in rows:
            j, weight, row_indices = group
            if len(row_indices) == 1:  # the most common case deep in a tree
                branches[cells[row_indices[0]]].append(group)
                continue
            rows_by_value: dict[int | None, list[int]] = defaultdict(list)
            for row in row_indices:
                rows_by_value[cells[row]].append(row)
            for branch, branch_rows in rows_by_value.items():
                branches[branch].append((j, weight, branch_rows))
    else:
        for j, weight, row_indices in rows:
            for branch, branch_rows in partition_indices(row_indices, cells, split).items():
                branches[branch].append((j, weight, branch_rows))
    if split.missing_branch is not None and None in branches:
        branches[split.missing_branch] = branches.pop(None)
    return branches


def partition_indices(
    row_indices: Iterable[int], cells: Sequence[Value], split: Split
) -> dict[int | None, list[int]]:
    """Return `row_indices` by the branch of `split`, with the key None for missing values."""
    branches: dict[int | None, list[int]] = defaultdict(list)
    if type(split) is Threshold:
        threshold = split.threshold
        left_rows = []
        right_rows = []
        for row in row_indices:
            value = cells[row]
            if value is None:
                branches[None].append(row)
            elif value > threshold:
                right_rows.append(row)
            else:
                left_rows.append(row)
        if left_rows:
            branches[0] = left_rows
        if right_rows:
            branches[1] = right_rows
        return branches
    rows_by_value: dict[Value, list[int]] = defaultdict(list)
    for row in row_indices:
        rows_by_value[cells[row]].append(row)
    if type(split) is Multiway:
        return rows_by_value  # type: ignore[return-value]  # a category's index is its branch
    for value, value_rows in rows_by_value.items():
        branches[None if value is None else split.branch(value)] += value_rows
    return branches


def route_rows(
    root: Node, row_indices: Sequence[int], columns: Mapping[int, Sequence[Value]]
) -> Iterator[tuple[LeafWeights, Sequence[int]]]:
    """Yield each batch of `row_indices` after the leaf weights that its rows get from `root`.

    A row with a missing value in a tested column is routed individually from that node.
    """
    stack = [(root, row_indices)]
    while stack:
        node, node_rows = stack.pop()
        if not node.split:
            yield ((node, 1.0),), node_rows
            continue
        cells = columns[node.split.column]
        for branch, branch_rows in partition_indices(node_rows, cells, node.split).items():
            if branch is None:
                for row in branch_rows:
                    yield route_row(node, _RowView(columns, row)), [row]
            elif branch in node.children:
                stack.append((node.children[branch], branch_rows))
            else:
                yield ((node, 1.0),), branch_rows


class _RowView:
    """One row of column-major data, indexed by column."""

    def __init__(self, columns: Mapping[int, Sequence[Value]], row_index: int) -> None:
        self._columns = columns
        self._row_index = row_index

    def __getitem__(self, column_index: int) -> Value:
        return self._columns[column_index][self._row_index]
