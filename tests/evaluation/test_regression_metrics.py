"""Regression metrics against scikit-learn."""

from random import Random

import pytest
from sklearn import metrics
from sklearn.tree import DecisionTreeRegressor

import minitree
from minitree.core.regression_engine import compute_weighted_mean
from minitree.evaluation.cross_validation import FoldPlan
from minitree.render.scores import format_validation_title, serialize_scores
from minitree.training.options import Options


def make_regression_rows(offset=0, scale=1, missing_rate=0.1):
    """Return 120 seeded rows whose target is multiplied by `scale` and shifted by `offset`."""
    rng = Random(1)
    rows = []
    for _ in range(120):
        x = rng.randrange(1000)
        c = rng.choice("abc")
        y = (x // 100 + 3 * (c == "a") + rng.randrange(64) / 16) * scale + offset
        rows.append({"x": None if rng.random() < missing_rate else x, "c": c, "y": y})
    return rows


def compute_expected_metrics(actual, predicted, weights):
    """Return scikit-learn's RMSE, MAE and R² of `predicted`, wrapped in `pytest.approx`."""
    scores = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    return pytest.approx([score(actual, predicted, sample_weight=weights) for score in scores])


@pytest.mark.parametrize("weights", [None, [1, 2.5, 0, 0.5] * 15])
def test_regression_metrics_match_scikit_learn(weights):
    rows = make_regression_rows()
    tree = minitree.fit(minitree.from_rows(rows[:60]), regression=True, prune="none", max_depth=3)
    scores = minitree.evaluate(tree, minitree.from_rows(rows[60:], weights=weights))
    actual = [row["y"] for row in rows[60:]]
    predicted = [compute_weighted_mean(tree.route_named_row(row)) for row in rows[60:]]
    assert [scores.rmse, scores.mae, scores.r2] == compute_expected_metrics(
        actual, predicted, weights
    )
    row_weights = weights or [1] * 60
    mean = sum(y * weight for y, weight in zip(actual, row_weights)) / sum(row_weights)
    assert [scores.baseline_rmse, scores.baseline_mae, 0] == compute_expected_metrics(
        actual, [mean] * 60, weights
    )


@pytest.mark.parametrize("weights", [None, [1, 2.5, 3] * 40])
def test_cross_validation_matches_scikit_learn_on_the_same_folds(weights):
    rows = [{"x": row["x"], "y": row["y"]} for row in make_regression_rows(missing_rate=0)]
    data = minitree.from_rows(rows, weights=weights)
    options = {"regression": True, "max_depth": 2}
    cv = minitree.cross_validate(data, "anova1", folds=4, **options)
    row_weights = weights or [1] * 120
    predicted = {}
    for held_out_indices in FoldPlan(data, 4, 1, Options(**options)).test_rows_by_fold:
        training_indices = [i for i in range(120) if i not in held_out_indices]
        tree = DecisionTreeRegressor(max_depth=2).fit(
            [[rows[i]["x"]] for i in training_indices],
            [rows[i]["y"] for i in training_indices],
            [row_weights[i] for i in training_indices],
        )
        predicted |= zip(held_out_indices, tree.predict([[rows[i]["x"]] for i in held_out_indices]))
    predictions = [predicted[i] for i in range(120)]
    assert [cv.rmse, cv.mae, cv.r2] == compute_expected_metrics(
        [row["y"] for row in rows], predictions, weights
    )
    assert format_validation_title(cv).startswith("Shuffled 4-fold")
    assert len(serialize_scores(cv)["fold_rmses"]) == 4


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 2**-30)])
def test_metrics_scale_with_the_target(offset, scale):
    original, transformed = (
        minitree.cross_validate(minitree.from_rows(rows), folds=3, regression=True)
        for rows in (make_regression_rows(), make_regression_rows(offset, scale))
    )
    assert [transformed.rmse / scale, transformed.mae / scale, transformed.r2] == pytest.approx(
        [original.rmse, original.mae, original.r2], rel=1e-6
    )


def test_missing_targets_are_skipped_and_constant_targets_have_no_r2(write):
    tree = minitree.fit(minitree.from_rows(make_regression_rows()), regression=True)
    scores = minitree.evaluate(tree, write("x,c,y\n1,a,0.1\n900,b,0.1\n5,a,\n7,c,0.1\n"))
    assert (scores.rows, scores.r2) == (3, None)
    assert "no number: 1" in scores.notes[-1]
    assert "R²: none" in scores.format_summary("Test")
    with pytest.raises(minitree.MinitreeError, match="no row has a number"):
        minitree.evaluate(tree, write("x,c,y\n1,a,\n"))
    with pytest.raises(minitree.MinitreeError, match="'high'"):
        minitree.evaluate(tree, write("x,c,y\n1,a,high\n"))
