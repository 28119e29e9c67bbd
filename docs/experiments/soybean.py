"""The contribution-factor paper's small example, on many samples. Needs uci/soybean.arff."""

from random import Random
from statistics import fmean

from common import read_uci, write_table
from contribution import METHODS

import minitree

ID3_ROOT = "canker-lesion"
CORRECTED_ROOT = "leafspot-size"
SAMPLE_COUNT = 2000


def _draw_sample(data, rng):
    """Return a training set of 30 random rows of `data`, and a test set of the others.

    Both have 7 attributes: the paper's two, and five with fewer values than canker-lesion.
    """
    value_counts = {column.attribute.name: len(column.attribute.values) for column in data.columns}
    others = [
        name
        for name in value_counts
        if value_counts[name] < value_counts[ID3_ROOT] and name != CORRECTED_ROOT
    ]
    names = {ID3_ROOT, CORRECTED_ROOT, *rng.sample(others, 5)}
    subset = data.replace(
        columns=[column for column in data.columns if column.attribute.name in names]
    )
    rows = rng.sample(range(len(data)), len(data))
    return subset.take(sorted(rows[:30])), subset.take(sorted(rows[30:]))


def _find_root_attribute(data, criterion):
    """Return the name of the attribute that `criterion` splits `data` on first."""
    return minitree.fit(data, criterion, max_depth=1).nodes[1].column


def main():
    data = read_uci("soybean")
    rng = Random(1)
    samples = [_draw_sample(data, rng) for _ in range(SAMPLE_COUNT)]
    matching_samples = [
        (training, test)
        for training, test in samples
        if _find_root_attribute(training, "id3") == ID3_ROOT
    ]
    table = []
    for name, criterion in METHODS.items():
        roots = [_find_root_attribute(training, criterion) for training, _ in matching_samples]
        scores = [
            minitree.evaluate(minitree.fit(training, criterion), test)
            for training, test in matching_samples
        ]
        accuracy = 100 * fmean(score.accuracy for score in scores)
        unknown_rate = 100 * fmean(score.unknown_rate for score in scores)
        counts = [roots.count(ID3_ROOT), roots.count(CORRECTED_ROOT)]
        counts.append(len(roots) - sum(counts))
        table.append(
            [
                name,
                *counts,
                f"{accuracy:.1f}",
                f"{unknown_rate:.1f}",
                _find_root_attribute(data, criterion),
            ]
        )
    header = [
        "method",
        ID3_ROOT,
        CORRECTED_ROOT,
        "another",
        "accuracy %",
        "unknown %",
        "root on all the data",
    ]
    write_table("soybean", header, table, text_columns=(0, 6))


if __name__ == "__main__":
    main()
