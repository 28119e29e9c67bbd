"""Models, pickles and exercise directories that `releases/generate.py` stored for each release."""

import json
import pickle
import shlex

import pytest
from support import ROOT

import minitree

RELEASES = ROOT / "tests/fixtures/releases"
PICKLES = sorted(RELEASES.glob("*/*.pickle"))
ESTIMATOR_PICKLES = [path for path in PICKLES if not path.with_suffix(".json").exists()]
MODEL_FILES = [path.with_suffix(".json") for path in PICKLES if path not in ESTIMATOR_PICKLES]


def format_test_id(path):
    return str(path.relative_to(RELEASES))


def load_fixture(path):
    return minitree.load(path) if path.suffix == ".json" else pickle.loads(path.read_bytes())


def read_record(path):
    return json.loads((path.parent / "predictions.json").read_text())


@pytest.mark.parametrize("path", [*MODEL_FILES, *PICKLES], ids=format_test_id)
def test_a_stored_model_predicts_as_its_release_did(path):
    model = load_fixture(path)
    record = read_record(path)
    expected = record["expected"][path.stem]
    predictions = model.predict(record["rows"])
    assert list(predictions) == pytest.approx(expected["predictions"], rel=1e-12)
    if "probabilities" in expected:
        probabilities = model.predict_proba(record["rows"])
        for row, expected_row in zip(probabilities, expected["probabilities"], strict=True):
            values = row.values() if isinstance(row, dict) else row
            assert list(values) == pytest.approx(expected_row, rel=1e-12)


@pytest.mark.parametrize("path", ESTIMATOR_PICKLES, ids=format_test_id)
def test_a_stored_estimator_has_all_parameters_and_can_be_refitted(path):
    estimator = load_fixture(path)
    rows = read_record(path)["rows"]
    assert estimator.get_params()["random_state"] is None
    assert list(estimator.fit(rows, [1] * len(rows)).predict(rows)) == [1] * len(rows)


def read_check_arguments(directory):
    [_, command] = (directory / "keys/commands.sh").read_text().splitlines()
    return shlex.split(command)[1:]


@pytest.mark.parametrize(
    "name", ["d097ac2/exercise-id3", "4760a49/exercise-id3", "4760a49/exercise-default"]
)
def test_a_stored_command_accepts_its_key(name, cli, monkeypatch):
    monkeypatch.chdir(RELEASES / name)
    status, output, _ = cli(*read_check_arguments(RELEASES / name))
    assert status == 0
    assert "Score: 100 of 100" in output


def test_a_stored_command_without_a_criterion_needs_c45(cli, monkeypatch):
    directory = RELEASES / "d097ac2/exercise-default"
    monkeypatch.chdir(directory)
    status, _, error = cli(*read_check_arguments(directory))
    assert status == 2
    assert "--criterion" in error
    status, output, _ = cli(*read_check_arguments(directory), "--criterion", "c45")
    assert status == 0
    assert "Score: 100 of 100" in output


@pytest.mark.parametrize(
    ("name", "expected_verdict"),
    [("exercise-id3", "right"), ("exercise-default", "right"), ("exercise-anova2-subset", "look")],
)
def test_stored_submission_needs_review_only_if_its_key_is_outdated(cli, name, expected_verdict):
    """The search penalty for the subsets of anova2 has changed since 4760a49."""
    directory = RELEASES / "4760a49" / name
    key_path = directory / "keys/student-01.txt"
    [student] = cli("check", directory, key_path, "--format", "json").json["students"]
    assert student["verdict"] == expected_verdict
    assert ("stored key differs" in student["reason"]) == (expected_verdict == "look")
    result = cli("check", directory / "students/student-01.csv", key_path, "--format", "json")
    assert json.loads(result.out)["verdict"] == expected_verdict
