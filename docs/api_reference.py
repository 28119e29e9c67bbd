"""Formats the signatures and docstrings of public names as Markdown, for the API page."""

import inspect
import pkgutil
import re
from annotationlib import Format


def format_reference(names):
    """Return the entry of each of `names`, which are relative to `minitree`."""
    return "\n\n".join(map(_format_entry, names))


def _format_entry(name):
    """Return the signature of `name` as a bold line, followed by its docstring."""
    member = pkgutil.resolve_name(f"minitree.{name}")
    signature = _format_signature(member) if inspect.isfunction(member) else ""
    description, _, options = inspect.getdoc(member).partition("\n\nOptions:\n")
    paragraphs = [text for text in description.split("\n\n") if not text.startswith(">>>")]
    if options:
        paragraphs.append(_format_option_table(options))
    return f"**`{name}{signature}`**<br>\n" + "\n\n".join(paragraphs)


def _format_signature(function):
    """Return the parameters of `function` with their defaults, without `self` or annotations."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def _format_option_table(options):
    """Return a table of the indented `name: description` entries in the text `options`."""
    rows = ["| Option | Meaning |", "|---|---|"]
    for entry in re.split(r"\n {4}(?=\w)", f"\n{options}")[1:]:
        name, _, description = " ".join(entry.split()).partition(": ")
        rows.append(f"| `{name}` | {description.replace('<', '&lt;')} |")
    return "\n".join(rows)
