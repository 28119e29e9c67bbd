"""The protocol of an ensemble algorithm, and the modules that implement it."""

from collections.abc import Iterator
from typing import Any, Protocol

from minitree.core.node import LeafWeights, Node
from minitree.data.dataset import EncodedDataset
from minitree.ensembles import adaboost, bagging, boosting, forest
from minitree.ensembles.members import BaseLearner, FittedRound, Votes
from minitree.i18n.message import Message
from minitree.training.options import Options


class Algorithm(Protocol):
    """How an ensemble fits its trees and combines their predictions."""

    TITLE: Message  # the description in reports

    def get_default_options(self, data: EncodedDataset) -> Options:
        """Return the trees' default options. Raise MinitreeError if `data` is not supported."""

    def fit_rounds(self, learner: BaseLearner) -> Iterator[FittedRound]:
        """Fit and yield at most `learner.tree_count` rounds."""

    def compute_votes(self, fitted_round: FittedRound, leaf_weights: LeafWeights) -> Votes:
        """Return the votes of `fitted_round` for a row with `leaf_weights`."""

    def aggregate_votes(self, votes: Votes, root: Node) -> Any:
        """Return the class probabilities, or the number, for a row's summed `votes`."""


ALGORITHMS: dict[str, Algorithm] = {
    "bagging": bagging,
    "forest": forest,
    "adaboost": adaboost,
    "boosting": boosting,
}
