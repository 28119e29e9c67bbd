"""The note on test rows that are also training rows."""

import io

import pytest
from support import read_sample_text, read_text, run_minitree_process

import minitree
from minitree.io.overlap import read_test_rows

TRAINING_TEXT = "sky,wind,play\n" + "sun,1,yes\nsun,2,yes\nrain,1,no\nrain,?,no\n" * 2


def get_overlap_notes(tree, data, source):
    scores = minitree.evaluate(tree, read_test_rows(tree, data, source, {}))
    return [note.split(": ")[1].split(".")[0] for note in scores.notes if "also training" in note]


@pytest.mark.parametrize(
    "options",
    [{}, {"bins": {"petal_width": 3}}, {"ensemble": "forest", "trees": 3}],
    ids=["tree", "bins", "forest"],
)
def test_every_row_of_the_training_file_is_counted(options):
    data = minitree.read("iris")
    assert get_overlap_notes(minitree.fit(data, **options), data, "iris") == ["150 of 150"]


def test_regression_targets_are_compared_as_numbers():
    data = read_text("x,y\n" + "".join(f"{i * 3},{i}.5\n" for i in range(30)))
    source = io.StringIO("x,y\n3,1.50\n3,2.5\n")
    assert get_overlap_notes(minitree.fit(data), data, source) == ["1 of 2"]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("sky,wind,play\nsun,1.0,yes\nsun,9,yes\nsun,1,no\nrain,NA,no\n", ["2 of 4"]),
        ("Play,SKY\nyes,Sun\nno,sun\n", ["1 of 2"]),
        ("sky,wind,play\nsun,calm,yes\nsun,2,yes\nsun,2,\n", ["1 of 2"]),
        ("sky,wind,play\nsun,9,yes\nfog,1,no\n", []),
    ],
    ids=["untested column differs", "untested column absent", "invalid cell", "no overlap"],
)
def test_rows_are_compared_in_all_columns_of_a_stream(text, expected):
    data = read_text(TRAINING_TEXT)
    tree = minitree.fit(data)
    assert tree.tested_columns == [0]
    assert get_overlap_notes(tree, data, io.StringIO(text)) == expected


def test_command_reports_overlap_with_standard_input():
    result = run_minitree_process("iris", "--test", "-", input=read_sample_text("iris").encode())
    assert b"Test rows that are also training rows: 150 of 150." in result.stdout
