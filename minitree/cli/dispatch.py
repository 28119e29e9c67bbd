"""Dispatch to the selected command, and conversion of exceptions to exit statuses."""

import gc
import signal
import sys
from collections.abc import Callable, Sequence

from minitree.cli.console import (
    configure_streams,
    discard_stream,
    print_notices,
    replace_closed_streams,
)
from minitree.errors import MinitreeError

_COMMANDS = ("predict", "compare", "exercise", "check")
_EXIT_ERROR = 2
# By shell convention, a process that a signal ends exits with 128 plus the signal number.
_EXIT_SIGNAL_BASE = 128
_EXIT_INTERRUPTED = 130  # SIGINT
_EXIT_BROKEN_PIPE = 141  # SIGPIPE


def script() -> int:
    """Run `main` as a process, without the garbage collector, since it creates few cycles."""
    gc.disable()
    replace_closed_streams()
    # SystemExit unwinds the stack, which removes incomplete files and stops the workers.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(_EXIT_SIGNAL_BASE + number))
    status = main()
    gc.freeze()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments` (default: `sys.argv`), and return its exit status."""
    argv = list(sys.argv[1:] if arguments is None else arguments)
    command = argv.pop(0) if argv and argv[0] in _COMMANDS else None
    configure_streams()
    try:
        try:
            return _import_command(command)(argv) or 0
        finally:
            sys.stdout.flush()
    except MinitreeError as error:
        print_notices(f"minitree: error: {error.command_line_message}")
        return _EXIT_ERROR
    except MemoryError:
        print_notices(
            "minitree: error: out of memory; use fewer rows, or set --max-depth or --min-leaf"
        )
        return _EXIT_ERROR
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    except OSError as error:
        discard_stream(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return _EXIT_BROKEN_PIPE
        reason = error.strerror if sys.__stdout__ else "standard output is closed"
        print_notices(f"minitree: error: cannot write the output: {reason}; send it elsewhere")
        return _EXIT_ERROR


def _import_command(command: str | None) -> Callable[[list[str]], int | None]:
    """Import only the module of `command`, and return its function. The default is `train`."""
    match command:
        case "predict":
            from minitree.cli import predict

            return predict.run_command
        case "compare":
            from minitree.cli import compare

            return compare.run_command
        case "exercise":
            from minitree.cli import exercise

            return exercise.run_command
        case "check":
            from minitree.cli import check

            return check.run_command
        case _:
            from minitree.cli import train

            return train.run_command
