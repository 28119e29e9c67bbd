"""The view in which a student grows a tree by hand, as a command with forced splits.

The rules are in `minitree.homework.manual_tree`.
"""

from collections.abc import Mapping

from bridge.commands import Command
from bridge.homework import build_answer_file, build_exercise_command, read_exercise_header
from bridge.session import HOLDOUT_FRACTION, JsonObject, Session, get_training_data
from bridge.trees import format_score_figures, serialize_tree_report
from minitree.core.node import iter_preorder
from minitree.document.blocks import translate
from minitree.document.html_writer import format_html_fragment
from minitree.document.steps import format_number
from minitree.errors import MinitreeError
from minitree.explain.arithmetic import (
    explain_candidate,
    get_node_steps,
    get_score_symbol,
    iter_symbol_legend,
    mark_regression_value_exact,
    require_trace,
)
from minitree.explain.decision import iter_selection_remarks
from minitree.explain.labels import format_split_label
from minitree.homework.handouts import format_tree_answer
from minitree.homework.manual_tree import (
    compare_with_method_tree,
    describe_node_state,
    find_splittable_leaves,
    grade_split,
    iter_split_menus,
    rank_student_split,
    resolve_forced_splits,
    select_next_node,
)
from minitree.i18n.message import Message
from minitree.render.report import Report
from minitree.training.fitting import fit_tree
from minitree.training.options import find_method
from minitree.training.trace import Decision
from minitree.training.tree import FittedTree

# A textbook's table is smaller than this, so it keeps all its rows and matches the book's results.
MIN_ROWS_FOR_HOLDOUT = 30
# These apply to the reference tree, which the method grows, but not to the student's tree.
REFERENCE_ONLY_OPTIONS = ("prune", "cp", "max_leaves", "levels")


def build_manual_tree_view(session: Session) -> JsonObject:
    """Return the tree that the request's `moves` grow, with feedback on the latest move."""
    request = session.request
    header = read_exercise_header(session)
    base_command = build_exercise_command(session, header) if header else session.command
    can_hold_out = not (header or session.has_test_rows)
    has_holdout = can_hold_out and _should_hold_out(session)
    reference_command = base_command.remove_options("force", "cv", "repeats")
    if has_holdout:
        reference_command = reference_command.add_options(holdout=HOLDOUT_FRACTION)
    reference_report = session.train_tree(reference_command)

    moves = {tuple(path): split for path, split in request["moves"]}
    last_path = tuple(request["moves"][-1][0]) if moves else None
    forced_splits, path_by_number, rejected_moves = resolve_forced_splits(
        moves, reference_report.tree
    )
    if request.get("trying") and last_path in rejected_moves:
        raise MinitreeError(rejected_moves[last_path])
    depth = max(map(len, path_by_number.values()))
    command, report = _grow_student_tree(session, reference_command, forced_splits, depth)

    tree = report.tree
    decisions = require_trace(tree).decisions
    number_by_path = {path: node_number for node_number, path in path_by_number.items()}
    last_number = 0 if last_path is None else number_by_path.get(last_path, 0)
    splittable_leaves = find_splittable_leaves(require_trace(tree))
    selected_number = request.get("node", 0)
    decision = decisions.get(
        selected_number, decisions[select_next_node(splittable_leaves, last_number)]
    )
    graded_decision = decision if decision.best else decisions.get(last_number)

    view = serialize_tree_report(session, command, report)
    view["figures"] = _insert_reference_score(view["figures"], reference_report)
    if header:
        method_name = reference_report.tree.settings["criterion"]
        view["notes"].append(
            Message(t"This table is an exercise, so this view uses {method_name} on all rows.")
        )
    if rejected_moves:
        view["notes"].append(
            Message(t"Moves that the table, as it is now, does not allow: {len(rejected_moves)}.")
        )
    view |= {
        "holds": has_holdout,
        "can_hold_out": can_hold_out,
        "ripe": splittable_leaves,
        "applied_moves": [
            [path, split]
            for path, split in moves.items()
            if path in number_by_path and decisions[number_by_path[path]].best
        ],
        "node": str(decision.number),
        "path": path_by_number[decision.number],
        "leaf": _serialize_node_panel(tree, decision, decision.number == selected_number),
        "verdict": None,
        "ending": False,
        "download": build_answer_file(header, format_tree_answer(tree)),
    }
    if graded_decision and graded_decision.best:
        view["verdict"] = _serialize_split_feedback(tree, graded_decision)
    if request.get("finished") or not splittable_leaves:
        view["ending"] = _serialize_reference_tree(session, reference_command, report)
    return view


def _should_hold_out(session: Session) -> bool:
    """Return the request's `hold`, or by default whether the table has enough rows to hold out."""
    requested = session.request.get("hold")
    if requested is None:
        return len(session.dataset) >= MIN_ROWS_FOR_HOLDOUT
    return bool(requested)


def _grow_student_tree(
    session: Session, reference_command: Command, forced_splits: Mapping[int, str], depth: int
) -> tuple[Command, Report[FittedTree]]:
    """Return the command to display and the report for the tree of `forced_splits`.

    `forced_splits` has an entry for each node, and `depth` is the depth of the deepest one.
    """
    command = reference_command.remove_options(*REFERENCE_ONLY_OPTIONS).add_options(prune="none")
    report = session.train_tree(_limit_depth(command.force_splits(forced_splits), depth))
    tree = report.tree
    trace = require_trace(tree)
    required_splits = {number: forced_splits[number] for number in sorted(trace.forced_numbers)}
    if len(list(iter_preorder(tree.root))) == len(forced_splits):
        return command.force_splits(required_splits), report

    # C4.5 collapses a split that corrects no row, but the student's split must stay. The displayed
    # command gets the same tree from id3's method, which does not collapse.
    assert tree.fit_arguments is not None
    criterion, options = tree.fit_arguments
    method = find_method(criterion)._replace(collapse=False)
    uncollapsed_tree = fit_tree(get_training_data(report), method, options, traced=True)
    command = command.remove_options("like", "thresholds", "min_leaf")
    command = command.add_options(
        like="id3", thresholds=trace.method.thresholds.NAME, min_leaf=float(trace.method.min_leaf)
    )
    command = command.force_splits(required_splits)
    report = session.train_tree(_limit_depth(command, depth))
    return command, report._replace(tree=uncollapsed_tree)


def _limit_depth(command: Command, depth: int) -> Command:
    """Return `command`, limited to one level below `depth`.

    The subtree below a forced leaf is discarded, so growing it further would only waste time.
    """
    max_depth = command.arguments.max_depth
    if max_depth is not None and max_depth <= depth:
        return command
    return command.add_options(max_depth=depth + 1)


def _insert_reference_score(figures: dict[str, str], reference_report: Report) -> dict[str, str]:
    """Return `figures` with the main score of `reference_report` inserted after the first one."""
    method_name = reference_report.tree.settings["criterion"]
    reference_score = next(iter(format_score_figures(reference_report).values()))
    items = list(figures.items())
    items.insert(1, (Message(t"that of {method_name}"), reference_score))
    return dict(items)


def _serialize_reference_tree(
    session: Session, reference_command: Command, student_report: Report[FittedTree]
) -> JsonObject:
    """Return the tree of `reference_command`, and how the tree in `student_report` differs."""
    report = session.train_tree(reference_command)
    data = get_training_data(student_report)
    is_same_tree, message, divergence = compare_with_method_tree(
        student_report.tree, report.tree, data
    )
    divergent_nodes = list(divergence.nodes.values()) if divergence else []
    return serialize_tree_report(session, reference_command, report) | {
        "name": report.tree.settings["criterion"],
        "agrees": is_same_tree,
        "words": message,
        "parts_at": [str(node.number) for node in divergent_nodes],
    }


def _serialize_node_panel(tree: FittedTree, decision: Decision, is_selected: bool) -> JsonObject:
    """Return the panel for `decision`. A node that is split offers splits only if `is_selected`."""
    offers = iter_split_menus(tree, decision) if is_selected or not decision.best else ()
    return {
        "html": format_html_fragment(describe_node_state(tree, decision)),
        "offers": [{"choices": offer.choices, "hint": offer.hint} for offer in offers],
        "is_split": bool(decision.best),
    }


def _serialize_split_feedback(tree: FittedTree, decision: Decision) -> JsonObject:
    """Return the comparison of the student's split at `decision` with the method's best split."""
    student_candidate, best_candidate, is_best, message = grade_split(require_trace(tree), decision)
    max_score = max(student_candidate.score, best_candidate.score if best_candidate else 0)
    return {
        "title": translate(Message(t"Your split at node {decision.number}")),
        "scores_title": translate(
            Message(t"All the scores at node {decision.number}, and the arithmetic")
        ),
        "agrees": is_best,
        "words": message,
        "scores": [
            {
                "whose": translate(label),
                "split": translate(format_split_label(tree, candidate.split)),
                "score": (
                    f"{translate(get_score_symbol(tree))} "
                    f"{format_number(mark_regression_value_exact(tree, candidate.score))}"
                ),
                "share": _compute_bar_fraction(candidate.score, max_score),
            }
            for label, candidate in (
                (Message("Yours"), student_candidate),
                (Message("Best"), best_candidate),
            )
            if candidate
        ],
        "html": format_html_fragment(
            [
                rank_student_split(tree, decision, student_candidate),
                *iter_selection_remarks(tree, decision),
                *iter_symbol_legend(tree),
                *get_node_steps(tree, decision),
                *explain_candidate(tree, decision, student_candidate),
            ]
        ),
    }


def _compute_bar_fraction(score: float, max_score: float) -> float:
    """Return the length of the bar for `score`, as a fraction of the bar for `max_score`."""
    if score >= max_score:
        return 1
    if not max_score:
        return 0
    return max(0, score / max_score)
