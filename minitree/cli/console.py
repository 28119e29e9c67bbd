"""The output of a command: standard streams, output files, notices and the progress line."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from stat import S_ISREG
from time import monotonic
from typing import TextIO

from minitree.document.characters import escape_control_characters
from minitree.errors import MinitreeError, format_list
from minitree.io.atomic_write import (
    check_path_writable,
    get_file_descriptor,
    is_stream,
    open_atomically,
)
from minitree.render.formats import EXTENSIONS

_STDIN_DESCRIPTOR = 0
_STDOUT_DESCRIPTOR = 1
_PROGRESS_DELAY_SECONDS = 1
_PROGRESS_INTERVAL_SECONDS = 0.25


def replace_closed_streams() -> None:
    """Open the null device for each closed standard stream, so that no file gets its descriptor.

    Standard output is opened read-only, so that writing to it still fails.
    """
    for name, access in ("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY):
        if getattr(sys, name) is None:
            file_descriptor = os.open(os.devnull, access)
            os.set_inheritable(file_descriptor, True)
            setattr(sys, name, os.fdopen(file_descriptor, "r" if name == "stdin" else "w"))


def discard_stream(stream: TextIO) -> None:
    """Redirect a failed `stream` to the null device, so that flushing it at exit succeeds."""
    with open(os.devnull, "wb") as null_device:
        os.dup2(null_device.fileno(), stream.fileno())


def print_notices(*lines: str) -> None:
    """Print `lines` to standard error. A write error does not stop the command."""
    try:
        for line in lines:
            print(escape_control_characters(line), file=sys.stderr)
    except OSError:
        discard_stream(sys.stderr)


def resolve_output_format(
    requested_format: str | None, path: str | None, formats: Sequence[str]
) -> str:
    """Return `requested_format`, or the one of `formats` that matches the extension of `path`.

    The default is "text" if there is no `path`, or if it is a stream without an extension.
    """
    if requested_format:
        return requested_format
    extension = os.path.splitext(path or "")[1].lower()
    if not path or (is_stream(path) and not extension):
        return "text"
    format_by_extension = {suffix: name for name in formats for suffix in EXTENSIONS[name]}
    if extension not in format_by_extension:
        raise MinitreeError(
            f"--output {path}: end it in one of {format_list(format_by_extension, 12)}, "
            "or add --format"
        )
    return format_by_extension[extension]


def configure_streams() -> None:
    """Make standard output and standard error write UTF-8, whatever the locale."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def open_output(path: str | None) -> Iterator[TextIO]:
    """Yield a file that atomically replaces `path`, or standard output if `path` is None."""
    if path:
        with open_atomically(path) as file:
            yield file
    else:
        yield sys.stdout


def validate_output_paths(
    output_path: str | None, input_paths: Sequence[str | None], model_path: str | None = None
) -> None:
    """Raise MinitreeError if `output_path` or `model_path` is unwritable or already in use.

    A path is in use if it names the same file as the other, or as one of `input_paths`.
    """
    if "-" in input_paths and sys.__stdin__ is None:
        raise MinitreeError("standard input is closed; give a file's name in place of -")
    if (
        model_path
        and get_file_descriptor(model_path)
        == get_file_descriptor(output_path or "-")
        == _STDOUT_DESCRIPTOR
    ):
        raise MinitreeError(
            "--save would mix the model with the report on standard output; "
            "add --output FILE for the report"
        )
    used_ids = [
        _get_file_id(_STDIN_DESCRIPTOR if path == "-" else path) for path in input_paths if path
    ]
    for path in filter(None, [output_path, model_path]):
        check_path_writable(path)
        file_id = _get_file_id(_STDOUT_DESCRIPTOR if path == "-" else path)
        if file_id and file_id in used_ids:
            raise MinitreeError(
                f"writing {path} would overwrite a file that this command uses; choose another name"
            )
        used_ids.append(file_id)


class ProgressLine:
    """A context manager that shows `message` on the terminal once the block has run a second."""

    def __init__(self, message: str = "Reading", enabled: bool = True) -> None:
        self.message = message
        self._is_visible = enabled and sys.stderr.isatty()

    def report_fits(self, completed_count: int, total_count: int) -> None:
        """Show that `completed_count` of `total_count` cross-validation fits are complete."""
        self.message = f"Cross-validating: {completed_count:,} of {total_count:,} fits"

    def report_trees(self, completed_count: int, total_count: int) -> None:
        """Show that `completed_count` of the ensemble's `total_count` trees are complete."""
        self.message = f"Growing: {completed_count:,} of {total_count:,} trees"

    def __enter__(self) -> ProgressLine:
        if self._is_visible:
            from threading import Event, Thread

            self._stop_event = Event()
            self._thread = Thread(target=self._redraw_until_stopped, daemon=True)
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._is_visible:
            self._stop_event.set()
            self._thread.join()

    def _redraw_until_stopped(self) -> None:
        """Redraw the message and the elapsed time periodically, and erase them at the end."""
        from shutil import get_terminal_size

        start_time = monotonic()
        line = ""
        timeout: float = _PROGRESS_DELAY_SECONDS
        while not self._stop_event.wait(timeout):
            timeout = _PROGRESS_INTERVAL_SECONDS
            line = f"{self.message} ({monotonic() - start_time:.0f} s)".ljust(len(line))
            line = line[: get_terminal_size().columns - 1]  # a wrapped line cannot be overwritten
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def _get_file_id(path: str | int) -> tuple[int, int] | str | None:
    """Return a value that is equal for all names of the file at `path`.

    The value is None for a terminal or a pipe, which has no content to overwrite.
    """
    try:
        file_status = os.stat(path)
    except OSError, ValueError:
        return os.path.realpath(str(path))
    return (file_status.st_dev, file_status.st_ino) if S_ISREG(file_status.st_mode) else None
