"""Rules that alter any engine's split search: `max_features`, `cp` and a random tie order."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import batched
from random import Random

from minitree.core.builder import select_best_candidate
from minitree.core.engine import BaseEngine, Engine
from minitree.core.node import Node
from minitree.core.split import Candidate
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError, Parameter
from minitree.training.options import Options


def apply_restrictions(engine: Engine, data: EncodedDataset, options: Options) -> Engine:
    """Return a copy of `engine` with the tie order, column sampler and root for `options`."""
    engine = copy(engine)
    seed = options.random_seed
    column_count = len(engine.column_indices)
    if options.ensemble is not None:
        engine.column_indices = Random(f"{seed}/ties").sample(engine.column_indices, column_count)
    max_features = int(options.max_features or 0)
    if 0 < max_features < column_count:
        if options.force is not None:
            raise MinitreeError(
                t"{Parameter('force')} may name a column that is not drawn; drop "
                t"{Parameter('max_features')}"
            )
        engine.column_sampler = RandomColumnSampler(
            max_features, Random(seed), engine.column_indices
        )
    if engine.method.prune:
        engine.root = engine.create_node(
            engine.create_rows(data.get_nonzero_weight_rows(), data.weights)
        )
    return engine


class RandomColumnSampler:
    """Searches random batches of `max_features` columns until one column would split the node."""

    def __init__(self, max_features: int, random: Random, tie_order: Sequence[int]) -> None:
        self.max_features = max_features
        self.random = random
        self.ranks = {column_index: rank for rank, column_index in enumerate(tie_order)}

    def find_candidates[R](self, engine: BaseEngine[R], rows: R, node: Node) -> list[Candidate]:
        """Return the candidates of the drawn columns, in tie order."""
        method = engine.method
        candidates: list[Candidate] = []
        for batch in _draw_columns(len(self.ranks), self.max_features, self.random):
            candidates += engine.find_best_splits(
                rows, node, sorted(batch, key=self.ranks.__getitem__)
            )
            candidates.sort(key=lambda candidate: self.ranks[candidate.column])
            if select_best_candidate(method.shortlist_candidates(candidates, engine.data), method):
                break
        return candidates


def _draw_columns(column_count: int, k: int, random: Random) -> Iterator[Sequence[int]]:
    """Yield every column index once, in random batches of `k`."""
    yield (first_batch := random.sample(range(column_count), k))
    remaining = random.sample(sorted(set(range(column_count)) - set(first_batch)), column_count - k)
    yield from batched(remaining, k, strict=False)
