"""Copies help texts, limits, excerpts and their results into the pages: python docs/refresh.py"""

import ast
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from itertools import groupby
from operator import itemgetter
from textwrap import dedent

from api_reference import format_reference
from pages import DOCS, fill_blocks, list_pages


def _get_help_text(command):
    """Return the output of `python -m` with the arguments in `command`."""
    return subprocess.check_output(
        [sys.executable, "-m", *command.split()],
        cwd=DOCS.parent,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        encoding="utf-8",
    )


def _format_help(command):
    """Return the help of `command`, reducing groups that the main help has to their titles."""
    if command == "minitree --help":
        return _get_help_text(command)
    main_groups = [group.split() for group in _get_help_text("minitree --help").split("\n\n")]
    specific_groups = []
    shared_titles = []
    for group in _get_help_text(command).strip().split("\n\n"):
        if group.split() in main_groups:
            shared_titles.append(f"{group.splitlines()[0]} as above\n")
        else:
            specific_groups.append(re.sub(r"  (-h|--version).*\n", "", group))
    return "\n\n".join([*specific_groups, "".join(shared_titles)])


def remove_docstring(source):
    """Return `source`, the text of one function, without its docstring."""
    lines = source.splitlines(keepends=True)
    [function] = ast.parse(dedent(source)).body
    if not ast.get_docstring(function):
        return source
    docstring = function.body[0]
    before = lines[: docstring.lineno - 1]
    after = lines[docstring.end_lineno :]
    return "".join(before) + "".join(after).lstrip("\n")


def _get_definition(name):
    """Return the file and source of the function `name`. A `+doc` suffix keeps its docstring."""
    function = pkgutil.resolve_name(name.removesuffix("+doc"))
    function = function.fget if isinstance(function, property) else function
    source = inspect.getsource(function)
    if not name.endswith("+doc"):
        source = remove_docstring(source)
    if class_name := function.__qualname__.rpartition(".")[0]:
        source = f"class {class_name}:\n{source}"
    return function.__module__.replace(".", "/") + ".py", source


def format_excerpt(names):
    """Return a code block of the functions in `names`, by file, spaced as ruff formats them."""
    files = [
        f"# {file}\n" + "\n\n".join(source for _, source in functions)
        for file, functions in groupby(map(_get_definition, names), key=itemgetter(0))
    ]
    return "```python\n{}```".format("\n\n".join(files))


def generate_block(name):
    """Return the content of the block called `name`, or None if an experiment writes it.

    limits                                   the table of limits
    minitree compare --help                  the help that is specific to that command
    minitree.criteria.id3.score              a definition, verbatim
    excerpt minitree.criteria.id3.score …    functions, for a step of a paper's page
    walk anova.format_ratios                 the result of a function in docs/walks/
    """
    kind, *arguments = name.split()
    if kind == "api":
        return format_reference(arguments)
    if kind == "excerpt":
        return format_excerpt(arguments)
    if kind == "walk":
        return pkgutil.resolve_name(f"walks.{arguments[0]}")()
    if name == "limits":
        limits = pkgutil.resolve_name("minitree.limits.LIMITS")
        rows = [f"| {description} | {maximum:,} |" for description, maximum in limits.items()]
        return "\n".join(["| What | Most |", "|---|--:|", *rows])
    if name.startswith("minitree "):
        return f"```text\n{_format_help(name)}```"
    if name.startswith("minitree."):
        return f"```python\n{inspect.getsource(pkgutil.resolve_name(name))}```"
    return None


def find_stale_pages():
    """Yield the path and the updated text of each page whose blocks are out of date."""
    for page in list_pages():
        old_text = page.read_text("utf-8")
        if (new_text := fill_blocks(old_text, generate_block)) != old_text:
            yield page, new_text


if __name__ == "__main__":
    sys.path.insert(0, str(DOCS.parent))  # this checkout, and not an installed copy
    for page, text in find_stale_pages():
        page.write_text(text, "utf-8", newline="\n")
        print("refreshed", page.relative_to(DOCS.parent))
