"""The files in the worker's working directory, and a cache of the results computed from them."""

import os
import re
from collections.abc import Callable, Hashable
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import cast

MAX_CACHED_RESULTS = 24
MAX_FILE_NAME_LENGTH = 60

file_contents: dict[str, bytes] = {}  # The bytes of each written file, by file name.
cached_results: dict[Hashable, object] = {}  # The least recently used result is first.


def get_or_compute[Result](key: Hashable, compute: Callable[[], Result]) -> Result:
    """Return the cached result for `key`, calling `compute` if there is none."""
    result = cast(Result, cached_results.pop(key)) if key in cached_results else compute()
    cached_results[key] = result
    if len(cached_results) > MAX_CACHED_RESULTS:
        del cached_results[next(iter(cached_results))]
    return result


def write_file(file_name: str, content: bytes) -> None:
    """Write `content` to `file_name` and clear the cache, unless the file is unchanged."""
    if file_contents.get(file_name) != content:
        Path(file_name).write_bytes(content)
        file_contents[file_name] = content
        cached_results.clear()


def sanitize_file_name(file_name: str) -> str:
    """Return a form of `file_name` that cannot be an option, a subcommand, a sample or a module."""
    base_name = re.sub(r"[\0-\x1f\ud800-\udfff]", "", os.path.basename(file_name))
    base_name = base_name[-MAX_FILE_NAME_LENGTH:].lstrip("-")
    is_module = base_name.lower().endswith(tuple(all_suffixes()))
    has_extension = bool(os.path.splitext(base_name)[1])
    if is_module or not has_extension:
        return f"{base_name}.csv"
    return base_name


def add_stem_suffix(file_name: str, suffix: str) -> str:
    """Return `file_name` with `-suffix` before its extension, in place of any `-edited`."""
    stem, extension = os.path.splitext(file_name)
    return f"{stem.removesuffix('-edited')}-{suffix}{extension or '.csv'}"
