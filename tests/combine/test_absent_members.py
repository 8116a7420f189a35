"""A member that is absent on a row says nothing there, under every rule."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import local_experts

from mcs_cli.combine.combiner import Combiner
from mcs_cli.data.features import ClassList, Features
from mcs_cli.evidence.masses import Masses
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import names_needing_no_options

ROWS = 80
X, SUPPORTS, TRUTH = local_experts(ROWS, members=4)
CLASSES = ClassList.numbered(3)
KNOWN = slice(ROWS)
NEW = slice(ROWS, None)
PRIOR = np.array([10, 30, 10])
RULES = [*names_needing_no_options("rule"), {"name": "dempster", "discount": True}]


def by_accuracy(supports, known, truth):
    """A user's rule that learns."""
    return np.tensordot((known.argmax(axis=2) == truth).mean(axis=1), supports, 1)


def by_neighbours(supports, region):
    return np.einsum("mr,mrk->rk", region.right.mean(axis=2) + 0.1, supports)


def outputs_on(rows, absent=None, members=slice(None), with_features=True):
    supports = SUPPORTS[members, rows].copy()
    if absent is not None:
        supports[absent] = np.nan
    features = Features.of_numbers(X[rows]) if with_features else None
    return Outputs.of(list(supports), CLASSES, features)


def decide(stages, known, new):
    fitted = Combiner.of(stages).fit(OutOfFold(known, TRUTH[KNOWN]), PRIOR, seed=0)
    return fitted.decide(new, TRUTH[NEW])


def gaps(seed):
    """Whether each member is absent on each row. In the first row all are."""
    absent = np.random.default_rng(seed).random((4, ROWS)) < 0.3
    absent[:, 0] = True
    return absent


@pytest.mark.parametrize("rule", [*RULES, by_accuracy, by_neighbours], ids=str)
@pytest.mark.parametrize("with_features", [True, False])
def test_whatever_stands_in_an_absent_members_place_changes_no_score(rule, with_features):
    known = outputs_on(KNOWN, gaps(0), with_features=with_features)
    new = outputs_on(NEW, gaps(1), with_features=with_features)
    loud = replace(new, supports=np.where(new.present[..., None], new.supports, [0, 0, 1]))
    answered = new.present.any(axis=0)
    expected = decide({"fusion": rule}, known, new)
    found = decide({"fusion": rule}, known, loud)
    assert found.scores[answered] == pytest.approx(expected.scores[answered])
    assert expected.best[0] == 1  # the commonest class in training


# These learn something of one member from the others' outputs.
JOINT = {"bks", "stacking", "rank-mean", "greedy", "optimal", "meta-des", "des-clustering"}


@pytest.mark.parametrize(
    "rule",
    [rule for rule in [*RULES, by_accuracy] if str(rule) not in JOINT | {"dawid-skene"}],
    ids=str,
)
def test_a_member_that_is_absent_on_all_new_rows_might_never_have_been_trained(rule):
    new = outputs_on(NEW, absent=0)
    others = slice(1, None)
    found = decide({"fusion": rule}, outputs_on(KNOWN), new)
    without = decide(
        {"fusion": rule}, outputs_on(KNOWN, members=others), outputs_on(NEW, members=others)
    )
    assert found.scores == pytest.approx(without.scores, abs=1e-5)


@pytest.mark.parametrize(
    ("rule", "key"), [("bayes", "likelihood"), ("decision-templates", "templates")]
)
def test_a_member_is_judged_on_its_own_rows_alone(rule, key):
    absent = np.zeros((4, ROWS), bool)
    absent[0, ROWS // 2 :] = True
    known = OutOfFold(outputs_on(KNOWN, absent), TRUTH[KNOWN])
    own_rows = known.rows(np.arange(ROWS // 2))
    built = Combiner.of({"fusion": rule}).rule
    assert built.fit(known, None)[key][0] == pytest.approx(built.fit(own_rows, None)[key][0])
    assert known.accuracies[0] == own_rows.accuracies[0]


@pytest.mark.parametrize("rule", ["greedy", "optimal"])
@pytest.mark.parametrize("loss", ["brier", "log-loss", "error"])
def test_a_perfect_member_gets_its_weight_however_seldom_it_is_present(rule, loss):
    perfect = np.eye(3)[TRUTH[KNOWN]]
    perfect[ROWS // 4 :] = np.nan
    known = Outputs.of([SUPPORTS[0, KNOWN], perfect], CLASSES)
    combiner = Combiner.of({"fusion": {"name": rule, "loss": loss}})
    assert combiner.fit(OutOfFold(known, TRUTH[KNOWN]), PRIOR, 0).weights()[1] > 0.95


def test_one_members_rule_answers_by_the_prior_where_that_member_is_absent():
    absent = gaps(1)
    rule = {"name": "member", "index": 2}
    scores = decide({"fusion": rule}, outputs_on(KNOWN), outputs_on(NEW, absent)).scores
    assert scores == pytest.approx(np.where(absent[2, :, None], [0.2, 0.6, 0.2], SUPPORTS[2, NEW]))


def test_an_absent_members_mass_is_on_the_whole_frame():
    masses = Masses((0b001, 0b110), np.array([[0.5, 0.5], [np.nan, np.nan]]), 3)
    supports = np.array([[np.nan] * 3, [0.2, 0.3, 0.5]])
    first, second = Outputs.of([masses, supports], CLASSES).sources()
    assert dict(zip(first.sets, first.values[1], strict=True)) == {1: 0, 6: 0, 7: 1}
    assert dict(zip(second.sets, second.values[0], strict=True)) == {1: 0, 2: 0, 4: 0, 7: 1}


@pytest.mark.parametrize(
    "stages",
    [{"select": {"name": name, "keep": 2}} for name in names_needing_no_options("select")]
    + [{"correct": {"name": "som", "reference": kind}} for kind in ("labels", "agreement")],
    ids=str,
)
def test_steps_before_the_rule_take_no_vote_from_an_absent_member(stages):
    def scores(fill):
        known, new = outputs_on(KNOWN, gaps(0)), outputs_on(NEW, gaps(1))
        known = replace(known, supports=np.where(known.present[..., None], known.supports, fill))
        new = replace(new, supports=np.where(new.present[..., None], new.supports, fill))
        return decide(stages, known, new).scores

    assert scores([0.8, 0.1, 0.1]) == pytest.approx(scores([0.1, 0.1, 0.8]))
