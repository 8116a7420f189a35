"""AdaBoost over any member."""

from collections.abc import Callable, Iterator

from mcs_cli.core.arrays import Array
from mcs_cli.members.member import Sample
from mcs_cli.members.samme import samme_round
from mcs_cli.pools.pool import FittedMember, Pool, Size, Trainer

CHANCE_WEIGHT = 1e-9  # a member with no more weight than this is at chance, but for rounding

# From the trainer, a member's index and the rows' weights in its round, to what it is fitted on.
Resample = Callable[[Trainer, int, Array], Array | Sample]


class AdaBoost(Pool):
    """AdaBoost (SAMME): members in turn on reweighted rows, with votes weighted by accuracy."""

    shares_prefix = True

    size: Size = 50

    def fit(self, trainer: Trainer) -> Iterator[FittedMember]:
        return boost(trainer, range(self.size), trainer.sample.weights, self.resample)

    def resample(self, trainer: Trainer, index: int, weights: Array) -> Array | Sample:
        """The row weights or the sample that a member is fitted on, given its round's weights."""
        return weights


def boost(
    trainer: Trainer, indices: range, row_weights: Array, resample: Resample
) -> Iterator[FittedMember]:
    """Fit a member for each index, each time with more weight on the rows that the last got wrong.

    Boosting ends early at a member without errors. A member that is no better than chance gets
    weight 0, and leaves the rows' weights as they are.
    """
    labels = trainer.sample.labels
    class_list = trainer.sample.class_list
    present_classes = set(labels[row_weights > 0].tolist())
    classes = max(2, len(present_classes))

    for index in indices:
        member = trainer.fit(index, resample(trainer, index, row_weights))
        wrong = class_list.argmax(trainer.predict_proba(member)) != labels
        member_weight, next_row_weights = samme_round(wrong, row_weights, classes)
        is_at_chance = member_weight <= CHANCE_WEIGHT
        if is_at_chance:
            # The first member keeps a trace of weight, so that the pool always has some.
            member_weight = CHANCE_WEIGHT if index == indices[0] else 0.0
        yield member | {"weight": member_weight, "hard": True}

        weighted_errors = row_weights @ wrong
        if weighted_errors == 0:
            return
        if not is_at_chance:
            row_weights = next_row_weights
