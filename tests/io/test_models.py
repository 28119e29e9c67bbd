"""Saving, loading and `minitree predict`."""

import copy
import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    ROOT,
    SPECIAL_STRINGS,
    get_row_dicts,
    get_tree_structure,
    make_columns_strategy,
    make_random_dataset,
    make_special_character_dataset,
    read_sample_text,
    run_minitree_process,
)

import minitree
from minitree import MinitreeError
from minitree.api import unpickled
from minitree.io import model_file as model
from minitree.io.model_file import serialize_model
from minitree.render.formats import FORMATS

VERSION_1 = ROOT / "tests/fixtures/model-v1.json"  # never regenerate this file


fit_options = st.fixed_dictionaries(
    {
        "criterion": st.sampled_from(minitree.CRITERIA),
        "missing": st.sampled_from([None, "value"]),
        "bins": st.sampled_from([None, {"x0": 3}]),
        "class_weight": st.sampled_from([None, "balanced"]),
        "prune": st.sampled_from([None, "pessimistic"]),
    }
)


@given(make_columns_strategy(), fit_options)
def test_save_and_load_round_trip(tmp_path_factory, columns, fit_options):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    tree = minitree.fit(minitree.from_columns(columns), **fit_options)
    tree.save(path)
    loaded = minitree.load(path)
    assert (serialize_model(loaded), get_tree_structure(loaded), str(loaded)) == (
        serialize_model(tree),
        get_tree_structure(tree),
        str(tree),
    )
    for row in get_row_dicts(make_random_dataset(0, rows=20, missing=0.2)):
        assert loaded.predict_proba(row) == tree.predict_proba(row)


def test_version_1_model_loads():
    tree = minitree.load(VERSION_1)
    assert tree.size == (10, 6, 0, 2)
    assert tree.predict_proba({"outlook": "sunny", "humidity": 70}) == {"no": 0.25, "yes": 0.75}
    assert tree.attributes[1].encode(72) == 1


def is_json_superset(new, old):
    """Return whether the JSON value `new` contains all of `old`, except its version."""
    if isinstance(old, dict):
        return all(
            is_json_superset(new[key], value) for key, value in old.items() if key != "version"
        )
    if isinstance(old, list):
        return len(new) == len(old) and all(map(is_json_superset, new, old))
    return new == old


@pytest.mark.parametrize("case", json.loads((ROOT / "tests/fixtures/models-v1.json").read_text()))
def test_version_1_models_load_without_loss_and_match_recorded_probabilities(case, write):
    """The release that wrote these models also recorded their class probabilities."""
    tree = minitree.load(write(json.dumps(case["model"]), "old.json"))
    assert is_json_superset(serialize_model(tree), case["model"])
    for restored in tree, copy.deepcopy(tree):
        probabilities = [list(restored.predict_proba(row).values()) for row in case["rows"]]
        assert probabilities == [pytest.approx(expected, abs=1e-12) for expected in case["shares"]]


@pytest.mark.parametrize("version", [1, 2])
def test_released_models_match_recorded_predictions(version, write):
    """The fixtures hold each release's predictions for cells that a new model parses differently."""
    for case in json.loads((ROOT / f"tests/fixtures/cells-v{version}.json").read_text("utf-8")):
        assert case["model"]["version"] == version
        tree = minitree.load(write(json.dumps(case["model"]), "old.json"))
        module = {}
        exec(tree.export("python"), module)
        for predict in tree.predict, copy.deepcopy(tree).predict, module["predict"]:
            assert list(map(predict, case["rows"])) == case["answers"]


@pytest.mark.parametrize(
    "corrupt, message",
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 4'), "newer"),
        (lambda text: text.replace('"column": 0', '"column": 9'), "damaged"),
        (lambda text: "[" * 100_000, "not a model"),
        (lambda text: "{}", "not a minitree model"),
    ],
)
def test_invalid_model_files_are_rejected(cli, write, corrupt, message):
    path = write(corrupt(VERSION_1.read_text()), "m.json")
    assert message in cli("predict", path, "play-tennis-numeric").error


def iter_json_paths(value, path=()):
    """Yield the key path of the JSON `value` and of every value nested in it."""
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from iter_json_paths(value[key], (*path, key))


VALID_MODEL = json.loads(VERSION_1.read_text())


json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 9)
    | st.just(10**400)
    | st.floats()
    | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)


def replace_json_value(saved, json_path, value):
    """Return a deep copy of the model `saved` with `value` at `json_path`."""
    corrupt_model = parent = copy.deepcopy(saved)
    for key in json_path[:-1]:
        parent = parent[key]
    parent[json_path[-1]] = value
    return corrupt_model


def get_expected_error_pattern(json_path, value):
    """Return the regular expression for the error of a model with `value` at `json_path`."""
    if json_path == ("format",):
        return "the model is not a minitree model; make one with the save method of a model"
    if json_path == ("version",) and type(value) is int and value > 3:
        return f"the model has format version {value}, newer than .*; upgrade minitree"
    return r"(?s)the model is damaged \(.+\); save the model again"


@settings(max_examples=800)
@given(st.sampled_from(list(iter_json_paths(VALID_MODEL))[1:]), json_values)
def test_corrupt_model_loads_or_raises_minitree_error(json_path, value):
    corrupt_model = replace_json_value(VALID_MODEL, json_path, value)
    try:
        tree = unpickled(corrupt_model)
    except MinitreeError as error:
        assert re.fullmatch(get_expected_error_pattern(json_path, value), str(error))
    else:
        assert tree.export("text")
        assert tree.export("html")
        assert (
            tree.predict(dict.fromkeys(attribute.name for attribute in tree.attributes))
            in tree.classes
        )


@pytest.mark.parametrize(
    ("json_path", "value", "problem"),
    [
        (("version",), 0, "bad version"),
        (("header",), [1], "bad header"),
        (("settings", "smoothing"), "yes", "bad settings"),
        (("target", "values"), ["no", "no"], "bad values"),
        (("nodes", 0, "split", "column"), 9, "bad node 1"),
        (("nodes", 0), {}, "'number' is missing"),
    ],
)
def test_corrupt_model_error_names_the_invalid_field(json_path, value, problem):
    corrupt_model = replace_json_value(VALID_MODEL, json_path, value)
    with pytest.raises(MinitreeError, match=rf"damaged \({problem}\)"):
        unpickled(corrupt_model)


@given(st.text() | st.binary())
def test_arbitrary_file_raises_minitree_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "junk.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(MinitreeError):
        minitree.load(path)


def test_failed_save_keeps_the_existing_file(write, monkeypatch):
    path = write("old", "model.json")
    monkeypatch.setattr(model, "format_model_json", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        minitree.load(VERSION_1).save(path)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def parse_output_rows(result, delimiter=","):
    assert result.status == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out, newline=""), delimiter=delimiter))


def test_predict_matches_columns_by_name_and_reads_by_the_models_types(cli, write):
    cli("iris", "--bins", "petal_length=3", "--criterion", "id3", "--save", "m.json")
    new = write(
        "id;Petal Width;petal_length;sepal_width;sepal_length\n7;0,2;1,4;3;5\n8;2,5;6;3;NA\n"
    )
    rows = parse_output_rows(cli("predict", "m.json", new, "--proba"), ";")
    assert [(row["id"], row["prediction"], row["p(setosa)"]) for row in rows] == [
        ("7", "setosa", "1,0"),
        ("8", "virginica", "0,0"),
    ]


def test_predict_parses_categorical_codes_with_the_model_types(cli, write):
    cli(
        write("doors,y\n" + "2,a\n5more,b\n1.10,c\n1.1,d\n" * 3),
        "--categorical",
        "doors",
        "--save",
        "m.json",
    )
    rows = parse_output_rows(
        cli("predict", "m.json", write("doors\n2\n2.0\n1.10\n1.1\n", "new.csv"))
    )
    assert [row["prediction"] for row in rows] == list("aacd")


def test_predict_matches_headerless_columns_by_index(cli, write):
    rows = [line.split(",") for line in read_sample_text("iris").splitlines()[1:]]
    cli(
        write("".join(",".join([row[-1], *row[:-1]]) + "\n" for row in rows)),
        "--target",
        1,
        "--save",
        "m.json",
    )
    assert (
        parse_output_rows(cli("predict", "m.json", write("6.3,3.3,6.0,2.5\n", "new.csv")))[0][
            "prediction"
        ]
        == "virginica"
    )
    assert "3 unnamed columns" in cli("predict", "m.json", write("1,2,3\n", "new.csv")).error


def test_predict_reports_missing_columns_and_invalid_cells(cli, write):
    cli("iris", "--save", "m.json")
    assert "needs: petal_length" in cli("predict", "m.json", write("petal_width\n1\n")).error
    assert (
        "line 3, column 'petal_width'"
        in cli("predict", "m.json", write("petal_width,petal_length\n1,1\nwide,1\n")).error
    )


def test_predict_escapes_spreadsheet_formulas_but_not_signs(cli, write):
    labels = ["=1+1", "@SUM(A1)", "-2+3", "-1", "+", "-"]
    data = write(
        "=x,y\n"
        + "".join(f"={i},{label}\n" for i, label in enumerate(labels * 2)).replace("=6", "=0")
    )
    cli(data, "--criterion", "id3", "--keep", 1, "--save", "m.json")
    rows = parse_output_rows(cli("predict", "m.json", data))[:6]
    assert [row["prediction"] for row in rows] == ["'=1+1", "'@SUM(A1)", "'-2+3", "-1", "+", "-"]
    assert rows[0]["'=x"] == "'=0"


def test_predict_from_standard_input_in_many_batches(tmp_path):
    minitree.fit(minitree.read("iris")).save(tmp_path / "m.json")
    header, _, body = read_sample_text("iris").partition("\n")
    lines = run_minitree_process(
        "predict", tmp_path / "m.json", "-", input=f"{header}\n{body * 70}".encode()
    ).stdout.splitlines()
    assert len(lines) == 10_501
    assert lines[1:151] == lines[-150:]


def test_predict_explains_a_path(cli, write):
    cli("play-tennis", "--save", "m.json")
    new = write("outlook,humidity,wind\nsunny,high,weak\n?,fog,weak\n")
    assert (
        "node 1: outlook = sunny\nnode 2: humidity = high\nnode 3: a leaf for no"
        in cli("predict", "m.json", new, "--explain").out
    )
    second = cli("predict", "m.json", new, "--explain", "--row", 2).out
    assert "35.7% to outlook = sunny" in second
    assert "no training row here had this humidity" in second


def test_predict_counts_unseen_values(cli, write):
    cli("play-tennis", "--save", "m.json")
    new = write("outlook,humidity,wind\nsuny,high,weak\nsuny,high,weak\n")
    stderr = cli("predict", "m.json", new).err
    assert "In outlook" in stderr
    assert "'suny' (2)" in stderr


def test_boolean_attribute_accepts_1_and_0():
    tree = minitree.fit(minitree.from_rows([[True, "sick"], [False, "well"]] * 3))
    assert [tree.predict({"col1": cell}) for cell in (1, "0", "TRUE")] == ["sick", "well", "sick"]


def test_na_option_applies_to_prediction_input(cli, write):
    cli(write("x,y\n1.5,a\n2.5,a\n7.5,b\n8.5,b\n9.5,b\n"), "--save", "m.json")
    rows = parse_output_rows(
        cli("predict", "m.json", write("x\n-999\n-999.0\n", "new.csv"), "--na=-999")
    )
    assert [row["prediction"] for row in rows] == ["b", "b"]


def make_date_regression_model():
    """Return the JSON model of a regression tree that splits on a date attribute."""
    days = [f"2024-01-{day:02}" for day in range(1, 25)]
    columns = {"c": [*"abc"] * 8, "d": days, "y": [10 * (i % 3 == 1) + i // 12 for i in range(24)]}
    text = "c,d,y\n" + "".join(f"{c},{d},{y}\n" for c, d, y in zip(*columns.values()))
    data = minitree.read(io.StringIO(text), keep=["d"])
    return serialize_model(minitree.fit(data, regression=True, cp=0.001))


def test_out_of_range_date_is_rejected_as_corrupt():
    threshold = make_date_regression_model()
    mean = make_date_regression_model()
    threshold["nodes"][1]["split"]["threshold"] = mean["nodes"][1]["mean"] = 1e300
    mean["target"]["notation"] = {"kind": "date"}
    for corrupt_model in threshold, mean:
        with pytest.raises(MinitreeError, match=r"damaged \(bad node 2\)"):
            unpickled(corrupt_model)


def test_extreme_means_render_as_svg():
    saved = make_date_regression_model()
    saved["nodes"][2]["mean"] = -1.7e308
    saved["nodes"][3]["mean"] = 1.7e308
    tree = unpickled(saved)
    assert "<svg" in tree.export("svg")
    assert "<svg" in tree.export("html")


@given(st.sampled_from(list(iter_json_paths(make_date_regression_model()))[1:]), json_values)
def test_corrupt_regression_model_exports_or_raises_minitree_error(json_path, value):
    corrupt_model = replace_json_value(make_date_regression_model(), json_path, value)
    try:
        tree = unpickled(corrupt_model)
    except MinitreeError as error:
        assert re.fullmatch(get_expected_error_pattern(json_path, value), str(error))
    else:
        assert all(map(tree.export, FORMATS))


def test_special_characters_survive_save_and_load(tmp_path):
    minitree.fit(make_special_character_dataset()).save(tmp_path / "m.json")
    assert [
        minitree.load(tmp_path / "m.json").predict({"class": text}) for text in SPECIAL_STRINGS
    ] == SPECIAL_STRINGS[::-1]
