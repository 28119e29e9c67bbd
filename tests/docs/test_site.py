"""The built manual in a real browser, opened from disk."""

import re
import subprocess
import sys

import pytest
from pages import DOCS
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from support import ROOT

WIDE, LAPTOP, PHONE = (1400, 900), (1280, 720), (320, 640)
PAGES = sorted(
    page.relative_to(DOCS).with_suffix(".html").as_posix() for page in DOCS.rglob("*.md")
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The directory of a newly built manual."""
    output_directory = tmp_path_factory.mktemp("site")
    subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "--strict", "-d", output_directory],
        cwd=ROOT,
        check=True,
    )
    return output_directory


@pytest.fixture
def open_page(browser, site):
    """A function that loads a page. Teardown checks for console errors and network requests."""

    def load_page(page, viewport):
        metrics = {
            "width": viewport[0],
            "height": viewport[1],
            "deviceScaleFactor": 1,
            "mobile": False,
        }
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get((site / page).as_uri())
        browser.execute_script("return document.fonts.ready.then(() => null)")

    yield load_page
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert browser.get_log("browser") == []
    resource_urls = browser.execute_script(
        "return performance.getEntriesByType('resource').map((entry) => entry.name)"
    )
    assert [url for url in resource_urls if not url.startswith("file:")] == []


def get_texts(browser, selector):
    """Return the text of each element that matches `selector`."""
    return [
        element.get_property("textContent")
        for element in browser.find_elements(By.CSS_SELECTOR, selector)
    ]


@pytest.mark.parametrize(
    ("query", "section"),
    [
        ("S_T = S_A + S_e", "derivations/sums-of-squares.html#deriving-s_t-s_a-s_e"),
        ("s_t=s_a+s_e", "derivations/sums-of-squares.html#deriving-s_t-s_a-s_e"),
        ("E(S_A)", "derivations/sums-of-squares.html#deriving-es_a"),
        ("derivation of E(S_A)", "derivations/sums-of-squares.html#deriving-es_a"),
        ("expected value", "derivations/sums-of-squares.html#deriving-es_a"),
        ("sum of squares", "derivations/sums-of-squares.html"),
        ("组间平方和", "papers/anova.html#glossary"),
        ("--cv", "reference/command-line.html"),
        ("link weakest", "derivations/cart.html#weakest-links"),
    ],
)
def test_search_finds_and_opens_the_section(browser, open_page, site, query, section):
    open_page("papers/c45.html", LAPTOP)
    search_box = browser.find_element(By.ID, "query")
    assert (
        search_box.is_displayed()
        and 0 <= search_box.rect["y"] < 100
        and search_box.rect["x"] + search_box.rect["width"] <= LAPTOP[0]
    )
    search_box.send_keys(query)
    links = [
        element.get_property("href")
        for element in browser.find_elements(By.CSS_SELECTOR, "#found a")
    ]
    assert any(link.startswith(f"{site.as_uri()}/{section}") for link in links[:3]), links
    search_box.send_keys(Keys.ENTER)
    WebDriverWait(browser, 30).until(lambda _: browser.current_url == links[0])


def test_phone_search_accepts_special_characters(browser, open_page):
    open_page("index.html", PHONE)
    browser.find_element(By.CSS_SELECTOR, ".md-header__button[for=__search]").click()
    browser.switch_to.active_element.send_keys("<b>[(*\\")
    assert get_texts(browser, "#tally") == ["Sections found: 0"]
    browser.switch_to.active_element.send_keys(Keys.ESCAPE)
    assert not browser.find_element(By.ID, "__search").is_selected()


def test_formulas_use_the_bundled_font(browser, open_page):
    open_page("derivations/sums-of-squares.html", LAPTOP)
    assert browser.execute_script("return [...document.fonts].map((font) => font.status)") == [
        "loaded"
    ]
    assert len(get_texts(browser, ".md-nav math")) >= 2
    assert "\\(" not in get_texts(browser, "body")[0]


@pytest.mark.parametrize("paper", ["anova", "contribution", "ccpdt"])
@pytest.mark.parametrize("viewport", [WIDE, LAPTOP, PHONE])
def test_code_is_beside_its_prose_or_on_a_phone_below(browser, open_page, paper, viewport):
    open_page(f"papers/{paper}.html", viewport)
    layouts = browser.execute_script(
        """
        return [...document.querySelectorAll(".step")].map((step) => {
          const [prose, code] = [...step.children].map((element) => element.getBoundingClientRect());
          const right = (element) => element.getBoundingClientRect().right;
          const overflows = (element) => right(element) > right(element.closest(".step > div")) + 1;
          if (code.right > document.documentElement.clientWidth) return "off the screen";
          if ([...step.querySelectorAll(".line span, math *, table")].some(overflows)) return step.textContent;
          return code.left >= prose.right && code.top === prose.top ? "beside" : code.top >= prose.bottom && "below";
        });
        """
    )
    source = (DOCS / "papers" / f"{paper}.md").read_text("utf-8")
    assert layouts == ["below" if viewport == PHONE else "beside"] * source.count(
        "<!-- begin walk "
    )
    assert get_texts(browser, ".step code:has(.line)") == re.findall(
        r"(?s)```python\n(.*?)```", source
    )


@pytest.mark.parametrize("page", PAGES)
def test_formulas_and_tables_fit_a_phone_viewport(browser, open_page, page):
    open_page(page, PHONE)
    assert browser.execute_script(
        """
        const screen = document.documentElement.clientWidth;
        const outside = (element) => { const box = element.getBoundingClientRect(); return box.left < 0 || box.right > screen };
        const parts = [...document.querySelectorAll("article :is(math *, th, td)")].filter(outside);
        return [...new Set(parts.map((element) => element.closest("math, table").textContent.slice(0, 60)))];
        """
    ) == []  # fmt: skip
