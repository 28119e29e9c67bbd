"""The output of many commands, recorded as digests. A change to any of them must be intended.

To record them again: `PYTHONPATH=tests python tests/cli/test_recorded_outputs.py`.
With a directory as its argument, the script writes the outputs there instead, for `diff`.
"""

import hashlib
import io
import re
import shlex
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from support import ROOT, make_random_columns

import minitree
from minitree.cli import main
from minitree.evaluation import cross_validation

DIGEST_FILE = ROOT / "tests/fixtures/recorded-outputs.tsv"
PRUNERS = ["pessimistic", "fisher", "reduced-error", "early-stop", "cost-complexity"]
ENSEMBLES = ["bagging", "forest", "adaboost", "boosting"]
FORMATS = ["text", "markdown", "latex", "json", "rules", "dot", "mermaid", "svg", "html"]
PLUGIN = """
def score(table):
    return (sum(map(max, table.counts)) - max(table.class_sizes)) / table.n
"""

# Each case is a sequence of commands, separated by &&, in a directory with the input files.
CASES = [
    *(f"play-tennis-numeric --criterion {name} --explain" for name in minitree.CRITERIA),
    *(f"mixed.csv --criterion {name} --save m.json" for name in minitree.CRITERIA),
    *(f"binary.csv --criterion id3 --max-depth 3 --prune {name} --explain" for name in PRUNERS),
    *(f"binary.csv --criterion gini --prune {name} --brief --language zh" for name in PRUNERS),
    *(f"mixed.csv --max-depth 3 --holdout 0.3 --format {name}" for name in FORMATS),
    *(f"numeric.csv --max-leaves 4 --importance --format {name}" for name in FORMATS),
    *(f"iris --criterion anova2 --explain --format {name}" for name in FORMATS[:4]),
    *(f"binary.csv --ensemble {name} --trees 3 --explain --save m.json" for name in ENSEMBLES),
    *(f"binary.csv --ensemble {name} --trees 3 --cv 2 --format json" for name in ENSEMBLES),
    *(f"binary.csv --ensemble {name} --trees 2 --explain --language zh" for name in ENSEMBLES),
    *(f"numeric.csv --criterion {name} --explain --max-depth 2" for name in ["cart", "anova2"]),
    *(f"iris --criterion cart --holdout 0.3 --plot {name} --format svg" for name in ["regions", "size", "depth"]),
    *(f"compare mixed.csv --criteria c45,anova2,ccp --cv 3 --format {name}" for name in ["text", "latex", "json", "csv", "html"]),
    *(f"compare mixed.csv binary.csv iris --criteria c45,anova2,id3 --cv 2 --format {name}" for name in ["text", "json", "svg"]),
    "compare numeric.csv --criteria cart,anova2 --cv 3",
    "large.csv --criterion anova2 --cv 3",
    "large.csv --criterion c45 --weights w --save m.json",
    "large.csv --criterion cart --cp 0.01 --missing value --ignore w",
    "large.csv --target x0 --regression --max-depth 4 --ignore w",
    "large.csv --ensemble forest --trees 3 --class-weight balanced --format html",
    "numeric.csv --ensemble boosting --trees 3 --explain --holdout 0.3",
    "numeric.csv --ensemble forest --trees 3 --member 2 --explain",
    "mixed.csv --criterion anova2 --splits subset --explain --max-depth 2",
    "mixed.csv --criterion cart --splits one-vs-rest --missing value --brief --cp 0.03",
    "mixed.csv --criterion plugin.py --like c45 --explain --max-depth 2",
    "mixed.csv --max-features 2 --bins x0=3 --cv 3 --repeats 2 --numbers",
    "mixed.csv --test mixed.csv --depths --language zh",
    "iris --format html --cv 3 --language zh",
    "play-tennis --criterion id3 --force 1=wind --explain",
    "play-tennis --criterion anova2",
    "mixed.csv --save m.json && predict m.json mixed.csv --proba --leaf",
    "play-tennis --save m.json && predict m.json play-tennis --explain",
    "binary.csv --ensemble adaboost --trees 3 --save m.json && predict m.json binary.csv --proba",
    *(
        f"exercise {options} --seed 3 --students 2 --output week && check week week/keys --output grades.csv"
        for options in [
            "--criterion id3",
            "--criterion c45 --with-numbers --ask scores",
            "--criterion id3 --ask pruning --language zh",
            "--criterion cart --regression --format latex",
        ]
    ),
    "check play-tennis wrong.txt --criterion id3",
    "check play-tennis wrong.txt --criterion id3 --format json",
    "iris --criterion anova3",
    "iris --cv 1",
    "iris --cp 0.1 --max-leaves 2",
    "iris --max-depth -1",
    "iris --confidence 0.1 --criterion id3 --rate 0.5",
    "numeric.csv --criterion c45",
]  # fmt: skip


def write_inputs():
    """Write the files that `CASES` read into the working directory."""
    numeric = make_random_columns(3, rows=60, missing=0.05)
    numeric["y"] = [
        round(Random(i).gauss(10 * int(y[1]), 3), 2) for i, y in enumerate(numeric["y"])
    ]
    tables = {
        "mixed.csv": make_random_columns(1, rows=80, missing=0.1),
        "binary.csv": make_random_columns(2, rows=60, classes=2),
        "numeric.csv": numeric,
        "large.csv": {"w": [1 + i % 3 for i in range(600)]}
        | make_random_columns(4, rows=600, missing=0.02),
    }
    for name, columns in tables.items():
        rows = [columns, *zip(*columns.values())]
        lines = [",".join("?" if cell is None else str(cell) for cell in row) for row in rows]
        Path(name).write_text("\n".join(lines) + "\n")
    Path("plugin.py").write_text(PLUGIN)
    Path("wrong.txt").write_text("wind = weak: yes\nwind = strong: no\n")


def remove_variable_parts(text):
    """Remove what is no result: the version, a page's code, and the last digits of floats."""
    text = re.sub(r"\d\.\d{12,}", lambda match: f"{float(match[0]):.9f}", text)
    text = re.sub(r"(?s)<(script|style)>.*?</\1>", "", text)
    return text.replace(minitree.__version__, "VERSION")


def run_case(case):
    """Return everything that the commands of `case` print or write."""
    output = io.StringIO()
    stopped_clock = patch.object(cross_validation, "perf_counter", return_value=0)
    with TemporaryDirectory() as directory, chdir(directory), stopped_clock:
        write_inputs()
        input_paths = set(Path().iterdir())
        for command in case.split("&&"):
            with redirect_stdout(output), redirect_stderr(output):
                print("status", main(shlex.split(command)))
        for path in sorted(set(Path().rglob("*")) - input_paths):
            if path.is_file() and path.suffix != ".pyc":
                output.write(f"{path.as_posix()}\n{path.read_text('utf-8')}")
    return remove_variable_parts(output.getvalue())


def compute_digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@pytest.mark.parametrize("case", CASES)
def test_output_is_as_recorded(case):
    digests = dict(line.split("\t") for line in DIGEST_FILE.read_text().splitlines())
    assert compute_digest(run_case(case)) == digests[case]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        output_directory = Path(sys.argv[1])
        output_directory.mkdir(exist_ok=True)
        for case in CASES:
            name = re.sub(r"\W+", "-", case)[:150]
            (output_directory / f"{name}.txt").write_text(run_case(case), "utf-8")
    else:
        DIGEST_FILE.write_text(
            "".join(f"{case}\t{compute_digest(run_case(case))}\n" for case in CASES)
        )
