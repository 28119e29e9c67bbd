"""Measure the playground's time to its first tree, and its latency after each user action.

Requires Chromium with its driver, Selenium, and the copy that docs/playground/get_pyodide.py makes.
"""

import os
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from selenium import webdriver

sys.path += [
    str(Path(__file__).resolve().parents[2] / directory)
    for directory in ("docs/experiments", "docs/playground", "tests/playground")
]
import get_pyodide
from common import write_table
from page_driver import Page, build_site, serve_directory

ROUND_COUNT = 7

# Times are measured in the page, up to the frame after the view is rendered.
TIMER_SCRIPT = """
window.timeRender = (start) => new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (document.body?.dataset.state !== "idle") return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  observer.observe(document, { subtree: true, attributeFilter: ["data-state"] });
});
window.firstTreeTime = timeRender(0);
"""
TIME_ACTION_SCRIPT = """
const [selector, value, eventType] = arguments;
const renderTime = timeRender(performance.now());
const element = document.querySelector(selector);
if (value) element.value = value;
element.dispatchEvent(new UIEvent(eventType, { bubbles: true }));
return renderTime;
"""


def measure_round(page, url):
    """Load `url` in `page`, and yield the label and milliseconds of each action.

    The page is loaded again on each call, so that no result comes from its cache.
    """

    def time_action(selector, value="", event_type="click"):
        milliseconds = page.run_script(TIME_ACTION_SCRIPT, selector, value, event_type)
        assert not page.message, page.message
        return milliseconds

    if page.driver.current_url.startswith(url):
        page.clear_work()
    page.driver.get("about:blank")
    page.driver.get(url)
    yield "the first tree", page.run_script("return firstTreeTime")
    yield "click a node, play-tennis", time_action('#tree-view g[data-node="2"]')
    yield "another criterion, play-tennis", time_action("#criterion", "c45", "change")
    yield "type in a cell, play-tennis", time_action('[aria-label="play, row 3"]', "no", "input")
    page.open_view("hand")
    yield "split a leaf by hand, play-tennis", time_action("#offers button")
    page.open_view("tree")
    yield "another table, iris", time_action("#sample", "iris", "change")
    yield "cart, which cross-validates, iris", time_action("#criterion", "cart", "change")
    page.open_view("prune")
    yield "a step of the pruning slider, iris", time_action("#step", "500", "input")


def main():
    if not get_pyodide.is_cached():
        sys.exit("there is no copy of Pyodide; run docs/playground/get_pyodide.py")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "disable-background-networking", "window-size=1366,768"]
    if os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with (
        TemporaryDirectory() as site_directory,
        serve_directory(site_directory) as server,
        webdriver.Chrome(options, service) as driver,
    ):
        build_site(site_directory)
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": TIMER_SCRIPT})
        url = f"{server.url}/playground/"
        # The first round only fills the browser's HTTP cache.
        _, *warm_rounds = [dict(measure_round(Page(driver), url)) for _ in range(1 + ROUND_COUNT)]
        version = driver.capabilities["browserVersion"].partition(".")[0]
    times = {
        action: [round_times[action] for round_times in warm_rounds] for action in warm_rounds[0]
    }
    write_table(
        "speed-playground",
        [f"in Chromium {version}, on {os.cpu_count()} cores", "median ms", "slowest ms"],
        [
            [action, f"{median(milliseconds):,.0f}", f"{max(milliseconds):,.0f}"]
            for action, milliseconds in times.items()
        ],
    )


if __name__ == "__main__":
    main()
