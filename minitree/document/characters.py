"""Escaping, measuring and truncating text for display."""

import unicodedata

from minitree.i18n.message import Message

ALLOWED_SPACES_AND_JOINERS = "\xa0\u3000\u200c\u200d"  # `str.isprintable` rejects these
ZERO_WIDTH_CATEGORIES = ("Mn", "Me", "Cf")  # combining marks and format characters


def escape_control_characters(value: object) -> str:
    r"""Return `value` as one line of text, with its control characters escaped.

    A message that needs no escaping stays a message.

    >>> print(escape_control_characters("two\nlines\x1b[31m"))
    two\nlines\x1b[31m
    """
    text = value if isinstance(value, Message) else str(value)
    if text.isprintable():
        return text
    return "".join(char if _is_safe_to_print(char) else ascii(char)[1:-1] for char in text)


def get_display_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies.

    >>> get_display_width("好瓜 ok")
    7
    """
    if text.isascii():
        return len(text)
    return sum(map(_get_character_width, text))


def truncate_text(text: str, max_length: int) -> str:
    """Return `text`, truncated to `max_length` characters with an ellipsis if it is longer."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def _is_safe_to_print(char: str) -> bool:
    return char.isprintable() or char in ALLOWED_SPACES_AND_JOINERS


def _get_character_width(char: str) -> int:
    """Return the number of terminal columns that `char` occupies: 0, 1 or 2."""
    if unicodedata.category(char) in ZERO_WIDTH_CATEGORIES:
        return 0
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1
