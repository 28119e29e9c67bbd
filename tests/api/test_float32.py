"""A float32 cell is read as its shortest decimal, as it would be after a round trip through CSV."""

import numpy as np
import pandas as pd
import pytest
from support import get_row_dicts, get_tree_structure

import minitree
from minitree import TreeClassifier
from minitree.data.number_parsing import widen_float32

IRIS = pd.DataFrame(get_row_dicts(minitree.read("iris")))
FRAME = IRIS.drop(columns="species")
Y = IRIS["species"]
CONVERSIONS = {
    "array": lambda dtype: FRAME.to_numpy(dtype),
    "list of arrays": lambda dtype: list(FRAME.to_numpy(dtype)),
    "frame": lambda dtype: FRAME.astype(dtype),
    "nullable frame": lambda dtype: FRAME.astype(dtype.title()),
}


@pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)
def test_float32_input_changes_no_tree_and_no_prediction(convert):
    float32_input = convert("float32")
    float64_input = convert("float64")
    model = TreeClassifier("c45").fit(float64_input, Y)
    assert (
        model.predict_proba(float32_input).tolist() == model.predict_proba(float64_input).tolist()
    )
    assert get_tree_structure(
        TreeClassifier("c45").fit(float32_input, Y).tree_
    ) == get_tree_structure(model.tree_)


def test_a_float32_scalar_on_a_threshold_takes_the_lower_branch():
    data = minitree.from_columns({"x": [0.05, 0.1, 0.3, 0.4], "y": ["low", "low", "high", "high"]})
    tree = minitree.fit(data, "c45")
    assert tree.predict({"x": np.float32(0.1)}) == "low"
    assert tree.predict({"x": float(np.float32(0.1))}) == "high"


def test_a_masked_float32_cell_stays_missing():
    cells = np.ma.array([0.1, 0.2, 0.3], mask=[False, True, False], dtype="float32")
    data = minitree.from_columns({"x": cells, "y": ["a", "b", "a"]})
    assert [row["x"] for row in get_row_dicts(data)] == [0.1, None, 0.3]


def test_widening_agrees_with_numpys_shortest_decimal():
    rng = np.random.default_rng(1)
    values = (rng.normal(size=2000) * 10.0 ** rng.integers(-20, 7, 2000)).astype("float32")
    assert list(map(widen_float32, values.tolist())) == [float(str(value)) for value in values]
