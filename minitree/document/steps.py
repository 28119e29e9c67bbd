"""The steps of a worked solution that criteria and pruners provide, and their number formats."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from minitree.i18n.message import Message

MAX_SUM_TERMS = 20  # a longer sum is truncated, as nobody would check it by hand

# The magnitudes at which the format of a number changes.
ZERO_THRESHOLD = 1e-12  # a smaller number is rounding error
SMALL_THRESHOLD = 1e-3
SMALL_EXACT_THRESHOLD = 0.1
LARGE_THRESHOLD = 1e15

# The special values of `Step.role`.
NODE_ROLE = "node"  # the step does not depend on the split, so it is shown once for each node
KEY_ROLE = "key"  # the step gets a column in a table of scores


class Exact(float):
    """A number in the target's units, which is never displayed as zero for being small."""


class Step(NamedTuple):
    """One equation, shown as `symbol = formula = numbers = value` without its empty parts."""

    symbol: str
    formula: str
    numbers: str  # `formula` with the values substituted
    value: float
    about: str = ""  # a remark in prose
    is_p_value: bool = False  # if true, a small `value` is never displayed as zero
    role: str = ""

    def format_result(self) -> str:
        """Return `value` formatted for display."""
        if self.is_p_value and self.value < SMALL_THRESHOLD:
            return f"{self.value:.3g}" if self.value else Message("less than 1e-300")
        return format_number(self.value)


class Verdict(NamedTuple):
    """The steps and the outcome of one pruning test, at the node with `number`."""

    number: int
    steps: list[Step]
    outcome: str


def format_number(number: float) -> str:
    """Format `number` to four decimals, or to significant digits if it is very small or large.

    >>> format_number(14.0), format_number(2 / 3), format_number(0.0000123456), format_number(1e-17)
    ('14', '0.6667', '1.23e-05', '0')
    >>> format_number(Exact(1.5e-17)), format_number(1e20 / 3)
    ('1.5e-17', '3.3333e+19')
    """
    magnitude = abs(number)
    is_small_exact = isinstance(number, Exact) and 0 < magnitude < SMALL_EXACT_THRESHOLD
    if magnitude >= LARGE_THRESHOLD or is_small_exact:
        return f"{number:.5g}"
    if magnitude < ZERO_THRESHOLD:
        return "0"
    if magnitude < SMALL_THRESHOLD:
        return f"{number:.3g}"
    return f"{number:.4f}".rstrip("0").rstrip(".")


def format_formula(template: str, *values: float) -> str:
    """Return `template` with the formatted `values` in its placeholders."""
    return template.format(*map(format_number, values))


def format_sum(template: str, *columns: Iterable[float]) -> str:
    """Format a sum whose i-th term is `template` filled with the i-th value of all `columns`.

    >>> format_sum("{}²/{}", [2, 4], [5, 4])
    '2²/5 + 4²/4'
    """
    terms = [
        format_formula(template, *values) for values in islice(zip(*columns), MAX_SUM_TERMS + 1)
    ]
    if len(terms) > MAX_SUM_TERMS:
        terms[-1] = "…"
    return " + ".join(terms)


def format_split_count(split_count: int) -> str:
    """Format `split_count`, the number of splits that were tried on an attribute.

    Only a count of subsets can be too large to write in full, and it has the form 2^k − 1.

    >>> format_split_count(199), format_split_count(2**79 - 1)
    ('199', '2^79 − 1')
    """
    if split_count < LARGE_THRESHOLD:
        return f"{split_count:,}"
    return f"2^{split_count.bit_length()} − 1"


def format_proportion_sum(template: str, counts: Sequence[float]) -> str:
    """Format a sum of `template` over the nonzero `counts`, with each proportion as `{p}`.

    >>> format_proportion_sum("({p})²", [2, 0, 3])
    '(2/5)² + (3/5)²'
    """
    proportion_template = format_formula("{{0}}/{}", sum(counts))
    return format_sum(template.format(p=proportion_template), filter(None, counts))
