"""A static server for the built manual, and a Selenium page object for the playground."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
PLAYGROUND_PATH = "/course/manual/playground/index.html"
TIMEOUT_SECONDS = 90
POLL_INTERVAL_SECONDS = 0.02
FIREFOX_TOOLBAR_HEIGHT = 85
VIEWPORT_WIDTH_TOLERANCE = 120


def build_site(output_directory):
    """Build the manual, with the playground, into `output_directory`."""
    argv = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--site-dir", output_directory]
    subprocess.run(argv, cwd=ROOT, check=True)


class StaticHandler(SimpleHTTPRequestHandler):
    """A handler with only three MIME types, which records requests in `server.request_log`."""

    def guess_type(self, path):
        mime_types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
        return mime_types.get(Path(path).suffix, "application/octet-stream")

    def log_request(self, code="-", size="-"):
        self.server.request_log.append((self.command, self.path, int(code)))

    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory, handler_class=StaticHandler):
    """Serve `directory` with `handler_class` on a free local port, and yield the server."""
    handler_factory = partial(handler_class, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler_factory) as server:
        server.request_log = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Page:
    """A page object for the playground. Each user action returns once the page is idle."""

    def __init__(self, driver, url=None, download_directory=None):
        self.driver = driver
        self.url = url
        self.download_directory = download_directory

    def run_script(self, script, *arguments):
        """Run the JavaScript `script` with `arguments`, and return its result."""
        return self.driver.execute_script(script, *arguments)

    def wait_until(self, condition):
        """Poll `condition` until it returns a truthy value, and return that value."""
        wait = WebDriverWait(self.driver, TIMEOUT_SECONDS, POLL_INTERVAL_SECONDS)
        return wait.until(lambda _: condition())

    def wait_until_idle(self):
        self.wait_until(lambda: self.run_script("return document.body.dataset.state") == "idle")

    def open_url(self, url):
        self.driver.get(url)
        self.wait_until_idle()

    def find_element(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def get_texts(self, selector):
        """Return the text content of every element that matches `selector`."""
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run_script(script, selector)

    def get_text(self, selector):
        """Return the text content of the only element that matches `selector`."""
        [text] = self.get_texts(selector)
        return text

    def click(self, selector):
        self.find_element(selector).click()
        self.wait_until_idle()

    def clear_work(self):
        """Click Clear and accept its confirmation dialog."""
        self.find_element("#clear").click()
        self.driver.switch_to.alert.accept()
        self.wait_until_idle()

    def click_button(self, label, container_selector="body"):
        """Click the button inside `container_selector` whose text is `label`."""
        container = self.find_element(container_selector)
        container.find_element(By.XPATH, f".//button[.='{label}']").click()
        self.wait_until_idle()

    def open_view(self, name):
        """Click the tab of the view called `name`, and wait until that view is active."""
        self.find_element(f'#tabs [href^="#{name}"]').click()
        self.wait_until(lambda: self.run_script("return document.body.dataset.view") == name)
        self.wait_until_idle()

    def select_option(self, selector, value):
        Select(self.find_element(selector)).select_by_value(value)
        self.wait_until_idle()

    def replace_text(self, selector, *keys):
        """Delete the text of the field at `selector`, and type `keys` into the field."""
        self.find_element(selector).send_keys(Keys.CONTROL, "a")
        self.find_element(selector).send_keys(Keys.BACKSPACE, *keys)
        self.wait_until_idle()

    def set_value(self, selector, value):
        """Assign `value` to the control at `selector`, and dispatch an `input` event."""
        self.run_script(
            "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))",
            self.find_element(selector),
            value,
        )
        self.wait_until_idle()

    def send_keys(self, *keys):
        """Send `keys` to the focused element."""
        self.driver.switch_to.active_element.send_keys(*keys)
        self.wait_until_idle()

    def upload_file(self, selector, path):
        """Give `path` to the file input at `selector`, and wait until the page resets the input."""
        self.find_element(selector).send_keys(str(path))
        self.wait_until(lambda: not self.get_value(selector))
        self.wait_until_idle()

    def resize_viewport(self, width, height):
        """Resize the viewport to `width` by `height` pixels, and wait for the next frame.

        Firefox's minimum width is about 450 pixels, which still selects the phone layout.
        """
        if self.driver.name == "firefox":
            self.driver.set_window_size(width, height + FIREFOX_TOOLBAR_HEIGHT)
        else:
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.wait_until(
            lambda: abs(self.run_script("return innerWidth") - width) < VIEWPORT_WIDTH_TOLERANCE
        )
        self.run_script(
            "return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
        )

    def dispatch_transfer(self, selector, event_type, text):
        """Dispatch a "paste" or "drop" event, as `event_type` says, with `text` at `selector`.

        A drop carries `text` as a file. The system clipboard is not used.
        """
        script = """
            const [selector, eventType, text] = arguments;
            const data = new DataTransfer();
            if (eventType === "drop") data.items.add(new File([text], "dropped.csv"));
            else data.setData("text/plain", text);
            const event = new Event(eventType, { bubbles: true, cancelable: true });
            Object.assign(event, { dataTransfer: data, clipboardData: data });
            document.querySelector(selector).dispatchEvent(event);
        """
        self.run_script(script, selector, event_type, text)

    def get_value(self, selector):
        return self.find_element(selector).get_property("value")

    def get_metrics(self, container_selector):
        """Return the metrics in `container_selector` by label. A repeated label has its first value."""
        labels = self.get_texts(f"{container_selector} .figures dt")
        values = self.get_texts(f"{container_selector} .figures dd")
        metrics = {}
        for label, value in zip(labels, values):
            metrics.setdefault(label, value)
        return metrics

    @property
    def message(self):
        return self.get_text("#message")


def get_command_argv(page, command_index=0):
    """Return the arguments of the command that `page` shows at `command_index`."""
    return shlex.split(page.get_texts("#commands code")[command_index])[1:]


def download_file(page, name):
    """Click the download button of the file `name`, and return the result of `collect_download`."""
    page.click(f'#commands [title="Download {name}"]')
    return collect_download(page, name)


def collect_download(page, name):
    """Wait for the download `name`, move it to the working directory, and return its absolute path."""
    path = page.download_directory / name
    page.wait_until(lambda: os.listdir(page.download_directory) == [name] and path.stat().st_size)
    return os.path.abspath(shutil.move(path, name))


def copy_link(page):
    """Click the link button of `page`, and return the URL that it writes to the clipboard."""
    page.run_script(
        "window.copied = ''; navigator.clipboard.writeText = async (text) => (window.copied = text)"
    )
    page.click("#link")
    url = page.wait_until(lambda: page.run_script("return window.copied"))
    page.run_script("delete navigator.clipboard.writeText")
    return url


def follow_link(page, url):
    """Navigate `page` to `url`, and wait until it shows the lesson or an error message."""
    previous_url = page.driver.current_url
    page.run_script("location.href = arguments[0]", url)
    page.wait_until(
        lambda: (
            page.get_text("#told")
            or (
                page.find_element("#lesson").is_displayed()
                and page.driver.current_url != previous_url
            )
        )
    )
    page.run_script("return new Promise((resolve) => setTimeout(resolve, 200))")
    page.wait_until_idle()


def paste_table(page, text):
    """Enter `text` as a new table in `page`."""
    page.click("#paste")
    page.set_value("#text", text)


def get_manual_leaf_count(page):
    """Return the leaf count that the By hand view of `page` shows, as a string."""
    return page.get_metrics("#hand-view")["leaves"]
