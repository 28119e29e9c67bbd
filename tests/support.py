"""Data generators and helper functions that several test modules share."""

import io
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import strategies as st

import minitree
from minitree.core.node import iter_preorder

ROOT = Path(__file__).resolve().parent.parent
SPECIAL_STRINGS = [
    "O'Neil",
    "a\\b",
    "x & y",
    "<=30",
    '"',
    "two\nlines",
    "</script><b>",
    "50%_$#{}~^",
    "\x1b[31m",
    "好瓜",
]


def make_slow_param(*values):
    """Return a parametrized case of `values` that runs only with `--slow`."""
    return pytest.param(*values, marks=pytest.mark.slow)


def read_sample_text(name):
    """Return the CSV text of the bundled sample dataset `name`."""
    return (ROOT / "minitree" / "samples" / f"{name}.csv").read_text()


def read_text(text, *arguments, **options):
    """Parse `text` as a data file, passing `arguments` and `options` to `minitree.read`."""
    return minitree.read(io.StringIO(text, newline=""), *arguments, **options)


def get_tree_structure(tree):
    """Return each node's depth, split, branch keys and class counts in `tree`, in preorder."""
    return [
        (depth, node.split, list(node.children), node.counts)
        for node, depth in iter_preorder(tree.root)
    ]


def get_row_dicts(data):
    """Return the rows of the dataset `data` as dicts that include the target column."""
    columns = {
        column.attribute.name: column.decode_cells() for column in (*data.columns, data.target)
    }
    return [dict(zip(columns, cells)) for cells in zip(*columns.values())]


def make_random_columns(seed, rows=60, classes=3, missing=0.0, numeric=2, categorical=3):
    """Return random columns, generated from `seed`, that correlate with the class column `y`.

    `rows` and `classes` are the row and class counts, `numeric` and `categorical` are the column
    counts of each type, and `missing` is the probability that a cell is missing.
    """
    rng = random.Random(seed)
    y = [rng.randrange(classes) for _ in range(rows)]
    columns = {}
    for i in range(categorical):
        value_count = rng.randint(2, 5)
        codes = [j % value_count if rng.random() < 0.4 else rng.randrange(value_count) for j in y]
        columns[f"c{i}"] = [f"v{code}" for code in codes]
    for i in range(numeric):
        digits = rng.randint(0, 2)
        slope = rng.random()
        columns[f"x{i}"] = [round(rng.gauss(slope * j, 1), digits) for j in y]
    for name, cells in columns.items():
        columns[name] = [None if rng.random() < missing else cell for cell in cells]
    return columns | {"y": [f"k{j}" for j in y]}


def make_random_dataset(seed, **options):
    """Return a dataset of `make_random_columns(seed, **options)`."""
    return minitree.from_columns(make_random_columns(seed, **options))


def make_columns_strategy(classes=None):
    """Return a Hypothesis strategy for random columns with `classes` classes (default: 2 to 4)."""
    return st.builds(
        make_random_columns,
        seed=st.integers(0, 10**6),
        rows=st.integers(4, 60),
        classes=st.just(classes) if classes else st.integers(2, 4),
        missing=st.sampled_from([0.0, 0.0, 0.2]),
    )


def make_special_character_dataset():
    """Return a dataset with special characters in a column name, its values and the classes."""
    return minitree.from_columns(
        {"class": SPECIAL_STRINGS * 3, "a<b>&\"c'\\": SPECIAL_STRINGS[::-1] * 3}
    )


def run_minitree_process(*argv, env=None, **options):
    """Run minitree with `argv` in a subprocess, adding `env` to its environment."""
    return subprocess.run(
        [sys.executable, "-m", "minitree", *map(str, argv)],
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
        **options,
    )


def require_executable(name):
    """Return the path of the executable `name`, or skip the test if it is not installed.

    CI installs every oracle and sets MINITREE_ORACLES, so there a missing executable is a failure.
    """
    path = shutil.which(name)
    if not path and not os.environ.get("MINITREE_ORACLES"):
        pytest.skip(f"{name} is not installed")
    assert path, f"{name} is not installed"
    return path
