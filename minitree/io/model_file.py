"""Saved models: versioned JSON, with data and no code. See docs/reference/model-format.md."""

import json
import os
from collections.abc import Callable
from typing import Any

from minitree.core.node import iter_preorder
from minitree.data.attribute import is_finite
from minitree.data.notation import ANY_SYMBOL
from minitree.errors import ByInterface, MinitreeError
from minitree.io.atomic_write import open_atomically
from minitree.io.model_entries import (
    deserialize_attribute,
    deserialize_nodes,
    require_valid_entry,
    serialize_attribute,
    serialize_node,
    validate_list,
)
from minitree.limits import check_size_limit
from minitree.training.model import Model
from minitree.training.options import ENSEMBLES, OPTIONS
from minitree.training.tree import FittedTree

FORMAT = "minitree"
VERSION = 3
_SAVE_HINT = ByInterface("make one with the save method of a model", "make one with --save")


def save_model(tree: Model, path: str | os.PathLike[str]) -> None:
    """Write the model `tree` to `path` atomically."""
    with open_atomically(path) as file:
        file.write(format_model_json(serialize_model(tree)))


def format_model_json(model: dict[str, Any], ensure_ascii: bool = False) -> str:
    """Return `model` as JSON with one line per attribute and node, for readers and for `diff`."""
    encode_json = json.JSONEncoder(ensure_ascii=ensure_ascii).encode

    def format_value(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n  " + ",\n  ".join(map(encode_json, value)) + "\n ]"
        return encode_json(value)

    return (
        "{\n"
        + ",\n".join(f" {encode_json(key)}: {format_value(value)}" for key, value in model.items())
        + "\n}\n"
    )


def load_model(path: str | os.PathLike[str]) -> Any:
    """Return the tree or ensemble that `save_model` or `--save` wrote to `path`."""
    try:
        check_size_limit("bytes in a file", os.path.getsize(path), str(path), "is it a model?")
        with open(path, encoding="utf-8-sig") as file:
            model = json.load(file)
    except OSError as error:
        raise MinitreeError(f"cannot read {path}: {error.strerror}; check the path") from None
    except MinitreeError:
        raise
    except (ValueError, RecursionError) as error:
        problem = f"not valid JSON at line {getattr(error, 'lineno', 1)}"
        raise MinitreeError(t"{path} is damaged or not a model ({problem}); {_SAVE_HINT}") from None
    return deserialize_model(model, str(path))


def serialize_model(tree: Any) -> dict[str, Any]:
    """Return the JSON document for `tree`, which may also be an ensemble."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "settings": tree.settings,
        "notes": list(tree.notes),
        "header": list(tree.header),
        "target": serialize_attribute(tree.target),
        "attributes": list(map(serialize_attribute, tree.attributes)),
        "nodes": [serialize_node(node) for node, _ in iter_preorder(tree.root)],
    }
    if not isinstance(tree, FittedTree):
        document["rounds"] = list(map(_serialize_round, tree.rounds))
    return document


def deserialize_model(model: Any, name: str = "the model") -> Model:
    """Migrate and validate the JSON document `model`, and return its tree or ensemble."""
    if not isinstance(model, dict) or model.get("format") != FORMAT:
        raise MinitreeError(t"{name} is not a minitree model; {_SAVE_HINT}")
    if isinstance(version := model.get("version"), int) and version > VERSION:
        raise MinitreeError(
            f"{name} has format version {version}, newer than the {VERSION} that this minitree "
            "reads; upgrade minitree"
        )
    try:
        require_valid_entry(type(version) is int and version > 0, "version")
        for migrate in (_migrate_version_1, _migrate_version_2)[model["version"] - 1 :]:
            model = migrate(model)
        target = deserialize_attribute(model["target"])
        attributes = list(map(deserialize_attribute, model["attributes"]))
        root = deserialize_nodes(model["nodes"], attributes, target)
        header = validate_list(str, model["header"], "header")
        settings = _validate_settings(model["settings"], len(target.values))
        parts = (
            root,
            attributes,
            target,
            header,
            settings,
            validate_list(str, model["notes"], "notes"),
        )
        if "ensemble" in settings:
            return _deserialize_ensemble(parts, model["rounds"])
        return FittedTree(*parts)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise MinitreeError(f"{name} is damaged ({problem:.80}); save the model again") from None


def migrate_version_1_column(entry: dict[str, Any]) -> dict[str, Any]:
    """Convert the column `entry` from format version 1 to version 2.

    Version 1 distinguished +1 from 1, and did not record whether numbers had a percent sign.
    """
    if "bins" in entry:  # a class's bins were in order of appearance
        sorted_values = [name for name in entry["bins"] if name in entry["values"]]
        entry = entry | {"ordered": entry["values"] == sorted_values}
    elif "values" in entry:
        return entry | {"signed": True}
    return entry | {"notation": {"kind": "either"}}


def migrate_version_2_column(entry: dict[str, Any]) -> dict[str, Any]:
    """Convert the column `entry` from format version 2 to version 3.

    Version 2 stored percentages as a notation kind, and its dates were in UTC.
    """
    notation = entry.get("notation", {})
    changes = {
        "percent": {"kind": "number", "unit": "%"},
        "either": {"kind": "number", "unit": ANY_SYMBOL},
        "date": {"zone": "+00:00"},
    }
    return entry | {"notation": notation | changes.get(notation.get("kind"), {})}


def _serialize_round(member: Any) -> dict[str, Any]:
    """Return the JSON object for the ensemble round `member`."""
    entry = {
        "say": member.say,
        "error": member.error,
        "steps": list(member.steps.items()) if member.steps else member.steps,
    }
    nodes = [serialize_node(node) for node, _ in iter_preorder(member.tree.root)]
    return entry | {"settings": member.tree.settings, "nodes": nodes}


def _deserialize_ensemble(parts: Any, entries: Any) -> Model:
    """Return the ensemble with the constructor arguments `parts` and the rounds in `entries`."""
    from minitree.ensembles.boosting import (
        create_residual_attribute,  # A single tree does not need these.
    )
    from minitree.ensembles.ensemble import FittedEnsemble
    from minitree.ensembles.members import FittedRound

    model = FittedEnsemble(*parts)
    name = model.settings["ensemble"]
    class_count = len(model.root.counts)
    require_valid_entry(
        name in ENSEMBLES and (name != "boosting" or class_count in (0, 2)), "ensemble"
    )
    require_valid_entry(entries and (name != "adaboost" or class_count), "rounds")
    target = create_residual_attribute(model.target) if name == "boosting" else model.target
    rounds = []
    for entry in entries:
        root = deserialize_nodes(entry["nodes"], list(model.attributes), target)
        settings = _validate_settings(entry["settings"], len(target.values))
        tree = FittedTree(root, model.attributes, target, model.header, settings, ())
        steps = dict(entry["steps"]) if name == "boosting" and class_count else None
        step_sizes = (
            [steps[node.number] for node, _ in iter_preorder(root)] if steps is not None else []
        )
        require_valid_entry(
            all(map(is_finite, [entry["say"], entry["error"] or 0, *step_sizes])), "rounds"
        )
        require_valid_entry(entry["say"] > 0, "say")
        rounds.append(FittedRound(tree, entry["say"], entry["error"], steps))
    model.rounds = tuple(rounds)
    return model


def _validate_settings(settings: Any, class_count: int) -> dict[str, Any]:
    """Return a validated copy of `settings` for a target with `class_count` classes."""
    text_keys = "criterion", "title", "prune", "missing", "splits", "thresholds"
    validate_list(str, [settings[key] for key in text_keys], "settings")
    require_valid_entry(isinstance(settings.get("parameters", {}), dict), "parameters")
    require_valid_entry(
        isinstance(settings["smoothing"], bool) and is_finite(settings["min_leaf"]), "settings"
    )
    numeric_keys = [name for name, option in OPTIONS.items() if option.parse in (int, float)]
    require_valid_entry(all(is_finite(settings.get(name, 0)) for name in numeric_keys), "settings")
    codes = settings.get("class_codes", [0] * class_count)
    require_valid_entry(len(codes) == class_count and all(map(is_finite, codes)), "class_codes")
    return dict(settings)


def _migrate_version_1(model: Any) -> dict[str, Any]:
    """Convert `model` from format version 1 to version 2, preserving its predictions."""
    settings = dict(model["settings"], splits="multiway")
    settings["thresholds"] = "c45" if settings["criterion"] == "c45" else "midpoint"
    if "class_codes" in settings:
        is_default_order = settings["class_codes"] == list(range(len(settings["class_codes"])))
        settings["class_numbering"] = "appearance" if is_default_order else "given"
    nodes = list(map(_add_split_kind, model["nodes"]))
    return _migrate_columns(model, migrate_version_1_column) | {
        "settings": settings,
        "nodes": nodes,
    }


def _migrate_version_2(model: Any) -> dict[str, Any]:
    """Convert `model` from format version 2 to version 3, preserving its predictions."""
    return _migrate_columns(model, migrate_version_2_column)


def _migrate_columns(model: Any, migrate: Callable[[Any], Any]) -> dict[str, Any]:
    """Return `model` with `migrate` applied to its target and each attribute."""
    attributes = list(map(migrate, model["attributes"]))
    return {**model, "target": migrate(model["target"]), "attributes": attributes}


def _add_split_kind(node: Any) -> Any:
    """Return the version 1 `node` with an explicit kind in its split."""
    if "split" not in node:
        return node
    kind = "threshold" if "threshold" in node["split"] else "multiway"
    return {**node, "split": {"kind": kind, **node["split"]}}
