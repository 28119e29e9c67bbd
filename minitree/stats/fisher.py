"""Fisher's exact test on the table [[a, b], [c, d]].

With the margins fixed and no association, a follows the hypergeometric distribution:

    P(a) = C(a+b, a) · C(c+d, c) / C(n, a+c)
"""

from math import comb, exp

from minitree.stats.fisher_large import log_fisher_exact

MAX_DIRECT_SUM_SIZE = 100  # for a table with more rows, the sum is faster in logarithms


def fisher_exact(a: int, b: int, c: int, d: int, two_sided: bool = False) -> float:
    """Return the p-value of the table [[`a`, `b`], [`c`, `d`]].

    That is the probability of a first cell of at least `a` or, with `two_sided`, of any table that
    is at most as probable. CCPDT uses it as `Node.pValue`, in Algorithm 4, line 3.

    >>> fisher_exact(3, 1, 1, 3) == 17 / 70  # the lady tasting tea
    True
    """
    n = a + b + c + d
    if n > MAX_DIRECT_SUM_SIZE:
        return exp(log_fisher_exact(a, b, c, d, two_sided))

    def count_arrangements(k: int) -> int:
        """Return the numerator of P(k), for the table with these margins whose first cell is k."""
        return comb(a + b, k) * comb(c + d, a + c - k)

    if two_sided:
        observed_count = count_arrangements(a)
        counts = map(count_arrangements, range(a + c + 1))
        extreme_count = sum(count for count in counts if count <= observed_count)
    else:
        extreme_count = sum(map(count_arrangements, range(a, a + min(b, c) + 1)))
    return extreme_count / comb(n, a + c)
