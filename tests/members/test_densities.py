"""Naive Bayes and Gaussian masses, against their formulas on a few rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from small_samples import features_of, output_of, sample_of, spy_on

from mcs_cli import MassFunction
from mcs_cli.members import naive_bayes
from mcs_cli.members.gaussian_bpa import GaussianBPA
from mcs_cli.members.naive_bayes import NaiveBayes, SwarmNaiveBayes, log_likelihoods
from mcs_cli.members.search.minimiser import Minimiser

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
GAP = np.nan


def shares(scores):
    scores = np.array(scores, float)
    return scores / scores.sum(axis=-1, keepdims=True)


def test_gaussians_have_the_weighted_mean_and_variance_of_their_class_plus_smoothing():
    values = [0, 4, 5, 11, 7, 99]
    sample = sample_of(values, [0, 0, 1, 1, 2, 2], [3, 1, 1, 1, 1, 0])
    column_variance = np.var([0, 0, 0, 4, 5, 11, 7])
    variances = np.array([3, 9, column_variance])  # a lone row takes that of the column
    deviations = np.sqrt(variances + 0.5 * column_variance)
    expected = [4, 2, 1] * norm.pdf([[3], [8]], [1, 8, 7], deviations)
    assert_allclose(output_of(NaiveBayes(smoothing=0.5), sample, [3, 8]), shares(expected))


def test_no_class_is_narrower_than_the_rounding_to_the_columns_mean_step():
    sample = sample_of([0, 0, 2, 10], [0, 0, 1, 1])  # with steps of 2 and 8
    expected = norm.pdf(1, [0, 6], [5 / 12**0.5, 4])
    assert_allclose(output_of(NaiveBayes(smoothing=1e-12), sample, [1]), shares([expected]))
    two_values = sample_of([0, 0, 6, 6], [0, 0, 1, 1])
    expected = norm.pdf(2, [0, 6], 6 / 12**0.5)
    assert_allclose(output_of(NaiveBayes(smoothing=1e-12), two_values, [2]), shares([expected]))


def test_a_class_of_little_weight_has_a_variance_of_its_own():
    sample = sample_of([0, 4, 5, 11], [0, 0, 1, 1], [0.75] * 4)
    expected = norm.pdf(3, [2, 8], [2, 3])
    assert_allclose(output_of(NaiveBayes(smoothing=1e-12), sample, [3]), shares([expected]))


def test_wild_values_count_as_if_they_lay_on_their_fences():
    """The median is 50 and the median deviation 26, so the fences are 20 x 26 away from 50."""

    def supports(lowest, highest):
        values = [lowest, *range(100), highest]
        return output_of(NaiveBayes(), sample_of(values, np.arange(102) > 30), [20, 60])

    assert_allclose(supports(-1e9, 1e9), supports(-470, 570))


def test_a_constant_or_empty_column_says_nothing():
    sample = sample_of([[0.1, GAP]] * 4, [0, 0, 1, 1], [1, 2, 2, 1])
    assert_allclose(output_of(NaiveBayes(), sample, [[5, 1], [0.1, GAP]]), 0.5)
    logs = log_likelihoods(NaiveBayes().fit(sample), features_of([[5, 1]]))
    assert (logs[0] == 0).all()


def test_a_gap_among_numbers_counts_by_how_often_each_class_has_one():
    values = [[0, 1], [4, 1], [GAP, 1], [5, 1], [11, 1], [GAP, 1], [GAP, 1], [GAP, 1]]
    sample = sample_of(values, [0, 0, 0, 1, 1, 1, 1, 2])
    present = np.array([2 + 1, 2 + 1, 0 + 1]) / [3 + 2, 4 + 2, 1 + 2]
    # The last class has no value, and takes the column's mean and variance.
    densities = norm.pdf(3, [2, 8, 5], [2, 3, np.std([0, 4, 5, 11])])
    expected = [3, 4, 1] * np.array([present * densities, 1 - present])
    found = output_of(NaiveBayes(smoothing=1e-12), sample, [[3, GAP], [GAP, 1]])
    assert_allclose(found, shares(expected))


def test_a_gap_among_categories_is_a_category_only_if_training_had_one():
    values = [[0, 0], [1, 0], [GAP, 1], [1, 1]]
    sample = sample_of(values, [0, 0, 1, 1], [2, 1, 4, 1], levels=[2, 2])
    expected = [[3 * (3 / 6) * (1 / 5), 5 * (1 / 8) * (6 / 7)], [3 * (1 / 6), 5 * (5 / 8)]]
    assert_allclose(output_of(NaiveBayes(), sample, [[0, 1], [GAP, GAP]]), shares(expected))


def test_log_likelihoods_list_the_numbers_before_the_categories():
    sample = sample_of(
        [[0, -1, 1], [0, 1, 0], [1, -1, 0], [0, 1, 0]], [0, 0, 1, 1], levels=[2, 0, 3]
    )
    state = NaiveBayes(smoothing=1e-12).fit(sample)
    logs = log_likelihoods(state, features_of([[0, 3, 1]], [2, 0, 3]))[:, :, 0]
    assert_allclose(logs, [[-4.5, -4.5], np.log([3 / 4, 2 / 4]), np.log([2 / 5, 1 / 5])])


def test_a_huge_value_of_either_sign_goes_to_the_wider_class():
    sample = sample_of([-1, 0, 1, -9, 9], [0, 0, 0, 1, 1])
    assert_allclose(output_of(NaiveBayes(), sample, [1e308, -1e308])[:, 1], 1)


def test_the_search_minimises_the_weight_of_the_wrong_rows_over_the_unit_box():
    seen = {}

    class Corners(Minimiser):
        def run(self, search, points, values):
            seen["box"] = (search.low, search.high)
            seen["errors"] = search.objective(np.array([[0.0, 0], [1, 0], [0, 1]]))
            search.best = np.array([0.5, 0])
            search.end_step()

    values = [[0, 0], [0, 1], [1, 0], [1, 1]]
    sample = sample_of(values, [0, 0, 1, 1], [1, 2, 8, 4], levels=[2, 2])
    member = SwarmNaiveBayes(search={"name": Corners, "steps": 1})
    found = output_of(member, sample, [[0, 1]])
    assert seen["box"] == (0, 1)
    assert seen["errors"].tolist() == [3, 0, 3]  # only the first column outweighs the prior
    assert_allclose(found, shares([[3 * (4 / 5) ** 0.5, 12 * (1 / 14) ** 0.5]]))


def test_the_search_scores_its_points_on_5000_rows_at_most(monkeypatch):
    calls = spy_on(monkeypatch, naive_bayes, "log_likelihoods")
    member = SwarmNaiveBayes(search={"name": "pso", "population": 4, "steps": 1})
    member.fit(sample_of(range(5001), np.arange(5001) % 2))
    _, features = calls[0]
    assert len(features) == 5000


def three_classes(columns):
    """In each column, the classes have the means 0, 3 and 6, and a deviation of 1."""
    values = np.tile(np.array([[-1, 1, 2, 4, 5, 7]]).T, columns)
    return sample_of(values, [0, 0, 1, 1, 2, 2])


def mass_of_set(masses):
    return dict(zip(masses.sets, masses.values[0], strict=True))


def test_the_k_likeliest_classes_get_the_kth_density_as_their_mass():
    first, second, third = shares(norm.pdf(3.5, [3, 6, 0]))
    masses = output_of(GaussianBPA(), three_classes(1), [3.5])
    assert mass_of_set(masses) == pytest.approx({0b010: first, 0b110: second, 0b111: third}, 1e-3)


def test_a_gap_gives_all_its_mass_to_ignorance():
    assert mass_of_set(output_of(GaussianBPA(), three_classes(1), [GAP])) == {7: pytest.approx(1)}


def test_an_outlier_leaves_every_class_some_mass():
    masses = output_of(GaussianBPA(), three_classes(1), [60])
    assert_allclose(masses.values, [[1, 1e-12, 1e-12]], rtol=1e-6)


def test_the_columns_masses_are_joined_by_dempsters_rule():
    def nested(value, likeliest_first):
        densities = sorted(shares(norm.pdf(value, [0, 3, 6])), reverse=True)
        sets = [tuple(likeliest_first[:size]) for size in (1, 2, 3)]
        return MassFunction(dict(zip(sets, densities, strict=True)), "ABC")

    expected = nested(3.5, "BCA").combine(nested(1, "ABC")).pignistic()
    found = output_of(GaussianBPA(), three_classes(2), [[3.5, 1]]).pignistic()
    assert_allclose(found[0], list(expected.values()), atol=1e-4)
