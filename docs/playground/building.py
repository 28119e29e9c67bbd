"""An MkDocs hook that adds the minitree package and a Python runtime to the playground."""

import io
import json
import zipfile
from pathlib import Path

import get_pyodide
from mkdocs.structure.files import File

PLAYGROUND_DIRECTORY = Path(__file__).resolve().parent
PACKAGE_DIRECTORY = PLAYGROUND_DIRECTORY.parents[1] / "minitree"


def _zip_packages(*packages):
    """Return a reproducible ZIP archive of the directories in `packages`, as bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for package in packages:
            for path in sorted(package.rglob("*")):
                if path.is_file() and "__pycache__" not in path.parts:
                    entry = zipfile.ZipInfo(path.relative_to(package.parent).as_posix())
                    archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def generate_files():
    """Yield the name and the bytes of each generated file of the playground."""
    cache_directory = get_pyodide.CACHE_DIRECTORY
    runtime = {"folder": get_pyodide.CDN_URL, "extension": "mjs"}
    if get_pyodide.is_cached():
        # Many hosts serve .mjs with the wrong MIME type, which browsers reject.
        runtime = {"folder": f"{cache_directory.name}/", "extension": "js"}
        for name in get_pyodide.FILE_NAMES:
            yield (
                f"{cache_directory.name}/{name.replace('.mjs', '.js')}",
                (cache_directory / name).read_bytes(),
            )
    yield "runtime.json", json.dumps(runtime).encode()
    yield "python.zip", _zip_packages(PACKAGE_DIRECTORY, PLAYGROUND_DIRECTORY / "bridge")
    yield "report.css", (PACKAGE_DIRECTORY / "document" / "page.css").read_bytes()


def on_files(files, config):
    """Add the playground's generated files to `files`."""
    for name, content in generate_files():
        files.append(File.generated(config, f"playground/{name}", content=content))
