"""Dynamic classifier selection: the most competent member answers for each row."""

from typing import Annotated

import numpy as np

from mcs_cli.combine.region import Region
from mcs_cli.combine.rules.dynamic import (
    ClassifierSelection,
    DynamicState,
    Tolerance,
    consecutive_right,
    local_accuracy,
)
from mcs_cli.core.arrays import TINY, Array
from mcs_cli.core.bounds import Share
from mcs_cli.pools.outputs import Outputs

LEAST_DISTANCE = 1e-4  # rows that are nearer than this are copies


class OLA(ClassifierSelection):
    """Overall local accuracy (Woods et al. 1997): the member that is best on the neighbours."""

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        return local_accuracy(region)


class LCA(ClassifierSelection):
    """Local class accuracy (Woods et al. 1997): best on neighbours of its predicted class."""

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        weights = np.ones(region.truth.shape)
        return _mean_in_predicted_class(region.right, weights, region, outputs)


class MLA(ClassifierSelection):
    """Modified local accuracy (Smits 2002): `lca` with near neighbours counting more."""

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        weights = _inverse_distances(region)
        return _mean_in_predicted_class(region.right, weights, region, outputs)


class Rank(ClassifierSelection):
    """The member with the longest run of nearest neighbours right (Sabourin et al. 1993)."""

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        return consecutive_right(region)


class APriori(ClassifierSelection):
    """The most support for the neighbours' true classes (Giacinto and Roli 1999)."""

    tolerance: Tolerance = 0.1

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        weights = _inverse_distances(region)
        return np.einsum("mrn,rn->mr", region.true_supports, weights) / weights.sum(axis=1)


class APosteriori(APriori):
    """`a-priori` on the neighbours of the member's predicted class (Giacinto and Roli 1999)."""

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        weights = _inverse_distances(region)
        return _mean_in_predicted_class(region.true_supports, weights, region, outputs)


class MCB(ClassifierSelection):
    """`ola` on the neighbours whose votes resemble the row's (Giacinto and Roli 2001)."""

    tolerance: Tolerance = 0.1
    similarity: Annotated[Share, "over this share of the members must have voted alike"] = 0.7

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        # A row's "multiple classifier behaviour" is all members' votes on it. The type and layout
        # of the region's votes make comparing the two quick.
        behaviour = outputs.votes.astype(np.int16, order="F")
        is_similar = (region.votes == behaviour[:, :, None]).mean(axis=0) > self.similarity
        is_similar[~is_similar.any(axis=1)] = True  # a row with none keeps its whole region
        right_on_similar = (region.right & is_similar).sum(axis=2, dtype=np.int16)
        return right_on_similar / is_similar.sum(axis=1)


def _inverse_distances(region: Region) -> Array:
    """The neighbours' weights, 1 / distance, as (row, neighbour)."""
    return 1 / np.maximum(region.distances, LEAST_DISTANCE)


def _mean_in_predicted_class(
    values: Array, weights: Array, region: Region, outputs: Outputs
) -> Array:
    """A weighted mean over the neighbours whose true class the member predicts for the row.

    `values` is (member, row, neighbour), and `weights` is (row, neighbour). The result is
    (member, row), with 0 where no neighbour has that class.
    """
    # One neighbour at a time, in arrays (row, member), which is how a region lies in memory.
    votes = np.ascontiguousarray(outputs.votes.T)
    weighted_sum = np.zeros(votes.shape)
    total_weight = np.zeros(votes.shape)
    for neighbour in range(weights.shape[1]):
        has_predicted_class = votes == region.truth[:, neighbour, None]
        weight = has_predicted_class * weights[:, neighbour, None]
        total_weight += weight
        weighted_sum += weight * values[:, :, neighbour].T
    return (weighted_sum / np.maximum(total_weight, TINY)).T
