"""The four ensemble algorithms against Li Hang's examples, scikit-learn and their definitions."""

import random
from itertools import product
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    get_row_dicts,
    get_tree_structure,
    make_columns_strategy,
    make_random_columns,
    make_random_dataset,
)

import minitree
from minitree.training import workers
from minitree.training.options import ENSEMBLES

# Li Hang, Statistical Learning Methods, examples 8.1 and 8.2.
LI_CLASSIFICATION = {"x": range(10), "y": [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]}
LI_REGRESSION = {"x": range(1, 11), "y": [5.56, 5.7, 5.91, 6.4, 6.8, 7.05, 8.9, 8.7, 9, 9.05]}


def get_root_thresholds(ensemble):
    return [tree.root.split.threshold for tree in ensemble.trees]


def test_adaboost_matches_li_hang_example_8_1():
    data = minitree.from_columns(LI_CLASSIFICATION)
    model = minitree.fit(data, ensemble="adaboost", trees=3, trace=True)
    assert get_root_thresholds(model) == [2.5, 8.5, 5.5]
    assert [round(member.error, 4) for member in model.rounds] == [0.3, 0.2143, 0.1818]
    assert [round(member.say, 4) for member in model.rounds] == [0.4236, 0.6496, 0.7520]
    assert minitree.errors_by_round(model, data).errors == {"training": [0.3, 0.3, 0]}
    for printed in "= 0.1 + 0.1 + 0.1 = 0.3", "= 0.6496", "= 0.752", "0.0714", "0.1667", "0.1061":
        assert printed in model.explain()


def test_boosting_matches_li_hang_example_8_2():
    data = minitree.from_columns(LI_REGRESSION)
    options = {"ensemble": "boosting", "trees": 6, "rate": 1, "max_depth": 1, "regression": True}
    model = minitree.fit(data, trace=True, **options)
    assert get_root_thresholds(model) == [6.5, 3.5, 6.5, 4.5, 6.5, 2.5]
    expected = [1.930, 0.801, 0.478, 0.306, 0.229, 0.172]
    errors = minitree.errors_by_round(model, data).errors["training"]
    assert [round(10 * error, 3) for error in errors] == expected
    losses = [line for line in model.explain().splitlines() if "loss =" in line]
    assert [round(float(line.split("=")[-1]), 3) for line in losses] == expected


def make_numeric_problem(seed, class_count):
    """Return `X`, `y` and row weights; `y` is a regression target if `class_count` is 0.

    The values of `X` are exact in float32, to which scikit-learn's trees convert their input.
    """
    rng = random.Random(seed)
    X = [[rng.randrange(10**5) / 1024 for _ in range(4)] for _ in range(400)]
    y = [a + b * c / 100 + rng.gauss(0, 15) for a, b, c, _ in X]
    if class_count:
        y = [int(value // 40) % class_count for value in y]
    weights = [rng.uniform(1, 3) for _ in y] if seed % 2 else None
    return X, y, weights


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("seed", range(2))
def test_adaboost_matches_scikit_learn_in_every_round(seed, class_count):
    from sklearn.ensemble import AdaBoostClassifier

    X, y, weights = make_numeric_problem(seed, class_count)
    reference = AdaBoostClassifier(n_estimators=25, random_state=0).fit(X, y, weights)
    model = minitree.TreeClassifier(ensemble="adaboost", trees=25).fit(X, y, weights)
    rounds = model.tree_.rounds
    assert [member.error for member in rounds] == pytest.approx(reference.estimator_errors_)
    assert [2 * member.say for member in rounds] == pytest.approx(reference.estimator_weights_)
    midpoints = [stump.tree_.threshold[0] for stump in reference.estimators_]
    # minitree rounds its thresholds to short decimals.
    assert get_root_thresholds(model.tree_) == pytest.approx(midpoints, abs=1e-4)
    assert list(model.predict(X)) == list(reference.predict(X))


@pytest.mark.parametrize("class_count", [0, 2])
@pytest.mark.parametrize("seed", range(2))
def test_boosting_matches_scikit_learn_in_every_round(seed, class_count):
    from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

    X, y, weights = make_numeric_problem(seed, class_count)
    reference_type = GradientBoostingClassifier if class_count else GradientBoostingRegressor
    estimator_type = minitree.TreeClassifier if class_count else minitree.TreeRegressor
    reference = reference_type(n_estimators=12, learning_rate=0.3, random_state=0).fit(
        X, y, weights
    )
    predict_stages = reference.staged_predict_proba if class_count else reference.staged_predict
    staged_predictions = list(predict_stages(X))
    for tree_count in 1, 2, 5, 12:
        model = estimator_type(ensemble="boosting", trees=tree_count, rate=0.3).fit(X, y, weights)
        predict = model.predict_proba if class_count else model.predict
        assert predict(X) == pytest.approx(staged_predictions[tree_count - 1])


@pytest.mark.slow
def test_forest_out_of_bag_accuracy_matches_scikit_learn(shared):
    expected_accuracies = {
        "diabetes": 75.2,
        "sonar": 82.4,
        "vehicle": 75.2,
        "ionosphere": 93.3,
        "glass": 77.9,
    }
    datasets = [minitree.read(shared / f"data/uci/{name}.arff") for name in expected_accuracies]
    accuracies = [
        100 * minitree.fit(data, ensemble="forest").out_of_bag.accuracy for data in datasets
    ]
    assert abs(fmean(accuracies) - fmean(expected_accuracies.values())) < 2


@pytest.mark.parametrize("target", ["y", "x0"])
@pytest.mark.parametrize("name", ["bagging", "forest"])
def test_bootstrap_samples_have_n_rows_and_predictions_are_averaged(name, target):
    data = minitree.from_columns(make_random_columns(3, rows=50), target)
    model = minitree.fit(data, ensemble=name, trees=7, regression=target != "y", trace=True)
    bags = [member.data for member in model.rounds]
    rows = get_row_dicts(data)
    assert [tree.root.size for tree in model.trees] == [50] * 7
    assert all(20 < len(bag) < 45 for bag in bags)
    assert len({tuple(bag.rows) for bag in bags}) == 7

    def compute_mean_prediction(trees, row):
        if target != "y":
            return fmean(tree.predict(row) for tree in trees)
        return {j: fmean(tree.predict_proba(row)[j] for tree in trees) for j in model.classes}

    errors = []
    for row_index, row in enumerate(rows):
        prediction = model.predict_proba(row) if target == "y" else model.predict(row)
        assert prediction == pytest.approx(compute_mean_prediction(model.trees, row))
        out_of_bag_trees = [
            tree for tree, bag in zip(model.trees, bags) if row_index not in bag.rows
        ]
        if out_of_bag_trees:
            prediction = compute_mean_prediction(out_of_bag_trees, row)
            if target == "y":
                errors.append(max(prediction, key=lambda j: round(prediction[j], 9)) != row["y"])
            else:
                errors.append((prediction - float(row[target])) ** 2)
    scores = model.out_of_bag
    error = 1 - scores.accuracy if target == "y" else scores.rmse**2
    assert (scores.rows, error) == (len(errors), pytest.approx(fmean(errors)))
    assert minitree.errors_by_round(model, data).errors["out-of-bag"][-1] == pytest.approx(error)


def test_forest_samples_columns_until_one_can_split():
    y = [0, 1] * 20
    columns = {f"same{i}": [1] * 40 for i in range(7)} | {"good": y, "fair": [1, *y[1:]], "y": y}
    data = minitree.from_columns(columns)
    forest = minitree.fit(data, ensemble="forest", trees=30, max_depth=1, trace=True)
    assert forest.settings["max_features"] == 3
    assert {tree.nodes[1].column for tree in forest.trees} == {"good", "fair"}
    bagging = minitree.fit(data, ensemble="bagging", trees=30, trace=True)
    for member in bagging.rounds:  # Without row 0, the two columns tie.
        assert member.tree.nodes[1].column == "good" or 0 not in member.data.rows
    member_number = next(
        k for k, tree in enumerate(forest.trees, 1) if tree.nodes[1].column == "fair"
    )
    assert "good is not a candidate: it was not drawn" in forest.member(member_number).explain()
    regression_forest = minitree.fit(data, ensemble="forest", trees=1, regression=True)
    assert regression_forest.settings["max_features"] == 3


def test_duplicates_do_not_inflate_the_out_of_bag_score():
    rng = random.Random(1)
    noise = {"a": [rng.random() for _ in range(150)], "y": [rng.choice("ab") for _ in range(150)]}
    doubled = minitree.from_columns({name: cells * 2 for name, cells in noise.items()})
    assert minitree.fit(doubled, ensemble="bagging", trees=15).out_of_bag.accuracy < 0.62


@settings(max_examples=40)
@given(
    st.sampled_from(ENSEMBLES),
    st.sampled_from(["cart", "anova1", "anova2", "c45", "ccp"]),
    st.integers(0, 10**6),
    st.permutations([3, -1, 100, 7]),
)
def test_ensembles_are_invariant_to_label_renumbering(name, criterion, seed, permuted_codes):
    if name == "boosting" and criterion in ("c45", "ccp"):
        criterion = "cart"
    columns = make_random_columns(
        seed, classes=2 if name == "boosting" else 4, missing=seed % 2 / 10
    )
    results = []
    for codes in range(4), permuted_codes:
        labels = [codes[int(label[1])] for label in columns["y"]]
        data = minitree.from_columns(columns | {"y": labels})
        model = minitree.fit(data, criterion, ensemble=name, trees=5, max_depth=3)
        predictions = [list(codes).index(prediction) for prediction in model.predict(data)]
        results.append(
            (
                [(get_tree_structure(member.tree), member.say) for member in model.rounds],
                predictions,
            )
        )
    assert results[0] == results[1]


@settings(max_examples=40)
@given(make_columns_strategy(classes=2), st.sampled_from(ENSEMBLES), st.data())
def test_both_engines_grow_the_same_ensemble(columns, name, hypothesis_data):
    criteria = ["cart", "anova2"]
    if name != "boosting":
        criteria += ["c45", "id3", "contribution"]
    criterion = hypothesis_data.draw(st.sampled_from(criteria))
    data = minitree.from_columns(columns)
    results = []
    for engine in "fast", "plain":
        try:
            model = minitree.fit(data, criterion, ensemble=name, trees=3, engine=engine)
            results.append([[node.rule for node in tree.nodes.values()] for tree in model.trees])
        except minitree.MinitreeError as error:
            results.append(str(error))
    assert results[0] == results[1]


def test_forest_is_independent_of_job_count(monkeypatch):
    monkeypatch.setattr(workers, "MIN_PARALLEL_SECONDS", 0)
    data = make_random_dataset(1, missing=0.1)
    worker_counts = []
    run_jobs = workers.run_jobs

    def run_and_record_jobs(function, jobs, worker_count):
        worker_counts.append(worker_count)
        return run_jobs(function, jobs, worker_count)

    monkeypatch.setattr("minitree.ensembles.members.run_jobs", run_and_record_jobs)
    serial, parallel = (
        minitree.fit(data, ensemble="forest", trees=6, jobs=job_count) for job_count in (1, 2)
    )
    assert worker_counts == [1, 2]
    assert serial.export("json") == parallel.export("json")
    reseeded = minitree.fit(data, ensemble="forest", trees=6, seed=2)
    assert serial.export("json") != reseeded.export("json")


def test_members_are_unpruned_by_default():
    data = make_random_dataset(2, rows=120)
    unpruned, pruned, leaf_limited = (
        minitree.fit(data, "c45", ensemble="bagging", trees=3, **options)
        for options in ({}, {"prune": "pessimistic"}, {"max_leaves": 4})
    )
    assert unpruned.settings["prune"] == "none"
    assert unpruned.size.leaves > pruned.size.leaves > 12 >= leaf_limited.size.leaves


def test_adaboost_stops_at_zero_error_or_chance_error():
    perfect_model = minitree.fit({"x": [1, 2, 3, 4], "y": list("aabb")}, ensemble="adaboost")
    assert len(perfect_model.trees) == 1
    assert "no training error" in perfect_model.notes[0]
    chance_model = minitree.fit({"x": list("ppppp"), "y": list("aaabb")}, ensemble="adaboost")
    assert len(chance_model.trees) == 1
    assert "no better than chance" in chance_model.notes[0]
    with pytest.raises(minitree.MinitreeError, match="alpha=-1"):
        minitree.fit({"a": list("ppqq"), "b": list("pqpq"), "y": list("abba")}, ensemble="adaboost")


@pytest.mark.parametrize("name", ENSEMBLES)
def test_class_weights_are_applied_once(name):
    columns = make_random_columns(5, classes=2)
    weights = [3 if label == "k1" else 1 for label in columns["y"]]
    scaled = [weight * len(weights) / sum(weights) for weight in weights]
    options = {"ensemble": name, "trees": 4, "max_depth": 2, "min_leaf": 0.1}
    data = minitree.from_columns(columns)
    by_class = minitree.fit(data, class_weight={"k1": 3}, **options)
    by_row = minitree.fit(minitree.from_columns(columns, weights=scaled), **options)
    assert by_class.predict(data) == by_row.predict(data)
    assert by_class.root.counts == pytest.approx(by_row.root.counts)


def test_frequencies_are_sampled_and_held_out_as_repeated_rows():
    columns = {"a": list("ppqq"), "n": [90, 10, 10, 90], "y": list("nyny")}
    data = minitree.from_columns(columns, counts="n")
    model = minitree.fit(data, ensemble="bagging", trees=20)
    assert model.out_of_bag.accuracy == pytest.approx(0.9)
    assert minitree.holdout(data, 0.3)[1].size == pytest.approx(60, abs=4)


def test_member_pruning_keeps_repeated_draws_in_one_fold():
    rng = random.Random(1)
    noise = minitree.from_rows([[*row, rng.choice("pq")] for row in product("abc", repeat=4)])
    model = minitree.fit(noise, ensemble="bagging", trees=8, prune="cost-complexity")
    assert model.size.leaves < 50


@pytest.mark.parametrize("prune", ["none", "reduced-error"])
def test_newton_step_uses_all_training_rows(prune):
    data = minitree.from_columns({"x": [0, 1, 5] * 20, "y": [1, 1, 0] * 20})
    model = minitree.fit(data, ensemble="boosting", trees=1, prune=prune, trace=True)
    assert sorted(model.rounds[0].steps.values()) == pytest.approx([-1.5, 0, 3])
    assert "y is 1 for the class “0”" in model.explain()


def test_max_leaves_overrides_the_default_depth():
    assert (
        minitree.fit(make_random_dataset(1), ensemble="adaboost", trees=2, max_leaves=6).size.depth
        > 1
    )
