"""Is α from 0.7 to 0.9 best for ANOVA 2.0? Needs census/adult.data and uci/*.arff."""

from statistics import fmean

from common import read_census_datasets, read_uci, write_table
from contribution import DATASET_NAMES

import minitree

ALPHAS = [0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]


def _evaluate_alphas(datasets, **options):
    """Yield the mean accuracy, rank and leaf count over `datasets` for each of `ALPHAS`."""
    methods = {str(alpha): ("anova2", {"alpha": alpha}) for alpha in ALPHAS}
    study = minitree.compare(datasets, methods, **options)
    for name in methods:
        cv_results = [by_method[name] for by_method in study.results.values()]
        accuracy = 100 * fmean(cv.accuracy for cv in cv_results)
        leaves = fmean(fold.leaves for cv in cv_results for fold in cv.folds)
        yield f"{accuracy:.2f}", f"{study.standings[name].mean_rank:.1f}", f"{leaves:,.0f}"


def main():
    census_cells = _evaluate_alphas(read_census_datasets(), class_codes="appearance")
    uci_cells = _evaluate_alphas({name: read_uci(name) for name in DATASET_NAMES})
    rows = [
        [alpha, *first, *second] for alpha, first, second in zip(ALPHAS, census_cells, uci_cells)
    ]
    header = [
        f"{data} {metric}" for data in ("census", "UCI") for metric in ("CV %", "rank", "leaves")
    ]
    write_table("alpha", ["α", *header], rows)


if __name__ == "__main__":
    main()
