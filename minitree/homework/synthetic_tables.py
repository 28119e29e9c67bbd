"""Generate synthetic tables. The themes, their rules and their rows are all invented.

Each column's values are ordered from least to most favorable. A class label is monotonic in that
order, so that a table is plausible to its reader.
"""

from itertools import product
from random import Random
from typing import NamedTuple

from minitree.document.blocks import translate
from minitree.i18n.message import Message

type TextTable = list[list[str]]  # a header, and then the rows
type _Condition = tuple[int, int]  # a column index, and the minimum rank of its value

MAX_EXERCISE_ROWS = 30
_CONDITION_COUNT = 3
_CONDITION_WEIGHTS = ((1, 1, 0), (1, 1, 1), (2, 1, 1))
_MAX_TARGET_NOISE = 3
_POSITIVE_LABEL: str = Message("yes")
_NEGATIVE_LABEL: str = Message("no")


class Theme(NamedTuple):
    """The subject, columns and targets of a synthetic table."""

    row_description: str
    columns: tuple[str, ...]  # each is a name followed by the values, separated by spaces
    numeric_column: str  # can replace the first of `columns`
    class_target: str
    numeric_target: tuple[str, int]  # the name and the minimum value


THEMES = (
    Theme(
        Message("mornings on which someone did or did not cycle to work"),
        (
            Message("air cold cool mild"),
            Message("sky rainy cloudy clear"),
            Message("wind strong light"),
            Message("bag heavy small"),
        ),
        Message("degrees 2 6 10 14 18"),
        Message("cycles"),
        (Message("cyclists"), 20),
    ),
    Theme(
        Message("seed trays in a greenhouse"),
        (
            Message("light dim medium bright"),
            Message("soil clay sand loam"),
            Message("water rare daily"),
            Message("seed old fresh"),
        ),
        Message("sun_hours 2 4 6 8 10"),
        Message("sprouts"),
        (Message("seedlings"), 5),
    ),
    Theme(
        Message("flats that were offered for rent"),
        (
            Message("size small medium large"),
            Message("state worn fair new"),
            Message("station far near"),
            Message("street noisy quiet"),
        ),
        Message("area 30 40 50 60 70"),
        Message("taken"),
        (Message("enquiries"), 3),
    ),
    Theme(
        Message("students before a test"),
        (
            Message("revision little some much"),
            Message("lectures few most all"),
            Message("sleep short enough"),
            Message("homework skipped done"),
        ),
        Message("hours 1 3 5 7 9"),
        Message("passes"),
        (Message("points"), 40),
    ),
    Theme(
        Message("used phones in an online shop"),
        (
            Message("battery weak fair strong"),
            Message("screen cracked scratched perfect"),
            Message("model old recent"),
            Message("charger lost included"),
        ),
        Message("battery_hours 4 8 12 16 20"),
        Message("sold"),
        (Message("price"), 50),
    ),
    Theme(
        Message("days at a food stall"),
        (
            Message("crowd thin normal dense"),
            Message("site suburb park centre"),
            Message("day weekday weekend"),
            Message("weather wet dry"),
        ),
        Message("passers_by 100 200 300 400 500"),
        Message("sells_out"),
        (Message("meals"), 30),
    ),
)


def generate_table(
    theme: Theme,
    rng: Random,
    row_count: int,
    *,
    has_numeric_column: bool,
    is_regression: bool,
    is_noisy: bool,
) -> TextTable:
    """Return `row_count` distinct rows of `theme`, whose target follows a random rule.

    If `is_noisy`, a small random integer is added to each numeric target.
    """
    definitions = theme.columns
    if has_numeric_column:
        definitions = (theme.numeric_column, *definitions[1:])
    columns = {name: values for name, *values in map(str.split, map(translate, definitions))}
    names = list(columns)
    values = list(columns.values())
    all_rows = list(product(*(range(len(column_values)) for column_values in values)))
    rows = rng.sample(all_rows, row_count)  # each holds the ranks of its values
    conditions = [
        (index, rng.randrange(1, len(values[index])))
        for index in rng.sample(range(len(values)), _CONDITION_COUNT)
    ]
    if is_regression:
        target_name, minimum = theme.numeric_target
        targets = _generate_numeric_targets(rows, conditions, minimum, rng, is_noisy)
    else:
        target_name = theme.class_target
        targets = _generate_class_labels(rows, conditions, rng)
    column_order = rng.sample(range(len(values)), len(values))
    table = [[*(names[index] for index in column_order), translate(target_name)]]
    for row, target in zip(rows, targets):
        table.append([*(values[index][row[index]] for index in column_order), target])
    return table


def add_label_noise(cells: TextTable, rng: Random, probability: float) -> TextTable:
    """Return `cells` with each class label flipped with `probability`, so that a tree overfits."""
    positive, negative = map(translate, (_POSITIVE_LABEL, _NEGATIVE_LABEL))
    opposite = {positive: negative, negative: positive}
    return [
        [*row, opposite.get(label, label) if rng.random() < probability else label]
        for *row, label in cells
    ]


def _generate_class_labels(
    rows: list[tuple[int, ...]], conditions: list[_Condition], rng: Random
) -> list[str]:
    """Label each of `rows` by whether its satisfied `conditions` reach a random total weight."""
    weights = rng.choice(_CONDITION_WEIGHTS)
    threshold = rng.randint(1, sum(weights))
    labels = []
    for row in rows:
        total = sum(
            weight
            for weight, (index, min_rank) in zip(weights, conditions)
            if row[index] >= min_rank
        )
        labels.append(translate(_POSITIVE_LABEL if total >= threshold else _NEGATIVE_LABEL))
    return labels


def _generate_numeric_targets(
    rows: list[tuple[int, ...]],
    conditions: list[_Condition],
    minimum: int,
    rng: Random,
    is_noisy: bool,
) -> list[str]:
    """Return a target for each of `rows`: `minimum` plus the effects of two of `conditions`."""
    (first_index, first_min_rank), (second_index, second_min_rank), _ = conditions
    effect_difference = rng.randint(8, 20)
    second_effect = rng.randint(4, 12)
    first_effect = second_effect + effect_difference
    # The second condition applies only where the first has this outcome.
    required_outcome = rng.random() < 0.5
    targets = []
    for row in rows:
        target = minimum
        meets_first = row[first_index] >= first_min_rank
        if meets_first:
            target += first_effect
        if meets_first == required_outcome and row[second_index] >= second_min_rank:
            target += second_effect
        if is_noisy:
            target += rng.randint(0, _MAX_TARGET_NOISE)
        targets.append(str(target))
    return targets
