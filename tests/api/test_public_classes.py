"""Every model, dataset and score that a result holds is an instance of a public class."""

import pickle

import pytest

import minitree


@pytest.fixture(scope="module")
def data():
    return minitree.read("iris")


def assert_is_public(value):
    assert type(value).__module__.startswith("minitree.api.")


def test_subsets_of_a_dataset_are_public(data):
    for subset in data.take([0, 60]), *minitree.holdout(data, 0.3):
        assert isinstance(subset, minitree.Dataset)


def test_ensemble_members_are_public(data):
    ensemble = minitree.fit(data, ensemble="forest", trees=2, trace=True)
    assert_is_public(ensemble.out_of_bag)
    for model in ensemble, ensemble.take_first_rounds(1), pickle.loads(pickle.dumps(ensemble)):
        assert isinstance(model, minitree.Ensemble)
        for tree in *model.trees, model.member(1), model.rounds[0].tree:
            assert isinstance(tree, minitree.Tree)


def test_comparison_members_are_public(data):
    entry = minitree.compare(data, ["id3"], folds=2).entries["id3"]
    assert isinstance(entry.tree, minitree.Tree)
    study = minitree.compare({"iris": data}, ["id3"], folds=2)
    for result in entry.cv, study.results["iris"]["id3"]:
        assert_is_public(result)
        assert_is_public(result.folds[0].scores)


def test_exercise_and_grading_result_members_are_public():
    [exercise] = minitree.exercises("id3", seed=7)
    assert isinstance(exercise.tree, minitree.Tree)
    assert isinstance(exercise.data, minitree.Dataset)
    assert isinstance(minitree.check(exercise.data, exercise.answer, "id3").tree, minitree.Tree)


def test_pickle_references_the_released_loader(data):
    assert pickle.dumps(minitree.fit(data), protocol=0).startswith(b"cminitree.api\nunpickled\n")
