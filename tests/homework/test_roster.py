"""Reading a roster, and matching answer files to its students."""

import pytest

from minitree import MinitreeError
from minitree.homework.matching import match_path, match_students, parse_form_id
from minitree.homework.roster import read_roster

PHONE_ROSTER = "Roll No,Name,Mobile\n2101,Ann Lee,9000000001\n2102,Bob Stone,9000000002\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Student,ID,Username\nPoints Possible,,\nA One,71,a1\n", {"71": "A One"}),
        ("20271\n20272\n", {"20271": "", "20272": ""}),
        ("20271,A One\n20272,B Two\n", {"20271": "A One", "20272": "B Two"}),
        (
            "Class list\nFirst name;Surname;ID\nA;One;s01\n;;\nB;Two;s02\n",
            {"s01": "A One", "s02": "B Two"},
        ),
        (PHONE_ROSTER, {"2101": "Ann Lee", "2102": "Bob Stone"}),
        ("student_id,name,course name\n1,A One,Trees\n", {"1": "A One"}),
    ],
)
def test_columns_are_inferred(write, text, expected):
    assert read_roster(str(write(text)), None) == expected


@pytest.mark.parametrize(
    "text", ["id\n1\n1\n", "id\n1\n01\n", "id\n1\n../2\n", "name\nA\n", "", "id\n1\n2.03E+11\n"]
)
def test_invalid_roster_is_rejected(cli, write, text):
    assert "data.csv" in cli("exercise", "--roster", write(text), "--output", "w").error


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student number,name\n,Ann Lee\n102,Bob Stone\n103,Cara Diaz\n", "line 2"),
        (",Ann Lee\n102,Bob Stone\n103,Cara Diaz\n", "line 1"),
        ("Name,Mobile\nAnn Lee,9000000001\n", "--id-column"),
        ("ID,SIS User ID,Name\n1,101,Ann Lee\n", "--id-column"),
        ("101,Ann Lee,9000000001\n102,Bob Stone,9000000002\n", "--id-column"),
        ("101,red,Ann Lee\n102,blue,Bob Stone\n", "--name-column"),
    ],
)
def test_roster_error_names_the_line_or_option(write, text, message):
    with pytest.raises(MinitreeError, match=message):
        read_roster(str(write(text)), None)


def test_columns_are_chosen_and_reported(write):
    path = str(write(PHONE_ROSTER))
    messages = []
    assert read_roster(path, None, "mobile", ["2"], messages.append)["9000000001"] == "Ann Lee"
    assert messages == ["Roster columns: 'Mobile' for student numbers; 'Name' for names."]
    with pytest.raises(MinitreeError, match=r"--id-column '4'.*'Roll No'"):
        read_roster(path, None, "4")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("student-07.txt", ["07"]),
        ("7.txt", ["07"]),
        ("student-0.txt", ["0"]),
        ("week3.txt", []),
        ("hw3-202712.txt", ["202712"]),
        ("a_student/answer.md", ["20271"]),
        ("20271 Student B.txt", ["20271", "202712"]),
        ("Mary-Jane Watt_88_assignsubmission_file_/answer.txt", ["109"]),
        ("Siobhán O'Neil_88_assignsubmission_file_/answer.txt", ["105"]),
        ("Siobha\u0301n O’Neil_88_assignsubmission_file_/answer.txt", ["105"]),
        ("oneilsiobhan_88_answer.txt", ["105"]),
    ],
)
def test_path_identifies_its_student(path, expected):
    roster = {"0": "", "03": "", "07": "", "20271": "Student A", "202712": "Student B"}
    roster |= {"109": "Watt Mary-Jane", "105": "O'Neil Siobhán"}
    assert match_path(path, roster) == expected


@pytest.mark.parametrize(
    "first_line",
    ["# minitree exercise: student=07 --criterion id3", "# Exercise 7. A line", "# 习题 7。以"],
)
def test_form_identifies_its_student(first_line):
    form_id = parse_form_id(f"{first_line}\nyes\n")
    roster = {"03": "Ann Lee", "07": "Ann Lee"}
    for path in "answer.txt", "Ann Lee/answer.txt":
        assert match_students(path, form_id, roster) == ["07"]


def test_exercise_takes_and_reports_the_columns(cli, write):
    roster = write("Seat,Who,Mobile\n2101,Ann Lee,9000000001\n")
    argv = "exercise", "--criterion", "id3", "--seed", 1, "--roster", roster, "--output", "w"
    assert "--id-column" in cli(*argv).error
    result = cli(*argv, "--id-column", "Seat", "--name-column", "Who")
    assert "'Seat' for student numbers; 'Who' for names" in result.err
    assert (roster.parent / "w/students/student-2101.csv").exists()
