"""Editing rows of a table file. Its other lines are unchanged, so it is parsed as before."""

import csv
import io
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from minitree.io.delimited import split_lines
from minitree.io.files import open_raw_table
from minitree.io.header import SAMPLE_ROW_COUNT
from minitree.io.raw_table import RawTable, Record
from minitree.io.source import read_lines


def read_padded_records(file_name: str, arguments: Namespace) -> tuple[RawTable, Iterator[Record]]:
    """Return the table in `file_name` and all its records, with short rows padded."""
    table = open_raw_table(file_name, arguments.encoding, arguments.delimiter, arguments.header)
    if table.declared:
        return table, table.records
    lines = read_lines(file_name, arguments.encoding)
    records = split_lines(lines, table.delimiter, file_name, strict=False)
    leading_records = list(islice(records, SAMPLE_ROW_COUNT))
    start_index = _find_first_data_record(table, leading_records)
    padded_records = (
        (line_number, cells + [""] * (len(table.header) - len(cells)))
        for line_number, cells in chain(leading_records[start_index:], records)
    )
    return table, padded_records


def apply_row_edits(
    file_name: str, arguments: Namespace, edits: Mapping[str, list[list[str]]]
) -> str:
    """Return the text of `file_name` with `edits` applied.

    `edits` maps the first line number of a row, as a string, to the rows that replace it.
    """
    table, records = read_padded_records(file_name, arguments)
    last_edited_line = max(map(int, edits))
    replacements: dict[int, str] = {}
    for line_number, cells in records:
        if str(line_number) in edits:
            replacements |= dict.fromkeys(_get_line_range(line_number, cells), "")
            replacements[line_number] = _format_rows(edits[str(line_number)], table.delimiter)
        if line_number >= last_edited_line:
            break
    numbered_lines = enumerate(read_lines(file_name, arguments.encoding), 1)
    return "".join(replacements.get(line_number, line) for line_number, line in numbered_lines)


def _find_first_data_record(table: RawTable, records: Sequence[Record]) -> int:
    """Return the index in `records` of the first data row of `table`."""
    for index, (_, cells) in enumerate(records):
        if table.header[-1] in map(table.clean, cells):
            return index + 1
    first_line_number, _ = next(table.records)
    return [line_number for line_number, _ in records].index(first_line_number)


def _get_line_range(first_line_number: int, cells: Sequence[str]) -> range:
    """Return the line numbers of a row whose `cells` may contain line breaks."""
    line_break_count = len(re.findall(r"\r\n?|\n", " ".join(cells)))
    return range(first_line_number, first_line_number + line_break_count + 1)


def _format_rows(rows: Iterable[Sequence[str]], delimiter: str) -> str:
    """Return `rows` as lines of CSV text, separated by `delimiter`."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return buffer.getvalue()
