"""SVG primitives: the document, text, lines, rectangles, captions and legends."""

import re
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from minitree.document.blocks import translate
from minitree.document.characters import escape_control_characters, truncate_text
from minitree.document.characters import get_display_width as display_width

TEXT_COLOR = "#1a1a1a"
MUTED_COLOR = "#555555"
LINE_COLOR = "#8a8a8a"
GRID_COLOR = "#e3e3e3"
WHITE = "#ffffff"

_FONT = "font-family=\"Helvetica, Arial, 'Noto Sans CJK SC', sans-serif\""
_MARGIN = 16
_FRAGMENT_SPACING = 12
_MAX_LABEL_LENGTH = 60

# Patterns that match where a line may break.
_AFTER_COMMA = r"(?<=, )"
_AFTER_SPACE = r"(?<= )"
_AFTER_CHARACTER = r"(?<=.)"

type Point = tuple[float, float]


class Picture(str):
    """The text of an SVG file, which Jupyter displays as an image."""

    def _repr_svg_(self) -> str:
        return str(self)


class SvgFragment(NamedTuple):
    """SVG elements and the size of their bounding box, which starts at the origin."""

    body: str
    width: float
    height: float


def stack_fragments(title: str, *fragments: SvgFragment) -> Picture:
    """Return an SVG document named `title`, with `fragments` stacked vertically."""
    groups = []
    y = 0.0
    for fragment in fragments:
        groups.append(translate_svg(fragment.body, 0, y))
        y += fragment.height + _FRAGMENT_SPACING
    width = max(fragment.width for fragment in fragments) + 2 * _MARGIN
    height = y - _FRAGMENT_SPACING + 2 * _MARGIN
    size = f'width="{width:.0f}" height="{height:.0f}"'
    view_box = f"{-_MARGIN} {-_MARGIN} {width:.0f} {height:.0f}"
    return Picture(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{view_box}" '
        f'role="img" {_FONT}>\n{draw_tooltip(title)}\n'
        f'<rect x="{-_MARGIN}" y="{-_MARGIN}" {size} fill="{WHITE}"/>\n'
        + "\n".join(groups)
        + "\n</svg>\n"
    )


def translate_svg(body: str, x: float, y: float) -> str:
    """Return the elements in `body` as a group that is offset by `x` and `y`."""
    return f'<g transform="translate({x:.1f} {y:.1f})">{body}</g>'


def draw_tooltip(text: str) -> str:
    """Return a `<title>` element with `text` in the active language."""
    return f"<title>{escape(escape_control_characters(translate(text)))}</title>"


def draw_text(
    text: str,
    x: float,
    y: float,
    font_size: int = 14,
    anchor: str = "middle",
    fill: str = TEXT_COLOR,
    extra_attributes: str = "",
) -> str:
    """Return a `<text>` element with `text`, escaped, and its baseline at `y`."""
    style = f'font-size="{font_size}" text-anchor="{anchor}" fill="{fill}"{extra_attributes}'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(escape_control_characters(text))}</text>'


def draw_line(points: Iterable[Point], stroke: str, thickness: float = 1, dash: str = "") -> str:
    """Return a `<polyline>` element through `points`, without consecutive duplicates."""
    vertices: list[str] = []
    for x, y in points:
        vertex = f"{x:.1f},{y:.1f}"
        if not vertices or vertex != vertices[-1]:
            vertices.append(vertex)
    style = f'stroke="{stroke}" stroke-width="{thickness}"'
    if dash:
        style += f' stroke-dasharray="{dash}"'
    return f'<polyline points="{" ".join(vertices)}" fill="none" {style}/>'


def draw_rectangle(
    x: float, y: float, width: float, height: float, fill: str, extra_attributes: str = ""
) -> str:
    """Return a `<rect>` element whose top left corner is at `x`, `y`."""
    geometry = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {geometry} fill="{fill}"{extra_attributes}/>'


def draw_caption(sentences: Iterable[str], width: float) -> SvgFragment:
    """Return `sentences` in the active language, each wrapped to `width` pixels."""
    lines = [
        line
        for sentence in sentences
        for line in wrap_text(escape_control_characters(translate(sentence)), width, 13)
    ]
    elements = (
        draw_text(line, 0, 12 + 17 * index, 13, "start", MUTED_COLOR)
        for index, line in enumerate(lines)
    )
    return SvgFragment("".join(elements), width, 17 * len(lines))


def draw_legend(
    entries: Iterable[tuple[str, str]], max_width: float, swatch_width: int = 14, title: str = ""
) -> SvgFragment:
    """Return a legend of `entries`, which are (swatch, name) pairs, wrapped at `max_width`."""
    elements = []
    x = 0.0
    y = 0
    if title:
        title = f"{truncate_label(title, 30)}:"
        elements.append(draw_text(title, 0, 13, anchor="start", fill=MUTED_COLOR))
        x = estimate_text_width(title, 14) + 8
    width = x
    for swatch, name in entries:
        label = truncate_label(translate(name))
        entry_width = swatch_width + 16 + estimate_text_width(label, 14)
        if x and x + entry_width > max_width:
            x = 0
            y += 21
        label_element = draw_text(label, x + swatch_width + 6, y + 13, anchor="start")
        elements.append(translate_svg(swatch, x, y + 8) + label_element)
        x += entry_width
        width = max(width, x)
    return SvgFragment("\n".join(elements), width, y + 17)


def truncate_label(label: object, max_length: int = _MAX_LABEL_LENGTH) -> str:
    """Return `label` as printable text, truncated to `max_length`."""
    return truncate_text(escape_control_characters(label), max_length)


def estimate_text_width(text: str, font_size: int) -> float:
    """Return the width of `text` in pixels, overestimated because the viewer's font is unknown."""
    return font_size * sum(map(_estimate_em_width, text))


def wrap_text(
    text: str, max_width: float, font_size: int, max_lines: int | None = None
) -> list[str]:
    """Split `text` into lines that fit `max_width`, after commas or spaces where possible.

    An ellipsis replaces the text beyond `max_lines`.

    >>> wrap_text("∈ {red, green, dark blue, black, white}", 130, 14, max_lines=2)
    ['∈ {red, green,', 'dark blue, black, …']
    """
    break_patterns = [_AFTER_SPACE, _AFTER_CHARACTER]
    if max_lines:
        break_patterns.insert(0, _AFTER_COMMA)
    chunks = [text]
    for pattern in break_patterns:
        split_chunks: list[str] = []
        for chunk in chunks:
            is_too_wide = estimate_text_width(chunk, font_size) > max_width
            split_chunks += re.split(pattern, chunk) if is_too_wide else [chunk]
        chunks = split_chunks
    lines = [""]
    for chunk in chunks:
        if estimate_text_width((lines[-1] + chunk).rstrip(), font_size) <= max_width:
            lines[-1] += chunk
        elif len(lines) == max_lines:
            lines[-1] += "…"
            break
        else:
            lines.append(chunk)
    return [line.rstrip(" ") for line in lines]


def _estimate_em_width(character: str) -> float:
    """Return the approximate width of `character` as a multiple of the font size."""
    if character in " ,.:;'|ijl":
        return 0.34
    if display_width(character) == 2 or character in "MWmw@%—…∈":
        return 1.05
    return 0.78 if character.isupper() or not character.isascii() else 0.6
