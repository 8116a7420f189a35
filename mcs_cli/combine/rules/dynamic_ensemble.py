"""Dynamic ensemble selection: the members that are competent on a row vote on it."""

import functools
import math
import warnings
from abc import abstractmethod
from typing import Annotated

import numpy as np

from mcs_cli.combine.region import References, Region, points_in_space, points_of_members, right_on
from mcs_cli.combine.rules.dynamic import (
    DynamicRule,
    DynamicState,
    RegionlessRule,
    consecutive_right,
    local_accuracy,
)
from mcs_cli.core.arrays import TINY, Array, Rng, as_kernel_input, row_blocks, softmax
from mcs_cli.core.bounds import Count, Portion, Positive
from mcs_cli.data.neighbours import nearest
from mcs_cli.pools.outputs import OutOfFold, Outputs

Accurate = Annotated[Portion, "the share of members kept for their accuracy"]
Diverse = Annotated[Portion, "the share of members kept of those, for erring least with others"]

LEAST_COMPETENCE = 1e-9  # marks a member as selected in a cluster where it has no row right
LEAST_EXPONENT = -60  # a lower potential adds nothing, and numbers near underflow are slow

# The table of beta distributions behind `des-rrc`.
BETA_MEANS = 513  # supports from 0 to 1, between which the kernel interpolates
BETA_POINTS = 20  # from 0 to 1, over which it integrates
LEAST_BETA_SHAPE = 1e-20  # a shape must be positive, even for a support of 0 or 1


class KnoraE(DynamicRule):
    """KNORA-Eliminate (Ko et al. 2008): a vote of those right on all the nearest neighbours."""

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        # The paper shrinks the region until some member has all of it right. Those members are
        # the ones with the longest run.
        return consecutive_right(region)


class KnoraU(DynamicRule):
    """KNORA-Union (Ko et al. 2008): a vote for each neighbour that a member has right."""

    always_weighted = True

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        return local_accuracy(region)

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0


class Knop(KnoraU):
    """`knora-u` among the rows with the most similar output profiles (Cavalin et al. 2013)."""

    by_profiles = True


class DesP(DynamicRule):
    """A vote of those that beat chance on the neighbours (Woloszynski et al. 2012)."""

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        return local_accuracy(region)

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 1 / outputs.classes


class DesKnn(DesP):
    """Of the most accurate on the neighbours, the most diverse (Soares et al. 2006)."""

    accurate: Accurate = 0.5
    diverse: Diverse = 0.3

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        wrong = ~region.right
        # Each of a member's errors is a double fault with every other member that errs there.
        others_wrong = wrong.sum(axis=0, dtype=np.int16) - np.int16(1)
        double_faults = (wrong * others_wrong).sum(axis=2)
        return _accurate_then_diverse(competence, double_faults, self.accurate, self.diverse)


class DesClustering(RegionlessRule):
    """`des-knn` on the row's cluster, found by k-means (Soares et al. 2006)."""

    clusters: Annotated[Count, "how many"] = 5
    accurate: Accurate = 0.5
    diverse: Diverse = 0.3

    def fit(self, known: OutOfFold, rng: Rng) -> DynamicState:
        """Learn the clusters' centres, and each member's accuracy and double faults in each."""
        references = super().fit(known, rng)["references"]
        centres = self._find_centres(references["points"])
        nearest_centres, _ = nearest(centres, references["points"], 1)
        in_cluster = nearest_centres == np.arange(len(centres))  # (reference, cluster)
        cluster_sizes = np.maximum(in_cluster.sum(axis=0), 1)

        wrong = ~right_on(references)
        others_wrong = wrong.sum(axis=1, keepdims=True) - 1.0  # besides a member that is wrong
        # The accuracy and the double faults are (member, cluster).
        accuracy = 1 - wrong.T.astype(float) @ in_cluster / cluster_sizes
        double_faults = (wrong * others_wrong).T @ in_cluster
        return DynamicState(references=references, learned=[centres, accuracy, double_faults])

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        """A member's accuracy in the row's cluster if it is selected there, and otherwise 0."""
        centres, accuracy, double_faults = state["learned"]
        is_selected = _accurate_then_diverse(accuracy, double_faults, self.accurate, self.diverse)
        by_cluster = np.where(is_selected, accuracy + LEAST_COMPETENCE, 0)
        points = points_in_space(state["references"]["space"], outputs)
        nearest_centres, _ = nearest(centres, points, 1)
        return by_cluster[:, nearest_centres[:, 0]]

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0

    def learned_of_members(self, state: DynamicState, members: list[int]) -> list[Array]:
        centres, accuracy, double_faults = state["learned"]
        centres = points_of_members(centres, state["references"], members)
        return [centres, accuracy[members], double_faults[members]]

    def _find_centres(self, points: Array) -> Array:
        """The centres (cluster, coordinate) that k-means finds."""
        from scipy.cluster.vq import kmeans2

        # The rule's own generator will not do: its state depends on whether this rule drew the
        # shared references, or an earlier one did.
        rng = np.random.default_rng(0)
        with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its start
            centres, _ = kmeans2(points, min(self.clusters, len(points)), minit="points", rng=rng)
        return centres


class DesMi(DynamicRule):
    """The most accurate on the neighbours, where rare classes count most (García et al. 2018)."""

    accurate: Accurate = 0.4
    alpha: Annotated[Positive, "how steeply a class's weight falls with its rows"] = 0.9

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        class_sizes = np.bincount(region.references["truth"])
        # A neighbour weighs 1 / (1 + exp(α * its class's size)). Logs keep that from underflow.
        log_weights = -np.logaddexp(0, self.alpha * class_sizes[region.truth])
        return np.einsum("mrn,rn->mr", region.right, softmax(log_weights))

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        count = max(1, int(self.accurate * outputs.members))
        return _is_among_best(competence, count)


class PotentialRule(RegionlessRule):
    """The potential function model of Woloszynski and Kurzynski (2011).

    A member has a source competence at each reference. Its competence for a row is the mean of all
    those, weighted by the potential exp(-distance²).
    """

    @abstractmethod
    def source_competence(self, references: References) -> Array:
        """Each member's competence at each reference, as (reference, member)."""

    def fit(self, known: OutOfFold, rng: Rng) -> DynamicState:
        references = super().fit(known, rng)["references"]
        source_competence = self.source_competence(references).astype(np.float32)
        return DynamicState(references=references, learned=[source_competence])

    def learned_of_members(self, state: DynamicState, members: list[int]) -> list[Array]:
        (source_competence,) = state["learned"]
        return [source_competence[:, members]]

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        points = state["references"]["points"]
        queries = points_in_space(state["references"]["space"], outputs)
        squared_norms = np.einsum("ij,ij->i", points, points)
        (source_competence,) = state["learned"]
        # With a last column of ones, the same product also sums the potentials themselves.
        sources = np.column_stack([source_competence, np.ones(len(points), np.float32)])

        sums = np.empty((len(queries), sources.shape[1]))
        # Blocks fit the cache, but keep enough rows for a quick product however many references.
        for rows in row_blocks(len(queries), min(len(points), 4000), cells=200_000):
            sums[rows] = _potentials(queries[rows], points, squared_norms) @ sources
        weighted_sums = sums[:, :-1]
        total_potential = sums[:, -1:]
        return (weighted_sums / total_potential).T


def _potentials(queries: Array, points: Array, squared_norms: Array) -> Array:
    """exp(-distance²) as (query, point), scaled so that each query's nearest point has 1.

    Without that scaling, a query far from all points would have no potential at all.
    """
    # -‖q - p‖² = 2 q·p - ‖p‖² - ‖q‖², and the scaling takes the last term out.
    exponents = (2 * queries) @ points.T
    exponents -= squared_norms
    exponents -= exponents.max(axis=1, keepdims=True)
    np.maximum(exponents, LEAST_EXPONENT, out=exponents)
    return np.exp(exponents, out=exponents)


class DesKl(PotentialRule):
    """Competence from how sure and how right a member was nearby (Woloszynski et al. 2012)."""

    def source_competence(self, references: References) -> Array:
        """The normalised entropy, plus 1 where the member is right and minus 1 where it is wrong.

        That is DESlib's formula, which differs from the paper's.
        """
        supports = references["supports"]
        classes = supports.shape[2]
        entropy = -np.einsum("mrk,mrk->rm", supports, np.log(np.maximum(supports, TINY)))
        return entropy / np.log(classes) + 2 * right_on(references) - 1

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0


class DesRrc(PotentialRule):
    """Competence from a random classifier with the same supports (Woloszynski, Kurzynski 2011)."""

    def source_competence(self, references: References) -> Array:
        """The chance that the member's randomised reference classifier is right."""
        from mcs_cli.combine.rules.dynamic_kernels import chance_of_truth

        supports = as_kernel_input(references["supports"])
        truth = references["truth"].astype(np.int64)
        members, rows, classes = supports.shape
        chances = np.empty((rows, members))
        chance_of_truth(supports, truth, _beta_table(classes), chances)
        return chances

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 1 / outputs.classes


@functools.lru_cache(maxsize=4)
def _beta_table(classes: int) -> Array:
    """Cumulative beta distributions as (mean, point), whose two shapes sum to `classes`."""
    from scipy.special import betainc

    means = np.linspace(0, 1, BETA_MEANS)[:, None]
    points = np.linspace(0, 1, BETA_POINTS)
    a = classes * means
    b = classes - a
    return betainc(a.clip(LEAST_BETA_SHAPE), b.clip(LEAST_BETA_SHAPE), points)


def _accurate_then_diverse(
    accuracy: Array, double_faults: Array, accurate_share: float, diverse_share: float
) -> Array:
    """Select the most accurate members, and of those the ones with the fewest double faults.

    A double fault is an error that another member makes too. The arrays and the boolean result are
    (member, region), and both shares are of the whole pool.
    """
    members = len(accuracy)
    accurate_count = max(1, int(accurate_share * members))
    diverse_count = min(accurate_count, math.ceil(diverse_share * members))
    is_accurate = _is_among_best(accuracy, accurate_count)
    diversity = np.where(is_accurate, -double_faults, -np.inf)
    return _is_among_best(diversity, diverse_count)


def _is_among_best(merit: Array, count: int) -> Array:
    """Whether each member is among the `count` best by merit (member, row); earlier wins a tie."""
    cutoff = -np.partition(-merit, count - 1, axis=0)[count - 1]
    is_above = merit > cutoff
    is_tied = merit == cutoff
    places_left = count - is_above.sum(axis=0)
    return is_above | (is_tied & (is_tied.cumsum(axis=0) <= places_left))
