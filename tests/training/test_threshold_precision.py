"""Thresholds between nearly equal floating-point values."""

import math
import re

import pytest
from support import read_text

import minitree


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@pytest.mark.parametrize(
    "low, high",
    [(0, 1e-7), (16777216, 16777217), (1, math.nextafter(1, 2)), (0, 5e-324), (-1.7e308, 1.7e308)],
)
def test_close_values_are_split(criterion, low, high):
    tree = minitree.fit(read_text("x,y\n" + f"{low!r},a\n{high!r},b\n" * 10), criterion)
    assert [tree.predict({"x": x}) for x in (low, high)] == ["a", "b"]


@pytest.mark.parametrize("output_format", ["text", "rules", "dot", "svg"])
@pytest.mark.parametrize("criterion", ["c45", "id3"])
def test_a_printed_threshold_separates_the_same_rows(output_format, criterion):
    values = [1e-6 * (1 + i * 1e-9) for i in range(12)]
    tree = minitree.fit(minitree.from_columns({"x": values, "y": ["a"] * 5 + ["b"] * 7}), criterion)
    printed = float(re.search(r"≤ ([\d.e-]+)", tree.export(output_format))[1])
    assert sum(x <= printed for x in values) == 5
