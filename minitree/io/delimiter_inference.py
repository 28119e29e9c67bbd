"""Inference of the delimiter of a text table from a sample of its lines."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from shlex import quote

from minitree.data.number_parsing import is_numeric_text
from minitree.errors import ByInterface, MinitreeError
from minitree.i18n.message import Message
from minitree.io.header import TextRows, count_matching_names

# In order of preference: commas and spaces are the most likely to occur inside a cell.
DELIMITER_NAMES: dict[str, str] = {
    "\t": Message("tab"),
    ";": Message("semicolon"),
    "|": Message("bar"),
    ",": Message("comma"),
    "，": Message("wide comma"),
    " ": Message("space"),
}
# Spreadsheets write .csv files with any of three delimiters.
DELIMITERS_BY_EXTENSION = {".csv": ",;\t", ".tsv": "\t", ".tab": "\t", ".psv": "|"}

TAIL_ROW_COUNT = 3  # The last rows of the sample are data, whatever titles precede them.
MIN_SPACE_CONSISTENCY = 0.6  # Spaces occur in any sentence, so most rows must agree in length.
HEADER_LOOKAHEAD = 4  # A one-cell title is at most this many lines above the header.


def is_single_column(lines: list[str], expected_names: Sequence[str]) -> bool:
    """Return whether `lines` starts with one of `expected_names` that is not a title."""
    first_line, *next_lines = (line.replace('"', "") for line in lines[: 1 + HEADER_LOOKAHEAD])
    rows = [[first_line], *(re.split("[,;\t|]", line) for line in next_lines)]
    first_count, *next_counts = count_matching_names(rows, expected_names)
    return first_count > 0 and not any(count > 1 for count in next_counts)


def infer_delimiter(
    samples: Mapping[str, TextRows],
    text: str,
    name: str,
    expected_names: Sequence[str],
    break_ties: bool,
) -> str:
    """Return the delimiter that splits the most rows of `text` into equally many cells.

    `samples` maps each candidate delimiter to the rows that it yields. With `break_ties`, the
    first of the best candidates is returned without further evidence.
    """
    scores = {delimiter: _score_delimiter(delimiter, rows) for delimiter, rows in samples.items()}
    best_score = max(scores.values(), default=0)
    if not best_score:
        return ","
    candidates = [delimiter for delimiter, score in scores.items() if score == best_score]
    if break_ties or len(candidates) == 1:
        return candidates[0]
    tied_samples = {delimiter: samples[delimiter] for delimiter in candidates}
    return _resolve_tie(tied_samples, text, name, expected_names)


def _score_delimiter(delimiter: str, rows: TextRows) -> int:
    """Return how many `rows` have the most frequent length, or 0 if `delimiter` is implausible."""
    tail_rows = rows[-TAIL_ROW_COUNT:]
    if delimiter == " " and any(row[0].endswith((",", ";")) for row in tail_rows):
        return 0  # The spaces only pad another delimiter.
    if delimiter == "\t" and all(any(map(_has_multiple_numbers, row)) for row in tail_rows):
        return 0  # Both tabs and spaces separate the cells.
    length_counts = Counter(len(row) for row in rows if len(row) > 1)
    score = max(length_counts.values(), default=0)
    if delimiter == " " and score < MIN_SPACE_CONSISTENCY * len(rows):
        return 0
    return score


def _resolve_tie(
    samples: Mapping[str, TextRows], text: str, name: str, expected_names: Sequence[str]
) -> str:
    """Return the one delimiter in `samples` that other evidence supports, or raise."""
    unquoted_text = re.sub(r'"[^"]*"', "", text)
    extension = os.path.splitext(name)[1].lower()
    has_decimal_commas = any(
        all(is_numeric_text(cell.strip()) for row in rows for cell in row if "," in cell)
        for delimiter, rows in samples.items()
        if delimiter in ";\t"
    )

    def rank_delimiter(delimiter: str) -> tuple[int, ...]:
        """Return the evidence for `delimiter`, the strongest kind first."""
        [match_count] = count_matching_names(samples[delimiter][:1], expected_names)
        return (
            match_count,
            delimiter != " " and delimiter in unquoted_text,
            not (delimiter == "," and has_decimal_commas),
            delimiter in DELIMITERS_BY_EXTENSION.get(extension, ""),
        )

    best_rank = max(map(rank_delimiter, samples))
    tied = [delimiter for delimiter in samples if rank_delimiter(delimiter) == best_rank]
    if len(tied) > 1:
        tied_names = [DELIMITER_NAMES[delimiter] for delimiter in tied]
        names = " and ".join(tied_names)
        options = ByInterface(
            " or ".join(f"delimiter={delimiter!r}" for delimiter in tied),
            " or ".join(f"--delimiter {quote(tied_name)}" for tied_name in tied_names),
        )
        raise MinitreeError(t"{name}: the separators {names} fit equally well; add {options}")
    return tied[0]


def _has_multiple_numbers(cell: str) -> bool:
    """Return whether `cell` consists of several numbers separated by whitespace."""
    return (
        not is_numeric_text(cell)
        and len(cell.split()) > 1
        and all(map(is_numeric_text, cell.split()))
    )
