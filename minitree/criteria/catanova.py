"""Categorical ANOVA: ANOVA 2.0 without class codes.

OUR EXTENSION: code one class as 1 and the others as 0, and sum equations (6) and (8) of the ANOVA
paper over the classes:

    S_A = Σ_j (Σ_i n_ij²/n_i − n_j²/n) = n·(the Gini gain)
    S_T = Σ_j (n_j − n_j²/n)           = n·(the Gini index)

S_Ar, α and the search penalty are those of `anova2`. With two classes the two criteria agree.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 4)
0.6511
"""

from collections.abc import Iterator

from minitree.core.table import Table
from minitree.criteria import anova2
from minitree.criteria.anova2 import get_min_side_size as get_min_side_size
from minitree.document.steps import KEY_ROLE, NODE_ROLE, Step, format_formula, format_sum
from minitree.i18n.message import Message
from minitree.stats.impurity import gini

SYMBOL = "S_Ar"
CONVEX = True


def score(table: Table) -> float:
    """Return S_Ar for `table` from the categorical sums of squares, with any search penalty."""
    S_Ar = anova2.sum_of_squares_ratio(
        between_sum_of_squares(table), total_sum_of_squares(table), table.n, table.r
    )
    return anova2.apply_search_penalty(S_Ar, table.thresholds, table.subsets)


def between_sum_of_squares(table: Table) -> float:
    """Return S_A for `table`: equation (6) summed over the classes, computed from deviations."""
    class_fractions = [n_j / table.n for n_j in table.class_sizes]
    return sum(
        n_i * (n_ij / n_i - p_j) ** 2
        for branch, n_i in zip(table.counts, table.branch_sizes)
        for n_ij, p_j in zip(branch, class_fractions)
    )


def total_sum_of_squares(table: Table) -> float:
    """Return S_T for `table`: equation (8) summed over the classes."""
    return table.n * gini(table.class_sizes)


# The rest of this module only formats the worked solution.

LEGEND = Message(t"S_A is the sum of squares between the branches. {anova2.RATIO_LEGEND}")
CHARGE = anova2.CHARGE


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of S_A, S_T and S_Ar for `table`."""
    S_A = between_sum_of_squares(table)
    S_T = total_sum_of_squares(table)
    squares = [sum(n_ij**2 for n_ij in branch) for branch in table.counts]
    for i, (branch, Q_i) in enumerate(zip(table.counts, squares), 1):
        yield Step(f"Q_{i}", f"Σ n_{i}j²", format_sum("{}²", branch), Q_i)
    node_term = f"({format_sum('{}²', table.class_sizes)})" + format_formula("/{}", table.n)
    substitution = f"{format_sum('{}/{}', squares, table.branch_sizes)} − {node_term}"
    yield Step("S_A", "Σ Q_i/n_i − Σ n_j²/n", substitution, S_A, role=KEY_ROLE)
    yield Step(
        "S_T", "n − Σ n_j²/n", format_formula("{} − ", table.n) + node_term, S_T, role=NODE_ROLE
    )
    yield from anova2.iter_ratio_steps(S_A, S_T, table.n, table.r, table.thresholds, table.subsets)
