"""The README and the manual: their examples run, and the code that they point to exists."""

import doctest
import os
import re
import shlex
import sys

import pytest
from pages import BLOCK_PATTERN, fill_blocks, list_pages
from refresh import find_stale_pages
from support import ROOT, run_minitree_process

import minitree

PAGES = list_pages()
CODE_BLOCK_PATTERN = r'(?ms)^```(\w+)(?: title="(.*?)")?\n(.*?)^```$'
PAGES_WITH_EXAMPLES = [
    page for page in PAGES if re.search("```(console|pycon)", page.read_text("utf-8"))
]


def get_page_id(page):
    return str(page.relative_to(ROOT))


def check_console_session(session):
    """Run each `$` command in `session`, and compare its output with the lines below it."""
    for line, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
        python, *argv = shlex.split(line)
        assert python.startswith("python") and argv[:2] == ["-m", "minitree"]
        result = run_minitree_process(*argv[2:], env={"PYTHONIOENCODING": "utf-8"})
        actual = result.stdout.decode().replace(os.linesep, "\n")
        assert result.returncode == 0, result.stderr
        assert doctest.OutputChecker().check_output(
            expected.replace("...\n", "..."), actual, doctest.ELLIPSIS
        ), actual


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=get_page_id)
def test_examples_print_the_documented_output(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {}
    for language, title, text in re.findall(
        CODE_BLOCK_PATTERN, BLOCK_PATTERN.sub("", page.read_text("utf-8"))
    ):
        if title:
            (tmp_path / title).write_text(text, "utf-8")
        elif language == "console":
            check_console_session(text)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, namespace, get_page_id(page), None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            namespace = test.globs
        else:
            assert language == "sh", "this block would go untested"
    sys.modules.pop("mine", None)


def test_referenced_files_and_definitions_exist():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    references = re.findall(r"`((?:minitree|tests)/[\w/]+\.py)(?:::(\w+))?`", text)
    for path, member in references:
        source = (ROOT / path).read_text("utf-8")
        assert not member or re.search(rf"(?m)(def|class) {member}\b|^{member}(:| =)", source), (
            path,
            member,
        )
    assert len(references) > 40


def test_generated_blocks_are_current():
    assert [get_page_id(page) for page, _ in find_stale_pages()] == [], (
        "run: python docs/refresh.py"
    )


def test_fill_blocks_changes_only_the_named_block():
    page = "<!-- begin a -->\n{}<!-- end -->\ntext\n<!-- begin a-2 -->\nkept\n<!-- end -->\n".format
    assert fill_blocks(page("old\n"), {"a": r"\1 new"}.get) == page("\n\\1 new\n\n")


def test_iris_svg_is_current():
    picture = minitree.fit(minitree.read("iris"), "anova2").export("svg")
    assert (ROOT / "docs/img/iris.svg").read_text("utf-8") == picture
