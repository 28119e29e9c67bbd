"""ANOVA 2.0: the ratio of S_A to its expectation. Ding, Hong and Yuan 2007, §2.3.

    S_T    = Σ c_j²·n_j − T²/n                                           (8)
    E(S_A) = (r−1)/(n−r)·(S_T − S_A) + S_A                               (7)
    S_Ar   = S_A / E(S_A), or 0 when n ≤ r or E(S_A) = 0

r counts all of the attribute's values, including empty branches, as the paper's code does.
Three parts of the method are in other modules:

- S_A, equations (5) and (6), is in `anova1.py`.
- A split needs S_Ar > α. `training/presets.py` sets α = 0.8, and `core/builder.py` checks it.
- The table carries the codes c_j, which `training/class_codes.py` assigns.

OUR EXTENSION: the paper has only one split for each attribute. A threshold or a subset is a
split with r = 2, and the best of t such splits is penalized for the search. With S_Ar = F/(1 + F):

    F′    = max(0, F − ln t), or max(0, F − 2·ln t) for subsets
    S_Ar′ = F′/(1 + F′)

Each side of such a split also needs ⌊n/(5·m)⌋ − 2 rows, up to 25. On a smaller side, one or two
rows of a rare class give a large F by chance.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 4)  # outlook in play-tennis
0.6511
"""

from collections.abc import Iterator
from math import inf, isfinite, log
from operator import mul

from minitree.core.table import Table
from minitree.core.ties import ABS_TOLERANCE
from minitree.criteria import anova1
from minitree.document.steps import (
    KEY_ROLE,
    NODE_ROLE,
    Step,
    format_formula,
    format_split_count,
    format_sum,
)
from minitree.i18n.message import Message
from minitree.stats.tails import f_tail

SYMBOL = "S_Ar"
CONVEX = True

MAX_REQUIRED_SIDE_SIZE = 25  # as in C4.5


def score(table: Table) -> float:
    """Return S_Ar for `table`, with our penalty if its split was selected from several."""
    S_A = anova1.between_sum_of_squares(table)  # equation (6)
    S_T = total_sum_of_squares(table)  # equation (8)
    S_Ar = sum_of_squares_ratio(S_A, S_T, table.n, table.r)
    return apply_search_penalty(S_Ar, table.thresholds, table.subsets)


def total_sum_of_squares(table: Table) -> float:
    """Return S_T, the total sum of squares of `table`: equation (8).

    Like equation (6), it is computed from deviations to avoid cancellation.
    """
    mean = sum(map(mul, table.codes, table.class_sizes)) / table.n  # μ = T/n
    return sum([n_j * (c_j - mean) ** 2 for c_j, n_j in zip(table.codes, table.class_sizes)])


def sum_of_squares_ratio(S_A: float, S_T: float, n: float, r: int) -> float:
    """Return S_Ar = S_A/E(S_A) for `n` rows in `r` branches (§2.3, after equation (8))."""
    if n <= r or S_A <= ABS_TOLERANCE:  # The paper's two special cases; E(S_A) = 0 implies S_A = 0.
        return 0
    return S_A / expectation(S_A, S_T, n, r)


def expectation(S_A: float, S_T: float, n: float, r: int) -> float:
    """Return E(S_A) for `n` rows in `r` branches: equation (7)."""
    S_e = S_T - S_A  # equation (2)
    # Equation (3) is E(S_A) = (r−1)·σ² + Σ n_i·α_i². Substituting σ² = S_e/(n−r), which is
    # equation (4), and Σ n_i·α_i² = S_A gives equation (7).
    return (r - 1) / (n - r) * S_e + S_A


def apply_search_penalty(S_Ar: float, thresholds: int, subsets: int = 1) -> float:
    """Return S_Ar′, given the number of `thresholds` or `subsets` tried (our extension)."""
    if thresholds * subsets == 1 or S_Ar >= 1:  # At S_Ar = 1, F is infinite.
        return S_Ar
    F = S_Ar / (1 - S_Ar)
    F_prime = max(0, F - log(thresholds) - 2 * log(subsets))
    return F_prime / (1 + F_prime)


def get_min_side_size(n: float, m: int) -> int:
    """Return the minimum rows on each side, at a node of `n` rows and `m` classes (our extension).

    It applies only to a column that has more than one possible split.

    >>> get_min_side_size(39, 2), get_min_side_size(200, 2), get_min_side_size(5000, 2)
    (1, 18, 25)
    """
    return min(MAX_REQUIRED_SIDE_SIZE, int(n / (5 * m)) - 2)


# The rest of this module only formats the worked solution.

RATIO_LEGEND = Message(
    "S_T is the total sum of squares, and S_e that within the branches. r counts the branches, "
    "empty ones included. S_Ar is S_A over its expectation E(S_A), and equals F/(1 + F)."
)
LEGEND = Message(t"{anova1.LEGEND} {RATIO_LEGEND} p is the p-value of the usual F test.")
CHARGE = Message(
    "The best of a column's t thresholds or subsets pays for the search, which is our extension: "
    "F′ = max(0, F − ln t) takes the place of F. For subsets, the penalty is 2·ln t."
)


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of equations (6) to (8), S_Ar and the F test for `table`."""
    *total_steps, S_A_step = anova1.steps(table)
    yield from total_steps
    yield S_A_step._replace(role=KEY_ROLE)

    T = sum(anova1.compute_branch_totals(table))
    S_A = anova1.between_sum_of_squares(table)
    S_T = total_sum_of_squares(table)
    substitution = format_sum("{}²·{}", table.codes, table.class_sizes) + format_formula(
        " − {}²/{}", T, table.n
    )
    yield Step("S_T", "Σ c_j²·n_j − T²/n", substitution, S_T, role=NODE_ROLE)
    yield from iter_ratio_steps(S_A, S_T, table.n, table.r, table.thresholds, table.subsets)
    yield from iter_f_test_steps(S_A, S_T, table.n, table.r, len(table.counts))


def iter_ratio_steps(
    S_A: float, S_T: float, n: float, r: int, thresholds: int, subsets: int
) -> Iterator[Step]:
    """Yield the arithmetic from `S_A` and `S_T` to S_Ar, including any search penalty."""
    S_e = S_T - S_A
    yield Step("S_e", "S_T − S_A", format_formula("{} − {}", S_T, S_A), S_e)
    if n <= r or S_T <= ABS_TOLERANCE:
        remark = Message("as n ≤ r") if n <= r else Message("as S_T = 0")
        yield Step("S_Ar", "", "", 0, remark)
        return

    E = expectation(S_A, S_T, n, r)
    substitution = format_formula("({0} − 1)/({1} − {0})·{2} + {3}", r, n, S_e, S_A)
    yield Step("E(S_A)", "(r − 1)/(n − r)·S_e + S_A", substitution, E, role=KEY_ROLE)

    ratio_step = Step(
        "S_Ar", "S_A/E(S_A)", format_formula("{}/{}", S_A, E), sum_of_squares_ratio(S_A, S_T, n, r)
    )
    f_step = _create_f_step(S_A, S_T, n, r)
    if thresholds * subsets == 1 or not isfinite(f_step.value):
        yield ratio_step
        yield f_step
    else:
        yield ratio_step._replace(symbol=Message("the paper's S_Ar"))
        yield f_step
        yield from _iter_penalty_steps(ratio_step.value, f_step, thresholds, subsets)


def _iter_penalty_steps(S_Ar: float, f_step: Step, thresholds: int, subsets: int) -> Iterator[Step]:
    """Yield the arithmetic of F′ and of the penalized `S_Ar`, starting from `f_step`."""
    t = thresholds * subsets
    factor = 2 if subsets > 1 else 1
    factor_text = "2·" if subsets > 1 else ""
    F_prime = max(0, f_step.value - factor * log(t))
    substitution = f"max(0, {f_step.format_result()} − {factor_text}ln({format_split_count(t)}))"
    remark = Message("our charge for choosing among t splits")
    yield Step("F′", f"max(0, F − {factor_text}ln t)", substitution, F_prime, remark, role=KEY_ROLE)
    penalized_ratio = apply_search_penalty(S_Ar, thresholds, subsets)
    yield Step("S_Ar", "F′/(1 + F′)", format_formula("{0}/(1 + {0})", F_prime), penalized_ratio)


def iter_f_test_steps(
    S_A: float, S_T: float, n: float, r: int, nonempty_count: int
) -> Iterator[Step]:
    """Yield the standard F test, which counts only the `nonempty_count` branches that have rows.

    It tests H_0 of §2.1, that all μ_i are equal, under the normal model of equation (1).
    """
    if n <= nonempty_count or S_T <= ABS_TOLERANCE:
        return
    f_step = _create_f_step(S_A, S_T, n, nonempty_count)
    if nonempty_count < r:
        remark = Message(
            t"with r = {nonempty_count}; the paper's r = {r} also counts the empty branches"
        )
        yield f_step._replace(symbol=Message("usual F"), formula="", about=remark)
    F = f_step.value
    df = (nonempty_count - 1, n - nonempty_count)
    yield Step(
        "p", format_formula("P(F({}, {}) ≥ {})", *df, F), "", f_tail(F, *df), is_p_value=isfinite(F)
    )


def f_statistic(S_A: float, S_T: float, n: float, r: int) -> float:
    """Return the F for which S_Ar = F/(1 + F), for `n` rows in `r` branches.

    If no branch is empty, this is the standard F statistic of a one-way ANOVA.
    """
    S_e = S_T - S_A  # equation (2)
    if S_e <= ABS_TOLERANCE * S_T:
        return inf
    variance = S_e / (n - r)  # σ², equation (4)
    return (S_A / (r - 1)) / variance


def _create_f_step(S_A: float, S_T: float, n: float, r: int) -> Step:
    """Return the step that computes F for `n` rows in `r` branches."""
    substitution = format_formula("({}/{})/({}/{})", S_A, r - 1, S_T - S_A, n - r)
    return Step("F", "(S_A/(r − 1))/(S_e/(n − r))", substitution, f_statistic(S_A, S_T, n, r))
