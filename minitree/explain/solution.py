"""The worked solution: the data, each node as it was grown, and then the pruning."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from minitree.document.blocks import Block, Grid, Heading
from minitree.document.steps import KEY_ROLE, Verdict, format_number
from minitree.errors import ByInterface, MinitreeError
from minitree.explain.arithmetic import (
    MAX_STEPS,
    get_node_steps,
    iter_symbol_legend,
    mark_regression_value_exact,
    require_trace,
)
from minitree.explain.decision import (
    MAX_EXPLAINED_CANDIDATES,
    explain_candidates,
    explain_outcome,
    explain_ranking,
    format_decision_title,
)
from minitree.explain.labels import describe_node_rows, format_node_prediction
from minitree.explain.rows import build_data_grid, format_row_numbers, is_small_dataset
from minitree.i18n.message import Message, Separator, join_messages
from minitree.pruning.cost_complexity import find_min_error_stage
from minitree.pruning.weakest_link import Stage
from minitree.training.trace import Decision, Trace
from minitree.training.tree import FittedTree

MAX_TABLES = 60  # applies if the user did not choose the number of levels
MAX_UNFILTERED_VERDICTS = 20  # up to this count, all are shown, however deep their nodes
MAX_STAGES = 30


def iter_solution_blocks(
    tree: FittedTree,
    levels: int | None = None,
    node: int | None = None,
    brief: bool = False,
) -> Iterator[Block]:
    """Yield the worked solution for the top `levels` levels of `tree`, or for the one `node`.

    If `brief` is true, the tables of scores are shown without their arithmetic.
    """
    trace = require_trace(tree)
    if levels is None:
        levels = _choose_level_count(trace, brief)
    decisions = select_decisions(trace, levels, node)
    if is_small_dataset(trace.data):
        weights = None if node is None else trace.get_row_weights(decisions[node])
        yield Heading(Message("The data") if node is None else Message(t"The rows at node {node}"))
        yield build_data_grid(trace.data, weights)
    if any(decision.candidates for decision in decisions.values()):
        yield Heading(Message("Symbols"))
        yield from iter_symbol_legend(tree)
    max_candidates = MAX_EXPLAINED_CANDIDATES if node is None else None
    for decision in decisions.values():
        yield from explain_decision(tree, decision, brief, max_candidates)
    yield from explain_pruning(tree, decisions, node is None, brief)
    if node is None and len(decisions) < len(trace.decisions):
        yield Message(
            t"That was {len(decisions):,} of the {len(trace.decisions):,} nodes grown. "
            t"See more with --levels N or --levels all, or one node with --node N."
        )


def select_decisions(trace: Trace, levels: int | None, node: int | None) -> dict[int, Decision]:
    """Return the decision at `node`, or else those in the top `levels` levels, by node number."""
    decisions = trace.decisions
    if node is None:
        return {
            number: decision
            for number, decision in decisions.items()
            if levels is None or decision.depth < max(1, levels)
        }
    if node not in decisions:
        raise MinitreeError(
            ByInterface(
                f"node must be from 1 to {len(decisions):,} (the node count before pruning), "
                f"got {node!r}",
                f"--node: there is no node {node} in the tree as grown; "
                f"they run from 1 to {len(decisions):,}",
            )
        )
    return {node: decisions[node]}


def explain_decision(
    tree: FittedTree, decision: Decision, brief: bool, max_candidates: int | None
) -> Iterator[Block]:
    """Yield the section of the solution for `decision`.

    Unless `brief` is true, it includes the arithmetic of up to `max_candidates` candidates.
    """
    trace = require_trace(tree)
    if brief and not decision.best and not decision.candidates:
        yield join_messages(
            [
                Message(t"{format_decision_title(tree, decision)}."),
                describe_node_rows(tree, decision.node),
                *explain_outcome(tree, decision),
            ],
            Separator.SENTENCE,
        )
        return
    yield Heading(format_decision_title(tree, decision), 2 if brief else 1)
    yield describe_node_rows(tree, decision.node)
    if is_small_dataset(trace.data):
        weights = trace.get_row_weights(decision)
        if len(weights) < len(trace.data):
            row_list = format_row_numbers(weights)
            yield Message(t"Rows {row_list}.") if len(weights) > 1 else Message(t"Row {row_list}.")
    if brief:
        yield from get_node_steps(tree, decision)
    else:
        yield from explain_candidates(tree, decision, max_candidates)
        if decision.candidates:
            yield Heading(Message("Choice"), 2)
    yield from explain_ranking(tree, decision)
    yield from explain_outcome(tree, decision)
    if decision.best:
        table = decision.best.table
        if empty_count := table.r - len(table.branch_sizes):
            prediction = format_node_prediction(tree, decision.node)
            if empty_count == 1:
                yield Message(t"With no rows, 1 branch takes this node's answer, {prediction}.")
            else:
                yield Message(
                    t"With no rows, {empty_count:,} branches take this node's answer, {prediction}."
                )


def iter_pruning_legend(tree: FittedTree) -> Iterator[str]:
    """Yield the legend of the pruner of `tree`, if there is one."""
    pruner = require_trace(tree).method.prune
    if pruner and (legend_text := pruner.get_legend(tree.target.numeric)):
        yield legend_text


def explain_pruning(
    tree: FittedTree, node_numbers: Container[int], is_full_solution: bool, brief: bool
) -> Iterator[Block]:
    """Yield the pruning tests at the nodes in `node_numbers`, on one line each if `brief`.

    If `is_full_solution` is true, the pruning path follows, and a short list is not filtered.
    """
    trace = require_trace(tree)
    verdicts = trace.verdicts
    if not is_full_solution or len(verdicts) > MAX_UNFILTERED_VERDICTS:
        verdicts = [verdict for verdict in verdicts if verdict.number in node_numbers]
    if verdicts:
        order = trace.method.prune.ORDER if trace.method.prune else None
        yield Heading(Message(t"Pruning, {order}") if order else Message("Pruning"))
        if not brief or tree.sequence:
            yield from iter_pruning_legend(tree)
    if brief:
        yield from map(_summarize_verdict, verdicts)
    else:
        yield from _iter_verdict_sections(tree, verdicts)
    if not is_full_solution:
        return
    omitted_count = len(trace.verdicts) - len(verdicts)
    if omitted_count == 1:
        yield Message("Pruning made 1 test at nodes below those shown.")
    elif omitted_count:
        yield Message(t"Pruning made {omitted_count:,} tests at nodes below those shown.")
    if tree.sequence:
        yield Heading(Message("The sequence of trees"))
        yield from explain_pruning_path(tree)


def explain_verdict(verdict: Verdict) -> Iterator[Block]:
    """Yield the steps of `verdict`, and then its outcome."""
    yield from verdict.steps[:MAX_STEPS]
    yield verdict.outcome


def explain_pruning_path(tree: FittedTree) -> Iterator[Block]:
    """Yield the cost-complexity pruning path of `tree`, and the rule that selected a subtree."""
    stages = tree.sequence
    best = find_min_error_stage(stages)
    shown_stages = [
        stage
        for index, stage in enumerate(stages)
        if index >= len(stages) - MAX_STAGES or stage.chosen or stage is best
    ]
    loss_name, held_out_name = _get_loss_names(tree)
    yield Message(
        t"Each tree is the best from its α up to the next. cp is α over the root's {loss_name}."
    )
    yield _build_stage_grid(tree, shown_stages)
    omitted_count = len(stages) - len(shown_stages)
    if omitted_count and not require_trace(tree).for_students:
        if omitted_count == 1:
            yield Message("This leaves out 1 larger tree; --format json has them all.")
        else:
            yield Message(
                t"This leaves out {omitted_count:,} larger trees; --format json has them all."
            )
    best_loss = _format_loss(tree, best.cv_errors)
    if stages[0].gap_se is not None:
        yield Message(
            t"The best tree has {held_out_name} {best_loss}. Each tree's gap to it is "
            t"taken row by row. The smallest tree whose gap is within its standard error (SE) is "
            t"chosen."
        )
    elif stages[0].cv_errors is not None:
        yield Message(
            t"The best tree has {held_out_name} {best_loss}, with a standard error (SE) "
            t"of {_format_loss(tree, best.cv_se)}. "
            t"The smallest tree within one SE of it is chosen."
        )
    else:
        yield require_trace(tree).method.prune.describe_selection()


def _choose_level_count(trace: Trace, brief: bool) -> int:
    """Return the number of levels of `trace` that fit in `MAX_TABLES` tables, at least one."""
    table_counts: Counter[int] = Counter()  # by depth
    for decision in trace.decisions.values():
        candidate_count = len(decision.candidates)
        table_counts[decision.depth] += min(candidate_count, 1) if brief else candidate_count
    level_count = 1
    total = table_counts[0]
    while level_count in table_counts and total + table_counts[level_count] <= MAX_TABLES:
        total += table_counts[level_count]
        level_count += 1
    return level_count


def _summarize_verdict(verdict: Verdict) -> str:
    """Return the key values and the outcome of `verdict` on one line."""
    steps = [step for step in verdict.steps if step.role == KEY_ROLE] or verdict.steps
    equations = (Message(t"{step.symbol} = {step.format_result()}") for step in steps[:MAX_STEPS])
    values = join_messages(equations, Separator.SEMICOLON)
    return Message(t"Node {verdict.number}: {values}. {verdict.outcome}")


def _iter_verdict_sections(tree: FittedTree, verdicts: Sequence[Verdict]) -> Iterator[Block]:
    """Yield a heading, the steps and the outcome for each of `verdicts`."""
    decisions = require_trace(tree).decisions
    seen_numbers = set()
    for verdict in verdicts:
        if verdict.number in seen_numbers:
            heading: str = Message(t"Node {verdict.number} again, after raising")
        elif verdict.number in decisions:
            heading = format_decision_title(tree, decisions[verdict.number])
        else:
            heading = Message(t"Node {verdict.number}")
        seen_numbers.add(verdict.number)
        yield Heading(heading, 2)
        yield from explain_verdict(verdict)


def _get_loss_names(tree: FittedTree) -> tuple[str, str]:
    """Return the labels for the training loss and the held-out loss of `tree`."""
    loss_name = Message("squared error") if tree.target.numeric else Message("errors")
    if "validation" in tree.settings:
        return loss_name, Message(t"validation {loss_name}")
    return loss_name, Message(t"CV {loss_name}")


def _format_loss(tree: FittedTree, loss: float | None) -> str:
    return format_number(mark_regression_value_exact(tree, loss or 0))


def _build_stage_grid(tree: FittedTree, stages: Sequence[Stage]) -> Grid:
    """Return a grid with one row for each of `stages`, from the pruning path of `tree`."""
    loss_name, held_out_name = _get_loss_names(tree)
    has_held_out_loss = tree.sequence[0].cv_errors is not None
    is_paired = tree.sequence[0].gap_se is not None
    columns = {
        "α": [_format_loss(tree, stage.alpha) for stage in stages],
        "cp": [format_number(stage.cp) for stage in stages],
        Message("leaves"): [f"{stage.leaves:,}" for stage in stages],
        loss_name: [_format_loss(tree, stage.errors) for stage in stages],
    }
    if has_held_out_loss:
        columns[held_out_name] = [_format_loss(tree, stage.cv_errors) for stage in stages]
        columns["SE"] = [_format_loss(tree, stage.cv_se) for stage in stages]
    if is_paired:
        columns[Message("SE of gap")] = [_format_loss(tree, stage.gap_se) for stage in stages]
    if has_held_out_loss and "validation" not in tree.settings:
        # The plot shows the loss per row.
        mean_losses = [(stage.cv_errors or 0) / tree.root.size for stage in stages]
        if is_paired:
            columns[Message("CV MSE")] = [_format_loss(tree, loss) for loss in mean_losses]
        else:
            columns[Message("CV error rate")] = [f"{loss:.1%}" for loss in mean_losses]
    columns[""] = [Message("chosen") if stage.chosen else "" for stage in stages]
    return Grid(list(columns), list(zip(*columns.values())), text_columns=(len(columns) - 1,))
