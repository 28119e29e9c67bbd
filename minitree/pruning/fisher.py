"""CCPDT's pruning by Fisher's exact test. Wang and Liao, Algorithms 3 to 5.

Bottom-up, a branch node is marked `prunable` unless its p-value is below the threshold (the
paper's pVT) or one of its children is not prunable. Top-down, every prunable node becomes a leaf.
The root is never pruned. The paper spells the flag `pruneable`.

A RECONSTRUCTION, since the paper does not say which table is tested: each branch is tested against
its siblings, one-sided, for its class of highest CCP, and the node takes the smallest p-value.
Fractional counts are rounded.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from minitree.core.node import Node, StopReason, argmax_class, bottom_up, iter_preorder
from minitree.data.attribute import Label
from minitree.document.steps import Step, Verdict, format_formula
from minitree.i18n.message import Message
from minitree.pruning.pruner import Context, Pruner
from minitree.stats.fisher import fisher_exact

type ContingencyTable = tuple[int, int, int, int]  # a, b, c and d


@dataclass(frozen=True, repr=False)
class Fisher(Pruner):
    """Prunes each subtree in which no split is significant at the threshold `p_value`."""

    NAME = "fisher"
    ORDER = Message("from the bottom up")
    NEEDS_CLASSES = True
    LEGEND = Message(
        "Each branch is tested for the class that it favours: a and b are its rows of that class "
        "and of the others, and c and d the same for its siblings."
    )

    p_value: float = 0.01  # pVT

    def prune(self, root: Node, context: Context) -> None:
        """Prune the tree under `root` in place (Algorithm 3)."""
        prunable = _mark_prunable(root, self.p_value)  # Algorithm 3, lines 1–4
        if context.report:
            for verdict in _iter_verdicts(root, prunable, self.p_value, context.data.classes):
                context.report(verdict)
        for child in root.children.values():  # lines 5 and 6
            if child.split:  # line 7
                _prune_by_status(child, prunable)  # lines 8 and 9

    def get_title(self) -> str:
        return Message("fisher pruning")

    def describe_method(self, validated: bool) -> str:
        return Message(t"{self.get_title()}, p < {self.p_value:g}")


def _mark_prunable(root: Node, p_threshold: float) -> dict[Node, bool]:
    """Return the `prunable` flag of each branch node below `root` (Algorithm 4, SetPruneable).

    The paper climbs from every leaf, and so tests a node many times. Visiting each node once,
    after its children, gives the same flags.
    """
    prunable: dict[Node, bool] = {}
    for node in bottom_up(root):  # Algorithm 3, lines 1 and 4; Algorithm 4, line 6
        if node is root or not node.split:  # Algorithm 3, line 2; Algorithm 4, line 5
            continue
        prunable[node] = True  # the default: Algorithm 3, line 3; Algorithm 4, line 5
        for child in node.children.values():  # Algorithm 4, line 1
            if child.split and not prunable[child]:  # line 2
                prunable[node] = False
        if prunable[node]:  # line 3
            p_value = _compute_p_value(node)
            if p_value < p_threshold:  # line 4
                prunable[node] = False
    return prunable


def _prune_by_status(subtree_root: Node, prunable: dict[Node, bool]) -> None:
    """Make a leaf of each `prunable` node from `subtree_root` down (Algorithm 5, PruneByStatus).

    The traversal replaces the paper's recursion. It does not descend below a new leaf.
    """
    for node, _ in iter_preorder(subtree_root):  # Algorithm 5, lines 2 and 3
        if node.split and prunable[node]:  # line 1
            node.make_leaf(StopReason.PRUNED)


def _compute_p_value(node: Node) -> float:
    """Return the smallest p-value among the branches of `node` (Algorithm 4, line 3)."""
    return min(fisher_exact(*table) for _, table in iter_branch_tables(node))


def iter_branch_tables(node: Node) -> Iterator[tuple[int, ContingencyTable]]:
    """Yield the class j of highest CCP and the table to test, for each branch of `node`.

               class j   other classes
    branch        a            b
    siblings      c            d
    """
    n = node.size
    for child in node.children.values():
        # CCP is proportional to the class confidence n_ik/n_k, so both have the same argmax.
        j = argmax_class({k: n_ik / node.counts[k] for k, n_ik in child.counts.items()})
        a = child.counts[j]
        b = child.size - a
        c = node.counts[j] - a
        d = n - a - b - c
        yield j, (round(a), round(b), round(c), round(d))


# The rest of this module only formats the worked solution.


def _iter_verdicts(
    root: Node, prunable: dict[Node, bool], p_threshold: float, classes: Sequence[Label]
) -> Iterator[Verdict]:
    """Yield the tests and the outcome at each branch node from `root` down, children first."""
    for node in bottom_up(root):
        if not node.split:
            continue
        steps = [
            Step(
                f"p_{i}",
                "Fisher([[a, b], [c, d]])" if i == 1 else "",
                format_formula("Fisher([[{}, {}], [{}, {}]])", *table),
                fisher_exact(*table),
                about=Message(t"branch {i} for class {classes[j]}"),
                is_p_value=True,
            )
            for i, (j, table) in enumerate(iter_branch_tables(node), 1)
        ]
        if _compute_p_value(node) < p_threshold:
            outcome = Message(t"The smallest p is under {p_threshold:g}, so the node stays.")
        elif any(child.split and not prunable[child] for child in node.children.values()):
            outcome = Message(
                t"No p is under {p_threshold:g}, but a node below is kept, so this one stays."
            )
        elif node is root:
            outcome = Message(t"No p is under {p_threshold:g}, but the root is never pruned.")
        else:
            outcome = Message(
                t"No p is under {p_threshold:g} and no node below is kept, so it becomes a leaf."
            )
        yield Verdict(node.number, steps, outcome)
