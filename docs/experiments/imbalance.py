"""CCPDT compared with other methods, and an ablation of its parts. Needs imbalanced/*."""

from random import Random
from statistics import fmean

from common import get_data_path, write_result, write_table

import minitree
from minitree.evaluation.cross_validation import FoldPlan
from minitree.stats.significance import (
    compare_with_reference,
    count_wins_ties_losses,
    friedman_test,
)
from minitree.training.options import Options

SMOOTHED = {"smoothing": True}
METHODS = {
    "CCPDT": "ccp",
    "C4.5": "c45",
    "C4.5 smoothed": ("c45", SMOOTHED),
    "CART": "cart",
    "CART smoothed": ("cart", SMOOTHED),
    "CCP-CART": ("ccp-gini", {"splits": "subset"}),
    "CCPDT, subsets": ("ccp", {"splits": "subset"}),
    "Gini, subsets": ("gini", SMOOTHED | {"splits": "subset", "prune": "fisher", "min_leaf": 2}),
    "Hellinger": "hellinger",
}
SAMPLING = {"over-sampled": max, "under-sampled": min}
CV_OPTIONS = {"folds": 2, "repeats": 5}
CRITERIA = {
    "CCP entropy": "ccp",
    "plain entropy": "id3",
    "CCP Gini": "ccp-gini",
    "plain Gini": "gini",
}
POSTPROCESSING = [
    (prune, smoothing) for smoothing in (True, False) for prune in ("fisher", "none", "pessimistic")
]


def _resample_rows(data, row_indices, select_size, rng):
    """Resample `row_indices` so that all classes have the size that `select_size` picks."""
    class_groups = [
        [row_index for row_index in row_indices if data.target.cells[row_index] == j]
        for j in range(len(data.classes))
    ]
    size = select_size(map(len, class_groups))
    sample = []
    for group in class_groups:
        if len(group) >= size:
            sample += rng.sample(group, size)
        else:
            sample += group + rng.choices(group, k=size - len(group))
    return sorted(sample)


def _compute_resampled_auc(data, select_size):
    """Return the mean AUC of smoothed C4.5 on `data`, with resampled training rows.

    The folds are those of `compare`, which cannot resample a fold's training rows itself.
    """
    aucs = []
    rng = Random(1)
    for held_out in FoldPlan(
        data, CV_OPTIONS["folds"], CV_OPTIONS["repeats"], Options()
    ).test_rows_by_fold:
        rows = _resample_rows(data, sorted(set(range(len(data))) - set(held_out)), select_size, rng)
        tree = minitree.fit(data.take(rows), "c45", **SMOOTHED)
        aucs.append(minitree.evaluate(tree, data.take(held_out)).auc)
    return fmean(aucs)


def run_comparison(datasets):
    """Tabulate the AUC of every method on `datasets`, with significance tests."""
    scores = minitree.compare(datasets, METHODS, score="auc", **CV_OPTIONS).scores
    aucs = [
        [
            *scores[name].values(),
            *(_compute_resampled_auc(data, select_size) for select_size in SAMPLING.values()),
        ]
        for name, data in datasets.items()
    ]
    columns = list(zip(*aucs))
    names = [*METHODS, *SAMPLING]
    rows = [[name, *(f"{auc:.3f}" for auc in column)] for name, column in zip(names, columns)]
    write_table("imbalance-sets", ["method", *datasets], rows)

    rows = []
    for name, column, standing in zip(
        names, columns, compare_with_reference(aucs, 0, is_post_hoc=False)
    ):
        wins = "{}, {}, {}".format(*count_wins_ties_losses(aucs, 0, len(rows)))
        p = f"{standing.holm_p:.2g}"
        rank = f"{standing.mean_rank:.1f}"
        rows.append([name, f"{fmean(column):.3f}", wins if rows else "", rank, p if rows else ""])
    header = ["method", "mean AUC", "CCPDT wins, ties, loses", "mean rank", "Holm's p"]
    write_table("imbalance", header, rows)
    write_result(
        "imbalance-friedman", f"Friedman's test of them all gives p = {friedman_test(aucs).p:.1g}."
    )


def run_ablation(datasets):
    """Tabulate the mean AUC on `datasets` for each criterion, pruning and smoothing."""
    rows = []
    for prune, smoothing in POSTPROCESSING:
        options = {"prune": prune, "smoothing": smoothing, "min_leaf": 2}
        scores = minitree.compare(datasets, CRITERIA, score="auc", **CV_OPTIONS, **options).scores
        means = [fmean(by_method[name] for by_method in scores.values()) for name in CRITERIA]
        rows.append([prune, "yes" if smoothing else "no", *(f"{mean:.3f}" for mean in means)])
    write_table("imbalance-parts", ["pruning", "smoothing", *CRITERIA], rows, text_columns=(0, 1))


def main():
    datasets = {
        path.stem: minitree.read(path) for path in sorted(get_data_path("imbalanced").iterdir())
    }
    run_comparison(datasets)
    run_ablation(datasets)


if __name__ == "__main__":
    main()
