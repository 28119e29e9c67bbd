"""Labeled corpora of typed answers: a verdict must match its label or request a review."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

# Li Hang's loan table, reduced to three attributes, and his ten-point regression example.
LOANS = (
    "有房,有工作,信贷,批准\n"
    + "否,否,一般,否\n否,否,好,否\n是,否,好,是\n" * 3
    + "否,是,好,是\n否,是,一般,是\n是,是,一般,是\n是,否,一般,是\n"
)
STEPS = "x,y\n" + "".join(
    f"{x},{y}\n" for x, y in enumerate([4.5, 4.75, 4.91, 5.34, 5.8, 7.05, 7.9, 8.23, 8.7, 9], 1)
)


def get_verdict(cli, table, answer_path, options):
    """Return the verdict on `answer_path`, and assert that the exit status agrees with it."""
    result = cli("check", table, answer_path, *options.split(), "--format", "json")
    verdict = json.loads(result.out)["verdict"] if result.out else "look"
    assert result.status == ["right", "wrong", "look"].index(verdict)
    return verdict


def assert_verdicts_match(outcomes, min_recall):
    """Assert that no verdict is false, and that `min_recall` of the right answers are accepted.

    Each of `outcomes` is a tuple of an answer's name, expected verdict and actual verdict.
    """
    false_verdicts = [
        (name, expected, actual)
        for name, expected, actual in outcomes
        if actual not in (expected, "look")
    ]
    assert false_verdicts == []
    counts = Counter((expected, actual) for _, expected, actual in outcomes)
    print(counts, [name for name, _, actual in outcomes if actual == "look"])
    right_count = sum(expected == "right" for _, expected, _ in outcomes)
    assert counts["right", "right"] >= min_recall * right_count


def test_bundled_corpus_gets_no_false_verdict(cli, write):
    tables = {"loans": write(LOANS, "loans.csv"), "steps": write(STEPS, "steps.csv")}
    corpus = Path(__file__).with_name("answers.txt").read_text("utf-8")
    entries = re.split(r"(?m)^==== ", corpus)[1:]
    outcomes = []
    for entry_number, entry in enumerate(entries, 1):
        heading, text = entry.split("\n", 1)
        expected, table, options = heading.split(" | ")
        actual = get_verdict(cli, tables.get(table, table), write(text, "a.txt"), options)
        outcomes.append((entry_number, expected, actual))
    assert_verdicts_match(outcomes, min_recall=0.6)


def test_external_corpus_gets_no_false_verdict(cli, shared):
    directory = shared / "answers"
    outcomes = []
    with open(directory / "index.tsv", encoding="utf-8") as file:
        for name, table, options, expected in list(csv.reader(file, delimiter="\t"))[1:]:
            table = directory / table if table.endswith(".csv") else table
            outcomes.append((name, expected, get_verdict(cli, table, directory / name, options)))
    assert_verdicts_match(outcomes, min_recall=34 / 40)
