"""Parsing of ARFF and KEEL files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import get_row_dicts, read_text

import minitree
from minitree import MinitreeError

HEADER = """% a comment
@RELATION 'a test'

@attribute 'leaf size' REAL [0.0, 9.5]
@attribute count integer[0,9]
@ATTRIBUTE colour{ 'dark, red', "O'Neil", 'a\\'b', '?', NA}  % another
@attribute class {z, a}
@data
"""


def test_quotes_value_order_and_ranges_are_parsed():
    data = read_text(
        HEADER
        + "1.5, 2, 'dark, red', a % note\n?,3,'?',z\n2\t4\t\"O'Neil\"\tz\n1,1,?,a\n1,1,NA,a\n"
    )
    assert data.classes == ("z", "a")
    assert data.attributes[2].values == ("dark, red", "O'Neil", "a'b", "?", "NA")
    assert data.columns[0].decode_cells() == [1.5, None, 2, 1, 1]
    assert data.columns[2].decode_cells() == ["dark, red", "?", "O'Neil", None, "NA"]


def test_sparse_rows_and_weights_are_parsed():
    data = read_text(HEADER + "{1 7, 2 'a\\'b', 3 a}\n{}, {2.5}\n1,2,NA,z,{3}\n")
    assert [list(row.values()) for row in get_row_dicts(data)] == [
        [0, 7, "a'b", "a"],
        [0, 0, "dark, red", "z"],
        [1, 2, "NA", "z"],
    ]
    assert data.weights == [1, 2.5, 3]


def test_keel_outputs_selects_the_target():
    data = read_text(
        "@relation r\n@attribute y {p, q}\n@attribute x real [0, 1]\n@inputs x\n@outputs y\n@data\np, 0.5\nq, <null>\n"
    )
    assert get_row_dicts(data) == [{"x": 0.5, "y": "p"}, {"x": None, "y": "q"}]


def test_unsupported_attribute_types_are_reported():
    text = "@relation r\n@attribute s string\n@attribute d date yyyy\n@attribute y {p}\n@data\nhi,1999,p\n"
    assert "s (of type string)" in read_text(text).notes[0]
    assert [attribute.name for attribute in read_text(text).attributes] == ["d"]
    assert read_text(text, keep="s").attributes[0].values == ("hi",)
    with pytest.raises(MinitreeError, match="'d' is of type date"):
        read_text(text, "d")


@pytest.mark.parametrize(
    "rows, message",
    [
        ("1,2,NA,z\n1,2,blue,z", "line 10, column 'colour': 'blue' is not among the declared"),
        ("big,2,NA,z", "line 9, column 'leaf size': 'big' is not a number"),
        ("1,2,z", "line 9: expected 4 cells but found 3"),
        ("1,2,'dark, red,z", "line 9: a quote is unclosed"),
        ("{9 1}", "line 9: a sparse row"),
        ("1,2,NA,z,{-1}", "not a row weight"),
    ],
)
def test_invalid_rows_are_rejected(rows, message):
    with pytest.raises(MinitreeError, match=message):
        read_text(HEADER + rows)


FRAGMENTS = [
    *"{},'\"\\%? \n\n",
    "@attribute x ",
    "@data\n",
    "real\n",
    "{a,z}\n",
    "relational\n",
    "@end\n",
    "@output ",
    "a",
    "z",
    "1",
    "NA",
    "1,2,NA,z\n",
    "{0}",
]


@settings(max_examples=600)
@given(
    st.sampled_from(["@relation r\n", HEADER]),
    st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join),
)
def test_arbitrary_arff_text_fits_or_raises_minitree_error(prefix, text):
    try:
        assert minitree.fit(read_text(prefix + text)).size.nodes
    except MinitreeError as error:
        assert str(error)
