"""A seed must give the same tables on every Python, as the keys that teachers keep depend on them.

Python guarantees only the sequence of `random()`, and not that of `choice`, `sample` or `shuffle`.
The checksums were recorded with release 4760a49, except that of `ask="pruning"`.
"""

from zlib import crc32

import pytest

import minitree


@pytest.mark.parametrize(
    "criterion, options, expected_checksum",
    [
        ("id3", {}, 0xD91ECAA8),
        ("c45", {"numbers": True}, 0x5052AA01),
        ("ccp", {}, 0xFF2396F7),
        ("c45", {"ask": "pruning"}, 0x3A41F818),
        ("cart", {"regression": True}, 0x6AEDDBCE),
        ("gini", {"source": minitree.read("contact-lenses")}, 0xC6A5B06E),
    ],
)
def test_a_seed_gives_the_recorded_tables(criterion, options, expected_checksum):
    exercises = minitree.exercises(criterion, students=3, seed=7, **options)
    tables = "".join(exercise.csv + (exercise.validation_csv or "") for exercise in exercises)
    assert crc32(tables.encode()) == expected_checksum, tables
