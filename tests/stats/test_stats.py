"""Compare the statistical functions with SciPy and with exact fractions."""

import random
from fractions import Fraction
from math import comb, exp, log

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import special, stats
from scipy.spatial.distance import euclidean

from minitree import MinitreeError
from minitree.stats import (
    chi2_tail,
    f_tail,
    fisher_exact,
    hellinger_distance,
    log_chi2_tail,
    log_f_tail,
    log_fisher_exact,
)
from minitree.stats.significance import corrected_t_test
from minitree.stats.tails import normal_upper_quantile


def _approximate_tightly(expected):
    """Return a matcher for `expected` with a relative tolerance of 1e-9."""
    return pytest.approx(expected, rel=1e-9, abs=1e-300)


def _compute_exact_fisher_p(a, b, c, d, two_sided):
    """Return Fisher's p-value of the table [[`a`, `b`], [`c`, `d`]] as an exact fraction."""
    table_counts = [comb(a + b, x) * comb(c + d, a + c - x) for x in range(min(a + b, a + c) + 1)]
    tail = (
        [count for count in table_counts if count <= table_counts[a]]
        if two_sided
        else table_counts[a:]
    )
    return Fraction(sum(tail), sum(table_counts))


@pytest.mark.parametrize("two_sided", [False, True])
def test_fisher_on_every_small_table(two_sided):
    for a, b, c, d in (
        (a, b, c, d) for a in range(8) for b in range(8) for c in range(8) for d in range(8)
    ):
        assert fisher_exact(a, b, c, d, two_sided) == _approximate_tightly(
            float(_compute_exact_fisher_p(a, b, c, d, two_sided))
        )


@given(st.tuples(*[st.integers(0, 300)] * 4), st.booleans())
def test_fisher_against_exact_fractions(table, two_sided):
    assert fisher_exact(*table, two_sided) == _approximate_tightly(
        float(_compute_exact_fisher_p(*table, two_sided))
    )


@pytest.mark.parametrize("seed", range(20))
def test_fisher_against_scipy_at_a_million_rows(seed):
    rng = random.Random(seed)
    row_total = rng.randrange(1000, 900_000)
    column_total = rng.randrange(10_000, 900_000)
    expected = row_total * column_total / 10**6
    a = round(
        expected
        + rng.uniform(-3, 6) * (expected * (1 - row_total / 1e6) * (1 - column_total / 1e6)) ** 0.5
    )
    table = a, row_total - a, column_total - a, 10**6 - row_total - column_total + a
    for two_sided, alternative in (False, "greater"), (True, "two-sided"):
        assert fisher_exact(*table, two_sided) == _approximate_tightly(
            stats.fisher_exact([table[:2], table[2:]], alternative).pvalue
        )


@pytest.mark.parametrize("two_sided", [False, True])
def test_fisher_where_p_underflows(two_sided):
    p = _compute_exact_fisher_p(1500, 20, 35, 1400, two_sided)
    assert float(p) == 0
    assert log_fisher_exact(1500, 20, 35, 1400, two_sided) == _approximate_tightly(
        log(p.numerator) - log(p.denominator)
    )


@given(st.sampled_from([1, 2, 3, 10, 59, 61, 1000, 10**6]), st.floats(-5, 30))
def test_chi2_tail(df, deviations):
    x = df + deviations * (2 * df) ** 0.5
    assert chi2_tail(x, df) == _approximate_tightly(stats.chi2.sf(x, df))


@given(
    st.floats(0.001, 200),
    st.sampled_from([1, 2, 5, 41, 500]),
    st.sampled_from([1, 3, 12.5, 1000, 10**6]),
)
def test_f_tail(f, df1, df2):
    expected = stats.f.sf(f, df1, df2)
    assume(expected > 1e-250)
    assert f_tail(f, df1, df2) == _approximate_tightly(expected)


def test_f_tail_near_underflow():
    """The expected value is mpmath's, at 50 digits, as SciPy is wrong in the eighth digit."""
    assert f_tail(81, 41, 1000) == _approximate_tightly(1.1276975048001799e-285)


def test_log_tails_are_accurate_where_p_underflows():
    assert log_chi2_tail(1e6, 1) == _approximate_tightly(log(2) + special.log_ndtr(-1000))
    assert log_chi2_tail(1e6, 2) == _approximate_tightly(-5e5)
    assert log_f_tail(1e4, 2, 1e6) == _approximate_tightly(-5e5 * log(1 + 2e4 / 1e6))
    assert exp(log_f_tail(1e4, 2, 1e6)) == 0


@given(st.floats(1e-9, 0.5))
def test_normal_deviate(tail):
    assert normal_upper_quantile(tail) == pytest.approx(stats.norm.isf(tail), abs=1e-12)


@given(st.lists(st.tuples(st.integers(1, 10**6), st.integers(1, 10**6)), min_size=2, max_size=9))
def test_hellinger_distance(pairs):
    first, second = zip(*pairs)
    roots = [[(n / sum(counts)) ** 0.5 for n in counts] for counts in (first, second)]
    assert hellinger_distance(first, second) == pytest.approx(
        euclidean(*roots), rel=1e-9, abs=1e-15
    )


@pytest.mark.parametrize("first, second", [([1, 2, 3], [1, 2]), ([4], [4, 0])])
def test_hellinger_distance_rejects_unequal_lengths(first, second):
    with pytest.raises(MinitreeError, match=f"same length, got {len(first)} and {len(second)}"):
        hellinger_distance(first, second)


def test_the_corrected_t_test_shrinks_the_plain_statistic():
    first = [0.9, 0.8, 0.85, 0.95, 0.9]
    second = [0.8, 0.8, 0.7, 0.85, 0.88]
    t = stats.ttest_rel(first, second).statistic * ((1 / 5) / (1 / 5 + 1 / 4)) ** 0.5
    assert corrected_t_test(first, second, k=5) == _approximate_tightly(2 * stats.t.sf(t, 4))
    assert corrected_t_test(first, first, k=5) == 1
