"""Command-line parsing that reports each usage error as a one-line MinitreeError."""

import argparse
import csv
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import batched
from typing import NoReturn

import minitree
from minitree.errors import MinitreeError, make_unknown_name_error

type ArgumentAdder = Callable[..., object]  # the `add_argument` method of a parser or a group
type PairsParser = Callable[[str], list[tuple[str, float]]]


class Parser(argparse.ArgumentParser):
    """An argument parser that raises MinitreeError instead of exiting."""

    def __init__(self, usage: str, description: str, epilog: str) -> None:
        formatter = partial(argparse.RawDescriptionHelpFormatter, max_help_position=32, width=96)
        super().__init__(
            "minitree", usage, description, epilog, formatter_class=formatter, allow_abbrev=False
        )
        self.add_argument("--version", action="version", version=f"minitree {minitree.__version__}")

    def add_shared_group(self, title: str) -> ArgumentAdder:
        """Add the group `title` for options of several commands, and return its `add_argument`.

        The epilog is converted to groups first, so that the help shows it before this group.
        """
        for paragraph in (self.epilog or "").split("\n\n"):
            heading, _, text = paragraph.rpartition(":\n")
            self.add_argument_group(heading or None, re.sub("(?m)^  ", "", text))
        self.epilog = None
        return self.add_argument_group(title).add_argument

    def error(self, message: str) -> NoReturn:
        """Raise MinitreeError with the `message` from argparse."""
        raise MinitreeError(f"{message}; see --help")

    def parse(self, argv: list[str]) -> argparse.Namespace:
        """Parse `argv`, and reject extra arguments. An --output of "-" becomes None."""
        arguments, extra_arguments = self.parse_known_args(self.normalize_argv(argv))
        if extra_arguments:
            self.error(
                f"unexpected argument {extra_arguments[0]!r} after {arguments.file!r}, "
                "taken as the file"
            )
        if getattr(arguments, "output", None) == "-":
            arguments.output = None
        return arguments

    def normalize_argv(self, argv: list[str]) -> list[str]:
        """Return `argv` with `--na -9,-1` joined as `--na=-9,-1`, and reject unknown options.

        Otherwise argparse may parse such a value as an option, depending on the Python version.
        """
        actions = self._option_string_actions
        options_end = argv.index("--") if "--" in argv else len(argv)
        tokens: list[str] = []
        for token in argv[:options_end]:
            name = token.partition("=")[0]
            previous_action = actions.get(tokens[-1]) if tokens else None
            is_value = previous_action is not None and previous_action.nargs is None
            if is_value and token.startswith("-") and not re.match("--[a-z]|-h$", token):
                tokens[-1] += f"={token}"
            elif name not in actions and re.fullmatch(r"--?[^\W\d]\S*", name):
                raise make_unknown_name_error(
                    "option", name, [option for option in actions if option != "-h"]
                )
            else:
                tokens.append(token)
        return tokens + argv[options_end:]


def parse_names(text: str) -> list[str]:
    """Split `text` at ASCII or full-width commas, except inside double quotes.

    >>> parse_names('色泽，根蒂, "a,b"')
    ['色泽', '根蒂', 'a,b']
    """
    lines = re.sub(r'("[^"]*")|，', lambda match: match[1] or ",", text).splitlines()
    return [name.strip() for row in csv.reader(lines, skipinitialspace=True) for name in row]


def create_pairs_parser(parse_number: Callable[[str], float], example: str) -> PairsParser:
    """Return a parser of NAME=NUMBER,... in which a name may contain `=` and commas.

    `parse_number` converts each number, and `example` is shown in the error message.
    """

    def parse_pairs(text: str) -> list[tuple[str, float]]:
        *parts, remainder = re.split(r"[=＝]\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(?:[,，]|$)", text)
        if parts and not remainder:
            with suppress(ValueError):
                return [
                    (name.strip(), parse_number(number))
                    for name, number in batched(parts, 2, strict=True)
                ]
        raise argparse.ArgumentTypeError(f"cannot read {text!r}; write it like {example}")

    return parse_pairs
