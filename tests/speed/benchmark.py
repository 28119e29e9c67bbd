"""minitree beside Weka, rpart and scikit-learn, its features beside a fit, and its growth.

It needs Linux, the public data, Weka with a JDK, R with rpart, pandas and scikit-learn.
Name the parts to run (see `main`), or none for all.
"""

import os
import platform
import resource
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[2] / "docs" / "experiments"))
import sklearn
from common import CENSUS_CLASSES, CENSUS_COLUMNS, get_data_path, write_result, write_table
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from speed_features import (
    benchmark_costly_options,
    benchmark_criteria,
    benchmark_ensembles,
    benchmark_features,
    benchmark_sizes,
)
from synthetic_data import (
    GENERATORS,
    generate_census_like,
    generate_thousands_of_classes,
    write_csv,
)
from timing import (
    WEKA_COMMAND,
    CommandTimer,
    PeerProcess,
    make_call_timer,
    measure_medians,
    sum_timers,
)
from workspace import Workspace, convert_to_rows, make_fit_timer

import minitree

MAX_MEMORY_BYTES = 2**31

PANDAS_SCRIPT = """
import sys, pandas
from sklearn.tree import DecisionTreeClassifier
frame = pandas.read_csv(sys.argv[1])
X, y = pandas.get_dummies(frame.drop(columns="sex")), frame["sex"]
print(DecisionTreeClassifier().fit(X, y).score(X, y))
"""


def benchmark_peers(workspace):
    """Tabulate minitree's times beside those of Weka, rpart and scikit-learn."""
    weka = PeerProcess(*WEKA_COMMAND, script="Timer.java")
    rpart = PeerProcess("Rscript", script="Timer.R")
    rows = []
    census = {name: minitree.read(workspace.census_path, name) for name in CENSUS_CLASSES}

    def compare_timers(task, peer, minitree_timer, peer_timer, **options):
        """Append a row with both timers' medians to the table, and return their ratio."""
        seconds, peer_seconds = measure_medians(minitree_timer, peer_timer, **options)
        ratio = seconds / peer_seconds
        times = f"{1000 * seconds:,.1f}", f"{1000 * peer_seconds:,.1f}"
        rows.append([task, peer, *times, f"{ratio:.2f}"])
        return ratio

    def make_census_timers(criterion, *classifier):
        """Return timers for `criterion` and Weka's `classifier` over the seven census targets."""
        options = {"confidence": 0.1, "class_codes": "appearance"}
        minitree_timer = sum_timers(
            make_fit_timer(data, criterion, **options) for data in census.values()
        )
        return minitree_timer, sum_timers(
            weka.make_fit_timer("census.arff", CENSUS_COLUMNS.index(name), *classifier)
            for name in census
        )

    compare_timers(
        "fit anova2, seven census classes", "J48", *make_census_timers("anova2", "J48", "-C 0.1")
    )
    compare_timers("fit c45, the same", "J48", *make_census_timers("c45", "J48", "-C 0.1"))
    compare_timers("fit id3, the same", "Id3", *make_census_timers("id3", "Id3", ""))
    compare_timers("fit anova1, the same", "Id3", *make_census_timers("anova1", "Id3", ""))
    encoder = OneHotEncoder(sparse_output=False)
    one_hot = make_call_timer(
        lambda: DecisionTreeClassifier().fit(encoder.fit_transform(workspace.X), workspace.y)
    )
    compare_timers(
        "fit anova2, class sex", "scikit-learn", make_fit_timer(census["sex"], "anova2"), one_hot
    )

    ratios = []
    for name, data in workspace.numeric_datasets.items():
        j48 = weka.make_fit_timer(get_data_path(f"uci/{name}.arff"), len(data.columns), "J48", "")
        ratios.append(
            compare_timers(f"fit c45, {name}", "J48", make_fit_timer(data), j48, warm_up=10)
        )
    rows.append(["geometric mean of those five", "J48", "", "", f"{geometric_mean(ratios):.2f}"])

    telco = minitree.read(get_data_path("wild/Telco-Customer-Churn.csv"))
    path = write_csv("telco.csv", convert_to_rows(telco))
    for label, prune, folds in ("unpruned", "none", 0), ("with its choice of size", None, 10):
        minitree_timer = make_fit_timer(telco, "cart", prune=prune)
        peer_timer = rpart.make_fit_timer(path, "Churn", folds)
        compare_timers(f"fit cart, Telco, {label}", "rpart", minitree_timer, peer_timer, warm_up=1)
    ames = minitree.read(get_data_path("regression/ames.csv"))
    peer_timer = rpart.make_fit_timer(write_csv("ames.csv", convert_to_rows(ames)), "SalePrice", 10)
    compare_timers(
        "fit regression, Ames, with its choice of size",
        "rpart",
        make_fit_timer(ames),
        peer_timer,
        warm_up=1,
    )
    wine = minitree.read(get_data_path("wild/winequality-white.csv"))
    X = list(zip(*(cells for _, cells in wine.columns)))
    y = list(map(float, wine.target.decode_cells()))
    minitree_timer = make_fit_timer(wine, regression=True, prune="none")
    peer_timer = make_call_timer(DecisionTreeRegressor().fit, X, y)
    compare_timers(
        "fit regression, white wine, unpruned", "scikit-learn", minitree_timer, peer_timer
    )
    for peer in weka, rpart:
        peer.process.communicate()

    minitree_timer = workspace.make_command_timer(
        workspace.census_path, "--target", "sex", "--criterion", "anova2"
    )
    for name in "census.csv", "census.arff":
        j48 = CommandTimer(
            *WEKA_COMMAND, "weka.classifiers.trees.J48", "-t", name, "-c", 10, "-C", 0.1, "-no-cv"
        )
        compare_timers("command, class sex, anova2", f"J48 on {name}", minitree_timer, j48)
    script = CommandTimer(sys.executable, "-c", PANDAS_SCRIPT, workspace.census_path)
    compare_timers("the same", "pandas and scikit-learn", minitree_timer, script)
    memory = [f"{timer.peak_megabytes:.0f} MB" for timer in (minitree_timer, script)]
    memory_ratio = f"{minitree_timer.peak_megabytes / script.peak_megabytes:.2f}"
    rows.append(["its peak memory", "pandas and scikit-learn", *memory, memory_ratio])
    startup_timer = CommandTimer(workspace.python, "-c", "pass")
    compare_timers(
        "command, play-tennis",
        "python -c pass",
        workspace.make_command_timer("play-tennis"),
        startup_timer,
        rounds=41,
    )
    write_table(
        "speed-peers", ["work", "peer", "our ms", "peer ms", "ratio"], rows, text_columns=(0, 1)
    )


def benchmark_growth(workspace):
    """Tabulate how the command's time and memory grow when the input is ten times larger."""
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    generators = {
        "100,000 → 1,000,000 census-like rows": lambda scale: generate_census_like(
            workspace.rows, scale
        )
    } | GENERATORS
    cases = [(name, generate_rows, ("c45", "anova2")) for name, generate_rows in generators.items()]
    cases.append(("400 → 4,000 classes of 5 rows", generate_thousands_of_classes, ("c45", "ccp")))
    rows = []
    for name, generate_rows, methods in cases:
        files = [write_csv(f"{scale}.csv", generate_rows(scale)) for scale in (1, 10)]
        for criterion in methods:
            small_timer, large_timer = (
                workspace.make_command_timer(path, "--criterion", criterion, "--keep", 1)
                for path in files
            )
            small_seconds, large_seconds = measure_medians(
                small_timer, large_timer, rounds=3, warm_up=0
            )
            ratios = (
                f"{large_seconds / small_seconds:.1f}",
                f"{large_timer.peak_megabytes / small_timer.peak_megabytes:.1f}",
            )
            rows.append(
                [
                    name,
                    criterion,
                    *ratios,
                    f"{large_seconds:.1f}",
                    f"{large_timer.peak_megabytes:.0f}",
                ]
            )
    write_table(
        "speed-growth",
        ["input", "criterion", "time ×", "memory ×", "larger, s", "larger, MB"],
        rows,
        text_columns=(0, 1),
    )


def main():
    os.environ["MINITREE_SHARED"] = os.path.abspath(os.environ.get("MINITREE_SHARED", "."))
    parts = {
        "peers": benchmark_peers,
        "criteria": benchmark_criteria,
        "costly": benchmark_costly_options,
        "features": benchmark_features,
        "ensembles": benchmark_ensembles,
        "sizes": benchmark_sizes,
        "growth": benchmark_growth,
    }
    java = subprocess.check_output(["java", "--version"], text=True).splitlines()[0]
    weka = subprocess.check_output([*WEKA_COMMAND, "weka.core.Version"], text=True).split()[0]
    rpart = subprocess.check_output(
        ["Rscript", "-e", "cat(format(packageVersion('rpart')))"], text=True
    )
    write_result(
        "speed-machine",
        f"{os.cpu_count()} {platform.machine()} cores, CPython {platform.python_version()}, "
        f"Weka {weka} on {' '.join(java.split()[:2])}, rpart {rpart}, "
        f"scikit-learn {sklearn.__version__}.\n",
    )
    with TemporaryDirectory() as directory:
        os.chdir(directory)
        workspace = Workspace()
        for name in sys.argv[1:] or parts:
            parts[name](workspace)


if __name__ == "__main__":
    main()
