"""SVG charts: lines, means with error bars, ranks, and error against tree size."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import inf, isclose, sqrt
from statistics import fmean

from minitree.core.node import iter_preorder
from minitree.evaluation.curves import ErrorCurve
from minitree.evaluation.size_curve import SizeCurve
from minitree.i18n.message import Message, Separator, join_messages
from minitree.pruning.cost_complexity import (
    CV_FOLD_COUNT,
    find_min_error_stage,
    get_selection_standard_error,
)
from minitree.render.pictures.axes import (
    Axis,
    PlotArea,
    constrain_plot_size,
    create_padded_axis,
    create_rounded_axis,
    format_ticks,
)
from minitree.render.pictures.canvas import (
    LINE_COLOR,
    TEXT_COLOR,
    WHITE,
    Picture,
    Point,
    draw_caption,
    draw_legend,
    draw_line,
    draw_text,
    stack_fragments,
    translate_svg,
    truncate_label,
)
from minitree.render.pictures.colors import blend_colors, get_palette_color
from minitree.render.scores import CURVE_LABELS
from minitree.training.model import Model
from minitree.training.tree import FittedTree

_CHART_WIDTH = 400
_CHART_HEIGHT = 300
_SIZE_CURVE_WIDTH = 600
_SIZE_CURVE_HEIGHT = 340
_MAX_LINEAR_LEAVES = 40  # the axis is logarithmic for more leaves
_MAX_MARKERS = 60  # a series with more points has no markers

_DASH_PATTERNS = ("", "7 3", "2 3")  # distinguish lines without relying on color
_SWATCH_LINE = ((0, 0), (24, 0))
_MEAN_COLOR = get_palette_color(0)
_SPREAD_COLOR = get_palette_color(4)
_TRAINING_COLOR = get_palette_color(0)
_HELD_OUT_COLOR = get_palette_color(5)
_RING = f'<circle r="8" fill="none" stroke="{TEXT_COLOR}" stroke-width="2"/>'
_DIAMOND = f'<path d="M0-8l8 8-8 8-8-8z" fill="{TEXT_COLOR}"/>'
_PRUNING_NAMES = {
    "none": Message("no pruning"),
    "pessimistic": Message("pessimistic pruning"),
    "fisher": Message("fisher pruning"),
    "reduced-error": Message("reduced-error pruning"),
    "early-stop": Message("early-stop pruning"),
    "cost-complexity": Message("cost-complexity pruning"),
}


def plot_lines(
    series: Mapping[str, Sequence[Point]],
    x_title: str,
    y_title: str,
    show_diagonal: bool = False,
    colors: Sequence[str] = (),
    min_x_limit: float = 0,
    max_width: float = inf,
    marked_x: float | None = None,
) -> Picture:
    """Return a line chart of the named `series`.

    The x axis extends at least to `min_x_limit`. A dashed vertical line is drawn at `marked_x`.
    """
    xs, ys = zip(*(point for points in series.values() for point in points))
    width, height = constrain_plot_size(max_width, _CHART_WIDTH, _CHART_HEIGHT)
    plot_area = PlotArea(
        create_rounded_axis(x_title, min(0, *xs), max(min_x_limit, *xs), width),
        create_rounded_axis(y_title, min(0, *ys), max(ys) or 1, height),
    )
    elements = []
    swatches = []
    if show_diagonal:
        elements.append(draw_line([(0, height), (width, 0)], LINE_COLOR))
    if marked_x is not None:
        elements.append(_draw_vertical_line(plot_area, marked_x))
    for index, points in enumerate(series.values()):
        color = colors[index] if colors else get_palette_color(index)
        dash = _DASH_PATTERNS[index % len(_DASH_PATTERNS)]
        vertices = [plot_area.project_point(*point) for point in points]
        elements.append(draw_line(vertices, color, 2.5, dash))
        if len(vertices) == 1:  # a one-point polyline is invisible
            x, y = vertices[0]
            radius = 4 + 3 * (len(series) - 1 - index)  # so that coinciding points all show
            elements.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{color}"/>')
        swatches.append(draw_line(_SWATCH_LINE, color, 2.5, dash))
    chart = plot_area.draw_axes("".join(elements))
    legend = draw_legend(zip(swatches, series), chart.width, 24)
    return stack_fragments(Message(t"{y_title} against {x_title}"), legend, chart)


def plot_error_curve(
    model: Model, curve: ErrorCurve, max_width: float = inf, marked_step: int | None = None
) -> Picture:
    """Return a chart of `curve` that fits `max_width`, with a vertical line at `marked_step`."""
    title = Message("mean squared error") if model.target.numeric else Message("error rate, %")
    scale = 1 if model.target.numeric else 100
    series: dict[str, list[Point]] = {
        CURVE_LABELS[name]: [
            (step, scale * y) for step, y in zip(curve.steps, errors) if y is not None
        ]
        for name, errors in curve.errors.items()
    }
    x_title = CURVE_LABELS[curve.step_name]
    # An axis that extends to 5 has integer ticks.
    return plot_lines(
        series, x_title, title, min_x_limit=5, max_width=max_width, marked_x=marked_step
    )


def plot_error_bars(
    scores: Mapping[str, tuple[float, float]], title: str, max_score: float = 1
) -> Picture:
    """Return a chart of `scores`, which maps each name to a mean and a standard deviation.

    Each bar extends one standard deviation from its mean, clamped to [0, `max_score`].
    """
    bars = [(max(0, mean - sd), mean, min(max_score, mean + sd)) for mean, sd in scores.values()]
    lower_bounds, _, upper_bounds = zip(*bars)
    plot_area = PlotArea(
        create_rounded_axis(title, min(lower_bounds), max(upper_bounds), _CHART_WIDTH),
        _create_category_axis(scores, 26),
    )
    elements = []
    for index, bar in enumerate(bars):
        start, (x, y), end = (plot_area.project_point(value, -index) for value in bar)
        elements.append(draw_line([start, end], _SPREAD_COLOR, 3))
        elements.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" fill="{_MEAN_COLOR}"/>')
    return stack_fragments(title, plot_area.draw_axes("".join(elements)))


def plot_ranks(
    entries: Mapping[str, tuple[Sequence[float], bool]], title: str, baseline: str
) -> Picture:
    """Return a chart of the ranks and the mean rank of each of `entries`.

    `entries` maps a name to its ranks and to whether it differs significantly from `baseline`.
    """
    k = len(entries)
    plot_area = PlotArea(
        Axis(title, 0.5, k + 0.5, format_ticks(range(1, k + 1)), _CHART_WIDTH),
        _create_category_axis(entries, 28),
    )
    label_width = 46
    elements = []
    for index, (ranks, is_significant) in enumerate(entries.values()):
        for rank, count in Counter(ranks).items():
            x, y = plot_area.project_point(rank, -index)
            radius = 13 * sqrt(count / len(ranks))
            style = f'fill="{_SPREAD_COLOR}" fill-opacity="0.45"'
            elements.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" {style}/>')
        mean = fmean(ranks)
        x, y = plot_area.project_point(mean, -index)
        fill = WHITE if is_significant else _MEAN_COLOR
        style = f'fill="{fill}" stroke="{_MEAN_COLOR}" stroke-width="2"'
        elements.append(f'<path d="M{x:.1f} {y - 6:.1f}l6 6-6 6-6-6z" {style}/>')
        elements.append(draw_text(f"{mean:.2f}", _CHART_WIDTH + label_width, y + 5, anchor="end"))
    chart = plot_area.draw_axes("".join(elements))
    chart = chart._replace(width=chart.width + label_width)
    baseline_label = truncate_label(baseline)
    sentences = (
        Message(
            t"Diamond: the mean rank, hollow if the entry differs significantly from "
            t"{baseline_label}."
        ),
        Message("Discs: the ranks on single data sets, larger where several agree."),
    )
    return stack_fragments(title, chart, draw_caption(sentences, chart.width))


def plot_size_curve(tree: FittedTree, curve: SizeCurve, max_width: float = inf) -> Picture:
    """Return a chart of the errors in `curve` against the leaf count, with `tree` marked."""
    width, height = constrain_plot_size(max_width, _SIZE_CURVE_WIDTH, _SIZE_CURVE_HEIGHT)
    title = Message("mean squared error") if tree.target.numeric else Message("error rate")
    scale = 1 if tree.target.numeric else 100
    unit = "" if tree.target.numeric else "%"
    training_scale = scale / curve.training_weight
    held_out_scale = scale / curve.held_out_weight
    training = [(stage.leaves, stage.errors * training_scale) for stage in curve.stages]
    held_out = [
        (stage.leaves, stage.cv_errors * held_out_scale, (stage.cv_se or 0) * held_out_scale)
        for stage in curve.stages
        if stage.cv_errors is not None
    ]
    leaf_count = tree.size.leaves
    leaf_errors = sum(node.errors for node, _ in iter_preorder(tree.root) if not node.split)
    tree_error = leaf_errors * scale / tree.root.size
    max_error = max([tree_error, *(y for _, y in training), *(y + se for _, y, se in held_out)])
    plot_area = PlotArea(
        create_leaf_count_axis(max(leaf_count, training[0][0]), width),
        create_rounded_axis(title, 0, max_error or 1, height, unit),
    )

    elements = [
        _draw_error_band(plot_area, held_out),
        _draw_vertical_line(plot_area, leaf_count),
        _draw_series(plot_area, training, _TRAINING_COLOR),
        _draw_series(plot_area, [(x, y) for x, y, _ in held_out], _HELD_OUT_COLOR),
    ]
    legend_entries = [(draw_line(_SWATCH_LINE, _TRAINING_COLOR, 2.5), Message("training"))]
    if held_out:
        name = Message("validation") if curve.uses_validation_set else Message("cross-validated")
        legend_entries.append((draw_line(_SWATCH_LINE, _HELD_OUT_COLOR, 2.5), name))
        elements.append(_draw_one_se_limit(plot_area, curve, held_out_scale))
        x, y, _ = next(point for point, stage in zip(held_out, curve.stages) if stage.chosen)
        elements.append(translate_svg(_RING, *plot_area.project_point(x, y)))
        legend_entries.append((translate_svg(_RING, 12, 0), Message(t"1-SE choice ({x:,})")))
    elements.append(translate_svg(_DIAMOND, *plot_area.project_point(leaf_count, tree_error)))
    legend_entries.append((translate_svg(_DIAMOND, 12, 0), Message(t"this tree ({leaf_count:,})")))

    chart = plot_area.draw_axes("".join(elements))
    is_in_sequence = any(
        x == leaf_count and isclose(y, tree_error, abs_tol=1e-12 * max_error) for x, y in training
    )
    return stack_fragments(
        Message(t"The {title} against the number of leaves"),
        draw_legend(legend_entries, chart.width, 24),
        chart,
        draw_caption(_describe_size_curve(tree, curve, is_in_sequence), chart.width),
    )


def create_leaf_count_axis(max_leaves: int, length: float) -> Axis:
    """Return an axis from 1 to `max_leaves`, which is logarithmic for a large tree."""
    if max_leaves <= _MAX_LINEAR_LEAVES:
        return create_padded_axis(Message("leaves"), [1, max(max_leaves, 2)], length)
    ticks = [factor * 10**power for power in range(len(str(max_leaves))) for factor in (1, 2, 5)]
    labels = format_ticks(tick for tick in ticks if tick <= max_leaves)
    title = Message("leaves (logarithmic scale)")
    return Axis(title, 0.85, max_leaves * 1.2, labels, length, is_logarithmic=True)


def _create_category_axis(names: Collection[str], spacing: int) -> Axis:
    """Return a y axis with `names` at 0, -1, -2 and so on, `spacing` pixels apart."""
    labels = {-float(index): truncate_label(name) for index, name in enumerate(names)}
    return Axis("", 0.5 - len(names), 0.5, labels, spacing * len(names))


def _draw_vertical_line(plot_area: PlotArea, value: float) -> str:
    """Return a dashed line across `plot_area` at `value` on the x axis."""
    x = plot_area.x.compute_offset(value)
    return draw_line([(x, 0), (x, plot_area.y.length)], TEXT_COLOR, 1, "5 4")


def _draw_series(plot_area: PlotArea, points: list[tuple[int, float]], color: str) -> str:
    """Return a line through `points`, with markers if there are at most `_MAX_MARKERS`."""
    vertices = [plot_area.project_point(*point) for point in points]
    if len(vertices) > _MAX_MARKERS:
        return draw_line([(round(x), round(y)) for x, y in vertices], color, 2.5)
    markers = (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{color}"/>' for x, y in vertices)
    return draw_line(vertices, color, 2.5) + "".join(markers)


def _draw_error_band(plot_area: PlotArea, points: list[tuple[int, float, float]]) -> str:
    """Return the band around `points`, each a leaf count, an error and its standard error."""
    boundary = [(x, y + se) for x, y, se in points]
    boundary += [(x, y - se) for x, y, se in reversed(points)]
    pixels = (plot_area.project_point(*point) for point in boundary)
    vertices = dict.fromkeys(f"{x:.0f},{y:.0f}" for x, y in pixels)
    fill = blend_colors(_HELD_OUT_COLOR, WHITE, 0.85)
    return f'<polygon points="{" ".join(vertices)}" fill="{fill}"/>'


def _draw_one_se_limit(plot_area: PlotArea, curve: SizeCurve, scale: float) -> str:
    """Return a dotted line at the highest error in `curve` that the 1-SE rule accepts."""
    best = find_min_error_stage(curve.stages)
    vertices = [
        plot_area.project_point(
            stage.leaves,
            ((best.cv_errors or 0) + get_selection_standard_error(stage, best)) * scale,
        )
        for stage in curve.stages
    ]
    return draw_line(vertices, _HELD_OUT_COLOR, 1.2, "2 3")


def _describe_size_curve(tree: FittedTree, curve: SizeCurve, is_in_sequence: bool) -> Iterator[str]:
    """Yield the caption of the plot of `curve`. `is_in_sequence` says whether `tree` is on it."""
    if len(curve.stages) == 1:
        yield Message("No split lowers the training error, so the sequence is the root alone.")
    else:
        scoring = Message(
            t"The trees of the cost-complexity sequence, scored in up to {CV_FOLD_COUNT} folds."
        )
        if curve.uses_validation_set:
            scoring = Message(
                "The trees of the cost-complexity sequence, scored on the validation rows."
            )
        limit = Message("The dotted line is the least error plus one standard error.")
        if curve.stages[0].gap_se is not None:
            limit = Message(
                "The dotted line is the least error plus the standard error of the gap to it."
            )
        band = Message("The band is ± 1 standard error.")
        ring = Message("The ring is the smallest tree under that line.")
        yield join_messages([scoring, band, limit, ring], Separator.SENTENCE)
    if curve.is_refitted:
        pruner = tree.settings["prune"]
        pruning = _PRUNING_NAMES.get(pruner) or Message(t"{pruner} pruning")
        diamond = Message("The diamond is its training error.")
        if not is_in_sequence:
            diamond = Message(
                "The diamond is its training error; it is not a tree of the sequence."
            )
        yield Message(
            t"The curves come from a further fit, and did not choose this tree ("
            t"{tree.settings['criterion']}, {pruning}). {diamond}"
        )
    if "class_weight" in tree.settings:
        yield Message("Each row counts as its class weight.")
