"""Methods and pruners that the command line loads from a plugin file."""

import pytest

PLUGIN_SOURCE = """import minitree
def drop(table):
    return (sum(map(max, table.counts)) - max(table.class_sizes)) / table.n
def stump(root, context):
    for child in root.children.values():
        child.make_leaf()
OWN = minitree.method("c45", name="own", criterion=drop, prune=stump)
BUILT = minitree.method("cart", name="built", max_depth=1)
BROKEN = minitree.method("c45", criterion=lambda table: 1 / 0)
"""


@pytest.fixture(autouse=True)
def plugin_file(write):
    write(PLUGIN_SOURCE, "mine.py")


def test_criterion_option_accepts_a_method(cli):
    method_output = cli("iris", "--criterion", "mine.py:OWN").out
    component_result = cli(
        "iris", "--criterion", "mine.py:drop", "--like", "c45", "--prune", "mine.py:stump"
    )
    assert "Method own" in method_output
    assert "stump pruning" in method_output
    assert method_output.partition("all rows")[1:] == component_result.out.partition("all rows")[1:]
    assert "depth at most 1" in cli("iris", "--criterion", "mine.py:BUILT").out
    assert "line 9: ZeroDivisionError" in cli("iris", "--criterion", "mine.py:BROKEN").error
    assert "--criterion" in cli("iris", "--prune", "mine.py:BUILT").error


def test_compare_reports_pruners_as_reusable_options(cli):
    entries = "--entry", "c45 --prune mine.py:stump --name cut", "--criteria", "mine.py:OWN,id3"
    out = cli("compare", "iris", *entries, "--cv", 2, "--jobs", 2).out
    assert "--prune mine.py:stump." in out
    assert "--prune mine.py:OWN." in out
    assert cli("iris", "--prune", "mine.py:OWN").status == 0
    shared_pruner_result = cli(
        "compare", "iris", "--criteria", "id3,c45", "--prune", "mine.py:stump", "--cv", 2
    )
    assert "--prune mine.py:stump" in shared_pruner_result.out
