"""ANOVA 2.0 for a numeric target.

OUR EXTENSION of the paper: each row's target value replaces its class code. S_Ar, α and the search
penalty are those of `anova2`.
"""

from collections.abc import Iterator
from typing import Any

from minitree.core.regression_engine import RegressionTable
from minitree.criteria import anova1_regression, anova2
from minitree.criteria.anova2 import get_min_side_size as get_min_side_size
from minitree.document.steps import KEY_ROLE, Step
from minitree.i18n.message import Message

SYMBOL = "S_Ar"


def score(table: Any) -> float:
    """Return S_Ar for the `RegressionTable` `table`, with any search penalty.

    Both sums of squares are divided by S_T, which cancels in the ratio, so that tolerances do not
    depend on the target's unit. `table` is typed `Any` because `Criterion` declares a `Table`.
    """
    S_A = anova1_regression.score(table)  # equation (6)
    if not S_A:
        return 0
    S_T = max(S_A, anova1_regression.total_sum_of_squares(table))  # equation (8)
    S_Ar = anova2.sum_of_squares_ratio(S_A / S_T, 1, table.n, table.r)
    return anova2.apply_search_penalty(S_Ar, table.thresholds, table.subsets)


# The rest of this module only formats the worked solution.

MIN_UNSCALED_TOTAL = 0.1  # below this S_T, four decimals would show too few digits

LEGEND = Message(
    t"{anova1_regression.LEGEND} "
    t"r counts the branches, empty ones included. E(S_A) is S_A's expectation."
)
CHARGE = anova2.CHARGE


def steps(table: RegressionTable) -> Iterator[Step]:
    """Yield the arithmetic of S_A, S_Ar and the F test for `table`."""
    *total_steps, S_A_step = anova1_regression.iter_sum_of_squares_steps(table)
    yield from total_steps
    yield S_A_step._replace(role=KEY_ROLE)

    S_A = anova1_regression.score(table)
    S_T = anova1_regression.snap_to_zero(anova1_regression.total_sum_of_squares(table), table.Q)
    if 0 < S_T < MIN_UNSCALED_TOTAL:
        S_A /= S_T
        S_T = 1
        yield Step("S_A/S_T", "", "", S_A, Message("from here on, the squares are in units of S_T"))
    yield from anova2.iter_ratio_steps(S_A, S_T, table.n, table.r, table.thresholds, table.subsets)
    yield from anova2.iter_f_test_steps(S_A, S_T, table.n, table.r, len(table.totals))
