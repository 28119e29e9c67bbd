"""Opening, editing and deleting tables and code in the playground."""

import pytest
from page_driver import download_file, get_command_argv
from selenium.webdriver.common.keys import Keys

import minitree
from minitree.homework.exercise_header import ExerciseHeader, format_header

pytestmark = pytest.mark.slow

TABLE = "a,b,y\n" + "p,u,yes\np,v,no\nq,u,no\nq,v,no\n" * 2
GBK_TABLE = ("色泽,好瓜\n" + "青绿,是\n乌黑,否\n" * 3).encode("gbk")
# Changes a control right after the request to read a file is posted to the worker.
CHANGE_CRITERION_DURING_READ = """
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (message) {
  postMessage.call(this, message);
  if (message.request.job !== "readable") return;
  Worker.prototype.postMessage = postMessage;
  const select = document.getElementById("criterion");
  select.value = "gini";
  queueMicrotask(() => select.dispatchEvent(new Event("change")));
};
"""


def get_selected_label(page, selector):
    return page.run_script(
        "return arguments[0].selectedOptions[0].textContent", page.find_element(selector)
    )


def test_clear_requires_confirmation_and_can_be_undone_after_a_lesson(page, write):
    page.upload_file("#file", write(TABLE, "mine.csv"))
    page.find_element("#clear").click()
    page.driver.switch_to.alert.dismiss()
    assert page.get_value("#text") == TABLE
    page.clear_work()
    page.run_script("location.hash = 'tree/eJyrrgUAAXUA-Q'")  # the empty lesson, {}
    page.wait_until(page.find_element("#lesson").is_displayed)
    page.click("#lesson a")
    page.wait_until(lambda: not page.find_element("#lesson").is_displayed())
    page.click("#undo")
    assert get_command_argv(page)[0] == "mine.csv"


def test_remove_deletes_only_the_current_table(page, write):
    assert not page.find_element("#remove-table").is_displayed()
    page.upload_file("#file", write(TABLE, "first.csv"))
    page.upload_file("#file", write(TABLE, "second.csv"))
    page.click("#remove-table")
    assert page.get_texts("#sample option")[4:] == ["first.csv"]
    page.click("#undo")
    assert get_command_argv(page)[0] == "second.csv"


def test_a_file_opens_although_a_control_changes_during_the_read(page, write):
    page.run_script(CHANGE_CRITERION_DURING_READ)
    page.upload_file("#file", write(TABLE, "mine.csv"))
    assert get_command_argv(page) == ["mine.csv", "--criterion", "gini"]


def test_a_file_error_is_shown_although_a_control_changes_during_the_read(page, write):
    page.run_script(CHANGE_CRITERION_DURING_READ)
    page.upload_file("#file", write("a,b,y\n", "empty.csv"))
    page.wait_until(lambda: "gini" in get_command_argv(page))
    assert "no rows" in page.message


def test_the_encoding_applies_to_the_file_that_failed_to_decode(page, write):
    page.upload_file("#file", write(GBK_TABLE, "melon.csv"))
    page.select_option("#encoding", "utf-16")
    assert "melon.csv is not utf-16" in page.message
    page.select_option("#encoding", "gbk")
    assert get_command_argv(page) == ["melon.csv", "--criterion", "id3", "--encoding", "gbk"]
    page.upload_file("#file", write(GBK_TABLE, "second.csv"))
    assert page.get_value("#encoding") == ""
    page.select_option("#encoding", "gbk")
    assert get_command_argv(page)[0] == "second.csv"
    assert page.message == ""
    page.select_option("#sample", "play-tennis")
    assert page.get_value("#encoding") == ""


def test_a_paste_past_the_displayed_rows_overwrites_the_following_rows(page, write):
    lines = ["a,y", *(f"{'pq'[i % 2]},{'mn'[i % 2]}" for i in range(203))]
    page.upload_file("#file", write("\n".join(lines), "long.csv"))
    page.dispatch_transfer('[aria-label="a, row 199"]', "paste", "r\ns\nt\nu\n")
    page.wait_until_idle()
    lines[199:203] = ["r,m", "s,n", "t,m", "u,n"]
    with open(download_file(page, "long-edited.csv")) as file:
        assert file.read().splitlines() == lines


def test_a_paste_wider_than_the_table_is_refused(page):
    page.dispatch_transfer('[aria-label="outlook, row 1"]', "paste", "a\tb\tc\td\te\tf")
    assert "Cannot paste 6 columns into the 5" in page.message
    assert page.get_value('[aria-label="outlook, row 1"]') == "sunny"


def test_undo_in_the_editor_continues_past_a_tab(page):
    page.open_view("code")
    original_code = page.get_value("#source")
    page.find_element("#source").send_keys("a", Keys.TAB, "b")
    assert "a    b" in page.get_value("#source")
    for _ in range(3):
        page.find_element("#source").send_keys(Keys.CONTROL, "z")
    assert page.get_value("#source") == original_code


def test_escape_then_tab_moves_focus_out_of_the_answer_box(page):
    page.open_view("practise")
    assert "Esc and then Tab" in page.find_element("#answer-hint").text
    page.find_element("#answer").send_keys(Keys.ESCAPE, Keys.TAB)
    assert page.driver.switch_to.active_element == page.find_element("#mark")


def test_a_table_pasted_over_the_text_predicts_its_last_column(page):
    assert get_selected_label(page, "#target") == "play (default)"
    page.select_option("#target", "temperature")
    page.click("#as-text")
    page.set_value("#text", TABLE)
    assert "--target" not in get_command_argv(page)
    assert get_selected_label(page, "#target") == "y (default)"


def test_only_run_restarts_stopped_code(page):
    page.open_view("code")
    page.set_value("#source", "def score(table):\n    while True: pass")
    page.find_element("#run").click()
    page.wait_until(lambda: page.find_element("#doing").text == "Growing the tree")
    page.click("#stop")
    page.find_element("#source").send_keys(" ")
    page.wait_until_idle()
    assert page.message == "Stopped."
    assert not page.find_element("#progress").is_displayed()
    page.set_value("#source", "def score(table):\n    return 1")
    page.click("#run")
    assert page.message == ""


def test_an_exercise_header_sets_the_controls(page, write):
    [exercise] = minitree.exercises("c45", rows=30, seed=1)
    arguments = ("--criterion", "c45", "--ask", "tree", "--prune", "none")
    header = format_header(ExerciseHeader("07", (*arguments, "--thresholds", "midpoint")))
    page.replace_text("#max-depth", "1")
    page.upload_file("#file", write(f"{header}\n{exercise.csv}", "student-07.csv"))
    expected = "student-07.csv --criterion c45 --prune none --thresholds midpoint"
    assert page.message == ""
    assert get_command_argv(page) == expected.split()
    page.open_view("hand")
    assert "c45" in get_command_argv(page)
    assert "--holdout" not in get_command_argv(page)
    page.open_view("tree")
    page.select_option("#criterion", "gini")
    assert "gini" in get_command_argv(page)
