"""Dynamic classifier selection: one member answers for each row."""

from typing import Annotated

import numpy as np

from mcs_cli.combine.region import Region
from mcs_cli.combine.rules.dynamic import ClassifierSelection, Competences, local_accuracy, streak
from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Share
from mcs_cli.pools.outputs import Outputs

Tolerance = Annotated[Share, "members this close to the best are equally good"]


class OLA(ClassifierSelection):
    """Overall local accuracy (Woods et al. 1997): the member that is best on the neighbours."""

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return local_accuracy(region)


class LCA(ClassifierSelection):
    """Local class accuracy (Woods et al. 1997): best on neighbours of the class it says."""

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return _in_said_class(region.right, np.ones(region.truth.shape), region, outputs)


class MLA(ClassifierSelection):
    """Modified local accuracy (Smits 2002): `lca` with near neighbours counting more."""

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return _in_said_class(region.right, _nearness(region), region, outputs)


class Rank(ClassifierSelection):
    """The member with the longest run of nearest neighbours right (Sabourin et al. 1993)."""

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return streak(region)


class APriori(ClassifierSelection):
    """The most support for the neighbours' true classes (Giacinto and Roli 1999)."""

    tolerance: Tolerance = 0.1

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        nearness = _nearness(region)
        return np.einsum("mrn,rn->mr", region.true_supports, nearness) / nearness.sum(axis=1)


class APosteriori(APriori):
    """`a-priori` on the neighbours of the class that the member says (Giacinto and Roli 1999)."""

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return _in_said_class(region.true_supports, _nearness(region), region, outputs)


class MCB(ClassifierSelection):
    """`ola` on the neighbours that the pool treated like this row (Giacinto and Roli 2001)."""

    tolerance: Tolerance = 0.1
    similarity: Annotated[Share, "over this share of the members must have voted alike"] = 0.7

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        votes = outputs.votes.T.astype(np.int16, order="C").T
        alike = (region.votes == votes[:, :, None]).mean(axis=0) > self.similarity
        alike[~alike.any(axis=1)] = True
        return (region.right & alike).sum(axis=2, dtype=np.int16) / alike.sum(axis=1)


def _nearness(region: Region) -> Array:
    return 1 / np.maximum(region.distances, 1e-4)  # nearer than that, rows are copies


def _in_said_class(values: Array, weights: Array, region: Region, outputs: Outputs) -> Array:
    """The weighted mean of `values` over the neighbours of each member's own label, or 0."""
    sums, totals = np.zeros((2, len(outputs), outputs.members))
    votes = np.ascontiguousarray(outputs.votes.T)
    for own, weight, truth in zip(values.T, weights.T, region.truth.T, strict=True):
        counted = (votes == truth[:, None]) * weight[:, None]
        totals += counted
        sums += counted * own
    return (sums / np.maximum(totals, 1e-300)).T
