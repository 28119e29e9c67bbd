"""The sizes in the ANOVA paper's Tables 1 and 2, beside Weka's Id3. Needs adult.data and Weka."""

import os
import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from common import CENSUS_BINS, CENSUS_COLUMNS, read_adult, read_census_datasets, write_table

import minitree
from minitree.data.binning import discretize_columns

TABLE_1 = [8, 9, 20, 16, 4, 7, 15, 6, 5, 2, 3, 9, 12, 42, 2]  # in the order of the file's columns
# As published, for ID3 and then ANOVA 1.0: empty leaves, other leaves, and nodes.
TABLE_2 = {
    "sex": ((28386, 8786, 40530), (29712, 8865, 41965)),
    "education-num": ((0, 16, 17), (0, 16, 17)),
    "race": ((24413, 11793, 40621), (26148, 11879, 42285)),
    "workclass": ((47501, 14574, 68730), (45581, 14767, 66758)),
    "hours-per-week": ((72217, 18041, 99688), (59037, 17779, 85567)),
    "fnlwgt": ((38559, 18467, 66536), (39636, 18405, 67121)),
    "native-country": ((20729, 10181, 34804), (19872, 10303, 33972)),
}
PERMUTATION_COUNT = 10


def check_table_1():
    """Assert that the binned columns have the value counts of the paper's Table 1."""
    data = discretize_columns(read_adult("class"), CENSUS_BINS)
    value_counts = [len(column.attribute.values) for column in (*data.columns, data.target)]
    assert value_counts == TABLE_1, dict(zip(CENSUS_COLUMNS, value_counts))


def _measure_weka_id3(data):
    """Return the counts of empty leaves, other leaves and nodes in Weka's Id3 tree for `data`.

    Weka prints a line for each branch. A leaf's line has a colon, and ends in null if it is empty.
    """
    columns = (*data.columns, data.target)
    lines = ["@relation census"]
    for attribute, _ in columns:
        values = ",".join(map(str, range(len(attribute.values))))
        lines.append(f"@attribute {attribute.name} {{{values}}}")
    lines += ["@data", *(",".join(map(str, row)) for row in zip(*(c.cells for c in columns)))]
    with TemporaryDirectory() as directory:
        path = Path(directory, "census.arff")
        path.write_text("\n".join(lines))
        jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
        command = ["java", "-cp", jar, "weka.classifiers.trees.Id3", "-t", path, "-no-cv"]
        model = subprocess.check_output(command, text=True).split("Time taken")[0]
    branches = [line for line in model.splitlines() if " = " in line]
    empty_leaf_count = sum(line.endswith(": null") for line in branches)
    return (
        empty_leaf_count,
        sum(":" in line for line in branches) - empty_leaf_count,
        len(branches) + 1,
    )


def _measure_tree(data, criterion):
    """Return the counts of empty leaves, other leaves and nodes in the tree for `data`."""
    size = minitree.fit(data, criterion, class_codes="appearance").size
    return size.empty_leaves, size.leaves - size.empty_leaves, size.nodes


def _format_node_count_range(data, criterion):
    """Return the range of the node count over random column orders of `data`.

    The order matters because the earlier column wins a tie, and the paper reordered its columns.
    """
    rng = Random(1)
    orders = [rng.sample(data.columns, len(data.columns)) for _ in range(PERMUTATION_COUNT)]
    node_counts = [_measure_tree(data.replace(columns=order), criterion)[2] for order in orders]
    return f"{min(node_counts):,} to {max(node_counts):,}"


def main():
    check_table_1()
    datasets = read_census_datasets()
    rows = []
    for name, published in TABLE_2.items():
        for criterion, published_sizes in zip(("id3", "anova1"), published):
            data = datasets[name]
            sizes = [_measure_tree(data, criterion), published_sizes]
            if criterion == "id3":
                sizes.append(_measure_weka_id3(data))
            cells = [" / ".join(f"{n:,}" for n in counts) for counts in zip(*sizes)]
            rows.append([name, criterion, *cells, _format_node_count_range(data, criterion)])
    header = ["class", "criterion", "empty leaves", "other leaves", "nodes", "nodes, shuffled"]
    write_table("table-2-sizes", header, rows, text_columns=(0, 1))


if __name__ == "__main__":
    main()
