"""Describe the rules that a key uses but the sheet's worked example does not show."""

from collections.abc import Iterator

from minitree.core.criterion import get_penalty_legend
from minitree.criteria import (
    anova2,
    anova2_regression,
    c45,
    catanova,
    chi2,
    contribution,
    hellinger,
    mdl,
)
from minitree.i18n.message import Message
from minitree.training.trace import Trace


def describe_special_cases(trace: Trace, ask: str) -> Iterator[str]:
    """Yield a sentence for each special case of the method that this table can reach."""
    method = trace.method
    criterion = method.criterion
    has_thresholds = any(attribute.numeric for attribute in trace.data.attributes)
    has_subsets = method.splits.NAME != "multiway"
    has_penalty = bool(get_penalty_legend(criterion))
    class_count = len(trace.data.target.attribute.values)

    has_c45_thresholds = has_thresholds and method.thresholds.NAME == "c45"
    if has_c45_thresholds and len(trace.data) > 10 * class_count * method.min_leaf:
        yield Message("With m classes in the table, each side of a threshold needs n/(10·m) rows.")
    if has_thresholds and (has_penalty or criterion is c45):
        yield Message(
            "Count as tried each threshold between the node's values that gives an allowed split."
        )
    if has_subsets and has_penalty:
        yield Message(
            "For a categorical column, t counts the divisions to try of the node's values."
        )

    if criterion in (anova2, catanova, anova2_regression):
        yield Message("S_Ar is 0 if n ≤ r, even where every branch is pure.")
        if has_thresholds or has_subsets:
            yield Message("Otherwise, if S_e = 0, then S_Ar is 1, with no penalty.")
    elif criterion is chi2:
        yield Message(
            "df counts only the branches and classes that have rows. A score below 0 counts as 0."
        )
    elif criterion is mdl:
        yield Message("m counts the classes of the whole table. A score can be negative.")
    elif criterion is hellinger and class_count > 2:
        yield Message("With more than two classes, the score is the largest d_j.")

    if method.selection is c45 and has_thresholds:
        yield Message("The average uses Gain′, and omits a threshold whose Gain′ is not above 0.")
        if ask == "scores" and criterion is c45 and has_c45_thresholds:
            yield Message("Write 0 as the score of such a threshold.")
    elif method.selection is contribution:
        yield Message("A column has as many values as its split has branches, empty ones included.")
    if ask == "scores" and method.selection in (c45, contribution):
        yield Message("Write each score as it is before the columns are compared.")
