"""Class codes, class weights and invariance to row order."""

import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import get_tree_structure, make_columns_strategy, make_random_columns, read_text

import minitree
from minitree import MinitreeError


def fit_class_codes(data, **options):
    """Fit `anova2` to `data` with `options` and return the code of each class label."""
    tree = minitree.fit(data, "anova2", **options)
    return dict(zip(tree.classes, tree.settings["class_codes"]))


def shuffle_rows(columns, seed):
    """Return `columns` with the rows in a random order determined by `seed`."""
    order = random.Random(seed).sample(range(len(columns["y"])), len(columns["y"]))
    return {name: [cells[row_index] for row_index in order] for name, cells in columns.items()}


def get_unordered_splits(tree):
    """Return the rule and size of each node of `tree`, ignoring branch and value order."""

    def tokenize_condition(condition):
        return frozenset(condition.replace("{", "").replace("}", "").replace(",", "").split())

    return {
        (
            tuple(tokenize_condition(ancestor.condition) for ancestor in node.path),
            round(node.size, 6),
        )
        for node in tree.nodes.values()
    }


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@settings(max_examples=30)
@given(columns=make_columns_strategy(), seed=st.integers(0, 99))
def test_splits_are_invariant_to_row_order(criterion, columns, seed):
    """C4.5 is unpruned here, because subtree raising breaks ties by branch order."""
    prune = "none" if criterion == "c45" else None
    first, second = (
        minitree.fit(
            minitree.from_columns(table, categorical=["c0", "c1", "c2"]), criterion, prune=prune
        )
        for table in (columns, shuffle_rows(columns, seed))
    )
    assert get_unordered_splits(first) == get_unordered_splits(second)


def test_car_leaf_count_is_invariant_to_row_order(shared):
    lines = (shared / "data/wild/car.data").read_text().splitlines()
    for seed in range(4):
        text = "\n".join(random.Random(seed).sample(lines, len(lines)))
        assert minitree.fit(read_text(text, header=False), "anova2").size.leaves == 130


def test_class_codes_by_size_appearance_and_labels():
    data = minitree.from_columns({"x": list("abcdef"), "y": [10, 40, 40, 40, 20, 20]}, keep="x")
    assert (
        fit_class_codes(data) == fit_class_codes(data, class_codes="size") == {40: 0, 20: 1, 10: 2}
    )
    assert fit_class_codes(data, class_codes="appearance") == {10: 0, 40: 1, 20: 2}
    assert fit_class_codes(data, class_codes="labels") == {10: 0, 20: 1, 40: 3}
    assert "--class-codes labels" in minitree.fit(data, "anova2").export("text")
    with pytest.raises(MinitreeError, match="'no' is not a number"):
        fit_class_codes(minitree.read("play-tennis"), class_codes="labels")


def test_class_size_ties_are_broken_by_attribute_values():
    columns = {"x": [5, 6, 1, 9, 2, 3], "y": list("aabbcc")}
    for seed in range(5):
        assert fit_class_codes(minitree.from_columns(shuffle_rows(columns, seed))) == {
            "b": 0,
            "c": 1,
            "a": 2,
        }


def test_class_codes_ignore_arff_declaration_order():
    text = "@relation r\n@attribute x numeric\n@attribute y {%s}\n@data\n1,a\n2,b\n3,b\n"
    for declared in "a,b,c", "c,b,a":
        assert fit_class_codes(minitree.read(io.StringIO(text % declared))) == {
            "b": 0,
            "a": 1,
            "c": 2,
        }


def test_bins_and_ordered_classes_keep_their_order():
    data = minitree.from_columns({"x": [1] * 6, "age": [40, 40, 40, 20, 60, 60]})
    assert list(fit_class_codes(data, bins={"age": 3}).values()) == [0, 1, 2]
    assert list(fit_class_codes(data, bins={"age": 3}, class_codes="appearance").values()) == [
        1,
        0,
        2,
    ]
    graded = read_text("x,y\n1,mid\n2,mid\n3,high\n4,low", ordered={"y": ["low", "mid", "high"]})
    assert fit_class_codes(graded) == {"low": 0, "mid": 1, "high": 2}


def test_only_class_weight_ratios_affect_the_tree():
    data = minitree.from_columns(make_random_columns(1, rows=300, classes=2))
    trees = [
        minitree.fit(data, class_weight={"k0": scale, "k1": 9 * scale}) for scale in (0.1, 1, 10)
    ]
    assert str(trees[0]) == str(trees[1]) == str(trees[2])
    assert trees[0].root.size == pytest.approx(300)
    assert trees[0].size.leaves > 5


def test_weight_of_an_absent_class_is_ignored_if_all_classes_have_weights():
    data = minitree.read("play-tennis")
    weights = {"yes": 1, "no": 2}
    assert get_tree_structure(
        minitree.fit(data, class_weight=weights | {"maybe": 3})
    ) == get_tree_structure(minitree.fit(data, class_weight=weights))


def test_row_counts_give_the_same_tree_as_duplicates():
    columns = {"a": list("uvuv"), "n": [1, 1, 2, 2], "k": list("pqpq")}
    duplicated = minitree.from_columns({name: cells * 100 for name, cells in columns.items()})
    tree = minitree.fit(minitree.from_columns(columns, counts=[100] * 4))
    assert get_tree_structure(tree) == get_tree_structure(minitree.fit(duplicated))
    assert tree.size.leaves == 2
