"""Cost-complexity pruning of a regression tree whose target has an outlier."""

from random import Random

from input_files import input_directory  # noqa: F401 (autouse fixture)

import minitree


def test_one_outlier_does_not_prune_the_tree_to_its_root(cli):
    assert cli("outlier.csv", "--format", "json").json["size"]["leaves"] > 1
    assert "R²: 0.000" in cli("outlier.csv", "--max-depth", 0).out
    root_selection_count = 0
    breiman_root_selection_count = 0
    for rng in map(Random, range(8)):
        x = [rng.random() for _ in range(200)]
        y = [100 * (value > 0.5) + rng.random() for value in x]
        *subtrees, root = minitree.fit({"x": [*x, 0.75], "y": [*y, 1200]}, max_depth=2).sequence
        root_selection_count += root.chosen
        best = min(subtrees, key=lambda stage: stage.cv_errors)
        breiman_root_selection_count += root.cv_errors <= best.cv_errors + best.cv_se
    assert (root_selection_count, breiman_root_selection_count) == (0, 8)
