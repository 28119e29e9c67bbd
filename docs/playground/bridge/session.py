"""The state of one request: its options, its files, and the command that they amount to."""

import math
import re
import shlex
from argparse import Namespace
from collections.abc import Buffer, Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any, cast

from bridge.commands import Command
from bridge.custom_criterion import resolve_criterion
from bridge.table_edits import apply_row_edits
from bridge.workspace import add_stem_suffix, get_or_compute, sanitize_file_name, write_file
from minitree.cli import train
from minitree.cli.arguments import read_input_dataset
from minitree.cli.console import ProgressLine
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError
from minitree.explain.language import use_model_language
from minitree.render.report import Report
from minitree.training.model import Model
from minitree.training.tree import FittedTree

type JsonObject = dict[str, Any]

CUSTOM_CODE_FILE = "mine.py"
OUTPUT_OPTIONS = ("format", "output", "save", "plot")
HOLDOUT_FRACTION = 0.3  # For a view that needs test rows when the user has specified none.

_CUSTOM_CODE_REFERENCE = re.compile(rf"(^|[=/]){re.escape(CUSTOM_CODE_FILE)}(:|$)")


class Session:
    """The context of one `request`. Its options are parsed and its files written on first use."""

    def __init__(
        self,
        request: JsonObject,
        uploads: Mapping[str, Buffer],
        on_progress: Callable[[str], object],
    ) -> None:
        self.request = request
        self.uploads = uploads
        self.status = _PageStatus(on_progress)
        self.exit_stack = ExitStack()  # Keeps the language active until the response is complete.
        self.generated_files: list[str] = []  # The command needs these, and the user lacks them.

    @cached_property
    def options(self) -> Command:
        """The validated flags of the page's controls, then those typed into the Others field.

        The file name is a placeholder, because writing the table requires the `encoding` option.
        """
        try:
            typed_argv = shlex.split(self.request.get("typed", ""))
        except ValueError:
            raise MinitreeError("a quote is not closed in the other options") from None
        command = Command.parse_argv(["FILE", *self.request["options"], *typed_argv])
        for name in OUTPUT_OPTIONS:
            if getattr(command.arguments, name):
                raise MinitreeError(f"the option {name} writes a file; here, use Download")
        if command.arguments.ensemble:
            raise MinitreeError(
                "take the option ensemble out of Others; the view Many trees has a list of them"
            )
        return command

    @property
    def arguments(self) -> Namespace:
        """The parsed values of `options`."""
        return self.options.arguments

    @cached_property
    def original_table_name(self) -> str:
        """The sample name or file name of the table before any cell was edited."""
        table = self.request["table"]
        if "sample" in table:
            return str(table["sample"])
        file_name = sanitize_file_name(table["name"])
        if "text" in table:
            self._write_table(file_name, table["text"])
        else:
            write_file(file_name, bytes(self.uploads["table"]))
        return file_name

    @cached_property
    def table_name(self) -> str:
        """The sample name or file name of the table with the request's edits applied."""
        edits = self.request.get("edits")
        if not edits:
            return self.original_table_name
        text = apply_row_edits(self.original_table_name, self.arguments, edits)
        self.generated_files.clear()
        file_name = add_stem_suffix(self.original_table_name, "edited")
        if file_name == self.original_table_name:
            file_name = add_stem_suffix(file_name, "again")
        self._write_table(file_name, text)
        return file_name

    @cached_property
    def command(self) -> Command:
        """The command that trains on the request's table, with its options and its test file."""
        argv = [self.table_name, *self.options.argv[1:]]
        if upload_name := self.request.get("test"):
            test_name = sanitize_file_name(upload_name)
            if test_name in (self.original_table_name, self.table_name):
                test_name = add_stem_suffix(test_name, "test")
            write_file(test_name, bytes(self.uploads["test"]))
            argv += ["--test", test_name]
        return Command.parse_argv(self.install_custom_code(argv))

    @cached_property
    def dataset(self) -> EncodedDataset:
        """All rows of the table, before any are held out."""
        command = self.command
        return get_or_compute(("data", command.argv), lambda: read_input_dataset(command.arguments))

    @property
    def has_test_rows(self) -> bool:
        """Whether the user has specified a test file or a holdout fraction."""
        return bool(self.request.get("test") or self.arguments.test or self.arguments.holdout)

    @property
    def max_plot_width(self) -> float:
        """The width that the page has for a plot, in pixels."""
        width: float = self.request.get("room", math.inf)
        return width

    def install_custom_code(self, argv: list[str]) -> list[str]:
        """Write the editor's code to CUSTOM_CODE_FILE, if `argv` refers to that file.

        Return `argv`, in which a `--criterion` that names only the file now names its function.
        """
        if not any(map(_CUSTOM_CODE_REFERENCE.search, argv)):
            return argv
        code = self.request["code"]
        if code is None:
            raise MinitreeError(
                f"{CUSTOM_CODE_FILE} came with this lesson; "
                "read it under Your criterion, and press Run"
            )
        write_file(CUSTOM_CODE_FILE, code.encode(errors="replace"))
        if CUSTOM_CODE_FILE not in self.generated_files:
            self.generated_files.append(CUSTOM_CODE_FILE)
        value_indices = [i + 1 for i, token in enumerate(argv[:-1]) if token == "--criterion"]
        resolved_argv = list(argv)
        if value_indices and argv[value_indices[-1]] == CUSTOM_CODE_FILE:
            resolved_argv[value_indices[-1]] = resolve_criterion(code, CUSTOM_CODE_FILE)
        return resolved_argv

    def train_model(self, command: Command) -> Report:
        """Return the traced and cached report of `command`, and activate its model's language."""

        def compute_report() -> Report:
            self.report_progress("Reading")
            arguments = command.arguments
            report = train.fit_and_evaluate(arguments, self.status, trace=True)
            return report._replace(levels=arguments.levels, importance=arguments.importance)

        report = get_or_compute(("report", command.argv), compute_report)
        self.activate_language(report.tree)
        return report

    def train_tree(self, command: Command) -> Report[FittedTree]:
        """Return the result of `train_model` for a `command` that specifies no ensemble."""
        return cast(Report[FittedTree], self.train_model(command))

    def activate_language(self, model: Model) -> None:
        """Use the language of `model` until the response is complete."""
        self.exit_stack.enter_context(use_model_language(model))

    def report_progress(self, message: str) -> None:
        """Send the progress `message` to the page."""
        self.status.message = message

    def serialize_command(self, argv: Sequence[str]) -> JsonObject:
        """Return `argv` as the page displays it, with the generated files that it needs."""
        return {
            "words": list(argv),
            "line": shlex.join(["minitree", *argv]),
            "files": self.generated_files,
        }

    def _write_table(self, file_name: str, text: str) -> None:
        """Write `text` to `file_name`, in the encoding that the command will read it with."""
        encoding = self.arguments.encoding or "utf-8"
        try:
            content = text.encode(encoding)
        except UnicodeError, LookupError:
            raise MinitreeError(
                f"{file_name} cannot be written in {encoding}; drop --encoding"
            ) from None
        self.generated_files.append(file_name)
        write_file(file_name, content)


def get_training_data(report: Report) -> EncodedDataset:
    """Return the training rows of `report`, which must come from `Session.train_model`."""
    assert report.data is not None
    return report.data


class _PageStatus(ProgressLine):
    """A status line that passes each message to `on_progress`, and never uses the terminal."""

    def __init__(self, on_progress: Callable[[str], object]) -> None:
        self._on_progress = on_progress
        self._last_message = ""

    @property
    def message(self) -> str:
        """The latest progress message. Assigning to it notifies the page."""
        return self._last_message

    @message.setter
    def message(self, text: str) -> None:
        self._last_message = text
        self._on_progress(text)
