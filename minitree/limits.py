"""The maximum sizes of input, beyond which minitree would run out of time or memory."""

from minitree.errors import ErrorText, MinitreeError

LIMITS = {
    "bytes in a file": 2**31,
    "characters in a line": 2**24,
    "columns": 100_000,
    "cells": 200_000_000,
    "classes": 5_000,
    "bins": 10_000,
    "trees in an ensemble": 10_000,
    "fits in a cross-validation": 100_000,
}


def check_size_limit(limit_name: str, count: int, location: ErrorText, hint: ErrorText) -> None:
    """Raise `MinitreeError` if `count` exceeds `LIMITS[limit_name]`.

    The message starts with `location` and ends with `hint`, which says how to fix the input.
    """
    limit = LIMITS[limit_name]
    if count > limit:
        raise MinitreeError(t"{location}: over the limit of {limit:,} {limit_name}; {hint}")
