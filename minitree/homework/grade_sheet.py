"""The grade sheet: a three-way merge of new grades with the teacher's edited CSV file.

Each student's `record` cell stores digests of the exercise, the answer and the generated cells.
It identifies the row whatever a spreadsheet does to the student ID, and it is the merge base: a
cell that no longer matches its digest was edited by the teacher, and is never overwritten.
"""

import csv
import hashlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from minitree.document.blocks import translate
from minitree.errors import MinitreeError
from minitree.homework.grades import Grade
from minitree.homework.roster import normalize_id
from minitree.i18n.message import Message
from minitree.io.spreadsheet import escape_formula

COLUMNS = ("student", "name", "verdict", "score", "reason", "file", "changed", "record")
# Editing one column of a group preserves the whole group.
_COLUMN_GROUPS = (("verdict", "score"), ("reason",), ("file",))
_RECORD_PATTERN = r"v1(_[0-9a-f]*){5}"
_DELIMITERS = ",;\t"
_SCIENTIFIC_NOTATION = r"(?i)\d([.,]\d+)?e\+\d+"


def compute_digest(*values: object) -> str:
    """Return a short hexadecimal hash of `values`."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:10]


def has_sheet_header(text: str) -> bool:
    """Return whether the first line of `text` has the headings of a grade sheet."""
    return {"student", "verdict", "score"} <= set(re.findall(r"\w+", text.partition("\n")[0]))


@dataclass
class GradeSheet:
    """The header and rows of a grade sheet, including any that the teacher added."""

    path: str
    delimiter: str = ","
    header: list[str] = field(default_factory=lambda: list(COLUMNS))
    rows: list[list[str]] = field(default_factory=list)

    @classmethod
    def parse(cls, path: str, text: str) -> Self:
        """Return the sheet in `text`, with the delimiter that separates its headings."""
        for delimiter in _DELIMITERS:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            try:
                header = next(reader, [])
            except csv.Error:
                continue
            if not {"student", "verdict"} <= set(header):
                continue
            try:
                sheet = cls(path, delimiter, header, list(reader))
            except csv.Error as error:
                raise _make_merge_error(path, f"line {reader.line_num}: {error}") from None
            sheet._validate_header()
            for row in sheet.rows:
                row += [""] * (len(header) - len(row))
            return sheet
        raise MinitreeError(
            f"writing {path} would overwrite a file whose first line lacks the headings "
            "'student' and 'verdict'; choose another --output"
        )

    def format_csv(self) -> str:
        """Return the file's text. Excel needs the byte-order mark to read UTF-8."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows([self.header, *self.rows])
        return "\ufeff" + text.getvalue()

    def merge(self, grades: Sequence[Grade]) -> dict[str, dict[str, str]]:
        """Merge `grades` into the rows, and return each student's cells by column name."""
        rows_by_student = self._index_rows(grades)
        merged = {}
        for grade in grades:
            if row := rows_by_student.get(grade.student):
                cells = _merge_cells(self._get_cells(row), grade)
            else:
                row = [""] * len(self.header)
                self.rows.append(row)
                cells = _generate_cells(grade)
            row[: len(self.header)] = [cells.get(*pair) for pair in zip(self.header, row)]
            merged[grade.student] = cells
        return merged

    def _validate_header(self) -> None:
        """Raise `MinitreeError` unless the header has each of `COLUMNS` exactly once."""
        if "record" not in self.header:
            raise MinitreeError(
                f"cannot merge into {self.path}: without the column 'record', which earlier "
                "versions did not write, edits cannot be detected; choose another --output"
            )
        for column in COLUMNS:
            if (count := self.header.count(column)) != 1:
                raise _make_merge_error(self.path, f"{count} columns are named {column!r}, not 1")

    def _get_cells(self, row: list[str]) -> dict[str, str]:
        return {column: row[self.header.index(column)] for column in COLUMNS}

    def _index_rows(self, grades: Sequence[Grade]) -> dict[str, list[str]]:
        """Return the rows by student ID, without those that the teacher added."""
        students_by_digest = {grade.exercise_digest: grade.student for grade in grades}
        rows_by_student: dict[str, list[str]] = {}
        added_row_numbers = {}
        for row_number, row in enumerate(self.rows, 2):
            cells = self._get_cells(row)
            student_cell = normalize_id(cells["student"])
            if not (record := cells["record"].strip()):
                added_row_numbers[student_cell] = row_number
                continue
            if not re.fullmatch(_RECORD_PATTERN, record):
                raise _make_merge_error(self.path, f"row {row_number} has an invalid 'record'")
            if (student := students_by_digest.get(record.split("_")[1])) is None:
                raise MinitreeError(
                    f"cannot merge into {self.path}: row {row_number} belongs to another "
                    "exercise; choose another --output"
                )
            if student in rows_by_student:
                raise _make_merge_error(self.path, f"row {row_number} duplicates student {student}")
            is_rounded = re.fullmatch(_SCIENTIFIC_NOTATION, student_cell)
            if student_cell != normalize_id(student) and not is_rounded:
                problem = f"row {row_number} has the 'record' of another student, {student}"
                raise _make_merge_error(self.path, problem)
            rows_by_student[student] = row
        for student in students_by_digest.values():
            if student not in rows_by_student and normalize_id(student) in added_row_numbers:
                problem = f"row {added_row_numbers[normalize_id(student)]} has an empty 'record'"
                raise _make_merge_error(self.path, problem)
        return rows_by_student


def is_result_retained(cells: dict[str, str], grade: Grade) -> bool:
    """Return whether the row `cells` has a result for a file that is now missing or unclear.

    A run on the late answers alone, or without an earlier run's --answer-encoding or --synonyms,
    must not erase it.
    """
    answer_digest = cells["record"].split("_")[2]
    if not grade.files:
        return bool(answer_digest)
    now_needs_review = grade.verdict == "look" != cells["verdict"] and not grade.warnings
    is_same_file = grade.answer_digest == answer_digest
    return bool(grade.error or now_needs_review) and bool(cells["score"]) and is_same_file


def _make_merge_error(path: str, problem: str) -> MinitreeError:
    return MinitreeError(
        f"cannot merge into {path}: {problem}; undo that edit, or choose another --output"
    )


def _format_cell(value: object) -> str:
    """Return `value` as text. A leading tab stops a spreadsheet from converting an ID."""
    text = escape_formula("" if value is None else str(value))
    may_be_converted = isinstance(value, str) and re.fullmatch(
        r"0\d+|\d{12,}|\d+[-eE]\d+(-\d+)?", text
    )
    return f"\t{text}" if may_be_converted else text


def _hash_cells(cells: dict[str, str], columns: Sequence[str]) -> str:
    """Return a digest that ignores padding and a spreadsheet's zero decimals, as in 100,00."""
    return compute_digest(*(re.sub(r"[.,]0+$", "", cells[column].strip()) for column in columns))


def _format_record(grade: Grade, cell_digests: Sequence[str]) -> str:
    return "_".join(["v1", grade.exercise_digest, grade.answer_digest, *cell_digests])


def _generate_cells(grade: Grade) -> dict[str, str]:
    """Return the cells of a new row for `grade`, by column name."""
    values = grade.to_dict() | {"reason": translate(grade.reason), "changed": ""}
    cells = {column: _format_cell(value) for column, value in values.items()}
    digests = [_hash_cells(cells, columns) for columns in _COLUMN_GROUPS]
    return cells | {"record": _format_record(grade, digests)}


def _merge_cells(old_cells: dict[str, str], grade: Grade) -> dict[str, str]:
    """Return `old_cells` with those that the teacher has not edited updated from `grade`."""
    _, _, old_answer_digest, *base_digests = old_cells["record"].strip().split("_")
    new_cells = _generate_cells(grade)
    cells = old_cells | {"student": new_cells["student"]}
    if not grade.files or is_result_retained(old_cells, grade):
        return cells
    is_edited = False
    would_erase_score = grade.score is None and bool(old_cells["score"].strip())
    for index, columns in enumerate(_COLUMN_GROUPS):
        if _hash_cells(old_cells, columns) == base_digests[index] and not would_erase_score:
            cells |= {column: new_cells[column] for column in columns}
            base_digests[index] = _hash_cells(new_cells, columns)
        else:
            is_edited = True
    if grade.answer_digest != old_answer_digest and (is_edited or old_answer_digest):
        result = f"{grade.verdict} {new_cells['score']}".strip()
        notice = translate(Message("The answer changed after grading."))
        message = f"{notice} ({result})"
        cells["changed"] = f"{old_cells['changed']} {message}".strip()
    return cells | {"record": _format_record(grade, base_digests)}
