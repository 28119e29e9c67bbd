"""Reproduce the papers' tables and claims on the public data."""

from functools import cache
from statistics import fmean

import pytest
from support import get_tree_structure

import minitree

# Table 3: training accuracy, CV accuracy, leaves and nodes for J48; the same for ANOVA 2.0 with
# its empty leaves.
TABLE_3 = {
    "hours-per-week": ((53.63, 53.63, 1, 1), (54.42, 53.82, 203, 254, 30)),
    "workclass": ((76.28, 76.20, 73, 78), (75.86, 75.62, 137, 169, 18)),
    "fnlwgt": ((34.34, 34.34, 5, 6), (34.48, 34.32, 27, 35, 0)),
    "sex": ((84.76, 83.56, 310, 350), (84.11, 83.26, 214, 249, 36)),
    # The paper prints 249, 296 and 58 for ANOVA 2.0, which broke a tie the other way.
    "native-country": ((90.46, 89.91, 228, 251), (89.80, 89.54, 255, 302, 60)),
    "race": ((87.68, 87.65, 54, 57), (87.77, 87.56, 277, 316, 77)),
    "education-num": ((100, 100, 16, 17), (100, 100, 16, 17, 0)),
}
# Table 2: training accuracy of ID3 and ANOVA 1.0. For ID3 on fnlwgt it repeats the row above.
TABLE_2 = {
    "sex": (96.42, 96.42),
    "education-num": (100, 100),
    "race": (96.86, 96.84),
    "workclass": (92.71, 92.62),
    "hours-per-week": (82.55, 82.47),
    "fnlwgt": (None, 74.63),
    "native-country": (98.13, 98.13),
}
PAPER_OPTIONS = {"class_codes": "appearance"}


@cache
def _read_census(shared, target):
    return minitree.read(shared / "data/census/census.csv", target)


def _compute_accuracy_percent(tree, data):
    return 100 * minitree.evaluate(tree, data).accuracy


@pytest.mark.parametrize("target", TABLE_3)
def test_anova_paper_table_3(shared, target):
    data = _read_census(shared, target)
    methods = ("c45", {"confidence": 0.1}), ("anova2", PAPER_OPTIONS)
    for (criterion, options), (training_accuracy, cv_accuracy, *size) in zip(
        methods, TABLE_3[target]
    ):
        tree = minitree.fit(data, criterion, **options)
        assert round(_compute_accuracy_percent(tree, data), 2) == training_accuracy
        assert [tree.size.leaves, tree.size.nodes, tree.size.empty_leaves][: len(size)] == size
        assert 100 * minitree.cross_validate(data, criterion, **options).accuracy == pytest.approx(
            cv_accuracy, abs=0.5
        )


def test_a_tie_explains_native_country(shared):
    data = _read_census(shared, "native-country")
    tree = minitree.fit(data.replace(columns=data.columns[::-1]), "anova2", **PAPER_OPTIONS)
    assert (tree.size.leaves, tree.size.nodes, tree.size.empty_leaves) == (249, 296, 58)
    assert round(_compute_accuracy_percent(tree, data), 2) == 89.80


@pytest.mark.parametrize("target", TABLE_2)
def test_anova_paper_table_2(shared, target):
    data = _read_census(shared, target)
    for criterion, expected in zip(("id3", "anova1"), TABLE_2[target]):
        if expected:
            assert _compute_accuracy_percent(
                minitree.fit(data, criterion, **PAPER_OPTIONS), data
            ) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("column_number, target", [(10, "sex"), (13, "hours-per-week")])
def test_the_experiment_runs_from_adult_data(shared, cli, column_number, target):
    bins = "1=8,3=20,5=4,11=3,12=9,13=12"
    arguments = "--bins", bins, "--missing", "value", "--criterion", "anova2", "--format", "json"
    result = cli(
        shared / "data/census/adult.data",
        "--target",
        column_number,
        "--class-codes",
        "appearance",
        *arguments,
    ).json
    training_accuracy, _, *size = TABLE_3[target][1]
    assert round(100 * result["training"]["accuracy"], 2) == training_accuracy
    assert [result["size"][key] for key in ("leaves", "nodes", "empty_leaves")] == size


@pytest.mark.parametrize("target, leaf_count", [("fnlwgt", 1), ("workclass", 505)])
def test_only_affine_class_codes_preserve_the_census_tree(shared, target, leaf_count):
    data = _read_census(shared, target)

    def fit_tree(code):
        return minitree.fit(
            data, "anova2", class_codes={c: code(j) for j, c in enumerate(data.classes)}
        )

    assert (
        get_tree_structure(fit_tree(lambda j: j + 1000))
        == get_tree_structure(fit_tree(lambda j: 0.01 * j + 100))
        == get_tree_structure(fit_tree(int))
    )
    assert fit_tree(lambda j: 2**j).size.leaves == leaf_count


def test_ccp_on_imbalanced_data(shared):
    paths = sorted((shared / "data/imbalanced").iterdir())
    aucs = [
        minitree.cross_validate(minitree.read(path), "ccp", folds=2, repeats=5).auc
        for path in paths
    ]
    assert len(aucs) == 10
    assert fmean(aucs) >= 0.855


def test_the_contribution_factor_on_splice(shared):
    data = minitree.read(shared / "data/uci/splice.arff", keep="Instance_name")
    assert minitree.cross_validate(data, "contribution", folds=5).accuracy >= 0.88
    assert minitree.cross_validate(data, "id3", folds=5).unknown_rate > 0.9


@pytest.mark.parametrize("criterion", ["c45", "id3"])
def test_a_census_tree_is_saved_and_loaded(shared, tmp_path, criterion):
    tree = minitree.fit(_read_census(shared, "sex"), criterion)
    tree.save(tmp_path / "census.json")
    assert get_tree_structure(minitree.load(tmp_path / "census.json")) == get_tree_structure(tree)
