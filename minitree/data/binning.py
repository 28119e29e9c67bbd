"""Equal-width bins, which turn a numeric column into a categorical one."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import pairwise

from minitree.data.attribute import Attribute
from minitree.data.dataset import Column, EncodedDataset, find_column
from minitree.data.datetime_parsing import parse_datetime, parse_duration
from minitree.errors import MinitreeError, Parameter
from minitree.limits import check_size_limit

EDGE_RESOLUTION = {"date": 1, "clock": 60}  # by notation kind: one day, and one minute
MIN_LABEL_DIGITS = 4  # significant digits of an edge in a bin's label
MAX_LABEL_DIGITS = 17  # enough to represent any float exactly


def discretize_columns(data: EncodedDataset, bins: Mapping[str, int]) -> EncodedDataset:
    """Return `data` with the columns in `bins` discretized. `bins` has each one's bin count.

    The target may be one of these columns.
    """
    columns = {column.attribute.name: column for column in (*data.columns, data.target)}
    for requested_name, bin_count in bins.items():
        name = data.header[find_column(requested_name, data.header)]
        if name not in columns:
            raise MinitreeError(
                t"{Parameter('bins')}: column {name!r} was left out; "
                t"{Parameter('keep', name, '--keep')} brings it back"
            )
        if not hasattr(bin_count, "__index__") or bin_count < 2:
            raise MinitreeError(
                t"{Parameter('bins')}: {name!r} needs 2 bins or more, not {bin_count!r}"
            )
        location = Parameter("bins", {name: bin_count}, f"--bins {name}")
        check_size_limit("bins", bin_count, location, "ask for fewer")
        columns[name] = discretize_column(columns[name], int(bin_count))
    *attribute_columns, target = columns.values()
    kind = data.target_kind if target is data.target else "classes"
    return data.replace(columns=attribute_columns, target=target, target_kind=kind)


def convert_to_numeric(column: Column) -> Column:
    """Return `column` as a numeric column, by parsing its category labels if it has any."""
    original = column.attribute
    if original.numeric:
        return column
    attribute = Attribute(original.name, None, original.missing_markers, notation=original.notation)
    try:
        values = {
            index: attribute.parse_number(label) for index, label in enumerate(original.values)
        }
    except MinitreeError as error:
        if all(parse_datetime(label) or parse_duration(label) for label in original.values):
            raise MinitreeError(
                f"{original.name!r} is not numeric here, as a target cannot be a date or a "
                "duration; write it as a number of days or seconds"
            ) from None
        raise MinitreeError(t"not numeric, as bins and regression need: {error}") from None
    return Column(attribute, list(map(values.get, column.cells)))


def discretize_column(column: Column, bin_count: int) -> Column:
    """Return `column` discretized into at most `bin_count` bins of equal width.

    Each bin includes its upper edge. Like any category, a bin without rows is not a value.
    """
    original, cells = convert_to_numeric(column)
    values = sorted(set(cells) - {None})
    low = values[0] if values else 0.0
    high = values[-1] if values else 0.0
    width = high / bin_count - low / bin_count
    # Rounding to 15 digits turns an edge of 0.29999999999999993 into 0.3.
    edges = {float(f"{low + width * i:.15g}") for i in range(1, bin_count)}
    if resolution := EDGE_RESOLUTION.get(original.notation.kind):
        edges = {edge - edge % resolution for edge in edges}
    inner_edges = sorted(edge for edge in edges if low <= edge < high)
    all_edges = [low, *inner_edges, high]
    if original.notation.is_temporal:
        labels = [
            f"{start}..{end}" for start, end in pairwise(map(original.format_threshold, all_edges))
        ]
    else:
        labels = _format_bin_labels(all_edges, values)

    label_by_value = {value: labels[bisect_left(inner_edges, value)] for value in values}
    used_labels = list(dict.fromkeys(label_by_value.values()))
    index_by_label = {label: index for index, label in enumerate(used_labels)}
    attribute = Attribute(
        original.name,
        used_labels,
        original.missing_markers,
        bins=labels,
        edges=inner_edges,
        ordered=True,
        notation=original.notation,
    )
    indices = [None if cell is None else index_by_label[label_by_value[cell]] for cell in cells]
    return Column(attribute, indices)


def _format_bin_labels(edges: list[float], values: list[float]) -> list[str]:
    """Return `low..high` for each bin in `edges`, with enough digits to classify all `values`."""
    for digit_count in range(MIN_LABEL_DIGITS, MAX_LABEL_DIGITS + 1):
        rounded_edges = [
            float(f"{edge:.{max(digit_count, len(str(int(edge))))}g}") for edge in edges
        ]
        preserves_bins = all(
            bisect_right(values, edge) == bisect_right(values, rounded_edge)
            for edge, rounded_edge in zip(edges, rounded_edges)
        )
        if preserves_bins and len(set(rounded_edges)) == len(set(edges)):
            break
    printed_edges = [int(edge) if edge == int(edge) else edge for edge in rounded_edges]
    return [f"{low!r}..{high!r}" for low, high in pairwise(printed_edges)]
