"""The tokenizer for typed answers.

The same characters can be several kinds of token: 是 is an operator, a value and a class label,
and `<=30` can be a category. So `line_parser.py` calls `match_token` with the kind that
its grammar allows next. `tokenize` splits text that has no grammar, such as a remark.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple


class TokenKind(Enum):
    """The lexical categories of an answer."""

    # Names from the dataset
    ATTRIBUTE = auto()
    CATEGORY = auto()
    CLASS_LABEL = auto()
    TARGET = auto()
    # Keywords
    OPERATOR = auto()
    ELSE = auto()
    LIST_SEPARATOR = auto()
    MISSING = auto()
    EMPTY_LEAF = auto()
    LEAF_NOTE = auto()
    PRUNED_NOTE = auto()
    STATISTIC = auto()
    SPLIT_HEADING = auto()
    STOP_WORD = auto()  # does not affect the meaning of a line
    NEGATION = auto()
    QUALIFIER = auto()  # may affect the meaning of a line
    CORRECTION = auto()
    # Patterns
    NUMBER = auto()
    ARROW = auto()
    LIST_NUMBER = auto()
    NODE_NUMBER = auto()
    # Any other text
    PUNCTUATION = auto()
    WORD = auto()


class Token(NamedTuple):
    """A matched substring of an answer."""

    kind: TokenKind
    text: str
    end: int  # the index after its last character
    value: int = 0  # from a lexicon: the index of the attribute, category, class or operator


OPERATORS = {
    "≤": "<=, =<, ≤, ≦, ⩽, at most, is at most, less than or equal to, is less than or equal to, "
    "小于等于, 小于或等于, 不大于, 不超过",
    "≥": ">=, ≥, ≧, ⩾, at least, is at least, greater than or equal to, "
    "is greater than or equal to, 大于等于, 大于或等于, 不小于",
    "≠": "!=, <>, ≠, ∉, not in, is not, 不等于, 不属于, 不为, 不是",
    "<": "<, less than, is less than, below, is below, 小于",
    ">": ">, greater than, is greater than, more than, is more than, above, is above, 大于, 超过",
    "∈": "∈, in, 属于",
    "=": "=, ==, is, 等于, 为, 是",
}
KEYWORDS = {
    TokenKind.ELSE: "else, otherwise, 否则, 其他, 其余",
    TokenKind.LIST_SEPARATOR: ",, ;, /, or, and, 或, 和, 与",
    TokenKind.MISSING: "(missing), (缺失)",
    TokenKind.EMPTY_LEAF: "null, none, empty, no rows, no data, no examples, no samples, "
    "无样本, 空, 空集",
    TokenKind.LEAF_NOTE: "(pure), [pure], (纯)",
    TokenKind.PRUNED_NOTE: "(pruned), [pruned], (剪枝), (已剪枝)",
    TokenKind.STATISTIC: "wrong, no rows, row, rows, sample, samples, of, gain, n, support, "
    "confidence, rmse, 个, 样本, 正例, 反例, 错分, 支持度, 置信度",
    TokenKind.SPLIT_HEADING: "root, split on, 根结点, 根节点",
    TokenKind.STOP_WORD: "all rows, if, if anything, when, then, and, so, is, the, class, label, "
    "leaf, predict, return, mean, value, split on, "
    "全部样本, 如果, 如果 任意样本, 若, 当, 时, 则, 那么, 且, 并且, 判为, 判定为, 为, 类, 类别, "
    "叶结点, 叶节点, 叶子结点, 叶子节点, 继续, 按, 再按, 划分, 均值, 输出",
    TokenKind.NEGATION: "not, non, never, neither, nor, 't, ’t, 不, 非, 没, 无, 未, ✗, ✘, ❌, ¬, ~",
    TokenKind.QUALIFIER: "except, unless, without, or, but, than, maybe, wrong, mistake, ignore, "
    "instead, other way, swap, swaps, swapped, swapping, reverse, reverses, reversed, reversing, "
    "reversal, change, changes, changed, changing, prune, prunes, pruned, pruning, corrections, "
    "correcting, remove, cut, 除, 错, 反, 或, 误, 剪",
    TokenKind.CORRECTION: "correction, actually, sorry, oops, edit, should, "
    "改, 更正, 应该, 应为, 写错, 写反",
}
PATTERNS = {
    # -1,234.5   .196   $40   1e-3   12%
    TokenKind.NUMBER: re.compile(r"[-+]?[$€£¥]?(\d+([.,]\d+)*|\.\d+)([eE][-+]?\d+)?%?"),
    # ->   ==>   →   The last two characters are the arrows of Microsoft Word.
    TokenKind.ARROW: re.compile(r"[-–—=]+>|[\u2190-\u21ff⟶➔➜\uf0e0\uf0e8]"),
    TokenKind.LIST_NUMBER: re.compile(
        r"""( \(? (\d+(\.\d+)* | [a-zA-Z]) [.),]  # 1.   2)   (a)
            | \d+(\.\d+)+ [ ] (?![<≤])            # 1.2, unless it starts an interval
            ) (?![\d:] | \s*$)                    # and not a number, a value or a leaf
        """,
        re.VERBOSE,
    ),
    # [7]   [depth 30]
    TokenKind.NODE_NUMBER: re.compile(r"\[(depth )?\d{1,9}\] "),
}
QUOTES = "\"'“”‘’「」`*"
BOX_DRAWING = "".join(map(chr, range(0x2500, 0x2600)))
PUNCTUATION = QUOTES + BOX_DRAWING + ":;,._|+-–—=>≈()[]{}\\/&∧•·"
WORD_SEPARATORS = " \t_.-"


def is_word_character(character: str) -> bool:
    """Return whether `character` can continue a word. Each Chinese character is its own word."""
    return (character.isalnum() or character == "_") and not "\u2e80" <= character <= "\u9fff"


def skip_characters(text: str, start: int, characters: str = "") -> int:
    """Return the first index from `start` that is neither whitespace nor one of `characters`."""
    while start < len(text) and (text[start].isspace() or text[start] in characters):
        start += 1
    return start


def is_token_boundary(text: str, index: int) -> bool:
    """Return whether a token can end at `index` without cutting a word or a decimal number."""
    if index >= len(text) or not is_word_character(text[index - 1]):
        return True
    is_decimal_point = text[index] == "." and text[index + 1 : index + 2].isdigit()
    return not is_word_character(text[index]) and not is_decimal_point


class Lexicon:
    """The spellings of one kind of token, each with its value.

    Case and word separators are ignored (`Petal.Width` matches `petal_width`), unless two
    spellings with different values differ in nothing else.
    """

    def __init__(self, kind: TokenKind, spellings: Mapping[str, int]) -> None:
        self.kind = kind
        self.spellings = spellings
        self._values_by_key: dict[str, set[int]] = defaultdict(set)
        self._phrases_by_initial: dict[str, list[list[str]]] = defaultdict(list)
        for spelling in sorted(filter(None, spellings), key=len, reverse=True):
            self._values_by_key[_make_key(spelling)].add(spellings[spelling])
            self._phrases_by_initial[spelling[0].casefold()].append(_split_words(spelling))

    def match_token(self, text: str, start: int) -> Token | None:
        """Return the longest spelling at index `start` of `text`, or None if it is ambiguous."""
        for words in self._phrases_by_initial.get(text[start : start + 1].casefold(), ()):
            if end := _match_phrase(words, text, start):
                spelling = text[start:end]
                if spelling in self.spellings:
                    return Token(self.kind, spelling, end, self.spellings[spelling])
                values = self._values_by_key.get(_make_key(spelling), ())
                return Token(self.kind, spelling, end, *values) if len(values) == 1 else None
        return None

    def find_tokens(self, text: str) -> list[Token]:
        """Return the matches that start at any word or symbol of `text`."""
        tokens = []
        start = 0
        while start < len(text):
            if token := self.match_token(text, start):
                tokens.append(token)
            start = read_word(text, start).end
        return tokens


def _split_words(spelling: str) -> list[str]:
    """Split `spelling` at each separator between a letter and a letter or digit."""
    words = [""]
    for index, character in enumerate(spelling):
        follows_letter = spelling[index - 1 : index].isalpha()
        if character in WORD_SEPARATORS and follows_letter and spelling[index + 1 :][:1].isalnum():
            words.append("")
        else:
            words[-1] += character
    return words


def _make_key(spelling: str) -> str:
    """Return `spelling` case-folded and without word separators."""
    return "".join(_split_words(spelling)).casefold()


def _match_phrase(words: list[str], text: str, start: int) -> int | None:
    """Return the end index of `words` at `start`, with an optional separator between them."""
    end = start
    for word in words:
        if start < end < len(text) and text[end] in WORD_SEPARATORS:
            end += 1
        if text[end : end + len(word)].casefold() != word.casefold():
            return None
        end += len(word)
    return end if is_token_boundary(text, end) else None


LEXICONS = {
    kind: Lexicon(kind, dict.fromkeys(spellings.split(", "), 0))
    for kind, spellings in KEYWORDS.items()
}
LEXICONS[TokenKind.OPERATOR] = Lexicon(
    TokenKind.OPERATOR,
    {
        spelling: index
        for index, spellings in enumerate(OPERATORS.values())
        for spelling in spellings.split(", ")
    },
)


def match_token(text: str, start: int, *kinds: TokenKind) -> Token | None:
    """Return the token at index `start` of `text` for the first of `kinds` that matches."""
    for kind in kinds:
        if kind in LEXICONS:
            if token := LEXICONS[kind].match_token(text, start):
                return token
        elif kind in PATTERNS:
            if match := PATTERNS[kind].match(text, start):
                return Token(kind, match[0], match.end())
        elif kind is TokenKind.PUNCTUATION and start < len(text):
            character = text[start]
            if character.isspace() or character in PUNCTUATION:
                return Token(kind, character, start + 1)
    return None


def read_word(text: str, start: int) -> Token:
    """Return the run of word characters at index `start`, or else one character."""
    end = start
    while end < len(text) and is_word_character(text[end]):
        end += 1
    end = max(end, start + 1)
    return Token(TokenKind.WORD, text[start:end], end)


def tokenize(text: str, *kinds: TokenKind) -> Iterator[Token]:
    """Yield the tokens of `text`, without whitespace. Text of none of `kinds` is a `WORD`.

    >>> tokens = tokenize("x <= .5", TokenKind.OPERATOR, TokenKind.NUMBER)
    >>> [(token.kind.name, token.text) for token in tokens]
    [('WORD', 'x'), ('OPERATOR', '<='), ('NUMBER', '.5')]
    """
    start = 0
    while (start := skip_characters(text, start)) < len(text):
        token = match_token(text, start, *kinds) or read_word(text, start)
        yield token
        start = token.end


def contains_token(text: str, *kinds: TokenKind) -> bool:
    """Return whether `text` has a token of one of `kinds`."""
    return any(token.kind in kinds for token in tokenize(text, *kinds))
