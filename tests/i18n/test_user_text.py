"""A user's column names, values and labels are never translated, even if the catalog has them."""

import re
from random import Random

import pytest

from minitree.i18n.context import load_catalog, use_language
from minitree.i18n.message import Message, translate_text

# `none` would be read as a missing value.
CATALOG_WORDS = sorted(
    key for key in load_catalog("zh") if re.fullmatch("[a-z]{2,10}", key) and key != "none"
)
PLACEHOLDERS = [f"Qz{letter}" for letter in "abcdefghijkl"]
COMMANDS = [
    "train.csv --criterion id3 --explain --test test.csv --importance",
    "train.csv --criterion anova2 --brief --cv 2",
    "train.csv --criterion ccp --format rules",
    "train.csv --ensemble adaboost --trees 2 --explain",
    "compare train.csv --criteria c45,id3 --cv 2",
]


def write_tables(write, words):
    """Write a training and a test file whose names, values and labels are the 12 `words`."""
    header = ",".join(words[:3])
    random = Random(1)
    rows = []
    for _ in range(24):
        first = random.randrange(3)
        second = random.randrange(2)
        label = int(first + second + random.random() > 2)
        rows.append(f"{words[3 + first]},{words[6 + second]},{words[8 + label]}")
    write("\n".join([header, *rows]), "train.csv")
    new_label_rows = [f"{words[3]},{words[6]},{label}" for label in words[10:]]
    write("\n".join([header, *rows[:5], *new_label_rows]), "test.csv")


def normalize_layout(text):
    """Remove from `text` what depends on the lengths of words, and the measured fit times."""
    return re.sub(r"(?m)[\d.]+ *$|[\s=.#-]", "", text)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("seed", range(8))
def test_catalog_words_in_the_data_are_unchanged_in_chinese(cli, write, command, seed):
    words = sorted(Random(seed).sample(CATALOG_WORDS, len(PLACEHOLDERS)))
    write_tables(write, PLACEHOLDERS)
    expected = cli(*command.split(), "--language", "zh").out
    assert re.search("[\u4e00-\u9fff]", expected)
    assert PLACEHOLDERS[8] in expected
    for placeholder, word in zip(PLACEHOLDERS, words):
        expected = expected.replace(placeholder, word)

    write_tables(write, words)
    actual = cli(*command.split(), "--language", "zh").out
    assert normalize_layout(actual) == normalize_layout(expected)


def test_message_without_a_catalog_entry_keeps_literal_braces():
    with use_language("zh"):
        assert translate_text(Message(t"a {{}} b {1} c")) == "a {} b 1 c"


def test_check_translates_the_notes_about_the_table(cli, write):
    table = write("size,class\nbig,yes\nsmall,no\n,no\nbig,yes\n")
    answer = write("size = big: yes\nsize = small: no\n", "answer.txt")
    result = cli("check", table, answer, "--criterion", "id3", "--language", "zh")
    assert "缺失值：size (1)。" in result.err
