"""`Method`, which configures the builder, and the protocols for splitters.

`training/presets.py` defines the built-in methods.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from minitree.core.criterion import Criterion, Selection
from minitree.core.split import Candidate, Cut, Histogram, Split
from minitree.core.table import Counts, Table
from minitree.core.ties import ABS_TOLERANCE
from minitree.data.attribute import Attribute, Label
from minitree.data.dataset import EncodedDataset

type ScoreFunction = Callable[[Table], float]


class SplitEvaluator(Protocol):
    """The part of an engine that a splitter uses. `BaseEngine` documents each member."""

    data: EncodedDataset
    method: Method
    codes: Sequence[float] | None
    classes: Sequence[Label]
    min_branch_weight: float
    score: ScoreFunction

    def sum_weights(self, counts: Counts) -> float: ...

    def build_table(self, histogram: Histogram, counts: Sequence[Counts], /, r: int) -> Table: ...

    def evaluate_split(
        self, split: Split, histogram: Histogram, counts: Sequence[Counts], tried: int = 1
    ) -> Candidate | None: ...

    def find_candidate_cuts(
        self, histogram: Histogram, min_side_size: float, criterion: Criterion, /
    ) -> tuple[list[Cut], int] | None: ...


class Splitter(Protocol):
    """A module or object that finds the splits of one column."""

    NAME: str  # the value of the `splits` or `thresholds` option

    def find_best_split(self, histogram: Histogram, engine: SplitEvaluator, /) -> Candidate | None:
        """Return the best valid split of the column in `histogram`, or None if there is none."""

    def enumerate_splits(
        self, histogram: Histogram, engine: SplitEvaluator, /
    ) -> Iterable[Candidate | None]:
        """Return the splits that `find_best_split` compares, with None for an invalid split."""


class Method(NamedTuple):
    """The components and settings of one tree algorithm, such as C4.5 or ANOVA 2.0."""

    name: str
    title: str
    criterion: Criterion
    splits: Splitter  # for categorical columns
    thresholds: Splitter  # for numeric columns
    selection: Selection | None = None

    # Stopping
    alpha: float = 0  # α of ANOVA §2.3: a split's score must exceed it
    min_leaf: float = 1  # a split needs two branches with at least this weight
    max_depth: int | None = None

    # Pruning
    collapse: bool = False  # whether to first remove splits that do not lower the training error
    prune: Any = None  # a `Pruner`; `pruning/` defines that type, and `core/` cannot import it

    missing: str = "fractional"  # or "value", which gives missing values a separate branch
    tie: float = ABS_TOLERANCE  # the absolute tolerance within which two scores are tied
    smoothing: bool = False  # whether leaf probabilities are Laplace-smoothed
    coded: bool = False  # whether the score may depend on the class codes
    regression: Criterion | None = None  # the criterion for a numeric target, if there is one
    regression_title: str = ""  # the title for a numeric target, if it differs from `title`

    def get_splitter(self, attribute: Attribute) -> Splitter:
        """Return the splitter for a column of `attribute`."""
        return self.thresholds if attribute.numeric else self.splits

    def shortlist_candidates(
        self, candidates: list[Candidate], data: EncodedDataset
    ) -> list[Candidate]:
        """Return `candidates` as filtered or rescored by `selection`, if the method has one."""
        if self.selection and candidates:
            return self.selection.shortlist(candidates, data)
        return candidates
