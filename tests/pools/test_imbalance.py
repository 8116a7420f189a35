"""The pools for imbalanced classes."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import blobs, states
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import recall_score
from stub_trainer import stub_trainer, wrong_on

from mcs_cli import Ensemble
from mcs_cli.data.features import Features
from mcs_cli.pools import imbalance


@pytest.mark.parametrize(
    "pool",
    ["under-bagging", "smote-bagging", "easy-ensemble", "self-paced", "rusboost", "smoteboost"],
)
def test_an_imbalance_pools_first_member_sees_even_classes(pool):
    x, y = blobs([200, 20], spread=6)
    model = Ensemble("naive-bayes", {"name": pool, "size": 2}).fit(x, y)
    assert np.ptp(states(model)[0]["state"]["prior"]) < 1e-9


def test_rusboost_finds_a_faint_rare_class_though_some_trees_are_pruned_to_a_leaf():
    rng = np.random.default_rng(0)
    y = np.tile([0] * 24 + [1], 200)
    x = rng.normal(size=(len(y), 1)) + 0.6 * y[:, None]
    for seed in range(8):
        model = Ensemble("c45", {"name": "rusboost", "size": 20}, random_state=seed)
        predicted = model.fit(x[:600], y[:600]).predict(x[600:])
        assert recall_score(y[600:], predicted, average=None).prod() ** 0.5 > 0.5  # 0.62 at best


def classes_of(*sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


@pytest.mark.parametrize(
    ("sizes", "draws"), [((30, 12, 15), [12, 12, 12]), ((30, 3, 11), [10, 3, 10])]
)
def test_under_bagging_cuts_classes_to_the_rarest_but_not_below_ten_rows(sizes, draws):
    labels = classes_of(*sizes)
    trainer = stub_trainer(labels, np.full(len(labels), 0.5))
    drawn = imbalance.UnderBagging().fit_member(trainer, 0)["drawn"]
    assert np.bincount(labels, drawn * 2).tolist() == draws


def test_held_out_rows_are_neither_drawn_nor_counted():
    labels = classes_of(30, 14, 2)
    weights = [1] * 42 + [0] * 4
    drawn = imbalance.UnderBagging().fit_member(stub_trainer(labels, weights), 0)["drawn"]
    assert np.bincount(labels, drawn).tolist() == [12, 12, 0]
    assert not drawn[42:].any()


def test_rusboost_starts_with_even_classes_and_keeps_them_even():
    labels = [*classes_of(20, 4, 1, 1), 1]
    weights = [0.5] * 25 + [0, 0]
    trainer = stub_trainer(labels, weights, answer=wrong_on([0, 1, 20], []))
    first, second = imbalance.RusBoost(size=2).fit(trainer)
    error = (2 / 20 + 1 / 4) / 3
    odds = 2 * (1 - error) / error
    assert first["weight"] == pytest.approx(np.log(odds))
    for member in (first, second):
        assert np.bincount(labels, member["drawn"] > 0).tolist() == [10, 4, 1, 0]
        assert_allclose(np.bincount(labels, member["drawn"]), [5, 5, 5, 0])
    assert second["drawn"][20] / second["drawn"][21] == pytest.approx(odds)


def test_rusboost_keeps_the_weight_that_the_user_gave_a_class():
    labels = classes_of(20, 4)
    trainer = stub_trainer(labels, np.where(labels, 3, 1))
    drawn = imbalance.RusBoost().resample(trainer, 0, np.full(24, 0.01))
    assert_allclose(np.bincount(labels, drawn), [3.5, 10.5])


def test_easy_ensemble_boosts_each_balanced_sample_to_the_same_total_weight():
    labels = classes_of(30, 10)
    answer = wrong_on([30, 31], [], [], [30], [31], [32])
    trainer = stub_trainer(labels, np.full(40, 0.5), answer=answer)
    pool = imbalance.EasyEnsemble(size=2, rounds=3)
    members = list(pool.fit(trainer))
    assert pool.member_count(1, 1) == len(members) == 6
    # The first sample's boosting ends early, so a copy of its last member fills in.
    assert [member["index"] for member in members] == [0, 1, 1, 3, 4, 5]
    assert members[0]["drawn"].tolist() == [0.5] * 20
    weights = np.array([member["weight"] for member in members])
    assert weights[2] == 0
    log_odds = np.log([19, 37, 73])
    assert_allclose(weights[3:], log_odds / log_odds.sum())
    assert weights[:3].sum() == pytest.approx(1)


def self_paced_chances(hardness, factor, bins):
    """Algorithm 1 of Liu et al. (2020): a bin's share is 1 / (its mean hardness + the factor)."""
    edges = np.linspace(hardness.min(), hardness.max(), bins + 1)
    bin_of_row = np.digitize(hardness, edges[1:-1])
    chances = []
    for number in bin_of_row:
        in_bin = hardness[bin_of_row == number]
        chances.append(1 / (in_bin.mean() + factor) / len(in_bin))
    return np.array(chances)


def test_self_paced_draws_by_the_hardness_that_the_members_so_far_show():
    labels = classes_of(120, 30)
    supports = np.random.default_rng(0).dirichlet([0.6, 0.3], size=(4, 150))
    supports[1] = supports[0]
    supports = 0.2 + 0.6 * supports  # so that the bins do not start at a hardness of 0
    trainer = stub_trainer(labels, np.full(150, 0.5), answer=lambda index, sample: supports[index])
    members = list(imbalance.SelfPaced(size=4, bins=3).fit(trainer))
    for index, member in enumerate(members):
        hardness = 1 - supports[:index, :120, 0].mean(axis=0) if index else np.ones(120)
        chances = self_paced_chances(hardness, np.tan(np.pi / 2 * index / 4), bins=3)
        waits = trainer.rng(index).exponential(size=120) / chances
        expected = np.zeros(150)
        expected[waits.argsort()[:30]] = 0.5
        expected[120:] = 0.5
        assert_array_equal(member["drawn"], expected)


# Class 0 is the largest. The others are two pairs of near rows, and a lone row. The last row,
# which would be the nearest to two of them, is held out.
SMOTE_LABELS = [*classes_of(24, 4, 1), 1]
SMOTE_X = np.array([*range(100, 124), 0, 1, 10, 12, 50, 11])[:, None]
SMOTE_WEIGHTS = np.array([1] * 24 + [0.5, 2, 3, 4, 5, 0])


def test_smote_grows_each_class_between_its_rows_and_their_neighbours():
    trainer = stub_trainer(SMOTE_LABELS, SMOTE_WEIGHTS, SMOTE_X)
    sample = imbalance.SmoteBoost(neighbours=1).resample(trainer, 0, 7 * SMOTE_WEIGHTS)
    parents = sample.times[30:]
    assert sample.labels[30:].tolist() == [1] * 20 + [2] * 23
    assert set(parents) == {24, 25, 26, 27, 28}
    assert_array_equal(sample.groups, sample.times)
    assert_array_equal(sample.weights, [*7 * SMOTE_WEIGHTS, *SMOTE_WEIGHTS[parents]])

    segment_of = {24: (0, 1), 25: (0, 1), 26: (10, 12), 27: (10, 12)}
    new_values = sample.features.values[30:, 0]
    for parent, value in zip(parents[:20], new_values, strict=False):
        low, high = segment_of[parent]
        assert low < value < high
    assert new_values[20:].tolist() == [50] * 23


def test_smotes_neighbours_are_found_anew_for_other_rows_or_another_count():
    trainer = stub_trainer(SMOTE_LABELS, SMOTE_WEIGHTS, SMOTE_X)

    def new_values(neighbours, weights):
        in_fold = replace(trainer, sample=trainer.sample.with_weights(weights))
        sample = imbalance.SmoteBoost(neighbours=neighbours).resample(in_fold, 0, weights)
        return sample.features.values[30:, 0]

    assert not np.isin(new_values(1, SMOTE_WEIGHTS).astype(int), range(1, 10)).any()
    assert np.isin(new_values(3, SMOTE_WEIGHTS).astype(int), range(1, 10)).any()
    without_the_lightest = np.where(SMOTE_WEIGHTS < 1, 0, SMOTE_WEIGHTS)
    assert len(new_values(1, without_the_lightest)) == 21 + 23


def test_smote_bagging_bootstraps_each_class_before_it_grows_them():
    trainer = stub_trainer(SMOTE_LABELS, SMOTE_WEIGHTS, SMOTE_X)
    sample = imbalance.SmoteBagging().fit_member(trainer, 0)["drawn"]
    counts = sample.weights[:29] / SMOTE_WEIGHTS[:29]
    assert np.bincount(SMOTE_LABELS[:29], counts).tolist() == [24, 4, 1]
    assert np.bincount(sample.labels[30:]).tolist() == [0, 20, 23]


def test_a_new_rows_categories_and_gaps_come_from_the_nearer_end():
    values = np.array([[2, 0, np.nan], [6, 1, 8]])
    features = Features(values, levels=np.array([0, 2, 0]))
    generator = SimpleNamespace(random=lambda shape: np.array([0.25, 0.75]).reshape(shape))
    rows = imbalance._rows_between(features, np.array([0, 0]), np.array([1, 1]), generator)
    assert_array_equal(rows, [[3, 0, np.nan], [5, 1, 8]])
