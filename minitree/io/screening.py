"""Checks for input that would silently degrade a tree: wrong targets, totals and identifiers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import isclose
from shlex import quote
from typing import Any

from minitree.data.attribute import normalize_text
from minitree.data.dataset import Column
from minitree.errors import ErrorText, MinitreeError, Parameter, format_list
from minitree.i18n.message import Message
from minitree.io.raw_columns import HIGH_CARDINALITY_THRESHOLD, DatePattern, RawColumn

TOTAL_LABELS = ("total", "totals", "grand total", "sum", "summe", "合计", "总计")
DASHES = ("-", "--", "–", "—", "——", "－")
ID_NAME_PATTERN = r"(?i:(.*[\W_])?id|[rt]id)|.*[a-z](Id|ID)|.*(编号|序号)"
SERIAL_NAME_PATTERN = (
    r"(?i:(.*[\W_])?(no\.?|nr|#)|.*number|index|row|instance|unnamed: 0.*)|.*[a-z]No"
)

# Inference of the target's kind.
MAX_CLASS_COUNT = 20  # A target with more distinct numbers is rarely a set of classes.
MAX_FRACTIONAL_CLASS_COUNT = 5  # This many fractional values may be grades, even in a small table.
MAX_FRACTIONAL_CLASS_RATIO = 0.5  # Distinct values per row; class labels recur.
MAX_INTEGER_CLASS_COUNT = 100  # Integer codes of classes can be this numerous.
MAX_INTEGER_CLASS_RATIO = 0.2  # Distinct values per row; a large table can have more codes.
RARE_COUNT_THRESHOLD = 5  # A value with fewer rows is too rare to learn from.
MIN_LABELED_FRACTION = 0.5  # A last column with fewer values probably holds remarks.
MIN_TYPO_ROWS = 11  # In a smaller table, a class with one row is normal.

# Detection of invalid cells in numeric columns.
MAX_SCALE_LEVELS = 10  # More distinct numbers are a measurement, not a rating scale.
MAX_LEVELS_BESIDE_SINGLE_TEXT = 2  # One text cell beside this few numbers may be a category.
MAX_LEVELS_BESIDE_REPEATED_TEXT = 4  # A repeated text is more likely to be a category.
MAX_INVALID_FRACTION = 0.05  # Texts in so few rows are errors, not categories.
MAX_SINGLE_INVALID_FRACTION = 0.15  # One cell is a larger fraction of a small table.
MAX_INVALID_TOKENS = 3  # A column uses few different tokens for an unknown measurement.
MIN_NUMBERS_PER_TOKEN = 2  # Distinct numbers must clearly outnumber those tokens.
MAX_SUGGESTED_TOKENS = 8  # A longer --na option is unreadable in an error message.
MAX_SUGGESTED_TOKEN_LENGTH = 60  # Error messages truncate cells to this length.

# Detection of totals and identifiers.
TOTAL_TOLERANCE = 2e-3  # A total or a mean may have been rounded.
MIN_TOTAL_TERMS = 2  # The sum of one term is only a repeated value.
MIN_UNIQUE_ROWS = 5  # In a smaller table, any column may be unique by chance.
MIN_UNIQUE_FRACTION = 0.9  # This allows for a few duplicate rows.
MIN_RARE_VALUE_FRACTION = 0.5  # Most values of an identifier are rare.
MIN_RARE_ROW_FRACTION = 0.1  # Below this, rare values are the tail of a skewed attribute.
SMALL_TABLE_THRESHOLD = 100  # In more rows, a low-cardinality column cannot be an identifier.
MIN_IDENTIFIER_NOTE_ROWS = 21  # In fewer rows, measurements are often unique by chance.


def infer_target_kind(raw: RawColumn) -> str:
    """Return "classes" if `raw` holds labels, "numbers" for measurements, or else "either"."""
    distinct_count = len(set(raw.numeric_values.values()))
    row_count = raw.non_missing_count
    if raw.non_numeric_values and not _has_invalid_numbers(raw):
        return "classes"
    if not raw.is_integer:
        max_class_count = max(MAX_FRACTIONAL_CLASS_COUNT, row_count * MAX_FRACTIONAL_CLASS_RATIO)
        return "numbers" if distinct_count > min(MAX_CLASS_COUNT, max_class_count) else "classes"
    if distinct_count > max(MAX_INTEGER_CLASS_COUNT, row_count * MAX_INTEGER_CLASS_RATIO):
        return "numbers"
    has_rare_value = any(
        raw.value_counts[cell] < RARE_COUNT_THRESHOLD for cell in raw.numeric_values
    )
    return "either" if distinct_count > MAX_CLASS_COUNT and has_rare_value else "classes"


def check_target(raw: RawColumn, is_named: bool, is_verbatim: bool, source: str) -> None:
    """Raise if the target `raw` appears to be remarks or row names, or has an invalid label."""
    row_count = raw.non_missing_count
    # An example is one #DIV/0! among the labels 0 and 1.
    has_single_text = (
        len(raw.non_numeric_values) == 1 and raw.value_counts[raw.non_numeric_values[0]] == 1
    )
    if (
        has_single_text
        and len(raw.numeric_values) > 1
        and row_count >= MIN_TYPO_ROWS
        and not is_verbatim
        and raw.categories is None
    ):
        [text] = raw.non_numeric_values
        raise MinitreeError(
            t"{raw.locate_cell(text)}: {text!r:.60} is the only class that is not a "
            t"number; correct it, name it with {Parameter('na')}, "
            t"or use {_make_columns_parameter('categorical', [raw.name])}"
        )
    if isinstance(raw.declared_type, DatePattern) or raw.declared_type == "relational":
        problem = f"is of type {'relational' if raw.declared_type == 'relational' else 'date'}"
    elif not row_count or (not is_named and row_count < len(raw.codes) * MIN_LABELED_FRACTION):
        problem = (
            f"has values in only {row_count:,} of {len(raw.codes):,} rows"
            if row_count
            else "has no values"
        )
    elif not is_named and not raw.numeric_values and _is_nearly_unique(len(raw.values), row_count):
        problem = "seems to name the rows"
    else:
        return
    raise MinitreeError(
        t"{source}: the class column {raw.name!r} {problem}; set one with {Parameter('target')}"
    )


def find_missing_value_dashes(raw: RawColumn) -> list[str]:
    """Return the dashes in `raw` that stand for missing values.

    A dash is a category if it occurs beside `+`, single letters or only one other value.
    """
    dashes = [text for text in raw.texts if text in DASHES]
    other_texts = [text for text in raw.non_numeric_values if text not in DASHES] if dashes else []
    has_long_text = any(len(text) > 1 or not text.isascii() for text in other_texts)
    has_symbol = any(not any(map(str.isalnum, text)) for text in other_texts)
    return dashes if len(other_texts) > 1 and has_long_text and not has_symbol else []


def check_numeric_columns(candidates: Iterable[RawColumn], columns: Sequence[RawColumn]) -> None:
    """Raise one error for the non-numeric cells of all `candidates` that hold numbers.

    `columns` has every column in use, since the suggested `--na` would apply to them all.
    """
    invalid_columns = []
    for raw in candidates:
        if infinite := [token for token in raw.non_numeric_values if isinstance(token, float)]:
            raise MinitreeError(
                f"{raw.locate_cell(infinite[0])}: {infinite[0]} is not finite; use None"
            )
        if raw.non_numeric_values and (raw.declared_type == "numeric" or _has_invalid_numbers(raw)):
            invalid_columns.append(raw)
    if not invalid_columns:
        return
    first = invalid_columns[0]
    names = [raw.name for raw in invalid_columns]
    problem = f"{first.non_numeric_values[0]!r:.60} is not a number, in a column of numbers"
    cell_count = sum(
        raw.value_counts[token] for raw in invalid_columns for token in raw.non_numeric_values
    )
    if cell_count > 1:
        problem += f" ({cell_count:,} such cells in {format_list(names)})"
    location = first.locate_cell(first.non_numeric_values[0])
    options: ErrorText = _make_columns_parameter("numeric", names)
    if na_option := _suggest_na_option(invalid_columns, columns):
        options = t"{na_option} or {options}"
    raise MinitreeError(
        t"{location}: {problem}; correct it, read such cells as missing with "
        t"{options}, or use {_make_columns_parameter('categorical', names)}"
    )


def check_for_totals(
    raw_columns: Sequence[RawColumn], target: RawColumn, categorical: Collection[str]
) -> None:
    """Raise if the last row is labeled as a total, and its numbers confirm it.

    A label in one of the `categorical` columns is an ordinary value.
    """

    def get_last_cell(raw: RawColumn) -> str:
        return raw.distinct_cells[raw.codes[-1]] or ""

    def get_numbers_above(raw: RawColumn) -> list[float]:
        return [value for value in raw.map_cells(raw.numeric_values)[:-1] if value is not None]

    def ends_in_sum_or_mean(raw: RawColumn) -> bool:
        last_value = raw.numeric_values.get(get_last_cell(raw))
        terms = get_numbers_above(raw)
        if not last_value or len(terms) - terms.count(0) < MIN_TOTAL_TERMS:
            return False
        is_mean = last_value not in terms and isclose(
            sum(terms) / len(terms), last_value, rel_tol=TOTAL_TOLERANCE
        )
        return is_mean or isclose(sum(terms), last_value, rel_tol=TOTAL_TOLERANCE)

    def ends_in_maximum(raw: RawColumn) -> bool:
        last_value = raw.numeric_values.get(get_last_cell(raw))
        return last_value is not None and all(
            last_value > value for value in get_numbers_above(raw)
        )

    for raw in raw_columns:
        label = get_last_cell(raw)
        if raw.name in categorical or normalize_text(label).rstrip(":") not in TOTAL_LABELS:
            continue
        if raw.value_counts[label] == 1 and (
            ends_in_maximum(target) or any(map(ends_in_sum_or_mean, raw_columns))
        ):
            raise MinitreeError(
                t"{raw.locate_cell(label)}: this looks like a row of totals; delete it, "
                t"or add {_make_columns_parameter('categorical', [raw.name])} if it is data"
            )


def has_identifier_values(column: Column, weights: Sequence[float] | None) -> bool:
    """Return whether the categories of `column` identify rows, so that no split generalizes."""
    attribute, cells = column
    has_low_cardinality = (
        len(attribute.values) <= HIGH_CARDINALITY_THRESHOLD
        and len(cells) - cells.count(None) > SMALL_TABLE_THRESHOLD
    )
    if attribute.numeric or attribute.ordered or has_low_cardinality:
        return False
    value_counts: dict[Any, float] = {} if weights else dict(Counter(cells))
    for cell, weight in zip(cells, weights or ()):
        value_counts[cell] = value_counts.get(cell, 0) + weight
    return _has_identifier_counts(
        [count for cell, count in value_counts.items() if count and cell is not None]
    )


def is_identifier_name(name: str) -> bool:
    """Return whether `name` is typical of an ID or a serial number column."""
    return bool(re.fullmatch(ID_NAME_PATTERN, name) or re.fullmatch(SERIAL_NAME_PATTERN, name))


def detect_identifier(
    raw: RawColumn, header: Sequence[str], from_file: bool, notes: list[str]
) -> str | None:
    """Return why `raw` is a numeric identifier, or None. An uncertain case is added to `notes`.

    Doses of 1, 2, 3 resemble row numbers, so the column's name or position must also suggest one.
    """
    is_unique = _is_nearly_unique(len(raw.values), len(raw.codes))
    is_first = raw.name == header[0]
    if re.fullmatch(ID_NAME_PATTERN, raw.name):  # Even recurring IDs do not generalize to new rows.
        has_high_cardinality = is_unique or len(raw.values) > HIGH_CARDINALITY_THRESHOLD
        return Message("it holds many codes") if has_high_cardinality and raw.is_integer else None
    if not is_unique or raw.non_numeric_values or raw.unit or not raw.is_integer:
        return None
    low = min(raw.numeric_values.values())
    high = max(raw.numeric_values.values())
    is_row_sequence = from_file and is_first and low in (0, 1) and high - low < len(raw.values)
    if (
        is_row_sequence
        or (raw.name == "col1" and header[1] != "col2")
        or re.fullmatch(SERIAL_NAME_PATTERN, raw.name)
    ):
        return Message("row numbers")
    # The suffix is inconclusive: it matches both `userid` and `paid`.
    if len(raw.codes) >= MIN_IDENTIFIER_NOTE_ROWS and (is_first or raw.name.lower().endswith("id")):
        notes.append(Message(t"If {raw.name} only numbers the rows, add --ignore '{raw.name}'."))
    return None


def _has_invalid_numbers(raw: RawColumn) -> bool:
    """Return whether `raw` is numeric apart from a few invalid cells.

    This is true of `unknown` among ages, but not of `5more` among 2, 3 and 4, or of ticket codes.
    """
    tokens = raw.non_numeric_values
    level_count = len(raw.numeric_values)
    if not tokens or not level_count:
        return False
    row_count = sum(raw.value_counts[token] for token in tokens)
    text_fraction = row_count / raw.non_missing_count
    is_measurement = level_count > MAX_SCALE_LEVELS or not raw.is_integer
    is_rare = text_fraction <= MAX_INVALID_FRACTION
    max_levels = (
        MAX_LEVELS_BESIDE_SINGLE_TEXT if row_count == 1 else MAX_LEVELS_BESIDE_REPEATED_TEXT
    )
    if len(tokens) == 1 and level_count > max_levels:
        # A token such as `5more` or `3+` ends a scale, unless it is rare enough to be an error.
        is_rare = is_rare or (row_count == 1 and text_fraction < MAX_SINGLE_INVALID_FRACTION)
        return not str(tokens[0])[0].isdigit() or is_measurement or is_rare
    return is_rare or (
        is_measurement
        and len(tokens) <= MAX_INVALID_TOKENS
        and level_count > MIN_NUMBERS_PER_TOKEN * len(tokens)
    )


def _make_columns_parameter(option: str, names: list[str]) -> Parameter:
    """Return `option` with the columns `names` as its value, for an error message."""
    return Parameter(option, names, f"--{option} '{','.join(names)}'")


def _suggest_na_option(
    invalid_columns: Sequence[RawColumn], columns: Sequence[RawColumn]
) -> Parameter | None:
    """Return the `na` option that fixes `invalid_columns`, or None if it erases categories."""
    tokens = [str(token) for raw in invalid_columns for token in raw.non_numeric_values]
    if any(set(tokens).intersection(raw.texts) for raw in columns if raw not in invalid_columns):
        return None
    for raw in columns:  # The option replaces the missing tokens, so repeat those in use.
        tokens += [token for token in raw.missing_tokens if token in raw.source.distinct_cells]
    tokens = list(dict.fromkeys(tokens))
    if len(tokens) > MAX_SUGGESTED_TOKENS or any(
        "," in token or len(token) > MAX_SUGGESTED_TOKEN_LENGTH for token in tokens
    ):
        return None
    value = ",".join(tokens)
    # After a space, a value that starts with a dash would be parsed as an option.
    separator = "=" if value.startswith("-") and value != "-" else " "
    return Parameter("na", tokens, f"--na{separator}{quote(value)}")


def _is_nearly_unique(distinct_count: int, row_count: float) -> bool:
    """Return whether `distinct_count` values give almost each of `row_count` rows its own."""
    return row_count >= MIN_UNIQUE_ROWS and distinct_count >= MIN_UNIQUE_FRACTION * row_count


def _has_identifier_counts(value_counts: Collection[float]) -> bool:
    """Return whether `value_counts` are typical of identifiers, such as tickets or surnames.

    Most identifiers are rare. So are most countries in a sample that is 90% American, so the
    rare values must also cover `MIN_RARE_ROW_FRACTION` of the rows.
    """
    rare_counts = [count for count in value_counts if count < RARE_COUNT_THRESHOLD]
    is_mostly_rare = (
        len(value_counts) > HIGH_CARDINALITY_THRESHOLD
        and len(rare_counts) > len(value_counts) * MIN_RARE_VALUE_FRACTION
        and sum(rare_counts) > sum(value_counts) * MIN_RARE_ROW_FRACTION
    )
    return is_mostly_rare or _is_nearly_unique(len(value_counts), sum(value_counts))
