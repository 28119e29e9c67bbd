"""Fixtures that serve the built site and share one playground page per browser."""

import os
import re
import shutil
import sys

import pytest
from page_driver import PLAYGROUND_PATH, Page, build_site, serve_directory
from selenium import webdriver
from support import ROOT, require_executable

sys.path.append(str(ROOT / "docs" / "playground"))
import get_pyodide

RECORD_ERRORS_SCRIPT = """
window.pageErrors ??= [];
for (const eventType of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(eventType, (event) => pageErrors.push(`${eventType} ${event.message ?? event.reason}`));
}
"""


@pytest.fixture(scope="module")
def site_root(tmp_path_factory):
    if not get_pyodide.is_cached():
        assert not os.environ.get("MINITREE_ORACLES"), "run docs/playground/get_pyodide.py"
        pytest.skip("there is no copy of Pyodide; run docs/playground/get_pyodide.py")
    directory = tmp_path_factory.mktemp("www")
    build_site(directory / "course" / "manual")
    return directory


@pytest.fixture(scope="module")
def site_server(site_root):
    with serve_directory(site_root) as server:
        yield server


def start_firefox(download_directory):
    """Return a headless Firefox driver that saves files in `download_directory`."""
    if not (geckodriver_path := shutil.which("geckodriver")):
        pytest.skip("geckodriver is not installed; conda-forge has it, and Debian does not")
    options = webdriver.FirefoxOptions()
    options.binary_location = require_executable("firefox-esr")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(download_directory))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(geckodriver_path))


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def shared_page(request, site_server, tmp_path_factory):
    download_directory = tmp_path_factory.mktemp("downloads")
    if request.param == "firefox":
        driver = start_firefox(download_directory)
        request.addfinalizer(driver.quit)
    else:
        driver = request.getfixturevalue("browser")
        download_behavior = {"behavior": "allow", "downloadPath": str(download_directory)}
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", download_behavior)
    return Page(driver, site_server.url + PLAYGROUND_PATH, download_directory)


@pytest.fixture
def page(shared_page, site_server, tmp_path, monkeypatch):
    """Reset and yield the shared page. Pyodide takes seconds to start, so it is not reloaded."""
    monkeypatch.chdir(tmp_path)  # Downloads are moved to the working directory.
    shared_page.resize_viewport(1400, 900)
    if shared_page.driver.current_url.partition("#")[0] != shared_page.url:
        shared_page.open_url(shared_page.url)
    shared_page.run_script(
        RECORD_ERRORS_SCRIPT + "location.hash = 'tree'; document.getElementById('as-cells').click()"
    )
    shared_page.wait_until(
        lambda: (
            shared_page.run_script("return document.body.dataset.view") == "tree"
            and not shared_page.find_element("#lesson").is_displayed()
        )
    )
    shared_page.clear_work()
    shared_page.wait_until(
        lambda: (
            shared_page.find_element("#redo").get_property("disabled")
            and shared_page.get_value("#sample") == "play-tennis"
        )
    )
    shared_page.wait_until_idle()
    if not shared_page.find_element("#options").is_displayed():
        shared_page.click("#show-options")
    site_server.request_log.clear()
    yield shared_page
    assert shared_page.run_script("return window.pageErrors?.splice(0) ?? []") == []
    # The page requested only its static files, so it sent no user data.
    unexpected_requests = [
        (method, path, status)
        for method, path, status in site_server.request_log
        if method != "GET" or status >= 400 or not re.fullmatch(r"/course/manual/[\w./-]+", path)
    ]
    assert unexpected_requests == []
