"""The plain-text writer."""

from collections.abc import Iterable, Iterator, Sequence

from minitree.document.blocks import (
    Block,
    Drawing,
    Grid,
    Heading,
    Title,
    Verbatim,
    get_equation_parts,
    group_paragraphs,
)
from minitree.document.characters import escape_control_characters, get_display_width
from minitree.document.steps import Step

HEADING_UNDERLINES = "=-."  # by level
MAX_UNDERLINE_LENGTH = 100


def format_plain_text(blocks: Iterable[Block]) -> str:
    """Return `blocks` as plain text, with a blank line between paragraphs."""
    paragraphs = (
        "\n".join(line for block in paragraph for line in _format_block(block))
        for paragraph in group_paragraphs(blocks)
    )
    return "\n\n".join(paragraphs) + "\n"


def format_equation(step: Step) -> str:
    """Return `step` as a one-line equation, followed by its remark in parentheses."""
    remark = f"   ({escape_control_characters(step.about)})" if step.about else ""
    return " = ".join(get_equation_parts(step)) + remark


def _format_block(block: Block) -> Iterable[str]:
    """Return the lines of `block`."""
    match block:
        case Title(title):
            return _underline_title(title, "#")
        case Heading(title, level):
            return _underline_title(title, HEADING_UNDERLINES[level - 1])
        case Grid(header, rows, text_columns):
            escaped_rows = [list(map(escape_control_characters, row)) for row in (header, *rows)]
            return _align_columns(escaped_rows, text_columns)
        case Verbatim(lines=lines) | Drawing(lines=lines):
            return ["\n".join(lines)]
        case Step():
            return ["  " + escape_control_characters(format_equation(block))]
        case _:
            return [escape_control_characters(str(block))]


def _underline_title(title: str, char: str) -> list[str]:
    """Return two lines: `title`, and an underline made of `char`."""
    title = escape_control_characters(title)
    return [title, char * min(get_display_width(title), MAX_UNDERLINE_LENGTH)]


def _align_columns(rows: list[list[str]], text_columns: Sequence[int]) -> Iterator[str]:
    """Yield `rows` as padded lines, with `text_columns` aligned left and the others right."""
    column_widths = [max(map(get_display_width, column)) for column in zip(*rows)]
    for row in rows:
        cells = []
        for column_index, (cell, column_width) in enumerate(zip(row, column_widths)):
            padding = " " * (column_width - get_display_width(cell))
            cells.append(cell + padding if column_index in text_columns else padding + cell)
        yield ("  " + "  ".join(cells)).rstrip()
