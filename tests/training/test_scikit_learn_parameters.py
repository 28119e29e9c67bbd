"""Equivalents of scikit-learn's `sample_weight` and `ccp_alpha`."""

from random import Random

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeRegressor

import minitree
from minitree import MinitreeError


def test_low_weight_row_can_form_a_branch():
    # The data is Li Hang's AdaBoost example.
    X = [[x] for x in range(10)]
    Y = [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    weights = [1 / 6 if 6 <= x <= 8 else 1 / 14 for x in range(10)]
    stump = minitree.TreeClassifier("error", max_depth=1)
    assert "≤ 8.5" in str(stump.fit(X, Y, weights).tree_)
    assert AdaBoostClassifier(stump, n_estimators=3).fit(X, Y).score(X, Y) == 1
    assert stump.set_params(min_leaf=1).fit(X, Y, weights).tree_.size.leaves == 1
    assert (
        minitree.TreeRegressor(prune="none").fit([[1], [2]], [0, 5], [9, 0.1]).predict([[2]])[0]
        == 5
    )


def test_ccp_alpha_equals_cp_times_target_variance():
    rng = Random(1)
    x = [[rng.random()] for _ in range(80)]
    y = [rng.random() for _ in range(80)]
    reference = DecisionTreeRegressor(ccp_alpha=0.002).fit(x, y)
    estimator = minitree.TreeRegressor(cp=0.002 / np.var(y)).fit(x, y)
    assert estimator.predict(x) == pytest.approx(reference.predict(x))
    assert reference.get_n_leaves() > 2


def test_ccp_alpha_suggests_cp(cli):
    assert "did you mean '--cp'" in cli("iris", "--ccp-alpha", 0.1).error
    with pytest.raises(MinitreeError, match="did you mean 'cp'"):
        minitree.fit(minitree.read("iris"), ccp_alpha=0.1)
