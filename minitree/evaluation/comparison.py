"""Comparison of several methods on identical folds of one dataset."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from minitree.core.node import Node, argmax_class
from minitree.core.split import Split
from minitree.data.dataset import EncodedDataset
from minitree.ensembles.fitting import ProgressCallback, fit_model
from minitree.errors import MinitreeError, Parameter
from minitree.evaluation.cross_validation import (
    REGRESSION_SCORES,
    FoldPlan,
    PooledMetrics,
    cross_validate_entries,
    orient_score,
)
from minitree.evaluation.entries import EntrySpec
from minitree.stats.significance import adjust_reference_p_values, corrected_t_test
from minitree.training.model import Model
from minitree.training.options import CriterionLike, Options
from minitree.training.preparation import infer_task
from minitree.training.tree import FittedTree


class Entry(NamedTuple):
    """The results of one method in a comparison."""

    cv: PooledMetrics
    p_values: dict[str, float | None]  # by score name, for the difference from the baseline entry
    tree: Model  # fitted on all rows
    root_ranking: list[str]  # the attribute names, from the best split of the root to the worst
    settings: dict[str, Any]  # JSON values

    @property
    def accuracy_p(self) -> float | None:
        """The adjusted p-value of the difference in accuracy from the baseline entry."""
        return self.p_values.get("accuracy")

    @property
    def auc_p(self) -> float | None:
        """The adjusted p-value of the difference in AUC from the baseline entry."""
        return self.p_values.get("auc")


class Divergence(NamedTuple):
    """A position at which several trees differ."""

    path: list[tuple[Split, int]]  # each split from the root, with the index of the branch taken
    nodes: dict[str, Node]  # the node at the end of `path`, by tree name


class ComparisonResult(NamedTuple):
    """The results of all entries on one dataset."""

    data: EncodedDataset
    entries: dict[str, Entry]
    divergence: Divergence | None
    against: str | None = None  # the name of the baseline entry; None selects the best


def compare_on_dataset(
    data: EncodedDataset,
    plan: FoldPlan,
    specs: Mapping[str, EntrySpec],
    score: str,
    jobs: int,
    progress: ProgressCallback | None,
    against: str | None,
) -> ComparisonResult:
    """Cross-validate each of `specs` on the folds of `plan`, and fit it on all rows.

    Each entry is tested against the entry named `against`, or against the best if that is None.
    """
    results = cross_validate_entries({"": plan}, specs, jobs, progress)[""]
    default_scores = REGRESSION_SCORES if plan.regression else ("accuracy", "auc")
    p_values_by_score = {
        score_name: _compute_p_values(results, score_name, against)
        for score_name in (score, *default_scores)
    }
    entries = {}
    for name, spec in specs.items():
        options = spec.resolve_options(plan.options)
        tree = fit_model(plan.data, spec.criterion, options, index=plan.index)
        ranking = [] if options.ensemble else _rank_root_attributes(plan, spec.criterion, options)
        entries[name] = Entry(
            cv=results[name],
            p_values={key: by_entry.get(name) for key, by_entry in p_values_by_score.items()},
            tree=tree,
            root_ranking=ranking,
            settings=spec.build_settings(tree.settings, plan.options),
        )
    trees = {
        name: entry.tree for name, entry in entries.items() if isinstance(entry.tree, FittedTree)
    }
    return ComparisonResult(data, entries, find_first_divergence(trees, data), against)


def find_first_divergence(
    trees: Mapping[str, FittedTree], data: EncodedDataset
) -> Divergence | None:
    """Return the shallowest position at which `trees` differ on `data`, or None if they agree.

    Two splits differ in their attribute or their partition of the rows, and two leaves differ in
    their predicted class.
    """
    decoded_columns = {column.attribute.name: column.decode_cells() for column in data.columns}
    columns_by_tree = {name: tree.encode_columns(decoded_columns) for name, tree in trees.items()}

    def partition_rows(
        name: str, node: Node, row_indices: Sequence[int]
    ) -> dict[tuple[int, ...], int]:
        """Return each branch index, keyed by its rows. A missing value is in every branch."""
        assert node.split
        values = columns_by_tree[name][node.split.column]
        rows_by_branch = defaultdict(list)
        for row_index in row_indices:
            rows_by_branch[node.split.branch(values[row_index])].append(row_index)
        missing_rows = rows_by_branch[None]
        return {tuple(rows_by_branch[branch] + missing_rows): branch for branch in node.children}

    def compute_node_key(name: str, node: Node, row_indices: Sequence[int]) -> object:
        """Return a hashable value that is equal for nodes that do not differ."""
        if node.split:
            return node.split.column, frozenset(partition_rows(name, node, row_indices))
        if trees[name].target.numeric:
            return None
        return trees[name].classes[argmax_class(node.counts)]

    if len(trees) < 2:
        return None
    roots = {name: tree.root for name, tree in trees.items()}
    queue = deque([(Divergence([], roots), data.rows)])
    while queue:
        position, row_indices = queue.popleft()
        nodes = position.nodes
        if len({compute_node_key(name, node, row_indices) for name, node in nodes.items()}) > 1:
            return position
        first_name = next(iter(nodes))
        split = nodes[first_name].split
        if not split:
            continue
        partitions = {name: partition_rows(name, node, row_indices) for name, node in nodes.items()}
        for branch_rows, branch in partitions[first_name].items():
            children = {
                name: node.children[partitions[name][branch_rows]] for name, node in nodes.items()
            }
            queue.append((Divergence([*position.path, (split, branch)], children), branch_rows))
    return None


def is_regression(tasks: Sequence[tuple[EncodedDataset, Options]]) -> bool:
    """Return whether `tasks` are regression tasks. Raise MinitreeError if only some are."""
    datasets = {bool(infer_task(data, options).regression): data for data, options in tasks}
    if len(datasets) > 1:
        raise MinitreeError(
            t"{datasets[True].name} has numbers to predict, and {datasets[False].name} has "
            t"classes; compare them apart, add {Parameter('regression', True)}, "
            t"or cut the numbers with {Parameter('bins')}"
        )
    return True in datasets


def _compute_p_values(
    results: Mapping[str, PooledMetrics], score: str, against: str | None
) -> dict[str, float]:
    """Return the Holm-adjusted p-value of each of `results`, or {} if no fold has `score`."""
    baseline_name = against or max(
        results, key=lambda name: orient_score(score, getattr(results[name], score) or 0)
    )
    baseline_scores = results[baseline_name].by_fold(score)
    if not baseline_scores:
        return {}
    p_values = [
        corrected_t_test(cv.by_fold(score), baseline_scores, cv.k) for cv in results.values()
    ]
    baseline_index = list(results).index(baseline_name)
    return dict(
        zip(results, adjust_reference_p_values(p_values, baseline_index, is_post_hoc=not against))
    )


def _rank_root_attributes(
    plan: FoldPlan, criterion: CriterionLike | None, options: Options
) -> list[str]:
    """Return the attribute names in the order in which `criterion` ranks them at the root."""
    stump = fit_model(
        plan.data, criterion, replace(options, max_depth=1), traced=True, index=plan.index
    )
    ranking = stump.trace.decisions[1].rank_candidates() if stump.trace else []
    return [stump.attributes[candidate.split.column].name for candidate, _ in ranking]
