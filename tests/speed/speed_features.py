"""minitree against itself: each criterion beside `c45`, and each feature beside a plain fit."""

import math
from functools import partial
from statistics import geometric_mean

from common import get_data_path, read_uci, write_table
from sklearn.ensemble import RandomForestClassifier
from synthetic_data import (
    generate_dates,
    generate_fifty_classes,
    generate_numeric_target,
    generate_thousand_values,
    write_csv,
)
from timing import make_call_timer, measure_medians
from workspace import make_fit_timer, measure_ratio

import minitree


def benchmark_criteria(workspace):
    """Tabulate the fit time of each criterion relative to `c45`."""
    datasets = [minitree.read(workspace.census_path, "sex"), *workspace.numeric_datasets.values()]
    baseline_times = [
        measure_medians(make_fit_timer(data), rounds=5, warm_up=1)[0] for data in datasets
    ]
    rows = []
    for name in minitree.CRITERIA[1:]:
        options = {"prune": "none"} if name == "cart" else {}
        census, *numeric = (
            measure_medians(make_fit_timer(data, name, **options), rounds=3, warm_up=0)[0]
            / baseline_seconds
            for data, baseline_seconds in zip(datasets, baseline_times)
        )
        ratios = census, *numeric, geometric_mean(numeric)
        label = f"{name}, unpruned" if options else name
        rows.append([label, *(f"{x:.1f}" for x in ratios)])
    write_table(
        "speed-criteria", ["criterion", "census", *workspace.numeric_datasets, "those five"], rows
    )


def benchmark_features(workspace):
    """Tabulate the time of each feature relative to a default fit or command."""
    census = minitree.read(workspace.census_path, "sex")
    tree = minitree.fit(census)
    traced = minitree.fit(census, trace=True)
    tree.save("model.json")
    model = minitree.TreeClassifier().fit(workspace.X, workspace.y)
    base_arguments = workspace.census_path, "--target", "sex"
    tasks = {
        "read": (make_call_timer(minitree.read, workspace.census_path, "sex"), None),
        "fit with the plain engine": (
            make_fit_timer(census, engine="plain"),
            [*base_arguments, "--engine", "plain"],
        ),
        "fit with subsets": (
            make_fit_timer(census, splits="subset"),
            [*base_arguments, "--splits", "subset"],
        ),
        "fit with the pruning sequence": (
            make_fit_timer(census, cp=0.001),
            [*base_arguments, "--cp", 0.001],
        ),
        "predict every row": (
            make_call_timer(minitree.evaluate, tree, workspace.census_path),
            ["predict", "model.json", workspace.census_path],
        ),
        "10-fold CV": (
            make_call_timer(minitree.cross_validate, census),
            [*base_arguments, "--cv", 10],
        ),
        "explain": (make_call_timer(traced.explain), [*base_arguments, "--explain"]),
        **{
            f"export {name}": (
                make_call_timer(traced.export, name),
                [*base_arguments, "--format", name],
            )
            for name in ("json", "svg", "html", "python")
        },
        "save": (
            make_call_timer(tree.save, "saved.json"),
            [*base_arguments, "--save", "saved.json"],
        ),
        "load": (make_call_timer(minitree.load, "model.json"), None),
        "TreeClassifier.fit": (
            make_call_timer(minitree.TreeClassifier().fit, workspace.X, workspace.y),
            None,
        ),
        "TreeClassifier.predict": (make_call_timer(model.predict, workspace.X), None),
    }
    baseline_timer = workspace.make_command_timer(*base_arguments)
    rows = [
        [
            name,
            f"{measure_ratio(api_timer, make_fit_timer(census)):.2f}",
            f"{measure_ratio(workspace.make_command_timer(*arguments), baseline_timer):.2f}"
            if arguments
            else "",
        ]
        for name, (api_timer, arguments) in tasks.items()
    ]
    write_table("speed-features", ["work", "API, in fits", "command, in plain runs"], rows)


def benchmark_costly_options(workspace):
    """Tabulate the time of the most expensive options, each relative to a baseline."""
    census = minitree.read(workspace.census_path, "sex")
    telco = minitree.read(get_data_path("wild/Telco-Customer-Churn.csv"))
    fifty_class_data = minitree.read(write_csv("fifty.csv", generate_fifty_classes()))
    numeric_data = minitree.read(write_csv("real.csv", generate_numeric_target(10)))
    binary_data = minitree.from_columns(
        {column.attribute.name: column.decode_cells() for column in numeric_data.columns}
        | {"y": [float(y) > 0 for y in numeric_data.target.decode_cells()]}
    )
    ames = get_data_path("regression/ames.csv")
    houses = minitree.read(ames)
    pairs = {
        ("pruning at cp = 0.01, Ames", "one unpruned fit"): (
            make_fit_timer(houses, cp=0.01),
            make_fit_timer(houses, prune="none"),
        ),
        ("the default command on all cores, Ames", "one core"): (
            workspace.make_command_timer(ames),
            workspace.make_command_timer(ames, "--jobs", 1),
        ),
        ("10-fold CV of anova2, census", "one fit"): (
            make_call_timer(lambda: minitree.cross_validate(census.replace(), "anova2")),
            make_fit_timer(census, "anova2"),
        ),
        ("cart with its choice of size, Telco", "one unpruned fit"): (
            make_fit_timer(telco, "cart"),
            make_fit_timer(telco, "cart", prune="none"),
        ),
        ("hellinger, 4,000 rows of 4 numbers, 50 classes", "c45"): (
            make_fit_timer(fifty_class_data, "hellinger"),
            make_fit_timer(fifty_class_data),
        ),
        ("regression to depth 6, 100,000 different targets", "anova1, two classes"): (
            make_fit_timer(numeric_data, "anova1", regression=True, max_depth=6),
            make_fit_timer(binary_data, "anova1", max_depth=6),
        ),
    }
    rows = [[*names, f"{measure_ratio(*pair, rounds=7):.1f}"] for names, pair in pairs.items()]
    write_table("speed-costly", ["work", "against", "ratio"], rows, text_columns=(0, 1))


def benchmark_ensembles(workspace):
    """Tabulate the time and accuracy of 100-tree forests in one process, beside scikit-learn."""
    rows = []
    for name in "diabetes", "sonar", "vehicle", "ionosphere", "glass", "car", "soybean":
        data = read_uci(name)
        encoded_rows = zip(*(cells for _, cells in data.columns))
        X = [[math.nan if x is None else x for x in row] for row in encoded_rows]
        y = data.target.cells
        sklearn_forest = RandomForestClassifier(oob_score=True, random_state=1)
        forest_seconds, tree_seconds, sklearn_seconds = measure_medians(
            make_fit_timer(data, ensemble="forest"),
            make_fit_timer(data, "cart", prune="none"),
            make_call_timer(RandomForestClassifier().fit, X, y),
            rounds=3,
            warm_up=1,
        )
        scores = (
            minitree.fit(data, ensemble="forest").out_of_bag.accuracy,
            sklearn_forest.fit(X, y).oob_score_,
        )
        times = (
            f"{forest_seconds:.1f}",
            f"{forest_seconds / tree_seconds:.0f}",
            f"{forest_seconds / sklearn_seconds:.1f}",
        )
        rows.append([name, *times, *(f"{100 * score:.1f}" for score in scores)])
    header = [
        "data",
        "s",
        "in unpruned fits",
        "times scikit-learn",
        "out of bag %",
        "scikit-learn's",
    ]
    write_table("speed-ensembles", header, rows)


def benchmark_sizes(workspace):
    """Tabulate the time of each feature at two input sizes, from the file to the result."""

    def make_file_task(generate_rows, arguments, process_data):
        """Return a function from a scale to an API timer and a command timer on a generated file."""

        def make_timers(scale):
            path = write_csv(f"{generate_rows.__name__}{scale}.csv", generate_rows(scale))
            return make_call_timer(
                lambda: process_data(minitree.read(path, keep=1))
            ), workspace.make_command_timer(path, "--keep", 1, *arguments)

        return make_timers

    def make_plot_task(kind):
        arguments = "--plot", kind, "--format", "svg"
        return make_file_task(
            generate_dates, arguments, lambda data: minitree.fit(data).plot(kind, data)
        )

    def make_exercise_timers(scale):
        directories = (f"course{scale}-{run}" for run in range(9))
        arguments = (
            "exercise",
            "--seed",
            1,
            "--criterion",
            "id3",
            "--students",
            20 * scale,
            "--output",
        )
        api_timer = make_call_timer(minitree.exercises, "id3", students=20 * scale)
        return api_timer, lambda: workspace.make_command_timer(*arguments, next(directories))()

    def make_comparison_timers(scale):
        paths = [write_csv(f"set{i}.csv", list(generate_dates(1))[:300]) for i in range(3 * scale)]
        api_timer = make_call_timer(
            lambda: minitree.compare([*map(minitree.read, paths)], ["c45", "anova2"])
        )
        return api_timer, workspace.make_command_timer(
            "compare", *paths, "--criteria", "c45,anova2", "--jobs", 1
        )

    subset_arguments = "--criterion", "cart", "--prune", "none"
    depth_arguments = "--regression", "--max-depth", 8
    tasks = {
        "subsets of 1,000 values, 5,000 rows": make_file_task(
            generate_thousand_values,
            subset_arguments,
            lambda data: minitree.fit(data, "cart", prune="none"),
        ),
        "regression with its choice of size, to depth 8, 10,000 rows": make_file_task(
            generate_numeric_target,
            depth_arguments,
            lambda data: minitree.fit(data, regression=True, max_depth=8),
        ),
        **{
            f"{name} of 20 trees, 2,000 rows": make_file_task(
                generate_dates,
                ("--ensemble", name, "--trees", 20),
                partial(minitree.fit, ensemble=name, trees=20),
            )
            for name in ("forest", "adaboost", "boosting")
        },
        "dates, 2,000 rows": make_file_task(generate_dates, (), minitree.fit),
        "plot regions, the same": make_plot_task("regions"),
        "plot size, the same": make_plot_task("size"),
        "exercises, 20 students": make_exercise_timers,
        "compare two methods, 3 files of 300 rows": make_comparison_timers,
    }
    rows = [
        [
            name,
            *(
                f"{s:.2f}"
                for k in (1, 10)
                for s in measure_medians(*make_timers(k), rounds=1, warm_up=0)
            ),
        ]
        for name, make_timers in tasks.items()
    ]
    header = ["work", "API, s", "command, s", "ten times it: API", "command"]
    write_table("speed-sizes", header, rows)
