"""Read a class roster: the student IDs and their names."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

from minitree.errors import MinitreeError, format_list
from minitree.homework.line_parser import normalize_characters
from minitree.io.delimited import read_delimited
from minitree.io.source import FileDescription, read_lines

type Roster = dict[str, str]  # student ID -> name

_ID_HEADING = r".*(学号|\bid\b|student ?(id|no|number)|matric|\broll\b).*|number|student"
_FULL_NAME_HEADING = r"(学生)?姓名|(student |full )?name|student"
_PARTIAL_NAME_HEADING = r"(first|given|middle|last|family) ?name|surname|forename|姓|名"
_CANVAS_SUBHEADING = "Points Possible"


def read_roster(
    path: str,
    encoding: str | None,
    id_column: str | None = None,
    name_columns: Sequence[str] | None = None,
    report: Callable[[str], object] | None = None,
) -> Roster:
    """Return the roster in `path`, and pass `report` a sentence that names the columns used.

    `id_column` and each of `name_columns` is a heading or a column number, counted from 1.
    """
    rows = _read_rows(path, encoding)
    first_line = min(rows)
    column_count = len(rows[first_line])
    has_header = _is_header(rows[first_line], [id_column or "", *(name_columns or ())])
    header = rows.pop(first_line) if has_header else [""] * column_count
    rows = {line: row for line, row in rows.items() if _CANVAS_SUBHEADING not in row}
    if not rows:
        raise MinitreeError(f"{path} has no students; add a row with each student's number")
    id_like_indices = [
        index
        for index, cells in enumerate(zip(*rows.values()))
        if 2 * sum(map(_is_student_id, cells)) >= len(cells)
    ]
    if id_column:
        id_index = _find_column(path, header, id_column, "--id-column")
    else:
        id_index = _infer_id_column(path, header, id_like_indices, first_line)
    if name_columns:
        name_indices = [
            _find_column(path, header, column, "--name-column") for column in name_columns
        ]
    else:
        name_indices = _infer_name_columns(path, header, {id_index, *id_like_indices})

    roster: Roster = {}
    lines_by_id: dict[str, int] = {}
    for line, row in rows.items():
        student = row[id_index]
        if not student:
            raise MinitreeError(
                f"{path}, line {line}: the student number is missing; add it, or delete the line"
            )
        if not _is_student_id(student):
            raise MinitreeError(
                f"{path}, line {line}: {student!r:.40} is not a student number; "
                "correct it, or save the column as text"
            )
        if (other_line := lines_by_id.setdefault(normalize_id(student), line)) != line:
            raise MinitreeError(
                f"{path}, line {line}: the student number {student!r:.40} duplicates that on "
                f"line {other_line}; correct it, or choose another --id-column"
            )
        roster[student] = " ".join(row[index] for index in name_indices).strip()
    if report:
        report(
            f"Roster columns: {_format_columns(header, [id_index])} for student numbers; "
            f"{_format_columns(header, name_indices) or 'none'} for names."
        )
    return roster


def normalize_id(student: str) -> str:
    """Return the ID `student` in lower case and without leading zeros."""
    return re.sub(r"^0+(?=.)", "", student.strip().casefold())


def _read_rows(path: str, encoding: str | None) -> dict[int, list[str]]:
    """Return the rows of `path` by line number."""
    lines = map(
        normalize_characters,
        read_lines(path, encoding, FileDescription("roster", "CSV", "--roster-encoding")),
    )
    nonempty_lines = chain([next(lines, "")], lines)
    sheet = read_delimited(nonempty_lines, path, None, False, (), False, break_ties=True)
    return {line: [sheet.clean(cell) or "" for cell in cells] for line, cells in sheet.records}


def _is_student_id(cell: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_-]*", cell) and re.search("[0-9]", cell))


def _matches_heading(pattern: str, heading: str) -> bool:
    return bool(re.fullmatch(pattern, heading.replace("_", " "), re.IGNORECASE))


def _is_header(row: list[str], requested_columns: list[str]) -> bool:
    """Return whether `row` holds column headings rather than a student."""
    if any(column in row for column in requested_columns if column and not column.isdecimal()):
        return True
    if not any(map(_is_student_id, row)):
        return True
    patterns = _ID_HEADING, f"{_FULL_NAME_HEADING}|{_PARTIAL_NAME_HEADING}"
    return all(any(_matches_heading(pattern, cell) for cell in row) for pattern in patterns)


def _format_columns(header: list[str], indices: Sequence[int]) -> str:
    """Return the headings at `indices`, with the column number for an empty heading."""
    return format_list([repr(header[index]) if header[index] else index + 1 for index in indices])


def _find_column(path: str, header: list[str], column: str, option: str) -> int:
    """Return the index of `column`, which is the value of `option`."""
    indices = [index for index, text in enumerate(header) if text.casefold() == column.casefold()]
    if not indices and column in (str(index + 1) for index in range(len(header))):
        indices = [int(column) - 1]
    if len(indices) != 1:
        raise MinitreeError(
            f"{option} {column!r} must match one column of {path}; give a column number or "
            f"one of {_format_columns(header, range(len(header)))}"
        )
    if any(header) and not header[indices[0]] and option == "--id-column":
        raise MinitreeError(
            f"{path}: column {column} is empty in the first row; add its heading or student number"
        )
    return indices[0]


def _infer_id_column(path: str, header: list[str], candidates: list[int], first_line: int) -> int:
    """Return the index in `candidates` whose `header` entry is an ID heading.

    If `header` is empty, `candidates` must have exactly one element.
    """
    if not candidates:
        raise MinitreeError(
            f"{path} has no column of student numbers; add one, or choose it with --id-column"
        )
    matches = [i for i in candidates if not any(header) or _matches_heading(_ID_HEADING, header[i])]
    if len(matches) == 1:
        return matches[0]
    if len(candidates) == 1 and not header[candidates[0]]:
        raise MinitreeError(
            f"{path}, line {first_line}: the student number or its heading is missing; add it"
        )
    raise MinitreeError(
        f"{path}: cannot determine the column of student numbers (candidates: "
        f"{_format_columns(header, matches or candidates)}); choose it with --id-column"
    )


def _infer_name_columns(path: str, header: list[str], excluded_indices: set[int]) -> list[int]:
    """Return the indices of the partial-name columns, or of the one full-name column, or none."""
    candidates = [index for index in range(len(header)) if index not in excluded_indices]
    full = [i for i in candidates if _matches_heading(_FULL_NAME_HEADING, header[i])]
    partial = [i for i in candidates if _matches_heading(_PARTIAL_NAME_HEADING, header[i])]
    if len(full) + len(partial) == 2 and partial:  # includes "Name" beside "Surname"
        return sorted(full + partial)
    if not any(header):
        full = candidates
    if len(full) > 1:
        raise MinitreeError(
            f"{path}: cannot determine the column of names (candidates: "
            f"{_format_columns(header, full)}); choose it with --name-column"
        )
    return full or partial
