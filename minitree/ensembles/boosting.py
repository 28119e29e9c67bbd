"""Gradient boosting. Friedman, "Greedy Function Approximation", 2001.

    1. F = the constant with the lowest loss: the mean of y
    2. for each round:
       a. compute the residuals y − F
       b. fit a small regression tree to the residuals
       c. γ = each leaf's step: the mean of its residuals
       d. F = F + rate × γ, so the learning rate is every tree's estimator weight α
    3. predict F

For two classes, y is 0 or 1, and F is the log odds of 1, whose probability is p = 1/(1 + e^−F).
The residual y − p is then the negative gradient of the log loss, and γ is one step of Newton's
method: Σ (y − p) / Σ p·(1 − p) over the leaf's rows.

A DEPARTURE: where p is near 0 or 1, the Newton step can overshoot. It is halved for as long as it
would raise the loss of the leaf's rows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from math import exp, fsum, log, log1p, tanh
from typing import Any

from minitree.core.node import LeafWeights, Node, bottom_up, iter_preorder
from minitree.core.ties import ABS_TOLERANCE
from minitree.data.attribute import Attribute
from minitree.data.dataset import Column, EncodedDataset
from minitree.ensembles.members import (
    BaseLearner,
    BoostingUpdate,
    FittedRound,
    Votes,
    route_dataset,
)
from minitree.errors import ByInterface, MinitreeError
from minitree.i18n.message import Message
from minitree.training.options import Options
from minitree.training.tree import FittedTree

TITLE = Message("a sum of small regression trees on the residuals")
MAX_SAFE_STEP = 1  # p·(1 − p) grows at most e-fold over this change of F, too little to overshoot


def get_default_options(data: EncodedDataset) -> Options:
    """Return a depth limit of 3. Raise MinitreeError unless `data` is numeric or binary."""
    if not data.target.attribute.numeric and (m := len(data.compute_class_sizes())) != 2:
        raise MinitreeError(
            ByInterface(
                t"boosting needs numbers or two classes, got {m:,} classes; use "
                t"ensemble='adaboost' or 'forest'",
                f"boosting needs numbers or two classes, not {m:,}; "
                "use --ensemble adaboost or forest",
            )
        )
    return Options(max_depth=3)


def fit_rounds(learner: BaseLearner) -> Iterator[FittedRound]:
    """Fit and yield the rounds of gradient boosting on `learner.data` (steps 1 and 2)."""
    data = learner.data
    root = learner.root
    is_classification = bool(root.counts)
    residual_attribute = create_residual_attribute(data.target.attribute)
    y = encode_targets(data, root)
    # Step 1: start from a constant.
    F = [compute_initial_value(root)] * len(data)
    for k in range(learner.tree_count):
        # Step 2a: compute the residuals, and stop if they are all 0.
        fitted = list(map(sigmoid, F)) if is_classification else F
        residuals = [y_i - fitted_i for y_i, fitted_i in zip(y, fitted)]
        if k > 0 and max(map(abs, residuals)) <= ABS_TOLERANCE * (max(y) - min(y)):
            return

        # Step 2b: fit a regression tree to the residuals.
        residual_data = data.replace(target=Column(residual_attribute, residuals))
        tree = learner.fit_tree(residual_data, k)

        # Step 2c: compute the steps γ. In regression they are the tree's leaf means.
        row_leaf_weights = route_dataset(tree, data)
        steps = None
        if is_classification:
            steps = _compute_newton_steps(tree, row_leaf_weights, y, F, data, learner.rate)
        fitted_round = FittedRound(tree, learner.rate, steps=steps, data=residual_data)
        row_steps = [compute_step(fitted_round, leaf_weights) for leaf_weights in row_leaf_weights]

        # Step 2d: update F.
        new_F = [F_i + learner.rate * step_i for F_i, step_i in zip(F, row_steps)]
        yield fitted_round._replace(update=BoostingUpdate(F, row_steps, new_F))
        F = new_F


def create_residual_attribute(target: Attribute) -> Attribute:
    """Return the numeric attribute that holds the residuals of `target`."""
    return Attribute(Message(t"residual of {target.name}"))


def get_binary_classes(root: Node) -> list[int]:
    """Return the class indices for y = 0 and y = 1. The minority class at `root` has y = 1."""
    return sorted(root.counts, key=lambda j: (-root.counts[j], j))


def encode_targets(data: EncodedDataset, root: Node) -> Sequence[float]:
    """Return y for each row of `data`: the numeric target, or 0 or 1 in classification."""
    if not root.counts:
        return data.target.cells
    _, positive = get_binary_classes(root)
    return [int(j == positive) for j in data.target.cells]


def compute_initial_value(root: Node) -> float:
    """Return the initial F (step 1): the mean at `root`, or the log odds of y = 1."""
    if not root.counts:
        return root.prediction
    negative, positive = get_binary_classes(root)
    return log(root.counts[positive] / root.counts[negative])


def sigmoid(F: float) -> float:
    """Return p = 1/(1 + e^−F) for the log odds `F`."""
    return (1 + tanh(F / 2)) / 2  # this form cannot overflow


def compute_newton_sums(
    tree: FittedTree,
    row_leaf_weights: list[LeafWeights],
    y: Sequence[float],
    p: Sequence[float],
    data: EncodedDataset,
) -> tuple[dict[Node, float], dict[Node, float]]:
    """Return Σ (y − p) and Σ p·(1 − p) for each node of `tree` (step 2c).

    Internal nodes are included, as a new row stops at one if it matches no branch.
    """
    gradients: dict[Node, float] = defaultdict(float)
    hessians: dict[Node, float] = defaultdict(float)
    for leaf_weights, y_i, p_i, weight in zip(row_leaf_weights, y, p, data.weights or repeat(1)):
        for node, fraction in leaf_weights:
            gradients[node] += fraction * weight * (y_i - p_i)
            hessians[node] += fraction * weight * p_i * (1 - p_i)
    for node in bottom_up(tree.root):
        for sums in gradients, hessians:
            sums[node] += sum(sums[child] for child in node.children.values())
    return gradients, hessians


def compute_step(fitted_round: FittedRound, leaf_weights: LeafWeights) -> float:
    """Return γ of `fitted_round` for a row with `leaf_weights` (step 2c)."""
    if steps := fitted_round.steps:
        return sum([fraction * steps[node.number] for node, fraction in leaf_weights])
    return fitted_round.tree.predict_value(leaf_weights)


def compute_votes(fitted_round: FittedRound, leaf_weights: LeafWeights) -> Votes:
    """Return rate × γ, the term that `fitted_round` adds to F for `leaf_weights` (step 2d)."""
    return {0: fitted_round.say * compute_step(fitted_round, leaf_weights)}


def aggregate_votes(votes: Votes, root: Node) -> Any:
    """Return F for the summed `votes`, or the two class probabilities that F gives (step 3)."""
    F = compute_initial_value(root) + votes[0]
    if not root.counts:
        return F
    negative, positive = get_binary_classes(root)
    return {negative: sigmoid(-F), positive: sigmoid(F)}


def _compute_newton_steps(
    tree: FittedTree,
    row_leaf_weights: list[LeafWeights],
    y: Sequence[float],
    F: Sequence[float],
    data: EncodedDataset,
    rate: float,
) -> dict[int, float]:
    """Return the step at each node number, halved while `rate` × step raises the node's loss."""
    terminal_rows: dict[Node, list[tuple[int, float]]] = defaultdict(list)
    for row_index, (leaf_weights, weight) in enumerate(
        zip(row_leaf_weights, data.weights or repeat(1))
    ):
        for node, fraction in leaf_weights:
            terminal_rows[node].append((row_index, fraction * weight))

    def compute_loss(node: Node, change: float) -> float:
        return fsum(
            weight * _compute_log_loss(y[i], F[i] + change)
            for descendant, _ in iter_preorder(node)
            for i, weight in terminal_rows[descendant]
        )

    gradients, hessians = compute_newton_sums(
        tree, row_leaf_weights, y, list(map(sigmoid, F)), data
    )
    steps = {}
    for node, hessian in hessians.items():
        gamma = gradients[node] / hessian if hessian else 0
        while abs(rate * gamma) > MAX_SAFE_STEP:
            if compute_loss(node, rate * gamma) <= compute_loss(node, 0):
                break
            gamma /= 2
        steps[node.number] = gamma
    return steps


def _compute_log_loss(y: float, F: float) -> float:
    """Return −ln of the probability of `y` under the log odds `F`, without overflow."""
    return max(-F if y else F, 0) + log1p(exp(-abs(F)))
