"""The exported Python module predicts as the model does."""

import random

import pytest
from support import SPECIAL_STRINGS, get_row_dicts, make_random_columns, make_random_dataset

import minitree
from minitree.core.node import ClassNode, number_nodes
from minitree.data.attribute import Attribute
from minitree.data.notation import Notation
from minitree.splitters.listed import ListedSplit
from minitree.splitters.threshold import Threshold

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def _load_export(tree):
    module = {}
    exec(tree.export("python"), module)
    return module


def _assert_same_predictions(tree, rows):
    """Assert that the Python export of `tree` predicts each of `rows` as `tree` does."""
    module = _load_export(tree)
    for row in rows:
        assert module["predict"](row) == tree.predict(row), row
        if not tree.target.numeric:
            assert module["predict_proba"](row) == tree.predict_proba(row), row


def _build_stump(attribute, split, branches=(0, 1)):
    """Return a one-split tree that applies `split` to `attribute` and has only `branches`."""
    tree = minitree.fit({"x": [1, 2], "y": ["a", "b"]}, "id3")
    root = ClassNode({0: len(branches), 1: sum(branches) + len(branches)})
    root.split = split
    root.children = {branch: ClassNode({0: 1, 1: branch + 1}) for branch in branches}
    number_nodes(root)
    return minitree.Tree(root, [attribute], tree.target, tree.header, tree.settings, ())


@pytest.mark.parametrize("seed", range(40))
def test_random_trees_predict_as_the_model(seed):
    rng = random.Random(seed)
    columns = make_random_columns(seed, rows=60, missing=rng.choice([0, 0.15]))
    options = {
        "missing": rng.choice([None, "value"]),
        "splits": rng.choice([None, "subset"]),
        "bins": rng.choice([None, {"x0": 4}]),
        "max_depth": rng.choice([None, None, 0, 2]),
        "prune": "none",
    }
    if seed % 4 == 0:
        columns["y"] = [rng.random() for _ in columns["y"]]
        options["regression"] = True
    else:
        options["criterion"] = rng.choice(["id3", "c45", "cart"])
        options["smoothing"] = rng.choice([True, False])
    tree = minitree.fit(
        columns, **{key: value for key, value in options.items() if value is not None}
    )
    rows = get_row_dicts(make_random_dataset(seed + 1, rows=30, missing=0.3))
    rows += [row | {"c0": "unseen", "c1": "?", "x1": "0,5"} for row in rows]
    _assert_same_predictions(tree, rows)


@pytest.mark.parametrize("seed", range(30))
def test_custom_splits_predict_as_the_model(seed):
    rng = random.Random(seed)
    missing_branch = rng.choice([None, 3])
    branch_count = 4 if missing_branch else 3
    branches = sorted(rng.sample(range(branch_count), 2))
    branch_indices = tuple(rng.choices(range(-1, 3), k=4))
    for attribute, edges, cells in [
        (Attribute("x"), (1.0, 2.0, 3.0), [0, 1, 1.5, 2, 3, 4, None]),
        (Attribute("x", ["p", "q", "r"]), (), ["p", "Q", "r", "unseen", None]),
    ]:
        split = ListedSplit(
            0, edges, branch_indices, tuple(SPECIAL_STRINGS[:3]), "", branch_count, missing_branch
        )
        _assert_same_predictions(
            _build_stump(attribute, split, branches), [{"x": cell} for cell in cells]
        )


NUMBER_PARTS = [
    ["", "", "", " ", "-", "−", "+", "(", "$", "-€", "R$ ", "Rs.", "A", "_"],
    [
        "0",
        "1",
        "0.5",
        "1,5",
        "1.234",
        "1,234",
        "1.234,5",
        "1,234.5",
        "1 234",
        "1e3",
        "1e999",
        "１２",
        "1_0",
        ".5",
        "5.",
        "1,23,456",
        "inf",
        "NA",
        "",
    ],
    ["", "", "", " ", "%", "％", ")", " km", "KM", "k", " €", " years", "m2", "-"],
]
TEMPORAL_CELLS = [
    *("2024-03-01", "2024-02-30", "2024-03-01T23:30:00.25Z", "2024-03-01 01:30-03:30", "20240301"),
    *(
        "20240301.0",
        "01/03/24",
        "01/03/70",
        "1 Mar 2024",
        "1 March 2024",
        "29 Feb",
        "9:30",
        "48:10",
    ),
    *("12:10 AM", "1:30:15 pm", "2 days, 1:30:00", "01/03/2024 10:00+08", "?", " ", "text"),
]
NOTATIONS = [
    *(
        Notation(decimal_mark=mark, grouped=grouped)
        for mark in (".", ",", "", "?")
        for grouped in (True, False)
    ),
    *(Notation(decimal_mark=".", unit=unit) for unit in ("%", "$", "km", "k", "year", "*", "Rs.")),
    *(
        Notation(kind, pattern=pattern, zone=zone)
        for kind in ("date", "time")
        for pattern in ("", "%d/%m/%y", "%d %b %Y", "%d %b", "%Y%m%d", "%d/%m/%Y %H:%M%z")
        for zone in ("", "+08:00")
    ),
    Notation("clock"),
    Notation("duration"),
]


@pytest.mark.parametrize("notation", NOTATIONS)
def test_numeric_cells_are_parsed_or_rejected_as_by_the_model(notation):
    rng = random.Random(0)
    attribute = Attribute("x", notation=notation)
    module = _load_export(_build_stump(attribute, Threshold(0, 1.0)))
    [read_cell] = [function for name, function in module.items() if name.startswith("read_")]
    keywords = {"is_time_of_day": True} if notation.kind == "clock" else {}
    cells = ["".join(map(rng.choice, NUMBER_PARTS)) for _ in range(400)]
    for cell in [*cells, *TEMPORAL_CELLS, 0.5, 7, True, None, float("nan"), float("inf")]:
        try:
            expected = attribute.encode(cell)
        except minitree.MinitreeError:
            with pytest.raises(ValueError, match="column 'x'"):
                read_cell({"x": cell}, "x", **keywords)
        else:
            assert read_cell({"x": cell}, "x", **keywords) == expected, cell


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("values", [["New York", "NA", " a"], [True, False, "?"], ["a", "A", 1]])
def test_categories_are_matched_as_by_the_model(values, signed):
    split = ListedSplit(0, (), (0, 1, 2, -1), ("", "", ""), "", 3)
    tree = _build_stump(Attribute("x", values, keep_plus_sign=signed), split, (0, 1, 2))
    cells = [*values, " new  YORK.", "NA ", "na", "a ", "A.", "TRUE", 1, 0, 1.0, "+1", "", None]
    _assert_same_predictions(tree, [{key: cell} for cell in cells for key in ("x", "X")])


@pytest.mark.parametrize(
    "name", [*SPECIAL_STRINGS, "row", "Weight", "if", "1st", "read_number", "天气"]
)
def test_column_names_are_never_executed_as_code(name):
    columns = {name: [1, 2, 1, 2], f"{name}!": ["p", "p", "q", "q"], "target": list("abcd")}
    tree = minitree.fit(columns, "id3")
    assert len(tree.tested_columns) == 2
    names = [attribute.name for attribute in tree.attributes]
    rows = [
        dict(zip(names, (number, text))) for number in (1, 2, None) for text in ("p", "q", None)
    ]
    _assert_same_predictions(tree, rows)


def test_tree_deeper_than_the_indentation_limit_compiles():
    tree = minitree.fit({"x": list(range(150)), "y": ["a", "b"] * 75}, "id3")
    assert tree.size.depth > 100
    _assert_same_predictions(tree, [{"x": value} for value in [*range(150), None]])


def test_only_the_required_readers_are_exported():
    module = _load_export(minitree.fit(minitree.read("play-tennis")))
    assert [name for name in module if name.startswith("read_")] == ["read_category"]
