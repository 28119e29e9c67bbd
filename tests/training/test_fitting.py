"""The options that all criteria share, and the rules of prediction."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import get_row_dicts, get_tree_structure, make_random_columns, make_random_dataset

import minitree
from minitree import MinitreeError
from minitree.core.node import iter_preorder
from minitree.criteria import id3
from minitree.training.presets import PRUNERS

TENNIS = minitree.read("play-tennis")


def accuracy_gain(table):
    return (sum(map(max, table.counts)) - max(table.class_sizes)) / table.n


class Gain:
    def score(self, table):
        return id3.gain(table)


@pytest.mark.parametrize("criterion", [id3.gain, id3, Gain, Gain()])
def test_a_function_module_class_or_object_is_a_criterion(criterion):
    data = make_random_dataset(1, missing=0.1)
    assert get_tree_structure(minitree.fit(data, criterion)) == get_tree_structure(
        minitree.fit(data, "id3")
    )


@pytest.mark.parametrize("result", [None, "high", math.nan])
def test_a_criterion_must_return_a_number(result):
    with pytest.raises(MinitreeError, match="must return a number"):
        minitree.fit(TENNIS, lambda table: result)


@pytest.mark.parametrize("criterion", [*minitree.CRITERIA, accuracy_gain])
@pytest.mark.parametrize("prune", PRUNERS)
@pytest.mark.parametrize("missing", ["fractional", "value"])
def test_every_criterion_with_every_pruning(criterion, prune, missing):
    data = make_random_dataset(2, rows=120, missing=0.15)
    tree = minitree.fit(data, criterion, prune=prune, missing=missing, class_weight="balanced")
    for node, _ in iter_preorder(tree.root):
        if node.split:
            assert sum(child.size for child in node.children.values()) == pytest.approx(node.size)
    assert all(
        sum(tree.predict_proba(row).values()) == pytest.approx(1) for row in get_row_dicts(data)
    )


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
def test_row_counts_are_equivalent_to_duplicate_rows(criterion):
    columns = make_random_columns(3, rows=80)
    counts = [1, 2, 3, 1] * 20
    duplicated_columns = {
        name: [cell for cell, count in zip(cells, counts) for _ in range(count)]
        for name, cells in columns.items()
    }
    weighted = minitree.fit(minitree.from_columns(columns, counts=counts), criterion)
    assert get_tree_structure(weighted) == get_tree_structure(
        minitree.fit(minitree.from_columns(duplicated_columns), criterion)
    )


def test_uniform_weights_summing_to_one_give_the_unweighted_tree():
    columns = make_random_columns(4, rows=64)
    weighted_data = minitree.from_columns(columns, weights=[1 / 64] * 64)
    assert get_tree_structure(minitree.fit(weighted_data)) == get_tree_structure(
        minitree.fit(minitree.from_columns(columns))
    )


def test_balanced_class_weights_equalize_class_totals():
    assert minitree.fit(TENNIS, class_weight="balanced").root.counts == pytest.approx({0: 7, 1: 7})


def test_missing_value_is_distributed_over_all_branches():
    tree = minitree.fit(TENNIS, "id3")
    probabilities = tree.predict_proba({"outlook": None, "humidity": "high", "wind": "weak"})
    assert probabilities == pytest.approx({"no": 5 / 14, "yes": 9 / 14})
    assert tree.predict_proba({"outlook": "sunny", "humidity": "?"}) == pytest.approx(
        {"no": 0.6, "yes": 0.4}
    )


@pytest.mark.parametrize("cells", [["a", "b", None], [1.0, 2.0, None], [1.0, 1.0, None]])
def test_missing_as_a_value_gets_its_own_branch(cells):
    data = minitree.from_columns({"x": cells * 4, "y": ["p", "p", "q"] * 4})
    assert minitree.fit(data, "id3", missing="value").predict({"x": None}) == "q"
    assert minitree.fit(data, "id3").predict({"x": None}) == "p"


def test_laplace_smoothing():
    tree = minitree.fit(TENNIS, "id3", smoothing=True)
    assert tree.predict_proba({"outlook": "overcast"}) == {"no": 1 / 6, "yes": 5 / 6}


def test_predict_rejects_a_row_without_a_tested_column():
    with pytest.raises(MinitreeError, match="no 'outlook'"):
        minitree.fit(TENNIS).predict({"outlok": "sunny"})


@given(st.integers(0, 999), st.integers(1, 12))
def test_every_split_has_two_branches_of_at_least_min_leaf(seed, min_leaf):
    for node, _ in iter_preorder(
        minitree.fit(make_random_dataset(seed), "gini", min_leaf=min_leaf).root
    ):
        assert (
            not node.split or sum(child.size >= min_leaf for child in node.children.values()) >= 2
        )


def test_ties_go_to_the_earlier_column_the_lower_threshold_and_the_earlier_class():
    data = minitree.from_columns({"a": [1, 2, 3, 4], "b": [1, 2, 3, 4], "y": list("qppq")})
    for criterion in "id3", "gini", "anova1", id3.gain:
        split = minitree.fit(data, criterion).root.split
        assert (split.column, split.threshold) == (0, 1.5)
    assert minitree.fit(data, max_depth=0).predict({}) == "q"


def test_split_score_must_strictly_exceed_alpha():
    assert minitree.fit(TENNIS, "anova2", alpha=0.75).size.nodes == 1
    assert minitree.fit(TENNIS, "anova2", alpha=0.7499).size.nodes > 1


def test_bins_include_their_upper_edge():
    data = minitree.from_columns({"x": [0, 0.1, 0.2, 0.3, 0.4, 0.9], "y": list("aaaabc")})
    tree = minitree.fit(data, "id3", bins={"x": 3})
    assert tree.attributes[0].values == ("0..0.3", "0.3..0.6", "0.6..0.9")
    assert [tree.predict({"x": x}) for x in (-5, 0.3, 0.31, 50)] == list("aabc")


def test_numeric_target_can_be_binned_into_classes():
    data = minitree.read("iris", "petal_length")
    with pytest.raises(MinitreeError, match="with bins or"):
        minitree.fit(data, "c45")
    assert minitree.fit(data, bins={"petal_length": 2}).classes == ("1..3.95", "3.95..6.9")


def test_force_sets_the_column_and_the_threshold():
    tree = minitree.fit(
        minitree.read("play-tennis-numeric"), "id3", force={1: "wind", 2: "humidity <= 80"}
    )
    assert (tree.root.split.column, tree.root.children[0].split.threshold) == (3, 80)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"force": {"1": "wind"}}, "^force must be"),
        ({"force": {99: "wind"}}, "node 99"),
        ({"force": {2: "outlook"}}, "does not give two branches"),
        ({"max_dept": 2}, "did you mean 'max_depth'"),
        ({"alpha": "high"}, "^alpha must be a number, got 'high'"),
        ({"class_codes": {"yes": 1}}, "no number for no"),
        ({"class_weight": {"maybe": 2}}, "unknown class 'maybe'"),
        ({"bins": {"outlook": 2}}, "not numeric"),
    ],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(MinitreeError, match=message):
        minitree.fit(TENNIS, "anova1", **options)


def test_rows_and_columns_in_memory_make_the_same_dataset():
    rows = get_row_dicts(TENNIS)
    lists = minitree.from_rows([list(row.values()) for row in rows], "play", names=list(rows[0]))
    assert get_row_dicts(minitree.from_rows(rows)) == get_row_dicts(lists) == rows


@pytest.mark.parametrize(
    "make_dataset, message",
    [
        (lambda: minitree.from_rows([]), "empty"),
        (lambda: minitree.from_rows([[1, 2], [3]]), "row 2"),
        (lambda: minitree.from_columns({"a": [1], "b": [1, 2]}), "equally long"),
        (lambda: minitree.from_columns({"a": [math.inf], "b": [1]}), "not finite"),
        (lambda: minitree.from_columns({"a": [1], "b": [1]}, weights=[-1]), "weights"),
    ],
)
def test_invalid_in_memory_data_is_rejected(make_dataset, message):
    with pytest.raises(MinitreeError, match=message):
        make_dataset()


def test_pruned_forced_split_is_reported():
    assert "forced split at node 1" in minitree.fit(TENNIS, force={1: "wind"}).notes[0]
