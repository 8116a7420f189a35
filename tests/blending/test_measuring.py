"""Every way to fuse is measured on the same folds, by the same metric."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, log_loss
from small_files import as_supports, known_rows, refusal

from mcs_cli.blending.measuring import CrossValidation, Measurement
from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.threads import serial_map
from mcs_cli.evaluation.gains import jackknife_blocks, pseudo_values, simultaneous_gains

TRUTH = (np.arange(30) < 6).astype(int)
CHANCES = 0.2 * TRUTH + np.random.default_rng(0).uniform(0.1, 0.7, (3, 30))
KNOWN = known_rows(as_supports(*CHANCES), TRUTH)
MEAN = Combiner.of({"fusion": "mean"})
CALIBRATED = Combiner.of({"fusion": "mean", "calibrate": "platt"})


def test_a_rule_that_learns_nothing_is_scored_once_on_the_chosen_members():
    validation = CrossValidation(KNOWN, "log-loss", seed=0, repeats=3)
    on_all = validation.measure("all", MEAN)
    assert on_all.score == pytest.approx(log_loss(TRUTH, CHANCES.mean(axis=0)))
    assert len(on_all.answers) == 1
    on_two = validation.measure("two", MEAN, [0, 2])
    assert on_two.score == pytest.approx(log_loss(TRUTH, CHANCES[[0, 2]].mean(axis=0)))
    assert "oracle" in refusal(validation.measure, "all", Combiner.of({"fusion": "oracle"}))


def test_what_learns_gets_the_mean_of_repeats_on_different_folds():
    validation = CrossValidation(KNOWN, "log-loss", seed=0, repeats=2)
    measured = validation.measure("all", CALIBRATED)
    first, second = [log_loss(repeat.truth, repeat.scores) for repeat in measured.answers]
    assert first != second
    assert measured.score == pytest.approx((first + second) / 2)
    baseline = validation.measure("mean", MEAN)
    gain = validation.gains({"all": measured}, baseline, [], serial_map)["all"]
    assert gain.estimate == pytest.approx(baseline.score - measured.score)


def test_the_best_method_is_the_first_of_equals_and_never_an_undefined_one():
    scores = {"undefined": np.nan, "low": 0.25, "high": 0.5, "as high": 0.5}
    methods = [Measurement(name, [], score) for name, score in scores.items()]
    assert CrossValidation(KNOWN, "accuracy", 0, 1).best(methods).name == "high"
    by_loss = CrossValidation(KNOWN, "log-loss", 0, 1)
    assert by_loss.best(methods).name == "low"
    assert by_loss.merit(methods[1]) == -0.25


def test_groups_are_the_independent_cases_and_one_group_is_too_few():
    def in_groups(size):
        known = known_rows(as_supports(*CHANCES), TRUTH, groups=np.arange(30) // size)
        return CrossValidation(known, "accuracy", 0, 1)

    assert in_groups(1).independent_cases() == (30, 6)
    assert in_groups(3).independent_cases() == (10, 2)
    assert refusal(in_groups, 30).startswith("the labelled rows form one group")


def test_a_gain_allows_for_unseen_rows_as_if_the_classes_were_as_rare_as_the_rarer():
    validation = CrossValidation(KNOWN, "accuracy", seed=0, repeats=1)
    rule = validation.measure("mean", MEAN)
    first = validation.measure("first", MEAN, [0])
    second = validation.measure("second", MEAN, [1])
    assert first.score == accuracy_score(TRUTH, CHANCES[0] > 0.5)

    def values(method):
        blocks = jackknife_blocks(np.arange(30), classes=2, seed=0)
        return pseudo_values(validation.metric, method.answers[0], blocks)

    unseen = 12 / (2 * 6)  # 12 rows, beside the 6 rare ones and as many others
    expected = simultaneous_gains(
        {"mean": values(rule)}, values(first), 1, [values(second)], unseen
    )
    assert validation.gains({"mean": rule}, first, [second], serial_map) == expected
