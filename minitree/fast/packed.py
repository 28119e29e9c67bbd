"""Compute the histograms of all categorical columns at once.

Each row is one-hot encoded into one large integer, with a byte for every value of every column:

                 outlook          wind
                 sun  over rain   weak strong
    sunny, weak   1    0    0      1    0
    rain, weak    0    0    1      1    0
    their sum     1    0    1      2    0

One addition therefore counts a row in every column. A byte holds up to 255, so larger or weighted
nodes are added in batches, and each batch's sum is widened to eight bytes per value. Columns with
more than `MAX_VALUE_COUNT` values would make every row large, and are not packed.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress, repeat
from math import frexp, ldexp
from struct import Struct, unpack
from typing import Literal, cast

from minitree.core.table import Counts
from minitree.data.dataset import Column
from minitree.fast.rows import Cells, PackedSums, RowGroups

BATCH_SIZE = 254  # one less than a byte's maximum, because `_count_in_bytes` adds 1
MAX_VALUE_COUNT = 64
BLOCK_SIZE = 1024  # rows that are packed together; a block fits in the processor's cache
LITTLE_ENDIAN: Iterable[Literal["little"]] = repeat("little")

# Tables for `bytes.translate`.
ONE_HOT = [bytes(value) + b"\1" + bytes(255 - value) for value in range(MAX_VALUE_COUNT + 1)]
IS_NONZERO = bytes([0] + [1] * 255)
DECREMENT = bytes([0, *range(255)])

# A mask with a 1 for each value that is present, and the class counts of those values.
type PackedHistogram = tuple[bytes, tuple[Counts, ...]]


class PackedColumns:
    """The one-hot encoded rows of a dataset's categorical columns."""

    def __init__(self, columns: Sequence[Column]) -> None:
        # By column index: the start and stop offsets of its values, and whether a byte for
        # missing values follows them.
        self.byte_ranges: dict[int, tuple[int, int, bool]] = {}
        self.compact_cells: dict[int, bytearray] = {}  # cache-friendly copies, by the list's id
        self._width = 0
        encoded_columns = []
        # The widest column is last, where its unused bytes are leading zeros and cost nothing.
        order = sorted(range(len(columns)), key=lambda i: len(columns[i].attribute.values))
        for column_index in order:
            attribute, cells = columns[column_index]
            r = len(attribute.values)
            if attribute.numeric or r > MAX_VALUE_COUNT:
                continue
            codes = _encode_bytes(cells, missing_code=r)
            has_missing = r in codes
            encoded_columns.append((codes, r + has_missing))
            if not has_missing:
                self.compact_cells[id(cells)] = codes
            self.byte_ranges[column_index] = self._width, self._width + r, has_missing
            self._width += r + has_missing
        self._packed_rows = _pack_rows(encoded_columns, self._width) if encoded_columns else []
        self._wide_format = Struct(f"<{self._width}Q")

    def count_values(self, rows: RowGroups, classes: Collection[int], n: float) -> PackedHistogram:
        """Return the histogram of `rows`, which have these `classes` and the total weight `n`."""
        if type(n) is not int:
            # Weights become integer multiples of a unit that is below the float precision of n.
            unit = ldexp(1, frexp(n)[1] - 63)
            return self._unpack_sums(self._sum_batches(rows, unit), classes, unit)
        if len(rows) == len(classes) and (
            n <= BATCH_SIZE or max([len(group[2]) for group in rows]) <= BATCH_SIZE
        ):
            return self._count_in_bytes(rows)
        return self._unpack_sums(self.get_sums(rows), classes)

    def get_sums(self, rows: RowGroups) -> PackedSums:
        """Return the widened sums of `rows`, as the parent's minus the siblings' if possible."""
        if rows.packed_sums is None and rows.subtraction:
            parent_sums, siblings = rows.subtraction
            rows.subtraction = None
            rows.packed_sums = dict(parent_sums)
            for sibling in siblings:
                for j, class_sum in self.get_sums(sibling).items():
                    rows.packed_sums[j] -= class_sum
        elif rows.packed_sums is None:
            rows.packed_sums = self._sum_batches(rows)
        return rows.packed_sums

    def _count_in_bytes(self, rows: RowGroups) -> PackedHistogram:
        """Return the histogram of `rows`, which have one group of at most a batch per class."""
        packed_rows = self._packed_rows
        width = self._width
        class_sums = []
        union = 0
        for _, _, row_indices in rows:
            class_sum = 0
            for row in row_indices:
                class_sum += packed_rows[row]
            class_sums.append(class_sum)
            union |= class_sum
        mask = union.to_bytes(width, "little").translate(IS_NONZERO)
        # Adding 1 to each present value lets `translate` delete the absent values as zeros.
        ones = int.from_bytes(mask, "little")
        counts_by_class = [
            (class_sum + ones).to_bytes(width, "little").translate(DECREMENT, b"\0")
            for class_sum in class_sums
        ]
        return mask, tuple(zip(*counts_by_class))

    def _sum_batches(self, rows: RowGroups, unit: float = 0) -> PackedSums:
        """Return the widened sums of `rows`, weighted in multiples of `unit` unless that is 0."""
        packed_rows = self._packed_rows
        width = self._width
        buffer = bytearray(8 * width)
        sums: PackedSums = {}
        for j, weight, row_indices in rows:
            fits_in_batch = len(row_indices) <= BATCH_SIZE
            for batch in (row_indices,) if fits_in_batch else _split_batches(row_indices):
                batch_sum = 0
                for row in batch:
                    batch_sum += packed_rows[row]
                buffer[::8] = batch_sum.to_bytes(width, "little")
                batch_sum = int.from_bytes(buffer, "little")
                if unit:
                    batch_sum *= round(weight / unit) or 1
                sums[j] = sums.get(j, 0) + batch_sum
        return sums

    def _unpack_sums(
        self, sums: PackedSums, classes: Collection[int], unit: float = 0
    ) -> PackedHistogram:
        """Return the histogram in `sums`, with its counts multiplied by `unit` unless that is 0."""
        unpack_counts = self._wide_format.unpack
        byte_count = self._wide_format.size
        union = 0
        for class_sum in sums.values():
            union |= class_sum
        mask = bytes(map(bool, unpack_counts(union.to_bytes(byte_count, "little"))))
        counts_by_class: list[Iterable[float]] = [
            compress(unpack_counts(sums[j].to_bytes(byte_count, "little")), mask) for j in classes
        ]
        if unit:
            counts_by_class = [map(unit.__mul__, counts) for counts in counts_by_class]
        return mask, tuple(zip(*counts_by_class))


def _split_batches(row_indices: list[int]) -> list[list[int]]:
    """Return `row_indices` in slices of `BATCH_SIZE`."""
    starts = range(0, len(row_indices), BATCH_SIZE)
    return [row_indices[start : start + BATCH_SIZE] for start in starts]


def _encode_bytes(cells: Cells, missing_code: int) -> bytearray:
    """Return `cells` as bytes, with `missing_code` for None."""
    try:
        return bytearray(cast("Sequence[int]", cells))
    except TypeError:  # faster than searching for None first
        return bytearray([missing_code if cell is None else cell for cell in cells])


def _pack_rows(columns: list[tuple[bytearray, int]], width: int) -> list[int]:
    """Return each row as an integer of `width` bytes. `columns` has codes and value counts.

    The one-hot matrix is filled column by column, and then sliced into rows.
    """
    packed_rows: list[int] = []
    for start in range(0, len(columns[0][0]), BLOCK_SIZE):
        block = [(codes[start : start + BLOCK_SIZE], count) for codes, count in columns]
        row_count = len(block[0][0])
        matrix = bytearray(row_count * width)
        offset = 0
        for codes, value_count in block:
            for value in range(value_count):
                if value in codes:
                    matrix[offset::width] = codes.translate(ONE_HOT[value])
                offset += 1
        row_bytes = unpack(f"{width}s" * row_count, matrix)
        packed_rows += map(int.from_bytes, row_bytes, LITTLE_ENDIAN)
    return packed_rows
