"""C4.5's pessimistic pruning with subtree raising. Quinlan 1993, chapter 4.

A leaf with e errors in n rows has an estimated n·U errors, where U is the upper confidence limit
of its error rate. From the bottom up, each node becomes the alternative with the lowest estimate:
a leaf, its largest branch raised to take all of the node's rows, or its current subtree. A branch
is not raised if one of its subset splits would get a value that is in neither set.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, sqrt
from operator import mul

from minitree.core.engine import Engine, Rows
from minitree.core.node import ClassNode, Node, StopReason, bottom_up, iter_preorder
from minitree.core.ties import argmax_first
from minitree.document.steps import KEY_ROLE, Step, Verdict, format_formula, format_sum
from minitree.i18n.message import Message
from minitree.pruning.pruner import Context, Pruner
from minitree.stats.tails import normal_upper_quantile

SIMPLER_TREE_MARGIN = 0.1 + 1e-6  # the simpler tree wins unless its estimate is this much higher
COLLAPSE_TOLERANCE = 1e-3  # in rows; a smaller reduction of the training errors counts as none
MAX_DERIVED_LEAVES = 6  # up to this many leaves, a worked solution derives the U of each


@dataclass(frozen=True, repr=False)
class Pessimistic(Pruner):
    """Minimizes the errors estimated at `confidence`, Quinlan's CF. A lower value prunes more."""

    NAME = "pessimistic"
    ORDER = Message("from the bottom up")
    NEEDS_CLASSES = True
    LEGEND = Message(
        "A leaf with e errors in n rows is charged n·U(e, n) errors. U is the upper limit of its "
        "error rate at the confidence CF, and z is the normal deviate that has CF above it. "
        "Raising puts a node's largest branch in its place, and sends all its rows down there."
    )

    confidence: float = 0.25

    def prune(self, root: Node, context: Context) -> None:
        """Prune the tree under `root` in place, bottom-up, with subtree raising."""
        engine = context.engine
        confidence = self.confidence
        z = normal_upper_quantile(confidence)

        def estimate_errors(leaf: Node) -> float:
            return leaf.size * upper_confidence_limit(leaf.errors, leaf.size, confidence, z)

        estimates: dict[Node, float] = {}  # of each subtree, after it is pruned
        stack = [(root, context.rows, False)]
        while stack:
            node, rows, children_are_pruned = stack.pop()
            if not node.split:
                estimates[node] = estimate_errors(node)
                continue
            if not children_are_pruned:
                stack.append((node, rows, True))
                for branch, branch_rows in reversed(
                    engine.partition_rows(rows, node.split).items()
                ):
                    stack.append((node.children[branch], branch_rows, False))
                continue

            largest_child = _find_largest_child(node)
            raised_leaves = [node]
            if largest_child.split:
                raised_leaves = engine.route_to_leaves(largest_child, rows)
            leaf_errors = estimate_errors(node)
            subtree_errors = sum([estimates.pop(child) for child in node.children.values()])
            raised_errors = sum(map(estimate_errors, raised_leaves)) if raised_leaves else inf
            should_prune = leaf_errors <= min(subtree_errors, raised_errors) + SIMPLER_TREE_MARGIN
            should_raise = raised_errors <= subtree_errors + SIMPLER_TREE_MARGIN
            if context.report:
                steps = list(_iter_estimate_steps(node, raised_leaves, confidence, z))
                outcome = _describe_outcome(largest_child, should_prune, should_raise)
                context.report(Verdict(node.number, steps, outcome))

            if should_prune:
                node.make_leaf()
                estimates[node] = leaf_errors
            elif should_raise:
                _raise_subtree(node, largest_child, rows, engine)
                stack.append((node, rows, False))
            else:
                estimates[node] = subtree_errors

    def get_title(self) -> str:
        return Message("pessimistic pruning")

    def describe_method(self, validated: bool) -> str:
        return Message(t"{self.get_title()}, confidence {self.confidence:g}")


def upper_confidence_limit(errors: float, n: float, confidence: float, z: float) -> float:
    """Return U, the upper limit at `confidence` of the error rate for `errors` in `n` rows.

    U is exact for no errors, Wilson's limit from one error up, and interpolated in between.
    `z` is the normal deviate of `confidence`.

    >>> z = normal_upper_quantile(0.25)
    >>> round(upper_confidence_limit(0, 6, 0.25, z), 3)  # Quinlan's example
    0.206
    """
    if errors < 1:
        U_0: float = 1 - confidence ** (1 / n)
        if errors <= 0:
            return U_0
        return U_0 + errors * (upper_confidence_limit(1, n, confidence, z) - U_0)
    if errors + 0.5 >= n:
        return max(1, 1 / n)  # the estimate n·U is all n rows, and at least one error
    f = (errors + 0.5) / n  # with a continuity correction
    half_width = z * sqrt(f * (1 - f) / n + z**2 / (4 * n**2))
    return (f + z**2 / (2 * n) + half_width) / (1 + z**2 / n)


def collapse_subtrees(root: Node, context: Context) -> None:
    """Make a leaf of each subtree from `root` down that does not lower the training errors.

    C4.5 does this before it prunes.
    """
    subtree_errors: dict[Node, float] = {}  # of each subtree, as it was grown
    for node in bottom_up(root):
        if not node.split:
            subtree_errors[node] = node.errors
            continue
        subtree_errors[node] = sum([subtree_errors[child] for child in node.children.values()])
        if subtree_errors[node] >= node.errors - COLLAPSE_TOLERANCE:
            node.make_leaf(StopReason.COLLAPSED)
            if context.report:
                context.report(_build_collapse_verdict(node, subtree_errors[node]))


def _find_largest_child(node: Node) -> Node:
    """Return the largest child of `node`. Of equally large children, C4.5 takes the last."""
    return argmax_first(reversed(node.children.values()), lambda child: child.size) or node


def _raise_subtree(node: Node, child: Node, rows: Rows, engine: Engine) -> None:
    """Replace the subtree of `node` by that of `child`, and recount it on the node's `rows`."""
    node.split = child.split
    node.children = child.children
    node.number = child.number
    _recount_subtree(node, rows, engine)


def _recount_subtree(subtree_root: Node, rows: Rows, engine: Engine) -> None:
    """Recompute the counts from `subtree_root` down on `rows`, which may reach empty branches."""
    stack = [(subtree_root, rows)]
    while stack:
        node, rows = stack.pop()
        recounted = engine.create_node(rows)
        node.counts = recounted.counts
        node.size = recounted.size
        if node.stop == StopReason.PURE and not node.is_pure:
            node.stop = StopReason.RAISED
        if node.split:
            old_children = node.children
            node.children = {}
            for branch, branch_rows in engine.partition_rows(rows, node.split).items():
                child = old_children.get(branch) or ClassNode({}, stop=StopReason.RAISED)
                node.children[branch] = child
                stack.append((child, branch_rows))


# The rest of this module only formats the worked solution.


def _iter_estimate_steps(
    node: Node, raised_leaves: list[Node], CF: float, z: float
) -> Iterator[Step]:
    """Yield the estimated errors of `node` as a leaf, as a subtree, and with `raised_leaves`."""
    largest_child = _find_largest_child(node)
    subtree_leaves = [descendant for descendant, _ in iter_preorder(node) if not descendant.split]
    alternatives = {Message("as a leaf"): [node], Message("as a subtree"): subtree_leaves}
    if largest_child.split and raised_leaves:
        alternatives[Message(t"if node {largest_child.number} is raised")] = raised_leaves

    yield Step("z", "", "", z, Message(t"at CF = {CF:g}"))
    derived_pairs = set()
    for label, leaves in alternatives.items():
        e = [leaf.errors for leaf in leaves]
        n = [leaf.size for leaf in leaves]
        for pair in zip(e, n):
            if len(leaves) <= MAX_DERIVED_LEAVES and pair not in derived_pairs:
                derived_pairs.add(pair)
                yield from _iter_limit_steps(*pair, CF, z)
        U = [upper_confidence_limit(*pair, CF, z) for pair in zip(e, n)]
        formula = format_sum("{1}·U({0}, {1})", e, n)
        estimate = sum(map(mul, n, U))
        yield Step(
            Message(t"estimated errors {label}"),
            formula,
            format_sum("{}·{}", n, U),
            estimate,
            role=KEY_ROLE,
        )


def _iter_limit_steps(e: float, n: float, CF: float, z: float) -> Iterator[Step]:
    """Yield the derivation of U(`e`, `n`), following the cases of `upper_confidence_limit`."""
    U = upper_confidence_limit(e, n, CF, z)
    name = format_formula("U({}, {})", e, n)
    if e <= 0:
        yield Step(name, "1 − CF^(1/n)", format_formula("1 − {}^(1/{})", CF, n), U)
    elif e < 1:
        yield from _iter_limit_steps(0, n, CF, z)
        yield from _iter_limit_steps(1, n, CF, z)
        U_0 = upper_confidence_limit(0, n, CF, z)
        U_1 = upper_confidence_limit(1, n, CF, z)
        substitution = format_formula("{0} + {1}·({2} − {0})", U_0, e, U_1)
        yield Step(name, "U(0, n) + e·(U(1, n) − U(0, n))", substitution, U)
    elif e + 0.5 >= n:
        yield Step(name, "", "", U, Message("as e + 0.5 ≥ n, every row is charged"))
    else:
        f = (e + 0.5) / n
        yield Step(
            "f",
            "(e + 0.5)/n",
            format_formula("({} + 0.5)/{}", e, n),
            f,
            Message("the corrected error rate"),
        )
        formula = "({f} + {z}²/(2·{n}) + {z}·√({f}·(1 − {f})/{n} + {z}²/(4·{n}²)))/(1 + {z}²/{n})"
        substitution = format_formula(formula.format(f="{0}", z="{1}", n="{2}"), f, z, n)
        yield Step(name, formula.format(f="f", z="z", n="n"), substitution, U)


def _describe_outcome(largest_child: Node, should_prune: bool, should_raise: bool) -> str:
    """Return the sentence that states a node's outcome. `should_prune` takes precedence."""
    if should_prune:
        return Message(
            "Nothing beats the leaf by more than 0.1 errors, so the node becomes a leaf."
        )
    if should_raise:
        return Message(
            t"Raising beats the leaf, and the subtree does not beat it by more than 0.1 errors. So "
            t"node {largest_child.number} takes this node's place and rows, and is pruned again."
        )
    return Message("The subtree is better by more than 0.1 errors, so it stays.")


def _build_collapse_verdict(node: Node, subtree_errors: float) -> Verdict:
    """Return the verdict on a collapsed `node`, whose subtree made `subtree_errors`."""
    steps = [
        Step(Message("training errors as a leaf"), "", "", node.errors),
        Step(Message("training errors as a subtree"), "", "", subtree_errors),
    ]
    outcome = Message("The subtree makes no fewer errors, so it collapses to a leaf.")
    return Verdict(node.number, steps, outcome)
