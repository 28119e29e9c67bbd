"""López de Mántaras's distance between the partition by branch and the one by class, 1991.

    d_N = 1 − Gain/H(branch, class)

The nearest partition is selected, so the score is 1 − d_N.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)
0.109
"""

from collections.abc import Iterator

from minitree.core.table import Table
from minitree.criteria import id3
from minitree.document.steps import KEY_ROLE, Step, format_formula
from minitree.i18n.message import Message
from minitree.stats.impurity import entropy

SYMBOL = "1 − d_N"
CONVEX = True  # sorting also finds the maximum of a convex gain divided by a concave entropy


def score(table: Table) -> float:
    """Return 1 − d_N for `table`: the information gain divided by the joint entropy."""
    return id3.gain(table) / entropy(_get_nonzero_counts(table))


def _get_nonzero_counts(table: Table) -> list[float]:
    """Return the nonzero counts n_ij of `table` as one list."""
    return [n_ij for branch in table.counts for n_ij in branch if n_ij]


# The rest of this module only formats the worked solution.

LEGEND = Message(t"{id3.LEGEND} H_joint is the entropy of all the cells, and d_N the distance.")


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of the gain, the joint entropy and their ratio for `table`."""
    yield from id3.iter_intermediate_gain_steps(table)
    counts = _get_nonzero_counts(table)
    H_joint = entropy(counts)
    yield Step(
        "H_joint", "−Σ (n_ij/n)·log₂(n_ij/n)", id3.format_entropy(counts), H_joint, role=KEY_ROLE
    )
    yield Step(
        SYMBOL,
        Message("Gain/H_joint"),
        format_formula("{}/{}", id3.gain(table), H_joint),
        score(table),
    )
