"""Files that the user downloads. The displayed command itself writes the exports."""

from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

from bridge.commands import remove_flags
from bridge.session import JsonObject, Session
from bridge.workspace import file_contents
from minitree.cli import train

SOLUTION_EXTENSIONS = (".tex", ".md")  # These exports include the worked solution.


def build_download(session: Session) -> JsonObject:
    """Return the output of the command in the request's `words`, or else the input file `name`."""
    file_name = session.request["name"]
    argv = session.request.get("words")
    content = _export_file(argv, file_name) if argv else file_contents[file_name]
    return {"base64": b64encode(content).decode()}


def _export_file(argv: list[str], file_name: str) -> bytes:
    """Run the command `argv`, and return its output in the format that `file_name` implies."""
    if file_name.endswith(SOLUTION_EXTENSIONS):
        argv = [*argv, "--explain"]
    elif file_name.endswith(".svg"):
        argv = remove_flags(argv, "--node")
        argv = [token for token in argv if token not in ("--explain", "--brief")]
    with TemporaryDirectory() as output_directory:
        output_path = Path(output_directory, file_name)
        train.run_command([*remove_flags(argv, "--axes"), "--output", str(output_path)])
        return output_path.read_bytes()
