"""Measures of how differently members err (Kuncheva and Whitaker 2003).

`right` says whether each member is right on each row, and `votes` gives its label there. Both are
(member, row).
"""

from typing import NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array

LISTED_MEMBERS = 25  # a trial's record has single members' figures for no more than this many
PAIRED_MEMBERS = 200  # pairwise measures look at no more members than this


class PoolDescription(TypedDict):
    """The accuracy and the diversity of a pool on one trial's test rows."""

    members: int
    accuracies: list[float]  # of the first members
    worst: float
    mean: float
    best: float
    oracle: float  # the share of rows that some member gets right
    # Means over pairs of members, which a lone member lacks. None if no pair defines the measure.
    disagreement: NotRequired[float]
    q: NotRequired[float | None]  # Yule's Q
    double_fault: NotRequired[float]
    kappa: NotRequired[float | None]  # of being right, whereas `pairwise_kappa` is of the labels


def disagreement(right: Array) -> float:
    """The share of rows on which just one of two members is right, averaged over all pairs."""
    members, rows = right.shape
    right_members = right.sum(axis=0)
    wrong_members = members - right_members
    pairs = max(1, members * (members - 1) // 2)
    return float(right_members @ wrong_members / pairs / rows)


def pairwise_kappa(votes: Array) -> Array:
    """Cohen's kappa between members' labels, (member, member); 1 if both always give one class."""
    members, rows = votes.shape
    agreeing_rows = np.zeros((members, members))
    by_chance = np.zeros((members, members))
    for label in np.flatnonzero(np.bincount(votes.ravel())):
        gives_label = (votes == label).astype(np.float32)
        agreeing_rows += gives_label @ gives_label.T
        shares = gives_label.mean(axis=1, dtype=float)
        by_chance += np.outer(shares, shares)
    return 1 - (1 - agreeing_rows / rows) / np.maximum(1 - by_chance, 1e-12)


def kappa_error(votes: Array, truth: Array) -> list[list[float]]:
    """The points of a kappa-error diagram (Margineantu and Dietterich 1997).

    The first list has the kappa of each pair of members, and the second has their mean error.
    """
    votes = votes[:LISTED_MEMBERS]
    if len(votes) < 2:
        return []
    first, second = np.triu_indices(len(votes), 1)
    kappas = pairwise_kappa(votes)[first, second]
    errors = (votes != truth).mean(axis=1)
    mean_errors = (errors[first] + errors[second]) / 2
    return [kappas.round(3).tolist(), mean_errors.round(3).tolist()]


def describe_pool(right: Array) -> PoolDescription:
    """The members' accuracies, the oracle's accuracy, and the pairwise measures of diversity."""
    members, rows = right.shape
    accuracies = right.mean(axis=1)
    description = PoolDescription(
        members=members,
        accuracies=accuracies[:LISTED_MEMBERS].round(6).tolist(),
        worst=float(accuracies.min()),
        mean=float(accuracies.mean()),
        best=float(accuracies.max()),
        oracle=float(right.any(axis=0).mean()),
    )
    if members == 1:
        return description

    # For each pair, the rows that both get right, that only one does, and that neither does.
    paired = right[:PAIRED_MEMBERS].astype(float)
    first, second = np.triu_indices(len(paired), 1)
    right_rows = paired.sum(axis=1)
    both = (paired @ paired.T)[first, second]
    only_first = right_rows[first] - both
    only_second = right_rows[second] - both
    neither = rows - both - only_first - only_second

    concordant = both * neither
    discordant = only_first * only_second
    # How often a pair would disagree by chance, times rows**2: one is right and the other wrong.
    by_chance = (both + only_first) * (only_first + neither)
    by_chance += (both + only_second) * (only_second + neither)
    description["disagreement"] = disagreement(right)
    description["q"] = _mean_ratio(concordant - discordant, concordant + discordant)
    description["double_fault"] = float(neither.mean() / rows)
    description["kappa"] = _mean_ratio(2 * (concordant - discordant), by_chance)
    return description


def _mean_ratio(numerators: Array, denominators: Array) -> float | None:
    """The mean of the ratios whose denominator is not 0, if there are any."""
    defined = denominators > 0
    if not defined.any():
        return None
    return float((numerators[defined] / denominators[defined]).mean())
