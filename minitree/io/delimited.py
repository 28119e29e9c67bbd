"""A parser for CSV and other delimited text. The delimiter and header are inferred elsewhere."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice, tee

from minitree.errors import MinitreeError, Parameter
from minitree.i18n.message import Message
from minitree.io.delimiter_inference import DELIMITER_NAMES, infer_delimiter, is_single_column
from minitree.io.header import SAMPLE_ROW_COUNT, TextRows, infer_layout
from minitree.io.raw_table import RawTable, Record, check_header, check_row_lengths

UNIT_SEPARATOR = "\x1f"  # The delimiter of a one-column file, whose cells may hold any other.


def read_delimited(
    lines: Iterator[str],
    name: str,
    delimiter: str | None,
    header: bool | None,
    expected_names: Sequence[str],
    keep_empty_rows: bool,
    break_ties: bool = False,
) -> RawTable:
    """Return a table that parses `lines` on demand.

    `delimiter` and `header` are inferred if None, using the `expected_names` of a model's columns.
    With `break_ties`, the first of several delimiters that fit equally well is used.
    """
    sample_lines = list(islice(lines, SAMPLE_ROW_COUNT))
    if directive := re.fullmatch(r'"?sep=(.)"?[,;]*\s*', sample_lines[0], re.IGNORECASE):
        delimiter = delimiter or directive[1]
        sample_lines[0] = "\n"
    if expected_names and is_single_column(sample_lines, expected_names):
        delimiter = delimiter or UNIT_SEPARATOR
    if not delimiter:
        text = "".join(sample_lines)
        samples = {
            candidate: _split_sample(sample_lines, candidate)
            for candidate in DELIMITER_NAMES
            if candidate in text
        }
        delimiter = infer_delimiter(samples, text, name, expected_names, break_ties)
    delimiter = _parse_delimiter_option(delimiter)

    records, lookahead = tee(
        split_lines(chain(sample_lines, lines), delimiter, name, keep_empty_rows=keep_empty_rows)
    )
    sample = list(
        islice((record for record in lookahead if any(map(str.strip, record[1]))), SAMPLE_ROW_COUNT)
    )
    del lookahead  # Otherwise `tee` would buffer every later row.
    if not sample:
        raise MinitreeError(f"{name} is empty; it needs a table with a row for each example")
    cleaned_sample = [
        (line_number, [_clean_cell(cell) or "" for cell in cells]) for line_number, cells in sample
    ]
    title_count, has_header, names = infer_layout(cleaned_sample, name, header, expected_names)
    first_line_number, first_row = sample[title_count]
    check_header(names, f"{name}, line {first_line_number}")

    notes: list[str] = []
    last_skipped_line = 0
    if title_count:
        notes.append(Message(t"Skipped the title above line {first_line_number}."))
        last_skipped_line = sample[title_count - 1][0]
    if has_header:
        last_skipped_line = first_line_number
    else:
        notes.append(Message(t"There is no header, so the columns are col1 to col{len(names)}."))
    body = dropwhile(lambda record: record[0] <= last_skipped_line, records)
    rows = _validate_records(body, len(names), first_row if has_header else None, name)
    read_as = Message(t"Read as {DELIMITER_NAMES.get(delimiter, repr(delimiter))}-separated text.")
    return RawTable(name, names, rows, _clean_cell, read_as, notes, delimiter)


def split_lines(
    lines: Iterable[str],
    delimiter: str,
    name: str,
    strict: bool = True,
    keep_empty_rows: bool = False,
) -> Iterator[Record]:
    """Yield the non-blank rows of `lines`. `keep_empty_rows` adds those with only delimiters."""
    lines = _normalize_lines(lines, delimiter)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line_number = 1
    # An empty row has a delimiter, except in a one-column file, where it is saved as "".
    min_cell_count = 1 if delimiter == UNIT_SEPARATOR else 2
    try:
        for cells in reader:
            if (cells and (cells[0].strip() or any(map(str.strip, cells)))) or (
                keep_empty_rows and len(cells) >= min_cell_count
            ):
                yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        problem = "a quote is unclosed or misplaced"
        if "limit" in str(error):
            problem += f", or a cell is over the limit of {csv.field_size_limit():,} characters"
        raise MinitreeError(
            f"{name}, line {line_number}: {problem}; "
            'put quotes around a whole cell, and "" for one inside'
        ) from None


def _normalize_lines(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Return `lines` without the padding and rules that `csv.reader` cannot parse."""
    if delimiter == "|":  # A Markdown table has a rule under its header.
        lines = ("\n" if "--" in line and not line.strip("|-: \r\n") else line for line in lines)
    if delimiter == " ":  # Tabs outside quotes are delimiters too.
        quoted_or_tab = r'("[^"]*")|\t'
        return (
            re.sub(quoted_or_tab, lambda match: match[1] or " ", line.strip()) + "\n"
            for line in lines
        )
    # Strict quoting would reject padding after a closing quote.
    escaped = re.escape(delimiter)
    padded_cell = rf'((?:^|{escaped}) *"[^"]*(?:""[^"]*)*")(?: +(?={escaped}|\r?$))?'
    return (re.sub(padded_cell, r"\1", line) if '" ' in line else line for line in lines)


def _split_sample(lines: list[str], delimiter: str) -> TextRows:
    """Return the rows of `lines`, up to the first that `delimiter` cannot parse."""
    rows: TextRows = []
    with suppress(MinitreeError):
        for _, cells in split_lines(lines, delimiter, "", strict=False):
            rows.append(cells)
    return rows


def _clean_cell(cell: str) -> str | None:
    """Return `cell` without padding or Weka's single quotes, or None if it is empty."""
    text = cell.strip()
    if len(text) > len("''") and text[0] == text[-1] == "'" and text.count("'") == 2:
        text = text[1:-1].strip()
    return unicodedata.normalize("NFC", text) or None


def _parse_delimiter_option(option: str) -> str:
    """Return the delimiter for `option`, which is a character or a name such as `tab`."""
    delimiters = {name: delimiter for delimiter, name in DELIMITER_NAMES.items()} | {r"\t": "\t"}
    delimiter = delimiters.get(option, option)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise MinitreeError(
            t"{Parameter('delimiter')} must be one character, tab or space, not {option!r}"
        )
    return delimiter


def _validate_records(
    records: Iterable[Record], column_count: int, header: list[str] | None, name: str
) -> Iterator[Record]:
    """Yield `records` with `column_count` cells, and raise for ragged rows or a repeated `header`.

    Only trailing delimiters may make a row longer.
    """
    ragged_rows: dict[int, int] = {}
    for record in records:
        line_number, cells = record
        if header and cells[-1:] == header[-1:] and _is_same_header(cells, header):
            raise MinitreeError(
                t"{name}, line {line_number}: the header is repeated; "
                t"delete this line, or use {Parameter('header', False, '--no-header')}"
            )
        if len(cells) != column_count:
            if any(map(str.strip, cells if len(cells) < column_count else cells[column_count:])):
                ragged_rows[line_number] = len(cells)
            cells[:] = (cells + [""] * column_count)[:column_count]
        if not ragged_rows:
            yield record
    check_row_lengths(name, ragged_rows, column_count)


def _is_same_header(cells: list[str], header: list[str]) -> bool:
    """Return whether `cells` repeats `header`, ignoring non-word characters in the first cell."""
    first_names = {re.sub(r"\W", "", row[0]) for row in (cells, header)}
    return cells[1:] == header[1:] and len(first_names) == 1
