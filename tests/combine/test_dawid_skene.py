"""The rule dawid-skene, against Bayes' rule with the true matrices, and its model written out."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_crowds import answering_by_class, crowd, symmetric
from numpy.testing import assert_allclose

from mcs_cli import fuse
from mcs_cli.combine import confusions
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.confusions import NO_LABEL, class_probabilities, fit_confusions
from mcs_cli.combine.rules.dawid_skene import has_flipped, learn_trust
from mcs_cli.combine.votes import Votes
from mcs_cli.core import limits
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.pools.outputs import OutOfFold, Outputs

RULE = Combiner.of({"fusion": "dawid-skene"})
# The first source calls a third class the first, and the second calls it the second.
BIASED = [
    [[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.6, 0.05, 0.35]],
    [[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.6, 0.35]],
    *symmetric([0.7, 0.5, 0.4], 3),
]
CROWDS = {
    "one expert": (symmetric([0.95, 0.65, 0.65], 2), None, [0.5, 0.5]),
    "spammers": (symmetric([0.9] * 8 + [0.5] * 12, 2), 5, [0.5, 0.5]),
    "liars": (symmetric([0.8] * 10 + [0.1] * 5, 2), 5, [0.5, 0.5]),
    "biased": (BIASED, None, [1 / 3] * 3),
    "a rare class": (symmetric(np.linspace(0.6, 0.9, 20), 2), 5, [0.95, 0.05]),
}


def fused(votes, anchors=None):
    return class_probabilities(learn_trust(votes, anchors)["confusions"], votes)


def accuracy(scores, truth):
    return np.mean(scores.argmax(axis=1) == truth)


def as_outputs(votes, filler=0):
    """The votes as members' outputs, which say `filler` wherever they are absent."""
    labels = np.full((votes.source_count, votes.item_count), filler)
    labels[votes.sources, votes.items] = votes.labels
    present = np.zeros(labels.shape, bool)
    present[votes.sources, votes.items] = True
    supports = np.eye(votes.classes)[labels]
    return Outputs(supports, ClassList.numbered(votes.classes), present=present)


@pytest.mark.parametrize("name", CROWDS)
def test_without_labels_it_beats_the_vote_and_nears_bayes_with_the_true_matrices(name):
    matrices, per_item, prior = CROWDS[name]
    votes, truth = crowd(matrices, 3000, per_item, prior)
    ideal = np.tile(np.log(prior), (len(truth), 1))
    np.add.at(ideal, votes.items, np.log(matrices)[votes.sources, :, votes.labels])
    found = accuracy(fused(votes), truth)
    assert found > accuracy(votes.shares, truth) + 0.03
    assert found > accuracy(ideal, truth) - 0.04


def test_reliability_is_each_sources_accuracy():
    accuracies = [0.9, 0.8, 0.7, 0.6, 0.5, 0.15]
    votes, _ = crowd(symmetric(accuracies, 3), 3000)
    assert_allclose(learn_trust(votes)["reliability"], accuracies, atol=0.03)


def test_a_large_crowd_has_two_levels_only_if_its_sources_fail_together():
    independent, _ = crowd(symmetric([0.75] * 100, 2), per_item=10)
    clear, _ = crowd(symmetric([0.97] * 100, 2), 300, per_item=10)
    hard, _ = crowd(symmetric([0.53] * 100, 2), 300, per_item=10, seed=1)
    assert len(learn_trust(independent)["confusions"]["prior"]) == 1
    assert len(learn_trust(clear.followed_by(hard))["confusions"]["prior"]) == 2


def test_a_round_is_that_of_the_model_written_out_with_full_arrays(monkeypatch):
    monkeypatch.setattr(confusions, "LEAST_CHANGE", np.inf)  # so that one round settles it
    monkeypatch.setattr(confusions, "LEAST_GAIN", -np.inf)
    votes, _ = crowd(symmetric([0.9, 0.7, 0.6, 0.5], 3), 40, per_item=3)
    said = np.zeros((40, 4, 3))  # (item, source, answer)
    said[votes.items, votes.sources, votes.labels] = 1
    shares = said.sum(axis=1) / 3
    beliefs = np.stack([shares**2, shares * (1 - shares)], axis=1)  # (item, level, class)

    counts = np.einsum("isa,ilk->salk", said, beliefs)
    pooled = counts.sum(axis=0) + 1 / 3
    either_level = pooled.sum(axis=1, keepdims=True)
    pooled = (pooled / pooled.sum(axis=0) + 0.3 * either_level / either_level.sum(axis=0)) / 1.3
    right = np.einsum("sklk->s", counts)
    overall = (right.sum() + 1) / (said.sum() + 2)
    own = (right + 4 * overall) / (said.sum(axis=(0, 2)) + 4)
    ratios = (own / (1 - own)) / (overall / (1 - overall))
    usual = pooled * np.where(np.eye(3)[:, None], ratios[:, None, None, None], 1)
    matrices = counts + 10 * usual / usual.sum(axis=1, keepdims=True)
    matrices /= matrices.sum(axis=1, keepdims=True)

    leads = shares == shares.max(axis=1, keepdims=True)
    class_sizes = (shares + leads / leads.sum(axis=1, keepdims=True)).sum(axis=0) + 1
    level_sizes = beliefs.sum(axis=0) + 0.5
    prior = class_sizes * level_sizes / level_sizes.sum(axis=0)
    joint = (prior * np.exp(np.einsum("isa,salk->ilk", said, np.log(matrices)))).sum(axis=1)

    model = fit_confusions(votes, votes.shares, np.full(40, NO_LABEL), np.ones(40))
    assert_allclose(class_probabilities(model, votes), joint / joint.sum(axis=1, keepdims=True))


@given(st.integers(0, 1000), st.integers(2, 4), st.integers(1, 5), st.integers(1, 40))
def test_the_order_of_items_sources_and_classes_decides_nothing(seed, classes, per_item, items):
    rng = np.random.default_rng(seed)
    votes, _ = crowd(symmetric(rng.uniform(0.3, 1, 6), classes), items, per_item, seed=seed)
    item_order = rng.permutation(items)
    new_class = rng.permutation(classes)
    renamed = replace(
        votes, sources=rng.permutation(6)[votes.sources], labels=new_class[votes.labels]
    ).of_items(item_order)

    def probabilities(votes):
        model = fit_confusions(votes, votes.shares, np.full(items, NO_LABEL), np.ones(items))
        return class_probabilities(model, votes)

    expected = probabilities(votes)
    assert_allclose(expected.sum(axis=1), 1)
    assert_allclose(probabilities(renamed)[:, new_class], expected[item_order], atol=1e-9)


def test_a_few_labels_anchor_it_where_most_sources_lie():
    votes, truth = crowd(symmetric([0.9, 0.9, 0.15, 0.15, 0.15, 0.15], 2))
    anchors = np.where(np.arange(600) < 30, truth, NO_LABEL)
    assert accuracy(fused(votes), truth) < 0.1
    assert accuracy(fused(votes, anchors), truth) > 0.9


def test_a_few_wrong_labels_flip_nothing():
    votes, truth = crowd(symmetric([0.8] * 5, 2))
    anchors = np.where(np.arange(600) < 4, 1 - truth, NO_LABEL)
    assert accuracy(fused(votes, anchors), truth) > 0.9


def test_labelled_arrays_are_joined_by_the_rows_to_fuse():
    votes, truth = crowd(symmetric([0.95, 0.65, 0.65], 2), 2000)
    supports = as_outputs(votes).supports
    decision = fuse(supports[:, 4:], "dawid-skene", known=supports[:, :4], truth=truth[:4])
    assert np.mean(decision.labels == truth[4:]) > 0.92  # the vote has 0.85


def test_swapped_classes_are_seen_as_flipped():
    votes, _ = crowd(symmetric([0.5] * 15, 3))
    probabilities = fused(votes)
    assert not has_flipped(probabilities, votes)
    assert has_flipped(probabilities[:, [1, 0, 2]], votes)


def test_a_class_in_anothers_place_is_seen_as_flipped():
    votes, truth = crowd(symmetric([0.95] * 3, 3))
    assert has_flipped(np.eye(3)[np.minimum(truth, 1)], votes)


def test_a_fit_that_flips_the_classes_gives_way_to_the_vote():
    votes, truth = answering_by_class(seed=13)
    answered = np.flatnonzero(votes.answers_by_item)
    votes = votes.of_items(answered)
    model = fit_confusions(votes, votes.shares, np.full(len(answered), -1), np.ones(len(answered)))
    assert accuracy(class_probabilities(model, votes), truth[answered]) < 0.55

    decision = RULE.fit(None, np.zeros(2), 0).decide(as_outputs(votes))
    assert_allclose(decision.scores, votes.shares)
    assert accuracy(decision.scores, truth[answered]) > 0.7


def test_sources_that_only_ever_give_one_answer_still_count():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=1000)
    own_class = np.arange(8) % 2
    item, source = np.nonzero(
        rng.random((1000, 8)) < np.where(truth[:, None] == own_class, 0.5, 0.1)
    )
    votes = Votes(item, source, own_class[source], np.ones(len(item)), 1000, 8, 2)
    assert accuracy(fused(votes), truth) >= accuracy(votes.shares, truth) - 0.01


@pytest.mark.parametrize("is_labelled", [False, True])
def test_what_an_absent_member_holds_says_nothing(is_labelled):
    votes, truth = crowd(symmetric([0.9, 0.8, 0.7, 0.6], 3), 100, per_item=2)
    scores = []
    for filler in (0, 2):
        outputs = as_outputs(votes, filler)
        known = OutOfFold(outputs, truth) if is_labelled else None
        scores.append(RULE.fit(known, np.bincount(truth), 0).decide(outputs).scores)
    assert_allclose(*scores)


def test_a_row_on_which_all_members_are_absent_gets_the_shares_of_the_classes():
    votes, truth = crowd(symmetric([0.9, 0.8, 0.7], 2), 50)
    outputs = as_outputs(votes)
    outputs.present[:, 0] = False
    fitted = RULE.fit(OutOfFold(outputs, truth), np.bincount(truth), 0)
    shares = np.bincount(truth) / len(truth)
    assert_allclose(fitted.decide(outputs).scores[0], shares)
    assert_allclose(fitted.decide(outputs.rows(slice(1))).scores[0], shares)


def test_a_rows_weight_counts_as_copies_of_it():
    votes, truth = crowd(symmetric([0.9, 0.7, 0.6], 2), 60)
    weights = np.arange(60) % 3
    copies = np.repeat(np.arange(60), weights)
    weighted = learn_trust(votes, truth, weights)
    copied = learn_trust(votes.of_items(copies), truth[copies])
    assert_allclose(weighted["reliability"], copied["reliability"])
    assert_allclose(
        class_probabilities(weighted["confusions"], votes),
        class_probabilities(copied["confusions"], votes),
        atol=0.01,
    )


@pytest.mark.parametrize("key", ["prior", "pooled", "totals", "log_likelihoods"])
def test_a_stored_array_of_another_shape_never_reaches_a_kernel(key):
    votes, _ = crowd(symmetric([0.9, 0.7, 0.6], 3), 30)
    model = learn_trust(votes)["confusions"]
    model[key] = model[key][..., :2]
    with pytest.raises(ValueError, match="shape"):
        class_probabilities(model, votes)


def test_matrices_that_would_not_fit_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "ANSWER_CELLS", 50)
    with pytest.raises(InputError, match="use the rule vote"):
        learn_trust(crowd(symmetric([0.9, 0.7], 2), 30)[0])
