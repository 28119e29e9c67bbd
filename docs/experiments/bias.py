"""The many-values bias, and a check of E(S_A). Both are simulations, and need no data."""

from random import Random
from statistics import fmean, stdev

from common import write_picture, write_table

import minitree
from minitree.criteria import anova1, anova2
from minitree.render.pictures.charts import plot_lines

ROW_COUNT = 200
VALUE_COUNTS = [2, 3, 5, 8, 12, 20, 30, 40]
NUMERIC = None  # the value count that denotes a numeric attribute
TRIAL_COUNT = 1000
PLOTTED_CRITERIA = ["id3", "contribution", "c45", "gain-ratio", "anova2", "chi2", "mdl"]


def _draw_value(rng, value_count):
    """Return a random one of `value_count` categories, or a float if that is `NUMERIC`."""
    return rng.randrange(value_count) if value_count else rng.random()


def _run_trial(rng, value_count):
    """Yield whether each criterion ranks noise above an attribute that is 60% accurate."""
    y = [rng.randrange(2) for _ in range(ROW_COUNT)]
    useful = [label if rng.random() < 0.6 else 1 - label for label in y]
    columns = {"useful": useful, "useless": [_draw_value(rng, value_count) for _ in y], "y": y}
    categorical = ["useful", "useless"] if value_count else ["useful"]
    data = minitree.from_columns(columns, categorical=categorical)
    for name in minitree.CRITERIA:
        root = minitree.fit(data, name, max_depth=1, trace=True).trace.decisions[1]
        # A score of 0 cannot win, and C4.5 may exclude a threshold.
        best, shortlist_entry = root.rank_candidates()[0]
        yield best.split.column == 1 and shortlist_entry is not None and best.score > 0


def run_bias_simulation():
    """Tabulate and plot how often each criterion ranks a useless attribute first."""
    rng = Random(1)
    rates = {
        r: list(map(fmean, zip(*(_run_trial(rng, r) for _ in range(TRIAL_COUNT)))))
        for r in (*VALUE_COUNTS, NUMERIC)
    }
    curves = {
        name: [(r, 100 * rates[r][i]) for r in VALUE_COUNTS]
        for i, name in enumerate(minitree.CRITERIA)
    }
    plotted = {name: curves[name] for name in PLOTTED_CRITERIA}
    write_picture(
        "bias.svg",
        plot_lines(plotted, "values of the useless attribute", "ranked first, % of trials") + "\n",
    )
    rows = [
        [name, *(f"{100 * criterion_rates[i]:.0f}" for criterion_rates in rates.values())]
        for i, name in enumerate(curves)
    ]
    write_table("bias", ["criterion", *map(str, VALUE_COUNTS), "numeric"], rows)


def _simulate_expectation(rng, r, effect, trial_count=20_000, n=120):
    """Return a table row that compares the simulated mean of S_A with equations (3) and (7).

    Class 1 has probability 0.5 + `effect` in half of the `r` branches,
    and 0.5 − `effect` in the others.
    """
    probabilities = [0.5 + effect, 0.5 - effect] * (r // 2)
    n_i = n // r
    S_A_values = []
    estimates = []
    for _ in range(trial_count):
        ones = [
            sum(rng.random() < probability for _ in range(n_i)) for probability in probabilities
        ]
        table = minitree.Table([[n_i - k, k] for k in ones])
        S_A_values.append(anova1.between_sum_of_squares(table))
        estimates.append(
            anova2.expectation(S_A_values[-1], anova2.total_sum_of_squares(table), n, r)
        )
    expected = (r - 1) * (0.25 - effect**2) + n * effect**2
    simulated = f"{fmean(S_A_values):.3f} ± {stdev(S_A_values) / trial_count**0.5:.3f}"
    return [r, effect, f"{expected:.3f}", simulated, f"{fmean(estimates):.3f}"]


def run_expectation_simulation():
    """Tabulate the simulated and the theoretical E(S_A)."""
    rng = Random(1)
    rows = [_simulate_expectation(rng, r, effect) for effect in (0, 0.2) for r in (2, 6, 20)]
    header = ["r", "effect", "equation (3)", "mean S_A ± standard error", "mean of equation (7)"]
    write_table("expectation", header, rows, text_columns=())


if __name__ == "__main__":
    run_bias_simulation()
    run_expectation_simulation()
