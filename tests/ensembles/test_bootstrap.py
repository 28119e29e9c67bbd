"""Bagging and forests: weighted draws, ties between columns and permutation importance."""

import csv
import random
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest
from chinese import find_english_lines
from support import make_random_columns

import minitree

DATA_DIRECTORY = Path(__file__).parent / "data"


def read_columns(path):
    with open(path, encoding="utf-8", newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file))}


def make_rare_columns(seed, row_count):
    rng = random.Random(seed)
    labels = ["rare" if i % 10 == 0 else "common" for i in range(row_count)]
    columns = {name: [rng.gauss(0.8 * (y == "rare"), 1) for y in labels] for name in "ab"}
    return columns | {"noise": [rng.random() for _ in labels], "y": labels}


def test_balanced_class_weights_raise_the_rare_class_recall():
    data = minitree.read(DATA_DIRECTORY / "rare.csv")

    def compute_mean_recall(class_weight):
        forests = (
            minitree.fit(data, ensemble="forest", class_weight=class_weight, seed=seed)
            for seed in range(1, 6)
        )
        scores = [minitree.evaluate(forest, DATA_DIRECTORY / "rare-test.csv") for forest in forests]
        return fmean(score.per_class["faulty"].recall for score in scores)

    assert compute_mean_recall("balanced") > compute_mean_recall(None)


def test_row_weights_raise_the_rare_class_recall():
    columns = make_rare_columns(1, 300)
    test = minitree.from_columns(make_rare_columns(2, 2000))
    recalls = []
    for rare_weight in 1, 9:
        weights = [rare_weight if y == "rare" else 1 for y in columns["y"]]
        data = minitree.from_columns(columns, weights=weights)
        forest = minitree.fit(data, ensemble="forest", trees=40)
        recalls.append(minitree.evaluate(forest, test).per_class["rare"].recall)
    assert recalls[1] > recalls[0] + 0.05


def test_weighted_bootstrap_gives_integer_class_counts():
    data = minitree.from_columns(make_rare_columns(1, 200))
    forest = minitree.fit(data, ensemble="forest", trees=40, class_weight="balanced", max_depth=1)
    class_counts = [tree.root.counts for tree in forest.trees]
    assert all(sum(counts.values()) == 200 for counts in class_counts)
    assert all(n_j % 1 == 0 for counts in class_counts for n_j in counts.values())
    assert fmean(counts[0] for counts in class_counts) == pytest.approx(100, abs=5)


def test_high_weight_rows_are_scored_out_of_bag():
    data = minitree.from_columns(make_rare_columns(1, 200))
    forest = minitree.fit(data, ensemble="forest", class_weight={"rare": 100}, max_depth=1)
    assert forest.out_of_bag.rows == 200


def test_a_bag_is_never_empty_if_one_row_has_all_the_weight():
    columns = {"x": range(10), "y": ["a"] + ["b"] * 9}
    forest = minitree.fit(columns, ensemble="bagging", class_weight={"b": 0})
    assert {tree.root.size for tree in forest.trees} == {10}


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(("name", "weights"), [("weights-whole", "w"), ("oversampled", None)])
def test_a_random_target_is_at_chance_out_of_bag(name, weights, class_weight):
    data = minitree.read(DATA_DIRECTORY / f"{name}.csv", weights=weights)
    forest = minitree.fit(data, ensemble="forest", trees=40, class_weight=class_weight)
    assert forest.out_of_bag.accuracy == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("step", [1, -1])
def test_one_quantity_in_four_units_has_equal_importances(step):
    *attributes, target = read_columns(DATA_DIRECTORY / "twins.csv").items()
    forest = minitree.fit(dict([*attributes[::step], target]), ensemble="forest")
    assert list(forest.importances.values()) == pytest.approx([0.25] * 4, abs=0.1)


@pytest.mark.parametrize("name", ["bagging", "forest"])
@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("source", ["x0", "c0"])
def test_identical_columns_are_selected_evenly_by_both_engines(name, regression, source):
    columns = make_random_columns(2, rows=40, classes=2)
    target = [int(label == "k1") for label in columns["y"]]
    data = minitree.from_columns(dict.fromkeys("abcdef", columns[source]) | {"y": target})
    options = {"ensemble": name, "trees": 60, "regression": regression, "max_depth": 2}
    fast, plain = (minitree.fit(data, engine=engine, **options) for engine in ("fast", "plain"))
    assert list(map(str, fast.trees)) == list(map(str, plain.trees))
    root_counts = Counter(tree.nodes[1].column for tree in fast.trees)
    assert all(3 <= root_counts[column] <= 18 for column in "abcdef")


def test_member_explanation_states_the_tie_breaking_rule():
    data = minitree.read(DATA_DIRECTORY / "twins.csv")
    bagging = minitree.fit(data, ensemble="bagging", trees=3, trace=True)
    assert str(bagging.member(3)) == str(bagging.trees[2])
    assert "its own random order of the columns" in bagging.member(3).explain()
    assert "random order" not in bagging.member(3).explain(language="zh")


def test_a_random_column_has_no_permutation_importance_on_titanic(shared):
    columns = read_columns(shared / "data/wild/titanic-train.csv")
    rng = random.Random(1)
    columns["random"] = [round(rng.random(), 4) for _ in columns["Sex"]]
    forest = minitree.fit(minitree.from_columns(columns, "Survived"), ensemble="forest", trees=40)
    importances = forest.permutation_importances
    assert max(importances, key=importances.get) == "Sex"
    assert abs(importances["random"]) < 0.01 < 0.1 < forest.importances["random"]


@pytest.mark.parametrize("missing", ["value", "fractional"])
@pytest.mark.parametrize("regression", [False, True])
def test_permutation_importance_matches_its_definition(regression, missing):
    columns = make_random_columns(3, rows=40, classes=2, missing=0.1)
    columns["y"] = [int(label == "k1") for label in columns["y"]]
    options = {"regression": regression, "missing": missing}
    forest = minitree.fit(columns, ensemble="forest", trees=4, **options)
    rows = [dict(zip(columns, cells)) for cells in zip(*columns.values())]

    def compute_loss(tree, row):
        if regression:
            return (tree.predict_value(tree.route_named_row(row)) - row["y"]) ** 2
        probability = tree.compute_label_probabilities(tree.route_named_row(row))[row["y"]]
        return 0.5 if probability == 0.5 else probability < 0.5

    for name, importance in forest.permutation_importances.items():
        increases = {}
        for k, tree in enumerate(forest.trees):
            indices = sorted(set(range(40)) - set(forest.bags.draw_row_counts(k)))
            for i, j in zip(indices, random.Random(f"1/{k}/shuffle").sample(indices, len(indices))):
                shuffled_loss = compute_loss(tree, rows[i] | {name: rows[j][name]})
                increases.setdefault(i, []).append(shuffled_loss - compute_loss(tree, rows[i]))
        assert importance == pytest.approx(fmean(map(fmean, increases.values())))


@pytest.mark.parametrize("name", ["bagging", "forest"])
def test_reports_rank_by_permutation_importance(cli, write, name):
    rng = random.Random(1)
    lines = [f"{rng.random():.4f},{'pq'[i % 2]},{'ab'[i % 2 ^ (i % 5 == 0)]}" for i in range(200)]
    path = write("\n".join(["noise,signal,y", *lines]))
    argv = path, "--ensemble", name, "--trees", 20
    report = cli(*argv, "--format", "json").json
    assert report["importances"]["noise"] > report["importances"]["signal"]
    importances = report["permutation_importances"]
    assert importances["signal"] > 3 * abs(importances["noise"])
    for format in "text", "html":
        table = cli(*argv, "--format", format).out.partition("permutation importance")[2]
        assert table.index("signal") < table.index(f"{importances['signal']:.2%}")
        assert table.index("signal") < table.index("noise")


def test_permutation_importance_is_invariant_to_label_renaming():
    columns = make_random_columns(5, classes=3)
    renamed = columns | {"y": [{"k0": 9, "k1": 2, "k2": 5}[label] for label in columns["y"]]}
    first, second = (
        minitree.fit(table, ensemble="forest", trees=10, max_depth=2)
        for table in (columns, renamed)
    )
    assert first.permutation_importances == second.permutation_importances


def test_a_regression_forests_importances_are_translated(cli, write):
    path = write("甲,乙\n" + "".join(f"{i},{i * i / 7:.2f}\n" for i in range(40)))
    report = cli(path, "--regression", "--ensemble", "forest", "--trees", 3, "--language", "zh").out
    assert "置换重要性" in report
    assert find_english_lines(report.partition(".csv")[2]) == []
