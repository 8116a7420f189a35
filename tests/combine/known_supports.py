"""Members' supports of known make, as (member, row, class)."""

import numpy as np

THREE = [[[0.5, 0.3, 0.2]], [[0.1, 0.6, 0.3]], [[0.5, 0.25, 0.25]]]


def shares(*values):
    return np.array([values]) / sum(values)


def sure_of(*labels, classes=2):
    """Supports of members that are sure of these labels."""
    return np.eye(classes)[np.array(labels)]


def noisy(members, rows, classes, seed):
    """Random supports that lean towards the true classes, and those classes."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    noise = rng.dirichlet(np.ones(classes), (members, rows))
    return 0.7 * noise + 0.3 * np.eye(classes)[truth], truth


# Out of fold, the first member is right on 3 rows of 4 and the second on 2.
LEARNED = {"known": sure_of([0, 0, 1, 0], [0, 1, 0, 1]), "truth": [0, 0, 1, 1]}
