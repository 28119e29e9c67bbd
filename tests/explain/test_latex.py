"""LaTeX output compiles, fits the page and preserves every character."""

import subprocess
from pathlib import Path

import pytest
from chinese import make_watermelon_csv
from support import require_executable

import minitree
from minitree.document.blocks import Grid
from minitree.render.documents import render_blocks
from minitree.render.outline import build_drawing


def _compile_latex(engine):
    """Run `engine` on out.tex and return the completed process."""
    argv = [require_executable(engine), "-halt-on-error", "out.tex"]
    return subprocess.run(argv, capture_output=True, stdin=subprocess.DEVNULL)


def _extract_pdf_text(engine="pdflatex"):
    """Compile out.tex with `engine`, assert that no box overflows, and return the PDF's text."""
    result = _compile_latex(engine)
    assert result.returncode == 0, result.stdout[-800:]
    assert b"Overfull" not in result.stdout
    return subprocess.check_output([require_executable("pdftotext"), "out.pdf", "-"]).decode()


def test_every_criterion_compiles_with_special_characters(cli, write):
    rows = [
        "a\\b_c,50%$#{}~^,x & y",
        "[1]*,<=30,\\end{document}",
        "a\\b_c,<=30,x & y",
        "?,é,O'Neil",
    ]
    data = write("class,n_i,y\n" + "\n".join(rows * 4))
    bodies = []
    for criterion in minitree.CRITERIA:
        output = cli(
            data, "--criterion", criterion, "--explain", "--cv", 2, "--format", "latex"
        ).out
        assert output.count("\\end{document}") == 1
        preamble, body = output.removesuffix("\\end{document}\n").split("\\begin{document}")
        bodies.append(body)
    write(f"{preamble}\\begin{{document}}{''.join(bodies)}\\end{{document}}", "out.tex")
    text = _extract_pdf_text()
    assert "\\end{document}" in text
    assert "x & y" in text
    assert "--force" in text


def test_a_handout_has_a_title_the_data_and_a_drawn_tree(cli):
    cli("play-tennis", "--criterion", "cart", "--prune", "none", "--output", "out.tex")
    assert "\\begin{tikzpicture}" in Path("out.tex").read_text("utf-8")
    text = _extract_pdf_text()
    assert text.startswith("Decision tree for play")
    assert text.count("overcast") >= 5


def test_non_latin_scripts_appear_in_the_pdf(cli, write):
    labels = ["Σχήμα", "цвет", "날씨", "色泽", "ひらがな", "Việt"]
    rows = [f"{i},{label},{label}\n" for i, label in enumerate(labels[2:] * 2, 1)]
    data = write(f"id,{labels[0]},{labels[1]}\n" + "".join(rows))
    cli(data, "--criterion", "id3", "--brief", "--output", "out.tex")
    text = _extract_pdf_text("xelatex")
    assert [label for label in (*labels, "--keep") if label not in text] == []


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_missing_glyph_fails_the_compilation(cli, write, engine):
    write(render_blocks(["\U00012000"], "latex"), "out.tex")  # cuneiform
    result = _compile_latex(engine)
    assert result.returncode
    assert b"12000" in result.stdout


def test_large_tables_and_trees_fit_the_page(cli, write):
    columns = [f"column{i}" for i in range(60)]
    wide_grid = Grid(columns, [[str(row * i) for i in range(60)] for row in range(80)])
    long_text_grid = Grid(["a", "b"], [["long words " * 30, "w" * 300]] * 8)
    alternating_data = minitree.from_columns({"x": range(80), "y": ["a", "b"] * 40}, keep="x")
    tree = minitree.fit(alternating_data, "id3")
    write(
        render_blocks([wide_grid, long_text_grid, build_drawing(tree, show_numbers=True)], "latex"),
        "out.tex",
    )
    text = _extract_pdf_text()
    assert all(name in text for name in columns)
    assert str(79 * 59) in text
    assert f"[{tree.size.nodes}]" in text


def test_chinese_solutions_sheets_and_feedback_compile(cli, write):
    data = write(make_watermelon_csv(17))
    chinese_flags = ["--language", "zh", "--format", "latex"]
    texts = [
        cli(data, "--criterion", name, "--explain", "--levels", 1, *chinese_flags).out
        for name in ("id3", "c45", "anova2", "cart")
    ]
    [exercise] = minitree.exercises("c45", seed=1, numbers=True, language="zh")
    grade = minitree.check(exercise.data, "是", "c45", language="zh")
    texts += exercise.sheet("latex"), exercise.key("latex"), grade.export("latex")
    preamble = texts[0].partition("\\begin{document}")[0]
    bodies = (
        text.partition("\\begin{document}")[2].partition("\\end{document}")[0] for text in texts
    )
    write(f"{preamble}\\begin{{document}}{''.join(bodies)}\\end{{document}}", "out.tex")
    text = _extract_pdf_text("xelatex")
    assert all(phrase in text for phrase in ("信息熵", "组间平方和", "参考答案", "得分", "IV"))
