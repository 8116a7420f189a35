"""One round of AdaBoost for any number of classes (SAMME; Zhu et al. 2009)."""

import numpy as np

from mcs_cli.core.arrays import Array


def samme(wrong: Array, weights: Array, classes: int) -> tuple[float, Array]:
    """A member's say, which is positive if it beats chance, and the rows' next weights."""
    total = weights.sum()
    error = np.clip(weights @ wrong / total, 1e-10, 1 - 1e-10)
    odds = (1 - error) / error * (classes - 1)
    raised = weights * np.where(wrong, odds, 1)
    return float(np.log(odds)), raised * (total / raised.sum())
