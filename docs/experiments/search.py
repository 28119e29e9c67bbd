"""What a search among thresholds or subsets finds in noise, and what the search penalty changes.

The simulation needs no data, and the comparison needs uci/*.arff.
"""

from random import Random
from statistics import fmean, geometric_mean

from common import get_data_path, write_table

import minitree
from minitree.criteria import anova1, anova2

TRIAL_COUNT = 1000
CASES = [  # the row count, the kind of split, and the number of distinct values
    (200, "threshold", 2),
    (30, "threshold", 30),
    (200, "threshold", 11),
    (200, "threshold", 200),
    (1000, "threshold", 1000),
    (200, "subset", 5),
    (200, "subset", 40),
]
TARGETS = {
    "50%": lambda random: random.random() < 0.5,
    "10%": lambda random: random.random() < 0.1,
    "3%": lambda random: random.random() < 0.03,
    "log-normal": lambda random: random.lognormvariate(0, 1),
}


def score_without_penalty(table):
    """Return the paper's S_Ar for `table`, with no search penalty."""
    S_A = anova1.between_sum_of_squares(table)
    S_T = anova2.total_sum_of_squares(table)
    return anova2.sum_of_squares_ratio(S_A, S_T, table.n, table.r)


def measure_split_rates(row_count, kind, value_count, draw_target):
    """Return how often one random column splits under the paper's test alone, and under anova2."""
    random = Random(1)
    x = [row_index % value_count for row_index in range(row_count)]
    categorical = ["x"] if kind == "subset" else []
    paper_count = anova2_count = 0
    for _ in range(TRIAL_COUNT):
        columns = {"x": x, "y": [draw_target(random) for _ in x]}
        data = minitree.from_columns(columns, keep="x", categorical=categorical)
        options = {"splits": "subset", "max_depth": 1}
        anova2_count += minitree.fit(data, "anova2", **options).size.leaves > 1
        # ANOVA 1.0 finds the split with the largest S_A, and so the largest F, of all.
        stump = minitree.fit(data, "anova1", **options)
        if stump.root.split:
            S_e = sum(child.size * get_variance(child) for child in stump.root.children.values())
            S_A = row_count * get_variance(stump.root) - S_e
            paper_count += anova2.sum_of_squares_ratio(S_A, S_A + S_e, row_count, 2) > 0.8
    return paper_count / TRIAL_COUNT, anova2_count / TRIAL_COUNT


def get_variance(node):
    """Return the variance of a numeric target, or of two classes coded 0 and 1."""
    if not node.counts:
        return node.errors / node.size
    p = node.errors / node.size
    return p * (1 - p)


def run_simulation():
    """Tabulate how often a random column is split, for each of `CASES` and `TARGETS`."""
    rows = []
    for row_count, kind, value_count in CASES:
        rates = (
            measure_split_rates(row_count, kind, value_count, draw) for draw in TARGETS.values()
        )
        cells = [f"{paper_rate:.0%} → {anova2_rate:.0%}" for paper_rate, anova2_rate in rates]
        rows.append([f"{row_count:,}", kind, f"{value_count:,}", *cells])
    write_table("search-noise", ["rows", "split", "values", *TARGETS], rows, text_columns=(1,))


def run_comparison():
    """Tabulate the effect of the search penalty on the UCI datasets with numeric attributes."""
    datasets = {path.stem: minitree.read(path) for path in sorted(get_data_path("uci").iterdir())}
    datasets = {
        name: data for name, data in datasets.items() if any(a.numeric for a in data.attributes)
    }
    methods = {"the paper's α alone": minitree.method("anova2", criterion=score_without_penalty)}
    study = minitree.compare(datasets, methods | {"anova2": "anova2", "c45": "c45"}, jobs=2)
    rows = []
    for name in study.standings:
        cv_results = [by_method[name] for by_method in study.results.values()]
        accuracy = fmean(cv.accuracy for cv in cv_results)
        leaves = fmean(cv.mean_leaves for cv in cv_results)
        geometric_mean_leaves = geometric_mean(cv.mean_leaves for cv in cv_results)
        rows.append(
            [
                name,
                len(cv_results),
                f"{100 * accuracy:.1f}",
                f"{leaves:.0f}",
                f"{geometric_mean_leaves:.1f}",
            ]
        )
    write_table(
        "search-uci", ["method", "data sets", "mean CV %", "mean leaves", "geometric mean"], rows
    )


if __name__ == "__main__":
    run_simulation()
    run_comparison()
