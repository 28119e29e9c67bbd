"""Detect a formula or rule that is replaced at run time, as by `monkeypatch` or in a notebook."""

import sys
from collections.abc import Iterator, Mapping
from importlib.util import module_from_spec
from operator import attrgetter
from types import FunctionType, ModuleType

PACKAGES = "minitree.core.", "minitree.criteria.", "minitree.splitters", "minitree.stats."

_get_code = attrgetter("__code__")


class Snapshot:
    """The current definitions in the imported modules of `PACKAGES`."""

    def __init__(self) -> None:
        self.namespaces = [names for module in _get_modules() for names in _iter_namespaces(module)]
        self.copies = [dict(names) for names in self.namespaces]
        values = [value for names in self.copies for value in names.values()]
        self.functions = list({value for value in values if type(value) is FunctionType})
        self.code_objects = list(map(_get_code, self.functions))

    def is_current(self) -> bool:
        """Return whether every name has the same value, and every function the same code."""
        return (
            self.namespaces == self.copies
            and list(map(_get_code, self.functions)) == self.code_objects
        )


def has_replaced_definitions() -> bool:
    """Return whether a new process would import other functions or constants than this one has."""
    for module in _get_modules():
        assert module.__spec__ and module.__spec__.loader
        fresh_module = module_from_spec(module.__spec__)
        module.__spec__.loader.exec_module(fresh_module)
        if not _get_definitions(fresh_module).items() <= _get_definitions(module).items():
            return True
    return False


def _get_modules() -> list[ModuleType]:
    """Return the imported modules of `PACKAGES`."""
    return [module for name, module in sys.modules.copy().items() if name.startswith(PACKAGES)]


def _iter_namespaces(module: ModuleType) -> Iterator[Mapping[str, object]]:
    """Yield the namespace of `module`, and that of each class that it defines."""
    yield vars(module)
    for value in list(vars(module).values()):
        if isinstance(value, type) and value.__module__ == module.__name__:
            yield vars(value)


def _get_definitions(module: ModuleType) -> dict[tuple[int, str], object]:
    """Return the code of each function and the value of each number, by namespace and name."""
    definitions: dict[tuple[int, str], object] = {}
    for namespace_index, names in enumerate(_iter_namespaces(module)):
        for name, value in names.items():
            if type(value) is FunctionType:
                definitions[namespace_index, name] = value.__code__
            elif isinstance(value, int | float):
                definitions[namespace_index, name] = value
    return definitions
