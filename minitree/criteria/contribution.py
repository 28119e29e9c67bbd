"""Contribution-factor ID3. Zheng Lin, Shantou Polytechnic.

A RECONSTRUCTION: our copy of the paper has lost its formulas, and these follow its prose.

    H₂            = −log₂ Σ p², Jensen's lower bound on the entropy      (6)
    Gain₂         = H₂(node) − Σ (n_i/n)·H₂(branch i)                    (6)
    Contribute(A) = Σ sgn(n_ij)/n                                        (8), (9)
    score         = Gain₂·(1 − Contribute(A)), only if A1 = A2           (7), (10), (11)

Equations (1) and (2) are in `stats/impurity.py`, and (3) to (5) in `id3.py`. The paper writes
s_ij for n_ij, with i as the class and j as the branch.

A1 is the attribute with the highest information gain, and A2 the one with the most values (§2.2).
If several attributes have the most values and A1 is among them, all of them are corrected. If all
candidates have equally many values, none is corrected.

>>> outlook = Table([[2, 3], [4, 0], [3, 2]])
>>> round(score(outlook), 3), contribution_factor(outlook) == 5 / 14
(0.213, True)
"""

from collections.abc import Iterator, Sequence
from math import log2

from minitree.core.split import Candidate
from minitree.core.table import Table
from minitree.core.ties import argmax_first
from minitree.criteria.id3 import ImpuritySymbols, gain, iter_gain_steps
from minitree.data.dataset import EncodedDataset
from minitree.document.steps import KEY_ROLE, Step, format_formula, format_proportion_sum
from minitree.i18n.message import Message, Separator, join_messages

SYMBOL = "Gain₂"


def score(table: Table) -> float:
    """Return Gain₂ for `table`: equation (6), reconstructed. `shortlist` corrects it."""
    return gain(table, simplified_entropy)


def simplified_entropy(counts: Sequence[float]) -> float:
    """Return H₂ = −log₂ Σ p² for `counts`: Property 1 of §2.1 applied to the entropy."""
    n = sum(counts)
    return -log2(sum([(count / n) ** 2 for count in counts]))


def contribution_factor(table: Table) -> float:
    """Return Contribute(A) for `table`: equations (8) and (9), reconstructed."""
    # The paper's bound sgn(s_ij) ≤ s_ij keeps the ratio at most 1, unless counts are fractional.
    return min(1, count_nonzero_cells(table) / table.n)


def count_nonzero_cells(table: Table) -> int:
    """Return Σ sgn(n_ij), the number of nonzero counts in `table`."""
    return sum(n_ij > 0 for branch in table.counts for n_ij in branch)


def apply_contribution_factor(candidate: Candidate) -> Candidate:
    """Return `candidate` with its score corrected: equations (7) and (11), reconstructed.

    Equation (10) is the part of (11) that depends on the attribute, and has no separate code.
    """
    return candidate._replace(score=candidate.score * (1 - contribution_factor(candidate.table)))


def correct_biased_candidates(candidates: list[Candidate], data: EncodedDataset) -> list[Candidate]:
    """Return all of `candidates`, with the scores of the biased ones corrected (§2.2)."""
    biased = set(find_biased_candidates(candidates))
    return [
        apply_contribution_factor(candidate) if candidate in biased else candidate
        for candidate in candidates
    ]


# The `Selection` member, which the builder calls before selecting.
shortlist = correct_biased_candidates


def find_biased_candidates(candidates: list[Candidate]) -> list[Candidate]:
    """Return the `candidates` with the most values if A1 = A2, and otherwise an empty list."""
    A2 = find_most_valued_candidates(candidates)
    if len(A2) < len(candidates) and find_highest_gain_candidate(candidates) in A2:
        return A2
    return []


def find_highest_gain_candidate(candidates: list[Candidate]) -> Candidate:
    """Return A1 of §2.2: the first of `candidates` with the highest gain by equation (5)."""
    best = argmax_first(candidates, lambda candidate: gain(candidate.table) * candidate.table.known)
    return best or candidates[0]


def find_most_valued_candidates(candidates: list[Candidate]) -> list[Candidate]:
    """Return A2 of §2.2: all the `candidates` that have the largest number of values."""
    max_value_count = max(candidate.table.r for candidate in candidates)
    return [candidate for candidate in candidates if candidate.table.r == max_value_count]


# The rest of this module only formats the worked solution.

SIMPLIFIED_ENTROPY_SYMBOLS = ImpuritySymbols("H₂", "H₂_split", lambda i: f"H₂_{i}")
LEGEND = Message(
    "H₂ is the node's simplified entropy, from the share p of each class, H₂_i that of branch i, "
    "and H₂_split their weighted mean. sgn(n_ij) is 1 if that count is above 0, and else 0."
)


def steps(table: Table) -> Iterator[Step]:
    """Yield the arithmetic of Gain₂ for `table`, and the information gain that determines A1."""
    *entropy_steps, gain_step = iter_gain_steps(
        table,
        simplified_entropy,
        SIMPLIFIED_ENTROPY_SYMBOLS,
        "−log₂ Σ p²",
        _format_simplified_entropy,
    )
    yield from entropy_steps
    yield gain_step._replace(symbol=SYMBOL)
    yield Step(Message("plain gain"), "", "", gain(table), Message("for A1"), role=KEY_ROLE)


def remarks(candidates: list[Candidate], data: EncodedDataset) -> Iterator[str | Step]:
    """Yield the sentences that name A1 and A2 among `candidates`, and any correction's steps."""

    def get_name(candidate: Candidate) -> str:
        return data.columns[candidate.column].attribute.name

    A2 = find_most_valued_candidates(candidates)
    A1_name = get_name(find_highest_gain_candidate(candidates))
    A2_names = join_messages(map(get_name, A2), Separator.LIST)
    biased = find_biased_candidates(candidates)
    yield (Message(t"A1, with the highest plain gain, is {A1_name}."))
    yield Message(t"A2, with the most values, is {A2_names}.")
    if len(A2) == len(candidates):
        yield Message("All candidates have equally many values, so none is corrected.")
    elif not biased:
        yield Message("A1 ≠ A2, so no score is corrected.")
    for candidate in biased:
        name = get_name(candidate)
        yield Message(
            t"A1 = A2, so {name} is corrected by its contribution factor (reconstructed):"
        )
        factor = contribution_factor(candidate.table)
        substitution = format_formula(
            "{}/{}", count_nonzero_cells(candidate.table), candidate.table.n
        )
        yield Step(
            Message("Contribute"), "Σ sgn(n_ij)/n", substitution if factor < 1 else "", factor
        )
        substitution = format_formula("{}·(1 − {})", candidate.score, factor)
        yield Step(
            Message("score"),
            Message("Gain₂·(1 − Contribute)"),
            substitution,
            apply_contribution_factor(candidate).score,
        )


def _format_simplified_entropy(counts: Sequence[float]) -> str:
    """Return the formula of H₂ with `counts` substituted."""
    return f"−log₂({format_proportion_sum('({p})²', counts)})"
