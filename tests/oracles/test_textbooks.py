"""The textbooks' worked examples. Books round intermediate values, so the tolerance is 0.001."""

import csv
import re
import runpy
import shlex
import shutil
from math import log, sqrt

import pytest
from support import ROOT

import minitree
from minitree.pruning.pessimistic import upper_confidence_limit
from minitree.stats.impurity import entropy, gini

XOR = {"a": list("FFTT"), "b": list("FTFT"), "y": list("FTTF")}


def _approximate_figures(expected):
    return pytest.approx(expected, abs=0.001)


@pytest.fixture
def textbook_reader(shared):
    """Return a function that reads a textbook's dataset by name."""

    def read_dataset(name, **options):
        directory = "wild" if name.startswith("watermelon") else "textbook"
        return minitree.read(shared / "data" / directory / f"{name}.csv", **options)

    return read_dataset


def _fit_trace(data, criterion, **options):
    return minitree.fit(data, criterion, trace=True, **options).trace


def _compute_scores(data, criterion, node=1, **options):
    """Return each attribute's score at node number `node`, by name, in column order."""
    decision = _fit_trace(data, criterion, **options).decisions[node]
    return {
        data.attributes[candidate.split.column].name: candidate.score
        for candidate in decision.candidates
    }


def _list_root_candidates(data, column, criterion, **options):
    """Return every candidate split of `column` at the root."""
    trace = _fit_trace(data, criterion, **options)
    column_index = [attribute.name for attribute in data.attributes].index(column)
    return trace.list_column_splits(trace.decisions[1], column_index, max_count=100)


def _compute_weighted_ginis(data, column, **options):
    """Return the weighted Gini index of each binary split of `column` at the root.

    The key is the smaller subset of values, or the left subset if their sizes are equal.
    """
    ginis = {}
    for split, table, gain in _list_root_candidates(data, column, "cart", **options):
        values = data.attributes[split.column].values
        name = ",".join(sorted(values[v] for v in min(split.left, split.right, key=len)))
        ginis[name] = gini(table.class_sizes) - gain
    return ginis


def _fit_root(data, criterion, **options):
    return minitree.fit(data, criterion, **options).nodes[1]


# Multiway trees


def test_mitchell_play_tennis_scores():
    data = minitree.read("play-tennis")
    assert entropy(list(data.compute_class_sizes().values())) == _approximate_figures(0.940)
    columns = "outlook", "humidity", "wind", "temperature"
    assert _compute_scores(data, "id3") == _approximate_figures(
        dict(zip(columns, [0.247, 0.152, 0.048, 0.029]))
    )
    assert _compute_scores(data, "gain-ratio") == _approximate_figures(
        dict(zip(columns, [0.156, 0.152, 0.049, 0.019]))
    )


def test_restaurant_gains(textbook_reader):
    gains = _compute_scores(textbook_reader("restaurant"), "id3")
    assert (gains["col5"], gains["col9"]) == _approximate_figures((0.541, 0))
    assert _fit_root(textbook_reader("restaurant"), "id3").column == "col5"


def test_han_frequency_table_gain(textbook_reader):
    data = textbook_reader("han-counts", target="status", counts="count")
    assert (data.size, _compute_scores(data, "id3")["salary"]) == _approximate_figures(
        (165, 0.5375)
    )


def test_tan_threshold_gains(textbook_reader):
    data = textbook_reader("tan-thresholds")
    assert _compute_scores(data, "id3") == _approximate_figures(
        {"a1": 0.2294, "a2": 0.0072, "a3": 0.1427}
    )
    assert {
        candidate.split.threshold: candidate.score
        for candidate in _list_root_candidates(data, "a3", "id3")
    } == _approximate_figures(
        {2.0: 0.1427, 3.5: 0.0026, 4.5: 0.0728, 5.5: 0.0072, 6.5: 0.0183, 7.5: 0.1022}
    )


def test_watermelon_2_gains_at_two_levels(textbook_reader):
    data = textbook_reader("watermelon-2.0")
    assert entropy(list(data.compute_class_sizes().values())) == _approximate_figures(0.998)
    assert [*_compute_scores(data, "id3").values()] == _approximate_figures(
        [0.108, 0.143, 0.141, 0.381, 0.289, 0.006]
    )
    assert minitree.fit(data, "id3").nodes[2].condition == "纹理 = 清晰"
    child_scores = _compute_scores(data, "id3", node=2)
    assert [
        child_scores["根蒂"],
        child_scores["脐部"],
        child_scores["触感"],
        max(child_scores.values()),
    ] == _approximate_figures([0.458] * 4)


def test_watermelon_3_numeric_splits(textbook_reader):
    data = textbook_reader("watermelon-3.0")
    density, sugar = _fit_trace(data, "id3").decisions[1].candidates[-2:]
    assert (density.score, sugar.score) == _approximate_figures((0.262, 0.349))
    assert (density.split.threshold, sugar.split.threshold) == (0.3815, 0.126)
    assert _compute_scores(data, "gain-ratio")["含糖率"] == _approximate_figures(0.3997)
    assert (_fit_root(data, "gain-ratio").column, _fit_root(data, "c45").column) == (
        "含糖率",
        "纹理",
    )


def test_zhou_gains_with_missing_values(textbook_reader):
    data = textbook_reader("zhou-missing")
    assert [*_compute_scores(data, "id3").values()] == _approximate_figures(
        [0.252, 0.171, 0.145, 0.424, 0.289, 0.006]
    )
    assert minitree.fit(data, "id3", min_leaf=0).size.nodes == 21


def test_li_loan_gains(textbook_reader):
    assert [*_compute_scores(textbook_reader("li-loan"), "id3").values()] == _approximate_figures(
        [0.083, 0.324, 0.420, 0.363]
    )


def test_kelleher_vegetation_scores(textbook_reader):
    data = textbook_reader("kelleher-vegetation")
    assert [*_compute_scores(data, "id3").values()] == _approximate_figures(
        [0.3060, 0.5774, 0.8774]
    )
    assert [*_compute_scores(data, "gini").values()] == _approximate_figures(
        [0.1054, 0.2531, 0.3197]
    )
    assert _compute_scores(data, "gain-ratio")["SLOPE"] == _approximate_figures(0.5026)
    assert _fit_root(data, "gain-ratio").column == "SLOPE"


def test_xor_has_zero_gain_and_needs_a_negative_alpha():
    data = minitree.from_columns(XOR)
    assert _compute_scores(data, "id3") == {"a": 0, "b": 0}
    assert _fit_root(data, "id3").is_leaf
    assert minitree.fit(data, "id3", alpha=-1).predict(data) == XOR["y"]


# Binary splits


def test_han_buys_computer_gini_indices(textbook_reader):
    data = textbook_reader("han-buys-computer")
    assert gini(list(data.compute_class_sizes().values())) == _approximate_figures(0.459)
    # The book names each split by the complementary subset: {low, medium}, {low, high}, {medium, high}.
    assert _compute_weighted_ginis(data, "income") == _approximate_figures(
        {"high": 0.443, "medium": 0.458, "low": 0.450}
    )
    assert _compute_weighted_ginis(data, "age")["middle_aged"] == _approximate_figures(0.357)
    assert [*_compute_weighted_ginis(data, "student").values()] == _approximate_figures([0.367])
    assert [*_compute_weighted_ginis(data, "credit_rating").values()] == _approximate_figures(
        [0.429]
    )
    assert _fit_root(data, "cart", prune="none").children[0].condition == "age ∈ {youth, senior}"


def test_tan_loan_gini_indices(textbook_reader):
    data = textbook_reader("tan-loan")
    root_gini = gini(list(data.compute_class_sizes().values()))
    assert root_gini == _approximate_figures(0.420)
    assert [*_compute_weighted_ginis(data, "HomeOwner").values()] == _approximate_figures([0.343])
    marital = {"Married": 0.300, "Single": 0.367, "Divorced": 0.400}
    assert _compute_weighted_ginis(data, "Marital") == _approximate_figures(marital)
    income = _fit_trace(data, "cart").decisions[1].candidates[-1]
    assert (income.split.threshold, root_gini - income.score) == _approximate_figures((97.5, 0.300))


def test_tan_car_type_gini_indices(textbook_reader):
    data = textbook_reader("tan-car-type")
    multiway = {name: 0.5 - gain for name, gain in _compute_scores(data, "gini").items()}
    assert multiway == _approximate_figures({"Gender": 0.48, "CarType": 0.1625, "Shirt": 0.4914})
    binary = {"Sports": 0.167, "Luxury": 0.312, "Family": 0.469}
    assert _compute_weighted_ginis(data, "CarType") == _approximate_figures(binary)


def test_li_loan_one_vs_rest_gini_indices(textbook_reader):
    data = textbook_reader("li-loan")
    ginis = [
        _compute_weighted_ginis(data, attribute.name, splits="one-vs-rest")
        for attribute in data.attributes
    ]
    assert ginis[0] == _approximate_figures({"青年": 0.44, "中年": 0.48, "老年": 0.44})
    assert [*ginis[1].values(), *ginis[2].values()] == _approximate_figures([0.32, 0.267])
    assert ginis[3] == _approximate_figures({"一般": 0.32, "好": 0.474, "非常好": 0.364})
    assert _fit_root(data, "cart", splits="one-vs-rest", prune="none").column == "有自己的房子"


# Pruning


@pytest.mark.parametrize(
    ("prune", "correct_count", "depth"),
    [("none", 3, 4), ("early-stop", 5, 1), ("reduced-error", 5, 1)],
)
def test_zhou_pruning_validation_accuracy(textbook_reader, prune, correct_count, depth):
    data = textbook_reader("zhou-train")
    validation = textbook_reader("zhou-validation")
    gains = _compute_scores(data, "id3")
    assert gains["脐部"] == pytest.approx(gains["色泽"]) == max(gains.values())
    tree = minitree.fit(data, "id3", force={1: "脐部"}, prune=prune, validation=validation)
    assert minitree.evaluate(tree, validation).accuracy == correct_count / 7
    assert (tree.nodes[1].column, tree.size.depth) == ("脐部", depth)


def test_witten_pessimistic_error_estimates(textbook_reader):
    tree = minitree.fit(textbook_reader("witten-pruning"), "id3", prune="pessimistic", trace=True)
    [pruning_decision] = tree.trace.verdicts
    rates = {step.symbol: step.value / 14 for step in pruning_decision.steps}
    assert rates["estimated errors as a subtree"] == _approximate_figures(0.602)
    assert rates["estimated errors as a leaf"] == _approximate_figures(0.483)
    assert tree.size.nodes == 1


def test_witten_figures_omit_the_continuity_correction():
    """Subtracting 0.5 from the errors cancels the continuity correction.

    The book prints 0.46 for the parent, but its formula gives 0.449.
    """

    def wilson_upper_limit(errors, n, z=0.69):
        f = errors / n
        return (f + z**2 / (2 * n) + z * sqrt(f * (1 - f) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)

    six_row_limit = wilson_upper_limit(2, 6)
    two_row_limit = wilson_upper_limit(1, 2)
    parent_limit = wilson_upper_limit(5, 14)
    assert [
        round(x, 2)
        for x in (six_row_limit, two_row_limit, (12 * six_row_limit + 2 * two_row_limit) / 14)
    ] == [0.47, 0.72, 0.51]
    assert parent_limit == _approximate_figures(0.449)
    assert upper_confidence_limit(2 - 0.5, 6, 0.25, z=0.69) == pytest.approx(six_row_limit)


# Regression


def test_li_regression_squared_errors(textbook_reader):
    data = textbook_reader("li-regression")
    tree = minitree.fit(data, regression=True, max_leaves=2)
    candidates = _list_root_candidates(data, "x", "cart", regression=True)
    assert [candidate.split.threshold for candidate in candidates] == [
        x + 0.5 for x in range(1, 10)
    ]
    errors = [22.65, 17.70, 12.19, 7.38, 3.36, 5.07, 10.05, 15.18, 21.33]
    assert [round(tree.root.errors - candidate.score, 2) for candidate in candidates] == errors
    assert tree.root.split.threshold == 5.5
    assert [leaf.mean for leaf in tree.root.children.values()] == _approximate_figures(
        [5.06, 8.176]
    )


def test_hitters_three_leaf_regression_tree(shared):
    with open(shared / "data/textbook/Hitters.csv") as file:
        players = [row for row in csv.DictReader(file) if row["Salary"] != "NA"]
    rows = [(row["Years"], row["Hits"], log(float(row["Salary"]))) for row in players]
    data = minitree.from_rows(rows, names=["Years", "Hits", "lnSalary"])
    tree = minitree.fit(data, regression=True, max_leaves=3)
    assert (len(data), round(tree.root.errors, 2)) == (263, 207.15)
    assert [(node.rule, node.size) for node in tree.nodes.values() if node.is_leaf] == [
        ("Years ≤ 4.5", 90),
        ("Years > 4.5 and Hits ≤ 117.5", 90),
        ("Years > 4.5 and Hits > 117.5", 83),
    ]
    young, old = tree.root.children.values()
    assert [leaf.mean for leaf in (young, *old.children.values())] == _approximate_figures(
        [5.107, 5.998, 6.740]
    )


# The manual's page

PAGE = (ROOT / "docs/textbooks.md").read_text("utf-8")
EXAMPLES = re.findall(r"(?ms)^```sh\n(.*?)^```$(.*?)(?=^```sh|\Z)", PAGE)


@pytest.mark.parametrize(("commands", "prose"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_documented_commands_print_the_bold_figures(commands, prose, shared, cli, write):
    for name, text in re.findall(r'(?ms)^```\w+ title="(.*?)"\n(.*?)^```$', PAGE):
        write(text, name)
    for path in *shared.glob("data/textbook/*"), *shared.glob("data/wild/watermelon-*"):
        shutil.copy(path, ".")
    output = ""
    for _, *arguments in map(shlex.split, commands.splitlines()):
        if arguments[:2] == ["-m", "minitree"]:
            result = cli(*arguments[2:])
            assert result.status == 0, result.err
            output += result.out
        else:
            runpy.run_path(*arguments)
    printed_values = [float(value) for value in re.findall(r"\d+\.\d+", output)]
    claims = re.findall(r"\*\*(.+?)\*\*", prose)
    assert claims
    for claim in claims:
        if re.fullmatch(r"\d+\.\d+", claim):
            tolerance = 0.56 * 10.0 ** -len(claim.partition(".")[2])  # the output is rounded too
            assert any(abs(value - float(claim)) <= tolerance for value in printed_values), claim
        else:
            assert claim in output
