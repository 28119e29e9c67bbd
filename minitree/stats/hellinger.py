"""The Hellinger distance between two distributions."""

from collections.abc import Sequence
from math import sqrt

from minitree.errors import MinitreeError


def hellinger_distance(first: Sequence[float], second: Sequence[float]) -> float:
    """Return √Σ (√p_i − √q_i)², where p and q are the counts `first` and `second`, normalized.

    The range is 0 to √2; some books divide by √2. Our copy of the CCPDT paper names this distance
    (Algorithm 2, line 3) but gives no formula. Both scales break its ties in the same way.

    >>> hellinger_distance([1, 3], [10, 30]), hellinger_distance([5, 0], [0, 2]) == sqrt(2)
    (0.0, True)
    """
    if len(first) != len(second):
        raise MinitreeError(
            f"first and second must have the same length, got {len(first)} and {len(second)}"
        )
    n_p = sum(first)
    n_q = sum(second)
    return sqrt(sum((sqrt(p / n_p) - sqrt(q / n_q)) ** 2 for p, q in zip(first, second)))
