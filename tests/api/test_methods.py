"""`Method` objects, custom criteria and custom pruners."""

import functools
import pickle
import shutil

import pytest
from support import ROOT, get_tree_structure, make_random_dataset

import minitree
from minitree import MinitreeError
from minitree.criteria import c45, gini

DATA = make_random_dataset(3, rows=300, missing=0.05)


def test_copy_of_c45_with_like_option_matches_c45(cli, tmp_path):
    shutil.copy(ROOT / "minitree/criteria/c45.py", tmp_path / "mine.py")
    built_in, with_like, without_like = (
        cli("iris", *argv, "--format", "json").json
        for argv in ([], ["--criterion", "mine.py", "--like", "c45"], ["--criterion", "mine.py"])
    )
    assert with_like["nodes"] == built_in["nodes"] != without_like["nodes"]
    assert with_like["criterion"] == "mine"
    assert without_like["settings"]["title"] == "your own criterion mine"


def test_score_function_inherits_selection_and_pruning():
    custom_method = minitree.method("c45", criterion=c45.score)
    assert get_tree_structure(minitree.fit(DATA, custom_method)) == get_tree_structure(
        minitree.fit(DATA, "c45")
    )


def test_c45_threshold_splitter_can_be_replaced(shared):
    data = minitree.read(shared / "data/uci/diabetes.arff")
    assert minitree.fit(data).size.nodes == 39
    assert minitree.fit(data, thresholds="midpoint").size.nodes != 39


@pytest.mark.parametrize("jobs", [1, 2])
def test_compare_uses_method_names(jobs):
    unpruned_method = minitree.method("c45", name="loose", prune="none")
    gini_method = minitree.method("c45", name="c45-gini", criterion=gini)
    entries = minitree.compare(
        DATA, ["c45", unpruned_method, gini_method], folds=3, jobs=jobs
    ).entries
    assert list(entries) == ["c45", "loose", "c45-gini"]
    assert get_tree_structure(entries["loose"].tree) == get_tree_structure(
        minitree.fit(DATA, prune="none")
    )
    assert pickle.loads(pickle.dumps(unpruned_method)) == unpruned_method


def test_method_rejects_non_method_options():
    with pytest.raises(MinitreeError, match="bins is no part of a method"):
        minitree.method("c45", bins={"x0": 2})


def prune_small_nodes(root, context):
    for node in minitree.bottom_up(root):
        if node.split and node.size < 50:
            node.make_leaf("it has under 50 rows")


class SmallNodePruner:
    def prune(self, root, context):
        prune_small_nodes(root, context)


@pytest.mark.parametrize("pruner", [prune_small_nodes, SmallNodePruner, SmallNodePruner()])
def test_custom_pruner_as_function_class_or_instance(pruner, tmp_path):
    minitree.fit(DATA, "id3", prune=pruner).save(tmp_path / "tree.json")
    nodes = minitree.load(tmp_path / "tree.json").nodes.values()
    assert min(node.size for node in nodes if not node.is_leaf) >= 50
    assert "it has under 50 rows" in {node.reason for node in nodes}


def test_pruner_can_grow_a_tree_on_a_fold():
    sizes = []
    minitree.fit(
        DATA, "id3", prune=lambda _, context: sizes.append(context.grow(context.folds(10)[0]).size)
    )
    assert sizes == [30]


def test_pruner_is_loaded_from_a_file(cli, write):
    write("def stump(root, context):\n    for child in root.children.values():\n        child.make_leaf()\n\ndef broken(root, context):\n    1 / 0\n\ndef asks(root, context):\n    return True\n", "cut.py")  # fmt: skip
    out = cli("iris", "--prune", "cut.py:stump").out
    assert "stump pruning" in out
    assert "Size: 3 nodes" in out
    assert "cut.py, line 6: ZeroDivisionError" in cli("iris", "--prune", "cut.py:broken").error
    assert "in place" in cli("iris", "--prune", "cut.py:asks").error
    assert "overwrite" in cli("iris", "--prune", "cut.py:stump", "--output", "cut.py").error


class RarestClassCriterion:
    """A criterion that isolates the class that is rarest at the root."""

    def __init__(self, power=2):
        self.parameters = {"power": power}

    def start(self, counts):
        self.rarest_class = min(counts, key=counts.get)

    def score(self, table):
        if self.rarest_class not in table.classes:
            return 0
        j = table.classes.index(self.rarest_class)
        return (
            max(branch_counts[j] / sum(branch_counts) for branch_counts in table.counts)
            ** self.parameters["power"]
        )


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_criterion_receives_root_counts_and_table_classes(engine, tmp_path):
    columns = {"a": list("xxxxyyyyy"), "b": list("uuuuuuuvv"), "y": list("ppppqqqrr")}
    tree = minitree.fit(minitree.from_columns(columns), RarestClassCriterion(3), engine=engine)
    assert [node.condition for node in tree.nodes.values()] == ["all rows", "b = u", "b = v"]
    tree.save(tmp_path / "tree.json")
    assert "power = 3" in minitree.load(tmp_path / "tree.json").export("text")


def test_start_may_return_a_criterion_and_partial_keywords_are_recorded(cli, write):
    write("def score(table):\n    return 0\n\ndef start(counts):\n    return lambda table: counts['maybe']\n", "own.py")  # fmt: skip
    assert "own.py, line 5: KeyError" in cli("play-tennis", "--criterion", "own.py").error
    scaled = functools.partial(lambda table, k: k * gini.score(table), k=2)
    assert minitree.fit(DATA, scaled).settings["parameters"] == {"k": 2}
