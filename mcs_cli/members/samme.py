"""One round of AdaBoost for any number of classes (SAMME; Zhu et al. 2009)."""

import numpy as np

from mcs_cli.core.arrays import Array

LEAST_ERROR = 1e-10  # an error of exactly 0 or 1 would give a vote of infinite weight


def samme_round(wrong: Array, weights: Array, classes: int) -> tuple[float, Array]:
    """The weight of a member's vote, and the rows' next weights, which keep their sum.

    `wrong` says which rows the member gets wrong. Its vote is positive if it beats chance.
    """
    total = weights.sum()
    error = np.clip(weights @ wrong / total, LEAST_ERROR, 1 - LEAST_ERROR)
    odds = (1 - error) / error * (classes - 1)
    raised = weights * np.where(wrong, odds, 1)
    return float(np.log(odds)), raised * (total / raised.sum())
