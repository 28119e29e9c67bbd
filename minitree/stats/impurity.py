"""Impurity measures of class counts."""

from collections.abc import Sequence
from math import log2


def entropy(counts: Sequence[float]) -> float:
    """Return the entropy H = −Σ p·log₂ p of `counts`, in bits.

    In the contribution-factor paper, this is equation (1) for a node and (2) for a branch.

    >>> round(entropy([9, 5]), 3)
    0.94
    """
    n = sum(counts)
    bits = 0.0
    for count in counts:
        if count:
            p = count / n
            bits -= p * log2(p)
    return bits


def gini(counts: Sequence[float]) -> float:
    """Return the Gini index G = 1 − Σ p² of `counts`.

    It is the probability that two rows drawn with replacement have different classes.

    >>> gini([1, 3])
    0.375
    """
    return 1 - sum([count * count for count in counts]) / sum(counts) ** 2
