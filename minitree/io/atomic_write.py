"""Atomic file writes: a failure leaves the existing file unchanged."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TextIO

from minitree.errors import MinitreeError

type Path = str | os.PathLike[str]

WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
STDOUT_DESCRIPTOR = 1


@contextmanager
def open_atomically(path: Path) -> Iterator[TextIO]:
    """Yield a file that replaces `path` once it is complete. A stream is written to directly."""
    check_path_writable(path)
    open_for_writing = partial(
        open, mode="w", encoding="utf-8", errors="backslashreplace", newline=""
    )
    try:
        if is_stream(path):
            # Opening /dev/stdout again would truncate the file to which it is redirected.
            file_descriptor = get_file_descriptor(path)
            with open_for_writing(
                path if file_descriptor is None else os.dup(file_descriptor)
            ) as file:
                yield file
        else:
            with (
                _stage_replacement(os.path.realpath(path)) as temporary_path,
                open_for_writing(temporary_path) as file,
            ):
                yield file
                # Without this, a crash after the rename can leave an empty file at `path`.
                file.flush()
                os.fsync(file.fileno())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise MinitreeError(f"cannot write {path}: {error.strerror}; choose another path") from None


def check_path_writable(path: Path) -> None:
    """Raise if `path` is a directory, is in no existing directory, or is read-only.

    The mode is checked explicitly: a rename needs only the directory's permission, and root none.
    """
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise MinitreeError(f"cannot write {path}; give a file name in a folder that exists")
    is_existing_file = os.path.exists(path) and not is_stream(path)
    if is_existing_file and not (
        os.stat(path).st_mode & WRITE_PERMISSIONS and os.access(path, os.W_OK)
    ):
        raise MinitreeError(f"{path} is read-only; make it writable, or choose another name")


def is_stream(path: Path) -> bool:
    """Return whether `path` is a device, pipe or open descriptor, which cannot be replaced."""
    if get_file_descriptor(path) is not None:
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def get_file_descriptor(path: Path) -> int | None:
    """Return the file descriptor for a `path` such as `-`, /dev/stdout or /dev/fd/3, or None."""
    if path == "-":
        return STDOUT_DESCRIPTOR
    directory, name = os.path.split(path)
    if name.isdecimal() and os.path.realpath(directory) == os.path.realpath("/dev/fd"):
        return int(name)
    if os.path.islink(path) and os.path.exists(path):  # `exists` is false for a link cycle.
        return get_file_descriptor(os.path.join(directory, os.readlink(path)))
    return None


@contextmanager
def _stage_replacement(final_path: str) -> Iterator[str]:
    """Yield a temporary path, and rename it to `final_path` on success, keeping the file mode."""
    temporary_path = f"{final_path}.{os.urandom(4).hex()}.part"
    try:
        yield temporary_path
        if os.path.exists(final_path):
            os.chmod(temporary_path, stat.S_IMODE(os.stat(final_path).st_mode))
        os.replace(temporary_path, final_path)
    finally:
        with suppress(OSError):
            os.remove(temporary_path)
