"""A fitted ensemble, and the aggregation of its trees' votes."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from minitree.data.attribute import NamedRow
from minitree.ensembles.algorithms import ALGORITHMS, Algorithm
from minitree.ensembles.bagging import BootstrapSampler
from minitree.ensembles.importance import compute_permutation_importances
from minitree.ensembles.members import BaseLearner, FittedRound, Votes
from minitree.errors import ByInterface, MinitreeError
from minitree.training.model import Columns, Model
from minitree.training.tree import FittedTree

# The class probabilities or the number, and whether the row reached no leaf in any tree.
type EnsembleOutput = tuple[Any, bool]
BOOTSTRAP_ALGORITHMS = ("bagging", "forest")  # they fit trees to bootstrap samples
PROBABILITY_DECIMALS = 12


class FittedEnsemble(Model):
    """A fitted ensemble. `root` is a node of all training rows, and gives boosting's initial F."""

    KIND_NAME = "ensemble"
    rounds: tuple[FittedRound, ...]
    learner: BaseLearner | None = None  # None after saving or pickling

    @property
    def trees(self) -> Sequence[FittedTree]:
        return [fitted_round.tree for fitted_round in self.rounds]

    @cached_property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.settings["ensemble"]]

    @cached_property
    def bags(self) -> BootstrapSampler | None:
        """The bootstrap samples; None if the algorithm draws none or `learner` is None."""
        if not self.learner or self.settings["ensemble"] not in BOOTSTRAP_ALGORITHMS:
            return None
        return BootstrapSampler(self.learner)

    def get_weighted_trees(self) -> list[tuple[FittedTree, float]]:
        return [(fitted_round.tree, fitted_round.say) for fitted_round in self.rounds]

    def iter_staged_votes(
        self, rows: Sequence[int], columns: Columns, bags: BootstrapSampler | None = None
    ) -> Iterator[tuple[dict[int, Votes], set[int]]]:
        """Yield, after each round, the summed votes of `rows` and the rows that reached a leaf.

        With `bags`, a tree votes only on the rows that are out of its bag.
        """
        votes: dict[int, Votes] = defaultdict(dict)
        routed_rows: set[int] = set()
        for k, fitted_round in enumerate(self.rounds):
            voting_rows = sorted(set(rows).difference(bags.draw_row_counts(k))) if bags else rows
            for leaf_weights, row_indices in fitted_round.tree.route_rows(voting_rows, columns):
                if not fitted_round.tree.find_unmatched_columns(leaf_weights)[1]:
                    routed_rows.update(row_indices)
                for key, value in self.algorithm.compute_votes(fitted_round, leaf_weights).items():
                    for row_votes in map(votes.__getitem__, row_indices):
                        row_votes[key] = row_votes.get(key, 0) + value
            yield votes, routed_rows

    def route_rows(
        self, rows: Sequence[int], columns: Columns, bags: BootstrapSampler | None = None
    ) -> Iterator[tuple[EnsembleOutput, Sequence[int]]]:
        """Yield the output for each of `rows`. With `bags`, only out-of-bag trees vote."""
        [(votes, routed_rows)] = deque(self.iter_staged_votes(rows, columns, bags), maxlen=1)
        for row, row_votes in votes.items():
            yield (
                (self.algorithm.aggregate_votes(row_votes, self.root), row not in routed_rows),
                [row],
            )

    def route_named_row(self, row: Mapping[str, object]) -> EnsembleOutput:
        named_row = NamedRow(row, self.attributes, self.header)
        return next(
            self.route_rows([0], {column: [named_row[column]] for column in self.tested_columns})
        )[0]

    def compute_probabilities(self, output: EnsembleOutput) -> dict[int, float]:
        """Return the probabilities in `output`, rounded so that equal sums tie in a ranking."""
        return {j: round(probability, PROBABILITY_DECIMALS) for j, probability in output[0].items()}

    def predict_value(self, output: EnsembleOutput) -> float:
        return float(output[0])

    def find_unmatched_columns(self, output: EnsembleOutput) -> tuple[list[int], bool]:
        return self.tested_columns, output[1]

    def take_first_rounds(self, count: int) -> FittedEnsemble:
        """Return the ensemble of the first `count` rounds."""
        truncated = FittedEnsemble(
            self.root, self.attributes, self.target, self.header, self.settings, ()
        )
        truncated.rounds = self.rounds[:count]
        truncated.learner = self.learner
        return truncated

    def member(self, number: int) -> FittedTree:
        """Return tree `number`, counted from 1. A traced ensemble refits it with a trace."""
        if number not in range(1, len(self.rounds) + 1):
            raise MinitreeError(
                ByInterface(
                    t"number must be from 1 to {len(self.rounds):,} (the tree count), "
                    t"got {number!r}",
                    f"--member must be from 1 to {len(self.rounds):,}, not {number}",
                )
            )
        fitted_round = self.rounds[number - 1]
        if self.learner and fitted_round.data:
            return self.learner.fit_tree(fitted_round.data, number - 1, traced=True)
        return fitted_round.tree

    @cached_property
    def out_of_bag_predictions(self) -> list[tuple[Any, bool, Sequence[int]]]:
        """The training rows' predictions, each from only the trees that did not draw the row."""
        if not self.learner or not self.bags:
            return []
        data = self.learner.unweighted
        columns = {index: data.columns[index].cells for index in self.tested_columns}
        predict = self.predict_value if self.target.numeric else self.compute_probabilities
        return [
            (predict(output), output[1], row_indices)
            for output, row_indices in self.route_rows(data.rows, columns, self.bags)
        ]

    @cached_property
    def permutation_importances(self) -> dict[str, float] | None:
        """Each attribute's rise in out-of-bag error when shuffled; None without out-of-bag rows."""
        if not self.learner or not self.bags:
            return None
        return compute_permutation_importances(self.trees, self.bags, self.learner.unweighted)

    def __repr__(self) -> str:
        name = self.settings["ensemble"]
        criterion = self.settings["criterion"]
        return (
            f"<Ensemble for {self.target.name!r}: {name} of {len(self.rounds):,} {criterion} trees>"
        )
