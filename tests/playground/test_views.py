"""The By hand, Prune and Many trees views in a browser."""

import os

import pytest
from page_driver import get_command_argv
from selenium.webdriver.common.keys import Keys

pytestmark = pytest.mark.slow


def test_homework_download_is_named_for_its_student(page, cli):
    cli("exercise", "--criterion", "c45", "--rows", "30", "--seed", "3", "--output", "week")
    page.upload_file("#file", os.path.abspath("week/students/student-01.csv"))
    page.open_view("hand")
    assert "that of c45" in page.get_metrics("#hand-view")
    assert "--holdout" not in get_command_argv(page)
    assert not page.find_element("#hold").is_displayed()
    page.click("#offers button")
    page.click("#save-hand")
    path = page.download_directory / "student-01.txt"
    page.wait_until(
        lambda: os.listdir(page.download_directory) == [path.name] and path.stat().st_size
    )
    text = path.read_text()
    path.unlink()
    assert text.startswith("# minitree exercise: student=01 --criterion c45")


def test_scores_name_their_node_and_rank_the_students_threshold(page):
    page.select_option("#sample", "iris")
    page.open_view("hand")
    page.replace_text('#offers [aria-label="petal_width ≤"]', "0.8", Keys.ENTER)
    page.replace_text('#offers [aria-label="petal_width ≤"]', "1.2", Keys.ENTER)
    page.run_script("document.getElementById('working').open = true")
    assert "at node 3" in page.get_text("#working summary")
    assert page.find_element("#working").rect["y"] < page.find_element("#leaf").rect["y"]
    rows = page.get_texts("#working .grid:first-child tr:has(td)")
    [student_row] = [row for row in rows if "Yours" in row]
    assert len(rows) == 5
    assert "petal_width ≤ 1.2" in student_row
    scores = list(map(float, page.get_texts("#working .grid:first-child td:nth-child(3)")))
    assert scores == sorted(scores, reverse=True)
    page.click("#undo")
    assert not page.find_element("#working").get_property("open")


def test_an_earlier_split_changes_without_affecting_other_branches(page):
    page.open_view("hand")
    page.click_button("outlook", "#offers")
    page.click_button("temperature", "#offers")
    page.click('#own g[data-node="7"] text')  # outlook = rain
    page.click_button("wind", "#offers")
    assert page.get_metrics("#hand-view")["leaves"] == "6"
    page.click('#own g[data-node="2"] text')
    page.click_button("humidity", "#offers")
    assert page.get_text("#ending") == "You have grown the tree that id3 grows."
    page.click('#own g[data-node="2"] text')
    page.click_button("No split (a leaf)", "#offers")
    assert page.get_metrics("#hand-view")["leaves"] == "4"


def test_boosting_works_under_the_default_criterion(page):
    page.open_view("many")
    page.select_option("#ensemble", "boosting")
    assert page.message == ""
    assert "cart" in get_command_argv(page)
    assert "id3 cannot fit residuals" in page.get_text("#many-view .notes")


def test_single_adaboost_round_is_plotted_as_a_point(page, write):
    page.upload_file("#file", write("x,y\n1,a\n2,a\n3,b\n4,b\n"))
    page.open_view("many")
    page.select_option("#ensemble", "adaboost")
    assert page.get_metrics("#many-view")["trees"] == "1"
    assert page.find_element("#many-view .curve circle").is_displayed()


def test_only_a_clipped_tree_has_a_scroll_hint(page):
    page.resize_viewport(1280, 720)
    page.open_view("prune")
    page.set_value("#step", 0)
    assert page.get_text("#prune-view .zoom span") == ""
    page.select_option("#sample", "iris")
    page.open_view("tree")
    assert "Scroll for the rest" in page.get_text("#tree-view .zoom span")
