"""Text that can be translated, because it keeps its template and its values apart.

A message is looked up by its static text, and its values are inserted afterwards. A plain string,
such as a column name or a plugin's sentence, is never translated.

>>> label = "price"
>>> message = Message(t"Class {label}: {0.5:.0%}")
>>> message, message.key, message.values
('Class price: 50%', 'Class {}: {}', ('price', '50%'))
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from string.templatelib import Interpolation, Template, convert
from typing import Self

from minitree.i18n.context import get_catalog


class Message(str):
    """A string with the English text. String operations on it return plain strings."""

    strings: tuple[str, ...]  # the static text around the values
    values: tuple[str, ...]  # formatted; those that are messages are translated too

    def __new__(cls, template: Template | str) -> Self:
        if isinstance(template, str):
            message = super().__new__(cls, template)
            message.strings = (str(template),)
            message.values = ()
            return message
        values = tuple(map(_format_value, template.interpolations))
        message = super().__new__(cls, _interleave(template.strings, values))
        message.strings = template.strings
        message.values = values
        return message

    @property
    def key(self) -> str:
        """The key in a catalog: the static text, with {} for each value."""
        return "{}".join(self.strings)

    def format_translation(self) -> str:
        """Return the text in the active language, or in English if the catalog has no entry."""
        values = list(map(translate_text, self.values))
        if entry := get_catalog().get(self.key):
            return entry.format(*values)
        return _interleave(self.strings, values)


class Separator(Enum):
    """The ways to join messages. Each has its English text and its key in the catalog."""

    LIST = ", ", "<list>"
    CLAUSE = ", ", "<comma>"
    SEMICOLON = "; ", "<semicolon>"
    SENTENCE = " ", "<sentence>"
    AND = " and ", "<and>"
    NEWLINE = "\n", "<newline>"

    def __init__(self, text: str, key: str) -> None:
        self.text = text
        self.key = key


class _JoinedMessage(Message):
    """A message whose `values` are joined by `separator`."""

    separator: Separator

    def format_translation(self) -> str:
        """Return the translated values, joined by the active language's separator."""
        entry = get_catalog().get(self.separator.key)
        separator = self.separator.text if entry is None else entry
        return separator.join(map(translate_text, self.values))


def join_messages(parts: Iterable[str], separator: Separator) -> Message:
    """Return `parts` joined by `separator`. Those that are messages stay translatable."""
    values = tuple(parts)
    message = _JoinedMessage(separator.text.join(values))
    message.values = values
    message.separator = separator
    return message


def translate_text(text: str) -> str:
    """Return `text` in the active language if it is a `Message`, and unchanged otherwise."""
    return text.format_translation() if isinstance(text, Message) and get_catalog() else text


def _interleave(texts: Sequence[str], values: Sequence[str]) -> str:
    """Return `texts` joined, with one of `values` between each two."""
    return texts[0] + "".join([value + text for value, text in zip(values, texts[1:])])


def _format_value(interpolation: Interpolation[object]) -> str:
    """Return the text of `interpolation`. A message without a format stays a message."""
    value = interpolation.value
    if isinstance(value, Message) and not (interpolation.conversion or interpolation.format_spec):
        return value
    return format(convert(value, interpolation.conversion), interpolation.format_spec)
