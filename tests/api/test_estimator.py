"""`TreeClassifier` and `TreeRegressor` as scikit-learn estimators."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import ROOT, get_row_dicts, get_tree_structure

import minitree
from minitree import TreeClassifier, TreeRegressor
from minitree.training.options import OPTIONS

IRIS = pd.DataFrame(get_row_dicts(minitree.read("iris")))
X = IRIS.drop(columns="species")
Y = IRIS["species"]


@parametrize_with_checks([TreeClassifier(), TreeClassifier("id3"), TreeRegressor()])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "features", [X, X.to_numpy(), X.to_numpy().tolist(), X.to_dict("records"), X.to_dict("list")]
)
def test_every_input_type_gives_the_same_tree_as_fit(features):
    model = TreeClassifier("anova2").fit(features, Y)
    assert get_tree_structure(model.tree_) == get_tree_structure(
        minitree.fit(minitree.read("iris"), "anova2")
    )
    assert model.score(features, Y) == pytest.approx(148 / 150)


def test_pandas_extension_dtypes():
    frame = pd.DataFrame(
        {
            "text": pd.array(["a", None, "b", "b"] * 5, dtype="string"),
            "kind": pd.Categorical([1, 2, 3, None] * 5),
            "count": pd.array([1, 2, None, 4] * 5, dtype="Int64"),
            "flag": pd.array([True, False, None, True] * 5, dtype="boolean"),
        }
    )
    y = [0, 1, 0, 1] * 5
    model = TreeClassifier("id3", missing="value").fit(frame, y)
    assert [attribute.numeric for attribute in model.tree_.attributes] == [
        False,
        False,
        True,
        False,
    ]
    assert model.predict(frame[["flag", "count", "kind", "text"]]).tolist() == y
    assert model.predict(frame.iloc[:2].astype({"kind": int})).tolist() == y[:2]


def test_probabilities_follow_sorted_classes_and_importances_sum_to_one():
    model = TreeClassifier().fit(X[::-1], Y[::-1])
    assert list(model.classes_) == ["setosa", "versicolor", "virginica"]
    assert model.predict_proba(X[:1]).tolist() == [[1, 0, 0]]
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert model.feature_importances_[0] == 0


def test_argmax_agrees_with_predict_on_a_tie():
    model = TreeClassifier().fit([[0], [0]], ["z", "a"])
    assert model.predict([[0]])[0] == model.classes_[np.argmax(model.predict_proba([[0]]))] == "z"


def test_pipeline_grid_search_parallel_jobs_and_pickle():
    search = GridSearchCV(
        make_pipeline(StandardScaler(), TreeClassifier()),
        {
            "treeclassifier__criterion": ["id3", "anova2"],
            "treeclassifier__max_depth": np.array([1, 3]),
        },
    ).fit(X, Y)
    assert search.best_params_["treeclassifier__max_depth"] == 3
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()
    assert (
        cross_val_score(TreeClassifier("ccp"), X, Y, n_jobs=2, scoring="roc_auc_ovr").mean() > 0.9
    )
    assert is_classifier(clone(TreeClassifier(alpha=0.7)))


def test_classifier_works_in_scikit_learn_adaboost():
    assert (
        AdaBoostClassifier(TreeClassifier("gini", max_depth=1), n_estimators=10)
        .fit(X, Y)
        .score(X, Y)
        > 0.9
    )


def test_classifier_works_without_numpy_or_scikit_learn():
    code = "import minitree; print(minitree.TreeClassifier('id3').fit([[1], [2]], ['b', 'a']).predict_proba([[2]]))"
    assert (
        subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT, text=True)
        == "[[1.0, 0.0]]\n"
    )


def test_predict_distinguishes_a_table_from_a_row():
    tree = minitree.fit(minitree.read("iris"))
    assert tree.predict(X.iloc[0]) == "setosa"
    assert tree.predict(X.to_dict("list")) == tree.predict(X) == tree.predict(X.to_dict("records"))
    assert tree.predict([{"petal_width": 0.2}]) == ["setosa"]
    for invalid_call in (
        lambda: tree.predict({"petal_width": [1, 2], "petal_length": 3}),
        lambda: tree.predict({"petal_width": [1, 2], "petal_length": [3]}),
        lambda: tree.predict([{"petal_length": 3}]),
        lambda: tree.predict(3),
        lambda: minitree.from_rows(IRIS),
    ):
        with pytest.raises(minitree.MinitreeError):
            invalid_call()


@pytest.mark.parametrize(
    "weights", [np.ones(150) / 150, np.ones(150, "float32") / 150, np.full(150, 1 / 50)]
)
def test_uniform_small_weights_do_not_change_scores(weights):
    weighted_scores = cross_val_score(TreeClassifier(), X, Y, params={"sample_weight": weights})
    assert weighted_scores.tolist() == cross_val_score(TreeClassifier(), X, Y).tolist()


DAYS = pd.to_datetime(["2024-03-02", "2024-03-01"] * 3)


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(pd.cut([9, 1] * 3, 2)),
        pd.Series(DAYS),
        DAYS.to_numpy(),
        list(DAYS.date),
        [b"z", b"a"] * 3,
        [1, "a"] * 3,
        [1, "1"] * 3,
        ["NA", "?"] * 3,
        [True, False] * 3,
    ],
    ids=lambda y: repr(y[0]),
)
def test_predict_returns_the_original_label_objects(y):
    rows = [[0], [1]] * 3
    model = TreeClassifier().fit(rows, y)
    assert model.score(rows, y) == 1
    assert list(model.predict(rows)) == list(y)
    assert list(model.classes_[model.predict_proba(rows).argmax(axis=1)]) == list(y)


@pytest.mark.parametrize(
    "categorical", [[False, False, True], np.array([0, 0, 1], bool), [2], "x2"]
)
def test_categorical_columns_by_mask_index_or_name(categorical):
    model = TreeClassifier(categorical=categorical).fit([[1, 2, 3], [4, 5, 6]], [0, 1])
    assert [attribute.numeric for attribute in model.tree_.attributes] == [True, True, False]


@pytest.mark.parametrize("categorical", [[True], [3], [0.5]])
def test_invalid_categorical_columns_are_rejected(categorical):
    with pytest.raises(minitree.MinitreeError, match="categorical must be"):
        TreeClassifier(categorical=categorical).fit([[1, 2, 3], [4, 5, 6]], [0, 1])


def test_identifier_column_is_ignored_with_a_warning():
    frame_with_ids = X.assign(name=[f"plant {i}" for i in range(150)])[["name", *X]]
    with pytest.warns(UserWarning, match="Left out name.*keep='name'"):
        model = TreeClassifier("id3").fit(frame_with_ids, Y)
    assert get_tree_structure(model.tree_) == get_tree_structure(
        TreeClassifier("id3").fit(X, Y).tree_
    )
    assert len(model.feature_importances_) == 5
    assert model.feature_importances_[0] == 0
    with pytest.warns(UserWarning, match="valid feature names"):
        assert model.score(frame_with_ids.to_numpy(), Y) == 1
    assert TreeClassifier("id3", keep=[0]).fit(frame_with_ids, Y).tree_.size.leaves == 150


def test_unseen_categories_emit_a_warning():
    model = TreeClassifier().fit({"sex": ["male", "female"] * 3}, [0, 1] * 3)
    for predict in model.predict, model.tree_.predict:
        with pytest.warns(UserWarning, match="column 'sex' has values .* lack \\('M'\\)") as caught:
            predict({"sex": ["M", "male", None]})
        assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="column 'sex'") as caught:
        model.tree_.predict({"sex": "M"})
    assert caught[0].filename == __file__


def test_na_parameter_sets_missing_value_tokens():
    rows = [["NA"], ["EU"]] * 3
    y = [0, 1] * 3
    assert TreeClassifier().fit(rows, y).score(rows, y) == 1
    assert TreeClassifier(na="NA").fit(rows, y).tree_.attributes[0].values == ("EU",)


def test_metadata_routing():
    weights = np.where(Y == "virginica", 0, 1)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), TreeClassifier())
        assert cross_val_score(pipeline, X, Y).mean() > 0.9
        pipeline = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=False),
            TreeClassifier().set_fit_request(sample_weight=True),
        )
        routed = clone(pipeline).fit(X, Y, sample_weight=weights)
        assert set(routed.predict(X)) == {"setosa", "versicolor"}
        with pytest.raises(ValueError, match="set_score_request"):
            routed.score(X, Y, sample_weight=weights)
        routed[-1].set_score_request(sample_weight=True)
        assert routed.score(X, Y, sample_weight=weights) == 1


def test_every_option_of_fit_is_a_parameter():
    assert set(OPTIONS) - set(TreeClassifier().get_params()) == {"regression"}


def test_regressor_matches_scikit_learn():
    rng = np.random.default_rng(1)
    rows = rng.integers(0, 1000, (300, 3))
    y = rows @ [1, 2, 0] + rng.normal(0, 50, 300)
    weights = rng.integers(1, 4, 300)
    model = TreeRegressor(prune="none", max_depth=3, min_leaf=1).fit(rows, y, weights)
    reference = DecisionTreeRegressor(max_depth=3).fit(rows, y, weights)
    assert model.predict(rows) == pytest.approx(reference.predict(rows))
    assert model.feature_importances_ == pytest.approx(reference.feature_importances_)
    expected = r2_score(y, reference.predict(rows), sample_weight=weights)
    assert model.score(rows, y, weights) == pytest.approx(expected)


def test_validation_accepts_a_pair_a_frame_or_a_file(write):
    training = IRIS[::2]
    held_out = IRIS[1::2]
    options = {"criterion": "id3", "prune": "reduced-error"}
    expected = get_tree_structure(
        minitree.fit(training, validation=minitree.from_columns(held_out), **options)
    )
    assert len(expected) < minitree.fit(training, "id3").size.nodes
    for validation in held_out, write(held_out.to_csv(sep=";", decimal=",", index=False)):
        assert (
            get_tree_structure(minitree.fit(training, validation=validation, **options)) == expected
        )
    model = TreeClassifier(validation=(X[1::2].to_numpy(), Y[1::2]), **options)
    assert get_tree_structure(model.fit(X[::2], Y[::2]).tree_) == expected
