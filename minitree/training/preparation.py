"""Preparation for a fit: the data, the weights, the held-out rows and the engine."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

from minitree.core import multiway
from minitree.core.engine import Engine, Rows
from minitree.core.method import Method
from minitree.core.regression_engine import RegressionEngine
from minitree.data.attribute import UNSEEN
from minitree.data.binning import convert_to_numeric, discretize_columns
from minitree.data.dataset import EncodedDataset, find_column, reencode_dataset
from minitree.data.duplicates import split_frequency_weights
from minitree.data.folds import InnerFolds
from minitree.errors import MinitreeError, Parameter
from minitree.fast.checks import MISMATCH_NOTE as MISMATCH_NOTE
from minitree.fast.checks import create_fast_engine, verify_fast_engine
from minitree.fast.engine import DatasetIndex as DatasetIndex
from minitree.i18n.message import Message
from minitree.limits import LIMITS
from minitree.training.class_codes import compute_class_codes
from minitree.training.class_weights import apply_class_weight
from minitree.training.options import Options, find_unused_options
from minitree.training.plugins import CustomCriterion
from minitree.training.trace import Trace

MAX_PLAIN_CELLS = 100  # rows × attributes; up to here, the fast engine saves less than its start-up
HOLDOUT_FOLD_COUNT = 3  # one fold is the default validation set


class TrainingPlan(NamedTuple):
    """The inputs for growing and pruning one tree."""

    data: EncodedDataset
    method: Method
    options: Options
    training: EncodedDataset  # the rows to grow on, with their class weights
    validation: EncodedDataset | None  # the rows to prune with
    plain_engine: Engine
    fast_index: DatasetIndex | None  # None if the fit uses the plain engine
    notes: list[str]
    start_time: float  # from `perf_counter`

    def start_growth(self, traced: bool) -> tuple[Engine, Rows, Trace | None]:
        """Return a new engine, the root's rows, and an empty trace if `traced` is true."""
        engine = self._create_engine(traced)
        data = self.training
        rows = engine.create_rows(
            data.get_nonzero_weight_rows() if data.weights else data.rows, data.weights
        )
        trace = Trace(engine, self.plain_engine) if traced else None
        return engine, rows, trace

    def _create_engine(self, traced: bool) -> Engine:
        """Return the fast or the plain engine, with the restrictions that the options require."""
        engine = self.plain_engine
        if self.fast_index:
            is_observed = traced or self.options.force is not None
            engine = create_fast_engine(engine, self.fast_index, is_observed)
        is_random = bool(self.options.max_features or self.options.ensemble)
        if not is_random and not getattr(self.method.prune, "cp", 0):
            return engine
        from minitree.training.restrictions import apply_restrictions  # most fits do not need it

        return apply_restrictions(engine, self.training, self.options)


def create_training_plan(
    data: EncodedDataset, method: Method, options: Options, index: DatasetIndex | None
) -> TrainingPlan:
    """Return the plan for fitting `method` to `data`, reusing `index` if it covers `data`."""
    is_full_dataset = len(data) == len(data.target.cells)  # as opposed to a fold or a bag
    has_row_weights = bool(data.weights)
    data = apply_column_scales(prepare_dataset(data, options), method)
    notes = [] if options.is_default else find_unused_options(method, options)
    if is_full_dataset and has_row_weights and needs_inner_folds(method, options):
        data = split_frequency_weights(data, options.duplicates)
    # Folds and ensemble members pass an `index`, and share the fast engine's start-up cost.
    is_small = not index and len(data) * len(data.columns) <= MAX_PLAIN_CELLS
    if options.engine == "plain" or (is_small and options.engine is None):
        index = None
    elif not index or not index.is_valid_for(data):
        data = compact_dataset(data)
        index = DatasetIndex(data)
    training = data
    validation = None
    if data.weights or options.class_weight is not None:
        training = apply_class_weight(data, options.class_weight)
    if method.prune:
        training, validation = _split_validation_rows(data, training, method, options, notes)
    if isinstance(method.criterion, CustomCriterion):
        method = _start_custom_criterion(method, method.criterion, training)
    growth_method = _adjust_min_leaf_for_weights(method, data, options) if data.weights else method
    codes = compute_class_codes(options.class_codes, data) if method.coded else None
    engine = create_plain_engine(data, growth_method, codes)
    if index and not verify_fast_engine(engine, create_plain_engine):
        index = None
        notes.append(MISMATCH_NOTE)
    return TrainingPlan(
        data, method, options, training, validation, engine, index, notes, perf_counter()
    )


def create_plain_engine(
    data: EncodedDataset, method: Method, codes: Sequence[float] | None
) -> Engine:
    """Return the plain classification or regression engine, according to the target of `data`."""
    engine_class = RegressionEngine if data.target.attribute.numeric else Engine
    return engine_class(data, method, codes)


def infer_task(data: EncodedDataset, options: Options) -> Options:
    """Return `options`, with `regression` inferred from a numeric target if it is unspecified."""
    if data.target_kind != "numbers":
        return options
    binned_columns = [data.header[find_column(name, data.header)] for name in options.bins or ()]
    if options.regression is not None:
        return options
    return replace(options, regression=data.target.attribute.name not in binned_columns)


def apply_column_scales(data: EncodedDataset, method: Method) -> EncodedDataset:
    """Return `data` with each column on its scale, unless `method` has multiway splits."""
    if method.splits is multiway:
        return data
    return data.replace(columns=[column.expand_to_full_scale() for column in data.columns])


def prepare_for_resampling(data: EncodedDataset, options: Options) -> EncodedDataset:
    """Return the rows that folds, holdouts and bags draw from.

    Rows of weight 0 are dropped, and frequency weights are split as `options.duplicates` requires.
    """
    if len(data.get_nonzero_weight_rows()) < len(data.target.cells):
        data = _drop_zero_weight_rows(data)
    return split_frequency_weights(data, options.duplicates)


def compact_dataset(data: EncodedDataset) -> EncodedDataset:
    """Return `data` without the cells of the rows that it excludes."""
    return data.take(data.rows) if len(data) < len(data.target.cells) else data


def prepare_dataset(data: EncodedDataset, options: Options) -> EncodedDataset:
    """Return `data` with the bins in `options` applied, and without rows of weight 0.

    Raise MinitreeError if the target does not suit the task.
    """
    if (data.weights and not all(data.weights)) or options.bins is not None:
        data = discretize_columns(_drop_zero_weight_rows(data), (options.bins or {}))
    if options.regression:
        return _convert_target_to_numeric(compact_dataset(data))
    if data.target_kind != "classes" or len(data.target.attribute.values) > LIMITS["classes"]:
        raise _create_target_error(data)
    return data


def needs_inner_folds(method: Method, options: Options) -> bool:
    """Return whether the pruner of `method` holds out some of the training rows."""
    return bool(method.prune and method.prune.uses_held_out_rows) and options.validation is None


def describe_held_out_duplicates(folds: InnerFolds) -> list[str]:
    """Return a note on the duplicate rows that `folds` kept together, if there are any."""
    copy_count = folds.duplicates.copy_count
    return (
        [Message(t"Copies that pruning held out with their originals: {copy_count:,}.")]
        if copy_count
        else []
    )


def _drop_zero_weight_rows(data: EncodedDataset) -> EncodedDataset:
    """Return the rows of `data` with a positive weight. Raise MinitreeError if there are none."""
    if not (rows := data.get_nonzero_weight_rows()):
        raise MinitreeError(f"{data.name}: all weights are zero; give some row a weight above zero")
    return data.take(rows)


def _convert_target_to_numeric(data: EncodedDataset) -> EncodedDataset:
    """Return `data` with a numeric target. Raise MinitreeError if the target is binned."""
    if data.target.attribute.bins:
        raise MinitreeError(
            t"{Parameter('regression', True)} needs the target's numbers; take it out of "
            t"{Parameter('bins')}"
        )
    return data.replace(target=convert_to_numeric(data.target))


def _create_target_error(data: EncodedDataset) -> MinitreeError:
    """Return the error for a target of `data` that is numeric or has too many classes."""
    name = data.target.attribute.name
    if data.target_kind == "classes":
        return MinitreeError(
            t"class column {name!r}: over the limit of {LIMITS['classes']:,} classes; choose "
            t"another with {Parameter('target')}, or use {Parameter('regression', True)} for "
            t"numbers"
        )
    categorical = Parameter("categorical", [name], f"--categorical '{name}'")
    bins = Parameter("bins", {name: 4}, f"--bins '{name}=4'")
    return MinitreeError(
        t"{data.name}: the target {name!r} has {len(data.classes):,} different numbers; "
        t"predict them with {Parameter('regression', True)}, take each as a class with "
        t"{categorical}, cut them with {bins}, or choose another {Parameter('target')}"
    )


def _start_custom_criterion(
    method: Method, custom: CustomCriterion, training: EncodedDataset
) -> Method:
    """Return `method` after passing the class counts of `training` to the criterion `custom`."""
    counts = {training.classes[j]: n_j for j, n_j in training.compute_class_sizes().items()}
    criterion = custom.start_tree(counts)
    selection = criterion if hasattr(criterion, "shortlist") else method.selection
    return method._replace(criterion=criterion, selection=selection)


def _adjust_min_leaf_for_weights(method: Method, data: EncodedDataset, options: Options) -> Method:
    """Return `method` with a default `min_leaf` of 1 lowered to the smallest weight in `data`.

    By default a branch needs one row, whatever its weight.
    """
    if method.min_leaf != 1 or options.min_leaf is not None:
        return method
    return method._replace(min_leaf=min(1, *data.select_cells(list(data.weights or ()), data.rows)))


def _split_validation_rows(
    data: EncodedDataset,
    weighted_data: EncodedDataset,
    method: Method,
    options: Options,
    notes: list[str],
) -> tuple[EncodedDataset, EncodedDataset | None]:
    """Return the training rows, and the validation rows if the pruner has any.

    The validation rows are `options.validation`, or else a third of `data`. `weighted_data` is
    `data` with its class weights. Any note on duplicates is appended to `notes`.
    """
    if options.validation is not None:
        reference = weighted_data if options.class_weight is not None else data
        return weighted_data, _prepare_validation_data(options.validation, data, reference)
    if not method.prune.NEEDS_VALIDATION:
        return weighted_data, None
    folds = InnerFolds(data, data, options.random_seed, options.duplicates)
    *other_folds, held_out_rows = folds(HOLDOUT_FOLD_COUNT)
    notes += describe_held_out_duplicates(folds)
    training_rows = sorted(row for fold in other_folds for row in fold)
    if not weighted_data.replace(rows=training_rows).size:
        training_rows = held_out_rows
        held_out_rows = []
    return weighted_data.replace(rows=training_rows), weighted_data.replace(rows=held_out_rows)


def _prepare_validation_data(
    validation: EncodedDataset, data: EncodedDataset, weighted_data: EncodedDataset
) -> EncodedDataset:
    """Return `validation` encoded like `data`, with the class weights of `weighted_data`."""
    validation = reencode_dataset(validation, reference_data=data)
    if not data.target.attribute.numeric and set(validation.target.cells) == {UNSEEN}:
        raise MinitreeError(
            f"{validation.name} has no class of the training rows; spell them alike"
        )
    if weighted_data is data:
        return validation
    weighted_sizes = weighted_data.compute_class_sizes()
    factors = {j: weighted_sizes.get(j, 0) / n_j for j, n_j in data.compute_class_sizes().items()}
    weights = validation.weights or [1] * len(validation)
    return validation.replace(
        weights=[weight * factors.get(j, 1) for weight, j in zip(weights, validation.target.cells)]
    )
