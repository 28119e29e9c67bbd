"""Relative weights count by their ratios, and frequencies stand for repeated rows."""

from itertools import product
from pathlib import Path
from random import Random

import pytest
from support import get_tree_structure, make_random_columns

import minitree

FILES = Path(__file__).parent / "files"


def make_coin_toss_table():
    """Return every combination of three attributes once, with a random class and integer weights."""
    random = Random(5)
    rows = [[*cells, random.choice("pq")] for cells in product("abcdef", "uvwxy", "jklmn")]
    return minitree.from_rows(rows, weights=[random.randint(20, 90) for _ in rows])


@pytest.mark.parametrize(
    "load", [lambda: minitree.read(FILES / "weights-whole.csv", weights="w"), make_coin_toss_table]
)
def test_integer_weights_do_not_leak_into_held_out_rows(load):
    data = load()
    assert minitree.cross_validate(data, "id3").accuracy < 0.65
    training, test = minitree.holdout(data, 0.3)
    assert len(training) + len(test) == len(data)
    assert minitree.evaluate(minitree.fit(training, "id3"), test).accuracy < 0.7
    assert minitree.fit(data, ensemble="bagging", trees=15).out_of_bag.accuracy < 0.65


@pytest.mark.parametrize(
    ("name", "criterion"),
    [("survey-weights", "c45"), ("survey-weights", "anova2"), ("survey-gaps", "c45")],
)
def test_survey_weights_do_not_disable_pruning(name, criterion):
    data = minitree.read(FILES / f"{name}.csv", weights="w")
    assert minitree.fit(data, criterion).size.leaves == 1


@pytest.mark.parametrize("criterion", ["c45", "anova2", "ccp", "cart"])
@pytest.mark.parametrize("weight", [1e-9, 3, 2500, 1e300])
def test_equal_weights_give_the_unweighted_tree(criterion, weight):
    columns = make_random_columns(3, rows=120)
    weighted = minitree.fit(minitree.from_columns(columns, weights=[weight] * 120), criterion)
    assert get_tree_structure(weighted) == get_tree_structure(minitree.fit(columns, criterion))


def test_test_file_weights_are_relative(cli):
    path = FILES / "survey-weights.csv"
    report = cli(path, "--weights", "w", "--test", path, "--format", "json").json
    assert report["test"]["rows"] == pytest.approx(len(path.read_text().splitlines()) - 1)


def test_arff_weights_and_sample_weight_are_frequencies(write):
    header = "@relation r\n@attribute x {a,b}\n@attribute y {p,q}\n@data\n"
    data = minitree.read(write(header + "a,p,{30}\nb,q,{20}\n", "rows.arff"))
    assert data.size == 50
    assert minitree.cross_validate(data).accuracy == 1
    estimator = minitree.TreeClassifier().fit([["a"], ["b"]], ["p", "q"], sample_weight=[30, 20])
    assert estimator.tree_.root.size == 50


def test_relative_weights_keep_the_total_of_the_counts():
    columns = {"x": ["a", "b"], "n": [3, 1], "y": ["p", "q"]}
    data = minitree.from_columns(columns, counts="n", weights=[100, 500])
    assert data.compute_class_sizes() == {0: 1.5, 1: 2.5}


def assert_engines_agree_under_adaboost(data, criterion):
    fast, plain = (
        minitree.fit(data, criterion, ensemble="adaboost", engine=engine)
        for engine in ("fast", "plain")
    )
    assert [str(tree) for tree in fast.trees] == [str(tree) for tree in plain.trees]


def test_engines_agree_on_near_zero_weights():
    assert_engines_agree_under_adaboost(minitree.read(FILES / "adaboost-engines.csv"), "gain-ratio")


def test_engines_agree_on_the_zoo_dataset(shared):
    assert_engines_agree_under_adaboost(minitree.read(shared / "data/uci/zoo.arff"), "gain-ratio")


@pytest.mark.parametrize("criterion", ["gain-ratio", "distance", "hellinger", "ccp"])
@pytest.mark.parametrize("seed", range(5))
def test_engines_agree_on_weights_that_span_twelve_orders_of_magnitude(criterion, seed):
    random = Random(seed)
    weights = [10 ** random.uniform(-12, 0) for _ in range(50)]
    data = minitree.from_columns(make_random_columns(seed, rows=50), weights=weights)
    fast, plain = (minitree.fit(data, criterion, engine=engine) for engine in ("fast", "plain"))
    assert get_tree_structure(fast) == get_tree_structure(plain)


@pytest.mark.parametrize(
    ("counts", "weights"), [([20] * 4, [7] * 4), ([20, 20, 20, 20.5], None), ([20] * 4, None)]
)
def test_frequencies_are_distributed_across_folds(counts, weights):
    data = minitree.from_columns({"a": "pqrs", "y": "xyyx"}, counts=counts, weights=weights)
    scores = minitree.cross_validate(data, "id3", folds=4)
    assert scores.accuracy == 1
    assert scores.rows == pytest.approx(sum(counts))


def test_bootstrap_samples_in_proportion_to_frequencies():
    columns = make_random_columns(1, rows=100, classes=2)
    counts = [9 if label == "k0" else 1 for label in columns["y"]]
    forest = minitree.fit(minitree.from_columns(columns, counts=counts), ensemble="forest", trees=3)
    for tree in forest.trees:
        assert tree.root.size == 100
        assert tree.nodes[1].counts["k0"] > 75
