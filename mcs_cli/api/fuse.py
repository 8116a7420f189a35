"""Any rule on outputs that no pool of ours made."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.combine.combiner import Stages
from mcs_cli.combine.decision import Decision
from mcs_cli.core.arrays import Array, State, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import component


def fuse(
    supports: ArrayLike,
    rule: Any = "mean",
    *,
    known: ArrayLike | None = None,
    truth: ArrayLike | None = None,
    seed: int = 0,
) -> Decision:
    """Fuse supports (member, row, class). The result has `scores`, and `labels` (-1: no answer).

    A rule that learns needs `known`, the same members' supports on other rows, and `truth`,
    those rows' class positions.

    >>> fuse([[[0.9, 0.1]], [[0.4, 0.6]]], "dempster").scores.round(3)
    array([[0.857, 0.143]])
    """
    outputs, stages = _outputs(supports), Stages(component("rule", rule))
    if known is None or truth is None:
        if stages.learns:
            raise InputError(f"{stages.fusion.name} learns; pass `known` supports and `truth`")
        return fuse_outputs(stages, outputs, None, seed)
    learned, labels = _outputs(known), np.asarray(truth)
    alike = learned.supports.shape == (outputs.members, len(labels), outputs.classes)
    if not alike or not np.isin(labels, range(outputs.classes)).all():
        raise InputError(
            "`known` must have the same members and classes, "
            "and `truth` a class position for each of its rows"
        )
    return fuse_outputs(stages, outputs, OutOfFold(learned, labels.astype(int)), seed)


def fuse_outputs(stages: Stages, outputs: Outputs, known: OutOfFold | None, seed: int) -> Decision:
    stages.require_usable()
    stages.check(outputs.members, outputs.classes)
    return stages.decide(learn_from(stages, outputs, known, seed), outputs)


def learn_from(stages: Stages, outputs: Outputs, known: OutOfFold | None, seed: int) -> State:
    """The labelled rows stand in for training rows, of which there are none."""
    prior = np.bincount(known.truth if known else np.zeros(0, int), minlength=outputs.classes)
    return stages.learn(known, outputs.members, prior, seed)


def _outputs(supports: ArrayLike) -> Outputs:
    values: Array = np.asarray(supports, float)
    if values.ndim != 3 or not values.size or not 0 <= values.min() <= values.max() < np.inf:
        raise InputError("supports must be an array (member, row, class) of numbers from 0 up")
    return Outputs(normalise(values))
