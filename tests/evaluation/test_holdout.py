"""The split of a dataset into training and test rows by `holdout`."""

from collections import Counter

from support import make_random_columns

import minitree


def test_holdout_is_stratified_seeded_and_keeps_duplicates_together():
    data = minitree.read("iris")
    training, test = minitree.holdout(data, 0.3)
    assert Counter(test.target.decode_cells()) == dict.fromkeys(data.classes, 15)
    assert len(training) == 105
    assert test.source.rows == minitree.holdout(data, 0.3)[1].source.rows
    assert test.source.rows != minitree.holdout(data, 0.3, seed=2)[1].source.rows
    doubled = minitree.from_columns(
        {name: cells * 2 for name, cells in make_random_columns(1).items()}
    )
    held_out_indices = minitree.holdout(doubled, 0.3)[1].source.rows
    assert len(held_out_indices) == 36
    assert set(Counter(row % 60 for row in held_out_indices).values()) == {2}
