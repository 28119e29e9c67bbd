"""The report and the worked solution as JSON, for a program to read."""

from math import isfinite
from typing import Any

from minitree.core.regression_engine import MeanNode
from minitree.core.split import Candidate
from minitree.document.steps import Step
from minitree.ensembles.ensemble import FittedEnsemble
from minitree.evaluation.curves import score_out_of_bag
from minitree.explain.arithmetic import (
    format_branch_labels,
    get_candidate_steps,
    get_score_symbol,
    require_trace,
)
from minitree.explain.decision import explain_outcome, iter_excluded_attributes
from minitree.explain.labels import (
    format_branch_condition,
    format_split_label,
    get_dataset_basename,
    get_display_notes,
)
from minitree.explain.rows import is_small_dataset
from minitree.explain.solution import select_decisions
from minitree.io.model_file import format_model_json, serialize_model
from minitree.pruning.weakest_link import Stage
from minitree.render.report import Report
from minitree.render.scores import serialize_scores
from minitree.training.model import Size
from minitree.training.trace import Decision
from minitree.training.tree import FittedTree


def format_json_report(report: Report) -> str:
    """Return `report` as JSON that ends with the saved model's keys, so that `load` accepts it."""
    tree = report.tree
    data = report.data
    fields: dict[str, Any] = {
        "criterion": tree.settings["criterion"],
        "size": _serialize_size(tree.size),
    }
    if data:
        fields["data"] = {
            "name": get_dataset_basename(data),
            "rows": len(data),
            "target": tree.target.name,
            "numeric": [attribute.name for attribute in data.attributes if attribute.numeric],
            "categorical": [
                attribute.name for attribute in data.attributes if not attribute.numeric
            ],
            "notes": get_display_notes(data),
        }
    ensemble = tree if isinstance(tree, FittedEnsemble) else None
    scores_by_key = {
        "training": report.training,
        "out_of_bag": score_out_of_bag(ensemble) if ensemble else None,
        "test": report.test,
        "cv": report.cv,
    }
    fields |= {key: serialize_scores(scores) for key, scores in scores_by_key.items() if scores}
    if report.curve:
        fields["errors"] = {report.curve.step_name: report.curve.steps, **report.curve.errors}
    if report.importance or ensemble:
        fields["importances"] = tree.importances
    if ensemble and ensemble.permutation_importances:
        fields["permutation_importances"] = ensemble.permutation_importances
    if tree.sequence:
        fields["sequence"] = [_serialize_stage(stage) for stage in tree.sequence]
    if report.explain and isinstance(tree, FittedTree):
        fields |= serialize_solution(tree, report.levels, report.node)
    elif report.explain and ensemble:
        from minitree.render.ensemble import serialize_rounds

        fields |= serialize_rounds(ensemble, report.levels)
    # ASCII is valid in any output encoding
    return format_model_json(fields | serialize_model(tree), ensure_ascii=True)


def serialize_solution(
    tree: FittedTree, levels: int | None = None, node: int | None = None
) -> dict[str, Any]:
    """Return the JSON object for the worked solution of `tree`, limited by `levels` or `node`."""
    trace = require_trace(tree)
    decisions = select_decisions(trace, levels, node)
    return {
        "symbol": get_score_symbol(tree),
        "grown": [_serialize_decision(tree, decision) for decision in decisions.values()],
        "pruning": [
            {
                "node": verdict.number,
                "steps": _serialize_steps(verdict.steps),
                "outcome": verdict.outcome,
            }
            for verdict in trace.verdicts
            if verdict.number in decisions
        ],
        "sequence": [_serialize_stage(stage) for stage in tree.sequence],
    }


def _serialize_size(size: Size) -> dict[str, int]:
    """Return the JSON object for a model's `size`."""
    return {
        "nodes": size.nodes,
        "leaves": size.leaves,
        "empty_leaves": size.empty_leaves,
        "depth": size.depth,
    }


def _serialize_stage(stage: Stage) -> dict[str, Any]:
    """Return the JSON object for one `stage` of the cost-complexity sequence."""
    return {
        "alpha": stage.alpha,
        "cp": stage.cp,
        "leaves": stage.leaves,
        "errors": stage.errors,
        "cv_errors": stage.cv_errors,
        "cv_se": stage.cv_se,
        "chosen": stage.chosen,
        "gap_se": stage.gap_se,
    }


def _serialize_decision(tree: FittedTree, decision: Decision) -> dict[str, Any]:
    """Return the JSON object for the node of `decision`, with its candidates and outcome."""
    trace = require_trace(tree)
    node = decision.node
    best = decision.best
    parent, branch = decision.origin or (None, 0)
    parent_best = trace.decisions[parent].best if parent else None
    fields: dict[str, Any] = {
        "number": decision.number,
        "parent": parent,
        "condition": format_branch_condition(tree, parent_best.split, branch)
        if parent_best
        else None,
        "size": node.size,
    }
    if isinstance(node, MeanNode):
        fields |= {"mean": node.mean, "squared_error": node.errors}
    else:
        fields["counts"] = {str(tree.classes[j]): node.counts[j] for j in sorted(node.counts)}
    if is_small_dataset(trace.data):
        fields["rows"] = [row + 1 for row in trace.get_row_weights(decision)]
    return fields | {
        "candidates": [
            _serialize_candidate(tree, decision, *pair) for pair in decision.rank_candidates()
        ],
        "not_candidates": dict(iter_excluded_attributes(tree, decision)),
        "split": format_split_label(tree, best.split) if best else None,
        "outcome": " ".join(explain_outcome(tree, decision)),
    }


def _serialize_candidate(
    tree: FittedTree, decision: Decision, candidate: Candidate, entry: Candidate | None
) -> dict[str, Any]:
    """Return the JSON object for `candidate`, which competed with the score of `entry`."""
    names = format_branch_labels(tree, decision, candidate)
    sizes = candidate.table.branch_sizes
    return {
        "column": tree.attributes[candidate.split.column].name,
        "split": format_split_label(tree, candidate.split),
        "score": _serialize_float(candidate.score),
        "compared_as": _serialize_float(entry.score) if entry else None,
        "branches": dict(zip(names, sizes)),
        "steps": _serialize_steps(get_candidate_steps(tree, candidate)),
    }


def _serialize_steps(steps: list[Step]) -> dict[str, float | None]:
    """Return the value of each of `steps`, keyed by its symbol."""
    return {step.symbol: _serialize_float(step.value) for step in steps}


def _serialize_float(number: float) -> float | None:
    """Return `number`, or None if it is not finite, as JSON has no infinity."""
    return float(number) if isfinite(number) else None
