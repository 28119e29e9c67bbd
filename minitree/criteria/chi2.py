"""Pearson's χ² test of independence, by p-value.

    χ² = Σ (n_ij − e_ij)²/e_ij,  e_ij = n_i·n_j/n

The degrees of freedom count only the branches and classes that have rows. The score is −ln p,
so that smaller p-values win and none underflows to a tie. No significance level stops growth.

OUR EXTENSION: the best of t thresholds or subsets is penalized by the Bonferroni correction. One of
t uninformative splits reaches p with probability at most t·p, so the score is max(0, −ln p − ln t).
The χ² distribution is a poor approximation when one side has few rows, so each side has the same
minimum size as in `anova2`.

>>> round(statistic(Table([[2, 3], [4, 0], [3, 2]])), 3)
3.547
"""

from collections.abc import Iterator
from math import exp, log

from minitree.core.table import Table
from minitree.core.ties import ABS_TOLERANCE
from minitree.criteria.anova2 import get_min_side_size as get_min_side_size
from minitree.document.steps import KEY_ROLE, Step, format_formula, format_split_count, format_sum
from minitree.i18n.message import Message
from minitree.stats.tails import log_chi2_tail

SYMBOL = "−ln p"
CONVEX = True


def score(table: Table) -> float:
    """Return −ln(t·p) for `table`, or 0 if t·p exceeds 1."""
    return max(0, _negative_log_p(table) - log(table.tried))


def statistic(table: Table) -> float:
    """Return Pearson's χ² statistic for `table`."""
    return sum((n_ij - e_ij) ** 2 / e_ij for n_ij, e_ij in _iter_observed_and_expected(table))


def _negative_log_p(table: Table) -> float:
    """Return −ln p for the χ² statistic of `table`."""
    chi2 = statistic(table)
    return -log_chi2_tail(chi2, _degrees_of_freedom(table)) if chi2 > ABS_TOLERANCE else 0


def _degrees_of_freedom(table: Table) -> int:
    """Return the degrees of freedom of the non-empty branches and classes of `table`."""
    return (len(table.branch_sizes) - 1) * (len(table.class_sizes) - 1)


def _iter_observed_and_expected(table: Table) -> Iterator[tuple[float, float]]:
    """Yield each count n_ij of `table` with its expected value e_ij."""
    for branch, n_i in zip(table.counts, table.branch_sizes):
        for n_ij, n_j in zip(branch, table.class_sizes):
            yield n_ij, n_i * n_j / table.n


# The rest of this module only formats the worked solution.

LEGEND = Message(
    "e_ij = n_i·n_j/n is the count to expect if branch and class were independent. p is the "
    "chance of so large a χ² then, at df degrees of freedom."
)
CHARGE = Message(
    "The best of a column's t thresholds or subsets pays for the search, which is our extension: "
    "its p is multiplied by t."
)


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of χ², its p-value and any Bonferroni correction for `table`."""
    substitution = format_sum("({0} − {1})²/{1}", *zip(*_iter_observed_and_expected(table)))
    yield Step("χ²", "Σ (n_ij − e_ij)²/e_ij", substitution, statistic(table), role=KEY_ROLE)

    df = _degrees_of_freedom(table)
    substitution = format_formula(
        "({} − 1)·({} − 1)", len(table.branch_sizes), len(table.class_sizes)
    )
    yield Step("df", Message("(branches − 1)·(classes − 1)"), substitution, df, role=KEY_ROLE)

    p_step = Step("p", "", "", exp(-_negative_log_p(table)), is_p_value=True, role=KEY_ROLE)
    if table.tried > 1:
        yield p_step._replace(symbol=Message("p of one split"))
        substitution = f"min(1, ({format_split_count(table.tried)})·{p_step.format_result()})"
        remark = Message("our charge for choosing among t splits")
        corrected_p = exp(-score(table))
        yield Step(
            "p", "min(1, t·p)", substitution, corrected_p, remark, is_p_value=True, role=KEY_ROLE
        )
    else:
        yield p_step
    yield Step(SYMBOL, "", "", score(table))
