"""A training command: the arguments that a view trains with, and the command line that it shows."""

from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from minitree.cli import train

get_parser = cache(train.create_parser)


@dataclass(frozen=True)
class Command:
    """Parsed `arguments`, and the equivalent `argv`, which follows `minitree` on a command line.

    Each method changes both, so that a derived command is not parsed again.
    """

    argv: tuple[str, ...]
    arguments: Namespace

    @classmethod
    def parse_argv(cls, argv: Sequence[str]) -> Command:
        """Return the command for `argv`, whose flags come from the page or from the user."""
        return cls(tuple(argv), get_parser().parse(list(argv)))

    def add_options(self, **options: str | float) -> Command:
        """Return a copy with `options` appended. They override earlier options of the same name."""
        argv = list(self.argv)
        for name, value in options.items():
            text = f"{value:g}" if isinstance(value, float) else str(value)
            argv += [_format_flag(name), text]
        return self._replace_arguments(argv, options)

    def remove_options(self, *names: str) -> Command:
        """Return a copy in which the options `names`, which each take one value, are unset."""
        argv = remove_flags(self.argv, *map(_format_flag, names))
        defaults = {name: get_parser().get_default(name) for name in names}
        return self._replace_arguments(argv, defaults)

    def force_splits(self, splits: Mapping[int, str]) -> Command:
        """Return a copy whose only forced splits are `splits`, which is keyed by node number."""
        argv = remove_flags(self.argv, "--force")
        for node_number, split in splits.items():
            argv += ["--force", f"{node_number}={split}"]
        return self._replace_arguments(argv, {"force": list(splits.items()) or None})

    def _replace_arguments(self, argv: Sequence[str], changes: Mapping[str, object]) -> Command:
        """Return a command with the new `argv`, and with `changes` applied to `arguments`."""
        return Command(tuple(argv), Namespace(**{**vars(self.arguments), **changes}))


def remove_flags(argv: Iterable[str], *flags: str) -> list[str]:
    """Return `argv` without `flags` and their values. Each of `flags` takes one value."""
    remaining = []
    tokens = iter(argv)
    for token in tokens:
        if token in flags:
            next(tokens, None)
        elif token.partition("=")[0] not in flags:
            remaining.append(token)
    return remaining


def _format_flag(option_name: str) -> str:
    return "--" + option_name.replace("_", "-")
