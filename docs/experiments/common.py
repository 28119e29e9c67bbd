"""Reads the experiments' data, and writes their results into the manual."""

import os
import sys
from pathlib import Path

import minitree
from minitree.data.binning import discretize_columns
from minitree.document.blocks import Grid
from minitree.document.markdown_writer import format_markdown

sys.path.append(str(Path(__file__).resolve().parents[1]))
from pages import DOCS, write_block

CENSUS_COLUMNS = [
    "age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation",
    "relationship", "race", "sex", "capital-gain", "capital-loss", "hours-per-week",
    "native-country", "class",
]  # fmt: skip
CENSUS_BINS = {
    "age": 8, "fnlwgt": 20, "education-num": 4, "capital-gain": 3, "capital-loss": 9,
    "hours-per-week": 12,
}  # fmt: skip
CENSUS_CLASSES = [
    "hours-per-week", "workclass", "fnlwgt", "sex", "native-country", "race", "education-num",
]  # fmt: skip


def get_data_path(name):
    """Return $MINITREE_SHARED/data/`name`, or exit if it is missing."""
    path = Path(os.environ.get("MINITREE_SHARED", "."), "data", name)
    if not path.exists():
        sys.exit(f"{path} is missing; set MINITREE_SHARED as docs/experiments/index.md says")
    return path


def read_adult(target, file_name="adult.data"):
    """Read a census file, with `?` as an ordinary value, as in the ANOVA paper."""
    text = get_data_path(f"census/{file_name}").read_text().replace("?", "unknown")
    rows = [line.rstrip(".").split(", ") for line in text.splitlines() if ", " in line]
    return minitree.from_rows(rows, target, names=CENSUS_COLUMNS)


def read_census_datasets():
    """Return the ANOVA paper's seven datasets, by target name.

    The paper bins the entire file once, before cross-validating. The bins then become plain
    categories, in order of first appearance, as they are for Weka.
    """
    data = discretize_columns(read_adult("class"), CENSUS_BINS)
    columns = {
        column.attribute.name: column.decode_cells() for column in (*data.columns, data.target)
    }
    return {name: minitree.from_columns(columns, name) for name in CENSUS_CLASSES}


def read_uci(name, **read_options):
    """Read the UCI dataset called `name`."""
    return minitree.read(get_data_path(f"uci/{name}.arff"), **read_options)


def write_result(name, text):
    """Print the Markdown `text`, and write it into the manual's block called `name`."""
    print(text, flush=True)  # first, so that the result survives a missing marker
    write_block(name, text)


def write_picture(name, svg):
    (DOCS / "img" / name).write_text(svg, encoding="utf-8")


def write_table(name, header, rows, text_columns=(0,)):
    """Write a table into the block called `name`. Only `text_columns` are aligned left."""
    write_result(
        name, format_markdown([Grid(header, [list(map(str, row)) for row in rows], text_columns)])
    )
