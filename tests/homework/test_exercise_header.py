"""The header line carries an exercise's student and method, and never names a file."""

import csv
import io

import pytest
from support import read_text

from minitree.homework.exercise_header import ExerciseHeader, format_header, parse_header

HEADER = ExerciseHeader(
    "张 三;1", ("--criterion", "cart", "--regression", "--ordered", 'a.py="x, y",5%|z\n')
)
TABLE = "a,b,y\nu,1,p\nv,2,q\nu,3,q\n"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_header_and_table_round_trip_through_a_spreadsheet(delimiter, quoting):
    header_row, *rows = csv.reader([format_header(HEADER), *TABLE.splitlines()])
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([[*header_row, "", ""], *rows])
    text = "\ufeff" + file.getvalue()
    assert parse_header(text) == HEADER
    actual = read_text(text)
    expected = read_text(TABLE)
    assert actual.notes == expected.notes
    assert [(column.attribute.name, column.cells) for column in actual.columns] == [
        (column.attribute.name, column.cells) for column in expected.columns
    ]


@pytest.mark.parametrize(
    "arguments, expected",
    [
        ("--criterion mine.PY:score --prune none", ()),
        ("--splits mine%2Epy", ()),
        ("--crit id3", ()),
        ("--output grades.csv", ()),
        ("other.csv", ()),
        ("--criterion", ()),
        ("--validation rows.csv --seed 7 --criterion id3", ("--criterion", "id3")),
    ],
)
def test_parsed_arguments_name_no_file(arguments, expected):
    assert parse_header(f"# minitree exercise: student=1 {arguments}").arguments == expected


def test_table_and_form_start_with_the_header(cli, tmp_path):
    assert cli("exercise", "--criterion", "id3", "--output", "week").status == 0
    for name in "student-01.csv", "student-01.txt":
        header = parse_header((tmp_path / "week/students" / name).read_text("utf-8"))
        assert header.student == "01"
        assert header.arguments == ("--criterion", "id3", "--prune", "none")
    assert parse_header(TABLE) is None
