"""`Tree` and `Ensemble`, and the functions that load them.

The methods import their renderers when called, so that fitting does not load them.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from minitree.api.conversion import copy_as
from minitree.api.datasets import Dataset
from minitree.api.prediction import predict_rows
from minitree.core.node import LeafWeights
from minitree.data.dataset import EncodedDataset
from minitree.ensembles.ensemble import FittedEnsemble
from minitree.ensembles.members import FittedRound
from minitree.errors import MinitreeError
from minitree.io import model_file
from minitree.io.inputs import convert_to_dataset
from minitree.training.model import Model
from minitree.training.tree import FittedTree

if TYPE_CHECKING:
    from minitree.api.scores import RegressionScores, Scores
    from minitree.render.nodes import NodeView
    from minitree.render.pictures.canvas import Picture


class PublicModel(Model):
    """The methods of both `Tree` and `Ensemble`. A row is a dict, in which None is missing."""

    def predict(self, rows: Any) -> Any:
        """Return the prediction for one row, or a list for a list, a frame or a dataset."""
        return predict_rows(self, rows, self.predict_target)

    def predict_proba(self, rows: Any) -> Any:
        """Return a dict of class probabilities for one row, or a list of them for many."""
        if self.target.numeric:
            raise MinitreeError(f"a regression {self.KIND_NAME} has no probabilities; use predict")
        return predict_rows(self, rows, self.compute_label_probabilities)

    def export(
        self,
        format: str,
        levels: int | None = None,
        numbers: bool = False,
        language: str | None = None,
    ) -> str:
        """Return the model in `format`, to a depth of `levels`, with node `numbers` if set."""
        from minitree.render.export import export_report
        from minitree.render.report import Report

        return export_report(Report(self, levels=levels, numbers=numbers), format, language)

    def plot(
        self,
        kind: str,
        data: Any,
        axes: Sequence[str] = (),
        test: Any = None,
        language: str | None = None,
    ) -> Picture:
        """Return an SVG of the "regions" over `axes`, or of the error by "size" or "depth"."""
        from minitree.explain.language import use_model_language
        from minitree.render.plots import create_plot

        target = None if isinstance(data, EncodedDataset) else self.target.name
        with use_model_language(self, language):
            return create_plot(kind, self, convert_to_dataset(data, target), axes, test)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to `path` as JSON, without its trace and its pruning sequence."""
        model_file.save_model(self, path)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle and copy in the flat file format, since nested nodes hit the recursion limit."""
        return unpickled, (model_file.serialize_model(self),)


class Tree(PublicModel, FittedTree):
    """A decision tree, from `fit` or `load`. `print(tree)` draws it."""

    @cached_property
    def nodes(self) -> Mapping[int, NodeView]:
        """A read-only view of each node, by its number. Parents come before their children."""
        from minitree.render.nodes import build_node_views

        return build_node_views(self)

    def leaf(self, rows: Any) -> Any:
        """Return each row's final node; with missing values, the one with the largest weight."""
        return predict_rows(self, rows, self._get_leaf_view)

    def path(self, row: Mapping[str, object]) -> list[NodeView]:
        """Return the nodes from the root to the `leaf` of `row`."""
        return self._get_leaf_view(self.route_named_row(row)).path

    def explain(
        self,
        format: str = "text",
        levels: int | None = None,
        node: int | None = None,
        brief: bool = False,
        language: str | None = None,
    ) -> str:
        """Return the worked solution as text, markdown, latex or json. Requires `trace=True`."""
        from minitree.render.export import export_tree_solution

        return export_tree_solution(self, format, levels, node, brief, language)

    def _get_leaf_view(self, reached: LeafWeights) -> NodeView:
        """Return the view of the leaf that has the largest weight in `reached`."""
        return self.nodes[self.select_leaf(reached).number]

    def __str__(self) -> str:
        from minitree.render.outline import format_outline

        return "\n".join(format_outline(self))

    def _repr_svg_(self) -> str:
        from minitree.render.svg import draw_notebook_tree

        return draw_notebook_tree(self)


class Round(FittedRound):
    """One `tree` of an ensemble, with its estimator weight `say` and AdaBoost's `error`."""

    __slots__ = ()
    tree: Tree


class Ensemble(PublicModel, FittedEnsemble):
    """Trees that predict together, from `fit` with `ensemble=`, or from `load`."""

    rounds: tuple[Round, ...]

    @property
    def trees(self) -> list[Tree]:
        """The tree of each round."""
        return [member.tree for member in self.rounds]

    def member(self, number: int) -> Tree:
        """Return tree `number`, counted from 1. After `trace=True`, it supports `explain`."""
        return copy_as(Tree, super().member(number))

    def take_first_rounds(self, count: int) -> Ensemble:
        """Return the ensemble of the first `count` rounds."""
        return _wrap_ensemble(super().take_first_rounds(count))

    @cached_property
    def out_of_bag(self) -> Scores | RegressionScores | None:
        """The out-of-bag scores of bagging or a forest. None for others, and after saving."""
        from minitree.api.scores import wrap_scores
        from minitree.evaluation.curves import score_out_of_bag

        metrics = score_out_of_bag(self)
        return wrap_scores(metrics) if metrics else None

    def explain(
        self, format: str = "text", levels: int | None = None, language: str | None = None
    ) -> str:
        """Return the worked solution of ten rounds, or of `levels`. Requires `trace=True`."""
        from minitree.render.ensemble import export_ensemble_solution

        return export_ensemble_solution(self, format, levels, language)

    def _repr_html_(self) -> str:
        from minitree.render.notebook import format_ensemble_html

        return format_ensemble_html(self)


def load(path: str | PathLike[str]) -> Tree | Ensemble:
    """Return the `Tree` or `Ensemble` that `save` or `--save` wrote to `path`."""
    return wrap_model(model_file.load_model(path))


def unpickled(saved: Any) -> Tree | Ensemble:
    """Return the model for the state `saved` in a pickle."""
    return wrap_model(model_file.deserialize_model(saved))


unpickled.__module__ = "minitree.api"  # the path that pickles store


def wrap_model(model: Model) -> Tree | Ensemble:
    """Return `model` as an instance of its public class."""
    return _wrap_ensemble(model) if isinstance(model, FittedEnsemble) else copy_as(Tree, model)


def _wrap_ensemble(fitted: FittedEnsemble) -> Ensemble:
    """Return `fitted`, and its rounds, as instances of the public classes."""
    ensemble = copy_as(Ensemble, fitted)
    ensemble.rounds = tuple(map(_wrap_round, fitted.rounds))
    return ensemble


def _wrap_round(member: FittedRound) -> Round:
    """Return `member`, and its tree and data, as instances of the public classes."""
    data = None if member.data is None else copy_as(Dataset, member.data)
    return Round(*member)._replace(tree=copy_as(Tree, member.tree), data=data)
