"""A column's notation is inferred once, and every prediction interface applies it."""

import csv
import io
import random
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from io_support import get_predictions
from support import get_row_dicts, read_text

import minitree
from minitree import MinitreeError
from minitree.data.binning import convert_to_numeric
from minitree.io.model_entries import deserialize_attribute
from minitree.io.model_file import migrate_version_1_column, migrate_version_2_column

FILES = Path(__file__).parent / "files"


@pytest.fixture
def predict(cli, write):
    """Return a function that trains ID3 on `training` and runs `minitree predict` on `new`.

    Each of the two is either CSV text or the name of a file in `FILES`.
    """

    def train_and_predict(training, new, *options, predict_options=()):
        training, new = (
            write(text, name) if "\n" in text else FILES / text
            for text, name in [(training, "old.csv"), (new, "new.csv")]
        )
        assert cli(training, "--criterion", "id3", "--save", "m.json", *options).status == 0
        return cli("predict", "m.json", new, *predict_options)

    return train_and_predict


def swap_decimal_marks(text):
    return text.translate(str.maketrans(".,", ",."))


# Each formatter converts an integer to a cell, and preserves the order of the integers.
FORMATTERS = {
    "plain": lambda n: f"{n / 8}",
    "thousands": lambda n: f"{n * 250:,}" if n % 2 else f"{n * 250:,}.00",
    "decimal commas": lambda n: swap_decimal_marks(f"{n * 250:,}" if n % 2 else f"{n * 250:,}.00"),
    "percent": lambda n: f"{n / 20}%",
    "percent with commas": lambda n: swap_decimal_marks(f"{n / 8} %"),
    "dollars": lambda n: f"${n * 99.5:,.2f}",
    "euros": lambda n: swap_decimal_marks(f"{n * 99.5:,.2f} €"),
    "reais": lambda n: swap_decimal_marks(f"R$ {n * 99.5:,.2f}"),
    "accounting percent": lambda n: f"({20 - n}%)" if n < 20 else f"{n - 20}%",
    "percent first": lambda n: f"%{n}",
    "en dashes": lambda n: f"{n - 20}".replace("-", "–"),
    "twelve hours": lambda n: f"{datetime(2024, 1, 20) + timedelta(hours=n):%m/%d/%Y %I:%M %p}",
    "rupees": lambda n: f"₹{n}",
    "accounting": lambda n: f"(${20 - n})" if n < 20 else f"${n - 20}",
    "dates": lambda n: f"{date(1969, 6, 1) + timedelta(n * 11)}",
    "months": lambda n: f"{2020 + n // 12}-{n % 12 + 1:02}",
    "day first": lambda n: f"{date(2024, 1, 1) + timedelta(n * 11):%d/%m/%Y}",
    "times": lambda n: f"{datetime(2024, 1, 1) + timedelta(minutes=n * 97):%Y-%m-%dT%H:%M:%SZ}",
    "durations": lambda n: f"{timedelta(minutes=n * 97)}",
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("notation", FORMATTERS)
def test_all_prediction_interfaces_parse_a_notation_identically(cli, write, notation, seed):
    rng = random.Random(f"{notation} {seed}")
    values = [rng.randrange(40) for _ in range(60)]
    kinds = [rng.choice(["New York", "NA", "007"]) for _ in values]
    labels = [f"k{(n // 10 + len(kind)) % 3}" for n, kind in zip(values, kinds)]
    rows = [{"x": FORMATTERS[notation](n), "kind": kind} for n, kind in zip(values, kinds)]
    # Each new row is predicted separately, so other rows cannot reveal its notation.
    new = [{"x": FORMATTERS[notation](n), "kind": " new  york"} for n in values[:4]]
    new += [{"x": "", "kind": "NA"}]
    reference_tree = minitree.fit(
        minitree.from_columns({"x": values, "kind": kinds, "y": labels}), "id3"
    )
    expected = [reference_tree.predict({"x": n, "kind": "New York"}) for n in values[:4]]
    expected += [reference_tree.predict({"x": None, "kind": "NA"})]

    def write_rows(rows, name):
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]), delimiter=",;\t"[seed])
        writer.writeheader()
        writer.writerows(rows)
        return write(text.getvalue(), name)

    path = write_rows([row | {"y": y} for row, y in zip(rows, labels)], "old.csv")
    argv = path, "--na", "?", "--criterion", "id3", "--test", path, "--format", "json"
    report = cli(*argv, "--save", "m.json").json
    assert report["training"]["accuracy"] == report["test"]["accuracy"] == 1

    data = minitree.read(path, na="?")
    tree = minitree.fit(data, "id3")
    module = {}
    exec(tree.export("python"), module)
    assert tree.attributes[0].numeric
    assert tree.size == reference_tree.size
    assert minitree.evaluate(tree, minitree.read(path, na="?")).accuracy == 1
    estimator = minitree.TreeClassifier("id3").fit(rows, labels)
    for predict_row in (
        tree.predict,
        minitree.load("m.json").predict,
        module["predict"],
        lambda row: estimator.predict([row])[0],
    ):
        assert list(map(predict_row, rows + new)) == labels + expected
    assert get_predictions(cli("predict", "m.json", path)) == labels
    assert [
        get_predictions(cli("predict", "m.json", write_rows([row], "new.csv")))[0] for row in new
    ] == expected


def test_model_stores_its_decimal_mark(predict):
    assert get_predictions(predict("decimal-train.tsv", "decimal-new.tsv")) == ["high"]
    assert get_predictions(predict("decimal-train.tsv", "income\n9000,5\n1.300\n")) == [
        "high",
        "low",
    ]


def test_title_line_may_equal_a_column_name(predict):
    assert get_predictions(predict("blank-row-train.csv", "Class\na,b\n9,y\n")) == ["q"]


def test_minimum_and_maximum_dates_are_parsed():
    cells = ["0001-01-01T00:00:00+05:00", "9999-12-31 23:59:59.999999"]
    assert minitree.from_columns({"x": cells, "y": "ab"}).columns[0].decode_cells() == [
        "0001-01-01 00:00:00",
        "9999-12-31 23:59:59",
    ]


def test_tree_fitted_in_memory_parses_missing_tokens_in_a_file():
    tree = minitree.fit({"x": [1, 2, 3, 8, 9], "y": "aaabb"}, "id3")
    assert minitree.evaluate(tree, io.StringIO("x,y\n?,a\nNA,a\n9,b\n")).accuracy == 1


def test_other_decimal_mark_is_accepted_unless_ambiguous(predict):
    training = "x,y\n1.5,a\n9.5,b\n"
    new = "x;z\n1,125;u\n9,5;v\n"
    assert get_predictions(predict(training, "x;z\n1,12;u\n9,5;v\n")) == ["a", "b"]
    assert "line 2, column 'x': '1,125'" in predict(training, new).error
    assert get_predictions(predict(training, new, predict_options=["--decimal", ","])) == ["a", "b"]
    assert "--decimal" in predict("x,y\n1,a\n9,b\n", "x;z\n1,125;u\n").error


def test_arff_prediction_input_uses_its_declared_date_pattern(predict):
    format_arff = '@relation r\n@attribute d date "{}"\n@attribute y {{p,q}}\n@data\n{}\n'.format
    training = format_arff("dd/MM/yyyy", "01/01/2024,p\n01/06/2024,q")
    assert get_predictions(predict(training, format_arff("MM/dd/yyyy", "06/01/2024,?"))) == ["q"]


def test_percentages_and_plain_numbers_do_not_mix(predict):
    error = predict("percent-train.csv", "percent-new.csv").error
    assert "line 2, column 'rate': '0.9' is a plain number, in a column of percentages" in error
    assert "'90%' is a percentage" in predict("x,y\n0.1,a\n0.9,b\n", "x\n90%\n").error
    with pytest.raises(MinitreeError, match=r"line 3, column 'x': '0\.5' is a plain"):
        read_text("x,y\n10%,a\n0.5,b\n")


def test_version_1_column_accepts_percentages_and_plain_numbers():
    attribute = deserialize_attribute(
        migrate_version_2_column(migrate_version_1_column({"name": "x", "missing_words": ["?"]}))
    )
    assert list(map(attribute.encode, ["12%", "0.5", 0.5, "1.125", "?"])) == [
        12,
        0.5,
        0.5,
        1.125,
        None,
    ]


@pytest.mark.parametrize("name", ["thousands.csv", "class-codes.csv", "dates.csv"])
def test_training_file_is_parsed_identically_as_a_test_file(cli, name):
    assert (
        cli(FILES / name, "--test", FILES / name, "--format", "json").json["test"]["accuracy"] == 1
    )


def test_numeric_target_uses_the_attribute_number_parser(cli):
    assert convert_to_numeric(minitree.read(FILES / "class-commas.csv").target).cells[:2] == [
        0.5,
        1.5,
    ]
    data = minitree.read(FILES / "class-thousands.csv", decimal=",")
    assert convert_to_numeric(data.target).cells[2:4] == [950, 1200]
    assert minitree.fit(data, bins={"price": 2}).classes[0].startswith("800..")
    assert "--decimal" in cli(FILES / "class-thousands.csv", "--bins", "price=2").error
    assert "--bins" not in cli(FILES / "class-commas.csv", "--bins", "price=4").out
    assert "'inf' is not a number" in cli(FILES / "infinity.csv", "--bins", "a=2").error


def test_numeric_class_labels_keep_their_text():
    assert minitree.read(FILES / "class-codes.csv").classes == ("1.1", "1.10", "1.2")
    assert read_text("x;y\na;1\nb;1.000\n").classes == ("1", "1.000")
    tree = minitree.fit(read_text("x,y\n" + "a,+1\nb,-1\n" * 3))
    assert minitree.evaluate(tree, io.StringIO("x,y\na,1\nb,-1.0\n")).accuracy == 1


def test_only_numeric_columns_determine_the_decimal_mark(cli):
    path = FILES / "ignored-column-votes.csv"
    assert "--decimal" in cli(path, "--ignore", "choices").error
    assert "--decimal" in cli(path, "--categorical", "choices").error


def test_one_decimal_comma_does_not_turn_points_into_thousands_separators(cli):
    assert "line 7, column 'x': '9,75'" in cli(FILES / "one-comma.csv").error
    cells = minitree.read(FILES / "one-comma.csv", decimal=".").columns[0].cells
    assert (cells[0], cells[-1]) == (1.125, 9.75)


def test_currency_amounts_are_parsed():
    assert minitree.read(FILES / "accounting.csv").columns[0].cells[:2] == [-40, -30]
    cells = ["₹1,20,000.5", "-₩3", "$(4)", "5 ₽", "４．５"]
    values = [minitree.from_columns({"x": [cell], "y": "a"}).columns[0].cells[0] for cell in cells]
    assert values == [120000.5, -3, -4, 5, 4.5]
    assert not minitree.from_columns({"x": ["1$2", "$", "$$"], "y": "aab"}).attributes[0].numeric


@pytest.mark.parametrize("cell", ["3+", "5-", "1-2", "(5", "5%%", "--5", "A1", "5n", "1$2", "$"])
def test_misplaced_signs_are_not_numeric(cell):
    assert not minitree.from_columns({"x": [cell], "y": "a"}).attributes[0].numeric


def test_fullwidth_percentages_and_plain_numbers_do_not_mix():
    with pytest.raises(MinitreeError, match="is a plain number, in a column of percentages"):
        read_text("x,y\n10％,a\n0.5,b\n")


def test_a_currency_code_is_a_unit():
    data = read_text("x,y\n" + "".join(f"USD {n % 7},a\n" for n in range(70)))
    assert data.columns[0].cells[:3] == [0, 1, 2]
    assert "x (USD)" in data.notes[0]


def test_currency_amount_that_resembles_a_formula_is_escaped(predict):
    assert "\n'-R$5,a" in predict("x,y\n1,a\n9,b\n", "x\n-R$5\n").out


@pytest.mark.parametrize("step", [1, -1])
def test_iso_times_mix_with_short_hours_in_any_order(step):
    cells = ["2024-01-01 10:00", "2024-01-02 9:05", "2024-01-03"][::step]
    written = minitree.from_columns({"x": cells, "y": "abb"}).columns[0].decode_cells()[::step]
    assert written == ["2024-01-01 10:00:00", "2024-01-02 09:05:00", "2024-01-03 00:00:00"]


def test_a_threshold_prints_as_a_date():
    tree = minitree.fit(minitree.read(FILES / "dates.csv"), "id3")
    assert "signup ≤ 2024-03-10 " in str(tree)
    assert tree.predict({"signup": datetime(2024, 3, 10, 23)}) == "old"
    assert tree.predict({"signup": date(2024, 3, 11)}) == "new"
    binned = minitree.fit(minitree.read(FILES / "dates.csv"), "id3", bins={"signup": 2})
    assert binned.attributes[0].values == ("2024-03-01..2024-03-10", "2024-03-10..2024-03-20")
    # A date's four duplicates are held out together, so C4.5's threshold is one day too early.
    assert minitree.cross_validate(minitree.read(FILES / "dates.csv"), folds=4).accuracy == 76 / 80


def test_ambiguous_dates_are_reported_and_invalid_dates_rejected():
    data = read_text("when,z,y\n" + "01/02/2024,a,p\n03/04/2024,b,q\n" * 3)
    assert len(data.columns) == 1
    assert "Left out when (its dates are unread" in data.notes[-1]
    with pytest.raises(MinitreeError, match="line 4, column 'd': '2024-02-30' is not a date"):
        read_text("d,y\n2024-01-01,a\n2024-01-02,a\n2024-02-30,b\n")


DAYS = [datetime(2024, 3, day) for day in (1, 2, 3, 4, 5, 6)]
DURATIONS = [timedelta(hours=hours) for hours in (-1, 2, 30, 40, 50, 60)]


@pytest.mark.parametrize(
    "cells, threshold", [(DAYS, "2024-03-03 "), (DURATIONS, "1 day, 11:00:00 ")]
)
@pytest.mark.parametrize("kind", [list, pd.Series, pl.Series, lambda c: pd.Series(c).to_numpy()])
def test_frame_dates_and_durations_have_formatted_thresholds(cells, threshold, kind):
    tree = minitree.fit(minitree.from_columns({"x": kind(cells), "y": "aaabbb"}), "id3")
    assert f"x ≤ {threshold}" in str(tree)
    assert [tree.predict({"x": cell}) for cell in cells] == list("aaabbb")


def test_arff_dates_match_scipy(shared):
    from scipy.io.arff import loadarff

    path = shared / "data/format/arff/scipy-test7.arff"
    head, body = path.read_text().split("@DATA\n")
    data = read_text(f"{head}@attribute y {{p}}\n@data\n" + body.replace("\n", ",p\n") + ",p")
    limit = csv.field_size_limit()
    expected, _ = loadarff(path)
    csv.field_size_limit(limit)  # SciPy raises this limit process-wide
    for attribute, cells in data.columns:
        actual = [
            np.datetime64(None if x is None else attribute.format_threshold(x), "s") for x in cells
        ]
        np.testing.assert_array_equal(actual, expected[attribute.name])
    assert len(get_row_dicts(data)[0]) == 6


def test_an_empty_last_cell_shifts_no_column(predict):
    assert get_predictions(predict("headless-train.csv", "headless-new.csv", "--target", 1)) == [
        "1"
    ]


def test_rows_with_only_delimiters_get_a_prediction(predict):
    assert get_predictions(predict("blank-row-train.csv", "blank-row-new.csv")) == ["p", "p", "q"]
    result = predict(
        "headless-train.csv", ",,\n9,,\n\n1,7,5\n", "--target", 1, predict_options=["--no-header"]
    )
    assert get_predictions(result) == ["0", "1", "0"]


def test_column_names_that_differ_in_case_are_distinct(predict):
    training = "T,t,y\n1,5,a\n2,5,a\n8,5,b\n9,5,b\n"
    assert "lacks columns that the tree needs: T;" in predict(training, "t\n9\n").error
    with pytest.raises(MinitreeError, match="no 'T'"):
        minitree.load("m.json").predict({"t": 9})


@pytest.mark.parametrize(
    "encoding, is_explicit", [("gbk", True), ("utf-8-sig", False), ("utf-16", True)]
)
def test_predict_writes_utf8(cli, write, encoding, is_explicit):
    cli(write("色,好\n" + "青,是\n黑,否\n" * 3), "--save", "m.json")
    new = write("色\n黑\n".encode(encoding), "new.csv")
    encoding_options = ["--encoding", encoding] if is_explicit else []
    cli("predict", "m.json", new, "--output", "out.csv", *encoding_options)
    assert Path("out.csv").read_bytes() == "色,prediction\n黑,否\n".encode()
