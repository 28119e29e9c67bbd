"""Ranks, Friedman's test and Holm's correction, against SciPy and R."""

import subprocess
from random import Random

import numpy as np
import pytest
from scipy import stats
from support import make_slow_param, require_executable

from minitree.stats.significance import (
    adjust_p_values,
    compare_with_reference,
    compute_mean_ranks,
    count_wins_ties_losses,
    friedman_test,
    rank_scores,
    wilcoxon_test,
)


def _generate_score_table(seed):
    """Return a random table of scores from `seed`, discretized so that many scores tie."""
    rng = Random(seed)
    k = rng.randint(3, 9)
    level_count = rng.choice([3, 10, 10**6])
    offsets = [rng.randrange(level_count) // 2 for _ in range(k)]
    return [
        [(rng.randrange(level_count) + x) / level_count for x in offsets]
        for _ in range(rng.randint(3, 30))
    ]


@pytest.mark.parametrize("seed", range(25))
def test_ranks_and_friedman_test_against_scipy(seed):
    table = _generate_score_table(seed)
    N = len(table)
    k = len(table[0])
    r = stats.rankdata(-np.array(table), axis=1)
    assert list(map(rank_scores, table)) == r.tolist()

    actual = friedman_test(table)
    expected = stats.friedmanchisquare(*zip(*table))
    assert (actual.chi2, actual.p) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-9)
    # Iman and Davenport's F is that of a two-way analysis of variance of the ranks.
    R = r.mean(axis=0)
    f = (N * ((R - r.mean()) ** 2).sum() / (k - 1)) / (((r - R) ** 2).sum() / (k - 1) / (N - 1))
    assert (actual.f, actual.f_p) == pytest.approx((f, stats.f.sf(f, k - 1, (k - 1) * (N - 1))))

    best_index = int(R.argmin())
    learner_standings = compare_with_reference(table, best_index, is_post_hoc=True)
    assert [standing.mean_rank for standing in learner_standings] == pytest.approx(list(R))
    assert [standing.wins for standing in learner_standings] == list(
        (r < r[:, [best_index]]).sum(axis=0)
    )
    assert {standing.wins + standing.ties + standing.losses for standing in learner_standings} == {
        N
    }
    most_significant = min(learner_standings, key=lambda standing: standing.p)
    assert most_significant.holm_p == pytest.approx(min(1, k * (k - 1) / 2 * most_significant.p))


@pytest.mark.parametrize("seed", range(12))
def test_wilcoxon_against_scipy(seed):
    """With ties and zeros, SciPy is exact only when it enumerates every sign assignment."""
    rng = Random(seed)
    tied = [rng.randint(-3, 5) for _ in range(10)]
    expected = stats.wilcoxon(tied, method=stats.PermutationMethod(n_resamples=np.inf))
    assert wilcoxon_test(tied)[1] == pytest.approx(expected.pvalue)
    differences = [rng.gauss(0.3, 1) for _ in range(rng.randint(2, 45))]
    z, p = wilcoxon_test(differences)
    assert p == pytest.approx(stats.wilcoxon(differences, method="exact").pvalue)
    assert z == pytest.approx(
        stats.wilcoxon(differences, method="approx", alternative="greater").zstatistic
    )


@pytest.mark.parametrize(
    "k, N",
    [(2, 4), (2, 6), (2, 20), (3, 12), make_slow_param(5, 20), (16, 5), make_slow_param(16, 20)],
)
@pytest.mark.parametrize("is_selected", [True, False])
def test_family_wise_error_rate_of_equal_learners_is_controlled(k, N, is_selected):
    rng = Random(f"{k} {N}")
    trial_count = 2000 // k
    false_positive_count = 0
    for _ in range(trial_count):
        table = [[rng.random() for _ in range(k)] for _ in range(N)]
        R = compute_mean_ranks(table)
        learner_standings = compare_with_reference(
            table, R.index(min(R)) if is_selected else 0, is_selected
        )
        false_positive_count += any(standing.holm_p < 0.05 for standing in learner_standings)
    assert (
        stats.binomtest(false_positive_count, trial_count, 0.05, alternative="greater").pvalue
        > 0.05
    )


def test_holm_against_r():
    rng = Random(1)
    p = [round(rng.random() ** 4, 3) for _ in range(15)]
    script = f"cat(p.adjust(c({', '.join(map(str, p))}), 'holm'))"
    r_process = subprocess.run(
        [require_executable("Rscript"), "-e", script], capture_output=True, check=True
    )
    assert adjust_p_values(p) == pytest.approx(list(map(float, r_process.stdout.split())))


def test_two_learners_give_the_sign_test_in_its_normal_form():
    table = [[1, 0]] * 9 + [[0, 1]] * 3 + [[1, 1]] * 2
    assert count_wins_ties_losses(table, 0, 1) == (9, 2, 3)
    assert friedman_test(table).p == pytest.approx(stats.chisquare([9, 3]).pvalue)


def test_friedman_test_with_all_ties_and_with_full_agreement():
    assert friedman_test([[0.5] * 3] * 4) == (0, 1, 0, 1)
    assert friedman_test([[3, 2, 2]] * 4) == (8, pytest.approx(stats.chi2.sf(8, 2)), None, None)
