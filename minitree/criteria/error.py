"""The decrease in the classification error, the third impurity of the textbooks.

    Gain = E(node) − Σ (n_i/n)·E(branch i),  E = 1 − max p

The gain is 0 if every branch has the same majority class, even if the branches are purer than the
node. For that reason, trees are usually built with entropy or the Gini index.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)  # outlook in play-tennis
0.071
"""

from collections.abc import Iterator, Sequence

from minitree.core.table import Table
from minitree.criteria.id3 import ImpuritySymbols, gain, iter_gain_steps
from minitree.document.steps import Step, format_formula
from minitree.i18n.message import Message

SYMBOL = Message("Gain")
CONVEX = True


def score(table: Table) -> float:
    """Return the decrease in the error rate for `table`."""
    return gain(table, error_rate)


def error_rate(counts: Sequence[float]) -> float:
    """Return E = 1 − max p, the error rate of predicting the majority class of `counts`."""
    return 1 - max(counts) / sum(counts)


# The rest of this module only formats the worked solution.

ERROR_RATE_SYMBOLS = ImpuritySymbols("E", "E_split", lambda i: f"E_{i}")
LEGEND = Message(
    "E is the node's error rate, from the share p of each class, and E_i that of branch i. "
    "E_split is the weighted error rate of the split."
)


def steps(table: Table) -> Iterator[Step]:
    """Return the steps that compute the decrease in the error rate for `table`."""
    return iter_gain_steps(table, error_rate, ERROR_RATE_SYMBOLS, "1 − max p", _format_error_rate)


def _format_error_rate(counts: Sequence[float]) -> str:
    """Return the formula of the error rate with `counts` substituted."""
    return format_formula("1 − {}/{}", max(counts), sum(counts))
