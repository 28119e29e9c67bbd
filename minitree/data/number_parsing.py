"""Parsing of formatted numbers, such as 1234.5, 1.234,5, (40), 12%, $12 and 86 km."""

import math
import re
import unicodedata
from array import array
from typing import Any

QUANTITY_PATTERN = (
    r"(Rs\.|\D*?)"  # before the digits
    r"([.,]?\d(?:[\d.,'’\s]*\d)?[.,]?(?:[eE][-+]?\d+)?)"
    r"(\s*[ck]?m[23]|\D*)"  # after the digits
)
GROUPED_DIGITS_PATTERN = r"[1-9]\d{0,2}([., '’\xa0\u202f]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}"
FULL_WIDTH_TRANSLATION = str.maketrans("．－＋％（）−–￥＄", ".-+%()--¥$")
SIGNS = {"n": 1, "+n": 1, "-n": -1, "(n)": -1}  # n stands for the digits
CURRENCY_CODE = r"USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|Rs\.?"
MULTIPLIER_PATTERN = r".?([kKMB]|bn|[十百千万亿].*)"
UNIT_NAME = r"[/°‰℃㎀-㏟]?[^\W\d_]{0,12}([/.][^\W\d_]{0,6})?[23]?"


def parse_formatted_number(
    text: str, decimal_mark: str = ".", allow_any_unit: bool = False
) -> float | None:
    """Parse `text` as a number with `decimal_mark`, or return None.

    A unit must be a percent or currency sign, unless `allow_any_unit` is set.

    >>> [parse_formatted_number(text) for text in ["1,234.5", "−12 %", "(₹40)", "5more"]]
    [1234.5, -12.0, -40.0, None]
    >>> parse_formatted_number("1.234,5", ",")
    1234.5
    """
    has_letter_affix = (text[:1].isalpha() or text[-1:].isalpha()) and "$" not in text
    if "_" in text or (has_letter_affix and not allow_any_unit):
        return None
    if decimal_mark == "." and (value := to_finite_float(text)) is not None:
        return value
    if not (quantity := _parse_quantity(text)):
        return None
    sign, digits, unit = quantity
    if not (allow_any_unit or is_unit_symbol(unit)):
        return None
    integer_part, _, fraction_part = digits.partition(decimal_mark)
    if re.fullmatch(GROUPED_DIGITS_PATTERN, integer_part):
        integer_part = re.sub(r"\D", "", integer_part)
    if "." in integer_part:
        return None
    value = to_finite_float(f"{integer_part}.{fraction_part}" if fraction_part else integer_part)
    return None if value is None else sign * value


def parse_number_with_any_mark(cell: object, allow_any_unit: bool = False) -> float | None:
    """Parse `cell` with a decimal point, or else a decimal comma. Return None if both fail."""
    if isinstance(cell, str):
        value = parse_formatted_number(cell, ".", allow_any_unit)
        return parse_formatted_number(cell, ",", allow_any_unit) if value is None else value
    return None if isinstance(cell, bool) else to_finite_float(cell)


def is_numeric_text(text: str) -> bool:
    """Return whether `text` is a number with either decimal mark."""
    return parse_number_with_any_mark(text) is not None


def to_finite_float(cell: object) -> float | None:
    """Convert `cell` with `float`, and return None unless the result is finite."""
    try:
        value = float(widen_float32_scalar(cell))
    except ValueError, TypeError, OverflowError:
        return None
    return value if math.isfinite(value) else None


def is_unit_symbol(unit: str) -> bool:
    """Return whether `unit` is empty, a percent sign or a currency sign.

    Unlike letters, these units show that the text is a number and not a code.
    """
    is_currency = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    return unit in ("", "%") or is_currency or bool(re.fullmatch(r"[A-Z]{1,2}\$", unit))


def normalize_unit(unit: str) -> str:
    """Return `unit` normalized for comparison: `KG` gives `kg`, and `years` gives `year`.

    A unit that starts with `M` keeps its case, as mega differs from milli.
    """
    unit = unicodedata.normalize("NFKC", unit)
    unit = unit if unit.startswith("M") else unit.lower()
    return unit.removesuffix("s") if len(unit) > 3 else unit


def extract_unit(text: str) -> str:
    """Return the unit of the quantity in `text`, or an empty string if there is none."""
    quantity = _parse_quantity(text)
    return quantity[2] if quantity else ""


def widen_float32(value: float) -> float:
    """Return the shortest decimal that rounds to the float32 `value`.

    Exact widening would put the float32 cell 0.6 above the threshold 0.6.

    >>> widen_float32(0.6000000238418579)
    0.6
    """
    for digit_count in 6, 7, 8:
        candidate = float(f"{value:.{digit_count}g}")
        if array("f", [candidate])[0] == value:
            return candidate
    return float(f"{value:.9g}")


def widen_float32_scalar(cell: Any) -> Any:
    """Return a NumPy float32 as a Python float, and any other `cell` unchanged."""
    return widen_float32(float(cell)) if type(cell).__name__ == "float32" else cell


def _parse_quantity(text: str) -> tuple[int, str, str] | None:
    """Return the sign, digits and unit in `text`, or None. A letter prefix makes it a code.

    >>> _parse_quantity("(R$ 1.200,50)"), _parse_quantity("86 km/h"), _parse_quantity("A1")
    ((-1, '1.200,50', 'R$'), (1, '86', 'km/h'), None)
    """
    if not (match := re.fullmatch(QUANTITY_PATTERN, text.translate(FULL_WIDTH_TRANSLATION))):
        return None
    prefix, digits, suffix = match.groups()
    prefix_unit = re.sub(r"[-+()\s]", "", prefix)
    suffix_unit = re.sub(r"[-+()\s]", "", suffix)
    for unit, name_pattern in (prefix_unit, CURRENCY_CODE), (suffix_unit, UNIT_NAME):
        if not (is_unit_symbol(unit) or re.fullmatch(name_pattern, unit)):
            return None
    sign = SIGNS.get(re.sub(r"[^-+()]", "", prefix) + "n" + re.sub(r"[^-+()]", "", suffix))
    return (sign, digits, prefix_unit + suffix_unit) if sign else None
