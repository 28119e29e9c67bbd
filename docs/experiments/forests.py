"""Whether the papers' criteria still differ from Gini inside a forest. Needs uci/."""

import os
from statistics import fmean

from common import read_uci, write_table

import minitree

DATASET_NAMES = [
    "breast-cancer", "credit-a", "credit-g", "diabetes", "glass", "heart-c", "hepatitis",
    "ionosphere", "lymph", "sonar", "tic-tac-toe", "vehicle", "vote", "zoo",
]  # fmt: skip
CRITERIA = ["gini", "anova2", "contribution", "ccp"]
MODELS = {"one tree": {}, "forest": {"ensemble": "forest", "trees": 50}}


def main():
    datasets = {name: read_uci(name) for name in DATASET_NAMES}
    rows = []
    for model, options in MODELS.items():
        study = minitree.compare(
            datasets, CRITERIA, folds=5, against="gini", jobs=os.cpu_count(), **options
        )
        for name in CRITERIA:
            results = [by_method[name] for by_method in study.results.values()]
            differences = [
                100 * (by_method[name] - by_method["gini"]) for by_method in study.scores.values()
            ]
            comparison_cells = (
                f"{fmean(map(abs, differences)):.1f}",
                f"{study.standings[name].holm_p:.2f}",
            )
            rows.append(
                [
                    model,
                    name,
                    f"{100 * fmean(cv.accuracy for cv in results):.1f}",
                    f"{fmean(cv.auc for cv in results):.3f}",
                    f"{fmean(cv.mean_leaves for cv in results) / options.get('trees', 1):.0f}",
                    *(("", "") if name == "gini" else comparison_cells),
                ]
            )
    header = ["model", "criterion", "accuracy %", "AUC", "leaves a tree", "mean gap to gini", "p"]
    write_table("forests", header, rows, text_columns=(0, 1))


if __name__ == "__main__":
    main()
