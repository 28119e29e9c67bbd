"""Creating and opening lesson links and lesson files."""

import base64
import json
import zlib

import pytest
from linking import build_lesson_url
from page_driver import (
    collect_download,
    copy_link,
    follow_link,
    get_command_argv,
    get_manual_leaf_count,
    paste_table,
)
from support import make_random_columns

from minitree.homework.generation import format_csv_table

pytestmark = pytest.mark.slow

TABLE = "a,b,y\n" + "p,u,yes\np,v,no\nq,u,no\nq,v,no\n" * 2
CODE = (
    "def error_drop(table):\n    print('ran')\n    return sum(map(max, table.counts)) / table.n\n"
)


def test_exercise_link_omits_table_unused_code_and_key(page):
    paste_table(page, TABLE)
    page.open_view("code")
    page.set_value("#source", CODE)
    page.open_view("practise")
    page.select_option("#language", "zh")
    page.click("#key")
    assert "信息熵" in page.get_text("#sheet")
    assert "结点 1" in page.get_text("#marking")
    payload = copy_link(page).rpartition("/")[2]
    lesson = json.loads(zlib.decompress(base64.urlsafe_b64decode(payload + "==")))
    assert lesson == {"view": "practise", "language": "zh", "answers": {}}


def test_link_opens_a_lesson_and_preserves_user_work(page):
    paste_table(page, TABLE)
    page.open_view("code")
    page.set_value("#source", CODE)
    page.click("#run")
    page.open_view("hand")
    page.click_button("b", "#offers")
    url = copy_link(page)
    page.clear_work()
    page.wait_until(lambda: get_command_argv(page)[0] == "play-tennis")
    page.select_option("#sample", "iris")
    follow_link(page, url)
    assert "press Run" in page.message
    assert page.get_text("#printed") == ""
    assert page.find_element("#source").is_displayed()
    assert page.get_value("#source") == CODE
    page.click("#run")
    assert get_manual_leaf_count(page) == "2"
    assert get_command_argv(page)[0] == "pasted.csv"
    page.click("#lesson a")
    page.wait_until(lambda: get_command_argv(page) == ["iris", "--criterion", "id3"])
    page.clear_work()
    page.click("#undo")
    follow_link(page, url)  # The lesson still records that its code was run.
    assert page.message == ""
    assert get_command_argv(page)[0] == "pasted.csv"


def test_large_lesson_is_shared_as_a_file(page):
    columns = make_random_columns(1, rows=1500, numeric=4)
    page.replace_text("#max-depth", "1")
    page.dispatch_transfer(
        "body", "drop", format_csv_table([list(columns), *zip(*columns.values())])
    )
    page.wait_until(lambda: get_command_argv(page)[0] == "dropped.csv")
    metrics = page.get_metrics("#tree-view")
    page.click("#link")
    path = collect_download(page, "lesson.minitree")
    page.clear_work()
    page.wait_until(lambda: get_command_argv(page)[0] == "play-tennis")
    page.upload_file("#file", path)
    page.wait_until(lambda: get_command_argv(page)[0] == "dropped.csv")
    assert page.get_metrics("#tree-view") == metrics
    assert page.find_element("#lesson").is_displayed()


def test_invalid_link_shows_an_error_and_preserves_user_work(page):
    valid_fragment = build_lesson_url({"view": "tree", "criterion": "c45"}).partition("#")[2]
    oversized_payload = (
        base64.urlsafe_b64encode(zlib.compress(b" " * 60_000_000)).decode().rstrip("=")
    )
    invalid_moves_fragment = build_lesson_url({"view": "tree", "moves": [1]}).partition("#")[2]
    for fragment in (
        valid_fragment[:-9],
        "tree/%%%",
        invalid_moves_fragment,
        f"tree/{oversized_payload}",
        f"tree/{'A' * 200_000}",
    ):
        page.run_script("document.getElementById('told').textContent = ''")
        follow_link(page, f"#{fragment}")
        assert "Your own work is unchanged" in page.get_text("#told")
        assert get_command_argv(page) == ["play-tennis", "--criterion", "id3"]


@pytest.mark.parametrize(
    ("manual_path", "expected"),
    [
        ("tutorial.html", ["play-tennis", "--criterion", "id3"]),
        ("papers/anova.html", ["travel.csv", "--criterion", "anova2", "--ignore", "temp"]),
        ("textbooks.html", ["play-tennis", "--criterion", "id3"]),
    ],
)
def test_the_manual_links_to_its_examples(page, site_root, manual_path, expected):
    html = (site_root / "course/manual" / manual_path).read_text("utf-8")
    follow_link(page, "#" + html.split('<p class="try">')[1].split("#")[1].split('"')[0])
    assert get_command_argv(page) == expected
    assert page.message == ""
