"""The parser for one line of a typed tree. Each rule of the grammar is a `_parse_` method.

    line       = { condition | ATTRIBUTE | ELSE | leaf | annotation | other text }
    condition  = [ lower_bound ] ATTRIBUTE [ ":" ] comparison | comparison
    lower_bound = operand ( "<" | "≤" )
    comparison = [ OPERATOR ] ( operand | MISSING )
    operand    = NUMBER | [ "{" ] CATEGORY { LIST_SEPARATOR CATEGORY } [ "}" ]
    leaf       = [ TARGET "=" ] ( CLASS_LABEL | NUMBER | EMPTY_LEAF ) [ LEAF_NOTE | PRUNED_NOTE ]
    annotation = "(" { NUMBER | STATISTIC } ")"

Where several rules match, the longest match wins. Punctuation and stop words are skipped. Any
other text is returned, so that `answer_parser.py` can flag the line for review.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from operator import ge, gt, le, lt
from typing import NamedTuple

from minitree.data.attribute import Attribute, Value
from minitree.data.dataset import EncodedDataset
from minitree.data.number_parsing import parse_formatted_number, parse_number_with_any_mark
from minitree.document.characters import escape_control_characters
from minitree.errors import MinitreeError
from minitree.explain.labels import MISSING_LABEL
from minitree.homework.tokens import (
    OPERATORS,
    QUOTES,
    Lexicon,
    TokenKind,
    contains_token,
    is_token_boundary,
    match_token,
    read_word,
    skip_characters,
)
from minitree.i18n.message import Message

COMPARISONS = {"≤": le, "≥": ge, "<": lt, ">": gt}
MAX_DATETIME_LENGTH = 41
MAX_ANNOTATION_DEPTH = 2  # of nested brackets
WEKA_DECIMALS = 6

type Predicate = Callable[[Value], bool]


class Leaf(NamedTuple):
    """A prediction in an answer."""

    text: str
    value: float | None  # a class index or a mean; None if the leaf predicts neither
    is_negated: bool = False
    is_pruned: bool = False  # it has a PRUNED_NOTE


class Branch(NamedTuple):
    """A condition in an answer."""

    column: int | None  # None for `else`
    text: str  # normalized, with the student's threshold
    predicate: Predicate
    operands: Collection[float] = ()  # the threshold, or the category indices


# A condition is a list of alternatives, as a category can belong to several attributes.
# An attribute with no comparison is its column index.
type Item = Leaf | list[Branch] | int
type Parsed[T] = tuple[T, int] | None  # the result and its end index, or None for no match


class ParsedLine(NamedTuple):
    """The items of one line, and the text that could not be parsed."""

    items: list[Item]
    unparsed_prefix: str  # the text before the first item
    unparsed_rest: str  # the text between and after the items
    omits_attribute: bool  # the first item is a comparison with no attribute
    has_interval: bool  # as in `1 < x ≤ 2`


def normalize_characters(text: str) -> str:
    """Convert full-width and Chinese punctuation in `text` to ASCII; drop invisible characters."""
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("。、【】−", ".,{}-"))
    return re.sub("[\u200b-\u200f\u2060\ufeff]", "", re.sub(r"–(?=\d)", "-", text))


def build_lexicon(
    kind: TokenKind, names: Iterable[object], synonyms: Mapping[str, int] | None = None
) -> Lexicon:
    """Return a lexicon that maps each of `names`, as minitree prints it, to its index."""
    spellings = {
        normalize_characters(escape_control_characters(name)): index
        for index, name in enumerate(names)
    }
    spellings |= {
        normalize_characters(synonym): index for synonym, index in (synonyms or {}).items()
    }
    return Lexicon(kind, spellings)


class LineParser:
    """Parses lines with the attribute, category and class names of one dataset."""

    def __init__(
        self,
        data: EncodedDataset,
        from_weka: bool,
        missing_is_value: bool,
        synonyms: Mapping[str, int] | None,
    ) -> None:
        self.data = data
        self.from_weka = from_weka
        self.missing_is_value = missing_is_value
        self.target = data.target.attribute
        attributes = data.attributes
        self.attributes = build_lexicon(
            TokenKind.ATTRIBUTE, (attribute.name for attribute in attributes)
        )
        self.categories = [
            build_lexicon(TokenKind.CATEGORY, attribute.values) for attribute in attributes
        ]
        self.class_labels = build_lexicon(TokenKind.CLASS_LABEL, self.target.values, synonyms)
        self.target_name = build_lexicon(TokenKind.TARGET, [self.target.name])

    def parse_line(
        self, text: str, tested_columns: Collection[int], expects_leaf: bool = False
    ) -> ParsedLine:
        """Parse `text`. A comparison with no attribute can refer to one of `tested_columns`."""
        items: list[Item] = []
        prefix = rest = ""
        omits_attribute = has_interval = False
        start = 0
        while start < len(text):
            if items:
                expects_leaf = isinstance(items[-1], list)
            if lower_bound := self._parse_lower_bound(text, start):
                items.append(lower_bound[0])
                start = lower_bound[1]
                has_interval = True
                continue

            columns = [*tested_columns, *(item for item in items if isinstance(item, int))]
            explicit = self._parse_condition(text, start)
            implicit = self._parse_implicit_condition(text, start, () if expects_leaf else columns)
            is_verb = text[start] == "是" and bool(prefix.strip()) and not items
            if is_verb or (items and _parse_annotation(text, start)):
                implicit = None
            leaf = self._parse_leaf(text, start) if expects_leaf else None
            match = _select_longest_match([leaf, explicit, implicit, self._parse_else(text, start)])
            ignorable_end = self._skip_ignorable_token(text, start)

            if match and match[1] >= ignorable_end:
                item, start = match
                if isinstance(item, Leaf) and contains_token(rest, TokenKind.NEGATION):
                    item = Leaf((rest + item.text).strip(), None, is_negated=True)
                omits_attribute |= not items and not explicit and isinstance(item, list)
                items.append(item)
                continue

            # After an attribute or an unknown word, `>` is a failed comparison, not an arrow.
            follows_name = isinstance(items[-1], int) if items else bool(prefix.strip())
            end = ignorable_end if ignorable_end > start else read_word(text, start).end
            is_unparsed = ignorable_end == start or (follows_name and _is_operator(text, start))
            unparsed = text[start:end] if is_unparsed else " "
            if items:
                rest += unparsed
            else:
                prefix += unparsed
            start = end
        return ParsedLine(items, prefix.strip(), rest.strip(), omits_attribute, has_interval)

    def has_class_label(self, text: str) -> bool:
        """Return whether `text` names a class. Digits, and 是 among other words, do not count."""
        labels = (token.text for token in self.class_labels.find_tokens(text))
        return any(not label.isdigit() and (label != "是" or text == label) for label in labels)

    def _skip_ignorable_token(self, text: str, start: int) -> int:
        """Return the end index of the annotation, stop word or punctuation at `start`, if any."""
        if text.endswith("n", 0, start) and match_token(text, start, TokenKind.NEGATION):
            return start  # the apostrophe of `isn't` is not a quote
        # scikit-learn prints a mean in brackets, as in `value: [5.06]`.
        is_mean = self.target.numeric and text.startswith("[", start)
        is_mean = is_mean and text[:start].removesuffix(" ").endswith(("value", ":"))
        if not is_mean and (end := _parse_annotation(text, start)):
            return end
        token = self.target_name.match_token(text, start)
        if token and not self.class_labels.match_token(text, start):
            return token.end
        token = match_token(
            text, start, TokenKind.STOP_WORD, TokenKind.ARROW, TokenKind.PUNCTUATION
        )
        return token.end if token else start

    def _parse_leaf(self, text: str, start: int) -> Parsed[Leaf]:
        """Parse a prediction at index `start`, with any target name before it and note after it."""
        match = None
        # The target's name can also be a synonym of a class, as 好瓜 is in `好瓜 = 否`.
        if target := self.target_name.match_token(text, start):
            sign_index = skip_characters(text, target.end)
            if text.startswith(("=", ":", "为"), sign_index):
                match = self._parse_prediction(text, skip_characters(text, sign_index + 1))
        if not (match := match or self._parse_prediction(text, start)):
            return None
        leaf, end = match
        note_index = skip_characters(text, end)
        note_index = skip_characters(text, _parse_annotation(text, note_index) or note_index)
        if note := match_token(text, note_index, TokenKind.LEAF_NOTE, TokenKind.PRUNED_NOTE):
            return leaf._replace(is_pruned=note.kind is TokenKind.PRUNED_NOTE), note.end
        return match

    def _parse_prediction(self, text: str, start: int) -> Parsed[Leaf]:
        """Parse a mean, a class label or an empty-leaf keyword at index `start`."""
        if self.target.numeric and (mean := _parse_number(self.target, text, start)):
            return Leaf(text[start : mean[1]], mean[0]), mean[1]
        if token := self.class_labels.match_token(text, start):
            return Leaf(token.text, token.value), token.end
        if token := match_token(text, start, TokenKind.EMPTY_LEAF):
            return Leaf(token.text, None), token.end
        return None

    def _parse_else(self, text: str, start: int) -> Parsed[list[Branch]]:
        """Parse an `else` at index `start`, unless it begins an `else if`."""
        token = match_token(text, start, TokenKind.ELSE)
        if not token or text[token.end :].lower().startswith(" if"):
            return None
        branch = Branch(None, "else", lambda value: value is not None or self.missing_is_value)
        return [branch], token.end

    def _parse_condition(self, text: str, start: int) -> Parsed[list[Branch] | int]:
        """Parse an attribute, with its comparison if one follows."""
        if not (attribute := self.attributes.match_token(text, start)):
            return None
        index = skip_characters(text, attribute.end, QUOTES)
        match = self._parse_comparison(attribute.value, text, index)
        if not match and text.startswith(":", index):
            index = skip_characters(text, index + 1, QUOTES)
            match = self._parse_comparison(attribute.value, text, index)
        return ([match[0]], match[1]) if match else (attribute.value, attribute.end)

    def _parse_implicit_condition(
        self, text: str, start: int, columns: Collection[int]
    ) -> Parsed[list[Branch]]:
        """Parse a category of any attribute, or a comparison for one of `columns`."""
        candidates = set(columns)
        for column, categories in enumerate(self.categories):
            if categories.match_token(text, start):
                candidates.add(column)
        matches = [self._parse_comparison(column, text, start) for column in sorted(candidates)]
        if not (longest := _select_longest_match(matches)):
            return None
        return [branch for branch, end in filter(None, matches) if end == longest[1]], longest[1]

    def _parse_lower_bound(self, text: str, start: int) -> Parsed[list[Branch]]:
        """Parse the `1 <` of `1 < x ≤ 2` as the condition `x > 1`."""
        sign_index = text.find("<", start)
        if sign_index <= start or text[start].isspace():
            return None
        operator = "≥" if text.startswith("<=", sign_index) else ">"
        end = skip_characters(text, sign_index + 1, "=")
        if not (token := self.attributes.match_token(text, end)):
            return None
        attribute = self.data.attributes[token.value]
        operand = self._parse_operand(token.value, text, start, operator)
        if not operand or skip_characters(text, operand[1]) != sign_index:
            return None
        if not attribute.numeric and not attribute.ordered:
            return None
        condition = f"{attribute.name} {operator} {text[start : operand[1]]}"
        return [_make_branch(token.value, condition, operator, operand[0])], end

    def _parse_comparison(self, column: int, text: str, start: int) -> Parsed[Branch]:
        """Parse a comparison for `column`. The operator is optional: `<=30` can be a category."""
        attribute = self.data.attributes[column]
        alternatives = [] if attribute.numeric else [("=", start)]
        if token := match_token(text, start, TokenKind.OPERATOR):
            alternatives.append((list(OPERATORS)[token.value], skip_characters(text, token.end)))
        matches = []
        for operator, index in alternatives:
            if operator == "=" and (token := match_token(text, index, TokenKind.MISSING)):
                condition: str = Message(t"{attribute.name} = {MISSING_LABEL}")
                return Branch(column, condition, lambda value: value is None), token.end
            if operator in COMPARISONS and not attribute.numeric and not attribute.ordered:
                continue
            if operand := self._parse_operand(column, text, index, operator):
                operands, end = operand
                condition = f"{attribute.name} {operator} {text[index:end].strip()}"
                matches.append((_make_branch(column, condition, operator, operands), end))
        return _select_longest_match(matches)

    def _parse_operand(
        self, column: int, text: str, start: int, operator: str
    ) -> Parsed[list[float]]:
        """Parse the threshold or the category indices that follow `operator` for `column`."""
        attribute = self.data.attributes[column]
        if not attribute.numeric:
            match = self._parse_printed_set(column, text, start) if operator == "∈" else None
            match = match or self._parse_category_list(column, text, start)
            return None if match and len(match[0]) > 1 and operator in COMPARISONS else match
        if not (number_match := _parse_number(attribute, text, start)):
            return None
        threshold, end = number_match
        # Weka's thresholds are values of the data, rounded to six decimals.
        values = self.data.get_sorted_values(column) if self.from_weka else ()
        return [max([threshold, *(x for x in values if round(x, WEKA_DECIMALS) == threshold)])], end

    def _parse_printed_set(self, column: int, text: str, start: int) -> Parsed[list[float]]:
        """Parse a set as minitree prints it: a CSV row in braces."""
        if not text.startswith("{", start):
            return None
        is_quoted = False
        for end in range(start + 1, len(text)):
            is_quoted ^= text[end] == '"'
            if text[end] == "}" and not is_quoted:
                [cells] = csv.reader([text[start + 1 : end]], skipinitialspace=True)
                indices = self.categories[column].spellings
                if cells and all(cell in indices for cell in cells):
                    return [indices[cell] for cell in cells], end + 1
                break
        return None

    def _parse_category_list(self, column: int, text: str, start: int) -> Parsed[list[float]]:
        """Parse one or more categories of `column`, with optional quotes and brackets."""
        match_category = self.categories[column].match_token
        is_bracketed = text.startswith(("{", "[", "("), start) and not match_category(text, start)
        index = start + 1 if is_bracketed else start
        operands: list[float] = []
        end = start
        while True:
            if not match_category(text, index):
                index = skip_characters(text, index, QUOTES)
            if not (category := match_category(text, index)):
                break
            if operands and not is_bracketed and self.class_labels.match_token(text, index):
                break  # the `no` of `windy = yes, no` is the leaf
            operands.append(category.value)
            end = category.end
            index = skip_characters(text, end, QUOTES)
            if not (separator := match_token(text, index, TokenKind.LIST_SEPARATOR)):
                break
            index = skip_characters(text, separator.end)
        if not operands:
            return None
        closing_index = skip_characters(text, end, QUOTES) if is_bracketed else end
        is_closed = text.startswith(tuple("}])" if is_bracketed else "\"'”’"), closing_index)
        return operands, closing_index + 1 if is_closed else end


def _parse_number(attribute: Attribute, text: str, start: int) -> Parsed[float]:
    """Parse a number as minitree prints it, in the notation of `attribute`, or with a comma."""
    notation = attribute.notation
    token = match_token(text, start, TokenKind.NUMBER)
    if not token:
        return None
    if not notation.is_temporal and "," not in token.text:
        value = parse_formatted_number(token.text)
        return None if value is None else (value, _skip_unit(notation.unit, text, token.end))
    max_end = min(len(text), start + MAX_DATETIME_LENGTH) if notation.is_temporal else token.end
    for end in range(max_end, token.end - 1, -1):
        try:
            return attribute.parse_number(text[start:end]), end
        except MinitreeError:
            continue
    value = None if notation.is_temporal else parse_number_with_any_mark(token.text)
    return None if value is None else (value, token.end)


def _skip_unit(unit: str | None, text: str, start: int) -> int:
    """Return the index after `unit` if it follows index `start` of `text`, or else `start`."""
    index = skip_characters(text, start)
    if unit and text[index:].casefold().startswith(unit.casefold()):
        return index + len(unit) if is_token_boundary(text, index + len(unit)) else start
    return start


def _parse_annotation(text: str, start: int) -> int | None:
    """Return the end index of statistics in brackets, such as `(5 rows, 1 wrong)` or `[2+, 3-]`."""
    if not text.startswith(("(", "["), start):
        return None
    depth = 0
    has_count = False
    index = start
    while index < len(text):
        if token := match_token(text, index, TokenKind.NUMBER, TokenKind.STATISTIC):
            has_count |= token.kind is TokenKind.NUMBER or token.text.lower() == "no rows"
            index = token.end
            if token.kind is TokenKind.NUMBER and text.startswith(" ", index):
                word = read_word(text, index + 1)
                index = word.end if word.text.lower() in ("yes", "no") else index
            continue
        if text[index] in "([":
            depth += 1
        elif text[index] in ")]":
            depth -= 1
        elif not text[index].isspace() and text[index] not in ".,/:=+%-":
            return None
        index += 1
        if depth == 0:
            return index if has_count else None
        if depth > MAX_ANNOTATION_DEPTH:
            return None
    return None


def _is_operator(text: str, start: int) -> bool:
    """Return whether the character at `start` compares, unlike the `=` of `=>` or of `x = ?`."""
    if text[start] != "=":
        return text[start] in ">/"
    is_question = text.startswith("?", skip_characters(text, start + 1))
    return not is_question and not text.startswith(("=>", "=="), start)


def _select_longest_match[T](matches: Iterable[Parsed[T]]) -> Parsed[T]:
    """Return the first of `matches` with the greatest end index."""
    return max(filter(None, matches), key=lambda match: match[1], default=None)


def _make_branch(column: int, text: str, operator: str, operands: list[float]) -> Branch:
    """Return the branch that compares the value of `column` with `operands` by `operator`."""

    def accepts_value(value: Value) -> bool:
        if value is None:
            return False
        if operator in COMPARISONS:
            return bool(COMPARISONS[operator](value, operands[0]))
        return (value in operands) != (operator == "≠")

    return Branch(column, text, accepts_value, operands)
