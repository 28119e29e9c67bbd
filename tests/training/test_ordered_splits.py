"""Splits on ordered and binned attributes."""

from input_files import input_directory  # noqa: F401 (autouse fixture)
from io_support import train_and_predict

import minitree


def test_unseen_ordered_values_follow_the_threshold(cli, write):
    assert (
        train_and_predict(cli, "gap.csv", "gap-new.csv", "--criterion", "cart", "--bins", "x=10")
        == ["low"] * 3
    )
    order_options = "--ordered", "size=xs,s,m,l,xl"
    assert (
        train_and_predict(cli, "ord.csv", "ord-new.csv", "--criterion", "cart", *order_options)
        == ["small"] * 3
    )
    training = write("size,y\n" + "s,a\nl,b\n" * 4 + "l,b\n")
    input_path = write("size\nxs\nm\nxl\n", "new.csv")
    assert train_and_predict(
        cli, training, input_path, "--criterion", "gini", "--splits", "one-vs-rest", *order_options
    ) == list("aab")


def test_rules_merge_conditions_on_one_ordered_attribute():
    columns = {"x": ["a", "c", "e"] * 3, "y": ["p", "q", "r"] * 3}
    tree = minitree.fit(minitree.from_columns(columns, ordered={"x": list("abcde")}), "cart")
    premises = [line.split(" THEN")[0] for line in tree.export("rules").splitlines()[:3]]
    assert premises == ["IF x ∈ {a, b}", "IF x ∈ {c, d}", "IF x ∈ {e}"]
    assert "x ∈ {c, d} → q" in str(tree)
