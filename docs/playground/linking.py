"""An MkDocs hook that links each example in the manual to its playground equivalent."""

import io
import json
import re
import shlex
import zlib
from base64 import urlsafe_b64encode
from pathlib import Path

import minitree
from minitree.cli.train import create_parser
from minitree.io.source import SAMPLES

ROOT = Path(__file__).resolve().parents[2]
UNSUPPORTED_OPTIONS = ("output", "save", "format", "test", "validation")
SUPPORTED_ENSEMBLES = ("forest", "adaboost", "boosting")
DEFAULT_TREE_COUNT = 40


def build_lesson_url(lesson):
    """Return the relative URL that opens `lesson`, in the format of js/lessons.js."""
    compressed = zlib.compress(json.dumps(lesson, ensure_ascii=False).encode(), 9)
    payload = urlsafe_b64encode(compressed).decode().rstrip("=")
    return f"playground/index.html#{lesson['view']}/{payload}"


def _build_lesson(command_line, tables):
    """Return the lesson for `command_line`, or None if the playground cannot run it.

    Its data must be a sample, a CSV file in the repository, or one of `tables` (text by name).
    """
    data_name, *argv = shlex.split(command_line)
    text = tables.get(data_name) or _read_repository_csv(data_name)
    if not text and data_name not in SAMPLES:
        return None
    options = vars(create_parser().parse([data_name, *argv]))
    if ".py" in command_line or any(options[name] for name in UNSUPPORTED_OPTIONS):
        return None
    if options["ensemble"] not in (None, *SUPPORTED_ENSEMBLES):
        return None

    data = minitree.read(io.StringIO(text) if text else data_name, options["target"])
    defaults_to_cart = options["ensemble"] or options["regression"] or data.target_kind == "numbers"
    default_criterion = "cart" if defaults_to_cart else "c45"
    lesson = {
        "view": "tree",
        "table": {"name": Path(data_name).name, "text": text} if text else {"sample": data_name},
        "criterion": options["criterion"] or default_criterion,
        "typed": shlex.join(_remove_control_flags(argv)),
        "language": "zh" if options["language"] == "zh" else "",
        "node": str(options["node"] or ""),
        "target": data.target.attribute.name if options["target"] else "",
    }
    if options["ensemble"]:
        tree_count = options["trees"] or DEFAULT_TREE_COUNT
        lesson |= {"view": "many", "ensemble": options["ensemble"], "trees": tree_count}
    return lesson


def _read_repository_csv(relative_path):
    """Return the text of the CSV file at `relative_path`, or None if there is no such file."""
    path = ROOT / relative_path
    if relative_path.endswith(".csv") and path.is_file():
        return path.read_text("utf-8")
    return None


def _remove_control_flags(argv):
    """Yield the arguments in `argv` that the playground has no control for."""
    arguments = iter(argv)
    for argument in arguments:
        if argument in ("--criterion", "--ensemble", "--language", "--node", "--target"):
            next(arguments)
        elif argument not in ("--explain", "--brief"):
            yield argument


def on_page_markdown(markdown, page, **_):
    """Return `markdown` with a link after each command block, to its first runnable example."""
    tables = dict(re.findall(r'(?ms)^```\w+ title="(.+?\.csv)"\n(.*?)^```$', markdown))

    def append_link(block):
        lines = re.findall(r"(?m)^(?:\$ )?python3? -m minitree ([^\\\n]+)$", block[0])
        lessons = (_build_lesson(line, tables) for line in lines)
        lesson = next(filter(None, lessons), None)
        if lesson is None:
            return block[0]
        url = "../" * page.url.count("/") + build_lesson_url(lesson)
        return f'{block[0]}\n\n<p class="try"><a href="{url}">Open this in the playground</a></p>'

    return re.sub(r"(?ms)^```(console|sh)\n.*?^```$", append_link, markdown)
