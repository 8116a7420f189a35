"""Masses from each class's density on each attribute (Xu et al. 2013)."""

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, softmax
from mcs_cli.data.features import Features
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Masses
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.naive_bayes import Densities, NaiveBayes, log_likelihoods


class GaussianBPA(Member[Densities]):
    """The k likeliest classes get the k-th density as their mass; Dempster's rule joins columns."""

    suited_pool = "subspaces"
    most_levels = None

    def fit(self, sample: Sample) -> Densities:
        return NaiveBayes().fit(sample)

    def predict_proba(self, state: Densities, features: Features) -> Masses:
        sources = [_nested(logs.T) for logs in log_likelihoods(state, features)]
        return dempster(sources).masses if len(sources) > 1 else sources[0]

    def check(self, width: int, classes: int) -> None:
        limits.require(
            classes, limits.UNION_CLASSES, "classes for gaussian-bpa", "use another member"
        )


def _nested(logs: Array) -> Masses:
    """Classes of equal density enter together, so a gap that says nothing gives all to Θ."""
    rows, classes = logs.shape
    at_least = (logs[:, None, :] >= logs[:, :, None]) @ (1 << np.arange(classes))
    sets, places = np.unique(at_least, return_inverse=True)
    cells = np.arange(rows)[:, None] * len(sets) + places.reshape(rows, classes)
    shares = 1e-12 + (1 - 1e-12 * classes) * softmax(logs)  # a far outlier vetoes no class
    values = np.bincount(cells.ravel(), shares.ravel(), rows * len(sets)).reshape(rows, -1)
    return Masses(tuple(sets.tolist()), values, classes)
