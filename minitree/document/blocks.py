"""The block types from which worked solutions and reports are built, and their translation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple, cast

from minitree.document.characters import escape_control_characters
from minitree.document.steps import Step
from minitree.i18n.context import get_language
from minitree.i18n.message import Message, translate_text

# Zhou writes Gain_ratio(D,a) and Gini_index(D,a) without a subscript.
SUBSCRIPT_PATTERN = r"_(?!ratio\(|index\()([A-Za-z0-9]+)"

# The line-drawing prefixes of an outline.
BRANCH_PREFIX = "├── "
LAST_BRANCH_PREFIX = "└── "
VERTICAL_PREFIX = "│   "
BLANK_PREFIX = "    "


class Title(NamedTuple):
    """The title of a document. In LaTeX, each later title starts a new page."""

    text: str


class Heading(NamedTuple):
    """A section heading. Level 1 is the outermost."""

    text: str
    level: int = 1


class Grid(NamedTuple):
    """A table of formatted cells."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # the indices of the text columns; the others are aligned right
    text_columns: Sequence[int] = (0,)


class Verbatim(NamedTuple):
    """Preformatted lines, which are shown in a monospaced font."""

    lines: Sequence[str]


# A "folded" box is a split whose branches are not shown.
type BoxKind = Literal["split", "folded", "leaf", "empty"]


@dataclass
class Box:
    """The labels and position of one element of a `Drawing`."""

    kind: BoxKind
    name: str  # the attribute that a split tests, or a leaf's prediction
    count_text: str  # the row count and, at a leaf, the error count
    number_label: str  # the node number, if numbers are shown
    condition: str  # the test on the incoming edge
    edge_label: str = ""  # `condition` without the attribute's name
    is_abridged: bool = False  # whether `condition` and `edge_label` omit values of a large set
    parent: int | None = None  # an index into the list of boxes
    depth: int = 0
    prefixes: tuple[str, ...] = ()  # the line-drawing prefixes in an outline

    @property
    def is_leaf(self) -> bool:
        return self.kind in ("leaf", "empty")

    @property
    def count_label(self) -> str:
        """`count_text` in parentheses, followed by an ellipsis if the box is folded."""
        return f"({self.count_text}) …" if self.kind == "folded" else f"({self.count_text})"

    @property
    def text(self) -> str:
        """The box's labels on one line."""
        prediction = f" → {self.name}" if self.is_leaf else ""
        return f"{self.number_label}{self.condition}{prediction} {self.count_label}"

    @property
    def line(self) -> str:
        """The text after `prefixes` in an outline, with the depth if it exceeds the indent."""
        if self.depth <= len(self.prefixes):
            return self.text
        depth_label = translate(Message(t"depth {self.depth}"))
        return f"[{depth_label}] {self.text}"


class Drawing(NamedTuple):
    """A diagram of a tree."""

    boxes: Sequence[Box]  # in preorder

    @property
    def lines(self) -> list[str]:
        """The lines of the diagram as a text outline."""
        return ["".join(box.prefixes) + box.line for box in self.boxes]


class Figure(NamedTuple):
    """Raw markup, which only the HTML writer shows."""

    html: str


# A str is a line of prose.
type Block = str | Step | Title | Heading | Grid | Verbatim | Drawing | Figure


def group_paragraphs(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Yield `blocks` in paragraphs: consecutive prose lines, consecutive steps, or one block."""
    for block_type, group in groupby(blocks, _get_block_type):
        if block_type in (str, Step):
            yield list(group)
        else:
            yield from ([block] for block in group)


def get_equation_parts(step: Step) -> list[str]:
    """Return the distinct, non-empty parts of `step`, which a writer joins with equals signs."""
    parts = [step.symbol, step.formula, step.numbers, translate_text(step.format_result())]
    return list(dict.fromkeys(escape_control_characters(part) for part in parts if part))


def translate[Content](content: Content) -> Content:
    """Return `content`, a string, block or box, translated into the active language."""
    return content if get_language() == "en" else cast(Content, _translate_content(content))


def _get_block_type(block: Block) -> type:
    """Return the type of `block`, which is `str` for a message too."""
    return str if isinstance(block, str) else type(block)


def _translate_content(content: object) -> object:
    """Return `content` with each of its messages translated."""
    match content:
        case str():
            return translate_text(content)
        case Title() | Heading():
            return content._replace(text=translate_text(content.text))
        case Grid(header, rows, text_columns):
            translated_rows = [list(map(translate_text, row)) for row in rows]
            return Grid(list(map(translate_text, header)), translated_rows, text_columns)
        case Verbatim(lines):
            return Verbatim(list(map(translate_text, lines)))
        case Step():
            return content._replace(
                symbol=translate_text(content.symbol),
                formula=translate_text(content.formula),
                numbers=translate_text(content.numbers),
                about=translate_text(content.about),
            )
        case Box():
            box = replace(content)
            box.name = translate_text(box.name)
            box.count_text = translate_text(box.count_text)
            box.condition = translate_text(box.condition)
            box.edge_label = translate_text(box.edge_label)
            return box
    return content
