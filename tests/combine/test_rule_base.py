"""What the base class does for every rule: absent members, results, and bare masses."""

import numpy as np
import pytest
from known_supports import as_known, as_outputs, binary, built, decided, shares, sure_of
from numpy.testing import assert_allclose

from mcs_cli import InputError, Rule
from mcs_cli.combine.step import Context
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import Masses
from mcs_cli.pools.outputs import OutOfFold


def returning(result):
    class Constant(Rule):
        def predict_proba(self, state, outputs, rng):
            return result

    return Constant


def test_a_rule_that_declares_nothing_is_a_plain_one_that_learns_nothing():
    rule = built("rule", returning(None))
    declared = ["upper_bound", "reads_masses", "only_weighs", "has_loss", "has_learned_weights"]
    declared += ["gives_sets", "keeps_rows", "by_batch", "cross_fitted", "learns", "needs_labels"]
    assert [name for name in declared if getattr(rule, name)] == []
    assert rule.members_after(5) == 1


def test_scores_are_scaled_to_one_and_masses_give_their_pignistic_probabilities():
    outputs = as_outputs(binary([0.5]))
    assert decided(outputs, returning([[0, 0.25]])).scores.tolist() == [[0, 1]]
    decision = decided(outputs, returning(Masses((0b01, 0b11), np.array([[0.6, 0.4]]), 2)))
    assert_allclose(decision.scores, [[0.8, 0.2]])
    assert np.isnan(decision.evidence.conflict).all()


@pytest.mark.parametrize("result", [[1, 1], [[1, -0.1]], [[1, np.inf]], [[1, np.nan]]])
def test_other_results_are_refused(result):
    with pytest.raises(InputError, match=r"Constant must return \(rows, classes\) of numbers from"):
        decided(as_outputs(binary([0.5])), returning(result))


def with_gaps():
    """Three members give 0.1, 0.4 and 0.9 on five rows, but each lacks some of the rows."""
    present = np.array([[1, 0, 1, 0, 1], [1, 1, 0, 1, 1], [1, 0, 1, 1, 1]], bool)
    return as_outputs(binary([0.1] * 5, [0.4] * 5, [0.9] * 5), present=present)


def test_each_row_is_fused_from_the_members_that_have_it():
    decision = decided(with_gaps())
    assert_allclose(decision.scores[:, 1], [1.4 / 3, 0.4, 0.5, 0.65, 1.4 / 3])
    assert decision.evidence is None
    weighted = decided(with_gaps(), {"name": "mean", "weights": [3, 0, 1]})
    assert_allclose(weighted.scores[:, 1], [0.3, 0.4, 0.3, 0.9, 0.3])


def test_only_weights_that_are_all_zero_are_replaced_for_the_members_that_are_left():
    rule, _ = built("rule", {"name": "product", "weights": [0, 0, 2]}).restricted_to(None, [0, 1])
    assert rule.weights == [1, 1]
    rule, _ = built("rule", {"name": "yager", "discount": [0, 0, 1]}).restricted_to(None, [0, 1])
    assert rule.discount == [0, 0]


def test_a_lone_member_may_lack_rows():
    outputs = as_outputs(binary([0.1, 0.4]), present=np.ones((1, 2), bool))
    assert_allclose(decided(outputs, {"name": "mean", "weights": [2]}).scores[:, 1], [0.1, 0.4])


def test_a_rule_that_needs_all_members_is_given_them_all():
    known = as_known(sure_of([0, 1], [0, 1], [1, 1]), [0, 1])
    scores = decided(with_gaps(), "bks", known).scores
    assert scores[[0, 4]].tolist() == [[1, 0]] * 2
    assert scores[2].tolist() == [0.5, 0.5]  # the vote of the two members that are present
    assert built("rule", "oracle").restricted_to(None, [0]) is None
    assert built("rule", "rank-mean").restricted_to(None, [0]) is not None


def test_weights_are_counted_once_the_members_are_known():
    choice = {"name": "mean", "weights": [1, 2, 3]}
    built("rule", choice).check(None, ClassList.numbered(2))
    with pytest.raises(InputError, match="there are 3 weights for 2 members; give one each"):
        decided(as_outputs(binary([0.5], [0.5])), choice)


def test_any_rule_that_learns_nothing_combines_bare_masses():
    sources = [Masses((0b01, 0b11), np.array([[0.6, 0.4]]), 2), Masses((0b10,), np.ones((1, 1)), 2)]
    combined = built("rule", "max").combine(sources, "AB")
    assert_allclose(combined.masses.belief(), shares(0.8, 1))
    assert np.isnan(combined.conflict).all()
    refusals = [
        ("bayes", "it learns from labelled rows"),
        ("oracle", "it learns from labelled rows"),
        ({"name": "mean", "weights": [1]}, "1 weights for 2 members"),
    ]
    for choice, message in refusals:
        with pytest.raises(InputError, match=message):
            built("rule", choice).combine(sources, "AB")


def test_each_stage_and_seed_has_draws_of_its_own():
    def draw(seed, stage):
        return Context(seed, stage, np.ones(2)).rng.random()

    assert draw(0, "fusion") == draw(0, "fusion")
    assert len({draw(0, "fusion"), draw(0, "select"), draw(1, "fusion")}) == 3


@pytest.mark.parametrize(
    ("kind", "choice", "classes", "rows"),
    [
        ("rule", "greedy", 2, 50_000),
        ("rule", "ola", 2, 20_000),
        ("correct", {"name": "som", "steps": 1}, 2, 50_000),
        ("calibrate", "temperature", 2, 100_000),
        ("calibrate", "platt", 2, 250_000),
        ("calibrate", "platt", 200, 4_000),
        ("decide", {"maximise": "f1"}, 2, 50_000),
    ],
)
def test_a_step_learns_from_a_sample_of_a_long_table(monkeypatch, kind, choice, classes, rows):
    sizes = []

    def sample(known, most, rng):
        sizes.append(most)
        return known

    monkeypatch.setattr(OutOfFold, "sample", sample)
    known = as_known(sure_of([0, 1], classes=classes), [0, 1])
    built(kind, choice).fit(known, np.random.default_rng(0))
    assert sizes == [rows]
