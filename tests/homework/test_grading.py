"""Grading a class repeatedly: the grade sheet, the feedback pages and the submitted files."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest
from support import ROOT

SHEET_PATH = Path("grades.csv")
STUDENT_IDS = ["00101", "00102", "202700000103", "00104"]
CHECK_ARGV = "check", "week", "in", "--output", SHEET_PATH


def read_rows(delimiter=","):
    with open(SHEET_PATH, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def write_rows(rows, delimiter=",", encoding="utf-8-sig"):
    with open(SHEET_PATH, "w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def get_results(rows):
    return [(row["verdict"], row["score"]) for row in rows]


def read_key(student_id):
    return Path(f"week/keys/student-{student_id}.txt").read_text("utf-8")


def read_form(directory, student_id):
    return Path(f"{directory}/students/student-{student_id}.txt").read_text("utf-8")


def submit_answer(student_id, text=None):
    """Write the answer file of `student_id`, containing `text` or, by default, the key."""
    Path(f"in/student-{student_id}.txt").write_text(text or read_key(student_id), "utf-8")


def read_all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def exercise_factory(cli, write):
    def generate_exercise(*options, directory="week"):
        roster = write("id,name\n" + "".join(map("{},{}\n".format, STUDENT_IDS, "甲乙丙丁")))
        argv = "--criterion", "id3", "--seed", 1, "--roster", roster, "--output", directory
        assert cli("exercise", *argv, *options).status == 0
        Path("in").mkdir(exist_ok=True)

    return generate_exercise


@pytest.fixture
def graded_class(cli, exercise_factory):
    """Grade a class with one right answer, one wrong answer and two absent students."""
    exercise_factory()
    submit_answer(STUDENT_IDS[0])
    submit_answer(STUDENT_IDS[1], read_key(STUDENT_IDS[1]).replace(": yes", ": no", 1))
    assert cli(*CHECK_ARGV).status == 0


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_sheet_edits_persist_after_spreadsheet_export_and_regrading(
    cli, graded_class, delimiter, encoding
):
    rows = [dict(reversed(row.items())) | {"comment": ""} for row in read_rows()]
    for row, student_id in zip(rows, ["101", "102", "2,027E+11", "104"]):
        row["student"] = student_id
    rows[1] |= {"verdict": "right", "score": "92,5", "comment": 'a slip; "ok",\n好'}
    mean_row = dict.fromkeys(rows[0], "") | {"name": "mean", "score": "=AVERAGE(E3:E6)"}
    write_rows([mean_row, *reversed(rows)], delimiter, encoding)
    submit_answer(STUDENT_IDS[2])
    for _ in range(2):
        assert cli(*CHECK_ARGV).out.startswith("Right: 3. Wrong: 0. Need a look: 0. Absent: 1.")
        merged_mean_row, *merged_rows = read_rows(delimiter)
        assert merged_mean_row == mean_row
        assert [row["student"].strip() for row in merged_rows] == STUDENT_IDS[::-1]
        assert get_results(merged_rows)[:2] == [("absent", ""), ("right", "100")]
        assert merged_rows[2] == rows[1] | {"student": "\t00102"}
        assert list(merged_rows[2]) == list(rows[1])
        assert not any(row["changed"] for row in merged_rows)


def test_changed_answer_is_flagged_until_the_flag_is_cleared(cli, graded_class):
    rows = read_rows()
    rows[1]["score"] = "50"
    rows[2]["score"] = "0"
    write_rows(rows)
    submit_answer(STUDENT_IDS[0], "yes")
    submit_answer(STUDENT_IDS[1])
    submit_answer(STUDENT_IDS[2])
    for _ in range(2):
        assert "changed after grading: 00101, 00102" in cli(*CHECK_ARGV).err
    rows = read_rows()
    assert rows[0]["verdict"] == "wrong"
    assert get_results(rows[1:3]) == [("wrong", "50"), ("absent", "0")]
    assert "(right 100)" in rows[1]["changed"]
    write_rows([row | {"changed": ""} for row in rows])
    assert "changed" not in cli(*CHECK_ARGV).err
    assert get_results(read_rows()) == get_results(rows)


def test_grading_only_the_late_answers_keeps_earlier_results(cli, graded_class):
    rows = read_rows()
    page_path = Path("grades-feedback/feedback-for-00102.html")
    page = page_path.read_bytes()
    Path("in").rename("on-time")
    Path("in").mkdir()
    submit_answer(STUDENT_IDS[3])
    assert "No answer from: 202700000103 丙." in cli(*CHECK_ARGV).out
    assert read_rows()[:3] == rows[:3]
    assert read_rows()[3]["score"] == "100"
    assert page_path.read_bytes() == page


def test_edited_feedback_page_is_not_overwritten(cli, graded_class):
    page_path = Path("grades-feedback/feedback-for-00102.html")
    new_page_path = page_path.with_suffix(".2.html")
    edited_page = page_path.read_bytes() + b"<p>See me.</p>"
    page_path.write_bytes(edited_page)
    assert cli(*CHECK_ARGV).status == 0
    assert not new_page_path.exists()
    submit_answer(STUDENT_IDS[1])
    submit_answer(STUDENT_IDS[3])
    assert new_page_path.name in cli(*CHECK_ARGV).err
    assert new_page_path.name not in cli(*CHECK_ARGV).err
    assert page_path.read_bytes() == edited_page
    for path in new_page_path, page_path.with_stem("feedback-for-00104"):
        assert "100 of 100" in path.read_text("utf-8")
    assert len(list(page_path.parent.glob("*.html"))) == 5


def test_sheet_of_another_exercise_is_rejected(cli, exercise_factory, graded_class):
    exercise_factory("--seed", 2, directory="other")
    files = read_all_files()
    assert "another exercise" in cli("check", "other", "in", "--output", SHEET_PATH).error
    assert read_all_files() == files


@pytest.mark.parametrize(
    ("edit_rows", "encoding", "message"),
    [
        (lambda rows: rows, "gbk", "CSV UTF-8"),
        (lambda rows: [*rows, rows[0]], "utf-8", "row 6 duplicates"),
        (lambda rows: [rows[0] | {"record": ""}], "utf-8", "row 2 has an empty"),
        (lambda rows: [rows[0] | {"record": "x"}], "utf-8", "row 2 has an invalid"),
        (lambda rows: [rows[0] | {"student": "102"}], "utf-8", "another student"),
        # The six columns that 4760a49 wrote.
        (lambda rows: [dict(list(row.items())[:6]) for row in rows], "utf-8-sig", "earlier"),
    ],
)
def test_unmergeable_sheet_is_rejected(cli, graded_class, edit_rows, encoding, message):
    write_rows(edit_rows(read_rows()), encoding=encoding)
    submit_answer(STUDENT_IDS[3])
    files = read_all_files()
    assert message in cli(*CHECK_ARGV).error
    assert read_all_files() == files


@pytest.mark.parametrize("later_name", ["00101-a.txt", "00101-c.txt"])
def test_two_files_need_review_with_the_later_score(cli, exercise_factory, write, later_name):
    exercise_factory()
    os.utime(write("yes", "in/00101-b.txt"), (1e9, 1e9))
    write(read_key("00101"), f"in/{later_name}")
    assert "several files" in cli(*CHECK_ARGV).out
    assert get_results(read_rows())[0] == ("look", "100")


def test_form_of_another_student_needs_review(cli, exercise_factory):
    exercise_factory()
    submit_answer("00101", Path("week/students/student-00102.txt").read_text() + read_key("00101"))
    assert "another student number: 00102" in cli(*CHECK_ARGV).out
    assert get_results(read_rows())[:2] == [("look", "100"), ("absent", "")]


def test_encoding_advice_goes_to_the_teacher_only(cli, exercise_factory, write):
    exercise_factory("--language", "zh")
    form = Path("week/students/student-00101.txt").read_text("utf-8")
    write((form + read_key("00101")).encode("gbk"), "in/answer.txt")
    submit_answer("00102")
    assert "--answer-encoding" in cli(*CHECK_ARGV).out
    assert "--answer-encoding" in read_rows()[0]["reason"]
    page = Path("grades-feedback/feedback-for-00101.html").read_text("utf-8")
    assert "--answer-encoding" not in page
    assert "老师" in page
    assert cli(*CHECK_ARGV, "--answer-encoding", "gbk").status == 0
    assert get_results(read_rows())[:2] == [("right", "100")] * 2


def test_synonyms_apply_to_one_answer_and_to_a_class(cli, exercise_factory):
    exercise_factory()
    submit_answer("00101", read_key("00101").replace(": yes", ": 好瓜").replace(": no", ": 坏瓜"))
    synonyms = "--synonyms", "好瓜=yes，坏瓜=no"
    argv = "check", "week/students/student-00101.csv", "in/student-00101.txt"
    assert cli(*argv).status == 2
    assert cli(*argv, *synonyms).status == 0
    assert cli(*CHECK_ARGV).out.startswith("Right: 0.")
    assert cli(*CHECK_ARGV, *synonyms).out.startswith("Right: 1.")
    assert "'yse'" in cli(*CHECK_ARGV, "--synonyms", "好瓜=yse").error
    assert "good=yes" in cli(*argv, "--synonyms", "好瓜").error


@pytest.mark.parametrize("ask", ["tree", "scores", "pruning"])
def test_method_comes_from_the_table_header(cli, exercise_factory, ask):
    exercise_factory("--ask", ask)
    shutil.copytree("week/students", "handouts")
    result = cli("check", "handouts/student-00101.csv", "week/keys/student-00101.txt")
    assert result.out.startswith("Right: id3"), result.err


def test_workflow_from_exercise_generation_to_late_answers(cli, write, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs" / "playground")
    import bridge

    roster = "Last name,First name,Student ID,Mobile\nWatt,Mary-Jane,109,9001\n"
    roster += "O'Neil,Siobhán,105,9002\nLee,Ann,101,9003\nStone,Bob,102,9004\n"
    argv = "--criterion", "c45", "--rows", 30, "--seed", 7, "--roster", write(roster)
    assert cli("exercise", *argv, "--output", "week").status == 0

    def upload_answer(student_name, file_name, text):
        directory = Path(f"in/{student_name}_88_assignsubmission_file_")
        directory.mkdir(parents=True)
        return write(text, directory / file_name)

    # Select the best split at each node in the playground, with its controls set to id3.
    table_path = Path("week/students/student-101.csv")
    request = {
        "job": "by_hand",
        "table": {"name": table_path.name, "text": table_path.read_text("utf-8")},
        "options": ["--criterion", "id3"],
        "typed": "",
        "code": "",
        "moves": [],
    }

    def call_bridge(**changes):
        return json.loads(bridge.handle_request(json.dumps(request | changes), {}, print))

    while (response := call_bridge())["ripe"]:
        offers = response["leaf"]["offers"]
        moves = [[response["path"], text] for offer in offers for _, text in offer["choices"]]
        for move in moves:
            result = call_bridge(moves=[*request["moves"], move], node=int(response["node"]))
            if result.get("verdict") and result["verdict"]["agrees"]:
                break
        request["moves"].append(move)
    download = response["download"]
    assert download["name"] == "student-101.txt"
    download_path = write(download["text"], download["name"])
    assert cli("check", write(table_path.read_bytes(), "table.csv"), download_path).status == 0
    upload_answer("Participant", download["name"], download["text"])

    form = Path("week/students/student-109.txt").read_text("utf-8")
    upload_answer("Mary-Jane Watt", "homework.txt", form + read_key("109"))
    upload_answer("Siobhán O'Neil", "tree.txt", read_key("105") + "Sorry, I swapped two leaves.")
    assert cli(*CHECK_ARGV).status == 0
    rows = [row | {"comment": ""} for row in read_rows()]
    assert [row["verdict"] for row in rows] == ["right", "look", "right", "absent"]

    rows[1] |= {"verdict": "wrong", "score": "80", "comment": "discussed in class"}
    write_rows(rows, ";")
    upload_answer("Bob Stone", "late.txt", read_key("102"))
    assert cli(*CHECK_ARGV).out.startswith("Right: 3. Wrong: 1. Need a look: 0. Absent: 0.")
    assert read_rows(";")[:3] == rows[:3]
    assert get_results(read_rows(";"))[3] == ("right", "100")


def test_a_form_of_another_exercise_needs_review(cli, exercise_factory):
    exercise_factory()
    exercise_factory("--seed", 2, directory="earlier")
    submit_answer(STUDENT_IDS[0], read_form("earlier", STUDENT_IDS[0]) + read_key(STUDENT_IDS[0]))
    submit_answer(STUDENT_IDS[1], read_form("week", STUDENT_IDS[1]) + read_key(STUDENT_IDS[1]))
    cli(*CHECK_ARGV)
    rows = read_rows()
    assert get_results(rows)[:2] == [("look", "100"), ("right", "100")]
    assert "another exercise" in rows[0]["reason"]


def test_another_students_form_is_reviewed_under_the_uploader(cli, exercise_factory):
    exercise_factory()
    directory = Path("in/甲_88_assignsubmission_file_")
    directory.mkdir()
    answer = read_form("week", STUDENT_IDS[1]) + read_key(STUDENT_IDS[1])
    (directory / f"student-{STUDENT_IDS[1]}.txt").write_text(answer, "utf-8")
    cli(*CHECK_ARGV)
    assert [row["verdict"] for row in read_rows()[:2]] == ["look", "absent"]


def test_returned_handouts_are_not_answers(cli, exercise_factory):
    exercise_factory()
    submit_answer(STUDENT_IDS[0])
    for suffix in "md", "csv":
        shutil.copy(f"week/students/student-{STUDENT_IDS[0]}.{suffix}", "in")
    assert "no one student's" not in cli(*CHECK_ARGV).out
    assert get_results(read_rows())[0] == ("right", "100")


def test_a_later_file_without_an_answer_erases_no_score(cli, graded_class):
    submit_answer(STUDENT_IDS[0], "thanks")
    cli(*CHECK_ARGV)
    assert get_results(read_rows())[0] == ("right", "100")
    assert read_rows()[0]["changed"]


def test_omitting_synonyms_later_lowers_no_grade(cli, exercise_factory):
    exercise_factory()
    submit_answer(
        STUDENT_IDS[0], read_key(STUDENT_IDS[0]).replace(": yes", ": 好").replace(": no", ": 坏")
    )
    cli(*CHECK_ARGV, "--synonyms", "好=yes,坏=no")
    assert "好" in Path(f"in/student-{STUDENT_IDS[0]}.txt").read_text("utf-8")
    cli(*CHECK_ARGV)
    assert get_results(read_rows())[0] == ("right", "100")


def test_archive_is_rejected(cli, exercise_factory, write):
    exercise_factory()
    assert "extract it" in cli("check", "week", write(b"PK\3\4", "answers.zip")).error
