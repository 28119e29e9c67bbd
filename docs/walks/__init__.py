"""Generates the worked results on the papers' pages.

The block `<!-- begin walk anova.format_ratios -->` contains `anova.format_ratios()`.

A cell such as `6²/4 − 1 = 8` has the paper's formula on the left, and what minitree computes on
the right. tests/docs/test_walks.py checks that the two agree.
"""

import csv

from pages import DOCS

import minitree
from minitree.document.steps import format_number


class Example:
    """A small table in docs/papers/, with its tree and the decision at each node."""

    def __init__(self, file_name, criterion, **read_options):
        self.path = DOCS / "papers" / file_name
        self.data = minitree.read(self.path, **read_options)
        self.tree = minitree.fit(self.data, criterion, trace=True)
        self.decisions = self.tree.trace.decisions
        self.root = self.decisions[1]

    def get_attribute_name(self, candidate):
        """Return the name of the attribute that `candidate` splits on."""
        return self.data.attributes[candidate.column].name

    def get_tables(self, node_number=1):
        """Return the contingency table of each attribute at `node_number`, by name."""
        return {
            self.get_attribute_name(candidate): candidate.table
            for candidate in self.decisions[node_number].candidates
        }

    def get_branches(self, name):
        """Return each value of the attribute `name`, paired with its class counts at the root."""
        values = self.data.find_attribute(name)[1].values
        return zip(values, self.get_tables()[name].counts, strict=True)

    def format_rows(self):
        """Return the example's CSV file as a Markdown table."""
        header, *rows = csv.reader(self.path.read_text("utf-8").splitlines())
        return format_table(header, rows)


def format_table(header, rows):
    """Return `header` and `rows` as a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(format_cell, line))} |" for line in lines)


def format_cell(content):
    """Return `content`, a string, a number or a sequence of them, as text."""
    if isinstance(content, tuple | list):
        return ", ".join(map(format_cell, content))
    return content if isinstance(content, str) else format_number(content)


def format_equation(arithmetic, value):
    """Return the text `arithmetic = value`."""
    return f"{arithmetic} = {format_number(value)}"


def format_tree(tree, numbers=False):
    """Return `tree` as a Markdown code block, with node numbers if `numbers` is true."""
    _method, drawing, *_notes = tree.export("text", numbers=numbers).split("\n\n")
    return f"```text\n{drawing}\n```"


def join_paragraphs(*blocks):
    return "\n\n".join(blocks)
