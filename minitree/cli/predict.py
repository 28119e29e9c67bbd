"""`minitree predict`: write a saved model's predictions for the rows of a file."""

import csv
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import TextIO

from minitree.cli.arguments import add_option, add_reading_options, get_reading_options
from minitree.cli.console import ProgressLine, open_output, print_notices, validate_output_paths
from minitree.cli.parser import Parser
from minitree.core.node import argmax_class
from minitree.document.blocks import translate
from minitree.document.characters import escape_control_characters
from minitree.errors import MinitreeError
from minitree.explain.language import use_model_language
from minitree.explain.path import explain_decision_path
from minitree.i18n.message import Message
from minitree.io.delimited import UNIT_SEPARATOR
from minitree.io.model_file import load_model
from minitree.io.new_rows import RowReader
from minitree.io.source import SPREADSHEET_EXTENSIONS
from minitree.io.spreadsheet import escape_formula
from minitree.render.documents import render_blocks
from minitree.training.model import Model, RoutingResult
from minitree.training.tree import FittedTree

_EXAMPLES = """examples:
  minitree predict model.json new.csv --proba --output answers.csv
  minitree predict model.json new.csv --explain --row 3"""

_CELL_CACHE_SIZE = 2**16
_ROUNDING_LIMIT = 1e14  # from this magnitude, rounding to 15 digits could change the integer part


def _create_parser() -> Parser:
    """Return the argument parser of `minitree predict`."""
    description = "Write the rows of FILE as CSV, with a prediction column."
    parser = Parser("minitree predict MODEL FILE [options]", description, _EXAMPLES)
    add = parser.add_argument
    add("model", metavar="MODEL", help="a tree or ensemble that --save wrote")
    add("file", metavar="FILE", help="CSV or ARFF, or - for standard input")
    add("--proba", action="store_true", help="add each class's probability")
    add("--leaf", action="store_true", help="add the number of each row's leaf")
    add("--output", metavar="FILE", help="write there")
    add("--explain", action="store_true", help="show one row's path in place of the CSV")
    add_option(add, "language")
    add("--row", metavar="N", type=int, help="the row to explain (default: 1)")
    add_reading_options(parser)
    return parser


def run_command(argv: list[str]) -> None:
    """Run `minitree predict` with the arguments in `argv`."""
    arguments = _create_parser().parse(argv)
    validate_output_paths(arguments.output, [arguments.model, arguments.file])
    if (arguments.output or "").lower().endswith(SPREADSHEET_EXTENSIONS):
        raise MinitreeError(
            f"--output {arguments.output}: predict writes CSV; end the name in .csv"
        )
    if arguments.file.lower().endswith(".json") and not arguments.model.lower().endswith(".json"):
        raise MinitreeError(
            f"the model comes first: minitree predict {arguments.file} {arguments.model}"
        )
    model = load_model(arguments.model)
    if arguments.proba and model.target.numeric:
        raise MinitreeError(
            f"--proba: a regression {model.KIND_NAME} has no probabilities; leave it out"
        )
    if arguments.leaf and not isinstance(model, FittedTree):
        raise MinitreeError("--leaf: an ensemble has no one leaf for a row; leave it out")
    rows = RowReader(model, arguments.file, labeled=False, **get_reading_options(arguments))
    if arguments.explain or arguments.row is not None:
        row_number = 1 if arguments.row is None else arguments.row
        with ProgressLine(), use_model_language(model, arguments.language):
            text = "\n".join(map(translate, _explain_row(model, rows, row_number)))
        with open_output(arguments.output) as file:
            print(text, file=file)
    else:
        # The progress line would be mixed with predictions that are printed to the terminal.
        status = ProgressLine(
            "Predicting", enabled=bool(arguments.output) or not sys.stdout.isatty()
        )
        with status, open_output(arguments.output) as file:
            _write_predictions(model, rows, arguments.proba, arguments.leaf, file)
    with use_model_language(model, arguments.language):
        print_notices(*map(translate, (*rows.table.notes, *rows.notes)))


def _explain_row(model: Model, rows: RowReader, row_number: int) -> Iterator[str]:
    """Yield the lines that explain the prediction for `row_number` of `rows`, counted from 1."""
    previous_row_count = 0
    for raw_columns, columns in rows:
        batch_size = len(raw_columns[0])
        row_index = row_number - 1 - previous_row_count
        if 0 <= row_index < batch_size:
            yield Message(
                t"Row {row_number} of {escape_control_characters(rows.table.name)} (--row N shows "
                t"another):"
            )
            row = {name: cells[row_index] for name, cells in columns.items()}
            if isinstance(model, FittedTree):
                yield from explain_decision_path(model, row)
            else:
                yield from _explain_votes(model, row)
            return
        previous_row_count += batch_size
    raise MinitreeError(
        f"--row must be from 1 to {previous_row_count:,}, the rows of {rows.table.name}"
    )


def _explain_votes(ensemble: Model, row: dict[str, object]) -> list[str]:
    """Return the lines that show the vote of each tree of `ensemble` for `row`."""
    # A single tree does not need these modules.
    from minitree.ensembles.ensemble import FittedEnsemble
    from minitree.explain.rounds import explain_votes

    assert isinstance(ensemble, FittedEnsemble)
    columns = ensemble.encode_columns({name: [cell] for name, cell in row.items()})
    return render_blocks(
        explain_votes(ensemble, columns, len(ensemble.rounds)), "text"
    ).splitlines()


def _write_predictions(
    model: Model, rows: RowReader, include_probabilities: bool, include_leaf: bool, file: TextIO
) -> None:
    """Write `rows` to `file` as CSV, each followed by the prediction of `model`."""
    output_names = ["prediction"]
    if include_probabilities:
        output_names += [f"p({label})" for label in model.classes]
    if include_leaf:
        output_names.append("leaf")
    input_names = [f"{name} (input)" if name in output_names else name for name in rows.header]
    labels = [escape_formula(str(label)) for label in model.classes]

    @lru_cache(maxsize=_CELL_CACHE_SIZE)
    def format_input_cell(cell: str) -> str:
        return escape_formula(rows.table.clean(cell) or "")

    def format_number(value: float) -> str:
        return str(value).replace(".", decimal_mark)

    def format_output_cells(reached: RoutingResult) -> list[object]:
        cells: list[object]
        if model.target.numeric:
            cells = [format_number(_round_to_float_precision(model.predict_value(reached)))]
        else:
            probabilities = model.compute_probabilities(reached)
            cells = [labels[argmax_class(probabilities)]]
            if include_probabilities:
                cells += (format_number(probabilities.get(j, 0.0)) for j in range(len(labels)))
        if include_leaf:
            assert isinstance(model, FittedTree)
            cells.append(model.select_leaf(reached).number)
        return cells

    batches = iter(rows)
    first_batch = list(islice(batches, 1))  # an error in it must precede any output
    decimal_mark = _select_decimal_mark(model, rows)
    delimiter = rows.table.delimiter.replace(UNIT_SEPARATOR, ";" if decimal_mark == "," else ",")
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(escape_formula, input_names + output_names))
    for raw_columns, columns in chain(first_batch, batches):
        output_rows = model.predict_columns(columns, len(raw_columns[0]), format_output_cells)
        input_columns = (map(format_input_cell, column) for column in raw_columns)
        writer.writerows(zip(*input_columns, *zip(*output_rows)))


def _round_to_float_precision(value: float) -> float:
    """Round `value` to the 15 digits that a float guarantees, removing binary rounding error.

    >>> _round_to_float_precision(0.1 + 0.2), _round_to_float_precision(1234567890123456.0)
    (0.3, 1234567890123456.0)
    """
    return value if abs(value) >= _ROUNDING_LIMIT else float(f"{value:.15g}")


def _select_decimal_mark(model: Model, rows: RowReader) -> str:
    """Return the decimal mark of the `rows` read so far, or else of the model's training data."""
    if rows.decimal:
        return rows.decimal
    training_marks = {
        attribute.notation.decimal_mark for attribute in (*model.attributes, model.target)
    }
    marks = set(rows.observed_marks) or training_marks & {".", ","}
    return "," if marks == {","} else "."
