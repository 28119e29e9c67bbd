"""The writer of HTML fragments for notebook cells."""

from collections.abc import Iterable
from html import escape

from minitree.document.blocks import Block
from minitree.document.html_writer import format_html_fragment

STYLE = (
    "<style>.minitree .words { text-align: left } .minitree .grid { overflow-x: auto } "
    ".minitree .step { margin-left: 1.5em } .minitree pre { line-height: 1.2 }</style>"
)


def format_cell(blocks: Iterable[Block]) -> str:
    """Return `blocks` as HTML. The two `ignore` classes stop MathJax from interpreting `$`."""
    body = format_html_fragment(blocks)
    return f'<div class="minitree tex2jax_ignore mathjax_ignore">{STYLE}{body}</div>'


def format_iframe(page: str) -> str:
    """Return an iframe that isolates the style and script of the complete HTML `page`."""
    attributes = 'sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0"'
    return f'<iframe {attributes} srcdoc="{escape(page)}"></iframe>'
