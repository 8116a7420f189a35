"""Paired tests on one dataset, and Holm's correction."""

import itertools

import numpy as np
import pytest
from helpers import reference
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mcs_cli.data.folds import BareRows, cut, hold_out
from mcs_cli.evaluation import paired

KNOWN = reference("statistics")


@pytest.mark.parametrize("case", KNOWN["five_by_two"])
def test_five_by_two_tests(case):
    differences = np.subtract(case["a"], case["b"]).ravel()
    for test, key in (("5x2cv-f", "F"), ("5x2cv-t", "t")):
        outcome = paired.paired_test(test, differences, 1)
        assert (outcome.statistic, outcome.p) == pytest.approx((case[key], case[f"{key}_p"]))


@pytest.mark.parametrize("case", KNOWN["repeated_cv"])
def test_corrected_and_plain_t_tests_and_the_interval(case):
    differences = np.subtract(case["a"], case["b"])
    ratio = case["test_over_train"]
    for test, key in (("corrected-t", "corrected"), ("paired-t", "plain")):
        outcome = paired.paired_test(test, differences, ratio)
        assert (outcome.statistic, outcome.p) == pytest.approx((case[f"{key}_t"], case[f"{key}_p"]))
    mean, low, high = paired.mean_interval([paired.SplitValues(differences, ratio)])
    reach = stats.t.ppf(0.975, case["df"]) * mean / case["corrected_t"]
    assert (low, high) == pytest.approx((mean - reach, mean + reach))


@pytest.mark.parametrize("test", paired.TEST_NAMES)
def test_equal_methods_and_constant_differences(test):
    assert paired.paired_test(test, np.zeros(10), 1).p == 1
    scores = np.linspace(0.7, 0.9, 10)
    assert paired.paired_test(test, (scores + 0.01) - scores, 1).p == 1


def test_holm_never_gives_a_larger_p_a_smaller_adjusted_one():
    # Scaled by 4, 3, 2 and 1 in rising order they are 0.06, 0.048, 0.04 and 0.3.
    assert paired.holm([0.02, 0.3, 0.015, 0.016]) == pytest.approx([0.06, 0.3, 0.06, 0.06])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_equals_the_closed_test_of_bonferronis(p_values):
    expected = np.zeros(len(p_values))
    for size in range(1, len(p_values) + 1):
        for family in itertools.combinations(range(len(p_values)), size):
            bonferroni = min(1, size * min(p_values[place] for place in family))
            np.maximum.at(expected, list(family), bonferroni)
    assert paired.holm(p_values) == pytest.approx(expected)


def rows_tested_by(protocol, rows):
    """The test rows of each of the protocol's splits."""
    if protocol == "holdout":
        return [hold_out(rows, 60, seed).test for seed in range(10)]
    tests = []
    if protocol == "5-fold-3-2":
        for seed in range(20):
            *_, fourth, fifth = cut(rows, 5, seed)
            tests.append([*fourth.test, *fifth.test])
        return tests
    repeats, folds = {"5x2cv": (5, 2), "kfold": (3, 10)}[protocol]
    for seed in range(repeats):
        tests += [fold.test for fold in cut(rows, folds, seed)]
    return tests


@pytest.mark.parametrize(
    ("protocol", "ratio"),
    [("5x2cv", 1), ("kfold", 1 / 9), ("5-fold-3-2", 2 / 3), ("holdout", 3 / 7)],
)
def test_default_tests_reject_a_true_null_at_about_their_rate_or_less(protocol, ratio):
    """Two nearest-mean classifiers on equally good features, refitted on each split."""
    y = np.tile([0, 1], 100)
    # As (run, classifier, row, feature).
    x = np.random.default_rng(0).normal(size=(1000, 2, 200, 5)) + 0.4 * y[:, None]
    differences = []
    for test_rows in rows_tested_by(protocol, BareRows(y)):
        tested = np.isin(np.arange(200), test_rows)
        first_mean = x[:, :, ~tested & (y == 0)].mean(axis=2, keepdims=True)
        second_mean = x[:, :, ~tested & (y == 1)].mean(axis=2, keepdims=True)
        centred = x[:, :, tested] - (first_mean + second_mean) / 2
        predicted = (centred @ (second_mean - first_mean).swapaxes(2, 3))[..., 0] > 0
        accuracies = (predicted == y[tested]).mean(axis=2)
        differences.append(accuracies[:, 0] - accuracies[:, 1])

    def rate(test):
        return np.mean(
            [paired.paired_test(test, d, ratio).p < 0.05 for d in np.transpose(differences)]
        )

    assert rate(paired.default_test(protocol)) < 0.075
    assert rate("paired-t") > 0.15


def test_only_5x2cv_has_a_test_of_its_own():
    assert [paired.default_test(name) for name in ("5x2cv", "kfold")] == ["5x2cv-f", "corrected-t"]


def test_no_difference_has_the_statistic_0_and_a_constant_one_has_none():
    assert paired.paired_test("paired-t", np.full(4, 1e-13), 1) == paired.Significance(1, 0)
    assert paired.paired_test("paired-t", np.full(4, 0.25), 1) == paired.Significance(1, None)


def test_variation_that_is_only_rounding_counts_as_none():
    differences = 0.25 + np.array([0, 1e-14, 0, -1e-14])
    assert paired.paired_test("paired-t", differences, 1).p == 1
    assert paired.mean_interval([paired.SplitValues(differences, 1)]).high == np.inf


def test_tiny_differences_are_tested_like_large_ones():
    differences = np.array([0, 1, 2, 5]) * 1e-9
    expected = stats.ttest_1samp(differences, 0).pvalue
    assert paired.paired_test("paired-t", differences, 1).p == pytest.approx(expected)
    _, low, high = paired.mean_interval([paired.SplitValues(differences, 0)])
    assert (high - low) / stats.sem(differences) == pytest.approx(2 * stats.t.ppf(0.975, 3))


def test_a_steady_difference_of_shares_varies_at_least_as_a_share_of_the_rows_does():
    expected = {-0.25: 0.25 * 0.75 / 20, 1: 1 / 20**2, 3: 1 / 20**2}
    for difference, variance in expected.items():
        assert paired.SplitValues(np.full(10, difference), 1, 20).variance == pytest.approx(
            variance
        )
    outcome = paired.paired_test("5x2cv-t", np.full(10, 0.25), 1, rows=20)
    assert outcome.statistic == pytest.approx(0.25 / (0.25 * 0.75 / 10) ** 0.5)


def test_the_interval_over_two_datasets_is_welchs():
    first = np.array([0.1, 0.4])
    second = np.array([0.5, 0.9, 0.6, 0.2, 0.7])
    interval = paired.mean_interval([paired.SplitValues(first, 0), paired.SplitValues(second, 0)])
    low, high = stats.ttest_ind(first, -second, equal_var=False).confidence_interval()
    assert interval == pytest.approx((0.415, low / 2, high / 2))


def test_values_that_show_no_variation_are_certain_only_if_exact_or_zero():
    def interval(*datasets, **options):
        samples = [paired.SplitValues(np.array(values), 1) for values in datasets]
        return paired.mean_interval(samples, **options)

    assert interval([0.5], [0.25, 0.75]) == (0.5, -np.inf, np.inf)
    assert interval([0.5, np.nan])[1:] == (-np.inf, np.inf)
    assert interval([0.5, 0.5]) == (0.5, -np.inf, np.inf)
    assert interval([0.5, 0.5], exact=True) == (0.5, 0.5, 0.5)
    assert interval([0.0, 0.0]) == (0, 0, 0)
