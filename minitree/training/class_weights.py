"""Class weights, applied as factors of the row weights."""

from collections.abc import Mapping, Sequence
from itertools import repeat

from minitree.data.attribute import Label
from minitree.data.dataset import EncodedDataset
from minitree.data.weights import round_for_exact_sums
from minitree.errors import ByInterface, MinitreeError
from minitree.training.class_codes import encode_class_keys

type ClassWeight = str | Mapping[Label, float]  # "balanced", or a weight for each class

MAX_TOTAL_WEIGHT = 1e30
MIN_WEIGHT_FRACTION = 1e-13  # of the total; a smaller row weight would be lost in rounding


def apply_class_weight(data: EncodedDataset, class_weight: ClassWeight | None) -> EncodedDataset:
    """Return `data` with its row weights scaled by `class_weight`, and rounded for exact sums."""
    if data.size > MAX_TOTAL_WEIGHT:
        raise MinitreeError(
            f"{data.name}: the weights add up to over {MAX_TOTAL_WEIGHT:g}; rescale them"
        )
    weights: Sequence[float] = data.weights or ()
    if class_weight is not None:
        weights = _compute_row_weights(data, class_weight)
    min_weight = MIN_WEIGHT_FRACTION * data.size
    weights = [weight if weight > min_weight else 0 for weight in weights]
    return data.replace(weights=round_for_exact_sums(weights, data.size))


def describe_class_weight(class_weight: ClassWeight | None) -> str | None:
    """Return the value that a model's settings record for `class_weight`."""
    if not class_weight:
        return None
    return "balanced" if class_weight == "balanced" else "given"


def _compute_row_weights(data: EncodedDataset, class_weight: ClassWeight) -> list[float]:
    """Return each row's weight times its `class_weight`, scaled to keep the total of `data`."""
    sizes = data.compute_class_sizes()
    if isinstance(class_weight, str):  # "balanced"
        factors = {j: 1 / n_j for j, n_j in sizes.items()}
    else:
        factors = dict.fromkeys(sizes, 1.0) | encode_class_keys(class_weight, data.target.attribute)
    max_factor = max(factors[j] for j in sizes) or 1
    total = sum(factors[j] / max_factor * n_j for j, n_j in sizes.items())
    if not total:
        raise MinitreeError(
            ByInterface(
                t"class_weight={class_weight!r} makes all weights zero; give some class a "
                t"positive weight",
                "--class-weight makes all weights zero; give some class more",
            )
        )
    scales = {j: factors[j] / max_factor * data.size / total for j in sizes}
    row_weights = data.weights or repeat(1)
    return [weight * scales.get(j, 0) for weight, j in zip(row_weights, data.target.cells)]
