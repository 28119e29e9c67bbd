"""Cross-validation: stratification, data leakage, seeds and pooled scores."""

from collections import Counter

from support import make_random_columns, make_random_dataset

import minitree
from minitree.data.duplicates import Duplicates
from minitree.data.folds import assign_folds, shuffle_within_classes
from minitree.evaluation import cross_validation as validation
from minitree.training import fitting


def test_folds_are_stratified():
    labels = [0] * 53 + [1] * 21 + [2] * 2
    no_duplicates = Duplicates([[row] for row in range(76)], ())
    folds = assign_folds(shuffle_within_classes(labels, no_duplicates, seed=3), 5)
    assert sorted(row for fold in folds for row in fold) == list(range(76))
    for j, n in Counter(labels).items():
        assert {sum(labels[row] == j for row in fold) for fold in folds} <= {n // 5, n // 5 + 1}


def test_held_out_rows_do_not_affect_bins_or_categories(monkeypatch):
    trees = []

    def fit_and_record(*arguments, **options):
        tree = fitting.fit_tree(*arguments, **options)
        trees.append(tree)
        return tree

    monkeypatch.setattr(validation, "fit_model", fit_and_record)
    columns = {"x": [*range(19), 1000], "c": ["a", "b"] * 9 + ["a", "rare"], "y": ["p", "q"] * 10}
    minitree.cross_validate(minitree.from_columns(columns), "id3", folds=4, bins={"x": 2})
    assert sum(tree.attributes[0].edges[0] < 20 for tree in trees) == 1
    assert sum("rare" not in tree.attributes[1].values for tree in trees) == 1


def test_seed_determines_the_folds():
    data = make_random_dataset(1, rows=100)
    first, same_seed, other_seed = (
        minitree.cross_validate(data, repeats=2, seed=seed).fold_accuracies for seed in (1, 1, 2)
    )
    assert first == same_seed != other_seed
    assert first[:10] != first[10:]


def test_cross_validation_allows_a_class_with_fewer_rows_than_folds():
    columns = make_random_columns(1, classes=2)
    columns["y"][0] = "rare"
    cv = minitree.cross_validate(
        minitree.from_columns(columns), "anova2", class_codes={"rare": 5, "k0": 0, "k1": 1}
    )
    assert (cv.rows, cv.per_class["rare"].recall) == (60, 0)
    assert "rare" in cv.notes[0]
    assert 0 < cv.auc < 1


def test_leave_one_out_pools_the_auc():
    cv = minitree.cross_validate(minitree.read("iris"), folds=150)
    assert cv.fold_aucs == []
    assert cv.auc > 0.9


def test_binned_target_is_pooled_by_bin_index():
    cv = minitree.cross_validate(minitree.read("iris", "petal_width"), bins={"petal_width": 3})
    assert cv.classes == ("bin 1", "bin 2", "bin 3")
    assert cv.accuracy > 0.85


def test_json_has_test_and_cv(cli):
    result = cli("iris", "--test", "iris", "--cv", 3, "--repeats", 2, "--format", "json").json
    assert result["test"]["accuracy"] == result["training"]["accuracy"] == 0.98
    assert result["cv"]["rows"] == 300
    assert result["cv"]["unknown_rate"] == 0
    assert result["cv"]["auc"] > 0.9
