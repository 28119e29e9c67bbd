"""Information gain. Quinlan, "Induction of Decision Trees", 1986.

    Gain = H(node) − Σ (n_i/n)·H(branch i)

The equation numbers below are those of the contribution-factor paper, which restates ID3 in §1.1.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)  # outlook in play-tennis
0.247
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from minitree.core.table import Table
from minitree.document.steps import (
    KEY_ROLE,
    NODE_ROLE,
    Step,
    format_formula,
    format_proportion_sum,
    format_sum,
)
from minitree.i18n.message import Message
from minitree.stats.impurity import entropy

SYMBOL = Message("Gain")
CONVEX = True  # so the best subset of values can be found by sorting them

type Impurity = Callable[[Sequence[float]], float]


def score(table: Table) -> float:
    """Return the information gain of `table`, in bits."""
    return gain(table)


def gain(table: Table, impurity: Impurity = entropy) -> float:
    """Return the decrease in `impurity` from the split in `table`: equations (4) and (5).

    Other criteria pass a different `impurity` in place of the entropy.
    """
    # equation (1) minus (3)
    return impurity(table.class_sizes) - weighted_impurity(table, impurity)


def weighted_impurity(table: Table, impurity: Impurity) -> float:
    """Return E(A), the weighted mean `impurity` of the branches of `table`: equation (3)."""
    weighted_sum: float = 0
    for branch, n_i in zip(table.counts, table.branch_sizes):
        weighted_sum += n_i / table.n * impurity(branch)  # `impurity(branch)` is equation (2)
    return weighted_sum


# The rest of this module only formats the worked solution.


class ImpuritySymbols(NamedTuple):
    """The symbols for the impurity of a node, of a split and of a branch."""

    node: str
    split: str
    format_branch: Callable[[int | str], str]  # takes the branch's subscript


ENTROPY_SYMBOLS = ImpuritySymbols(Message("H"), Message("H_split"), lambda i: Message(t"H_{i}"))
LEGEND = Message(
    "H is the node's entropy in bits, from the share p of each class, and H_i that of branch i. "
    "H_split, their weighted mean, is the conditional entropy given the split."
)


def steps(table: Table) -> Iterator[Step]:
    """Return the steps that compute the information gain of `table`."""
    return iter_gain_steps(table, entropy, ENTROPY_SYMBOLS, "−Σ p·log₂ p", format_entropy)


def iter_intermediate_gain_steps(table: Table) -> Iterator[Step]:
    """Yield `steps(table)` for a criterion that builds on the gain, marking the gain as a key."""
    *entropy_steps, gain_step = steps(table)
    yield from entropy_steps
    yield gain_step._replace(role=KEY_ROLE)


def iter_gain_steps(
    table: Table,
    impurity: Impurity,
    symbols: ImpuritySymbols,
    formula: str,
    format_impurity: Callable[[Sequence[float]], str],
) -> Iterator[Step]:
    """Yield the arithmetic of the decrease in `impurity` for `table`.

    The impurity is printed as `symbols` and `formula`. `format_impurity` inserts counts into it.
    """
    node_impurity = impurity(table.class_sizes)
    yield Step(
        symbols.node, formula, format_impurity(table.class_sizes), node_impurity, role=NODE_ROLE
    )

    branch_impurities = [impurity(branch) for branch in table.counts]
    for i, (branch, branch_impurity) in enumerate(zip(table.counts, branch_impurities), 1):
        yield Step(symbols.format_branch(i), "", format_impurity(branch), branch_impurity)

    split_impurity = weighted_impurity(table, impurity)
    substitution = format_sum(
        format_formula("{{}}/{}·{{}}", table.n), table.branch_sizes, branch_impurities
    )
    split_formula = Message(t"Σ (n_i/n)·{symbols.format_branch('i')}")
    yield Step(symbols.split, split_formula, substitution, split_impurity, role=KEY_ROLE)

    substitution = format_formula("{} − {}", node_impurity, split_impurity)
    yield Step(
        SYMBOL, Message(t"{symbols.node} − {symbols.split}"), substitution, gain(table, impurity)
    )


def format_entropy(counts: Sequence[float]) -> str:
    """Return the formula of the entropy with `counts` substituted."""
    return f"−({format_proportion_sum('{p}·log₂({p})', counts)})"
