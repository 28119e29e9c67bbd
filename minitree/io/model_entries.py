"""Serialization of a model's attributes, nodes and splits. Each entry is validated on loading."""

import re
from math import isclose
from types import UnionType
from typing import Any

from minitree.core.multiway import Multiway
from minitree.core.node import ClassNode, Node
from minitree.core.regression_engine import MeanNode
from minitree.core.split import Split
from minitree.data.attribute import Attribute, is_finite
from minitree.data.datetime_parsing import UTC_OFFSET_PATTERN
from minitree.data.notation import DECIMAL_MARKS, NOTATION_KINDS, PLAIN_NOTATION, Notation
from minitree.splitters.listed import ListedSplit
from minitree.splitters.subset import Subset
from minitree.splitters.threshold import Threshold

MAX_CENTURY_START = 9900  # A later 100-year window would pass the calendar's last year, 9999.
SIZE_TOLERANCE = 1e-6  # Sums of fractional row weights have rounding errors.


def require_valid_entry(condition: object, location: str) -> None:
    """Raise a ValueError that names `location` unless `condition` is true."""
    if not condition:
        raise ValueError(f"bad {location}")


def validate_list(item_type: type | UnionType, items: Any, location: str) -> list[Any]:
    """Return a copy of `items`, which must be a list of `item_type`."""
    require_valid_entry(
        isinstance(items, list) and all(isinstance(item, item_type) for item in items), location
    )
    return list(items)


def serialize_attribute(attribute: Attribute) -> dict[str, Any]:
    """Return the JSON object for `attribute`, omitting default values."""
    entry: dict[str, Any] = {"name": attribute.name}
    if not attribute.numeric:
        entry["values"] = list(attribute.values)
    if attribute.ordered:
        entry["ordered"] = True
    if attribute.keep_plus_sign:
        entry["signed"] = True
    if attribute.bins:
        entry |= {"bins": list(attribute.bins), "edges": list(attribute.edges)}
    if attribute.notation != PLAIN_NOTATION:
        defaults = _serialize_notation(PLAIN_NOTATION)
        entry["notation"] = {
            key: value
            for key, value in _serialize_notation(attribute.notation).items()
            if value != defaults[key]
        }
    return entry | {"missing_words": list(attribute.missing_markers)}


def deserialize_attribute(entry: Any) -> Attribute:
    """Validate the JSON object `entry`, and return its attribute."""
    require_valid_entry(isinstance(entry["name"], str), "name")
    values = (
        validate_list(str | int | float, entry["values"], "values") if "values" in entry else None
    )
    require_valid_entry(values is None or len(set(values)) == len(values), "values")
    bins = validate_list(str, entry.get("bins", []), "bins")
    edges = entry.get("edges", [])
    require_valid_entry(all(map(is_finite, edges)) and edges == sorted(edges), "edges")
    require_valid_entry(len(bins) == len(edges) + 1 if bins else not edges, "bins")
    missing_tokens = validate_list(str, entry["missing_words"], "missing_words")
    ordered = entry.get("ordered", False)
    signed = entry.get("signed", False)
    require_valid_entry(isinstance(ordered, bool) and isinstance(signed, bool), "ordered")
    notation = _deserialize_notation(entry.get("notation", {}))
    require_valid_entry(
        notation.kind in NOTATION_KINDS and notation.decimal_mark in DECIMAL_MARKS, "notation"
    )
    require_valid_entry(
        re.fullmatch(UTC_OFFSET_PATTERN, notation.zone or "+00")
        and 0 < notation.century < MAX_CENTURY_START,
        "notation",
    )
    return Attribute(
        entry["name"],
        values,
        missing_tokens,
        bins,
        edges,
        ordered=ordered,
        notation=notation,
        keep_plus_sign=signed,
    )


def serialize_node(node: Node) -> dict[str, Any]:
    """Return the JSON object for `node`, which refers to its children by number."""
    entry: dict[str, Any] = {"number": node.number}
    if isinstance(node, MeanNode):
        entry |= {"size": node.size, "mean": node.mean, "squared_error": node.squared_error}
    else:
        entry["counts"] = list(map(list, node.counts.items()))
    if not node.split:
        return entry | {"stop": node.stop}
    children = [[branch, child.number] for branch, child in node.children.items()]
    return entry | {"split": _serialize_split(node.split), "children": children}


def deserialize_nodes(entries: Any, attributes: list[Attribute], target: Attribute) -> Node:
    """Build the tree in `entries`, and return its root.

    Parents precede their children, so reverse order builds each child before its parent.
    """
    parentless_nodes: dict[int, Node] = {}
    for entry in reversed(entries):
        location = f"node {entry['number']}"
        node = _deserialize_node(entry, target, location)
        node.number = entry["number"]
        node.stop = entry.get("stop", "")
        require_valid_entry(
            type(node.number) is int and node.number not in parentless_nodes, location
        )
        require_valid_entry(
            isinstance(node.stop, str) and is_finite(node.size) and node.size > 0, location
        )
        if "split" in entry:
            node.split = _deserialize_split(entry["split"], attributes, location)
            node.children = {
                branch: parentless_nodes.pop(child) for branch, child in entry["children"]
            }
            require_valid_entry(
                all(_is_valid_index(branch, node.split.branches) for branch in node.children),
                location,
            )
            children_size = sum(child.size for child in node.children.values())
            require_valid_entry(isclose(node.size, children_size, rel_tol=SIZE_TOLERANCE), location)
        parentless_nodes[node.number] = node
    require_valid_entry(len(parentless_nodes) == 1, "nodes")
    return parentless_nodes.popitem()[1]


def _is_valid_index(index: Any, length: int) -> bool:
    return type(index) is int and 0 <= index < length


def _serialize_notation(notation: Notation) -> dict[str, Any]:
    """Return every field of `notation` under its JSON key."""
    return {
        "kind": notation.kind,
        "mark": notation.decimal_mark,
        "pattern": notation.pattern,
        "grouped": notation.grouped,
        "unit": notation.unit,
        "zone": notation.zone,
        "century": notation.century,
    }


def _deserialize_notation(entry: Any) -> Notation:
    """Return the notation that `entry` describes. An absent key has its default value."""
    defaults = _serialize_notation(PLAIN_NOTATION)
    fields = defaults | entry
    if fields.keys() != defaults.keys():
        raise TypeError(f"unknown notation keys: {fields.keys() - defaults.keys()}")
    require_valid_entry(
        all(type(fields[key]) is type(defaults[key]) for key in defaults), "notation"
    )
    return Notation(
        kind=fields["kind"],
        decimal_mark=fields["mark"],
        pattern=fields["pattern"],
        grouped=fields["grouped"],
        unit=fields["unit"],
        zone=fields["zone"],
        century=fields["century"],
    )


def _serialize_split(split: Split) -> dict[str, Any]:
    """Return the JSON object for `split`. A custom split must be a `ListedSplit`."""
    fields: dict[str, Any]
    match split:
        case Multiway():
            kind = "multiway"
            fields = {}
        case Threshold():
            kind = "threshold"
            fields = {"threshold": split.threshold}
        case Subset():
            kind = "subset"
            fields = {"left": sorted(split.left), "right": sorted(split.right)}
        case ListedSplit():
            kind = "listed"
            fields = {
                "edges": split.edges,
                "ways": split.branch_indices,
                "names": split.branch_labels,
                "about": split.description,
            }
        case _:
            raise TypeError(f"split must be of a built-in type, got {split!r}")
    entry = {"kind": kind, "column": split.column, **fields, "branches": split.branches}
    if split.missing_branch is not None:
        entry["missing_branch"] = split.missing_branch
    return entry


def _deserialize_node(entry: Any, target: Attribute, location: str) -> Node:
    """Validate `entry`, and return its node without a split or children."""
    if target.numeric:
        statistics = entry["size"], entry["mean"], entry["squared_error"]
        require_valid_entry(
            all(map(is_finite, statistics)) and entry["squared_error"] >= 0, location
        )
        require_valid_entry(target.is_valid_number(entry["mean"]), location)
        return MeanNode(*statistics)
    counts = dict(entry["counts"])
    class_count = len(target.values)
    require_valid_entry(
        all(_is_valid_index(j, class_count) and is_finite(n) and n > 0 for j, n in counts.items()),
        location,
    )
    return ClassNode(counts)


def _deserialize_split(entry: Any, attributes: list[Attribute], location: str) -> Split:
    """Validate `entry` against `attributes`, and return its split."""
    fields = dict(entry)
    kind = fields.pop("kind")
    require_valid_entry(kind in ("multiway", "threshold", "subset", "listed"), location)
    column_index = fields.pop("column")
    require_valid_entry(_is_valid_index(column_index, len(attributes)), location)
    branch_count = fields.pop("branches")
    require_valid_entry(type(branch_count) is int, location)
    missing_branch = fields.pop("missing_branch", None)

    split: Multiway | Threshold | Subset | ListedSplit
    match kind, fields:
        case "multiway", {**unknown_fields}:
            split = Multiway(column_index, branch_count, missing_branch)
        case "threshold", {"threshold": threshold, **unknown_fields}:
            split = Threshold(column_index, threshold, branch_count, missing_branch)
        case "subset", {"left": left, "right": right, **unknown_fields}:
            split = Subset(column_index, left, right, branch_count, missing_branch)
        case "listed", {
            "edges": edges,
            "ways": branch_indices,
            "names": names,
            "about": summary,
            **unknown_fields,
        }:
            split = ListedSplit(
                column_index, edges, branch_indices, names, summary, branch_count, missing_branch
            )
        case _:
            raise TypeError(f"a {kind} split lacks a required key")
    if unknown_fields:
        raise TypeError(f"unknown split keys: {list(unknown_fields)}")

    validated_split, r = split.restore_split(attributes[column_index])
    valid_branch_counts = (r,) if missing_branch is None else (r, r + 1)
    require_valid_entry(
        r and missing_branch in (None, r) and branch_count in valid_branch_counts, location
    )
    return validated_split
