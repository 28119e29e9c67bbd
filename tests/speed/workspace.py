"""The benchmark's workspace: an installed minitree, the census files, and timers for them."""

import subprocess
import sys
import venv
from pathlib import Path

import pandas as pd
from common import CENSUS_BINS, CENSUS_COLUMNS, get_data_path, read_adult
from synthetic_data import write_csv
from timing import CommandTimer, make_call_timer, measure_medians

import minitree
from minitree.data.binning import discretize_columns

NUMERIC_DATASET_NAMES = ["diabetes", "segment", "spambase", "waveform-5000", "letter"]


class Workspace:
    """Installs minitree in a new virtual environment in the current directory, with the census."""

    def __init__(self):
        venv.create("env", with_pip=False, symlinks=True)
        self.python = Path("env/bin/python").absolute()
        root = Path(__file__).resolve().parents[2]
        install_command = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            self.python,
            "install",
            "--quiet",
            root,
        ]
        subprocess.run(install_command, check=True)

        self.rows = convert_to_rows(discretize_columns(read_adult("class"), CENSUS_BINS))
        self.census_path = write_csv("census.csv", self.rows)
        header = [
            f"@attribute {name} {{{','.join(dict.fromkeys(cells))}}}"
            for name, cells in zip(CENSUS_COLUMNS, zip(*self.rows[1:]))
        ]
        lines = ["@relation census", *header, "@data", *map(",".join, self.rows[1:])]
        Path("census.arff").write_text("\n".join(lines))
        frame = pd.read_csv(self.census_path)
        self.X = frame.drop(columns="sex")
        self.y = frame["sex"]
        self.numeric_datasets = {
            name: minitree.read(get_data_path(f"uci/{name}.arff")) for name in NUMERIC_DATASET_NAMES
        }

    def make_command_timer(self, *arguments):
        """Return a timer for the installed minitree command with `arguments`."""
        return CommandTimer(self.python, "-m", "minitree", *arguments)


def convert_to_rows(data):
    """Return `data` as a header and rows, with the target last."""
    columns = (*data.columns, data.target)
    return [
        [column.attribute.name for column in columns],
        *zip(*(column.decode_cells() for column in columns)),
    ]


def make_fit_timer(data, criterion=None, **options):
    """Return a timer that fits a new copy of `data`, so that no fit reuses cached results."""
    return make_call_timer(lambda: minitree.fit(data.replace(), criterion, **options))


def measure_ratio(timer, baseline_timer, rounds=3):
    """Return the median time of `timer` divided by that of `baseline_timer`."""
    seconds, baseline_seconds = measure_medians(timer, baseline_timer, rounds=rounds, warm_up=0)
    return seconds / baseline_seconds
