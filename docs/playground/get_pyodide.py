"""Put the pinned Pyodide where the manual's build finds it, so that the site needs no network."""

import base64
import hashlib
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "314.0.8"
SHA512 = "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
CDN_URL = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
CACHE_DIRECTORY = Path(__file__).resolve().parents[2] / "build" / f"pyodide-{VERSION}"
FILE_NAMES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)


def is_cached():
    """Return whether `CACHE_DIRECTORY` has every file of Pyodide."""
    return all((CACHE_DIRECTORY / name).is_file() for name in FILE_NAMES)


def _download_archive(directory):
    """Download Pyodide into `directory`, verify its hash, and return the archive's path.

    The download uses npm, so that it follows the user's registry settings.
    """
    if not (npm := shutil.which("npm")):
        sys.exit("npm is not installed; it comes with Node.js")
    command = [npm, "pack", f"pyodide@{VERSION}", "--loglevel=error"]
    if subprocess.run(command, cwd=directory, stdout=subprocess.DEVNULL).returncode:
        sys.exit(f"npm could not fetch pyodide {VERSION}; see its message above")
    [archive] = directory.glob("*.tgz")
    if hashlib.sha512(archive.read_bytes()).digest() != base64.b64decode(SHA512):
        sys.exit(f"{archive.name} is not the pinned archive; check npm's registry setting")
    return archive


def main():
    """Extract Pyodide into `CACHE_DIRECTORY`, unless it is already there."""
    if not is_cached():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with (
            TemporaryDirectory(dir=CACHE_DIRECTORY) as directory,
            tarfile.open(_download_archive(Path(directory))) as archive,
        ):
            for name in FILE_NAMES:  # each file is written atomically
                temporary_path = Path(directory, name)
                temporary_path.write_bytes(archive.extractfile(f"package/{name}").read())
                temporary_path.replace(CACHE_DIRECTORY / name)
    print(f"Pyodide {VERSION} is in {CACHE_DIRECTORY}. The next build of the manual includes it.")


if __name__ == "__main__":
    main()
