"""ANOVA 1.0: the sum of squares between branches. Ding, Hong and Yuan 2007, §2.2.

Class j is represented by a numeric code c_j, which is j in the paper. With T_i = Σ_j c_j·n_ij and
T = Σ T_i:

    μ_i = T_i/n_i                                                        (5)
    S_A = Σ T_i²/n_i − T²/n                                              (6)

The attribute with the largest S_A is selected, and a node where that is 0 is a leaf.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 4)  # outlook in play-tennis
0.8143
"""

from collections.abc import Iterator, Sequence
from operator import mul

from minitree.core.table import Table
from minitree.document.steps import NODE_ROLE, Step, format_formula, format_sum
from minitree.i18n.message import Message

SYMBOL = "S_A"
CONVEX = True


def score(table: Table) -> float:
    """Return S_A for `table`. This is `computeInfoGain` of §3.2."""
    return between_sum_of_squares(table)


def between_sum_of_squares(table: Table) -> float:
    """Return S_A, the sum of squares between the branches of `table`: equation (6)."""
    return sum_of_squares_from_totals(compute_branch_totals(table), table.branch_sizes)


def compute_branch_totals(table: Table) -> list[float]:
    """Return T_i = Σ_j c_j·n_ij for each branch of `table`, as defined under equation (6)."""
    return [sum(map(mul, table.codes, branch)) for branch in table.counts]


def sum_of_squares_from_totals(totals: Sequence[float], branch_sizes: Sequence[float]) -> float:
    """Return S_A from the `totals` T_i and the `branch_sizes` n_i: equations (5) and (6).

    Equation (6) subtracts two large numbers and can lose every digit in floating point, so this
    uses the equal form Σ n_i·(μ_i − μ)² from §2.3. Empty branches contribute 0, as §2.2 requires.
    """
    mean = sum(totals) / sum(branch_sizes)  # μ = T/n
    # Equation (6), in which T_i / n_i is the branch mean μ_i of equation (5).
    return sum([n_i * (T_i / n_i - mean) ** 2 for T_i, n_i in zip(totals, branch_sizes)])


# The rest of this module only formats the worked solution.

LEGEND = Message(
    "Class j stands for its code c_j. T is the total of the rows' codes, and T_i that in branch "
    "i. S_A is the sum of squares between the branches."
)


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of equation (6) for `table`."""
    totals = compute_branch_totals(table)
    T = sum(totals)
    yield Step(
        "T", "Σ c_j·n_j", format_sum("{}·{}", table.codes, table.class_sizes), T, role=NODE_ROLE
    )
    for i, (branch, T_i) in enumerate(zip(table.counts, totals), 1):
        yield Step(f"T_{i}", f"Σ c_j·n_{i}j", format_sum("{}·{}", table.codes, branch), T_i)
    substitution = format_sum("{}²/{}", totals, table.branch_sizes) + format_formula(
        " − {}²/{}", T, table.n
    )
    yield Step("S_A", "Σ T_i²/n_i − T²/n", substitution, between_sum_of_squares(table))
