"""Masses from each class's density on each attribute (Xu et al. 2013)."""

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, softmax
from mcs_cli.data.features import Features
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Masses
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.naive_bayes import Densities, NaiveBayes, log_likelihoods
from mcs_cli.members.tally import sum_by_label

LEAST_MASS = 1e-12  # for each class's density, so that a far outlier vetoes no class


class GaussianBPA(Member[Densities]):
    """The k likeliest classes get the k-th density as their mass; Dempster's rule joins columns."""

    suited_pool = "subspaces"
    most_levels = None

    def fit(self, sample: Sample) -> Densities:
        return NaiveBayes().fit(sample)

    def predict_proba(self, state: Densities, features: Features) -> Masses:
        sources = [_nested_masses(logs.T) for logs in log_likelihoods(state, features)]
        if len(sources) == 1:
            return sources[0]
        return dempster(sources).masses

    def check(self, width: int, classes: int) -> None:
        limits.require(
            classes, limits.UNION_CLASSES, "classes for gaussian-bpa", "use another member"
        )


def _nested_masses(log_densities: Array) -> Masses:
    """One column's masses: each class's density (row, class) goes to those at least as likely.

    Classes of equal density enter together, so a gap that says nothing gives all to Θ.
    """
    rows, classes = log_densities.shape
    is_as_likely = log_densities[:, None, :] >= log_densities[:, :, None]  # (row, class, other)
    bitmasks = is_as_likely @ (1 << np.arange(classes))
    sets, set_of_class = np.unique(bitmasks, return_inverse=True)
    shares = LEAST_MASS + (1 - LEAST_MASS * classes) * softmax(log_densities)
    values = sum_by_label(set_of_class.reshape(rows, classes), shares, len(sets))
    return Masses(tuple(sets.tolist()), values, classes)
