"""The one exception that minitree raises for bad input, and helpers for its messages."""

from collections.abc import Iterable
from string.templatelib import Interpolation, Template, convert
from typing import NamedTuple

from minitree.i18n.message import Message, Separator, join_messages

# Maps scikit-learn's parameter names to minitree's, as the closest spelling is not the equivalent.
SKLEARN_OPTION_NAMES = {
    "ccp_alpha": "cp",
    "max_leaf_nodes": "max_leaves",
    "min_samples_leaf": "min_leaf",
    "n_estimators": "trees",
    "learning_rate": "rate",
}
MAX_ITEM_LENGTH = 60  # characters
MAX_LISTED_CHOICES = 15


class MinitreeError(ValueError):
    """An error in the input. The message is one line: what is wrong, where, and how to fix it.

    A template may hold `Parameter` values. `str(error)` names them as a Python caller does, and
    `command_line_message` as flags.

    >>> error = MinitreeError(t"{Parameter('max_depth')} needs {Parameter('prune', 'none')}")
    >>> str(error), error.command_line_message
    ("max_depth needs prune='none'", '--max-depth needs --prune none')
    """

    def __init__(self, message: ErrorText) -> None:
        super().__init__(format_error_text(message, is_command_line=False))
        self.command_line_message = format_error_text(message, is_command_line=True)


class Parameter(NamedTuple):
    """A parameter in an error message, with its `value` unless that is None."""

    name: str
    value: object = None
    flag: str = ""  # its whole spelling on the command line, if that does not follow from `name`


class ByInterface(NamedTuple):
    """Part of an error message that is worded differently for Python and the command line."""

    python: ErrorText
    command_line: ErrorText


type ErrorText = str | Template | Parameter | ByInterface | MinitreeError


def format_error_text(text: ErrorText, is_command_line: bool) -> str:
    """Return `text` as worded for the command line, or else for a Python caller."""
    match text:
        case Parameter(name, value, flag) if is_command_line:
            default_flag = f"--{name.replace('_', '-')}"
            is_bare = value is None or value is True
            return flag or (default_flag if is_bare else f"{default_flag} {value}")
        case Parameter(name, value):
            return name if value is None else f"{name}={value!r}"
        case ByInterface(python, command_line):
            return format_error_text(command_line if is_command_line else python, is_command_line)
        case MinitreeError():
            return text.command_line_message if is_command_line else str(text)
        case Template():
            return "".join(_format_part(part, is_command_line) for part in text)
    return text


def _format_part(part: str | Interpolation[object], is_command_line: bool) -> str:
    """Return the text of one `part` of a template."""
    if isinstance(part, str):
        return part
    value = part.value
    if isinstance(value, Template | Parameter | ByInterface | MinitreeError):
        value = format_error_text(value, is_command_line)
    return format(convert(value, part.conversion), part.format_spec)


def format_list(items: Iterable[object], max_items: int = 8) -> str:
    """Return the first `max_items` of `items`, joined by commas, and a count of the rest.

    >>> format_list("abcd", max_items=2)
    'a, b and 2 more'
    """
    items = list(items)
    text = join_messages(map(_truncate_item, items[:max_items]), Separator.LIST)
    if len(items) <= max_items:
        return text
    return Message(t"{text} and {len(items) - max_items:,} more")


def _truncate_item(item: object) -> str:
    """Return `item` as text of at most `MAX_ITEM_LENGTH` characters. A short message stays one."""
    text = item if isinstance(item, str) else str(item)
    return text if len(text) <= MAX_ITEM_LENGTH else text[: MAX_ITEM_LENGTH - 1] + "…"


def make_unknown_name_error(
    kind: ErrorText, name: object, valid_names: Iterable[object]
) -> MinitreeError:
    """Return the error for a `name` that is not in `valid_names`, suggesting the closest match.

    `kind` is the noun for what was named, such as "column".
    """
    from difflib import get_close_matches

    choices = [str(choice) for choice in valid_names]
    equivalent = SKLEARN_OPTION_NAMES.get(_normalize_option_name(str(name)))
    matches = [choice for choice in choices if _normalize_option_name(choice) == equivalent]
    if not matches:
        matches = get_close_matches(str(name), choices, n=1)
    hint = f"did you mean {matches[0]!r}? Choose" if matches else "choose"
    return MinitreeError(
        t"unknown {kind} {name!r}; {hint} from {format_list(choices, MAX_LISTED_CHOICES)}"
    )


def _normalize_option_name(name: str) -> str:
    """Return `name` spelled as a keyword: `--max-depth` becomes `max_depth`."""
    return name.lstrip("-").replace("-", "_")
