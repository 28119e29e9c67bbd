"""The fast engine builds the same trees as the plain engine."""

import gc
import random
from dataclasses import astuple
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import get_row_dicts, make_random_columns, make_random_dataset

import minitree
from minitree.core.node import iter_preorder, route_row
from minitree.criteria import id3
from minitree.fast.engine import pause_garbage_collector
from minitree.fast.rows import route_rows
from minitree.training.presets import PRUNERS, SPLITS, THRESHOLDS


def generate_dataset(seed, row_count, class_count, missing, weights, has_wide_column):
    """Return a seeded dataset. With `has_wide_column`, one column is too wide to pack."""
    rng = random.Random(seed)
    columns = (
        {"wide": [f"w{rng.randrange(70)}" for _ in range(row_count)]} if has_wide_column else {}
    )
    columns |= make_random_columns(seed, row_count, class_count, missing)
    weights = rng.choices(weights, k=row_count) if weights else None
    categorical = ["wide"] if has_wide_column else []
    return minitree.from_columns(columns, target="y", weights=weights, categorical=categorical)


datasets = st.builds(
    generate_dataset,
    seed=st.integers(0, 10**6),
    row_count=st.integers(4, 90),
    class_count=st.sampled_from([2, 3, 7]),
    missing=st.sampled_from([0, 0, 0.2]),
    weights=st.sampled_from([None, None, [1, 2], [0, 1, 0.3, 2.7]]),
    has_wide_column=st.sampled_from([False, False, True]),
).filter(lambda data: data.size)

options = st.fixed_dictionaries(
    {},
    optional={
        "splits": st.sampled_from(list(SPLITS)),
        "thresholds": st.sampled_from(list(THRESHOLDS)),
        "prune": st.sampled_from(list(PRUNERS)),
        "missing": st.just("value"),
        "min_leaf": st.sampled_from([0.5, 1, 5]),
        "class_weight": st.just("balanced"),
        "max_depth": st.just(3),
        "alpha": st.sampled_from([-1, 0.05]),
    },
)


def assert_same_trees(data, criterion, **options):
    """Assert that both engines fit the same tree to `data`."""
    fast, plain = (
        [
            node
            for node, _ in iter_preorder(
                minitree.fit(data, criterion, engine=engine, **options).root
            )
        ]
        for engine in ("fast", "plain")
    )
    assert [(node.number, node.split, node.stop, list(node.children)) for node in fast] == [
        (node.number, node.split, node.stop, list(node.children)) for node in plain
    ]
    assert [node.counts for node in fast] == [pytest.approx(node.counts) for node in plain]


@pytest.mark.parametrize("criterion", [*minitree.CRITERIA, id3.gain])
@settings(max_examples=25)
@given(data=datasets, options=options)
def test_engines_build_same_tree(criterion, data, options):
    assert_same_trees(data, criterion, **options)


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@pytest.mark.parametrize("missing", [0, 0.1])
def test_engines_agree_on_counts_above_255(criterion, missing):
    assert_same_trees(generate_dataset(1, 1500, 2, missing, None, False), criterion, max_depth=3)


@pytest.mark.parametrize("seed", range(4))
def test_engines_agree_after_subtree_raising(seed):
    assert_same_trees(
        make_random_dataset(seed, rows=600, numeric=1, categorical=6), "c45", min_leaf=1
    )


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
@pytest.mark.parametrize("weights", [None, [1, 0.3, 2.7]])
def test_both_engines_find_the_same_candidates(criterion, weights):
    data = generate_dataset(3, 120, 3, 0.1, weights, True)
    fast, plain = (
        minitree.fit(data, criterion, trace=True, engine=engine, max_depth=3).trace.decisions
        for engine in ("fast", "plain")
    )
    pairs = [
        pair for k in plain for pair in zip(fast[k].candidates, plain[k].candidates, strict=True)
    ]
    for fast_candidate, plain_candidate in pairs:
        assert fast_candidate.split == plain_candidate.split
        assert fast_candidate.table.counts == tuple(
            map(pytest.approx, plain_candidate.table.counts)
        )
        assert astuple(fast_candidate.table)[1:] == tuple(
            map(pytest.approx, astuple(plain_candidate.table)[1:])
        )
    assert len(pairs) >= 5


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
def test_engines_agree_on_extreme_weights(criterion):
    assert_same_trees(generate_dataset(2, 60, 3, 0.1, [1e-30, 1e-3, 1, 50], False), criterion)
    assert_same_trees(
        generate_dataset(2, 60, 3, 0, None, False), criterion, class_weight={"k0": 1e17}
    )


def test_engines_agree_when_score_reads_class_labels():
    def score(table):
        return id3.gain(table) * (1 + ("k0" in table.classes) * table.counts[0][0])

    method = minitree.method("id3")._replace(criterion=SimpleNamespace(score=score))
    assert_same_trees(make_random_dataset(1, rows=400, classes=4, numeric=0, categorical=5), method)


def test_packed_counts_do_not_overflow():
    data = minitree.from_columns({"a": ["x"] * 70_000 + ["y"], "y": ["p"] * 70_000 + ["q"]})
    [candidate] = minitree.fit(data, "id3", trace=True, engine="fast").trace.decisions[1].candidates
    assert candidate.table.counts == ((70_000, 0), (0, 1))


@given(st.integers(0, 999))
def test_batch_routing_matches_single_row_routing(seed):
    tree = minitree.fit(make_random_dataset(seed), "id3")
    new_rows = get_row_dicts(make_random_dataset(seed + 1, missing=0.2))
    columns = tree.encode_columns({name: [row[name] for row in new_rows] for name in new_rows[0]})
    actual = {
        row: leaf_weights
        for leaf_weights, rows in route_rows(tree.root, range(len(new_rows)), columns)
        for row in rows
    }
    expected = {
        i: route_row(tree.root, {c: cells[i] for c, cells in columns.items()})
        for i in range(len(new_rows))
    }
    assert actual == expected


@pytest.mark.parametrize("prune", PRUNERS)
def test_fitting_creates_no_reference_cycles(prune):
    """The command runs without the cycle collector, so a cycle would be a leak."""
    data = make_random_dataset(1, rows=200, missing=0.1)
    minitree.cross_validate(data, prune=prune, folds=2)
    gc.collect()
    with pause_garbage_collector():
        minitree.cross_validate(data, prune=prune, folds=2)
        assert gc.collect() == 0
