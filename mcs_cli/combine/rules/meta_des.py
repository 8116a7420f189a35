"""META-DES (Cruz et al. 2015): a second classifier learns when a member is right."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from mcs_cli.combine.region import References, Region, profiles, true_supports
from mcs_cli.combine.rules.dynamic import Competences, DynamicRule
from mcs_cli.core.arrays import Array, Rng, normalise
from mcs_cli.core.bounds import Neighbours
from mcs_cli.data.neighbours import nearest
from mcs_cli.pools.outputs import OutOfFold, Outputs

TENTHS = np.linspace(0.1, 1, 10)


class MetaDes(DynamicRule):
    """A vote of those that multinomial naive Bayes expects to be right (Cruz et al. 2015)."""

    profiles: Annotated[Neighbours, "further rows, of which the members said alike"] = 5

    def fit(self, known: OutOfFold, rng: Rng) -> Competences:
        references = super().fit(known, rng)["references"]
        right = references["votes"] == references["truth"][:, None]
        points, said = references["points"], profiles(references["supports"])
        near, alike = (
            nearest(space, space, count + 1)[0][:, min(1, len(space) - 1) :]
            for space, count in ((points, self.neighbours), (said, self.profiles))
        )
        targets = np.array([~right.ravel(), right.ravel()], np.float32)
        top = references["supports"].max(axis=2).T
        sums = np.array(
            [targets @ own.ravel() for own in _meta_features(references, near, alike, top)]
        )
        logs = np.log(normalise(sums.T.astype(float) + 1))
        prior = np.log(targets.sum(axis=1, dtype=float) + 1e-9)
        return {"references": references, "learned": [logs[1] - logs[0], np.diff(prior)]}

    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        references, (slopes, odds) = state["references"], state["learned"]
        size = len(references["truth"])
        near = region.neighbours[:, : max(1, size - 1)]
        alike = Region.around(references, outputs, self.profiles, True).neighbours[
            :, : max(1, size - 1)
        ]
        features = _meta_features(references, near, alike, outputs.supports.max(axis=2).T)
        logits = odds + sum(slope * own for slope, own in zip(slopes, features, strict=True))
        return 0.5 + 0.5 * np.tanh(logits.T / 2)

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        return competence > 0.5


def _meta_features(
    references: References, near: Array, alike: Array, top: Array
) -> Iterator[Array]:
    """One after another, each as (row, member) and in whole tenths."""
    right = (references["votes"] == references["truth"][:, None]).astype(np.float32) * 10
    support = np.digitize(true_supports(references), TENTHS).astype(np.float32)
    summed = np.zeros(top.shape)
    for rows in near.T:
        yield (own := right.take(rows, axis=0))
        summed += own
        yield support.take(rows, axis=0)
    yield np.digitize(summed / 10 / near.shape[1], TENTHS).astype(np.float32)
    yield from (right.take(rows, axis=0) for rows in alike.T)
    yield np.digitize(top, TENTHS).astype(np.float32)
