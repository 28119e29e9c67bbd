"""Choose a pruning exercise's validation rows, so that the tree alone does not reveal the key.

Several validation sets are drawn for one tree, until they give `KEY_COUNT` different keys. One of
those is chosen at random, so a rule that ignores the rows is right for 1/`KEY_COUNT` of the draws.
"""

from collections.abc import Iterable
from math import prod
from random import Random

from minitree.core.node import Node, iter_preorder
from minitree.homework.handouts import GeneratedExercise

VALIDATION_ROWS = 6
KEY_COUNT = 3
MAX_DRAWS = 30  # validation sets for one tree


def count_prunings(node: Node) -> int:
    """Return how many trees pruning can make of the subtree at `node`, itself included."""
    return 1 + prod(map(count_prunings, node.children.values())) if node.split else 1


def choose_among_keys(
    candidates: Iterable[GeneratedExercise], rng: Random
) -> GeneratedExercise | None:
    """Return one of the first `KEY_COUNT` `candidates` with distinct keys, or None if fewer."""
    by_key: dict[tuple[int, ...], GeneratedExercise] = {}
    for candidate in candidates:
        node_numbers = tuple(node.number for node, _ in iter_preorder(candidate.tree.root))
        by_key.setdefault(node_numbers, candidate)
        if len(by_key) == KEY_COUNT:
            return rng.choice(list(by_key.values()))
    return None
