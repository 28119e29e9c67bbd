"""Regression trees against scikit-learn and SciPy, and their invariance to the target's scale."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.tree import DecisionTreeRegressor
from support import make_random_columns

import minitree
from minitree import MinitreeError
from minitree.core.node import iter_preorder

METHODS = ["cart", "anova1", "anova2"]


def make_regression_columns(seed, digits=1, **options):
    """Return random columns from `seed` with a numeric target rounded to `digits` decimals."""
    columns = make_random_columns(seed, **options)
    rng = random.Random(seed)
    return columns | {"y": [round(int(k[1]) + rng.gauss(0, 0.5), digits) for k in columns["y"]]}


def fit_regression_tree(columns, criterion=None, weights=None, **options):
    """Fit a regression tree to `columns`, keeping any that look like identifiers."""
    data = minitree.from_columns(columns, weights=weights, keep=list(columns)[:-1])
    return minitree.fit(data, criterion, regression=True, **options)


def get_splits(tree):
    return [(node.split, list(node.children)) for node, _ in iter_preorder(tree.root)]


@pytest.mark.parametrize("seed", range(6))
def test_trees_and_pruning_paths_match_scikit_learn(seed):
    columns = make_regression_columns(seed, digits=9, rows=150, categorical=0, numeric=3)
    weights = [1 + 2 * random.Random(i).random() for i in range(150)] if seed % 2 else None
    X = list(zip(*list(columns.values())[:-1]))
    y = columns["y"]
    for depth in 3, None:
        reference = DecisionTreeRegressor(max_depth=depth).fit(X, y, weights)
        tree = fit_regression_tree(columns, weights=weights, max_depth=depth, cp=0)
        leaf_means = [node.mean for node, _ in iter_preorder(tree.root) if not node.split]
        assert sorted(leaf_means) == pytest.approx(
            sorted(reference.tree_.value[reference.tree_.feature < 0, 0, 0])
        )
        path = reference.cost_complexity_pruning_path(X, y, weights)
        n = tree.root.size
        assert [step.alpha / n for step in tree.sequence] == pytest.approx(
            path.ccp_alphas, abs=1e-12
        )
        assert [step.errors / n for step in tree.sequence] == pytest.approx(
            path.impurities, abs=1e-12
        )


def test_anova2_is_f_over_one_plus_f():
    columns = make_regression_columns(1, numeric=0, categorical=1)
    groups = [[y for c, y in zip(*columns.values()) if c == v] for v in set(columns["c0"])]
    F = stats.f_oneway(*groups).statistic
    [candidate] = fit_regression_tree(columns, "anova2", trace=True).trace.decisions[1].candidates
    assert candidate.score == pytest.approx(F / (1 + F))


def test_regression_on_class_codes_matches_the_classification_tree():
    columns = make_random_columns(3, rows=200)
    columns["y"] = [int(label[1]) for label in columns["y"]]
    classification_tree = minitree.fit(
        minitree.from_columns(columns), "anova2", class_codes="labels"
    )
    assert get_splits(fit_regression_tree(columns, "anova2")) == get_splits(classification_tree)


regression_tables = st.builds(
    make_regression_columns,
    seed=st.integers(0, 10**6),
    digits=st.integers(0, 2),
    rows=st.integers(3, 80),
    missing=st.sampled_from([0, 0.2]),
)


@pytest.mark.parametrize("criterion", METHODS)
@settings(max_examples=30)
@given(
    columns=regression_tables, prune=st.sampled_from([None, "none", "reduced-error", "early-stop"])
)
def test_splits_are_invariant_to_target_shift_and_scale(criterion, columns, prune):
    expected = get_splits(fit_regression_tree(columns, criterion, prune=prune))
    for transform in lambda y: y + 1e9, lambda y: y * 1e-9, lambda y: y * 1e9:
        transformed = columns | {"y": list(map(transform, columns["y"]))}
        assert get_splits(fit_regression_tree(transformed, criterion, prune=prune)) == expected


@pytest.mark.parametrize("criterion", METHODS)
@given(
    columns=regression_tables,
    weights=st.sampled_from([None, [1, 2], [1, 0.3, 2.7]]),
    options=st.fixed_dictionaries(
        {},
        optional={
            "splits": st.sampled_from(["multiway", "subset", "one-vs-rest"]),
            "missing": st.just("value"),
            "min_leaf": st.sampled_from([0, 4]),
            "max_depth": st.just(3),
        },
    ),
)
def test_both_engines_grow_the_same_regression_tree(criterion, columns, weights, options):
    if weights is not None:
        weights = (weights * 80)[: len(columns["y"])]
    options = {"max_depth": 6} | options
    fast, plain = (
        fit_regression_tree(columns, criterion, weights, engine=engine, **options)
        for engine in ("fast", "plain")
    )
    assert get_splits(fast) == get_splits(plain)


@pytest.mark.parametrize("start", range(9))
def test_an_offset_does_not_break_a_tie(start):
    """Evenly spaced targets tie at both thresholds, though not as floats near 10⁹."""
    tree = fit_regression_tree(
        {"x": [1, 2, 3], "y": [1e9 + (start + k) / 10 for k in range(3)]}, prune="none"
    )
    assert tree.root.split.threshold == 1.5


def test_an_outlier_does_not_hide_small_differences():
    tree = fit_regression_tree(
        {"x": [1, 2, 3, 4, 5], "y": [1e12, 1e-6, 1e-6, 2e-6, 2e-6]}, prune="none"
    )
    assert tree.size.leaves == 3


def test_missing_value_predicts_the_weighted_mean_of_branches(tmp_path):
    fit_regression_tree({"x": [1, 1, 1, 5], "y": [2, 2, 2, 10]}, prune="none").save(
        tmp_path / "tree.json"
    )
    tree = minitree.load(tmp_path / "tree.json")
    assert [tree.predict({"x": x}) for x in (0, 9, None)] == [2, 10, 4]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"criterion": "id3"}, "use one of cart, anova1, anova2"),
        ({"criterion": lambda table: 1}, "cannot grow a regression tree"),
        ({"prune": "fisher"}, "prune='fisher' needs classes"),
        ({"class_weight": "balanced"}, "class_weight needs classes"),
        ({"bins": {"y": 3}}, "take it out of bins"),
    ],
)
def test_classification_only_options_are_rejected(options, message):
    with pytest.raises(MinitreeError, match=message):
        fit_regression_tree(make_regression_columns(1), **options)


def test_regression_is_inferred_only_for_a_continuous_target():
    data = minitree.read("iris", "petal_length")
    assert str(minitree.fit(data)) == str(minitree.fit(data, "cart", regression=True))
    with pytest.raises(MinitreeError, match="regression=True"):
        minitree.fit(data, regression=False)
    assert minitree.fit(minitree.from_columns({"x": [1, 2], "y": [0, 1]}), "cart").classes == (0, 1)


COLUMNS_WITH_MISSING = {"c": ["u", "u", "v", "v", None, None], "y": [1, 3, 6, 8, 10, 20]}


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_score_is_scaled_by_the_fraction_of_known_values(engine):
    """The four known rows have the means 2 and 7, so S_A = 4·2.5² = 25."""
    [candidate] = (
        fit_regression_tree(COLUMNS_WITH_MISSING, "anova1", engine=engine, trace=True)
        .trace.decisions[1]
        .candidates
    )
    assert candidate.score == pytest.approx(25 * 4 / 6)


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_missing_value_branch_counts_in_the_total_sum_of_squares(engine):
    F = stats.f_oneway([1, 3], [6, 8], [10, 20]).statistic
    tree = fit_regression_tree(
        COLUMNS_WITH_MISSING, "anova2", missing="value", engine=engine, trace=True
    )
    [candidate] = tree.trace.decisions[1].candidates
    assert candidate.score == pytest.approx(F / (1 + F))


@pytest.mark.parametrize(("targets", "leaf_count"), [([0, 0, 10], 1), ([5, 5, -10], 2)])
def test_held_out_rows_prune_by_squared_error(targets, leaf_count):
    """The leaf predicts 0 and the root 5. Absolute error would reverse both decisions."""
    held_out = minitree.from_columns({"x": [1] * 3, "y": targets}, keep="x")
    tree = fit_regression_tree(
        {"x": [1, 2], "y": [0, 10]}, prune="reduced-error", validation=held_out
    )
    assert tree.size.leaves == leaf_count
