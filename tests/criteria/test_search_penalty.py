"""The penalty for searching over thresholds and subsets."""

from random import Random

import numpy as np
import pytest
from input_files import input_directory  # noqa: F401 (autouse fixture)

import minitree
from minitree import Table
from minitree.criteria import anova2, chi2, mdl

PENALIZED_CRITERIA = ["anova2", "catanova", "chi2", "mdl"]


@pytest.mark.parametrize("criterion", PENALIZED_CRITERIA)
def test_numeric_noise_gives_at_most_three_leaves(cli, criterion):
    report = cli("noise-numbers.csv", "--criterion", criterion, "--format", "json").json
    assert report["size"]["leaves"] <= 3


def test_numeric_noise_gives_at_most_three_leaves_in_regression():
    rng = Random(1)
    columns = {name: [rng.random() for _ in range(500)] for name in "abcdy"}
    assert minitree.fit(columns, "anova2").size.leaves <= 3


@pytest.mark.parametrize("criterion", PENALIZED_CRITERIA)
def test_numeric_noise_is_rarely_selected_at_the_root(criterion):
    rng = Random(1)
    noise_root_count = 0
    for _ in range(100):
        y = [rng.randrange(2) for _ in range(200)]
        useful = ["ab"[j if rng.random() < 0.6 else 1 - j] for j in y]
        columns = {"useful": useful, "noise": [rng.random() for _ in y], "y": y}
        noise_root_count += 1 in minitree.fit(columns, criterion, max_depth=1).tested_columns
    assert noise_root_count <= 8


def test_search_penalties_match_manual_calculation():
    unsearched = Table([[9, 1], [2, 8]])
    searched = Table([[9, 1], [2, 8]], thresholds=19)
    F = 2.45 / (2.5 / 18) - np.log(19)
    assert anova2.score(searched) == pytest.approx(F / (1 + F))
    assert chi2.score(unsearched) - chi2.score(searched) == pytest.approx(np.log(19))
    assert mdl.score(unsearched) - mdl.score(searched) == pytest.approx(np.log2(19) / 20)


@pytest.mark.parametrize("criterion", PENALIZED_CRITERIA)
def test_explanation_shows_the_penalty_only_for_searched_splits(cli, criterion):
    argv = "--criterion", criterion, "--explain"
    assert "our charge for choosing" in cli("play-tennis-numeric", *argv).out
    assert "our charge for choosing" in cli("play-tennis", "--splits", "subset", *argv).out
    assert "our " not in cli("play-tennis", *argv).out


def test_large_subset_count_is_formatted_as_a_power():
    data = minitree.from_columns(
        {"x": [f"v{i // 5}" for i in range(5500)], "y": "aaaabbbbba" * 550}
    )
    assert (
        "2^1099 − 1"
        in minitree.fit(data, "anova2", splits="subset", max_depth=1, trace=True).explain()
    )
