"""A random forest. Breiman, "Random Forests", 2001.

A forest is bagging in which each node searches only k of the p columns, drawn at random. The trees
are then less correlated, so their mean has a lower variance. `RandomColumnSampler` in
training/restrictions.py draws the columns, for a single tree too.
"""

from math import isqrt

from minitree.data.dataset import EncodedDataset
from minitree.ensembles.bagging import aggregate_votes as aggregate_votes
from minitree.ensembles.bagging import compute_votes as compute_votes
from minitree.ensembles.bagging import fit_rounds as fit_rounds
from minitree.i18n.message import Message
from minitree.training.options import Options

TITLE = Message("trees on bootstrap samples and random columns")


def get_default_options(data: EncodedDataset) -> Options:
    """Return the default k for the p columns of `data`: √p, or p/3 in regression."""
    p = len(data.columns)
    return Options(max_features=max(1, p // 3 if data.target.attribute.numeric else isqrt(p)))
