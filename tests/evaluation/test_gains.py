"""Simultaneous intervals for the gains of many rules."""

import itertools

import numpy as np
import pytest
from scipy import stats

from mcs_cli.evaluation.gains import (
    jackknife_blocks,
    pseudo_values,
    simultaneous_gains,
    unseen_share,
)
from mcs_cli.evaluation.metric import Answers
from mcs_cli.registry.components import component_of_kind


def test_intervals_for_many_rules_hold_for_all_at_once():
    false_findings = 0
    for draw in np.random.default_rng(0).normal(size=(100, 13, 41)):
        gains = simultaneous_gains(dict(enumerate(draw[1:])), np.zeros(41), 1)
        if any(gain.low > 0 or gain.high < 0 for gain in gains.values()):
            false_findings += 1
    assert false_findings <= 10


ACCURACY = component_of_kind("metric", "accuracy").built
ROC_AUC = component_of_kind("metric", "roc-auc").built


def test_there_are_30_to_200_blocks_and_fewer_for_more_scores():
    for classes, blocks in {1: 200, 4: 100, 20: 30}.items():
        assert set(jackknife_blocks(np.arange(1000), classes, 0)) == set(range(blocks))


def test_the_rows_of_a_unit_share_a_block():
    first, second, again = jackknife_blocks(np.array([9, 4, 9]), 2, 0)
    assert first == again != second


def test_the_pseudo_values_of_accuracy_are_the_blocks_own_accuracies():
    answers = Answers(np.zeros(6, int), np.array([0, 0, 0, 1, 1, 0]), np.ones((6, 2)))
    values = pseudo_values(ACCURACY, answers, np.array([0, 1, 0, 1, 2, 2]))
    assert values == pytest.approx([2 / 3, 1, 0.5, 0.5])


def test_a_block_with_all_rows_of_a_class_leaves_the_score_as_it_is():
    second = np.array([0.5, 0.1, 0.9])
    answers = Answers(np.array([1, 0, 0]), np.zeros(3, int), np.c_[1 - second, second], 1)
    assert pseudo_values(ROC_AUC, answers, np.arange(3)) == pytest.approx([0.5, 0.5, 1.5, -0.5])


def test_twelve_rows_are_unseen_for_labels_and_six_for_scores():
    assert [unseen_share(ACCURACY, 48), unseen_share(ROC_AUC, 48)] == [1 / 4, 1 / 8]
    assert unseen_share(ACCURACY, 0) == 12


def gain(rival, baseline=None, runners_up=(), direction=1, **options):
    """The gain from the blocks' values, before which goes a score that must not matter."""
    if baseline is None:
        baseline = np.zeros(len(rival))
    rival, baseline, *others = [np.append(99, blocks) for blocks in (rival, baseline, *runners_up)]
    return simultaneous_gains({"a": rival}, baseline, direction, others, **options)["a"]


SPREAD = np.random.default_rng(0).normal(0, 0.1, (3, 40))
SPREAD -= SPREAD.mean(axis=1, keepdims=True)


def test_one_rival_on_many_blocks_gets_about_students_interval_and_p():
    differences = 0.02 + SPREAD[0]
    estimate, low, high, p = gain(differences)
    error = stats.sem(differences)
    assert estimate == pytest.approx(0.02)
    assert (estimate - low) / error == pytest.approx(stats.t.ppf(0.975, 39), rel=0.06)
    assert (high - estimate) / error == pytest.approx(stats.t.ppf(0.9975, 39), rel=0.1)
    assert p == pytest.approx(stats.ttest_1samp(differences, 0).pvalue, abs=0.02)
    assert gain(-differences, direction=-1) == (estimate, low, high, p)


def test_on_few_blocks_p_is_that_of_flipping_their_signs():
    differences = np.array([3, 1, 4, 1, 5, 9, -2, 6]) / 8
    sums = np.array(list(itertools.product([-1, 1], repeat=8))) @ differences
    assert gain(differences).p == pytest.approx(np.mean(abs(sums) >= differences.sum()), abs=0.01)


def test_a_single_differing_block_gets_the_normal_interval():
    estimate, low, _, p = gain([0.4, 0, 0, np.nan])
    assert (estimate, p) == (0.1, 1)
    assert (estimate - low) / 0.1 == pytest.approx(1.96, rel=0.05)


def test_a_steady_gain_has_the_least_p_of_4000_draws_and_no_gain_has_p_1():
    assert gain(np.full(40, 0.25)) == pytest.approx((0.25, 0.25, 0.25, 1 / 4001), abs=1e-9)
    assert gain(np.zeros(40)) == pytest.approx((0, 0, 0, 1), abs=1e-9)
    assert simultaneous_gains({}, np.zeros(41), 1) == {}


def test_unseen_rows_add_a_share_of_the_baselines_variance():
    baseline = 4 * SPREAD[0]
    rival = baseline + SPREAD[0]
    widened = gain(rival, baseline, runners_up=[rival - 1], unseen=0.5)
    assert widened.low == pytest.approx((1 + 0.5 * 4**2) ** 0.5 * gain(rival, baseline).low)


def test_a_gain_is_the_least_over_all_baselines():
    rival = np.full(40, 0.1)
    baseline = SPREAD[0]
    runner_up = 0.09 + SPREAD[1]
    over_both = gain(rival, baseline, [runner_up])
    over_runner_up = gain(rival, runner_up)
    assert over_both._replace(high=0) == pytest.approx(over_runner_up._replace(high=0))
    assert over_runner_up.high < over_both.high < 1.2 * over_runner_up.high


def test_without_a_gain_p_is_that_against_the_baseline_itself():
    rival = 0.05 + SPREAD[0]
    assert gain(rival, runners_up=[rival]).p == gain(rival).p


def test_more_rivals_widen_each_ones_interval():
    rivals = {str(place): np.append(0, blocks) for place, blocks in enumerate(SPREAD)}
    low = simultaneous_gains(rivals, np.zeros(41), 1)["0"].low
    sidak = stats.t.ppf((1 + 0.95 ** (1 / 3)) / 2, 39)
    assert -low / stats.sem(SPREAD[0]) == pytest.approx(sidak, rel=0.06)
