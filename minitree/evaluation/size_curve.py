"""Error against tree size: the weakest-link sequence of a tree's pruning, or of a refit."""

from typing import NamedTuple

from minitree.data.dataset import EncodedDataset
from minitree.errors import MinitreeError
from minitree.pruning.cost_complexity import CostComplexity
from minitree.pruning.weakest_link import Stage
from minitree.training.fitting import fit_tree
from minitree.training.model import Model
from minitree.training.options import PRUNER_BY_OPTION, CriterionLike, Options, find_method
from minitree.training.tree import FittedTree

# These options select one particular tree, so a refit for a curve omits them.
TREE_SELECTION_OPTIONS = ("prune", *PRUNER_BY_OPTION, "validation", "force")


class SizeCurve(NamedTuple):
    """The training and held-out errors of each tree in a weakest-link sequence."""

    stages: tuple[Stage, ...]
    training_weight: float  # the denominator of the training errors
    held_out_weight: float  # the denominator of the held-out errors
    uses_validation_set: bool = (
        False  # the held-out errors are from validation rows, not from folds
    )
    is_refitted: bool = False  # `stages` are from a refit, so the tree was not selected from them


def compute_size_curve(tree: FittedTree, data: EncodedDataset) -> SizeCurve:
    """Return the size curve of `tree`, refitting its training `data` if it has none stored."""
    if curve := get_stored_size_curve(tree):
        return curve
    criterion, options = get_fit_arguments(tree)
    options = options.omit(*TREE_SELECTION_OPTIONS)
    method = find_method(criterion, options.regression)
    refitted = fit_tree(data, method._replace(prune=CostComplexity()), options)
    return SizeCurve(refitted.sequence, refitted.root.size, refitted.root.size, is_refitted=True)


def get_stored_size_curve(tree: FittedTree) -> SizeCurve | None:
    """Return the curve from which pruning selected `tree`, or None if there is none."""
    if not tree.sequence or tree.sequence[0].cv_errors is None:
        return None
    if not tree.settings.get("validation"):
        return SizeCurve(tree.sequence, tree.root.size, tree.root.size)
    validation = tree.fit_arguments[1].validation if tree.fit_arguments else None
    if validation is None or "class_weight" in tree.settings:
        return None
    return SizeCurve(tree.sequence, tree.root.size, validation.size, uses_validation_set=True)


def get_fit_arguments(tree: Model) -> tuple[CriterionLike | None, Options]:
    """Return the criterion and options of `tree`. Raise MinitreeError if it was loaded."""
    if not tree.fit_arguments:
        raise MinitreeError("a saved tree cannot be grown again for this plot; fit it anew")
    return tree.fit_arguments
