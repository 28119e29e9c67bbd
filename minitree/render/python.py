"""Export a tree as a standalone Python module of nested `if` statements.

The generated `find_leaves` is a generator, and its branches are `if` rather than `elif`, because
a row with a missing value may follow several branches. Text from the data appears only in
`repr` literals, in sanitized variable names and in escaped comments.
"""

import keyword
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from math import inf
from typing import Any

from minitree.core.node import Node
from minitree.core.regression_engine import MeanNode
from minitree.data.attribute import UNSEEN, Attribute
from minitree.document.characters import escape_control_characters
from minitree.render import python_templates as templates
from minitree.render.python_readers import CellReaders
from minitree.render.report import Report
from minitree.splitters.listed import ListedSplit
from minitree.training.tree import FittedTree

MAX_NESTING_DEPTH = 32  # Python allows 100 indentation levels; deeper nodes get a new function
INDENT = "    "
# The names that the generated tree functions use, which no column's variable may shadow.
RESERVED_NAME_PATTERN = r"row|weight(_\d+)?|column_\d+|scale_weight|(read|find)_\w+"

type Branch = int | None  # None stands for every value that has no child node


def format_python(report: Report[FittedTree]) -> str:
    """Return the source of a module that predicts as `report.tree` does."""
    tree = report.tree
    readers = CellReaders(tree.header)
    read_calls = {
        index: readers.add_column(tree.attributes[index]) for index in tree.tested_columns
    }
    writer = _TreeWriter(tree, read_calls)

    preamble = [templates.MODULE_DOCSTRING]
    if readers.imports:
        preamble.append("\n".join(f"import {module}" for module in sorted(readers.imports)))
    if not tree.target.numeric:
        pseudocount = 1 if tree.settings["smoothing"] else 0
        preamble.append(
            f"CLASSES = {list(tree.classes)!r}\n"
            f"PSEUDOCOUNT = {pseudocount}  # 1 for Laplace smoothing"
        )

    sections = ["\n\n".join(preamble), *writer.format_functions()]
    sections.append(templates.REGRESSION if tree.target.numeric else templates.CLASSIFICATION)
    if writer.has_fractional_weights:
        sections.append(templates.SCALE_WEIGHT)
    if read_calls:
        heading = "# The rest of this module converts a row's cells to the values that are tested."
        sections.append("\n".join([heading, "", *readers.format_constants()]))
        sections += readers.functions
    return "\n\n\n".join(sections) + "\n"


class _TreeWriter:
    """Writes `find_leaves`, and a further function for each subtree that is nested too deeply."""

    def __init__(self, tree: FittedTree, read_calls: dict[int, str]) -> None:
        self.has_fractional_weights = False
        self._tree = tree
        self._read_calls = read_calls
        self._variables = _name_variables({index: tree.attributes[index] for index in read_calls})
        self._deferred_nodes: deque[Node] = deque()

    def format_functions(self) -> Iterator[str]:
        """Yield the source of each function, starting with the root's."""
        prediction = "mean" if self._tree.target.numeric else "class counts"
        yield self._format_function(
            "find_leaves(row, weight=1.0)",
            f"Yield the weight of `row` and the {prediction} in each leaf that it reaches.",
            self._tree.root,
        )
        while self._deferred_nodes:
            node = self._deferred_nodes.popleft()
            yield self._format_function(
                f"find_leaves_{node.number}(row, weight)",
                f"Continue `find_leaves` at node {node.number}.",
                node,
            )

    def _format_function(self, signature: str, docstring: str, node: Node) -> str:
        body = self._format_node(node, "weight", 1, frozenset())
        return "\n".join([f"def {signature}:", f'{INDENT}"""{docstring}"""', *body])

    def _format_node(
        self, node: Node, weight: str, depth: int, assigned_columns: frozenset[int]
    ) -> Iterator[str]:
        """Yield the lines for the subtree at `node`, indented by `depth` levels.

        `weight` is the expression for the row's weight at `node`. The enclosing blocks have
        already assigned the variables of `assigned_columns`.
        """
        indent = INDENT * depth
        split = node.split
        if split is None:
            yield indent + self._format_yield(node, weight)
            return
        if depth > MAX_NESTING_DEPTH:
            self._deferred_nodes.append(node)
            yield f"{indent}yield from find_leaves_{node.number}(row, {weight})"
            return

        if not weight.isidentifier():
            yield f"{indent}weight_{node.number} = {weight}"
            weight = f"weight_{node.number}"
        attribute = self._tree.attributes[split.column]
        variable = self._variables[split.column]
        if split.column not in assigned_columns:
            yield f"{indent}{variable} = {self._read_calls[split.column]}"
            assigned_columns |= {split.column}

        if attribute.numeric:
            conditions = _format_numeric_conditions(node, variable)
        else:
            conditions = _format_categorical_conditions(node, variable, attribute)
        is_condition_obscure = attribute.notation.is_temporal or isinstance(split, ListedSplit)
        for branch, child in node.children.items():
            comment = ""
            if is_condition_obscure and branch != split.missing_branch:
                comment = f"  # {escape_control_characters(split.words(branch, attribute))}"
            yield f"{indent}if {conditions.get(branch, 'False')}:{comment}"
            child_weight = weight
            if split.missing_branch is None:
                self.has_fractional_weights = True
                child_weight = f"scale_weight({weight}, {variable}, {child.size}, {node.size})"
            yield from self._format_node(child, child_weight, depth + 1, assigned_columns)
        if None in conditions:
            yield f"{indent}if {conditions[None]}:  # no branch"
            yield indent + INDENT + self._format_yield(node, weight)

    def _format_yield(self, node: Node, weight: str) -> str:
        """Return the statement that yields `weight` and the mean or class counts of `node`."""
        if isinstance(node, MeanNode):
            return f"yield {weight}, {node.mean}"
        counts = {self._tree.classes[index]: count for index, count in node.counts.items()}
        return f"yield {weight}, {counts!r}"


def _name_variables(attributes: dict[int, Attribute]) -> dict[int, str]:
    """Return a distinct identifier for each of `attributes`, by column index."""
    variables: dict[int, str] = {}
    for column_index, attribute in attributes.items():
        name = re.sub(r"\W+", "_", attribute.name.lower()).strip("_")
        name = unicodedata.normalize("NFKC", name)  # as Python does with identifiers
        if (
            not name.isidentifier()
            or name.startswith("_")
            or keyword.iskeyword(name)
            or re.fullmatch(RESERVED_NAME_PATTERN, name)
            or name in variables.values()
        ):
            name = f"column_{column_index}"
        variables[column_index] = name
    return variables


def _get_branches(node: Node, value: float | None) -> list[Branch]:
    """Return the branches of `node` that the encoded `value` follows."""
    assert node.split
    branch = node.split.branch(value)
    if branch is None:
        return list(node.children)
    return [branch if branch in node.children else None]


def _format_categorical_conditions(
    node: Node, variable: str, attribute: Attribute
) -> dict[Branch, str]:
    """Return the condition on `variable` for each branch of a categorical split."""
    codes: dict[str | None, int | None] = {
        str(value): index for index, value in enumerate(attribute.values)
    }
    codes[None] = None
    values_by_branch: dict[Branch, list[str | None]] = defaultdict(list)
    for value, code in codes.items():
        for branch in _get_branches(node, code):
            values_by_branch[branch].append(value)

    conditions = {}
    for branch, values in values_by_branch.items():
        if values == [None]:
            conditions[branch] = f"{variable} is None"
        elif len(values) == 1:
            conditions[branch] = f"{variable} == {values[0]!r}"
        else:
            conditions[branch] = f"{variable} in {tuple(values)!r}"

    # Unseen values cannot be listed, so their branch excludes the values of the other branches.
    [unseen_branch] = _get_branches(node, UNSEEN)
    included = set(values_by_branch[unseen_branch])
    excluded = tuple(value for value in codes if value not in included)
    conditions[unseen_branch] = f"{variable} not in {excluded!r}"
    return conditions


def _format_numeric_conditions(node: Node, variable: str) -> dict[Branch, str]:
    """Return the condition on `variable` for each branch of a numeric split."""
    split: Any = node.split  # only numeric splits have `edges`
    comparisons: dict[Branch, list[str]] = defaultdict(list)
    lower = -inf
    for [branch], edges in groupby([*split.edges, inf], lambda edge: _get_branches(node, edge)):
        upper = max(edges)
        comparisons[branch].append(_format_interval(variable, lower, upper))
        lower = upper

    missing_branches = _get_branches(node, None)
    conditions = {}
    for branch in [*comparisons, *missing_branches]:
        alternatives = comparisons.get(branch, [])
        if branch in missing_branches:
            conditions[branch] = " or ".join([f"{variable} is None", *alternatives])
        elif len(alternatives) == 1:
            conditions[branch] = f"{variable} is not None and {alternatives[0]}"
        else:
            conditions[branch] = f"{variable} is not None and ({' or '.join(alternatives)})"
    return conditions


def _format_interval(variable: str, lower: float, upper: float) -> str:
    """Return the test for `lower` < `variable` <= `upper`, without its infinite bounds."""
    if lower == -inf:
        return "True" if upper == inf else f"{variable} <= {upper}"
    if upper == inf:
        return f"{variable} > {lower}"
    return f"{lower} < {variable} <= {upper}"
