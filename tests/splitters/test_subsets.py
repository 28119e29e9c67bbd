"""Binary splits of categorical columns."""

import copy
import random
import re
from itertools import combinations, permutations
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import make_random_dataset, read_text

import minitree
from minitree import MinitreeError, Table
from minitree.criteria import gini
from minitree.training.presets import PRUNERS, SPLITS, get_preset


def _build_dataset(rows):
    """Return a dataset in which value i occurs with class j `rows[i][j]` times."""
    cells = [
        (f"v{i}", f"k{j}")
        for i, row in enumerate(rows)
        for j, n in enumerate(row)
        for _ in range(n)
    ]
    return minitree.from_rows(cells, names=["x", "y"], keep="x")


def _find_best_score(rows, criterion, min_leaf, subsets):
    """Return the highest score of the `subsets` that satisfy `min_leaf`, or None if none does."""

    def sum_counts(values):
        return [sum(rows[i][j] for i in values) for j in range(len(rows[0]))]

    complements = (set(range(len(rows))) - set(subset) for subset in subsets)
    tables = (
        Table([sum_counts(a), sum_counts(b)], subsets=len(subsets) // 2)
        for a, b in zip(subsets, complements)
    )
    return max(
        (criterion.score(table) for table in tables if min(table.branch_sizes) >= min_leaf),
        default=None,
    )


def _compute_root_score(rows, criterion, **options):
    """Return the root's score for the count matrix `rows`, or None if it has no candidate."""
    options |= {"prune": "none", "max_depth": 1, "class_codes": {f"k{j}": j for j in range(4)}}
    decision = minitree.fit(_build_dataset(rows), criterion, trace=True, **options).trace.decisions[
        1
    ]
    return decision.candidates[0].score if decision.candidates else None


count_matrices = st.integers(2, 4).flatmap(
    lambda m: st.lists(
        st.lists(st.integers(0, 9), min_size=m, max_size=m).filter(any), min_size=2, max_size=7
    ).filter(lambda rows: all(map(any, zip(*rows))))
)


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@settings(max_examples=40)
@given(rows=count_matrices, min_leaf=st.sampled_from([1, 1, 12]))
def test_best_subset_matches_exhaustive_search(criterion, rows, min_leaf):
    subsets = [
        subset for size in range(1, len(rows)) for subset in combinations(range(len(rows)), size)
    ]
    expected = _find_best_score(rows, get_preset(criterion).criterion, min_leaf, subsets)
    assert _compute_root_score(
        rows, criterion, splits="subset", min_leaf=min_leaf
    ) == pytest.approx(expected, abs=2e-6)


@given(count_matrices)
def test_one_vs_rest_matches_exhaustive_search(rows):
    expected = _find_best_score(rows, gini, 1, [[i] for i in range(len(rows))])
    assert _compute_root_score(rows, "gini", splits="one-vs-rest") == pytest.approx(
        expected, abs=1e-9
    )


@pytest.mark.parametrize("class_count", [2, 3])
def test_a_thousand_values_are_sorted_into_their_classes(class_count):
    rng = random.Random(1)
    rows = [
        [5 * (j == k) for j in range(class_count)] for k in rng.choices(range(class_count), k=1000)
    ]
    data = _build_dataset(rows)
    tree = minitree.fit(data, "cart")
    assert (tree.size.leaves, minitree.evaluate(tree, data).accuracy) == (class_count, 1)


SIZES_CSV = "size,y\n" + "mid,b\nhigh,a\nlow,a\n" * 3


@pytest.mark.parametrize("splits", ["subset", "one-vs-rest"])
def test_ordered_attribute_splits_into_contiguous_subsets(splits):
    unordered, ordered = (
        minitree.fit(read_text(SIZES_CSV, ordered=order), "gini", splits=splits).nodes
        for order in ({}, {"size": ["low", "mid", "high"]})
    )
    assert [node.condition for node in unordered[1].children] == [
        "size ∈ {mid}",
        "size ∈ {high, low}",
    ]
    assert [node.condition for node in ordered[1].children] == [
        "size ∈ {low}",
        "size ∈ {mid, high}",
    ]


def test_a_value_that_did_not_reach_the_node_is_unseen_there():
    text = "a,b,y\n" + "p,u,0\np,v,1\np,v,1\nq,w,2\nq,u,2\nq,v,2\n" * 2
    tree = minitree.fit(read_text(text), "cart", prune="none")
    assert tree.leaf({"a": "p", "b": "w"}).rule == "a ∈ {p}"


def test_a_subset_or_a_leaf_can_be_forced(cli):
    force_arguments = "--force", "1=outlook in {sunny, overcast}", "--force", "2=leaf"
    out = cli("play-tennis", "--criterion", "gini", *force_arguments).out
    assert "outlook ∈ {sunny, overcast} → yes (9, 3 wrong)" in out
    assert "outlook ∈ {rain} (5)" in out
    with pytest.raises(MinitreeError, match="did you mean 'sunny'"):
        minitree.fit(minitree.read("play-tennis"), force={1: "outlook in {suny}"})


@pytest.mark.parametrize("criterion", [c for c in minitree.CRITERIA if c not in ("c45", "mdl")])
def test_a_negative_alpha_learns_xor(criterion):
    data = read_text("a,b,y\n" + "f,f,n\nf,t,p\nt,f,p\nt,t,n\n" * 5)
    assert minitree.fit(data, criterion).size.leaves == 1
    assert minitree.fit(data, criterion, alpha=-1, prune="none").size.leaves == 4


def test_alpha_is_the_minimum_gain():
    tennis = minitree.read("play-tennis")
    assert [minitree.fit(tennis, "id3", alpha=a).size.leaves for a in (0.24, 0.25)] == [5, 1]


def test_a_value_with_a_comma_is_quoted_and_can_be_forced():
    data = read_text('g,y\n"a, b",p\nc,p\na,q\nb,q\n')
    tree = minitree.fit(data, "id3", force={1: 'g in {"a, b", c}'})
    assert [node.condition for node in tree.nodes[1].children] == ['g ∈ {"a, b", c}', "g ∈ {a, b}"]


@pytest.mark.parametrize("prune", PRUNERS)
@pytest.mark.parametrize("splits", SPLITS)
@pytest.mark.parametrize("missing", ["fractional", "value"])
def test_every_pruner_leaves_a_tree_that_can_be_saved(splits, prune, missing):
    for seed in range(4):
        data = make_random_dataset(
            seed, rows=150, numeric=0, categorical=5, missing=0.1 * (seed % 2)
        )
        tree = minitree.fit(data, splits=splits, prune=prune, missing=missing)
        assert "∈ {}" not in str(tree)
        assert tree.size.empty_leaves >= 0
        assert str(copy.deepcopy(tree)) == str(tree)


@pytest.mark.parametrize("seed", range(5))
def test_subset_is_independent_of_row_order_with_many_equal_classes(seed):
    rng = random.Random(seed)
    rows = [(f"v{rng.randrange(20)}", f"k{i % 14}") for i in range(280)]
    trees = [
        minitree.fit(
            minitree.from_rows(rng.sample(rows, 280)), "gini", splits="subset", max_depth=1
        )
        for _ in range(3)
    ]
    assert len({frozenset(node.size for node in tree.nodes.values()) for tree in trees}) == 1


def _fit_root_subsets(rows, criterion="gini", **options):
    """Fit a stump to the (value, class) pairs in `rows` and return its two sorted subsets."""
    data = minitree.from_rows(rows, names=["x", "y"], keep="x")
    tree = minitree.fit(data, criterion, splits="subset", prune="none", max_depth=1, **options)
    return sorted(sorted(re.findall(r"v\d+", child.condition)) for child in tree.nodes[1].children)


def test_many_values_are_sorted_by_the_largest_classes():
    """The eight single-row classes would otherwise exhaust the limit on orderings."""
    values = [f"v{i:02}" for i in range(14)]
    rows = [(value, "ab"[i % 2]) for i, value in enumerate(values)] * 10
    rows += [(value, f"rare {value}") for value in values[:8]]
    assert _fit_root_subsets(rows) == [values[::2], values[1::2]]


def test_only_a_convex_score_restricts_the_search_to_sorted_values():
    """The most balanced split is not contiguous in class-proportion order (v0, v1, v2, v3)."""
    count_matrices = {"v0": "a", "v1": "aab", "v2": "aabbbb", "v3": "bbbb"}
    rows = [(value, label) for value, labels in count_matrices.items() for label in labels]

    def score(table):
        return min(table.branch_sizes)

    undeclared = SimpleNamespace(score=score)
    convex = SimpleNamespace(score=score, CONVEX=True)
    assert _fit_root_subsets(rows, undeclared) == [["v0", "v2"], ["v1", "v3"]]
    assert _fit_root_subsets(rows, convex) == [["v0", "v1"], ["v2", "v3"]]


def test_tied_subsets_are_resolved_alphabetically():
    for rows in permutations([("v0", "a"), ("v1", "b"), ("v2", "c")]):
        assert _fit_root_subsets(rows * 2) == [["v0"], ["v1", "v2"]]


def test_subset_padded_to_min_leaf_is_independent_of_row_order():
    rows = [("v99", "a"), *((f"v{i:02}", "b") for i in range(13))]
    subsets = [
        _fit_root_subsets([rows[0], *others], min_leaf=3) for others in (rows[1:], rows[:0:-1])
    ]
    assert subsets[0] == subsets[1]
    assert sorted(map(len, subsets[0])) == [3, 11]


def test_choice_of_sort_classes_is_independent_of_row_order():
    """Each class has two exclusive values, so all classes give equally good splits."""
    rows = [(f"v{i:02}", f"k{i // 2}") for i in range(24)] * 2
    assert _fit_root_subsets(rows) == _fit_root_subsets(rows[::-1])
