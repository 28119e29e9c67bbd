"""Sample an exercise's table from the teacher's dataset."""

from itertools import chain
from random import Random
from typing import Any

from minitree.data.dataset import Column, EncodedDataset
from minitree.data.number_parsing import is_numeric_text
from minitree.explain.rows import format_data_cell
from minitree.homework.synthetic_tables import TextTable

_MIN_COLUMNS = 2
_MAX_COLUMNS = 4
_OVERSAMPLING_FACTOR = 10  # allows for incomplete rows and rare classes
_BALANCING_PROBABILITY = 0.5
_BALANCED_CLASS_COUNTS = (2, 2, 3)  # sampled uniformly


def sample_table(
    source: EncodedDataset, usable_columns: list[Column], rng: Random, row_count: int
) -> TextTable:
    """Return two to four of `usable_columns`, for at most `row_count` complete rows of `source`."""
    column_count = min(len(usable_columns), rng.randint(_MIN_COLUMNS, _MAX_COLUMNS))
    column_indices = rng.sample(range(len(usable_columns)), column_count)
    columns = [*(usable_columns[index] for index in sorted(column_indices)), source.target]
    rows = rng.sample(source.rows, min(len(source), _OVERSAMPLING_FACTOR * row_count))
    rows = [row for row in rows if all(column.cells[row] is not None for column in columns)]
    if not source.target.attribute.numeric and rng.random() < _BALANCING_PROBABILITY:
        rows = _interleave_classes(rows, source.target.cells, rng)
    rows = rng.sample(rows[:row_count], min(row_count, len(rows)))
    header = [column.attribute.name for column in columns]
    return [header, *([format_data_cell(column, row) for column in columns] for row in rows)]


def get_read_options(source: EncodedDataset | None, header: list[str]) -> dict[str, Any]:
    """Return the options of `read` that restore the types of the columns of `source` in `header`.

    A CSV file records neither the order of categories nor that numerals are categories.
    """
    if not source:
        return {}
    attributes = [attribute for attribute in source.attributes if attribute.name in header]
    ordered = {
        attribute.name: list(map(str, attribute.values))
        for attribute in attributes
        if attribute.ordered
    }
    categorical = [
        attribute.name
        for attribute in attributes
        if not attribute.ordered and any(is_numeric_text(str(value)) for value in attribute.values)
    ]
    options = {"ordered": ordered, "categorical": categorical}
    return {name: value for name, value in options.items() if value}


def _interleave_classes(rows: list[int], classes: list[int], rng: Random) -> list[int]:
    """Reorder `rows` so that two or three classes alternate at the start.

    An imbalanced sample rarely has a split.
    """
    class_indices = list(dict.fromkeys(classes[row] for row in rows))
    class_indices = class_indices[: rng.choice(_BALANCED_CLASS_COUNTS)]
    rows_by_class = [[row for row in rows if classes[row] == index] for index in class_indices]
    interleaved = chain.from_iterable(zip(*rows_by_class))
    return list(dict.fromkeys([*interleaved, *rows]))
