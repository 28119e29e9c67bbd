"""Match an answer file to a student, by the ID on its form and by its path."""

import re
import unicodedata
from os.path import splitext

from minitree.homework.exercise_header import parse_header
from minitree.homework.line_parser import normalize_characters
from minitree.homework.roster import Roster, normalize_id

_FORM_TITLE = r"\s*#\s*(?:Exercise|习题)\s*([A-Za-z0-9_-]+)\."
_MAX_TITLE_LENGTH = 200
_NAME_CONTINUATION = "(?!作业|答案|的|第)[\u4e00-\u9fff]"  # the match is a prefix of a longer name
_MIN_UNANCHORED_ID_LENGTH = 4  # a shorter number may be a week or attempt number


def parse_form_id(answer: str) -> str | None:
    """Return the student ID in the exercise header of `answer`, or else in its first line."""
    if header := parse_header(answer):
        return header.student
    title = re.match(_FORM_TITLE, normalize_characters(answer[:_MAX_TITLE_LENGTH]))
    return title[1] if title else None


def match_students(path: str, form_id: str | None, roster: Roster) -> list[str]:
    """Return the students who may have submitted the file at `path`.

    `form_id` decides, unless `path` identifies only other students.
    """
    by_path = match_path(path, roster)
    by_form = [
        student for student in roster if form_id and normalize_id(student) == normalize_id(form_id)
    ]
    if by_form:
        # The platform adds the name, while an ID may come from a copy of another student's file.
        by_name = _match_names(path, roster)
        by_path = [student for student in by_path if student in by_name] or by_path
    return [student for student in by_form if student in by_path] or by_path or by_form


def match_path(path: str, roster: Roster) -> list[str]:
    """Return the students whose ID or name occurs in `path`."""
    text = _normalize_text(splitext(path)[0])
    by_id = {student for student in roster if _contains_id(text, normalize_id(student))}
    by_name = _match_names(path, roster)
    return sorted(by_id & by_name or by_id | by_name)


def _match_names(path: str, roster: Roster) -> set[str]:
    """Return the students whose name occurs in `path`."""
    text = _normalize_text(splitext(path)[0])
    names = {student: _normalize_text(name) for student, name in roster.items()}
    names = {student: name for student, name in names.items() if _contains_name(text, name)}
    # 张三 is a substring of 张三丰, and Ann Li of Ann Li Wu: the longest match wins.
    return {
        student
        for student, name in names.items()
        if not any(name in other_name != name for other_name in names.values())
    }


def _normalize_text(text: str) -> str:
    """Return `text` in lower case and without diacritics, which learning platforms may strip."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFD", normalize_characters(text).casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def _contains_id(text: str, student: str) -> bool:
    """Return whether `text` has the ID `student`, other than as part of a longer number."""
    is_long = len(student) >= _MIN_UNANCHORED_ID_LENGTH
    prefix = r"(?<!\d)" if is_long else r"(^|[/\\]|student[-_ ]?)"
    return student in text and bool(re.search(rf"{prefix}0*{re.escape(student)}(?!\d)", text))


def _contains_name(text: str, name: str) -> bool:
    """Return whether `text` has the words of `name`, rotated or reversed, with any separators."""
    words = re.findall(r"[^\W_]+", name)
    if not words or not all(word in text for word in words):
        return False
    orders = [words[::-1], *(words[index:] + words[:index] for index in range(len(words)))]
    pattern = "|".join(r"[\W_]*".join(order) for order in orders)
    return bool(re.search(rf"(?<![a-z])({pattern})(?![a-z]|{_NAME_CONTINUATION})", text))
