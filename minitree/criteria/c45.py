"""C4.5's gain ratio. Quinlan 1993, with release 8's penalty for choosing a threshold.

    Gain′     = Gain − log₂(thresholds tried)/n
    SplitInfo = the entropy of the branch sizes, with the missing values as one more branch
    GainRatio = Gain′/SplitInfo

The highest ratio is selected among the candidates of at least average gain. With these constants,
this criterion and Weka's J48 build the same trees.

>>> round(score(Table([[2, 3], [4, 0], [3, 2]])), 3)  # outlook in play-tennis
0.156
"""

from collections.abc import Iterable, Iterator
from math import inf, log2

from minitree.core.split import Candidate
from minitree.core.table import Table
from minitree.criteria import id3
from minitree.data.dataset import EncodedDataset
from minitree.document.steps import KEY_ROLE, Step, format_formula, format_number, format_sum
from minitree.i18n.message import Message
from minitree.stats.impurity import entropy

SYMBOL = Message("GainRatio")
CONVEX = True  # sorting also finds the maximum of a convex gain divided by a concave entropy

TIE_TOLERANCE = 1e-6  # scores that differ by less are tied
AVERAGE_GAIN_TOLERANCE = 1e-3  # how far below the average a shortlisted gain may be
MANY_VALUES_RATIO = 0.3  # an attribute with this many values per training row is not averaged

type CandidateGain = tuple[Candidate, float]


def score(table: Table) -> float:
    """Return GainRatio = Gain′/SplitInfo for `table`."""
    return penalized_gain(table) / split_information(table)


def penalized_gain(table: Table) -> float:
    """Return Gain′, the information gain of `table` minus the threshold penalty."""
    return id3.gain(table) - threshold_penalty(table.thresholds, table.n)


def threshold_penalty(threshold_count: int, n: float) -> float:
    """Return the penalty, in bits per row, for trying `threshold_count` thresholds on `n` rows."""
    return log2(threshold_count) / n


def split_information(table: Table) -> float:
    """Return SplitInfo for `table`, counting the missing values as one more branch."""
    return entropy((*table.branch_sizes, table.missing))


def shortlist(candidates: list[Candidate], data: EncodedDataset) -> list[Candidate]:
    """Return the `candidates` that have at least the average gain."""
    gains = filter_positive_gain(compute_scaled_gains(candidates), data)
    return filter_by_average_gain(gains, data)


def compute_scaled_gains(candidates: list[Candidate]) -> list[CandidateGain]:
    """Pair each of `candidates` with its Gain′ times the fraction of rows that have a value."""
    return [
        (candidate, penalized_gain(candidate.table) * candidate.table.known)
        for candidate in candidates
    ]


def filter_positive_gain(
    gains: Iterable[CandidateGain], data: EncodedDataset
) -> list[CandidateGain]:
    """Return `gains` without the numeric columns whose penalized gain is not positive."""
    return [
        (candidate, gain)
        for candidate, gain in gains
        if gain > TIE_TOLERANCE or not data.attributes[candidate.column].numeric
    ]


def filter_by_average_gain(gains: list[CandidateGain], data: EncodedDataset) -> list[Candidate]:
    """Return the candidates in `gains` whose gain reaches the average, within a tolerance."""
    min_gain = average_gain(gains, data) - AVERAGE_GAIN_TOLERANCE
    return [candidate for candidate, gain in gains if gain >= min_gain]


def average_gain(gains: list[CandidateGain], data: EncodedDataset) -> float:
    """Return C4.5's average of `gains`, or infinity if all of them are excluded from it."""
    averaged_gains = _select_averaged_gains(gains, data)
    return sum(averaged_gains) / len(averaged_gains) if averaged_gains else inf


def _select_averaged_gains(gains: list[CandidateGain], data: EncodedDataset) -> list[float]:
    """Return the values in `gains` that enter the average.

    A categorical attribute with very many values would inflate the average, so it is excluded,
    unless every attribute of `data` has that many.
    """
    value_limit = MANY_VALUES_RATIO * data.size
    averaged_gains = [
        gain
        for candidate, gain in gains
        if data.attributes[candidate.column].numeric or candidate.table.r < value_limit
    ]
    if averaged_gains:
        return averaged_gains
    if all(len(attribute.values) >= value_limit for attribute in data.attributes):
        return [gain for _, gain in gains]
    return []


# The rest of this module only formats the worked solution.

LEGEND = Message(
    t"{id3.LEGEND} Gain′ is the gain less a charge for choosing among thresholds. SplitInfo is the "
    t"entropy of the branch sizes, with any missing values as one more branch."
)
RULE = Message(
    "C4.5 rules out a gain below the average, and a threshold whose Gain′ is not above 0."
)


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of the gain, its penalty, SplitInfo and the ratio for `table`."""
    yield from id3.iter_intermediate_gain_steps(table)
    gain = penalized_gain(table)
    symbol = id3.SYMBOL
    if table.thresholds > 1:
        symbol = Message("Gain′")
        substitution = format_formula(
            "{} − log₂({})/{}", id3.gain(table), table.thresholds, table.n
        )
        yield Step(symbol, Message("Gain − log₂(thresholds)/n"), substitution, gain, role=KEY_ROLE)
    substitution = id3.format_entropy((*table.branch_sizes, table.missing))
    split_info = split_information(table)
    yield Step(
        Message("SplitInfo"), "−Σ (n_i/n)·log₂(n_i/n)", substitution, split_info, role=KEY_ROLE
    )
    yield Step(
        SYMBOL,
        Message(t"{symbol}/SplitInfo"),
        format_formula("{}/{}", gain, split_info),
        score(table),
    )


def remarks(candidates: list[Candidate], data: EncodedDataset) -> Iterator[str | Step]:
    """Yield the sentences and the step that explain the average gain of `candidates`."""
    gains = filter_positive_gain(compute_scaled_gains(candidates), data)
    averaged_gains = _select_averaged_gains(gains, data)
    gain_count = len(averaged_gains)
    if gain_count < len(gains):
        value_count = format_number(MANY_VALUES_RATIO * data.size)
        ratio = format_number(MANY_VALUES_RATIO)
        yield Message(
            t"Attributes with at least {value_count} values ({ratio} for each training row) "
            t"are not averaged."
        )
    if not averaged_gains:
        yield Message("There is no gain to average, so no candidate qualifies.")
        return
    substitution = f"({format_sum('{}', averaged_gains)})/{gain_count}" if gain_count > 1 else ""
    has_missing_values = any(candidate.table.missing for candidate, _ in gains)
    remark = Message("each gain times its known share") if has_missing_values else ""
    yield Step(Message("average gain"), "", substitution, average_gain(gains, data), remark)
