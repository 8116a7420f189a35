"""Belief rules as fusion rules: their decisions, discounting and known identities."""

import numpy as np
import pytest
from helpers import means
from known_supports import LEARNED, noisy, shares
from numpy.testing import assert_allclose

from mcs_cli import fuse, run
from mcs_cli.combine.combiner import Combiner
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import Masses
from mcs_cli.pools.outputs import Outputs


def test_cautious_copes_with_evidential_nets_that_leave_the_frame_empty():
    spec = {"dataset": "seeds", "member": "evidential-net", "fusion": "cautious"}
    assert means(run(spec, repeats=2))["cautious"] > 0.8


def test_yager_at_once_decides_as_dempster_however_many_members():
    supports = np.random.default_rng(0).dirichlet(np.ones(4), (60, 200))
    assert (fuse(supports, "yager").labels == fuse(supports, "dempster").labels).all()


def test_on_singletons_cautious_is_max_and_the_union_rules_agree():
    supports = noisy(4, 50, 3, 0)[0]
    assert (fuse(supports, "cautious").labels == fuse(supports, "max").labels).all()
    assert_allclose(fuse(supports, "disjunctive").scores, fuse(supports, "dubois-prade").scores)


def test_discounting_uses_the_measured_accuracies():
    supports = [[[0.2, 0.8]], [[0.9, 0.1]]]
    measured = fuse(supports, {"name": "dempster", "discount": True}, **LEARNED).scores
    a = np.array([0.15, 0.6])
    b = np.array([0.45, 0.05])
    assert_allclose(measured, shares(*(a * b + 0.5 * a + 0.25 * b + 0.125 / 2)))


@pytest.mark.parametrize(
    ("decision", "expected"),
    {"pignistic": [0.4, 0.3, 0.3], "belief": [0.4, 0, 0], "plausibility": [0.4, 0.6, 0.6]}.items(),
)
def test_evidential_decisions(decision, expected):
    outputs = Outputs.of([Masses((1, 6), np.array([[0.4, 0.6]]), 3)], ClassList.numbered(3))
    fitted = Combiner.of({"fusion": {"name": "dempster", "decision": decision}}).fit(
        None, np.ones(3), 0
    )
    assert_allclose(fitted.decide(outputs).scores, [expected])
