"""The papers' pages: their arithmetic is correct, and their prose and excerpts are current."""

import copy
import math
import re
import shlex

import pytest
from pages import BLOCK_PATTERN, DOCS, fill_blocks
from refresh import format_excerpt, generate_block, remove_docstring
from scipy import stats
from walks import anova, ccpdt, contribution

from minitree.criteria import anova1, anova2, ccp, hellinger, id3
from minitree.criteria import contribution as factor

EXAMPLES = {"anova": anova.PAPER, "contribution": contribution.PLANTS, "ccpdt": ccpdt.PAYMENTS}


def read_page(paper):
    return (DOCS / "papers" / f"{paper}.md").read_text("utf-8")


def evaluate_arithmetic(arithmetic):
    """Return the value of `arithmetic`, an expression in the pages' notation."""
    expression = re.sub(r"√([\d.]+)", r"√(\1)", arithmetic)
    for symbol, replacement in {"−": "-", "·": "*", "²": "**2", "₂": "2", "√": "sqrt"}.items():
        expression = expression.replace(symbol, replacement)
    return eval(expression, {"log2": math.log2, "ln": math.log, "sqrt": math.sqrt, "C": math.comb})


def find_best_attribute(example, score):
    """Return the name of the attribute with the highest `score` at the root of `example`."""
    tables = example.get_tables()
    return max(tables, key=lambda name: score(tables[name]))


@pytest.mark.parametrize("paper", EXAMPLES)
def test_printed_arithmetic_matches_computed_values(paper):
    equations = re.findall(r"(?<=\| )([^|=\n]+) = ([\d.]+) (?=\|)", read_page(paper))
    assert len(equations) > 20
    for arithmetic, value in equations:
        assert evaluate_arithmetic(arithmetic) == pytest.approx(float(value), abs=2e-4), arithmetic


@pytest.mark.parametrize("paper", EXAMPLES)
def test_the_command_grows_the_tree_of_the_page(paper, cli, monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    [line] = re.findall(r"(?m)^python -m minitree (.*) --explain$", read_page(paper))
    assert str(EXAMPLES[paper].tree) in cli(*shlex.split(line)).out
    assert cli(*shlex.split(line), "--explain").status == 0


def test_anova_example_exercises_every_step():
    paper = anova.PAPER
    assert (find_best_attribute(paper, anova1.score), find_best_attribute(paper, anova2.score)) == (
        "day",
        "rain",
    )
    assert paper.tree.class_codes == {"walk": 0, "bike": 1, "bus": 2}
    assert paper.decisions[2].node.stop == "low-score"
    assert paper.get_tables(3)["day"].n == paper.get_tables(3)["day"].r
    assert [
        line.endswith("| a leaf |") for line in anova.format_class_codings().splitlines()[2:]
    ] == [0, 0, 0, 1]

    tables = anova.EXTENDED.get_tables()
    unpenalized_score = anova2.score(copy.replace(tables["temp"], thresholds=1))
    assert unpenalized_score > anova2.score(tables["rain"]) > 0.8 > anova2.score(tables["temp"])


def test_the_correction_changes_the_root():
    plants = contribution.PLANTS
    assert (
        find_best_attribute(plants, id3.score)
        == find_best_attribute(plants, factor.score)
        == "field"
    )
    assert plants.get_attribute_name(plants.root.best) == "spots"
    candidates = plants.decisions[3].candidates
    assert [
        plants.get_attribute_name(candidate)
        for candidate in (
            factor.find_highest_gain_candidate(candidates),
            *factor.find_most_valued_candidates(candidates),
        )
    ] == [
        "wilt",
        "field",
    ]


def test_ccpdt_breaks_a_tie_and_needs_both_passes():
    payments = ccpdt.PAYMENTS
    assert [
        payments.get_attribute_name(candidate)
        for candidate in ccp.find_top_candidates(payments.root.candidates)
    ] == [
        "shop",
        "amount",
    ]
    assert (
        payments.get_attribute_name(payments.root.best)
        == find_best_attribute(payments, hellinger.score)
        == "amount"
    )
    tests = re.findall(
        r"\| (\d+) \|.*\| (\d+), (\d+), (\d+), (\d+) \| ([\d.]+) \|", read_page("ccpdt")
    )
    significant = set()
    for node, a, b, c, d, p in (map(float, test) for test in tests):
        expected_p = stats.fisher_exact([[a, b], [c, d]], alternative="greater").pvalue
        assert p == pytest.approx(expected_p, abs=5e-5)
        if p < 0.01:
            significant.add(node)
    assert significant == {1, 4}
    assert [node.is_leaf for node in map(payments.tree.nodes.get, (3, 4, 7))] == [0, 0, 1]


@pytest.mark.parametrize("paper", EXAMPLES)
def test_every_excerpt_and_result_is_a_generated_block(paper):
    walk = read_page(paper).partition("## Glossary")[0]
    assert "```python" not in BLOCK_PATTERN.sub("", walk)
    assert fill_blocks(fill_blocks(walk, lambda name: "stale"), generate_block) == walk


def test_an_edited_formula_changes_its_result(monkeypatch):
    monkeypatch.setattr(anova2, "expectation", lambda S_A, S_T, n, r: S_T)
    assert generate_block("walk anova.format_expectations") not in read_page("anova")


def test_an_excerpt_names_its_file_and_drops_only_the_docstring():
    source = 'def f():\n    """One.\n\n    Two.\n    """\n\n    # why\n    return "text"\n'
    assert remove_docstring(source) == 'def f():\n    # why\n    return "text"\n'
    assert remove_docstring(source.replace("    # why\n", "")) == 'def f():\n    return "text"\n'
    assert format_excerpt(["minitree.core.node.ClassNode.is_pure"]).startswith(
        "```python\n# minitree/core/node.py\nclass ClassNode:\n    @property\n    def is_pure("
    )
    assert anova2.expectation.__doc__ in format_excerpt(
        ["minitree.criteria.anova2.expectation+doc"]
    )
