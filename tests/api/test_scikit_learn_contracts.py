"""What scikit-learn's meta-estimators assume: `random_state`, feature names and cloning."""

import copy
import pickle
import warnings
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
from support import get_tree_structure

import minitree
from minitree import MinitreeError, TreeClassifier, TreeRegressor
from minitree.criteria import gini, id3

FRAME, Y = load_wine(return_X_y=True, as_frame=True)
X = FRAME.to_numpy()


def fit_tree_structure(**parameters):
    return get_tree_structure(TreeClassifier("gini", max_features=2, **parameters).fit(X, Y).tree_)


@pytest.mark.parametrize("seed", [None, 3])
@pytest.mark.parametrize(
    "bagging_type, member_type",
    [(BaggingClassifier, TreeClassifier), (BaggingRegressor, TreeRegressor)],
)
def test_bagged_clones_draw_different_columns(bagging_type, member_type, seed):
    member = member_type(max_features=2, max_depth=1, prune="none", seed=seed)
    bagging = bagging_type(member, n_estimators=10, bootstrap=False, random_state=0)

    def fit_root_columns():
        return [fitted.tree_.root.split.column for fitted in bagging.fit(X, Y).estimators_]

    root_columns = fit_root_columns()
    assert len(set(root_columns)) > 2
    assert fit_root_columns() == root_columns


def test_an_integer_random_state_is_the_seed():
    assert (
        fit_tree_structure(random_state=np.int64(0))
        == fit_tree_structure(seed=0)
        != fit_tree_structure()
    )
    assert (
        fit_tree_structure(random_state=5, seed=6)
        == fit_tree_structure(seed=5)
        != fit_tree_structure(seed=6)
    )
    assert fit_tree_structure() == fit_tree_structure(seed=1)


def test_a_random_state_instance_advances_with_each_fit():
    random_state = np.random.RandomState(0)
    first_structure = fit_tree_structure(random_state=random_state)
    assert fit_tree_structure(random_state=random_state) != first_structure
    assert fit_tree_structure(random_state=np.random.RandomState(0)) == first_structure


@pytest.mark.parametrize("random_state", ["7", 0.5])
def test_an_invalid_random_state_is_rejected(random_state):
    with pytest.raises(MinitreeError, match=r"random_state must be .* got"):
        fit_tree_structure(random_state=random_state)


@pytest.mark.parametrize("estimator_type", [TreeClassifier, TreeRegressor])
@pytest.mark.parametrize("training_input", [FRAME, X, pd.DataFrame(X)])
@pytest.mark.parametrize("test_input", [FRAME, X, pd.DataFrame(X)])
def test_feature_name_warnings_match_scikit_learn(estimator_type, training_input, test_input):
    def record_warnings(estimator):
        estimator.fit(training_input, Y)
        with warnings.catch_warnings(record=True, action="always") as caught:
            estimator.predict(test_input)
        name = type(estimator).__name__
        return [(warning.category, str(warning.message).replace(name, "")) for warning in caught]

    expected = record_warnings(DecisionTreeClassifier())
    assert record_warnings(estimator_type(max_depth=1)) == expected


@pytest.mark.parametrize("job_count", [1, 2])
def test_modules_as_criteria_in_a_parameter_grid(job_count):
    grid = {"criterion": [gini, id3]}
    search = GridSearchCV(TreeClassifier(), grid, cv=2, n_jobs=job_count, error_score="raise")
    assert search.fit(X, Y).best_estimator_.criterion in (gini, id3)
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


def test_a_module_as_the_criterion_of_a_searched_estimator():
    search = GridSearchCV(TreeClassifier(gini), {"max_depth": [1, 3]}, cv=2, error_score="raise")
    assert search.fit(X, Y).best_estimator_.criterion is gini


def test_unimportable_module_is_not_replaced_by_a_module_of_the_same_name():
    with pytest.raises(TypeError, match="cannot pickle module 'copy'"):
        copy.deepcopy(ModuleType("copy"))


class ScaledGini(NamedTuple):
    factor: float

    def score(self, table):
        return self.factor * gini.score(table)


class RootPruner(NamedTuple):
    name: str

    def prune(self, root, context):
        root.make_leaf()


def test_a_named_tuple_as_criterion():
    expected = get_tree_structure(TreeClassifier(gini.score).fit(X, Y).tree_)
    assert get_tree_structure(clone(TreeClassifier(ScaledGini(2))).fit(X, Y).tree_) == expected


def test_a_named_tuple_as_pruner():
    assert minitree.fit(minitree.read("iris"), prune=RootPruner("root")).size.leaves == 1


def test_a_frame_with_a_score_column_is_not_a_criterion():
    with pytest.raises(MinitreeError, match="fit takes one table"):
        minitree.fit(minitree.read("iris"), pd.DataFrame({"score": [1, 2]}))
