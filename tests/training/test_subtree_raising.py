"""Node numbering after subtree raising replaces the root."""

from input_files import input_directory  # noqa: F401 (autouse fixture)
from support import make_random_dataset

import minitree


def test_subtree_raised_to_the_root_is_numbered_1():
    datasets = [
        minitree.read("raised.csv"),
        *(make_random_dataset(seed, rows=30, numeric=0) for seed in range(150)),
    ]
    raised = [
        tree
        for data in datasets
        if (tree := minitree.fit(data, trace=True)).trace.original_root_number != 1
    ]
    assert len(raised) > 1
    for tree in raised:
        assert tree.nodes[1].parent is None
        assert f"put node {tree.trace.original_root_number} in the place of node 1" in tree.export(
            "html"
        )
