"""The ensemble view: the first trees of an ensemble, with their regions and their errors."""

from math import inf

from bridge.commands import Command
from bridge.pruning import format_error_figure, select_axis_names
from bridge.session import HOLDOUT_FRACTION, JsonObject, Session, get_training_data
from bridge.trees import MAX_DRAWN_NODES, render_regions
from minitree.cli.arguments import load_criterion
from minitree.data.dataset import EncodedDataset
from minitree.ensembles.ensemble import FittedEnsemble
from minitree.ensembles.members import FittedRound
from minitree.evaluation.curves import ErrorCurve
from minitree.explain.labels import find_max_display_depth
from minitree.i18n.message import Message
from minitree.render.pictures.charts import plot_error_curve
from minitree.render.scores import CURVE_LABELS
from minitree.render.svg import draw_tree
from minitree.training.options import find_method

DEFAULT_TREE_COUNT = 40
MIN_ROWS_FOR_HOLDOUT = 100  # With fewer rows, the error curve has no test error by default.


def build_ensemble_view(session: Session) -> JsonObject:
    """Return the request's `ensemble`, truncated to the number of rounds in its `trees`."""
    command, notes = _build_ensemble_command(session)
    max_tree_count = session.arguments.trees or DEFAULT_TREE_COUNT
    report = session.train_model(command.add_options(trees=max_tree_count))
    ensemble = report.tree
    curve = report.curve
    assert isinstance(ensemble, FittedEnsemble) and curve is not None

    tree_count = max(1, min(int(session.request["trees"]), len(ensemble.rounds)))
    last_round = ensemble.rounds[tree_count - 1]
    levels = find_max_display_depth(last_round.tree.root, MAX_DRAWN_NODES)
    axis_names = select_axis_names(command, report)
    data = get_training_data(report)
    plotted_data = _select_plotted_rows(ensemble, last_round, data)
    max_width = session.max_plot_width
    displayed_command = session.serialize_command(command.add_options(trees=tree_count).argv)
    return {
        "most": len(ensemble.rounds),
        "figures": _format_round_figures(ensemble, curve, tree_count),
        "notes": [*notes, *data.notes, *ensemble.notes],
        "tree_svg": draw_tree(last_round.tree, levels, max_width=inf),
        "regions_svg": render_regions(
            ensemble.take_first_rounds(tree_count), plotted_data, axis_names, max_width
        ),
        "curve_svg": plot_error_curve(ensemble, curve, max_width, marked_step=tree_count),
        "commands": [displayed_command | {"only": ["tree.html", "tree.tex"]}],
    }


def _build_ensemble_command(session: Session) -> tuple[Command, list[str]]:
    """Return the ensemble command for `session`, without a tree count, and notes on its changes."""
    ensemble_name = session.request["ensemble"]
    command = session.command.remove_options("cv", "repeats", "trees")
    if not session.has_test_rows and len(session.dataset) >= MIN_ROWS_FOR_HOLDOUT:
        command = command.add_options(holdout=HOLDOUT_FRACTION)
    notes: list[str] = []
    if ensemble_name == "boosting":
        criterion = load_criterion(command.arguments.criterion, command.arguments.like)
        method = find_method(criterion, True)
        if not method.regression:
            command = command.remove_options("criterion", "like").add_options(criterion="cart")
            notes.append(
                Message(t"Boosting uses cart here, because {method.name} cannot fit residuals.")
            )
    return command.add_options(ensemble=ensemble_name), notes


def _select_plotted_rows(
    ensemble: FittedEnsemble, last_round: FittedRound, data: EncodedDataset
) -> EncodedDataset:
    """Return the rows of `data` to plot, with the weights of `last_round` if `ensemble` boosts.

    A bootstrap sample omits some rows, so a bagged `ensemble` is plotted with all of `data`.
    """
    if ensemble.bags:
        return data
    assert last_round.data is not None
    return data.take(data.get_nonzero_weight_rows()).replace(weights=last_round.data.weights)


def _format_round_figures(
    ensemble: FittedEnsemble, curve: ErrorCurve, tree_count: int
) -> dict[str, str]:
    """Return the summary figures of `ensemble` after `tree_count` rounds, by label."""
    round_index = tree_count - 1
    figures = dict(
        format_error_figure(ensemble, CURVE_LABELS[row_set], error)
        for row_set, errors in reversed(curve.errors.items())
        if (error := errors[round_index]) is not None
    )
    figures[Message("trees")] = f"{tree_count:,}"
    last_round = ensemble.rounds[round_index]
    if last_round.error is not None:
        figures[Message("this stump's error")] = f"{last_round.error:.3f}"
        figures[Message("its say")] = f"{last_round.say:.3f}"
    return figures
