"""META-DES (Cruz et al. 2015): a second classifier learns when a member is right.

That meta-classifier is multinomial naive Bayes. Each pair of a member and a row is one example for
it, described by the paper's five sets of meta-features.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from mcs_cli.combine.region import References, Region, output_profiles, right_on, true_supports_on
from mcs_cli.combine.rules.dynamic import DynamicRule, DynamicState
from mcs_cli.core.arrays import Array, Rng, normalise
from mcs_cli.core.bounds import Neighbours
from mcs_cli.data.neighbours import nearest_others
from mcs_cli.pools.outputs import OutOfFold, Outputs

# Multinomial naive Bayes takes counts, so each meta-feature is counted in whole tenths.
TENTHS = np.linspace(0.1, 1, 10)
LEAST_EXAMPLES = 1e-9  # keeps the prior finite if the members are always right, or always wrong


class MetaDes(DynamicRule):
    """A vote of those that multinomial naive Bayes expects to be right (Cruz et al. 2015)."""

    profiles: Annotated[Neighbours, "further rows, with the most similar output profiles"] = 5

    def fit(self, known: OutOfFold, rng: Rng) -> DynamicState:
        """Learn the log-odds that a member is right: a slope for each meta-feature, and a prior."""
        references = super().fit(known, rng)["references"]
        supports = references["supports"]
        neighbours = nearest_others(references["points"], self.neighbours)
        profile_neighbours = nearest_others(output_profiles(supports), self.profiles)

        right = right_on(references).ravel()
        meta_classes = np.array([~right, right], np.float32)  # (wrong or right, example)
        counts = []  # (meta-feature, wrong or right)
        for feature in _meta_features(references, neighbours, profile_neighbours, supports):
            counts.append(meta_classes @ feature.ravel())

        smoothed_counts = np.array(counts).T.astype(float) + 1  # Laplace's smoothing
        log_if_wrong, log_if_right = np.log(normalise(smoothed_counts))
        slopes = log_if_right - log_if_wrong
        log_priors = np.log(meta_classes.sum(axis=1, dtype=float) + LEAST_EXAMPLES)
        prior_log_odds = np.diff(log_priors)
        return DynamicState(references=references, learned=[slopes, prior_log_odds])

    def learned_of_members(self, state: DynamicState, members: list[int]) -> list[Array]:
        return state["learned"]  # one meta-classifier serves all members

    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        """The meta-classifier's probability that the member is right on the row."""
        references = state["references"]
        slopes, prior_log_odds = state["learned"]
        profile_region = Region.nearest_to(references, outputs, self.profiles, by_profiles=True)
        # In training, a reference had only the other references for neighbours.
        most_neighbours = max(1, len(references["truth"]) - 1)
        neighbours = region.neighbours[:, :most_neighbours]
        profile_neighbours = profile_region.neighbours[:, :most_neighbours]

        features = _meta_features(references, neighbours, profile_neighbours, outputs.supports)
        log_odds = np.zeros((len(outputs), outputs.members))
        for slope, feature in zip(slopes, features, strict=True):
            log_odds += slope * feature
        log_odds += prior_log_odds
        return 0.5 + 0.5 * np.tanh(log_odds.T / 2)  # the logistic function, which cannot overflow

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0.5


def _meta_features(
    references: References, neighbours: Array, profile_neighbours: Array, supports: Array
) -> Iterator[Array]:
    """Yield the meta-features one at a time, to save memory, each as (row, member) in tenths.

    `neighbours` and `profile_neighbours` (row, neighbour) are each row's nearest references by
    features and by output profiles. `supports` (member, row, class) are those for the rows.
    """
    right = right_on(references).astype(np.float32) * 10
    true_support = _in_tenths(true_supports_on(references))
    rows, region_size = neighbours.shape

    right_in_region = np.zeros((rows, len(supports)))
    for neighbour in neighbours.T:
        right_on_neighbour = right.take(neighbour, axis=0)
        right_in_region += right_on_neighbour
        yield right_on_neighbour  # f1: the neighbours' hard classification
        yield true_support.take(neighbour, axis=0)  # f2: the posterior probability
    yield _in_tenths(right_in_region / 10 / region_size)  # f3: the overall local accuracy
    for neighbour in profile_neighbours.T:
        yield right.take(neighbour, axis=0)  # f4: the output profiles' classification
    yield _in_tenths(supports.max(axis=2).T)  # f5: the member's confidence


def _in_tenths(shares: Array) -> Array:
    """The number of whole tenths in each share."""
    return np.digitize(shares, TENTHS).astype(np.float32)
