"""What a lesson contains, and lessons and saved work in the format of release 4760a49."""

import base64
import json
import zlib
from pathlib import Path

import pytest
from page_driver import collect_download, copy_link, follow_link, get_command_argv

pytestmark = pytest.mark.slow

TABLE = "who,b,y\n" + "Alice,u,yes\nAlice,v,no\nBob,u,no\nBob,v,no\n" * 2 + "Carol,u,no\n"
CODE = "def score(table):\n    return sum(map(max, table.counts)) / table.n\n"
RELEASED = json.loads(Path(__file__).with_name("released_4760a49.json").read_text("utf-8"))
PUT_RECORD = """
const [record, done] = arguments;
indexedDB.databases().then(([{ name }]) => (indexedDB.open(name).onsuccess = ({ target }) => {
  const transaction = target.result.transaction("slots", "readwrite");
  transaction.objectStore("slots").put(record, "own");
  transaction.oncomplete = () => done();
}));
"""


def decode_link(url):
    return zlib.decompress(base64.urlsafe_b64decode(url.rpartition("/")[2] + "==")).decode()


def test_a_link_omits_overwritten_cells_and_deleted_rows(page, write):
    page.upload_file("#file", write(TABLE.replace("Bob", "Dave", 1), "class.csv"))
    page.replace_text('[aria-label="who, row 3"]', "Bob")
    page.click('[aria-label="Delete row 9"]')
    url = copy_link(page)
    assert json.loads(decode_link(url)) == {
        "view": "tree",
        "table": {"name": "class-edited.csv", "text": TABLE.removesuffix("Carol,u,no\n")},
    }
    metrics = page.get_metrics("#tree-view")
    follow_link(page, url)
    assert page.get_metrics("#tree-view") == metrics
    assert not page.find_element("#undo-edits").is_displayed()


def test_a_lesson_file_omits_deleted_rows(page, write):
    rows = "".join(f"{i * i % 99991:030},{'mn'[i % 2]}\n" for i in range(10_000))
    page.replace_text("#max-depth", "0")
    page.upload_file("#file", write(f"x,y\n123456789,m\n{rows}", "large.csv"))
    page.click('[aria-label="Delete row 1"]')
    page.click("#link")
    lesson_path = Path(collect_download(page, "lesson.minitree"))
    lesson = json.loads(zlib.decompress(lesson_path.read_bytes()))
    assert base64.urlsafe_b64decode(lesson["table"]["bytes"]).decode() == f"x,y\n{rows}"
    page.upload_file("#file", lesson_path)
    page.wait_until(page.find_element("#lesson").is_displayed)


def test_a_link_omits_moves_below_a_deleted_value(page):
    page.dispatch_transfer("body", "paste", TABLE)
    page.open_view("hand")
    page.click_button("who", "#offers")
    page.click_button("b", "#offers")
    assert "Alice" in json.dumps(json.loads(decode_link(copy_link(page)))["moves"])
    page.set_value("#text", TABLE.replace("Alice", "Anon"))
    lesson_json = decode_link(copy_link(page))
    assert "Alice" not in lesson_json
    assert json.loads(lesson_json)["moves"] == [[[], "who"]]


def test_a_link_has_the_code_that_was_run(page):
    page.open_view("code")
    page.set_value("#source", CODE)
    page.click("#run")
    page.set_value("#source", "# a draft")
    assert json.loads(decode_link(copy_link(page)))["code"] == CODE


def assert_released_work_is_restored(page):
    assert page.message == ""
    assert page.get_value("#source") == CODE
    assert get_command_argv(page)[:5] == [
        "pasted-edited.csv",
        "--criterion",
        "mine.py",
        "--target",
        "b",
    ]
    assert page.get_metrics("#hand-view")["leaves"] == "2"
    page.open_view("tree")
    assert page.get_value('[aria-label="who, row 1"]') == "Bob"
    assert len(page.get_texts("#cells tbody tr")) == 8


def test_a_released_link_opens(page):
    follow_link(page, RELEASED["link"])
    page.click("#run")
    assert_released_work_is_restored(page)


def test_released_saved_work_opens_with_its_history(page):
    page.open_view("hand")
    page.driver.execute_async_script(PUT_RECORD, RELEASED["saved_work"])
    page.driver.refresh()
    page.wait_until_idle()
    assert_released_work_is_restored(page)
    page.click("#undo")
    page.open_view("hand")
    assert page.get_metrics("#hand-view")["leaves"] == "1"
