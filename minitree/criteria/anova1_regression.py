"""ANOVA 1.0 for a numeric target: S_A is the decrease in squared error, which CART also uses.

OUR EXTENSION of the paper: each row's target value replaces its class code.

>>> sizes, totals = (2, 2), (-3, 3)
>>> table = RegressionTable(sizes, totals, Q=10, n=4, r=2,
...     missing=0, known=1, thresholds=1, subsets=1)
>>> score(table)
9.0
"""

from collections.abc import Iterator
from typing import Any

from minitree.core.regression_engine import RegressionTable
from minitree.core.ties import ABS_TOLERANCE
from minitree.criteria import anova1
from minitree.document.steps import KEY_ROLE, NODE_ROLE, Exact, Step, format_formula, format_sum
from minitree.i18n.message import Message

SYMBOL = "S_A"


def score(table: Any) -> float:
    """Return S_A, equation (6), for the `RegressionTable` `table`.

    The tolerance for 0 is relative to Q, so the result does not depend on the target's unit.
    `table` is typed `Any` because the `Criterion` protocol declares a `Table`.
    """
    S_A = anova1.sum_of_squares_from_totals(table.totals, table.branch_sizes)
    return S_A if S_A > ABS_TOLERANCE * table.Q else 0.0


def total_sum_of_squares(table: RegressionTable) -> float:
    """Return S_T, the total sum of squares of `table`: equation (8)."""
    return table.Q - sum(table.totals) ** 2 / table.n


# The rest of this module only formats the worked solution.

# T has a larger rounding error than a plain sum, because the subtracted mean is rounded too.
TOTAL_TOLERANCE_FACTOR = 1000

LEGEND = Message(
    "d is a row's target less the mean of its node. T is the total of the d, and T_i that in "
    "branch i. S_T is the node's squared error, S_e the squared error after a split, and S_A "
    "the fall from one to the other."
)


def steps(table: RegressionTable) -> Iterator[Step]:
    """Yield the arithmetic of S_A for `table`, and of S_e by equation (2)."""
    yield from iter_sum_of_squares_steps(table)
    S_T = snap_to_zero(total_sum_of_squares(table), table.Q)
    S_A = Exact(score(table))
    S_e = snap_to_zero(S_T - S_A, table.Q)
    yield Step("S_e", "S_T − S_A", format_formula("{} − {}", S_T, S_A), S_e, role=KEY_ROLE)


def iter_sum_of_squares_steps(table: RegressionTable) -> Iterator[Step]:
    """Yield the arithmetic of T, S_T, each T_i and S_A for `table`."""
    scale = TOTAL_TOLERANCE_FACTOR * (table.Q * table.n) ** 0.5
    T = snap_to_zero(sum(table.totals), scale)
    yield Step("T", "Σ d", "", T, role=NODE_ROLE)

    S_T = snap_to_zero(total_sum_of_squares(table), table.Q)
    substitution = format_formula("{} − ({})²/{}", Exact(table.Q), T, table.n)
    yield Step("S_T", "Σ d² − T²/n", substitution, S_T, role=NODE_ROLE)

    totals = [snap_to_zero(T_i, scale) for T_i in table.totals]
    for i, T_i in enumerate(totals, 1):
        yield Step(f"T_{i}", Message(t"n_{i}·(mean_{i} − mean)"), "", T_i)
    substitution = format_sum("({})²/{}", totals, table.branch_sizes) + format_formula(
        " − ({})²/{}", T, table.n
    )
    yield Step("S_A", "Σ T_i²/n_i − T²/n", substitution, Exact(score(table)))


def compute_branch_means(table: RegressionTable, node_mean: float) -> list[float]:
    """Return μ_i, equation (5), for each branch of `table`, adding `node_mean` back."""
    return [node_mean + T_i / n_i for T_i, n_i in zip(table.totals, table.branch_sizes)]


def snap_to_zero(value: float, scale: float) -> float:
    """Return `value` for display, or 0 if it is only rounding error relative to `scale`."""
    return Exact(value) if abs(value) > ABS_TOLERANCE * scale else 0
