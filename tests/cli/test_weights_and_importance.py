"""The weights column, and the importances and leaf numbers of a single tree."""

import csv
import io

import pytest

import minitree


def test_weights_are_read_from_a_column(cli, write):
    path = write("x;y;w\na;no;0,5\na;yes;2,5\nb;no;1,5\nb;yes;0\n")
    report = cli(
        path, "--weights", "w", "--criterion", "id3", "--test", path, "--format", "json"
    ).json
    assert dict(report["nodes"][0]["counts"]) == pytest.approx({0: 2 / 1.5, 1: 2.5 / 1.5})
    assert report["test"]["accuracy"] == report["training"]["accuracy"] == pytest.approx(4 / 4.5)
    assert "line 3" in cli(write("x,y,w\na,b,1\nc,d,-1\n"), "--weights", "w").error
    data = minitree.from_columns({"x": [1, 2], "w": [1, 3], "y": ["a", "b"]}, weights="w")
    assert data.weights == [0.5, 1.5]


def test_single_tree_importances_and_leaf_numbers(cli):
    tree = minitree.fit(minitree.read("iris"))
    assert cli("iris", "--importance", "--format", "json").json["importances"] == tree.importances
    importance_text = f"{tree.importances['petal_width']:.1%}"
    assert importance_text not in cli("iris", "--save", "m.json").out
    assert all(
        importance_text in cli("iris", "--importance", "--format", format).out
        for format in ("text", "html")
    )
    rows = csv.DictReader(io.StringIO(cli("predict", "m.json", "iris", "--leaf", "--proba").out))
    assert [int(row["leaf"]) for row in rows] == [
        leaf.number for leaf in tree.leaf(minitree.read("iris"))
    ]


def test_identifier_column_is_ignored_in_weighted_data(write):
    rows = "".join(f"n{i}x,{i % 3},{10 + i},{'ab'[i % 2]}\n" for i in range(40))
    assert "name" in minitree.read(write("name,x,w,y\n" + rows), weights="w").ignored_columns
