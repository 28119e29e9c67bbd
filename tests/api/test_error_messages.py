"""An error names a parameter to a Python caller, and a flag on the command line."""

import ast
import re

import pytest
from support import ROOT

import minitree
from minitree import MinitreeError

FLAG_PATTERN = r"(?<![\w-])--[a-z]"
ERROR_FACTORIES = {"MinitreeError", "make_unknown_name_error", "check_size_limit"}
COMMAND_LINE_MODULES = {"grade_sheet.py", "roster.py"}  # no public function reaches them
IRIS = minitree.read("iris")


def iter_python_text(node):
    """Yield the string literals under `node`, except those that only the command line shows."""
    name = getattr(getattr(node, "func", None), "id", None)
    if name == "Parameter":
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in node.args[:1] if name == "ByInterface" else ast.iter_child_nodes(node):
        yield from iter_python_text(child)


def test_no_library_error_has_a_literal_flag():
    locations = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "minitree").rglob("*.py")
        if path.parent.name != "cli" and path.name not in COMMAND_LINE_MODULES
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in ERROR_FACTORIES
        if any(re.search(FLAG_PATTERN, text) for text in iter_python_text(node))
    ]
    assert locations == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: minitree.cross_validate(IRIS, folds=1), "folds"),
        (lambda: minitree.holdout(IRIS, 2), "share"),
        (lambda: minitree.fit(IRIS, max_depth=-1), "max_depth"),
        (lambda: minitree.fit(IRIS, cp=0.1, max_leaves=2), "max_leaves"),
        (lambda: minitree.fit(IRIS, jobs=0), "jobs"),
        (lambda: minitree.fit(IRIS, "forest"), "ensemble"),
        (lambda: minitree.fit(IRIS, ensemble="boosting"), "ensemble"),
        (lambda: minitree.fit(IRIS, ensemble="adaboost", alpha=9), "alpha"),
        (lambda: minitree.fit(IRIS, force={99: "leaf"}), "force"),
        (lambda: minitree.fit(IRIS).predict({"petal_width": "wide"}), "petal_width"),
        (lambda: minitree.read("iris", ignore="species", target="species"), "ignore"),
        (lambda: minitree.read("iris", encoding="nonesuch"), "encoding"),
        (lambda: minitree.check(IRIS, "setosa", "id3", max_features=2), "max_features"),
    ],
)
def test_error_names_the_parameter_and_no_flag(call, expected):
    with pytest.raises(MinitreeError, match=expected) as error:
        call()
    assert not re.search(FLAG_PATTERN, str(error.value))


def test_command_line_names_the_flag(cli):
    assert "--cv must be" in cli("iris", "--cv", 1).error
