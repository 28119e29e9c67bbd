"""Grade one answer file with the options of `minitree check`."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from minitree.cli.arguments import (
    get_reading_options,
    load_criterion,
    read_input_dataset,
    read_method_options,
)
from minitree.cli.console import print_notices
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError
from minitree.homework.grading import grade_answer
from minitree.homework.grading_result import GradingResult, ReviewFlag
from minitree.i18n.context import use_language
from minitree.i18n.message import Message, translate_text
from minitree.io.inputs import load_validation_rows
from minitree.io.source import FileDescription, get_source_name, read_lines
from minitree.training.options import Options

# The options that change neither the method nor how the table is read.
_GRADING_OPTIONS = (
    "file",
    "answer",
    "answer_encoding",
    "synonyms",
    "format",
    "output",
    "feedback",
    "language",
)
_ANSWER_FILE = FileDescription("tree", "plain text", "--answer-encoding")
_OUTDATED_KEY = ReviewFlag(
    0,
    "",
    Message("the verdict is provisional, as the stored key differs from this version's result"),
)


def has_same_method(arguments: Namespace, other_arguments: Namespace) -> bool:
    """Return whether `arguments` and `other_arguments` differ only in `_GRADING_OPTIONS`."""
    return all(
        value == getattr(other_arguments, option)
        for option, value in vars(arguments).items()
        if option not in _GRADING_OPTIONS
    )


def grade_file(
    arguments: Namespace, answer_path: str, key_path: Path | None = None
) -> GradingResult:
    """Grade the answer at `answer_path`. It needs review if the key at `key_path` is wrong."""
    answer = "".join(read_lines(answer_path, arguments.answer_encoding, _ANSWER_FILE))
    data = read_input_dataset(arguments)
    with use_language(arguments.language):
        print_notices(*map(translate_text, data.notes))
    result = _grade_text(arguments, data, answer, get_source_name(answer_path))
    if key_path and _is_key_outdated(arguments, data, key_path):
        return result._replace(doubts=[_OUTDATED_KEY, *result.doubts])
    return result


def _grade_text(
    arguments: Namespace, data: EncodedDataset, answer: str, name: str
) -> GradingResult:
    """Grade the text `answer`, called `name` in messages, by the method in `arguments`."""
    criterion = load_criterion(arguments.criterion, arguments.like)
    method_options = read_method_options(arguments)
    options = Options(
        **load_validation_rows(data, method_options, **get_reading_options(arguments))
    )
    ask = arguments.ask or "tree"
    synonyms = dict(arguments.synonyms)
    return grade_answer(data, answer, criterion, options, name=name, ask=ask, synonyms=synonyms)


def _is_key_outdated(arguments: Namespace, data: EncodedDataset, key_path: Path) -> bool:
    """Return whether the method has changed its result since it generated the stored key."""
    with suppress(MinitreeError):  # without a readable key there is nothing to compare
        key = "".join(read_lines(key_path, None, _ANSWER_FILE))
        return bool(_grade_text(arguments, data, key, str(key_path)).faults)
    return False
