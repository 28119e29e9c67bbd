"""Compare a list of rules with a tree.

`--format rules` merges the tests of one attribute on a path (`1 < x ≤ 2`), so the rules do not
determine the order of the splits. They are compared with the tree leaf by leaf.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from minitree.core.node import Node
from minitree.data.attribute import Value
from minitree.homework.answer_parser import Rule
from minitree.homework.tree_comparison import TreeComparator

type Region = frozenset[tuple[int, frozenset[Value]]]  # each tested column, and its accepted values


def rules_match_tree(rules: Sequence[Rule], comparator: TreeComparator) -> bool:
    """Return whether `rules` has exactly one correct rule for each leaf of `comparator.tree`."""
    column_values = [frozenset(column.cells) for column in comparator.data.columns]
    leaves = dict(_iter_leaf_regions(comparator.tree.root, column_values))
    for rule in rules:
        accepted: dict[int, frozenset[Value]] = {}
        for branch in rule.conditions:
            if branch.column is None:
                return False
            values = accepted.get(branch.column, column_values[branch.column])
            accepted[branch.column] = frozenset(filter(branch.predicate, values))
        leaf = leaves.pop(frozenset(accepted.items()), None)
        if leaf is None or not comparator.is_correct_leaf(rule.leaf, leaf):
            return False
    return not leaves


def _iter_leaf_regions(
    root: Node, column_values: list[frozenset[Value]]
) -> Iterator[tuple[Region, Node]]:
    """Yield each leaf below `root`, after the subsets of `column_values` that reach it."""
    stack: list[tuple[Node, dict[int, frozenset[Value]]]] = [(root, {})]
    while stack:
        node, accepted = stack.pop()
        if not (split := node.split):
            yield frozenset(accepted.items()), node
            continue
        values_by_branch = defaultdict(list)
        for value in accepted.get(split.column, column_values[split.column]):
            values_by_branch[split.branch(value)].append(value)
        for branch, child in node.children.items():
            stack.append((child, accepted | {split.column: frozenset(values_by_branch[branch])}))
