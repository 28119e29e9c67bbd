"""In a Jupyter kernel, each result displays as HTML, and text results remain strings."""

import pickle

import pytest
from jupyter_client.manager import run_kernel
from support import make_special_character_dataset

import minitree

SETUP = """
import minitree
data = minitree.read("play-tennis")
tree = minitree.fit(data, "id3", trace=True)
forest = minitree.fit(data, ensemble="forest", trees=3, trace=True)
[exercise] = minitree.exercises("id3", seed=1, language="zh")
"""
EXPECTED_HTML = {
    "data": "<td class=words>overcast",
    "tree.explain()": "<h2>Node 1: the root</h2>",
    "tree.explain('latex', language='zh')": "<h2>结点 1：根结点</h2>",
    "tree.export('rules')": "<pre>IF outlook",
    "tree.export('html')": "<iframe",
    "forest": "<h2>The ensemble</h2>",
    "forest.explain()": "<h2>Round 1</h2>",
    "minitree.errors_by_round(forest, data)": "<th>out-of-bag",
    "minitree.evaluate(tree, data)": "precision",
    "minitree.cross_validate(data, 'id3', folds=3)": "precision",
    "minitree.cross_validate(minitree.read('iris', 'petal_width'), regression=True, folds=2)": "RMSE",
    "minitree.compare(data, ['id3', 'gini'], folds=3)": "<table>",
    "minitree.compare([data, minitree.read('iris')], ['id3', 'gini'], folds=3)": "<table>",
    "exercise": "<h1>决策树：习题 1</h1>",
    "exercise.sheet()": "<table>",
    "exercise.key()": "参考答案",
    "exercise.form": "<pre># ",
    "minitree.check(data, str(tree), 'id3')": "Score: 100 of 100.",
}


@pytest.mark.slow
def test_every_result_has_an_html_representation(tmp_path):
    def execute_cell(code):
        messages = []
        reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=60)
        assert reply["content"]["status"] == "ok", reply["content"]
        assert "error" not in [message["msg_type"] for message in messages]
        return next(
            (message["content"]["data"] for message in messages if "data" in message["content"]), {}
        )

    with run_kernel(cwd=str(tmp_path)) as kernel:
        execute_cell(SETUP)
        for code, expected in EXPECTED_HTML.items():
            assert expected in execute_cell(code).get("text/html", ""), code
        assert "\\n" not in execute_cell("tree.explain()")["text/plain"]
        assert (
            "image/svg+xml"
            in execute_cell("tree").keys() & execute_cell("tree.export('svg')").keys()
        )


def test_explanation_is_a_string_with_escaped_html():
    text = minitree.fit(make_special_character_dataset(), "id3", trace=True).explain()
    assert isinstance(text, str)
    assert type(pickle.loads(pickle.dumps(text))) is str
    assert "<table>" in text._repr_html_()
    assert "<script" not in text._repr_html_()
