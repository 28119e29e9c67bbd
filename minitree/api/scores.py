"""The scores that `evaluate` and `cross_validate` return."""

from minitree.api.conversion import copy_as
from minitree.evaluation.scores import ClassificationMetrics, Metrics, RegressionMetrics
from minitree.render.notebook import format_scores_html


class Scores(ClassificationMetrics):
    """Classification scores: `accuracy`, `auc`, `confusion`, `per_class` and others."""

    def _repr_html_(self) -> str:
        return format_scores_html(self)


class RegressionScores(RegressionMetrics):
    """Regression scores: `rmse`, `mae`, `r2` and their baselines."""

    def _repr_html_(self) -> str:
        return format_scores_html(self)


def wrap_scores(metrics: Metrics) -> Scores | RegressionScores:
    """Return `metrics` as the public class for its task."""
    if isinstance(metrics, RegressionMetrics):
        return copy_as(RegressionScores, metrics)
    return copy_as(Scores, metrics)
