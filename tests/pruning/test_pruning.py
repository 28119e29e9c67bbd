"""Fisher and reduced-error pruning. Pessimistic pruning is tested against Weka."""

import pytest
from scipy.stats import fisher_exact
from support import make_random_dataset

import minitree
from minitree.core.node import iter_preorder
from minitree.pruning.pessimistic import upper_confidence_limit
from minitree.stats.tails import normal_upper_quantile


def _compute_p_value(node):
    """Return the p-value of the split at `node`, by the documented rule and SciPy's test."""
    p_values = []
    for child in node.children.values():
        j = max(sorted(child.counts), key=lambda k: child.counts[k] / node.counts[k])
        a = child.counts[j]
        c = node.counts[j] - child.counts[j]
        p_values.append(
            fisher_exact([[a, child.size - a], [c, node.size - child.size - c]], "greater").pvalue
        )
    return min(p_values)


@pytest.mark.parametrize("seed", range(8))
def test_fisher_pruning_keeps_significant_nodes_their_ancestors_and_the_root(seed):
    data = make_random_dataset(seed, rows=200, classes=2 + seed % 2)
    grown = minitree.fit(data, "ccp", prune="none").root
    expected = {
        node.number
        for node, _ in iter_preorder(grown)
        if node is grown
        or any(
            descendant.split and _compute_p_value(descendant) < 0.02
            for descendant, _ in iter_preorder(node)
        )
    }
    pruned = minitree.fit(data, "ccp", p_value=0.02).root
    assert {node.number for node, _ in iter_preorder(pruned) if node.split} == expected


def test_fisher_pruning_never_prunes_the_root():
    assert minitree.fit(minitree.read("play-tennis"), "ccp", p_value=1e-9).size.depth == 1


def test_reduced_error_pruning_removes_noise():
    data = make_random_dataset(5, rows=1800).take(range(900))
    test_data = make_random_dataset(5, rows=1800).take(range(900, 1800))
    full, pruned = (minitree.fit(data, "id3", prune=pruner) for pruner in ("none", "reduced-error"))
    assert pruned.root.size == 600
    assert 1 < pruned.size.nodes < full.size.nodes / 3
    assert (
        minitree.evaluate(pruned, test_data).accuracy > minitree.evaluate(full, test_data).accuracy
    )


def _count_pruned_leaves(rows, seed, weights=None):
    """Return the leaf count after reduced-error pruning, which holds out a third of each class.

    Each of `rows` is two letters: the value of x, and the class.
    """
    data = minitree.from_columns(dict(zip("xy", zip(*rows))), weights=weights)
    assert minitree.fit(data, "id3").size.leaves == 2
    return minitree.fit(data, "id3", prune="reduced-error", seed=seed).size.leaves


@pytest.mark.parametrize("seed", range(3))
def test_reduced_error_pruning_removes_a_split_with_equal_errors(seed):
    """Both branches predict A for any holdout, so leaf and split both misclassify the one B."""
    assert _count_pruned_leaves(["pA"] * 15 + ["qA"] * 15 + ["qB"] * 3, seed) == 1


@pytest.mark.parametrize("errors", [0, 100])
def test_reduced_error_pruning_keeps_a_split_with_one_error_fewer(errors):
    """Leaf and split both misclassify the held-out C rows; only the leaf misclassifies the B."""
    rows = ["pA"] * 600 + ["pC"] * 3 * errors + ["qB"] * 3
    assert _count_pruned_leaves(rows, seed=1) == 2


def test_reduced_error_pruning_keeps_a_split_that_saves_half_a_row():
    rows = ["pA"] * 6 + ["qB"] * 3
    weights = [2] * 6 + [0.5] * 3
    assert _count_pruned_leaves(rows, seed=1, weights=weights) == 2


@pytest.mark.parametrize("n, limit", [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_quinlans_upper_limits(n, limit):
    assert upper_confidence_limit(0, n, 0.25, normal_upper_quantile(0.25)) == pytest.approx(
        limit, abs=1e-3
    )


def test_leaves_added_by_subtree_raising_get_unique_node_numbers(tmp_path):
    tree = minitree.fit(
        make_random_dataset(27, rows=600, numeric=1, categorical=6), trace=True, min_leaf=1
    )
    node_numbers = [node.number for node, _ in iter_preorder(tree.root)]
    assert len(set(node_numbers) - set(tree.trace.decisions)) > 1
    assert len(set(node_numbers)) == len(node_numbers)
    tree.save(tmp_path / "raised.json")
    assert str(minitree.load(tmp_path / "raised.json")) == str(tree)
    assert "empty until subtree raising" in tree.export("html")
