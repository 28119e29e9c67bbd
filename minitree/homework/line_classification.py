"""Classify the parts of an answer that are not branches: margins, remarks and report text."""

from collections.abc import Mapping
from itertools import dropwhile, pairwise, takewhile

from minitree.homework.tokens import (
    BOX_DRAWING,
    TokenKind,
    contains_token,
    match_token,
    skip_characters,
    tokenize,
)

BULLETS = "|.•*+`\\" + BOX_DRAWING
ROOT_NAMES = ("all rows", "全部样本")
ROOT_PREFIXES = tuple(f"{name} {suffix}" for name in ROOT_NAMES for suffix in ("(", "→", "->"))
BRANCH_PREFIXES = ("├", "└", "│", "|", "`-", "[depth ")
WEKA_HEADINGS = ("J48 pruned tree", "J48 unpruned tree", "Id3")
WEKA_FOOTERS = ("Number of Leaves", "Time taken", "===")
RULES_FOOTERS = (
    *("Support: the training rows", "A value that no rule names", "A missing value takes every"),
    *("So does a missing value", "支持度:规则覆盖", "规则中未出现的", "属性值缺失的样本进入"),
    "属性值缺失时进入",  # in printouts of earlier releases
)
SCORE_PREFIXES = ("gain", "ent", "info", "split", "gini", "s_a", "信息", "增益", "熵", "基尼")
SCORE_SYMBOLS = ("g", "gr", "h", "i", "ig", "iv")


def measure_margin(line: str) -> tuple[int, int]:
    """Return the index at which the indentation and bullets of `line` end, and their width."""
    end = 0
    width = None
    while True:
        end = skip_characters(line, end, BULLETS)
        if token := match_token(line, end, TokenKind.NODE_NUMBER):
            end = token.end
            if token.text.startswith("[depth"):  # minitree stops indenting very deep nodes
                width = 4 * int(token.text.removeprefix("[depth").strip("] ")) + 99
        elif line.startswith("-", end) and not line[end + 1 : end + 2].isdigit():
            end += 1
        else:
            return end, width or len(line[:end].expandtabs(4))


def is_score_formula(text: str) -> bool:
    """Return whether `text` has the form `Gain(S, outlook) = 0.246`."""
    tokens = (token.text for token in tokenize(text.casefold()))
    words = list(dropwhile(lambda word: not word[0].isalnum(), tokens))
    name = list(takewhile(lambda word: word[0].isalnum() or word == "-", words))
    formula = words[len(name) :]
    if not formula or formula[0] not in "([" or "=" not in formula:
        return False
    is_score_name = "".join(name).startswith(SCORE_PREFIXES) or name[0] in SCORE_SYMBOLS
    result = [word for word in formula[formula.index("=") :] if word[0].isalnum()]
    return is_score_name and bool(result) and result[-1][-1].isdigit()


def is_split_heading(text: str) -> bool:
    """Return whether `text` starts like `Root node: outlook`."""
    start = next((index for index, character in enumerate(text) if character.isalnum()), 0)
    return match_token(text, start, TokenKind.SPLIT_HEADING) is not None


def has_correction(text: str) -> bool:
    """Return whether `text` may amend another line. `after correction` names a score."""
    return contains_token(text.casefold().replace("after correction", ""), TokenKind.CORRECTION)


def has_qualifier(text: str) -> bool:
    """Return whether `text` may negate, restrict or amend what it accompanies."""
    if contains_token(text, TokenKind.NEGATION, TokenKind.QUALIFIER, TokenKind.CORRECTION):
        return True
    characters = "".join(text.split())
    return any(left.isdigit() and right in "<>≤≥" for left, right in pairwise(characters))


def is_weka_output(text: str) -> bool:
    """Return whether `text` has leaves with Weka's decimal row counts, as in `: yes (4.0/1.0)`."""
    if any(name in text for name in ROOT_NAMES):
        return False
    for line in text.splitlines():
        counts = line.partition(": ")[2].partition(" (")[2]
        token = match_token(counts, 0, TokenKind.NUMBER)
        if token and "." in token.text and counts.startswith(("/", ")"), token.end):
            return True
    return False


def find_tree_lines(lines: Mapping[int, str]) -> set[int]:
    """Return the numbers of the `lines` that can belong to the tree.

    In a report by minitree or Weka, these are the lines of the last tree.
    """
    is_minitree_report = any(map(_is_report_heading, lines.values()))
    line_numbers = list(lines)
    for first in reversed(line_numbers):
        following = range(first + 1, len(lines) + 1)
        if is_minitree_report and _is_root_line(lines[first]):
            line_numbers = [first, *takewhile(lambda n: _continues_tree(lines[n]), following)]
            break
        if lines[first].rstrip() in WEKA_HEADINGS:
            body = takewhile(lambda n: not lines[n].startswith(WEKA_FOOTERS), following)
            line_numbers = [first, *body]
            break
    return {
        line_number
        for line_number in line_numbers
        if not _is_empty_branch_list(lines[line_number])
        and not lines[line_number].startswith(RULES_FOOTERS)
    }


def _is_report_heading(line: str) -> bool:
    """Return whether `line` is a heading of a report or key that minitree printed."""
    if line.startswith(("Method ", "方法 ")):
        return "(" in line
    title = line.removeprefix("# ")
    is_chinese_key = title.startswith("习题 ") and " 参考答案" in title
    return is_chinese_key or title.startswith(("Key to exercise", "\\documentclass"))


def _is_root_line(line: str) -> bool:
    return line.lstrip().removeprefix("[1] ").startswith(ROOT_PREFIXES)


def _continues_tree(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith(BRANCH_PREFIXES)


def _is_empty_branch_list(line: str) -> bool:
    """Return whether `line` is minitree's list of a node's empty branches, possibly abridged."""
    return line.lstrip().startswith(tuple("├└│|`[")) and line.endswith(("(no rows)", "(无样本)"))
