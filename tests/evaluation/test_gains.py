"""Simultaneous intervals for the gains of many rules."""

import numpy as np

from mcs_cli.evaluation.gains import simultaneous_gains


def test_intervals_for_many_rules_hold_for_all_at_once():
    draws = np.random.default_rng(0).normal(size=(100, 13, 41))
    found = (simultaneous_gains(dict(enumerate(own[1:])), 0 * own[0], 1) for own in draws)
    assert np.mean([any(g.low > 0 or g.high < 0 for g in gains.values()) for gains in found]) <= 0.1
