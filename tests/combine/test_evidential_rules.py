"""Belief rules as fusion rules: their decisions, discounting and known identities."""

import numpy as np
import pytest
from helpers import means, table, write
from known_supports import LEARNED, as_known, as_outputs, binary, built, decided, noisy, shares
from numpy.testing import assert_allclose

from mcs_cli import InputError, fuse, run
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


def test_listed_reliabilities_discount_each_member():
    decision = fuse(binary([1], [0]), {"name": "dempster", "discount": [0.8, 0.5]})
    assert_allclose(decision.evidence.conflict, [0.4])
    assert_allclose(decision.scores, shares(0.1 + 0.05, 0.4 + 0.05))


def test_a_member_keeps_its_own_reliability_where_another_is_absent():
    present = np.array([[True, False], [False, True]])
    outputs = as_outputs(binary([1, 1], [1, 1]), present=present)
    known = as_known(LEARNED["known"], LEARNED["truth"])
    for discount in (True, [0.75, 0.5]):
        decision = decided(outputs, {"name": "dempster", "discount": discount}, known)
        assert_allclose(decision.evidence.masses.belief()[:, 1], [0.75, 0.5])


def test_evidence_is_kept_where_a_member_lacks_every_row():
    outputs = as_outputs(binary([0.8], [0.1]), present=np.array([[True], [False]]))
    evidence = decided(outputs, "conjunctive").evidence
    assert_allclose(evidence.masses.belief(), [[0.2, 0.8]])
    assert evidence.keeps_conflict


@pytest.mark.parametrize("rule", ["dempster", "conjunctive", "yager"])
def test_dominance_keeps_each_class_whose_plausibility_reaches_every_belief(rule):
    values = np.array([[0.5, 0.2, 0.3], [0.6, 0.1, 0.3], [0.2, 0.1, 0.7]])
    outputs = Outputs.of([Masses((0b001, 0b010, 0b110), values, 3)], ClassList.numbered(3))
    sets = decided(outputs, {"name": rule, "decision": "dominance"}).sets
    assert sets.astype(int).tolist() == [[1, 1, 0], [1, 0, 0], [1, 1, 1]]
    assert decided(outputs, rule).sets is None


def test_the_conjunctive_rule_scores_as_dempsters_but_keeps_the_conflict():
    decision = fuse(binary([0.8], [0.7]), "conjunctive")
    assert_allclose(decision.scores, shares(0.06, 0.56))
    assert_allclose(decision.evidence.masses.belief(), [[0.06, 0.56]])


@pytest.mark.parametrize(
    ("rule", "members", "classes", "message"),
    [
        ({"name": "dempster", "discount": [1, 1]}, 3, 2, "one reliability for each of 3 members"),
        ({"name": "florea", "discount": [1, 1]}, 3, 2, "one reliability"),
        ({"name": "bold", "discount": [1, 1]}, 3, 2, "one reliability"),
        ("dubois-prade", 2, 13, "13 classes is over the limit of 12"),
        ("bold", 2, 12, "12 classes is over the limit of 11"),
    ],
)
def test_what_a_belief_rule_cannot_do_is_refused_beforehand(rule, members, classes, message):
    with pytest.raises(InputError, match=message):
        built("rule", rule).check(members, ClassList.numbered(classes))
    built("rule", rule).check(None, ClassList.numbered(2))
