"""Rendering of blocks in a named format. Each writer is imported on first use."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from minitree.document.blocks import Block, Figure, Verbatim, translate
from minitree.document.text_writer import format_plain_text as format_text
from minitree.errors import make_unknown_name_error
from minitree.render.formats import DOCUMENT_FORMATS


class PrettyPrinter(Protocol):
    """The part of IPython's pretty printer that `Text` uses."""

    def text(self, text: str, /) -> None: ...


class Text(str):
    """The content of a file, which a notebook displays as HTML."""

    format_name = "text"
    blocks: Sequence[Block] = ()

    def _repr_html_(self) -> str:
        from minitree.document.notebook_writer import format_cell, format_iframe

        if self.format_name == "html":
            return format_iframe(self)
        return format_cell(self.blocks or [Verbatim(self.splitlines())])

    def _repr_pretty_(self, printer: PrettyPrinter, _: bool) -> None:
        printer.text(str(self))

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def render_blocks(blocks: Iterable[Block], format: str) -> str:
    """Return `blocks` as a complete document in `format` and the active language."""
    translated = [
        translate(block) for block in blocks if format == "html" or not isinstance(block, Figure)
    ]
    return wrap_for_notebook(_format_blocks(translated, format), format, translated)


def wrap_for_notebook(text: str, format: str, blocks: Sequence[Block] = ()) -> str:
    """Return `text` as a `Text`, unless its class already has a notebook display."""
    if type(text) is not str:
        return text
    displayable = Text(text)
    displayable.format_name = format
    displayable.blocks = blocks
    return displayable


def _format_blocks(blocks: Sequence[Block], format: str) -> str:
    match format:
        case "text":
            return format_text(blocks)
        case "markdown":
            from minitree.document.markdown_writer import format_markdown

            return format_markdown(blocks)
        case "latex":
            from minitree.document.latex_writer import format_latex

            return format_latex(blocks)
        case "html":
            from minitree.document.html_writer import format_html

            return format_html(blocks)
    raise make_unknown_name_error("format", format, DOCUMENT_FORMATS)
