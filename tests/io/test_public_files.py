"""Public datasets, compared with pandas and with their published expected results."""

import csv
import json
import math

import pandas as pd
import pytest
from support import get_row_dicts, get_tree_structure, read_text
from test_reading import rewrite_csv, use_decimal_comma

import minitree
from minitree import MinitreeError
from minitree.io.files import open_raw_table

# Each value is the target, the identifier columns and the options for `pandas.read_csv`.
PUBLIC_CSV_FILES = {
    "wild/titanic-train.csv": ("Survived", ["PassengerId", "Name", "Ticket", "Cabin"], {}),
    "wild/penguins.csv": ("species", [], {}),
    "wild/penguins_raw.csv": ("Species", ["Individual ID"], {}),
    "wild/bank.csv": (None, [], {"sep": ";"}),
    "wild/student-mat.csv": (None, [], {"sep": ";"}),
    "wild/winequality-red.csv": (None, [], {"sep": ";"}),
    "wild/winequality-white.csv": (None, [], {"sep": ";"}),
    "wild/Telco-Customer-Churn.csv": (None, ["customerID"], {}),
    "wild/watermelon-2.0.csv": (None, ["编号"], {}),
    "wild/watermelon-3.0.csv": (None, ["编号"], {}),
    "wild/watermelon-3.0-gbk.csv": (None, ["编号"], {"encoding": "gbk"}),
    "wild/watermelon-2.0a-bom.csv": (None, [], {}),
    "wild/play_tennis.csv": (None, ["Day"], {}),
    "wild/play_tennis-pt.csv": (None, ["dia"], {}),
    "wild/Heart.csv": (None, ["col1"], {}),
    "wild/car.data": (None, [], {"header": None}),
    "wild/agaricus-lepiota.data": (1, [], {"header": None}),
    "wild/iris.data": (None, [], {"header": None}),
    "census/adult.data": (None, [], {"header": None}),
}


def test_every_public_csv_file_has_a_test_case(shared):
    assert {f"wild/{path.name}" for path in (shared / "data/wild").iterdir()} < set(
        PUBLIC_CSV_FILES
    )


@pytest.mark.parametrize("name", PUBLIC_CSV_FILES)
def test_public_csv_files_match_pandas(shared, name):
    target, identifiers, options = PUBLIC_CSV_FILES[name]
    data = minitree.read(shared / "data" / name, target, encoding=options.get("encoding"))
    frame = pd.read_csv(
        shared / "data" / name,
        skipinitialspace=True,
        na_values="?",
        **options,
    )
    frame.columns = data.header
    assert [attribute.name for attribute in data.attributes] == [
        c for c in frame if c not in (*identifiers, data.target.attribute.name)
    ]
    for column in data.columns:
        expected = [
            None if isinstance(x, float) and math.isnan(x) else x
            for x in frame[column.attribute.name]
        ]
        assert column.decode_cells() == expected
    assert data.target.decode_cells() == list(map(str, frame[data.target.attribute.name]))


@pytest.mark.parametrize("name", PUBLIC_CSV_FILES)
def test_public_csv_files_give_the_same_tree_in_other_dialects(shared, name):
    target, _, options = PUBLIC_CSV_FILES[name]
    with open(
        shared / "data" / name, encoding=options.get("encoding", "utf-8-sig"), newline=""
    ) as file:
        rows = list(csv.reader(file, delimiter=options.get("sep", ",")))[:600]
    text = "".join(
        ",".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in rows
    )

    def localize_number(cell):
        return use_decimal_comma(cell) if cell.lstrip("-").replace(".", "", 1).isdigit() else cell

    expected = get_tree_structure(minitree.fit(read_text(text, target)))
    for variant in (
        rewrite_csv(text, localize_number, delimiter=";"),
        rewrite_csv(text, delimiter="\t", lineterminator="\r"),
        rewrite_csv(text, delimiter=" ", quoting=csv.QUOTE_ALL),
        "\ufeffAn export\n\n" + rewrite_csv(text, lineterminator="\n").replace("\n", ",\n\n"),
    ):
        assert get_tree_structure(minitree.fit(read_text(variant, target))) == expected


def test_csv_spectrum_files_match_their_expected_json(shared):
    files = sorted((shared / "data/format/csv-spectrum/csvs").iterdir())
    for path in files:
        sheet = open_raw_table(path, None, None, None)
        expected = json.loads(
            (path.parent.parent / "json" / f"{path.stem}.json").read_text("utf-8")
        )
        assert [dict(zip(sheet.header, cells)) for _, cells in sheet.records] == expected
        assert len(minitree.read(path)) > 0
    assert len(files) == 11


@pytest.mark.parametrize(
    "name, target, rows, first_cells",
    [
        ("liac-issue69", None, 4, ['"mean"', '\\"mean\\"', "0.0"]),
        ("scipy-missing", None, 2, [1, "5"]),
        ("scipy-quoted_nominal", None, 6, [18, "no"]),
        ("scipy-quoted_nominal_spaces", None, 6, [18, "no  "]),
        ("scipy-test5", None, 3, [0.1, 0.2, 0.3, 0.4, "class1"]),
        ("scipy-test11", None, 3, [0.1, 0.2, 0.3, 0.4, "class1"]),
        ("sklearn-australian-sparse", "Y", 85, [1, -0.7494737, -0.1814286, 0]),
    ],
)
def test_public_arff_files_have_the_expected_rows(shared, name, target, rows, first_cells):
    data = minitree.read(shared / f"data/format/arff/{name}.arff", target)
    assert (len(data), list(get_row_dicts(data)[0].values())[: len(first_cells)]) == (
        rows,
        first_cells,
    )


@pytest.mark.parametrize(
    "name, message",
    [
        ("nodata", "no rows"),
        ("test7", "type date"),
        ("test8", "type date"),
        ("test9", "type relational"),
    ],
)
def test_arff_files_without_usable_data_are_rejected(shared, name, message):
    with pytest.raises(MinitreeError, match=message):
        minitree.read(shared / f"data/format/arff/scipy-{name}.arff")


def test_adult_model_scores_the_official_test_file(shared):
    tree = minitree.fit(minitree.read(shared / "data/census/adult.data"))
    scores = minitree.evaluate(tree, shared / "data/census/adult.test")
    assert scores.rows == 16_281
    assert scores.accuracy > 0.85
