"""An edit to a formula changes the default engine's trees just as it changes the plain one's."""

import ast
import inspect
import shutil
from functools import partial
from importlib import import_module
from unittest.mock import Mock

import pytest
from support import ROOT, make_random_columns, make_random_dataset, run_minitree_process

import minitree
from minitree.criteria import anova1, error, gini
from minitree.fast.checks import MISMATCH_NOTE
from minitree.fast.engine import FastEngine
from minitree.stats import entropy
from minitree.training.presets import METHODS, get_preset
from minitree.training.workers import choose_process_count

CLASSIFICATION_DATASETS = (
    make_random_dataset(5, rows=150, numeric=3),
    make_random_dataset(6, rows=150, classes=2, numeric=0),
)
COLUMNS = make_random_columns(5, rows=150)
REGRESSION_DATA = minitree.from_columns(COLUMNS | {"y": [x + 1 for x in COLUMNS.pop("x0")]})

# Each formula, and the methods that depend on it. A trailing + means regression.
FORMULAS = {
    "stats.impurity.entropy": "id3 c45 ccp gain-ratio distance",
    "stats.impurity.gini": "gini cart catanova ccp-gini",
    "stats.hellinger.hellinger_distance": "hellinger",
    "criteria.id3.weighted_impurity": "id3 c45 gini error",
    "criteria.anova1.sum_of_squares_from_totals": "anova1 anova2 cart+ anova2+",
    "criteria.anova2.total_sum_of_squares": "anova2",
    "criteria.anova2.expectation": "anova2 catanova anova2+",
    "criteria.anova2.apply_search_penalty": "anova2 catanova",
    "criteria.catanova.between_sum_of_squares": "catanova",
    "criteria.c45.threshold_penalty": "c45",
    "criteria.c45.split_information": "c45",
    "criteria.c45.average_gain": "c45",
    "criteria.chi2.statistic": "chi2",
    "criteria.contribution.simplified_entropy": "contribution",
    "criteria.error.error_rate": "error",
    "criteria.mdl.order_bits": "mdl",
}
for name in METHODS:
    module_name = get_preset(name).criterion.__name__.removeprefix("minitree.")
    FORMULAS[f"{module_name}.score"] = f"{FORMULAS.get(f'{module_name}.score', '')} {name}"
CASES = [(formula, name) for formula, names in FORMULAS.items() for name in names.split()]


def patch_formula(monkeypatch, formula):
    """Replace each `return x` in the function `formula` with `return 1 / (0.1 + abs(x))`."""
    module_name, _, name = formula.rpartition(".")
    function = getattr(import_module(f"minitree.{module_name}"), name)
    source = ast.parse(inspect.getsource(function))
    for node in ast.walk(source):
        if isinstance(node, ast.Return):
            node.value = ast.parse(f"1 / (0.1 + abs({ast.unparse(node.value)}))", mode="eval").body
    namespace = dict(function.__globals__)
    exec(ast.unparse(source), namespace)
    monkeypatch.setattr(function, "__code__", namespace[function.__name__].__code__)


def fit_trees(name, engine):
    """Return the text of the trees that the method `name` fits with `engine`."""
    options = {"engine": engine, "max_depth": 3, "prune": "none"}
    return [
        str(minitree.fit(data, name.rstrip("+"), **options))
        for data in ([REGRESSION_DATA] if "+" in name else CLASSIFICATION_DATASETS)
    ]


@pytest.mark.parametrize("formula, name", CASES)
def test_patched_formula_affects_both_engines(monkeypatch, formula, name):
    original_output = fit_trees(name, "plain")
    patch_formula(monkeypatch, formula)
    assert fit_trees(name, "fast") == fit_trees(name, "plain") != original_output


def test_score_replaced_between_fits_takes_effect(monkeypatch):
    assert minitree.fit(CLASSIFICATION_DATASETS[0], "anova2").size.nodes > 1
    monkeypatch.setattr("minitree.criteria.anova2.score", lambda table: 0)
    assert minitree.fit(CLASSIFICATION_DATASETS[0], "anova2").size.nodes == 1


@pytest.mark.parametrize(
    "name, replacement",
    [
        ("anova2.score", anova1.score),
        ("gini.gini", entropy),
        ("gini.score", error.score),
        ("anova2.score", partial(anova1.score)),
        ("anova2.score", Mock(return_value=0.9)),
    ],
)
def test_replaced_formula_affects_both_engines(monkeypatch, name, replacement):
    method = name.partition(".")[0]
    original_output = fit_trees(method, "fast")
    monkeypatch.setattr(f"minitree.criteria.{name}", replacement)
    assert fit_trees(method, "fast") == fit_trees(method, "plain") != original_output


def test_replaced_c45_selection_affects_both_engines(monkeypatch):
    original_output = fit_trees("c45", "fast")
    monkeypatch.setattr("minitree.criteria.c45.shortlist", lambda candidates, data: candidates[-1:])
    assert fit_trees("c45", "fast") == fit_trees("c45", "plain") != original_output


def copy_package(directory):
    return shutil.copytree(ROOT / "minitree", directory / "minitree")


@pytest.mark.parametrize(
    "module, original, replacement, criterion",
    [
        (
            "criteria/anova2",
            "return apply_search_penalty(",
            "return 0 * apply_search_penalty(",
            "anova2",
        ),
        ("criteria/anova2", "if n <= r or", "if 50 < n < 60 or n <= r or", "anova2"),
        ("criteria/id3", "    return impurity(t", "    return table.n > 8 and impurity(t", "id3"),
        ("stats/impurity", "return bits", "return bits * (not 60 < n < 120)", "id3"),
        ("core/table", "tuple(map(sum, n_ij))", "tuple(sum(row) + 9 for row in n_ij)", "id3"),
        ("core/engine", "] += weight", "] += 2 * weight", "id3"),
        (
            "splitters/threshold",
            "int(value > self.threshold)",
            "int(value <= self.threshold)",
            "id3",
        ),
    ],
)
def test_an_edited_file_changes_the_default_engine(
    tmp_path, module, original, replacement, criterion
):
    def run_command(*arguments):
        result = run_minitree_process("iris", "--criterion", criterion, *arguments, cwd=tmp_path)
        assert result.returncode == 0
        lines = result.stdout.decode().splitlines()
        return [line for line in lines if line and MISMATCH_NOTE not in line]

    path = copy_package(tmp_path) / f"{module}.py"
    original_output = run_command()
    path.write_text(path.read_text("utf-8").replace(original, replacement), "utf-8")
    assert run_command() == run_command("--engine", "plain") != original_output


def test_added_comments_keep_fast_engine(tmp_path):
    for path in (copy_package(tmp_path) / "criteria").glob("*.py"):
        path.write_text("# A comment.\n" + path.read_text("utf-8"), "utf-8")
    result = run_minitree_process("iris", "--criterion", "c45", cwd=tmp_path)
    assert b"Size:" in result.stdout
    assert MISMATCH_NOTE.encode() not in result.stdout + result.stderr


@pytest.mark.parametrize("name", [*METHODS, "cart+", "anova2+"])
@pytest.mark.parametrize("options", [{}, {"missing": "value"}, {"min_leaf": 3}])
def test_unedited_formulas_pass_verification(name, options):
    for data in [REGRESSION_DATA] if "+" in name else CLASSIFICATION_DATASETS:
        assert (
            MISMATCH_NOTE not in minitree.fit(data, name.rstrip("+"), max_depth=1, **options).notes
        )


@pytest.mark.parametrize(
    "options, is_fast",
    [({}, False), ({"engine": "fast"}, True), ({"ensemble": "bagging", "trees": 2}, True)],
)
def test_only_a_single_small_fit_uses_the_plain_engine(monkeypatch, options, is_fast):
    constructor = Mock(wraps=FastEngine)
    monkeypatch.setattr("minitree.fast.checks.FastEngine", constructor)
    minitree.fit(minitree.read("play-tennis"), "id3", **options)
    assert constructor.called == is_fast


def test_an_ensemble_reports_the_mismatch(monkeypatch):
    monkeypatch.setattr("minitree.criteria.anova2.score", anova1.score)
    assert (
        MISMATCH_NOTE
        in minitree.fit(CLASSIFICATION_DATASETS[0], "anova2", ensemble="bagging", trees=2).notes
    )


@pytest.mark.parametrize(
    "name, replacement",
    [
        ("criteria.anova2.score", anova1.score),
        ("criteria.anova2.score", Mock()),
        ("criteria.gini.gini", entropy),
        ("splitters.threshold.midpoint", min),
    ],
)
def test_a_replaced_formula_disables_worker_processes(monkeypatch, name, replacement):
    assert choose_process_count(60, 2) == 2
    monkeypatch.setattr(f"minitree.{name}", replacement)
    assert choose_process_count(60, 2) == 1


@pytest.mark.parametrize(
    "is_affected", [lambda table: table.n >= 300, lambda table: len(table.counts) > 5]
)
def test_edit_that_affects_only_large_tables_takes_effect(monkeypatch, is_affected):
    columns = make_random_columns(1, rows=2000, numeric=0)
    columns["wide"] = [f"{label}-{i % 3}" for i, label in enumerate(columns["y"])]
    data = minitree.from_columns(columns, "y")
    original_score = gini.score
    monkeypatch.setattr(gini, "score", lambda x: 0 if is_affected(x) else original_score(x))
    trees = [minitree.fit(data, "gini", max_depth=1, engine=name) for name in (None, "plain")]
    assert str(trees[0]) == str(trees[1])
