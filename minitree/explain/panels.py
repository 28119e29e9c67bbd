"""The detail panel for a node of the final tree: a summary, then how it was grown and pruned."""

from collections import defaultdict
from collections.abc import Iterator

from minitree.core.node import Node, get_parent_map, iter_preorder
from minitree.document.blocks import Block, Heading
from minitree.document.steps import Verdict
from minitree.explain import decision as decision_text
from minitree.explain.arithmetic import iter_symbol_legend
from minitree.explain.labels import (
    describe_node_rows,
    format_empty_branches,
    format_node_conditions,
    format_node_distribution,
    format_node_prediction,
    format_split_attribute,
    format_split_label,
)
from minitree.explain.rows import build_data_grid, is_small_dataset
from minitree.explain.solution import explain_pruning_path, explain_verdict, iter_pruning_legend
from minitree.i18n.message import Message, Separator, join_messages
from minitree.training.stop_reasons import describe_stop_reason, explain_stop_reason
from minitree.training.trace import Decision
from minitree.training.tree import FittedTree


class NodePanelBuilder:
    """A builder of the detail panels for the nodes of one tree."""

    def __init__(self, tree: FittedTree) -> None:
        self.tree = tree
        self.parents = get_parent_map(tree.root)
        self._conditions = format_node_conditions(tree)
        self._depths = dict(iter_preorder(tree.root))
        self._decisions = tree.trace.decisions if tree.trace else {}
        # Each node number's verdicts, with their indices in the order of pruning.
        self._verdicts: dict[int, list[tuple[int, Verdict]]] = defaultdict(list)
        if tree.trace:
            for index, verdict in enumerate(tree.trace.verdicts):
                self._verdicts[verdict.number].append((index, verdict))

    def build_panel(self, node: Node, show_arithmetic: bool = True) -> list[Block]:
        """Return the complete panel of `node`, with the arithmetic if `show_arithmetic` is true."""
        rule = Message(t"Rule: {self._format_rule(node)}.")
        return [*self.build_summary(node), rule, *self.build_history(node, show_arithmetic)]

    def build_summary(self, node: Node) -> list[Block]:
        """Return the heading of `node`, its rows and prediction, and why it is a split or leaf."""
        description = describe_node_rows(self.tree, node)
        if not node.split:
            prediction = format_node_prediction(self.tree, node)
            description = Message(t"{description} It predicts {prediction}.")
        reasons = join_messages(
            self._iter_reasons(node, self._get_decision(node)), Separator.SENTENCE
        )
        return [Heading(Message(t"Node {node.number}")), description, reasons]

    def build_history(self, node: Node, show_arithmetic: bool) -> list[Block]:
        """Return how `node` was grown and pruned, with the arithmetic if `show_arithmetic`."""
        if decision := self._get_decision(node):
            return [
                *self._explain_growth(node, decision, show_arithmetic),
                *self._explain_pruning(node, decision, show_arithmetic),
            ]
        return [] if self.tree.trace else [Message("Fit with trace=True to see the arithmetic.")]

    def build_empty_leaf_panel(self, node: Node) -> list[Block]:
        """Return the panel for the empty branches of `node`."""
        assert node.split
        tree = self.tree
        name = format_split_attribute(tree, node.split)
        return [
            Heading(Message(t"Empty leaf under node {node.number}")),
            Message(t"0 rows. It predicts {format_node_prediction(tree, node)}."),
            Message(
                t"No training row at node {node.number} has this {name}, so a new row that does "
                t"gets that node's answer, from {format_node_distribution(tree, node)}."
            ),
            Message(
                t"Rule: {self._format_rule(node)}, and then {name}: "
                t"{format_empty_branches(tree, node)}."
            ),
        ]

    def _get_decision(self, node: Node) -> Decision | None:
        """Return the builder's decision at `node`, or None if the trace has none."""
        trace = self.tree.trace
        return self._decisions.get(trace.get_original_number(node)) if trace else None

    def _format_rule(self, node: Node) -> str:
        """Return the conjunction of the conditions on the path from the root to `node`."""
        path = [self._conditions[node]]
        ancestor = self.parents.get(node)
        while ancestor is not None and ancestor is not self.tree.root:
            path.append(self._conditions[ancestor])
            ancestor = self.parents[ancestor]
        return join_messages(reversed(path), Separator.AND)

    def _find_replaced_nodes(self, node: Node, decision: Decision) -> list[int]:
        """Return the numbers of the nodes that subtree raising replaced by `node`, bottom up."""
        parent_number = self.parents[node].number if node in self.parents else None
        node_numbers = []
        while decision.origin and decision.origin[0] != parent_number:
            decision = self._decisions[decision.origin[0]]
            node_numbers.append(decision.number)
        return node_numbers

    def _has_moved(self, node: Node, decision: Decision) -> bool:
        """Return whether subtree raising removed a test from the path to `node`."""
        return self._depths[node] != decision.depth

    def _iter_reasons(self, node: Node, decision: Decision | None) -> Iterator[str]:
        """Yield the sentences that say why `node` is a split or a leaf, and if it was raised."""
        tree = self.tree
        has_moved = decision is not None and self._has_moved(node, decision)
        if node.split and decision and not has_moved:
            yield from decision_text.explain_outcome(tree, decision)
        elif node.split and has_moved:
            name = format_split_label(tree, node.split)
            yield Message(t"Split on {name}, which was chosen on the rows that it had as grown.")
        elif node.split:
            yield Message(t"Split on {format_split_label(tree, node.split)}.")
        elif tree.trace and decision and not decision.best and not has_moved:
            yield Message(t"It is a leaf, because {explain_stop_reason(decision, tree.trace)}.")
        elif decision and not decision.best:
            yield Message(
                t"It is a leaf. As grown, "
                t"the reason was that {describe_stop_reason(decision.node)}."
            )
        elif node.stop == "raised":
            yield Message(
                "It is a leaf, for a branch that was empty until subtree raising brought rows."
            )
        else:
            yield Message(t"It is a leaf, because {describe_stop_reason(node)}.")
        if decision and (replaced_numbers := self._find_replaced_nodes(node, decision)):
            subject = (
                Message("it")
                if decision.number == node.number
                else Message(t"node {decision.number}")
            )
            top = replaced_numbers[-1]
            yield Message(
                t"Subtree raising put {subject} in the place of node {top}, with all its rows."
            )
        elif has_moved:
            yield Message(
                "Subtree raising above it took a test out of its rule, which may bring more rows."
            )

    def _explain_growth(
        self, node: Node, decision: Decision, show_arithmetic: bool
    ) -> Iterator[Block]:
        """Yield the blocks that explain `decision`, which the builder made at `node`."""
        tree = self.tree
        has_moved = self._has_moved(node, decision)
        has_changed = has_moved or bool(node.split) != bool(decision.best)
        if has_changed:
            yield Heading(Message("As grown"), 2)
            if has_moved:
                yield Message(t"{decision_text.format_decision_title(tree, decision)}.")
                yield describe_node_rows(tree, decision.node)
            yield from decision_text.explain_outcome(tree, decision)
        if not show_arithmetic:
            if decision.candidates:
                yield decision_text.build_ranking_grid(
                    tree, decision.rank_candidates(), narrow=True, include_key_steps=False
                )
                yield Message(t"For the arithmetic, run with --explain --node {decision.number}.")
            return
        yield from decision_text.explain_ranking(tree, decision, narrow=True)
        if tree.trace and is_small_dataset(tree.trace.data):
            yield build_data_grid(tree.trace.data, tree.trace.get_row_weights(decision))
        if decision.candidates:
            yield Heading(
                Message("The arithmetic, as grown") if has_changed else Message("The arithmetic"), 2
            )
            yield from iter_symbol_legend(tree)
            yield from decision_text.explain_candidates(
                tree, decision, decision_text.MAX_EXPLAINED_CANDIDATES
            )

    def _explain_pruning(
        self, node: Node, decision: Decision, show_arithmetic: bool
    ) -> Iterator[Block]:
        """Yield the pruning tests at `node` and at the nodes it replaced, in the order made."""
        node_numbers = [decision.number, *self._find_replaced_nodes(node, decision)]
        verdicts = sorted(entry for number in node_numbers for entry in self._verdicts[number])
        for index, (_, verdict) in enumerate(verdicts):
            yield Heading(Message(t"Pruning at node {verdict.number}"), 2)
            if show_arithmetic:
                if index == 0:
                    yield from iter_pruning_legend(self.tree)
                yield from explain_verdict(verdict)
            else:
                yield verdict.outcome
        if node is self.tree.root and self.tree.sequence:
            yield Heading(Message("The sequence of trees"), 2)
            yield from explain_pruning_path(self.tree)
