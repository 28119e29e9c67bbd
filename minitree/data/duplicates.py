"""Duplicate rows, and whether they must be held out together.

A copy of a training row in the test rows inflates the score, so copies stay in one fold. Rows that
are equal by chance recur in new data too. Holding those out together would hide what the tree can
learn from them, so they are assigned to folds independently.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, repeat
from math import prod
from operator import add, sub
from typing import NamedTuple

from minitree.data.attribute import Value
from minitree.data.dataset import EncodedDataset
from minitree.i18n.message import Message

type Cells = tuple[Value, ...]  # a row's attribute values, then its target

SMALL_TABLE_ROWS = 30  # so few distinct rows may have any multiplicities by chance
MAX_DISCRETE_VALUES = 15  # a numeric attribute with more values is a measurement
SMALL_TABLE_CELLS = 200  # a larger frequency table must have half of its cells filled
MIN_EXPLAINED_FRACTION = 0.4  # below 1, as correlated attributes lower the estimate
OVERSAMPLING_RATIO = 1.5  # of duplicates per row, between a class and the most varied class
CHANCE_PAIR_RATE = 0.1  # equal pairs per row; a class with fewer is not oversampled
MAX_PARTS = 60  # of a row with a frequency; 60 is divisible by 2, 3, 4, 5, 6 and 10 folds


class Duplicates(NamedTuple):
    """The rows of a dataset, grouped by equality."""

    groups: list[list[int]]  # row indices, in order of first appearance
    originals: Collection[int]  # the first row index of each group that must stay together
    repetition: float = 1  # the mean size of a row's sampling unit

    def get_sampling_units(self, groups: Iterable[list[int]] | None = None) -> list[list[int]]:
        """Return the units that go to a fold or a bag undivided: single rows, and rows with copies.

        They follow the order of `groups`, which defaults to `self.groups`.
        """
        units: list[list[int]] = []
        for group in self.groups if groups is None else groups:
            if min(group) in self.originals:
                units.append(group)
            else:
                units += [[row_index] for row_index in group]
        return units

    @property
    def copy_count(self) -> int:
        """The number of rows that stay with an earlier, equal row."""
        return sum([len(group) - 1 for group in self.groups if group[0] in self.originals])

    def iter_notes(self, data: EncodedDataset) -> Iterator[str]:
        """Yield the report's notes on how the duplicates in `data` are held out."""
        if self.copy_count:
            yield Message(
                t"Duplicate rows held out together with their originals: {self.copy_count:,}. "
                t"To treat them as independent rows, use --duplicates spread."
            )
        independent_count = sum(map(len, self.groups)) - len(self.groups) - self.copy_count
        if independent_count and not data.frequencies:  # else it counts row parts
            yield Message(
                t"Duplicate rows treated as independent rows: {independent_count:,}. "
                t"To hold them out with their originals, use --duplicates together."
            )


def find_duplicates(data: EncodedDataset, policy: str | None = None) -> Duplicates:
    """Group the rows that agree in the target and in every attribute.

    `policy` is the `duplicates` option. "together" takes all equal rows for copies, "spread" takes
    none, and None estimates from the data which are copies.
    """
    row_indices = data.get_nonzero_weight_rows()
    columns = [data.select_cells(cells, row_indices) for _, cells in (*data.columns, data.target)]
    groups: dict[Cells, list[int]] = defaultdict(list)
    for row_index, cells in zip(row_indices, zip(*columns)):
        groups[cells].append(row_index)

    if data.frequencies:
        frequencies = list(map(_count_represented_rows, data.frequencies))
        counts = {cells: sum([frequencies[i] for i in group]) for cells, group in groups.items()}
    else:
        counts = dict(zip(groups, map(len, groups.values())))
    if policy == "spread" or max(counts.values(), default=0) <= 1:
        return Duplicates(list(groups.values()), ())

    copied = counts.keys() if policy == "together" else _estimate_copied_rows(data, counts)
    row_count = sum(counts.values())
    repetition = (row_count + sum([counts[c] * (counts[c] - 1) for c in copied])) / row_count
    return Duplicates(list(groups.values()), {groups[cells][0] for cells in copied}, repetition)


def split_frequency_weights(data: EncodedDataset, policy: str | None = None) -> EncodedDataset:
    """Divide each row with a frequency into parts, unless its copies stay together.

    The parts spread over folds as the repeated rows would. Relative weights are never divided.
    """
    if not data.weights or not data.frequencies or max(data.frequencies) < 2:
        return data
    duplicates = find_duplicates(data, policy)
    parts = []
    for unit in duplicates.get_sampling_units():
        for row_index in unit:
            count = _count_represented_rows(data.frequencies[row_index])
            part_count = 1 if unit[0] in duplicates.originals else min(count, MAX_PARTS)
            for part_index in range(part_count):
                part_size = (count + part_index) // part_count
                parts.append((row_index, part_size, data.weights[row_index] * part_size / count))
    if len(parts) == len(data):
        return data
    row_indices, frequencies, weights = zip(*sorted(parts))
    return data.take(row_indices).replace(weights=list(weights), frequencies=frequencies)


def _count_represented_rows(frequency: float) -> int:
    """Return the number of equal rows that `frequency` stands for, which is at least 1."""
    return max(1, int(frequency))


def _estimate_copied_rows(data: EncodedDataset, counts: Mapping[Cells, int]) -> Collection[Cells]:
    """Return the distinct rows whose duplicates chance does not explain.

    `counts` has the number of occurrences of each distinct row.
    """
    is_large = len(data.columns) > 1 and len(counts) > SMALL_TABLE_ROWS
    if is_large and _is_replicated(counts):
        return counts.keys()
    copied = set(_find_oversampled_rows(counts)) if is_large else set()
    if not (_is_frequency_table(data, counts) or _is_dense(counts)):
        # Equal attributes with different targets show that the attributes recur by chance.
        target_counts = Counter(cells[:-1] for cells in counts)
        copied.update(cells for cells in counts if target_counts[cells[:-1]] == 1)
    return copied


def _is_replicated(counts: Mapping[Cells, int]) -> bool:
    """Return whether most distinct rows occur exactly twice, or three times, and so on."""
    [(multiplicity, distinct_count)] = Counter(counts.values()).most_common(1)
    return multiplicity > 1 and distinct_count > len(counts) / 2


def _find_oversampled_rows(counts: Mapping[Cells, int]) -> Iterator[Cells]:
    """Yield the distinct rows of each class that has a surplus of duplicates, and is not dense.

    The reference is the class with the most distinct rows, which oversampling leaves as it is.
    """
    counts_by_class: dict[Value, dict[Cells, int]] = defaultdict(dict)
    for cells, count in counts.items():
        counts_by_class[cells[-1]][cells] = count
    pair_rates = {
        label: _count_pairs(class_counts.values()) / sum(class_counts.values())
        for label, class_counts in counts_by_class.items()
    }
    reference = max(pair_rates, key=lambda label: (len(counts_by_class[label]), pair_rates[label]))
    max_pair_rate = max(CHANCE_PAIR_RATE, OVERSAMPLING_RATIO * pair_rates[reference])
    for label, class_counts in counts_by_class.items():
        if pair_rates[label] > max_pair_rate and not _is_dense(class_counts):
            yield from class_counts


def _is_frequency_table(data: EncodedDataset, counts: Mapping[Cells, int]) -> bool:
    """Return whether the attributes allow so few distinct rows that some must repeat."""
    value_counts = [len(set(cells)) for cells in zip(*counts)][:-1]
    for attribute, value_count in zip(data.attributes, value_counts):
        if attribute.numeric and value_count > MAX_DISCRETE_VALUES:
            return False
    return prod(value_counts) <= min(sum(counts.values()), max(SMALL_TABLE_CELLS, 2 * len(counts)))


def _is_dense(counts: Mapping[Cells, int]) -> bool:
    """Return whether the rows that differ in only one column explain the number of equal pairs.

    If two rows agree in a column with probability c, each pair that differs only in that column
    predicts c/(1 − c) equal pairs. Copies have no such neighbors.
    """
    from random import Random  # imported late, as most runs need no folds

    def count_equal_pairs(keys: Iterable[int]) -> float:
        totals: dict[int, int] = defaultdict(int)
        for key, count in zip(keys, counts.values()):
            totals[key] += count
        return _count_pairs(totals.values())

    # A row's hash is the sum of its cells' hashes, so one subtraction leaves a column out.
    random = Random(0)
    hashed_columns = []
    row_hashes = [0] * len(counts)
    for cells in zip(*counts):
        hashes = {value: random.getrandbits(60) for value in set(cells)}
        if len(hashes) > 1:
            hashed_columns.append(list(map(hashes.__getitem__, cells)))
            row_hashes = list(map(add, row_hashes, hashed_columns[-1]))
    all_pairs = count_equal_pairs(repeat(0))
    equal_pairs = _count_pairs(counts.values())

    def predict_equal_pairs(column_hashes: Sequence[int]) -> float:
        c = count_equal_pairs(column_hashes) / all_pairs
        neighbor_pairs = count_equal_pairs(map(sub, row_hashes, column_hashes)) - equal_pairs
        return neighbor_pairs * c / ((1 - c) or 1)

    threshold = MIN_EXPLAINED_FRACTION * equal_pairs * len(hashed_columns)
    return any(total >= threshold for total in accumulate(map(predict_equal_pairs, hashed_columns)))


def _count_pairs(group_sizes: Iterable[int]) -> float:
    """Return the number of unordered pairs within groups of `group_sizes`."""
    return sum([n * (n - 1) for n in group_sizes if n > 1]) / 2
