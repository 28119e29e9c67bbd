"""Classification metrics against scikit-learn, and the matching of test labels."""

import re

import pytest
from sklearn import metrics
from support import get_row_dicts, make_random_dataset, read_sample_text

import minitree
from minitree import MinitreeError


@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize("criterion", ["c45", "ccp", "id3"])
@pytest.mark.parametrize("weights", [None, [1, 2.5, 0.5] * 50])
def test_metrics_match_scikit_learn(class_count, criterion, weights):
    rows = get_row_dicts(
        make_random_dataset(class_count, rows=300, classes=class_count, missing=0.1)
    )
    tree = minitree.fit(minitree.from_rows(rows[:150]), criterion)
    scores = minitree.evaluate(tree, minitree.from_rows(rows[150:], counts=weights))

    actual = [row["y"] for row in rows[150:]]
    predicted = [tree.predict(row) for row in rows[150:]]
    labels = list(tree.classes)
    weight_options = {"sample_weight": weights}
    probabilities = [
        [tree.predict_proba(row)[label] for label in sorted(labels)] for row in rows[150:]
    ]
    if class_count == 2:
        probabilities = [row[1] for row in probabilities]
    assert scores.accuracy == pytest.approx(
        metrics.accuracy_score(actual, predicted, **weight_options)
    )
    assert scores.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(actual, predicted, **weight_options)
    )
    assert scores.auc == pytest.approx(
        metrics.roc_auc_score(actual, probabilities, multi_class="ovr", **weight_options)
    )
    matrix = metrics.confusion_matrix(actual, predicted, labels=labels, **weight_options)
    assert [scores.confusion[a, p] for a in labels for p in labels] == pytest.approx(
        list(matrix.flat)
    )
    expected_metrics = metrics.precision_recall_fscore_support(
        actual, predicted, labels=labels, zero_division=0, **weight_options
    )
    assert list(zip(*scores.per_class.values())) == [
        pytest.approx(list(values)) for values in expected_metrics
    ]


def test_test_labels_with_a_trailing_period_are_matched(cli, write):
    test_path = write(re.sub(r"(?m)(yes|no)$", r"\1.", read_sample_text("play-tennis")))
    result = cli("play-tennis", "--test", test_path, "--format", "json")
    assert result.json["test"]["accuracy"] == 1
    assert "'no.' as 'no'" in result.err


def test_unknown_test_labels_are_rejected(write):
    test_path = write(re.sub(r"(?m)(yes|no)$", r"\1pe", read_sample_text("play-tennis")))
    with pytest.raises(MinitreeError, match="nope"):
        minitree.evaluate(minitree.fit(minitree.read("play-tennis")), test_path)
