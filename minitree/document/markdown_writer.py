"""The Markdown writer."""

import re
from collections.abc import Iterable

from minitree.document.blocks import (
    Block,
    Drawing,
    Grid,
    Heading,
    Title,
    Verbatim,
    group_paragraphs,
)
from minitree.document.characters import escape_control_characters
from minitree.document.steps import Step
from minitree.document.text_writer import format_equation

SPECIAL_CHARACTERS = re.compile(
    r"[\\`*\[\]<>&|#$~]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore at either end of a word
    r"|^[-+=](?=[-+= ])|(?<=^\d)\.(?= )"  # the start of a list item or of a rule
)
MIN_FENCE_LENGTH = 3


def format_markdown(blocks: Iterable[Block]) -> str:
    """Return `blocks` as a Markdown document."""
    return "\n\n".join(map(_format_paragraph, group_paragraphs(blocks))) + "\n"


def _format_paragraph(paragraph: list[Block]) -> str:
    """Return the Markdown of `paragraph`, a list of blocks of one type."""
    match paragraph[0]:
        case Title(title):
            return f"# {_escape_text(title)}"
        case Heading(title, level):
            return f"{'#' * (level + 1)} {_escape_text(title)}"
        case Grid(header, rows, text_columns):
            delimiter_row = [":--" if i in text_columns else "--:" for i in range(len(header))]
            header_row, *body = (map(_escape_text, row) for row in (header, *rows))
            return "\n".join(f"| {' | '.join(row)} |" for row in (header_row, delimiter_row, *body))
        case Verbatim(lines=lines) | Drawing(lines=lines):
            return _format_code_block("\n".join(lines))
        case Step():
            equations = (format_equation(step) for step in paragraph if isinstance(step, Step))
            return _format_code_block("\n".join(equations))
        case _:
            return "\n".join(_escape_text(str(line)) for line in paragraph)


def _escape_text(text: str) -> str:
    """Escape `text` with entities, which unlike backslashes work in every Markdown dialect."""
    return SPECIAL_CHARACTERS.sub(
        lambda match: f"&#{ord(match[0])};", escape_control_characters(text)
    )


def _format_code_block(code: str) -> str:
    """Return `code` inside a fence that is longer than any run of backticks in `code`."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(MIN_FENCE_LENGTH, longest_run + 1)
    return f"{fence}text\n{code}\n{fence}"
