"""Minimum description length. Kononenko, "On Biases in Estimating Multi-Valued Attributes", 1995.

The classes of n rows are encoded as the count of each class, followed by their order:

    L   = log₂ C(n+m−1, m−1) + log₂(n!/Π n_j!)
    MDL = (L(node) − Σ L(branch i))/n

A split that saves no bits scores 0 or less, so the criterion needs no other stopping rule.

OUR EXTENSION: encoding which of t thresholds or subsets was selected takes log₂ t more bits.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)
0.053
"""

from collections.abc import Iterator, Sequence
from math import lgamma, log, log2

from minitree.core.table import Table
from minitree.document.steps import NODE_ROLE, Step, format_formula, format_split_count, format_sum
from minitree.i18n.message import Message

SYMBOL = "MDL"


def score(table: Table) -> float:
    """Return the bits per row that the split in `table` saves."""
    node_length = _description_length(table.class_sizes, table.m)
    split_length = sum(_description_length(branch, table.m) for branch in table.counts)
    search_penalty = log2(table.tried)  # our extension
    return (node_length - split_length - search_penalty) / table.n


def _description_length(counts: Sequence[float], m: int) -> float:
    """Return L, the bits that encode the classes of rows with these `counts` of `m` classes."""
    return _frequency_bits(sum(counts), m) + order_bits(counts)


def _frequency_bits(n: float, m: int) -> float:
    """Return log₂ C(n+m−1, m−1), the bits that encode the counts of `m` classes in `n` rows."""
    return log2_factorial(n + m - 1) - log2_factorial(n) - log2_factorial(m - 1)


def order_bits(counts: Sequence[float]) -> float:
    """Return log₂(n!/Π n_j!), the bits that encode the order of rows with these class `counts`."""
    return log2_factorial(sum(counts)) - sum(map(log2_factorial, counts))


def log2_factorial(n: float) -> float:
    """Return log₂ n!, extended to a fractional `n` by the gamma function."""
    return lgamma(n + 1) / log(2)


# The rest of this module only formats the worked solution.

LEGEND = Message(
    "L is the number of bits that sends the classes of the node's rows, and L_i those of branch "
    "i. There are m classes, and C(a, b) is the binomial coefficient."
)
CHARGE = Message(
    "The best of a column's t thresholds or subsets pays for the search, which is our extension: "
    "naming it takes log₂ t bits more."
)


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of each description length and of the score for `table`."""

    def create_length_step(symbol: str, formula: str, counts: Sequence[float]) -> Step:
        substitution = format_formula(
            "{} + {}", _frequency_bits(sum(counts), table.m), order_bits(counts)
        )
        return Step(symbol, formula, substitution, _description_length(counts, table.m))

    formula = "log₂ C(n + m − 1, m − 1) + log₂(n!/Π n_j!)"
    node_step = create_length_step("L", formula, table.class_sizes)
    yield node_step._replace(role=NODE_ROLE)

    split_steps = [
        create_length_step(f"L_{i}", "", branch) for i, branch in enumerate(table.counts, 1)
    ]
    split_formula = "Σ L_i"
    if table.tried > 1:
        split_formula = "(Σ L_i + L_t)"
        substitution = f"log₂({format_split_count(table.tried)})"
        remark = Message("our charge for choosing among t splits")
        split_steps.append(Step("L_t", "log₂ t", substitution, log2(table.tried), remark))
    yield from split_steps

    length_sum = format_sum("{}", [step.value for step in split_steps])
    substitution = (
        format_formula("({} − ", node_step.value)
        + f"({length_sum}))"
        + format_formula("/{}", table.n)
    )
    yield Step(SYMBOL, f"(L − {split_formula})/n", substitution, score(table))
