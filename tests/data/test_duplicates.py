"""Duplicate rows are held out together, unless the duplicates are coincidental."""

from random import Random

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from support import make_random_dataset, read_sample_text

import minitree
from minitree.data.duplicates import find_duplicates
from minitree.evaluation.cross_validation import FoldPlan
from minitree.training.options import Options


def make_noise_rows(row_count, column_count=6, value_count=3):
    """Return `row_count` rows of random categories with a random class."""
    rng = Random(1)
    return [
        [*(f"v{rng.randrange(value_count)}" for _ in range(column_count)), rng.choice("pq")]
        for _ in range(row_count)
    ]


def test_duplicates_do_not_inflate_accuracy_in_a_comparison(cli):
    argv = "compare", "noise-twice.csv", "--criteria", "c45,id3"
    for scores in cli(*argv, "--format", "json").json["criteria"].values():
        assert 0.4 < scores["accuracy"] < 0.6
        assert scores["accuracy_p"] > 0.05
    assert "together with their originals: 150." in cli(*argv).out


@pytest.mark.parametrize("duplicate_count", [200, 80])
def test_categorical_duplicates_do_not_leak_across_folds(duplicate_count):
    data = minitree.from_rows(make_noise_rows(200) + make_noise_rows(duplicate_count))
    assert minitree.cross_validate(data, "id3").accuracy < 0.6
    assert minitree.fit(data, "cart").size.leaves < 4


def test_resampled_rows_do_not_leak_across_folds():
    data = minitree.from_rows(Random(1).choices(make_noise_rows(200, 5, 4), k=1200))
    assert minitree.cross_validate(data, "id3").accuracy < 0.65


def test_duplicate_detection_on_public_datasets(shared):
    wine = minitree.cross_validate(minitree.read(shared / "data/wild/winequality-red.csv"))
    assert wine.accuracy < 0.56
    assert "together with their originals: 240." in wine.notes[0]
    assert not find_duplicates(minitree.read(shared / "data/census/census.csv")).copy_count
    # One row occurs 3,329 times, and a few times in the other class.
    mammography = minitree.read(shared / "data/imbalanced/mammography.csv")
    assert minitree.cross_validate(mammography, "id3", folds=3, max_depth=8).accuracy > 0.97


@pytest.mark.parametrize("prune", ["cost-complexity", "reduced-error"])
def test_duplicates_do_not_leak_into_pruning_folds(prune):
    duplicated_data = minitree.read("noise2-twice.csv")
    tree = minitree.fit(duplicated_data, "cart", prune=prune)
    assert tree.size.nodes <= (1 if prune == "cost-complexity" else 40)  # over 100 before pruning
    assert "held out with their originals: 150" in tree.notes[0]


def test_counts_of_continuous_rows_are_treated_as_duplicates(cli):
    argv = "noise2-counts.csv", "--counts", "n", "--cv", 3, "--format", "json"
    for criterion in "cart", "id3":
        assert cli(*argv, "--criterion", criterion).json["cv"]["accuracy"] < 0.6


def test_integer_frequencies_are_equivalent_to_repeated_rows():
    plans = minitree.read("weights-plans.arff")
    assert minitree.fit(plans, "cart").size.leaves == 2
    assert minitree.cross_validate(plans, "cart").accuracy == 1550 / 2000
    table = {"a": list("uuuvvvww"), "b": list("xxyxyyxy"), "y": list("pqpqpqqp")}
    frequencies = [30, 4, 25, 28, 3, 17, 9, 12]
    weighted = minitree.from_columns(table, counts=frequencies)
    repeated = minitree.from_columns(table | {"n": frequencies}, counts="n")
    assert minitree.fit(weighted, "cart").sequence == minitree.fit(repeated, "cart").sequence
    assert (
        minitree.cross_validate(weighted).confusion == minitree.cross_validate(repeated).confusion
    )


def test_integer_survey_weights_are_not_frequencies():
    data = minitree.from_rows(
        make_noise_rows(400, 4, 4), weights=Random(1).choices(range(500, 3000), k=400)
    )
    assert minitree.cross_validate(data, "id3").accuracy < 0.6


def test_coincidental_duplicates_are_treated_as_independent():
    assert (
        "treated as independent"
        in minitree.cross_validate(minitree.from_rows(make_noise_rows(300, 9, 2))).notes[0]
    )
    assert not find_duplicates(minitree.from_rows(make_noise_rows(300, 9, 2))).copy_count


def test_data_without_duplicates_gets_plain_stratified_folds():
    data = make_random_dataset(1)
    rows = list(range(60))
    Random("1/0").shuffle(rows)
    rows.sort(key=data.target.cells.__getitem__)
    assert FoldPlan(data, 4, 1, Options()).test_rows_by_fold == [
        sorted(rows[fold::4]) for fold in range(4)
    ]


def test_leave_one_out_holds_out_duplicates_together(cli):
    assert len(set(read_sample_text("iris").split())) == 150  # including the header
    assert cli("iris", "--cv", 150, "--format", "json").json["cv"]["folds"] == 149
