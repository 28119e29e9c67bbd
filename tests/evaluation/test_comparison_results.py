"""Significance tests, divergence points and output formats of `compare`."""

import csv
import io
import re

import pytest

import minitree
from minitree.evaluation.study import compute_verdicts


def run_study(dataset_count, **options):
    """Compare ID3 with a root-only tree on `dataset_count` subsets of iris."""
    entries = {"tree": "id3", "root": ("id3", {"max_depth": 0})}
    subsets = [minitree.read("iris").take(range(start, 150, 2)) for start in range(dataset_count)]
    return minitree.compare(subsets, entries, folds=2, **options)


def test_significance_requires_wins_on_six_datasets():
    assert run_study(5).standings["root"].p == 0.0625
    assert compute_verdicts(run_study(5))["root"] == "noise"
    assert compute_verdicts(run_study(6)) == {"tree": "best", "root": "worse"}
    assert compute_verdicts(run_study(6, against="root")) == {"tree": "better", "root": "baseline"}


def test_five_public_datasets_show_no_significant_difference(cli, shared):
    files = [
        shared / f"data/uci/{name}.arff"
        for name in ("iris", "labor", "hepatitis", "heart-c", "lymph")
    ]
    report = cli("compare", *files, "--criteria", "c45,anova2", "--format", "json").json
    assert all(
        result["p"] >= 0.0625 and result["verdict"] != "worse"
        for result in report["criteria"].values()
    )


def test_study_reports_leaf_counts_and_exports_csv(cli):
    argv = (
        "compare",
        "iris",
        "contact-lenses",
        "--entry",
        "c45",
        "--entry",
        "id3 --name =all",
        "--cv",
        3,
    )
    report = cli(*argv, "--format", "json").json["data"]["iris"]["results"]["c45"]
    assert re.search(rf"iris +\S+ \(\S+\) +{report['leaves']:.1f} ", cli(*argv).out)
    cli(*argv, "--output", "study.csv")
    with open("study.csv") as file:
        first_row, second_row, *other_rows = csv.DictReader(file)
    assert (float(first_row["accuracy"]), float(first_row["leaves"])) == (
        report["accuracy"],
        report["leaves"],
    )
    assert (second_row["data"], second_row["entry"], len(other_rows)) == ("iris", "'=all", 2)
    assert "did you mean 'c45'" in cli(*argv, "--against", "c4.5").error


def test_single_dataset_comparison_supports_baseline_csv_and_p_value_correction(cli):
    argv = "compare", "iris", "--entry", "c45", "--entry", "c45 --max-depth 1 --name stump"
    out = cli(*argv, "--against", "stump").out
    assert re.search(r"c45 .* better", out)
    assert re.search(r"stump .* baseline", out)
    assert len(list(csv.DictReader(io.StringIO(cli(*argv, "--format", "csv").out)))) == 2
    two_entry_report, three_entry_report = (
        cli(*argv, *extra_argv, "--format", "json").json for extra_argv in ([], ["--entry", "c45"])
    )
    assert three_entry_report["criteria"]["stump"]["accuracy_p"] == pytest.approx(
        3 * two_entry_report["criteria"]["stump"]["accuracy_p"], rel=1e-6, abs=0
    )


def test_trees_diverge_where_row_partitions_differ(cli, shared):
    argv = "--criteria", "anova1,gini", "--splits", "one-vs-rest", "--max-depth", 1, "--cv", 2
    out = cli("compare", shared / "data/textbook/kelleher-vegetation.csv", *argv).out
    assert "first differ at the root" in out


def test_divergence_is_detected_with_equal_branch_sizes():
    data = minitree.from_columns({"x": "aabbcc", "y": "ppqqrr"})
    entries = {
        name: (lambda table, k=k: table.counts[0][k] * (table.branch_sizes[0] == 4) + 0.1)
        for name, k in [("b", 1), ("c", 2)]
    }
    comparison = minitree.compare(data, entries, folds=2, splits="subset", max_depth=1)
    assert comparison.divergence.path == []


@pytest.mark.parametrize("like_option", ["", "--like c45"])
def test_settings_name_the_custom_criterion(cli, write, like_option):
    write("def drop(table):\n    return 1\n", "mine.py")
    out = cli(
        "compare", "iris", "--entry", f"mine.py:drop --name ours {like_option}", "--cv", 2
    ).out
    assert re.search("ours: .*your own criterion drop", out)
    assert "lends" not in out
