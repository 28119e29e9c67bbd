"""Messages that explain why a node is a leaf."""

from minitree.core.builder import BUILDER_STOP_REASONS
from minitree.core.criterion import get_symbol
from minitree.core.method import Method
from minitree.core.node import Node
from minitree.core.regression_engine import MeanNode
from minitree.criteria import c45
from minitree.document.steps import Exact, format_number
from minitree.i18n.message import Message, Separator, join_messages
from minitree.splitters import c45_threshold
from minitree.training.trace import Decision, Trace

RARE_CLASS_THRESHOLD = 0.2  # the fraction of rows outside the majority class
STOP_DESCRIPTIONS = {
    "pure": Message("all rows are of one class"),
    "max-depth": Message("--max-depth was reached"),
    "no-split": Message(
        "no column divides the rows, as they are identical or too few for --min-leaf"
    ),
    "always-pruned": Message(
        "no column divides the rows, as they are identical or too few for --min-leaf"
    ),
    "low-score": Message("no split scores high enough"),
    "collapsed": Message("a subtree would make no fewer training errors"),
    "pruned": Message("pruning removed the subtree"),
    "raised": Message("subtree raising brought more rows"),
    "early-stop": Message("a split would do no better on the validation rows"),
    "forced": Message("--force says so"),
}


def describe_stop_reason(node: Node) -> str:
    """Return the description of `node.stop`. A custom pruner's reason is returned unchanged."""
    if node.stop == "pure" and isinstance(node, MeanNode):
        return Message("all rows have one target value")
    return STOP_DESCRIPTIONS.get(node.stop, node.stop)


def explain_stop_reason(decision: Decision, trace: Trace) -> str:
    """Return the rule that stopped growth at `decision`, and the option that changes it."""
    method = trace.method
    stop = decision.node.stop
    if stop == "max-depth":
        return _append_advice(
            trace,
            Message(t"the depth is at its limit of {method.max_depth}"),
            Message("raise --max-depth to go on"),
        )
    if trace.is_always_pruned(decision):
        return Message(
            "its whole error is at most cp times the root's, so pruning would cut any subtree"
        )
    if stop == "no-split":
        return _explain_no_split(decision, trace)
    if stop != "low-score":
        return describe_stop_reason(decision.node)
    if not decision.shortlist:
        return _explain_empty_shortlist(decision, trace)
    best = max(decision.shortlist, key=lambda candidate: candidate.unscaled_score)
    name = trace.data.columns[best.split.column].attribute.name
    symbol = get_symbol(method.criterion)
    score = best.unscaled_score
    score_text = format_number(Exact(score) if isinstance(decision.node, MeanNode) else score)
    score_clause = Message(t"the best {symbol} is {score_text}, for {name}")
    if best.table.missing:
        score_clause = Message(
            t"the best {symbol} is {score_text}, for {name} on the rows that have a value"
        )
    if method.alpha and (score > method.tie or method.alpha < 0):
        return _append_advice(
            trace,
            Message(t"{score_clause}, and a split needs more than α = {method.alpha:g}"),
            Message("lower --alpha to go on"),
        )
    return _append_advice(
        trace,
        Message(t"{score_clause}, and a split needs more than 0"),
        Message("a negative --alpha goes on regardless"),
    )


def explain_root_only_tree(root: Node, method: Method, trace: Trace | None) -> str:
    """Return a note on why `root` is a leaf. `trace` is needed only if growth stopped there."""
    if trace and root.stop in BUILDER_STOP_REASONS:
        reason = explain_stop_reason(trace.decisions[1], trace)
    elif root.stop == "pure":
        reason = Message(t"{describe_stop_reason(root)}; --target chooses another column")
    else:
        reason = _explain_pruned_root(root, method)
        if len(root.counts) > 1 and root.errors < RARE_CLASS_THRESHOLD * root.size:
            reason = Message(
                t"{reason}, and --criterion ccp or --class-weight balanced suits a rare class"
            )
    return Message(t"The tree is only a root: {reason}.")


def _explain_no_split(decision: Decision, trace: Trace) -> str:
    """Return the reason that no column has an allowed split at `decision`."""
    if not trace.data.columns:
        return Message("there is no column to split on; --keep brings back one that was left out")
    rows = trace.get_row_weights(decision)
    method = trace.method
    column_values = [{cells[row] for row in rows} for _, cells in trace.data.columns]
    if all(len(distinct) < 2 for distinct in column_values):
        return Message("the rows are identical in every column but the target")
    varying_columns = [
        column for column, distinct in enumerate(column_values) if len(distinct - {None}) > 1
    ]
    if not varying_columns and method.missing != "value":
        return _append_advice(
            trace,
            Message("the rows differ only in which values are missing"),
            Message("--missing value splits on that"),
        )
    if varying_columns and all(
        trace.get_min_branch_weight(trace.compute_histogram(decision, column)) > method.min_leaf
        for column in varying_columns
    ):
        if method.thresholds is not c45_threshold:
            return _append_advice(
                trace,
                Message("no split leaves enough rows on each side for the criterion's test"),
                Message("try --criterion cart"),
            )
        return _append_advice(
            trace,
            Message("no threshold leaves enough rows on each side for C4.5"),
            Message("try --thresholds midpoint"),
        )
    reason = Message(t"no column gives two branches of at least {method.min_leaf:g} rows")
    return _append_advice(trace, reason, Message("lower --min-leaf to go on"))


def _explain_empty_shortlist(decision: Decision, trace: Trace) -> str:
    """Return the reason that the selection rule rejected every candidate at `decision`."""
    if trace.method.selection is not c45:
        return _append_advice(
            trace, Message("the criterion's shortlist is empty"), Message("try another --criterion")
        )
    if c45.filter_positive_gain(c45.compute_scaled_gains(decision.candidates), trace.data):
        size = format_number(c45.MANY_VALUES_RATIO * trace.data.size)
        rule = Message(
            t"C4.5 averages no attribute of {size} values or more, which leaves nothing to compare"
        )
    else:
        rule = Message("no threshold gains as much as C4.5 charges for choosing it")
    return _append_advice(trace, rule, Message("--criterion gain-ratio has no such rule"))


def _explain_pruned_root(root: Node, method: Method) -> str:
    """Return the reason that `method` collapsed or pruned the split at `root`."""
    if root.stop == "collapsed":
        return Message("C4.5 undoes splits that correct no row; --criterion id3 keeps them")
    return Message(t"{method.prune.explain_root_only_tree(root)}; --prune none keeps the splits")


def _append_advice(trace: Trace, reason: str, advice: str) -> str:
    """Return `reason` followed by `advice` on options, unless `trace` is for students."""
    return reason if trace.for_students else join_messages([reason, advice], Separator.SEMICOLON)
