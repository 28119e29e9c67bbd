"""Every message has one entry in the Chinese catalog, and every entry has a message."""

import ast
import re
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest

from minitree.i18n import message
from minitree.i18n.message import Separator

PACKAGE = Path(message.__file__).parents[1]
SOURCE_PATHS = [*PACKAGE.rglob("*.py"), *PACKAGE.parent.glob("docs/playground/bridge/*.py")]


def get_literal_key(argument):
    """Return the key of the AST node `argument`, or None if it is not a literal."""
    match argument:
        case ast.Constant(str(text)):
            return text
        case ast.TemplateStr(parts):
            return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
    return None


def iter_message_calls():
    """Yield the location and the key of each `Message(...)` in the source."""
    for path in SOURCE_PATHS:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Message":
                yield f"{path.name}:{node.lineno}", get_literal_key(node.args[0])


def find_catalog_problems():
    """Return the offending locations or keys, for each kind of problem."""
    calls = list(iter_message_calls())
    keys = {key for _, key in calls} | {separator.key for separator in Separator}
    entries = [
        line.split("\t")
        for path in sorted(PACKAGE.glob("i18n/zh/*.tsv"))
        for line in path.read_text("utf-8").splitlines()
        if "\t" in line
    ]
    entry_counts = Counter(key for key, _ in entries)
    return {
        "not a literal": [location for location, key in calls if key is None],
        "missing": [
            f"{location}: {key}"
            for location, key in calls
            if key and re.search("[A-Za-z]", key) and key not in entry_counts
        ],
        "unused": [key for key in entry_counts if key not in keys],
        "duplicated": [key for key, count in entry_counts.items() if count > 1],
        "wrong placeholders": [
            key
            for key, translation in entries
            if {field for _, field, _, _ in Formatter().parse(translation)} - {None}
            != set(map(str, range(key.count("{}"))))
        ],
        "not the textbooks' term": [key for key, translation in entries if "节点" in translation],
    }


PROBLEMS = find_catalog_problems()


@pytest.mark.parametrize("kind", PROBLEMS)
def test_catalog_has_no_problem(kind):
    assert PROBLEMS[kind] == []


if __name__ == "__main__":
    for kind, items in PROBLEMS.items():
        print(*(f"{kind}: {item}" for item in items), sep="\n")
