"""Finding the rows that are copies of each other."""

import numpy as np

from mcs_cli.data.copies import find_copies, find_twins


def test_twins_are_copies_only_where_chance_would_not_make_them():
    rng = np.random.default_rng(0)
    measured = rng.normal(size=(300, 3))
    ticked = rng.integers(2, size=(300, 3)).astype(float)
    assert find_twins(measured.T) is None
    assert len(set(find_twins(ticked.T))) == 8
    assert find_copies(ticked) is None
    measured[0] = [np.nan, 0.0, 1.0]
    copies = find_copies(np.vstack([measured, [-np.nan, -0.0, 1.0]]))
    assert len(set(copies)) == 300
    assert copies[0] == copies[-1]
