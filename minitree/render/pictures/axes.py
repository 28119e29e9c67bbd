"""Chart axes: ticks for numbers and dates, and the plot area between two axes."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from math import ceil, floor, log, log10
from typing import NamedTuple

from minitree.data.datetime_parsing import SECONDS_PER_DAY, parse_utc_offset
from minitree.data.notation import PLAIN_NOTATION, Notation
from minitree.document.blocks import translate
from minitree.i18n.message import Message
from minitree.render.pictures.canvas import (
    GRID_COLOR,
    LINE_COLOR,
    MUTED_COLOR,
    Point,
    SvgFragment,
    draw_line,
    draw_rectangle,
    draw_text,
    estimate_text_width,
    translate_svg,
    truncate_label,
)

_EPOCH = date(1970, 1, 1)
_HOUR = 3600
_STEPS_IN_SECONDS = (
    1,
    5,
    15,
    30,
    60,
    300,
    900,
    1800,
    _HOUR,
    3 * _HOUR,
    6 * _HOUR,
    12 * _HOUR,
    SECONDS_PER_DAY,
    2 * SECONDS_PER_DAY,
)
_STEPS_IN_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000)
# Ticks are at times of day, and at days, if the axis spans fewer days than these.
_CLOCK_TICKS_THRESHOLD = 6
_DAY_TICKS_THRESHOLD = 90
_MIN_PLOT_WIDTH = 180  # pixels
_RESERVED_WIDTH = 120  # pixels for the margins and the y axis

type TickLabels = dict[float, str]


class Axis(NamedTuple):
    """A labeled scale that maps values from `low` to `high` onto `length` pixels."""

    title: str
    low: float
    high: float
    tick_labels: TickLabels
    length: float
    is_logarithmic: bool = False

    def compute_offset(self, value: float) -> float:
        """Return the pixel offset of `value` along the axis, clamped to the axis's ends."""
        value = min(max(value, self.low), self.high)
        if self.is_logarithmic:
            return log(value / self.low) / log(self.high / self.low) * self.length
        return (value / 2 - self.low / 2) / (self.high / 2 - self.low / 2) * self.length


class PlotArea(NamedTuple):
    """The rectangle between an x axis and a y axis."""

    x: Axis
    y: Axis

    def project_point(self, x: float, y: float) -> Point:
        """Return the pixel coordinates of the data point `x`, `y`."""
        return self.x.compute_offset(x), self.y.length - self.y.compute_offset(y)

    def draw_axes(self, body: str, show_grid: bool = True) -> SvgFragment:
        """Return the axes, with the SVG elements in `body` drawn between them."""
        width = self.x.length
        height = self.y.length
        grid_lines = []
        decorations = []
        previous_label_end = 0.0
        for index, (value, label) in enumerate(self.x.tick_labels.items()):
            x = self.x.compute_offset(value)
            half_width = estimate_text_width(label, 14) / 2
            grid_lines.append(draw_line([(x, 0), (x, height)], GRID_COLOR))
            decorations.append(draw_line([(x, height), (x, height + 5)], LINE_COLOR))
            if index == 0 or x - half_width > previous_label_end:  # skip overlapping labels
                decorations.append(draw_text(label, x, height + 20, fill=MUTED_COLOR))
                previous_label_end = x + half_width
        for value, label in self.y.tick_labels.items():
            y = height - self.y.compute_offset(value)
            grid_lines.append(draw_line([(0, y), (width, y)], GRID_COLOR))
            decorations.append(draw_line([(-5, y), (0, y)], LINE_COLOR))
            decorations.append(draw_text(label, -9, y + 5, 14, "end", MUTED_COLOR))

        label_widths = [estimate_text_width(label, 14) for label in self.y.tick_labels.values()]
        left_margin = max(label_widths, default=0) + 9
        x_title = truncate_label(translate(self.x.title))
        y_title = truncate_label(translate(self.y.title), 45)
        rotation = ' transform="rotate(-90)"'
        decorations += [
            draw_rectangle(0, 0, width, height, "none", f' stroke="{LINE_COLOR}"'),
            draw_text(x_title, width / 2, height + 42, 16),
            draw_text(y_title, -height / 2, -left_margin - 10, 16, extra_attributes=rotation),
        ]
        if self.y.title:
            left_margin += 24
        background = grid_lines if show_grid else []
        group = translate_svg("\n".join([*background, body, *decorations]), left_margin, 2)
        return SvgFragment(group, left_margin + max(width, previous_label_end), height + 48)


def create_rounded_axis(title: str, low: float, high: float, length: float, unit: str = "") -> Axis:
    """Return an axis that covers `low` to `high`, and starts and ends at a tick."""
    ticks = _compute_ticks(low, high)
    return Axis(title, ticks[0], ticks[-1], format_ticks(ticks, unit), length)


def create_padded_axis(
    title: str, values: Sequence[float], length: float, notation: Notation = PLAIN_NOTATION
) -> Axis:
    """Return an axis that extends slightly beyond `values`, with labels in `notation`."""
    low = min(values)
    high = max(values)
    padding = high / 25 - low / 25
    if not padding:
        padding = 1 if notation.is_temporal else abs(low) / 10 or 1
    low = max(low - padding, min(low, -1e308))  # bounded to avoid overflow
    high = min(high + padding, max(high, 1e308))
    if notation.is_temporal:
        labels = _compute_time_ticks(low, high, notation)
    else:
        ticks = _compute_ticks(low, high, 8)
        if all(value == int(value) for value in values):
            ticks = [tick for tick in ticks if tick % 1 == 0]
        labels = format_ticks(ticks, "%" if notation.unit == "%" else "")
    visible_labels = {tick: label for tick, label in labels.items() if low <= tick <= high}
    return Axis(title, low, high, visible_labels, length)


def format_ticks(ticks: Iterable[float], unit: str = "") -> TickLabels:
    """Return the label of each of `ticks`, with `unit` as a suffix."""
    return {x: f"{x:,.12g}{unit}" if abs(x) >= 1e4 else f"{x:.12g}{unit}" for x in ticks}


def constrain_plot_size(max_width: float, width: int, height: int) -> tuple[float, float]:
    """Return a plot area's `width` and `height`, reduced so that the figure fits `max_width`."""
    constrained_width = max(_MIN_PLOT_WIDTH, min(width, max_width - _RESERVED_WIDTH))
    return constrained_width, min(height, 0.8 * constrained_width)


def _compute_ticks(low: float, high: float, max_intervals: int = 6) -> list[float]:
    """Return evenly spaced round numbers that cover `low` to `high`.

    >>> _compute_ticks(0.72, 0.96)
    [0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
    """
    min_step = (high / max_intervals - low / max_intervals) or abs(low) / 60 or 1 / 60
    exponent = floor(log10(min_step))
    round_steps = (factor * 10.0**exponent for factor in (1, 2, 5, 10))
    step = next(step for step in round_steps if step >= min_step * 0.999)
    first = floor(low / step + 1e-9)
    last = max(first + 1, ceil(high / step - 1e-9))
    return [round(k * step, -exponent) for k in range(first, last + 1)]


def _compute_time_ticks(low: float, high: float, notation: Notation) -> TickLabels:
    """Return ticks from `low` to `high` at round times, days, months or years."""
    units_per_day = 1 if notation.kind == "date" else SECONDS_PER_DAY
    first_day = low / units_per_day
    last_day = high / units_per_day
    if units_per_day == SECONDS_PER_DAY and last_day - first_day < _CLOCK_TICKS_THRESHOLD:
        return _compute_clock_ticks(low, high, notation)
    if notation.kind in ("clock", "duration"):
        return {
            days * SECONDS_PER_DAY: translate(Message(t"{days:g} days"))
            for days in _compute_ticks(first_day, last_day)
        }
    first_day = max(first_day, (date.min - _EPOCH).days)
    last_day = min(last_day, (date.max - _EPOCH).days)
    day_count = last_day - first_day
    start = _EPOCH + timedelta(first_day)
    end = _EPOCH + timedelta(last_day)
    if day_count < _DAY_TICKS_THRESHOLD:
        day_offsets = range(0, (end - start).days + 1, ceil(day_count / 5))
        dates = [start + timedelta(days) for days in day_offsets]
        label_length = len("YYYY-MM-DD")
    else:
        step = next(step for step in _STEPS_IN_MONTHS if step >= day_count / 30.5 / 7)
        months = range(12 * start.year, 12 * end.year + 12)
        dates = [date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0]
        label_length = len("YYYY-MM" if step < 12 else "YYYY")
    return {(tick - _EPOCH).days * units_per_day: str(tick)[:label_length] for tick in dates}


def _compute_clock_ticks(low: float, high: float, notation: Notation) -> TickLabels:
    """Return ticks from `low` to `high` seconds, at round times in the zone of `notation`."""
    resolution = 60 if notation.kind == "clock" else 0
    min_step = max((high - low) / 4, resolution)
    step = next(step for step in _STEPS_IN_SECONDS if step >= min_step)
    zone_seconds = parse_utc_offset(notation.zone)
    multiples = range(ceil((low + zone_seconds) / step), floor((high + zone_seconds) / step) + 1)
    ticks = (k * step - zone_seconds for k in multiples)
    return {tick: notation.format_threshold(tick) for tick in ticks}
