"""Compare the weakest-link sequence with exhaustive search, and test subtree selection."""

import random
from itertools import pairwise, product

import pytest
from support import get_row_dicts, get_tree_structure, make_random_columns, make_random_dataset

import minitree
from minitree.core.node import iter_preorder
from minitree.data.folds import InnerFolds
from minitree.training.options import Options


def _enumerate_subtrees(node):
    """Return the set of (leaf count, errors) of every pruned subtree rooted at `node`."""
    results = {(1, node.errors)}
    if node.split:
        empty_leaf_count = node.split.branches - len(node.children)
        for parts in product(*map(_enumerate_subtrees, node.children.values())):
            results.add(
                (empty_leaf_count + sum(part[0] for part in parts), sum(part[1] for part in parts))
            )
    return results


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("criterion, depth", [("cart", 4), ("id3", 2)])
def test_each_tree_is_the_smallest_best_for_its_range_of_alpha(seed, criterion, depth):
    data = make_random_dataset(seed, rows=80, missing=0.1 * (seed % 2))
    all_subtrees = _enumerate_subtrees(
        minitree.fit(data, criterion, max_depth=depth, prune="none").root
    )
    stages = minitree.fit(data, criterion, max_depth=depth, cp=0).sequence
    alpha_bounds = [stage.alpha for stage in stages] + [1000]
    for stage, (low, high) in zip(stages, pairwise(alpha_bounds)):
        for alpha in low + 1e-7, high - 1e-7:
            leaves, errors = min(all_subtrees, key=lambda tree: tree[1] + alpha * tree[0])
            assert (stage.leaves, stage.errors) == (leaves, pytest.approx(errors))
    assert (stages[0].alpha, stages[-1].leaves) == (0, 1)


def test_cp_and_max_leaves_pick_from_the_sequence():
    data = make_random_dataset(1, rows=200)
    stages = minitree.fit(data, "cart").sequence
    for stage, next_stage in pairwise(stages):
        assert minitree.fit(data, "cart", cp=stage.cp).size.leaves == stage.leaves
        assert (
            minitree.fit(data, "gini", splits="subset", max_leaves=stage.leaves - 1).size.leaves
            == next_stage.leaves
        )
    assert len(stages) > 5


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("regression", [False, True])
def test_cv_errors_match_explicit_fold_fits(missing, regression):
    columns = make_random_columns(2, rows=100, missing=missing, categorical=0, numeric=3)
    columns["y"] = [int(label[1]) + i / 97 * regression for i, label in enumerate(columns["y"])]
    options = {"regression": regression, "max_depth": 4}
    data = minitree.from_columns(columns)
    rows = get_row_dicts(minitree.from_columns(columns))
    tree = minitree.fit(data, "cart", **options)
    stages = tree.sequence
    alphas = [(a.alpha * b.alpha) ** 0.5 for a, b in pairwise(stages)] + [1e9]
    losses = [[] for _ in stages]
    prepared = minitree.training.preparation.prepare_dataset(data, Options(**options))
    for held_out_rows in InnerFolds(prepared, prepared, 1)(10):
        training_data = data.take([row for row in range(100) if row not in held_out_rows])
        root = minitree.fit(training_data, "cart", prune="none", **options).root
        for alpha, stage_losses in zip(alphas, losses):
            fold_tree = minitree.fit(training_data, "cart", cp=alpha * 0.9 / root.errors, **options)
            for row in map(rows.__getitem__, held_out_rows):
                if regression:
                    stage_losses.append((fold_tree.predict(row) - row["y"]) ** 2)
                else:
                    probabilities = fold_tree.predict_proba(row)
                    tied = [
                        c
                        for c, p in probabilities.items()
                        if p == pytest.approx(max(probabilities.values()))
                    ]
                    stage_losses.append(1 - (row["y"] in tied) / len(tied))
    assert [stage.cv_errors for stage in stages] == pytest.approx(list(map(sum, losses)))
    best_losses = min(losses, key=sum)

    def standard_error(stage_losses):
        terms = [a - b for a, b in zip(stage_losses, best_losses)] if regression else best_losses
        return sum((term - sum(terms) / 100) ** 2 for term in terms) ** 0.5

    if regression:
        assert [stage.gap_se for stage in stages] == pytest.approx(
            list(map(standard_error, losses)), abs=1e-6
        )
    smallest = min(
        stage.leaves
        for stage, stage_losses in zip(stages, losses)
        if sum(stage_losses) <= sum(best_losses) + standard_error(stage_losses)
    )
    assert [stage.leaves for stage in stages if stage.chosen] == [smallest] == [tree.size.leaves]


def test_one_standard_error_rule_selects_the_smallest_tree():
    smaller_tree_count = 0
    for seed in range(6):
        stages = minitree.fit(make_random_dataset(seed, rows=200), "cart").sequence
        best = min(stages, key=lambda stage: stage.cv_errors)
        [chosen] = [stage for stage in stages if stage.chosen]
        eligible = [stage for stage in stages if stage.cv_errors <= best.cv_errors + best.cv_se]
        assert chosen is eligible[-1]
        smaller_tree_count += chosen.cv_errors > best.cv_errors
    assert smaller_tree_count >= 2


def test_weights_and_duplicates_do_not_leak_across_folds():
    columns = make_random_columns(3, rows=200, classes=2)
    weights = [1, 5, 3, 2] * 50
    random.Random(1).shuffle(columns["y"])
    duplicated_columns = {
        name: [cell for cell, weight in zip(cells, weights) for _ in range(weight)]
        for name, cells in columns.items()
    }
    for data in (
        minitree.from_columns(columns, counts=weights),
        minitree.from_columns(duplicated_columns),
    ):
        tree = minitree.fit(data, "cart")
        assert tree.sequence[0].cv_errors > 0.35 * 550
        assert tree.size.leaves < 20


def test_the_repeats_of_a_frequency_table_are_spread_over_the_folds():
    table = {"a": list("uuvv"), "n": [90, 10, 20, 80], "y": list("pqpq")}
    tree = minitree.fit(minitree.from_columns(table, counts="n"), "cart")
    assert (tree.size.leaves, tree.sequence[0].cv_errors) == (2, 30)


def test_uniform_weights_scale_cv_errors():
    columns = make_random_columns(4, rows=200)
    weighted = minitree.fit(minitree.from_columns(columns, counts=[50] * 200), "cart")
    unweighted = minitree.fit(minitree.from_columns(columns), "cart")
    assert [stage.cv_errors for stage in weighted.sequence] == pytest.approx(
        [50 * stage.cv_errors for stage in unweighted.sequence]
    )


@pytest.mark.parametrize("prune", ["reduced-error", "early-stop", "cost-complexity"])
def test_validation_rows_are_used_for_pruning_only(prune):
    data = make_random_dataset(5, rows=900)
    training = data.take(range(500))
    validation = data.take(range(500, 900))
    full = minitree.fit(training, "id3")
    tree = minitree.fit(training, "id3", prune=prune, validation=validation)
    assert tree.root.size == 500
    assert 1 < tree.size.leaves < full.size.leaves / 2
    assert (
        minitree.evaluate(tree, validation).accuracy > minitree.evaluate(full, validation).accuracy
    )
    assert {node.number for node, _ in iter_preorder(tree.root)} < {
        node.number for node, _ in iter_preorder(full.root)
    }


def test_early_stopping_fails_on_xor_where_post_pruning_succeeds():
    xor = minitree.from_columns(
        {"a": list("fftt") * 2, "b": list("ftft") * 2, "y": list("nppn") * 2}
    )
    pre_pruned, post_pruned = (
        minitree.fit(xor, "id3", alpha=-1, prune=prune, validation=xor)
        for prune in ("early-stop", "reduced-error")
    )
    assert (pre_pruned.size.leaves, post_pruned.size.leaves) == (1, 4)


def test_trace_preserves_the_tree_and_explains_each_g():
    data = minitree.read("iris")
    tree = minitree.fit(data, "cart", trace=True)
    assert get_tree_structure(tree) == get_tree_structure(minitree.fit(data, "cart"))
    assert "g(3) = (R(t) − R(T_t))/(leaves − 1) = (50 − 6)/(2 − 1) = 44" in tree.explain(levels=9)


def test_duplicates_increase_the_standard_error():
    """Iris has one duplicated row, so the mean multiplicity of its 150 rows is 152/150."""
    first = minitree.fit(minitree.read("iris"), "cart").sequence[0]
    assert first.cv_se**2 == pytest.approx(
        152 / 150 * first.cv_errors * (1 - first.cv_errors / 150)
    )


@pytest.mark.parametrize(
    "options", [{}, {"regression": True, "target": "x0"}, {"criterion": "c45"}]
)
@pytest.mark.parametrize("seed", range(6))
def test_cp_skips_always_pruned_nodes_and_matches_the_full_sequence(seed, options):
    options = {"criterion": "cart"} | options
    columns = make_random_columns(seed, rows=150, missing=0.1 * (seed % 2))
    data = minitree.from_columns(columns, options.pop("target", None))
    full_tree = minitree.fit(data, cp=0, trace=True, **options)
    for cp in 0.004, 0.02, 0.1, 2:
        tree = minitree.fit(data, cp=cp, trace=True, **options)
        later_stages = [stage for stage in full_tree.sequence if stage.cp > cp]
        chosen = full_tree.sequence[-len(later_stages) - 1]
        assert str(tree) == str(minitree.fit(data, max_leaves=chosen.leaves, **options))
        assert [stage.cp for stage in tree.sequence] == pytest.approx(
            [cp, *(stage.cp for stage in later_stages)]
        )
        assert list(tree.nodes) == list(minitree.fit(data, cp=cp, engine="plain", **options).nodes)
    assert len(tree.trace.decisions) == 1 < len(full_tree.trace.decisions)
    assert "pruning would cut any subtree" in tree.explain()
    assert "--cp 2" in tree.notes[-1]
