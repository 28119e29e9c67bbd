"""`minitree check`: grade one typed answer, or those of a whole class."""

import os
from argparse import ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from minitree.cli.arguments import (
    add_column_options,
    add_method_options,
    add_option,
    add_output_options,
    add_reading_options,
    get_method_paths,
)
from minitree.cli.check_answer import grade_file, has_same_method
from minitree.cli.check_class import grade_class
from minitree.cli.console import (
    ProgressLine,
    open_output,
    resolve_output_format,
    validate_output_paths,
)
from minitree.cli.exercise_record import find_record
from minitree.cli.parser import ArgumentAdder, Parser, parse_names
from minitree.errors import MinitreeError
from minitree.homework.exercise_header import parse_header
from minitree.homework.grading import QUESTION_TYPES
from minitree.io.source import read_lines
from minitree.render.formats import SOLUTION_FORMATS

_EXIT_STATUS = {"right": 0, "wrong": 1, "look": 2}
_USAGE = """minitree check DATA ANSWER [options]
       minitree check EXERCISE_DIR ANSWERS_DIR [--output GRADES.csv]"""
_EPILOG = """an answer, as a student may type it (minitree's and Weka's reports are read too):
  outlook = overcast: yes
  outlook = sunny
    humidity <= 75: yes
    humidity > 75: no

The exit status is 0 if the answer is right, 1 if it is wrong, and 2 if it needs a look or the
input is bad. For a class it is 0 once all are marked."""


def add_ask_option(add: ArgumentAdder) -> None:
    """Register --ask by calling `add`."""
    help = "the tree (the default), the scores at its root, or its pruning with validation rows"
    add("--ask", metavar="KIND", choices=QUESTION_TYPES, help=help)


def _create_parser() -> Parser:
    """Return the argument parser of `minitree check`."""
    parser = Parser(_USAGE, "Mark a typed tree, or a whole class's.", _EPILOG)
    add = parser.add_argument
    add(
        "file",
        metavar="DATA",
        help="the table that was set, or the directory that `exercise` wrote",
    )
    add("answer", metavar="ANSWER", help="the answer as text, - for standard input, or a directory")
    add("--criterion", metavar="NAME", help="the method that was set, unless `exercise` set it")
    add_ask_option(add)
    add(
        "--synonyms",
        metavar="WORD=LABEL,...",
        type=_parse_synonyms,
        action="extend",
        default=[],
        help="other words that answers may use for the class labels",
    )
    add("--answer-encoding", metavar="NAME", help="of ANSWER, such as gbk (default: UTF-8)")
    add("--seed", metavar="S", type=int, help="fixes the folds that pruning uses (default: 1)")
    add = parser.add_argument_group("output").add_argument
    add_output_options(add, [*SOLUTION_FORMATS, "html"])
    add_option(add, "language")
    add("--feedback", metavar="DIR", help="for a class's pages (default: GRADES-feedback)")
    add_method_options(parser)
    add_column_options(parser)
    add_reading_options(parser)
    return parser


def run_command(argv: list[str]) -> int:
    """Run `minitree check` with the arguments in `argv`, and return the exit status."""
    parser = _create_parser()
    arguments = parser.parse(argv)
    if arguments.file == arguments.answer:
        raise MinitreeError("DATA and ANSWER are the same; give the table, and then the typed tree")
    if os.path.isdir(arguments.file):
        grade_class(parser, arguments)
        return 0
    if os.path.isdir(arguments.answer) or arguments.feedback:
        raise MinitreeError(
            "to grade a class, give the directory that `exercise` wrote in place of DATA"
        )
    format = resolve_output_format(arguments.format, arguments.output, [*SOLUTION_FORMATS, "html"])
    record = find_record(Path(arguments.file))
    exercise_options = record.resolve_options() if record else _read_header_options(arguments)
    arguments = parser.parse([*exercise_options, *argv])
    key_path = None
    if record and has_same_method(arguments, parser.parse([*exercise_options, "DATA", "ANSWER"])):
        key_path = record.key_path
    input_paths = [arguments.file, arguments.answer, *get_method_paths(arguments)]
    validate_output_paths(arguments.output, input_paths)
    with ProgressLine("Marking"):
        result = grade_file(arguments, arguments.answer, key_path)
    text = result.export(format)
    with open_output(arguments.output) as file:
        file.write(text)
    return _EXIT_STATUS[result.verdict]


def _parse_synonyms(text: str) -> list[tuple[str, str]]:
    """Parse WORD=LABEL,... into pairs of a synonym and a class label."""
    synonyms = []
    for item in parse_names(text) or [""]:
        synonym, _, label = map(str.strip, item.replace("＝", "=", 1).partition("="))
        if not synonym or not label:
            raise ArgumentTypeError(f"cannot read {text!r}; write it like good=yes,bad=no")
        synonyms.append((synonym, label))
    return synonyms


def _read_header_options(arguments: Namespace) -> list[str]:
    """Return the options in the exercise header of DATA, unless `arguments` names a method."""
    if arguments.criterion or arguments.like or not os.path.isfile(arguments.file):
        return []
    header = None
    with suppress(MinitreeError):  # reading the table reports the error
        header = parse_header(next(read_lines(arguments.file, arguments.encoding), ""))
    options = list(header.arguments) if header else []
    if "pruning" in options and "--ask" in options and not arguments.validation:
        # The header names no file, so this is the name that `exercise` gives the validation rows.
        options += ["--validation", f"{os.path.splitext(arguments.file)[0]}-validation.csv"]
    return options
