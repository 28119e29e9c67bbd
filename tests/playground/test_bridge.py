"""The playground's bridge, run without a browser. Each displayed command must reproduce its view."""

import json
import re
import shlex
from pathlib import Path
from random import Random

import pytest
from chinese import extract_visible_text, find_english_lines, make_watermelon_csv
from support import ROOT, SPECIAL_STRINGS, make_random_columns

import minitree
from minitree.homework.generation import format_csv_table


@pytest.fixture
def bridge_client(cli, monkeypatch):
    """Return a function that sends one request to the bridge, and returns the response."""
    monkeypatch.syspath_prepend(ROOT / "docs" / "playground")
    import bridge

    bridge.workspace.file_contents.clear()
    bridge.workspace.cached_results.clear()

    def send_request(job, table, options="", content=None, **fields):
        request = {
            "job": job,
            "table": table,
            "options": [],
            "typed": options,
            "code": "",
            **fields,
        }
        return json.loads(bridge.handle_request(json.dumps(request), {"table": content}, print))

    return send_request


def render_command_svg(cli, response):
    """Run the first command in `response`, and return its tree as SVG."""
    argv = shlex.split(response["commands"][0]["line"])[1:]
    return cli(*argv, "--format", "svg", "--numbers").out


def extract_node_titles(svg):
    """Return the title of each node in `svg`. The titles do not depend on the layout."""
    node_lines = [line for line in svg.splitlines() if "data-node" in line]
    return [line.split("</title>")[0].split("<title>")[1] for line in node_lines]


def build_table_field(columns):
    """Return `columns` as the `table` field of a request."""
    return {"name": "made.csv", "text": format_csv_table([list(columns), *zip(*columns.values())])}


@pytest.mark.parametrize(
    "options",
    [
        *(f"--criterion {name}" for name in minitree.CRITERIA),
        "--splits one-vs-rest",
        "--missing value --criterion cart",
        "--bins x0=3 --criterion gini --splits subset",
        "--regression --target x1 --max-depth 2 --cp 0.1",
    ],
)
def test_command_reproduces_random_manual_tree(bridge_client, cli, options):
    rng = Random(options)
    columns = make_random_columns(rng.randrange(1000), missing=0.1)
    columns["leaf"] = [rng.choice(["a, b", 'say "x"', "{c}"]) for _ in columns["y"]]
    columns["y"] = columns.pop("y")
    table = build_table_field(columns)
    moves = []
    response = bridge_client("by_hand", table, options, moves=moves)
    while response["ripe"] and len(moves) < 5:
        leaf = bridge_client(
            "by_hand", table, options, moves=moves, node=rng.choice(response["ripe"])
        )
        offer = rng.choice(leaf["leaf"]["offers"])
        name, text = rng.choice(offer["choices"])
        bounds = offer["hint"].split(" to ")
        if len(bounds) > 1:
            midpoint = sum(map(float, bounds)) / 2
            text = text.replace("\0", str(midpoint))
        move = [leaf["path"], text]
        trial_response = bridge_client("by_hand", table, options, moves=[*moves, move], trying=True)
        if "error" not in trial_response:  # A typed threshold may leave too few rows.
            moves.append(move)
            response = trial_response
            assert response["verdict"]["scores"][0]["split"].startswith(name)
            assert sum(
                "?: " in title for title in extract_node_titles(response["tree_svg"])
            ) == len(moves)
    assert moves and extract_node_titles(response["tree_svg"]) == extract_node_titles(
        render_command_svg(cli, response)
    )


def test_c45_keeps_manual_split_that_corrects_no_row(bridge_client, cli):
    response = bridge_client("by_hand", {"sample": "play-tennis"}, moves=[[[], "temperature"]])
    assert response["figures"]["leaves"] == "3"
    assert extract_node_titles(response["tree_svg"]) == extract_node_titles(
        render_command_svg(cli, response)
    )


@pytest.mark.parametrize("options", ["", "--criterion cart --cp 0.1", "--regression --target 1", "--validation iris"])  # fmt: skip
def test_command_reproduces_each_pruning_stage(bridge_client, cli, options):
    for leaves, _ in bridge_client("pruning", {"sample": "iris"}, options)["stops"][:4]:
        response = bridge_client("pruning", {"sample": "iris"}, options, leaves=leaves)
        assert response["figures"]["leaves"] == str(leaves)
        assert extract_node_titles(response["tree_svg"]) == extract_node_titles(
            render_command_svg(cli, response)
        )


def test_row_edit_preserves_other_lines(bridge_client, tmp_path):
    text = '西瓜\r\n\r\nx;note;y\r\n1,5;"two\r\nlines";是\r\n2,5;b;否\r\n3,5;b;否'
    table = {"name": "melon.csv"}
    options = "--encoding gbk"
    rows = bridge_client("table", table, options, text.encode("gbk"))["rows"]
    assert [line for line, _ in rows] == [4, 6, 7]
    edits = {4: [["1,5", "a;b", "否"]], 6: []}
    response = bridge_client("tree", table, options, text.encode("gbk"), edits=edits)
    assert response["commands"][0]["files"] == ["melon-edited.csv"]
    expected = '西瓜\r\n\r\nx;note;y\r\n1,5;"a;b";否\n3,5;b;否'
    assert (tmp_path / "melon-edited.csv").read_bytes() == expected.encode("gbk")


@pytest.mark.parametrize("ensemble", ["forest", "adaboost"])
def test_command_reproduces_truncated_ensemble(bridge_client, cli, ensemble):
    response = bridge_client("many", {"sample": "iris"}, "--trees 6", ensemble=ensemble, trees=4)
    report = cli(*response["commands"][0]["words"], "--format", "json").json
    assert (response["most"], len(report["rounds"])) == (6, 4)
    assert response["figures"]["test error"] == f"{1 - report['test']['accuracy']:.1%}"


@pytest.mark.parametrize("name", ["-", "--help.csv", "iris", "compare", "random.py", "mine.py"])
def test_upload_with_reserved_name_is_read_as_file(bridge_client, name):
    content = format_csv_table([["a", "y"], *zip(SPECIAL_STRINGS * 2, "pq" * 10)]).encode()
    response = bridge_client("tree", {"name": name}, content=content)
    assert "error" not in response, response
    assert ": 20 rows." in response["about_html"] and "<b>" not in response["tree_svg"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [("--output x.svg", "use Download"), ("--ignore 'a", "quote"), ("--help", "No tree was grown")],
)
def test_unsupported_options_return_error(bridge_client, options, expected):
    assert expected in bridge_client("tree", {"sample": "iris"}, options)["error"]


@pytest.mark.parametrize("name", ["difflib.py", "difflib.so", "a\0b.csv", "long" * 99 + ".csv"])
def test_table_file_name_is_sanitized_to_csv(bridge_client, name):
    response = bridge_client("tree", {"name": name, "text": "a,y\np,yes\nq,no\n"})
    assert response["commands"][0]["words"][0].endswith(".csv")


@pytest.mark.parametrize(
    ("job", "fields"),
    [
        ("tree", {}),
        ("sides", {"other": ["--criterion", "cart"], "nodes": ["", ""]}),
        ("by_hand", {"moves": [[[], "色泽"]], "finished": True}),
        ("pruning", {}),
        *(("many", {"ensemble": name, "trees": 2}) for name in ("forest", "adaboost", "boosting")),
        ("exercise", {"exercise": ["--criterion", "id3", "--language", "zh"], "shown": "mark"}),
    ],
)
def test_every_view_is_translated_to_chinese(bridge_client, job, fields):
    def iter_texts(value, key=""):
        if isinstance(value, dict):
            if key == "figures":
                yield from value
            for name in value.keys() - {"commands", "download", "offers", "place", "printed"}:
                yield from iter_texts(value[name], name)
        elif isinstance(value, list):
            for item in value:
                yield from iter_texts(item)
        elif isinstance(value, str):
            yield extract_visible_text(value)

    response = bridge_client(
        job, {"name": "瓜.csv", "text": make_watermelon_csv(40)}, "--language zh", **fields
    )
    assert "error" not in response and find_english_lines("\n".join(iter_texts(response))) == []


def generate_exercise(cli, *options):
    """Write one exercise to `week`, and return its table as the playground sends it."""
    cli("exercise", "--seed", "3", *options, "--output", "week")
    return {"name": "renamed.csv", "text": Path("week/students/student-01.csv").read_text()}


def grade_download(cli, download):
    """Grade `download` against the exercise in `week`, and return the verdict."""
    Path("answers").mkdir()
    Path("answers", download["name"]).write_text(download["text"])
    [student] = cli("check", "week", "answers", "--format", "json").json["students"]
    return student["verdict"]


def test_manual_tree_uses_exercise_method_on_all_rows(bridge_client, cli):
    table = generate_exercise(cli, "--criterion", "c45", "--rows", "30")
    controls = "--criterion id3 --max-depth 1"
    moves = []
    while True:
        response = bridge_client("by_hand", table, controls, moves=moves, hold=True)
        assert not response["holds"] and "that of c45" in response["figures"]
        best_moves = [
            move
            for node in response["ripe"]
            for panel in [bridge_client("by_hand", table, controls, moves=moves, node=node)]
            for offer in panel["leaf"]["offers"]
            for move in [[panel["path"], offer["choices"][0][1]]]
            if bridge_client("by_hand", table, controls, moves=[*moves, move])["verdict"]["agrees"]
        ]
        if not best_moves:
            break
        moves.append(best_moves[0])
    assert response["download"]["name"] == "student-01.txt"
    assert grade_download(cli, response["download"]) == "right"


@pytest.mark.parametrize("options", ["--ask pruning", "--ask scores", "--criterion cart"])
def test_manual_tree_opens_every_exercise_type(bridge_client, cli, options):
    response = bridge_client(
        "by_hand", generate_exercise(cli, *options.split()), moves=[], finished=True
    )
    assert next(iter(response["figures"])) == "training accuracy"


def test_practice_download_is_graded(bridge_client, cli):
    generate_exercise(cli, "--criterion", "id3", "--with-numbers")
    key = Path("week/keys/student-01.txt").read_text()
    arguments = ["--criterion", "id3", "--seed", "3", "--with-numbers"]
    download = bridge_client("exercise", {}, exercise=arguments, answer=key)["download"]
    assert (
        download["header"] == Path("week/students/student-01.txt").read_text().splitlines(True)[0]
    )
    assert grade_download(cli, download) == "right"


CRITERION = "def gain(table):\n    return count_correct(table) - max(table.class_sizes)\n"
HELPER = "def count_correct(table):\n    return sum(map(max, table.counts))\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (CRITERION + HELPER, "mine.py:gain"),
        (HELPER + CRITERION, "mine.py:gain"),
        (CRITERION.replace("gain", "score") + HELPER + "def unused(): pass", "mine.py"),
    ],
)
def test_a_helper_function_is_not_the_criterion(bridge_client, code, expected):
    response = bridge_client("tree", {"sample": "play-tennis"}, "--criterion mine.py", code=code)
    assert response["commands"][0]["words"][-1] == expected


def test_an_ambiguous_criterion_is_an_error(bridge_client):
    code = CRITERION + HELPER + "def unused(): pass"
    response = bridge_client("tree", {"sample": "play-tennis"}, "--criterion mine.py", code=code)
    assert "rename the criterion to score" in response["error"]


@pytest.mark.parametrize(("options", "unit"), [("", "error"), ("--regression --target 1", "MSE")])
def test_pruning_figures_use_same_unit(bridge_client, cli, options, unit):
    response = bridge_client(
        "pruning", {"sample": "iris"}, f"--criterion cart --holdout 0.3 {options}", leaves=3
    )
    labels = [f"{row_set} {unit}" for row_set in ("cross-validated", "test", "training")]
    assert list(response["figures"]) == [*labels, "leaves", "depth", "α"]
    report = cli(*response["commands"][0]["words"], "--format", "json").json
    for row_set in "test", "training":
        expected = (
            report[row_set]["rmse"] ** 2 if options else 100 * (1 - report[row_set]["accuracy"])
        )
        assert float(response["figures"][f"{row_set} {unit}"].rstrip("%")) == pytest.approx(
            expected, rel=0.03
        )


def test_pruning_keeps_one_color_scale(bridge_client):
    def get_root_color(leaf_count):
        options = "--criterion cart --regression --target 1 --max-depth 3"
        response = bridge_client("pruning", {"sample": "iris"}, options, leaves=leaf_count)
        [root] = [line for line in response["tree_svg"].splitlines() if 'data-node="1"' in line]
        return tuple(re.findall(r'<rect[^>]* fill="(#\w+)"', root))

    assert get_root_color(2) == get_root_color(4) == get_root_color(8) != ()


def test_a_mistyped_option_names_the_others_field_once(bridge_client):
    assert bridge_client("tree", {"sample": "iris"}, "--max-dept 2")["error"].count("Others") == 1


def test_ensemble_error_names_an_existing_control(bridge_client):
    response = bridge_client(
        "many", {"sample": "iris"}, "--criterion id3", ensemble="boosting", trees=2
    )
    assert "“Grow” adaboost" in response["error"]


@pytest.mark.parametrize(
    "flags", ["", "--cv 3 --repeats=2 --prune fisher --force 1=a --min-leaf 4 --like cart"]
)
def test_derived_command_arguments_match_its_argv(bridge_client, flags):
    from bridge.commands import Command

    command = Command.parse_argv(["iris", *flags.split()])
    command = command.remove_options("cv", "repeats", "prune", "like")
    command = command.add_options(holdout=0.3, min_leaf=2.0, max_depth=3, prune="none")
    for splits in {}, {1: "a<=2", 2: "leaf"}:
        derived = command.force_splits(splits)
        assert derived.arguments == Command.parse_argv(derived.argv).arguments
