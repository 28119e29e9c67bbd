"""The colors, markers and legends that represent classes and means in every plot."""

from collections.abc import Sequence

from minitree.core.node import Node, iter_preorder
from minitree.document.blocks import translate
from minitree.explain.labels import format_target_mean
from minitree.i18n.message import Message
from minitree.render.outline import NodeBox
from minitree.render.pictures.canvas import (
    TEXT_COLOR,
    WHITE,
    Point,
    SvgFragment,
    draw_legend,
    draw_rectangle,
    draw_text,
    estimate_text_width,
    truncate_label,
)
from minitree.training.model import Model

# Okabe and Ito's palette, which color-blind readers can distinguish.
_PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
# The blend color and its fraction for each cycle through the palette.
_PALETTE_VARIANTS = (("#000000", 0), ("#000000", 0.45), (WHITE, 0.55))
MAX_COLORED_CLASSES = len(_PALETTE_VARIANTS) * len(_PALETTE)
GRAY = "#999999"
# Luminance decreases monotonically, so that the ramp is readable in grayscale.
RAMP = ("#fdf0a6", "#a5d98f", "#3fb0b5", "#2a6db0", "#3b2a85")
_RAMP_STEPS = 32
# Shapes distinguish classes without relying on color. Each path starts at the marker's center.
_MARKER_PATHS = (
    "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0",
    "m0-{r}l{r} {d}h-{d}z",
    "m-{s}-{s}h{t}v{t}h-{t}z",
    "m0-{r}l{r} {r}-{r} {r}-{r}-{r}z",
    "m0 {r}l{r}-{d}h-{d}z",
)


class ColorScale:
    """A model's color scale, with one color for each class."""

    WHITE_FRACTION = 0.8  # of a background color

    def __init__(self, model: Model) -> None:
        self.model = model

    def get_value_color(self, value: float) -> str:
        """Return the color of the encoded target `value`."""
        return get_palette_color(int(value)) if value >= 0 else GRAY

    def get_shape_index(self, value: float) -> int:
        """Return the index of the marker shape for the encoded target `value`."""
        return min(int(value), MAX_COLORED_CLASSES)

    def get_background_color(self, node: Node) -> str:
        """Return the color of the prediction of `node`, lightened so that text on it is legible."""
        return blend_colors(self.get_value_color(node.prediction), WHITE, self.WHITE_FRACTION)

    def get_box_color(self, box: NodeBox) -> str:
        """Return the fill color of `box`, which is white unless `box` is a leaf."""
        return self.get_background_color(box.node) if box.kind == "leaf" else WHITE

    def get_bar_segments(self, node: Node) -> list[tuple[str, float]]:
        """Return the color and the fraction of each segment of the distribution bar of `node`."""
        return [(get_palette_color(j), node.counts[j] / node.size) for j in sorted(node.counts)]

    def draw_legend(self, max_width: float, for_points: bool = False) -> SvgFragment:
        """Return the legend for a tree's boxes, or for a scatter plot if `for_points` is true."""
        names = [*map(str, self.model.classes[:MAX_COLORED_CLASSES])]
        if len(self.model.classes) > MAX_COLORED_CLASSES:
            names.append(Message("others"))
        swatches = [
            draw_markers([(7, 0)], j, get_palette_color(j), radius=6)
            if for_points
            else draw_rectangle(0, -7, 14, 14, get_palette_color(j), ' rx="2"')
            for j in range(len(names))
        ]
        return draw_legend(zip(swatches, names), max_width, title=self.model.target.name)

    def describe_legend(self) -> str:
        """Return the text that replaces the legend in a format that cannot draw one."""
        return ""


class _RegressionColorScale(ColorScale):
    """A continuous color scale from a regression model's lowest mean to its highest."""

    WHITE_FRACTION = 0.55

    def __init__(self, model: Model, extra_nodes: Sequence[Node] = ()) -> None:
        super().__init__(model)
        means = [node.prediction for node, _ in iter_preorder(model.root)]
        means += [node.prediction for node in extra_nodes]
        self.low = min(means)
        self.high = max(means)
        self.low_label = format_target_mean(model, self.low)
        self.high_label = format_target_mean(model, self.high)

    def get_value_color(self, value: float) -> str:
        half_range = self.high / 2 - self.low / 2  # halved to avoid overflow
        if not half_range:
            return _interpolate_ramp(0.5)
        fraction = (value / 2 - self.low / 2) / half_range
        return _interpolate_ramp(round(fraction * _RAMP_STEPS) / _RAMP_STEPS)

    def get_shape_index(self, value: float) -> int:
        return 0

    def get_bar_segments(self, node: Node) -> list[tuple[str, float]]:
        return [(self.get_value_color(node.prediction), 1.0)]

    def draw_legend(self, max_width: float, for_points: bool = False) -> SvgFragment:
        name = truncate_label(self.model.target.name, 30)
        title: str = translate(Message(t"mean {name}:"))
        low_label = self.low_label
        high_label = self.high_label
        if for_points:  # a row's target may be outside the range of the means
            title = f"{translate(name)}:"
            low_label = f"≤ {low_label}"
            high_label = f"≥ {high_label}"
        ramp_x = estimate_text_width(f"{title}  {low_label}", 14) + 6
        body = draw_text(title, 0, 13, anchor="start")
        body += draw_text(low_label, ramp_x - 6, 13, anchor="end")
        for step in range(_RAMP_STEPS):
            fraction = step / (_RAMP_STEPS - 1) if self.low < self.high else 0.5
            body += draw_rectangle(ramp_x + 4 * step, 1, 5, 14, _interpolate_ramp(fraction))
        body += draw_text(high_label, ramp_x + 135, 13, anchor="start")
        return SvgFragment(body, ramp_x + 135 + estimate_text_width(high_label, 14), 17)

    def describe_legend(self) -> str:
        name = truncate_label(self.model.target.name)
        text = Message(t"Mean {name}: from {self.low_label} (yellow) to {self.high_label} (violet)")
        return text if self.low < self.high else ""


def create_color_scale(model: Model, extra_nodes: Sequence[Node] = ()) -> ColorScale:
    """Return a scale that covers the predictions of the nodes of `model` and of `extra_nodes`."""
    if model.target.numeric:
        return _RegressionColorScale(model, extra_nodes)
    return ColorScale(model)


def get_palette_color(index: int) -> str:
    """Return the color at `index`: seven hues, then darker, then lighter, and gray after those."""
    if index >= MAX_COLORED_CLASSES:
        return GRAY
    variant_index, hue_index = divmod(index, len(_PALETTE))
    return blend_colors(_PALETTE[hue_index], *_PALETTE_VARIANTS[variant_index])


def blend_colors(base: str, other: str, fraction: float) -> str:
    """Return the hex color that is `fraction` of the way from `base` to `other`."""
    channels = zip(bytes.fromhex(base[1:]), bytes.fromhex(other[1:]))
    return "#" + bytes(round(a + (b - a) * fraction) for a, b in channels).hex()


def draw_markers(
    points: Sequence[Point], shape_index: int, fill: str, is_hollow: bool = False, radius: int = 5
) -> str:
    """Return one `<path>` element with a marker at each of `points`."""
    half_side = radius - 0.5
    template = _MARKER_PATHS[shape_index % len(_MARKER_PATHS)]
    shape = template.format(r=radius, d=2 * radius, s=half_side, t=2 * half_side)
    path = "".join(dict.fromkeys(f"M{x:.1f} {y:.1f}{shape}" for x, y in points))
    if is_hollow:
        stroke = blend_colors(fill, TEXT_COLOR, 0.15)
        return f'<path d="{path}" fill="none" stroke="{stroke}" stroke-width="1.4"/>'
    stroke = blend_colors(fill, TEXT_COLOR, 0.55)
    return f'<path d="{path}" fill="{fill}" stroke="{stroke}" stroke-width="0.7"/>'


def _interpolate_ramp(fraction: float) -> str:
    """Return the color of `RAMP` at `fraction`, which is clamped to [0, 1]."""
    position = min(max(fraction, 0), 1) * (len(RAMP) - 1)
    index = min(int(position), len(RAMP) - 2)
    return blend_colors(RAMP[index], RAMP[index + 1], position - index)
