"""Import paths in stored pickles of estimators. The package does not use this module.

A pickle names the estimator's class before its parameters, so the moved modules are registered
by the time that a `Method` refers to them.
"""

import sys
from types import ModuleType

from minitree.api.estimators import TreeClassifier as TreeClassifier
from minitree.api.estimators import TreeRegressor as TreeRegressor
from minitree.criteria import anova1_regression, anova2_regression
from minitree.training import plugins

_renamed_plugins = ModuleType("minitree.learning.own_parts")
vars(_renamed_plugins).update(
    OwnCriterion=plugins.CustomCriterion,
    OwnSplitter=plugins.CustomSplitter,
    OwnPruner=plugins.CustomPruner,
)

_MOVED_MODULES = {  # by their names in release 4760a49
    "minitree.regression.squares": anova1_regression,
    "minitree.regression.ratio": anova2_regression,
    "minitree.learning.own_parts": _renamed_plugins,
}
sys.modules.update(_MOVED_MODULES)
