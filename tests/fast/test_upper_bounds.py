"""Upper bounds and worker processes save time, and leave the trees unchanged."""

import random
import subprocess
import sys
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import make_random_columns

import minitree
from minitree.core.node import iter_preorder
from minitree.fast.regression import SplitSearch
from minitree.training import workers


def generate_tied_dataset(seed, row_count, missing=0, weights=None, class_count=0):
    """Return a dataset with few distinct values and duplicate columns, so that many splits tie."""
    rng = random.Random(seed)
    columns = make_random_columns(seed, row_count, missing=missing)
    del columns["y"]
    columns |= {f"{name} again": cells for name, cells in columns.items()}
    columns["grade"] = [rng.choice("abcdef") for _ in range(row_count)]
    y = [rng.randrange(class_count or 6) for _ in range(row_count)]
    return minitree.from_columns(
        columns | {"y": y},
        weights=rng.choices(weights, k=row_count) if weights else None,
        keep=list(columns),
        ordered={"grade": list("abcdef")},
    )


def get_structure(tree):
    """Return the number, split, stop reason and branches of each node of `tree`."""
    return [
        (node.number, node.split, node.stop, list(node.children))
        for node, _ in iter_preorder(tree.root)
    ]


@pytest.mark.parametrize("criterion", ["cart", "anova1", "anova2", "classes"])
@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    row_count=st.integers(4, 50),
    missing=st.sampled_from([0, 0.2]),
    weights=st.sampled_from([None, [1, 2], [0.3, 1, 2.7]]),
    options=st.fixed_dictionaries(
        {},
        optional={
            "splits": st.sampled_from(["subset", "multiway", "one-vs-rest"]),
            "min_leaf": st.sampled_from([0, 3]),
            "alpha": st.sampled_from([0.02, 0.6]),
        },
    ),
)
def test_engines_break_ties_identically(criterion, seed, row_count, missing, weights, options):
    is_regression = criterion != "classes"
    data = generate_tied_dataset(
        seed, row_count, missing, weights, 0 if is_regression else 2 + seed % 2
    )
    options |= {"regression": is_regression, "prune": "none"}
    fast, plain = (
        minitree.fit(data, criterion if is_regression else "cart", engine=engine, **options)
        for engine in ("fast", "plain")
    )
    assert get_structure(fast) == get_structure(plain)


@pytest.mark.parametrize("criterion", ["cart", "anova2"])
@pytest.mark.parametrize(
    "columns",
    [
        {
            "x": [1.5, 1.5, 2.5, 2.5],
            "z": [2.5, 1.5, 1.5, 1.5],
            "y": [0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2],
        },
        {name: [float(row == i) for row in range(12)] for i, name in enumerate("abc")}
        | {"y": [1, 1.00000000048, 1.00000000052] + [-0.33333333344444444] * 9},
    ],
)
def test_engines_agree_on_nearly_equal_targets(criterion, columns):
    data = minitree.from_columns(columns)
    options = {"regression": True, "prune": "none"}
    fast, plain = (
        minitree.fit(data, criterion, engine=engine, **options) for engine in ("fast", "plain")
    )
    assert get_structure(fast) == get_structure(plain)


def test_patched_formula_applies_with_multiple_jobs(monkeypatch):
    monkeypatch.setattr(workers, "MIN_PARALLEL_SECONDS", 0)
    monkeypatch.setattr("minitree.criteria.gini.score", lambda table: table.branch_sizes[0])
    data = minitree.read("iris")
    assert minitree.fit(data, "cart", jobs=2).sequence == minitree.fit(data, "cart").sequence


def test_upper_bounds_skip_most_losing_columns(monkeypatch):
    evaluated_columns = []
    find_best_split = SplitSearch.find_best_split

    def record_column(search, column_index):
        evaluated_columns.append(column_index)
        return find_best_split(search, column_index)

    monkeypatch.setattr(SplitSearch, "find_best_split", record_column)
    size = minitree.fit(generate_tied_dataset(1, 300), regression=True, prune="none").size
    assert len(evaluated_columns) < 1.5 * (size.nodes - size.leaves)


@pytest.mark.parametrize("regression", [False, True])
def test_forced_split_ignores_upper_bounds(regression):
    data = generate_tied_dataset(2, 60)
    for attribute in data.attributes:
        options = {"regression": regression, "prune": "none", "force": {1: attribute.name}}
        assert minitree.fit(data, "cart", **options).nodes[1].column == attribute.name


@pytest.mark.parametrize(
    "options",
    [{"regression": True}, {"class_weight": "balanced", "missing": "value", "engine": "plain"}],
)
def test_parallel_folds_match_serial_pruning_sequence(monkeypatch, options):
    spy = Mock(wraps=workers.run_jobs)
    monkeypatch.setattr(workers, "run_jobs", spy)
    monkeypatch.setattr(workers, "MIN_PARALLEL_SECONDS", 0)
    data = generate_tied_dataset(3, 80, missing=0.1, weights=[1, 2.5])
    serial = minitree.fit(data, "cart", **options)
    assert not spy.called
    parallel = minitree.fit(data, "cart", jobs=2, **options)
    assert spy.called
    assert get_structure(parallel) == get_structure(serial)
    assert parallel.sequence == serial.sequence


def test_cli_starts_workers_only_above_time_threshold(cli, monkeypatch):
    worker_counts = []
    original_run_jobs = workers.run_jobs

    def run_jobs(function, jobs, cores):
        worker_counts.append(cores)
        return original_run_jobs(function, jobs, cores)

    monkeypatch.setattr("minitree.evaluation.cross_validation.run_jobs", run_jobs)
    monkeypatch.setattr(workers, "MIN_PARALLEL_SECONDS", 1e9)
    serial = cli("iris", "--cv", 3, "--jobs", 2).out
    monkeypatch.setattr(workers, "MIN_PARALLEL_SECONDS", 0)
    assert cli("iris", "--cv", 3, "--jobs", 2).out == serial
    assert worker_counts == [1, 2]
    assert "--jobs must be 1 or more" in cli("iris", "--jobs", 0).error


def test_missing_main_guard_raises_error_without_hanging(write):
    script = """
import minitree
data = minitree.from_columns({"x": list(range(50_000)), "y": ["a", "b"] * 25_000}, keep="x")
minitree.cross_validate(data, max_depth=1, folds=2, jobs=2)
"""
    argv = [sys.executable, write(script, "script.py")]
    result = subprocess.run(argv, capture_output=True, text=True, timeout=60, check=False)
    assert "a script lacks `if __name__" in result.stderr  # Python may add a warning of its own
