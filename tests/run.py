"""Create an environment in .venv, install the test dependencies, and run pytest on all cores.

Arguments go to pytest. `--slow` adds the tests that a plain run skips, and `-n 0` uses one core.
The environment uses the Python that runs this script, and is rebuilt when that changes.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP_FILE = VENV / "installed.txt"  # the interpreter, checkout and dependencies of the environment


def run_module(*argv):
    # Many tests start a new interpreter. Its bytecode is cached, but only inside .venv.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(VENV / "bytecode")}
    if status := subprocess.call([PYTHON, "-m", *argv], cwd=ROOT, env=os.environ | bytecode):
        sys.exit(status)


def create_environment():
    stamp = os.fsencode(f"{sys.version}\n{ROOT}\n") + (ROOT / "pyproject.toml").read_bytes()
    if STAMP_FILE.exists() and STAMP_FILE.read_bytes() == stamp:
        return
    venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    flags = "--quiet", "--disable-pip-version-check", "--no-compile"
    run_module("pip", "install", *flags, "-e", ".[test,docs]")
    STAMP_FILE.write_bytes(stamp)


def main():
    create_environment()
    # A file's tests stay together and in order, as they may share a browser or a built site.
    run_module("pytest", "-n", "auto", "--maxprocesses", "8", "--dist", "loadfile", *sys.argv[1:])


if __name__ == "__main__":
    main()
