"""Encoding of raw columns as categorical columns."""

from collections.abc import Sequence
from typing import Any

from minitree.data.attribute import (
    UNSEEN,
    Attribute,
    Label,
    group_by_normalized_text,
    normalize_text,
)
from minitree.data.dataset import Column
from minitree.data.notation import PLAIN_NOTATION, Notation
from minitree.errors import ErrorText, MinitreeError, Parameter, format_list
from minitree.i18n.message import Message
from minitree.io.raw_columns import RawColumn

MAX_CODE_LENGTH = 2  # Codes this short, such as the genotypes AA and Aa, may differ only in case.
SHORT_BOOLEAN_TOKENS = ("no", "y", "n")  # These are as short as codes, but case-insensitive.


def encode_categories(
    raw: RawColumn,
    labels: dict[Any, Label],
    order: Sequence[Label] | None = None,
    notation: Notation = PLAIN_NOTATION,
) -> Column:
    """Encode `raw`, whose values `labels` maps to categories.

    The categories follow `order`, or else their first appearance.
    """
    values = list(dict.fromkeys(labels.values()))
    scale = list(order or ())
    if scale:
        scale_attribute = Attribute(raw.name, scale, ())
        scale_indices = _find_category_indices(raw, scale_attribute, Parameter("ordered"))
        ranks = {labels[cell]: index for cell, index in scale_indices.items()}
        values.sort(key=ranks.__getitem__)
        for value, rank in ranks.items():
            scale[rank] = value  # The spelling in the rows takes precedence.
    attribute = Attribute(
        raw.name, values, raw.missing_tokens, ordered=bool(scale), notation=notation, scale=scale
    )
    indices = {value: index for index, value in enumerate(values)}
    return Column(
        attribute, raw.map_cells({cell: indices[label] for cell, label in labels.items()})
    )


def encode_declared_categories(raw: RawColumn, values: Sequence[str]) -> Column:
    """Encode `raw` with the `values` that its header declares."""
    attribute = Attribute(raw.name, values, raw.missing_tokens, declared=True)
    return Column(attribute, raw.map_cells(_find_category_indices(raw, attribute, "declared")))


def merge_spellings(raw: RawColumn, notes: list[str]) -> dict[Any, Label]:
    """Map each text in `raw` to its canonical spelling, and report the merges in `notes`.

    `Yes`, `yes` and `yes.` map to the most frequent of them, and `1` and `1.0` to the shortest.
    Short codes stay distinct.
    """
    labels: dict[Any, Label] = {text: text for text in raw.texts}
    merged_groups = []
    distinct_groups = []
    for group in group_by_normalized_text(raw.texts).values():
        if len(group) == 1:
            continue
        key = normalize_text(group[0])
        description = " / ".join(map(repr, group))
        if group[0] in raw.numeric_values:
            equal_texts = [text for text in group if not text.endswith(".000")]  # 1.000 may be 1000
            labels.update(dict.fromkeys(equal_texts, min(group, key=len)))
        elif len(key) > MAX_CODE_LENGTH or key in SHORT_BOOLEAN_TOKENS or not key.isalpha():
            labels.update(dict.fromkeys(group, max(group, key=raw.value_counts.__getitem__)))
            merged_groups.append(description)
        else:
            distinct_groups.append(description)
    if merged_groups:
        notes.append(
            Message(
                t"In {raw.name}, "
                t"spellings that differ only in case or form ({format_list(merged_groups)}) "
                t"were read as one value; --categorical '{raw.name}' keeps them apart."
            )
        )
    if distinct_groups:
        notes.append(
            Message(
                t"In {raw.name}, spellings that differ only in case or form "
                t"({format_list(distinct_groups)}) were kept apart; if they mean the same, "
                t"spell them the same."
            )
        )
    return labels


def _find_category_indices(
    raw: RawColumn, attribute: Attribute, origin: ErrorText
) -> dict[Any, Any]:
    """Map each value of `raw` to its index in `attribute`, whose values come from `origin`."""
    indices = {cell: attribute.encode(cell) for cell in raw.values}
    for cell, index in indices.items():
        if index in (UNSEEN, None):
            raise MinitreeError(
                t"{raw.locate_cell(cell)}: {cell!r:.60} is not among the {origin} values "
                t"({format_list(attribute.values)}); correct it or add it to them"
            )
    return indices
