"""The playground's state: user work persists, and stale results are cleared or dimmed."""

from pathlib import Path

import pytest
from page_driver import (
    collect_download,
    download_file,
    get_command_argv,
    get_manual_leaf_count,
    paste_table,
)
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from support import make_random_columns, read_sample_text

import minitree
from minitree.homework.generation import format_csv_table

pytestmark = pytest.mark.slow

TABLE = "a,b,y\n" + "p,u,yes\np,v,no\nq,u,no\nq,v,no\n" * 2
CODE = (
    "def error_drop(table):\n    print('ran')\n    return sum(map(max, table.counts)) / table.n\n"
)
READ_STORAGE_SCRIPT = """
indexedDB.databases().then(([{ name }]) => (indexedDB.open(name).onsuccess = ({ target }) => {
  const request = target.result.transaction("slots").objectStore("slots").getAll();
  request.onsuccess = () => arguments[0](JSON.stringify(request.result));
}));
"""


def test_state_persists_across_reload_and_back_navigation(page):
    paste_table(page, TABLE)
    page.select_option("#criterion", "gini")
    page.replace_text("#max-depth", "3")
    page.open_view("code")
    page.set_value("#source", CODE)
    page.open_view("hand")
    page.click_button("b", "#offers")
    page.open_view("practise")
    page.click("#key")
    answer = page.get_text("#marking > pre")
    page.set_value("#answer", answer)

    def navigate_away_and_back():
        page.driver.get("about:blank")
        page.driver.back()

    for reload_page in page.driver.refresh, navigate_away_and_back:
        reload_page()
        page.wait_until_idle()
        page.click("#mark")
        assert page.get_text("#marked").startswith("Right: gini")
        assert page.get_value("#answer") == answer
        page.open_view("hand")
        assert get_manual_leaf_count(page) == "2"
        assert page.get_value("#source") == CODE
        assert get_command_argv(page)[:5] == [
            "pasted.csv",
            "--criterion",
            "gini",
            "--max-depth",
            "3",
        ]
        page.open_view("practise")
    page.click("#undo")
    assert page.get_value("#answer") == ""


def test_edits_persist_after_a_sample_switch_or_rejected_file(page, write):
    page.replace_text('[aria-label="play, row 3"]', "no")
    edited_metrics = page.get_metrics("#tree-view")
    page.upload_file("#file", write(b"%PDF-1.7", "paper.pdf"))
    assert "paper.pdf has only one column" in page.message
    assert get_command_argv(page)[0] == "play-tennis-edited.csv"
    page.select_option("#sample", "iris")
    page.select_option("#sample", "play-tennis")
    assert page.get_metrics("#tree-view") == edited_metrics
    assert page.get_value('[aria-label="play, row 3"]') == "no"
    page.clear_work()
    page.wait_until(lambda: get_command_argv(page)[0] == "play-tennis")
    page.select_option("#sample", "iris")
    stored_json = page.driver.execute_async_script(READ_STORAGE_SCRIPT)
    assert "iris" in stored_json
    assert "edits" not in stored_json
    page.click("#undo")
    page.click("#undo")
    page.wait_until(lambda: get_command_argv(page)[0] == "play-tennis-edited.csv")


def test_downloads_work_after_a_rejected_file_of_the_same_name(page, write):
    page.upload_file("#file", write(TABLE, "d.csv"))
    page.upload_file("#file", write("a,b,y\n", "d.csv"))
    assert "no rows" in page.message
    assert "<svg" in Path(download_file(page, "tree.svg")).read_text("utf-8")


def test_run_preserves_a_comparison_with_the_custom_criterion(page):
    page.click('#tabs [href="#compare"]')
    page.select_option("#other", "mine.py")
    page.run_script("document.getElementById('run').click()")
    page.wait_until_idle()
    assert (page.get_value("#criterion"), page.get_value("#other")) == ("id3", "mine.py")


def test_manual_tree_persists_across_holdout_table_switch_and_undone_restart(page):
    page.open_view("hand")
    page.click_button("outlook", "#offers")
    page.click("#hold")
    assert get_manual_leaf_count(page) == "3"
    assert "--holdout" in get_command_argv(page)
    page.select_option("#sample", "iris")
    page.select_option("#sample", "play-tennis")
    assert get_manual_leaf_count(page) == "3"
    page.click("#restart")
    page.click("#undo")
    assert get_manual_leaf_count(page) == "3"


def test_typing_after_a_drop_edits_the_new_file(page):
    page.click("#as-text")
    page.find_element("#text").click()
    page.dispatch_transfer("body", "drop", TABLE)
    page.wait_until(lambda: page.get_value("#text") == TABLE)
    page.send_keys(Keys.CONTROL, Keys.END)
    page.send_keys("q,v,no")
    assert "dropped-edited.csv: 9 rows" in page.get_text("#tree-view .about")


def test_edited_code_is_flagged_as_not_run_and_comparison_keeps_like_option(page):
    page.open_view("code")
    page.set_value("#source", CODE)
    page.select_option("#like", "c45")
    page.click("#run")
    assert page.message == ""
    assert "mine.py:error_drop" in get_command_argv(page)
    assert not page.find_element("#unrun").is_displayed()
    assert page.get_text("#lines") == "1\n2\n3\n4"
    page.find_element("#source").send_keys(Keys.TAB, Keys.TAB, "#")
    page.wait_until_idle()
    assert page.get_value("#source") == f"{CODE}        #"
    assert page.find_element("#unrun").is_displayed()
    page.select_option("#criterion", "c45")
    page.open_view("compare")
    page.select_option("#other", "mine.py")
    assert get_command_argv(page, 1)[1:] == ["--criterion", "mine.py:error_drop", "--like", "c45"]


def test_editing_the_answer_clears_its_grade(page):
    page.open_view("practise")
    page.click("#key")
    page.set_value("#answer", page.get_text("#marking > pre"))
    page.click("#mark")
    assert page.get_texts("#marked.good")
    page.find_element("#answer").send_keys(Keys.TAB, Keys.TAB, " ")
    assert page.get_text("#marked") == page.get_text("#marking") == ""


def test_an_answer_is_built_by_clicking_and_saved(page, cli):
    page.open_view("practise")
    [exercise] = minitree.exercises("id3", seed=1)
    page.click_button(exercise.tree.nodes[1].column, "#clicks")
    while page.get_texts("#clicks button"):
        page.click_button("→ yes", "#clicks")
    page.click("#save-answer")
    result = minitree.check(
        exercise.data, Path(collect_download(page, "student-01.txt")).read_text(), "id3"
    )
    assert result.verdict == "wrong"
    assert result.fault.node > 1


def test_renamed_target_column_remains_selected(page):
    page.select_option("#target", "wind")
    page.click("#as-text")
    page.set_value("#text", read_sample_text("play-tennis").replace("wind", "breeze"))
    assert get_command_argv(page)[-2:] == ["--target", "breeze"]
    assert page.message == ""


def test_a_double_click_splits_one_leaf(page):
    page.open_view("hand")
    page.click_button("outlook", "#offers")
    ActionChains(page.driver).click(page.find_element("#offers button")).pause(
        0.15
    ).click().perform()
    page.wait_until_idle()
    assert (
        len([argument for argument in get_command_argv(page) if argument.endswith("=temperature")])
        == 1
    )


def test_incorrect_manual_tree_is_shown_beside_the_reference_tree(page):
    page.open_view("hand")
    page.click("#hold")
    page.click_button("temperature", "#offers")
    assert {"test accuracy", "that of id3"} <= page.get_metrics("#hand-view").keys()
    while page.get_texts("#offers button"):
        page.click("#offers .line:last-child button")
    assert "at the root" in page.get_text("#ending")
    assert not page.get_texts("#hand-view .good")
    assert len(page.get_texts("#both g.parts")) == 2
    assert page.find_element("#theirs").is_displayed()


def test_stale_tree_is_dimmed_during_fitting(page):
    columns = make_random_columns(1, rows=6000, numeric=6)
    page.dispatch_transfer(
        "body", "drop", format_csv_table([list(columns), *zip(*columns.values())])
    )
    is_dimmed_script = (
        "return getComputedStyle(document.querySelector('#tree-view .picture')).opacity < 0.5"
    )
    page.wait_until(lambda: page.run_script(is_dimmed_script))
    page.wait_until(lambda: get_command_argv(page)[0] == "dropped.csv")
    page.wait_until_idle()
    assert not page.run_script(is_dimmed_script)


def test_paste_accepts_cell_ranges_and_tables_and_reports_a_short_row(page):
    page.dispatch_transfer('[aria-label="wind, row 14"]', "paste", "calm\tyes\nweak\tno\n")
    page.wait_until_idle()
    cells = ["wind, row 14", "play, row 14", "wind, row 15", "play, row 15"]
    assert [page.get_value(f'[aria-label="{cell}"]') for cell in cells] == [
        "calm",
        "yes",
        "weak",
        "no",
    ]
    page.dispatch_transfer("body", "paste", TABLE.replace("p,v,no", "p,v", 1))
    page.wait_until_idle()
    assert "line 3" in page.message
    assert len(page.get_texts("#cells tbody tr")) == 8
    page.replace_text('[aria-label="y, row 2"]', "no")
    assert page.message == ""


def test_advice_names_the_controls(page):
    page.select_option("#criterion", "c45")
    page.replace_text("#min-leaf", "9")
    assert "lower “Min leaf” to go on" in page.get_text("#tree-view .notes")


def test_stale_ensemble_is_dimmed_after_an_error(page):
    page.select_option("#sample", "iris")
    page.open_view("many")
    page.select_option("#ensemble", "boosting")
    assert "two classes" in page.message
    page.wait_until(
        lambda: page.run_script(
            "return getComputedStyle(document.querySelector('#many-view .curve')).opacity < 0.5"
        )
    )
