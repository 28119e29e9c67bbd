"""The language that is active in the current context, and its catalog of messages."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

_LANGUAGE = ContextVar("language", default="en")


def get_language() -> str:
    """Return the code of the active language."""
    return _LANGUAGE.get()


@contextmanager
def use_language(language: str | None) -> Iterator[None]:
    """Activate `language` inside a `with` block. None keeps the active language."""
    with _LANGUAGE.set(language or get_language()):
        yield


def get_catalog() -> Mapping[str, str]:
    """Return the translations of the active language, by message key. English has none."""
    return load_catalog(get_language())


@cache
def load_catalog(language: str) -> Mapping[str, str]:
    """Return the entries of all the `.tsv` files in the directory of `language`."""
    if language == "en":
        return {}
    from importlib.resources import files  # English output does not load it

    catalog = {}
    for file in files("minitree.i18n").joinpath(language).iterdir():
        if not file.name.endswith(".tsv"):
            continue
        for line in file.read_text("utf-8").splitlines():
            key, tab, translation = line.partition("\t")
            if tab:
                catalog[key] = translation
    return catalog
