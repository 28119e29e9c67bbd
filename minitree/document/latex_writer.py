"""The LaTeX writer, which makes tables and trees fit the page."""

from collections.abc import Iterator, Sequence

from minitree.document.blocks import (
    BLANK_PREFIX,
    BRANCH_PREFIX,
    LAST_BRANCH_PREFIX,
    VERTICAL_PREFIX,
    Block,
    Box,
    Drawing,
    Grid,
    Heading,
    Title,
    Verbatim,
    get_equation_parts,
)
from minitree.document.characters import get_display_width, truncate_text
from minitree.document.latex_text import convert_formula, escape_latex, iter_font_commands
from minitree.document.steps import Step
from minitree.document.tree_layout import compute_x_offsets

PACKAGES_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,array,graphicx,iftex}"""

LAYOUT_PREAMBLE = r"""\newcolumntype{P}{>{\raggedright\arraybackslash}p{18em}}
\newsavebox\piece
\newcommand\fitted[1]{\par\smallskip\sbox\piece{#1}%
  \ifdim\wd\piece>\linewidth\resizebox{\linewidth}{!}{\usebox\piece}\else\usebox\piece\fi
  \par\smallskip}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}
\begin{document}
\raggedright"""

PICTURE_PREAMBLE = r"""\usepackage{tikz}
\tikzset{test/.style={draw, align=center}, leaf/.style={test, rounded corners, fill=black!8}}"""
OUTLINE_PREAMBLE = r"""\newcommand\sign[1]{\makebox[1.1em][l]{\hspace{0.3em}#1}}
\newcommand\arm{\rule[0.5ex]{0.6em}{0.4pt}}
\newcommand\blank{\sign{}}
\newcommand\pass{\sign{\smash{\rule[-0.7ex]{0.4pt}{\baselineskip}}}}
\newcommand\fork{\sign{\smash{\rule[-0.7ex]{0.4pt}{\baselineskip}}\arm}}
\newcommand\lastfork{\sign{\smash{\rule[0.5ex]{0.4pt}{1.7ex}}\arm}}"""
PREFIX_COMMANDS = {
    VERTICAL_PREFIX: r"\pass",
    BLANK_PREFIX: r"\blank",
    BRANCH_PREFIX: r"\fork",
    LAST_BRANCH_PREFIX: r"\lastfork",
}

# Widths are in characters. A line holds about 105, and a wider table or picture is scaled down.
MAX_BLOCK_WIDTH = 130
MAX_CELL_WIDTH = 40  # a wider cell wraps
MAX_CELL_LENGTH = 400  # a longer cell is truncated
CELL_PADDING = 2
BOX_PADDING = 3
MAX_TABLE_LINES = 35
MAX_LABEL_COLUMNS = 2
MAX_PICTURE_DEPTH = 11
PREFIX_WIDTH_EM = 1.1  # as in OUTLINE_PREAMBLE


def format_latex(blocks: Sequence[Block]) -> str:
    """Return `blocks` as a complete LaTeX document."""
    body = "\n\n".join(map(_format_block, blocks))
    drawing_preambles = dict.fromkeys(
        PICTURE_PREAMBLE if _fits_on_page(block.boxes) else OUTLINE_PREAMBLE
        for block in blocks
        if isinstance(block, Drawing)
    )
    preamble = [PACKAGES_PREAMBLE, *iter_font_commands(body), *drawing_preambles, LAYOUT_PREAMBLE]
    return "\n".join([*preamble, "", body, "\\end{document}\n"])


def get_box_width(box: Box) -> int:
    """Return the width of `box` in a picture, in characters."""
    return BOX_PADDING + max(
        map(get_display_width, (box.edge_label, box.number_label + box.name, box.count_label))
    )


def _format_block(block: Block) -> str:
    """Return the LaTeX of `block`."""
    match block:
        case Title(title):
            return rf"\clearpage{{\LARGE\bfseries {escape_latex(title)}\par}}\medskip"
        case Heading(title, level):
            return rf"\{'sub' * (level - 1)}section*{{{escape_latex(title)}}}"
        case Grid():
            return _format_grid(block)
        case Drawing(boxes) if _fits_on_page(boxes):
            return "\n".join(_iter_picture_lines(boxes))
        case Drawing(boxes):
            return "\\medskip{\\parskip=0pt\n" + "\n".join(map(_format_outline_line, boxes)) + "}"
        case Verbatim(lines):
            escaped = (r"\mbox{}" + "~".join(map(escape_latex, line.split(" "))) for line in lines)
            return "{\\ttfamily\\parskip=0pt\n" + "\\par\n".join(escaped) + "\\par}"
        case Step():
            equation = " = ".join(map(convert_formula, get_equation_parts(block)))
            remark = rf"\quad({escape_latex(block.about)})" if block.about else ""
            return rf"\hangindent=3em\quad${equation}${remark}"
        case _:
            return escape_latex(str(block))


def _format_grid(grid: Grid) -> str:
    """Return `grid` as one or more `tabular` environments, each of which fits on a page."""
    header, *rows = (
        [truncate_text(cell, MAX_CELL_LENGTH) for cell in row] for row in (grid.header, *grid.rows)
    )
    widths = [max(map(get_display_width, column)) for column in zip(header, *rows)]
    label_count = min(grid.text_columns, default=0) + 1
    lines = []
    for column_indices in _group_columns(widths, label_count):
        column_types = "".join(
            _get_column_type(widths[i], i in grid.text_columns) for i in column_indices
        )
        for row_group in _group_rows(rows):
            header_line, *body_lines = (
                " & ".join(escape_latex(row[i]) for i in column_indices)
                for row in (header, *row_group)
            )
            lines.append(rf"\fitted{{\begin{{tabular}}{{{column_types}}}")
            lines.append(header_line + r" \\ \hline")
            lines.extend(line + r" \\" for line in body_lines)
            lines.append(r"\end{tabular}}")
    return "\n".join(lines)


def _get_column_type(column_width: int, is_text: bool) -> str:
    """Return the `tabular` specifier for a column of `column_width`: wrapped, left or right."""
    if column_width > MAX_CELL_WIDTH:
        return "P"
    return "l" if is_text else "r"


def _group_columns(widths: Sequence[int], label_count: int) -> Iterator[list[int]]:
    """Yield groups of column indices whose `widths` fit across a page.

    Each group repeats the first `label_count` columns, which identify the row.
    """
    label_columns = list(range(min(label_count, MAX_LABEL_COLUMNS, len(widths))))
    group = label_columns
    for column_index in range(len(label_columns), len(widths)):
        total_width = sum(
            min(widths[i], MAX_CELL_WIDTH) + CELL_PADDING for i in (*group, column_index)
        )
        if total_width > MAX_BLOCK_WIDTH:
            yield group
            group = label_columns
        group = [*group, column_index]
    yield group


def _group_rows(rows: Sequence[list[str]]) -> Iterator[list[list[str]]]:
    """Yield groups of consecutive `rows` that fit in `MAX_TABLE_LINES` after wrapping."""
    group: list[list[str]] = []
    line_count = 0
    for row in rows:
        row_height = 1 + max(map(get_display_width, row)) // MAX_CELL_WIDTH
        if group and line_count + row_height > MAX_TABLE_LINES:
            yield group
            group = []
            line_count = 0
        group.append(row)
        line_count += row_height
    yield group


def _fits_on_page(boxes: Sequence[Box]) -> bool:
    """Return whether a picture of `boxes` fits on a page, even if no subtree is under another."""
    subtree_widths = [0] * len(boxes)
    for index, box in reversed(list(enumerate(boxes))):
        subtree_widths[index] = max(subtree_widths[index], get_box_width(box))
        if box.parent is not None:
            subtree_widths[box.parent] += subtree_widths[index]
    depth = max(box.depth for box in boxes)
    return subtree_widths[0] <= MAX_BLOCK_WIDTH and depth <= MAX_PICTURE_DEPTH


def _iter_picture_lines(boxes: Sequence[Box]) -> Iterator[str]:
    """Yield the lines of a TikZ picture of `boxes`."""
    yield r"\medskip\fitted{\small\begin{tikzpicture}[x=0.6em, y=-7em]"
    x_positions = compute_x_offsets(boxes, list(map(get_box_width, boxes)), spacing=0)
    for i, box in enumerate(boxes):
        if box.parent is not None:
            x_positions[i] += x_positions[box.parent]
        text = rf"{escape_latex(box.number_label + box.name)}\\{escape_latex(box.count_label)}"
        style = "leaf" if box.is_leaf else "test"
        yield rf"\node[{style}] (n{i}) at ({x_positions[i]:g},{box.depth}) {{{text}}};"
        if box.parent is not None:
            label = rf"\strut {escape_latex(box.edge_label)}"
            yield rf"\node[above, inner sep=1pt] (b{i}) at (n{i}.north) {{{label}}};"
            yield rf"\draw (n{box.parent}.south) -- ++(0,0.13) -| (b{i}.north);"
    yield r"\end{tikzpicture}}"


def _format_outline_line(box: Box) -> str:
    """Return the line of `box` in an outline, which replaces a picture that is too large."""
    indent = len(box.prefixes) * PREFIX_WIDTH_EM + 1
    prefixes = "".join(PREFIX_COMMANDS[prefix] for prefix in box.prefixes)
    return rf"\hangindent={indent:.1f}em\leavevmode{prefixes}{{}}{escape_latex(box.line)}\par"
