"""Parsing and formatting of dates, times and UTC offsets."""

import io
import re
from datetime import date

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from io_support import get_predictions, get_row_tuples, make_column, train_and_predict
from support import read_text

import minitree


def test_times_of_day_and_compact_timestamps_are_numeric(cli):
    assert re.search(r"t ≤ \d\d:\d\d →", cli("clock.csv").out)
    assert re.search(r"sold ≤ 2023-\d\d-\d\d ", cli("stamp-compact.csv").out)
    assert make_column(["9:05 AM", "12:30 PM", "1:15 pm"]).decode_cells() == [
        "09:05",
        "12:30",
        "13:15",
    ]
    assert not make_column(["48:10", "59:30", "1:02:10"]).attribute.numeric
    assert (
        make_column(["20230102T0930", "20230103T101500"]).decode_cells()[1] == "2023-01-03 10:15:00"
    )


def test_date_column_ignores_utc_offsets(cli):
    assert train_and_predict(cli, "day.csv", "day-new.csv") == ["late", "late", "early"]
    assert make_column(["2024-03-01T00:00+01:00", "2024-06-01T00:00+02:00"]).decode_cells() == [
        "2024-03-01",
        "2024-06-01",
    ]


def test_threshold_includes_the_utc_offset(cli):
    assert "opened ≤ 2024-05-06 11:00:00+08:00" in cli("zone-shop.csv").out
    cells = ["2024-05-06 09:00-05:00", "2024-05-06 10:00-05:00", "2024-05-06 16:00Z"]
    assert make_column(cells).decode_cells()[2] == "2024-05-06 11:00:00-05:00"


def test_short_utc_offsets_are_parsed():
    assert (
        minitree.read("short-offset.csv").columns[0].decode_cells()[0]
        == "2024-03-01 09:30:00+00:00"
    )
    cells = [f"2024-03-01 09:30:00{suffix}" for suffix in ("+01", "+0100", ",0+01:00")]
    assert len(set(make_column(cells).cells)) == 1


def read_arff_dates(pattern, *cells):
    """Return an ARFF dataset whose first attribute has `cells` in the date format `pattern`."""
    rows = "".join(f'"{cell}",1,p\n' for cell in cells)
    return read_text(
        f'@relation r\n@attribute d date "{pattern}"\n@attribute x real\n@attribute y {{p}}\n@data\n{rows}'
    )


def test_two_digit_years_start_eighty_years_ago():
    years = [int(day[:4]) for day in minitree.read("born.arff").columns[0].decode_cells()]
    assert all(-80 <= year - date.today().year < 20 for year in years)
    future_year = date.today().year + 5
    assert read_arff_dates("yy-MM", f"{future_year % 100:02}-01").columns[0].decode_cells() == [
        f"{future_year}-01-01"
    ]


def test_arff_date_pattern_is_parsed_or_reported_as_unsupported():
    assert (
        read_arff_dates("d MMM yyyy", "1 March 2024", "2 May 2024").columns[0].decode_cells()[0]
        == "2024-03-01"
    )
    assert read_arff_dates("yyyy-MM-dd HH X", "2024-03-01 09 +01").columns[0].decode_cells() == [
        "2024-03-01 09:00:00+01:00"
    ]
    for pattern, cell in ("yyyy-MM-dd HH z", "2024-03-01 09 PST"), ("ss.S", "10.5"):
        assert (
            f"we do not read its date pattern {pattern!r}"
            in read_arff_dates(pattern, cell).notes[0]
        )


@pytest.mark.filterwarnings("error")
def test_date_without_a_year_defaults_to_1900(cli):
    assert "day ≤ 1900-0" in cli("month-day.arff", "--save", "m.json").out
    for model in "m.json", "month-day-v3.json":
        assert get_predictions(cli("predict", model, "month-day.arff")) == list("pppqqq")


@pytest.mark.filterwarnings("error")
def test_leap_day_without_a_year_becomes_february_28():
    header = '@relation r\n@attribute t date "d MMM HH:mm"\n@attribute c {p,q}\n@data\n'
    data = read_text(header + "'29 Feb 09:30',p\n'1 March 10:00',q\n")
    assert get_row_tuples(data) == [("1900-02-28 09:30:00", "p"), ("1900-03-01 10:00:00", "q")]


def test_compact_dates_have_a_date_threshold(cli):
    assert "sold_date ≤ 2023-12-31" in cli("compact-dates.csv").out
    assert "sold_date ≤ 2024-01-01" in cli("compact-dates.csv", "--criterion", "cart").out
    tree = minitree.fit(minitree.read("compact-dates.csv"))
    cells = 20231130, 20240229.0, "2024-02-01"
    assert [tree.predict({"sold_date": cell}) for cell in cells] == ["old", "new", "new"]


def test_compact_timestamps_have_a_time_threshold():
    data = read_text("at,y\n" + "19991231230000,a\n20000101010000,b\n" * 3)
    assert "at ≤ 2000-01-01 00:00:00" in str(minitree.fit(data, "cart"))


def test_released_model_reads_compact_dates_as_numbers(cli, write):
    path = write("sold_date\n20231231\n20235000\n20240103\n")
    predictions = get_predictions(cli("predict", "compact-dates-v3.json", path))
    assert (predictions[0], predictions[2]) == ("old", "new")


@pytest.mark.parametrize(
    "name, value, options",
    [("n", 20241301, {}), ("n", 20240102, {"numeric": "n"}), ("pupil_id", 20240102, {})],
)
def test_other_eight_digit_numbers_stay_numbers(name, value, options):
    text = f"{name},y\n" + f"20240101,a\n{value},b\n" * 3
    assert get_row_tuples(minitree.read(io.StringIO(text), **options))[1] == (value, "b")
