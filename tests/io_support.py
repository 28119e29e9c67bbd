"""Helpers for tests that inspect parsed datasets and the output of `minitree predict`."""

import csv
import io

import minitree


def make_column(cells):
    """Return the column that `minitree.from_columns` parses from `cells`."""
    return minitree.from_columns({"x": cells, "y": ["p"] * len(cells)}, keep="x").columns[0]


def get_column_names(data):
    """Return the attribute names of `data`, followed by the target name."""
    return [column.attribute.name for column in (*data.columns, data.target)]


def get_row_tuples(data):
    """Return the rows of `data` as tuples, with the target last."""
    return list(zip(*(column.decode_cells() for column in (*data.columns, data.target))))


def get_predictions(result):
    """Return the prediction column from the `result` of a successful `minitree predict`."""
    assert result.status == 0, result.err
    delimiter = result.out.partition("prediction")[0][-1]
    rows = csv.DictReader(io.StringIO(result.out), delimiter=delimiter)
    return [row["prediction"] for row in rows]


def train_and_predict(cli, training_path, input_path, *options):
    """Train on `training_path`, save to `m.json`, and return the predictions for `input_path`."""
    assert cli(training_path, "--save", "m.json", *options).status == 0
    return get_predictions(cli("predict", "m.json", input_path))
