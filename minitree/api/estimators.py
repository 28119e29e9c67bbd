"""`TreeClassifier` and `TreeRegressor`: scikit-learn's conventions, without importing it or NumPy.

Where their types are required, they are taken from the modules that the caller has imported.
"""

import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from importlib import import_module
from inspect import Parameter, Signature, signature
from math import fsum, inf, nextafter
from numbers import Integral, Real
from typing import Any, Self

from minitree.api.fitting import fit
from minitree.api.models import Ensemble, Tree
from minitree.api.prediction import predict_columns
from minitree.core.node import argmax_class
from minitree.data.attribute import UNSEEN
from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError, make_unknown_name_error
from minitree.io.frames import (
    FeatureColumns,
    build_dataset_with_warnings,
    convert_features,
    convert_targets,
    get_imported_attribute,
    resolve_column_selection,
    warn_caller,
)
from minitree.io.memory import convert_to_label, get_declared_order, validate_row_weights
from minitree.training.model import Model, RoutingResult
from minitree.training.options import OPTIONS, CriterionLike

_PARAMETER_NAMES = [
    *(name for name in OPTIONS if name != "regression"),
    "categorical",
    "keep",
    "ordered",
    "na",
    "random_state",
]
_SEED_LIMIT = 2**31 - 1  # exclusive; the range from which scikit-learn draws seeds


class NotFittedError(MinitreeError, AttributeError):
    """The error for predicting before `fit`, if scikit-learn is not imported."""


class TreeEstimator:
    """The base class of the estimators. It takes the options of `fit`, whose result is `tree_`.

    X may be a list of lists or of dicts, a dict of columns, an array or a data frame.
    `categorical` and `keep` take names, indexes from 0 or a mask; `validation` is a pair (X, y).
    `random_state`, which scikit-learn's meta-estimators set on each clone, overrides `seed`.
    """

    tree_: Tree | Ensemble
    _DEFAULT_TARGET_NAME = "class"  # used if y has no name

    def __init__(self, criterion: CriterionLike | None = None, **options: Any) -> None:
        if unknown_names := options.keys() - _PARAMETER_NAMES:
            raise TypeError(
                str(make_unknown_name_error("parameter", min(unknown_names), _PARAMETER_NAMES))
            )
        vars(self).update(dict.fromkeys(_PARAMETER_NAMES), criterion=criterion, **options)

    # scikit-learn reads the parameters from here.
    vars(__init__)["__signature__"] = Signature(
        [
            Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
            Parameter("criterion", Parameter.POSITIONAL_OR_KEYWORD, default=None),
            *(Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in _PARAMETER_NAMES),
        ]
    )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a pickle. Parameters that its release did not have default to None."""
        vars(self).update(dict.fromkeys(_PARAMETER_NAMES) | state)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name. `deep` has no effect, as none is an estimator."""
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Set `params`, and return the estimator."""
        for name, value in params.items():
            if name not in self.get_params():
                raise make_unknown_name_error("parameter", name, self.get_params())
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        arguments = [
            f"{name}={value!r}" for name, value in self.get_params().items() if value is not None
        ]
        return f"{type(self).__name__}({', '.join(arguments)})"

    def _fit_model(
        self, X: Any, y: Any, weights: Any, **options: Any
    ) -> tuple[EncodedDataset, list[Any]]:
        """Fit `tree_` to `X` and `y`, and return the training dataset and `y` as a list."""
        frame = convert_features(X)
        params = self.get_params()
        targets = self._convert_targets(y, frame.row_count)
        names = list(frame.columns)
        target = y.name if isinstance(getattr(y, "name", None), str) else self._DEFAULT_TARGET_NAME
        while target in names:
            target += "_"
        orders = params["ordered"] or {}
        ordered = dict(zip(resolve_column_selection(orders, names, "ordered"), orders.values()))
        if target_order := get_declared_order(y):
            ordered = {target: target_order} | ordered
        data = build_dataset_with_warnings(
            {**frame.columns, **frame.categorical, target: targets},
            counts=None if weights is None else validate_row_weights(weights, frame.row_count),
            na=params["na"],
            keep=resolve_column_selection(params["keep"], names, "keep"),
            categorical=[
                *resolve_column_selection(params["categorical"], names, "categorical"),
                target,
            ],
            ordered=ordered,
        )
        options = {name: value for name, value in params.items() if name in OPTIONS} | options
        if params["random_state"] is not None:
            options["seed"] = _draw_seed(params["random_state"])
        if isinstance(validation := options["validation"], tuple):
            validation_frame = convert_features(validation[0])
            columns = self._match_columns(validation_frame, names, frame.has_names)
            options["validation"] = columns | {
                target: self._convert_targets(validation[1], validation_frame.row_count)
            }
        self.tree_ = fit(data, params["criterion"], **options)

        importances = self.tree_.importances
        self.feature_importances_ = _convert_to_array(
            [importances.get(name, 0.0) for name in names]
        )
        self.n_features_in_ = len(names)
        vars(self).pop("feature_names_in_", None)
        if frame.has_names:
            self.feature_names_in_ = _convert_to_array(names, object)
        return data, targets

    def _convert_targets(self, y: Any, row_count: int) -> list[Any]:
        """Return `y` as a list, after checking that it has `row_count` items."""
        return convert_targets(y, row_count, type(self).__name__)

    def _match_columns(
        self, frame: FeatureColumns, names: Sequence[str], had_names: bool
    ) -> dict[str, list[Any]]:
        """Return the columns of `frame` by name if `had_names`, or else matched by position."""
        if frame.has_names and had_names:
            return frame.columns
        if len(frame.columns) != len(names):
            raise MinitreeError(
                f"X has {len(frame.columns)} features, but {type(self).__name__} is expecting "
                f"{len(names)} features as input"
            )
        return dict(zip(names, frame.columns.values()))

    def _predict_rows(self, X: Any, convert: Callable[[Any, RoutingResult], Any]) -> list[Any]:
        """Return `convert(tree_, leaf weights or votes)` for each row of `X`."""
        if not hasattr(self, "tree_"):
            error_class = (
                get_imported_attribute("sklearn.exceptions", "NotFittedError") or NotFittedError
            )
            raise error_class(f"this {type(self).__name__} is not fitted yet; call fit first")
        frame = convert_features(X)
        tree = self.tree_
        has_feature_names = hasattr(self, "feature_names_in_")
        columns = self._match_columns(frame, tree.header[:-1], has_feature_names)
        # Users filter these warnings by scikit-learn's wording.
        name = type(self).__name__
        if has_feature_names and not frame.has_names:
            warn_caller(
                f"X does not have valid feature names, but {name} was fitted with feature names"
            )
        elif frame.has_names and not has_feature_names:
            warn_caller(f"X has feature names, but {name} was fitted without feature names")
        return predict_columns(
            tree, tree.match_columns(columns, "X"), frame.row_count, partial(convert, tree)
        )

    def apply(self, X: Any) -> Any:
        """Return the leaf number of each row of `X`, which is a key of `tree_.nodes`."""
        if not isinstance(getattr(self, "tree_", None), Tree | None):
            raise MinitreeError("an ensemble has no one leaf for a row; ask one of tree_.trees")
        return _convert_to_array([leaf.number for leaf in self._predict_rows(X, Tree.select_leaf)])

    def get_metadata_routing(self) -> Any:
        """Return scikit-learn's `MetadataRequest` for `sample_weight`."""
        if hasattr(self, "_metadata_request"):  # the name under which `clone` copies it
            return deepcopy(self._metadata_request)
        request = import_module("sklearn.utils.metadata_routing").MetadataRequest(
            type(self).__name__
        )
        for method in request.fit, request.score:
            method.add_request(param="sample_weight", alias=None)
        return request

    def set_fit_request(self, *, sample_weight: bool | str | None) -> Self:
        """Set whether, or under which alias, `sample_weight` is routed to `fit`."""
        return self._set_weight_request("fit", sample_weight)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Set whether, or under which alias, `sample_weight` is routed to `score`."""
        return self._set_weight_request("score", sample_weight)

    def _set_weight_request(self, method: str, alias: bool | str | None) -> Self:
        """Route `sample_weight` to `method` under `alias`, and return the estimator."""
        self._metadata_request: Any = self.get_metadata_routing()
        getattr(self._metadata_request, method).add_request(param="sample_weight", alias=alias)
        return self

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]
        kind = "classifier" if isinstance(self, TreeClassifier) else "regressor"
        return utils.Tags(
            estimator_type=kind,
            target_tags=utils.TargetTags(required=True),
            input_tags=utils.InputTags(allow_nan=True, string=True),
            **{f"{kind}_tags": getattr(utils, f"{kind.title()}Tags")()},
        )


class TreeClassifier(TreeEstimator):
    """A classification tree, by `c45` unless another criterion is given.

    >>> TreeClassifier("id3").fit([[1, "a"], [2, "a"], [3, "b"]], [0, 0, 1]).score([[1, "a"]], [0])
    1.0
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> TreeClassifier:
        """Fit `X` and `y`, with `sample_weight` as row frequencies, and return the estimator."""
        data, labels = self._fit_model(X, y, sample_weight)
        # The tree has JSON-compatible labels, in order of appearance. scikit-learn expects the
        # caller's original labels, sorted.
        original_labels = {convert_to_label(value): value for value in dict.fromkeys(labels)}
        # Pickles store the names `_labels` (by the tree's class index) and `_order` (the tree's
        # class index for each of `classes_`).
        self._labels = [original_labels.get(value, value) for value in self.tree_.classes]
        classes = _sort_labels([original_labels[value] for value in data.classes])
        class_indices = {value: j for j, value in enumerate(self._labels)}
        self._order = [class_indices.get(value, UNSEEN) for value in classes]
        self.classes_ = _convert_to_array(classes, _select_label_dtype(classes, y))
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "tree_" in state and "_labels" not in state:  # pickled by release 207bb77
            self._labels = list(self.tree_.classes)

    def _convert_targets(self, y: Any, row_count: int) -> list[Any]:
        """Return `y` as a list of `row_count` labels, and reject fractional numbers."""
        labels = super()._convert_targets(y, row_count)
        for value in set(labels):
            if isinstance(value, float) and not value.is_integer():
                raise MinitreeError(
                    f"Unknown label type: y is continuous ({value}); cut it into classes, "
                    "or use TreeRegressor"
                )
        return labels

    def predict(self, X: Any) -> Any:
        """Return the prediction for each row of `X`."""
        return _convert_to_array(
            self._predict_rows(X, self._predict_label), getattr(self.classes_, "dtype", None)
        )

    def _predict_label(self, tree: Model, reached: RoutingResult) -> Any:
        """Return the caller's label for the class that `tree` predicts from `reached`."""
        return self._labels[argmax_class(tree.compute_probabilities(reached))]

    def predict_proba(self, X: Any) -> Any:
        """Return the class probabilities of each row of `X`, in the order of `classes_`."""
        return _convert_to_array(
            list(map(list, self._predict_rows(X, self._predict_probabilities)))
        )

    def _predict_probabilities(self, tree: Model, reached: RoutingResult) -> list[float]:
        """Return the probabilities that `tree` predicts from `reached`, ordered as `classes_`."""
        probabilities = tree.compute_probabilities(reached)
        predicted_index = argmax_class(probabilities)
        other_probabilities = (p for j, p in probabilities.items() if j != predicted_index)
        if any(p >= probabilities[predicted_index] for p in other_probabilities):
            # Break the tie in the last bit, so that the argmax agrees with `predict`.
            max_probability = max(probabilities.values())
            probabilities = probabilities | {predicted_index: nextafter(max_probability, inf)}
        return [probabilities.get(j, 0.0) for j in self._order]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on `X` and `y`, weighted by `sample_weight`."""
        predicted = self._predict_rows(X, self._predict_label)
        actual = self._convert_targets(y, len(predicted))
        return _weighted_mean([a == b for a, b in zip(predicted, actual)], sample_weight)


class TreeRegressor(TreeEstimator):
    """A regression tree, by `cart` unless another criterion is given.

    >>> TreeRegressor(prune="none").fit([[1], [2], [3]], [5, 5, 8]).score([[1], [3]], [5, 8])
    1.0
    """

    _DEFAULT_TARGET_NAME = "y"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> TreeRegressor:
        """Fit `X` and `y`, with `sample_weight` as row frequencies, and return the estimator."""
        self._fit_model(X, y, sample_weight, regression=True)
        return self

    def predict(self, X: Any) -> Any:
        """Return the prediction for each row of `X`."""
        return _convert_to_array(self._predict_rows(X, Model.predict_target))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R². As in scikit-learn, a constant `y` scores 1 if predicted exactly, else 0."""
        predicted = self._predict_rows(X, Model.predict_target)
        actual = list(map(self.tree_.target.parse_number, self._convert_targets(y, len(predicted))))
        target_mean = _weighted_mean(actual, sample_weight)
        variance = _weighted_mean([(a - target_mean) ** 2 for a in actual], sample_weight)
        mse = _weighted_mean([(a - b) ** 2 for a, b in zip(actual, predicted)], sample_weight)
        return 1 - mse / variance if variance else float(not mse)


def _draw_seed(random_state: Any) -> int:
    """Return an integer `random_state` itself, or the next draw of a NumPy `RandomState`."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if hasattr(random_state, "randint"):
        return int(random_state.randint(0, _SEED_LIMIT))
    raise MinitreeError(
        "random_state must be None, an integer or a numpy.random.RandomState, "
        f"got {random_state!r:.60}"
    )


def _weighted_mean(values: Sequence[float], weights: Any) -> float:
    """Return the mean of `values`, weighted by `weights` unless that is None."""
    weights = [1.0] * len(values) if weights is None else validate_row_weights(weights, len(values))
    if not any(weights):
        raise MinitreeError("there is nothing to score; give some row a weight above zero")
    return fsum(w * x for w, x in zip(weights, values)) / fsum(weights)


def _sort_labels(labels: list[Any]) -> list[Any]:
    """Return `labels` sorted, by type name and text if they are not comparable."""
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=lambda value: (type(value).__name__, str(value)))


def _select_label_dtype(labels: list[Any], y: Any) -> Any:
    """Return the dtype that preserves `labels` of `y` in an array, or None if NumPy can infer it.

    By default, NumPy converts a mix of 1 and "a" to strings, and its datetimes to objects.
    """
    dtype = getattr(y, "dtype", None)
    if str(dtype).startswith(("datetime64", "timedelta64")) and not hasattr(dtype, "tz"):
        return dtype
    is_homogeneous = any(
        all(isinstance(value, kind) for value in labels) for kind in (str, bytes, Real)
    )
    return None if is_homogeneous else object


def _convert_to_array(values: list[Any], dtype: Any = None) -> Any:
    """Return `values` as an array of `dtype` if NumPy is imported, or else unchanged."""
    numpy_array = get_imported_attribute("numpy", "array")
    return numpy_array(values, dtype) if numpy_array else values
