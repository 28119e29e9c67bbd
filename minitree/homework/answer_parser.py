"""Parse a tree typed by a student or printed by minitree or Weka, and flag lines for review."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError
from minitree.homework.answer_tree import MISSING_LEAF, AnswerNode
from minitree.homework.line_classification import (
    find_tree_lines,
    has_correction,
    has_qualifier,
    is_score_formula,
    is_split_heading,
    is_weka_output,
    measure_margin,
)
from minitree.homework.line_parser import (
    Branch,
    Leaf,
    LineParser,
    ParsedLine,
    Predicate,
    normalize_characters,
)
from minitree.homework.tokens import TokenKind, match_token, tokenize
from minitree.i18n.message import Message

MAX_ANSWER_LENGTH = 5_000_000  # characters
MAX_LINE_LENGTH = 20_000

AMBIGUOUS_PARENT = Message("it is not clear which test it belongs to")
EMPTY_ANSWER = Message("there is no tree")
INCOMPLETE_BRANCH = Message("it leads nowhere")


class Rule(NamedTuple):
    """A line that consists of a conjunction of conditions and a leaf."""

    conditions: list[Branch]
    leaf: Leaf


class _ParseError(Exception):
    """A line cannot be attached to the tree. The message is the reason to review it."""


class ParsedAnswer:
    """The tree in an answer's text, as far as it could be parsed."""

    def __init__(
        self,
        text: str,
        data: EncodedDataset,
        name: str,
        missing_is_value: bool,
        synonyms: Mapping[str, int] | None = None,
    ) -> None:
        """Parse `text` with the names in `data`. Error messages refer to the answer as `name`."""
        self.source_lines = dict(split_numbered_lines(text, name))
        self.review_reasons: dict[int, str] = {}  # by line number
        self.remark_line_numbers: list[int] = []  # lines that name no attribute, category or class
        self.skipped_text_line_numbers: list[int] = []  # lines with text that was ignored
        self.rules: dict[int, Rule] = {}  # the fully parsed lines with a leaf, by line number
        self.root = AnswerNode(0, -1, Branch(None, "all rows", lambda value: True))
        self._parser = LineParser(data, is_weka_output(text), missing_is_value, synonyms)
        self._path = [self.root]  # from the root to the most recent node
        self._tree_line_numbers = find_tree_lines(self.source_lines)
        for line_number, source_line in self.source_lines.items():
            try:
                self._add_line(line_number, source_line)
            except _ParseError as error:
                self.review_reasons.setdefault(line_number, error.args[0])
        self.review_reasons = dict(self._validate_structure(data)) | self.review_reasons

    @property
    def is_rule_list(self) -> bool:
        """Whether every line that has a branch or needs review is in `rules`."""
        line_numbers = {node.line_number for node, _ in self.root.iter_preorder()}
        line_numbers |= self.review_reasons.keys()
        return bool(self.rules) and line_numbers - {0} <= self.rules.keys()

    def format_lines(self) -> list[str]:
        """Return the parsed tree as text, with one indented line for each branch."""
        lines: list[str] = []
        for node, depth in self.root.iter_preorder():
            if node.line_number:
                indent = "  " * (depth - 1)
                if node.leaf:
                    lines.append(Message(t"{indent}{node.condition_text}: {node.leaf.text}"))
                else:
                    lines.append(Message(t"{indent}{node.condition_text}"))
        return lines

    def _validate_structure(self, data: EncodedDataset) -> Iterator[tuple[int, str]]:
        """Yield a line number and a reason wherever the tree's shape suggests a parsing error.

        Each incomplete node also receives `MISSING_LEAF`.
        """
        nodes = [node for node, _ in self.root.iter_preorder()]
        line_numbers = [node.line_number for node in nodes if node.line_number]
        for line_number in self.remark_line_numbers:
            if line_numbers and min(line_numbers) < line_number < max(line_numbers):
                yield line_number, Message("it stands within the tree, and was not understood")
        for node in nodes:
            children = node.children
            value_branches = [  # excludes a branch for missing values
                child for child in children if child.operands or child.branch_column is None
            ]
            if node.is_incomplete:
                node.leaf = MISSING_LEAF
                yield node.line_number, INCOMPLETE_BRANCH if line_numbers else EMPTY_ANSWER
            elif len(children) == 1:
                yield children[0].line_number, Message("it is the only branch of its test")
            elif len(value_branches) > 2 and data.attributes[node.split_column or 0].numeric:
                yield value_branches[2].line_number, Message("it is a third branch of a threshold")
            elif children and all(child.leaf and child.leaf.is_pruned for child in children):
                # The notes may mean that the parent is pruned.
                yield children[0].line_number, Message("it may say what to prune")

    def _add_line(self, line_number: int, full_text: str) -> None:
        """Parse `full_text` and attach its items to the tree, or raise `_ParseError`."""
        margin_end, indent = measure_margin(full_text)
        text = self._strip_margin(full_text, margin_end)
        if line_number not in self._tree_line_numbers:
            if has_correction(text):
                raise _ParseError(Message("it may be a correction"))
            return
        is_comment = text.startswith(("#", "//"))
        starts_with_attribute = self._parser.attributes.match_token(text, 0)
        if (is_comment or is_score_formula(text)) and not starts_with_attribute:
            self._add_comment(line_number, text, is_comment and not self.root.is_incomplete)
            return

        last_node = self._path[-1]
        if last_node.is_incomplete and last_node.split_column is None:
            match self._parser.parse_line(text, (), expects_leaf=True):
                case ParsedLine([Leaf() as leaf], "", ""):
                    last_node.leaf = leaf
                    last_node.line_number = last_node.line_number or line_number
                    return
        tested_columns = [node.split_column for node in self._path if node.split_column is not None]
        line = self._parser.parse_line(text, tested_columns)
        if line.unparsed_prefix:
            self.skipped_text_line_numbers.append(line_number)
        if not any(isinstance(item, list) for item in line.items):
            self._add_remark(line_number, text, line)
            return

        if self._has_significant_unparsed_text(text, line):
            self.review_reasons[line_number] = Message("it has words that were not understood")
        elif rule := _extract_rule(line):
            self.rules[line_number] = rule
        if line.has_interval:  # either bound could be the parent split
            self.review_reasons.setdefault(line_number, AMBIGUOUS_PARENT)
        self._add_items(line, line_number, indent)

    def _add_items(self, line: ParsedLine, line_number: int, indent: int) -> None:
        """Attach the conditions, attributes and leaf of `line` to the tree."""
        for index, (item, next_item) in enumerate(pairwise([*line.items, None])):
            if isinstance(item, list):
                has_next_condition = isinstance(next_item, list)
                self._add_branch(item, line_number, indent, index == 0, has_next_condition)
            elif isinstance(item, Leaf):
                self._path[-1].leaf = item
            elif self._path[-1].is_incomplete:
                self._path[-1].split_column = item
            else:
                raise _ParseError(Message("it names a column where none is to be tested"))

    def _strip_margin(self, text: str, margin_end: int) -> str:
        """Return `text` without its margin and list number, unless an attribute starts in them."""
        for index in range(margin_end + 1):
            if self._parser.attributes.match_token(text, index):
                return text[index:].rstrip()
        list_number = match_token(text, margin_end, TokenKind.LIST_NUMBER)
        return text[list_number.end if list_number else margin_end :].rstrip()

    def _has_significant_unparsed_text(self, text: str, line: ParsedLine) -> bool:
        """Return whether the unparsed text of `line` could change its meaning."""
        is_uncertain_leaf = isinstance(line.items[-1], Leaf) and text.endswith("?")
        if line.unparsed_rest.strip("" if is_uncertain_leaf else "? "):
            return True
        prefix = line.unparsed_prefix
        if prefix and (line.omits_attribute or "=" in prefix or "!" in prefix):
            return True
        return has_qualifier(prefix) or self._parser.has_class_label(prefix)

    def _add_comment(self, line_number: int, text: str, follows_branch: bool) -> None:
        """Skip the comment or score formula `text`, unless it could amend the tree."""
        may_amend = follows_branch and (has_qualifier(text) or self._parser.has_class_label(text))
        if may_amend or has_correction(text):
            raise _ParseError(Message("it may be a correction"))
        if self._parser.attributes.find_tokens(text):
            self.skipped_text_line_numbers.append(line_number)

    def _add_remark(self, line_number: int, text: str, line: ParsedLine) -> None:
        """Handle a `line` with no branch, which can name the next attribute to test, or a score."""
        unparsed = f"{line.unparsed_prefix} {line.unparsed_rest}".strip(" ?")
        follows_branch = not self.root.is_incomplete
        if self._parser.has_class_label(unparsed) or (follows_branch and has_qualifier(text)):
            raise _ParseError(Message("it was not understood"))
        last_node = self._path[-1]
        match line.items:
            case []:
                if unparsed:
                    self.remark_line_numbers.append(line_number)
            case _ if _is_attribute_score(text, unparsed):
                pass
            case [int(column)] if last_node.is_incomplete and (
                not unparsed or is_split_heading(text)
            ):
                last_node.split_column = column
            case _ if follows_branch:
                raise _ParseError(Message("it names a column, and is no branch"))

    def _add_branch(
        self,
        alternatives: list[Branch],
        line_number: int,
        indent: int,
        starts_line: bool,
        has_next_condition: bool,
    ) -> None:
        """Attach one of `alternatives`, the possible parses of a condition, to its parent."""
        depth, branch = self._find_parent(alternatives, indent, starts_line, has_next_condition)
        del self._path[depth + 1 :]
        parent = self._path[depth]
        siblings = list(parent.children)
        duplicate = next((node for node in siblings if _has_same_condition(node, branch)), None)
        if duplicate and has_next_condition and duplicate.children:
            # A rule repeats the conditions above its leaf.
            self._path += [duplicate, duplicate.children[-1]]
            return
        follows_else = bool(siblings) and siblings[-1].branch_column is None
        if follows_else or (duplicate and line_number in self.review_reasons):
            raise _ParseError(Message("it repeats a branch, or comes after an else"))
        if duplicate:
            reason = Message(t"it gives the branch of line {duplicate.line_number} again")
            self.review_reasons[line_number] = reason
            parent.children.remove(duplicate)
        if branch.column is None:
            branch = branch._replace(predicate=_make_else_predicate(siblings, branch))
        else:
            parent.split_column = branch.column
        node = AnswerNode(line_number, indent, branch)
        self._path.append(node)
        parent.children.append(node)

    def _find_parent(
        self, alternatives: list[Branch], indent: int, starts_line: bool, has_next_condition: bool
    ) -> tuple[int, Branch]:
        """Return the depth of a condition's parent, and the applicable one of `alternatives`.

        The condition becomes a child of the last node if that is incomplete. Otherwise it becomes
        a sibling of the branch that tests the same column and has the closest `indent`.
        """
        path = self._path
        last_node = path[-1]
        by_column = {branch.column: branch for branch in alternatives}
        is_else = None in by_column
        starts_rule = starts_line and has_next_condition
        if starts_rule and self.root.split_column in by_column and not last_node.is_incomplete:
            return 0, by_column[self.root.split_column]
        if last_node.is_incomplete and not is_else:
            if last_node.split_column in by_column:
                return len(path) - 1, by_column[last_node.split_column]
            min_child_indent = last_node.indent
            if last_node.branch_column in by_column:
                min_child_indent += 1
            if not starts_line or indent >= min_child_indent:
                if last_node.split_column is None and len(alternatives) == 1:
                    return len(path) - 1, alternatives[0]
                raise _ParseError(Message("it is not clear which column it tests"))
        # An `else` names no column, so only its indent identifies its split.
        distances = {
            depth: abs(node.indent - indent)
            for depth, node in enumerate(path[1:])
            if node.branch_column is not None and (is_else or node.branch_column in by_column)
        }
        min_distance = min(distances.values(), default=0)
        depths = [depth for depth, distance in distances.items() if distance == min_distance]
        if len(depths) != 1:
            raise _ParseError(AMBIGUOUS_PARENT)
        return depths[0], by_column.get(path[depths[0]].split_column, alternatives[0])


def split_numbered_lines(text: str, name: str) -> list[tuple[int, str]]:
    """Return the normalized lines of `text`, numbered from 1. `name` identifies it in errors."""
    if len(text) > MAX_ANSWER_LENGTH or max(map(len, text.split("\n"))) > MAX_LINE_LENGTH:
        raise MinitreeError(
            f"{name}: over the limit of {MAX_ANSWER_LENGTH:,} characters, or {MAX_LINE_LENGTH:,} "
            "in a line; give the tree alone"
        )
    return list(enumerate(map(normalize_characters, text.splitlines()), 1))


def _extract_rule(line: ParsedLine) -> Rule | None:
    """Return `line` as a rule, if it consists of unambiguous conditions and one leaf."""
    *items, leaf = line.items
    conditions = [item[0] for item in items if isinstance(item, list) and len(item) == 1]
    if isinstance(leaf, Leaf) and not leaf.is_pruned and len(conditions) == len(items):
        return Rule(conditions, leaf)
    return None


def _is_attribute_score(text: str, unparsed: str) -> bool:
    """Return whether `text` is like `outlook: 0.247`, where only the number is `unparsed`."""
    is_numeric = bool(unparsed) and not unparsed.strip("-= 0123456789")
    tokens = tokenize(text, TokenKind.NUMBER)
    return is_numeric and any(
        token.kind is TokenKind.NUMBER and "." in token.text for token in tokens
    )


def _has_same_condition(node: AnswerNode, branch: Branch) -> bool:
    """Return whether `node` and `branch` apply the same test to the same column."""
    if node.branch_column != branch.column or set(node.operands) != set(branch.operands):
        return False
    probe_values = [operand + offset for operand in branch.operands for offset in (-1, 0, 1)]
    return all(node.predicate(value) == branch.predicate(value) for value in probe_values)


def _make_else_predicate(siblings: list[AnswerNode], branch: Branch) -> Predicate:
    """Return a predicate for the values that `branch` accepts and none of `siblings` does."""
    return lambda value: (
        branch.predicate(value) and not any(sibling.predicate(value) for sibling in siblings)
    )
