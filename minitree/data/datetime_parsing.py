"""Parsing of dates, times of day and durations."""

import re
from datetime import datetime, timedelta, timezone

SECONDS_PER_DAY = 86_400
UTC_OFFSET_PATTERN = r"([+-])([01]\d|2[0-3])(?::?([0-5]\d))?(?::([0-5]\d))?"
# The subset of ISO 8601 that `fromisoformat` accepts differs between Python versions.
ISO_DATE_PATTERN = (
    r"(?=\d{4}-\d\d-|\d{8}T)(\d{4})-?(\d\d)-?(\d\d)"
    rf"(?:[T ](\d\d?):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)? ?(Z|UTC|{UTC_OFFSET_PATTERN})?)?"
)
COMPACT_PATTERNS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by digit count
DURATION_PATTERN = (
    r"(?:(-?\d{1,8}) days?,? )?\+?(\d{1,8}):(\d\d)(?::(\d\d(?:\.\d+)?))?(?i: ?([AP])M)?"
)


def parse_datetime(cell: object, pattern: str = "", century: int = 1969) -> datetime | None:
    """Parse `cell` with the `strptime` `pattern` or as ISO 8601. Return None if both fail.

    A two-digit year lies in the hundred years that start at `century`. A date without a year lies
    in 1900, where 29 February counts as the 28th.
    """
    text = str(cell).strip()
    if pattern and (parsed := _parse_with_pattern(text, pattern, century)):
        return parsed
    return _parse_iso_datetime(text)


def parse_utc_offset(zone: str) -> int:
    """Return the number of seconds by which `zone` is ahead of UTC.

    >>> parse_utc_offset("+08:00"), parse_utc_offset("-0330"), parse_utc_offset("Z")
    (28800, -12600, 0)
    """
    if not (match := re.fullmatch(UTC_OFFSET_PATTERN, zone)):
        return 0
    sign, *fields = match.groups("0")
    hours, minutes, seconds = (int(sign + field) for field in fields)
    return 3600 * hours + 60 * minutes + seconds


def parse_duration(cell: object) -> float | None:
    """Parse `cell` as a duration or a time of day, and return it in seconds, or else None.

    >>> parse_duration("2 days, 1:30:00"), parse_duration("05:20"), parse_duration("12:10 AM")
    (178200.0, 19200.0, 600.0)
    """
    if not (match := re.fullmatch(DURATION_PATTERN, str(cell).strip())):
        return None
    days, hours, minutes, seconds = map(float, match.groups("0")[:4])
    if meridiem := match[5]:
        hours = hours % 12 + (12 if meridiem in "Pp" else 0)
    return round(days * SECONDS_PER_DAY + hours * 3600 + minutes * 60 + seconds, 6)


def _parse_with_pattern(text: str, pattern: str, century: int) -> datetime | None:
    """Parse `text` with `pattern`, in which `%b` also matches a full month name."""
    if "%z" in pattern:
        text = re.sub(r"[+-]\d\d$", r"\g<0>:00", text)
    if pattern in COMPACT_PATTERNS.values():
        text = text.removesuffix(".0")  # a data frame stores integers as floats if some are missing
    directives = set(re.findall("%.", pattern))
    lacks_year = "%d" in directives and not directives & {"%Y", "%y"}
    for variant in dict.fromkeys([pattern, pattern.replace("%b", "%B")]):
        try:
            if lacks_year:  # which `strptime` rejects from Python 3.15 on
                parsed = datetime.strptime(f"1904 {text}", f"%Y {variant}")  # a leap year
                day = min(parsed.day, 28) if parsed.month == 2 else parsed.day
                return parsed.replace(year=1900, day=day)
            parsed = datetime.strptime(text, variant)
            if "%y" in variant:
                return parsed.replace(year=century + (parsed.year - century) % 100)
            return parsed
        except ValueError, re.error:
            continue
    return None


def _parse_iso_datetime(text: str) -> datetime | None:
    """Parse `text` as a date in ISO 8601 with an optional time and zone, or return None."""
    if not (match := re.fullmatch(ISO_DATE_PATTERN, text)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups("0")[:6])
    microsecond = int((match[7] or "").ljust(6, "0")[:6])
    zone = timezone(timedelta(seconds=parse_utc_offset(match[8]))) if match[8] else None
    try:
        return datetime(year, month, day, hour, minute, second, microsecond, zone)
    except ValueError:
        return None
