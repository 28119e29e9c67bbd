"""HTML representations of results, for display in a notebook."""

from typing import TYPE_CHECKING

from minitree.data.dataset import EncodedDataset
from minitree.document.blocks import Grid
from minitree.document.notebook_writer import format_cell
from minitree.evaluation.scores import Metrics
from minitree.explain.labels import format_quantity, get_dataset_basename, get_display_notes
from minitree.explain.rows import MAX_DISPLAYED_COLUMNS, MAX_DISPLAYED_ROWS, build_data_grid
from minitree.render.documents import Text
from minitree.render.export import export_report
from minitree.render.report import Report

if TYPE_CHECKING:
    from minitree.ensembles.ensemble import FittedEnsemble
    from minitree.evaluation.curves import ErrorCurve


def format_text_html(text: str) -> str:
    """Return the notebook HTML of `text`, a result of `render_blocks` or `wrap_for_notebook`."""
    return (text if isinstance(text, Text) else Text(text))._repr_html_()


def format_ensemble_html(ensemble: FittedEnsemble) -> str:
    """Return the notebook HTML of the text report of `ensemble`."""
    return format_text_html(export_report(Report(ensemble), "text"))


def format_dataset_html(data: EncodedDataset) -> str:
    """Return the notebook HTML of the size, notes, and first rows and columns of `data`."""
    preview_weights = {
        row: data.weights[row] if data.weights else 1 for row in data.rows[:MAX_DISPLAYED_ROWS]
    }
    size = (
        f"{format_quantity(len(data), 'row')}, {format_quantity(len(data.columns) + 1, 'column')}"
    )
    grid = build_data_grid(
        data.replace(columns=data.columns[:MAX_DISPLAYED_COLUMNS]), preview_weights
    )
    return format_cell([f"{get_dataset_basename(data)}: {size}.", *get_display_notes(data), grid])


def format_scores_html(scores: Metrics) -> str:
    """Return the notebook HTML of `scores`."""
    from minitree.render.scores import iter_score_blocks

    return format_cell(iter_score_blocks(scores))


def format_curve_html(curve: ErrorCurve) -> str:
    """Return the notebook HTML of `curve`, as a table with one row for each step."""
    rows = [
        [f"{step:,}", *("" if error is None else f"{error:.4g}" for error in errors)]
        for step, *errors in zip(curve.steps, *curve.errors.values())
    ]
    return format_cell([Grid([curve.step_name, *curve.errors], rows, text_columns=())])
