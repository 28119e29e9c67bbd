"""The repeated rows of an oversampled class are held out with their originals."""

from itertools import product
from pathlib import Path
from random import Random

import pytest

import minitree
from minitree.data.duplicates import find_duplicates

OVERSAMPLED = Path(__file__).parent / "files/oversampled.csv"


def make_oversampled_data(class_sizes, value_count, column_count):
    """Return rows with a random class, each class resampled up to the size of the first."""
    random = Random(2)
    rows = []
    for label, size in enumerate(class_sizes):
        originals = [
            [*(f"v{random.randrange(value_count)}" for _ in range(column_count)), f"k{label}"]
            for _ in range(size)
        ]
        rows += originals + random.choices(originals, k=class_sizes[0] - size)
    random.shuffle(rows)
    return minitree.from_rows(rows)


@pytest.mark.parametrize(
    "shape", [((300, 30), 4, 4), ((300, 120), 3, 6), ((400, 8), 2, 9), ((200, 40, 20), 6, 3)]
)
def test_oversampled_noise_scores_near_chance(shape):
    chance = 1 / len(shape[0])
    assert minitree.cross_validate(make_oversampled_data(*shape), "id3").accuracy < chance + 0.12


@pytest.mark.parametrize(("option", "key"), [(("--cv", 10), "cv"), (("--holdout", 0.3), "test")])
def test_cross_validation_and_holdout_follow_the_same_rule(cli, option, key):
    assert cli(OVERSAMPLED, *option, "--format", "json").json[key]["accuracy"] < 0.6
    assert "held out together with their originals: 343." in cli(OVERSAMPLED, *option).out


def test_spread_ignores_duplicates(cli):
    report = cli(OVERSAMPLED, "--cv", 10, "--duplicates", "spread", "--format", "json").json
    assert report["cv"]["accuracy"] > 0.85


def make_parity_table():
    rows = [[*map(str, bits), f"k{sum(bits) % 2}"] for bits in product((0, 1), repeat=6)]
    return minitree.from_rows(Random(1).choices(rows, k=1000), categorical=range(1, 7))


def test_a_frequency_table_of_a_deterministic_class_is_not_oversampled():
    assert find_duplicates(make_parity_table()).copy_count == 0


def test_together_keeps_all_equal_rows_in_one_fold():
    data = make_parity_table()
    assert minitree.cross_validate(data, "id3").accuracy > 0.9
    assert minitree.cross_validate(data, "id3", duplicates="together").accuracy < 0.5


def test_duplicates_option_applies_to_pruning_folds():
    data = minitree.read(OVERSAMPLED)
    default, spread = (minitree.fit(data, "cart", duplicates=mode) for mode in (None, "spread"))
    assert default.size.leaves < 10 < spread.size.leaves
