"""Inference of where the table starts in a CSV file, and whether its first row is a header."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from math import log

from minitree.data.attribute import DEFAULT_MISSING_MARKERS, normalize_column_name
from minitree.data.number_parsing import is_numeric_text, parse_formatted_number
from minitree.errors import ErrorText, MinitreeError, Parameter
from minitree.io.raw_table import Record

SAMPLE_ROW_COUNT = 200  # Inference reads this many rows, which bounds its cost in a long file.
MAX_SCORED_COLUMNS = 40  # This bounds the cost of inference in a wide file.
MAX_TITLE_ROWS = 50  # This leaves most of the sample as evidence below the header.

# Scores of one cell, which approximate log-likelihood ratios of a name against a value.
VALUE_SCORE = -1.5  # A cell that fits the column below it is probably a value.
MIN_TEXT_SCORE = 0.4  # A text that does not recur is always weak evidence of a name.
MIN_SHORT_COLUMN_TEXT_SCORE = 0.7  # A short column cannot yield a high ratio by itself.
SHORT_COLUMN_THRESHOLD = 5  # Fewer cells cannot show whether a column's values recur.
MAX_OUTLIER_SCORE = 1.0  # A number out of range may be the first value of a sorted column.
OUTLIER_BREAK_EVEN = 8  # In a shorter column, the first number is often the extreme by chance.

# Decisions on the summed scores of a row.
MIN_CLEAR_HEADER_SCORE = 2  # Skipping rows that have several cells needs clear evidence.
DECISIVE_SCORE_PER_COLUMN = 2  # Data rows rarely average this score.
DOMINANCE_RATIO = 3  # Conflicting evidence decides only if one side is this many times larger.
DOMINANCE_MARGIN = 1  # This keeps two small scores from satisfying the ratio.
MIN_DECISIVE_ROWS = 8  # In fewer rows, a unique value is no surprise.
MIN_DECISIVE_COLUMNS = 3  # In two columns, a sorted table's first row may be unique or 0, 1.
MIN_SECOND_HEADER_ROWS = 4  # Two header rows need two data rows to compare with.
MIN_ROW_NAME_ROWS = 3  # In fewer rows, an extra cell may be a typing error.
MAX_REPEATED_HEADER_FRACTION = 0.1  # A row that recurs more often is data.

type TextRows = list[list[str]]


def infer_layout(
    sample: list[Record], name: str, has_header: bool | None, expected_names: Sequence[str]
) -> tuple[int, bool, list[str]]:
    """Return the number of title rows in `sample`, whether a header follows, and the column names.

    `has_header` is inferred if None. `expected_names` are the columns of a model, if there is one.
    """
    rows = [cells for _, cells in sample]
    title_count = None if has_header is False else _find_header_by_names(rows, expected_names)
    if title_count is None:
        title_count = _count_title_rows(rows)
    else:
        has_header = True
    first_row, *body = rows[title_count:]
    is_inferred = has_header is None
    if is_inferred:
        expects_no_header = bool(expected_names) and is_default_header(expected_names)
        has_header = _classify_header(first_row, body, expects_no_header)
    if has_header is None:
        raise MinitreeError(
            t"{name}, line {sample[title_count][0]}: cannot tell whether this row names the "
            t"columns; add {Parameter('header', True)} or "
            t"{Parameter('header', False, '--no-header')}"
        )

    if not has_header:
        # A full-length row with one non-empty cell is data if it is numeric or is to be predicted.
        while title_count and len(previous_row := rows[title_count - 1]) == len(first_row):
            if not expected_names and not any(map(is_numeric_text, previous_row)):
                break
            title_count -= 1
    if is_inferred:
        _check_second_header(sample[title_count:], name, has_header)
    if has_header and _has_row_names(first_row, body):
        first_row = ["", *first_row]
    # Trailing delimiters create empty columns, which are dropped unless the model expects them.
    min_column_count = 0 if has_header else len(expected_names)
    used_column_count = max(min_column_count, *map(_get_trimmed_length, [first_row, *body]))
    names = make_default_header(min(len(first_row), used_column_count))
    if has_header:
        names = [cell or default_name for cell, default_name in zip(first_row, names)]
    return title_count, has_header, names


def make_default_header(column_count: int) -> list[str]:
    """Return the names `col1`, `col2` and so on for `column_count` columns."""
    return [f"col{position}" for position in range(1, column_count + 1)]


def is_default_header(header: Sequence[str]) -> bool:
    """Return whether `header` was generated for a table without column names."""
    return list(header) == make_default_header(len(header))


def count_matching_names(rows: TextRows, expected_names: Sequence[str]) -> list[int]:
    """Return the number of `expected_names` that occur in each of `rows`."""
    expected_keys = set(map(normalize_column_name, expected_names))
    return [len(expected_keys.intersection(map(normalize_column_name, row))) for row in rows]


def _check_second_header(sample: list[Record], name: str, has_header: bool) -> None:
    """Raise if the second row of `sample` appears to hold units, types or the column names."""
    rows = [cells for _, cells in sample]
    if len(rows) < MIN_SECOND_HEADER_ROWS or rows[1] in rows[2:]:
        return
    if not _is_unambiguous_header(rows[1], rows[2:]):
        return
    if not has_header or all(map(is_numeric_text, rows[0])):
        raise MinitreeError(
            f"{name}, line {sample[0][0]}: this row stands above what looks like the header, on "
            f"line {sample[1][0]}; delete it"
        )
    if _count_nonempty(rows[2]) < _count_nonempty(rows[1]) and not _score_row(rows[2], rows[3:])[1]:
        lines = f"lines {sample[1][0]} and {sample[2][0]}"
        fix: ErrorText = "keep one row of names"
    else:
        lines = f"line {sample[1][0]}"
        fix = t"delete it, or add {Parameter('header', True)} if it is data"
    raise MinitreeError(t"{name}, {lines}: this looks like a second header, or like units; {fix}")


def _count_nonempty(row: list[str]) -> int:
    return len(row) - row.count("")


def _get_trimmed_length(row: list[str]) -> int:
    """Return the length of `row` without its trailing empty cells."""
    return next(length for length in range(len(row), -1, -1) if not length or row[length - 1])


def _find_header_by_names(rows: TextRows, expected_names: Sequence[str]) -> int | None:
    """Return the index of the row with the most `expected_names`, or None if no row has any."""
    if not expected_names:
        return None
    match_counts = count_matching_names(rows[:MAX_TITLE_ROWS], expected_names)
    return match_counts.index(max(match_counts)) if any(match_counts) else None


def _count_title_rows(rows: TextRows) -> int:
    """Count the leading `rows` that have one cell, are comments, or are short above a header."""
    max_cell_count = max(map(_count_nonempty, rows))
    modal_length = Counter(map(len, rows)).most_common(1)[0][0]
    start = next(
        (index for index, row in enumerate(rows[:MAX_TITLE_ROWS]) if _count_nonempty(row) > 1), 0
    )
    while rows[start][0].startswith("#") and rows[start + 2 :]:
        header_score, data_score = _score_row(rows[start + 1], rows[start + 2 :])
        is_data = len(rows[start]) == modal_length and any(map(is_numeric_text, rows[start + 1]))
        if data_score or not header_score or is_data:
            break
        start += 1  # This row is a comment, and the header follows.
    has_two_columns = max_cell_count == len(rows[0]) == 2
    if has_two_columns and start == 1 and not _classify_header(rows[1], rows[2:]):
        return 0  # The first row is not a title, but has a missing value.
    if _count_nonempty(rows[start]) == max_cell_count or (
        len(rows[start]) == modal_length and _count_nonempty(rows[start][1:]) == max_cell_count - 1
    ):
        return start
    for index, row in enumerate(rows[start + 1 : MAX_TITLE_ROWS], start + 1):
        if _count_nonempty(row[1:]) >= max_cell_count - 1:
            header_score, data_score = _score_row(row, rows[index + 1 :])
            return index if header_score >= MIN_CLEAR_HEADER_SCORE and not data_score else start
    return start


def _is_unambiguous_header(row: list[str], body: TextRows) -> bool:
    """Return whether there is strong evidence that `row` names `body`, and none against it."""
    header_score, data_score = _score_row(row, body)
    named_numeric_count = sum(
        bool(first_cell) and not is_numeric_text(first_cell) and all(map(is_numeric_text, cells))
        for first_cell, *cells in islice(zip(row, *body), MAX_SCORED_COLUMNS)
    )
    is_decisive = (
        len(body) >= MIN_DECISIVE_ROWS
        and len(row) >= MIN_DECISIVE_COLUMNS
        and header_score > DECISIVE_SCORE_PER_COLUMN * min(len(row), MAX_SCORED_COLUMNS)
    )
    return not data_score and (is_decisive or named_numeric_count > 1)


def _has_row_names(header: list[str], body: TextRows) -> bool:
    """Return whether `body` starts with a column of row names that `header` omits, as in R."""
    if len(body) < MIN_ROW_NAME_ROWS or any(len(row) != len(header) + 1 for row in body):
        return False
    names = {row[0] for row in body}
    are_labels = all(name.isdecimal() for name in names) or not any(map(is_numeric_text, names))
    return len(names) == len(body) and are_labels and any(row[-1] for row in body)


def _classify_header(
    first_row: list[str], body: TextRows, expects_no_header: bool = False
) -> bool | None:
    """Return whether `first_row` is the header of `body`, or None if the evidence conflicts.

    With `expects_no_header`, only decisive evidence makes it a header.
    """
    names = [cell for cell in first_row if cell]
    if len(first_row) >= MIN_DECISIVE_COLUMNS and names == list(map(str, range(len(names)))):
        return True  # pandas writes the indices of unnamed columns.
    if _has_row_names(first_row, body) and not all(map(is_numeric_text, first_row)):
        return True
    header_score, data_score = _score_row(first_row, body)
    if expects_no_header:
        return header_score > data_score + DECISIVE_SCORE_PER_COLUMN * len(first_row)
    if not header_score:
        return False
    # Only a single letter is likely to be both a column's name and one of its values.
    has_recurring_name = any(
        len(name) > 1 and name == cell and not is_numeric_text(name)
        for row in body
        if row != first_row
        for name, cell in zip(first_row, row)
    )
    min_score = data_score
    if has_recurring_name:
        min_score = DOMINANCE_RATIO * data_score + DOMINANCE_MARGIN
    if header_score >= min_score:
        return True
    return False if data_score > DOMINANCE_RATIO * header_score + DOMINANCE_MARGIN else None


def _score_row(first_row: list[str], body: TextRows) -> tuple[float, float]:
    """Return the evidence that `first_row` is the header of `body`, and that it is data."""
    if body.count(first_row) <= len(body) * MAX_REPEATED_HEADER_FRACTION:
        body = [row for row in body if row != first_row]  # Concatenated files repeat the header.
    column_indices = [index for index, cell in enumerate(first_row) if cell]
    missing_tokens = ("", *DEFAULT_MISSING_MARKERS)
    scores = {}
    for index in column_indices[: MAX_SCORED_COLUMNS - 1] + column_indices[-1:]:
        cells = [
            row[index] for row in body if index < len(row) and row[index] not in missing_tokens
        ]
        scores[index] = _score_cell(first_row[index], cells)
    has_name = any(
        score > 0 and not is_numeric_text(first_row[index]) for index, score in scores.items()
    )
    header_score = sum(score for score in scores.values() if score > 0) if has_name else 0
    data_score = -sum(score for score in scores.values() if score < 0)
    return header_score, data_score


def _score_cell(first_cell: str, cells: list[str]) -> float:
    """Estimate the log-likelihood ratio that `first_cell` names `cells`, and is not one of them."""
    cell_counts = Counter(cells)
    if first_cell in cell_counts or first_cell in DEFAULT_MISSING_MARKERS:
        return VALUE_SCORE
    if not is_numeric_text(first_cell):
        # A new text is likely in a column where many texts occur once.
        singleton_count = sum(
            n == 1 and not is_numeric_text(cell) for cell, n in cell_counts.items()
        )
        is_short = len(cells) < SHORT_COLUMN_THRESHOLD
        min_score = MIN_SHORT_COLUMN_TEXT_SCORE if is_short else MIN_TEXT_SCORE
        return max(min_score, log((len(cells) + 1) / (singleton_count + 1)))
    first_value = parse_formatted_number(first_cell)
    values = [value for value in map(parse_formatted_number, cell_counts) if value is not None]
    if first_value is None or not values or min(values) <= first_value <= max(values):
        return VALUE_SCORE
    return min(MAX_OUTLIER_SCORE, log((len(cells) + 1) / OUTLIER_BREAK_EVEN))
