"""Any rule on plain arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.arrays import Array, normalise
from mcs_cli.components import component
from mcs_cli.ensemble.stages import Stages
from mcs_cli.errors import InputError
from mcs_cli.fusion.decision import Decision
from mcs_cli.fusion.outputs import Known, Outputs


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
    members, classes = outputs.members, outputs.classes
    stages.check(members, classes)
    if stages.rule.upper_bound:
        raise InputError("the oracle needs every row's label, so it cannot fuse")
    if known is None or truth is None:
        if stages.learns:
            raise InputError(
                f"{stages.fusion.name} learns; pass `known` supports and their `truth`"
            )
        return stages.decide(stages.learn(None, members, np.zeros(classes), seed), outputs)
    learned, labels = _outputs(known), np.asarray(truth)
    if (
        learned.supports.shape != (members, len(labels), classes)
        or not np.isin(labels, range(classes)).all()
    ):
        raise InputError(
            "`known` must have the same members and classes, "
            "and `truth` a class position for each of its rows"
        )
    prior = np.bincount(labels.astype(int), minlength=classes)
    return stages.decide(
        stages.learn(Known(learned, labels.astype(int)), members, prior, seed), outputs
    )


def _outputs(supports: ArrayLike) -> Outputs:
    values: Array = np.asarray(supports, float)
    if values.ndim != 3 or not values.size or not 0 <= values.min() <= values.max() < np.inf:
        raise InputError("supports must be an array (member, row, class) of numbers from 0 up")
    return Outputs(normalise(values))
