"""Text decoding and the rejection of binary spreadsheets."""

import zipfile

import pytest
from io_support import get_column_names

import minitree


@pytest.mark.parametrize("name", ["book.xlsx", "BOOK.ODS"])
def test_extension_identifies_a_spreadsheet(cli, name):
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("sheet.xml", bytes(range(256)))
    assert f"{name} is a spreadsheet, not text; save the table as CSV" in cli(name).error


def test_text_file_with_a_spreadsheet_extension_is_read(write):
    assert get_column_names(minitree.read(write("a\ty\n1\tp\n2\tq\n", "export.xls"))) == ["a", "y"]


@pytest.mark.parametrize("encoding", [None, "utf-8", "UTF8"])
def test_utf8_may_start_with_a_bom(write, encoding):
    path = write("a,y\n1,p\n2,q\n".encode("utf-8-sig"))
    assert get_column_names(minitree.read(path, encoding=encoding)) == ["a", "y"]


def test_decoding_error_names_the_encoding_that_failed(cli, write):
    assert "is not ascii text" in cli(write("a,y\né,p\n"), "--encoding", "ascii").error
    assert "unknown --encoding 'hex'" in cli("iris", "--encoding", "hex").error
