"""Compare `cart` with rpart, to depth 4, on the public files that have no missing values."""

import csv
import subprocess

import pytest
from oracles.test_rpart import SCRIPT, count_matching_nodes
from support import get_row_dicts, require_executable

import minitree

UCI_NAMES = [
    "anneal", "car", "contact-lenses", "credit-g", "diabetes", "glass", "ionosphere", "iris",
    "kr-vs-kp", "letter", "lymph", "nursery", "segment", "sonar", "spambase", "splice",
    "tic-tac-toe", "vehicle", "waveform-5000", "weather.nominal", "weather.numeric", "zoo",
]  # fmt: skip
CSV_NAMES = [
    "bank", "student-mat", "watermelon-2.0", "watermelon-3.0", "winequality-red",
    "winequality-white",
]  # fmt: skip
FILES = [*map("uci/{}.arff".format, UCI_NAMES), *map("wild/{}.csv".format, CSV_NAMES)]


def _encode_for_rpart(data):
    """Return the columns of `data` with names that are valid in R.

    Each category gets a letter prefix, so that R does not parse it as a number.
    """
    columns = {}
    for i, (attribute, cells) in enumerate((*data.columns, data.target)):
        name = "y" if i == len(data.columns) else f"x{i}"
        columns[name] = cells if attribute.numeric else [f"v{cell}" for cell in cells]
    return columns


@pytest.mark.parametrize("name", FILES)
def test_depth_four_trees_match_rpart(shared, tmp_path, name):
    columns = _encode_for_rpart(minitree.read(shared / "data" / name))
    with open(tmp_path / "rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values())])
    (tmp_path / "grow.R").write_text(SCRIPT)
    argv = [require_executable("Rscript"), "grow.R", "rows.csv"]
    leaves = subprocess.check_output(argv, cwd=tmp_path, text=True).split()
    data = minitree.from_columns(columns, keep=list(columns)[:-1])
    tree = minitree.fit(data, "cart", prune="none", max_depth=4)
    match_count = count_matching_nodes(
        tree, get_row_dicts(data), [f"{int(leaf):b}" for leaf in leaves]
    )
    tie_count = name == "uci/glass.arff"  # one node there has two best splits
    assert tree.size.leaves - 1 == len(set(leaves)) - 1 == match_count + tie_count
