"""Each criterion's proxy, and its conversion to the score. `prefix_sums.py` defines the symbols.

A criterion with no dedicated scan computes its proxy from the sums A and B of `_scan_class_terms`.
Below, f(x) = x·log₂ x.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import partial
from math import ceil, inf, log, log2, sqrt
from operator import add, neg
from types import ModuleType
from typing import NamedTuple, cast

from minitree.core.criterion import Criterion
from minitree.criteria import (
    anova1,
    anova2,
    catanova,
    ccp,
    ccp_gini,
    chi2,
    contribution,
    distance,
    error,
    gain_ratio,
    gini,
    hellinger,
    id3,
    mdl,
)
from minitree.fast.prefix_sums import (
    ClassCodes,
    find_near_ties,
    get_side_terms,
    is_numerically_stable,
    scan_anova,
    scan_entropy,
    scan_squares,
    sum_squared_class_sizes,
)
from minitree.fast.scores import Term, TermTable, x_log_x
from minitree.fast.sweep import ClassTerm, Maximum, ScanResult, Sweep
from minitree.stats.tails import log_chi2_tail

type Scan = Callable[[Sweep, float, ClassCodes], ScanResult]
type CutSums = list[tuple[float, float, float]]  # L, A and B at each cut

HELLINGER_SCALE = 10  # widens the tolerance for near ties, as square roots amplify rounding errors


class Proxy(NamedTuple):
    """The functions that find a criterion's best threshold from prefix sums."""

    scan: Scan
    convert_to_score: Callable[[float, Sweep], float]
    # Maps the score, the cut count t and n to the score minus the search penalty.
    apply_penalty: Callable[[float, int, float], float] | None = None


def get_proxy(criterion: Criterion) -> Proxy | None:
    """Return the proxy of `criterion`, or None. A custom criterion need not be hashable."""
    return PROXIES.get(criterion) if type(criterion) is ModuleType else None


def find_cut_keys(
    sweep: Sweep,
    min_side_size: float,
    tie_tolerance: float,
    criterion: Criterion,
    codes: ClassCodes,
) -> tuple[list[int], int]:
    """Return the first key after each cut of `sweep` that may win, and the count of all cuts."""
    if type(sweep.n) is int:
        min_side_size = ceil(min_side_size)  # comparing two integers is faster than mixed types
    proxy = get_proxy(criterion)
    if not proxy or not is_numerically_stable(sweep.n, min_side_size):
        keys, _ = _compute_cut_sums(sweep, min_side_size, {}, {})
        return keys, len(keys)
    maxima, cut_count, scale = sweep.scan_result or proxy.scan(sweep, min_side_size, codes)
    return find_near_ties(maxima, scale, tie_tolerance), cut_count


def _compute_cut_sums(
    sweep: Sweep, min_side_size: float, class_terms: dict[int, TermTable], factors: dict[int, float]
) -> tuple[list[int], CutSums]:
    """Return each cut's key, and its L, A = Σ class_terms[j][l_j] and B = Σ factors[j]·l_j."""
    m = sweep.m
    max_side_size = sweep.n - min_side_size
    left: dict[int, float] = dict.fromkeys(sweep.classes, 0)
    L: float = 0
    A: float = sum([terms[0] for terms in class_terms.values()])
    B = 0.0
    keys = []
    sums = []
    next_value_key = sweep.keys[0] // m * m + m
    for key, weight in sweep.iter_weighted_keys():
        j = key % m
        if key >= next_value_key:
            next_value_key = key - j + m
            if min_side_size <= L <= max_side_size:
                keys.append(key)
                sums.append((L, A, B))
        if class_terms:
            old_count = left[j]
            terms = class_terms[j]
            left[j] = new_count = old_count + weight
            A += terms[new_count] - terms[old_count]
            B += factors[j] * weight
        L += weight
    return keys, sums


def _scan_class_terms(
    term: ClassTerm,
    factor: Term,
    compute_proxies: Callable[[CutSums, Sweep], list[float]],
    sweep: Sweep,
    min_side_size: float,
    codes: ClassCodes,
) -> ScanResult:
    """Scan `sweep` with A = Σ term(l_j, n_j) and B = Σ factor(n_j)·l_j.

    `compute_proxies` must return proxies on the scale of the score.
    """
    cache = sweep.term_cache.class_terms
    if term not in cache:
        class_sizes = {j: n_j for j, n_j in sweep.class_counts.items() if n_j}
        class_terms = {j: _tabulate_class_term(term, n_j) for j, n_j in class_sizes.items()}
        cache[term] = class_terms, {j: factor(n_j) for j, n_j in class_sizes.items()}
    keys, sums = _compute_cut_sums(sweep, min_side_size, *cache[term])
    return _find_running_maxima(compute_proxies(sums, sweep), keys), len(keys), 1


def _tabulate_class_term(term: ClassTerm, n_j: float) -> TermTable:
    """Return the table that maps l_j to `term(l_j, n_j)`."""
    if type(n_j) is int:
        return cast(TermTable, [term(l_j, n_j) for l_j in range(n_j + 1)])
    return TermTable(lambda l_j: term(l_j, n_j))


def _find_running_maxima(proxies: Iterable[float], keys: list[int]) -> list[Maximum]:
    """Return each of `proxies` that exceeds all the earlier ones, with its key from `keys`."""
    max_proxy = -inf
    maxima: list[Maximum] = []
    for proxy, key in zip(proxies, keys):
        if proxy > max_proxy:
            max_proxy = proxy
            maxima.append((proxy, key, 0))
    return maxima


def _entropy_term(l_j: float, n_j: float) -> float:
    """Return f(l_j) + f(r_j)."""
    return x_log_x(l_j) + x_log_x(n_j - l_j)


def _compute_contribution_proxies(sums: CutSums, sweep: Sweep) -> list[float]:
    """Return the negated H₂_split of each cut, from `sums` with A = Σ l_j² and B = 2·Σ n_j·l_j."""
    n = sweep.n
    squares = sum_squared_class_sizes(sweep)
    return [
        (L * log2(A / (L * L)) + (n - L) * log2((squares - B + A) / (n - L) ** 2)) / n
        for L, A, B in sums
    ]


def _compute_ccp_proxies(sums: CutSums, sweep: Sweep) -> list[float]:
    """Return the negated CCP entropy of each cut.

    With CC_j = l_j/n_j, `sums` has A = Σ [f(CC_j) + f(1 − CC_j)] and B = Σ CC_j.
    """
    m = len(sweep.known) - sweep.known.count(0)
    return [(A - B * log2(B) - (m - B) * log2(m - B)) / m for _, A, B in sums]


def _compute_ccp_gini_proxies(sums: CutSums, sweep: Sweep) -> list[float]:
    """Return 1 minus each cut's CCP Gini impurity, from `sums` with A = Σ CC_j², B = Σ CC_j."""
    m = len(sweep.known) - sweep.known.count(0)
    return [(A / B + (m - 2 * B + A) / (m - B)) / m for _, A, B in sums]


def _compute_chi2_proxies(sums: CutSums, sweep: Sweep) -> list[float]:
    """Return χ²/n for each cut, from `sums` with A = Σ l_j²/n_j."""
    n = sweep.n
    return [(n * A - L * L) / (L * (n - L)) for L, A, _ in sums]


def _compute_distance_proxies(sums: CutSums, sweep: Sweep) -> list[float]:
    """Return each cut's gain over its joint entropy, from `sums` with A = Σ [f(l_j) + f(r_j)]."""
    size_terms = get_side_terms(x_log_x, sweep.n)
    f_n = x_log_x(sweep.n)
    class_bits = f_n - sum(map(x_log_x, sweep.known))
    return [(class_bits + A - size_terms[L]) / (f_n - A) for L, A, _ in sums]


def _compute_gain_ratio_proxies(sums: CutSums, sweep: Sweep) -> list[float]:
    """Return the gain ratio of each cut, from `sums` with A = Σ [f(l_j) + f(r_j)]."""
    size_terms = get_side_terms(x_log_x, sweep.n)
    f_n = x_log_x(sweep.n)
    class_bits = f_n - sum(map(x_log_x, sweep.known))
    return [(class_bits + A - size_terms[L]) / (f_n - size_terms[L]) for L, A, _ in sums]


def _scan_mdl(sweep: Sweep, min_side_size: float, codes: ClassCodes) -> ScanResult:
    """Scan `sweep` with the reduction in description length as the proxy."""
    return scan_entropy(mdl.log2_factorial, sweep.m - 1, sweep, min_side_size, None)


def _scan_error(sweep: Sweep, min_side_size: float, codes: ClassCodes) -> ScanResult:
    """Scan `sweep` with the proxy max l_j + max r_j, the weight that is classified correctly."""
    m = sweep.m

    def accumulate_majority(weighted_keys: list[tuple[int, float]]) -> list[float]:
        """Return the largest class count in each prefix of `weighted_keys`."""
        counts: dict[int, float] = dict.fromkeys(sweep.classes, 0)
        majorities: list[float] = [0]
        for key, weight in weighted_keys:
            counts[key % m] = count = counts[key % m] + weight
            majorities.append(count if count > majorities[-1] else majorities[-1])
        return majorities

    weighted_keys = list(sweep.iter_weighted_keys())
    left_majorities = accumulate_majority(weighted_keys)
    right_majorities = reversed(accumulate_majority(weighted_keys[::-1]))
    correct_counts = list(map(add, left_majorities, right_majorities))
    keys, _ = _compute_cut_sums(sweep, min_side_size, {}, {})
    proxies = [correct_counts[bisect_left(sweep.keys, key)] for key in keys]
    return _find_running_maxima(proxies, keys), len(keys), sweep.n


def _scan_hellinger(sweep: Sweep, min_side_size: float, codes: ClassCodes) -> ScanResult:
    """Scan `sweep` with the largest d²/2 − 1 of any class as the proxy.

    While rows of other classes cross the threshold, a class's distance d falls and then rises. Its
    maximum is therefore adjacent to one of its rows, or at the first or last cut.
    """
    m = sweep.m
    n = sweep.n
    sizes = sweep.class_counts
    classes = [j for j in sizes if sizes[j]]
    keys, sums = _compute_cut_sums(sweep, min_side_size, {}, {})
    if len(classes) < 2 or not keys:
        return [(-1, key, 0) for key in keys], len(keys), 1
    cache = sweep.term_cache
    if cache.hellinger_scales is None:
        cache.hellinger_scales = {j: 1 / sqrt(sizes[j] * (n - sizes[j])) for j in classes}
    scales = cache.hellinger_scales
    left: dict[int, float] = dict.fromkeys(classes, 0)
    overlaps = [1.0] * len(keys)  # 1 − d²/2 at each cut
    cut_keys = iter(keys)
    next_cut_key = next(cut_keys)
    sentinel_key = sweep.keys[-1] + 1
    cut_index = -1
    last_cut_index = len(keys) - 1
    L: float = 0
    recent_classes: list[int] = []  # the classes seen since the previous cut
    for key, weight in sweep.iter_weighted_keys():
        j = key % m
        if key >= next_cut_key:
            cut_index += 1
            next_cut_key = next(cut_keys, sentinel_key)
            L = sums[cut_index][0]
            if cut_index in (0, last_cut_index):
                adjacent_classes = classes
            elif j in recent_classes:
                adjacent_classes = recent_classes
            else:
                adjacent_classes = [*recent_classes, j]
            recent_classes = [j]
        elif 0 <= cut_index < last_cut_index and j not in recent_classes:
            recent_classes.append(j)
            adjacent_classes = [j]
        else:
            adjacent_classes = []
        for k in adjacent_classes:
            l_k = left[k]
            r_k = sizes[k] - l_k
            overlap = (sqrt(abs(l_k * (L - l_k))) + sqrt(abs(r_k * (n - L - r_k)))) * scales[k]
            if overlap < overlaps[cut_index]:
                overlaps[cut_index] = overlap
        left[j] += weight
    return _find_running_maxima(map(neg, overlaps), keys), len(keys), HELLINGER_SCALE


def _scan_gini(sweep: Sweep, min_side_size: float, codes: ClassCodes) -> ScanResult:
    """Scan `sweep` for the Gini gain. With two classes it is 2·S_A/n, whose scan is faster."""
    scan = scan_anova if sweep.m == 2 else scan_squares
    return scan(sweep, min_side_size, None)


def _convert_to_anova2(proxy: float, sweep: Sweep) -> float:
    """Return S_Ar for a `proxy` from `scan_anova`."""
    return anova2.sum_of_squares_ratio(proxy * sweep.n, sweep.term_cache.S_T, sweep.n, 2)


def _convert_to_gini(proxy: float, sweep: Sweep) -> float:
    """Return the Gini gain for a `proxy` from `_scan_gini`."""
    if sweep.m == 2:
        return 2 * proxy
    baseline = sweep.term_cache.squared_size_sum / sweep.n
    return (proxy - baseline) / sweep.n


def _convert_to_catanova(proxy: float, sweep: Sweep) -> float:
    """Return the CATANOVA ratio for a `proxy` from `scan_squares`."""
    baseline = sweep.term_cache.squared_size_sum / sweep.n
    return anova2.sum_of_squares_ratio(proxy - baseline, sweep.n - baseline, sweep.n, 2)


def _apply_anova_penalty(score: float, t: int, n: float) -> float:
    """Return `score` with the penalty for choosing among `t` cuts."""
    return anova2.apply_search_penalty(score, t)


PROXIES: dict[Criterion, Proxy] = {
    id3: Proxy(partial(scan_entropy, x_log_x, 0), lambda proxy, sweep: proxy / sweep.n),
    mdl: Proxy(
        _scan_mdl, lambda proxy, sweep: proxy / sweep.n, lambda score, t, n: score - log2(t) / n
    ),
    anova1: Proxy(scan_anova, lambda proxy, sweep: proxy * sweep.n),
    anova2: Proxy(scan_anova, _convert_to_anova2, _apply_anova_penalty),
    gini: Proxy(_scan_gini, _convert_to_gini),
    catanova: Proxy(scan_squares, _convert_to_catanova, _apply_anova_penalty),
    error: Proxy(_scan_error, lambda proxy, sweep: (proxy - max(sweep.known)) / sweep.n),
    hellinger: Proxy(_scan_hellinger, lambda proxy, sweep: sqrt(max(0, 2 + 2 * proxy))),
    contribution: Proxy(
        partial(
            _scan_class_terms,
            lambda l_j, n_j: l_j * l_j,
            lambda n_j: 2 * n_j,
            _compute_contribution_proxies,
        ),
        lambda proxy, sweep: proxy - log2(sum_squared_class_sizes(sweep) / sweep.n**2),
    ),
    ccp: Proxy(
        partial(
            _scan_class_terms,
            lambda l_j, n_j: _entropy_term(l_j / n_j, 1),
            lambda n_j: 1 / n_j,
            _compute_ccp_proxies,
        ),
        lambda proxy, sweep: proxy + log2(len(sweep.known)),
    ),
    ccp_gini: Proxy(
        partial(
            _scan_class_terms,
            lambda l_j, n_j: (l_j / n_j) ** 2,
            lambda n_j: 1 / n_j,
            _compute_ccp_gini_proxies,
        ),
        lambda proxy, sweep: proxy - 1 / len(sweep.known),
    ),
    chi2: Proxy(
        partial(_scan_class_terms, lambda l_j, n_j: l_j * l_j / n_j, float, _compute_chi2_proxies),
        lambda proxy, sweep: -log_chi2_tail(proxy * sweep.n, len(sweep.known) - 1),
        lambda score, t, n: max(0, score - log(t)),
    ),
    distance: Proxy(
        partial(_scan_class_terms, _entropy_term, float, _compute_distance_proxies),
        lambda proxy, sweep: proxy,
    ),
    gain_ratio: Proxy(
        partial(_scan_class_terms, _entropy_term, float, _compute_gain_ratio_proxies),
        lambda proxy, sweep: proxy,
    ),
}
