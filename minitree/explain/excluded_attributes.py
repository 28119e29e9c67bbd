"""The reason why an attribute has no candidate split at a node."""

from minitree.document.steps import format_number
from minitree.errors import format_list
from minitree.explain.labels import format_attribute_value
from minitree.i18n.message import Message
from minitree.splitters import c45_threshold
from minitree.training.trace import Decision, Trace


def explain_missing_candidate(decision: Decision, trace: Trace, column_index: int) -> str:
    """Return a clause that says why `decision` has no candidate for `column_index`."""
    attribute = trace.data.attributes[column_index]
    histogram = trace.compute_histogram(decision, column_index)
    if not histogram.values:
        return Message("no row here has a value")
    if len(histogram.values) == 1 and not (histogram.missing and trace.method.missing == "value"):
        value_text = format_attribute_value(attribute, histogram.values[0])
        if histogram.missing:
            return Message(t"it is {value_text} in every row here that has a value")
        return Message(t"it is {value_text} in every row here")

    min_size = trace.get_min_branch_weight(histogram)
    rule = Message("lower --min-leaf")
    if min_size > trace.method.min_leaf:
        rule = Message("the minimum for the criterion's test")
        if attribute.numeric and trace.method.thresholds is c45_threshold:
            rule = Message("C4.5's rule; --thresholds midpoint drops it")
    hint = "" if trace.for_students else Message(t" ({rule})")
    if attribute.numeric:
        return Message(t"no threshold leaves {min_size:.4g} rows on each side{hint}")
    sizes = format_list(map(format_number, trace.compute_value_weights(histogram)))
    return Message(
        t"its values have {sizes} rows, and a split needs two branches of {min_size:.4g}{hint}"
    )
