"""The built-in selectors, written as plain functions.

`votes` (member, row) is each member's out-of-fold label, and `truth` (row,) the true class.
`tallies` (class, row) counts the votes of the members that have been chosen so far.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.evaluation.diversity import pairwise_kappa
from mcs_cli.registry.plugins import selector

Keep = Annotated[Count | Portion, "how many members, or what share"]
DIGITS = 9  # merits that agree this far are tied, so that the earlier member wins on any processor


@selector("top")
def top(votes: Array, truth: Array, keep: Keep = 0.3) -> Array:
    """The most accurate members."""
    right_rows = (votes == truth).sum(axis=1)
    best_first = (-right_rows).argsort(kind="stable")
    return best_first[: _number_to_keep(keep, len(votes))]


@selector("margin")
def margin(votes: Array, truth: Array, keep: Keep = 0.3) -> list[int]:
    """Add members one by one, favouring those that are right where the vote is close."""
    signs = np.where(votes == truth, 1.0, -1.0)

    def merits(tallies: Array) -> Array:
        # With S chosen, this is 1 / (|margin| + 1/|S|) but for a factor |S| that all members share.
        closeness = 1 / (np.abs(_lead_of_truth(tallies, truth)) + 1)
        return signs @ closeness

    return _select_greedily(votes, truth, keep, merits)


@selector("reduce-error")
def reduce_error(votes: Array, truth: Array, keep: Keep = 0.3) -> list[int]:
    """Add the member that lowers the vote's error most (Margineantu and Dietterich 1997)."""

    def merits(tallies: Array) -> Array:
        return _right_rows_if_added(tallies, votes, truth)

    return _select_greedily(votes, truth, keep, merits)


@selector("complementarity")
def complementarity(votes: Array, truth: Array, keep: Keep = 0.3) -> list[int]:
    """Add the member most often right where the vote is not (Martínez-Muñoz et al. 2009)."""
    is_right = (votes == truth).astype(float)

    def merits(tallies: Array) -> Array:
        vote_fails = _lead_of_truth(tallies, truth) <= 0
        return is_right @ vote_fails

    return _select_greedily(votes, truth, keep, merits)


@selector("kappa")
def kappa(votes: Array, keep: Keep = 0.3) -> list[int]:
    """The pairs that agree least, by Cohen's kappa (Margineantu and Dietterich 1997)."""
    if len(votes) == 1:
        return [0]
    first, second = np.triu_indices(len(votes), 1)
    kappas = pairwise_kappa(votes)[first, second]
    order = kappas.argsort(kind="stable")
    pairs = np.column_stack([first[order], second[order]])
    by_first_appearance = list(dict.fromkeys(pairs.ravel().tolist()))
    return by_first_appearance[: _number_to_keep(keep, len(votes))]


@selector("orientation")
def orientation(votes: Array, truth: Array, keep: Keep = 0.3) -> Array:
    """Order by the angle to the direction that would mend the pool (Martínez-Muñoz et al. 2009)."""
    signatures = np.where(votes == truth, 1.0, -1.0)
    pool_signature = signatures.mean(axis=0)
    squared_length = (pool_signature @ pool_signature) or 1
    # A perfect member's signature is all ones. The reference is the part of it that the pool lacks.
    reference = 1 - pool_signature * pool_signature.sum() / squared_length
    # All signatures are equally long, so the largest product has the smallest angle.
    alignment = (signatures @ reference).round(DIGITS)
    best_first = (-alignment).argsort(kind="stable")
    return best_first[: _number_to_keep(keep, len(votes))]


@selector("drep")
def drep(
    votes: Array,
    truth: Array,
    keep: Keep = 0.3,
    rho: Annotated[Portion, "the share of members, most unlike the vote, to choose among"] = 0.4,
) -> list[int]:
    """Of the members most unlike the vote, add the one that helps most (Li, Yu and Zhou 2012)."""
    rows = np.arange(len(truth))
    tallies = _empty_tallies(votes, truth)
    most_accurate = (votes == truth).sum(axis=1).argmax()
    chosen = [int(most_accurate)]
    while len(chosen) < _number_to_keep(keep, len(votes)):
        tallies[votes[chosen[-1]], rows] += 1
        remaining = np.setdiff1d(np.arange(len(votes)), chosen)
        agrees_with_vote = tallies[votes[remaining], rows] == tallies.max(axis=0)
        most_unlike_first = agrees_with_vote.sum(axis=1).argsort(kind="stable")
        candidate_count = int(np.ceil(rho * len(remaining)))
        candidates = remaining[most_unlike_first[:candidate_count]]
        merits = _right_rows_if_added(tallies, votes[candidates], truth)
        chosen.append(int(candidates[merits.argmax()]))
    return chosen


def _number_to_keep(keep: float, members: int) -> int:
    """An int is a number of members, and a float a share of them. At least one is kept."""
    number = keep if isinstance(keep, int) else round(keep * members)
    return min(members, max(1, number))


def _empty_tallies(votes: Array, truth: Array) -> Array:
    classes = max(votes.max(), truth.max()) + 1
    return np.zeros((classes, len(truth)))


def _select_greedily(
    votes: Array, truth: Array, keep: float, merits_given: Callable[[Array], Array]
) -> list[int]:
    """Add the best remaining member, again and again. `merits_given(tallies)` rates all members."""
    rows = np.arange(len(truth))
    tallies = _empty_tallies(votes, truth)
    chosen: list[int] = []
    for _ in range(_number_to_keep(keep, len(votes))):
        merits = merits_given(tallies).round(DIGITS)
        merits[chosen] = -np.inf
        best = int(merits.argmax())
        chosen.append(best)
        tallies[votes[best], rows] += 1
    return chosen


def _lead_of_truth(tallies: Array, truth: Array) -> Array:
    """For each row, the votes for the true class less the most votes for another class."""
    rows = np.arange(len(truth))
    wrong_tallies = tallies.copy()
    wrong_tallies[truth, rows] = 0
    return tallies[truth, rows] - wrong_tallies.max(axis=0)


def _right_rows_if_added(tallies: Array, votes: Array, truth: Array) -> Array:
    """For each member, how many rows the vote would get right if that member joined it.

    A row on which the true class ties with others, k classes in all, counts as 1/k.
    """
    rows = np.arange(len(truth))
    top_tally = tallies.max(axis=0)
    leaders = (tallies == top_tally).sum(axis=0)
    truth_leads = tallies[truth, rows] == top_tally

    # The class that a member votes for then wins alone, joins the leaders, or stays behind them.
    is_right = votes == truth
    new_tally = tallies[votes, rows] + 1
    credit_if_tied = (is_right | truth_leads) / (leaders + 1)
    credit_if_behind = truth_leads / leaders
    credit = np.where(new_tally == top_tally, credit_if_tied, credit_if_behind)
    credit = np.where(new_tally > top_tally, is_right, credit)
    return credit.sum(axis=1)
