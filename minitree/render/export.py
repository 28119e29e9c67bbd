"""Export of a report or a worked solution in a named format.

Each renderer is imported on first use, so that text output loads no other format's code.
"""

from typing import TYPE_CHECKING, TypeIs, cast

from minitree.document.blocks import Title
from minitree.errors import make_unknown_name_error
from minitree.explain.labels import format_model_title
from minitree.explain.language import use_model_language
from minitree.render.documents import render_blocks, wrap_for_notebook
from minitree.render.formats import (
    FORMATS,
    SOLUTION_FORMATS,
    check_ensemble_format,
    validate_format,
)
from minitree.render.report import (
    Report,
    format_latex_report,
    format_markdown_report,
    format_text_report,
)
from minitree.training.tree import FittedTree

if TYPE_CHECKING:
    from minitree.ensembles.ensemble import FittedEnsemble


def export_report(report: Report, format: str, language: str | None = None) -> str:
    """Return `report` in `format`. JSON and Python ignore `language` and are always English."""
    with use_model_language(report.tree, "en" if format in ("json", "python") else language):
        if _is_tree_report(report):
            return wrap_for_notebook(_format_tree_report(report, format), format)
        return wrap_for_notebook(
            _format_ensemble_report(cast("Report[FittedEnsemble]", report), format), format
        )


def export_tree_solution(
    tree: FittedTree,
    format: str,
    levels: int | None,
    node: int | None,
    brief: bool,
    language: str | None,
) -> str:
    """Return the worked solution of `tree` in `format`, without the rest of the report."""
    from minitree.explain.solution import iter_solution_blocks

    validate_format(format, SOLUTION_FORMATS)
    if format == "json":
        from minitree.io.model_file import format_model_json
        from minitree.render.json_report import serialize_solution

        return wrap_for_notebook(
            format_model_json(serialize_solution(tree, levels, node), ensure_ascii=True), format
        )
    title = [Title(format_model_title(tree))] if format == "latex" else []
    with use_model_language(tree, language):
        return render_blocks([*title, *iter_solution_blocks(tree, levels, node, brief)], format)


def _is_tree_report(report: Report) -> TypeIs[Report[FittedTree]]:
    return isinstance(report.tree, FittedTree)


def _format_ensemble_report(report: Report[FittedEnsemble], format: str) -> str:
    """Return the `report` of an ensemble in `format`."""
    check_ensemble_format(format, bool(report.plots))
    if format == "svg":
        return report.plots[0]
    if format == "json":
        from minitree.render.json_report import format_json_report

        return format_json_report(report)
    from minitree.render.ensemble import format_ensemble_document

    return format_ensemble_document(report, format)


def _format_tree_report(report: Report[FittedTree], format: str) -> str:
    """Return the `report` of a single tree in `format`."""
    match format:
        case "text":
            return format_text_report(report)
        case "markdown":
            return format_markdown_report(report)
        case "latex":
            return format_latex_report(report)
        case "rules":
            from minitree.render.rules import format_rules

            return format_rules(report)
        case "dot":
            from minitree.render.diagrams import format_dot

            return format_dot(report)
        case "mermaid":
            from minitree.render.diagrams import format_mermaid

            return format_mermaid(report)
        case "svg":
            from minitree.render.svg import format_svg

            return format_svg(report)
        case "html":
            from minitree.render.page import format_html_report

            return format_html_report(report)
        case "python":
            from minitree.render.python import format_python

            return format_python(report)
        case "json":
            from minitree.render.json_report import format_json_report

            return format_json_report(report)
    raise make_unknown_name_error("format", format, FORMATS)
