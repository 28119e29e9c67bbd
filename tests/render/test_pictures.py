"""Plots of trees, of decision regions, and of error against tree size."""

import random
import re
import subprocess
from datetime import date, timedelta
from xml.etree import ElementTree

import pandas
import pytest
from pictures import PICTURES
from support import (
    ROOT,
    SPECIAL_STRINGS,
    get_row_dicts,
    make_random_columns,
    make_random_dataset,
    make_special_character_dataset,
    require_executable,
)

import minitree
from minitree.document.characters import escape_control_characters
from minitree.evaluation.size_curve import compute_size_curve
from minitree.render.pictures.colors import RAMP
from minitree.render.pictures.regions import DecisionSurface

IRIS = minitree.read("iris")


def _extract_svg_texts(svg, tag="text"):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(f".//{{*}}{tag}")]


def _join_svg_texts(svg):
    return " ".join(_extract_svg_texts(svg))


def _make_sales_data():
    """Return a regression dataset with a date attribute and 14 long category names."""
    rng = random.Random(1)
    days = [date(2020, 1, 1) + timedelta(rng.randrange(700)) for _ in range(200)]
    shops = [rng.randrange(14) for _ in days]
    return minitree.from_columns(
        {
            "day": list(map(str, days)),
            "shop": [f"The shop in street {k}" for k in shops],
            "sales": [10 * (day.year % 2) + 30 * (k % 2) for day, k in zip(days, shops)],
        }
    )


@pytest.mark.parametrize("name", PICTURES)
def test_documentation_images_are_up_to_date(name, cli):
    rendered_svg = cli(*PICTURES[name].split(), "--format", "svg").out
    assert (ROOT / "docs/img" / name).read_text("utf-8") == rendered_svg, (
        "run: python docs/pictures.py"
    )
    assert f"minitree {PICTURES[name]} --output" in (ROOT / "docs/pictures.md").read_text("utf-8")


def test_a_regression_tree_with_subsets_and_dates():
    tree = minitree.fit(_make_sales_data(), regression=True)
    svg = tree.export("svg")
    full_condition = tree.nodes[2].condition.removeprefix("shop ")
    assert full_condition in _extract_svg_texts(svg, "title")
    assert full_condition not in _join_svg_texts(svg)
    assert "…}" in _join_svg_texts(svg)
    assert re.search(r"≤ 202[01]-\d\d-\d\d", _join_svg_texts(svg))
    assert {"mean sales:", "0", "10", "30", "40"} <= set(_extract_svg_texts(svg))
    assert RAMP[0] in svg
    assert RAMP[-1] in svg
    dot = tree.export("dot").encode()
    rendered_svg = subprocess.check_output([require_executable("dot"), "-Tsvg"], input=dot).decode()
    assert full_condition in rendered_svg
    assert "…}" in _join_svg_texts(rendered_svg)
    assert "from 0 (yellow) to 40" in _join_svg_texts(rendered_svg)
    assert "2021-01" in _extract_svg_texts(tree.plot("regions", _make_sales_data()))


@pytest.mark.parametrize(
    "format, number", [("svg", ">8<"), ("dot", "[8]"), ("mermaid", "#91;8#93;")]
)
def test_node_numbers_appear_only_with_the_numbers_flag(cli, format, number):
    arguments = "play-tennis", "--criterion", "id3", "--format", format
    assert number in cli(*arguments, "--numbers").out
    assert number not in cli(*arguments).out


def test_mermaid_labels_are_escaped():
    chart = minitree.fit(make_special_character_dataset()).export("mermaid")
    lines = [line for label in re.findall(r'"(.*?)"', chart) for line in label.split("<br>")]
    assert not any(re.search(r'[<>&"`*_$\\#%]', re.sub(r"#\d+;", "", line)) for line in lines)
    decoded_lines = {
        re.sub(r"#(\d+);", lambda code: chr(int(code[1])), line.replace("#8288;", ""))
        for line in lines
    }
    assert decoded_lines >= set(map(escape_control_characters, SPECIAL_STRINGS))


def test_mermaid_rejects_an_oversized_tree():
    tree = minitree.fit(make_random_dataset(1, rows=2000), "id3")
    with pytest.raises(minitree.MinitreeError, match="levels=N"):
        tree.export("mermaid")
    assert tree.export("mermaid", levels=2).startswith("flowchart")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "options", [{}, {"criterion": "id3"}, {"regression": True, "max_leaves": 9}]
)
def test_row_prediction_matches_its_region_unless_the_marker_is_hollow(seed, options):
    columns = make_random_columns(
        seed, rows=120, numeric=3, categorical=seed % 3, missing=seed % 2 / 9
    )
    if "regression" in options:
        columns["y"] = [int(label[1:]) for label in columns["y"]]
    data = minitree.from_columns(columns)
    tree = minitree.fit(data, **options)
    plane = DecisionSurface(tree, data, ["x0", "x1"])
    rows = get_row_dicts(data)
    regions = list(plane.iter_regions())
    predictions = tree.predict(data)
    assert len(plane.complete_rows) > 70
    for row in plane.complete_rows:
        point = rows[row]["x0"], rows[row]["x1"]
        [node] = [
            node
            for node, bounds in regions
            if all(lower < x <= upper for x, (lower, upper) in zip(point, bounds))
        ]
        assert (predictions[row] != tree.nodes[node.number].prediction) == bool(
            plane.find_mismatched_rows([row])
        )


def test_partial_region_plot_is_labeled_as_a_slice():
    tree = minitree.fit(IRIS)
    full_plot_text = _join_svg_texts(tree.plot("regions", IRIS))
    assert "petal_length" in full_plot_text
    assert "petal_width" in full_plot_text
    assert "slice" not in full_plot_text
    slice_text = _join_svg_texts(tree.plot("regions", IRIS, ["petal_length", "sepal_width"]))
    assert "one slice" in slice_text
    assert "petal_width = 1.3" in slice_text
    assert "Hollow points" in slice_text


def test_points_lie_in_the_regions_that_are_drawn():
    svg = ElementTree.fromstring(minitree.fit(IRIS, "cart", max_leaves=3).plot("regions", IRIS))
    setosa = {
        k: float(v) for k, v in svg.find(".//*[@data-node='2']/{*}rect").items() if v[0] != "#"
    }
    inside = {
        path.get("fill"): {
            float(x) < setosa["x"] + setosa["width"]
            for x in re.findall(r"M([\d.]+)", path.get("d"))
        }
        for path in svg.iterfind(".//*[@pointer-events]/{*}path")
    }
    assert inside == {"#0072b2": {True}, "#e69f00": {False}, "#009e73": {False}}


def test_large_data_makes_a_small_file():
    rng = random.Random(1)
    columns = {name: [rng.random() for _ in range(6000)] for name in "aby"}
    data = minitree.from_columns(columns)
    tree = minitree.fit(data, regression=True, prune="none")
    for axes in "a", ["a", "b"]:
        svg = tree.plot("regions", data, axes)
        assert len(svg) < 300_000
        assert "a random 2,000 of 6,000 rows" in _join_svg_texts(svg)


@pytest.mark.parametrize("cells", [[5] * 4, [1e-300, 2e-300] * 2, [-1e308, 1e308] * 2, [1e17, 1e17 + 16] * 2, ["0:00:01", "3 days, 1:00:00"] * 2, ["0001-01-01", "9999-12-31"] * 2])  # fmt: skip
def test_extreme_value_ranges_give_finite_coordinates(cells):
    data = minitree.from_columns({"x": cells, "z": [1, 1, 2, 7], "y": list("abab")})
    tree = minitree.fit(data, "id3")
    for svg in tree.plot("regions", data), tree.plot("size", data):
        assert _extract_svg_texts(svg)
        assert not re.search(r"\b(nan|inf)\b", svg)


def test_cart_size_plot_reuses_the_pruning_sequence():
    tree = minitree.fit(IRIS, "cart")
    assert compute_size_curve(tree, IRIS).stages == tree.sequence
    plot_text = _join_svg_texts(tree.plot("size", IRIS))
    assert f"this tree ({tree.size.leaves})" in plot_text
    assert "further fit" not in plot_text
    assert "validation rows" in _join_svg_texts(
        minitree.fit(IRIS, "cart", validation=IRIS).plot("size", IRIS)
    )


def test_size_plot_refits_other_methods_with_their_options():
    data = make_random_dataset(2, rows=200)
    tree = minitree.fit(data, "c45", min_leaf=3)
    refitted = minitree.fit(data, "c45", min_leaf=3, prune="cost-complexity")
    assert compute_size_curve(tree, data).stages == refitted.sequence
    assert tree.size.leaves not in [stage.leaves for stage in refitted.sequence]
    plot_text = _join_svg_texts(tree.plot("size", data))
    assert "further fit" in plot_text
    assert "not a tree of" in plot_text
    max_leaves_plot_text = _join_svg_texts(
        minitree.fit(data, "cart", max_leaves=4).plot("size", data)
    )
    assert "cross-validated" in max_leaves_plot_text
    assert "not a tree of" not in max_leaves_plot_text


def test_plots_of_a_frame_and_of_a_saved_tree(tmp_path):
    frame = pandas.read_csv(ROOT / "minitree/samples/iris.csv")
    tree = minitree.fit(frame, target="species")
    assert tree.plot("size", frame)._repr_svg_().startswith("<svg")
    tree.save(tmp_path / "tree.json")
    saved = minitree.load(tmp_path / "tree.json")
    assert saved.plot("regions", frame) == tree.plot("regions", IRIS)
    with pytest.raises(minitree.MinitreeError, match="fit it anew"):
        saved.plot("size", frame)


def test_the_page_has_the_plots(cli):
    page = cli("iris", "--plot", "regions,size", "--axes", "1,2", "--format", "html").out
    assert "over sepal_length and sepal_width" in page
    assert "further fit" in page
    default_page = cli("iris", "--criterion", "cart", "--format", "html").out
    assert default_page.count('class="plot') == 2


@pytest.mark.parametrize(
    "command_line, expected_message",
    [
        ("iris --plot regions", "--output FILE.svg"),
        ("iris --plot region --format svg", "did you mean 'regions'"),
        ("iris --plot regions,size --format svg", "one plot"),
        ("iris --axes 1,2 --format svg", "add --plot regions"),
        ("iris --plot regions --axes 1,1 --format svg", "two different"),
        ("iris --plot regions --axes species --format svg", "not a numeric attribute"),
        ("play-tennis --plot regions --format svg", "has none"),
    ],
)
def test_invalid_plot_options_are_rejected(cli, command_line, expected_message):
    assert expected_message in cli(*command_line.split()).error
