"""The HTML writer, and the template of a self-contained page."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from minitree.document.blocks import (
    SUBSCRIPT_PATTERN,
    Block,
    Drawing,
    Figure,
    Grid,
    Heading,
    Title,
    Verbatim,
    get_equation_parts,
    group_paragraphs,
    translate,
)
from minitree.document.characters import escape_control_characters
from minitree.document.steps import Step
from minitree.i18n.context import get_language
from minitree.i18n.message import Message

MAX_UNWRAPPED_CELL_LENGTH = 24  # characters
SCROLL_HINT = Message("← Scroll sideways for the rest →")  # as in page.css


def format_html(blocks: Sequence[Block]) -> str:
    """Return `blocks` as a complete page. A leading `Title` becomes the page's title."""
    if blocks and isinstance(first_block := blocks[0], Title):
        return format_html_page(first_block.text, format_html_fragment(blocks[1:]))
    return format_html_page("minitree", format_html_fragment(blocks))


def format_html_page(title: str, body: str, body_class: str = "") -> str:
    """Return a complete page with `title` and the markup `body`, whose class is `body_class`."""
    escaped_title = translate_to_html(title)
    style = _read_asset("page.css").replace(SCROLL_HINT, translate(SCROLL_HINT))
    return (
        f'<!DOCTYPE html>\n<html lang="{get_language()}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
        f"<title>{escaped_title}</title>\n<style>\n{style}</style>\n"
        f"<script>\n{_read_asset('scroll_hint.js')}</script>\n</head>\n"
        f'<body class="{body_class}">\n<h1>{escaped_title}</h1>\n{body}\n</body>\n</html>\n'
    )


def format_html_fragment(blocks: Iterable[Block]) -> str:
    """Return `blocks` as an HTML fragment in the active language."""
    return "".join(map(_format_paragraph, group_paragraphs(map(translate, blocks))))


def translate_to_html(text: str) -> str:
    """Return `text` translated into the active language and escaped for HTML."""
    return _escape_text(translate(text))


def build_conclusion_figure(text: str) -> Figure:
    """Return a figure that shows `text` as a highlighted conclusion."""
    return Figure(f'<p class="conclusion">{translate_to_html(text)}</p>')


def _read_asset(filename: str) -> str:
    return files("minitree.document").joinpath(filename).read_text(encoding="utf-8")


def _escape_text(text: str) -> str:
    return escape(escape_control_characters(text))


def _format_paragraph(paragraph: list[Block]) -> str:
    """Return the HTML of `paragraph`, a list of blocks of one type."""
    match paragraph[0]:
        case Title(title):
            return f"<h1>{_escape_text(title)}</h1>"
        case Heading(title, level):
            return f"<h{level + 1}>{_escape_text(title)}</h{level + 1}>"
        case Grid(header, rows, text_columns):
            header_row = _format_table_row("th", header, text_columns)
            body = "".join(_format_table_row("td", row, text_columns) for row in rows)
            return f"<div class=grid><table>{header_row}{body}</table></div>"
        case Verbatim(lines=lines) | Drawing(lines=lines):
            return "<pre>" + escape("\n".join(lines)) + "</pre>"
        case Figure(markup):
            return markup
        case Step():
            return "".join(_format_step(step) for step in paragraph if isinstance(step, Step))
        case _:
            return f"<p>{'<br>'.join(_escape_text(str(line)) for line in paragraph)}</p>"


def _format_table_row(tag: str, cells: Iterable[str], text_columns: Sequence[int]) -> str:
    """Return a table row with `cells` in `tag` elements. `text_columns` are aligned left."""
    parts = ["<tr>"]
    for column_index, cell in enumerate(cells):
        if column_index not in text_columns:
            class_attribute = ""
        elif len(cell) > MAX_UNWRAPPED_CELL_LENGTH:
            class_attribute = ' class="words long"'
        else:
            class_attribute = " class=words"
        parts.append(f"<{tag}{class_attribute}>{_escape_text(cell)}")
    return "".join(parts)


def _format_step(step: Step) -> str:
    """Return `step` as an equation with subscripts and its value in bold."""
    parts = [
        re.sub(SUBSCRIPT_PATTERN, r"<sub>\1</sub>", escape(part))
        for part in get_equation_parts(step)
    ]
    parts[-1] = f"<b>{parts[-1]}</b>"
    remark = f" <small>{_escape_text(step.about)}</small>" if step.about else ""
    return f"<div class=step>{' = '.join(parts)}{remark}</div>"
