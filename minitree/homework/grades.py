"""The grades of a class, with the teacher's summary and each student's feedback."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from minitree.document.blocks import Block, Grid, Heading, Title
from minitree.errors import format_list
from minitree.homework.grading_result import GradingResult, ReviewFlag
from minitree.homework.tree_comparison import FAULT_DESCRIPTIONS
from minitree.i18n.message import Message, Separator, join_messages

_MAX_FLAGS_IN_SUMMARY = 5  # for each student


class Grade(NamedTuple):
    """One student's submitted files and their grading result."""

    student: str
    name: str
    exercise_digest: str  # of the student's ID, table and method
    files: Sequence[str] = ()
    answer_digest: str = ""  # of the contents of `files`
    result: GradingResult | None = None
    error: str = ""  # why the file could not be graded; for the teacher only
    warnings: Sequence[str] = ()  # if there are any, `result` is provisional

    @property
    def verdict(self) -> str:
        if not self.files:
            return "absent"
        return self.result.verdict if self.result and not self.warnings else "look"

    @property
    def score(self) -> int | None:
        return self.result.score if self.result and self.result.read else None

    @property
    def display_name(self) -> str:
        return f"{self.student} {self.name}".strip()

    @property
    def reason(self) -> str:
        sentences = [*self.warnings, self.result.reason if self.result else self.error]
        return join_messages(filter(None, sentences), Separator.SENTENCE)

    def to_dict(self) -> dict[str, object]:
        """Return the student's row of the grade sheet, by column name."""
        return {
            "student": self.student,
            "name": self.name,
            "verdict": self.verdict,
            "score": self.score,
            "reason": self.reason,
            "file": "; ".join(self.files),
        }

    def build_feedback(self) -> Iterator[Block]:
        """Yield the feedback for the student."""
        yield Title(Message(t"Feedback for {self.display_name}"))
        yield from self.warnings
        if self.result:
            yield from self.result.build_feedback()
        elif self.files:
            yield Message("Your file could not be read as text, so your teacher will review it.")
        else:
            yield Message("No answer was found.")


def build_summary(
    grades: Sequence[Grade], verdicts: Mapping[str, str], unmatched_files: Sequence[str]
) -> Iterator[Block]:
    """Yield the teacher's summary. `verdicts` maps each student to the verdict in the sheet."""
    counts = Counter(verdicts.values())
    yield Message(
        t"Right: {counts['right']:,}. Wrong: {counts['wrong']:,}. "
        t"Need a look: {counts['look']:,}. Absent: {counts['absent']:,}."
    )
    current_grades = [grade for grade in grades if grade.verdict == verdicts[grade.student]]
    if absent := [grade.display_name for grade in current_grades if not grade.files]:
        yield Message(t"No answer from: {format_list(absent, len(absent))}.")
    if unmatched_files:
        yield Heading(Message("Files that are no one student's answer"))
        yield from (
            *unmatched_files,
            Message("Put the student's number in each name, and mark again."),
        )
    mistakes: Counter[str] = Counter()
    for grade in current_grades:
        if grade.result and grade.verdict == "wrong":
            mistakes.update({fault.kind for fault in grade.result.faults})
    if mistakes:
        yield Heading(Message("The commonest mistakes"))
        ranked = sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))
        rows = [[f"{count:,}", FAULT_DESCRIPTIONS[kind]] for kind, count in ranked]
        yield Grid([Message("students"), Message("who")], rows, text_columns=(1,))
    for grade in current_grades:
        if grade.verdict == "look":
            yield from _build_review_section(grade)


def _build_review_section(grade: Grade) -> Iterator[Block]:
    """Yield the summary's section for a `grade` that needs review."""
    yield Heading(Message(t"Needs a look: {grade.display_name} ({'; '.join(grade.files)})"), 2)
    result = grade.result
    if not result or not result.read:
        yield grade.reason
        return
    yield from grade.warnings
    yield from map(ReviewFlag.format_message, result.doubts[:_MAX_FLAGS_IN_SUMMARY])
    yield result.format_parsed_answer()
    sentences: list[str] = [Message(t"As read: {result.score} of 100.")]
    if result.fault:
        sentences.append(result.fault.message)
    yield join_messages(sentences, Separator.SENTENCE)
