"""Custom splitters and pruners, each defined in one file, work wherever built-in ones do."""

import json
import pickle
import runpy
from functools import partial
from pathlib import Path

import pytest
from support import get_row_dicts, run_minitree_process

import minitree
from minitree.render.formats import FORMATS

PLUGIN_DIRECTORY = Path(__file__).parent / "plugins"
FRUIT = ["apple", "apricot", "banana", "blueberry", "cherry"]
ROWS = [(x, name) for x in range(10) for name in FRUIT]
CSV_TEXT = (
    "x,name,y\n"
    + "".join(f"{x},{fruit},{'pq'[2 < x < 7 and fruit[0] > 'a']}\n" for x, fruit in ROWS)
    + ",cherry,q\n"
)
SPLITTER_ARGV = (
    "--criterion",
    "id3",
    "--thresholds",
    PLUGIN_DIRECTORY / "band.py",
    "--splits",
    PLUGIN_DIRECTORY / "initial.py",
)


def load_plugin(filename, name):
    """Run the plugin file `filename` and return its global `name`."""
    return runpy.run_path(PLUGIN_DIRECTORY / filename)[name]


@pytest.mark.parametrize("engine", ["fast", "plain"])
@pytest.mark.parametrize(
    "options", [{}, {"missing": "value"}, {"prune": "pessimistic"}, {"regression": True}]
)
def test_custom_splits_are_fitted_saved_and_exported(write, tmp_path, engine, options):
    data = minitree.read(write(CSV_TEXT.replace("p\n", "0\n").replace("q\n", "1\n")))
    splitters = {
        "thresholds": load_plugin("band.py", "splits"),
        "splits": load_plugin("initial.py", "splits"),
    }
    options = splitters | {"prune": "none"} | options
    tree = minitree.fit(data, "cart", engine=engine, trace=True, **options)
    assert "x inside (2.5, 6.5]" in str(tree)
    assert "name starts with a" in str(tree)
    assert "x inside (2.5, 6.5]" in tree.explain()

    tree.save(tmp_path / "m.json")
    loaded = minitree.load(tmp_path / "m.json")
    namespace = {}
    exec(tree.export("python"), namespace)
    rows = [*get_row_dicts(data), {"x": 99, "name": "cherry"}, {"x": 2.5, "name": None}]
    assert loaded.predict(rows) == tree.predict(rows) == list(map(namespace["predict"], rows))
    for format in set(FORMATS) - {"html"}:
        assert loaded.export(format) == tree.export(format)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_renders_custom_splits(cli, write, format):
    out = cli(write(CSV_TEXT), *SPLITTER_ARGV, "--format", format).out
    assert "outside (2.5, 6.5]" in out.replace("&#93;", "]").replace("#93;", "]")


def test_custom_splits_work_in_the_cli_and_predict_without_plugin_files(cli, write):
    path = write(CSV_TEXT)
    assert (
        "Split on x inside"
        in cli(path, *SPLITTER_ARGV, "--explain", "--cv", 3, "--save", "m.json").out
    )
    assert b"4,banana,q,q" in run_minitree_process("predict", "m.json", path).stdout
    rules = cli(path, *SPLITTER_ARGV, "--format", "rules").out
    assert "x ≤" not in rules.split("outside")[0].splitlines()[-1]
    assert (
        cli(path, *SPLITTER_ARGV, "--plot", "regions", "--format", "svg").out.count("data-node")
        == 3
    )
    entry = f"id3 --thresholds '{PLUGIN_DIRECTORY / 'band.py'}'"
    assert "band" in cli("compare", path, "--entry", entry, "--jobs", 2).out


def test_missing_split_member_is_named_in_the_error(cli, write):
    write((PLUGIN_DIRECTORY / "band.py").read_text().replace("def summary", "def other"), "bad.py")
    assert "lack `summary`" in cli(write(CSV_TEXT), "--thresholds", "bad.py").error


def test_invalid_branch_list_in_a_model_is_rejected(cli, write):
    cli(write(CSV_TEXT), *SPLITTER_ARGV, "--save", "m.json")
    model = json.loads(Path("m.json").read_text("utf-8"))
    model["nodes"][0]["split"]["ways"] = [0, 7, 1]
    assert (
        "damaged (bad node 1)"
        in cli("predict", write(json.dumps(model), "m.json"), "data.csv").error
    )


def test_custom_pruner_with_a_parameter(cli, tmp_path):
    data = minitree.read("iris")
    Savings = load_plugin("savings.py", "Savings")
    leaf_counts = [
        minitree.fit(data, "id3", prune=Savings(min_savings)).size.leaves
        for min_savings in (0, 3, 45)
    ]
    assert leaf_counts == [9, 3, 2]
    argv = "iris", "--criterion", "id3", "--prune", f"{PLUGIN_DIRECTORY / 'savings.py'}:strict"
    out = cli(*argv, "--explain", "--save", "m.json").out
    for phrase in (
        "least = 45",
        "Pruning, from the leaves up",
        "must correct enough",
        "rows corrected = 44",
    ):
        assert phrase in out
    loaded = minitree.load(tmp_path / "m.json")
    assert "least = 45" in loaded.export("text")
    assert "strict pruning" in loaded.export("text")
    assert all(cli(*argv, "--format", format).status == 0 for format in FORMATS)


def test_evaluate_accepts_any_predictor():
    data = minitree.read("iris")

    class ConstantPredictor:
        attributes = data.attributes
        target = data.target.attribute
        header = data.header
        tested_columns = ()

        def iter_predictions(self, rows, columns):
            yield {1: 0.75, 0: 0.25}, False, rows

    for rows in data, "iris":
        assert minitree.evaluate(ConstantPredictor(), rows).confusion["setosa", "versicolor"] == 50


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("< value <=", "<= value <", "only just above an edge"),
        ("return 0 if", "return 2 if", "from 0 to 1"),
        ("Band(column, edges)", "Band(column, edges[::-1])", "rising `edges`"),
        ("    return [Band", "    [Band", "must return a list"),
        ('"inside", *self.edges', '"inside"', "bad.py, line"),
    ],
)
def test_invalid_splitter_gives_a_one_line_error(cli, write, old, new, message):
    write((PLUGIN_DIRECTORY / "band.py").read_text().replace(old, new), "bad.py")
    assert message in cli(write(CSV_TEXT), "--criterion", "id3", "--thresholds", "bad.py").error


def test_method_with_custom_splitter_runs_in_worker_processes(cli, write):
    method_source = "import minitree\nmine = minitree.method('id3', thresholds=splits)\n"
    write((PLUGIN_DIRECTORY / "band.py").read_text() + method_source, "whole.py")
    argv = "compare", write(CSV_TEXT), "--criteria", "whole.py:mine", "--cv", 2, "--jobs", 2
    assert "split" in cli(*argv).out
    assert "x inside" in cli("data.csv", "--criterion", "id3", "--thresholds", "whole.py:mine").out


def test_exercise_rejects_custom_splitters(cli):
    assert "your own splits" in cli("exercise", *SPLITTER_ARGV, "--output", "week").error


def test_pruner_is_comparable_picklable_and_reusable():
    data = minitree.read("iris")
    custom_method = minitree.method("id3", cp=0.1)
    assert (
        pickle.loads(pickle.dumps(custom_method)) == custom_method != minitree.method("id3", cp=0.2)
    )
    tree = minitree.fit(data, "id3", prune=custom_method.prune)
    assert tree.size.leaves == 3
    assert tree.settings == minitree.fit(data, custom_method).settings
    with pytest.raises(minitree.MinitreeError, match="requires prune='fisher'"):
        minitree.method("id3", p_value=0.5)


def test_criterion_and_pruner_may_share_a_parameter_name():
    score = partial(lambda table, least: least / table.r, least=1)
    tree = minitree.fit(
        minitree.read("play-tennis"), score, prune=load_plugin("savings.py", "Savings")(9)
    )
    assert tree.settings["parameters"] == {"least": 1, "Savings.least": 9}
