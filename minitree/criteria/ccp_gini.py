"""CCPDT with the Gini index in place of entropy, which the paper mentions and omits.

It uses the RECONSTRUCTION of lines 8–10 in `ccp`, and its method uses the Hellinger tie-break.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)
0.156
"""

from collections.abc import Iterator

from minitree.core.table import Table
from minitree.criteria import ccp, gini
from minitree.document.steps import Step
from minitree.i18n.message import Message, Separator, join_messages
from minitree.stats import impurity

SYMBOL = Message("Gain")
CONVEX = True


def score(table: Table) -> float:
    """Return the decrease in the Gini index of the CCPs of `table`."""
    return ccp.gain(table, impurity.gini)


# The rest of this module only formats the worked solution.

LEGEND = join_messages([ccp.CC_LEGEND, gini.LEGEND], Separator.SENTENCE)


def steps(table: Table) -> Iterator[Step]:
    """Return the steps that compute the CCPs of `table`, and their Gini gain."""
    return ccp.iter_ccp_gain_steps(table, gini.steps)
