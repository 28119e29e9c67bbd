"""Delimiter detection in CSV files and tokenization of ARFF rows."""

import io
from pathlib import Path

import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)
from io_support import get_column_names, get_row_tuples
from support import read_text

import minitree


def test_space_delimiter_accepts_tabs():
    for delimiter in None, "space":
        boats = minitree.read("mixed-blanks-boats.data", header=False, delimiter=delimiter)
        assert len(boats.header) == 4
        assert "old tern" in boats.classes
    assert len(read_text('1.5 2\t"a b"\n2.5 3\t"a b"\n7.5 1\t"c d"\n', header=False).header) == 3
    assert len(read_text("1 234\ta\n2 345\ta\n7 000\tb\n", header=False).header) == 2


def test_csv_extension_selects_comma_over_bar():
    assert get_column_names(minitree.read("two-separators.csv")) == ["shop|zone", "card", "buys"]


def test_tied_delimiters_are_refused_without_an_extension(cli, write):
    path = write(Path("two-separators.csv").read_text(), "shops.txt")
    assert "add --delimiter bar or --delimiter comma" in cli(path).error
    assert get_column_names(minitree.read(path, delimiter="bar")) == ["shop", "zone,card,buys"]


def test_csv_extension_does_not_decide_between_comma_and_semicolon(cli, write):
    path = write("city,state;sold\n" + "Reno,NV;yes\nWaco,TX;no\n" * 4)
    assert "--delimiter semicolon or --delimiter comma" in cli(path).error


def test_tsv_extension_selects_tab(write):
    path = write("city,state\tsold\n" + "Reno,NV\tyes\nWaco,TX\tno\n" * 4, "sales.tsv")
    assert get_column_names(minitree.read(path)) == ["city,state", "sold"]


def test_model_columns_select_the_delimiter(cli, write):
    path = write("city,state;sold\n" + "Reno,NV;yes\nWaco,TX;no\n" * 4)
    cli(path, "--delimiter", ";", "--save", "m.json")
    assert cli("predict", "m.json", path).out.splitlines()[1] == "Reno,NV;yes;yes"


@pytest.mark.parametrize(
    "text, first_row",
    [("1,5;2,5;p\n3,5;4,5;q\n", (1.5, 2.5, "p")), ('p,"a;b"\nq,"c;d"\n', ("p", "a;b"))],
)
def test_decimal_commas_and_quoted_text_cause_no_tie(text, first_row):
    assert get_row_tuples(minitree.read(io.StringIO(text * 4), header=False))[0] == first_row


def test_arff_rows_may_mix_whitespace_and_commas():
    assert get_row_tuples(minitree.read("tabs-and-commas.arff")) == [("x", 1, "p"), ("y", 2, "q")]
    header = "@relation r\n@attribute a {'x y',z}\n@attribute b real\n@attribute c {p,q}\n@data\n"
    data = read_text(header + "'x y' ?, p\nz,,2 q {3}\n")
    assert get_row_tuples(data) == [("x y", None, "p"), ("z", 2, "q")]


def test_non_ascii_spaces_are_part_of_arff_tokens():
    data = minitree.read("wide-space.arff")
    assert get_column_names(data) == ["a\u3000b", "c"]
    assert get_row_tuples(data) == [("x\xa0z", "p"), ("y", "q")]
    text = "@relation r\n@attribute km\u2009h real\n@attribute c {甲\u3000乙 丙}\n@data\n1 甲\u3000乙\n"
    assert get_row_tuples(read_text(text)) == [(1, "甲\u3000乙")]
