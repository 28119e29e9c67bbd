"""Conversion of text and formulas to LaTeX, and selection of the fonts that they need."""

import re
from collections.abc import Iterator, Sequence

from minitree.document.blocks import SUBSCRIPT_PATTERN
from minitree.document.characters import escape_control_characters

MATH_COMMANDS = {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "→": r"\to", "−": "-", "·": r"\cdot", "×": r"\times",
    "²": "^2", "₂": "{_2}", "√": r"\surd", "Σ": r"\sum", "Π": r"\prod", "α": r"\alpha",
    "χ": r"\chi", "′": r"{^\prime}", "±": r"\pm", "…": r"\ldots", "<": "<", ">": ">", "|": "|",
    "∈": r"\in",
}  # fmt: skip

TEXT_ESCAPES = {
    ord(char): f"${command}$" for char, command in MATH_COMMANDS.items()
} | str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"[": "{[}", "*": "{*}", "`": r"\textasciigrave{}", '"': r"\textquotedbl{}"}
)

GREEK = "\u0370-\u03ff\u1f00-\u1fff"
HANGUL = "\u1100-\u11ff\u3130-\u318f\uac00-\ud7af"
HAN = "\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"  # and kana
SCRIPT_RANGES = {"han": HAN, "hangul": HANGUL}
LEGEND_SYMBOL = r"\b(?:[ncedDHGELST]|H₂|[tf]pr)_(?:ij|[ijteATN]|Ar|split|joint)\b"
TEXT_TOKEN = re.compile(f"({LEGEND_SYMBOL})|([{HANGUL}]+)|([{HAN}]+)|([{GREEK}]{{2,}})|([^ ])|( )")
MAX_UNBROKEN_LENGTH = 22  # a longer word may break anywhere
MAX_RADICAND_LENGTH = 60  # characters; a line cannot break under a root's bar

# The first installed font of each list is used. They come with TeX Live, Linux, macOS or Windows.
SERIF_FONTS = "CMU Serif", "DejaVu Serif", "Times New Roman", "Liberation Serif"
MONOSPACE_FONTS = "CMU Typewriter Text", "DejaVu Sans Mono", "Courier New", "Liberation Mono"
SCRIPT_FONTS = {
    "han": (
        "Noto Serif CJK SC",
        "Noto Sans CJK SC",
        "Songti SC",
        "SimSun",
        "FandolSong-Regular.otf",
    ),
    "hangul": (
        "Noto Serif CJK KR",
        "Noto Sans CJK KR",
        "AppleMyungjo",
        "Malgun Gothic",
        "UnBatang.ttf",
    ),
}

FORMULA_TOKEN = re.compile(
    rf"(?<=[^\s_]){SUBSCRIPT_PATTERN}(?![A-Za-z0-9]*_)"  # a subscript
    r"|(?<=\d)e([-+]\d+)"  # the exponent of a number in scientific notation
    r"|( ?log₂)"
    r"|( ?[A-Za-z]{2,}(?: [A-Za-z]+\b(?!_))* ?)"  # prose
    r"|([^A-Za-z0-9 ()\[\]+/.,=!-])"  # a special character
)


def escape_latex(text: str) -> str:
    r"""Escape `text` for LaTeX. Only the symbols of the worked solutions are set as math.

    >>> print(escape_latex("petal_width ≤ 5%, n_i"))
    petal\_width $\le$ 5\%, $n_{i}$
    """
    parts = []
    unbroken_length = 0
    for symbol, hangul, han, greek, char, space in TEXT_TOKEN.findall(
        escape_control_characters(text)
    ):
        if symbol:
            parts.append(f"${convert_formula(symbol)}$")
        elif hangul or han:
            script = "hangul" if hangul else "han"
            parts.append(rf"{{\{script}font " + r"\allowbreak ".join(hangul or han) + "}")
        else:
            parts.append(greek or space or char.translate(TEXT_ESCAPES))
        unbroken_length = 0 if space else unbroken_length + 1
        if unbroken_length > MAX_UNBROKEN_LENGTH:
            parts.append(r"\allowbreak{}")
    # A kern prevents ligatures, such as a dash for `--`.
    return re.sub(r"([-,'])(?=\1)", r"\1\\kern0pt", "".join(parts))


def convert_formula(formula: str) -> str:
    r"""Convert the plain-text `formula` to LaTeX's math mode.

    >>> print(*map(convert_formula, ["Σ T_i²/n_i", "1 − CF^(1/n)", "√(2·(1 − f))"]))
    \sum T_{i}^2 /n_{i} 1 - \text{ CF}{}^{1/n} \sqrt{2\cdot (1 - f)}
    """
    for match in re.finditer(r"[√^]\(", formula):
        end = _find_closing_parenthesis(formula, match.end())
        if end and end - match.end() <= MAX_RADICAND_LENGTH:
            command = r"\sqrt" if match[0] == "√(" else "{}^"
            prefix = convert_formula(formula[: match.start()])
            argument = convert_formula(formula[match.end() : end])
            suffix = convert_formula(formula[end + 1 :])
            return f"{prefix}{command}{{{argument}}}{suffix}"
    return FORMULA_TOKEN.sub(_convert_token, formula).replace("  ", " ").strip()


def iter_font_commands(body: str) -> Iterator[str]:
    """Yield the lines of the preamble that load fonts for the characters in `body`.

    A character that no font has stops the compilation. By default, TeX would omit it silently.
    """
    if re.search("[^\0-\u017f]", body):
        yield "% This text is not all Latin: compile it with xelatex."
    yield r"\tracinglostchars=3"
    yield r"\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}"
    if re.search(f"[^\0-\u017f\u2010-\u2027€{HAN}{HANGUL}]", body):
        yield _format_font_fallbacks(r"\setmainfont", SERIF_FONTS)
        yield _format_font_fallbacks(r"\setmonofont", MONOSPACE_FONTS)
    scripts = [script for script, ranges in SCRIPT_RANGES.items() if re.search(f"[{ranges}]", body)]
    for script in scripts:
        yield _format_font_fallbacks(rf"\newfontfamily\{script}font", SCRIPT_FONTS[script])
    yield r"\fi"
    for script in scripts:
        yield rf"\providecommand\{script}font{{}}"


def _convert_token(match: re.Match[str]) -> str:
    """Return the LaTeX for `match`, a match of `FORMULA_TOKEN`."""
    subscript, exponent, logarithm, prose, char = match.groups()
    if subscript:
        is_word = len(subscript) > len("ij")
        return rf"_{{\text{{{subscript}}}}}" if is_word else f"_{{{subscript}}}"
    if exponent:
        return rf"\times 10^{{{int(exponent)}}}{{}}"
    if logarithm:
        return r"\log_2 "
    if char in MATH_COMMANDS:
        return MATH_COMMANDS[char] + " "
    return rf"\text{{{escape_latex(prose or char)}}}"


def _find_closing_parenthesis(text: str, start: int) -> int | None:
    """Return the index in `text` that closes the parenthesis just before `start`, or None."""
    depth = 1
    for index in range(start, len(text)):
        if text[index] == "(":
            depth += 1
        elif text[index] == ")":
            depth -= 1
        if depth == 0:
            return index
    return None


def _format_font_fallbacks(command: str, fonts: Sequence[str]) -> str:
    """Return LaTeX that applies `command` to the first of `fonts` that is installed."""
    conditionals = [rf"\IfFontExistsTF{{{font}}}{{{command}{{{font}}}}}{{" for font in fonts]
    return "%\n".join(conditionals) + "}" * len(fonts)
