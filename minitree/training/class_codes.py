"""The class codes c_j: the numbers that the ANOVA criteria assign to the classes."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from minitree.data.attribute import UNSEEN, Attribute, Label
from minitree.data.dataset import EncodedDataset, rank_classes_by_size
from minitree.errors import (
    ByInterface,
    MinitreeError,
    Parameter,
    format_list,
    make_unknown_name_error,
)

MAX_DENOMINATOR = 10**5  # rounding to such a fraction removes the representation error of decimals
MAX_SCALED_CODE = 1e100  # keeps sums of squared codes finite


def compute_class_codes(
    class_codes: str | Mapping[Label, float] | None, data: EncodedDataset
) -> Sequence[float]:
    """Return c_j for each class of `data`, under the `class_codes` option."""
    target = data.target.attribute
    class_indices = range(len(target.values))
    match get_numbering_scheme(class_codes, target):
        case "size":
            return rank_classes_by_size(data)
        case "appearance" if target.ordered:
            appearance_order = dict.fromkeys(
                [*map(data.target.cells.__getitem__, data.rows), *class_indices]
            )
            return sorted(class_indices, key=list(appearance_order).__getitem__)
        case "labels":
            return _rescale_codes(
                {label: _parse_label(label, target) for label in target.values}, target
            )
    if isinstance(class_codes, Mapping) and class_codes:
        return _rescale_codes(class_codes, target)
    return list(class_indices)


def get_numbering_scheme(class_codes: str | Mapping[Label, float] | None, target: Attribute) -> str:
    """Return the name of the scheme that `class_codes` selects for `target`.

    By default, ordered classes such as bins keep their order, and others are numbered by size.
    """
    if isinstance(class_codes, str):
        return class_codes
    if class_codes:
        return "given"
    return "order" if target.ordered else "size"


def encode_class_keys(by_label: Mapping[Label, float], target: Attribute) -> dict[int, float]:
    """Return `by_label` with class indices of `target` as its keys.

    An unknown label is treated as a typo and raises MinitreeError, unless every class has a value.
    """
    labels = Attribute(target.name, target.values)
    by_index = {}
    unknown_labels = []
    for label, value in by_label.items():
        j = labels.encode(label)
        if j is None or j == UNSEEN:
            unknown_labels.append(label)
        else:
            by_index[int(j)] = value
    if unknown_labels and len(by_index) < len(target.values):
        raise make_unknown_name_error("class", unknown_labels[0], target.values)
    return by_index


def _parse_label(label: Label, target: Attribute) -> float:
    """Return the numeric value of `label`. Raise MinitreeError if it is not a number."""
    try:
        return target.parse_number(label)
    except MinitreeError:
        raise MinitreeError(
            ByInterface(
                t"class_codes='labels': the class {label!r} is not a number; pass a dict from "
                t"each label to a number",
                f"--class-codes labels: the class {label!r} is not a number; give LABEL=NUMBER,...",
            )
        ) from None


def _rescale_codes(label_codes: Mapping[Label, float], target: Attribute) -> list[float]:
    """Return `label_codes` shifted to start at 0, and scaled to a smallest difference of 1.

    In exact arithmetic, shifting or scaling the codes changes no tree. Normalizing them makes
    that true in floating point too.

    >>> _rescale_codes({"a": 100.02, "b": 100, "c": 100.01}, Attribute("y", ["a", "b", "c"]))
    [2, 0, 1]
    """
    from fractions import Fraction  # imported late, as most runs give no codes

    codes = encode_class_keys(label_codes, target)
    if uncoded_labels := [label for j, label in enumerate(target.values) if j not in codes]:
        raise MinitreeError(
            t"{Parameter('class_codes')} has no number for {format_list(uncoded_labels)}; "
            t"give every class one"
        )
    exact_codes = [Fraction(float(codes[j])) for j in sorted(codes)]
    min_difference = min((b - a for a, b in pairwise(sorted(set(exact_codes)))), default=1)
    min_code = min(exact_codes)
    scaled = [
        ((code - min_code) / min_difference).limit_denominator(MAX_DENOMINATOR)
        for code in exact_codes
    ]
    if max(scaled) > MAX_SCALED_CODE:
        raise MinitreeError(
            ByInterface(
                "class_codes: the largest difference between two codes is over 1e100 times the "
                "smallest",
                "--class-codes: the largest gap is over 1e100 times the smallest",
            )
        )
    return [int(code) if code == int(code) else float(code) for code in scaled]
