"""Rendering of the playground, HTML reports and manual at projector and phone sizes."""

import re
from itertools import pairwise
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys
from support import make_random_columns

from minitree.homework.generation import format_csv_table

pytestmark = pytest.mark.slow

VIEWS = "tree", "compare", "hand", "prune", "many", "practise", "code"
PROJECTOR_VIEWPORT = (1280, 720)
PHONE_VIEWPORT = (390, 800)
FIND_SMALL_TEXT_SCRIPT = """
const smallTexts = [];
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const element = walker.currentNode.parentElement;
  if (!walker.currentNode.data.trim() || !element.getClientRects().length || !element.getBoundingClientRect().width) continue;
  const matrix = element.getScreenCTM?.() ?? { a: 1, b: 0 };
  const size = parseFloat(getComputedStyle(element).fontSize) * Math.hypot(matrix.a, matrix.b);
  if (size < 11.95) smallTexts.push(`${size} ${walker.currentNode.data.slice(0, 30)}`);
}
return smallTexts.slice(0, 5);
"""


@pytest.fixture
def table_path(write):
    columns = make_random_columns(2, rows=300, classes=2, missing=0.03)
    return write(format_csv_table([list(columns), *zip(*columns.values())]))


def get_top_offset(page, selector):
    """Return the distance in pixels from the top of the viewport to the element at `selector`."""
    return page.run_script(
        "return document.querySelector(arguments[0]).getBoundingClientRect().top", selector
    )


@pytest.mark.parametrize("viewport", [PROJECTOR_VIEWPORT, PHONE_VIEWPORT])
def test_views_have_no_small_text_or_unmarked_overflow(page, table_path, viewport):
    page.upload_file("#file", table_path)
    page.click("#show-options")
    page.resize_viewport(*viewport)
    for view in VIEWS:
        page.open_view(view)
        assert (page.message, page.run_script(FIND_SMALL_TEXT_SCRIPT)) == ("", []), view
        assert page.run_script("return document.body.scrollWidth <= document.body.clientWidth"), (
            view
        )
        has_unmarked_overflow_script = "return [...document.querySelectorAll('.grid:not(.wide)')].some((e) => e.scrollWidth > e.clientWidth + 1)"
        assert not page.run_script(has_unmarked_overflow_script), view
        assert page.find_element("#target").is_displayed() or view == "practise"


def test_large_tree_shows_an_overview_with_hover_labels_and_zoom(page, table_path):
    page.upload_file("#file", table_path)
    page.resize_viewport(*PROJECTOR_VIEWPORT)
    page.open_view("prune")
    assert page.get_texts("#prune-view .picture.shape")
    page.run_script(
        "document.querySelector('#prune-view .picture g[data-node]').dispatchEvent(new Event('pointerover', { bubbles: true }))"
    )
    assert "?: " in page.get_text("#prune-view .zoom span")
    page.click("#prune-view .zoom button")
    assert not page.get_texts("#prune-view .picture.shape")
    assert page.run_script(FIND_SMALL_TEXT_SCRIPT) == []
    page.click("#prune-view .zoom button")


def test_pruning_view_lists_cv_error_first_and_slider_shrinks_the_tree(page, table_path):
    page.upload_file("#file", table_path)
    page.open_view("prune")
    assert next(iter(page.get_metrics("#prune-view"))) == "cross-validated error"
    tree_sizes = []
    for slider_value in 1000, 750, 500, 250, 0:
        page.set_value("#step", slider_value)
        leaf_count = int(page.get_metrics("#prune-view")["leaves"])
        node_count = len(page.get_texts("#prune-view .picture g[data-node]"))
        tree_sizes.append((leaf_count, node_count))
    assert all(
        larger[0] >= smaller[0] and larger[1] >= smaller[1]
        for larger, smaller in pairwise(tree_sizes)
    )
    assert tree_sizes[-1] == (1, 1)
    assert tree_sizes[2][0] < tree_sizes[0][0] / 4


def test_compare_view_uses_one_orientation_with_the_explanation_on_top(page, table_path):
    page.upload_file("#file", table_path)
    page.open_view("compare")
    page.select_option("#other", "cart")
    assert page.get_text("#compare-view").count("Missing cells") == 1
    assert get_top_offset(page, "#reasons") < get_top_offset(page, ".side")
    assert "highest score" in page.get_text("#reasons")
    for side in 1, 2:  # The first child is below its parent, not beside it.
        nodes = page.driver.find_elements(
            "css selector", f".side:nth-child({side}) g[data-node] > rect:first-of-type"
        )
        assert nodes[1].rect["y"] > nodes[0].rect["y"] + nodes[0].rect["height"]


def test_ensemble_plots_update_with_the_tree_count_slider(page):
    page.select_option("#sample", "iris")
    page.open_view("many")
    for ensemble in "forest", "adaboost":
        page.select_option("#ensemble", ensemble)
        plots = set()
        for tree_count in 1, 5:
            page.set_value("#trees", tree_count)
            assert page.get_metrics("#many-view")["trees"] == str(tree_count)
            plots |= {
                page.find_element(f"#many-view {selector}").get_property("innerHTML")
                for selector in (".regions", ".curve")
            }
        assert len(plots) == 4
    regions_html = page.find_element("#many-view .regions").get_property("innerHTML")
    marker_sizes = set(re.findall(r"m-(\d+) 0a|m0-(\d+)l", regions_html))
    assert len(marker_sizes) > 3


@pytest.fixture
def tab(page):
    original_handle = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    page.resize_viewport(*PROJECTOR_VIEWPORT)
    yield page
    page.driver.close()
    page.driver.switch_to.window(original_handle)


def open_report(tab, cli, *argv):
    """Write the HTML report for `argv`, and open it in `tab`."""
    assert cli(*argv, "--output", "page.html").status == 0
    tab.driver.get(Path("page.html").absolute().as_uri())


def test_html_report_starts_with_the_conclusion_and_includes_cli_notes(tab, cli, table_path):
    argv = table_path, "--criterion", "cart", "--class-weight", "balanced"
    open_report(tab, cli, *argv)
    assert "one standard error" in tab.get_text("#conclusion")
    assert get_top_offset(tab, "#conclusion") < get_top_offset(tab, "#picture") < 300
    page_text = tab.run_script("return document.body.textContent")
    assert [
        line for line in cli(*argv).out.splitlines() if line.endswith(".") and line not in page_text
    ] == []
    assert "CV error rate" in tab.get_text("#solution")
    assert "least error plus" in " ".join(tab.get_texts(".plot text"))
    assert tab.run_script(FIND_SMALL_TEXT_SCRIPT) == []


def test_html_report_nodes_are_numbered_expandable_and_update_the_url(tab, cli, table_path):
    open_report(tab, cli, table_path, "--criterion", "id3")
    assert tab.get_texts("#tree .row")[0].startswith("[1] ")
    assert "1" in tab.get_texts("#picture g[data-node='1'] text")
    collapsed_node = tab.find_element("#picture [data-folded]")
    node_id = int(collapsed_node.get_attribute("data-node"))
    tab.run_script(
        "arguments[0].dispatchEvent(new Event('click', { bubbles: true }))", collapsed_node
    )
    assert 0 <= get_top_offset(tab, f"#tree [data-node='{node_id + 1}']") < 720
    assert tab.driver.current_url.endswith(f"#node-{node_id}")


def test_wide_tree_has_a_node_in_the_initial_viewport(tab, cli, write):
    columns = make_random_columns(3, rows=60, categorical=0, numeric=3)
    names = [f"A long name of a measurement, {name} (mm)" for name in columns]
    open_report(
        tab, cli, write(format_csv_table([names, *zip(*columns.values())])), "--criterion", "gini"
    )
    count_visible_nodes_script = "return [...document.querySelectorAll('#picture g[data-node]')].filter((g) => { const b = g.getBoundingClientRect(); return b.bottom < innerHeight && b.left > 0 && b.right < 780 }).length"
    assert tab.run_script(count_visible_nodes_script) >= 1
    assert get_top_offset(tab, "#picture [data-node='2']") > get_top_offset(
        tab, "#picture [data-node='1']"
    )
    tab.resize_viewport(*PHONE_VIEWPORT)
    tab.run_script(
        "document.querySelector('#picture g[data-node]').dispatchEvent(new Event('click', { bubbles: true }))"
    )
    assert tab.run_script("return getComputedStyle(document.getElementById('panel')).zIndex") == "1"


def test_a_comparison_has_a_headline_and_one_table(tab, cli):
    open_report(tab, cli, "compare", "iris", "--criteria", "c45,id3", "--cv", 3)
    assert re.match(r"\w+ has the best accuracy.*noise", tab.get_text("h1 + .conclusion"))
    open_report(tab, cli, "compare", "iris", "contact-lenses", "--cv", 2)
    assert "best mean rank" in tab.get_text("h1 + .conclusion")
    assert len([text for text in tab.get_texts("table") if "leaves" in text]) == 1


@pytest.mark.parametrize(
    ("query", "expected_pattern"),
    [
        ("E(SA)", "sums-of-squares"),
        ("ST = SA + Se", "sums-of-squares"),
        ("S_Ar", "anova|sums-of-squares"),
        ("derivation", "derivations/"),
        ("Demsar", "comparing"),
    ],
)
def test_manual_search_matches_inexact_queries(tab, site_server, query, expected_pattern):
    tab.driver.get(f"{site_server.url}/course/manual/index.html")
    tab.find_element("#query").send_keys(query)
    result_urls = tab.run_script(
        "return [...document.querySelectorAll('#found a')].slice(0, 3).map((a) => a.href)"
    )
    assert re.search(expected_pattern, " ".join(result_urls))
    assert "frac" not in tab.get_text("#found").replace("fraction", "")


def test_same_page_search_result_scrolls_into_view_and_formulas_hide_overflow(tab, site_server):
    tab.resize_viewport(*PHONE_VIEWPORT)
    tab.driver.get(f"{site_server.url}/course/manual/derivations/sums-of-squares.html")
    assert tab.run_script(
        "return [...document.querySelectorAll('div.arithmatex')].every((e) => getComputedStyle(e).overflowY === 'hidden')"
    )
    tab.run_script("document.getElementById('__search').click()")
    tab.wait_until(lambda: tab.find_element("#query").is_displayed())
    tab.find_element("#query").send_keys("The best of many splits", Keys.ENTER)
    tab.run_script("return new Promise((done) => setTimeout(done, 700))")
    assert 0 <= get_top_offset(tab, "#the-best-of-many-splits") < 300
