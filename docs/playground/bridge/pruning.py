"""The pruning view: one tree of the weakest-link sequence, its regions, and the error curve."""

from collections.abc import Iterator

from bridge.commands import Command
from bridge.session import JsonObject, Session, get_training_data
from bridge.trees import render_regions, select_drawn_levels, serialize_tree_report
from bridge.workspace import get_or_compute
from minitree.core.node import iter_preorder
from minitree.document.steps import Exact, format_number
from minitree.errors import MinitreeError
from minitree.evaluation.scores import RegressionMetrics, format_target_value
from minitree.evaluation.size_curve import SizeCurve, compute_size_curve
from minitree.i18n.message import Message
from minitree.pruning.weakest_link import Stage
from minitree.render.pictures.charts import create_leaf_count_axis, plot_size_curve
from minitree.render.pictures.regions import DecisionSurface
from minitree.render.report import Report
from minitree.training.model import Model

SLIDER_LENGTH = 1000


def build_pruning_view(session: Session) -> JsonObject:
    """Return the largest tree of the sequence that has at most the request's `leaves`."""
    base_command = session.command.remove_options("prune", "cp", "max_leaves", "cv", "repeats")
    selection_report = session.train_tree(base_command.add_options(prune="cost-complexity"))
    curve = get_or_compute(
        ("curve", base_command.argv),
        lambda: compute_size_curve(selection_report.tree, get_training_data(selection_report)),
    )
    stages = curve.stages

    # The largest tree determines the axes and the color scale for every slider position.
    largest_report = session.train_tree(_build_stage_command(base_command, stages[0]))
    scale_nodes = [node for node, _ in iter_preorder(largest_report.tree.root)]
    axis_names = select_axis_names(base_command, largest_report)

    max_leaves = max(1, session.request.get("leaves") or stages[0].leaves)
    selected_stage = next(stage for stage in stages if stage.leaves <= max_leaves)
    command = _build_stage_command(base_command, selected_stage)
    report = session.train_tree(command)
    levels = select_drawn_levels(largest_report)
    view = serialize_tree_report(session, command, report, levels, scale_nodes)
    view["figures"] = dict(_iter_error_figures(curve, selected_stage, report)) | {
        Message("leaves"): view["figures"]["leaves"],
        Message("depth"): view["figures"]["depth"],
        "α": format_number(Exact(selected_stage.alpha)),
    }
    # The slider has the curve's x scale.
    axis = create_leaf_count_axis(stages[0].leaves, SLIDER_LENGTH)
    data = get_training_data(report)
    max_width = session.max_plot_width
    return view | {
        "leaves": selected_stage.leaves,
        "stops": [
            [stage.leaves, round(axis.compute_offset(stage.leaves))] for stage in reversed(stages)
        ],
        "best": next(stage.leaves for stage in stages if stage.chosen),
        "regions_svg": render_regions(report.tree, data, axis_names, max_width, scale_nodes),
        "curve_svg": plot_size_curve(report.tree, curve, max_width),
    }


def format_error_figure(model: Model, row_set: str, error: float) -> tuple[str, str]:
    """Return the label and the text of `error`, the MSE or error rate of `model` on `row_set`."""
    if model.target.numeric:
        return Message(t"{row_set} MSE"), format_target_value(error)
    return Message(t"{row_set} error"), f"{error:.1%}"


def select_axis_names(command: Command, report: Report) -> list[str]:
    """Return the `axes` of `command`, or else the default axes for the model in `report`."""
    if command.arguments.axes:
        return list(command.arguments.axes)
    return get_or_compute(("axes", command.argv), lambda: _find_default_axis_names(report))


def _find_default_axis_names(report: Report) -> list[str]:
    """Return the default axes of the regions plot of `report`, or [] if no column is numeric."""
    try:
        surface = DecisionSurface(report.tree, get_training_data(report))
    except MinitreeError:
        return []
    return [report.tree.attributes[column_index].name for column_index in surface.axes]


def _build_stage_command(base_command: Command, stage: Stage) -> Command:
    """Return the command that prunes the tree of `base_command` to the size of `stage`."""
    return base_command.remove_options("validation").add_options(max_leaves=stage.leaves)


def _iter_error_figures(
    curve: SizeCurve, stage: Stage, report: Report
) -> Iterator[tuple[str, str]]:
    """Yield a (label, text) pair for each error of `stage`, in the unit of `curve`'s y axis."""
    tree = report.tree
    if stage.cv_errors is not None:
        row_set = Message("validation") if curve.uses_validation_set else Message("cross-validated")
        yield format_error_figure(tree, row_set, stage.cv_errors / curve.held_out_weight)
    if isinstance(report.test, RegressionMetrics):
        yield format_error_figure(tree, Message("test"), report.test.rmse**2)
    elif report.test:
        yield format_error_figure(tree, Message("test"), 1 - report.test.accuracy)
    yield format_error_figure(tree, Message("training"), stage.errors / curve.training_weight)
