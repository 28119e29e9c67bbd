"""Column types, row weights and missing values, in files and in data frames."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import get_row_dicts, get_tree_structure, read_text

import minitree
from minitree import MinitreeError

FILES = Path(__file__).parent / "files"
IRIS = pd.DataFrame(get_row_dicts(minitree.read("iris")))


def get_ignored_columns(data):
    """Return the names in `data.header` that are neither attributes nor the target."""
    used = {attribute.name for attribute in (*data.attributes, data.target.attribute)}
    return [name for name in data.header if name not in used]


@pytest.mark.parametrize(
    "weights", [np.ones(150) / 150, np.ones(150, "float32") / 150, [0.02] * 150]
)
def test_small_weights_are_scaled_up(weights):
    assert minitree.from_columns(IRIS, weights=weights).weights == [1] * 150


def test_zero_weight_rows_do_not_affect_scaling():
    assert minitree.from_rows(["ap", "bq", "cq"], weights=[1, 0, 0]).weights == [1, 0, 0]
    text = "@relation r\n@attribute x real\n@attribute y {p}\n@data\n1,p,{0.1}\n2,p,{0.3}\n"
    assert read_text(text).weights == [0.5, 1.5]


def test_weight_scaling_excludes_unlabeled_rows():
    columns = {"x": [1, 2, 3], "y": ["a", "b", None], "n": [3, 1, 1]}
    data = minitree.from_columns(columns, counts="n", weights=[0.1, 0.5, 9])
    assert data.weights == [0.5, 0.5, 0.5, 2.5]


COUNTS = "colour,y,n\nred,p,30\nblue,q,20\ngreen,q,0\ngrey,p,6\nteal,q,7\npink,p,8\n"


def test_counts_repeat_the_rows(cli, write):
    frame = pd.read_csv(io.StringIO(COUNTS))
    repeated = minitree.from_columns(frame.loc[frame.index.repeat(frame.n)].drop(columns="n"))
    for data in read_text(COUNTS, counts="n"), minitree.from_columns(frame, counts="n"):
        assert get_row_dicts(data) == get_row_dicts(repeated)
        assert get_tree_structure(minitree.fit(data)) == get_tree_structure(minitree.fit(repeated))
    path = write(COUNTS)
    report = cli(path, "--counts", "n", "--cv", 3, "--test", path, "--format", "json").json
    assert report["cv"]["accuracy"] == 1
    assert report["test"] == report["training"]


@pytest.mark.parametrize(
    "count, message",
    [
        ("1.5", "not a count"),
        ("-1", "not a count"),
        ("", "not a count"),
        ("x", "not a number"),
        ("1e12", "limit"),
    ],
)
def test_invalid_counts_are_rejected(count, message):
    with pytest.raises(MinitreeError, match=message):
        read_text(f"{COUNTS}red,p,{count}\n", counts="n")


def test_ordered_option_sets_the_value_order(cli, write):
    text = "size,grade,y\nhigh,10,good\nLow,2,bad\nmid,2,good\n"
    orders = {"size": ["low", "mid", "high", "huge"], "grade": [2, 10], "y": ["bad", "good"]}
    data = read_text(text, ordered=orders)
    assert [
        (attribute.values, attribute.ordered)
        for attribute in (*data.attributes, data.target.attribute)
    ] == [
        (("Low", "mid", "high"), True),
        (("2", "10"), True),
        (("bad", "good"), True),
    ]
    argv = "--ordered", "size=low,mid,high", "--ordered", "y=bad,good", "--save", "m.json"
    assert cli(write(text), *argv).status == 0
    tree = minitree.load("m.json")
    assert tree.attributes[0].ordered
    assert tree.classes == ("bad", "good")
    error = cli(write(text), "--ordered", "size=low,high").error
    assert "line 4, column 'size': 'mid' is not among the --ordered values" in error


def test_frame_dtype_overrides_type_inference():
    cells = ["10", "2", "2"]
    order = ["2", "10"]
    for frame in (
        pd.DataFrame({"a": pd.Categorical(cells), "b": pd.Categorical(cells, order, True)}),
        pl.DataFrame({"a": cells, "b": cells}, schema={"a": pl.Categorical, "b": pl.Enum(order)}),
    ):
        assert minitree.from_columns(frame).classes == ("2", "10")
        assert minitree.from_columns(frame, "a").attributes[0].ordered
        tree = minitree.TreeClassifier().fit(frame, [0, 1, 1]).tree_
        assert [(attribute.values, attribute.ordered) for attribute in tree.attributes] == [
            (("10", "2"), False),
            (("2", "10"), True),
        ]


def test_na_string_is_not_missing_in_memory_by_default():
    columns = {"x": ["NA", "EU", None], "n": [1.5, -999.0, 2], "y": "abb"}
    assert minitree.from_columns(columns).columns[0].decode_cells() == ["NA", "EU", None]
    data = minitree.from_columns(columns, na=["NA", -999])
    assert [column.decode_cells() for column in data.columns] == [
        [None, "EU", None],
        [1.5, None, 2],
    ]


def test_masked_cells_are_missing():
    masked = np.ma.array([1.5, -9], mask=[False, True])
    assert minitree.from_columns({"x": masked, "y": "ab"}).columns[0].cells == [1.5, None]


def test_options_accept_bytes_streams_integers_and_numpy_values():
    data = minitree.read(io.BytesIO(b"a,b,y\n1,-999,p\n2,3,q\n"), na=[-999], ignore=1)
    assert get_row_dicts(data) == [{"b": None, "y": "p"}, {"b": 3, "y": "q"}]
    data = minitree.from_rows(IRIS.to_numpy(), names=IRIS.columns)
    assert len(minitree.fit(data, bins={"petal_width": np.int64(2)}).attributes[3].bins) == 2


def test_keel_inputs_select_the_attributes():
    assert get_ignored_columns(minitree.read(FILES / "keel-inputs.dat")) == ["leak"]
    assert not get_ignored_columns(minitree.read(FILES / "keel-inputs.dat", keep="leak"))
    assert minitree.read(FILES / "keel-no-outputs.dat").target.attribute.name == "c"


def test_arff_parsing_matches_weka(shared):
    assert minitree.read(FILES / "trailing-comma.arff").columns[0].cells[:3] == [1, 2, 8]
    assert minitree.read(FILES / "decimal.arff").columns[0].cells[:3] == [1.125, 2.375, 950]
    assert len(minitree.read(shared / "data/reported/kidney.arff")) == 400


def test_case_variants_are_merged_per_group():
    assert minitree.read(FILES / "genotypes.csv").attributes[0].values == (
        "AA",
        "Aa",
        "aa",
        "unknown",
    )


@pytest.mark.parametrize(
    "cells, missing",
    [
        (["red", "blue", "-"], True),
        (["是", "否", "—"], True),
        (["red", "blue", "？"], True),
        (["+", "++", "-"], False),
        (["A", "C", "-"], False),
        (["yes", "yes", "-"], False),
    ],
)
def test_dash_is_missing_only_among_text_categories(cells, missing):
    data = read_text("x,y\n" + "".join(f"{cell},p\n" for cell in cells), header=True)
    assert (data.columns[0].cells[-1] is None) == missing == ("issing" in " ".join(data.notes))


def test_errors_report_the_line_number(cli, write):
    assert (
        "line 6, column 'class': this looks like a row of totals"
        in cli(FILES / "totals.csv", "--target", "class").error
    )
    assert "line 1: this row stands above" in cli(FILES / "numbers-above-header.csv").error
    orange = "age\ttears\tlens\ndiscrete\tdiscrete\tdiscrete\n\t\tclass\n"
    error = cli(write(orange + "young\tlow\tnone\nold\thigh\tsoft\n" * 9)).error
    assert "lines 2 and 3" in error
    assert "--header" not in error
    assert "line 2: this looks like a second" in cli(write("a,b,y\ncm,kg,\n1,2,p\n3,4,q\n")).error


def test_total_may_be_a_class():
    assert "total" in read_text("x,loss\n1,none\n5,partial\n9,total\n").classes


def test_hash_sign_is_a_valid_column_name():
    assert minitree.read(FILES / "hash-header.csv", header=True).header == ("#", "age", "class")


def test_escaped_quote_in_a_padded_cell_is_parsed():
    text = 'x,y\n"v,"" ,w" ,p\n'
    [_, [expected, _]] = csv.reader(io.StringIO(text.replace('w" ', 'w"')))
    assert read_text(text).attributes[0].values == (expected,) == ('v," ,w',)


def test_blank_labels_are_missing():
    data = minitree.from_columns({"x": [1, 2, 3, 4], "y": ["a", "", " ", "b"]})
    assert data.classes == ("a", "b") == minitree.from_rows([[1, "a"], [2, "\t"], [3, "b"]]).classes
    assert minitree.evaluate(minitree.fit(data, "id3"), {"x": [1, 4], "y": ["a", " "]}).rows == 1


def test_lazy_frame_error_suggests_collect():
    lazy = pl.LazyFrame({"x": [1, 2], "y": ["a", "b"]})
    for function in minitree.fit, minitree.cross_validate, minitree.from_columns:
        with pytest.raises(MinitreeError, match="collect"):
            function(lazy)
