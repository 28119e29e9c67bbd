"""Each package imports only from the layers before it, in functions and type annotations too."""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import minitree

PACKAGE = Path(minitree.__file__).parent
LAYERS = [
    "i18n", "errors", "limits", "stats", "document", "data", "core", "criteria", "splitters",
    "pruning", "fast", "training", "ensembles", "evaluation", "io", "explain", "render",
    "homework", "api", "estimator", "formats", "__init__", "cli", "__main__",
]  # fmt: skip


def find_module(dotted_name):
    """Return the file that defines `dotted_name`: `core/node` for `minitree.core.node.Node`."""
    parts = dotted_name.split(".")[1:]
    while True:
        for path in Path(*parts, "__init__"), Path(*parts or ["__init__"]):
            if (PACKAGE / f"{path}.py").is_file():
                return path.as_posix()
        parts.pop()


def iter_imported_names(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


IMPORTED_NAMES = {
    path.relative_to(PACKAGE).with_suffix("").as_posix(): set(iter_imported_names(path))
    for path in PACKAGE.rglob("*.py")
}
IMPORT_GRAPH = {
    module: {find_module(name) for name in names if name.split(".")[0] == "minitree"}
    for module, names in IMPORTED_NAMES.items()
}


def get_layer(module):
    return module.split("/")[0]


def test_no_import_points_to_a_later_layer():
    upward_imports = [
        f"{module} imports {dependency}"
        for module, dependencies in IMPORT_GRAPH.items()
        for dependency in dependencies
        if LAYERS.index(get_layer(dependency)) > LAYERS.index(get_layer(module))
    ]
    assert upward_imports == []


def test_there_is_no_import_cycle():
    assert set(TopologicalSorter(IMPORT_GRAPH).static_order()) == set(IMPORT_GRAPH)


def test_only_training_imports_the_fast_engine():
    importers = {
        get_layer(module)
        for module, dependencies in IMPORT_GRAPH.items()
        if "fast" in map(get_layer, dependencies)
    }
    assert importers == {"fast", "training"}


def test_only_the_standard_library_is_imported():
    packages = {name.split(".")[0] for names in IMPORTED_NAMES.values() for name in names}
    assert packages - sys.stdlib_module_names == {"minitree"}


def test_package_init_files_define_no_function_or_class():
    definitions = [
        f"{path.parent.name}: {node.name}"
        for path in PACKAGE.glob("*/**/__init__.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]
    assert definitions == []
