"""A model's error by the depth of a tree, or by the rounds of an ensemble."""

from typing import Any, Unpack

from minitree.api.keywords import (
    ReadingKeywords,
    validate_reading_keywords,
)
from minitree.api.models import Ensemble, Tree
from minitree.evaluation.curves import ErrorCurve
from minitree.io.curves import measure_errors_by_depth, measure_errors_by_round
from minitree.render.notebook import format_curve_html


class Curve(ErrorCurve):
    """The error rate or mean squared error at each of `steps`, in `errors` by kind of rows."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return format_curve_html(self)


def errors_by_depth(tree: Tree, data: Any, test: Any, **reading: Unpack[ReadingKeywords]) -> Curve:
    """Refit `tree` to `data` without pruning, and return its errors when truncated at each depth.

    `reading` has the options of `read`, if `test` is a file.
    """
    validate_reading_keywords(reading)
    return Curve(*measure_errors_by_depth(tree, data, test, **reading))


def errors_by_round(
    ensemble: Ensemble, data: Any, test: Any = None, **reading: Unpack[ReadingKeywords]
) -> Curve:
    """Return the errors after each round: on the training `data`, out of bag, and on `test`.

    `reading` has the options of `read`, if `test` is a file.
    """
    validate_reading_keywords(reading)
    return Curve(*measure_errors_by_round(ensemble, data, test, **reading))
