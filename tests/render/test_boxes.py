"""Node boxes, document formats and the renderers' lazy imports."""

import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import minitree
from minitree.document.blocks import Figure, Title
from minitree.document.latex_writer import get_box_width
from minitree.errors import MinitreeError
from minitree.render.documents import render_blocks
from minitree.render.formats import DOCUMENT_FORMATS, EXTENSIONS
from minitree.render.outline import iter_boxes


def test_value_resembling_a_truncated_subset_is_not_reported_as_truncated():
    columns = {"a": ["3 more}", "b"] * 4, "y": ["p", "q"] * 4}
    text = minitree.fit(minitree.from_columns(columns), "id3").export("text")
    assert "a = 3 more}" in text
    assert "cut short" not in text


def test_tikz_boxes_of_one_level_keep_their_order_and_do_not_overlap():
    tree = minitree.fit(minitree.read("iris"), "cart", prune="none")
    xs = [float(x) for x in re.findall(r"\(n\d+\) at \(([^,]+),", tree.export("latex"))]
    node_boxes = list(iter_boxes(tree))
    assert len(xs) == len(node_boxes) == tree.size.nodes
    for depth in range(1, tree.size.depth + 1):
        level = [(x, get_box_width(box)) for x, box in zip(xs, node_boxes) if box.depth == depth]
        assert all(
            x + left_width / 2 <= y - right_width / 2 + 0.01
            for (x, left_width), (y, right_width) in pairwise(level)
        )


@pytest.mark.parametrize("format", DOCUMENT_FORMATS)
def test_only_html_renders_a_figure(format):
    document = render_blocks([Title("Heading"), "Prose.", Figure("<hr id=drawn>")], format)
    assert "Heading" in document
    assert "Prose." in document
    assert ("drawn" in document) == (format == "html")


def test_render_rejects_a_non_document_format():
    with pytest.raises(MinitreeError, match="markdown"):
        render_blocks(["Prose."], "dot")


def test_file_extensions_are_unique():
    extensions = [
        extension for format_extensions in EXTENSIONS.values() for extension in format_extensions
    ]
    assert len(extensions) == len(set(extensions))


def test_text_output_imports_no_other_renderer():
    code = (
        "import sys; from minitree.cli import main; main(['iris', '--criterion', 'anova2']); "
        "print(*sys.modules)"
    )
    root = Path(minitree.__file__).parent.parent
    output = subprocess.check_output([sys.executable, "-c", code], cwd=root, encoding="utf-8")
    loaded = set(re.findall(r"minitree\.\S+", output))
    assert "minitree.render.report" in loaded
    assert not loaded & {
        "minitree.document.html_writer",
        "minitree.document.latex_writer",
        "minitree.render.page",
        "minitree.render.pictures",
        "minitree.render.svg",
    }
