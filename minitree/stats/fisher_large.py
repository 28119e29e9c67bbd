"""Fisher's exact test on large tables, in logarithms. `fisher.py` has the direct sum.

A large table's binomial coefficients have thousands of digits, and its p-value can underflow.
"""

from bisect import bisect_left
from math import exp, log, log1p

from minitree.stats.tails import log_poisson

LOG_TIE_TOLERANCE = 1e-10  # tables whose ln P differ by less are equally probable
SERIES_TOLERANCE = 1e-17  # a smaller term, relative to the sum, does not change a float


def log_fisher_exact(a: int, b: int, c: int, d: int, two_sided: bool = False) -> float:
    """Return ln p for the table [[`a`, `b`], [`c`, `d`]]. See `fisher_exact` for `two_sided`."""
    if 0 in (a + b, c + d, a + c, b + d):
        return 0.0  # the margins allow no other table
    if not two_sided:
        return _log_upper_tail(a, b, c, d)
    if a * d < b * c:
        a, b, c, d = b, a, d, c  # now a is at or above its expectation

    # The lower tail starts at the first table below the expectation that is at most as probable
    # as the observed table. A shift of k moves k rows out of each of the cells a and d.
    max_log_probability = _log_probability(a, b, c, d) + LOG_TIE_TOLERANCE

    def is_in_lower_tail(k: int) -> bool:
        return _log_probability(a - k, b + k, c + k, d - k) <= max_log_probability

    shift_to_expectation = -((b * c - a * d) // (a + b + c + d))  # ⌈a − E(a)⌉
    shifts = range(max(1, shift_to_expectation), min(a, d) + 1)
    shift_index = bisect_left(shifts, True, key=is_in_lower_tail)
    log_upper = _log_upper_tail(a, b, c, d)
    if shift_index == len(shifts):
        return log_upper
    k = shifts[shift_index]
    log_lower = _log_upper_tail(b + k, a - k, d - k, c + k)
    # This is ln(upper + lower), computed without leaving logarithms.
    return min(0.0, max(log_upper, log_lower) + log1p(exp(-abs(log_upper - log_lower))))


def _log_upper_tail(a: int, b: int, c: int, d: int) -> float:
    """Return ln(P(a) + P(a+1) + …) for the table [[`a`, `b`], [`c`, `d`]]."""
    if a == 0 or d == 0:
        return 0.0
    if a * d < b * c:  # below the expectation, the opposite tail is the short sum
        return log1p(-exp(_log_upper_tail(b + 1, a - 1, d - 1, c + 1)))
    total = term = 1.0  # in units of P(a)
    for k in range(min(b, c)):
        term *= (b - k) * (c - k) / ((a + k + 1) * (d + k + 1))  # P(a+k+1) / P(a+k)
        total += term
        if term < total * SERIES_TOLERANCE:
            break
    return _log_probability(a, b, c, d) + log(total)


def _log_probability(a: int, b: int, c: int, d: int) -> float:
    """Return ln P(`a`): the probability of four independent Poisson counts, given their margins."""
    n = a + b + c + d
    row_sums = (a + b, c + d)
    column_sums = (a + c, b + d)
    expected = [row_sum * column_sum / n for row_sum in row_sums for column_sum in column_sums]
    log_cells = sum(map(log_poisson, (a, b, c, d), expected))
    log_margins = sum(log_poisson(margin, margin) for margin in row_sums + column_sums)
    return log_cells - log_margins + log_poisson(n, n)
