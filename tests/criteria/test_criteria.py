"""Compare each criterion with a textbook, SciPy or scikit-learn."""

from math import comb, factorial, log, log2, prod

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import euclidean
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier
from support import get_row_dicts, make_random_columns

import minitree
from minitree import Table
from minitree.core.builder import select_best_candidate
from minitree.core.multiway import Multiway
from minitree.core.split import Candidate
from minitree.criteria import anova1, anova2, ccp, chi2, contribution, distance, hellinger, id3, mdl
from minitree.stats import entropy
from minitree.training.presets import get_preset

count_matrices = st.integers(2, 4).flatmap(
    lambda m: st.lists(st.lists(st.integers(1, 30), min_size=m, max_size=m), min_size=2, max_size=5)
)


def _fit_decision(data, criterion, node=1, **options):
    """Fit a tree with `criterion` and return the traced decision at node number `node`."""
    return minitree.fit(data, criterion, trace=True, **options).trace.decisions[node]


def _compute_scores(*arguments, **options):
    """Return the score of each candidate of the decision that `_fit_decision` returns."""
    return [candidate.score for candidate in _fit_decision(*arguments, **options).candidates]


@pytest.mark.parametrize(
    "criterion, expected, tolerance",
    [
        ("id3", [0.247, 0.029, 0.152, 0.048], 1e-3),
        ("c45", [0.156, 0.019, 0.152, 0.049], 1e-3),
        ("anova1", [0.8143, 0.1310, 0.6429, 0.2143], 1e-4),
        ("anova2", [0.6511, 0.1894, 0.7500, 0.4615], 1e-4),
    ],
)
def test_play_tennis_root_scores(criterion, expected, tolerance):
    assert _compute_scores(minitree.read("play-tennis"), criterion) == pytest.approx(
        expected, abs=tolerance
    )


def test_play_tennis_entropy_and_total_sum_of_squares():
    assert entropy([9, 5]) == pytest.approx(0.940, abs=1e-3)
    assert anova2.total_sum_of_squares(Table([[2, 3], [4, 0], [3, 2]])) == pytest.approx(
        3.2143, abs=1e-4
    )


def test_watermelon_2_gains(shared):
    data = minitree.read(shared / "data/wild/watermelon-2.0.csv")
    assert entropy(list(_fit_decision(data, "id3").node.counts.values())) == pytest.approx(
        0.998, abs=1e-3
    )
    assert _compute_scores(data, "id3") == pytest.approx(
        [0.108, 0.143, 0.141, 0.381, 0.289, 0.006], abs=1e-3
    )
    assert sorted(_compute_scores(data, "id3", node=2))[-3:] == pytest.approx([0.458] * 3, abs=1e-3)


def test_watermelon_3_thresholds_and_gains(shared):
    density, sugar = _fit_decision(
        minitree.read(shared / "data/wild/watermelon-3.0.csv"), "id3"
    ).candidates[-2:]
    assert (density.split.threshold, sugar.split.threshold) == (0.3815, 0.126)
    assert (density.score, sugar.score) == pytest.approx((0.262, 0.349), abs=1e-3)


def test_watermelon_gains_with_missing_values(shared):
    data = minitree.read(shared / "data/wild/watermelon-2.0a-bom.csv")
    assert _compute_scores(data, "id3") == pytest.approx(
        [0.252, 0.171, 0.145, 0.424, 0.289, 0.006], abs=1e-3
    )


@given(count_matrices)
def test_gain_and_distance_against_scikit_learn(rows):
    information = mutual_info_score(None, None, contingency=rows) / log(2)
    joint = stats.entropy([n for row in rows for n in row], base=2)
    assert id3.score(Table(rows)) == pytest.approx(information, abs=1e-12)
    assert distance.score(Table(rows)) == pytest.approx(information / joint, abs=1e-12)


@given(count_matrices)
def test_the_g_statistic_is_a_multiple_of_the_gain(rows):
    G = stats.chi2_contingency(rows, correction=False, lambda_="log-likelihood").statistic
    table = Table(rows)
    assert 2 * table.n * log(2) * id3.score(table) == pytest.approx(G, abs=1e-9)


@given(count_matrices)
def test_the_j_measures_add_up_to_the_gain(rows):
    table = Table(rows)
    J = [sum(row) / table.n * stats.entropy(row, table.class_sizes, base=2) for row in rows]
    assert id3.score(table) == pytest.approx(sum(J), abs=1e-12)


@given(count_matrices)
def test_anova_against_scipy(rows):
    F = stats.f_oneway(
        *([j for j, n in enumerate(row) for _ in range(n)] for row in rows)
    ).statistic
    assert anova2.score(Table(rows)) == pytest.approx(F / (1 + F), abs=1e-10)


@given(count_matrices)
def test_chi2_against_scipy(rows):
    p = stats.chi2_contingency(rows, correction=False).pvalue
    assert chi2.score(Table(rows)) == pytest.approx(-log(p), rel=1e-9, abs=1e-9)


@given(count_matrices)
def test_mdl_against_integer_arithmetic(rows):
    def code_length(row):
        permutation_count = factorial(sum(row)) // prod(map(factorial, row))
        return log2(permutation_count * comb(sum(row) + len(row) - 1, len(row) - 1))

    parent = list(map(sum, zip(*rows)))
    assert mdl.score(Table(rows)) == pytest.approx(
        (code_length(parent) - sum(map(code_length, rows))) / sum(parent)
    )


@given(count_matrices)
def test_hellinger_is_the_largest_distance_of_one_class_from_the_rest(rows):
    def sqrt_proportions(column):
        return [(n / sum(column)) ** 0.5 for n in column]

    distances = [
        euclidean(
            sqrt_proportions(class_counts),
            sqrt_proportions([sum(r) - n for r, n in zip(rows, class_counts)]),
        )
        for class_counts in zip(*rows)
    ]
    assert hellinger.score(Table(rows)) == pytest.approx(max(distances))


@given(count_matrices, st.integers(2, 1000))
def test_ccp_ignores_class_skew(rows, skew_factor):
    skewed = [[row[0] * skew_factor, *row[1:]] for row in rows]
    assert ccp.score(Table(skewed)) == pytest.approx(ccp.score(Table(rows)), abs=1e-12)
    assert ccp.score(Table(rows)) > -1e-12


def test_ccp_breaks_a_tie_by_hellinger_distance():
    tied = [Table([[2, 0], [0, 2], [2, 2]]), Table([[9, 1], [1, 9]])]
    near, far = sorted(tied, key=hellinger.score)
    candidates = [Candidate(Multiway(i, 2), table, 0.5) for i, table in enumerate((near, far))]
    method = get_preset("ccp")
    assert select_best_candidate(method.selection.shortlist(candidates, None), method).table is far


@given(count_matrices)
def test_simplified_entropy_is_a_lower_bound(rows):
    assert all(contribution.simplified_entropy(row) <= entropy(row) + 1e-12 for row in rows)


def test_contribution_factor_prevents_a_split_on_an_identifier():
    columns = {"id": [f"r{i}" for i in range(60)]} | make_random_columns(1)
    data = minitree.from_columns(columns, keep="id")
    assert minitree.fit(data, "id3").root.split.column == 0
    assert minitree.fit(data, "contribution").root.split.column != 0


def test_no_correction_when_all_attributes_have_equally_many_values():
    root = _fit_decision(minitree.read("play-tennis", ignore=["humidity", "wind"]), "contribution")
    assert root.shortlist == root.candidates


def test_correction_applies_to_every_attribute_with_the_maximum_value_count():
    root = _fit_decision(minitree.read("play-tennis"), "contribution")
    factors = [after.score / before.score for before, after in zip(root.candidates, root.shortlist)]
    assert factors == pytest.approx([1 - 5 / 14, 1 - 6 / 14, 1, 1])


@pytest.mark.parametrize("criterion, sklearn_criterion", [("gini", "gini"), ("id3", "entropy")])
@pytest.mark.parametrize("seed", range(5))
def test_thresholds_against_scikit_learn(criterion, sklearn_criterion, seed):
    data = minitree.from_columns(make_random_columns(seed, rows=500, categorical=0, numeric=3))
    rows = get_row_dicts(data)
    X = [list(row.values())[:-1] for row in rows]
    y = [row["y"] for row in rows]
    sklearn_tree = DecisionTreeClassifier(criterion=sklearn_criterion, max_depth=2).fit(X, y)
    tree = minitree.fit(data, criterion, max_depth=2)
    assert [tree.predict(row) for row in rows] == list(sklearn_tree.predict(X))


def test_an_empty_branch_counts_in_r_and_adds_nothing_to_s_a():
    full = Table([[5, 1], [1, 5]])
    with_empty = Table([[5, 1], [0, 0], [1, 5]])
    assert anova1.score(with_empty) == anova1.score(full)
    assert anova2.score(with_empty) < anova2.score(full)
    assert anova2.score(Table([[1, 0], [0, 1]])) == 0  # n ≤ r
