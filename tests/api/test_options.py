"""The options of the public functions: their declarations and their validation."""

import inspect
import re
from dataclasses import FrozenInstanceError, fields

import pytest

import minitree
from minitree.api.keywords import FitKeywords, MethodKeywords, ReadingKeywords
from minitree.io.new_rows import RowReader
from minitree.training import preparation
from minitree.training.options import ENSEMBLES, METHOD_OPTIONS, Options
from minitree.training.presets import PRUNERS, SPLITS, THRESHOLDS

DATA = minitree.read("play-tennis")
TREE = minitree.fit(DATA, "id3")
FOREST = minitree.fit(DATA, ensemble="forest", trees=3)
POSITIONAL_ARGUMENTS = {
    "check": (DATA, str(TREE), "id3"),
    "compare": (DATA,),
    "cross_validate": (DATA,),
    "errors_by_depth": (TREE, DATA, DATA),
    "errors_by_round": (FOREST, DATA),
    "evaluate": (TREE, DATA),
    "exercises": ("id3",),
    "fit": (DATA,),
    "from_rows": ([{"x": "a", "y": "b"}],),
    "holdout": (DATA, 0.3),
    "method": ("c45",),
}


def parse_documented_options():
    _, section = inspect.getdoc(minitree.fit).split("Options:\n")
    return dict(re.findall(r"^    (\w+): (.+(?:\n {8}.+)*)", section, re.MULTILINE))


def test_dataclass_keywords_and_docstring_list_the_same_options():
    names = [field.name for field in fields(Options)]
    assert list(parse_documented_options()) == names
    assert FitKeywords.__optional_keys__ == set(names)
    assert MethodKeywords.__optional_keys__ == set(METHOD_OPTIONS)


def test_dataclass_and_keywords_have_the_same_types():
    for field in fields(Options):
        if field.name != "validation":  # the keyword also accepts a file or a frame
            assert FitKeywords.__annotations__[field.name] == field.type


@pytest.mark.parametrize(
    ("name", "choices"),
    [("splits", SPLITS), ("thresholds", THRESHOLDS), ("prune", PRUNERS), ("ensemble", ENSEMBLES)],
)
def test_docstring_lists_the_choices(name, choices):
    assert re.findall('"(.+?)"', parse_documented_options()[name]) == list(choices)


def test_reading_keywords_match_the_reader():
    assert ReadingKeywords.__optional_keys__ == set(inspect.getfullargspec(RowReader).kwonlyargs)


def test_options_are_immutable():
    with pytest.raises(FrozenInstanceError):
        Options().seed = 2


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in minitree.__all__
        if inspect.isfunction(function := getattr(minitree, name))
        and inspect.getfullargspec(function).varkw
    ],
)
@pytest.mark.parametrize("value", [1, None])
def test_unknown_keyword_is_rejected(name, value):
    with pytest.raises((minitree.MinitreeError, TypeError), match="'bogus'"):
        getattr(minitree, name)(*POSITIONAL_ARGUMENTS[name], bogus=value)


@pytest.mark.parametrize("function", [minitree.fit, minitree.cross_validate, minitree.compare])
def test_negative_jobs_is_rejected_for_every_method(function):
    for criterion in minitree.CRITERIA:
        with pytest.raises(minitree.MinitreeError, match=r"^jobs must be an integer, .* got -1"):
            function(DATA, criterion, jobs=-1)
    for ensemble in ENSEMBLES:
        with pytest.raises(minitree.MinitreeError, match=r"^jobs must be an integer, .* got -1"):
            function(DATA, "cart", ensemble=ensemble, jobs=-1)


def test_cross_validation_notes_an_engine_mismatch(monkeypatch):
    assert preparation.MISMATCH_NOTE not in minitree.cross_validate(DATA, folds=2).notes
    monkeypatch.setattr(preparation, "verify_fast_engine", lambda *_: False)
    assert minitree.cross_validate(DATA, folds=2).notes.count(preparation.MISMATCH_NOTE) == 1
