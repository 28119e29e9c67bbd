"""Comparison of scores within a tolerance. Of several tied scores, the first wins."""

from collections.abc import Callable, Iterable

REL_TOLERANCE = 1e-9  # far above rounding error, and far below any real difference
ABS_TOLERANCE = 1e-12  # the largest rounding error expected in a result that should be 0


def add_tolerance(score: float, abs_tolerance: float = ABS_TOLERANCE) -> float:
    """Return the value that another score must exceed to be higher than `score`, and not tied."""
    return score + abs(score) * REL_TOLERANCE + abs_tolerance


def are_tied(first: float, second: float, abs_tolerance: float = ABS_TOLERANCE) -> bool:
    """Return whether `first` and `second` differ by at most `abs_tolerance` plus rounding error."""
    return max(first, second) <= add_tolerance(min(first, second), abs_tolerance)


def argmax_first[Item](
    items: Iterable[Item],
    key: Callable[[Item], float],
    abs_tolerance: float = ABS_TOLERANCE,
    min_score: float = ABS_TOLERANCE,
) -> Item | None:
    """Return the first of `items` with the highest `key`, or None if none exceeds `min_score`.

    Scores within `abs_tolerance` of each other are tied.

    >>> argmax_first([0.1, 0.3, 0.1 + 0.2], float)
    0.3
    """
    best = None
    for item in items:
        score = key(item)
        if score > min_score:
            best = item
            min_score = add_tolerance(score, abs_tolerance)
    return best
