"""A custom numeric splitter, which tests whether a value lies inside an interval."""

from itertools import combinations, pairwise
from typing import NamedTuple


class Band(NamedTuple):
    column: int
    edges: tuple[float, float]
    branches: int = 2

    def branch(self, value):
        return 0 if self.edges[0] < value <= self.edges[1] else 1

    def words(self, branch, attribute):
        return "{} ({:g}, {:g}]".format("outside" if branch else "inside", *self.edges)

    def summary(self, attribute):
        return self.words(0, attribute)


def splits(values, column, attribute):
    """Return a `Band` for every pair of midpoints between consecutive `values`."""
    midpoints = [(low + high) / 2 for low, high in pairwise(values)]
    return [Band(column, edges) for edges in combinations(midpoints, 2)]
