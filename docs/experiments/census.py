"""The ANOVA paper's Tables 2 and 3, and its renumbering experiment. Needs census/adult.data."""

from statistics import fmean, stdev

from common import read_census_datasets, write_table

import minitree

PAPER_OPTIONS = {"class_codes": "appearance"}
METHODS = {
    "id3": ("id3", {}),
    "anova1": ("anova1", PAPER_OPTIONS),
    "c45": ("c45", {"confidence": 0.1}),
    "anova2": ("anova2", PAPER_OPTIONS),
    "anova2, codes by size": ("anova2", {}),
}

# The published training accuracy, CV accuracy, and for Table 3 the leaves and nodes.
TABLE_2 = {
    "sex": (("96.42", "75.50"), ("96.42", "75.75")),
    "education-num": (("100", "100"), ("100", "100")),
    "race": (("96.86", "74.15"), ("96.84", "73.92")),
    "workclass": (("92.71", "59.88"), ("92.62", "59.31")),
    "hours-per-week": (("82.55", "37.69"), ("82.47", "37.77")),
    "fnlwgt": (("82.55", "22.30"), ("74.63", "22.08")),
    "native-country": (("98.13", "79.10"), ("98.13", "78.65")),
}
TABLE_3 = {
    "hours-per-week": (("53.63", "53.63", "1", "1"), ("54.42", "53.82", "203 (30)", "254")),
    "workclass": (("76.28", "76.20", "73", "78"), ("75.86", "75.62", "137 (18)", "169")),
    "fnlwgt": (("34.34", "34.34", "5", "6"), ("34.48", "34.32", "27 (0)", "35")),
    "sex": (("84.76", "83.56", "310", "350"), ("84.11", "83.26", "214 (36)", "249")),
    "native-country": (("90.46", "89.91", "228", "251"), ("89.80", "89.54", "249 (58)", "296")),
    "race": (("87.68", "87.65", "54", "57"), ("87.77", "87.56", "277 (77)", "316")),
    "education-num": (("100", "100", "16", "17"), ("100", "100", "16 (0)", "17")),
}
CODINGS = {
    "j": int,
    "j + 1000": lambda j: j + 1000,
    "0.01·j + 100": lambda j: 0.01 * j + 100,
    "2^j": lambda j: 2**j,
}


def _format_percent(fraction):
    return f"{100 * fraction:.2f}".replace("100.00", "100")


def _format_pairs(measured, published):
    """Return a `measured / published` cell for each pair of values."""
    return [f"{a} / {b}" for a, b in zip(measured, published)]


def _fit_method(data, method_name):
    """Return the tree that the method `method_name` fits to `data`."""
    criterion, options = METHODS[method_name]
    return minitree.fit(data, criterion, **options)


def _build_table_2_row(data, method_name, cv, published):
    """Return the accuracies of Table 2, measured by `cv`, beside the `published` ones."""
    training_accuracy = minitree.evaluate(_fit_method(data, method_name), data).accuracy
    # Weka's Id3 makes no prediction at an empty branch, so the paper counts those rows as wrong.
    correct_count = sum(
        outcome.rows
        for outcome in cv.outcomes
        if outcome.actual == outcome.predicted and not outcome.unknown
    )
    return [
        *_format_pairs(
            [_format_percent(training_accuracy), _format_percent(correct_count / cv.rows)],
            published,
        ),
        _format_percent(cv.accuracy),
    ]


def _build_table_3_row(data, method_name, cv, published):
    """Return the accuracies and sizes of Table 3 beside the `published` ones."""
    tree = _fit_method(data, method_name)
    size = tree.size
    training_accuracy = minitree.evaluate(tree, data).accuracy
    leaves = f"{size.leaves} ({size.empty_leaves})" if method_name == "anova2" else size.leaves
    return _format_pairs(
        [_format_percent(training_accuracy), _format_percent(cv.accuracy), leaves, size.nodes],
        published,
    )


def _build_variation_row(datasets, method_name, study):
    """Return how the leaf count varies between `datasets`, as in the paper, and between folds."""
    leaves = [_fit_method(data, method_name).size.leaves for data in datasets.values()]
    by_fold = [
        [fold.leaves for fold in cv_results[method_name].folds]
        for cv_results in study.results.values()
    ]
    accuracy = fmean(scores[method_name] for scores in study.scores.values())
    statistics = fmean(leaves), stdev(leaves), fmean(map(stdev, by_fold))
    return [method_name, _format_percent(accuracy), *(f"{x:.1f}" for x in statistics)]


def _count_leaves_by_coding(data):
    """Yield the leaf count on `data` for each of `CODINGS`, the default coding, and catanova."""
    for encode in CODINGS.values():
        codes = {label: encode(j) for j, label in enumerate(data.classes)}
        yield minitree.fit(data, "anova2", class_codes=codes).size.leaves
    yield minitree.fit(data, "anova2").size.leaves
    yield minitree.fit(data, "catanova").size.leaves


def main():
    datasets = read_census_datasets()
    study = minitree.compare(datasets, METHODS)
    for i, method_name in enumerate(("c45", "anova2")):
        rows = [
            [
                name,
                *_build_table_3_row(
                    datasets[name], method_name, study.results[name][method_name], row[i]
                ),
            ]
            for name, row in TABLE_3.items()
        ]
        leaves = "leaves (empty)" if i else "leaves"
        write_table(
            f"table-3-{method_name}", ["class", "training %", "CV %", leaves, "nodes"], rows
        )
    rows = [
        [
            name,
            method_name,
            *_build_table_2_row(
                datasets[name], method_name, study.results[name][method_name], published
            ),
        ]
        for name, row in TABLE_2.items()
        for method_name, published in zip(("id3", "anova1"), row)
    ]
    header = ["class", "criterion", "training %", "CV %, unknown as wrong", "CV %"]
    write_table("table-2", header, rows, text_columns=(0, 1))
    rows = [_build_variation_row(datasets, method_name, study) for method_name in METHODS]
    header = ["method", "mean CV %", "mean leaves", "SD between sets", "SD between folds"]
    write_table("reliability", header, rows)
    rows = [
        [name, len(data.classes), *_count_leaves_by_coding(data)] for name, data in datasets.items()
    ]
    write_table("renumbering", ["class", "classes", *CODINGS, "by size", "catanova"], rows)


if __name__ == "__main__":
    main()
