"""Simultaneous intervals for the gains of many rules."""

import numpy as np

from mcs_cli.evaluation.gains import simultaneous_gains


def test_intervals_for_many_rules_hold_for_all_at_once():
    false_findings = 0
    for draw in np.random.default_rng(0).normal(size=(100, 13, 41)):
        gains = simultaneous_gains(dict(enumerate(draw[1:])), np.zeros(41), 1)
        if any(gain.low > 0 or gain.high < 0 for gain in gains.values()):
            false_findings += 1
    assert false_findings <= 10
