"""Parsing of CSV dialects, headers and cells."""

import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import get_row_dicts, get_tree_structure, read_sample_text, read_text

import minitree
from minitree import MinitreeError
from minitree.limits import LIMITS


def rewrite_csv(text, format_cell=str, **dialect):
    """Return the CSV `text` rewritten in `dialect`, with `format_cell` applied to each cell."""
    output = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(output, **dialect).writerows(map(format_cell, row) for row in rows)
    return output.getvalue()


def add_row_numbers(text, header_prefix):
    """Return `text` with a first column of row numbers and `header_prefix` before its header."""
    header, *rows = text.splitlines()
    return "\n".join([header_prefix + header, *(f'"{i}",{row}' for i, row in enumerate(rows, 1))])


def add_padded_title(text, title):
    """Return `text` below a `title` line that is padded with commas to the header's width."""
    return title + "," * (text.partition("\n")[0].count(",") - title.count(",")) + "\n" + text


def use_decimal_comma(cell):
    return cell.replace(".", ",")


VARIANTS = {
    "semicolons": lambda text: rewrite_csv(text, delimiter=";"),
    "tabs": lambda text: rewrite_csv(text, delimiter="\t"),
    "bars": lambda text: rewrite_csv(text, delimiter="|"),
    "aligned spaces": lambda text: "\n".join(
        "".join(f"{c:>16}" for c in row.split(",")) for row in text.splitlines()
    ),
    "decimal commas": lambda text: rewrite_csv(text, use_decimal_comma, delimiter=";"),
    "decimal commas in quotes": lambda text: rewrite_csv(text, use_decimal_comma),
    "decimal commas and spaces": lambda text: rewrite_csv(text, use_decimal_comma, delimiter=" "),
    "all quoted": lambda text: rewrite_csv(text, quoting=csv.QUOTE_ALL),
    "quoted and padded": lambda text: rewrite_csv(text, quoting=csv.QUOTE_ALL).replace(",", " , "),
    "padded": lambda text: text.replace(",", " ,  "),
    "bom": lambda text: "\ufeff" + rewrite_csv(text, quoting=csv.QUOTE_ALL),
    "carriage returns": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n") + ",,,,\n",
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "trailing separators under the header": lambda text: text.replace("\n", ",\n").replace(
        ",\n", "\n", 1
    ),
    "a trailing separator in the header": lambda text: text.replace("\n", ",\n", 1),
    "an empty first column": lambda text: re.sub("(?m)^(?=.)", ",", text),
    "title": lambda text: "Survey of the year\n\n" + text,
    "title with a comma": lambda text: "Survey, spring\nExported,2024-01-01\n" + text,
    "title from a spreadsheet": lambda text: add_padded_title(text, "Survey"),
    "details from a spreadsheet": lambda text: add_padded_title(text, "Exported,today"),
    "a comment as wide as the table": lambda text: "# mine, 2020, a, b, c\n" + text,
    "markdown": lambda text: re.sub("(?m)^(.+)$", r"| \1 |", text.replace(",", " | ")).replace(
        "\n", "\n" + "|---" * 5 + "|\n", 1
    ),
    "fullwidth commas": lambda text: text.replace(",", "，"),
    "sep line": lambda text: "sep=;\n" + rewrite_csv(text, delimiter=";"),
    "write.csv": lambda text: add_row_numbers(text, '"",'),
    "write.table": lambda text: add_row_numbers(text, ""),
    "row numbers": lambda text: add_row_numbers(text, "n,"),
    "title over write.csv": lambda text: "Survey, spring\n" + add_row_numbers(text, '"",'),
    "one cell in capitals": lambda text: re.sub(
        "(setosa|yes)\n", lambda m: m[0].upper(), text, count=1
    ),
    "integers with a decimal point": lambda text: re.sub(r",(\d+),", r",\1.0,", text),
}


@pytest.mark.parametrize("sample", ["iris", "play-tennis", "play-tennis-numeric"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_csv_dialect_variants_give_the_same_rows(sample, variant):
    text = VARIANTS[variant](read_sample_text(sample))
    assert get_row_dicts(read_text(text)) == get_row_dicts(minitree.read(sample))


@pytest.mark.parametrize("sample", ["iris", "play-tennis", "contact-lenses"])
@pytest.mark.parametrize("title", ["", "A title\n"])
def test_headerless_file_gets_default_column_names(sample, title):
    data = read_text(title + read_sample_text(sample).partition("\n")[2])
    assert data.header[:2] == ("col1", "col2")
    assert get_tree_structure(minitree.fit(data)) == get_tree_structure(
        minitree.fit(minitree.read(sample))
    )


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,kind", "x,1,y"])
def test_column_names_may_be_numeric(header):
    assert len(read_text(header + "\n" + "5.5,7,a\n6.5,8,b\n" * 15)) == 30


def test_ambiguous_header_requires_an_option():
    text = "a,b,kind\n" + "a,b,p\nb,a,q\n"
    with pytest.raises(MinitreeError, match="header=True or header=False"):
        read_text(text)
    assert (len(read_text(text, header=True)), len(read_text(text, header=False))) == (2, 3)


def parse_cells(cells, **options):
    """Return the values that `minitree.read` parses from a CSV column of `cells`."""
    text = "x;y\n" + "".join(f"{cell};{'ab'[i % 2]}\n" for i, cell in enumerate(cells))
    return read_text(text, keep="x", **options).columns[0].decode_cells()


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["1 234,5", "0,125"], [1234.5, 0.125]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["$5", "-$1,200.50"], [5, -1200.5]),
        (["12%", "7.5 %"], ["12.0%", "7.5%"]),
        (["−3", "1e3", "+.5"], [-3, 1000, 0.5]),
        (["1", "", "?", "NA", "n/a", "NaN", "null"], [1, *[None] * 6]),
        (["2", "3", "4", "5more"], ["2", "3", "4", "5more"]),
        (["2", "4", "more"] * 9, ["2", "4", "more"] * 9),
        (["1_000", "2_000"], ["1_000", "2_000"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["Yes", "yes", "No", "Yes", "No", "no"], ["Yes", "Yes", "No", "Yes", "No", "No"]),
        (["é", "e\u0301"], ["é", "é"]),
    ],
)
def test_cell_formats_are_parsed(cells, expected):
    assert parse_cells(cells) == expected


def test_ticket_codes_are_categories():
    cells = [str(1000 + i) for i in range(30)] + [f"PC {i}" for i in range(10)]
    assert parse_cells(cells) == cells


@pytest.mark.parametrize("tokens", [["unknown"], ["-"] * 15, ["12o"], ["inf"]])
def test_text_in_a_numeric_column_requires_an_option(tokens):
    cells = [str(i * 3) for i in range(20)] + tokens
    with pytest.raises(MinitreeError, match=f"line 22, column 'x': '{tokens[0]}' is not a number"):
        parse_cells(cells)
    assert (
        parse_cells(cells, numeric="x")[-2:]
        == parse_cells(cells, na=tokens)[-2:]
        == [57 if len(tokens) == 1 else None, None]
    )
    assert parse_cells(cells, categorical="x") == cells


def test_ambiguous_decimal_mark_requires_an_option():
    with pytest.raises(MinitreeError, match=r"decimal='\.' or decimal=','"):
        parse_cells(["1,234", "999"])
    assert parse_cells(["1,234", "999"], decimal=".") == [1234, 999]
    assert parse_cells(["1,234", "999"], decimal=",") == [1.234, 999]
    assert get_row_dicts(read_text("x;z;y\n1,234;0,5;a\n"))[0]["x"] == 1.234


def test_na_replaces_the_default_missing_tokens():
    assert parse_cells(["NA", "EU", "-", ""], na=["-"]) == ["NA", "EU", None, None]


def test_na_matches_numerically_equal_cells():
    assert parse_cells(["1.5", "-999.0", "-999"], na=["-999"]) == [1.5, None, None]


def test_case_variants_are_reported():
    for cells in ("Yes", "yes"), ("AA", "Aa"):
        notes = read_text(f"x,y\n{cells[0]},a\n{cells[1]},b\n").notes
        assert f"'{cells[0]}' / '{cells[1]}'" in notes[0]
    assert parse_cells(["Yes", "yes"], categorical="x") == ["Yes", "yes"]


def test_equal_numeric_labels_are_merged_and_unlabeled_rows_dropped():
    data = read_text("x,y\na,1.0\nb,1\nc,\nd,0\na,?\n")
    assert data.classes == ("1", "0")
    assert len(data) == 3
    assert "Rows left out for having no target: 2." in data.notes


def test_five_hundred_numbered_classes_are_not_continuous():
    data = read_text("x,y\n" + "".join(f"a,{i % 500}\n" for i in range(5000)))
    assert len(minitree.fit(data).classes) == 500


@pytest.mark.parametrize(
    "name, cells, is_ignored",
    [
        ("n", range(10), True),
        ("n", [3, 1, 2, 5, 4], True),
        ("PassengerId", range(892, 902), True),
        ("name", list("abcdefgh"), True),
        ("Body Mass Index", [22, 31, 19, 35, 27], False),
        ("year", range(2000, 2010), False),
        ("size", range(0, 20, 2), False),
        ("colour", list("abc"), False),
    ],
)
def test_identifier_detection_uses_column_name_and_values(name, cells, is_ignored):
    rows = "".join(f"{cell},k,{'pq'[i % 2]}\n" for i, cell in enumerate(cells))
    assert (len(read_text(f"{name},other,y\n{rows}").columns) == 1) == is_ignored


def test_numeric_attributes_are_not_mistaken_for_row_indices():
    assert read_text("hours,passed\n1,no\n2,no\n3,no\n4,yes\n5,yes\n6,yes\n").columns
    assert len(read_text("22,5,no\n25,8,no\n31,6,no\n44,5,yes\n52,8,yes\n60,6,yes\n").columns) == 2


def test_columns_are_selected_by_index_or_normalized_name():
    data = minitree.read("iris", "#5", ignore=["1", "Sepal Width"])
    assert [attribute.name for attribute in data.attributes] == ["petal_length", "petal_width"]


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "is empty"),
        ("x,y\n" + "a,0\nb,1\n" * 6 + "a,#DIV/0!\n", "line 14, column 'y': '#DIV/0!' is the only"),
        (
            "x,y\n" + "a,0\nb,1\n" * 6 + "Total,6\n",
            "line 14, column 'x': this looks like a row of totals",
        ),
        ("pay;y\n1.200;a\n3.400;b\n", "'1.200' may have a decimal mark or a thousands"),
        ("pay,y\n1.200,a\n950,b\n", "--decimal"),
        ("age,y\n22,a\n-,a\n35,b\n-,b\n55,b\n28,a\n41,b\n", "'-' is not a number"),
        ("tax,y\n" + "".join(f"{n}0K,a\n" for n in range(6, 30)) + "1M,b\n", "'1M' is in M"),
        ("sunny,hot,no\nrain,mild,yes\nfog,cool,yes\nrain,cool,no\nfog,mild,yes\n", "cannot tell"),
        (
            "Survey, spring, ours\nsky,wind,play\n" + "sun,weak,no\nrain,gale,yes\n" * 7,
            "second header",
        ),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "only one column"),
        ("a,b,c\n1,2,x\n1,2\n3,4,y\n", "line 3: expected 3 cells but found 2"),
        ("a,b,c\n1,2,x\n\n1,2,y,z\n", "line 4: expected 3 cells but found 4"),
        ("a,b\n1,2,x\n", "line 2: expected 2 cells but found 3"),
        ("a,b,a\n1,2,x\n", "line 1: the column name 'a' is a duplicate"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3: a quote is unclosed"),
        ('a,b\n1,"x\n2,"y"\n', "line 2: a quote is unclosed"),
        ("a,b\np,x\nq,y\nr,z\ns,z\nt,z\nu,z\na,b\n" + "v,z\n" * 9, "header"),
        (
            "a,b\n1,x\n2,好\n".encode("gbk"),
            "is not UTF-8 text; name its encoding with --encoding, such as gbk, cp1252",
        ),
        ("a,b\n1,x\n".encode("utf-16"), "or utf-16"),
        (f"a,b\n1,{'x' * 200_000}\n", "over the limit"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_invalid_files_are_rejected(cli, write, content, message):
    assert message in cli(write(content)).error


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_encoding_option_decodes_the_file(write, encoding):
    assert minitree.read(write("色,好\n青,是\n".encode(encoding)), encoding=encoding).classes == (
        "是",
    )


@pytest.mark.parametrize(
    "limit", ["bytes in a file", "characters in a line", "columns", "cells", "classes"]
)
def test_input_limits_are_enforced(cli, monkeypatch, limit):
    monkeypatch.setitem(LIMITS, limit, 2)
    assert f"over the limit of 2 {limit}" in cli("iris").error


FRAGMENTS = [
    *',;\t "\n\n\r?.-%',
    "a",
    "b",
    "1",
    "2.5",
    "1,5",
    "NA",
    "sep=",
    "é",
    "\ufeff",
    "a,b\n",
    "1,x\n",
    "'",
    "e9",
]


@settings(max_examples=600)
@given(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_arbitrary_text_fits_or_raises_minitree_error(text):
    try:
        data = read_text(text)
        assert minitree.fit(data, "id3").root.size == len(data)
    except MinitreeError as error:
        assert str(error)


def test_literal_none_is_not_a_missing_value():
    assert read_text("x,y\nNone,a\nsome,None\n").columns[0].decode_cells() == ["None", "some"]
