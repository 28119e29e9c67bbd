"""The definition of one option, from which its validation, flag and estimator parameter follow."""

from collections.abc import Callable, Iterator, Mapping
from math import inf
from typing import Any, NamedTuple

from minitree.errors import ByInterface, ErrorText, MinitreeError

type Constraint = tuple[Callable[[Any], bool], ErrorText]  # a predicate and its description

INTEGER_NOUN = ByInterface("an integer", "a whole number")
NON_NEGATIVE: Constraint = (lambda x: 0 <= x < inf, "a number, 0 or more")
BOOLEAN: Constraint = (lambda x: x in (True, False), "True or False")


class Option(NamedTuple):
    """The constraint on an option's value, and the option's command-line form."""

    constraint: Constraint
    metavar: str = ""  # empty for a boolean flag
    help: str = ""
    parse: Callable[[str], Any] = str  # converts a command-line argument


def require_integer(minimum: int) -> Constraint:
    """Return a constraint that accepts integers of at least `minimum`."""
    return lambda x: x >= minimum and x == int(x), t"{INTEGER_NOUN}, {minimum} or more"


def require_one_of(*names: str, allow_custom: bool = False) -> Constraint:
    """Return a constraint that accepts `names`, and any non-string if `allow_custom` is true."""

    def is_valid(value: object) -> bool:
        return value in names or (allow_custom and not isinstance(value, str))

    return is_valid, f"one of {', '.join(names)}"


def format_flag(option: str) -> str:
    """Return the command-line flag of `option`, such as `--max-depth` for `max_depth`."""
    return "--" + option.replace("_", "-")


def iter_flag_arguments(options: Mapping[str, object]) -> Iterator[tuple[str, ...]]:
    """Yield the command-line arguments for each of `options` that is not None.

    >>> list(iter_flag_arguments({"smoothing": False, "bins": {"age": 4}, "cp": None}))
    [('--no-smoothing',), ('--bins', 'age=4')]
    """
    for name, value in options.items():
        if isinstance(value, bool):
            yield (format_flag(name if value else f"no_{name}"),)
        elif isinstance(value, Mapping):
            yield format_flag(name), ",".join(f"{key}={item}" for key, item in value.items())
        elif value is not None:
            yield format_flag(name), str(value)


def validate_jobs(jobs: int) -> int:
    """Return `jobs`. Raise MinitreeError unless it is a positive integer."""
    if not isinstance(jobs, int) or jobs < 1:
        raise MinitreeError(
            ByInterface(
                t"jobs must be an integer, 1 or more, got {jobs!r}",
                f"--jobs must be 1 or more, not {jobs}",
            )
        )
    return jobs
