"""The command line: messages, files, terminals and pipes."""

import ast
import os
import signal
import subprocess
import sys
import time

import pytest
from support import ROOT, make_random_columns, read_sample_text, run_minitree_process

import minitree
from minitree.cli.console import ProgressLine

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def write_large_csv(write, row_count=1500):
    """Write `row_count` random rows with the `write` fixture and return the path."""
    columns = make_random_columns(1, rows=row_count)
    return write("\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values())]))


def test_report_shows_data_tree_size_and_accuracy(cli):
    out = cli("iris", "--criterion", "anova2").out
    for phrase in (
        "iris: 150 rows. Read as comma-separated text.",
        "Class codes, from the largest class down: setosa=0, versicolor=1, virginica=2",
        "├── petal_width ≤ 0.8 → setosa (50)",
        "Size: 13 nodes, 7 leaves, depth 4.",
        "Training accuracy: 98.67%",
    ):
        assert phrase in out


def test_standard_output_contains_only_json(cli):
    result = cli("play-tennis", "--criterion", "anova2", "--format", "json")
    assert result.json["size"] == {"nodes": 1, "leaves": 1, "empty_leaves": 0, "depth": 0}
    assert result.json["training"]["accuracy"] == 9 / 14
    assert "only a root" in result.err


@pytest.mark.parametrize(
    "argv, message",
    [
        ("", "FILE"),
        ("nothing.csv", "no such file: nothing.csv"),
        ("irs", "did you mean 'iris'"),
        (".", "cannot read ."),
        ("iris --target specie", "did you mean 'species'"),
        ("iris --criterion anova3", "did you mean 'anova2'"),
        ("iris --criterion entropy", "use id3"),
        ("iris --criterion id3,c45", "compare"),
        ("iris.csv", "did you mean 'iris'"),
        ("iris --test 0.3", "--holdout"),
        ("predict new.csv m.json", "the model comes first"),
        ("predict m.json iris --output p.xlsx", "writes CSV"),
        ("iris --max-dept 2", "did you mean '--max-depth'"),
        ("iris --max-depth two", "--max-depth"),
        ("iris --max-depth -1", "--max-depth must be"),
        ("iris --alpha nan", "--alpha must be"),
        ("iris --min-leaf -1", "--min-leaf must be"),
        ("iris --confidence 0.9", "at most 0.5"),
        ("iris --prune hard", "reduced-error"),
        ("iris --class-codes setosa", "write it like"),
        ("iris --bins sepal_width=1", "2 bins or more"),
        ("iris --bins sepal_width=99999", "over the limit"),
        ("iris --cv 1", "--cv must be"),
        ("iris --cv 151", "--cv must be"),
        ("iris --repeats 2", "add --cv"),
        ("iris --encoding klingon", "--encoding"),
        ("iris --delimiter ab", "--delimiter"),
        ("iris --ignore species", "class column"),
        ("iris --output tree.png", "add --format"),
        ("iris --output no/such/folder.svg", "folder that exists"),
        ("iris --explain --format svg", "--explain"),
        ("iris --node 99", "no node 99"),
        ("iris --criterion absent.py:f", "no such criterion file"),
        ("predict absent.json iris", "absent.json"),
        ("compare iris --criteria id3,id4", "unknown criterion 'id4'"),
    ],
)
def test_invalid_input_gives_a_one_line_error(cli, argv, message):
    assert message in cli(*argv.split()).error


@pytest.mark.parametrize(
    "code, message",
    [
        ("def f(table):\n    return 1 / 0\n", "own.py, line 2: ZeroDivisionError"),
        ("def f(table)\n", "own.py, line 1: SyntaxError"),
        ("def g(table): ...\n", "choose from g"),
        ("def f(table): ...\n", "must return a number"),
        ("f = 3\n", "cannot be called; give a name, a function"),
    ],
)
def test_invalid_criterion_file_is_reported(cli, write, code, message):
    assert message in cli("iris", "--criterion", f"{write(code, 'own.py')}:f").error


def test_class_codes_accept_operators_and_commas(cli, write):
    data = write('x,y\na,<=50K\nb,"a,b"\nc,>50K\n')
    result = cli(
        data, "--criterion", "anova1", "--class-codes", "<=50K=2,a,b=0,>50K=1", "--format", "json"
    )
    assert result.json["settings"]["class_codes"] == [2, 0, 1]


def test_unused_option_is_reported(cli):
    assert "--p-value has no effect" in cli("iris", "--p-value", 0.5).out


@pytest.mark.parametrize(
    "name, prefix",
    [
        ("t.svg", "<svg"),
        ("t.HTML", "<!DOCTYPE"),
        ("t.dot", "digraph"),
        ("t.py", '"""'),
        ("t.tex", "\\doc"),
        ("t.rules", "IF"),
    ],
)
def test_output_extension_selects_the_format(cli, tmp_path, name, prefix):
    assert cli("iris", "--output", name).out == ""
    assert (tmp_path / name).read_text("utf-8").startswith(prefix)


@requires_posix
def test_no_command_overwrites_its_input(cli, write, tmp_path):
    data = write(read_sample_text("iris"), "data.txt")
    (tmp_path / "link.txt").symlink_to(data)
    cli(data, "--save", "m.json")
    for argv in (
        [data, "--save", "./data.txt"],
        [data, "--output", "link.txt"],
        ["iris", "--test", data, "--output", data],
        [data, "--save", "x.json", "--output", "x.json"],
        ["predict", "m.json", data, "--output", data],
        ["predict", "m.json", data, "--output", "m.json"],
        ["compare", data, "--output", data],
    ):
        assert "overwrite" in cli(*argv).error
    with data.open() as stdin:
        assert run_minitree_process("-", "--output", data, stdin=stdin).returncode == 2
    assert data.read_text() == read_sample_text("iris")


def test_standard_input_help_and_version():
    assert b"150 rows" in run_minitree_process("-", input=read_sample_text("iris").encode()).stdout
    assert run_minitree_process("--version").stdout.split() == [
        b"minitree",
        minitree.__version__.encode(),
    ]
    help_text = run_minitree_process("--help", env={"PYTHONIOENCODING": "ascii"}).stdout.decode()
    assert all(
        phrase in help_text
        for phrase in ("examples:", "evaluation:", "ccp_alpha is --cp", *minitree.CRITERIA)
    )


def test_large_tree_is_truncated_only_on_a_terminal(cli, write, monkeypatch):
    argv = write_large_csv(write), "--criterion", "id3"
    full_output = cli(*argv).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    truncated_output = cli(*argv).out
    assert truncated_output.count("\n") < 100 < full_output.count("\n")
    assert "--levels all" in truncated_output
    assert cli(*argv, "--levels", "all").out == full_output


def test_progress_is_shown_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with ProgressLine() as status:
        status.report_fits(3, 10)
        while not (progress_output := capsys.readouterr().err):
            time.sleep(0.05)
    assert "3 of 10 fits" in progress_output


def start_process(*argv):
    """Start minitree with `argv` in a subprocess whose output streams are pipes."""
    command_line = [sys.executable, "-m", "minitree", *map(str, argv)]
    return subprocess.Popen(
        command_line,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # If pytest runs in the background, the child would inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@requires_posix
def test_closed_pipe_exits_without_a_message(write):
    with start_process(write_large_csv(write), "--criterion", "id3") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@requires_posix
def test_sigint_exits_without_a_message(write):
    criterion_path = write(
        "import time\nprint(flush=True)\ndef score(table):\n    time.sleep(60)\n", "slow.py"
    )
    with start_process("iris", "--criterion", criterion_path) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_the_library_imports_only_the_standard_library():
    module_names = set()
    for path in (ROOT / "minitree").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                module_names.add(node.module)
            elif isinstance(node, ast.Import):
                module_names.update(alias.name for alias in node.names)
    imported = {name.partition(".")[0] for name in module_names}
    assert imported - set(sys.stdlib_module_names) == {"minitree"}


def test_means_and_errors_are_printed_without_excess_digits(cli, write):
    write("x,y\n1,0.1\n1,0.2\n2,1000\n2,1586.975\n")
    argv = "data.csv", "--regression", "--prune", "none"
    assert "RMSE 293.5]" in cli(*argv, "--format", "rules", "--save", "m.json").out
    assert cli("predict", "m.json", "data.csv").out.splitlines()[1] == "1,0.1,0.15"
