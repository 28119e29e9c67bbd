"""Escaping of CSV cells that a spreadsheet would evaluate as formulas."""

import re

from minitree.data.number_parsing import is_numeric_text
from minitree.document.characters import escape_control_characters


def escape_formula(text: str) -> str:
    """Return `text` with control characters escaped, and a leading quote if it is a formula.

    >>> [escape_formula(text) for text in ["=1+1", "@SUM(A1)", "-2+3", "-1", "+", "<=30"]]
    ["'=1+1", "'@SUM(A1)", "'-2+3", '-1', '+', '<=30']
    """
    if not text.isprintable():
        text = "".join(
            part if part in "\n\t" else escape_control_characters(part)
            for part in re.split(r"([\n\t])", text.replace("\r\n", "\n"))
        )
    stripped_text = text.lstrip()
    # -R$5 parses as a currency amount, but is a cell reference.
    is_plain = not stripped_text.strip("+-") or (
        is_numeric_text(stripped_text) and not re.search(r"\w\$\d", stripped_text)
    )
    is_formula = stripped_text.startswith(("=", "@", "+", "-")) and not is_plain
    return f"'{text}" if is_formula else text
