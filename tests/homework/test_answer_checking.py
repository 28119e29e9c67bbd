"""Checking a typed tree: the verdict, the score, and the node that the feedback names."""

import json
import os
import random
import subprocess

import pytest
from support import (
    make_random_columns,
    make_random_dataset,
    read_sample_text,
    read_text,
    require_executable,
)

import minitree

TENNIS = minitree.read("play-tennis")
NUMERIC_TENNIS = minitree.read("play-tennis-numeric")
ASCII_SPELLINGS = str.maketrans(
    {
        "├": "|",
        "└": "`",
        "─": "-",
        "│": "|",
        "≤": "<=",
        "≠": "!=",
        "→": "->",
        "−": "-",
        "…": "...",
        "∈": "in",
    }
)
KEY = """outlook = overcast: yes
outlook = sunny
  humidity = high: no
  humidity = normal: yes
outlook = rain
  wind = strong: no
  wind = weak: yes
"""


def format_numeric_key(low_condition, high_condition):
    """Return `KEY` with `low_condition` and `high_condition` as the humidity branches."""
    return KEY.replace("= normal", low_condition).replace("= high", high_condition)


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        KEY.upper(),
        KEY.replace("humidity = normal", "else").replace("wind = weak", "Otherwise,"),
        KEY.replace("outlook = rain", "else:").replace("humidity = normal", "否则"),
        "".join(f"{n}. {line}" for n, line in enumerate(KEY.splitlines(True), 7)),
        KEY.replace("outlook", "1) outlook").replace("  wind", "1.2 wind").replace("  h", " (a) h"),
        KEY.replace("  wind = s", "  # next comes the wind\n  Gain(wind) = 0.971\n  wind = s"),
        f"Exercise: 1\nOutlook: 0.247\nOutlook has the highest gain.\n{KEY}It took an hour.",
        KEY.replace(" = ", " ").replace(":", ""),
        f"We first tried temperature.\n{KEY}",
        KEY.replace("  ", "\t").replace(": ", " -> ").replace("\n", "\r\n"),
        KEY.replace("  ", "").replace(" ", ""),
        KEY.replace("  ", "\u3000").replace(": ", "：").replace(" = ", "＝").replace("\n", "。\n"),
        KEY.replace("  wind = weak", "     wind == 'Weak'").replace(": ", " => play = "),
        KEY.replace("= weak", "!= strong").replace("= high", "in {high}"),
        KEY.replace("outlook", "- outlook").replace("  ", "  * "),
        KEY.replace(": ", "\n      class: "),
        f"\ufeffName: A. Student\nGain(outlook) = 0.247\n\n```\n{KEY}```\nThat is all.",
        "Outlook?\n sunny: humidity\n  high: no\n  normal: yes\n overcast -> yes\n"
        " rain\n  wind\n   = weak: yes\n   = strong: no",
    ],
)
def test_formatting_variants_are_accepted(text):
    result = minitree.check(TENNIS, text, "id3")
    assert (result.right, result.scores) == (True, {"accuracy": 1})


@pytest.mark.parametrize(
    ("low_condition", "high_condition", "expected_kind"),
    [
        ("<= 70", "> 70", None),
        ("≤77.5", ">77.5", None),
        ("< 85", ">= 85", None),
        ("＜＝ 77,5", "≥ 78", None),
        ("<= 70", ">= 71", None),
        ("< 77.5", "> 77.5", None),
        ("= 70", "!= 70", None),
        ("<= 77.5", ">= 80", "branches"),
        ("< 77", "> 77", "branches"),
        ("<= 84", "> 71", "branches"),
        ("<= 77", ">= 77", "branches"),
        ("<= 70: yes\n  humidity > 200", "> 70", "branches"),
        ("< 70", ">= 70", "split"),
        ("<= 85", "> 85", "split"),
        ("< 70", "> 70", "branches"),
        ("<= 70", ">= 70", "branches"),
    ],
)
def test_threshold_is_accepted_only_if_it_gives_the_same_partition(
    low_condition, high_condition, expected_kind
):
    fault = minitree.check(
        NUMERIC_TENNIS, format_numeric_key(low_condition, high_condition), "id3"
    ).fault
    if expected_kind is None:
        assert fault is None
    else:
        assert (fault.kind, fault.node) == (expected_kind, 2)


@pytest.mark.parametrize(
    ("text", "node_id", "expected_kind", "expected_text", "correct_count"),
    [
        ("wind = weak: yes\nwind = strong: no", 1, "split", "wind (Gain 0.0481)", 9),
        (KEY.replace("overcast: yes", "overcast: no"), 5, "class", "should say yes", 10),
        (KEY.replace("outlook = overcast: yes\n", ""), 1, "branches", "overcast have no", 10),
        (KEY[: KEY.index("\n  wind")] + ": yes", 6, "stops-early", "splits on wind", 12),
        (KEY.replace("t: yes", "t\n wind=weak:yes\n wind=strong:yes"), 5, "goes-on", "one cl", 14),
        ("yes", 1, "stops-early", "outlook", 9),
    ],
)
def test_feedback_names_and_explains_the_first_wrong_node(
    text, node_id, expected_kind, expected_text, correct_count
):
    result = minitree.check(TENNIS, text, "id3")
    assert (result.fault.node, result.fault.kind) == (node_id, expected_kind)
    assert expected_text in result.fault.message
    assert f"Node {node_id}" in str(result)
    assert result.scores["accuracy"] == correct_count / 14


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 0),
        (read_sample_text("play-tennis"), 2),
        (KEY.replace("= high", "= hihg"), 3),
        (KEY.replace("humidity = high", "humdity = high"), 3),
        (KEY.replace("strong: no", "strong: maybe"), 6),
        (KEY.replace("overcast: yes", "overcast"), 1),
        (KEY.replace("weak: yes", "weak"), 7),
        (KEY.replace("humidity = normal", "wind = weak"), 4),
        (KEY.replace("= high", "> 70"), 3),
        (KEY.replace("wind = weak: yes", "calm so play"), 7),
        (KEY.replace("humidity = normal: yes", "and so on"), 4),
        (KEY.replace("outlook = sunny", "if the sun shines"), 2),
        (KEY.replace("outlook = overcast: yes", "cloudy: yes"), 1),
        (KEY.replace("outlook = overcast: yes", "ovrcast: ye"), 1),
        (KEY.replace("outlook = overcast: yes", "# outlook = overcast: yes"), 1),
        (KEY.replace("overcast: yes", "overcast: yes?"), 1),
        (KEY.replace("overcast: yes", "overcast: ~~yes~~"), 1),
        (KEY.replace("overcast: yes", "overcast: yes/no"), 1),
        (KEY.replace("outlook = overcast", "unless outlook = overcast"), 1),
        (KEY.replace("outlook = overcast", "no: outlook = overcast"), 1),
        (KEY.replace("wind = weak", "!(wind = weak)"), 7),
        (KEY.replace("wind = weak", "season = winter and wind = weak"), 7),
        (KEY.replace("wind = strong", "wind =/= strong"), 6),
        (KEY.replace("weak: yes", "weak: yes (3 rows, so no)"), 7),
        (KEY + "Gain(temperature) = 0.99 so wind = weak: no", 8),
        (KEY + "wind leaves go round, gain 0.97", 8),
        (KEY + "# final answer: wind = weak: no", 8),
        (KEY + "no", 8),
        (KEY + "outlook = overcast: no", 8),
        (KEY + "Sorry, the first line is the other way round.", 8),
        (KEY + "# Correction: the first leaf is no", 8),
        (minitree.fit(TENNIS, "id3").export("text") + "Actually overcast is no", None),
        ("play: yes\n" + KEY, 2),
        ("wind\n" + KEY, 2),
        (KEY.replace("humidity = normal", "else").replace("  ", ""), 4),
        (KEY.replace("outlook = sunny", "else"), 5),
        ("else: yes", 1),
        ("if outlook = sunny and humidity = high then no", 1),
        (minitree.fit(TENNIS, "id3").export("text", levels=1), None),
    ],
)
def test_partially_parsed_answer_needs_review(text, line):
    result = minitree.check(TENNIS, text, "id3")
    assert (result.verdict, result.right) == ("look", None)
    assert str(result).startswith("Needs a look")
    assert line is None or line in [issue.line for issue in result.doubts]


def test_amended_answer_shows_parsed_lines_and_a_provisional_score():
    result = minitree.check(
        TENNIS, KEY.replace("cast: yes", "cast: no") + "outlook=overcast: yes", "id3"
    )
    assert (result.verdict, result.score, result.read[-1]) == (
        "look",
        100,
        "outlook = overcast: yes",
    )
    assert "line 1 again" in result.reason
    assert "It was read as" in str(result)


@pytest.mark.parametrize(
    ("text", "kinds", "earned", "possible"),
    [
        (KEY.replace("overcast: yes", "overcast: no"), ["class"], 13, 14),
        (KEY.replace(": no", ": yes"), ["class", "class"], 12, 14),
        (KEY[: KEY.index("\n  wind")] + ": yes", ["stops-early"], 9, 14),
        (KEY.replace("outlook = overcast: yes\n", ""), ["branches"], 10, 14),
        (KEY.replace("t: yes", "t\n wind=weak:yes\n wind=strong:yes"), ["goes-on"], 13, 17),
    ],
)
def test_partial_credit_weights_a_split_as_three_leaves(text, kinds, earned, possible):
    result = minitree.check(TENNIS, text, "id3")
    assert [fault.kind for fault in result.faults] == kinds
    assert result.score == round(100 * earned / possible)


def test_subtree_below_a_wrong_split_is_graded_independently():
    tree = minitree.fit(TENNIS, "id3", force={1: "humidity"})
    result = minitree.check(TENNIS, str(tree), "id3")
    split_count = len(list(tree.iter_splits()))
    possible = 3 * split_count + len(tree.nodes) - split_count
    assert (len(result.faults), result.score) == (1, round(100 - 300 / possible))
    wrong_leaf_result = minitree.check(TENNIS, str(tree).replace("→ no", "→ yes", 1), "id3")
    assert [fault.kind for fault in wrong_leaf_result.faults] == ["split", "class"]
    assert wrong_leaf_result.score < result.score


def test_leaves_of_one_class_may_be_merged():
    data = read_text("a,b,y\n" + "p,u,yes\nq,u,yes\n" * 3 + "r,u,no\nr,v,no\n" * 2 + "r,u,yes\n")
    assert minitree.fit(data, "id3").size.depth == 2
    assert minitree.check(data, "a = p or q: yes\na = r: no", "id3").right
    assert minitree.check(data, "a = p: yes\na = q or r: no", "id3").verdict == "wrong"


def test_feedback_quotes_the_submitted_threshold():
    assert (
        "humidity > 87 ("
        in minitree.check(NUMERIC_TENNIS, format_numeric_key("<= 87", "> 87"), "id3").reason
    )


def test_row_counts_are_not_parsed_as_digit_categories():
    columns = {name: random.Random(name).choices("012", k=40) for name in "aby"}
    data = minitree.from_columns(columns, categorical=["a", "b", "y"])
    assert minitree.check(data, str(minitree.fit(data, "id3")), "id3").right


def test_check_requires_a_criterion(cli, write):
    assert "--criterion" in cli("check", "play-tennis", write(KEY, "a.txt")).error


def test_empty_branches_are_optional_and_either_tied_class_is_accepted():
    data = read_text("a,b,y\n" + "p,u,yes\n" * 3 + "p,v,no\np,v,yes\n" + "q,w,no\nq,u,no\n" * 3)
    format_answer = "a = q: no\na = p\n b = u: yes\n b = v: {}\n{}".format
    for tied_class in "yes", "no":
        for empty_branch in "", " b = w: yes", " b = w: null":
            assert minitree.check(data, format_answer(tied_class, empty_branch), "id3").right
    assert minitree.check(data, format_answer("yes", " b = w: no"), "id3").fault.kind == "class"


def test_values_may_contain_operators_and_delimiters():
    values = ["<=30", "31...40", "a: b", "x -> y", "c, d", "-1", "1", "big (2)", "C", "c"]
    data = minitree.from_columns({"a = b": values * 5, "y": [">50K", "<=50K: x"] * 25})
    for splits in "multiway", "subset":
        text = str(minitree.fit(data, "id3", splits=splits))
        assert minitree.check(data, text, "id3", splits=splits).right


@pytest.mark.parametrize("splits", ["multiway", "subset", "one-vs-rest"])
def test_values_may_look_like_lists_of_other_values(splits):
    values = [
        "a",
        "b",
        "a, b",
        "a,b",
        "{a}",
        '"a"',
        'a", "b',
        "a or b",
        "a; b",
        "else",
        "# a",
        "1. a",
    ]
    for seed in range(40):
        rng = random.Random(seed)
        columns = {name: rng.choices(values, k=30) for name in ("#g", "1. h")}
        data = minitree.from_columns(columns | {"y": rng.choices("pq", k=30)})
        text = str(minitree.fit(data, "id3", splits=splits))
        assert minitree.check(data, text, "id3", splits=splits).right, seed


def test_quotes_keep_a_comma_within_a_value():
    data = read_text("g,y\n" + '"a, b",p\nc,p\na,q\nb,q\n' * 2)
    format_answer = "g in {{{}}}: p\ng in {{{}}}: q".format
    assert minitree.check(data, format_answer('"a, b", c', "a, b"), "cart", prune="none").right
    assert not minitree.check(data, format_answer("a, b, c", '"a, b"'), "cart", prune="none").right


def test_category_sets_must_not_overlap_on_a_reachable_value():
    data = read_text("a,b,y\n" + "p,u,yes\n" * 3 + "p,v,no\n" + "q,w,no\nq,u,no\n" * 3)
    format_answer = "a = q: no\na = p\n b in {{u, w}}: yes\n b in {{{}}}: no".format
    assert minitree.check(data, format_answer("v"), "cart", prune="none").right
    fault = minitree.check(data, format_answer("v, w"), "cart", prune="none").fault
    assert "b = w would have more than one branch" in fault.message


def test_else_takes_missing_values_only_where_they_have_a_branch():
    data = read_text("a,y\n" + "p,yes\nq,no\n" * 3 + "?,no\n")
    assert minitree.check(data, "a = p: yes\nelse: no", "id3").right
    assert minitree.check(data, "a = p: yes\na = q: no\nelse: no", "id3", missing="value").right


def test_feedback_identifies_a_correct_but_unpruned_tree():
    unpruned_answer = str(minitree.fit(TENNIS, "cart", prune="none"))
    result = minitree.check(TENNIS, unpruned_answer, "cart")
    assert not result.right
    assert "before pruning" in result.notes[0]
    assert "before pruning" not in str(minitree.check(TENNIS, KEY, "cart"))


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
def test_exported_reports_are_accepted(criterion):
    for seed, options in enumerate([{}, {"missing": "value"}, {"splits": "subset"}]):
        data = make_random_dataset(seed, rows=40, missing=0.1)
        tree = minitree.fit(data, criterion, trace=True, **options)
        report = tree.explain() + tree.export("text")
        for text in report, report.translate(ASCII_SPELLINGS), tree.export("markdown"):
            assert minitree.check(data, text, criterion, **options).right


@pytest.mark.parametrize("criterion", ["id3", "gini", "c45", "contribution", "error"])
def test_alternative_tie_breaking_is_accepted(criterion):
    """Ties go to the first column, so shuffling the columns gives another correct tree."""
    differing_tree_count = 0
    for seed in range(60):
        columns = make_random_columns(seed, rows=16, numeric=1, categorical=8, classes=2)
        data = minitree.from_columns(columns)
        names = [*columns][:-1]
        random.Random(seed).shuffle(names)
        shuffled_data = minitree.from_columns({name: columns[name] for name in (*names, "y")})
        text = str(minitree.fit(shuffled_data, criterion))
        differing_tree_count += text != str(minitree.fit(data, criterion))
        assert minitree.check(data, text, criterion).right, seed
    assert differing_tree_count


def test_grading_follows_the_submitted_split_after_a_tie(shared):
    data = minitree.read(shared / "data/wild/watermelon-2.0.csv")
    text = """纹理＝模糊：否
纹理＝稍糊
　触感＝硬滑：否
　触感＝软粘：是
纹理＝清晰
　触感＝硬滑：是
　触感＝软粘
　　色泽＝乌黑：否
　　色泽＝青绿
　　　敲声＝浊响：是
　　　敲声＝清脆：否"""
    assert minitree.check(data, text, "id3").right
    fault = minitree.check(data, text.replace("清脆：否", "清脆：是"), "id3").fault
    assert fault.path == ("纹理 = 清晰", "触感 = 软粘", "色泽 = 青绿", "敲声 = 清脆")


def test_alternative_tie_break_that_is_pruned_is_accepted():
    """Of two tied attributes, one can give a subtree that is pruned while the other's is kept."""
    smaller_tree_count = 0
    for seed in range(150):
        columns = make_random_columns(seed, rows=24, numeric=0, categorical=4, classes=2)
        data = minitree.from_columns(columns)
        reversed_columns = dict(reversed(columns.items()))
        alternative_tree = minitree.fit(
            minitree.from_columns(reversed_columns, "y"), "id3", prune="pessimistic"
        )
        if alternative_tree.size.nodes < minitree.fit(data, "id3", prune="pessimistic").size.nodes:
            smaller_tree_count += 1
            assert minitree.check(data, str(alternative_tree), "id3", prune="pessimistic").right, (
                seed
            )
    assert smaller_tree_count


@pytest.mark.parametrize(
    ("mean", "is_correct"),
    [("1.3333", True), ("1.33", True), ("1.3", True), ("1", False), ("1.35", False)],
)
def test_leaf_mean_is_compared_at_the_typed_precision(mean, is_correct):
    data = read_text("x,y\n1,1\n2,1\n3,2\n4,5\n5,6\n6,6\n")
    result = minitree.check(
        data, f"x < 4: {mean}\nx >= 4: 5.667", regression=True, max_depth=1, prune="none"
    )
    assert result.right == is_correct
    if mean == "1.3333":
        assert result.scores == pytest.approx(
            {"rmse": 0.4714, "mae": 0.4444, "r2": 0.9548}, abs=1e-3
        )


@pytest.mark.parametrize(
    ("learner", "criterion", "name"),
    [
        ("Id3", "id3", "contact-lenses"),
        ("Id3", "id3", "tic-tac-toe"),
        ("J48", "c45", "labor"),
        ("J48", "c45", "credit-g"),
        ("J48", "c45", "soybean"),
    ],
)
def test_complete_weka_reports_are_accepted(shared, learner, criterion, name):
    require_executable("weka")
    path = shared / f"data/uci/{name}.arff"
    jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
    argv = ["java", "-cp", jar, f"weka.classifiers.trees.{learner}", "-t", path, "-no-cv"]
    report = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    assert minitree.check(minitree.read(path), report, criterion).right


def test_weka_single_leaf_report_is_accepted():
    data = read_text("a,y\n" + "p,bad\nq,bad\np,good\n" * 3 + "q,good\np,bad\n")
    report = "J48 pruned tree\n------------------\n: bad (11.0/4.0)\n\nNumber of Leaves  : \t1\n"
    assert minitree.check(data, report, "c45").right


def test_check_command_sets_exit_status_and_json_fields(cli, write):
    def run_check(text, *argv):
        return cli("check", "play-tennis", write(text, "a.txt"), "--criterion", "id3", *argv)

    assert run_check(KEY, "--format", "json").json["right"] is True
    wrong_result = run_check(KEY.replace("weak: yes", "weak: no"), "--format", "json")
    fields = json.loads(wrong_result.out)
    assert (wrong_result.status, fields["right"], fields["line"]) == (1, False, 7)
    assert fields["path"] == ["outlook = rain", "wind = weak"]
    blank_result = run_check("I could not do it.", "--format", "json")
    assert (blank_result.status, json.loads(blank_result.out)["verdict"]) == (2, "look")
    assert "--answer-encoding" in run_check(KEY.encode("utf-16")).error
    assert run_check(KEY.encode("utf-16"), "--answer-encoding", "utf-16").status == 0
    assert run_check(KEY, "--max-depth", 1).status == 1
    assert "would overwrite" in run_check(KEY, "--output", "a.txt").error


def test_undecodable_answer_error_names_the_file_and_suggests_plain_text(cli, write):
    error = cli(
        "check", "play-tennis", write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3", "CSV of the table.pdf")
    ).error
    assert "CSV of the table.pdf is not UTF-8 text" in error
    assert "save the tree as plain text" in error


def test_set_membership_may_be_spelled_in():
    text = str(minitree.fit(TENNIS, "cart", prune="none")).translate(ASCII_SPELLINGS)
    assert "outlook in {overcast}" in text
    assert minitree.check(TENNIS, text, "cart", prune="none").right


@pytest.mark.parametrize("column", "ab")
def test_feedback_at_a_tie_does_not_mention_force(column):
    data = read_text("c,a,b,y\n" + "u,p,p,yes\n" + "u,q,q,no\n" * 2 + "v,r,r,no\nw,r,r,yes\n" * 3)
    answer = (
        f"c = v: no\nc = w: yes\nc = u\n {column} = p: yes\n {column} = q: no\n {column} = r: yes"
    )
    result = minitree.check(data, answer, "id3")
    assert (result.fault.node, result.fault.kind) == (2, "class")
    assert "tie" in str(result)
    assert "--force" not in str(result)


def test_row_with_a_missing_value_is_scored_with_branch_weights():
    """The row has weight 3/4 in branch p, so its prediction is yes, or 2·3/4 + 10/4 = 4."""
    data = read_text("a,y\nq,no\n" + "p,yes\n" * 3 + "?,yes\n")
    assert minitree.check(data, "a = q: no\na = p: yes", "id3").scores == {"accuracy": 1}
    data = read_text("a,y\nq,10\n" + "p,2\n" * 3 + "?,9\n")
    scores = minitree.check(data, "a = q: 10\na = p: 2", regression=True, prune="none").scores
    assert scores["mae"] == pytest.approx((9 - 4) / 5)


def test_synonyms_are_read_as_class_labels():
    answer = KEY.replace("yes", "go").replace(": no", ": stay home")
    assert minitree.check(TENNIS, answer, "id3").verdict == "look"
    assert minitree.check(TENNIS, answer, "id3", synonyms={"go": "yes", "stay home": "no"}).right
    swapped = minitree.check(TENNIS, answer, "id3", synonyms={"go": "no", "stay home": "yes"})
    assert swapped.verdict == "wrong"


@pytest.mark.parametrize("synonyms", [{"go": "maybe"}, {"no": "yes"}, {" ": "yes"}, ["go"]])
def test_invalid_synonyms_are_rejected(synonyms):
    with pytest.raises(minitree.MinitreeError, match="synonym"):
        minitree.check(TENNIS, KEY, "id3", synonyms=synonyms)
