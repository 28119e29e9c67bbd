"""The fixture that lets a test module open its input files by relative path."""

import shutil

import pytest


@pytest.fixture(autouse=True)
def input_directory(request, tmp_path, monkeypatch):
    """Copy the `files` directory beside the test module to `tmp_path`, and change to `tmp_path`.

    The fixture applies to every test of a module that imports it.
    """
    shutil.copytree(request.path.parent / "files", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
