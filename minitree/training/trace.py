"""A record of the decisions of the builder and the pruner, for worked solutions."""

from typing import NamedTuple

from minitree.core.engine import Engine, Rows
from minitree.core.node import Node, StopReason, iter_preorder
from minitree.core.split import Candidate, Histogram
from minitree.document.steps import Verdict
from minitree.splitters import c45_threshold, one_vs_rest, subset, threshold
from minitree.splitters.sides import get_min_side_size

type _Observation = tuple[Rows, list[Candidate], list[Candidate], Candidate | None]


class Decision(NamedTuple):
    """The state of one node before pruning, with its candidate splits."""

    node: Node  # a copy, with no children
    origin: tuple[int, int] | None  # the parent's number, and the branch that leads here
    depth: int
    rows: Rows
    candidates: list[Candidate]
    shortlist: list[Candidate]
    best: Candidate | None
    forced: bool = False  # `best` comes from the `force` option, and may not score highest

    @property
    def number(self) -> int:
        return self.node.number

    def rank_candidates(self) -> list[tuple[Candidate, Candidate | None]]:
        """Return the candidates, best first, each with its shortlist entry or None."""
        shortlisted = {candidate.split.column: candidate for candidate in self.shortlist}

        def get_sort_key(candidate: Candidate) -> tuple[bool, float]:
            entry = shortlisted.get(candidate.split.column)
            is_winner = (
                not self.forced and self.best is not None and candidate.split == self.best.split
            )
            return is_winner, float(f"{(entry or candidate).score:.9g}")

        ranked = sorted(self.candidates, key=get_sort_key, reverse=True)
        return [(candidate, shortlisted.get(candidate.split.column)) for candidate in ranked]


class Trace:
    """The decision at each node of one tree, and the pruner's verdicts."""

    def __init__(self, engine: Engine, plain_engine: Engine) -> None:
        self.data = engine.data
        self.method = engine.method
        self.decisions: dict[int, Decision] = {}  # by node number
        self.verdicts: list[Verdict] = []  # in the order of pruning
        self.forced_numbers: set[int] = set()
        # If true, explanations omit command-line advice and allow any tie-break.
        self.for_students = False
        self.original_root_number = 1  # the final root's node number before pruning
        self._engine = engine
        self._plain_engine = plain_engine
        self._observations: dict[Node, _Observation] = {}

    def record_node(
        self,
        node: Node,
        rows: Rows,
        candidates: list[Candidate],
        shortlist: list[Candidate],
        best: Candidate | None,
    ) -> None:
        """Record the split search at `node`. This is the builder's node callback."""
        self._observations[node] = rows, candidates, shortlist, best

    def record_grown_tree(self, root: Node) -> None:
        """Store a `Decision` for each node under `root`, after numbering and before pruning."""
        from copy import copy  # imported late, as most fits have no trace

        origins: dict[Node, tuple[int, int]] = {}
        for node, depth in iter_preorder(root):
            origins |= {child: (node.number, branch) for branch, child in node.children.items()}
            snapshot = copy(node)
            snapshot.children = {}
            self.decisions[node.number] = Decision(
                snapshot,
                origins.get(node),
                depth,
                *self._observations[node],
                node.number in self.forced_numbers,
            )
        self._observations = {}

    def get_original_number(self, node: Node) -> int:
        """Return the number that `node` had before pruning."""
        return self.original_root_number if node.number == 1 else node.number

    # The methods below recompute, on demand, values that the builder does not store.

    def get_row_weights(self, decision: Decision) -> dict[int, float]:
        """Return the weight of each row at `decision`, in order of row index."""
        return dict(sorted(self._engine.get_row_weights(decision.rows).items()))

    def compute_histogram(self, decision: Decision, column: int) -> Histogram:
        """Return the histogram of `column` for the rows at `decision`."""
        return self._plain_engine.compute_histogram(
            self.get_row_weights(decision), decision.node, column
        )

    def get_min_branch_weight(self, histogram: Histogram) -> float:
        """Return the weight that two branches must reach in a split of `histogram`."""
        splitter = self.method.get_splitter(self.data.attributes[histogram.column])
        if splitter is c45_threshold:
            return c45_threshold.get_c45_min_side_size(histogram, self._plain_engine)
        if splitter in (threshold, subset, one_vs_rest):
            return get_min_side_size(histogram, self._plain_engine)
        return self._plain_engine.min_branch_weight

    def get_engine_and_root_rows(self) -> tuple[Engine, Rows]:
        """Return the plain engine, and the root's rows in that engine's format."""
        return self._plain_engine, self.get_row_weights(self.decisions[1])

    def is_always_pruned(self, decision: Decision) -> bool:
        """Return whether growth stopped at `decision` because pruning would remove any split."""
        return decision.node.stop == StopReason.ALWAYS_PRUNED

    def has_allowed_split(self, decision: Decision, column: int) -> bool:
        """Return whether `column`, which has no candidate at `decision`, has an allowed split."""
        splitter = self.method.get_splitter(self.data.attributes[column])
        return bool(
            splitter.find_best_split(self.compute_histogram(decision, column), self._plain_engine)
        )

    def compute_value_weights(self, histogram: Histogram) -> list[float]:
        """Return the total row weight of each value in `histogram`."""
        return list(map(self._plain_engine.sum_weights, histogram.counts))

    def list_column_splits(
        self, decision: Decision, column: int, max_count: int
    ) -> list[Candidate]:
        """Return every allowed split of `column` at `decision`; none if over `max_count` exist."""
        splitter = self.method.get_splitter(self.data.attributes[column])
        candidates = []
        for candidate in filter(
            None,
            splitter.enumerate_splits(self.compute_histogram(decision, column), self._plain_engine),
        ):
            candidates.append(candidate)
            if len(candidates) > max_count:
                return []
        return candidates
