"""Plugins loaded from a Python file. Their exceptions are reported as one-line errors."""

import os
import runpy
import sys
from collections.abc import Callable, Iterator
from functools import partial
from traceback import extract_tb
from types import SimpleNamespace
from typing import Any, NamedTuple

from minitree.core.method import Method
from minitree.core.table import Table
from minitree.data.attribute import Label
from minitree.errors import MinitreeError, make_unknown_name_error
from minitree.training.plugins import CustomCriterion, CustomPruner, CustomSplitter


class _PluginKind(NamedTuple):
    """The requirements on a plugin for one field of `Method`."""

    adapter_class: type[CustomCriterion | CustomSplitter | CustomPruner]
    required_member: str
    noun: str  # the name of the kind in error messages


_PLUGIN_KINDS = {
    "criterion": _PluginKind(CustomCriterion, "score", "criterion"),
    "splits": _PluginKind(CustomSplitter, "splits", "splitter"),
    "thresholds": _PluginKind(CustomSplitter, "splits", "splitter"),
    "prune": _PluginKind(CustomPruner, "prune", "pruner"),
}


class FilePlugin:
    """A proxy for the object `name` in the file at `path`, or for the module if `name` is empty.

    `kind` is the field of `Method` that the plugin replaces.
    """

    def __init__(self, path: str, name: str, kind: str) -> None:
        self._path = path
        self._name = name
        self._kind = kind
        adapter_class, required_member, self._noun = _PLUGIN_KINDS[kind]
        self.__name__ = name or os.path.splitext(os.path.basename(path))[0]
        if not os.path.isfile(path):
            raise MinitreeError(f"no such {self._noun} file: {path}; check the path")
        sys.path.append(os.path.dirname(os.path.abspath(path)))  # so it can import its siblings
        namespace = self._call_plugin(runpy.run_path, path)
        if (name or required_member) not in namespace:
            callable_names = [key for key, value in namespace.items() if callable(value)]
            raise make_unknown_name_error(
                f"name in {path}:", name or required_member, callable_names
            )
        source = namespace[name] if name else SimpleNamespace(**namespace)
        self._method = source if isinstance(source, Method) else None
        if self._method:
            source = getattr(self._method, kind)
            if kind != "criterion" and not isinstance(source, adapter_class):
                raise MinitreeError(f"{path}:{name} is a whole method; give it to --criterion")
            self.__name__ = getattr(source, "NAME", name)
        self._adapter = self._call_plugin(adapter_class, source)
        self._adapter.NAME = self.__name__
        # A comparison's report lists this. The report may be shared, so omit the directory.
        self.ARGUMENT = os.path.basename(path) + (f":{name}" if name else "")

    def to_criterion(self) -> FilePlugin | Method:
        """Return this proxy, or the `Method` that it names with a proxy for each custom part."""
        method = self._method
        if not method:
            return self
        if isinstance(method.criterion, CustomCriterion):
            criterion = CustomCriterion(self)
            selection = criterion if method.selection is method.criterion else method.selection
            method = method._replace(criterion=criterion, selection=selection)
        for kind, (adapter_class, _, _) in _PLUGIN_KINDS.items():
            if kind != "criterion" and isinstance(getattr(method, kind), adapter_class):
                plugin = FilePlugin(self._path, self._name, kind)
                changes: dict[str, Any] = {kind: adapter_class(plugin)}
                method = method._replace(**changes)
        return method

    def start(self, counts: dict[Label, float]) -> FilePlugin | None:
        """Call the plugin's `start` with `counts`, and return a proxy for any new criterion."""
        new_adapter = self._call_plugin(self._adapter.start_tree, counts)
        if new_adapter is self._adapter:
            return None
        proxy = object.__new__(FilePlugin)
        vars(proxy).update(vars(self), _adapter=new_adapter)
        return proxy

    def __getattr__(self, name: str) -> Any:
        """Return the plugin's member `name`. A callable is wrapped in `_call_plugin`."""
        member = getattr(self._adapter, name)
        return partial(self._call_plugin, member) if callable(member) else member

    def __reduce__(self) -> tuple[type[FilePlugin], tuple[str, str, str]]:
        """Pickle by path, so that a worker process loads the file itself."""
        return FilePlugin, (self._path, self._name, self._kind)

    def _call_plugin(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call `function`, and convert an exception to a MinitreeError with the plugin's line."""
        try:
            result = function(*arguments)
            # An iterator is consumed here, so that its exceptions are converted too.
            return list(result) if isinstance(result, Iterator) else result
        except MinitreeError:
            raise
        except Exception as error:
            frames = extract_tb(error.__traceback__)
            line_numbers = [frame.lineno for frame in frames if frame.filename == self._path]
            line_number = line_numbers[-1] if line_numbers else getattr(error, "lineno", None)
            location = f"{self._path}, line {line_number}" if line_number else self._path
            context = f" on {arguments[0]!r:.100}" if isinstance(arguments[0], Table) else ""
            raise MinitreeError(
                f"{location}: {type(error).__name__}: {error}{context}; fix the {self._noun}"
            ) from None
