"""Find the thresholds that can win, without building a table for each threshold.

When the threshold passes a row, one count changes. A few prefix sums therefore give a *proxy*: a
number that increases with the criterion's score. A scan keeps the cuts at which the proxy reaches a
running maximum. The splitter then scores the last of these cuts, and any that nearly tie with it.

l_j and r_j are the counts of class j on the two sides, n_j is their sum, and L and R are the sizes
of the sides. The scans are similar, but are written out because a call per row doubles their time.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from operator import add, sub
from typing import cast

from minitree.fast.scores import NEAR_TIE_TOLERANCE, Term, TermTable, tabulate_term
from minitree.fast.sweep import ByClass, Maximum, ScanResult, Sweep

type ClassCodes = Sequence[float] | None

CLASS_LIST_LIMIT = 200  # from this class count, creating a list by class costs more than a dict
CACHED_SIZE_LIMIT = 300  # the side terms of smaller counts are cached
MIN_SIDE_FRACTION = 1e-6  # a lighter side is lost in the rounding error of the prefix sums


def is_numerically_stable(n: float, min_side_size: float) -> bool:
    """Return whether prefix sums can rank the cuts of `n` rows. At n ≤ 2, all S_Ar tie."""
    return n > 2 and (type(n) is int or min_side_size > MIN_SIDE_FRACTION * n)


def find_near_ties(maxima: list[Maximum], scale: float, tie_tolerance: float) -> list[int]:
    """Return the cut positions of the last of `maxima` and of those that nearly tie with it.

    A maximum that is well above its predecessor beats all the earlier cuts, however they tie.
    """
    tolerance = scale * (NEAR_TIE_TOLERANCE + 2 * tie_tolerance)
    start = len(maxima) - 1
    while start > 0 and maxima[start][0] - maxima[start - 1][0] <= tolerance:
        start -= 1
    return [position for _, position, _ in maxima[start:]]


def scan_entropy(
    f: Term, shift: int, sweep: Sweep, min_side_size: float, codes: ClassCodes
) -> ScanResult:
    """Scan `sweep` with the proxy Σ [f(l_j) + f(r_j)] − [f(L + shift) + f(R + shift)].

    For f(x) = x·log₂ x, the proxy minus its initial value is n·Gain.
    """
    m = sweep.m
    max_side_size = sweep.n - min_side_size
    cache = sweep.term_cache.side_terms
    if f not in cache:
        terms_by_class = {j: get_side_terms(f, n_j) for j, n_j in sweep.class_counts.items()}
        cache[f] = _index_by_class(terms_by_class, m), get_side_terms(f, sweep.n, shift)
    class_terms, size_terms = cache[f]
    if not sweep.key_weights and type(sweep.n) is int and m < CLASS_LIST_LIMIT:
        return _scan_entropy_unweighted(f, sweep, max(1, int(min_side_size)))
    left: ByClass[float] = [0] * m if m < CLASS_LIST_LIMIT else dict.fromkeys(sweep.classes, 0)
    L: float = 0
    prefix_sum = size_terms[0]
    max_proxy = -inf
    maxima = []
    cut_count = 0
    next_value_key = sweep.keys[0] // m * m + m
    for key, weight in sweep.iter_weighted_keys():
        j = key % m
        if key >= next_value_key:
            next_value_key = key - j + m
            if min_side_size <= L:
                if max_side_size < L:
                    break
                cut_count += 1
                if prefix_sum - size_terms[L] > max_proxy:
                    max_proxy = prefix_sum - size_terms[L]
                    maxima.append((max_proxy, key, L))
        old_count = left[j]
        terms = class_terms[j]
        left[j] = new_count = old_count + weight
        prefix_sum += terms[new_count] - terms[old_count]
        L += weight
    return maxima, cut_count, sweep.n


def scan_anova(sweep: Sweep, min_side_size: float, codes: ClassCodes) -> ScanResult:
    """Scan `sweep` with the proxy S_A/n = T²/(L·R), where T sums the left side's centered codes."""
    m = sweep.m
    n = sweep.n
    max_side_size = n - min_side_size
    cache = sweep.term_cache
    if cache.deviations is None:
        c = codes or range(m)
        mean = sum([c[j] * n_j for j, n_j in sweep.class_counts.items()]) / n
        centered = {j: c[j] - mean for j in sweep.classes}
        cache.S_T = sum([centered[j] ** 2 * n_j for j, n_j in sweep.class_counts.items()])
        cache.deviations = _index_by_class(centered, m)
    deviations = cache.deviations
    L: float = 0
    T = 0.0
    max_proxy = -inf
    maxima = []
    cut_count = 0
    next_value_key = sweep.keys[0] // m * m + m
    for key, weight in sweep.iter_weighted_keys():
        j = key % m
        if key >= next_value_key:
            next_value_key = key - j + m
            if min_side_size <= L:
                if max_side_size < L:
                    break
                cut_count += 1
                if max_proxy * (L * (n - L)) < T * T:
                    max_proxy = T * T / (L * (n - L))
                    maxima.append((max_proxy, key, L))
        T += deviations[j] * weight
        L += weight
    return maxima, cut_count, (cache.S_T + 1) * get_ratio_tie_factor(n) / n


def scan_squares(sweep: Sweep, min_side_size: float, codes: ClassCodes) -> ScanResult:
    """Scan `sweep` with the proxy Σ l_j²/L + Σ r_j²/R, which is n·(Gini gain) plus a constant."""
    m = sweep.m
    n = sweep.n
    max_side_size = n - min_side_size
    cache = sweep.term_cache
    if cache.doubled_sizes is None:
        doubled = {j: 2 * n_j for j, n_j in sweep.class_counts.items()}
        cache.doubled_sizes = _index_by_class(doubled, m)
        cache.squared_size_sum = sum_squared_class_sizes(sweep)
    doubled_sizes = cache.doubled_sizes
    difference = cache.squared_size_sum  # Σ r_j² − Σ l_j²
    left: ByClass[float] = [0] * m if m < CLASS_LIST_LIMIT else dict.fromkeys(sweep.classes, 0)
    L: float = 0
    squares: float = 0  # Σ l_j²
    max_proxy = -inf
    maxima = []
    cut_count = 0
    next_value_key = sweep.keys[0] // m * m + m
    for key, weight in sweep.iter_weighted_keys():
        j = key % m
        if key >= next_value_key:
            next_value_key = key - j + m
            if min_side_size <= L:
                if max_side_size < L:
                    break
                cut_count += 1
                if (proxy := squares / L + (squares + difference) / (n - L)) > max_proxy:
                    max_proxy = proxy
                    maxima.append((max_proxy, key, L))
        old_count = left[j]
        left[j] = new_count = old_count + weight
        squares += weight * (old_count + new_count)
        difference -= weight * doubled_sizes[j]
        L += weight
    return maxima, cut_count, n * get_ratio_tie_factor(n)


def sum_squared_class_sizes(sweep: Sweep) -> float:
    """Return Σ n_j² for `sweep`."""
    return sum([n_j * n_j for n_j in sweep.known])


def get_ratio_tie_factor(n: float) -> float:
    """Return the factor that widens the tolerance for a ratio on `n` rows.

    Near 1, S_Ar changes n times less than S_A/S_T, so more cuts tie.
    """
    return 1 + n / 50


def get_side_terms(f: Term, n: float, shift: int = 0) -> TermTable:
    """Return the table that maps k to f(k + shift) + f(n − k + shift), a list if possible."""
    if type(n) is not int:
        return TermTable(lambda k: f(k + shift) + f(n - k + shift))
    tabulate = _tabulate_side_terms_cached if n < CACHED_SIZE_LIMIT else _tabulate_side_terms
    return tabulate(f, n, shift)


def _tabulate_side_terms(f: Term, n: int, shift: int) -> TermTable:
    """Return the side terms of `f` for each integer from 0 to `n`."""
    terms = tabulate_term(f, 1 << (n + shift).bit_length())[shift : n + shift + 1]
    return cast(TermTable, list(map(add, terms, reversed(terms))))


_tabulate_side_terms_cached = lru_cache(1000)(_tabulate_side_terms)


def _scan_entropy_unweighted(f: Term, sweep: Sweep, min_side_size: int) -> ScanResult:
    """Run `scan_entropy` on a `sweep` with one row per key, using precomputed increments."""
    m = sweep.m
    keys = sweep.keys
    cache = sweep.term_cache
    class_terms, size_terms = cast("tuple[list[list[float]], list[float]]", cache.side_terms[f])
    if f not in cache.increments:
        cache.increments[f] = [
            list(map(sub, terms[1:], terms)) if terms else [] for terms in class_terms
        ]
    increments = list(map(iter, cache.increments[f]))
    prefix_sum = size_terms[0]
    max_proxy = -inf
    maxima: list[Maximum] = []
    cut_count = 0
    next_value_key = 0
    for key in keys[:min_side_size]:
        prefix_sum += next(increments[key % m])
        next_value_key = key // m * m + m
    stop = len(keys) - min_side_size + 1
    for key, size_term in zip(keys[min_side_size:stop], size_terms[min_side_size:]):
        j = key % m
        if key >= next_value_key:
            next_value_key = key - j + m
            cut_count += 1
            if prefix_sum - size_term > max_proxy:
                max_proxy = prefix_sum - size_term
                maxima.append((max_proxy, key, 0))
        prefix_sum += next(increments[j])
    if maxima:
        best_key = maxima[-1][1]
        maxima[-1] = max_proxy, best_key, bisect_left(keys, best_key)
    return maxima, cut_count, sweep.n


def _index_by_class[T](values: dict[int, T], m: int) -> ByClass[T]:
    """Return `values` as a list, which is faster to index, unless the class count `m` is large."""
    if m >= CLASS_LIST_LIMIT:
        return values
    return list(map(values.get, range(m)))  # type: ignore[arg-type]  # absent classes are not read
