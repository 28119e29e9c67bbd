"""Trees that are deeper than Python's recursion limit."""

import copy
import pickle

import pytest
from support import get_tree_structure, make_slow_param, read_text

import minitree
from minitree.render.formats import FORMATS


@pytest.mark.parametrize("rows", [1200, make_slow_param(3000)])
def test_tree_depth_may_exceed_the_recursion_limit(tmp_path, rows):
    data = read_text("x,y\n" + "".join(f"{2 * i},{'ab'[i % 2]}\n" for i in range(rows)))
    tree = minitree.fit(data, "id3", trace=True)
    assert tree.size.depth == rows - 1
    assert minitree.evaluate(tree, data).accuracy == 1
    tree.save(tmp_path / "deep.json")
    for restored in (
        minitree.load(tmp_path / "deep.json"),
        pickle.loads(pickle.dumps(tree)),
        copy.deepcopy(tree),
    ):
        assert get_tree_structure(restored) == get_tree_structure(tree)
    with pytest.raises(minitree.MinitreeError, match="Mermaid draws at most"):
        tree.export("mermaid")
    for output_format in sorted(set(FORMATS) - {"mermaid"}):
        assert 10_000 < len(tree.export(output_format)) < 20_000_000
    module = {}
    exec(tree.export("python"), module)
    assert module["predict"]({"x": 2 * rows - 2}) == "b"
    for prune in "pessimistic", "fisher":
        assert minitree.fit(data.take(range(1200)), "id3", prune=prune).size.depth == 1
