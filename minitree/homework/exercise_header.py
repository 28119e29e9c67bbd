"""The comment line that carries an exercise's student and method in its table and answer form.

The line is a list of tokens, with spaces, quotes and CSV delimiters percent-encoded:

>>> line = format_header(ExerciseHeader("01", ("--criterion", "id3", "--ordered", "size=S,L")))
>>> line
'# minitree exercise: student=01 --criterion id3 --ordered size=S%2CL'
>>> parse_header(f'"{line}",,').arguments
('--criterion', 'id3', '--ordered', 'size=S,L')
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote
from zlib import crc32

from minitree.io.files import EXERCISE_HEADER
from minitree.training.option import format_flag
from minitree.training.options import OPTIONS

_SWITCH_FLAGS = {
    format_flag(prefix + name)
    for name, option in OPTIONS.items()
    if not option.metavar
    for prefix in ("", "no_")
}
_COLUMN_FLAGS = {"--categorical", "--ordered"}
_METHOD_FLAGS = {"--criterion", "--like", "--ask", *map(format_flag, OPTIONS)}


@dataclass(frozen=True)
class ExerciseHeader:
    student: str
    arguments: tuple[str, ...]  # options of `minitree check`; empty if the method is unknown
    table_id: str = ""  # tells this exercise from the same student's other exercises


def compute_table_id(table_text: str) -> str:
    """Return a short checksum of an exercise's CSV `table_text`."""
    return f"{crc32(table_text.encode()):08x}"


def format_header(header: ExerciseHeader) -> str:
    """Return the line for `header`, without a line end, a seed or a file name."""
    tokens = [f"student={header.student}", *_filter_arguments(header.arguments)]
    if header.table_id:
        tokens.append(f"table={header.table_id}")
    return " ".join(["# minitree exercise:", *map(_encode_token, tokens)])


def parse_header(text: str) -> ExerciseHeader | None:
    """Return the header among the comment lines that start `text`, if there is one.

    `text` is untrusted, so the arguments are filtered as in `format_header`.
    """
    for line in text.removeprefix("\ufeff").splitlines():
        if match := EXERCISE_HEADER.match(line):
            student, *arguments = map(unquote, match[1].split())
            table_id = ""
            if arguments and re.fullmatch("table=[0-9a-f]{8}", arguments[-1]):
                table_id = arguments.pop().removeprefix("table=")
            student = student.removeprefix("student=")
            return ExerciseHeader(student, _filter_arguments(arguments), table_id)
        if line.strip() and not line.lstrip().startswith("#"):
            break
    return None


def _encode_token(token: str) -> str:
    return re.sub(r"[^\w.=+-]", lambda match: quote(match[0], safe=""), token)


def _filter_arguments(arguments: Iterable[str]) -> tuple[str, ...]:
    """Return `arguments` without `--seed` and `--validation`.

    The result is empty if they name a Python file, or hold anything but method and column options.
    """
    allowed: list[str] = []
    tokens = iter(arguments)
    for name in tokens:
        if name in _SWITCH_FLAGS:
            allowed.append(name)
            continue
        value = next(tokens, None)
        if value is None or name not in _METHOD_FLAGS | _COLUMN_FLAGS:
            return ()
        if name in _METHOD_FLAGS and ".py" in value.lower():
            return ()
        if name not in ("--seed", "--validation"):
            allowed += name, value
    return tuple(allowed)
