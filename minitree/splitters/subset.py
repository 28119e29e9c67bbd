"""CART's split of a categorical column into two sets of values. Breiman and others, 1984.

k values have 2^(k−1) − 1 partitions into two sets. Up to `MAX_EXHAUSTIVE_VALUES`, the best of them
all is found.

The sorting shortcut tries only k − 1: it sorts the values by their proportion of one class, or by
their mean, and cuts between adjacent values. That finds the best partition if the score is convex
and depends on one number for each value (docs/derivations/cart.md). Where it is not exact and there
are too many values, it is our heuristic: one order for each of the largest classes.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from minitree.core.criterion import is_convex
from minitree.core.method import SplitEvaluator
from minitree.core.node import Node
from minitree.core.split import Candidate, Histogram
from minitree.core.table import Counts, add_counts, sum_counts
from minitree.core.ties import are_tied
from minitree.criteria import anova1, anova2
from minitree.data.attribute import UNSEEN, Attribute, Value
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError, Parameter, make_unknown_name_error
from minitree.i18n.message import Message
from minitree.splitters.sides import get_min_side_size, iter_side_counts

NAME = "subset"

MAX_UNSORTED_VALUES = 3  # up to this many values, sorting saves no work
MAX_EXHAUSTIVE_VALUES = 12
MAX_SORT_ORDERS = 8  # of the heuristic
MAX_PRINTED_VALUES = 30  # a larger set is abridged
ABRIDGED_VALUE_COUNT = 8  # the values that an abridged set still lists


class Partition(NamedTuple):
    """A partition of a histogram's values into two sets."""

    value_indices: Sequence[int]  # into the histogram; the first `left_size` form the left set
    left_size: int
    sides: tuple[Counts, Counts]

    def get_value_sets(self, histogram: Histogram) -> list[frozenset[int]]:
        """Return the left and the right set of the values in `histogram`."""
        left = frozenset([histogram.values[i] for i in self.value_indices[: self.left_size]])
        return [left, frozenset(histogram.values) - left]


def find_best_split(histogram: Histogram, engine: SplitEvaluator) -> Candidate | None:
    """Return the best allowed split of the values in `histogram` into two sets, if any."""
    k = len(histogram.values)
    partition_count = _count_partitions(histogram, engine)
    if k <= MAX_UNSORTED_VALUES or is_ordered(histogram, engine):
        partitions = iter_all_partitions(histogram, engine)
        return select_best_partition(partitions, histogram, engine, partition_count)

    key_lists, is_exact = _compute_sort_keys(histogram, engine)
    if is_exact:
        partitions = _iter_sorted_partitions(key_lists[0], histogram, engine, skip_ties=True)
        winner = _find_top_partition(list(partitions), histogram, engine)
        if winner and _is_allowed(winner, get_min_side_size(histogram, engine), engine):
            return evaluate_partition(winner, histogram, engine, partition_count)
        # Otherwise the best allowed partition need not follow the order.
    if k <= MAX_EXHAUSTIVE_VALUES:
        partitions = iter_all_partitions(histogram, engine)
    else:
        partitions = (
            partition
            for keys in key_lists
            for partition in _iter_sorted_partitions(keys, histogram, engine, not is_exact)
        )
    return select_best_partition(partitions, histogram, engine, partition_count)


def enumerate_splits(histogram: Histogram, engine: SplitEvaluator) -> Iterator[Candidate | None]:
    """Yield a candidate for each partition of `histogram`, unless there are too many to list."""
    if len(histogram.values) <= MAX_EXHAUSTIVE_VALUES or is_ordered(histogram, engine):
        partition_count = _count_partitions(histogram, engine)
        for partition in iter_all_partitions(histogram, engine):
            yield evaluate_partition(partition, histogram, engine, partition_count)


def is_ordered(histogram: Histogram, engine: SplitEvaluator) -> bool:
    """Return whether the attribute of `histogram` is ordered."""
    return engine.data.attributes[histogram.column].ordered


def iter_all_partitions(histogram: Histogram, engine: SplitEvaluator) -> Iterator[Partition]:
    """Yield each partition of `histogram`. An ordered column is cut between adjacent values."""
    value_indices = range(len(histogram.values))
    if is_ordered(histogram, engine):
        if value_indices:
            yield from _iter_prefix_partitions(value_indices[1:], value_indices, histogram)
        return
    # Every subset with its counts. In this order, the complement of the i-th is the i-th last.
    subsets: list[tuple[tuple[int, ...], Counts]] = [((), (0,) * len(histogram.known))]
    for index, counts in enumerate(histogram.counts):
        subsets += [((*members, index), add_counts(sums, counts)) for members, sums in subsets]
    for (members, left), (_, right) in zip(subsets[1:-1:2], subsets[-2::-2]):
        yield Partition(members, len(members), (left, right))


def select_best_partition(
    partitions: Iterable[Partition],
    histogram: Histogram,
    engine: SplitEvaluator,
    partition_count: int,
) -> Candidate | None:
    """Return the best allowed one of `partitions`, scored as one of `partition_count` tried."""
    min_side_size = get_min_side_size(histogram, engine)
    allowed = [option for option in partitions if _is_allowed(option, min_side_size, engine)]
    if winner := _find_top_partition(allowed, histogram, engine):
        return evaluate_partition(winner, histogram, engine, partition_count)
    if histogram.missing and histogram.values:
        # With no allowed partition, a branch for missing values may still separate the rows.
        split = Subset(histogram.column, frozenset(histogram.values), frozenset(), branches=1)
        return engine.evaluate_split(split, histogram, [histogram.known])
    return None


def evaluate_partition(
    partition: Partition, histogram: Histogram, engine: SplitEvaluator, partition_count: int
) -> Candidate | None:
    """Return the candidate for `partition`. The set with the earliest value is the first branch."""
    left, right = partition.get_value_sets(histogram)
    sides = partition.sides
    if is_ordered(histogram, engine):
        attribute = engine.data.attributes[histogram.column]
        left, right = _split_scale_at_midpoint(max(left), min(right), attribute)
    if histogram.values[0] not in left:
        left, right = right, left
        sides = sides[::-1]
    split = Subset(histogram.column, left, right)
    return engine.evaluate_split(split, histogram, sides, partition_count)


def remove_unreachable_values(root: Node) -> None:
    """Remove from each subset split under `root` the values that an ancestor sends elsewhere."""
    stack: list[tuple[Node, dict[int, frozenset[int]]]] = [(root, {})]
    while stack:
        node, reachable_by_column = stack.pop()
        split = node.split
        if isinstance(split, Subset):
            reachable = reachable_by_column.get(split.column, split.left | split.right)
            split = split._replace(left=split.left & reachable, right=split.right & reachable)
            node.split = split
        for branch, child in node.children.items():
            if isinstance(split, Subset) and branch != split.missing_branch:
                branch_values = split.right if branch else split.left
                stack.append((child, reachable_by_column | {split.column: branch_values}))
            else:
                stack.append((child, reachable_by_column))


def _count_partitions(histogram: Histogram, engine: SplitEvaluator) -> int:
    """Return the number of partitions of `histogram`. Sorting implicitly searches them all."""
    k = len(histogram.values)
    return k - 1 if is_ordered(histogram, engine) else (1 << k) // 2 - 1


def _compute_sort_keys(
    histogram: Histogram, engine: SplitEvaluator
) -> tuple[list[list[float]], bool]:
    """Return lists of sort keys for the values in `histogram`, and whether the first is exact."""
    criterion = engine.method.criterion
    if engine.data.target.attribute.numeric:
        return [[T / n for n, T, *_ in histogram.counts]], True
    if engine.codes and criterion in (anova1, anova2):
        codes = [engine.codes[j] for j in histogram.classes]
        return [[sum(map(mul, codes, counts)) / sum(counts) for counts in histogram.counts]], True

    classes = [j for j, n_j in enumerate(histogram.known) if n_j]
    is_exact = len(classes) <= 2 and is_convex(criterion)
    if len(classes) <= 2:
        classes = classes[:1]
    elif len(classes) > MAX_SORT_ORDERS:
        classes = _select_largest_classes(classes, histogram, engine)
    sizes = list(map(sum, histogram.counts))
    key_lists = [[counts[j] / n for counts, n in zip(histogram.counts, sizes)] for j in classes]
    return key_lists, is_exact


def _select_largest_classes(
    classes: list[int], histogram: Histogram, engine: SplitEvaluator
) -> list[int]:
    """Return the `MAX_SORT_ORDERS` largest of `classes`.

    Classes of equal size are ordered by their counts in `histogram`, so row order has no effect.
    """
    labels = _get_value_labels(histogram.values, histogram, engine)
    sorted_counts = [counts for _, counts in sorted(zip(labels, histogram.counts))]
    class_keys = list(zip(histogram.known, *sorted_counts))
    if not isinstance(sum(histogram.known), int):
        class_keys = [tuple(round(n, 6) for n in key) for key in class_keys]
    return sorted(classes, key=class_keys.__getitem__)[-MAX_SORT_ORDERS:]


def _iter_sorted_partitions(
    keys: list[float], histogram: Histogram, engine: SplitEvaluator, skip_ties: bool
) -> Iterator[Partition]:
    """Return the partitions that cut the values of `histogram` in the order of their `keys`.

    `skip_ties` omits cuts between equal keys. Those gain nothing, except to fill a small side.
    """
    labels = _get_value_labels(histogram.values, histogram, engine)
    order = sorted(range(len(keys)), key=lambda index: (keys[index], labels[index]))
    left_sizes = [
        left_size
        for left_size, (low, high) in enumerate(pairwise(map(keys.__getitem__, order)), 1)
        if not (skip_ties and (low == high or are_tied(low, high, 0)))
    ]
    return _iter_prefix_partitions(left_sizes, order, histogram)


def _iter_prefix_partitions(
    left_sizes: Sequence[int], order: Sequence[int], histogram: Histogram
) -> Iterator[Partition]:
    """Return the partitions whose left sets are the prefixes of `order` with `left_sizes`."""
    counts = [histogram.counts[index] for index in order]
    segment_counts = [
        sum_counts(counts[start:end]) if end > start + 1 else counts[start]
        for start, end in pairwise([0, *left_sizes, len(order)])
    ]
    return (
        Partition(order, left_size, sides)
        for left_size, sides in zip(left_sizes, iter_side_counts(segment_counts))
    )


def _find_top_partition(
    partitions: list[Partition], histogram: Histogram, engine: SplitEvaluator
) -> Partition | None:
    """Return the highest-scoring of `partitions`. Ties go by label, so row order has no effect."""
    if len(partitions) < 2:
        return partitions[0] if partitions else None
    scores = [
        engine.score(engine.build_table(histogram, option.sides, r=2)) for option in partitions
    ]
    max_score = max(scores)
    tied_partitions = [
        partition
        for partition, score in zip(partitions, scores)
        if score == max_score or are_tied(score, max_score, engine.method.tie)
    ]
    if len(tied_partitions) == 1 or is_ordered(histogram, engine):
        return tied_partitions[0]

    def get_alphabetical_key(partition: Partition) -> list[str]:
        value_sets = partition.get_value_sets(histogram)
        return min(sorted(_get_value_labels(values, histogram, engine)) for values in value_sets)

    return min(tied_partitions, key=get_alphabetical_key)


def _is_allowed(partition: Partition, min_side_size: float, engine: SplitEvaluator) -> bool:
    """Return whether both sides of `partition` reach `min_side_size`."""
    return min(map(engine.sum_weights, partition.sides)) >= min_side_size


def _get_value_labels(
    values: Iterable[int], histogram: Histogram, engine: SplitEvaluator
) -> list[str]:
    """Return the labels of `values`, which are category indices in the column of `histogram`."""
    labels = engine.data.attributes[histogram.column].values
    return [str(labels[value]) for value in values]


def _split_scale_at_midpoint(low: int, high: int, attribute: Attribute) -> list[frozenset[int]]:
    """Split all values of the ordered `attribute` halfway between `low` and `high`.

    A cut is a position in the order, so values without rows at the node get a side too.
    """
    left_size = (low + high) // 2 + 1
    return [frozenset(range(left_size)), frozenset(range(left_size, len(attribute.values)))]


class Subset(NamedTuple):
    """A `Split` that sends the values in `left` to branch 0, and those in `right` to branch 1."""

    column: int
    left: frozenset[int]
    right: frozenset[int]  # a value in neither set is unordered, and had no training row here
    branches: int = 2
    missing_branch: int | None = None

    def branch(self, value: Value) -> int | None:
        if value is None:
            return self.missing_branch
        if value in self.left:
            return 0
        return 1 if value in self.right else UNSEEN

    def words(self, branch: int, attribute: Attribute) -> str:
        values = sorted(self.right if branch else self.left)
        return "∈ {" + _format_values(values, attribute) + "}"

    def format_abridged_condition(self, branch: int, attribute: Attribute) -> str:
        """Return the label of `branch`, with only the first values if its set is large."""
        values = sorted(self.right if branch else self.left)
        if len(values) <= MAX_PRINTED_VALUES:
            return self.words(branch, attribute)
        prefix = "∈ {" + _format_values(values[:ABRIDGED_VALUE_COUNT], attribute)
        return Message(t"{prefix}, … {len(values) - ABRIDGED_VALUE_COUNT:,} more}}")

    def summary(self, attribute: Attribute) -> str:
        return self.words(0, attribute)

    def restore_split(self, attribute: Attribute) -> tuple[Subset, int]:
        """Return the frozen split, and its branch count for `attribute` (0 if invalid)."""
        values = [*self.left, *self.right]
        valid_values = {v for v in values if type(v) is int and 0 <= v < len(attribute.values)}
        split = self._replace(left=frozenset(self.left), right=frozenset(self.right))
        if not values or len(valid_values) != len(values):
            return split, 0
        return split, 1 if self.missing_branch == 1 and not self.right else 2

    def format_force_argument(self, attribute: Attribute) -> str:
        """Return the text that follows the name of `attribute` in `--force`."""
        labels = [str(attribute.values[value]).replace('"', '""') for value in self.left]
        return ' in {"' + '","'.join(labels) + '"}' if self.right else ""

    @staticmethod
    def parse_forced_split(text: str, data: EncodedDataset) -> Subset | None:
        """Parse `text` of the form `name in {a, b}` for a column of `data`, or return None."""
        if not (match := re.fullmatch(r"(.+?)(?:∈| in |=) *\{(.*)\}", text.strip())):
            return None
        column_index, attribute = data.find_attribute(match[1].strip())
        if attribute.numeric:
            raise MinitreeError(
                t"{Parameter('force')}: {attribute.name!r} is numeric; write {attribute.name}<=X"
            )
        csv_line = match[2] if '"' in match[2] else match[2].replace("，", ",")
        left = set()
        for cell in next(csv.reader([csv_line], skipinitialspace=True)):
            value = attribute.encode(cell)
            if value is None or value == UNSEEN:
                raise make_unknown_name_error(f"value of {attribute.name}:", cell, attribute.values)
            left.add(int(value))
        right = frozenset(range(len(attribute.values))) - left
        return Subset(column_index, frozenset(left), right)

    def restrict_to_present_values(self, histogram: Histogram, attribute: Attribute) -> Subset:
        """Return the split with only the values in `histogram`, unless `attribute` is ordered."""
        present = self.left | self.right if attribute.ordered else set(histogram.values)
        return self._replace(left=self.left & present, right=self.right & present)


def _format_values(values: Iterable[int], attribute: Attribute) -> str:
    """Return the labels of `values` in `attribute`, separated by commas."""
    return ", ".join(_quote_label(str(attribute.values[value])) for value in values)


def _quote_label(label: str) -> str:
    """Quote `label` as in a CSV file, if it contains a delimiter, a brace or a quote."""
    return '"' + label.replace('"', '""') + '"' if set(label) & set(',，、{}"') else label
