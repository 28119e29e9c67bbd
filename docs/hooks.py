"""MkDocs hooks that let the site work without a network, a server or an installed font."""

import html
import json
import re
from html.entities import html5
from importlib.metadata import distribution
from pathlib import Path

from math_core import LatexToMathML
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File

MATH_FONT = "STIXTwoMath-Regular.ttf"  # SIL Open Font License; the notice is in the font file
FORMULA_PATTERN = r"(?s)\\([(\[])(.*?)\\[)\]]"  # arithmatex's output: \(inline\) or \[displayed\]
LAYOUT_PATTERN = (
    r"\\(begin|end)\{\w+\}|\\(text|operatorname|[bB]ig|left|right|q?quad)\b|\\[\\;,]|&amp;"
)
INNERMOST_GROUP_PATTERN = r"\\[dt]?frac\{([^{}]*)\}\s*\{([^{}]*)\}|(?<!frac)(?<!\})\{([^{}]*)\}"
SECTION_PATTERN = r"(?s)(?<=</h[1-6]>).*?(?=<h[1-6]|\Z)"  # the content between two headings
EXCERPT_PATTERN = r'(?s)(?<=<code>)<span class="c1"># minitree/.*?(?=</code>)'


def on_files(files, config):
    """Add the math font to `files`; browsers need one to stretch root signs and brackets."""
    font = distribution("ziamath").locate_file(f"ziamath/fonts/{MATH_FONT}")
    files.append(File.generated(config, f"assets/{MATH_FONT}", abs_src_path=str(font)))


def on_page_content(content, **_):
    """Wrap the sections of `content` that have an excerpt or a result, for steps.css."""
    return re.sub(SECTION_PATTERN, _wrap_step, content)


def _wrap_step(section):
    """Return the match `section` as two columns: the prose, and the code with its result."""
    prose, *rest = re.split(r"(?=<!-- begin (?:excerpt|walk) )", section[0], maxsplit=1)
    if not rest:
        return prose
    code_and_result = re.sub(
        EXCERPT_PATTERN, lambda code: re.sub(r"(.+)\n", _wrap_code_line, code[0]), rest[0]
    )
    return f'<div class="step"><div>{prose}</div><div>{code_and_result}</div></div>'


def _wrap_code_line(line):
    """Return the match `line` in a span that records its indentation, for line wrapping."""
    text = re.sub(r"<[^>]*>", "", line[1])
    indent = len(text) - len(text.lstrip())
    return f'<span class="line" style="--indent: {indent}ch">{line[0]}</span>'


def _convert_to_mathml(formula):
    """Return the match `formula` as MathML. Invalid LaTeX raises, which fails the build."""
    latex = html.unescape(formula[2])
    is_displayed = formula[1] == "["
    return LatexToMathML().convert_with_local_state(latex, displaystyle=is_displayed)


def on_post_page(output, **_):
    """Convert the formulas in `output` to MathML, after the search has indexed their LaTeX."""
    # Move trailing punctuation into the formula's span, so that no line starts with it.
    output = re.sub(r"(?<=\\\))</span>([,.:;)]+)", r"\1</span>", output)
    container_pattern = r'class="(arithmatex|md-ellipsis)">[^<]*'
    return re.sub(
        container_pattern, lambda part: re.sub(FORMULA_PATTERN, _convert_to_mathml, part[0]), output
    )


def _convert_to_plain_formula(formula):
    r"""Return the match `formula` as Unicode text.

    For example, `\sum_i \frac{\alpha_i}{n - r}` becomes `∑_i α_i/(n - r)`.
    """
    latex = re.sub(r"\\t?frac(\w)(\w)", r"\1/\2", re.sub(LAYOUT_PATTERN, "", formula[2]))
    latex = latex.replace(r"\sqrt", "√").replace(r"\{", "(").replace(r"\}", ")")
    while (flattened := re.sub(INNERMOST_GROUP_PATTERN, _flatten_group, latex)) != latex:
        latex = flattened
    return re.sub(r"\\([a-zA-Z]+)", lambda command: html5.get(f"{command[1]};", command[1]), latex)


def _flatten_group(group):
    """Return the match `group`, a LaTeX fraction or brace group, without braces."""
    numerator, denominator, content = group.groups()
    if numerator is None:
        return _parenthesize(content)
    return f"{_parenthesize(numerator)}/{_parenthesize(denominator)}"


def _parenthesize(expression):
    """Return `expression`, in parentheses if it has more than one term."""
    return f"({expression})" if re.search(r"[-+ ]", expression.strip()) else expression


def _convert_to_plain_text(markup):
    """Return the HTML `markup` as one line of text, with its formulas in Unicode."""
    text = re.sub(r"<[^>]*>", "", re.sub(FORMULA_PATTERN, _convert_to_plain_formula, markup))
    return " ".join(html.unescape(text).split())


@event_priority(-100)  # after the search plugin has written its index
def on_post_build(config):
    """Convert the search index to a script, because a file: page cannot fetch JSON."""
    index = Path(config.site_dir, "search", "search_index.json")
    sections = [
        {
            "url": section["location"],
            "title": _convert_to_plain_text(section["title"]),
            "text": _convert_to_plain_text(section["text"]),
        }
        for section in json.loads(index.read_text("utf-8"))["docs"]
    ]
    index.with_name("sections.js").write_text(f"const SECTIONS = {json.dumps(sections)};", "utf-8")
    index.unlink()
