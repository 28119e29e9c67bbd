"""The Hellinger distance between the classes, as CCPDT's tie-break or as a criterion.

    d = √Σ_i (√tpr_i − √fpr_i)²

tpr_i is the fraction of one class in branch i, and fpr_i is that fraction of the other classes.

A RECONSTRUCTION: our copy of the paper names the distance but gives no formula. For more than two
classes, OUR EXTENSION is the largest distance of one class from the rest.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)
0.734
"""

from collections.abc import Iterator

from minitree.core.table import Table
from minitree.document.steps import Step, format_sum
from minitree.i18n.message import Message
from minitree.stats.hellinger import hellinger_distance

SYMBOL = "d"
CONVEX = True


def score(table: Table) -> float:
    """Return the Hellinger distance for `table`: CCPDT Algorithm 2, line 3."""
    return max((hellinger_distance(*pair) for pair in _iter_one_vs_rest(table)), default=0)


def _iter_one_vs_rest(table: Table) -> Iterator[tuple[tuple[float, ...], list[float]]]:
    """Yield, for each class of `table`, its counts by branch and those of all other classes."""
    counts_by_class = list(zip(*table.counts))
    if len(counts_by_class) <= 2:
        del counts_by_class[-1:]  # With two classes, the second pair mirrors the first.
    for positives in counts_by_class:
        negatives = [n_i - n_ij for n_i, n_ij in zip(table.branch_sizes, positives)]
        yield positives, negatives


# The rest of this module only formats the worked solution.

LEGEND = Message(
    "tpr_i is the share of one class that goes down branch i, and fpr_i that share of the rest. "
    "d_j is the Hellinger distance between class j and the rest."
)


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of each one-vs-rest distance of `table`, and their maximum."""
    for j, (positives, negatives) in enumerate(_iter_one_vs_rest(table), 1):
        tpr = [count / sum(positives) for count in positives]
        fpr = [count / sum(negatives) for count in negatives]
        formula = "√(Σ (√(tpr_i) − √(fpr_i))²)"
        substitution = f"√({format_sum('(√({}) − √({}))²', tpr, fpr)})"
        remark = Message(t"tpr is for {table.classes[j - 1]}, and fpr for the rest")
        distance = hellinger_distance(positives, negatives)
        yield Step(f"d_{j}", formula, substitution, distance, remark)
    yield Step("d", "max d_j", "", score(table))
