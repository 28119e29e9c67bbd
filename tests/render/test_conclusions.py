"""A page starts with its conclusion, which names the actual cause of the result."""

import re

import pytest
from support import make_random_dataset

import minitree


def _get_conclusion(page):
    return re.search(r'<p (?:id|class)="conclusion">(.*?)</p>', page)[1]


@pytest.mark.parametrize("options", [[], ["--holdout", 0.3]])
def test_an_ensemble_page_has_its_results_before_its_rounds(cli, options):
    arguments = "--ensemble", "adaboost", "--trees", 4, "--explain", "--format", "html"
    page = cli("iris", *arguments, *options).out
    assert _get_conclusion(page).startswith("Test accuracy" if options else "Training accuracy")
    assert page.index("<h2>The ensemble") < page.index("<h2>Round 1")


def test_boosting_round_shows_correct_and_incorrect_rows_on_one_weight_scale():
    ensemble = minitree.fit(minitree.read("iris"), ensemble="adaboost", trees=2, trace=True)
    first_round = ensemble.explain().split("Round 2")[0]
    rows = re.findall(r"(?m)^ +\d+ +[\d.]+ +(\w+) +0\.0067 +(\w+)", first_round)
    assert sum(actual != predicted for actual, predicted in rows) == 6
    assert {actual for actual, _ in rows} == {"setosa", "versicolor", "virginica"}
    assert re.search("row +petal_length +species", first_round)
    assert "(weight 0.6667, 0.3333 wrong)" in first_round
    assert "= 50·0.0067 = 0.3333" in first_round


@pytest.mark.parametrize(("criterion", "depth"), [("cart", 1), ("c45", 2)])
def test_the_depth_limit_is_named_where_it_sets_the_size(criterion, depth):
    tree = minitree.fit(minitree.read("iris"), criterion, max_depth=depth)
    assert _get_conclusion(tree.export("html")).endswith(f"as its depth is limited to {depth}.")


def test_pruning_is_named_where_it_sets_the_size():
    tree = minitree.fit(minitree.read("iris"), "cart", max_depth=4)
    assert "one standard error" in _get_conclusion(tree.export("html"))


def test_small_study_reports_too_few_datasets_and_tied_ranks():
    datasets = {f"set{seed}": make_random_dataset(seed, rows=150) for seed in range(6)}
    entries = {"a": "c45", "b": "c45", "root": minitree.method("c45", max_depth=0)}
    study = minitree.compare(datasets, entries, folds=3)
    assert study.record("a", "root") == (6, 0, 0)
    conclusion = _get_conclusion(study.export("html"))
    assert conclusion.startswith("a, b tie for the best mean rank")
    assert "With 6 data sets, there are too few to tell" in conclusion
