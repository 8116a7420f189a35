"""Rank averaging, for members whose scores are on different scales."""

from typing import TypedDict

import numpy as np

from mcs_cli.combine.labelling import Scores, in_proportion
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.arrays import Array, Rng, average_ranks, one_hot
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.member import Net
from mcs_cli.pools.outputs import OutOfFold, Outputs

MOST_KNOTS = 500  # of one curve from score to rank


class RankCurves(TypedDict):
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
        for member in known.outputs.supports:
            curves.append([_rank_curve(scores) for scores in member.T])
        targets = one_hot(known.truth, known.outputs.classes) * known.row_weights[:, None]
        calibration = Logistic().fit_inputs(_rank_odds(curves, known.outputs), targets)
        return RankCurves(curves=curves, calibration=calibration)

    def predict_proba(self, state: RankCurves | None, outputs: Outputs, rng: Rng) -> Scores:
        if state is None:
            ranks = [average_ranks(member.T).T - 0.5 for member in outputs.supports]
            return Scores(in_proportion(np.sum(ranks, axis=0)))
        from mcs_cli.members.net import probabilities

        return Scores(probabilities(state["calibration"], _rank_odds(state["curves"], outputs)))


def _rank_curve(scores: Array) -> Array:
    """Rising scores, and the share of rows below each. Equal rows count half."""
    values, counts = np.unique(scores.round(12), return_counts=True)
    ranks = (counts.cumsum() - counts / 2) / len(scores)
    if len(values) > MOST_KNOTS:
        kept = np.linspace(0, len(values) - 1, MOST_KNOTS).round().astype(int)
        values = values[kept]
        ranks = ranks[kept]
    curve = np.empty((2, len(values) + 2))
    curve[:, 1:-1] = values, ranks
    # The outer knots keep new rows in order beyond the highest and the lowest score.
    curve[:, 0] = -1e-9, ranks[0] / 2
    curve[:, -1] = 1 + 1e-9, (1 + ranks[-1]) / 2
    return curve


def _rank_odds(curves: list[list[Array]], outputs: Outputs) -> Array:
    """(row, class): the log-odds of the members' mean rank."""
    total = np.zeros(outputs.supports.shape[1:])
    for member, by_class in zip(outputs.supports, curves, strict=True):
        for label, (scores, ranks) in enumerate(by_class):
            total[:, label] += np.interp(member[:, label], scores, ranks)
    mean = total / outputs.members
    return np.log(mean / (1 - mean))
