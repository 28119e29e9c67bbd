"""Replacement of the command-line flags in messages by the names of the page's controls."""

import re
from typing import Any

from bridge.commands import get_parser

CONTROL_NAMES = {
    "--target": "Predict",
    "--regression": "a number",
    "--criterion": "Criterion",
    "--like": "Split and prune like",
    "--splits": "Splits",
    "--prune": "Pruning",
    "--max-depth": "Max depth",
    "--min-leaf": "Min leaf",
    "--encoding": "Encoding",
    "--test": "Test file",
    "--ensemble": "Grow",
}
FLAG_LIST_PATTERN = re.compile(r"(?<![\w'-])(--[a-z-]+)(?:, --[a-z-]+)*")
MESSAGE_KEY_SUFFIXES = ("error", "notes", "words", "why", "html")  # Their values may name flags.


def replace_flags_with_controls(value: Any, key: str = "") -> Any:
    """Return the JSON `value`, which is stored under `key`, with control names in its messages.

    The displayed commands are unchanged.
    """
    if isinstance(value, dict):
        return {
            name: item if name == "commands" else replace_flags_with_controls(item, name)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [replace_flags_with_controls(item, key) for item in value]
    if isinstance(value, str) and key.endswith(MESSAGE_KEY_SUFFIXES):
        return FLAG_LIST_PATTERN.sub(_format_control_name, value)
    return value


def _format_control_name(match: re.Match[str]) -> str:
    """Return the control for the flags in `match`. A list of flags names the Others field once."""
    flags = match[0]
    if flags in CONTROL_NAMES:
        return f"“{CONTROL_NAMES[flags]}”"
    if match[1] in get_parser()._option_string_actions:
        return f"“Others”: {flags}"
    return flags
