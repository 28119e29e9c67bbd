"""AdaBoost and gradient boosting: missing values, perfect trees, step sizes and stalled fits."""

import random
from itertools import pairwise, product
from math import exp, log, log1p
from pathlib import Path

import pytest
from support import make_random_dataset

import minitree
from minitree.ensembles import boosting
from minitree.training.options import ENSEMBLES

DATA_DIRECTORY = Path(__file__).parent / "data"


def test_adaboost_reaches_wekas_accuracy_on_vote(shared):
    data = minitree.read(shared / "data/uci/vote.arff")
    model = minitree.fit(data, ensemble="adaboost")
    assert len(model.trees) == 100
    assert minitree.evaluate(model, data).accuracy >= 0.977


def test_adaboost_completes_every_round_with_missing_values():
    rng = random.Random(1)
    rows = [[rng.choice("ny") for _ in range(5)] for _ in range(200)]
    rows = [
        [*(None if rng.random() < 0.3 else cell for cell in row), row.count("y") > 2]
        for row in rows
    ]
    model = minitree.fit(minitree.from_rows(rows), ensemble="adaboost", trees=30)
    assert len(model.trees) == 30
    for member in model.rounds:  # The prediction error equals the error at the leaves.
        leaf_errors = sum(leaf.errors for leaf in member.tree.root.children.values())
        assert member.error == pytest.approx(leaf_errors / member.tree.root.size)


@pytest.mark.parametrize("name", ENSEMBLES)
def test_missing_values_get_a_branch_by_default(name):
    data = make_random_dataset(1, classes=2, missing=0.2)
    for option, expected in (None, "value"), ("fractional", "fractional"):
        model = minitree.fit(data, ensemble=name, trees=2, missing=option)
        assert {tree.settings["missing"] for tree in model.trees} == {expected}


def test_late_perfect_tree_does_not_dominate_the_vote():
    data = minitree.read(DATA_DIRECTORY / "late-perfect.csv")
    model = minitree.fit(data, ensemble="adaboost", max_depth=4)
    curve = minitree.errors_by_round(model, data, DATA_DIRECTORY / "late-perfect-test.csv")
    assert model.rounds[-1].error == 0
    assert curve.errors["test"][-1] == pytest.approx(curve.errors["test"][-2], abs=0.02)


@pytest.mark.parametrize("class_count", [2, 3])
def test_perfect_tree_is_weighted_as_if_half_a_row_were_misclassified(class_count):
    data = make_random_dataset(3, rows=30, classes=class_count)
    model = minitree.fit(data, ensemble="adaboost", max_depth=5, trace=True)
    assert model.rounds[-1].error == 0
    assert model.rounds[-1].say == pytest.approx((log(59) + log(class_count - 1)) / 2)
    assert "e = 1/(2·n) = 1/60" in model.explain(levels=100)
    assert "perfect" not in model.explain(levels=100, language="zh")


def compute_losses(model, data):
    """Return the training log loss at the start and after each round."""
    y = boosting.encode_targets(data, model.root)
    start = boosting.compute_initial_value(model.root)

    def compute_loss(log_odds):
        margins = [F if y_i else -F for y_i, F in zip(y, log_odds)]
        return sum(max(-margin, 0) + log1p(exp(-abs(margin))) for margin in margins)

    columns = {i: column.cells for i, column in enumerate(data.columns)}
    return [compute_loss([start] * len(y))] + [
        compute_loss([start + votes[i][0] for i in data.rows])
        for votes, _ in model.iter_staged_votes(data.rows, columns)
    ]


def test_newton_steps_never_raise_the_training_loss():
    data = minitree.read(DATA_DIRECTORY / "overshoot.csv")
    model = minitree.fit(data, ensemble="boosting", rate=1, trees=50)
    assert all(after <= before + 1e-9 for before, after in pairwise(compute_losses(model, data)))
    assert minitree.evaluate(model, data).accuracy > 0.99


@pytest.mark.parametrize("missing", ["value", "fractional"])
def test_a_step_that_overshoots_is_halved(missing):
    labels = ["rare"] * 2 + ["common"] * 198
    data = minitree.from_columns({"x": ["p"] * 4 + ["q"] * 190 + [None] * 6, "y": labels})
    model = minitree.fit(data, ensemble="boosting", rate=1, trees=6, missing=missing, trace=True)
    assert all(after <= before + 1e-9 for before, after in pairwise(compute_losses(model, data)))
    assert model.predict_proba({"x": "p"})["rare"] == pytest.approx(0.5, abs=0.05)
    assert "repeated halving gives" in model.explain()
    assert "halving" not in model.explain(language="zh")


@pytest.mark.parametrize("criterion", ["ccp", "ccp-gini", "hellinger"])
def test_adaboost_with_a_skew_insensitive_criterion_matches_one_tree(criterion):
    data = minitree.read("iris")
    tree_accuracy = minitree.cross_validate(data, criterion, folds=5).accuracy
    scores = minitree.cross_validate(data, criterion, folds=5, ensemble="adaboost")
    assert scores.accuracy >= tree_accuracy
    with pytest.raises(minitree.MinitreeError, match="cancels the weights between classes"):
        minitree.fit(data, criterion, ensemble="adaboost", max_depth=1)


@pytest.mark.parametrize("criterion", ["ccp", "ccp-gini", "hellinger"])
@pytest.mark.parametrize("class_count", [2, 5])
def test_adaboost_with_a_skew_insensitive_criterion_finds_every_class(criterion, class_count):
    labels = [f"k{j}" for j in range(class_count) for _ in range(4 * (j + 1))]
    data = minitree.from_columns({"x": range(len(labels)), "y": labels})
    assert minitree.fit(data, criterion, ensemble="adaboost", trees=10).predict(data) == labels


@pytest.fixture(params=["xor", "parity"])
def interaction_path(request, write):
    if request.param == "xor":
        return DATA_DIRECTORY / "xor.csv"
    lines = [f"{','.join(row)},{'eo'[row.count('u') % 2]}" for row in product("ud", repeat=3)]
    return write("\n".join(["a,b,c,y", *lines]))


@pytest.mark.parametrize("name", ["adaboost", "boosting"])
def test_a_pure_interaction_is_reported_with_the_option_that_learns_it(cli, interaction_path, name):
    argv = interaction_path, "--ensemble", name, "--max-depth", 3
    message = cli(*argv).error if name == "adaboost" else cli(*argv).out
    assert "a split needs more than 0" in message
    assert "--alpha -1" in message
    assert "raise --max-depth" not in message
    assert "Training accuracy: 100.00%" in cli(*argv, "--alpha", -1).out


def test_adaboost_suggests_max_depth_only_if_it_stopped_the_tree(cli, write):
    argv = "--ensemble", "adaboost", "--alpha", -1
    assert "raise --max-depth" in cli(DATA_DIRECTORY / "xor.csv", *argv).error
    path = write("x,y\np,a\np,b\nq,a\nq,b\n")
    assert "no split separates the classes" in cli(path, *argv, "--max-depth", 3).error
