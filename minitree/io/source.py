"""Reading of text lines from a path, a sample's name, an open file or standard input."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from minitree.errors import ErrorText, MinitreeError, Parameter, make_unknown_name_error
from minitree.limits import LIMITS, check_size_limit

type Source = str | os.PathLike[str] | IO[Any]

SAMPLES = ("contact-lenses", "iris", "play-tennis", "play-tennis-numeric")
MIN_SAMPLE_SIMILARITY = 0.8  # Only a near match suggests that a sample's name was intended.
SPREADSHEET_EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


class FileDescription(NamedTuple):
    """The expected content and format of a file, for the advice in error messages."""

    content: str
    format: str
    option: ErrorText  # The parameter that sets the file's encoding.

    def make_decoding_error(self, name: str, encoding: str | None) -> MinitreeError:
        """Return the error for the file `name`, which `encoding` cannot decode."""
        fix = f"save the {self.content} as {self.format}"
        if name.lower().endswith(SPREADSHEET_EXTENSIONS):
            return MinitreeError(f"{name} is a spreadsheet, not text; {fix}")
        return MinitreeError(
            t"{name} is not {encoding or 'UTF-8'} text; name its encoding with {self.option}, "
            t"such as gbk, cp1252 or utf-16, or {fix} in UTF-8"
        )


TABLE_FILE = FileDescription("table", "CSV", Parameter("encoding"))


def get_source_name(source: Source) -> str:
    """Return the name of `source` for messages, or raise if it is not a path or a file."""
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    if not hasattr(source, "readline"):
        raise MinitreeError(
            f"cannot read a {type(source).__name__}; give a path, or use from_columns"
        )
    return str(getattr(source, "name", "the text"))


def read_lines(
    source: Source, encoding: str | None, description: FileDescription = TABLE_FILE
) -> Iterator[str]:
    """Yield the lines of `source` with their line ends. `encoding` defaults to UTF-8."""
    name = get_source_name(source)
    max_length = LIMITS["characters in a line"]
    try:
        with _open_text(source, name, encoding) as file:
            for line_number, line in enumerate(iter(lambda: file.readline(max_length + 1), ""), 1):
                if len(line) > max_length:
                    where = f"{name}, line {line_number}"
                    fix = "put each row on its own line"
                    check_size_limit("characters in a line", len(line), where, fix)
                yield line
    except UnicodeError:
        raise description.make_decoding_error(name, encoding) from None
    except LookupError:
        raise make_unknown_name_error(
            description.option, encoding, ["utf-8", "utf-16", "gbk", "cp1252"]
        ) from None
    except OSError as error:
        raise MinitreeError(f"cannot read {name}: {error.strerror}; check the path") from None


def _open_text(source: Source, name: str, encoding: str | None) -> IO[str]:
    """Open `source` for reading in `encoding`, skipping a UTF-8 byte order mark."""
    if not encoding or codecs.lookup(encoding).name == "utf-8":
        encoding = "utf-8-sig"
    if isinstance(source, str | os.PathLike):
        is_stdin = source == "-"
        file = sys.stdin.fileno() if is_stdin else _resolve_path(name)
        return open(file, encoding=encoding, newline="", closefd=not is_stdin)
    content = source.read()  # Copy the content, since the caller's file must stay open.
    check_size_limit("bytes in a file", len(content), name, "use a sample of its rows")
    if isinstance(content, str):
        return _open_text(io.BytesIO(content.encode()), name, None)
    return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")


def _resolve_path(name: str) -> str:
    """Return the path of the file or sample `name`, which must exist and be within the limit."""
    path = name
    if name in SAMPLES and not os.path.isfile(name):
        path = os.path.join(os.path.dirname(__file__), os.pardir, "samples", f"{name}.csv")
    if not os.path.exists(path):
        raise _make_not_found_error(path)
    check_size_limit("bytes in a file", os.path.getsize(path), name, "use a sample of its rows")
    return path


def _make_not_found_error(path: str) -> MinitreeError:
    """Return the error for the nonexistent `path`, suggesting a similar file or sample."""
    from difflib import get_close_matches

    directory, name = os.path.split(path)
    sibling_names = os.listdir(directory or ".") if os.path.isdir(directory or ".") else []
    suggestions = get_close_matches(
        os.path.splitext(path)[0], SAMPLES, cutoff=MIN_SAMPLE_SIMILARITY
    )
    suggestions += [
        os.path.join(directory, sibling) for sibling in get_close_matches(name, sibling_names)
    ]
    default_hint = f"check the path, or try one of {', '.join(SAMPLES)}"
    hint = f"did you mean {suggestions[0]!r}?" if suggestions else default_hint
    return MinitreeError(f"no such file: {path}; {hint}")
