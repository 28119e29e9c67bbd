"""Compare `c45` with Weka's J48: recorded results, and live runs where Weka is installed.

To record the synthetic cases again, with Weka: PYTHONPATH=.:tests python tests/oracles/test_weka.py
"""

import os
import random
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import pytest
from support import ROOT, get_row_dicts, make_random_columns, require_executable

import minitree

RECORDED_RESULTS_PATH = ROOT / "tests/fixtures/j48-made-up.tsv"
SEEDS = range(60)


def _run_minitree(path, **options):
    """Fit `c45` to `path`; return the leaf count, node count and training accuracy in percent."""
    data = minitree.read(path)
    data = minitree.read(path, keep=data.header[:-1])  # J48 ignores no column
    tree = minitree.fit(data, "c45", **options)
    return tree.size.leaves, tree.size.nodes, round(100 * minitree.evaluate(tree, data).accuracy, 4)


def _run_weka(*arguments):
    """Run J48 with `arguments` and return its standard output."""
    require_executable("weka")
    jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
    java_command = ["java", "-XX:TieredStopAtLevel=1", "-cp", jar, "weka.classifiers.trees.J48"]
    return subprocess.run(
        [*java_command, *arguments], capture_output=True, text=True, check=True
    ).stdout


def _measure_j48(path, *flags):
    """Fit J48 to `path`; return the leaf count, node count and training accuracy in percent.

    The accuracy comes from per-row predictions, as Weka's summary breaks ties by rounding.
    """
    model = _run_weka("-t", path, "-no-cv", *flags)
    size = re.search(r"Leaves\s+:\s+(\d+)\s+Size of the tree :\s+(\d+)", model).groups()
    predictions = _run_weka("-t", path, "-T", path, "-p", "0", *flags)
    is_correct = [
        actual == predicted
        for actual, predicted in re.findall(r"(?m)^\s*\d+\s+(\d+):.*?\s(\d+):", predictions)
    ]
    return *map(int, size), round(100 * sum(is_correct) / len(is_correct), 4)


def _write_arff(columns, path):
    """Write `columns` to `path` as ARFF, declaring one unused value per category list."""
    lines = ["@relation made-up"]
    for name, cells in columns.items():
        values = sorted({cell for cell in cells if isinstance(cell, str)})
        attribute_type = "{" + ",".join([*values, "unused"]) + "}" if values else "numeric"
        lines.append(f"@attribute {name} {attribute_type}")
    rows = (
        ",".join("?" if cell is None else str(cell) for cell in row)
        for row in zip(*columns.values())
    )
    Path(path).write_text("\n".join([*lines, "@data", *rows]))
    return path


def test_public_files_match_recorded_j48_results(shared):
    lines = [
        line.split("\t") for line in (shared / "expected/j48.tsv").read_text().splitlines()[1:]
    ]
    differing = [
        name
        for name, *expected in lines
        if _run_minitree(shared / "data" / name) != tuple(map(float, expected))
    ]
    assert len(lines) == 33
    assert differing == ["uci/glass.arff"]  # see the next test


def test_glass_differs_only_because_j48_cannot_split_close_values(shared, tmp_path):
    """The refractive indices differ by 1e-5. Once they are scaled up, J48's tree matches."""
    path = shared / "data/uci/glass.arff"
    header, body = re.split("(?i)@data", path.read_text())
    rows = get_row_dicts(minitree.read(path))
    scaled = re.sub(r"(?m)^1\.\d+", lambda match: str(round(float(match[0]) * 1e5)), body)
    (tmp_path / "scaled.arff").write_text(f"{header}@data{scaled}")
    assert len(re.findall(r"(?m)^15\d+,", scaled)) == len(rows)
    assert _measure_j48(tmp_path / "scaled.arff") == _run_minitree(path)


def _generate_case(seed, directory):
    """Write a synthetic ARFF file in `directory`; return its path, fit options and J48 flags."""
    rng = random.Random(seed)
    columns = make_random_columns(
        seed,
        rows=rng.choice([15, 40, 150, 600, 2000]),
        classes=rng.choice([2, 3, 6]),
        missing=rng.choice([0, 0.05, 0.3]),
        numeric=rng.randint(0, 4),
        categorical=rng.randint(1, 5),
    )
    if seed % 3 == 1:  # a few rows of one class are outliers, possibly too few to split off
        outlier_indices = [i for i, label in enumerate(columns["y"]) if label == "k0"][
            : rng.randint(5, 30)
        ]
        cells = [
            100 if i in outlier_indices else rng.randrange(10) for i in range(len(columns["y"]))
        ]
        columns = {"outliers": cells} | columns
    if seed % 3 == 2:  # an attribute with a value count near or above C4.5's many-values limit
        row_count = len(columns["y"])
        value_count = int(row_count * rng.choice([0.25, 0.35, 0.6]))
        columns = {"many": [f"m{rng.randrange(value_count)}" for _ in range(row_count)]} | columns
    options, flags = rng.choice(
        [
            ({}, []),
            ({}, []),
            ({"confidence": 0.1}, ["-C", "0.1"]),
            ({"min_leaf": 5}, ["-M", "5"]),
            ({"prune": "none"}, ["-U"]),
        ]
    )
    return _write_arff(columns, directory / f"{seed}.arff"), options, flags


def _format_record(seed, path, flags, result):
    """Return a TSV line for `result`, with a checksum of `path` that detects changed input."""
    checksum = f"{crc32(path.read_text().encode()):08x}"
    return "\t".join([str(seed), checksum, " ".join(flags) or "-", *(f"{x:g}" for x in result)])


def _compute_weka_record(seed, directory):
    """Run J48 on the synthetic case for `seed` and return its TSV line."""
    path, _, flags = _generate_case(seed, directory)
    return _format_record(seed, path, flags, _measure_j48(path, *flags))


def _read_record(seed):
    return RECORDED_RESULTS_PATH.read_text().splitlines()[1 + seed]


@pytest.mark.parametrize("seed", SEEDS)
def test_synthetic_data_matches_recorded_j48_results(seed, tmp_path):
    path, options, flags = _generate_case(seed, tmp_path)
    assert _format_record(seed, path, flags, _run_minitree(path, **options)) == _read_record(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_recorded_results_match_live_weka(seed, tmp_path):
    assert _compute_weka_record(seed, tmp_path) == _read_record(seed)


@pytest.mark.parametrize(
    "name, expected",
    [
        ("play-tennis", (5, 8, 100)),
        ("play-tennis-numeric", (5, 8, 100)),
        ("contact-lenses", (4, 7, 91.6667)),
        ("iris", (5, 9, 98)),
    ],
)
def test_the_samples_against_j48s_recorded_results(name, expected):
    assert _run_minitree(name) == expected


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        lines = [_compute_weka_record(seed, Path(directory)) for seed in SEEDS]
    RECORDED_RESULTS_PATH.write_text(
        "\n".join(["seed\tcrc32\tflags\tleaves\tnodes\ttraining %", *lines, ""])
    )
