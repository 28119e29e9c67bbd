"""The text format of a numeric column. It is inferred in training, and then parses single cells."""

import math
import re
from datetime import datetime, timedelta
from typing import NamedTuple

from minitree.data.datetime_parsing import (
    SECONDS_PER_DAY,
    parse_datetime,
    parse_duration,
    parse_utc_offset,
)
from minitree.data.number_parsing import (
    MULTIPLIER_PATTERN,
    extract_unit,
    is_unit_symbol,
    normalize_unit,
    parse_formatted_number,
    to_finite_float,
)
from minitree.errors import MinitreeError, Parameter

EXAMPLES = {"date": "2024-03-01", "time": "2024-03-01", "clock": "9:30", "duration": "1:30:00"}
NOTATION_KINDS = ("number", *EXAMPLES)
DECIMAL_MARKS = (".", ",", "", "?")
ANY_SYMBOL = "*"  # the unit in a model that did not record it
EPOCH = datetime(1970, 1, 1)
MIN_TIMESTAMP = -62_135_596_800.0  # the start of the year 1
MAX_TIMESTAMP = 253_402_300_799.0  # the end of the year 9999
DECIMAL_MARK_HINT = (
    t"name the decimal mark with {Parameter('decimal', '.')} or {Parameter('decimal', ',')}"
)


class Notation(NamedTuple):
    """The format of a column's numbers, dates or durations.

    A "date" counts days from 1970, and a "time" seconds. A "clock" counts seconds from midnight.

    The decimal mark matters only to cells such as 1.234 and 1,234. The second is rejected if the
    mark is "" (the column had none), or if it is "." and not `grouped`. If it is "?", both are.
    """

    kind: str = "number"
    decimal_mark: str = ""
    pattern: str = ""  # for `strptime`, if dates are not in ISO 8601
    grouped: bool = True  # commas may separate thousands, as far as the training cells show
    unit: str = ""  # such as %, $ or km
    zone: str = ""  # such as +08:00. Without one, times are in UTC and days are as written.
    century: int = 1969  # the first year that a two-digit year can denote

    @property
    def is_temporal(self) -> bool:
        """Whether the column holds dates, times or durations."""
        return self.kind != "number"

    def parse_cell(self, cell: object) -> float:
        """Return the number in `cell`, or raise an error whose message is to follow the cell.

        >>> Notation(decimal_mark=",").parse_cell("9.000")
        9000.0
        >>> Notation("date").parse_cell("1970-02-01")
        31.0
        """
        if self.is_temporal:
            return self._parse_temporal(cell)
        value = self._parse_text(cell) if isinstance(cell, str) else to_finite_float(cell)
        if value is None:
            raise MinitreeError(
                t"is not a number; correct it, or name it as missing with {Parameter('na')}"
            )
        if isinstance(cell, str):
            self._check_unit(extract_unit(cell), value)
        elif self.unit == "%" and 0 < abs(value) <= 1:
            raise MinitreeError(f"may be a fraction or a percentage; write it like '{value:g}%'")
        return value

    def format_threshold(self, value: float) -> str:
        """Format the threshold `value`, such that the same cells lie at or below the result.

        >>> Notation().format_threshold(3.0), Notation("date").format_threshold(31.5)
        ('3', '1970-02-01')
        >>> Notation("clock").format_threshold(19_230), Notation("duration").format_threshold(90)
        ('05:20', '0:01:30')
        >>> Notation("time", zone="+08:00").format_threshold(0)
        '1970-01-01 08:00:00+08:00'
        """
        if not self.is_temporal:
            return repr(float(value)).removesuffix(".0")
        if self.kind == "clock":
            hours, minutes = divmod(math.floor(value / 60), 60)
            return f"{hours:02}:{minutes:02}"
        if self.kind == "date":
            return str((EPOCH + timedelta(days=math.floor(value))).date())
        elapsed = timedelta(seconds=value)
        if elapsed.total_seconds() > value:
            elapsed -= timedelta.resolution
        if self.kind == "duration":
            return str(elapsed)
        local_time = EPOCH + (elapsed + timedelta(seconds=parse_utc_offset(self.zone)))
        return f"{local_time}{self.zone}"

    def format_cell(self, value: float) -> float | str:
        """Return a cell that `parse_cell` converts back to `value`."""
        if self.unit == "%":
            return repr(value).replace(".", "," if self.decimal_mark == "," else ".") + "%"
        return self.format_threshold(value) if self.is_temporal else value

    def _parse_text(self, text: str) -> float | None:
        """Parse `text` with the column's decimal mark, or else the other. Raise if ambiguous."""
        primary_mark = "," if self.decimal_mark == "," else "."
        other_mark = "." if self.decimal_mark == "," else ","
        allow_any_unit = not is_unit_symbol(self.unit) and self.unit != ANY_SYMBOL
        value = parse_formatted_number(text, primary_mark, allow_any_unit)
        if value is None:
            return parse_formatted_number(text, other_mark, allow_any_unit)
        may_be_ambiguous = self.decimal_mark == "?" or (
            "," in text and not (self.decimal_mark and self.grouped)
        )
        if may_be_ambiguous and parse_formatted_number(text, other_mark, allow_any_unit) not in (
            None,
            value,
        ):
            raise MinitreeError(
                t"may have a decimal mark or a thousands separator; {DECIMAL_MARK_HINT}"
            )
        return value

    def _check_unit(self, unit: str, value: float) -> None:
        """Raise MinitreeError if a cell's `unit` conflicts with the column's.

        A cell may omit the unit, unless the unit scales `value`, as % and the k of 12k do.
        """
        if self.unit in (unit, ANY_SYMBOL) or normalize_unit(unit) == normalize_unit(self.unit):
            return
        if unit == "%" and not self.unit:
            raise MinitreeError("is a percentage, in a column of plain numbers; use one form")
        if unit and self.unit:
            raise MinitreeError(
                t"is in {unit}, in a column of {self.unit}; "
                t"convert it, or see {Parameter('categorical')}"
            )
        if self.unit == "%" and value:
            raise MinitreeError("is a plain number, in a column of percentages; use one form")
        if re.fullmatch(MULTIPLIER_PATTERN, self.unit) and value:
            raise MinitreeError(f"is a plain number, in a column of {self.unit}; use one form")

    def _parse_temporal(self, cell: object) -> float:
        """Return `cell` in days for a date, and otherwise in seconds, or raise MinitreeError."""
        if self.kind in ("clock", "duration"):
            seconds = parse_duration(cell)
        else:
            seconds = self._parse_timestamp(cell)
        # A duration of 48:10 could be hours and minutes, or minutes and seconds.
        is_ambiguous = self.kind == "duration" and str(cell).count(":") < 2
        if seconds is None or is_ambiguous:
            noun = {"clock": "time", "time": "date"}.get(self.kind, self.kind)
            raise MinitreeError(
                t"is not a {noun}; write it like {EXAMPLES[self.kind]}, or see {Parameter('na')}"
            )
        if self.kind == "date":
            return seconds // SECONDS_PER_DAY
        if self.kind == "clock":
            return seconds - seconds % 60
        return seconds

    def _parse_timestamp(self, cell: object) -> float | None:
        """Return the seconds from 1970 to `cell`, clamped to the years 1 to 9999, or else None."""
        if not (parsed := parse_datetime(cell, self.pattern, self.century)):
            return None
        zone_offset = parse_utc_offset(self.zone)
        elapsed = parsed.replace(tzinfo=None) - EPOCH
        local_seconds = elapsed.total_seconds()
        cell_offset = parsed.utcoffset()
        if cell_offset is not None and (self.zone or self.kind == "time"):
            local_seconds = (elapsed - cell_offset).total_seconds() + zone_offset
        return min(max(local_seconds, MIN_TIMESTAMP), MAX_TIMESTAMP) - zone_offset


PLAIN_NOTATION = Notation()
