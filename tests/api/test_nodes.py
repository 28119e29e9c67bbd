"""The read-only node view, data frame input and batch prediction."""

import pandas as pd
import pytest
from support import ROOT, get_row_dicts, get_tree_structure, make_random_dataset

import minitree

TREE = minitree.fit(minitree.read("play-tennis"), "id3")


def test_nodes_use_column_names_and_labels():
    leaf = TREE.leaf({"outlook": "sunny", "humidity": "normal"})
    assert (leaf.number, leaf.depth, leaf.prediction) == (4, 2, "yes")
    assert leaf.rule == "outlook = sunny and humidity = normal"
    assert (leaf.parent.column, leaf.parent.counts) == ("humidity", {"no": 3, "yes": 2})
    assert [child.number for child in TREE.nodes[1].children] == [2, 5, 6]
    assert [node.number for node in TREE.path({"outlook": "rain", "wind": "weak"})] == [1, 6, 7]


def test_leaf_lookup_with_missing_or_unseen_value():
    assert TREE.leaf({"outlook": "sunny", "humidity": None}).rule.endswith("humidity = high")
    assert TREE.leaf({"outlook": "fog"}).number == 1


def test_node_view_is_read_only():
    with pytest.raises(AttributeError):
        TREE.nodes[1].size = 1
    with pytest.raises(TypeError):
        TREE.nodes[1] = None
    TREE.nodes[1].counts.clear()
    assert TREE.nodes[1].counts == {"no": 5, "yes": 9}


def test_batch_predictions_match_single_row_predictions():
    data = make_random_dataset(2, missing=0.2)
    tree = minitree.fit(make_random_dataset(1, rows=200))
    rows = get_row_dicts(data)
    for batch in rows, pd.DataFrame(rows), data:
        assert tree.predict(batch) == [tree.predict(row) for row in rows]
        assert tree.leaf(batch) == [tree.leaf(row) for row in rows]
        assert tree.predict_proba(batch) == [pytest.approx(tree.predict_proba(row)) for row in rows]
    assert tree.predict([]) == []


def test_frames_are_fitted_and_scored():
    frame = pd.read_csv(ROOT / "minitree/samples/iris.csv")
    tree = minitree.fit(frame[["species", *frame.columns[:-1]]], target="species")
    assert get_tree_structure(tree) == get_tree_structure(minitree.fit(minitree.read("iris")))
    assert minitree.evaluate(tree, frame).accuracy == 0.98
    model = minitree.TreeClassifier().fit(frame.iloc[:, :-1], frame["species"])
    assert list(model.apply(frame.iloc[:, :-1])) == [leaf.number for leaf in tree.leaf(frame)]
