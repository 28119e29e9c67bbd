"""An exercise's header: the method that it specifies, and the answer file that includes it."""

from bridge.commands import Command, remove_flags
from bridge.session import JsonObject, Session
from bridge.workspace import sanitize_file_name
from minitree.homework.exercise_header import ExerciseHeader, format_header, parse_header
from minitree.io.source import read_lines

INHERITED_OPTIONS = ("encoding", "delimiter", "language")  # The page's values override a header's.


def read_exercise_header(session: Session) -> ExerciseHeader | None:
    """Return the header on the first line of the table of `session`, or None if there is none."""
    first_line = next(read_lines(session.table_name, session.arguments.encoding), "")
    return parse_header(first_line)


def build_exercise_command(session: Session, header: ExerciseHeader) -> Command:
    """Return the command that grows the unpruned tree of `header` from all rows.

    The controls supply the method only if `header` has none, as for a custom criterion.
    """
    command = session.command
    if header.arguments:
        method_argv = remove_flags(header.arguments, "--ask")
        command = Command.parse_argv([session.table_name, *method_argv])
        for name in INHERITED_OPTIONS:
            if value := getattr(session.arguments, name):
                command = command.remove_options(name).add_options(**{name: value})
    return command.remove_options("holdout", "validation", "prune").add_options(prune="none")


def build_answer_file(header: ExerciseHeader | None, answer: str) -> JsonObject:
    """Return the download for the `answer` text. `header` is None outside an exercise."""
    if header is None:
        return {"name": "answer.txt", "header": "", "text": answer}
    header_line = f"{format_header(header)}\n"
    file_name = sanitize_file_name(f"student-{header.student}.txt")
    return {"name": file_name, "header": header_line, "text": header_line + answer}
