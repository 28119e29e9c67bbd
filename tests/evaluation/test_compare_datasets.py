"""`compare` with per-entry options and several datasets, and the settings that it reports."""

import json
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy import stats
from support import make_random_columns, make_random_dataset, read_sample_text

import minitree
from minitree import MinitreeError

DATASETS = {f"set {seed}": make_random_dataset(seed, rows=60) for seed in range(4)}
DOCUMENT_FORMATS = ["text", "markdown", "latex", "html"]


def test_each_score_matches_cross_validate():
    entries = {
        "plain": "c45",
        "method": minitree.method("c45", criterion="gini"),
        "own": ("anova2", {"alpha": 0.3, "class_codes": "appearance", "bins": {"x0": 3}}),
        "deep": ("id3", {"max_depth": 4, "class_weight": "balanced"}),
    }
    datasets = DATASETS | {"set 3": (DATASETS["set 3"], {"bins": {"x1": 2}})}
    study = minitree.compare(datasets, entries, folds=3, seed=5, max_depth=2, score="auc")
    for name, data in DATASETS.items():
        for entry, specification in entries.items():
            criterion, entry_options = (
                specification if type(specification) is tuple else (specification, {})
            )
            bins = entry_options.get("bins", {}) | ({"x1": 2} if name == "set 3" else {})
            options = {"max_depth": 2} | entry_options | {"bins": bins or None}
            expected = minitree.cross_validate(data, criterion, folds=3, seed=5, **options)
            assert study.scores[name][entry] == expected.auc
            sizes = [fold.size for fold in study.results[name][entry].folds]
            assert sizes == [fold.size for fold in expected.folds]
    columns = [[row[entry] for row in study.scores.values()] for entry in entries]
    assert study.friedman.p == pytest.approx(stats.friedmanchisquare(*columns).pvalue)
    assert study.record("own", study.best) == study.standings["own"][1:4]


def test_root_only_entry_is_significantly_worse_only_with_enough_datasets():
    entries = ["id3", "gini", ("id3", {"max_depth": 0, "name": "root"})]
    datasets = [minitree.read("iris").take(range(start, 150, 2)) for start in range(12)]
    large_study, small_study = (
        minitree.compare(subset, entries, folds=3) for subset in (datasets, datasets[:2])
    )
    assert re.search(r"root +3.00 +0 +0 +12 .* worse", str(large_study))
    assert re.search(r"root +3.00 +0 +0 +2 .* noise", str(small_study))
    assert "fewer than 7 data sets" in str(small_study)
    assert "fewer than" not in str(large_study)
    assert list(small_study.scores) == ["iris", "iris (2)"]


@pytest.mark.parametrize("score", [None, "mae", "r2"])
def test_a_smaller_error_ranks_first(score):
    datasets = [
        ("iris", {"target": name, "name": name}) for name in ("petal_width", "petal_length")
    ]
    entries = {"root": ("anova1", {"max_depth": 0}), "tree": "anova2"}
    study = minitree.compare(datasets, entries, folds=3, regression=True, score=score)
    assert (study.best, study.record("tree", "root")) == ("tree", (2, 0, 0))


def test_regression_comparison_on_one_file(cli):
    argv = "compare", "iris", "--target", "petal_width", "--regression", "--cv", 3
    report = cli(*argv, "--format", "json").json
    assert list(report["criteria"]) == ["cart", "anova1", "anova2"]
    for entry in report["criteria"].values():
        assert entry["r2"] == pytest.approx(1 - (entry["rmse"] / report["baseline_rmse"]) ** 2)
        assert 0 < entry["mae"] < entry["rmse"]
    out = cli(*argv, "--entry", "anova2", "--entry", "cart --max-depth 0 --name root").out
    assert re.search(r"anova2 .* best .* best", out)
    assert re.search(r"root .* worse .* worse", out)
    assert cli(*argv, "--format", "html").out.count("<svg") == 2


def test_target_scale_does_not_change_p_values():
    columns = make_random_columns(1)
    p_values = []
    for scale in 1, 2**-60:
        data = minitree.from_columns(columns | {"y": [x * scale for x in columns["x0"]]})
        entries = ["anova1", ("anova1", {"max_depth": 1, "name": "stump"})]
        p_values.append(minitree.compare(data, entries, regression=True).entries["stump"].p_values)
    assert p_values[1] == pytest.approx(p_values[0])
    assert p_values[0]["rmse"] < 0.05


def test_dict_of_frames_is_several_datasets_and_dict_of_columns_is_one():
    frames = {name: pd.DataFrame(make_random_columns(seed)) for seed, name in enumerate("ab")}
    assert list(minitree.compare(frames, ["id3"], target="y", folds=2).scores) == ["a", "b"]
    assert list(minitree.compare(make_random_columns(1), ["id3"], target="y", folds=2).entries) == [
        "id3"
    ]


@pytest.mark.parametrize("format", [*DOCUMENT_FORMATS, "json"])
@pytest.mark.parametrize("extra_datasets", [[], ["play-tennis"]])
def test_report_includes_settings_and_omits_directories(
    cli, write, tmp_path, format, extra_datasets
):
    path = write(read_sample_text("iris"), "flowers.csv")
    criterion_path = write("def score(table):\n    return 1\n", "own.py")
    entries = "--entry", "anova2 --alpha 0.65 --name loose", "--entry", f"'{criterion_path}:score'"
    out = cli(
        "compare", path, *extra_datasets, *entries, "--max-depth", 1, "--cv", 2, "--format", format
    ).out
    assert "flowers.csv" in out
    assert tmp_path.name not in out
    if format == "json":
        report = json.loads(out)
        assert report["settings"]["max_depth"] == 1
        assert report["criteria"]["loose"]["settings"]["alpha"] == 0.65
    else:
        assert re.search("(?s)--max-depth 1.*--alpha 0.65", out.replace("\\kern0pt", ""))


def test_per_dataset_targets_are_independent_of_job_count(cli, write):
    write(read_sample_text("iris").replace(",", ";"), "my flowers.csv")
    data_argv = "--data", '"my flowers.csv" --target petal_width --bins petal_width=3 --name widths'
    argv = (
        "compare",
        "iris",
        *data_argv,
        "--data",
        "play-tennis --target 1",
        "--criteria",
        "id3,c45",
    )
    serial, parallel = (
        cli(*argv, "--cv", 3, "--format", "json", "--jobs", job_count).json for job_count in (1, 2)
    )
    assert serial == parallel
    targets = {name: dataset_report["target"] for name, dataset_report in serial["data"].items()}
    assert targets == {"iris": "species", "widths": "petal_width", "play-tennis": "outlook"}
    assert serial["data"]["widths"]["options"] == {"bins": {"petal_width": 3}}


def test_validation_rows_are_used_in_every_fold(cli, write):
    """If every validation row has the majority class, every split is pruned."""
    lenses = "contact-lenses"
    path = write(re.sub(r"(?m)(soft|hard)$", "none", read_sample_text(lenses)), "all-none.csv")
    entry = "--entry", "id3 --prune reduced-error --name pruned", "--cv", 3, "--format", "json"
    assert cli("compare", lenses, *entry).json["criteria"]["pruned"]["leaves"] > 1
    report = cli("compare", lenses, *entry, "--validation", path).json
    assert report["criteria"]["pruned"]["leaves"] == 1
    assert report["settings"]["validation"] == "all-none.csv"
    report = cli("compare", "iris", "--data", f"{lenses} --validation '{path}'", *entry).json
    assert report["data"][lenses]["results"]["pruned"]["fold_leaves"] == [1, 1, 1]
    cv = minitree.cross_validate(
        minitree.read(lenses), "id3", prune="reduced-error", validation=path
    )
    assert {fold.leaves for fold in cv.folds} == {1}


def test_names_are_escaped_in_svg_html_and_text():
    name = "</svg><script>&\x1b"
    study = minitree.compare({name: "iris", "b": "play-tennis"}, {name: "id3", "c": "c45"}, folds=2)
    svg_text = "".join(ElementTree.fromstring(study.export("svg")).itertext())
    assert "</svg><script>&" in svg_text
    assert "</svg><script>" not in study.export("html")
    assert "\x1b" not in str(study)


def test_unused_entry_option_is_reported(cli):
    assert "--p-value has no effect" in cli("compare", "iris", "--entry", "c45 --p-value 0.1").out


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ([], "FILE"),
        (["iris", "--target", "1", "play-tennis"], "--data"),
        (["iris", "play-tennis", "--target", "species"], "play-tennis: unknown column"),
        (["iris", "play-tennis", "--cv", "20"], "play-tennis: --cv must be"),
        (["iris", "play-tennis", "--validation", "iris"], "one data set"),
        (["iris", "--score", "rmse"], "--score for classes"),
        (["iris", "--format", "svg"], "several files"),
        (["iris", "--entry", "--prune none"], "name one criterion"),
        (["iris", "--entry", "c45 --alpah 1"], "--alpha"),
        (["iris", "--entry", "c45 --name it's"], "quote"),
        (["iris", "--entry", "c45 --name two words"], "double quotes"),
        (["iris", "--entry", "c45 --min-leaf -1"], "--min-leaf must be"),
        (["iris", "--entry", "cart --regression"], "all entries"),
        (["iris", "--entry", "c45 --name a", "--entry", "id3 --name a"], "used twice"),
        (["iris", "--entry", "c45 --bins species=2"], "same classes"),
        (["iris", "--target", "4", "--entry", "c45 --bins 4=2"], "outside the quotes"),
        (["iris", "iris", "--target", "4", "--entry", "c45 --bins 4=2"], "outside the quotes"),
        (["iris", "--data", "iris --max-depth 1"], "no option of a data set"),
        (["iris", "--target", "1", "--regression", "--criteria", "id3"], "cannot grow"),
    ],
)
def test_invalid_compare_arguments_are_rejected(cli, argv, message):
    assert message in cli("compare", *argv).error


def test_no_input_is_overwritten(cli, write):
    path = write(read_sample_text("iris"), "rows.txt")
    for argv in ["--data", "rows.txt"], ["--entry", "cart --validation rows.txt"]:
        assert "overwrite" in cli("compare", "iris", *argv, "--output", path).error


def test_dataset_with_undefined_score_is_named_in_the_error():
    datasets = {"flowers": "iris", "dull": minitree.from_columns({"x": [1, 2, 3], "y": ["a"] * 3})}
    with pytest.raises(MinitreeError, match="dull has no auc"):
        minitree.compare(datasets, ["id3"], folds=2, score="auc")


def compare_stumps(error_counts):
    """Compare stumps on columns a, b and c, with b as the baseline.

    `error_counts` has one tuple per dataset: the number of rows that each column misclassifies.
    """
    y = list("pq" * 20)
    datasets = []
    for counts in error_counts:
        columns = {name: y[1 : n + 1] + y[n:] for name, n in zip("abc", counts)}
        datasets.append(minitree.from_columns(columns | {"y": y}))

    def make_stump_entry(column_index):
        def shortlist(candidates, data):
            return [candidate for candidate in candidates if candidate.column == column_index]

        return SimpleNamespace(score=lambda table: 1, shortlist=shortlist), {"max_depth": 1}

    return minitree.compare(
        datasets, dict(zip("abc", map(make_stump_entry, range(3)))), folds=2, against="b"
    )


def get_verdict_for_a(study):
    return json.loads(study.export("json"))["criteria"]["a"]["verdict"]


def test_better_verdict_requires_a_significant_friedman_test():
    """Entry a always beats b, but if c alternates between first and last, mean ranks are close."""
    consistent = compare_stumps([(2, 4, 6)] * 8)
    alternating = compare_stumps([(2, 4, 6), (2, 4, 0)] * 4)
    assert consistent.standings["a"].holm_p == alternating.standings["a"].holm_p == 2 * 2 / 2**8
    assert consistent.friedman.p < 0.05 < alternating.friedman.p
    assert (get_verdict_for_a(consistent), get_verdict_for_a(alternating)) == ("better", "noise")


def test_verdict_uses_the_holm_adjusted_p_value():
    """Six wins of six give p = 2/2⁶, which exceeds 0.05 after Holm's correction for two tests."""
    six_wins, seven_wins = (compare_stumps([(2, 4, 6)] * n) for n in (6, 7))
    assert (
        max(six_wins.friedman.p, six_wins.standings["a"].p) < 0.05 < six_wins.standings["a"].holm_p
    )
    assert (get_verdict_for_a(six_wins), get_verdict_for_a(seven_wins)) == ("noise", "better")
