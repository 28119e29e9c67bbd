"""Selection of a plot by name. The plotting code is imported on first use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError, make_unknown_name_error
from minitree.training.model import Model
from minitree.training.tree import FittedTree

if TYPE_CHECKING:
    from minitree.render.pictures.canvas import Picture

_PLOT_NAMES = ("regions", "size", "depth")


def validate_plot_name(kind: str) -> None:
    """Raise `MinitreeError` unless `kind` is the name of a plot."""
    if kind not in _PLOT_NAMES:
        raise make_unknown_name_error("plot", kind, _PLOT_NAMES)


def create_plot(
    kind: str,
    model: Model,
    data: EncodedDataset,
    axes: Sequence[str] = (),
    test: EncodedDataset | None = None,
) -> Picture:
    """Return an SVG of the decision regions over `axes`, or of the error by size or by depth."""
    validate_plot_name(kind)
    if kind == "regions":
        from minitree.render.pictures.regions import plot_regions

        return plot_regions(model, data, [axes] if isinstance(axes, str) else list(axes))
    if axes:
        raise MinitreeError("only the regions are drawn over columns; drop the axes")
    from minitree.ensembles.ensemble import FittedEnsemble
    from minitree.evaluation.size_curve import compute_size_curve
    from minitree.io.curves import measure_errors_by_depth, measure_errors_by_round
    from minitree.render.pictures.charts import plot_error_curve, plot_size_curve

    if kind == "depth":
        return plot_error_curve(model, measure_errors_by_depth(model, data, test))
    if isinstance(model, FittedEnsemble):
        return plot_error_curve(model, measure_errors_by_round(model, data, test))
    assert isinstance(model, FittedTree)
    return plot_size_curve(model, compute_size_curve(model, data))
