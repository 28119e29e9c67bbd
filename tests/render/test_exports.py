"""Exports to rules, DOT, Mermaid, SVG and Python."""

import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest
from support import (
    SPECIAL_STRINGS,
    get_row_dicts,
    make_random_columns,
    make_random_dataset,
    make_special_character_dataset,
    require_executable,
)

import minitree
from minitree.document.characters import escape_control_characters

SVG_TEXT = "{http://www.w3.org/2000/svg}text"


def _extract_svg_texts(svg):
    return {
        element.text.strip()
        for element in ElementTree.fromstring(svg).iter(SVG_TEXT)
        if element.text
    }


def _load_python_export(tree):
    """Execute the Python export of `tree` and return its namespace."""
    module = {}
    exec(tree.export("python"), module)
    return module


def test_text_export_escapes_control_characters():
    output = minitree.fit(make_special_character_dataset()).export("text")
    assert "\x1b" not in output
    assert all(f"class = {escape_control_characters(text)} →" in output for text in SPECIAL_STRINGS)


def test_svg_preserves_special_characters():
    assert _extract_svg_texts(minitree.fit(make_special_character_dataset()).export("svg")) >= set(
        map(escape_control_characters, SPECIAL_STRINGS)
    )


def test_dot_preserves_special_characters():
    dot = minitree.fit(make_special_character_dataset()).export("dot").encode()
    dot_process = subprocess.run(
        [require_executable("dot"), "-Tsvg"], input=dot, capture_output=True, check=True
    )
    assert _extract_svg_texts(dot_process.stdout) >= set(
        map(escape_control_characters, SPECIAL_STRINGS)
    )


def test_python_export_preserves_special_characters():
    predict = _load_python_export(minitree.fit(make_special_character_dataset()))["predict"]
    assert [predict({"class": text}) for text in SPECIAL_STRINGS] == SPECIAL_STRINGS[::-1]


@pytest.mark.parametrize("criterion", ["c45", "id3", "ccp"])
@pytest.mark.parametrize(
    "options",
    [{}, {"missing": "value"}, {"bins": {"x0": 4}}, {"max_depth": 0}, {"splits": "subset"}],
)
def test_python_agrees_on_every_row(criterion, options):
    tree = minitree.fit(make_random_dataset(1, rows=200, missing=0.1), criterion, **options)
    module = _load_python_export(tree)
    for row in get_row_dicts(make_random_dataset(2, rows=100, missing=0.3)):
        for variant in row, row | {"c0": "unseen", "c1": "?", "x1": "0.5"}:
            assert module["predict_proba"](variant) == tree.predict_proba(variant)
            assert module["predict"](variant) == tree.predict(variant)


def test_regression_predictions_match_across_api_export_and_cli(cli, write):
    columns = make_random_columns(1, rows=200, missing=0.1)
    columns["y"] = [int(label[1]) + i / 999 for i, label in enumerate(columns["y"])]
    tree = minitree.fit(columns, regression=True, max_leaves=12)
    rows = get_row_dicts(make_random_dataset(2, missing=0.3))
    expected = tree.predict(rows)
    assert len(set(expected)) > 12
    assert list(map(_load_python_export(tree)["predict"], rows)) == expected
    tree.save("m.json")
    path = write(pd.DataFrame(rows).to_csv(index=False))
    predictions = pd.read_csv(io.StringIO(cli("predict", "m.json", path).out))
    assert list(predictions["prediction"]) == pytest.approx(expected)
    assert "no probabilities" in cli("predict", "m.json", path, "--proba").error


def test_python_export_has_no_dependencies(cli, tmp_path):
    cli("play-tennis", "--output", "tennis.py")
    code = "import tennis; print(tennis.predict({'outlook': 'overcast'}))"
    assert (
        subprocess.check_output([sys.executable, "-S", "-E", "-c", code], cwd=tmp_path, text=True)
        == "yes\n"
    )


def test_rules_merge_conditions_and_report_exact_support_and_confidence():
    data = minitree.read("iris")
    rules = re.findall(
        r"IF (.*) THEN species = (\w+)  \[support (\d+) .* ([\d.]+)%\]",
        minitree.fit(data).export("rules"),
    )
    assert len(rules) == 5
    assert rules[1][0] == "0.6 < petal_width ≤ 1.7 AND petal_length ≤ 4.9"
    for premise, label, support, confidence in rules:
        covered = [
            row
            for row in get_row_dicts(data)
            if eval(premise.replace("≤", "<=").replace("AND", "and"), {}, row)
        ]
        correct_count = sum(row["species"] == label for row in covered)
        assert (len(covered), f"{100 * correct_count / len(covered):.1f}") == (
            int(support),
            confidence,
        )


def test_empty_branches_share_one_line():
    values = ", ".join(f"v{i}" for i in range(30))
    text = f"@relation r\n@attribute x {{{values}}}\n@attribute y {{a, b}}\n@data\nv0,a\nv1,b\n"
    tree = minitree.fit(minitree.read(io.StringIO(text)), "id3")
    assert tree.size == (31, 30, 28, 1)
    assert str(tree).splitlines()[3:] == ["└── x = v2, v3, v4 and 25 more → a (no rows)"]


def test_a_notebook_gets_a_picture_of_bounded_size():
    picture = minitree.fit(make_random_dataset(1, rows=2000), "id3")._repr_svg_()
    assert 10 < picture.count("data-node") < 250
    assert "more below" in picture


def _fit_multiway_stump(branch_count):
    columns = {
        "x": [f"v{i}" for i in range(branch_count)],
        "y": ["ab"[i % 2] for i in range(branch_count)],
    }
    return minitree.fit(minitree.from_columns(columns, keep=["x"]), "id3")


@pytest.mark.parametrize("edge_count", [520, 1000])
def test_mermaid_export_accepts_more_than_500_edges(edge_count):
    assert _fit_multiway_stump(edge_count).export("mermaid").count("-->") == edge_count


def test_mermaid_export_rejects_more_than_50_000_characters():
    with pytest.raises(minitree.MinitreeError, match="5,000 branches and 50,000 characters"):
        _fit_multiway_stump(2000).export("mermaid")
