"""The contribution factor against ID3, on UCI sets of several sizes. Needs uci/*.arff."""

from statistics import fmean

from common import read_uci, write_result, write_table

import minitree

DATASET_NAMES = [
    "contact-lenses", "zoo", "audiology", "breast-cancer", "vote", "soybean", "tic-tac-toe", "car",
    "splice", "kr-vs-kp", "mushroom", "nursery",
]  # fmt: skip

IDENTIFIERS = {"zoo": "animal", "splice": "Instance_name"}

# With no A1 = A2 rule there is no factor, and only the simplified entropy is left.
SIMPLIFIED = minitree.method("contribution")._replace(selection=None)
METHODS = {
    "ID3": "id3",
    "simplified entropy": SIMPLIFIED,
    "with the factor": "contribution",
}


def _compute_metrics(cv_results):
    """Return the accuracies of `cv_results`, their unknown rates, and their times over ID3's."""
    seconds = [sum(fold.seconds for fold in cv.folds) for cv in cv_results]
    accuracies = [100 * cv.accuracy for cv in cv_results]
    unknown_rates = [100 * cv.unknown_rate for cv in cv_results]
    return [*accuracies, *unknown_rates, *(duration / seconds[0] for duration in seconds)]


def _format_cells(metrics):
    """Return the nine `metrics` as three cells, each with a value for every method."""
    return [" / ".join(f"{x:.1f}" for x in metrics[start : start + 3]) for start in (0, 3, 6)]


def main():
    datasets = {name: read_uci(name, keep=IDENTIFIERS.get(name, ())) for name in DATASET_NAMES}
    study = minitree.compare(datasets, METHODS, folds=5, repeats=3)
    results = {
        name: _compute_metrics(cv_results.values()) for name, cv_results in study.results.items()
    }
    rows = [
        [name, f"{len(datasets[name]):,}", *_format_cells(result)]
        for name, result in results.items()
    ]
    results_without_identifiers = [
        result for name, result in results.items() if name not in IDENTIFIERS
    ]
    rows.append(
        [
            "mean without zoo and splice",
            "",
            *_format_cells(list(map(fmean, zip(*results_without_identifiers)))),
        ]
    )
    write_table("contribution", ["data", "rows", "accuracy %", "unknown %", "time"], rows)
    wins, ties, losses = study.record("with the factor", "ID3")
    write_result(
        "contribution-record",
        f"In accuracy, the factor beats ID3 on {wins} sets, ties on {ties} and loses on {losses}. "
        f"Friedman's test of the three gives p = {study.friedman.p:.2f}.",
    )


if __name__ == "__main__":
    main()
