"""Dynamic ensemble selection: the members that are competent on a row vote on it."""

import functools
import warnings
from abc import abstractmethod
from typing import Annotated

import numpy as np

from mcs_cli.combine.region import References, Region, locate
from mcs_cli.combine.rules.dynamic import (
    Competences,
    DynamicRule,
    RegionlessRule,
    local_accuracy,
    streak,
)
from mcs_cli.core.arrays import Array, Rng, as_kernel_input, row_blocks, softmax
from mcs_cli.core.bounds import Count, Portion, Positive
from mcs_cli.data.neighbours import nearest
from mcs_cli.pools.outputs import OutOfFold, Outputs

Accurate = Annotated[Portion, "the share of members kept for their accuracy"]
Diverse = Annotated[Portion, "the share of members kept of those, for erring least with others"]


class KnoraE(DynamicRule):
    """KNORA-Eliminate (Ko et al. 2008): a vote of those right on all the nearest neighbours."""

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return streak(region)


class KnoraU(DynamicRule):
    """KNORA-Union (Ko et al. 2008): a vote for each neighbour that a member has right."""

    weighs = True

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return local_accuracy(region)

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0


class Knop(KnoraU):
    """`knora-u` among the rows of which the members said alike (Cavalin et al. 2013)."""

    by_outputs = True


class DesP(DynamicRule):
    """A vote of those that beat chance on the neighbours (Woloszynski et al. 2012)."""

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        return local_accuracy(region)

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 1 / outputs.classes


class DesKnn(DesP):
    """Of the most accurate on the neighbours, the most diverse (Soares et al. 2006)."""

    accurate: Accurate = 0.5
    diverse: Diverse = 0.3

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        wrong = ~region.right
        others_wrong = wrong.sum(axis=0, dtype=np.int16) - np.int16(1)
        faults = (wrong * others_wrong).sum(axis=2)
        return _accurate_then_diverse(competence, faults, self.accurate, self.diverse)


class DesClustering(RegionlessRule):
    """`des-knn` on the row's cluster, found by k-means (Soares et al. 2006)."""

    clusters: Annotated[Count, "how many"] = 5
    accurate: Accurate = 0.5
    diverse: Diverse = 0.3

    def fit(self, known: OutOfFold, rng: Rng) -> Competences:
        from scipy.cluster.vq import kmeans2

        references = super().fit(known, rng)["references"]
        points, wrong = references["points"], references["votes"] != references["truth"][:, None]
        with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its start
            start = np.random.default_rng(0)  # `rng` has moved on only if no rule came before
            centres = kmeans2(points, min(self.clusters, len(points)), minit="points", rng=start)[0]
        within = np.arange(len(centres)) == nearest(centres, points, 1)[0]
        accuracy = 1 - wrong.T.astype(float) @ within / np.maximum(within.sum(axis=0), 1)
        faults = (wrong * (wrong.sum(axis=1, keepdims=True) - 1.0)).T @ within
        return {"references": references, "learned": [centres, accuracy, faults]}

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        centres, accuracy, faults = state["learned"]
        chosen = _accurate_then_diverse(accuracy, faults, self.accurate, self.diverse)
        cluster = nearest(centres, locate(state["references"]["space"], outputs), 1)[0][:, 0]
        return (chosen * (accuracy + 1e-9))[:, cluster]

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0


class DesMi(DynamicRule):
    """The most accurate on the neighbours, where rare classes count most (García et al. 2018)."""

    accurate: Accurate = 0.4
    alpha: Annotated[Positive, "how steeply a class's weight falls with its rows"] = 0.9

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        sizes = np.bincount(region.references["truth"])[region.truth]
        return np.einsum("mrn,rn->mr", region.right, softmax(-np.logaddexp(0, self.alpha * sizes)))

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return _best(competence, max(1, int(self.accurate * len(competence))))


class _Potential(RegionlessRule):
    """Each reference row lends a member competence, which fades as exp(-distance²)."""

    @abstractmethod
    def at_references(self, references: References) -> Array:
        """(reference, member)."""

    def fit(self, known: OutOfFold, rng: Rng) -> Competences:
        references = super().fit(known, rng)["references"]
        return {
            "references": references,
            "learned": [self.at_references(references).astype(np.float32)],
        }

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        points, queries = (
            state["references"]["points"],
            locate(state["references"]["space"], outputs),
        )
        sources = np.column_stack([state["learned"][0], np.ones(len(points), np.float32)])
        lengths, sums = (
            np.einsum("ij,ij->i", points, points),
            np.empty((len(queries), sources.shape[1])),
        )
        for rows in row_blocks(len(queries), min(len(points), 4000), cells=200_000):
            powers = (2 * queries[rows]) @ points.T
            powers -= lengths
            powers -= powers.max(axis=1, keepdims=True)  # so that a far row still has a nearest
            sums[rows] = np.exp(np.maximum(powers, -60, out=powers), out=powers) @ sources
        return (sums[:, :-1] / sums[:, -1:]).T


class DesKl(_Potential):
    """Competence from how sure and how right a member was nearby (Woloszynski et al. 2012)."""

    def at_references(self, references: References) -> Array:
        supports = references["supports"]
        entropy = -np.einsum("mrk,mrk->rm", supports, np.log(np.maximum(supports, 1e-300)))
        right = references["votes"] == references["truth"][:, None]
        return entropy / np.log(supports.shape[2]) + 2 * right - 1

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0


class DesRrc(_Potential):
    """Competence from a random classifier with the same supports (Woloszynski, Kurzynski 2011)."""

    def at_references(self, references: References) -> Array:
        from mcs_cli.combine.rules.dynamic_kernels import chance_of_truth

        supports = as_kernel_input(references["supports"])
        chances = np.empty((supports.shape[1], len(supports)))
        chance_of_truth(
            supports, references["truth"].astype(np.int64), _beta_table(supports.shape[2]), chances
        )
        return chances

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 1 / outputs.classes


@functools.lru_cache(maxsize=4)
def _beta_table(classes: int) -> Array:
    """For 513 supports from 0 to 1: the beta distribution with that mean, at 20 points."""
    from scipy.special import betainc

    shape = classes * np.linspace(0, 1, 513)[:, None]
    return betainc(shape.clip(1e-20), (classes - shape).clip(1e-20), np.linspace(0, 1, 20))


def _best(merit: Array, count: int) -> Array:
    """Whether each member is among the `count` best. Of equals, the earlier are."""
    last = -np.partition(-merit, count - 1, axis=0)[count - 1]
    above, level = merit > last, merit == last
    return above | (level & (level.cumsum(axis=0) <= count - above.sum(axis=0)))


def _accurate_then_diverse(
    accuracy: Array, faults: Array, accurate: float, diverse: float
) -> Array:
    members = len(accuracy)
    first = max(1, int(accurate * members))
    kept = np.where(_best(accuracy, first), -faults, -np.inf)
    return _best(kept, min(first, int(np.ceil(diverse * members))))
