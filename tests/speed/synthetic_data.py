"""Synthetic tables for the benchmark. A generator's size is proportional to its `scale`."""

import csv
from datetime import date, timedelta
from random import Random


def write_csv(path, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def _generate_noisy_rows(rng, row_count, draw_cells, class_count=2):
    """Yield a header and `row_count` rows of `draw_cells(j)` and class j, with 10% label noise."""
    for index in range(row_count):
        j = rng.randrange(class_count)
        row = draw_cells(j)
        if not index:
            yield [*(f"x{i}" for i in range(len(row))), "y"]
        yield [*row, f"k{rng.randrange(class_count) if rng.random() < 0.1 else j}"]


def _draw_categories(rng, j, column_count, value_count=4):
    """Return `column_count` categorical values, each set by class `j` with probability 0.4."""
    return [
        f"v{(j * (i + 1) + j // value_count) % value_count if rng.random() < 0.4 else rng.randrange(value_count)}"
        for i in range(column_count)
    ]


def generate_census_like(census_rows, scale):
    """Yield a header and random `census_rows`, each with one cell taken from another row."""
    rng = Random(1)
    header, *rows = census_rows
    yield header
    for _ in range(100_000 * scale):
        row = list(rng.choice(rows))
        column_index = rng.randrange(len(header))
        row[column_index] = rng.choice(rows)[column_index]
        yield row


def generate_many_values(scale):
    rng = Random(1)
    return _generate_noisy_rows(
        rng,
        30_000 * scale,
        lambda j: [f"w{rng.randrange(10_500 * scale)}", *_draw_categories(rng, j, 5)],
    )


def generate_many_columns(scale):
    rng = Random(1)
    return _generate_noisy_rows(rng, 2000, lambda j: _draw_categories(rng, j, 200 * scale))


def generate_many_classes(scale):
    rng = Random(1)
    class_count = 50 * scale
    return _generate_noisy_rows(
        rng,
        20_000,
        lambda j: [round(rng.gauss(j, 2), 1), *_draw_categories(rng, j, 5)],
        class_count,
    )


def generate_distinct_floats(scale):
    rng = Random(1)
    return _generate_noisy_rows(
        rng, 20_000 * scale, lambda j: [rng.gauss(2 * j, 1), rng.gauss(j, 1)]
    )


def generate_missing_values(scale):
    rng = Random(1)
    return _generate_noisy_rows(
        rng,
        5000 * scale,
        lambda j: ["" if rng.random() < 0.3 else c for c in _draw_categories(rng, j, 10)],
    )


def generate_thousands_of_classes(scale):
    rng = Random(1)
    class_count = 400 * scale
    return _generate_noisy_rows(
        rng,
        5 * class_count,
        lambda j: [round(rng.gauss(j, 2), 1), *_draw_categories(rng, j, 3)],
        class_count,
    )


def generate_fifty_classes():
    rng = Random(1)
    return _generate_noisy_rows(
        rng, 4000, lambda j: [rng.gauss(j * i % 50, 5) for i in (1, 3, 7, 9)], 50
    )


def generate_thousand_values(scale):
    rng = Random(1)
    return _generate_noisy_rows(
        rng,
        5000 * scale,
        lambda j: [f"w{rng.randrange(600) + 400 * j}", *_draw_categories(rng, j, 3)],
    )


def generate_dates(scale):
    rng = Random(1)
    start = date(2020, 1, 1)
    return _generate_noisy_rows(
        rng, 2000 * scale, lambda j: [start + timedelta(rng.gauss(400 * j, 300)), rng.gauss(j, 1)]
    )


def generate_numeric_target(scale):
    rng = Random(1)
    yield ["a", "b", "c", "d", "y"]
    for _ in range(10_000 * scale):
        a, b, c, d = rng.gauss(0, 1), rng.gauss(0, 1), rng.randrange(4), rng.randrange(4)
        yield [a, b, f"v{c}", f"v{d}", a + b * (c - 1.5) + rng.gauss(0, 1)]


GENERATORS = {
    "a column of 10,000 → 100,000 values": generate_many_values,
    "200 → 2,000 columns": generate_many_columns,
    "50 → 500 classes": generate_many_classes,
    "20,000 → 200,000 distinct floats": generate_distinct_floats,
    "5,000 → 50,000 rows, 30% missing": generate_missing_values,
}
