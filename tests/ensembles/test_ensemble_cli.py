"""Ensembles on the command line: reports, error curves, invalid options and saved models."""

import csv
import io
import json
import pickle
import re
from xml.etree import ElementTree

import pytest
from support import make_random_columns, make_random_dataset, make_special_character_dataset

import minitree
from minitree.api import unpickled
from minitree.core.node import argmax_class
from minitree.io.model_file import serialize_model
from minitree.render.formats import FORMATS
from minitree.render.pictures.regions import EnsembleSurface
from minitree.training.options import ENSEMBLES

CLASSIFICATION_TASKS = [(name, "y") for name in ENSEMBLES]
REGRESSION_TASKS = [(name, "x0") for name in ENSEMBLES if name != "adaboost"]
TASKS = CLASSIFICATION_TASKS + REGRESSION_TASKS


@pytest.fixture
def csv_path(write):
    columns = make_random_columns(4, rows=80, classes=2, missing=0.05)
    rows = [columns, *zip(*columns.values())]
    lines = [",".join("" if cell is None else str(cell) for cell in row) for row in rows]
    return write("\n".join(lines) + "\n")


def build_ensemble_argv(csv_path, name, target):
    """Return the arguments that fit a four-tree ensemble `name` to `target` in `csv_path`."""
    argv = [csv_path, "--ensemble", name, "--trees", 4, "--target", target]
    if target != "y":
        argv.append("--regression")
    return argv


@pytest.mark.parametrize(("name", "target"), TASKS)
def test_saved_ensemble_gives_the_same_predictions(cli, csv_path, name, target):
    report = cli(
        *build_ensemble_argv(csv_path, name, target), "--save", "m.json", "--format", "json"
    ).json
    data = minitree.read(csv_path, target)
    fitted = minitree.fit(data, ensemble=name, trees=4, regression=target != "y")
    for model in minitree.load("m.json"), pickle.loads(pickle.dumps(fitted)), unpickled(report):
        assert serialize_model(model) == serialize_model(fitted)
        assert model.predict(data) == fitted.predict(data)
        assert model.out_of_bag is None
        assert "Importance" in model.export("html")
    assert ("out_of_bag" in report) == (name in ("bagging", "forest"))
    assert sum(report["importances"].values()) == pytest.approx(1)
    rows = [
        row
        for row in csv.DictReader(io.StringIO(cli("predict", "m.json", csv_path).out))
        if row[target]
    ]
    parse_prediction = str if target == "y" else float
    assert [parse_prediction(row["prediction"]) for row in rows] == pytest.approx(
        fitted.predict(data)
    )
    assert "prediction: " in cli("predict", "m.json", csv_path, "--row", 2).out
    assert "no one leaf" in cli("predict", "m.json", csv_path, "--leaf").error


@pytest.mark.parametrize(("name", "target"), TASKS)
def test_every_format_renders_the_ensemble_or_requires_member(cli, csv_path, name, target):
    argv = build_ensemble_argv(csv_path, name, target)
    for format in FORMATS:
        result = cli(*argv, "--format", format)
        if format in ("text", "markdown", "latex", "html", "json"):
            assert "mportance" in result.out
            assert re.search("Round 4|worked", cli(*argv, "--format", format, "--explain").out)
        else:
            assert "--member" in result.error
        assert cli(*argv, "--format", format, "--member", 3).status == 0
    model = minitree.fit(
        minitree.read(csv_path, target), ensemble=name, trees=4, regression=target != "y"
    )
    assert str(model.trees[2]) in cli(*argv, "--member", 3, "--explain", "--levels", "all").out
    for plot in "size", "regions":
        ElementTree.fromstring(cli(*argv, "--plot", plot, "--format", "svg").out)


@pytest.mark.parametrize("name", ENSEMBLES)
def test_error_curve_ends_at_the_reported_scores(cli, csv_path, name):
    argv = (
        *build_ensemble_argv(csv_path, name, "y"),
        "--holdout",
        0.25,
        "--cv",
        3,
        "--format",
        "json",
    )
    report = cli(*argv).json
    assert (report["data"]["rows"], report["test"]["rows"], report["cv"]["rows"]) == (60, 20, 60)
    assert report["errors"]["trees"] == [1, 2, 3, 4]
    for subset in "training", "test":
        assert report["errors"][subset][-1] == pytest.approx(1 - report[subset]["accuracy"])


@pytest.mark.parametrize("name", ENSEMBLES)
def test_decision_regions_match_ensemble_predictions(name):
    data = make_random_dataset(1, classes=2, categorical=0)
    model = minitree.fit(data, ensemble=name, trees=5, max_depth=2)
    regions = list(EnsembleSurface(model, data, ["x0", "x1"]).iter_regions())
    for point, prediction in zip(zip(*(cells for _, cells in data.columns)), model.predict(data)):
        [node] = [
            region_node
            for region_node, bounds in regions
            if all(lower < x <= upper for x, (lower, upper) in zip(point, bounds))
        ]
        assert model.classes[argmax_class(node.counts)] == prediction


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--ensemble forest --trees 1000000000", "from 1 to 10,000"),
        ("--ensemble boosting", "two classes"),
        ("--ensemble adaboost --target 1", "use --ensemble boosting"),
        ("--ensemble boosting --target 1 --criterion id3", "cart, anova1 or anova2"),
        ("--max-features 1 --force 1=1", "not drawn"),
        ("--criterion cart --cp 0.3 --force 4=1", "lower --cp"),
        ("--criterion forest", "--ensemble forest"),
        ("--ensemble forest --trees 3 --member 4", "from 1 to 3"),
        ("--member 1", "add --ensemble"),
        ("--ensemble forest --force 1=1", "one tree"),
        ("--ensemble forest --depths --holdout 0.3", "one tree"),
        ("--ensemble boosting --rate 0", "above 0"),
        ("--holdout 30", "such as 0.3"),
        ("--holdout 0.001", "no rows on one side"),
        ("--holdout 0.3 --test iris", "give one"),
        ("--depths", "--holdout"),
        ("--weights species", "is not a number"),
        ("--n-estimators 5", "did you mean '--trees'"),
    ],
)
def test_invalid_options_are_rejected(cli, arguments, message):
    assert message in cli("iris", *arguments.split()).error


@pytest.mark.parametrize(
    "corrupt_model",
    [
        lambda model: model.update(rounds=[]),
        lambda model: model["rounds"][0].update(say="1"),
        lambda model: model["rounds"][0].update(steps=[]),
        lambda model: model["settings"].update(ensemble="fitting"),
    ],
)
def test_corrupt_ensemble_model_is_rejected(corrupt_model):
    model = serialize_model(
        minitree.fit(make_random_dataset(1, classes=2), ensemble="boosting", trees=2)
    )
    model = json.loads(json.dumps(model))
    corrupt_model(model)
    with pytest.raises(minitree.MinitreeError, match="is damaged"):
        unpickled(model)


def test_labels_are_escaped_in_html():
    page = minitree.fit(make_special_character_dataset(), ensemble="forest", trees=2).export("html")
    assert "<b>" not in page
    assert "a&lt;b&gt;" in page


def test_compare_accepts_custom_criterion_forests_with_single_trees(cli, write):
    write("from minitree.criteria.gini import score as gini\nscore = lambda t: gini(t)", "mine.py")
    forest_options = "--ensemble forest --trees 3"
    entries = (
        "--entry",
        f"mine.py:score {forest_options} --name own",
        "--entry",
        f"gini {forest_options} --name gini",
    )
    argv = "compare", "iris", "--cv", 3, "--criteria", "c45,cart", *entries
    report = cli(*argv, "--format", "json").json
    assert report["criteria"]["own"]["leaves"] == report["criteria"]["gini"]["leaves"] > 10
    assert set((report["parting"] or {}).get("choices", ())) <= {"c45", "cart"}
    assert "--ensemble forest --trees 3" in cli(*argv).out


def test_error_by_depth_matches_max_depth_fits(cli, csv_path):
    argv = csv_path, "--criterion", "id3", "--holdout", 0.3, "--format", "json"
    errors = cli(*argv, "--depths").json["errors"]
    assert len(errors["depth"]) > 3
    for depth in errors["depth"]:
        report = cli(*argv, "--max-depth", depth).json
        for subset in "training", "test":
            assert errors[subset][depth] == pytest.approx(1 - report[subset]["accuracy"])
    assert "Error by depth" in cli(*argv[:-1], "html", "--plot", "depth").out
    assert ">test<" in cli(*argv[:-1], "svg", "--plot", "depth").out


@pytest.mark.parametrize("name", ENSEMBLES)
def test_training_score_is_reported_as_optimistic_without_a_held_out_score(cli, csv_path, name):
    argv = build_ensemble_argv(csv_path, name, "y")
    assert ("optimistic; use --cv" in cli(*argv).out) == (name in ("adaboost", "boosting"))
    assert "optimistic" not in cli(*argv, "--cv", 2).out
