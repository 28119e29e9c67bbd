"""Construct the fast engine, and verify it against the plain engine.

The fast engine computes the built-in scores in rearranged forms, so it would ignore an edit to a
formula or rule. Both engines therefore split seeded rows and a sample of the training rows. If
they disagree, the fit uses the plain engine.
"""

from collections.abc import Callable, Sequence
from math import isclose
from random import Random
from typing import cast

from minitree.core import multiway
from minitree.core.builder import build_tree
from minitree.core.engine import Engine
from minitree.core.method import Method
from minitree.core.node import Node
from minitree.core.regression_engine import RegressionEngine
from minitree.core.split import Candidate
from minitree.criteria import anova2, anova2_regression
from minitree.data.attribute import Attribute
from minitree.data.dataset import Column, EncodedDataset
from minitree.fast.engine import DatasetIndex, FastEngine
from minitree.fast.scores import is_built_in
from minitree.fast.snapshot import Snapshot
from minitree.i18n.message import Message
from minitree.splitters import threshold

MISMATCH_NOTE = Message(
    "A formula or rule differs from the fast engine's, so the plain engine was used."
)

SEEDED_NODE_SIZES = 3, 5, 8, 13, 21, 34, 55, 89, 144, 233
FRACTIONAL_NODE_SIZES = (34,)
LARGE_NODE_SIZES = 500, 2000  # each is seeded for a dataset of at least four times its size
MIN_SAMPLE_SIZE = 4
MAX_SAMPLE_SIZE = 32
ROWS_PER_SAMPLED_ROW = 100  # keeps the sample's cost a small fraction of the fit's
SCORE_TOLERANCE = 1e-6  # relative to the node's best score
MAX_CACHE_SIZE = 256

type EngineFactory = Callable[[EncodedDataset, Method, Sequence[float] | None], Engine]

_verification_cache: dict[tuple[object, ...], tuple[bool, Snapshot]] = {}


def create_fast_engine(plain: Engine, index: DatasetIndex, observed: bool) -> Engine:
    """Return the fast engine with the data and method of `plain`. See `verify_fast_engine`."""
    if isinstance(plain, RegressionEngine):
        from minitree.fast.regression import FastRegressionEngine

        return FastRegressionEngine(plain, observed)
    # Callers pass an engine's rows back to it unread, so their representation does not matter.
    return cast(Engine, FastEngine(plain, index, observed))


def verify_fast_engine(plain: Engine, create_plain_engine: EngineFactory) -> bool:
    """Return whether the engines agree on seeded rows and on a sample of `plain.data`.

    The result is cached for each method and dataset header, until a formula is replaced.
    """
    data = plain.data
    method = _get_stump_method(plain.method, data.target.attribute.numeric)

    def compare_engines(dataset: EncodedDataset, node_sizes: Sequence[int]) -> bool:
        reference = create_plain_engine(dataset, method, plain.codes)
        fast = create_fast_engine(reference, DatasetIndex(dataset), observed=False)
        return all(_compare_stumps(reference, fast, size) for size in node_sizes)

    def verify_seeded_rows(class_count: int, has_numeric: bool, node_sizes: Sequence[int]) -> bool:
        for sizes, is_fractional in (node_sizes, False), (FRACTIONAL_NODE_SIZES, True):
            dataset = _generate_dataset(max(sizes), class_count, has_numeric, is_fractional)
            if not compare_engines(dataset, sizes):
                return False
        return True

    def verify_dataset() -> bool:
        class_count = min(3, len(data.target.attribute.values))
        has_numeric = any(attribute.numeric for attribute in data.attributes)
        large_sizes = [size for size in LARGE_NODE_SIZES if 4 * size <= len(data)]
        arguments = class_count, has_numeric, (*SEEDED_NODE_SIZES, *large_sizes[-1:])
        if not _get_cached((method, *arguments), lambda: verify_seeded_rows(*arguments)):
            return False
        sample = _sample_rows(data)
        return compare_engines(sample, [len(sample)])

    return _get_cached((method, data.name, tuple(data.header)), verify_dataset)


def _get_cached(key: tuple[object, ...], verify: Callable[[], bool]) -> bool:
    """Return `verify()`, or its result for `key` if no definition has been replaced since."""
    if (entry := _verification_cache.get(key)) and entry[1].is_current():
        return entry[0]
    if len(_verification_cache) >= MAX_CACHE_SIZE:
        _verification_cache.clear()
    result = verify()
    _verification_cache[key] = result, Snapshot()
    return result


def _get_stump_method(method: Method, is_regression: bool) -> Method:
    """Return `method` limited to one split, with built-in parts in place of custom ones.

    Custom parts have no shortcuts and may keep state, so they must see only the training rows.
    """
    default_criterion = anova2_regression if is_regression else anova2
    has_custom_criterion = not is_built_in(method.criterion)
    keeps_selection = is_built_in(method.selection) and not has_custom_criterion
    return Method(
        name="",
        title="",
        criterion=default_criterion if has_custom_criterion else method.criterion,
        splits=method.splits if is_built_in(method.splits) else multiway,
        thresholds=method.thresholds if is_built_in(method.thresholds) else threshold,
        selection=method.selection if keeps_selection else None,
        min_leaf=2 if method.min_leaf > 1 else 1,
        max_depth=1,
        missing=method.missing,
        tie=method.tie,
    )


def _generate_dataset(
    row_count: int, class_count: int, has_numeric: bool, is_fractional: bool
) -> EncodedDataset:
    """Return seeded rows whose attributes predict the target, which is numeric at 0 classes.

    With `is_fractional`, the rows have fractional weights and missing values.
    """
    random = Random(0)
    label_count = class_count or 4
    labels = [int(random.random() * label_count) for _ in range(row_count)]

    def generate_cells(value_count: int) -> list[int | None]:
        spread = max(2.5, value_count - 2.5)
        cells = [(label + int(random.random() * spread)) % value_count for label in labels]
        return [None if is_fractional and random.random() < 0.15 else cell for cell in cells]

    columns = [Column(Attribute("category", list("abc")), generate_cells(3))]
    columns.append(Column(Attribute("binary", list("ab")), generate_cells(2)))
    columns.append(Column(Attribute("wide", list("abcdefgh")), generate_cells(8)))
    if has_numeric:
        columns.append(Column(Attribute("number"), generate_cells(5)))
    target = Column(Attribute("target", range(class_count) or None), labels)
    weights = random.choices([0.5, 1.25, 2.0], k=len(labels)) if is_fractional else None
    return EncodedDataset(columns, target, weights)


def _sample_rows(data: EncodedDataset) -> EncodedDataset:
    """Return a seeded sample of the rows of `data`."""
    size = max(MIN_SAMPLE_SIZE, min(MAX_SAMPLE_SIZE, len(data) // ROWS_PER_SAMPLED_ROW))
    return data.take(Random(0).sample(data.rows, min(size, len(data))))


def _compare_stumps(plain: Engine, fast: Engine, row_count: int) -> bool:
    """Return whether both engines score and split the first `row_count` rows alike."""
    expected, expected_values = _build_stump(plain, row_count)
    actual, actual_values = _build_stump(fast, row_count)
    if actual.split != expected.split or list(actual.children) != list(expected.children):
        return False
    if not expected.split:
        return True
    scale = abs(expected_values["score", expected.split.column])
    # The fast engine omits the scores of columns that cannot win.
    return all(
        isclose(
            value, expected_values[key], rel_tol=SCORE_TOLERANCE, abs_tol=SCORE_TOLERANCE * scale
        )
        for key, value in actual_values.items()
        if key in expected_values
    )


def _build_stump(engine: Engine, row_count: int) -> tuple[Node, dict[tuple[str, int], float]]:
    """Return the stump of the first `row_count` rows, and its scores and branch statistics."""
    values = {}

    def record_scores(
        node: Node, rows: object, candidates: list[Candidate], shortlist: list[Candidate], _: object
    ) -> None:
        shortlisted_columns = {candidate.column for candidate in shortlist}
        for candidate in candidates:
            values["score", candidate.column] = candidate.score
            values["shortlisted", candidate.column] = candidate.column in shortlisted_columns

    root = build_tree(
        engine.create_rows(range(row_count), engine.data.weights), engine, record_scores
    )
    for branch, child in root.children.items():
        values["size", branch] = child.size
        values["errors", branch] = child.errors
    return root, values
