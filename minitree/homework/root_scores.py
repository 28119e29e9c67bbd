"""Grade the answer to `--ask scores`: each column's score at the root, and the best column."""

import re
from collections.abc import Iterator

from minitree.core.split import Candidate
from minitree.data.number_parsing import parse_number_with_any_mark
from minitree.document.steps import format_number
from minitree.errors import MinitreeError, format_list
from minitree.explain.arithmetic import get_score_symbol, require_trace, uses_gain_threshold
from minitree.homework.answer_parser import split_numbered_lines
from minitree.homework.grading_result import FULL_SCORE, GradingResult, ReviewFlag
from minitree.homework.line_classification import has_correction, has_qualifier
from minitree.homework.line_parser import build_lexicon
from minitree.homework.tie_breaking import iter_tied_best_candidates
from minitree.homework.tokens import TokenKind
from minitree.homework.tree_comparison import Fault
from minitree.i18n.message import Message
from minitree.training.trace import Trace
from minitree.training.tree import FittedTree

# These tolerances allow for the rounding of intermediate results.
ABSOLUTE_TOLERANCE = 0.005
RELATIVE_TOLERANCE = 0.01

_BEST_KEYWORD = re.compile(
    r"\b(best|split|choose|root|answer|highest|largest)\b|最[优佳大高]|选|划分|根", re.IGNORECASE
)
# Matches the text after the attribute's name.
_SCORE_EXPRESSION = re.compile(
    r"""\s* ([<>≤≥]=? \s* [-\d.]+)? [\s)\]]*               # its threshold
    ([-+*/×·()\d\s.=:≈]* [=:≈])? \s*                       # any arithmetic
    ( (?P<number> -?(\d+([.,]\d+)? | \.\d+)) (\s*/\s* (?P<denominator> [1-9]\d*))?
    | (?P<ruled_out> ruled[ ]out | 已?排除) )
    (\s* \( (?P<note> gain′?[\s=:]*-?[\d.]+ | ruled[ ]out) \))? [\s.;,|]*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TRAILING_SCORE = re.compile(r"\s*\((-?\d*\.?\d+)\)[\s.]*")  # as in `best: street (0.415)`


def grade_root_scores(tree: FittedTree, answer: str, name: str) -> GradingResult:
    """Grade the scores in `answer` against the root of `tree`. `name` identifies it in errors."""
    root = require_trace(tree).decisions[1]
    if not root.best:
        raise MinitreeError("the method does not split this table, so there is no best column")
    parser = _ScoreParser(tree)
    for line_number, text in split_numbered_lines(answer, name):
        parser.add_line(line_number, text)

    faults = list(_iter_faults(tree, parser))
    parsed_lines = parser.format_lines()
    review_flags = list(parser.review_flags)
    if faults:
        review_flags += parser.conditional_flags
    if not parsed_lines:
        review_flags.append(ReviewFlag(0, "", Message("there is no score")))
    item_count = len(root.candidates) + 1  # the scores and the best column
    score = round(FULL_SCORE - FULL_SCORE * len(faults) / item_count)
    return GradingResult(faults, score, sorted(review_flags), parsed_lines, {}, [], tree)


class _ScoreParser:
    """Collects the scores and the best column from the lines of an answer."""

    def __init__(self, tree: FittedTree) -> None:
        trace = require_trace(tree)
        candidates = trace.decisions[1].candidates
        self.attribute_names = [attribute.name for attribute in tree.attributes]
        self.ruled_out_columns = {
            candidate.column
            for candidate in candidates
            if _is_ruled_out_threshold(trace, candidate)
        }
        self.scores: dict[int, tuple[int, float]] = {}  # column index -> line number, score
        self.best_columns: dict[int, int] = {}  # column index -> line number
        self.review_flags: list[ReviewFlag] = []
        self.conditional_flags: list[ReviewFlag] = []  # reported only if the answer has a fault
        self._expected_scores = {candidate.column: candidate.score for candidate in candidates}
        self._attributes = build_lexicon(TokenKind.ATTRIBUTE, self.attribute_names)
        self._score_symbol = re.compile(rf"\b{re.escape(get_score_symbol(tree))}\b", re.IGNORECASE)

    def add_line(self, line_number: int, text: str) -> None:
        """Record the score or the best column in `text`, or flag the line for review."""
        flag = ReviewFlag(line_number, text.strip(), Message("it was not understood"))
        attributes = self._attributes.find_tokens(text)
        if text.lstrip().startswith("#") or not text.strip():
            if has_correction(text) or (attributes and self.scores):
                self.review_flags.append(flag)
            return

        column = attributes[0].value if attributes else -1
        name_end = attributes[0].end if attributes else 0
        expected = self._expected_scores.get(column, 0)
        has_best_keyword = bool(_BEST_KEYWORD.search(text))
        suffix = self._score_symbol.sub("", text[name_end:])
        trailing_score = _TRAILING_SCORE.fullmatch(suffix)
        if has_best_keyword and trailing_score and _is_close(float(trailing_score[1]), expected):
            suffix = ""
        match = _SCORE_EXPRESSION.fullmatch(suffix)
        score = _parse_score(match, column in self.ruled_out_columns) if match else None
        if match and match["note"] and score is not None and not _is_close(score, expected):
            self.conditional_flags.append(flag)  # the note could hold the intended score

        is_qualified = has_qualifier(text[:name_end] if match else text)
        contradicts_score = column in self.scores and self.scores[column][1] != score
        names_best = has_best_keyword and not any(map(str.isdecimal, suffix))
        if len(attributes) > 1 or (is_qualified and (attributes or self.scores)):
            self.review_flags.append(flag)
        elif attributes and score is not None and not contradicts_score:
            self.scores[column] = line_number, score
        elif attributes and names_best and self.best_columns.keys() <= {column}:
            self.best_columns[column] = line_number
        elif attributes and suffix.strip(":= "):
            self.review_flags.append(flag)
        elif not text.rstrip().endswith(":"):  # a blank field of the form ends with a colon
            self.conditional_flags.append(flag)

    def format_lines(self) -> list[str]:
        """Return the parsed scores and the best column, one on each line."""
        names = self.attribute_names
        lines = [f"{names[column]}: {score:g}" for column, (_, score) in self.scores.items()]
        return lines + [Message(t"best: {names[column]}") for column in self.best_columns]


def _iter_faults(tree: FittedTree, parser: _ScoreParser) -> Iterator[Fault]:
    """Yield a fault for each missing or incorrect score in `parser`, and for its best column."""
    trace = require_trace(tree)
    root = trace.decisions[1]
    names = parser.attribute_names
    for candidate in root.candidates:
        line_number, score = parser.scores.get(candidate.column, (0, None))
        expected = 0 if candidate.column in parser.ruled_out_columns else candidate.score
        if score is None or not (_is_close(score, expected) or _is_close(score, candidate.score)):
            symbol = get_score_symbol(tree)
            expected_text = format_number(expected)
            name = names[candidate.column]
            if score is None:
                message = Message(
                    t"{symbol} is {expected_text} for {name}, the answer has no score for it."
                )
            else:
                message = Message(t"{symbol} is {expected_text} for {name}, not {score:g}.")
            yield Fault(1, (), line_number, "score", message)
    best_columns = {candidate.column for candidate in iter_tied_best_candidates(trace, root)}
    if best_columns.isdisjoint(parser.best_columns):
        best_names = format_list(names[column] for column in sorted(best_columns))
        message = Message(t"The best column is {best_names}.")
        yield Fault(1, (), max(parser.best_columns.values(), default=0), "split", message)


def _is_ruled_out_threshold(trace: Trace, candidate: Candidate) -> bool:
    """Return whether C4.5's penalty leaves `candidate` no positive gain, so that it scores 0."""
    return uses_gain_threshold(trace, candidate.column) and candidate.score <= 0


def _is_close(score: float, expected: float) -> bool:
    return abs(score - expected) <= max(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * abs(expected))


def _parse_score(match: re.Match[str], is_ruled_out: bool) -> float | None:
    """Return the value of a `match` of a score. `ruled out` is 0 only if `is_ruled_out`."""
    if match["ruled_out"]:
        return 0 if is_ruled_out else None
    numerator = parse_number_with_any_mark(match["number"])
    return None if numerator is None else numerator / float(match["denominator"] or 1)
