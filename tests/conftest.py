"""Shared fixtures, the Hypothesis profile and the `--slow` option."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from support import require_executable

from minitree.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


@pytest.hookimpl(tryfirst=True)  # Run first, so that `-m slow` sees the markers added here.
def pytest_collection_modifyitems(config, items):
    """Mark browser tests as slow, and skip slow tests without `--slow` or MINITREE_ORACLES."""
    should_run_slow = config.getoption("--slow") or os.environ.get("MINITREE_ORACLES")
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("slow") and not should_run_slow:
            item.add_marker(
                pytest.mark.skip(reason="slow; run it with python3 tests/run.py --slow")
            )


@pytest.fixture(scope="session")
def shared():
    """Return the directory of public datasets and expected results, outside the repository."""
    if not os.environ.get("MINITREE_SHARED"):
        pytest.skip("MINITREE_SHARED does not name the directory of public datasets")
    return Path(os.environ["MINITREE_SHARED"]).resolve()


@pytest.fixture(scope="module")
def browser():
    """Yield a Selenium driver for headless Chromium."""
    # Selenium is slow to import, and most tests do not need it.
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = require_executable("chromium")
    flags = [
        "headless",
        "disable-gpu",
        "disable-background-networking",
        "disable-component-update",
        "window-size=1400,900",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(
        options, webdriver.ChromeService(require_executable("chromedriver"))
    ) as driver:
        yield driver


class CommandResult(NamedTuple):
    """The exit status, standard output and standard error of one command."""

    status: int
    out: str
    err: str

    @property
    def json(self):
        """The parsed standard output of a command that must have succeeded."""
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one-line error message of a command that must have exited with status 2."""
        assert (self.status, self.out) == (2, "")
        assert self.err.count("\n") == 1
        assert self.err.startswith("minitree: error: ")
        return self.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Return a function that runs minitree in this process, in an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def run_cli(*argv):
        return CommandResult(main([str(argument) for argument in argv]), *capsys.readouterr())

    return run_cli


@pytest.fixture
def write(tmp_path):
    """Return a function that writes text or bytes to a temporary file and returns its path."""

    def write_file(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
