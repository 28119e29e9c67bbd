"""The decrease in the Gini index, which is CART's criterion.

    Gain = G(node) − Σ (n_i/n)·G(branch i),  G = 1 − Σ p²

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)
0.116
"""

from collections.abc import Iterator, Sequence

from minitree.core.table import Table
from minitree.criteria.id3 import ImpuritySymbols, gain, iter_gain_steps
from minitree.document.steps import Step, format_proportion_sum
from minitree.i18n.message import Message
from minitree.stats.impurity import gini

SYMBOL = Message("Gain")
CONVEX = True


def score(table: Table) -> float:
    """Return the decrease in the Gini index for `table`."""
    return gain(table, gini)


# The rest of this module only formats the worked solution.

GINI_SYMBOLS = ImpuritySymbols(Message("G"), Message("G_split"), lambda i: Message(t"G_{i}"))
LEGEND = Message(
    "G is the node's Gini index, from the share p of each class, and G_i that of branch i. "
    "G_split is the weighted Gini index of the split."
)


def steps(table: Table) -> Iterator[Step]:
    """Return the steps that compute the decrease in the Gini index for `table`."""
    return iter_gain_steps(table, gini, GINI_SYMBOLS, "1 − Σ p²", _format_gini)


def _format_gini(counts: Sequence[float]) -> str:
    """Return the formula of the Gini index with `counts` substituted."""
    return f"1 − ({format_proportion_sum('({p})²', counts)})"
