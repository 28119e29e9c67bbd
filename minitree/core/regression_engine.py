"""The plain engine for a numeric target, and its nodes.

In place of class counts, the engine accumulates three weighted sums:

    n = Σ 1,   T = Σ d,   Q = Σ d²

d is a row's target minus its node's mean. Subtracting the mean leaves S_A unchanged, and prevents
a large offset in the target from reducing the precision.
"""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

from minitree.core.engine import Engine, Rows
from minitree.core.method import Method
from minitree.core.node import LeafWeights, Node
from minitree.core.split import Histogram
from minitree.core.table import Counts
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError

MAX_TARGET = 1e60  # the variance of squared errors contains the target's fourth power
MAX_OFFSET_RATIO = 1000  # an offset of more than this multiple of the target's range is subtracted


class MeanNode(Node):
    """A node of a regression tree. It predicts the mean of its rows."""

    __slots__ = ("mean", "squared_error")

    def __init__(self, size: float, mean: float, squared_error: float) -> None:
        super().__init__({})
        self.size = size
        self.mean = mean
        self.squared_error = squared_error

    @property
    def is_pure(self) -> bool:
        return not self.squared_error

    @property
    def prediction(self) -> float:
        return self.mean

    @property
    def impurity(self) -> float:
        return self.squared_error

    @property
    def errors(self) -> float:
        return self.squared_error

    @property
    def rmse(self) -> float:
        """The root mean squared training error, which is the standard deviation of the targets."""
        return sqrt(self.squared_error / self.size)

    def compute_loss(self, counts: dict[float, float]) -> float:
        return sum([weight * (y - self.mean) ** 2 for y, weight in counts.items()])


def compute_weighted_mean(leaf_weights: LeafWeights) -> float:
    """Return a row's prediction: the weighted mean of the node means in `leaf_weights`."""
    return sum([weight * node.mean for node, weight in leaf_weights if isinstance(node, MeanNode)])


class RegressionTable(NamedTuple):
    """The input of a regression criterion. Members that `Table` also has mean the same."""

    branch_sizes: Counts  # n_i
    totals: Counts  # T_i
    Q: float  # Σ d² over all branches
    n: float
    r: int
    missing: float
    known: float
    thresholds: int
    subsets: int

    @property
    def tried(self) -> int:
        """t, the number of the column's splits that this split was selected from."""
        return self.thresholds * self.subsets


class RegressionEngine(Engine):
    """The plain engine for a numeric target. Its counts are the triples (n, T, Q)."""

    def __init__(
        self, data: EncodedDataset, method: Method, codes: Sequence[float] | None = None
    ) -> None:
        super().__init__(data, method)
        self.origin, self.y = _subtract_offset(data.target.cells)

    def compute_counts(self, rows: Rows, node: Node | None = None) -> Counts:
        """Return (n, T, Q) for the deviations of `rows` from the mean of `node`."""
        assert isinstance(node, MeanNode)
        return self._sum_deviations(rows, node.mean - self.origin)

    def _sum_deviations(self, rows: Rows, center: float) -> Counts:
        """Return (n, T, Q) for the deviations of `rows` from `center`."""
        n: float = 0
        T = Q = 0.0
        for row_index, weight in rows.items():
            d = self.y[row_index] - center
            n += weight
            T += weight * d
            Q += weight * d * d
        return n, T, Q

    def sum_weights(self, counts: Counts) -> float:
        """Return n from the triple `counts`."""
        return counts[0]

    def create_node(self, rows: Rows) -> MeanNode:
        """Return a leaf with the mean and squared error of `rows`."""
        # Centering on an actual target gives equal targets a squared error of exactly 0.
        first_target = self.y[next(iter(rows))]
        n, T, _ = self._sum_deviations(rows, first_target)
        mean = first_target + T / n
        _, _, squared_error = self._sum_deviations(rows, mean)
        return MeanNode(n, self.origin + mean, squared_error)

    def build_table(
        self,
        histogram: Histogram,
        counts: Sequence[Counts],
        r: int,
        missing: float = 0,
        tried: int = 1,
    ) -> Any:
        """Return the `RegressionTable` of `counts`. It is typed `Any` as it replaces a `Table`."""
        branch_sizes, totals, *_ = zip(*counts)
        n = sum(branch_sizes)
        Q = histogram.known[2]
        known_fraction = n / (n + missing)
        thresholds, subsets = self._count_tried_splits(histogram.column, tried)
        return RegressionTable(
            branch_sizes, totals, Q, n, r, missing, known_fraction, thresholds, subsets
        )


def _subtract_offset(targets: list[float]) -> tuple[float, list[float]]:
    """Return an offset, and `targets` minus that offset. A small offset is left in, as 0.

    A float stores 1000000000.1 less exactly than 0.1, so scores that should tie would differ.
    Subtracting in decimal arithmetic restores the lost digits.
    """
    minimum = min(targets)
    maximum = max(targets)
    if max(-minimum, maximum) > MAX_TARGET or 0 < maximum - minimum < 1 / MAX_TARGET:
        raise MinitreeError(
            f"the target is over {MAX_TARGET:g} or varies by under {1 / MAX_TARGET:g}; rescale it"
        )
    if maximum - minimum >= abs(minimum) / MAX_OFFSET_RATIO:
        return 0.0, targets
    from decimal import Context, Decimal

    offset = Decimal(repr(minimum))
    context = Context()
    return minimum, [float(context.subtract(Decimal(repr(y)), offset)) for y in targets]
