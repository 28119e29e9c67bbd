"""Conditions that stop tree growth, and the notes that report them."""

import re

import pytest
from support import read_text

import minitree


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
def test_max_depth_limits_every_criterion(cli, criterion):
    report = cli("iris", "--criterion", criterion, "--max-depth", 1, "--format", "json").json
    assert report["size"]["depth"] == 1


@pytest.mark.parametrize("criterion", minitree.CRITERIA)
def test_identical_rows_and_xor_give_one_leaf_with_a_stop_reason(criterion):
    identical = minitree.fit(read_text("x,y\n" + "a,p\na,q\n" * 5), criterion)
    xor = minitree.fit(
        read_text("u,v,k,y\n" + "0,0,c,p\n0,1,c,q\n1,0,c,q\n1,1,c,p\n" * 5), criterion
    )
    assert identical.size.nodes == xor.size.nodes == 1
    assert "identical" in identical.notes[-1]
    assert re.search("needs more than 0|no candidate|C4.5 charges", xor.notes[-1])


@pytest.mark.parametrize(
    "argv, rule, option",
    [
        (["--criterion", "anova2"], "α = 0.8", "--alpha"),
        (["--min-leaf", 8], "two branches of at least 8", "--min-leaf"),
        (["--max-depth", 0], "limit of 0", "--max-depth"),
        (["--confidence", 0.0001], "pruning removed", "--prune none"),
    ],
)
def test_root_only_tree_reports_its_stop_reason(cli, argv, rule, option):
    [line] = [line for line in cli("play-tennis", *argv).out.splitlines() if "only a root" in line]
    assert rule in line
    assert option in line
