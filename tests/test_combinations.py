"""Properties of every combination of method, ensemble, weights, missing values, duplicates and
rare classes. Each seed draws one combination."""

from dataclasses import dataclass
from random import Random

import pytest
from support import make_random_columns

import minitree

ENSEMBLES = [None, "bagging", "forest", "adaboost", "boosting"]
SEEDS = range(80)


@dataclass
class Case:
    columns: dict
    weights: list | None
    criterion: str
    options: dict

    def make_data(self, scale=1, labels=None):
        """Return the dataset with its weights times `scale`, and its classes renamed by `labels`."""
        columns = self.columns
        if labels:
            columns = columns | {"y": [labels[label] for label in columns["y"]]}
        weights = self.weights and [weight * scale for weight in self.weights]
        return minitree.from_columns(columns, weights=weights)

    def predict_probabilities(self, data, **options):
        model = minitree.fit(data, self.criterion, **self.options | options)
        return model.predict_proba(self.columns)


def draw_case(seed, row_count, has_random_target):
    """Cycle through every method and ensemble, and draw the other features at random."""
    random = Random(seed)
    ensemble = ENSEMBLES[seed % len(ENSEMBLES)]
    criterion = minitree.CRITERIA[seed % len(minitree.CRITERIA)]
    if ensemble == "boosting":
        criterion = random.choice(["cart", "anova1", "anova2"])
    options = {"ensemble": ensemble, "trees": 5} if ensemble else {}
    if ensemble == "adaboost" and has_random_target:
        options["alpha"] = -1  # or a criterion with a test finds no split, and AdaBoost refuses
    options["class_weight"] = random.choice([None, None, "balanced"])

    columns = make_random_columns(
        seed,
        rows=row_count,
        classes=2 if ensemble == "boosting" else random.choice([2, 3]),
        missing=random.choice([0, 0.15]),
        numeric=random.choice([0, 2]),
        categorical=5,
    )
    if random.random() < 0.5:  # make a class rare
        columns["y"] = [
            "k1" if label == "k0" and random.random() < 0.7 else label for label in columns["y"]
        ]
    if has_random_target:
        random.shuffle(columns["y"])

    row_indices = list(range(row_count))
    match random.choice(["none", "all", "one class"]):
        case "all":
            row_indices *= 2
        case "one class":
            row_indices += [i for i in row_indices if columns["y"][i] == "k0"] * 4
    weights = random.choice(
        [
            None,
            [random.randint(100, 900) for _ in range(row_count)],
            [random.uniform(0.01, 0.05) for _ in range(row_count)],
        ]
    )
    columns = {name: [cells[i] for i in row_indices] for name, cells in columns.items()}
    return Case(columns, weights and [weights[i] for i in row_indices], criterion, options)


@pytest.mark.parametrize("seed", SEEDS)
def test_held_out_scores_on_a_random_target_are_near_chance(seed):
    case = draw_case(seed, row_count=240, has_random_target=True)
    data = case.make_data()
    limit = 1 / len(data.classes) + 0.13  # over three standard errors
    scores = minitree.cross_validate(data, case.criterion, folds=3, **case.options)
    assert scores.balanced_accuracy < limit
    if case.options.get("ensemble") in ("bagging", "forest"):
        model = minitree.fit(data, case.criterion, **case.options)
        assert model.out_of_bag.balanced_accuracy < limit


@pytest.mark.parametrize("seed", SEEDS)
def test_weight_scale_labels_and_engine_do_not_change_the_model(seed):
    case = draw_case(seed, row_count=70, has_random_target=False)
    probabilities = case.predict_probabilities(case.make_data())
    expected = [pytest.approx(row, abs=1e-9) for row in probabilities]

    assert case.predict_probabilities(case.make_data(), engine="plain") == expected
    assert case.predict_probabilities(case.make_data(scale=0.0037)) == expected

    labels = {"k0": "zebra", "k1": "ant", "k2": "mouse"}
    renamed = case.predict_probabilities(case.make_data(labels=labels))
    assert renamed == [{labels[label]: p for label, p in row.items()} for row in probabilities]
