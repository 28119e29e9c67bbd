"""Hours per week, with and without the ANOVA paper's bins. Needs adult.data and adult.test."""

from bisect import bisect_left
from collections import defaultdict
from operator import eq
from statistics import fmean

from common import CENSUS_BINS, read_adult, write_table

import minitree
from minitree.data.binning import convert_to_numeric
from minitree.evaluation.scores import RegressionMetrics

TARGET = "hours-per-week"
OTHER_BINS = {name: count for name, count in CENSUS_BINS.items() if name != TARGET}


def _compute_group_means(keys, hours):
    """Return the mean of `hours` for each distinct value in `keys`."""
    groups = defaultdict(list)
    for key, y in zip(keys, hours):
        groups[key].append(y)
    return {key: fmean(group) for key, group in groups.items()}


def main():
    training = read_adult(TARGET)
    test = read_adult(TARGET, "adult.test")
    training_hours, test_hours = (
        convert_to_numeric(data.target).cells for data in (training, test)
    )
    binned_tree = minitree.fit(training, "anova2", bins=CENSUS_BINS, class_codes="appearance")

    def assign_bins(hours):
        return [binned_tree.target.bins[bisect_left(binned_tree.target.edges, y)] for y in hours]

    def build_row(name, leaf_count, predicted):
        """Return the table row that scores the `predicted` hours on the test set."""
        outcomes = [(y, prediction, False, 1) for y, prediction in zip(test_hours, predicted)]
        scores = RegressionMetrics(outcomes)
        bin_accuracy = 100 * fmean(map(eq, assign_bins(test_hours), assign_bins(predicted)))
        cells = (
            f"{scores.rmse:.2f}",
            f"{scores.mae:.2f}",
            f"{round(scores.r2, 3) + 0:.3f}",
            f"{bin_accuracy:.1f}",
        )
        return [name, f"{leaf_count:,}", *cells]

    def build_regression_row(name, criterion, **options):
        tree = minitree.fit(training, criterion, regression=True, **options)
        return build_row(name, tree.size.leaves, tree.predict(test))

    # The paper's tree predicts a bin, which is converted to hours with the training rows only.
    mean_by_bin = _compute_group_means(assign_bins(training_hours), training_hours)
    node_hours = [
        (node.number, y)
        for leaf, y in zip(binned_tree.leaf(training), training_hours)
        for node in leaf.path
    ]
    mean_by_node = _compute_group_means(*zip(*node_hours))
    leaf_count = binned_tree.size.leaves
    rows = [
        build_row("the training mean", 1, [fmean(training_hours)] * len(test_hours)),
        build_row(
            "the paper's tree, its bin's mean",
            leaf_count,
            [mean_by_bin[label] for label in binned_tree.predict(test)],
        ),
        build_row(
            "the paper's tree, its leaf's mean",
            leaf_count,
            [mean_by_node[node.number] for node in binned_tree.leaf(test)],
        ),
        build_regression_row("anova2, bins for the attributes only", "anova2", bins=OTHER_BINS),
        build_regression_row("anova2, no bins", "anova2"),
        build_regression_row("cart, no bins", "cart"),
    ]
    write_table("hours", ["tree", "leaves", "RMSE", "MAE", "R²", "right bin %"], rows)


if __name__ == "__main__":
    main()
