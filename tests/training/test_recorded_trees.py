"""Snapshot tests of every method's trees, which detect unintended changes.

To record them again: `MINITREE_SHARED=… PYTHONPATH=tests python tests/training/test_recorded_trees.py`.
"""

import hashlib
import os
import random
import re
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from support import ROOT, make_random_columns

import minitree

SNAPSHOT_PATH = ROOT / "tests/fixtures/recorded-trees.tsv"
SYNTHETIC_DATASETS = {
    "mixed": {"rows": 200},
    "two-classes": {"rows": 300, "classes": 2, "numeric": 3},
    "gaps": {"rows": 150, "missing": 0.2},
    "six-classes": {"rows": 400, "classes": 6, "numeric": 1, "categorical": 5, "missing": 0.03},
    "weighted": {"rows": 120, "classes": 4, "missing": 0.1},
}
PUBLIC_DATASETS = [
    "anneal", "audiology", "breast-cancer", "car", "credit-a", "credit-g", "diabetes", "glass",
    "heart-c", "hepatitis", "labor", "lymph", "soybean", "tic-tac-toe", "vehicle", "vote",
]  # fmt: skip
OPTIONS = {
    "default": {},
    "missing-as-value": {"missing": "value"},
    "min-leaf-5": {"min_leaf": 5, "max_depth": 4},
    "balanced": {"class_weight": "balanced"},
    "pessimistic": {"prune": "pessimistic", "confidence": 0.1},
    "fisher": {"prune": "fisher"},
    "reduced-error": {"prune": "reduced-error"},
}


@cache
def load_dataset(name):
    """Return the public, bundled or synthetic dataset `name`."""
    if name in PUBLIC_DATASETS:
        path = Path(os.environ["MINITREE_SHARED"], f"data/uci/{name}.arff")
        return minitree.read(path, keep=minitree.read(path).header)
    if name not in SYNTHETIC_DATASETS:
        return minitree.read(name)
    weights = random.Random(1).choices([0.5, 1, 2, 3.25], k=120) if name == "weighted" else None
    return minitree.from_columns(
        make_random_columns(len(name), **SYNTHETIC_DATASETS[name]), counts=weights
    )


def summarize_tree(name, criterion, options_name):
    """Fit `criterion` to the dataset `name`, and return the tree's size and a hash of its text."""
    data = load_dataset(name)
    codes = {label: j for j, label in enumerate(data.classes)}
    tree = minitree.fit(data, criterion, class_codes=codes, **OPTIONS[options_name])
    outline = re.sub(r"(?m) \([^(]*\)$", "", str(tree))
    return [*map(str, tree.size), hashlib.sha256(outline.encode()).hexdigest()[:12]]


def read_snapshots(name):
    """Return the recorded summaries for the dataset `name`, keyed by (name, criterion, options)."""
    rows = [line.split("\t") for line in SNAPSHOT_PATH.read_text().splitlines()[1:]]
    return {tuple(row[:3]): row[3:] for row in rows if row[0] == name}


@pytest.mark.parametrize(
    "name", ["play-tennis-numeric", "contact-lenses", "iris", *SYNTHETIC_DATASETS]
)
def test_sample_and_synthetic_trees_match_snapshots(name):
    expected = read_snapshots(name)
    assert len(expected) >= 13 * len(OPTIONS)
    assert {case: summarize_tree(*case) for case in expected} == expected


@pytest.mark.parametrize("name", PUBLIC_DATASETS)
def test_public_dataset_trees_match_snapshots(shared, name):
    expected = read_snapshots(name)
    assert len(expected) >= 13
    assert {case: summarize_tree(*case) for case in expected} == expected


if __name__ == "__main__":
    cases = []
    for name in [
        "play-tennis-numeric",
        "contact-lenses",
        "iris",
        *SYNTHETIC_DATASETS,
        *PUBLIC_DATASETS,
    ]:
        option_names = ["default"] if name in PUBLIC_DATASETS else OPTIONS
        cases.extend(product([name], minitree.CRITERIA, option_names))
    header = ["data", "criterion", "options", "nodes", "leaves", "empty", "depth", "digest"]
    rows = [header, *([*case, *summarize_tree(*case)] for case in cases)]
    SNAPSHOT_PATH.write_text("".join("\t".join(row) + "\n" for row in rows))
