"""Worked solutions: the textbooks' tables, the brief format and JSON."""

import json
import math
import re

import pytest
from support import make_random_columns, make_random_dataset

import minitree
from minitree.document.blocks import Grid
from minitree.explain.solution import iter_solution_blocks


def _extract_column(tree, first_header, name, **options):
    """Return column `name` of each solution table whose header starts with `first_header`."""
    grids = [
        block
        for block in iter_solution_blocks(tree, **options)
        if isinstance(block, Grid) and block.header[0] == first_header
    ]
    return {row[0]: float(row[grid.header.index(name)]) for grid in grids for row in grid.rows}


@pytest.fixture
def textbook_fitter(shared):
    """Return a function that fits a traced tree to a textbook's dataset."""

    def fit_tree(name, criterion, **options):
        data = minitree.read(shared / f"data/textbook/{name}.csv")
        return minitree.fit(data, criterion, trace=True, **options)

    return fit_tree


def test_solution_lists_every_threshold_of_tans_example(textbook_fitter):
    gains = _extract_column(textbook_fitter("tan-thresholds", "id3"), "threshold", "Gain", node=1)
    assert [*gains.values()] == [0.1427, 0.0026, 0.0728, 0.0072, 0.0183, 0.1022]


def test_solution_lists_every_subset_of_hans_example(textbook_fitter):
    ginis = _extract_column(
        textbook_fitter("han-buys-computer", "cart"), "subset", "G_split", node=1
    )
    income = sorted(value for name, value in ginis.items() if name.startswith("income"))
    assert income == pytest.approx([0.443, 0.450, 0.458], abs=1e-3)


def test_li_hangs_squared_errors_and_means(textbook_fitter):
    tree = textbook_fitter("li-regression", "cart", regression=True, max_leaves=2)
    errors = [22.65, 17.70, 12.19, 7.38, 3.36, 5.07, 10.05, 15.18, 21.33]
    assert [*_extract_column(tree, "threshold", "S_e", node=1).values()] == pytest.approx(
        errors, abs=0.005
    )
    assert [*_extract_column(tree, "i", "mean", node=1).values()] == [5.06, 8.176]
    assert "x > 5.5 → 8.176 (5)" in str(tree)


def test_solution_states_why_an_attribute_is_not_a_candidate(textbook_fitter):
    output = textbook_fitter("kelleher-vegetation", "c45").explain(node=1)
    assert "SLOPE is not a candidate: its values have 5, 1, 1 rows" in output
    assert "--min-leaf" in output
    assert "SLOPE is not" not in textbook_fitter("kelleher-vegetation", "c45", min_leaf=1).explain(
        node=1
    )


def test_validation_accuracy_at_each_decision(textbook_fitter, shared):
    validation_path = shared / "data/textbook/zhou-validation.csv"
    tree = textbook_fitter(
        "zhou-train", "id3", prune="early-stop", validation=validation_path, force={1: "脐部"}
    )
    output = tree.explain(levels=1)
    assert "before the split = 3/7 = 0.4286" in output
    assert "after it = 5/7 = 0.7143" in output
    assert output.count("so the node is a leaf") == 2  # though they are below the level shown


def test_node_entropy_is_derived_once_and_rows_are_listed():
    tree = minitree.fit(minitree.read("play-tennis"), "id3", trace=True)
    output = tree.explain()
    assert len(re.findall(r"(?m)^  H = ", output)) == 3
    assert "Rows 1, 2, 8, 9, 11." in output
    assert "5/14·0.971 + 4/14·0 + 5/14·0.971 = 0.6935" in output
    assert output.index("conditional entropy") < output.index("H_split =")


@pytest.mark.parametrize("seed", range(4))
def test_class_order_is_consistent_across_tables(seed):
    tree = minitree.fit(make_random_dataset(seed, classes=4, missing=0.1), "id3", trace=True)
    grids = [
        block
        for block in iter_solution_blocks(tree, levels=99)
        if isinstance(block, Grid) and block.header[0] == "i"
    ]
    for grid in grids:
        assert grid.header[2:-1] == [label for label in tree.classes if label in grid.header]
    assert len(grids) > 20


def test_the_brief_form_has_one_table_for_each_split(cli):
    output = cli("play-tennis", "--criterion", "id3", "--brief", "--numbers").out
    assert output.count("rank") == 3
    assert "H_1" not in output
    assert "├── [5] outlook = overcast" in output
    assert re.search(r"1  outlook +0.6935 +0.2467", output)


def test_json_has_every_nodes_scores(cli, write):
    arguments = "play-tennis", "--criterion", "id3", "--explain", "--format", "json"
    report = cli(*arguments).json
    root, sunny, *others = report["grown"]
    gains = {candidate["column"]: round(candidate["score"], 3) for candidate in root["candidates"]}
    assert gains == {"outlook": 0.247, "humidity": 0.152, "wind": 0.048, "temperature": 0.029}
    assert (sunny["parent"], sunny["rows"], len(others)) == (1, [1, 2, 8, 9, 11], 6)
    tree = minitree.fit(minitree.read("play-tennis"), "id3", trace=True)
    assert json.loads(tree.explain("json")).items() <= report.items()
    assert str(minitree.load(write(cli(*arguments).out, "model.json"))) == str(tree)


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
def test_json_is_strict_and_the_brief_form_is_shorter(criterion):
    tree = minitree.fit(make_random_dataset(3, rows=25, missing=0.1), criterion, trace=True)
    record = json.loads(tree.explain("json"), parse_constant=pytest.fail)
    assert len(record["grown"]) == len(tree.trace.decisions)
    assert len(tree.explain(levels=9, brief=True)) < len(tree.explain(levels=9))


def test_cost_complexity_sequence_is_reported(cli):
    output = cli("iris", "--criterion", "cart", "--explain", "--levels", 1).out
    assert re.search(r"α +cp +leaves +errors +CV errors +SE", output)
    assert output.count("  chosen") == 1
    assert "g(1) = (R(t) − R(T_t))/(leaves − 1) = (100 − 50)/(2 − 1) = 50" in output
    last_stages = cli("iris", "--criterion", "cart", "--format", "json").json["sequence"][-3:]
    assert [(stage["leaves"], stage["errors"]) for stage in last_stages] == [
        (3, 6),
        (2, 50),
        (1, 100),
    ]


@pytest.mark.parametrize("criterion", ["cart", "anova2"])
@pytest.mark.parametrize("scale, offset", [(1, 0), (1e-9, 0), (1e12, 0), (1, 1e9)])
def test_regression_output_is_precise_at_any_scale(criterion, scale, offset):
    columns = make_random_columns(1, rows=40, missing=0.1)
    columns["y"] = [
        offset + scale * (int(label[1]) + i / 70) for i, label in enumerate(columns["y"])
    ]
    data = minitree.from_columns(columns)
    options = {"prune": "none", "alpha": 0, "max_depth": 2}
    tree = minitree.fit(data, criterion, regression=True, trace=True, **options)
    means = [float(mean) for mean in re.findall(r"→ (\S+) \(\d", str(tree))]
    leaves = [node.prediction for node in tree.nodes.values() if node.is_leaf]
    assert len(means) > 2
    assert means == pytest.approx(leaves, rel=0, abs=scale / 500)
    steps = [
        block for block in iter_solution_blocks(tree, 1) if getattr(block, "symbol", "") == "S_A"
    ]
    for step in steps:
        code = step.numbers.replace("²", "**2").replace("−", "-")
        assert math.isclose(eval(code), float(step.format_result()), rel_tol=1e-2)
    assert len(steps) == 5
    assert max(float(step.format_result()) for step in steps) > scale**2
