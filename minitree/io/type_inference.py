"""Inference of the notation of a column's numbers or dates."""

import re
from collections import Counter
from itertools import chain, islice, product
from time import localtime

from minitree.data.datetime_parsing import (
    COMPACT_PATTERNS,
    ISO_DATE_PATTERN,
    parse_datetime,
    parse_duration,
)
from minitree.data.notation import DECIMAL_MARK_HINT, Notation
from minitree.data.number_parsing import is_unit_symbol, parse_formatted_number
from minitree.errors import MinitreeError, Parameter
from minitree.io.raw_columns import SAMPLE_SIZE, DatePattern, DeclaredType, RawColumn
from minitree.limits import check_size_limit

TWO_DIGIT_YEAR_LOOKBACK = 80  # As in Java, a two-digit year is at most this many years ago.
DIGIT_GROUP_LENGTH = 3  # Beside integers of this length, 1.234 may be over a thousand.
MIN_DATE_FRACTION = 0.5  # A column holds dates if more than this fraction resembles them.
OTHER_MARK = {".": ",", ",": "."}
DATE_LIKE_PATTERN = (
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?[- ][A-Z]\w\w+[- ]\d\d(\d\d)?|[A-Z]\w\w+ \d\d?, \d{{4}})([T ]\d\d?:\d\d.*)?"
    rf"|{ISO_DATE_PATTERN}"
)
DATE_FORMATS = (
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y",
    "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y",
)  # fmt: skip
TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
# ARFF declares dates in Java's patterns, which are translated to those of `strptime`.
JAVA_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%b", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p", "mm": "%M", "ss": "%S",
    "SSS": "%f", "EEE": "%a", "EEEE": "%A", "Z": "%z", "z": "%z", "X": "%z", "XXX": "%z",
}  # fmt: skip


class DecimalMarkInference:
    """Infers the decimal marks of one table.

    Call `observe_column` for every numeric column before calling `infer_notation`.
    """

    def __init__(
        self, explicit_mark: str | None, has_semicolons: bool = False, default_mark: str = ""
    ) -> None:
        self.explicit_mark = explicit_mark
        self.default_mark = default_mark  # This applies unless a cell requires the other mark.
        self.has_semicolons = has_semicolons  # With this delimiter, 1.234 may be over a thousand.
        self.observed_marks: set[str] = set()

    def observe_column(self, raw: RawColumn) -> None:
        """Record the mark of `raw`. A single 3,5 may be a typing error, and is recorded as `?`."""
        unambiguous, ambiguous = collect_mark_evidence(raw)
        is_isolated_comma = (
            not self.has_semicolons
            and sum(raw.value_counts[text] for text in unambiguous.get(",", ())) == 1
        )
        self.observed_marks |= {
            "?" if is_isolated_comma else _select_supported_mark(unambiguous, ambiguous)
        } - {"", self.default_mark}

    def _infer_mark(self, raw: RawColumn) -> str:
        """Return the mark that `raw` supports, or else the other columns; `?` if ambiguous."""
        unambiguous, ambiguous = collect_mark_evidence(raw)
        if mark := self.explicit_mark or _select_supported_mark(unambiguous, ambiguous):
            return mark
        observed_marks = self.observed_marks - {"?"} or self.observed_marks
        mark = min(observed_marks) if len(observed_marks) == 1 else self.default_mark
        if not ambiguous:
            return mark
        if conflicts := [
            texts[0] for other_mark, texts in unambiguous.items() if other_mark != mark
        ]:
            raise MinitreeError(
                t"{raw.locate_cell(conflicts[-1])}: {conflicts[-1]!r} "
                t"leaves in doubt what {ambiguous[0]!r} is; correct it, or {DECIMAL_MARK_HINT}"
            )
        has_three_digit_integer = any(
            len(text) == DIGIT_GROUP_LENGTH and text.isdecimal() for text in raw.texts
        )
        is_ambiguous = "," in "".join(ambiguous) or (
            not self.observed_marks and (self.has_semicolons or has_three_digit_integer)
        )
        if mark:
            return mark
        return "?" if is_ambiguous else "."

    def infer_notation(self, raw: RawColumn) -> Notation:
        """Return the decimal mark, digit grouping and unit of `raw`."""
        mark = self._infer_mark(raw)
        grouped = mark != "." or bool(self.explicit_mark) or "," in "".join(raw.texts)
        return Notation(decimal_mark=mark, grouped=grouped, unit=raw.unit)


def collect_mark_evidence(raw: RawColumn) -> tuple[dict[str, list[str]], list[str]]:
    """Return the cells of `raw` that parse with only one mark, by mark, and the ambiguous cells."""
    unambiguous: dict[str, list[str]] = {}
    ambiguous = []
    texts_with_point = islice(
        (text for text in raw.texts if "." in text and "," not in text), SAMPLE_SIZE
    )
    texts_with_comma = islice((text for text in raw.texts if "," in text), SAMPLE_SIZE)
    for text in chain(texts_with_point, texts_with_comma):
        point_value, comma_value = (
            parse_formatted_number(text, mark, not is_unit_symbol(raw.unit)) for mark in ".,"
        )
        if (point_value is None) != (comma_value is None):
            unambiguous.setdefault("," if point_value is None else ".", []).append(text)
            if raw.floats:
                break  # No cell has a comma that could contradict this one.
        elif point_value != comma_value:
            ambiguous.append(text)
    return unambiguous, ambiguous


def parse_row_counts(
    raw: RawColumn, decimal_marks: DecimalMarkInference, column_count: int
) -> list[int]:
    """Return each row's count in `raw`, checking the size limit for `column_count` columns."""
    counts = raw.parse_values(decimal_marks.infer_notation(raw))
    for cell in raw.distinct_cells:
        if (count := counts.get(cell)) is None or count < 0 or count % 1:
            raise MinitreeError(
                f"{raw.locate_cell(cell)}: {cell or ''!r} is not a count; "
                "give a whole number, 0 or more"
            )
    counts_by_row = list(map(int, raw.map_cells(counts)))
    location = Parameter("counts", raw.name)
    check_size_limit("cells", sum(counts_by_row) * column_count, location, "scale the counts down")
    return counts_by_row


def parse_weight_column(raw: RawColumn, decimal_marks: DecimalMarkInference) -> list[float]:
    """Return each row's weight in `raw`, or raise for a missing or negative weight."""
    weights = raw.parse_values(decimal_marks.infer_notation(raw))
    for cell in raw.distinct_cells:
        if weights.get(cell, -1) < 0:
            raise MinitreeError(
                f"{raw.locate_cell(cell)}: {cell or ''!r} is not a weight; give a number, 0 or more"
            )
    return raw.map_cells(weights)


def infer_declared_type(raw: RawColumn) -> DeclaredType:
    """Return the date or time notation of `raw` if exactly one fits, or else its declared type.

    The result is "date" for dates that fit no pattern, or several, as 01/02/2024 does.
    """
    if isinstance(raw.declared_type, DatePattern):
        return (
            _infer_date_notation(raw, _translate_java_pattern(raw.declared_type))
            or raw.declared_type
        )
    if raw.declared_type or raw.floats or not any(map(str.isdigit, "".join(raw.sample))):
        return raw.declared_type
    texts = list(map(str, raw.values))
    date_count = sum(bool(re.fullmatch(DATE_LIKE_PATTERN, text)) for text in raw.sample)
    if date_count > MIN_DATE_FRACTION * len(raw.sample):
        patterns = _find_matching_patterns(texts)
        if len(patterns) != 1:
            return "date"
        return _infer_date_notation(raw, patterns[0]) or "date"
    if all(re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", text) for text in texts):
        return _infer_date_notation(raw, "%Y-%m")
    colon_counts = {text.count(":") for text in texts}  # Beside 1:02:10, 48:10 may be minutes.
    are_durations = len(colon_counts) == 1 and all(
        parse_duration(text) is not None for text in texts
    )
    if not are_durations:
        return None
    return Notation("clock" if colon_counts == {1} else "duration")


def detect_compact_dates(raw: RawColumn) -> Notation | None:
    """Return the notation of `raw` if each value is a date of 1900 to 2099, such as 20240301."""
    digit_count = len(str(raw.values[0])) if raw.values else 0
    if not (pattern := COMPACT_PATTERNS.get(digit_count)):
        return None
    for text in map(str, raw.values):
        has_digits = len(text) == digit_count and bool(re.fullmatch(r"(19|20)\d+", text))
        if not (has_digits and parse_datetime(text, pattern)):
            return None
    return _infer_date_notation(raw, pattern)


def _select_supported_mark(unambiguous: dict[str, list[str]], ambiguous: list[str]) -> str:
    """Return the one mark that `unambiguous` supports, or an empty string.

    One 9,75 does not outweigh many `ambiguous` cells such as 1.125, but one 1.200,50 does.
    """
    if len(unambiguous) != 1:
        return ""
    [(mark, texts)] = unambiguous.items()
    grouped_count = sum(mark not in text for text in ambiguous)
    return mark if grouped_count <= len(texts) or OTHER_MARK[mark] in "".join(texts) else ""


def _infer_date_notation(raw: RawColumn, pattern: str) -> Notation | None:
    """Return the notation of `raw` under `pattern`, or None if no value parses.

    The values are dates if all are at midnight, and otherwise times in the most frequent zone.
    """
    timestamps = [timestamp for cell in raw.values if (timestamp := parse_datetime(cell, pattern))]
    if raw.values and not timestamps:
        return None
    notation = Notation("date", pattern=pattern)
    if "%y" in pattern:
        notation = notation._replace(century=localtime().tm_year - TWO_DIGIT_YEAR_LOOKBACK)
    if not any(
        timestamp.hour or timestamp.minute or timestamp.second or timestamp.microsecond
        for timestamp in timestamps
    ):
        return notation
    zone_counts = Counter(
        timestamp.isoformat(timespec="hours")[len("YYYY-MM-DDTHH") :] for timestamp in timestamps
    )
    return notation._replace(
        kind="time", zone=max(sorted(zone_counts), key=zone_counts.__getitem__)
    )


def _translate_java_pattern(java_pattern: str) -> str:
    """Convert `java_pattern` for `strptime`. An unsupported field is kept, so nothing parses."""

    def translate_field(match: re.Match[str]) -> str:
        return JAVA_FIELDS.get(match[0]) or match[0].strip("'").replace("%", "%%")

    return re.sub(r"([A-Za-z])\1*|'[^']*'|%", translate_field, java_pattern)


def _find_matching_patterns(texts: list[str]) -> list[str]:
    """Return the patterns that parse all dates in `texts`. ISO dates parse under any pattern."""
    non_iso_texts = [
        text
        for text in texts
        if not re.fullmatch(ISO_DATE_PATTERN, text) and re.fullmatch(DATE_LIKE_PATTERN, text)
    ]
    if not non_iso_texts:
        return [""]
    return [
        pattern
        for pattern in map("".join, product(DATE_FORMATS, TIME_FORMATS))
        if all(parse_datetime(text, pattern) for text in non_iso_texts)
    ]
