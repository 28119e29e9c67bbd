"""CCPDT: entropy of the class confidence proportion. Wang and Liao, Algorithm 2.

This is unrelated to scikit-learn's `ccp_alpha`, which is cost-complexity pruning.

    CC(i→j)  = n_ij/n_j                      tpr and fpr, when there are two classes
    CCP(i→j) = CC(i→j) / Σ_k CC(i→k)         tpr/(tpr + fpr)

CCP replaces the class frequency in the entropy (section 1 of the paper). This module has lines
3–11 and 14–15 of Algorithm 2. `core/builder.py` has Algorithm 1 and the search for the maximum,
and `pruning/fisher.py` has Algorithms 3–5.

A RECONSTRUCTION of the lost lines 8–10: the weight of branch i is its mean CC, (tpr + fpr)/2. The
score is then the information gain of the table of CC values, whose row fractions are the CCPs.

>>> score(Table([[8, 1], [2, 9]])) == score(Table([[8, 100], [2, 900]]))  # skew is ignored
True
"""

from collections.abc import Callable, Iterator
from operator import truediv

from minitree.core.split import Candidate
from minitree.core.table import Counts, Table
from minitree.core.ties import are_tied, argmax_first
from minitree.criteria import hellinger, id3
from minitree.data.dataset import EncodedDataset
from minitree.document.steps import Step, format_formula, format_sum
from minitree.i18n.message import Message, Separator, join_messages
from minitree.stats.impurity import entropy

SYMBOL = Message("Gain")
CONVEX = True


def score(table: Table) -> float:
    """Return CurrentInfoGain of Algorithm 2 for `table`."""
    return gain(table)


def gain(table: Table, impurity: id3.Impurity = entropy) -> float:
    """Return the decrease in the `impurity` of the CCPs of `table`: Algorithm 2, lines 4–11."""
    m = len(table.class_sizes)
    # Line 4: the entropy before the split, where every class has a CC of 1.
    old_entropy = impurity(ccp((1,) * m))
    # Lines 5–7: sum over the attribute's values, from the counts n_ij = |T_x,y|.
    # Lines 8–10, reconstructed: each value adds its mean CC times the entropy of its CCPs.
    CC = class_confidences(table)
    new_entropy = sum([sum(CC_i) / m * impurity(ccp(CC_i)) for CC_i in CC.counts])
    return old_entropy - new_entropy  # Line 11.


def class_confidences(table: Table) -> Table:
    """Return the table of CC(i→j) = n_ij/n_j for the counts in `table` (section 1)."""
    return Table([tuple(map(truediv, branch, table.class_sizes)) for branch in table.counts])


def ccp(confidences: Counts) -> list[float]:
    """Return CCP(i→j) for each class j, from the class `confidences` of branch i (section 1)."""
    confidence_sum = sum(confidences)
    return [CC / confidence_sum for CC in confidences]


def shortlist(candidates: list[Candidate], data: EncodedDataset) -> list[Candidate]:
    """Return `candidates` without those that lose a tie for the gain: Algorithm 2, lines 14–15."""
    tied = find_top_candidates(candidates)  # Line 14: MaxInfoGain == CurrentInfoGain.
    # Line 3 computes the Hellinger distance, and lines 14–15 keep the largest.
    winner = argmax_first(tied, lambda candidate: hellinger.score(candidate.table)) or tied[0]
    losing_columns = {candidate.column for candidate in tied} - {winner.column}
    return [candidate for candidate in candidates if candidate.column not in losing_columns]


def find_top_candidates(candidates: list[Candidate]) -> list[Candidate]:
    """Return the `candidates` whose gain ties with the largest, MaxInfoGain."""
    max_gain = max(candidate.score for candidate in candidates)
    return [candidate for candidate in candidates if are_tied(candidate.score, max_gain)]


# The rest of this module only formats the worked solution.

CC_LEGEND = Message(
    "CC(i→j) is the share of class j that goes down branch i; with two classes, tpr_i for the "
    "first and fpr_i for the second. CCP(i→j) is its share of the branch's CCs. The CCs then take "
    "the place of the counts, which is our reconstruction of the branch weights."
)
LEGEND = join_messages([CC_LEGEND, id3.LEGEND], Separator.SENTENCE)


def steps(table: Table) -> Iterator[Step]:
    """Return the steps that compute the CCPs of `table`, and their information gain."""
    return iter_ccp_gain_steps(table, id3.steps)


def iter_ccp_gain_steps(
    table: Table, iter_gain_steps: Callable[[Table], Iterator[Step]]
) -> Iterator[Step]:
    """Yield the arithmetic of the CCPs of `table`, then `iter_gain_steps` of its CC values."""
    confidences = class_confidences(table)
    m = len(table.class_sizes)
    iter_branch_steps = _iter_two_class_steps if m == 2 else _iter_multiclass_steps
    for i, (branch, CC) in enumerate(zip(table.counts, confidences.counts), 1):
        yield from iter_branch_steps(table, i, branch, CC)
        yield Step(
            f"n_{i}", "", format_sum("{}", CC), sum(CC), Message("the branch's weight from here on")
        )
    yield Step("n", "Σ n_i", "", m, Message("and each p below is a CCP"))

    node_step, *split_steps = iter_gain_steps(confidences)
    yield node_step._replace(role="")  # Without a role, it is printed after the CCPs that it uses.
    yield from split_steps


def _iter_two_class_steps(table: Table, i: int, branch: Counts, CC: Counts) -> Iterator[Step]:
    """Yield tpr, fpr and the first class's CCP for branch number `i`, whose counts are `branch`."""
    for j, symbol in enumerate((f"tpr_{i}", f"fpr_{i}")):
        remark = Message(t"class {j + 1} is {table.classes[j]}") if i == 1 else ""
        yield Step(
            symbol, "", format_formula("{}/{}", branch[j], table.class_sizes[j]), CC[j], remark
        )
    yield _create_ccp_step(i, 0, CC, f"tpr_{i}/(tpr_{i} + fpr_{i})")


def _iter_multiclass_steps(table: Table, i: int, branch: Counts, CC: Counts) -> Iterator[Step]:
    """Yield each nonzero CC and the largest CCP of branch number `i`, whose counts are `branch`."""
    for j, (n_ij, n_j) in enumerate(zip(branch, table.class_sizes)):
        if n_ij:
            remark = Message(t"class {j + 1} is {table.classes[j]}")
            yield Step(f"CC({i}→{j + 1})", "", format_formula("{}/{}", n_ij, n_j), CC[j], remark)
    yield _create_ccp_step(i, CC.index(max(CC)), CC, "")


def _create_ccp_step(i: int, j: int, CC: Counts, formula: str) -> Step:
    """Return the step that computes the CCP of branch number `i` for class index `j`."""
    substitution = format_formula("{}/", CC[j]) + f"({format_sum('{}', CC)})"
    return Step(f"CCP({i}→{j + 1})", formula, substitution, ccp(CC)[j])


def remarks(candidates: list[Candidate], data: EncodedDataset) -> Iterator[str | Step]:
    """Yield the Hellinger distance of each of `candidates` that ties for the largest gain."""
    tied = find_top_candidates(candidates)
    if len(tied) > 1:
        for candidate in tied:
            name = data.columns[candidate.column].attribute.name
            yield Message(t"{name} ties for the best gain. The larger Hellinger distance decides:")
            yield from hellinger.steps(candidate.table)
