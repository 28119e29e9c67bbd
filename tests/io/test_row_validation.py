"""Detection of totals rows, repeated headers, short rows and invalid cells."""

import re
import shlex
from pathlib import Path

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from io_support import get_row_tuples
from support import read_text

import minitree


def test_sorted_rows_are_not_mistaken_for_a_second_header():
    assert len(minitree.read("sorted.csv")) == 22
    rows = "Oslo,Europe,Norway\nRome,Europe,Italy\n" * 12
    assert len(read_text("city,part,country\n" + "Lima,America,Peru\n" * 2 + rows)) == 26


def test_last_row_may_have_a_category_named_like_a_total():
    assert get_row_tuples(minitree.read("sum-category.csv"))[-1] == ("sum", 4, 7, "1")
    text = "eclipse,minutes\n" + "partial,9.5\nannular,3.5\n" * 3 + "total,4.5\n"
    assert len(read_text(text)) == 7


def test_categorical_overrides_the_totals_check(cli, write):
    path = write("op,x,y\nmin,1,a\nmax,2,b\nmin,3,a\nsum,6,b\n")
    assert "add --categorical 'op' if it is data" in cli(path).error
    assert len(minitree.read(path, categorical="op")) == 4


def test_one_error_counts_the_dashes_of_all_columns(cli):
    dash_count = Path("dashes.csv").read_text().count("-")
    error = cli("dashes.csv").error
    assert f"({dash_count} such cells in north, south, east, west)" in error
    assert "with --na - or" in error
    assert cli("dashes.csv", "--na", "-").status == 0


@pytest.mark.parametrize("token", ["n.d.", "--", "no data"])
def test_suggested_na_option_fixes_every_column(cli, write, token):
    rows = "".join(f"{i * 3},{i * 7},{i % 4},{'pq'[i % 2]}\n" for i in range(20))
    path = write(f"a,b,c,y\n{rows}{token},1,NA,p\n2,x,1,q\n")
    option = re.search(r"with (--na.*?) or --numeric", cli(path).error)[1]
    assert "Missing cells: a (1), b (1), c (1)." in cli(path, *shlex.split(option)).out


def test_na_is_not_suggested_for_a_class_label(cli, write):
    rows = "".join(f"{i * 3},{'+-'[i % 2]}\n" for i in range(20))
    assert "--na" not in cli(write(f"a,y\n{rows}-,+\n")).error


@pytest.mark.parametrize(
    "header, lines",
    [
        ("a,b,y\n", "4, 7, 10"),
        ("@attribute a real\n@attribute b real\n@attribute y {p,q}\n@data\n", "7, 10, 13"),
    ],
)
def test_one_error_counts_all_short_rows(cli, write, header, lines):
    error = cli(write(header + "1,2,p\n3,4,q\n5,6\n" * 12)).error
    assert f"found 2 (12 rows have the wrong length: lines {lines}," in error


def test_repeated_header_of_concatenated_files_is_refused(cli, write):
    content = ("sky,play\n" + "sun,yes\nrain,no\n" * 9).encode("utf-8-sig")
    assert "line 20: the header is repeated" in cli(write(content * 2), "--header").error


def test_a_total_row_of_column_means_is_refused():
    text = "name,x,y\n" + "".join(f"n{i % 3},{i},{i % 4 + 1}\n" for i in range(12))
    with pytest.raises(minitree.MinitreeError, match="row of totals"):
        read_text(text + "Total,5.5,2.5\n")
