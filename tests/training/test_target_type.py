"""Selection of classification or regression from the values of the target."""

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from support import read_text

import minitree
from minitree import MinitreeError


@pytest.mark.parametrize("name", ["insurance", "concrete"])
def test_continuous_targets_of_public_datasets_select_regression(cli, shared, name):
    out = cli(shared / f"data/regression/{name}.csv", "--max-depth", 2).out
    assert "so this is a regression tree" in "".join(out.splitlines()[:5])
    assert "Method cart" in out


def test_continuous_target_selects_regression_without_an_option(cli):
    assert "R²" in cli("outlier.csv", "--criterion", "anova2", "--cv", 3).out
    report = cli("compare", "outlier.csv", "--cv", 2, "--score", "mae", "--format", "json").json
    assert list(report["criteria"]) == ["cart", "anova1", "anova2"]
    assert "use one of cart, anova1, anova2" in cli("outlier.csv", "--criterion", "c45").error
    assert "compare them apart" in cli("compare", "outlier.csv", "iris").error
    with pytest.raises(MinitreeError, match="continuous"):
        minitree.TreeClassifier().fit([[x] for x in range(30)], [x / 7 for x in range(30)])


def test_mostly_distinct_integer_target_selects_regression():
    tree = minitree.fit({"x": range(150), "price": [1000 * x for x in range(150)]}, max_depth=1)
    assert tree.settings["regression"]


def test_integer_target_with_rare_values_is_rejected_as_ambiguous(cli, write):
    grades_path = write("x,mark\n" + "".join(f"{i % 7},{i % 25}\n" for i in range(500)) + "1,99\n")
    for path in "whole-rent.csv", grades_path:
        error = cli(path).error
        assert "--regression" in error
        assert "--categorical" in error
        assert "R²" in cli(path, "--regression", "--max-depth", 1).out
    assert "Class mark" in cli(grades_path, "--categorical", "mark").out


def test_abalone_target_is_rejected_as_ambiguous(cli, shared):
    assert "--categorical" in cli(shared / "data/regression/abalone.csv").error


def test_frequent_integer_labels_are_classes():
    assert len(minitree.fit({"x": [*range(26)] * 6, "y": [*range(1, 27)] * 6}).classes) == 26


def test_sparse_or_identifier_last_column_is_rejected_as_target(cli, write):
    remarks = write("a,y,remark\n" + "1,p,\n9,q,\n" * 5 + "2,p,checked\n")
    names = write("a,y,who\n" + "".join(f"{i % 2},{i % 2},name{i}\n" for i in range(8)), "n.csv")
    for path in "junk-tail.csv", remarks, names:
        assert "--target" in cli(path).error
    assert "30 rows" in cli("junk-tail.csv", "--target", "renews").out


def test_labels_0_and_1_are_classes():
    assert minitree.fit(read_text("x,y\n" + "a,0\nb,1\n" * 3)).predict({"x": "b"}) == "1"
    assert minitree.fit(minitree.from_rows([["a", 0], ["b", 1]] * 3)).predict({"col1": "b"}) == 1
