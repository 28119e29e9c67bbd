"""Read keys/exercise.json, which records each student's table and method."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from minitree.errors import MinitreeError

RECORD_PATH = "keys/exercise.json"


class StudentRecord(NamedTuple):
    """One student's table, and the command-line options with which it is graded."""

    directory: Path  # the exercise directory; the other paths are relative to it
    student: str
    name: str
    table: str
    options: Sequence[str]

    @property
    def table_path(self) -> Path:
        """The path of the student's table."""
        return self.directory / self.table

    @property
    def key_path(self) -> Path:
        """The path of the stored correct answer."""
        return self.directory / "keys" / f"{self.table_path.stem}.txt"

    def resolve_options(self) -> list[str]:
        """Return `options`, with the path after --validation joined to `directory`."""
        options = list(self.options)
        if "--validation" in options[:-1]:
            index = options.index("--validation") + 1
            options[index] = str(self.directory / options[index])
        return options


def read_records(directory: Path) -> list[StudentRecord]:
    """Return the records of the exercise in `directory`, of which there is at least one."""
    try:
        document = json.loads((directory / RECORD_PATH).read_text("utf-8-sig"))
        first_entry, *entries = document["students"]  # raises ValueError if there are none
        return [
            StudentRecord(
                directory,
                str(entry["student"]),
                str(entry["name"]),
                str(entry["table"]),
                list(map(str, entry["options"])),
            )
            for entry in [first_entry, *entries]
        ]
    except OSError, ValueError, LookupError, TypeError, RecursionError:
        raise MinitreeError(
            f"{directory / RECORD_PATH} is missing or invalid; "
            "give a directory that `minitree exercise` wrote"
        ) from None


def find_record(table_path: Path) -> StudentRecord | None:
    """Return the record of the table at `table_path`, if that is in an exercise directory."""
    table_path = table_path.absolute()
    directory = table_path.parent.parent
    records = read_records(directory) if (directory / RECORD_PATH).is_file() else []
    return next((record for record in records if record.table_path == table_path), None)
