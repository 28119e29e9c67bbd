"""Upper tail probabilities of the χ², F and normal distributions.

The series and continued fractions are those of the NIST Digital Library of Mathematical
Functions: 8.7.1 and 8.9.2 (in its even form) for χ², and 8.17.22 for F.
"""

from collections.abc import Iterable, Iterator
from itertools import count
from math import erfc, exp, inf, lgamma, log, log1p, sqrt, tau

CONVERGENCE_TOLERANCE = 1e-15  # the relative change at which a series or fraction ends
MIN_STIRLING_ARGUMENT = 30  # from this k, three correction terms give ln k! to about 13 decimals
MAX_NORMAL_DEVIATE = 40.0  # the normal tail beyond it underflows to 0
BISECTION_STEPS = 60


def chi2_tail(chi2: float, df: float) -> float:
    """Return P(X ≥ `chi2`) for the χ² distribution with `df` degrees of freedom.

    >>> round(chi2_tail(3.841, 1), 3)
    0.05
    """
    return exp(log_chi2_tail(chi2, df))


def log_chi2_tail(chi2: float, df: float) -> float:
    """Return ln `chi2_tail(chi2, df)`, which is accurate where the tail itself underflows."""
    a = df / 2
    x = chi2 / 2
    if x <= 0:
        return 0.0
    if x > a + 1:
        terms = ((k * (a - k), x + 2 * k + 1 - a) for k in count(1))
        return log_poisson(a, x) + log(a / _continued_fraction(x + 1 - a, terms))
    # Left of the mean, the series for the lower tail converges faster.
    total = term = 1.0
    for k in count(1):
        term *= x / (a + k)
        total += term
        if term < total * CONVERGENCE_TOLERANCE:
            break
    return log1p(-exp(log_poisson(a, x)) * total)


def f_tail(f: float, df1: float, df2: float) -> float:
    """Return P(X ≥ `f`) for the F distribution with `df1` and `df2` degrees of freedom.

    >>> round(f_tail(4.965, 1, 10), 3)
    0.05
    """
    return exp(log_f_tail(f, df1, df2))


def log_f_tail(f: float, df1: float, df2: float) -> float:
    """Return ln `f_tail(f, df1, df2)`, which is accurate where the tail itself underflows."""
    if f <= 0:
        return 0.0
    if f == inf:
        return -inf
    a = df2 / 2
    b = df1 / 2
    x = df2 / (df2 + df1 * f)
    y = df1 * f / (df2 + df1 * f)
    # The tail is I_x(a, b) = 1 − I_y(b, a). Use the form whose continued fraction converges faster.
    if y > (b + 1) / (a + b + 2):
        return _log_incomplete_beta(x, y, a, b)
    return log1p(-exp(_log_incomplete_beta(y, x, b, a)))


def _log_incomplete_beta(x: float, y: float, a: float, b: float) -> float:
    """Return ln I_x(`a`, `b`), the regularized incomplete beta function at `x`.

    The caller also passes `y` = 1 − `x`, because computing it by subtraction would lose precision.
    """

    def iter_terms() -> Iterator[tuple[float, float]]:
        for k in count():
            yield -(a + k) * (a + b + k) * x / ((a + 2 * k) * (a + 2 * k + 1)), 1
            yield (k + 1) * (b - k - 1) * x / ((a + 2 * k + 1) * (a + 2 * k + 2)), 1

    n = a + b
    log_binomial = log_poisson(a, n * x) + log_poisson(b, n * y) - log_poisson(n, n)
    return log_binomial + log(b / n / _continued_fraction(1, iter_terms()))


def _continued_fraction(b_0: float, terms: Iterable[tuple[float, float]]) -> float:
    """Return `b_0` + a_1/(b_1 + a_2/(b_2 + …)) for the `terms` (a_k, b_k), by Lentz's method."""
    value = b_0
    numerator_ratio = b_0  # A_k/A_(k−1), where A_k/B_k is the k-th convergent
    denominator_ratio = inf  # B_k/B_(k−1)
    for a_k, b_k in terms:
        numerator_ratio = b_k + a_k / numerator_ratio
        denominator_ratio = b_k + a_k / denominator_ratio
        factor = numerator_ratio / denominator_ratio
        value *= factor
        if abs(factor - 1) < CONVERGENCE_TOLERANCE:
            break
    return value


def normal_upper_quantile(tail: float) -> float:
    """Return the z ≥ 0 with P(Z ≥ z) = `tail` for a standard normal Z, by bisection.

    `statistics.NormalDist` also computes it, but its import takes longer than fitting a small tree.

    >>> round(normal_upper_quantile(0.025), 2)
    1.96
    """
    low = 0.0
    high = MAX_NORMAL_DEVIATE
    for _ in range(BISECTION_STEPS):
        z = (low + high) / 2
        if erfc(z / sqrt(2)) / 2 > tail:
            low = z
        else:
            high = z
    return low


def log_poisson(k: float, mean: float) -> float:
    """Return the log Poisson probability ln(`mean`^k · e^−`mean` / k!), for any real `k` ≥ 0.

    At a million rows, k·ln(mean) and ln k! agree in their first seven digits, and subtracting
    them loses those digits. Stirling's series for ln k! lets them cancel algebraically instead.
    """
    if k < MIN_STIRLING_ARGUMENT:
        return k * log(mean) - mean - lgamma(k + 1)
    log_ratio = log1p((mean - k) / k) if mean > k / 2 else log(mean / k)
    stirling = log(tau * k) / 2 + 1 / (12 * k) - 1 / (360 * k**3) + 1 / (1260 * k**5)
    return k * log_ratio - (mean - k) - stirling
