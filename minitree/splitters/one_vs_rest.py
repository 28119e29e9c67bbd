"""A split of one value of a categorical column against all the others, as in Li Hang's CART."""

from collections.abc import Iterator

from minitree.core.method import SplitEvaluator
from minitree.core.split import Candidate, Histogram
from minitree.core.table import sum_counts
from minitree.splitters.sides import iter_side_counts
from minitree.splitters.subset import (
    Partition,
    evaluate_partition,
    is_ordered,
    iter_all_partitions,
    select_best_partition,
)

NAME = "one-vs-rest"


def find_best_split(histogram: Histogram, engine: SplitEvaluator) -> Candidate | None:
    """Return the best allowed split of one value in `histogram` against the rest, if any."""
    partitions = list(_iter_partitions(histogram, engine))
    return select_best_partition(partitions, histogram, engine, len(partitions))


def enumerate_splits(histogram: Histogram, engine: SplitEvaluator) -> Iterator[Candidate | None]:
    """Return a candidate for each partition of `histogram`, for a worked solution."""
    partitions = list(_iter_partitions(histogram, engine))
    return (
        evaluate_partition(partition, histogram, engine, len(partitions))
        for partition in partitions
    )


def _iter_partitions(histogram: Histogram, engine: SplitEvaluator) -> Iterator[Partition]:
    """Yield the partition of each value in `histogram` against the rest.

    An ordered column is cut between adjacent values instead, which preserves its order.
    """
    if len(histogram.values) <= 2 or is_ordered(histogram, engine):
        yield from iter_all_partitions(histogram, engine)
        return
    prefixes, suffixes = zip(*iter_side_counts(histogram.counts))
    complements = [suffixes[0], *map(sum_counts, zip(prefixes, suffixes[1:])), prefixes[-1]]
    for value_index, sides in enumerate(zip(histogram.counts, complements)):
        yield Partition([value_index], 1, sides)
