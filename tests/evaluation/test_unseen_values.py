"""Prediction and evaluation of categorical values that are absent from the training data."""

import pytest

import minitree


def test_unseen_value_gets_the_class_distribution_of_its_node():
    data = minitree.from_rows(
        [
            ["a", "x", "p"],
            ["a", "y", "q"],
            ["a", "y", "q"],
            *[["b", "z", "r"], ["b", "y", "r"], ["b", "x", "r"]] * 2,
        ]
    )
    tree = minitree.fit(data, "id3")
    assert tree.predict_proba({"col1": "new"}) == pytest.approx(
        {"p": 1 / 9, "q": 2 / 9, "r": 6 / 9}
    )
    assert tree.predict_proba({"col1": "a", "col2": "z"}) == pytest.approx(
        {"p": 1 / 3, "q": 2 / 3, "r": 0}
    )
    test_data = minitree.from_rows(
        [["new", "x", "r"], ["a", "z", "q"], ["a", "x", "p"], ["b", "new", "r"]]
    )
    assert minitree.evaluate(tree, test_data).unknown_rate == 0.5
