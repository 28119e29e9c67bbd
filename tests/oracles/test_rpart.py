"""Compare `cart` with R's rpart: recorded results, and live runs on synthetic data."""

import csv
import random
import subprocess
from collections import defaultdict
from statistics import fmean

import pytest
from support import make_random_columns, require_executable

import minitree

# Print the node number of each row's leaf. Node k has the children 2k and 2k + 1.
SCRIPT = """
library(rpart)
for (path in commandArgs(TRUE)) {
  rows <- read.csv(path, stringsAsFactors = TRUE)
  control <- rpart.control(cp = -1, minsplit = 2, minbucket = 1, maxdepth = 4, xval = 0)
  tree <- rpart(y ~ ., rows, control = control)
  cat(rownames(tree$frame)[tree$where], "\\n")
}
"""


def _generate_case(seed):
    """Return synthetic columns for `seed`, and whether their target is numeric."""
    rng = random.Random(seed)
    regression = seed % 3 == 0
    columns = make_random_columns(seed, 400, rng.choice([2, 3, 5]), numeric=rng.randint(0, 2))
    columns = {
        "wide": [f"w{(int(label[1]) + rng.randrange(7))}" for label in columns["y"]]
    } | columns
    if regression:
        columns["y"] = [round(rng.gauss(int(label[1]), 1), 4) for label in columns["y"]]
    return columns, regression


def count_matching_nodes(tree, rows, rpart_paths):
    """Count the nodes at which `tree` and `rpart_paths` partition `rows` identically.

    Where the partitions differ, assert that their impurities tie.
    """
    minitree_paths = [[node.number for node in tree.path(row)] for row in rows]
    target = [row["y"] for row in rows]

    def impurity(row_indices):
        values = [target[i] for i in row_indices]
        if tree.target.numeric:
            return sum((y - fmean(values)) ** 2 for y in values)
        return len(row_indices) - sum(values.count(y) ** 2 for y in set(values)) / len(row_indices)

    def partition_rows(row_indices, paths, depth):
        groups = defaultdict(list)
        for i in row_indices:
            groups[tuple(paths[i][: depth + 2])].append(i)
        return sorted(groups.values())

    queue = [(range(len(rows)), 0)]
    match_count = 0
    for row_indices, depth in queue:
        minitree_groups = partition_rows(row_indices, minitree_paths, depth)
        rpart_groups = partition_rows(row_indices, rpart_paths, depth)
        assert sum(map(impurity, minitree_groups)) == pytest.approx(
            sum(map(impurity, rpart_groups)), abs=1e-9
        )
        if minitree_groups == rpart_groups and len(minitree_groups) > 1:
            match_count += 1
            queue += [(group, depth + 1) for group in minitree_groups]
    return match_count


def test_synthetic_data_against_rpart(tmp_path):
    cases = [_generate_case(seed) for seed in range(30)]
    for seed, (columns, _) in enumerate(cases):
        with open(tmp_path / f"{seed}.csv", "w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values())])
    (tmp_path / "grow.R").write_text(SCRIPT)
    argv = [require_executable("Rscript"), "grow.R", *(f"{seed}.csv" for seed in range(30))]
    lines = subprocess.check_output(argv, cwd=tmp_path, text=True).splitlines()
    for (columns, regression), line in zip(cases, lines, strict=True):
        tree = minitree.fit(columns, "cart", regression=regression, prune="none", max_depth=4)
        rows = [dict(zip(columns, cells)) for cells in zip(*columns.values())]
        assert count_matching_nodes(tree, rows, [f"{int(leaf):b}" for leaf in line.split()]) >= 7


@pytest.mark.parametrize(
    "name, leaves, accuracy",
    [
        ("car", 6, 85.07),
        ("credit-g", 16, 78.30),
        ("tic-tac-toe", 14, 84.34),
        ("vehicle", 16, 72.46),
    ],
)
def test_depth_four_trees_match_recorded_rpart_results(shared, name, leaves, accuracy):
    data = minitree.read(shared / f"data/uci/{name}.arff")
    tree = minitree.fit(data, "cart", prune="none", max_depth=4)
    assert (tree.size.leaves, round(100 * minitree.evaluate(tree, data).accuracy, 2)) == (
        leaves,
        accuracy,
    )


def test_pruned_accuracy_and_size_are_comparable_to_rpart(shared):
    rpart_results = {"car": (98.0, 59), "credit-g": (71.9, 7), "tic-tac-toe": (93.8, 40), "diabetes": (74.2, 4), "vehicle": (70.6, 20)}  # fmt: skip
    datasets = [minitree.read(shared / f"data/uci/{name}.arff") for name in rpart_results]
    accuracy = fmean(
        100 * minitree.cross_validate(data, "cart", folds=5).accuracy for data in datasets
    )
    leaves = fmean(minitree.fit(data, "cart").size.leaves for data in datasets)
    rpart_accuracy, rpart_leaves = map(fmean, zip(*rpart_results.values()))
    assert accuracy >= rpart_accuracy - 1
    assert leaves <= 1.5 * rpart_leaves


def test_telco_gets_a_small_tree(shared):
    data = minitree.read(shared / "data/wild/Telco-Customer-Churn.csv")
    assert minitree.fit(data, "cart").size.leaves <= 15
    assert minitree.cross_validate(data, "cart", folds=3).accuracy >= 0.78


def _run_r_script(script, directory, columns):
    """Run `script` in `directory` with `columns` loaded as `rows`; return the output tokens."""
    with open(directory / "rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values())])
    script = f'library(rpart); rows <- read.csv("rows.csv", stringsAsFactors = TRUE); {script}'
    return subprocess.check_output(
        [require_executable("Rscript"), "-e", script], cwd=directory, text=True
    ).split()


@pytest.mark.parametrize("upper_value", "cdef")
def test_unobserved_ordered_values_take_the_same_branch_as_in_rpart(tmp_path, upper_value):
    columns = {"x": ["b", upper_value] * 4, "y": ["p", "q"] * 4}
    script = """
    scale <- function(x) data.frame(x = ordered(x, letters[1:7]))
    tree <- rpart(y ~ x, cbind(scale(rows$x), y = rows$y), minsplit = 2, xval = 0)
    cat(as.character(predict(tree, scale(letters[1:7]), type = "class")))"""
    tree = minitree.fit(minitree.from_columns(columns, ordered={"x": [*"abcdefg"]}), "cart")
    assert tree.predict({"x": [*"abcdefg"]}) == _run_r_script(
        script.strip().replace("\n", ";"), tmp_path, columns
    )


@pytest.mark.parametrize("seed", [0, 3])
def test_min_leaf_is_minbucket_with_twice_that_as_minsplit(tmp_path, seed):
    columns = make_random_columns(seed, 400, categorical=0)
    columns["y"] = [
        round(random.Random(i).gauss(int(label[1]), 1), 4) for i, label in enumerate(columns["y"])
    ]
    script = (
        "cat(sum(rpart(y ~ ., rows, cp = -1, xval = 0, minbucket = 7{})$frame$var == '<leaf>'), '')"
    )
    default_minsplit_leaves, explicit_minsplit_leaves = map(
        int,
        _run_r_script(
            f"{script.format('')}; {script.format(', minsplit = 14')}", tmp_path, columns
        ),
    )
    assert (
        default_minsplit_leaves
        < explicit_minsplit_leaves
        == minitree.fit(columns, prune="none", min_leaf=7).size.leaves
    )
