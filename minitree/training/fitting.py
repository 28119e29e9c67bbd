"""Fitting of one tree: prepare the data, grow the tree, and prune it."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from typing import Any

from minitree.core import multiway
from minitree.core.builder import BUILDER_STOP_REASONS, build_tree
from minitree.core.criterion import get_parameters
from minitree.core.engine import Engine, Rows
from minitree.core.node import Node, StopReason, iter_preorder, number_nodes
from minitree.data.dataset import EncodedDataset
from minitree.data.folds import InnerFolds
from minitree.fast.engine import DatasetIndex, pause_garbage_collector
from minitree.fast.rows import route_rows
from minitree.i18n.message import Message
from minitree.pruning.held_out import route_rows_individually
from minitree.pruning.pessimistic import collapse_subtrees
from minitree.pruning.pruner import Context
from minitree.pruning.weakest_link import Stage
from minitree.splitters import subset
from minitree.training.class_codes import get_numbering_scheme
from minitree.training.class_weights import describe_class_weight
from minitree.training.option import validate_jobs
from minitree.training.options import CriterionLike, Options, get_pruner_settings, resolve_method
from minitree.training.preparation import (
    TrainingPlan,
    create_training_plan,
    describe_held_out_duplicates,
    infer_task,
    needs_inner_folds,
)
from minitree.training.trace import Trace
from minitree.training.tree import FittedTree


def fit_tree(
    data: EncodedDataset,
    criterion: CriterionLike | None,
    options: Options,
    traced: bool = False,
    index: DatasetIndex | None = None,
    jobs: int = 1,
) -> FittedTree:
    """Return a tree fitted to `data` with `criterion` and `options`.

    If `traced` is true, the tree records its decisions. Several fits on the same data may share
    one `index`. `jobs` is the maximum number of processes for the pruner's folds.
    """
    validate_jobs(jobs)
    options = infer_task(data, options)
    with nullcontext() if options.engine == "plain" else pause_garbage_collector():
        plan = create_training_plan(data, resolve_method(criterion, options), options, index)
        tree = _execute_plan(plan, traced, jobs)
    tree.fit_arguments = criterion, options
    return tree


def _execute_plan(plan: TrainingPlan, traced: bool, jobs: int) -> FittedTree:
    """Grow the tree of `plan`, apply any forced splits, and prune it."""
    method = plan.method
    engine, rows, trace = plan.start_growth(traced)
    root = build_tree(rows, engine, trace.record_node if trace else None)
    number_nodes(root)
    forced_numbers: Collection[int] = ()
    if plan.options.force is not None:
        from minitree.training.forced_splits import apply_forced_splits  # most fits do not need it

        forced_numbers = apply_forced_splits(plan.options.force, root, rows, engine, trace)
    if trace:
        trace.record_grown_tree(root)
    sequence: Sequence[Stage] = ()
    if method.prune or method.collapse:
        sequence = _prune_tree(root, rows, engine, plan, trace, jobs)

    data = plan.data
    attributes = [column.attribute for column in data.columns]
    settings = _collect_settings(plan)
    tree = FittedTree(
        root, attributes, data.target.attribute, data.header, settings, plan.notes, trace, sequence
    )
    may_have_subsets = method.splits is not multiway
    if forced_numbers or not root.split or may_have_subsets:
        _finalize_tree(tree, plan, forced_numbers)
    return tree


def _prune_tree(
    root: Node, rows: Rows, engine: Engine, plan: TrainingPlan, trace: Trace | None, jobs: int
) -> Sequence[Stage]:
    """Prune `root` in place, and return the pruner's sequence of trees, if it has one."""
    method = plan.method
    training = plan.training

    def grow_tree(row_indices: Sequence[int]) -> Node:
        return build_tree(engine.create_rows(row_indices, training.weights), engine)

    def grow_trees(row_subsets: list[list[int]]) -> Iterable[Node]:
        if jobs == 1:
            return map(grow_tree, row_subsets)
        from minitree.training.workers import grow_trees_in_parallel

        return grow_trees_in_parallel(plan, row_subsets, jobs) or map(grow_tree, row_subsets)

    last_node = root  # nodes that pruning adds are numbered after the last node
    while last_node.children:
        last_node = next(reversed(last_node.children.values()))
    seed = plan.options.random_seed
    folds = InnerFolds(plan.data, training, seed, plan.options.duplicates)
    router = route_rows if plan.fast_index else route_rows_individually
    report = trace.verdicts.append if trace else None
    context = Context(
        method,
        training,
        rows,
        engine,
        grow_tree,
        grow_trees,
        folds,
        router,
        plan.validation,
        report,
    )
    if method.collapse:
        collapse_subtrees(root, context)
    sequence = method.prune.prune(root, context) if method.prune else None
    plan.notes.extend(describe_held_out_duplicates(folds))
    new_nodes = [node for node, _ in iter_preorder(root) if not node.number]
    for number, node in enumerate(new_nodes, last_node.number + 1):
        node.number = number
    if trace:
        trace.original_root_number = root.number
    root.number = 1  # also if subtree raising replaced the root
    return sequence or ()


def _finalize_tree(tree: FittedTree, plan: TrainingPlan, forced_numbers: Collection[int]) -> None:
    """Trim the subsets of ordered attributes in `tree`, and add notes on unexpected results."""
    root = tree.root
    trace = tree.trace
    if any(attribute.ordered for attribute in tree.attributes):
        subset.remove_unreachable_values(root)
    if forced_numbers and (
        pruned_numbers := set(forced_numbers)
        - {node.number for node, _ in iter_preorder(root) if node.split}
    ):
        plan.notes.append(
            Message(
                t"The forced split at node {min(pruned_numbers)} was grown, and then pruned away."
            )
        )
    if (
        root.is_pure
        and plan.options.class_weight is not None
        and len(plan.data.compute_class_sizes()) > 1
    ):
        plan.notes.append(
            Message("The tree is only a root: --class-weight leaves one class; weight the others.")
        )
    elif not root.split and root.stop != StopReason.FORCED:
        if not trace and root.stop in BUILDER_STOP_REASONS:
            # Growing one node again is cheap, and its trace gives the stop reason.
            engine, rows, trace = plan.start_growth(traced=True)
            assert trace
            traced_root = build_tree(rows, engine, trace.record_node)
            number_nodes(traced_root)
            trace.record_grown_tree(traced_root)
        tree.root_stop_context = plan.method, trace


def _collect_settings(plan: TrainingPlan) -> dict[str, Any]:
    """Return the settings of `plan` that affect the tree, for reports and the saved model."""
    method = plan.method
    pruner = method.prune
    parameters = dict(get_parameters(method.criterion))
    for part in method.splits, method.thresholds, pruner:
        for name, value in get_parameters(part).items():
            parameters[f"{part.NAME}.{name}"] = value
    settings: dict[str, object] = {
        "criterion": method.name,
        "title": method.title,
        "parameters": parameters or None,
        "splits": method.splits.NAME,
        "thresholds": method.thresholds.NAME,
        "alpha": float(method.alpha) if method.alpha else None,
        "min_leaf": float(method.min_leaf),
        "max_depth": None if method.max_depth is None else int(method.max_depth),
        "missing": method.missing,
        "prune": pruner.NAME if pruner else "none",
    }
    if pruner:
        settings |= get_pruner_settings(pruner)
    settings["smoothing"] = bool(method.smoothing)
    if method.coded or not plan.options.is_default:
        settings |= _collect_option_settings(plan)
    return {name: value for name, value in settings.items() if value is not None}


def _collect_option_settings(plan: TrainingPlan) -> dict[str, object]:
    """Return the settings of `plan` that are not fields of `Method`; None marks an unused one."""
    method = plan.method
    options = plan.options
    target = plan.data.target.attribute
    codes = plan.plain_engine.codes
    is_random = needs_inner_folds(method, options) or options.max_features is not None
    return {
        "class_weight": describe_class_weight(options.class_weight),
        "validation": True if options.validation is not None and method.prune else None,
        "max_features": min(int(options.max_features or 0), len(plan.data.columns)) or None,
        "seed": options.random_seed if options.seed is not None and is_random else None,
        "force": ", ".join(map(str, sorted(options.force or ()))) or None,
        "regression": target.numeric or None,
        "class_codes": None if codes is None else list(codes),
        "class_numbering": get_numbering_scheme(options.class_codes, target) if codes else None,
    }
