"""Assignments for a class: generating each question type, and grading all submissions."""

import csv
import re
import shutil
import subprocess
from itertools import permutations
from pathlib import Path

import pytest
from support import read_text, require_executable

import minitree
from minitree.homework.table_suitability import count_scored_branches

ROSTER = "序号,学号,姓名\n" + "".join(
    f"{student_number},00270{student_number},{name}\n"
    for student_number, name in enumerate(["甲", "甲乙", "丙", "丁", "戊", "=1+1"], 1)
)


def read_grade_sheet(path):
    """Return the rows of the grade sheet at `path`, keyed by student ID."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["student"].strip(): row for row in csv.DictReader(file)}


@pytest.fixture
def submissions(cli, write):
    """Write right, wrong, duplicate, undecodable and amended answers, and some unrelated files.

    The sixth student submits nothing.
    """
    argv = "--criterion", "id3", "--roster", write(ROSTER, "class.csv"), "--output", "week"
    argv += "--seed", 1
    assert cli("exercise", "--seed", 1, *argv).status == 0
    keys = [
        Path(f"week/keys/student-00270{student_number}.txt").read_text()
        for student_number in range(1, 7)
    ]
    Path("in/丁_upload").mkdir(parents=True)
    write(keys[0], "in/hw3_002701.txt")
    write(keys[1].replace(": yes", ": no", 1), "in/甲乙.txt")
    write(keys[2], "in/002703.txt")
    write(keys[2], "in/002703 (1).txt")
    write(b"%PDF-1.7", "in/丁_upload/tree.pdf")
    write(keys[4] + "Sorry, I swapped two leaves.", "in/002705.txt")
    write("Received with thanks.", "in/002701_receipt.txt")
    write("", "in/week3.txt")
    write("", "in/.DS_Store")


def test_check_grades_a_class_and_writes_sheet_and_feedback(cli, submissions):
    for _ in range(2):  # The second run finds the first run's output among the answers.
        result = cli("check", "week", "in", "--output", "in/grades.csv")
        assert result.status == 0, result.err
    rows = read_grade_sheet("in/grades.csv")
    assert [row["verdict"] for row in rows.values()] == [
        "right",
        "wrong",
        "look",
        "look",
        "look",
        "absent",
    ]
    scores = [row["score"] for row in rows.values()]
    assert scores[0] == scores[2] == scores[4] == "100"
    assert 80 < int(scores[1]) < 100
    assert scores[3] == scores[5] == ""
    assert rows["002706"]["name"] == "'=1+1"
    assert rows["002701"]["student"] == "\t002701"
    assert "PDF" in rows["002704"]["reason"]
    assert "should say yes" in rows["002702"]["reason"]
    assert Path("in/grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    for expected_text in (
        "week3.txt",
        "No answer from: 002706",
        "wrong class",
        "002703 (1).txt",
        "Sorry",
    ):
        assert expected_text in result.out
    assert "DS_Store" not in result.out
    assert "feedback-" not in result.out
    pages = sorted(Path("in/grades-feedback").glob("*.html"))
    assert len(pages) == 6
    assert "should say yes" in pages[1].read_text("utf-8")
    report = cli("check", "week", "in", "--format", "json").json
    assert report["students"][1]["kind"] == "class"
    assert "week3.txt" in report["unmatched"]


def test_class_check_rejects_method_options_overwrites_and_swapped_arguments(cli, submissions):
    assert "records its own" in cli("check", "week", "in", "--criterion", "c45").error
    assert (
        "overwrite"
        in cli("check", "week", "in", "--output", "week/students/student-002701.csv").error
    )
    assert "exercise.json" in cli("check", "in", "week").error
    assert cli("check", "week/students/student-002701.csv", "in/hw3_002701.txt").status == 0


def test_table_depends_only_on_seed_and_student_id():
    exercises = minitree.exercises("id3", seed=1, students=["s1", "s2"])
    assert (
        minitree.exercises("id3", seed=1, students=["s2"])[0].csv
        == exercises[1].csv
        != exercises[0].csv
    )


@pytest.mark.parametrize(
    "options",
    [
        "--ask scores --criterion id3",
        "--ask scores --with-numbers",
        "--ask scores --regression",
        "--ask pruning --criterion id3",
        "--ask pruning --criterion gini --keep-ties",
        "--ask pruning --criterion id3 --prune early-stop",
        "iris --ask pruning --criterion gini --rows 16",
        "--criterion anova2 --with-numbers",
        "--criterion cart",
    ],
)
def test_every_question_type_accepts_keys_and_flags_blank_forms(cli, options):
    assert (
        cli("exercise", *options.split(), "--students", 3, "--seed", 1, "--output", "w").status == 0
    )
    for directory, expected_verdict in (
        ("keys", "right"),
        ("students", "look"),
    ):  # Submit the keys, then the blank forms.
        Path(directory).mkdir()
        for path in Path("w", directory).glob("*.txt"):
            shutil.copy(path, directory)
        report = cli("check", "w", directory, "--format", "json").json
        assert [student["verdict"] for student in report["students"]] == [expected_verdict] * 3
    for path in Path("w").rglob("*.md"):
        assert not re.search(r"--[a-z]", path.read_text("utf-8"))


def test_score_answers_allow_rounding_and_flag_ambiguity():
    data = minitree.read("play-tennis")
    format_answer = "Gain(S, Outlook) = 0.94 - 0.694 = 0.246\nhumidity: 0,151\nWind 0.048\ntemperature: {}\n{}".format

    def check_scores(*parts):
        return minitree.check(data, format_answer(*parts), "id3", ask="scores")

    assert check_scores(0.029, "So the best is outlook.").right
    assert (check_scores(0.04, "best: outlook").score, check_scores(0.04, "best: wind").score) == (
        80,
        60,
    )
    assert check_scores(0.029, "").verdict == check_scores("", "best: outlook").verdict == "wrong"
    for ambiguous_choice in (
        "best: outlook or wind",
        "best: not outlook",
        "wind: 0.05\nbest: outlook",
    ):
        assert check_scores(0.029, ambiguous_choice).verdict == "look"
    for ambiguous_score in (
        "1/0",
        "0.029, threshold = 350",
        "2.9%",
        "Ratio = 0.5, Gain = 0.029",
        "\n0.029",
    ):
        assert check_scores(ambiguous_score, "best: outlook").verdict == "look"
    assert (
        check_scores(0.029, "best: outlok").verdict
        == check_scores(0.029, "best:\noutlook").verdict
        == "look"
    )


def test_unpruned_tree_fails_a_pruning_exercise():
    for exercise in minitree.exercises("id3", seed=1, students=5, ask="pruning"):
        options = {"prune": "reduced-error", "validation": exercise.validation}
        assert minitree.check(exercise.data, exercise.answer, "id3", **options).right
        result = minitree.check(exercise.data, str(exercise.grown), "id3", **options)
        assert result.fault.kind == "goes-on"
        assert "Pruning, from the bottom up" in str(result)
        for suffix, expected_verdict in ("", "wrong"), ("\nNode 2 becomes a leaf.", "look"):
            text = str(exercise.grown) + suffix
            result = minitree.check(exercise.data, text, "id3", ask="pruning", **options)
            assert (result.verdict, result.score) == (expected_verdict, 0)


def test_keep_ties_retains_a_tied_split_in_reduced_error_pruning():
    data = read_text("a,y\np,yes\np,yes\nq,no\n")
    validation_data = read_text("a,y\nq,yes\nq,no\n")
    options = {"prune": "reduced-error", "validation": validation_data}
    assert minitree.fit(data, "id3", **options).size.nodes == 1
    assert minitree.fit(data, "id3", keep_ties=True, **options).size.nodes == 3


def test_exercises_have_similar_workloads_and_distinct_keys():
    exercises = minitree.exercises("id3", students=40, seed=3)
    workloads = [count_scored_branches(exercise.trace) for exercise in exercises]
    assert max(workloads) <= 1.36 * min(workloads)
    for first, second in permutations(exercises, 2):
        if first.theme == second.theme:
            assert not minitree.check(second.data, first.answer, "id3").right


def test_no_exercise_has_a_split_whose_leaves_predict_one_class():
    source = minitree.read("contact-lenses")
    for exercise in minitree.exercises("id3", seed=1, students=25, source=source):
        for node in exercise.tree.nodes.values():
            descendant_leaves = [
                leaf for leaf in exercise.tree.nodes.values() if leaf.is_leaf and node in leaf.path
            ]
            assert node.is_leaf or len({leaf.prediction for leaf in descendant_leaves}) > 1


@pytest.mark.parametrize("criterion", ["id3", "c45"])
def test_a_key_fits_on_two_pages(criterion, tmp_path):
    [exercise] = minitree.exercises(criterion, seed=1)
    (tmp_path / "key.tex").write_text(exercise.key("latex"), "utf-8")
    argv = [require_executable("xelatex"), "-interaction=nonstopmode", "key.tex"]
    log = subprocess.run(argv, cwd=tmp_path, capture_output=True, check=True).stdout
    assert re.search(rb"\([12] pages?", log)
