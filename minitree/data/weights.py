"""Row weights. Their meaning follows from how they were given, never from their values.

- Relative weights (`--weights`, `weights=`) count only by their ratios.
- Frequencies (`--counts`, ARFF weights, `sample_weight`) stand for repeated rows.
"""

from collections.abc import Sequence
from math import fsum, sumprod, ulp

SIGNIFICANT_DIGITS = 12  # fewer than a float has, so that the scale leaves no rounding error


def combine_weights(
    frequencies: Sequence[float] | None, relative_weights: Sequence[float]
) -> list[float]:
    """Return the row weights, scaled so that the rows of nonzero weight keep their total frequency.

    >>> combine_weights(None, [1000, 3000, 0])
    [0.5, 1.5, 0.0]
    >>> combine_weights([3, 1], [10, 50])
    [1.5, 2.5]
    """
    frequencies = frequencies or [1] * len(relative_weights)
    largest = max(relative_weights, default=0) or 1
    ratios = [weight / largest for weight in relative_weights]  # their sum cannot overflow
    row_count = fsum([frequency for frequency, ratio in zip(frequencies, ratios) if ratio])
    scale = row_count / (sumprod(frequencies, ratios) or 1)
    return [
        float(f"{frequency * ratio * scale:.{SIGNIFICANT_DIGITS}g}")
        for frequency, ratio in zip(frequencies, ratios)
    ]


def round_for_exact_sums(weights: Sequence[float], total: float) -> list[float]:
    """Round `weights` to multiples of the last bit of twice their `total`.

    Every sum of them is then exact, so it does not depend on the order of addition. Otherwise the
    rounding error in a sum could decide between splits that separate only very light rows.

    >>> a, b, c = round_for_exact_sums([0.1, 0.2, 0.3], total=0.6)
    >>> (a + b) + c == a + (b + c)
    True
    """
    unit = ulp(2 * total)
    return [round(weight / unit) * unit for weight in weights]


def scale_up_frequencies(frequencies: Sequence[float]) -> Sequence[float]:
    """Scale `frequencies` up to a mean of 1 if theirs is lower, as `min_leaf` counts rows.

    scikit-learn's AdaBoost, for one, passes a `sample_weight` that sums to 1.
    """
    if sum(frequencies) >= sum(frequency > 0 for frequency in frequencies):
        return frequencies
    return combine_weights(None, frequencies)
