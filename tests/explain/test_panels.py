"""A node's panel starts with the node's state in the final tree."""

import pytest
from support import make_random_dataset

import minitree
from minitree.core.node import iter_preorder
from minitree.document.blocks import Grid, Heading
from minitree.document.text_writer import format_plain_text
from minitree.explain.labels import format_count
from minitree.explain.panels import NodePanelBuilder


def _check_panel_reasons(tree, worked=True):
    """Assert that each panel of `tree` matches its node; return the reasons as one string."""
    panels = NodePanelBuilder(tree)
    reasons = []
    for node, _ in iter_preorder(tree.root):
        view = tree.nodes[node.number]
        heading, summary, reason, rule, *other_blocks = panels.build_panel(node, worked)
        assert heading.text == f"Node {view.number}"
        assert rule == f"Rule: {view.rule}."
        assert summary.startswith(f"{format_count(view.size)} row")
        assert all(
            f"{label} ({format_count(n)})" in summary for label, n in view.counts.items() if n
        )
        if view.is_leaf:
            assert summary.endswith(f"It predicts {view.prediction}.")
        assert reason.startswith("It is a leaf" if view.is_leaf else f"Split on {view.column}")
        decision = tree.trace.decisions.get(node.number)
        if decision and (
            decision.node.size != pytest.approx(node.size) or decision.node.split != node.split
        ):
            assert other_blocks[0] == Heading("As grown", 2)
        reasons.append(reason)
    return " ".join(reasons)


def test_panels_after_pruning_and_raising():
    trees = [
        minitree.fit(make_random_dataset(seed, rows=150, missing=0.05), trace=True)
        for seed in range(6)
    ]
    reasons = " ".join(map(_check_panel_reasons, trees))
    for phrase in "in the place of node", "raising above it", "pruning removed", "no fewer":
        assert phrase in reasons


@pytest.mark.parametrize("prune", ["cost-complexity", "reduced-error", "early-stop", "fisher"])
def test_panels_under_other_pruners(prune):
    tree = minitree.fit(make_random_dataset(1, rows=150), "cart", prune=prune, trace=True)
    assert "raising" not in _check_panel_reasons(tree)


def test_panels_on_the_titanic(shared):
    data = minitree.read(shared / "data/wild/titanic-train.csv", "Survived", keep="Cabin")
    assert "in the place of node" in _check_panel_reasons(
        minitree.fit(data, trace=True), worked=False
    )


def test_the_ranking_comes_before_the_arithmetic_and_pruning():
    tree = minitree.fit(minitree.read("play-tennis"), trace=True)
    blocks = NodePanelBuilder(tree).build_panel(tree.root)
    assert isinstance(blocks[4], Grid)
    assert blocks[4].rows[0][:2] == ["1", "outlook"]
    headings = [block.text for block in blocks if isinstance(block, Heading)]
    assert headings[1] == "The arithmetic"
    assert headings[-1] == "Pruning at node 1"


def test_empty_leaf_has_a_panel_without_a_trace():
    columns = {"a": list("xxxxyyyy"), "b": list("uuvvuvww"), "y": list("ppqqrrrr")}
    tree = minitree.fit(minitree.from_columns(columns), "id3")
    panel = format_plain_text(NodePanelBuilder(tree).build_empty_leaf_panel(tree.root.children[0]))
    assert "It predicts p." in panel
    assert "a = x, and then b: w" in panel
    assert "trace=True" in format_plain_text(NodePanelBuilder(tree).build_panel(tree.root))
