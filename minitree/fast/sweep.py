"""A sweep holds a numeric column at one node, sorted by value.

A row's value and class are packed into one small integer, its key: rank·m + class, for m classes.
Keys are counted and sorted in C, and `key // m` and `key % m` recover the two parts.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, groupby, islice, repeat
from math import inf
from operator import add, sub

from minitree.core.split import Cut
from minitree.core.table import Counts
from minitree.data.attribute import Value
from minitree.data.dataset import EncodedDataset
from minitree.fast.rows import RowGroups, create_item_getter
from minitree.fast.scores import Term, TermTable

MAX_SPARSE_CLASS_COUNT = 10
KEY_SAMPLE_SIZE = 200
MIN_HISTOGRAM_SIZE = 50  # below this row count, sorting the keys is faster than counting them
UNIT_WEIGHTS = repeat(1)

type ByClass[T] = list[T] | dict[int, T]
type ClassTerm = Callable[[float, float], float]  # a function of l_j and n_j

# A running maximum: the proxy, the position of its cut, and the left side's size (0 if not needed).
type Maximum = tuple[float, int, float]
type ScanResult = tuple[list[Maximum], int, float]  # the maxima, the cut count, the proxy's scale


class RankedColumn:
    """A numeric column with each value replaced by its rank, from 1. A missing value has −1."""

    def __init__(self, data: EncodedDataset, column_index: int) -> None:
        cells = data.columns[column_index].cells
        self.values_by_rank = [-inf, *data.get_sorted_values(column_index)]
        self.m = m = len(data.classes)
        base_keys: dict[Value, int] = dict(zip(self.values_by_rank, count(0, m)))
        base_keys[None] = -m
        self.keys: list[int] = list(map(add, map(base_keys.__getitem__, cells), data.target.cells))

        sample = self.keys[:: len(cells) // KEY_SAMPLE_SIZE + 1]
        frequencies = Counter(sample)
        collision_count = sum([n * (n - 1) for n in frequencies.values()])
        # Above this row count, enough rows have equal keys that a histogram is faster.
        self.histogram_threshold = MIN_HISTOGRAM_SIZE + len(sample) ** 2 / (1 + collision_count)
        self._mode_key = 0
        self._sparse_keys = self.keys
        if self.histogram_threshold < len(cells):
            # Equal keys are interned, so that a dict finds them by identity.
            interned: dict[int, int] = {}
            self.keys = list(map(interned.setdefault, self.keys, self.keys))
            # In a sparse column most rows have the mode. Their keys become 0, and are skipped.
            mode_key = max(frequencies, key=frequencies.__getitem__) // m * m
            mode_keys = range(mode_key, mode_key + m)
            if m <= MAX_SPARSE_CLASS_COUNT and (
                sum([frequencies[key] for key in mode_keys]) > len(sample) / 2
            ):
                interned |= dict.fromkeys(mode_keys, 0)
                self._mode_key = mode_key
                self._sparse_keys = list(map(interned.__getitem__, self.keys))

    def count_keys(self, context: SweepContext) -> dict[int, float]:
        """Return the total weight of the rows in `context` by key."""
        if context.weighted_groups or not self._mode_key:
            weights: dict[int, float] = dict(Counter(context.select_rows(self.keys)))
            for _, weight, row_indices in context.weighted_groups:
                for key in map(self.keys.__getitem__, row_indices):
                    weights[key] = weights[key] + weight if key in weights else weight
            return weights
        keys = iter(context.select_rows(self._sparse_keys))
        mode_counts = {}
        other_keys: list[int] = []
        for j, n_j in context.class_counts.items():
            previous_length = len(other_keys)
            other_keys += filter(None, islice(keys, int(n_j)))
            if skipped_count := n_j - (len(other_keys) - previous_length):
                mode_counts[self._mode_key + j] = skipped_count
        return {**Counter(other_keys), **mode_counts}


class TermCache:
    """The terms that depend only on the class sizes. `prefix_sums.py` and `proxies.py` set them."""

    deviations: ByClass[float] | None = None
    S_T: float = 0
    doubled_sizes: ByClass[float] | None = None
    squared_size_sum: float = 0
    hellinger_scales: dict[int, float] | None = None

    def __init__(self) -> None:
        self.side_terms: dict[Term, tuple[ByClass[TermTable], TermTable]] = {}
        self.increments: dict[Term, list[list[float]]] = {}
        self.class_terms: dict[ClassTerm, tuple[dict[int, TermTable], dict[int, float]]] = {}


class SweepContext:
    """The state that all the sweeps at one node have in common."""

    def __init__(self, rows: RowGroups, class_counts: dict[int, float], n: float) -> None:
        self.class_counts = class_counts
        self.n = n
        self.classes = tuple(class_counts)
        self.class_sizes = tuple(class_counts.values())
        self.weighted_groups = [] if type(n) is int else [group for group in rows if group[1] != 1]
        unit_rows = [row for _, weight, row_indices in rows if weight == 1 for row in row_indices]
        self.select_rows: Callable[[Sequence[int]], Sequence[int]] = create_item_getter(unit_rows)
        self.term_cache = TermCache()


class Sweep:
    """The `HistogramLike` of a numeric column. It computes `values` and `counts` on demand."""

    __slots__ = (
        "class_counts", "classes", "column", "key_weights", "keys", "known", "m", "missing", "n",
        "scan_result", "term_cache", "values_by_rank",
    )  # fmt: skip

    def __init__(self, column_index: int, ranked: RankedColumn, context: SweepContext) -> None:
        self.column = column_index
        self.values_by_rank = ranked.values_by_rank
        self.m = ranked.m
        self.classes = context.classes
        self.known = context.class_sizes
        self.term_cache = context.term_cache
        self.class_counts = context.class_counts
        self.n = context.n
        self.missing: Counts | None = None
        self.scan_result: ScanResult | None = None
        self.key_weights: dict[int, float] | None = None  # None if each key is one row
        if context.weighted_groups or context.n > ranked.histogram_threshold:
            self.key_weights = ranked.count_keys(context)
        self.keys: list[int] = sorted(self.key_weights or context.select_rows(ranked.keys))
        if context.weighted_groups or self.keys[0] < 0:
            if missing_key_count := bisect_left(self.keys, 0):
                missing_keys = islice(self.iter_weighted_keys(), missing_key_count)
                self.missing = tuple(self._sum_by_class(missing_keys).values())
                del self.keys[:missing_key_count]
            # Summing in sweep order keeps "known − left" from rounding below zero.
            self.class_counts = self._sum_by_class(self.iter_weighted_keys())
            self.term_cache = TermCache()
            self.known = tuple(self.class_counts.values())
            self.n = sum(self.known)

    @property
    def is_binary(self) -> bool:
        """Whether the rows have at most two distinct values."""
        keys = self.keys
        m = self.m
        if not keys:
            return True
        second_start = bisect_left(keys, keys[0] // m * m + m)
        return second_start == len(keys) or keys[second_start] // m == keys[-1] // m

    @property
    def values(self) -> list[float]:
        """The distinct values, in increasing order."""
        ranks = dict.fromkeys([key // self.m for key in self.keys])
        return [self.values_by_rank[rank] for rank in ranks]

    @property
    def counts(self) -> list[Counts]:
        """The class counts of each distinct value."""
        runs = groupby(self.iter_weighted_keys(), lambda pair: pair[0] // self.m)
        return [tuple(self._sum_by_class(run).values()) for _, run in runs]

    def iter_weighted_keys(self) -> Iterator[tuple[int, float]]:
        """Return an iterator over the sorted keys, each with its weight."""
        if self.key_weights:
            return zip(self.keys, map(self.key_weights.__getitem__, self.keys))
        return zip(self.keys, UNIT_WEIGHTS)

    def build_cuts(self, cut_keys: Iterable[int]) -> list[Cut]:
        """Return the cut immediately before each of `cut_keys`, which must be sorted."""
        cuts = []
        weighted_keys = self.iter_weighted_keys()
        start = 0
        counts = None
        for key in cut_keys:
            stop = bisect_left(self.keys, key, start)
            counts = self._sum_by_class(islice(weighted_keys, stop - start), counts)
            start = stop
            left = tuple(counts.values())
            right = tuple(map(sub, self.known, left))
            low = self.values_by_rank[self.keys[stop - 1] // self.m]
            high = self.values_by_rank[key // self.m]
            cuts.append((low, high, (left, right)))
        return cuts

    def _sum_by_class(
        self, weighted_keys: Iterable[tuple[int, float]], initial: dict[int, float] | None = None
    ) -> dict[int, float]:
        """Return the weights in `weighted_keys` by class, added in place to `initial` if given."""
        counts: dict[int, float] = initial or dict.fromkeys(self.classes, 0)
        m = self.m
        for key, weight in weighted_keys:
            counts[key % m] += weight
        return counts
