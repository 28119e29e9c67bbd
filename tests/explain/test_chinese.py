"""All student-facing output is translated to Chinese, with its numbers unchanged."""

import re
from collections import Counter
from pathlib import Path

import pytest
from chinese import extract_visible_text, find_english_lines, make_watermelon_csv
from support import read_text

import minitree
from minitree.document.characters import get_display_width
from minitree.homework.generation import format_csv_table
from minitree.training.options import ENSEMBLES
from minitree.training.presets import PRUNERS

CHINESE_FLAGS = "--language", "zh"


def _count_decimal_numbers(text):
    return Counter(re.findall(r"\d+\.\d+", text))


@pytest.fixture
def csv_files(write):
    """Write a small, a large and a validation dataset with Chinese names and values."""
    for name, text in {
        "小": make_watermelon_csv(17),
        "大": make_watermelon_csv(90, 0.05),
        "验证": make_watermelon_csv(12, seed=4),
    }.items():
        write(text, f"{name}.csv")


OPTION_CASES = [
    *(f"--criterion {name}" for name in minitree.CRITERIA),
    *(f"--criterion id3 --prune {name}" for name in PRUNERS),
    *(f"--criterion id3 --prune {name} --validation 验证.csv" for name in ("reduced-error --keep-ties", "early-stop", "cost-complexity")),
    "--criterion cart --cp 0.05 --splits one-vs-rest --importance --depths --test 验证.csv",
    "--criterion cart --max-leaves 3 --cv 3 --repeats 2 --class-weight balanced",
    "--criterion id3 --missing value --max-depth 2 --force 1=触感 --bins 密度=3 --holdout 0.3",
    "--criterion anova2 --target 纹理 --min-leaf 3 --max-features 3 --brief --smoothing",
    "--criterion gini --like c45 --ordered 根蒂=蜷缩,稍蜷,硬挺 --confidence 0.01",
    "--criterion id3 --alpha 5",
    "--criterion id3 --min-leaf 60 --cp 0.1",
    "--target 含糖率 --regression --cv 3 --importance --depths --holdout 0.3",
    "--target 含糖率 --regression --criterion anova2 --prune reduced-error --holdout 0.3",
    "--target 含糖率 --regression --ensemble boosting --trees 3",
    *(f"--ensemble {name} --trees 12 --holdout 0.3" for name in ENSEMBLES),
    "--ensemble boosting --trees 2 --member 2",
]  # fmt: skip


@pytest.mark.parametrize("file_name", ["小.csv", "大.csv"])
@pytest.mark.parametrize("options", OPTION_CASES)
def test_reports_are_fully_translated_with_unchanged_numbers(cli, csv_files, file_name, options):
    arguments = [file_name, *options.split(), "--explain", "--levels", 9]
    english = cli(*arguments)
    chinese = cli(*arguments, *CHINESE_FLAGS)
    assert english.status == chinese.status == 0, chinese.err
    assert _count_decimal_numbers(chinese.out) == _count_decimal_numbers(english.out)
    page = cli(*arguments, *CHINESE_FLAGS, "--format", "html", "--plot", "regions,size")
    assert '<html lang="zh">' in page.out, page.err
    assert (
        find_english_lines(
            "\n".join([chinese.out, chinese.err, extract_visible_text(page.out), page.err])
        )
        == []
    )


@pytest.mark.parametrize(
    "options", ["", "--missing value", "--target 含糖率 --regression --prune none"]
)
def test_rules_plots_and_prediction_paths_are_translated(cli, csv_files, options):
    arguments = ["大.csv", *options.split(), *CHINESE_FLAGS]
    outputs = [cli(*arguments, "--format", "rules", "--save", "m.json").out]
    outputs += [
        extract_visible_text(cli(*arguments, "--format", "svg", *extra_arguments).out)
        for extra_arguments in (
            ["--levels", 2],
            ["--plot", "depth", "--holdout", 0.3],
            ["--plot", "regions", "--axes", "密度"],
        )
    ]
    outputs += re.findall(
        'label="(.*?)"', cli(*arguments, "--format", "dot").out.replace("\\n", " ")
    )
    for row in range(1, 20):
        outputs += cli("predict", "m.json", "大.csv", "--row", row, *CHINESE_FLAGS)[1:]
    assert find_english_lines("\n".join(outputs)) == []


def _iter_corrupted_answers(answer):
    """Yield variants of `answer` with one line changed, removed, truncated or extended."""
    lines = answer.splitlines()
    yield from ("", "随便写写")
    for i, line in enumerate(lines):
        changes = (
            re.sub("是$", "否", line),
            re.sub(r"\d", "7", line),
            "",
            f"{line} 也许不对",
            f"{line}\n{line}",
        )
        for changed in (*changes, line.split(":")[0], f"{line.split(':')[0]}: 是"):
            yield "\n".join([*lines[:i], changed, *lines[i + 1 :]])


@pytest.mark.parametrize(
    ("criterion", "options"),
    [
        *((name, {}) for name in ("id3", "c45", "anova2", "contribution")),
        ("cart", {"numbers": True}),
        ("cart", {"regression": True, "max_depth": 2}),
        ("c45", {"ask": "scores", "numbers": True}),
        ("id3", {"ask": "pruning"}),
        ("id3", {"ask": "pruning", "prune": "early-stop"}),
    ],
)
def test_exercises_and_feedback_are_translated(criterion, options):
    english, chinese = (
        minitree.exercises(criterion, seed=1, students=3, language=language, **options)
        for language in ("en", "zh")
    )
    outputs = []
    for english_exercise, exercise in zip(english, chinese):
        assert _count_decimal_numbers(exercise.key(brief=False)) == _count_decimal_numbers(
            english_exercise.key(brief=False)
        )
        outputs += exercise.sheet(), exercise.key(), exercise.key(brief=False), exercise.form
        check_options = {"ask": exercise.ask, **exercise.tree.fit_arguments[1].to_keywords()}
        method = exercise.tree.fit_arguments[0]
        for correct_answer in exercise.answer, exercise.form + exercise.answer:
            assert (
                minitree.check(exercise.data, correct_answer, method, **check_options).verdict
                == "right"
            )
        if exercise.ask != "scores":
            for correct_answer in (
                exercise.key(),
                exercise.key("markdown"),
                exercise.key("latex"),
                str(exercise.tree),
            ):
                assert (
                    minitree.check(exercise.data, correct_answer, method, **check_options).verdict
                    == "right"
                )
        wrong_answers = [chinese[0].answer, *_iter_corrupted_answers(exercise.answer)]
        outputs += (
            str(minitree.check(exercise.data, answer, method, **check_options))
            for answer in wrong_answers
        )
    assert find_english_lines("\n".join(outputs)) == []


def test_grading_defaults_to_the_language_of_the_exercise(cli, write):
    cli(
        "exercise",
        "--seed",
        1,
        "--criterion",
        "id3",
        "--students",
        4,
        "--output",
        "w",
        *CHINESE_FLAGS,
    )
    Path("in").mkdir()
    keys = [Path(f"w/keys/student-0{k}.txt").read_text("utf-8") for k in (1, 2, 3)]
    for k, text in enumerate([keys[0], keys[1].replace("是", "否"), keys[2] + "不对\n"], 1):
        write(text, f"in/0{k}.txt")
    summary = cli("check", "w", "in", "--output", "g.csv").out
    assert summary.startswith("正确：1。错误：1。待复核：1。未交：1。")
    pages = [
        extract_visible_text(path.read_text("utf-8")) for path in Path("g-feedback").glob("*.html")
    ]
    reasons = re.sub(
        r"(?m)^.*?(right|wrong|look|absent|record)|v1_\w+", "", Path("g.csv").read_text("utf-8")
    )
    assert find_english_lines("\n".join([summary, *pages, reasons])) == []
    assert "Right: 1." in cli("check", "w", "in", "--language", "en").out


@pytest.mark.parametrize("criterion", ["id3", "c45", "anova2", "cart"])
@pytest.mark.parametrize("name", ["2.0", "3.0", "2.0a-bom"])
def test_watermelon_solutions_use_zhous_notation(cli, shared, name, criterion):
    arguments = [shared / f"data/wild/watermelon-{name}.csv", "--criterion", criterion, "--explain"]
    chinese = cli(*arguments, *CHINESE_FLAGS).out
    assert _count_decimal_numbers(chinese) == _count_decimal_numbers(cli(*arguments).out)
    assert find_english_lines(chinese.partition(".csv")[2]) == []
    if (name, criterion) == ("2.0", "id3"):  # pages 75 to 77 of Zhou's book
        assert re.search(r"Ent\(D\) = .* = 0\.9975", chinese)
        assert "Gain(D,a) = Ent(D) − Ent(D|a) = 0.9975 − 0.6169 = 0.3806" in chinese


def test_student_names_answers_and_json_are_not_translated(cli, write):
    write("number,name\n101,J. F. Test\n102,A. and B.\n", "class.csv")
    cli(
        "exercise",
        "--seed",
        1,
        "--criterion",
        "id3",
        "--roster",
        "class.csv",
        "--output",
        "w",
        *CHINESE_FLAGS,
    )
    Path("in").mkdir()
    line = "not sure. I think “b”, no, yes"
    write(Path("w/keys/student-101.txt").read_text("utf-8") + line, "in/101.txt")
    summary = cli("check", "w", "in", "--output", "g.csv").out
    assert "102 A. and B.。" in summary
    assert f"“{line}”：无法识别" in summary
    assert "101 J. F. Test 的批改意见" in Path("g-feedback/feedback-for-101.html").read_text(
        "utf-8"
    )
    assert (
        "not understood"
        in cli("check", "w", "in", "--format", "json").json["students"][0]["reason"]
    )


@pytest.mark.parametrize("pruner", ["reduced-error", "early-stop", "pessimistic"])
def test_brief_pruning_explanation_puts_each_name_before_its_value(cli, csv_files, pruner):
    text = cli("大.csv", "--prune", pruner, "--brief", *CHINESE_FLAGS).out
    assert re.search("的(验证集精度|估计错误数) = ", text)
    assert not re.search(r"= [\d.]+的", text)


def test_tables_are_aligned_by_display_width(cli, csv_files):
    grids = re.findall(
        r"(?m)^  i  分支.*\n(?:  .+\n)+", cli("小.csv", "--explain", *CHINESE_FLAGS).out
    )
    assert grids
    assert all(len(set(map(get_display_width, grid.splitlines()))) == 1 for grid in grids)


def test_attribute_names_and_values_are_not_translated():
    values = ["black and white", "no rows", "H", "mean", "a, b. 3 rows", "Mrs.", "a leaf"]
    rows = [[value, "wrong" if i % 2 else "yes"] for i, value in enumerate(values)] * 2
    tree = minitree.fit(
        read_text(format_csv_table([["weight", "score"], *rows])), "id3", trace=True
    )
    text = tree.explain(language="zh") + tree.export("rules", language="zh")
    assert "because" not in text
    for value in values:
        assert f"结点 {values.index(value) + 2}：weight = {value}\n" in text
        assert f"如果 weight = {value} 则 score = " in text


def test_custom_criterion_text_is_not_translated():
    class Purity:
        SYMBOL = "H"
        LEGEND = "Left and Right. Gain: high, best."

        def score(self, table):
            return sum(map(max, table.counts)) - max(table.class_sizes)

    text = minitree.fit(
        read_text(make_watermelon_csv(17)), Purity(), trace=True, language="zh"
    ).explain()
    assert Purity.LEGEND in text
    assert "  H = " in text
    assert "Ent(D)" not in text


def test_json_python_and_errors_stay_in_english(cli, csv_files):
    for format in "json", "python":
        assert (
            cli("小.csv", "--format", format, *CHINESE_FLAGS).out
            == cli("小.csv", "--format", format).out
        )
    assert "unknown column" in cli("小.csv", "--target", "甜", *CHINESE_FLAGS).error
    assert "--language must be one of en, zh" in cli("小.csv", "--language", "fr").error
    with pytest.raises(minitree.MinitreeError, match="must be one of en, zh"):
        minitree.fit(minitree.read("iris")).export("text", language="中文")
