"""Belief rules as fusion rules: their decisions, discounting and known identities."""

import numpy as np
import pytest
from helpers import means, table, write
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


def test_evidence_is_given_though_a_file_lacks_rows(mcs):
    whole = write("a.csv", "id,a,b,a|b\n1,0.2,0.8,0\n2,0.5,0.3,0.2\n3,0.5,0.5,0\n4,0.1,0.9,0\n")
    partial = write("b.csv", "id,a,b\n1,0.3,0.7\n3,0.9,0.1\n")
    fused = table(mcs("fuse", whole, partial, "--rule", "dempster", "--evidence").out)
    assert_allclose(fused["conflict"], [0.38, 0, 0.5, 0], atol=1e-5)
    assert_allclose(fused["belief(a)"], [0.06 / 0.62, 0.5, 0.9, 0.1], atol=1e-5)
    assert_allclose(fused["plausibility(a)"], [0.06 / 0.62, 0.7, 0.9, 0.1], atol=1e-5)
