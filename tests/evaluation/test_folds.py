"""A fold shares the dataset's rows, but gives the same tree and scores as a copy of them."""

from random import Random

import pytest
from support import make_random_columns

import minitree
from minitree.evaluation import cross_validation as validation
from minitree.io.model_file import serialize_model
from minitree.training import fitting
from minitree.training.options import Options
from minitree.training.presets import METHODS, get_preset


def make_rare_value_dataset(seed, regression):
    """Return a dataset whose rare values, missing values and class are absent from some folds."""
    rng = Random(seed)
    columns = make_random_columns(seed, rows=45, missing=rng.choice([0, 0.15]))
    columns["c0"][0] = "rare"
    columns["c1"][rng.randrange(45)] = "odd"
    columns["c2"][rng.randrange(45)] = columns["x0"][rng.randrange(45)] = None
    columns["x1"][rng.randrange(45)] = 1000
    if regression:
        columns["y"] = [int(label[1]) + rng.randrange(40) / 16 for label in columns["y"]]
    elif seed % 2:
        columns["y"][rng.choice([0, 20])] = "lone"
    weights = [None, [1, 2, 3], [0, 0.5, 1, 2.5]][seed % 3]
    if weights is not None:
        weights = rng.choices(weights, k=45)
    return minitree.from_columns(columns, weights=weights)


def approximate_floats(document):
    """Return the nested `document` with every float wrapped in `pytest.approx`."""
    if isinstance(document, dict):
        return {key: approximate_floats(value) for key, value in document.items()}
    if isinstance(document, list | tuple):
        return type(document)(map(approximate_floats, document))
    return pytest.approx(document) if isinstance(document, float) else document


def assert_folds_match_copies(monkeypatch, data, criterion, options):
    """Assert that each fold of `data` gives the tree and scores of a copy of its rows."""
    trees = []

    def fit_and_record(*arguments, **keywords):
        tree = fitting.fit_tree(*arguments, **keywords)
        trees.append(tree)
        return tree

    monkeypatch.setattr(validation, "fit_model", fit_and_record)
    plan = validation.FoldPlan(data, 3, 1, Options(**options))
    row_indices = data.get_nonzero_weight_rows()
    metric_names = ("rmse", "mae") if plan.regression else ("accuracy", "auc")
    for fold_index, held_out_indices in enumerate(plan.test_rows_by_fold):
        fold = plan.evaluate_fold(criterion, fold_index, plan.options)
        training = data.take(
            [row for i, row in enumerate(row_indices) if i not in held_out_indices]
        )
        expected_tree = minitree.fit(training, criterion, **options)
        assert serialize_model(trees[-1]) == approximate_floats(serialize_model(expected_tree))
        scores = minitree.evaluate(
            expected_tree, data.take([row_indices[i] for i in held_out_indices])
        )
        for name in (*metric_names, "rows", "unknown_rate"):
            assert getattr(fold.scores, name) == pytest.approx(getattr(scores, name))


@pytest.mark.parametrize("criterion", METHODS)
def test_folds_match_copied_datasets_for_every_method(monkeypatch, criterion):
    for seed in range(6):
        assert_folds_match_copies(monkeypatch, make_rare_value_dataset(seed, False), criterion, {})
        if get_preset(criterion).regression:
            assert_folds_match_copies(
                monkeypatch, make_rare_value_dataset(seed, True), criterion, {"regression": True}
            )


@pytest.mark.parametrize(
    "options",
    [
        {"missing": "value"},
        {"class_weight": "balanced"},
        {"class_codes": "appearance", "alpha": 0.1},
        {"prune": "reduced-error"},
        {"prune": "early-stop"},
        {"splits": "one-vs-rest"},
        {"bins": {"x1": 3}},
        {"engine": "plain"},
        {"regression": True, "missing": "value", "prune": "reduced-error"},
        {"regression": True, "bins": {"x1": 3}},
    ],
    ids=str,
)
def test_folds_match_copied_datasets_with_options(monkeypatch, options):
    for seed in range(6):
        data = make_rare_value_dataset(seed, "regression" in options)
        default_criterion = "cart" if "regression" in options else "c45"
        for criterion in "anova2", default_criterion:
            assert_folds_match_copies(monkeypatch, data, criterion, options)
