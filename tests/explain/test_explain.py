"""Worked solutions: their arithmetic, their phrases and their depth limit."""

import math
import re

import pytest
from support import get_tree_structure, make_random_dataset, make_special_character_dataset

import minitree
from minitree import MinitreeError, Step
from minitree.explain.solution import iter_solution_blocks

PYTHON_OPERATORS = {
    "−": "-",
    "·": "*",
    "²": "**2",
    "log₂": "log2",
    "√": "sqrt",
    "^": "**",
    "ln": "log",
}


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@pytest.mark.parametrize(
    "data", [minitree.read("play-tennis-numeric"), make_random_dataset(1, rows=40, missing=0.1)]
)
def test_each_substitution_evaluates_to_its_value(criterion, data):
    tree = minitree.fit(data, criterion, trace=True)
    steps = [
        block
        for block in iter_solution_blocks(tree, levels=2)
        if isinstance(block, Step) and block.numbers
    ]
    steps = [
        step for step in steps if not re.search("Fisher|…", step.numbers) and step.value != math.inf
    ]
    for step in steps:
        code = re.sub(
            "|".join(map(re.escape, PYTHON_OPERATORS)),
            lambda match: PYTHON_OPERATORS[match[0]],
            step.numbers,
        )
        assert eval(code, vars(math).copy()) == pytest.approx(step.value, rel=5e-3, abs=2e-3), step
    assert len(steps) >= 4


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
def test_a_trace_changes_no_tree_and_explains_every_node(criterion):
    data = make_random_dataset(2, missing=0.1)
    tree = minitree.fit(data, criterion, trace=True, missing="value")
    assert get_tree_structure(tree) == get_tree_structure(
        minitree.fit(data, criterion, missing="value")
    )
    assert len(re.findall("(?m)^(Split on|It is a leaf)", tree.explain(levels=99))) == len(
        tree.trace.decisions
    )


@pytest.mark.parametrize(
    "criterion, phrases",
    [
        (
            "anova2",
            ["3²/5 + 0²/4 + 2²/5 − 5²/14 = 0.8143", "= 3.2143", "= 0.6511", "lower --alpha"],
        ),
        ("id3", ["= 0.9403", "= 0.2467", "Split on outlook"]),
        ("c45", ["= 0.1564", "average gain", "estimated errors as a leaf"]),
        ("contribution", ["A1, with the highest plain gain, is outlook", "Σ sgn(n_ij)/n = 5/14"]),
        ("ccp", ["tpr_1 = 3/5", "fpr_1 = 2/9", "CCP(1→1)", "Fisher([[4, 0], [5, 5]]) = 0.1259"]),
    ],
)
def test_play_tennis_solution_contains_the_expected_steps(cli, criterion, phrases):
    output = cli("play-tennis", "--criterion", criterion, "--explain").out
    assert [phrase for phrase in phrases if phrase not in output] == []


def test_watermelon_tie_is_reported_and_can_be_overridden(shared, cli):
    arguments = shared / "data/wild/watermelon-2.0.csv", "--criterion", "id3", "--node", 2
    assert "A tie between 根蒂, 脐部, 触感" in cli(*arguments).out
    forced = cli(*arguments, "--force", "2=脐部").out
    assert "Split on 脐部, as --force says" in forced
    assert "│   ├── 脐部 = " in forced


@pytest.mark.parametrize(
    "name, phrases",
    [
        ("3.0", ["密度 ≤ 0.3815", "0.2624", "含糖率 ≤ 0.126", "0.3493"]),
        ("2.0a-bom", ["14/17·0.306 = 0.252", "0.4236"]),
    ],
)
def test_watermelon_solution_with_numeric_and_missing_values(shared, cli, name, phrases):
    output = cli(shared / f"data/wild/watermelon-{name}.csv", "--criterion", "id3", "--explain").out
    assert [phrase for phrase in phrases if phrase not in output] == []


def test_large_tree_solution_is_truncated_with_a_levels_hint():
    tree = minitree.fit(make_random_dataset(1, rows=600), "id3", trace=True)
    assert "--levels" in tree.explain()
    assert len(tree.explain()) < len(tree.explain(levels=6))
    assert re.findall(r"(?m)^Node (\d+)", tree.explain(node=40)) == ["40"]


def test_custom_criterion_is_explained(cli, write):
    function_path = write(
        "def purity(table):\n    return max(map(max, table.counts)) / table.n\n", "plain.py"
    )
    assert (
        "score = 0.4286"
        in cli("play-tennis", "--criterion", f"{function_path}:purity", "--explain").out
    )
    module_path = write(
        "from minitree import Step\nscore = lambda t: 1\nsteps = lambda t: [Step('Q', 'one', '', 1)]\n",
        "rich.py",
    )
    assert "Q = one = 1" in cli("play-tennis", "--criterion", module_path, "--explain").out


def test_explaining_needs_a_trace():
    with pytest.raises(MinitreeError, match="trace=True"):
        minitree.fit(minitree.read("iris")).explain()


def test_markdown_escapes_special_characters():
    from markdown import markdown

    html = markdown(
        minitree.fit(make_special_character_dataset(), trace=True).explain("markdown"),
        extensions=["extra"],
    )
    assert "<table>" in html
    assert "<b>" not in html
    assert "</script>" not in html
