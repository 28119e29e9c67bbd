"""`minitree check EXERCISE_DIR ANSWERS_DIR`: grade a class, and update its grade sheet."""

import filecmp
import json
import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from minitree.cli.arguments import read_input_dataset
from minitree.cli.check_answer import grade_file, has_same_method
from minitree.cli.console import ProgressLine, open_output, print_notices, validate_output_paths
from minitree.cli.exercise_record import StudentRecord, read_records
from minitree.cli.feedback_pages import PAGE_PREFIX, write_pages
from minitree.cli.parser import Parser
from minitree.errors import MinitreeError, format_list, make_unknown_name_error
from minitree.homework.exercise_header import ExerciseHeader, parse_header
from minitree.homework.grade_sheet import (
    GradeSheet,
    compute_digest,
    has_sheet_header,
    is_result_retained,
)
from minitree.homework.grades import Grade, build_summary
from minitree.homework.matching import match_students, parse_form_id
from minitree.homework.roster import normalize_id
from minitree.i18n.context import use_language
from minitree.i18n.message import Message
from minitree.io.source import read_lines
from minitree.render.documents import render_blocks
from minitree.render.formats import DOCUMENT_FORMATS

_IGNORED_PREFIXES = (".", "~$", "__MACOSX", PAGE_PREFIX)
_PREVIEW_LENGTH = 20_000  # characters read to identify a file


class _Submission(NamedTuple):
    """A file in ANSWERS_DIR, with the identifiers parsed from its start."""

    name: str  # relative to ANSWERS_DIR
    path: Path
    form_id: str | None
    header: ExerciseHeader | None


def grade_class(parser: Parser, arguments: Namespace) -> None:
    """Grade the directory `arguments.answer` against the exercise in `arguments.file`."""
    directory = Path(arguments.file)
    if not has_same_method(arguments, parser.parse(["DATA", "ANSWER"])):
        raise MinitreeError(f"{directory} records its own method and reading; drop those options")
    records = read_records(directory)
    sheet = _read_sheet(arguments.output)
    submissions = list(_find_submissions(Path(arguments.answer), arguments.answer_encoding))

    roster = {record.student: record.name for record in records}
    submissions_by_student: dict[str, list[_Submission]] = defaultdict(list)
    unmatched_files = []
    tables = {record.student: record.table_path for record in records}
    for submission in submissions:
        students = match_students(submission.name, submission.form_id, roster)
        if len(students) == 1 and _is_returned_handout(submission.path, tables[students[0]]):
            continue
        if len(students) == 1 and submission.path.suffix.lower() != ".csv":  # CSV is not an answer
            submissions_by_student[students[0]].append(submission)
        else:
            unmatched_files.append(submission.name)

    student_options = [
        parser.parse([*record.resolve_options(), "--", str(record.table_path), "-"])
        for record in records
    ]
    language = arguments.language or student_options[0].language
    if arguments.synonyms:
        _assign_synonyms(arguments.synonyms, student_options)
    grades = []
    with ProgressLine("Marking"):
        for record, options in zip(records, student_options):
            options.language = language
            options.answer_encoding = arguments.answer_encoding
            grades.append(_grade_student(record, options, submissions_by_student[record.student]))
    with use_language(language):
        _write_results(arguments, sheet, grades, unmatched_files)


def _is_returned_handout(path: Path, table_path: Path) -> bool:
    """Return whether `path` is an unchanged copy of the student's table or question sheet."""
    handout_path = table_path.with_name(table_path.stem + path.suffix)
    if path.suffix == ".txt" or not handout_path.is_file():
        return False
    return filecmp.cmp(path, handout_path, shallow=False)


def _assign_synonyms(synonyms: list[tuple[str, str]], student_options: list[Namespace]) -> None:
    """Give each student the `synonyms` whose label is in that student's table."""
    all_labels: set[str] = set()
    for options in student_options:
        labels = set(map(str, read_input_dataset(options).target.attribute.values))
        options.synonyms = [(word, label) for word, label in synonyms if label in labels]
        all_labels |= labels
    for _, label in synonyms:
        if label not in all_labels:
            raise make_unknown_name_error("class label in --synonyms", label, sorted(all_labels))


def _read_sheet(path: str | None) -> GradeSheet:
    """Return the grade sheet at `path`, or an empty one if there is no such file."""
    if path and not path.lower().endswith(".csv"):
        raise MinitreeError(f"--output {path}: the grade sheet is CSV; end the name in .csv")
    validate_output_paths(path, [])
    if not path or not os.path.isfile(path):
        return GradeSheet(path or "")
    try:
        return GradeSheet.parse(path, Path(path).read_bytes().decode("utf-8-sig"))
    except UnicodeError:
        raise MinitreeError(
            f"cannot merge into {path}: it is not UTF-8 text; save it as CSV UTF-8"
        ) from None
    except OSError as error:
        raise MinitreeError(f"cannot read {path}: {error.strerror}; check the path") from None


def _find_submissions(root: Path, encoding: str | None) -> Iterator[_Submission]:
    """Yield the files under `root`, except hidden files, grade sheets and feedback pages."""
    if not root.exists():
        raise MinitreeError(f"no such directory: {root}; check the path")
    if root.is_file() and root.suffix.lower() == ".zip":
        raise MinitreeError(f"{root} is an archive; extract it, and give the directory")
    for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
        name = path.relative_to(root if root.is_dir() else root.parent)
        if path.is_file() and not any(part.startswith(_IGNORED_PREFIXES) for part in name.parts):
            preview = _read_preview(path, encoding)
            if not has_sheet_header(preview):
                yield _Submission(
                    name.as_posix(), path, parse_form_id(preview), parse_header(preview)
                )


def _read_preview(path: Path, encoding: str | None) -> str:
    """Return the start of `path`. Its ASCII header is legible even if the rest is undecodable."""
    try:
        with open(path, encoding=encoding or "utf-8", errors="replace") as file:
            return file.read(_PREVIEW_LENGTH).removeprefix("\ufeff")
    except OSError, LookupError, UnicodeError:  # grading the file reports the error
        return ""


def _grade_student(
    record: StudentRecord, options: Namespace, submissions: list[_Submission]
) -> Grade:
    """Return the grade of the latest of `submissions` that contains an answer."""
    table_lines = [line.strip() for line in read_lines(record.table_path, None)]
    exercise_digest = compute_digest(record.student, table_lines, record.options)
    absent_grade = Grade(record.student, record.name, exercise_digest)
    if not submissions:
        return absent_grade
    # At equal times, "answer (1).txt" is later than "answer.txt".
    submissions = sorted(
        submissions, key=lambda item: (item.path.stat().st_mtime, item.path.parent, item.path.stem)
    )
    grades = [
        _grade_submission(absent_grade, record, options, submission) for submission in submissions
    ]
    # A text file without an answer, such as a platform's receipt, is not a second submission.
    grades = [grade for grade in grades if grade.error or grade.score is not None] or grades[-1:]
    if len(grades) == 1:
        return grades[0]
    latest_grade = ([grade for grade in grades if grade.result] or grades)[-1]
    warning = Message(
        "There are several files. The score is provisional, for the latest readable file."
    )
    return latest_grade._replace(
        files=[grade.files[0] for grade in grades],
        answer_digest=compute_digest(*sorted(grade.answer_digest for grade in grades)),
        warnings=[warning, *latest_grade.warnings],
    )


def _grade_submission(
    grade: Grade, record: StudentRecord, options: Namespace, submission: _Submission
) -> Grade:
    """Return `grade` with the result of `submission`. A read error is stored, not raised."""
    grade = grade._replace(files=[submission.name])
    if submission.form_id and normalize_id(submission.form_id) != normalize_id(record.student):
        warning = Message(
            t"The form in this file has another student number: {submission.form_id}."
        )
        grade = grade._replace(warnings=[warning])
    elif submission.header and submission.header.table_id:
        expected = parse_header(_read_preview(record.table_path, None))
        if not expected or expected.table_id != submission.header.table_id:
            grade = grade._replace(
                warnings=[Message("The form in this file is for another exercise.")]
            )
    path = str(submission.path)
    try:
        grade = grade._replace(answer_digest=compute_digest(submission.path.read_bytes()))
        return grade._replace(result=grade_file(options, path, record.key_path))
    except OSError as error:
        return grade._replace(error=f"cannot read {submission.name}: {error.strerror}")
    except MinitreeError as error:
        return grade._replace(error=error.command_line_message.replace(path, submission.name))


def _write_results(
    arguments: Namespace, sheet: GradeSheet, grades: list[Grade], unmatched_files: list[str]
) -> None:
    """Merge `grades` into `sheet`, and write it, the feedback pages and the summary."""
    rows = sheet.merge(grades)  # first, so that a refused merge writes nothing
    format = arguments.format or "html"
    feedback_directory = arguments.feedback
    if sheet.path and not feedback_directory:
        feedback_directory = f"{sheet.path[: -len('.csv')]}-feedback"
    notices = []
    if feedback_directory and format in DOCUMENT_FORMATS:
        # A row that was kept from an earlier run keeps its page too.
        current_grades = [
            grade for grade in grades if not is_result_retained(rows[grade.student], grade)
        ]
        additional_paths = write_pages(current_grades, Path(feedback_directory), format)
        notices.append(f"Each student's page is in {feedback_directory}.")
        notices += (
            f"Kept an edited page, and wrote {path} beside it." for path in additional_paths
        )
    if sheet.path:
        with open_output(sheet.path) as file:
            file.write(sheet.format_csv())
    elif format != "json":
        notices.append("--output GRADES.csv writes each student's score, and a page of feedback.")
    if students := [student for student, cells in rows.items() if cells["changed"].strip()]:
        notices.append(
            f"Answers that changed after grading: {format_list(students, len(students))}. "
            f"Review each in {sheet.path}, then clear its 'changed' cell."
        )
    verdicts = {student: cells["verdict"].strip().lower() for student, cells in rows.items()}
    with open_output(None) as file:
        if format == "json":
            file.write(_format_json(grades, unmatched_files))
        else:
            file.write(render_blocks(build_summary(grades, verdicts, unmatched_files), "text"))
    print_notices(*notices)


def _format_json(grades: list[Grade], unmatched_files: list[str]) -> str:
    """Return `grades` and `unmatched_files` as a JSON document."""
    students = []
    for grade in grades:
        fields = grade.result.to_dict() if grade.result else {}
        if grade.result and grade.warnings:
            fields["right"] = None
        students.append(fields | grade.to_dict())
    return json.dumps({"students": students, "unmatched": unmatched_files}, indent=1) + "\n"
