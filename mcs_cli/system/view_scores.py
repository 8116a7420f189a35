"""How good each view is alone, and how much it counts in a fusion."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from mcs_cli.combine.combiner import FittedCombiner
from mcs_cli.core.arrays import Array, normalise
from mcs_cli.members.model import MemberComponent
from mcs_cli.pools.outputs import Outputs
from mcs_cli.registry.components import VIEW

ALL_COLUMNS = "(all)"  # what tables call the view of a member that is tied to none


class ViewScore(TypedDict):
    """What one kind of member does on its view. The keys are part of a result folder's format."""

    view: str
    member: str
    accuracy: float | None  # on the rows where the view is present, if there are any
    present: float  # the share of those rows
    weight: float | None  # its members' share in the fusion, if the rule learns weights


def score_views(
    kinds: Sequence[MemberComponent], outputs: Outputs, truth: Array, fitted: FittedCombiner
) -> list[ViewScore]:
    """A score for each kind of member, from the outputs of a pool in which they take turns."""
    right = outputs.cast_votes == truth
    present = outputs.cast_votes < outputs.classes
    weights = _weights(fitted, outputs.members)

    scores = []
    for position, kind in enumerate(kinds):
        members = slice(position, None, len(kinds))
        answered = present[members].sum()
        score = ViewScore(
            view=ALL_COLUMNS if kind.view is None else kind.view,
            member=kind.label(VIEW),
            accuracy=float(right[members].sum() / answered) if answered else None,
            present=float(present[members].mean()),
            weight=None if weights is None else float(weights[members].sum()),
        )
        scores.append(score)
    return scores


def _weights(fitted: FittedCombiner, members: int) -> Array | None:
    """Each member's share, if the rule has learned any. One that is not selected has none."""
    selected, rest = fitted.without_unused_members(members, may_be_absent=True)
    learned = rest.weights()
    if learned is None:
        return None
    return normalise(np.bincount(selected, learned, minlength=members))
