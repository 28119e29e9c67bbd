"""A parser for Weka's ARFF format and for KEEL's `.dat` dialect of it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import inf

from minitree.data.dataset import find_column
from minitree.data.number_parsing import parse_formatted_number
from minitree.errors import MinitreeError
from minitree.i18n.message import Message
from minitree.io.raw_columns import DatePattern, DeclaredType
from minitree.io.raw_table import RawTable, Record, check_header, check_row_lengths

QUOTED_PATTERN = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# As in Weka, only ASCII whitespace separates tokens.
TOKEN_PATTERN = rf"{QUOTED_PATTERN}|%.*|[,{{}}]|[^,{{}}\x00- ]+"
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
DEFAULT_DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

type NumberedLines = Iterator[tuple[int, str]]


def read_arff(lines: Iterator[str], name: str) -> RawTable:
    """Parse the header in `lines`, and return a table that parses the rows on demand."""
    numbered_lines = (
        (line_number, line.strip())
        for line_number, line in enumerate(lines, 1)
        if line.lstrip()[:1] not in ("", "%")
    )
    header: list[str] = []
    declared_types: list[DeclaredType] = []
    inputs: list[str] = []
    outputs: list[str] = []
    for line_number, line in numbered_lines:
        location = f"{name}, line {line_number}"
        keyword, *arguments = _tokenize_line(line, location) or [""]
        match keyword.lower():
            case "@attribute" if len(arguments) > 1:
                header.append(_unquote_text(arguments[0]))
                declared_types.append(_parse_type(arguments[1:], location))
                if declared_types[-1] == "relational":
                    _skip_nested_attributes(numbered_lines)
            case "@input" | "@inputs":
                inputs += _parse_column_names(arguments, header, location)
            case "@output" | "@outputs":
                outputs += _parse_column_names(arguments, header, location)
            case "@data" if header:
                check_header(header, f"{name}, above line {line_number}")
                weights: dict[int, float] = {}
                target, unused_columns = _resolve_keel_roles(header, inputs, outputs)
                return RawTable(
                    name,
                    header,
                    _iter_records(numbered_lines, declared_types, weights, name),
                    _clean_cell,
                    Message("Read as ARFF."),
                    notes=[],
                    declared=declared_types,
                    target=target,
                    weights=weights,
                    unused_columns=unused_columns,
                )
            case "@relation":
                pass
            case _:
                raise MinitreeError(
                    f"{location}: expected @attribute NAME TYPE, or @data after them"
                )
    raise MinitreeError(f"{name}: the @data line is missing; add it above the rows")


def _skip_nested_attributes(lines: NumberedLines) -> None:
    """Consume `lines` through the `@end` of a relational attribute."""
    for _, line in lines:
        if line.lower().startswith("@end"):
            return


def _parse_column_names(tokens: list[str], header: list[str], location: str) -> list[str]:
    """Return the names in `header` that `tokens` lists."""
    names = filter(None, _split_fields(tokens))
    try:
        return [header[find_column(_unquote_text(name), header)] for name in names]
    except MinitreeError as error:
        raise MinitreeError(t"{location}: {error}") from None


def _resolve_keel_roles(
    header: list[str], inputs: list[str], outputs: list[str]
) -> tuple[str | None, list[str]]:
    """Return the target and the unused columns.

    If `inputs` or `outputs` is empty, it defaults to the columns that the other omits.
    """
    input_names = set(inputs)
    non_inputs = [name for name in header if name not in input_names] if inputs else outputs
    if not non_inputs and not outputs:
        return None, []
    target = outputs[0] if outputs else non_inputs[-1]
    return target, [name for name in non_inputs if name != target]


def _parse_type(tokens: list[str], location: str) -> DeclaredType:
    """Return the type declared by `tokens`, which follow the name in an `@attribute` line."""
    if tokens[0] == "{":
        if tokens[-1] != "}":
            raise MinitreeError(f"{location}: the list of values is unclosed; end it with }}")
        values = _split_fields(tokens[1:-1])
        return tuple(dict.fromkeys(_unquote_text(value) for value in values if value))
    type_name = tokens[0].lower().partition("[")[0]  # A range may follow the type.
    if type_name in ("numeric", "real", "integer"):
        return "numeric"
    if type_name == "date":
        return DatePattern(_unquote_text(" ".join(tokens[1:])) or DEFAULT_DATE_PATTERN)
    if type_name in ("string", "relational"):
        return type_name
    raise MinitreeError(
        f"{location}: unknown type {tokens[0]!r}; use numeric, or {{a, list}} of values"
    )


def _iter_records(
    lines: NumberedLines, declared_types: list[DeclaredType], weights: dict[int, float], name: str
) -> Iterator[Record]:
    """Yield the rows in `lines`, and store any row weights in `weights` by line number."""
    column_count = len(declared_types)
    # A sparse row omits zeros, and the first of a column's declared values.
    default_cells = [
        _quote_text(declared[0]) if type(declared) is tuple and declared else "0"
        for declared in declared_types
    ]
    ragged_rows: dict[int, int] = {}
    for line_number, line in lines:
        cells = line.split(",")
        if len(cells) != column_count or "" in cells or "{" in line or "%" in line:
            location = f"{name}, line {line_number}"
            tokens = _tokenize_line(line, location) or ["?"]
            match tokens:
                case [*cell_tokens, "{", weight_text, "}"] if cell_tokens:
                    weights[line_number] = _parse_row_weight(weight_text, location)
                    if cell_tokens[-1] == ",":
                        cell_tokens.pop()
                    tokens = cell_tokens or ["?"]
            if tokens[0] == "{":
                cells = _parse_sparse_row(tokens, default_cells, location)
            else:
                cells = _parse_dense_row(tokens, column_count)
            if len(cells) != column_count:
                ragged_rows[line_number] = len(cells)
        if not ragged_rows:
            yield line_number, cells
    check_row_lengths(name, ragged_rows, column_count)


def _parse_dense_row(tokens: list[str], column_count: int) -> list[str]:
    """Return the cells among `tokens`. As in Weka, commas and whitespace both separate.

    If that does not give `column_count` cells, unquoted values may contain spaces or be empty.
    """
    cells = [token for token in tokens if token != ","]
    if len(cells) == column_count:
        return cells
    cells = _split_fields(tokens)
    return list(filter(None, cells)) if len(cells) > column_count else cells


def _parse_row_weight(text: str, location: str) -> float:
    """Return `text` as a finite, non-negative weight, or raise an error at `location`."""
    weight = parse_formatted_number(text)
    if weight is None or not 0 <= weight < inf:
        raise MinitreeError(f"{location}: {{{text}}} is not a row weight; give a number, 0 or more")
    return weight


def _parse_sparse_row(tokens: list[str], default_cells: list[str], location: str) -> list[str]:
    """Return a copy of `default_cells` updated with the index-value pairs in `tokens`."""
    cells = default_cells.copy()
    for pair in filter(None, _split_at_commas(tokens[1:-1])):
        index, _, cell = pair.partition(" ")
        if not (cell and tokens[-1] == "}" and index.isdecimal() and float(index) < len(cells)):
            raise MinitreeError(
                f"{location}: a sparse row is {{INDEX VALUE, ...}}, with indexes below {len(cells)}"
            )
        cells[int(float(index))] = cell
    return cells


def _tokenize_line(line: str, location: str) -> list[str]:
    """Return the tokens of `line` without its comment, or raise for an unclosed quote."""
    tokens = [token for token in re.findall(TOKEN_PATTERN, line) if token[0] != "%"]
    if any(token[0] in "'\"" and (len(token) == 1 or token[-1] != token[0]) for token in tokens):
        raise MinitreeError(f"{location}: a quote is unclosed; close it")
    return tokens


def _split_fields(tokens: list[str]) -> list[str]:
    """Return the comma-separated fields of `tokens`, or one per token if there is no comma."""
    return _split_at_commas(tokens) if "," in tokens else tokens


def _split_at_commas(tokens: list[str]) -> list[str]:
    """Return each run of `tokens` between commas, joined by spaces."""
    boundaries = [-1, *(index for index, token in enumerate(tokens) if token == ","), len(tokens)]
    return [" ".join(tokens[start + 1 : end]).strip() for start, end in pairwise(boundaries)]


def _clean_cell(cell: str) -> str | None:
    """Return the unquoted text of `cell`, or None if it is missing. A quoted `?` is a value."""
    text = cell.strip()
    return None if text in ("", "?", "<null>") else _unquote_text(text)


def _unquote_text(text: str) -> str:
    """Return `text` without its quotes and escapes, or unchanged if it is not quoted."""
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "'\"":
        return text
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _quote_text(text: str) -> str:
    return "'" + text.replace("\\", "\\\\") + "'"
