"""`cart` beside rpart itself and `c45`, on the same folds. Needs uci/, wild/ and R with rpart."""

import csv
import subprocess
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from common import get_data_path, read_uci, write_table

import minitree
from minitree.evaluation.cross_validation import FoldPlan
from minitree.training.options import Options

DATASET_NAMES = ["car", "credit-g", "tic-tac-toe", "diabetes", "vehicle"]
FOLD_COUNT = 10

# Prints the accuracy over the folds in rows.csv, and the leaf count of the tree for all rows.
R_SCRIPT = """
library(rpart)
set.seed(1)
rows <- read.csv("rows.csv", stringsAsFactors = TRUE)
fold <- rows$fold
rows$fold <- NULL
fit_pruned <- function(rows) {
  tree <- rpart(y ~ ., rows, cp = 0, minsplit = 2, minbucket = 1, xval = 10)
  stages <- tree$cptable
  best <- which.min(stages[, "xerror"])
  max_error <- stages[best, "xerror"] + stages[best, "xstd"]
  prune(tree, cp = stages[which(stages[, "xerror"] <= max_error)[1], "CP"])
}
correct <- sapply(unique(fold), function(k) {
  tree <- fit_pruned(rows[fold != k, ])
  sum(predict(tree, rows[fold == k, ], type = "class") == rows$y[fold == k])
})
cat(sum(correct) / nrow(rows), sum(fit_pruned(rows)$frame$var == "<leaf>"))
"""


def _format_column_for_r(column):
    """Return the cells of `column`, with a prefix that stops R parsing categories as numbers."""
    prefix = "" if column.attribute.numeric else "v"
    return ["NA" if cell is None else f"{prefix}{cell}" for cell in column.cells]


def _evaluate_rpart(data):
    """Return rpart's cross-validated accuracy on `data`, and the leaf count of its tree."""
    fold_by_row = {
        row: k
        for k, rows in enumerate(FoldPlan(data, FOLD_COUNT, 1, Options()).test_rows_by_fold)
        for row in rows
    }
    columns = {f"x{i}": _format_column_for_r(column) for i, column in enumerate(data.columns)}
    columns |= {
        "y": _format_column_for_r(data.target),
        "fold": [fold_by_row[row] for row in data.rows],
    }
    with TemporaryDirectory() as directory:
        with open(Path(directory, "rows.csv"), "w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values())])
        Path(directory, "cv.R").write_text(R_SCRIPT)
        return list(map(float, subprocess.check_output(["Rscript", "cv.R"], cwd=directory).split()))


def main():
    datasets = {name: read_uci(name) for name in DATASET_NAMES}
    datasets["Telco"] = minitree.read(get_data_path("wild/Telco-Customer-Churn.csv"))
    scores = minitree.compare(datasets, ["cart", "c45"], folds=FOLD_COUNT).scores
    results = {}
    for name, data in datasets.items():
        cart, c45 = (
            [score, minitree.fit(data, criterion).size.leaves]
            for criterion, score in scores[name].items()
        )
        accuracies, leaves = zip(cart, _evaluate_rpart(data), c45)
        results[name] = [*(100 * accuracy for accuracy in accuracies), *leaves]
    results["mean"] = list(map(fmean, zip(*results.values())))
    rows = [
        [name, *(f"{x:.1f}" for x in metrics[:3]), *(f"{x:.0f}" for x in metrics[3:])]
        for name, metrics in results.items()
    ]
    header = [f"{name} {metric}" for metric in ("%", "leaves") for name in ("cart", "rpart", "c45")]
    write_table("cart", ["data", *header], rows)


if __name__ == "__main__":
    main()
