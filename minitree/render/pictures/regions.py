"""Plots of a model's decision regions, or of a regression model's step function."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby, islice, pairwise, product
from math import inf, nextafter, sqrt
from random import Random
from statistics import median_low
from typing import NamedTuple

from minitree.core.node import ClassNode, Node, argmax_class
from minitree.core.regression_engine import MeanNode
from minitree.data.attribute import Value
from minitree.data.dataset import EncodedDataset, find_column
from minitree.errors import ByInterface, MinitreeError, Parameter, format_list
from minitree.explain.labels import format_attribute_value, format_node_prediction, format_quantity
from minitree.i18n.message import Message
from minitree.render.pictures.axes import Axis, PlotArea, constrain_plot_size, create_padded_axis
from minitree.render.pictures.canvas import (
    MUTED_COLOR,
    WHITE,
    Picture,
    Point,
    draw_caption,
    draw_legend,
    draw_line,
    draw_rectangle,
    draw_text,
    draw_tooltip,
    estimate_text_width,
    stack_fragments,
    truncate_label,
)
from minitree.render.pictures.colors import (
    MAX_COLORED_CLASSES,
    ColorScale,
    create_color_scale,
    draw_markers,
    get_palette_color,
)
from minitree.render.report import MODEL_KIND_LABELS
from minitree.splitters.sides import get_branch_intervals
from minitree.training.model import Model
from minitree.training.tree import FittedTree

_PLOT_WIDTH = 600
_PLOT_HEIGHT = 400
_MAX_POINTS = 2000
_MAX_OUTLINED_REGIONS = 300  # more regions are drawn without borders and tooltips
_LOW_CARDINALITY_THRESHOLD = 8  # distinct values
_MIN_CELL_PIXELS = {1: 1, 2: 8}  # of an ensemble's grid, by the number of axes
_POINT_COLOR = get_palette_color(0)
_STEP_COLOR = get_palette_color(5)

type _Interval = tuple[float, float]  # (low, high]


class Region(NamedTuple):
    """An axis-aligned region, and the node that makes the prediction in it."""

    node: Node
    bounds: tuple[_Interval, ...]  # one interval for each axis


class _MarkerStyle(NamedTuple):
    """The arguments of `draw_markers` that determine a marker's appearance."""

    shape_index: int
    fill: str
    is_hollow: bool
    radius: int


class DecisionSurface:
    """A tree's predictions over one or two numeric columns, with the other columns fixed."""

    plot_size: tuple[float, float] = (_PLOT_WIDTH, _PLOT_HEIGHT)

    def __init__(self, model: Model, data: EncodedDataset, axis_names: Sequence[str] = ()) -> None:
        self.model = model
        self.data = data
        self.row_indices = data.get_nonzero_weight_rows()
        self.axes = _resolve_axes(model, axis_names) if axis_names else self._select_default_axes()
        self.column_values = {
            i: self._encode_column(i) for i in {*self.axes, *model.tested_columns}
        }
        self.targets = model.target.encode_cells(data.target.decode_cells())
        self.fixed_values = {
            i: self._compute_fixed_value(i) for i in model.tested_columns if i not in self.axes
        }
        self.complete_rows = [
            row_index
            for row_index in self.row_indices
            if self.targets[row_index] is not None
            and all(self.column_values[i][row_index] is not None for i in self.axes)
        ]
        if not self.complete_rows:
            columns = " and ".join(model.attributes[i].name for i in self.axes)
            raise MinitreeError(
                t"no row has a value for {columns}; choose others with {Parameter('axes')}"
            )

    def iter_regions(self) -> Iterator[Region]:
        """Yield the regions into which the model partitions the axes."""
        stack = [Region(self.model.root, ((-inf, inf),) * len(self.axes))]
        while stack:
            region = stack.pop()
            node, bounds = region
            split = node.split
            if not split:
                yield region
            elif split.column in self.axes:
                axis_index = self.axes.index(split.column)
                low, high = bounds[axis_index]
                for branch_low, branch_high, branch in get_branch_intervals(split):
                    overlap = (max(low, branch_low), min(high, branch_high))
                    if overlap[0] >= overlap[1]:
                        continue
                    child_bounds = (*bounds[:axis_index], overlap, *bounds[axis_index + 1 :])
                    if branch in node.children:
                        stack.append(Region(node.children[branch or 0], child_bounds))
                    else:
                        yield Region(node, child_bounds)
            elif (fixed_branch := split.branch(self.fixed_values[split.column])) in node.children:
                stack.append(Region(node.children[fixed_branch or 0], bounds))
            else:
                yield region

    def find_mismatched_rows(self, row_indices: list[int]) -> set[int]:
        """Return the `row_indices` whose prediction differs from that of their region.

        The two can differ because a region's prediction uses `fixed_values` for the other columns.
        """
        if not self.fixed_values:
            return set()
        columns = {
            i: [values[row_index] for row_index in row_indices]
            for i, values in self.column_values.items()
        }
        by_row = self._predict_columns(columns, len(row_indices))
        by_region = self._predict_columns({i: columns[i] for i in self.axes}, len(row_indices))
        return {row_index for row_index, a, b in zip(row_indices, by_row, by_region) if a != b}

    def _encode_column(self, column_index: int) -> list[Value]:
        """Return the data's values for the model's attribute at `column_index`, encoded by it."""
        attribute = self.model.attributes[column_index]
        names = [data_attribute.name for data_attribute in self.data.attributes]
        column = self.data.columns[find_column(attribute.name, names)]
        return attribute.encode_cells(column.decode_cells())

    def _select_default_axes(self) -> list[int]:
        """Return the indices of the numeric columns whose splits apply to the most rows."""
        usage = dict.fromkeys(_get_numeric_columns(self.model), 0.0)
        for node, split, weight in self.model.iter_splits():
            if split.column in usage:
                usage[split.column] += weight * node.size
        ranked = sorted(usage, key=lambda i: -usage[i])
        if self.model.target.numeric and sum(map(bool, usage.values())) < 2:
            return ranked[:1]
        dispersed = (i for i in ranked if usage[i] and _is_dispersed(self._encode_column(i)))
        preferred = list(islice(dispersed, 2))
        return [*preferred, *(i for i in ranked if i not in preferred)][:2]

    def _compute_fixed_value(self, column_index: int) -> float:
        """Return the median of the column at `column_index`, or its mode if it is categorical."""
        attribute = self.model.attributes[column_index]
        column = self.column_values[column_index]
        values = [value for i in self.row_indices if (value := column[i]) is not None]
        if not values:
            raise MinitreeError(f"column {attribute.name!r} has no value to hold")
        if attribute.numeric:
            return float(median_low(values))
        return int(Counter(sorted(values)).most_common(1)[0][0])

    def _predict_columns(
        self, columns: Mapping[int, Sequence[Value]], row_count: int
    ) -> list[float]:
        """Return encoded predictions, using `fixed_values` for columns absent from `columns`."""
        predictions = [0.0] * row_count
        columns = {i: [value] * row_count for i, value in self.fixed_values.items()} | dict(columns)
        model = self.model
        for prediction, _, row_indices in model.iter_predictions(range(row_count), columns):
            encoded = prediction if model.target.numeric else argmax_class(prediction)
            for row_index in row_indices:
                predictions[row_index] = encoded
        return predictions


class EnsembleSurface(DecisionSurface):
    """An ensemble's predictions, which are constant in each cell of its grid of thresholds."""

    is_approximate = False  # whether a uniform grid replaces thresholds too numerous to draw

    def iter_regions(self) -> Iterator[Region]:
        return iter(self._merged_cells)

    @cached_property
    def _merged_cells(self) -> list[Region]:
        """The grid's cells, merged along the last axis where their predictions are equal."""
        cells = list(product(*map(self._compute_grid_intervals, self.axes)))
        sample_points = {
            column_index: [_get_interior_point(*bounds[axis_index]) for bounds in cells]
            for axis_index, column_index in enumerate(self.axes)
        }
        predicted_cells = zip(self._predict_columns(sample_points, len(cells)), cells)
        regions = []
        for (prediction, _), run in groupby(predicted_cells, lambda pair: (pair[0], pair[1][:-1])):
            run_cells = [bounds for _, bounds in run]
            *other_bounds, (low, _) = run_cells[0]
            _, high = run_cells[-1][-1]
            is_regression = self.model.target.numeric
            node = MeanNode(1, prediction, 0) if is_regression else ClassNode({int(prediction): 1})
            regions.append(Region(node, (*other_bounds, (low, high))))
        return regions

    def _compute_grid_intervals(self, column_index: int) -> list[_Interval]:
        """Return the intervals between the ensemble's thresholds on `column_index`."""
        splits = [split for _, split, _ in self.model.iter_splits() if split.column == column_index]
        thresholds = sorted(
            {high for split in splits for _, high, _ in get_branch_intervals(split)} - {inf}
        )
        max_cells = int(self.plot_size[0] / _MIN_CELL_PIXELS[len(self.axes)])
        if len(thresholds) > max_cells:
            self.is_approximate = True
            fractions = (k / max_cells for k in range(max_cells + 1))
            thresholds = [thresholds[0] * (1 - t) + thresholds[-1] * t for t in fractions]
        return list(pairwise([-inf, *thresholds, inf]))


def plot_regions(
    model: Model,
    data: EncodedDataset,
    axes: Sequence[str] = (),
    max_width: float = inf,
    scale_nodes: Sequence[Node] = (),
) -> Picture:
    """Return a plot of the predictions of `model` over `axes`, with the rows of `data` as points.

    A regression model's color scale also covers the means of `scale_nodes`.
    """
    surface_class = DecisionSurface if isinstance(model, FittedTree) else EnsembleSurface
    surface = surface_class(model, data, axes)
    surface.plot_size = constrain_plot_size(max_width, _PLOT_WIDTH, _PLOT_HEIGHT)
    all_regions = list(surface.iter_regions())
    scale = create_color_scale(model, [*scale_nodes, *(region.node for region in all_regions)])
    plot_area = _create_plot_area(surface)
    row_indices = surface.complete_rows
    if len(row_indices) > _MAX_POINTS:
        row_indices = Random(1).sample(row_indices, _MAX_POINTS)
    mismatched_rows = surface.find_mismatched_rows(row_indices)
    points = _draw_points(surface, plot_area, scale, row_indices, mismatched_rows)

    is_step_plot = model.target.numeric and len(surface.axes) == 1
    if is_step_plot:
        chart = plot_area.draw_axes(points + _draw_step_function(all_regions, plot_area))
        kind = MODEL_KIND_LABELS[model.KIND_NAME]
        legend_entries = [
            (draw_markers([(12, 0)], 0, _POINT_COLOR), Message("rows")),
            (
                draw_line([(0, 0), (24, 0)], _STEP_COLOR, 3),
                Message(t"the {kind}'s answer"),
            ),
        ]
        legend = draw_legend(legend_entries, chart.width, 24)
    else:
        body = _draw_regions(all_regions, plot_area, scale) + points
        if model.target.numeric and isinstance(model, FittedTree):
            body += _draw_mean_labels(all_regions, plot_area, model)
        chart = plot_area.draw_axes(body, show_grid=False)
        legend = scale.draw_legend(chart.width, for_points=True)
    sentences = _describe_plot(surface, len(row_indices), len(mismatched_rows), is_step_plot)
    return stack_fragments(
        _format_plot_title(surface),
        legend,
        chart,
        draw_caption(sentences, chart.width),
    )


def _format_plot_title(surface: DecisionSurface) -> str:
    """Return the title of the plot of `surface`, which names its target and its axes."""
    model = surface.model
    kind = MODEL_KIND_LABELS[model.KIND_NAME]
    names = [model.attributes[i].name for i in surface.axes]
    if len(names) == 1:
        return Message(t"The {kind}'s answers for {model.target.name} over {names[0]}")
    return Message(t"The {kind}'s answers for {model.target.name} over {names[0]} and {names[1]}")


def _get_interior_point(low: float, high: float) -> float:
    """Return a value in the interval (`low`, `high`]: its midpoint, if both ends are finite."""
    if low == -inf:
        return high
    point = nextafter(low, inf) if high == inf else low / 2 + high / 2
    return point if point > low else high


def _is_dispersed(values: Sequence[float | None]) -> bool:
    """Return whether `values` vary enough that their points do not collapse onto a few lines."""
    counts = Counter(values)
    return len(counts) > _LOW_CARDINALITY_THRESHOLD and max(counts.values()) <= len(values) / 2


def _get_numeric_columns(model: Model) -> list[int]:
    """Return the indices of the numeric attributes of `model`, or raise if there are none."""
    if indices := [i for i, attribute in enumerate(model.attributes) if attribute.numeric]:
        return indices
    raise MinitreeError("the regions are drawn over numeric columns, and this tree has none")


def _resolve_axes(model: Model, axis_names: Sequence[str]) -> list[int]:
    """Return the column indices of `axis_names`, which must be one or two numeric attributes."""
    numeric_indices = {model.attributes[i].name: i for i in _get_numeric_columns(model)}
    header = model.header or [attribute.name for attribute in model.attributes]
    names = [header[find_column(name, header)] for name in axis_names]
    if invalid_names := [name for name in names if name not in numeric_indices]:
        raise MinitreeError(
            t"{Parameter('axes')}: {invalid_names[0]!r} is not a numeric attribute; "
            t"choose from {format_list(numeric_indices)}"
        )
    if len(names) > 2 or len(set(names)) < len(names):
        received = ByInterface(f", got {list(axis_names)!r}", "")
        raise MinitreeError(
            t"{Parameter('axes')} takes one column, or two different ones{received}"
        )
    return [numeric_indices[name] for name in names]


def _get_axis_columns(surface: DecisionSurface) -> list[list[Value]]:
    """Return the x and y values of the rows of `surface`. With one axis, y is the target."""
    return [*(surface.column_values[i] for i in surface.axes), surface.targets][:2]


def _create_plot_area(surface: DecisionSurface) -> PlotArea:
    """Return axes that cover the rows of `surface`. With one column, the y axis is the target."""
    model = surface.model
    x, y = [*(model.attributes[i] for i in surface.axes), model.target][:2]
    xs, ys = (
        list({value for i in surface.complete_rows if (value := column[i]) is not None})
        for column in _get_axis_columns(surface)
    )
    width, height = surface.plot_size
    x_axis = create_padded_axis(x.name, xs, width, x.notation)
    if not y.numeric:
        class_count = len(y.values)
        labels = {}
        if class_count <= MAX_COLORED_CLASSES:
            labels = {float(j): truncate_label(label, 20) for j, label in enumerate(y.values)}
        y_axis = Axis(y.name, -0.5, class_count - 0.5, labels, min(height, 70 * class_count))
        return PlotArea(x_axis, y_axis)
    if y is model.target:
        ys += [region.node.prediction for region in surface.iter_regions()]
    return PlotArea(x_axis, create_padded_axis(y.name, ys, height, y.notation))


def _project_region(region: Region, plot_area: PlotArea) -> tuple[float, float, float, float]:
    """Return the left, top, width and height of `region` in pixels."""
    (x_low, x_high), (y_low, y_high) = (*region.bounds, (plot_area.y.low, plot_area.y.high))[:2]
    left, top = plot_area.project_point(x_low, y_high)
    right, bottom = plot_area.project_point(x_high, y_low)
    return left, top, right - left, bottom - top


def _draw_regions(all_regions: list[Region], plot_area: PlotArea, scale: ColorScale) -> str:
    """Return a rectangle for each of `all_regions`, in the color of its prediction."""
    is_outlined = len(all_regions) <= _MAX_OUTLINED_REGIONS and isinstance(scale.model, FittedTree)
    elements = []
    paths_by_color = defaultdict(list)
    for region in all_regions:
        x, y, width, height = _project_region(region, plot_area)
        if not is_outlined:
            # Rounding to pixels bounds the file size by the image size.
            width = round(x + width) - round(x)
            height = round(y + height) - round(y)
        if not width or not height:
            continue
        node = region.node
        fill = scale.get_background_color(node)
        if is_outlined:
            tooltip = draw_tooltip(
                Message(t"Node {node.number}: {format_node_prediction(scale.model, node)}")
            )
            rectangle = draw_rectangle(x, y, width, height, fill, f' stroke="{MUTED_COLOR}"')
            elements.append(f'<g data-node="{node.number}">{tooltip}{rectangle}</g>')
        else:
            paths_by_color[fill].append(f"M{round(x)} {round(y)}h{width}v{height}h-{width}z")
    for fill, paths in paths_by_color.items():
        elements.append(f'<path d="{"".join(paths)}" fill="{fill}"/>')
    return "\n".join(elements)


def _draw_mean_labels(all_regions: list[Region], plot_area: PlotArea, model: Model) -> str:
    """Return a label with the mean of each of `all_regions` that is large enough to hold one."""
    style = f' font-weight="bold" stroke="{WHITE}" stroke-width="3" paint-order="stroke"'
    elements = []
    for region in all_regions:
        x, y, width, height = _project_region(region, plot_area)
        label = format_node_prediction(model, region.node)
        if height > 24 and width > estimate_text_width(label, 14) + 10:
            elements.append(draw_text(label, x + 5, y + 17, 14, "start", extra_attributes=style))
    return f'<g pointer-events="none">{"".join(elements)}</g>'


def _draw_step_function(all_regions: list[Region], plot_area: PlotArea) -> str:
    """Return a line through the means of `all_regions`, which are one-dimensional."""
    steps = sorted(all_regions, key=lambda region: region.bounds)
    vertices = [
        plot_area.project_point(x, node.prediction) for node, (bounds,) in steps for x in bounds
    ]
    if len(steps) <= _PLOT_WIDTH:
        return draw_line(vertices, _STEP_COLOR, 3 if len(steps) < 50 else 1.5)
    # Downsample to the first, lowest, highest and last vertex in each pixel column.
    ys_by_pixel = defaultdict(list)
    for x, y in vertices:
        ys_by_pixel[round(x)].append(y)
    extremes = ((x, y) for x, ys in ys_by_pixel.items() for y in (ys[0], min(ys), max(ys), ys[-1]))
    return draw_line(extremes, _STEP_COLOR)


def _draw_points(
    surface: DecisionSurface,
    plot_area: PlotArea,
    scale: ColorScale,
    row_indices: list[int],
    mismatched_rows: set[int],
) -> str:
    """Return markers for `row_indices`, hollow for `mismatched_rows`, as one path per style.

    Smaller markers and rarer styles are drawn last, so that the others do not hide them.
    """
    xs, ys = _get_axis_columns(surface)
    is_step_plot = surface.model.target.numeric and ys is surface.targets
    base_radius = _select_marker_radius(len(row_indices))
    weights = surface.data.weights
    mean_weight = surface.data.size / len(surface.row_indices)
    groups: dict[_MarkerStyle, list[Point]] = defaultdict(list)
    for row_index in row_indices:
        radius = base_radius
        if weights:
            radius = round(base_radius * sqrt(weights[row_index] / mean_weight))
            radius = min(4 * base_radius, max(2, radius))
        target = surface.targets[row_index] or 0
        fill = _POINT_COLOR if is_step_plot else scale.get_value_color(target)
        is_hollow = row_index in mismatched_rows
        style = _MarkerStyle(scale.get_shape_index(target), fill, is_hollow, radius)
        x = xs[row_index]
        y = ys[row_index]
        assert x is not None and y is not None  # rows with a missing value are not plotted
        groups[style].append(plot_area.project_point(x, y))
    styles = sorted(
        groups, key=lambda style: (-style.radius, not style.is_hollow, -len(groups[style]), style)
    )
    paths = "\n".join(draw_markers(groups[style], *style) for style in styles)
    return f'<g pointer-events="none">{paths}</g>'


def _select_marker_radius(point_count: int) -> int:
    """Return the marker radius in pixels, which decreases as `point_count` grows."""
    if point_count <= 200:
        return 5
    return 4 if point_count <= 800 else 3


def _describe_plot(
    surface: DecisionSurface, point_count: int, mismatch_count: int, is_step_plot: bool
) -> Iterator[str]:
    """Yield the caption of the plot of `surface`, which shows `point_count` of its rows."""
    model = surface.model
    kind = MODEL_KIND_LABELS[model.KIND_NAME]
    complete_count = len(surface.complete_rows)
    if not is_step_plot:
        yield Message(
            t"A region has the colour of the {kind}'s answer, and a point that of its own row."
        )
    if isinstance(surface, EnsembleSurface) and surface.is_approximate:
        yield Message(
            "The trees make too many cuts to draw, so the answers are those on an even grid."
        )
    if surface.fixed_values:
        assignments = []
        for column_index, value in surface.fixed_values.items():
            attribute = model.attributes[column_index]
            value_label = truncate_label(format_attribute_value(attribute, value), 25)
            assignments.append(f"{truncate_label(attribute.name, 25)} = {value_label}")
        yield Message(
            t"This is one slice: the {kind} also tests other columns, held here at "
            t"their median or commonest value ({format_list(assignments)})."
        )
    if mismatch_count:
        yield Message(
            t"Hollow points ({mismatch_count:,} of {point_count:,}) get another answer than the "
            t"one drawn, because of their other columns."
        )
    if point_count < complete_count:
        yield Message(t"The points are a random {point_count:,} of {complete_count:,} rows.")
    if incomplete_count := len(surface.row_indices) - complete_count:
        yield Message(
            t"Not drawn: {format_quantity(incomplete_count, 'row')} with no value on an axis."
        )
    if surface.data.weights:
        yield Message("A point's area grows with its row's weight.")
