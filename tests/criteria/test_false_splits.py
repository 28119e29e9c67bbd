"""The false positive rate of criteria with a significance test, on one random attribute."""

from math import log
from random import Random

import pytest
from support import get_tree_structure, make_random_dataset

import minitree
from minitree import Table
from minitree.criteria import anova2

ROW_COUNT = 200
TRIAL_COUNT = 150
MAX_SPLIT_RATE = 0.11


def _measure_split_rate(targets, criterion, value_count=ROW_COUNT, **options):
    """Return the fraction of shuffles of `targets` for which the root splits."""
    random = Random(1)
    x = [row_index % value_count for row_index in range(ROW_COUNT)]
    categorical = ["x"] if "splits" in options else []
    split_count = 0
    for _ in range(TRIAL_COUNT):
        columns = {"x": x, "y": random.sample(targets, ROW_COUNT)}
        data = minitree.from_columns(columns, keep="x", categorical=categorical)
        split_count += minitree.fit(data, criterion, max_depth=1, **options).size.leaves > 1
    return split_count / TRIAL_COUNT


def _make_labels(rare_count):
    return ["rare"] * rare_count + ["common"] * (ROW_COUNT - rare_count)


@pytest.mark.parametrize("rare_count", [6, 20])
@pytest.mark.parametrize(
    ("criterion", "options"), [("anova2", {}), ("catanova", {}), ("chi2", {"alpha": -log(0.05)})]
)
def test_threshold_false_positive_rate_with_a_rare_class(criterion, options, rare_count):
    assert _measure_split_rate(_make_labels(rare_count), criterion, **options) < MAX_SPLIT_RATE


def test_threshold_false_positive_rate_with_a_skewed_numeric_target():
    random = Random(1)
    targets = [random.lognormvariate(0, 1.5) for _ in range(ROW_COUNT)]
    assert _measure_split_rate(targets, "anova2") < MAX_SPLIT_RATE


@pytest.mark.parametrize("rare_count", [6, 100])
@pytest.mark.parametrize("value_count", [8, 40])
def test_subset_false_positive_rate(value_count, rare_count):
    labels = _make_labels(rare_count)
    assert _measure_split_rate(labels, "anova2", value_count, splits="subset") < MAX_SPLIT_RATE


def test_subset_penalty_matches_manual_calculation():
    F = 2.45 / (2.5 / 18) - 2 * log(15)
    assert anova2.score(Table([[9, 1], [2, 8]], subsets=15)) == pytest.approx(F / (1 + F))


def test_a_rare_class_at_the_end_of_a_column_is_still_isolated():
    tree = minitree.fit({"x": [i / 7 for i in range(200)], "y": _make_labels(6)}, "anova2")
    assert tree.predict({"x": 5 / 7}) == "rare"
    assert tree.predict({"x": 6 / 7}) == "common"


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_a_column_with_one_threshold_has_no_minimum_side_size(engine):
    columns = {"x": [1.5] * 3 + [2.5] * 197, "y": _make_labels(3)}
    assert minitree.fit(columns, "anova2", engine=engine).size.leaves == 2


@pytest.mark.parametrize("seed", range(5))
def test_tables_under_40_rows_are_not_affected(seed):
    data = make_random_dataset(seed, rows=39, classes=2)
    without_minimum = minitree.method("anova2", criterion=anova2.score)
    assert get_tree_structure(minitree.fit(data, "anova2")) == get_tree_structure(
        minitree.fit(data, without_minimum)
    )


def test_the_report_names_the_minimum_side_size():
    columns = {"x": [1.5, 2.5] + [3.5] * 198, "y": _make_labels(2)}
    assert "enough rows on each side for the criterion" in minitree.fit(columns, "anova2").notes[0]
