"""Handling of one request: decoding it, running its job, and encoding the result or the error."""

import io
import json
from collections.abc import Buffer, Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout

from bridge.control_names import replace_flags_with_controls
from bridge.jobs import JOBS
from bridge.session import Session
from bridge.translation import translate_response
from minitree.errors import MinitreeError

MAX_OUTPUT_CHARACTERS = 20_000


def handle_request(
    request_json: str, uploads: Mapping[str, Buffer], on_progress: Callable[[str], object]
) -> str:
    """Run the job that `request_json` names, and return the response as JSON.

    `uploads` has the bytes of the user's files. `on_progress` receives each progress message.
    """
    request = json.loads(request_json)
    run_job = JOBS[request["job"]]
    session = Session(request, uploads, on_progress)
    output = _BoundedOutput()
    try:
        with redirect_stdout(output), redirect_stderr(output), session.exit_stack:
            response = translate_response(run_job(session))
    except MinitreeError as error:
        response = {"error": error.command_line_message}
    except MemoryError:
        response = {"error": "Out of memory; use fewer rows, or set --max-depth"}
    except SystemExit:
        response = {"error": "No tree was grown: --help, --version or exit() ended the command."}
    return json.dumps(replace_flags_with_controls(response) | {"printed": output.getvalue()})


class _BoundedOutput(io.StringIO):
    """A buffer for what a custom criterion prints, which may be unbounded."""

    def write(self, text: str) -> int:
        """Store `text`, discarding everything after the first MAX_OUTPUT_CHARACTERS."""
        remaining_capacity = max(0, MAX_OUTPUT_CHARACTERS - self.tell())
        super().write(text[:remaining_capacity])
        return len(text)
