"""The jobs that list the values of the controls, and that return or validate the table."""

import shlex
from argparse import Namespace
from base64 import urlsafe_b64encode
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

from bridge.commands import remove_flags
from bridge.homework import read_exercise_header
from bridge.session import JsonObject, Session
from bridge.table_edits import read_padded_records
from minitree.errors import MinitreeError
from minitree.homework.exercise_header import ExerciseHeader
from minitree.io.dataset_builder import ColumnOptions
from minitree.io.files import read_dataset_file
from minitree.io.raw_table import RawTable
from minitree.io.source import SAMPLES, read_lines
from minitree.training.options import Options
from minitree.training.preparation import infer_task, prepare_dataset
from minitree.training.presets import METHODS, PRUNERS, SPLITS

MAX_ROWS = 200
MAX_CELLS = 2_000
MAX_CHARACTERS = 300_000
# The key in js/state.js of each method option that has a control.
CONTROL_KEYS = {
    "--criterion": "criterion",
    "--splits": "splits",
    "--prune": "prune",
    "--max-depth": "maxDepth",
    "--min-leaf": "minLeaf",
}


def list_control_choices() -> JsonObject:
    """Return the samples, criteria, pruners and split types that the controls offer."""
    return {
        "samples": SAMPLES,
        "criteria": {name: method.title for name, method in METHODS.items()},
        "pruners": list(PRUNERS),
        "splits": list(SPLITS),
    }


def describe_table(session: Session) -> JsonObject:
    """Return the readable part of the table, so that the user can fix a malformed one.

    The request's `row_limit` overrides the number of rows, and `include_file` adds the file with
    its edits applied. Parse errors are left to the view's job to report.
    """
    result: JsonObject = {
        "header": [],
        "rows": [],
        "editable": False,
        "more": False,
        "exercise": None,
    }
    with suppress(MinitreeError, StopIteration):
        table, records = read_padded_records(session.original_table_name, session.arguments)
        result |= {"header": table.header, "editable": not table.declared}
        default_row_limit = min(MAX_ROWS, MAX_CELLS // len(table.header))
        row_limit = session.request.get("row_limit", default_row_limit)
        for record in islice(records, row_limit):
            result["rows"].append(record)
        result["more"] = next(records, None) is not None
        result["target"] = _find_target_column(table, session.arguments)
    with suppress(MinitreeError):
        result["text"] = _read_text(session.table_name, session.arguments.encoding)
        result["exercise"] = _describe_exercise(read_exercise_header(session))
    if session.request.get("include_file"):
        result["file"] = _serialize_file(session.table_name, result.get("text"))
    return result


def validate_table(session: Session) -> JsonObject:
    """Raise MinitreeError unless the table, in the request's `encoding`, can be trained on."""
    data = read_dataset_file(session.table_name, encoding=session.request.get("encoding") or None)
    prepare_dataset(data, infer_task(data, Options()))
    return {}


def _find_target_column(table: RawTable, arguments: Namespace) -> str:
    """Return the name of the column of `table` that `arguments` select as the target."""
    target = table.target if arguments.target is None else arguments.target
    return ColumnOptions(
        table.header, target, (), (), (), (), None, arguments.counts, arguments.weights
    ).target


def _read_text(file_name: str, encoding: str | None) -> str | None:
    """Return the text of `file_name`, or None if it exceeds MAX_CHARACTERS."""
    lines = []
    length = 0
    for line in read_lines(file_name, encoding):
        lines.append(line)
        length += len(line)
        if length > MAX_CHARACTERS:
            return None
    return "".join(lines)


def _describe_exercise(header: ExerciseHeader | None) -> JsonObject | None:
    """Return the fields of `header` with its control values, or None if `header` is None."""
    if header is None:
        return None
    controls = _convert_to_controls(header.arguments) if header.arguments else {}
    return {"student": header.student, "arguments": header.arguments, "controls": controls}


def _convert_to_controls(argv: Sequence[str]) -> dict[str, str]:
    """Return the control values equal to `argv`. Options without a control go into `typed`."""
    values = dict(pairwise(argv))  # Each flag's value is the next token.
    controls = {key: values.get(flag, "") for flag, key in CONTROL_KEYS.items()}
    controls["criterion"] = controls["criterion"] or values.get("--like", "c45")
    controls["typed"] = shlex.join(remove_flags(argv, "--ask", *CONTROL_KEYS))
    return controls


def _serialize_file(file_name: str, text: str | None) -> JsonObject:
    """Return `file_name` as a lesson stores it: as `text` if given, otherwise as base64."""
    if text is not None:
        return {"name": file_name, "text": text}
    return {"name": file_name, "bytes": urlsafe_b64encode(Path(file_name).read_bytes()).decode()}
