"""`compare` on one dataset: folds, parallel jobs, root rankings and verdicts."""

import json
import re

from support import make_random_dataset

import minitree


def test_compare_uses_the_folds_of_cross_validate():
    data = make_random_dataset(1, rows=100)
    comparison = minitree.compare(data, ["c45", "anova2"], folds=5, seed=7)
    for name, entry in comparison.entries.items():
        assert (
            entry.cv.fold_accuracies
            == minitree.cross_validate(data, name, folds=5, seed=7).fold_accuracies
        )


def test_compare_is_independent_of_job_count(cli, write):
    criterion_path = write(
        "def score(table):\n    return max(map(max, table.counts)) / table.n\n", "own.py"
    )
    argv = (
        "compare",
        "iris",
        "--criteria",
        f"id3,ccp,{criterion_path}:score",
        "--format",
        "json",
        "--jobs",
    )
    serial, parallel = (re.sub(r'"fit_seconds": .*', "", cli(*argv, jobs).out) for jobs in (1, 2))
    assert serial == parallel
    assert list(json.loads(serial)["criteria"]) == ["id3", "ccp", "score"]


def test_compare_reports_root_ranking_and_first_divergence(cli):
    result = cli(
        "compare",
        "play-tennis",
        "--criteria",
        "id3,anova2",
        "--alpha",
        0.2,
        "--cv",
        2,
        "--format",
        "json",
    ).json
    assert result["criteria"]["anova2"]["root_ranking"] == [
        "humidity",
        "outlook",
        "wind",
        "temperature",
    ]
    assert result["parting"] == {
        "at": "the root",
        "choices": {"id3": "split on outlook", "anova2": "split on humidity"},
    }
    assert (
        "first differ at petal_length > 2.45 and"
        in cli("compare", "iris", "--entry", "id3", "--entry", "id3 --max-depth 2").out
    )
    assert "the same tree" in cli("compare", "play-tennis", "--criteria", "id3,gini").out


def test_compare_reports_a_constant_criterion_as_worse():
    comparison = minitree.compare(minitree.read("iris"), ["id3", lambda table: 0])
    assert comparison.entries["<lambda>"].accuracy_p < 0.001
    assert "worse" in str(comparison)
