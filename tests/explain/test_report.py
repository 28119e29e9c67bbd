"""The report's statements are accurate, and the options that it suggests take effect."""

import re
from pathlib import Path

import pytest
from scipy import stats
from support import read_sample_text

import minitree

DATA_DIRECTORY = Path(__file__).parent / "data"


def _format_csv(header, *rows):
    """Return CSV text with `header` and `rows`, which are (line, repeat count) pairs."""
    return (
        "\n".join([header, *(row for row, repeat_count in rows for _ in range(repeat_count))])
        + "\n"
    )


RARE_CLASS_CSV = _format_csv("a,y", ("u,no", 150), ("u,yes", 1), ("v,no", 40), ("v,yes", 9))
ROOT_ONLY_CASES = [
    (
        (DATA_DIRECTORY / "four-grades.csv").read_text(),
        "",
        "averages no attribute",
        "--criterion gain-ratio",
    ),
    (RARE_CLASS_CSV, "", "rare class", "--criterion ccp"),
    (RARE_CLASS_CSV, "", "rare class", "--class-weight balanced"),
    (RARE_CLASS_CSV, "", "correct no row", "--criterion id3"),
    (RARE_CLASS_CSV, "--criterion cart", "rare class", "--class-weight balanced"),
    (read_sample_text("play-tennis"), "--criterion cart", "so few", "--prune none"),
    (read_sample_text("play-tennis"), "--criterion cart --cp 0.9", "--cp 0.9", "--prune none"),
    (read_sample_text("play-tennis"), "--max-leaves 2", "--max-leaves 2", "--prune none"),
    (
        _format_csv("x,y", ("1,a", 97), ("2,b", 3)),
        "--numeric x",
        "for C4.5",
        "--thresholds midpoint",
    ),
    (_format_csv("x,y", ("u,a", 5), ("?,b", 5)), "", "are missing", "--missing value"),
]


@pytest.mark.parametrize(
    "csv_text, options, reason, advice", ROOT_ONLY_CASES, ids=range(len(ROOT_ONLY_CASES))
)
def test_root_only_tree_reports_the_cause_and_an_effective_option(
    cli, write, csv_text, options, reason, advice
):
    arguments = write(csv_text), *options.split()
    line = re.search("The tree is only a root.*", cli(*arguments).out)[0]
    assert reason in line
    assert advice in line
    assert cli(*arguments, *advice.split(), "--format", "json").json["size"]["leaves"] > 1


def test_empty_threshold_branch_is_labeled_with_its_condition(cli):
    output = cli(DATA_DIRECTORY / "missing-branch.csv", "--missing", "value").out
    assert "x > 3 → a (no rows)" in output
    assert "= >" not in output


def test_standard_f_statistic_is_shown_with_the_papers_f(cli):
    output = cli(DATA_DIRECTORY / "empty-levels.arff", "--criterion", "anova2", "--explain").out
    F, p = stats.f_oneway([0] * 5 + [1], [0] + [1] * 5)
    assert re.search(rf"usual F = .* = {F:g} .*the paper's r = 5 also counts the empty", output)
    assert f"P(F(1, 10) ≥ {F:g}) = {p:.4f}" in output
    assert re.search(r"(?m)^  F = .* = 1.4$", output)


def test_rules_footer_describes_missing_value_routing():
    tree = minitree.fit(minitree.read(DATA_DIRECTORY / "rules-footer.csv"), "id3")
    assert "A missing value takes every branch" in tree.export("rules")
    assert tree.predict_proba({"a": None, "b": "u"}) == pytest.approx({"p": 7 / 12, "q": 5 / 12})


def test_rules_merge_the_tests_of_one_column():
    data = minitree.from_columns({"a": list("uuvvww"), "y": [1, 1, 2, 2, 9, 9]})
    rules = minitree.fit(data, regression=True, prune="none").export("rules").splitlines()
    assert rules[0] == "IF a ∈ {u} THEN y = 1  [support 2 (33.3%), RMSE 0]"


@pytest.mark.parametrize(
    "options, phrase",
    [
        ("--criterion cart", "subset splits, cost-complexity pruning to within one standard error"),
        ("--criterion cart --cp 0.1", "pruning at cp = 0.1"),
        ("--max-leaves 3", "to at most 3 leaves"),
        ("--thresholds midpoint --splits one-vs-rest", "one-vs-rest splits, midpoint thresholds"),
        ("--prune reduced-error", "on a third of the rows"),
        ("--prune early-stop --validation iris", "early-stop pruning on the validation rows"),
    ],
)
def test_the_method_line_states_the_settings(cli, options, phrase):
    assert phrase in re.search("(?m)^Method.*", cli("iris", *options.split()).out)[0]


def test_force_is_rejected_with_cross_validation(cli):
    assert "--force" in cli("play-tennis", "--force", "1=wind", "--cv", 2).error


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "json", "html"])
def test_document_shows_the_file_name_without_its_directory(cli, tmp_path, format):
    (directory := tmp_path / "private").mkdir()
    (directory / "days.csv").write_text(read_sample_text("play-tennis") + "rain,hot,high,weak,?\n")
    (directory / "new.csv").write_text(read_sample_text("play-tennis") + "fog,hot,high,weak,?\n")
    arguments = (
        "--test",
        directory / "new.csv",
        "--validation",
        directory / "new.csv",
        "--save",
        "m.json",
    )
    output = cli(
        directory / "days.csv", *arguments, "--prune", "early-stop", "--format", format
    ).out
    assert "days.csv" in output
    assert "private" not in output + Path("m.json").read_text()


def test_predict_explains_the_path_through_a_regression_tree(cli, write):
    cli(
        write("x,y\n1,1.5\n2,2.5\n8,10\n9,12\n"),
        "--regression",
        "--max-leaves",
        2,
        "--save",
        "m.json",
    )
    output = cli("predict", "m.json", write("x,z\n?,a\n", "new.csv"), "--explain").out
    assert "a leaf for 11, with mean 11, squared error 2" in output
    assert "prediction: 6.5" in output


@pytest.mark.parametrize(
    "extra_arguments", [[], ["--format", "html"], ["--prune", "reduced-error"]]
)
@pytest.mark.parametrize("value_count", [4, 40])  # below and above the class limit
def test_binned_target_is_summarized_by_bin(cli, write, extra_arguments, value_count):
    path = write("x,y\n" + "".join(f"{i % 3},{i % value_count + 0.5}\n" for i in range(40)))
    middle = value_count // 2
    maximum = value_count - 0.5
    line = f"Class y: 0.5..{middle} (20), {middle}..{maximum} (20)."
    assert line in cli(path, "--bins", "y=2", *extra_arguments).out
    assert line in cli("compare", path, "--bins", "y=2", "--criteria", "id3", "--cv", 2).out


def test_large_subset_is_truncated_only_in_the_tree_outline(cli, write):
    method = "--criterion", "cart", "--prune", "none", "--keep", "a"

    def render_tree(value_count, *extra_arguments):
        path = write(_format_csv("a,y", *((f"v{i},{'pq'[i % 2]}", 3) for i in range(value_count))))
        return cli(path, *method, *extra_arguments).out

    def grade_answer(text):
        return cli("check", "data.csv", write(text, "t.txt"), *method)

    assert grade_answer(render_tree(60)).status == 0
    truncated = render_tree(1000)
    assert "a ∈ {v0, v2, v4, v6, v8, v10, v12, v14, … 492 more} → p (1,500)" in truncated
    assert "Large sets are cut short" in truncated
    assert max(map(len, truncated.splitlines())) < 150
    assert grade_answer(truncated).out.startswith("Needs a look")
    assert grade_answer(render_tree(1000, "--levels", "all")).status == 0
    solution_lines = render_tree(1000, "--explain").splitlines()
    assert [line[:10] for line in solution_lines if len(line) > 400] == ["Split on a"]
    for format in "rules", "json", "python":
        assert "v998" in render_tree(1000, "--format", format)
