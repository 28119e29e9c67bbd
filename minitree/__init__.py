"""Decision trees in plain Python, to read beside the papers they come from.

>>> import minitree
>>> tree = minitree.fit(minitree.read("play-tennis"), criterion="id3")
>>> tree.predict({"outlook": "sunny", "humidity": "high"})
'no'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from minitree.api.comparisons import compare as compare
    from minitree.api.curves import errors_by_depth as errors_by_depth
    from minitree.api.curves import errors_by_round as errors_by_round
    from minitree.api.datasets import Dataset as Dataset
    from minitree.api.datasets import from_columns as from_columns
    from minitree.api.datasets import from_rows as from_rows
    from minitree.api.datasets import read as read
    from minitree.api.estimators import TreeClassifier as TreeClassifier
    from minitree.api.estimators import TreeRegressor as TreeRegressor
    from minitree.api.evaluation import cross_validate as cross_validate
    from minitree.api.evaluation import evaluate as evaluate
    from minitree.api.evaluation import holdout as holdout
    from minitree.api.fitting import fit as fit
    from minitree.api.fitting import method as method
    from minitree.api.homework import check as check
    from minitree.api.homework import exercises as exercises
    from minitree.api.models import Ensemble as Ensemble
    from minitree.api.models import Tree as Tree
    from minitree.api.models import load as load
    from minitree.core.criterion import Criterion as Criterion
    from minitree.core.method import Method as Method
    from minitree.core.node import bottom_up as bottom_up
    from minitree.core.table import Table as Table
    from minitree.document.steps import Step as Step
    from minitree.document.steps import Verdict as Verdict
    from minitree.errors import MinitreeError as MinitreeError
    from minitree.training.presets import CRITERIA as CRITERIA

__version__ = "0.4.0"

# Each name is imported on first use. Python 3.14 has no lazy imports, and importing them all
# would add about half to the start-up time of a command.
_EXPORTS_BY_MODULE = {
    "api.comparisons": ["compare"],
    "api.curves": ["errors_by_depth", "errors_by_round"],
    "api.datasets": ["Dataset", "from_columns", "from_rows", "read"],
    "api.estimators": ["TreeClassifier", "TreeRegressor"],
    "api.evaluation": ["cross_validate", "evaluate", "holdout"],
    "api.fitting": ["fit", "method"],
    "api.homework": ["check", "exercises"],
    "api.models": ["Ensemble", "Tree", "load"],
    "core.criterion": ["Criterion"],
    "core.method": ["Method"],
    "core.node": ["bottom_up"],
    "core.table": ["Table"],
    "document.steps": ["Step", "Verdict"],
    "errors": ["MinitreeError"],
    "training.presets": ["CRITERIA"],
}
_MODULE_BY_EXPORT = {name: module for module, names in _EXPORTS_BY_MODULE.items() for name in names}
__all__ = list(_MODULE_BY_EXPORT)


def __getattr__(name: str) -> Any:
    """Import and return the public object `name`."""
    if name not in _MODULE_BY_EXPORT:
        raise AttributeError(f"module 'minitree' has no attribute {name!r}")
    return getattr(import_module(f"minitree.{_MODULE_BY_EXPORT[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
