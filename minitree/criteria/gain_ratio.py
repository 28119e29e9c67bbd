"""The gain ratio as textbooks state it, with none of the rules that `c45` adds. Quinlan 1986.

    GainRatio = Gain/SplitInfo,  SplitInfo = −Σ (n_i/n)·log₂(n_i/n)

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)  # outlook in play-tennis
0.156
"""

from collections.abc import Iterator

from minitree.core.table import Table
from minitree.criteria import id3
from minitree.document.steps import KEY_ROLE, Step, format_formula
from minitree.i18n.message import Message
from minitree.stats.impurity import entropy

SYMBOL = Message("GainRatio")
CONVEX = True  # sorting also finds the maximum of a convex gain divided by a concave entropy


def score(table: Table) -> float:
    """Return the information gain of `table` divided by the entropy of its branch sizes."""
    return id3.gain(table) / entropy(table.branch_sizes)


# The rest of this module only formats the worked solution.

LEGEND = Message(t"{id3.LEGEND} SplitInfo is the entropy of the branch sizes.")


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of the gain, SplitInfo and their ratio for `table`."""
    yield from id3.iter_intermediate_gain_steps(table)
    split_info = entropy(table.branch_sizes)
    substitution = id3.format_entropy(table.branch_sizes)
    yield Step(
        Message("SplitInfo"), "−Σ (n_i/n)·log₂(n_i/n)", substitution, split_info, role=KEY_ROLE
    )
    yield Step(
        SYMBOL,
        Message(t"{id3.SYMBOL}/SplitInfo"),
        format_formula("{}/{}", id3.gain(table), split_info),
        score(table),
    )
