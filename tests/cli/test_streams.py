"""Output to redirected, closed and full streams, read-only files, and encodings."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from support import ROOT, run_minitree_process

import minitree
from minitree.cli.console import resolve_output_format

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and devices")
requires_dev_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@pytest.fixture
def shell(tmp_path):
    """Return a function that runs a shell command, with `minitree` defined, in `tmp_path`."""

    def run_shell(command_line):
        function_definition = f'minitree() {{ {shlex.quote(sys.executable)} -m minitree "$@"; }}'
        env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}
        env.pop("PYTHONUNBUFFERED", None)
        argv = ["sh", "-c", f"{function_definition}; {command_line}"]
        return subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")

    return run_shell


@requires_posix
@pytest.mark.parametrize(
    "target",
    [
        "/dev/stdout >> log",
        "- >> log",
        "link >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/3 3>> log",
    ],
)
def test_output_is_appended_to_a_redirected_stream(shell, cli, tmp_path, target):
    (tmp_path / "link").symlink_to("/dev/stdout")
    assert shell(f"echo before > log; minitree iris --output {target}").returncode == 0
    assert (tmp_path / "log").read_text("utf-8") == "before\n" + cli("iris").out
    assert sorted(os.listdir(tmp_path)) == ["link", "log"]


@requires_posix
def test_later_shell_output_follows_minitree_output(shell, cli, tmp_path):
    shell("{ echo before; minitree iris --output /dev/stdout; echo after; } > log")
    assert (tmp_path / "log").read_text("utf-8") == f"before\n{cli('iris').out}after\n"


@requires_posix
def test_saving_to_standard_output_requires_an_output_file(shell, cli):
    assert "add --output FILE" in cli("iris", "--save", "-").error
    cli("iris", "--save", "m.json")
    with open("m.json", encoding="utf-8") as file:
        assert json.loads(shell("minitree iris --save - --output t.txt").stdout) == json.load(file)


@pytest.mark.parametrize(
    "arguments",
    ["iris --output", "iris --save", "predict m.json iris --output", "compare iris --output"],
)
def test_read_only_output_file_is_rejected(cli, write, arguments):
    cli("iris", "--save", "m.json")
    path = write("precious", "kept.txt")
    path.chmod(0o444)
    assert "kept.txt is read-only" in cli(*arguments.split(), path).error
    assert path.read_text() == "precious"


def test_save_rejects_a_read_only_file(write):
    path = write("precious", "kept.json")
    path.chmod(0o444)
    with pytest.raises(minitree.MinitreeError, match="read-only"):
        minitree.fit(minitree.read("iris")).save(path)
    assert path.read_text() == "precious"


@pytest.mark.parametrize("encoding", ["ascii", "gbk", "cp1252"])
def test_both_streams_are_utf8_in_any_locale(encoding):
    environment = {"PYTHONIOENCODING": encoding}
    assert "≤" in run_minitree_process("iris", env=environment).stdout.decode("utf-8")
    assert "色泽" in run_minitree_process(
        "iris", "--target", "色泽", env=environment
    ).stderr.decode("utf-8")


@pytest.mark.parametrize("name", ["tree.mmd", "tree.mermaid"])
def test_mermaid_has_two_extensions(name):
    assert resolve_output_format(None, name, ["text", "mermaid"]) == "mermaid"


@requires_posix
@pytest.mark.parametrize(
    "command_line, message",
    [
        ("- <&-", "standard input is closed"),
        ("iris --test - <&-", "standard input is closed"),
        ("iris >&-", "standard output is closed"),
        ("--version >&-", "standard output is closed"),
        ("iris --output /dev/stdout >&-", "cannot write /dev/stdout"),
        pytest.param("iris > /dev/full", "cannot write the output", marks=requires_dev_full),
    ],
)
def test_unusable_required_stream_gives_a_one_line_error(shell, command_line, message):
    result = shell(f"minitree {command_line}")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@requires_posix
@pytest.mark.parametrize(
    "redirections",
    ["<&-", ">&-", "2>&-", "<&- >&- 2>&-", pytest.param("2> /dev/full", marks=requires_dev_full)],
)
def test_output_file_is_written_with_unusable_standard_streams(shell, cli, tmp_path, redirections):
    arguments = "play-tennis --criterion anova2 --output"
    assert cli(*arguments.split(), "expected.txt").err  # The command writes a note to stderr.
    result = shell(f"minitree {arguments} t.txt {redirections}")
    assert (result.returncode, result.stdout) == (0, "")
    assert (tmp_path / "t.txt").read_bytes() == (tmp_path / "expected.txt").read_bytes()


@requires_dev_full
def test_error_status_is_kept_when_standard_error_is_full(shell):
    assert shell("minitree absent.csv 2> /dev/full").returncode == 2


@pytest.mark.parametrize("return_value, status", [(None, 0), (1, 1)])
def test_command_return_value_is_the_exit_status(cli, monkeypatch, return_value, status):
    monkeypatch.setattr("minitree.cli.check.run_command", lambda _: return_value)
    assert cli("check").status == status
