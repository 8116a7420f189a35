"""The built-in selectors. `votes` is each member's out-of-fold label for each row."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.evaluation.diversity import pairwise_kappa
from mcs_cli.registry.plugins import selector

Keep = Annotated[Count | Portion, "how many members, or what share"]


@selector("top")
def top(votes: Array, truth: Array, keep: Keep = 0.3) -> Array:
    """The most accurate members."""
    return (-(votes == truth).sum(axis=1)).argsort(kind="stable")[: _count(keep, len(votes))]


@selector("margin")
def margin(votes: Array, truth: Array, keep: Keep = 0.3) -> list[int]:
    """Add members one by one, favouring those that are right where the vote is close."""
    signs = np.where(votes == truth, 1.0, -1.0)
    # 1 / (|margin| + 1/|S|), but for a factor |S| that all candidates share.
    return _forward(
        votes, truth, keep, lambda tallies: signs @ (1 / (np.abs(_lead(tallies, truth)) + 1))
    )


@selector("reduce-error")
def reduce_error(votes: Array, truth: Array, keep: Keep = 0.3) -> list[int]:
    """Add the member that lowers the vote's error most (Margineantu and Dietterich 1997)."""
    return _forward(votes, truth, keep, lambda tallies: _expected_right(tallies, votes, truth))


@selector("complementarity")
def complementarity(votes: Array, truth: Array, keep: Keep = 0.3) -> list[int]:
    """Add the member most often right where the vote is not (Martínez-Muñoz et al. 2009)."""
    right = (votes == truth).astype(float)
    return _forward(votes, truth, keep, lambda tallies: right @ (_lead(tallies, truth) <= 0))


@selector("kappa")
def kappa(votes: Array, keep: Keep = 0.3) -> list[int]:
    """The pairs that agree least, by Cohen's kappa (Margineantu and Dietterich 1997)."""
    first, second = np.triu_indices(len(votes), 1)
    order = pairwise_kappa(votes)[first, second].argsort(kind="stable")
    ranked = dict.fromkeys(np.column_stack([first[order], second[order]]).ravel().tolist() or [0])
    return [*ranked][: _count(keep, len(votes))]


@selector("orientation")
def orientation(votes: Array, truth: Array, keep: Keep = 0.3) -> Array:
    """Order by the angle to the direction that would mend the pool (Martínez-Muñoz et al. 2009)."""
    signatures = np.where(votes == truth, 1.0, -1.0)
    pool = signatures.mean(axis=0)
    reference = 1 - pool * pool.sum() / ((pool @ pool) or 1)  # the diagonal, less its part on pool
    return (-(signatures @ reference).round(9)).argsort(kind="stable")[: _count(keep, len(votes))]


@selector("drep")
def drep(
    votes: Array,
    truth: Array,
    keep: Keep = 0.3,
    rho: Annotated[Portion, "the share of members, most unlike the vote, to choose among"] = 0.4,
) -> list[int]:
    """Of the members most unlike the vote, add the one that helps most (Li, Yu and Zhou 2012)."""
    chosen, rows = [int((votes == truth).sum(axis=1).argmax())], np.arange(len(truth))
    tallies = np.zeros((max(votes.max(), truth.max()) + 1, len(truth)))
    while len(chosen) < _count(keep, len(votes)):
        tallies[votes[chosen[-1]], rows] += 1
        others = np.setdiff1d(np.arange(len(votes)), chosen)
        agreement = (tallies[votes[others], rows] == tallies.max(axis=0)).sum(axis=1)
        unlike = others[agreement.argsort(kind="stable")[: int(np.ceil(rho * len(others)))]]
        chosen.append(int(unlike[_expected_right(tallies, votes[unlike], truth).argmax()]))
    return chosen


def _count(keep: float, members: int) -> int:
    return min(members, max(1, keep if isinstance(keep, int) else round(keep * members)))


def _forward(votes: Array, truth: Array, keep: float, merit: Callable[[Array], Array]) -> list[int]:
    """`merit` rates every member, given the votes (class, row) of those chosen so far."""
    tallies, rows = np.zeros((max(votes.max(), truth.max()) + 1, len(truth))), np.arange(len(truth))
    chosen: list[int] = []
    for _ in range(_count(keep, len(votes))):
        merits = merit(tallies).round(9)
        merits[chosen] = -np.inf
        chosen.append(int(merits.argmax()))
        tallies[votes[chosen[-1]], rows] += 1
    return chosen


def _lead(tallies: Array, truth: Array) -> Array:
    """The votes for the truth, less the most for another class."""
    rows, others = np.arange(len(truth)), tallies.copy()
    others[truth, rows] = 0
    return tallies[truth, rows] - others.max(axis=0)


def _expected_right(tallies: Array, votes: Array, truth: Array) -> Array:
    """The rows that the vote would have right with each member. A tie of k classes counts 1/k."""
    right, rows = votes == truth, np.arange(len(truth))
    most, said = tallies.max(axis=0), tallies[votes, rows] + 1
    leaders, leads = (tallies == most).sum(axis=0), tallies[truth, rows] == most
    level = np.where(said == most, (right | leads) / (leaders + 1), leads / leaders)
    return np.where(said > most, right, level).sum(axis=1)
