"""The contingency table: immutability, absent classes and copying."""

import copy
import pickle

import pytest

from minitree import Table


def test_table_is_immutable():
    table = Table([[2, 3], [4, 0]])
    for member in "n", "counts", "anything":
        with pytest.raises(AttributeError):
            setattr(table, member, 1)


def test_absent_classes_are_dropped_with_their_names_and_codes():
    table = Table([[2, 0, 3], [0, 0, 0], [4, 0, 0]], codes=[5, 6, 7], classes="abc", missing=3)
    assert (table.counts, table.classes, table.codes) == (((2, 3), (4, 0)), ("a", "c"), (5, 7))
    assert (table.r, table.m, table.known) == (3, 3, 0.75)
    assert pickle.loads(pickle.dumps(table)) == copy.deepcopy(table) == table


def test_replace_recomputes_the_margins():
    table = Table([[2, 3], [4, 0]], codes=[5, 7], missing=1)
    replaced = copy.replace(table, counts=[[1, 0], [2, 0]])
    assert (replaced.branch_sizes, replaced.class_sizes, replaced.n) == ((1, 2), (3,), 3)
    assert (replaced.codes, replaced.m, replaced.known) == ((5,), 2, 0.75)


def test_replace_with_another_shape_recomputes_the_dimensions():
    replaced = copy.replace(Table([[2, 3], [4, 0]]), counts=[[1, 2, 3]] * 3)
    assert (replaced.r, replaced.m, replaced.classes) == (3, 3, (0, 1, 2))
