"""Impurity measures, the Hellinger distance, Fisher's exact test and tail probabilities."""

from minitree.stats.fisher import fisher_exact
from minitree.stats.fisher_large import log_fisher_exact
from minitree.stats.hellinger import hellinger_distance
from minitree.stats.impurity import entropy, gini
from minitree.stats.tails import chi2_tail, f_tail, log_chi2_tail, log_f_tail

__all__ = [
    "chi2_tail",
    "entropy",
    "f_tail",
    "fisher_exact",
    "gini",
    "hellinger_distance",
    "log_chi2_tail",
    "log_f_tail",
    "log_fisher_exact",
]
