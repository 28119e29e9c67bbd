"""`minitree exercise`: write a table, a question sheet and a key for each student."""

import argparse
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress

from minitree.cli.arguments import (
    COLUMN_OPTIONS,
    READING_OPTIONS,
    add_column_options,
    add_method_options,
    add_option,
    add_reading_options,
    convert_pair_lists,
    load_criterion,
    parse_plugin_path,
    read_input_dataset,
    read_method_options,
)
from minitree.cli.check import add_ask_option
from minitree.cli.console import ProgressLine, print_notices
from minitree.cli.exercise_record import RECORD_PATH
from minitree.cli.parser import Parser, parse_names
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError
from minitree.explain.labels import format_quantity
from minitree.homework.exercise_header import ExerciseHeader, compute_table_id, format_header
from minitree.homework.generation import format_csv_table, generate_exercises, get_usable_columns
from minitree.homework.handouts import GeneratedExercise
from minitree.homework.roster import Roster, read_roster
from minitree.io.model_file import format_model_json
from minitree.io.spreadsheet import escape_formula
from minitree.render.formats import EXTENSIONS
from minitree.training.option import format_flag, iter_flag_arguments
from minitree.training.options import OPTIONS, PRUNER_BY_OPTION, Options

_SUBDIRECTORIES = ("students", "keys")
_MIN_ID_DIGITS = 2  # student numbers are padded with zeros, unless they come from a roster

_EPILOG = """files:
  DIR/students/  each student's table (.csv), question sheet and answer form (.txt)
  DIR/keys/      each worked key, each answer alone (.txt), and what `check` needs to know

examples:
  minitree exercise --criterion id3 --students 30 --output week3
  minitree exercise --criterion c45 --ask pruning --roster class.csv --output week5
  minitree exercise contact-lenses --criterion gini --format latex --output week4"""


def create_parser() -> Parser:
    """Return the argument parser of `minitree exercise`."""
    usage = "minitree exercise [FILE] --output DIR [options]"
    parser = Parser(usage, "Set a different exercise for each student.", _EPILOG)
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", help="draw the rows from here (default: make them up)")
    add("--output", metavar="DIR", help="the folder to write in")
    add("--criterion", metavar="NAME", help="the method to practise (default: c45)")
    add_ask_option(add)
    add("--students", metavar="N", type=int, help="how many tables (default: 1)")
    add("--roster", metavar="FILE", help="or one for each student number in this table")
    add("--id-column", metavar="NAME", help="the roster's student numbers: a heading or a number")
    add("--name-column", metavar="NAME,...", type=parse_names, help="the roster's names, likewise")
    add("--roster-encoding", metavar="NAME", help="such as gbk (default: UTF-8)")
    add("--seed", metavar="S", type=int, help="fixes the tables (default: a fresh one)")
    add("--rows", metavar="N", type=int, help="of each table (default: 12; ccp 16; pruning 18)")
    add("--with-numbers", action="store_true", help="make up one numeric column")
    add(
        "--format",
        metavar="NAME",
        choices=("markdown", "latex"),
        default="markdown",
        help="of sheets and keys: markdown (the default) or latex",
    )
    add_option(add, "language")
    add(
        "--brief",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="keys with one table of scores for each node, or all the arithmetic",
    )
    add_method_options(parser)
    add_column_options(parser)
    add_reading_options(parser)
    return parser


def run_command(argv: list[str]) -> None:
    """Run `minitree exercise` with the arguments in `argv`."""
    arguments = create_parser().parse(argv)
    output_directory = arguments.output
    if not output_directory:
        raise MinitreeError("name a folder for the exercises with --output DIR")
    _reject_existing_output(output_directory)
    criterion = load_criterion(arguments.criterion, arguments.like)
    options = Options(**read_method_options(arguments))
    if arguments.roster and arguments.students is not None:
        raise MinitreeError("--roster and --students each name the class; give one of them")
    roster: Roster = {}
    roster_notes: list[str] = []
    if arguments.roster:
        roster = read_roster(
            arguments.roster,
            arguments.roster_encoding,
            arguments.id_column,
            arguments.name_column,
            report=roster_notes.append,
        )
    elif arguments.id_column or arguments.name_column:
        raise MinitreeError("--id-column and --name-column require --roster FILE")
    student_count = 1 if arguments.students is None else arguments.students
    with ProgressLine() as status:
        source = _read_source(arguments)
        status.message = "Drawing tables"
        exercises = generate_exercises(
            criterion,
            options,
            students=list(roster) or student_count,
            ask=arguments.ask or "tree",
            rows=arguments.rows,
            numbers=arguments.with_numbers,
            source=source,
        )
        _write_files(output_directory, dict(_iter_files(exercises, arguments, roster)))
    print_notices(*roster_notes)
    if source:
        print_notices(*source.notes)
    if duplicate_count := sum(exercise.has_duplicate_key for exercise in exercises):
        print_notices(
            f"The tables allow few trees, so {duplicate_count:,} may share another student's key."
        )
    students_path, keys_path = (os.path.join(output_directory, name) for name in _SUBDIRECTORIES)
    count_text = format_quantity(len(exercises), "exercise")
    print(f"Wrote {count_text} to {students_path}, and the keys to {keys_path}.")


def _read_source(arguments: argparse.Namespace) -> EncodedDataset | None:
    """Return the dataset from which to sample rows, or None if `arguments` has no file."""
    if not arguments.file:
        for option in (*COLUMN_OPTIONS, *READING_OPTIONS, "ordered"):
            if getattr(arguments, option) not in (None, []):
                raise MinitreeError(
                    f"{format_flag(option)} is for a table of your own; name its FILE"
                )
        return None
    source = read_input_dataset(arguments)
    for attribute, _ in (*get_usable_columns(source), source.target):
        for text in map(str, (attribute.name, *attribute.values)):
            if escape_formula(text) != text:
                raise MinitreeError(
                    f"{source.name}: a spreadsheet or terminal would act on {text!r:.60}; "
                    "reword it, or leave its column out with --ignore"
                )
    return source


def _reject_existing_output(output_directory: str) -> None:
    """Raise MinitreeError if `output_directory` has files of an earlier run, to keep keys apart."""
    for path in (os.path.join(output_directory, name) for name in _SUBDIRECTORIES):
        with suppress(OSError):
            if os.path.lexists(path) and (not os.path.isdir(path) or os.listdir(path)):
                raise MinitreeError(f"{path} is in use; move it, or choose another --output")


def _iter_files(
    exercises: list[GeneratedExercise], arguments: argparse.Namespace, roster: Roster
) -> Iterator[tuple[str, str]]:
    """Yield the relative path and the text of each file to write for `exercises`."""
    format = arguments.format
    extension = EXTENSIONS[format][0]
    id_width = 0 if roster else max(_MIN_ID_DIGITS, len(str(len(exercises))))
    seed = exercises[0].seed
    commands = [f"# Seed {seed}. Put a student's answer in place of the key."]
    records = []
    for exercise in exercises:
        student_id = str(exercise.number).zfill(id_width)
        student_stem, key_stem = (f"{name}/student-{student_id}" for name in _SUBDIRECTORIES)
        table_path = f"{student_stem}.csv"
        answer_path = f"{key_stem}.txt"
        options = list(_iter_check_arguments(exercise, arguments))
        header = format_header(
            ExerciseHeader(student_id, tuple(options), compute_table_id(exercise.csv))
        )
        tables = {table_path: f"{header}\n{exercise.csv}"}
        if exercise.validation_csv:
            validation_path = f"{student_stem}-validation.csv"
            tables[validation_path] = exercise.validation_csv
            options += ["--validation", validation_path]
        for path, text in tables.items():
            # Excel needs a byte order mark to recognize UTF-8.
            yield path, text if text.isascii() else f"\ufeff{text}"
        yield student_stem + extension, exercise.sheet(format)
        yield f"{student_stem}.txt", f"{header}\n{exercise.form}"
        yield key_stem + extension, exercise.key(format, arguments.brief)
        yield answer_path, exercise.answer
        commands.append(f"minitree check {shlex.join([table_path, answer_path, *options])}")
        name = roster.get(student_id, "")
        records.append(
            {"student": student_id, "name": name, "table": table_path, "options": options}
        )
    yield "keys/commands.sh", "\n".join(commands) + "\n"
    yield RECORD_PATH, format_model_json({"seed": seed, "students": records})


def _iter_check_arguments(
    exercise: GeneratedExercise, arguments: argparse.Namespace
) -> Iterator[str]:
    """Yield the arguments with which `minitree check` reproduces the key of `exercise`."""
    values = vars(arguments) | {"seed": None}
    if not (arguments.criterion or arguments.like):
        values["criterion"] = exercise.tree.settings["criterion"]
    if exercise.ask == "pruning":
        values["prune"] = exercise.tree.settings["prune"]
    else:  # the question sheet asks for an unpruned tree
        values |= dict.fromkeys(PRUNER_BY_OPTION) | {"prune": "none"}
    if path := parse_plugin_path(arguments.criterion):
        values["criterion"] = os.path.abspath(path) + arguments.criterion.removeprefix(path)
    options = {name: values.get(name) for name in ("criterion", "like", "ask", *OPTIONS)}
    for flag_arguments in iter_flag_arguments(convert_pair_lists(options)):
        yield from flag_arguments
    if categorical := exercise.read_options.get("categorical"):
        yield from ("--categorical", _format_names(categorical))
    for name, order in exercise.read_options.get("ordered", {}).items():
        yield from ("--ordered", f"{name}={_format_names(order)}")


def _format_names(items: Iterable[str]) -> str:
    """Return `items` as one CSV row, which is the syntax of a list on the command line."""
    return format_csv_table([list(items)]).rstrip("\n")


def _write_files(output_directory: str, text_by_path: dict[str, str]) -> None:
    """Write all files in `text_by_path` or none of them, and never overwrite an existing file."""
    created_paths = []
    try:
        for relative_path, text in text_by_path.items():
            path = os.path.join(output_directory, relative_path)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "x", encoding="utf-8", newline="") as file:
                created_paths.append(path)
                file.write(text)
    except BaseException as error:
        for path in created_paths:
            os.remove(path)
        if isinstance(error, OSError):
            raise MinitreeError(
                f"cannot write in {output_directory}: {error.strerror}; choose another --output"
            ) from None
        raise
