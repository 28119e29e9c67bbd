"""The HTML page and the SVG picture in a real browser."""

import base64
import re
import subprocess
from itertools import combinations

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from support import (
    SPECIAL_STRINGS,
    make_random_dataset,
    make_special_character_dataset,
    require_executable,
)

import minitree
from minitree.document.characters import escape_control_characters
from minitree.render.svg import draw_tree

SCREEN_SIZES = [(1366, 768), (1024, 768), (800, 600), (360, 640)]


@pytest.fixture
def element_finder(browser):
    """Yield a CSS selector lookup; at teardown, assert that nothing was logged or fetched."""
    yield lambda selector: browser.find_element(By.CSS_SELECTOR, selector)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.fixture
def tennis_page(browser, cli, tmp_path):
    cli("play-tennis", "--criterion", "id3", "--cv", 2, "--output", "page.html")
    browser.get((tmp_path / "page.html").as_uri())


def _get_listed_node_ids(browser):
    return browser.execute_script("return [...tree.children].map((item) => item.dataset.node)")


@pytest.fixture
def page_opener(browser, write, element_finder):
    """Yield a function that opens a tree's HTML export at an emulated screen size."""

    def open_page(tree, screen=SCREEN_SIZES[0], fragment=""):
        metrics = {"width": screen[0], "height": screen[1], "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get(write(tree.export("html"), "page.html").as_uri() + fragment)

    yield open_page
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_click_shows_a_nodes_worked_solution(tennis_page, element_finder):
    assert "Split on outlook" in element_finder("#solution").text
    element_finder('#tree [data-node="2"] > .row').click()
    assert "Rule: outlook = sunny." in element_finder("#solution").text
    assert "0.971" in element_finder("#solution").text
    element_finder('#picture [data-node="6"]').click()
    assert "Split on wind" in element_finder("#solution").text
    assert element_finder(".roc polyline")
    assert "actual \\ predicted" in element_finder("body").text


def test_nodes_collapse_and_expand_by_mouse_and_keyboard(tennis_page, browser, element_finder):
    element_finder('#tree [data-node="2"] > .row > .fold').click()
    assert _get_listed_node_ids(browser) == ["1", "2", "5", "6", "7", "8"]
    for key in Keys.RIGHT, Keys.DOWN, Keys.DOWN, Keys.ENTER:
        browser.switch_to.active_element.send_keys(key)
    assert "Rule: outlook = sunny and humidity = normal" in element_finder("#solution").text


def test_special_characters_are_escaped(browser, element_finder, write):
    browser.get(
        write(
            minitree.fit(make_special_character_dataset(), trace=True).export("html"), "page.html"
        ).as_uri()
    )
    for text in map(escape_control_characters, SPECIAL_STRINGS):
        assert f"class = {text}" in element_finder("#tree").text
        assert text in element_finder("#solution").text


def test_wide_tree_is_paginated(browser, element_finder, write):
    data = minitree.from_columns(
        {"x": [f"v{i}" for i in range(2000)], "y": ["a", "b"] * 1000}, keep="x"
    )
    browser.get(write(minitree.fit(data, "id3", trace=True).export("html"), "page.html").as_uri())
    assert len(browser.find_elements(By.CSS_SELECTOR, "#tree li")) == 302
    element_finder("#tree .more").click()
    assert len(browser.find_elements(By.CSS_SELECTOR, "#tree li")) == 602


@pytest.fixture(scope="module")
def raised_tree():
    """Return a tree in which pruning raised subtrees and left empty branches."""
    data = make_random_dataset(27, rows=600, numeric=1, categorical=6)
    return minitree.fit(data, trace=True, min_leaf=1)


def _fit_chain_tree(row_count):
    """Return a tree on `row_count` rows in which each split isolates one row."""
    columns = {"x": list(range(row_count)), "y": ["a", "b"] * (row_count // 2)}
    return minitree.fit(minitree.from_columns(columns, keep="x"), "id3", trace=True)


def test_every_panel_shows_its_full_rule(page_opener, browser, element_finder, raised_tree):
    for tree in raised_tree, _fit_chain_tree(80):
        page_opener(tree)
        element_finder("#expand").click()
        rules = browser.execute_script(
            "return [...tree.children].filter((item) => !item.node.empty).map((item) => {"
            "item.click(); return [item.dataset.node, solution.querySelector('.rule').textContent] })"
        )
        assert dict(rules) == {str(n): f"Rule: {node.rule}." for n, node in tree.nodes.items()}


IS_VISIBLE_SCRIPT = """
const isVisible = (element) => {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const corners = [[left + 2, top + 2], [right - 2, bottom - 2]];
  return corners.every((point) => element.contains(document.elementFromPoint(...point)));
};"""


@pytest.mark.parametrize("screen", SCREEN_SIZES, ids=str)
def test_a_clicked_node_and_its_outcome_are_in_view(
    page_opener, browser, element_finder, raised_tree, screen
):
    for tree in raised_tree, _fit_chain_tree(80):
        page_opener(tree, screen)
        element_finder("#expand").click()
        items = browser.find_elements(By.CSS_SELECTOR, "#tree li")
        for item in items[0], items[len(items) // 2], items[-1]:
            browser.execute_script("arguments[0].scrollIntoView()", item)
            left = item.rect["x"]
            item.find_element(By.CSS_SELECTOR, ".row > :last-child").click()
            assert item.rect["x"] == left
            assert (
                item.get_attribute("data-node").removesuffix("-empty")
                in element_finder("#solution h2").text
            )
            elements = item, element_finder("#solution h2"), element_finder("#solution h2 + p")
            assert (
                browser.execute_script(
                    IS_VISIBLE_SCRIPT + "return [...arguments].map(isVisible)", *elements
                )
                == [True] * 3
            )


@pytest.mark.parametrize("screen", SCREEN_SIZES, ids=str)
def test_picture_stays_legible_and_overflow_has_a_scroll_hint(
    page_opener, browser, element_finder, screen
):
    page_opener(minitree.fit(make_random_dataset(3, rows=45), trace=True), screen)
    element_finder('#picture [data-node="1"]').click()
    svg = element_finder("#picture svg")
    assert svg.rect["width"] / float(svg.get_dom_attribute("width")) > 0.79
    hints = browser.execute_script(
        "return [...document.querySelectorAll('html, body, body :not(svg, svg *)')].filter((element) =>"
        "element.clientWidth && element.scrollWidth > element.clientWidth + 1).map((element) =>"
        "getComputedStyle(element, '::before').content)"
    )
    assert all("Scroll sideways" in hint for hint in hints)
    assert hints or screen != SCREEN_SIZES[-1]


def test_expanding_collapsing_and_links(page_opener, browser, element_finder, raised_tree):
    deepest = max(raised_tree.nodes.values(), key=lambda node: node.depth).number
    page_opener(raised_tree, fragment=f"#node-{deepest}")
    assert element_finder("#solution h2").text == f"Node {deepest}"
    assert browser.execute_script(
        IS_VISIBLE_SCRIPT + "return isVisible(arguments[0])", element_finder("[aria-selected]")
    )
    assert element_finder("#link").get_attribute("href").endswith(f"#node-{deepest}")
    element_finder("#collapse").click()
    assert len(_get_listed_node_ids(browser)) == 1 + len(raised_tree.nodes[1].children)
    element_finder("#expand").click()
    assert [n for n in _get_listed_node_ids(browser) if n.isdigit()] == list(
        map(str, raised_tree.nodes)
    )
    element_finder('#tree [data-node$="-empty"]').click()
    assert "No training row" in element_finder("#solution").text


def test_large_tree_expands_in_batches(page_opener, browser, element_finder):
    tree = minitree.fit(make_random_dataset(1, rows=5000, categorical=0), "id3")
    page_opener(tree)
    element_finder("#collapse").click()
    element_finder("#expand").click()
    assert len(_get_listed_node_ids(browser)) == 2003
    assert f"{len(tree.nodes) - 2003:,} left" in element_finder("#expand").text
    for _ in range(len(tree.nodes) // 2000):
        element_finder("#expand").click()
    assert _get_listed_node_ids(browser) == list(map(str, tree.nodes))


def test_alt_left_is_not_intercepted(tennis_page, browser):
    script = (
        "return tree.firstChild.dispatchEvent(new KeyboardEvent('keydown',"
        "{key: 'ArrowLeft', altKey: arguments[0], bubbles: true, cancelable: true}))"
    )
    assert browser.execute_script(script, True)
    assert len(_get_listed_node_ids(browser)) == 8
    assert not browser.execute_script(script, False)
    assert _get_listed_node_ids(browser) == ["1"]


def test_a_printout_has_every_node_and_panel(tennis_page, browser, element_finder):
    element_finder("#collapse").click()
    pdf = base64.b64decode(browser.print_page())
    text = subprocess.check_output([require_executable("pdftotext"), "-", "-"], input=pdf).decode()
    assert re.findall(r"(?m)^\f?Node (\d+)$", text) == list("12345678")
    assert "wind = strong" in text.partition("Node 1")[0]
    assert "Method id3" in text
    assert _get_listed_node_ids(browser) == ["1", "2", "5", "6"]


LONG_LABELS = ["W" * 50, "很长的中文标签" * 5, "i", "Mmm, a label of some length"]


@pytest.mark.parametrize(
    "data",
    [
        minitree.read("iris"),
        make_random_dataset(3, rows=60),
        minitree.from_columns(
            {"x": [f"Value number {i}" for i in range(12)] * 9, "y": list("abac") * 27}
        ),
        minitree.from_columns({"好瓜" * 9: LONG_LABELS[1:3] * 2, "y": LONG_LABELS[2:] * 2}),
        minitree.from_columns({"M" * 30: LONG_LABELS * 2, "y": LONG_LABELS[::-1] * 2}),
    ],
)
@pytest.mark.parametrize(
    "splits, available_width", [("multiway", 1500), ("subset", 9000), ("subset", 0)]
)
def test_nothing_overlaps_in_a_picture(browser, write, data, splits, available_width):
    svg = draw_tree(minitree.fit(data, "id3", splits=splits), max_width=available_width)
    browser.get(write(svg, "tree.svg").as_uri())
    bounds_script = "const edges = (e) => { const r = e.getBoundingClientRect(); return [r.left, r.top, r.right, r.bottom] };"
    picture_box, *bounding_boxes = browser.execute_script(
        bounds_script
        + "return [...document.querySelectorAll('svg, [data-node], :not([data-node]) > text')].map(edges)"
    )
    for a, b in combinations(bounding_boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    assert all(picture_box[0] <= box[0] and box[2] <= picture_box[2] for box in bounding_boxes)
    assert browser.execute_script(
        "return [...document.querySelectorAll('[data-node] text')].every("
        "(text) => text.getBBox().width < text.parentNode.querySelector('rect').getBBox().width)"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare", "iris", "--criteria", "c45,anova2", "--cv", 3],
        ["iris", "--ensemble", "adaboost", "--trees", 3, "--explain"],
    ],
    ids=["comparison", "ensemble"],
)
def test_overflowing_content_has_a_scroll_hint_on_a_phone(browser, cli, tmp_path, arguments):
    cli(*arguments, "--output", "page.html")
    metrics = {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get((tmp_path / "page.html").as_uri())
    hints = browser.execute_script(
        "return [...document.querySelectorAll('html, body, body :not(svg, svg *)')]"
        ".filter((element) => element.clientWidth && element.scrollWidth > element.clientWidth + 1)"
        ".map((element) => getComputedStyle(element, '::before').content)"
    )
    assert hints
    assert all("Scroll sideways" in hint for hint in hints)
