"""End-to-end tests that compare the playground, in real browsers, with the command line."""

import re
import shutil
import sys

import pytest
from page_driver import (
    PLAYGROUND_PATH,
    Page,
    StaticHandler,
    download_file,
    get_command_argv,
    serve_directory,
)
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from support import ROOT, read_sample_text

import minitree

sys.path.append(str(ROOT / "docs" / "playground"))
import building
import get_pyodide

pytestmark = pytest.mark.slow

INFINITE_LOOP_CODE = "def score(table):\n    while True: pass"


def assert_matches_cli(page, cli, container_selector, command_index=0):
    """Assert that `container_selector` shows the tree and metrics of command `command_index`."""
    argv = get_command_argv(page, command_index)
    svg = cli(*argv, "--format", "svg").out
    compare_titles_script = """
        const getTitles = (root) => [...root.querySelectorAll("g[data-node] > title")].map((e) => e.textContent).join("|");
        const expected = getTitles(new DOMParser().parseFromString(arguments[1], "image/svg+xml"));
        return expected && expected === getTitles(document.querySelector(arguments[0]));
    """
    assert page.run_script(compare_titles_script, f"{container_selector} .picture", svg) is True
    report = cli(*argv, "--format", "json").json
    metrics = page.get_metrics(container_selector)
    assert metrics["leaves"] == str(report["size"]["leaves"])
    for partition in {"training", "test"} & set(report):
        if container_selector == "#prune-view":
            assert metrics[f"{partition} error"] == f"{1 - report[partition]['accuracy']:.1%}"
        elif "accuracy" in report[partition]:
            assert metrics[f"{partition} accuracy"] == f"{report[partition]['accuracy']:.2%}"
        else:
            assert float(metrics[f"{partition} RMSE"]) == pytest.approx(
                report[partition]["rmse"], rel=1e-3
            )


def get_cli_scores(cli, argv, node_id):
    """Return the rounded score of each candidate at `node_id` in the report for `argv`."""
    node_reports = cli(*argv, "--format", "json", "--node", node_id).json["grown"]
    return {
        candidate["split"]: round(candidate["score"], 4)
        for candidate in node_reports[0]["candidates"]
    }


def test_a_node_shows_its_worked_solution(page, cli):
    assert get_command_argv(page) == ["play-tennis", "--criterion", "id3"]
    assert_matches_cli(page, cli, "#tree-view")
    page.click('#tree-view g[data-node="2"] text')
    assert page.get_texts("#tree-view .panel h2") == ["Node 2"]
    ranking_selector = "#tree-view .panel .grid:nth-of-type(2) td:nth-child({})"
    names, scores = (
        page.get_texts(ranking_selector.format(column_number)) for column_number in (2, 3)
    )
    assert dict(zip(names, map(float, scores))) == get_cli_scores(cli, get_command_argv(page), 2)
    page.click_button("↑ node 1")
    assert page.get_texts("#tree-view .panel h2") == ["Node 1"]


def test_every_criterion_matches_cli(page, cli):
    page.select_option("#sample", "iris")
    for name in minitree.CRITERIA:
        page.select_option("#criterion", name)
        assert get_command_argv(page) == ["iris", "--criterion", name]
        assert_matches_cli(page, cli, "#tree-view")


def test_option_controls_match_cli(page, cli):
    page.select_option("#sample", "iris")
    page.select_option("#criterion", "cart")
    page.select_option("#target", "petal_width")
    page.click("#regression")
    page.select_option("#pruner", "none")
    page.replace_text("#max-depth", "2")
    page.replace_text("#typed", "--ignore species --cv 5", Keys.ENTER)
    expected = (
        "--target petal_width --regression --prune none --max-depth 2 --ignore species --cv 5"
    )
    assert get_command_argv(page)[3:] == expected.split()
    assert_matches_cli(page, cli, "#tree-view")
    rmse = cli(*get_command_argv(page), "--format", "json").json["cv"]["rmse"]
    assert page.get_metrics("#tree-view")["cross-validated RMSE"] == f"{rmse:.4f}"


def test_cell_edits_apply_to_the_download_and_tree(page, cli):
    page.replace_text('[aria-label="play, row 3"]', "no")
    page.click('[aria-label="Delete row 1"]')
    page.click("#add-row")
    lines = read_sample_text("play-tennis").splitlines()
    expected = [lines[0], lines[2], lines[3].replace("yes", "no"), *lines[4:], lines[-1]]
    with open(download_file(page, "play-tennis-edited.csv")) as file:
        assert file.read().splitlines() == expected
    assert_matches_cli(page, cli, "#tree-view")
    page.click("#undo-edits")
    assert get_command_argv(page)[0] == "play-tennis"


def test_pasted_markup_is_escaped(page, cli):
    markup = "<img src=x onerror=pageErrors.push(1)>"
    page.click("#paste")
    page.set_value("#text", "<i>a</i>\t<u>y</u>\n" + f"{markup}\t</svg><s>\n好\t&lt;\n" * 3)
    download_file(page, "pasted.csv")
    assert_matches_cli(page, cli, "#tree-view")
    for view in "compare", "prune", "hand":
        page.open_view(view)
    page.click_button("<i>a</i>", "#offers")
    assert markup in page.get_text("#own .picture")
    assert page.message == ""
    assert page.get_texts("img, u, s, i:not(:empty)") == []


def test_dropped_file_opens_after_selecting_its_encoding(page, cli, write):
    content = ("色泽,好瓜\n" + "青绿,是\n乌黑,否\n" * 3).encode("gbk")
    write(content, "西瓜 2.csv")
    page.run_script(
        """
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(arguments[0])], "西瓜 2.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        """,
        list(content),
    )
    assert "name its encoding with “Encoding”" in page.wait_until(lambda: page.message)
    page.click("#remedy")
    page.select_option("#encoding", "gbk")
    assert page.message == ""
    assert_matches_cli(page, cli, "#tree-view")


def test_invalid_input_shows_the_cli_error_message(page, cli, write):
    page.replace_text("#typed", "--min-lef 2", Keys.ENTER)
    assert "did you mean '--min-leaf'" in page.message
    assert "minitree:" not in page.message
    assert page.find_element("#commands").get_property("inert")
    page.upload_file("#file", write("a,b,y\n1,2,p\n3,4,q\n5,q\n6,7,p\n", "short.csv"))
    assert cli("short.csv").error.endswith(f"error: {page.message}\n")


def test_uploaded_test_file_is_evaluated(page, cli, write):
    page.upload_file(
        "#test-file", write(read_sample_text("play-tennis").replace("yes", "no", 2), "new.csv")
    )
    assert page.get_metrics("#tree-view")["test accuracy"] == "85.71%"
    assert_matches_cli(page, cli, "#tree-view")


def test_compare_view_reports_the_same_first_difference_as_cli(page, cli):
    page.select_option("#sample", "contact-lenses")
    page.open_view("compare")
    page.select_option("#other", "c45")
    for command_index in 0, 1:
        assert_matches_cli(page, cli, f".side:nth-child({command_index + 1})", command_index)
    comparison_output = cli("compare", "contact-lenses", "--criteria", "id3,c45", "--cv", 2).out
    node_path = re.search("first differ at (.*):", comparison_output)[1]
    assert page.get_text("#compare-view .verdict").startswith(
        f"They part at {node_path}: id3 has a split on"
    )
    assert len(page.get_texts("g.parts")) == 2
    page.select_option("#other", "id3")
    assert page.get_text("#compare-view .verdict") == "They grow the same tree."


def test_manual_splits_are_scored_and_match_cli(page, cli):
    page.open_view("hand")
    page.click_button("temperature", "#offers")
    scores = get_cli_scores(cli, ["play-tennis", "--criterion", "id3"], 1)
    assert page.get_texts(".score") == [
        f"YourstemperatureGain {scores['temperature']}",
        f"BestoutlookGain {scores['outlook']}",
    ]
    assert_matches_cli(page, cli, "#hand-view")
    assert page.get_texts("#working .grid:first-child td:nth-child(2)")[-1] == "temperature"
    page.click("#undo")
    page.click_button("outlook", "#offers")
    page.click('#hand-view g[data-node="4"] text')
    page.click_button("wind", "#offers")
    page.click_button("humidity", "#offers")  # Splitting an earlier leaf renumbers later nodes.
    assert page.get_texts("#hand-view .good") == ["You have grown the tree that id3 grows."]
    assert page.get_metrics("#hand-view")["training accuracy"] == "100.00%"
    assert_matches_cli(page, cli, "#hand-view")
    page.send_keys(Keys.CONTROL, "z")
    assert page.get_metrics("#hand-view")["leaves"] == "4"
    page.click("#restart")
    assert page.get_metrics("#hand-view")["leaves"] == "1"


def test_manual_threshold_split_with_holdout_matches_cli(page, cli):
    page.select_option("#sample", "iris")
    page.open_view("hand")
    page.replace_text('#offers [aria-label="petal_width ≤"]', "9", Keys.ENTER)
    assert "in the range shown" in page.message
    page.replace_text('#offers [aria-label="petal_width ≤"]', "1.2", Keys.ENTER)
    assert page.get_texts(".score")[0].startswith("Yourspetal_width ≤ 1.2")
    assert "one of" in page.get_text("#working")
    assert "the best of" not in page.get_text("#working")
    assert "test accuracy" in page.get_metrics("#hand-view")
    assert_matches_cli(page, cli, "#hand-view")


def test_pruning_slider_updates_tree_curve_and_regions(page, cli):
    page.select_option("#sample", "iris")
    page.select_option("#criterion", "cart")
    page.open_view("prune")
    sequence = cli("iris", "--criterion", "cart", "--format", "json").json["sequence"]
    regions = set()
    for stage in sequence:
        assert page.get_metrics("#prune-view")["leaves"] == str(stage["leaves"])
        assert f"this tree ({stage['leaves']})" in page.get_text("#prune-view .curve")
        assert_matches_cli(page, cli, "#prune-view")
        regions.add(page.find_element("#prune-view .regions").get_property("innerHTML"))
        page.find_element("#step").send_keys(Keys.LEFT)
        page.wait_until_idle()
    assert len(regions) > 3
    page.click("#best")
    selected_leaf_counts = [str(stage["leaves"]) for stage in sequence if stage["chosen"]]
    assert [page.get_metrics("#prune-view")["leaves"]] == selected_leaf_counts
    ActionChains(page.driver).drag_and_drop_by_offset(page.find_element("#step"), 450, 0).perform()
    page.wait_until_idle()
    assert page.get_metrics("#prune-view")["leaves"] == str(sequence[0]["leaves"])


def test_exercise_grade_matches_cli(page, cli, write, tmp_path):
    page.open_view("practise")
    page.click("#next")
    assert cli(*get_command_argv(page)).status == 0
    table_path = tmp_path / "exercise/students/student-01.csv"
    key_path = tmp_path / "exercise/keys/student-01.txt"
    cells = re.split("[,\n]", table_path.read_text().strip().split("\n", 2)[2])
    assert page.get_texts("#sheet .grid td:not(:first-child)") == cells
    for answer in key_path.read_text().rpartition(":")[2], key_path.read_text():
        page.set_value("#answer", answer)
        page.click("#mark")
        page.wait_until(lambda: page.get_text("#marked") != "")
        result = cli("check", table_path, write(answer, "answer.txt"), "--criterion", "id3")
        assert page.get_text("#marked") == result.out.splitlines()[0]
    assert page.get_text("#marked").startswith("Right")
    page.click("#key")
    assert (
        page.wait_until(lambda: page.get_texts("#marking > pre"))[0] == key_path.read_text().strip()
    )


def test_custom_criterion_matches_cli(page, cli, write):
    page.select_option("#sample", "iris")
    page.open_view("code")
    page.set_value(
        "#source", page.find_element("#source").get_property("defaultValue") + "print('<b>hello')"
    )
    page.select_option("#like", "cart")
    page.click("#run")
    download_file(page, "mine.py")
    assert get_command_argv(page) == ["iris", "--criterion", "mine.py", "--like", "cart"]
    assert page.get_text("#printed") == "<b>hello\n"
    assert (
        page.get_metrics("#tree-view")["leaves"]
        == re.search(r"(\d+) leaves", cli(*get_command_argv(page)).out)[1]
    )
    code = "def score(table):\n    return 1 / 0"
    page.set_value("#source", code)
    page.find_element("#source").send_keys(Keys.CONTROL, Keys.ENTER)
    write(code, "mine.py")
    assert cli(*get_command_argv(page)).error.endswith(
        f"error: {page.wait_until(lambda: page.message)}\n"
    )


def test_infinite_loop_shows_progress_and_can_be_stopped(page, cli):
    page.open_view("code")
    page.set_value("#source", INFINITE_LOOP_CODE)
    page.find_element("#run").click()
    page.wait_until(lambda: page.find_element("#doing").text == "Growing the tree")
    page.click("#stop")
    assert page.message == "Stopped."
    assert not page.find_element("#progress").is_displayed()
    page.select_option("#criterion", "gini")
    assert_matches_cli(page, cli, "#tree-view")


def test_downloads_equal_cli_output_files(page, cli, tmp_path):
    for name, extra_argv in ("tree.svg", []), ("tree.html", []), ("tree.tex", ["--explain"]):
        cli(*get_command_argv(page), *extra_argv, "--output", f"expected-{name}")
        assert (tmp_path / download_file(page, name)).read_bytes() == (
            tmp_path / f"expected-{name}"
        ).read_bytes()


def test_copy_button_writes_the_command_to_the_clipboard(page):
    page.click("#commands .copy")
    page.wait_until(lambda: page.get_text("#commands .copy") == "Copied")
    page.open_view("practise")
    page.replace_text("#answer", Keys.CONTROL, "v")
    assert (
        page.find_element("#answer").get_property("value") == "minitree play-tennis --criterion id3"
    )


def test_keyboard_navigates_cells_and_nodes(page):
    page.find_element("#add-row").send_keys(Keys.TAB)
    page.send_keys(Keys.DOWN)
    page.send_keys("rain")
    assert page.find_element('[aria-label="outlook, row 2"]').get_property("value").endswith("rain")
    page.send_keys(Keys.TAB)
    for _ in range(2):  # A browser may focus a scrollable container first.
        if not page.driver.switch_to.active_element.get_attribute("data-node"):
            page.send_keys(Keys.TAB)
    page.send_keys(Keys.HOME)
    page.send_keys(Keys.RIGHT)
    assert page.get_texts("#tree-view .panel h2") == ["Node 2"]


@pytest.fixture
def new_tab(browser):
    original_handle = browser.current_window_handle
    browser.switch_to.new_window("tab")
    yield Page(browser)
    browser.close()
    browser.switch_to.window(original_handle)


def test_file_url_shows_serving_instructions(site_root, new_tab):
    new_tab.driver.get((site_root / PLAYGROUND_PATH[1:]).as_uri())
    assert "http.server" in new_tab.find_element("#unserved").text


def test_missing_local_pyodide_falls_back_to_the_cdn_url(site_root, new_tab, tmp_path, monkeypatch):
    class SameOriginHandler(StaticHandler):
        """A handler whose CSP makes the browser block cross-origin requests before sending them."""

        def end_headers(self):
            self.send_header("Content-Security-Policy", "script-src 'self'; connect-src 'self'")
            super().end_headers()

    monkeypatch.setattr(get_pyodide, "CACHE_DIRECTORY", tmp_path / "none")
    shutil.copytree(
        (site_root / PLAYGROUND_PATH[1:]).parent,
        tmp_path / "bare",
        ignore=shutil.ignore_patterns("pyodide-*"),
    )
    for name, content in building.generate_files():
        (tmp_path / "bare" / name).write_bytes(content)
    # The expected CDN URL is read from Pyodide's source.
    url_match = re.search(
        r"https://[\w./]+/v\$\{\w+\}/full/", next(site_root.rglob("pyodide.js")).read_text()
    )
    with serve_directory(tmp_path, SameOriginHandler) as server:
        new_tab.open_url(f"{server.url}/bare/")
    assert (
        f"did not load from {re.sub(r'[$]{.*}', get_pyodide.VERSION, url_match[0])};"
        in new_tab.message
    )
