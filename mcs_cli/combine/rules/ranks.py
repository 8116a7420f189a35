"""Rank averaging, for members whose scores are on different scales."""

from typing import TypedDict

import numpy as np

from mcs_cli.combine.labelling import Scores, scaled_to_one
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.arrays import Array, Rng, average_ranks
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.member import Net
from mcs_cli.pools.outputs import OutOfFold, Outputs

MOST_KNOTS = 500  # of one curve from score to rank, which keeps a saved model small
DECIMALS = 12  # scores that differ only beyond these are equal, but for rounding
MIDDLE_RANK = 0.5  # of a row on which no member is present
MARGIN = 1e-9  # how far outside 0 and 1 a curve's outer knots lie


class RankCurves(TypedDict):
    """How scores become ranks among the labelled rows, and mean ranks become probabilities."""

    curves: list[list[Array]]  # for each member and class: scores, and their ranks from 0 to 1
    calibration: Net


class RankMean(Rule[RankCurves | None]):
    """The mean of a row's ranks among the labelled rows, as a probability. It suits AUC.

    Without labelled rows, it is the mean rank among the rows that are fused together.
    """

    family = "fixed"

    @property
    def needs_labels(self) -> bool:
        return False

    def reads_batch(self, labelled: bool) -> bool:
        return not labelled

    def fit(self, known: OutOfFold, rng: Rng) -> RankCurves:
        curves = []
        for supports, is_present in zip(
            known.outputs.supports, _presence(known.outputs), strict=True
        ):
            own_rows = supports[is_present] if is_present.any() else supports
            curves.append([_rank_curve(class_scores) for class_scores in own_rows.T])
        targets = known.targets()
        calibration = Logistic().fit_inputs(_mean_rank_log_odds(curves, known.outputs), targets)
        return RankCurves(curves=curves, calibration=calibration)

    def predict_proba(self, state: RankCurves | None, outputs: Outputs, rng: Rng) -> Scores:
        if state is None:
            # As on the curves, a rank counts the rows below, and half of the equal ones.
            ranks = [average_ranks(supports.T).T - 0.5 for supports in outputs.supports]
            return Scores(scaled_to_one(np.sum(ranks, axis=0)))

        from mcs_cli.members.net_kernels import probabilities

        log_odds = _mean_rank_log_odds(state["curves"], outputs)
        return Scores(probabilities(state["calibration"], log_odds))


def _rank_curve(scores: Array) -> Array:
    """An array (2, knot) of rising scores, and of the share of rows below each.

    Rows with an equal score count half.
    """
    knots, counts = np.unique(scores.round(DECIMALS), return_counts=True)
    ranks = (counts.cumsum() - counts / 2) / len(scores)
    if len(knots) > MOST_KNOTS:
        kept = np.linspace(0, len(knots) - 1, MOST_KNOTS).round().astype(int)
        knots = knots[kept]
        ranks = ranks[kept]

    # The outer knots keep new rows in order beyond the highest and the lowest score.
    lowest_rank = ranks[0] / 2
    highest_rank = (1 + ranks[-1]) / 2
    knots = np.concatenate([[-MARGIN], knots, [1 + MARGIN]])
    ranks = np.concatenate([[lowest_rank], ranks, [highest_rank]])
    return np.array([knots, ranks])


def _mean_rank_log_odds(curves: list[list[Array]], outputs: Outputs) -> Array:
    """The log-odds of the members' mean rank, as (row, class)."""
    present = _presence(outputs)
    total = np.zeros((len(outputs), outputs.classes))
    for member, curve_by_class in enumerate(curves):
        for label, (knots, ranks) in enumerate(curve_by_class):
            rank = np.interp(outputs.supports[member, :, label], knots, ranks)
            total[:, label] += rank * present[member]
    members = present.sum(axis=0)[:, None]
    mean_rank = np.where(members > 0, total / np.maximum(members, 1), MIDDLE_RANK)
    return np.log(mean_rank / (1 - mean_rank))


def _presence(outputs: Outputs) -> Array:
    """Whether each member has an output for each row, as (member, row)."""
    if outputs.present is None:
        return np.ones((outputs.members, len(outputs)), bool)
    return outputs.present
