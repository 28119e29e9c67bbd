"""Compare the HTML page's content with the tree and the training rows."""

import html
import json
import re

import pytest
from support import get_row_dicts, make_random_dataset, read_sample_text

import minitree
from minitree.explain.labels import format_count
from minitree.render.pictures.colors import get_palette_color


def _parse_node_entries(page):
    """Return the node entries embedded in `page`, by node ID."""
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    return {entry["id"]: entry for entry in data["nodes"]}


def _check_panels(tree):
    """Assert that each panel matches `tree`; return the entries and conditions by node ID."""
    node_entries = _parse_node_entries(tree.export("html"))
    rules = {"1": []}
    assert [name for name in node_entries if name.isdigit()] == list(map(str, tree.nodes))
    for number, node in tree.nodes.items():
        entry = node_entries[str(number)]
        for child in filter(str.isdigit, entry.get("children", ())):
            rules[child] = [*rules[str(number)], node_entries[child]["condition"]]
        assert (" and ".join(rules[str(number)]) or "all rows") == node.rule
        heading, counts, reason = map(html.unescape, re.findall(r">([^<]+)", entry["panel"][0]))
        assert heading == f"Node {number}"
        assert counts.startswith(f"{format_count(node.size)} row")
        present = [f"{label} ({format_count(n)})" for label, n in node.counts.items() if n]
        assert f": {', '.join(present)}." in counts
        if node.is_leaf:
            assert counts.endswith(f"It predicts {node.prediction}.")
            assert "Split on" not in reason
            assert entry["answer"] == str(node.prediction)
        else:
            assert f"Split on {node.column}" in reason
            assert "predicts" not in counts
    return node_entries, rules


@pytest.mark.parametrize("criterion", ["c45", "cart", "anova2", "ccp"])
def test_iris_panels_match_the_tree(criterion):
    _check_panels(minitree.fit(minitree.read("iris"), criterion, trace=True))


@pytest.mark.parametrize("seed", [27, 28])
def test_the_panels_after_subtree_raising_count_the_rows_that_meet_their_rules(seed):
    data = make_random_dataset(seed, rows=600, numeric=1, categorical=6)
    node_entries, rules = _check_panels(minitree.fit(data, trace=True, min_leaf=1))
    assert any("Subtree raising" in entry["panel"][0] for entry in node_entries.values())

    def satisfies_condition(row, condition):
        column, operator, value = condition.split()
        return (
            row[column] == value
            if operator == "="
            else (row[column] > float(value)) == (operator == ">")
        )

    rows = get_row_dicts(data)
    for name, rule in rules.items():
        size = sum(all(satisfies_condition(row, condition) for condition in rule) for row in rows)
        assert f"<p>{size} row" in node_entries[name]["panel"][0]


@pytest.mark.parametrize(
    "file, target", [("wild/titanic-train.csv", "Survived"), ("census/adult.data", None)]
)
def test_public_data_panels_match_the_tree(shared, file, target):
    _check_panels(minitree.fit(minitree.read(shared / "data" / file, target), trace=True))


def test_the_ranking_comes_first_with_the_score_beside_the_name():
    tree = minitree.fit(minitree.read("play-tennis"), trace=True)
    panel = _parse_node_entries(tree.export("html"))["1"]["panel"][1]
    winner = re.findall(r">([^<]*)", panel.split("<tr>")[2])
    assert panel.startswith("<div class=grid>")
    assert winner[:2] == ["1", "outlook"]
    assert float(winner[2]) == pytest.approx(0.156, abs=1e-3)  # Quinlan's gain ratio


def test_roc_curves_use_their_class_colors(cli, write):
    text = "x,y\n" + "u,common\n" * 9 + "v,rare\n" * 3
    page = cli(write(text), "--format", "html").out
    roc = page.partition('class="roc')[2].partition("</svg>")[0]
    assert _parse_node_entries(page)["3"]["bar"] == [[get_palette_color(1), 1]]
    assert "rare (" in roc
    assert get_palette_color(1) in roc
    assert get_palette_color(0) not in roc


@pytest.mark.parametrize("format", ["html", "svg"])
def test_output_contains_no_directory_path(cli, write, tmp_path, format):
    data = write(read_sample_text("iris") + "1,1,1,1,\n", "flowers.csv")
    criterion_path = write("def score(table):\n    return table.n\n", "mine.py")
    arguments = "--test", data, "--validation", data, "--prune", "cost-complexity", "--max-depth", 2
    result = cli(
        data,
        *arguments,
        "--criterion",
        f"{criterion_path}:score",
        "--plot",
        "size",
        "--format",
        format,
    )
    assert result.status == 0
    assert tmp_path.name not in result.out
    assert "flowers.csv" in result.out or format == "svg"


def test_page_size_is_linear_in_node_count():
    def measure_page_size(row_count):
        columns = {"x": list(range(row_count)), "y": ["a", "b"] * (row_count // 2)}
        return len(minitree.fit(minitree.from_columns(columns, keep="x"), "id3").export("html"))

    assert measure_page_size(400) < 2.1 * measure_page_size(200)
