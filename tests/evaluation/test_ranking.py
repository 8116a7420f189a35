"""Ranks and tests across datasets: Friedman, Nemenyi and Wilcoxon."""

import itertools
import math

import numpy as np
import pytest
from helpers import reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from mcs_cli.evaluation.ranking import Ranking, wilcoxon, without_rounding_noise


def test_friedmans_p_is_exact_on_a_small_table():
    found = Ranking(list("ABC"), np.array([[3.0, 2, 1], [3, 2, 1], [2, 3, 1]])).friedman
    assert found["iman_davenport_p"] == pytest.approx(7 / 36)


KNOWN = reference("statistics")
TABLES = [
    *(KNOWN["demsar_table6"][k] for k in ("as_printed", "voting_tie_broken")),
    *KNOWN["friedman_seeded"],
]


def ranking(scores, alpha=0.05):
    scores = np.array(scores, float)
    return Ranking([f"m{i}" for i in range(scores.shape[1])], scores, alpha)


@pytest.mark.parametrize("case", TABLES)
def test_friedman_and_nemenyi(case):
    found = ranking(case["scores"])
    assert_allclose(found.ranks, case["ranks"])
    chi2, chi2_p, f, f_p = found.friedman.values()
    assert chi2 == pytest.approx(case["chi2"])
    assert f == pytest.approx(case["iman_davenport_F"])
    if not found.is_small:  # a small table's p comes from permutations
        assert chi2_p == pytest.approx(case["chi2_p"])
        assert f_p == pytest.approx(case["iman_davenport_p"])
    for alpha, expected in case["nemenyi_cd"].items():
        assert ranking(case["scores"], float(alpha)).critical_difference == pytest.approx(expected)


def test_wilcoxon_splits_zeros_and_is_exact():
    case = KNOWN["demsar_table2"]
    assert wilcoxon(np.subtract(case["a"], case["b"])) == case["scipy_zsplit_permutation"]["p"]
    assert wilcoxon(np.ones(5)) == 0.0625
    assert wilcoxon(np.zeros(5)) == 1
    for size in (20, 150):
        differences = np.random.default_rng(0).normal(0.1, size=size)
        assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_means_that_differ_by_rounding_share_a_rank():
    means = [(0.1 + 0.2 + 0.3) / 3, (0.3 + 0.2 + 0.1) / 3, 0.1]
    assert means[0] != means[1]
    assert ranking([means]).ranks.tolist() == [[1.5, 1.5, 3]]


@given(st.integers(0, 1000), st.integers(3, 8))
def test_the_diagram_joins_just_the_neighbours_that_do_not_differ(seed, methods):
    rng = np.random.default_rng(seed)
    found = ranking(rng.normal(size=(14, methods)) + 1.5 * rng.normal(size=methods))
    ranks = found.mean_ranks
    for clique in found.cliques():
        assert (
            ranks[clique[-1]] - ranks[clique[0]] <= found.critical_difference or not found.rejects
        )
        assert not any({*pair} <= {*clique} for pair, (_, p) in found.wilcoxon.items() if p < 0.05)
    for low, high in itertools.pairwise(sorted(set(ranks.values()))):
        neighbours = {method for method in ranks if ranks[method] in (low, high)}
        differ = any(pair <= neighbours for pair in found.separated)
        assert differ != any(neighbours <= {*clique} for clique in found.cliques())


@pytest.mark.parametrize(("datasets", "methods"), [(3, 3), (4, 2), (4, 3), (6, 4), (15, 4)])
def test_tests_across_datasets_reject_a_true_null_at_about_their_rate_or_less(datasets, methods):
    found = [ranking(s) for s in np.random.default_rng(0).normal(size=(400, datasets, methods))]
    assert np.mean([r.friedman["iman_davenport_p"] < 0.05 for r in found]) < 0.07
    assert np.mean([min(p for _, p in r.wilcoxon.values()) < 0.05 for r in found]) < 0.07
    assert np.mean([r.cliques() != [sorted(r.methods, key=r.mean_ranks.get)] for r in found]) < 0.08


def unanimous(datasets, methods):
    """Scores on which all datasets agree: m0 is the best method, then m1, and so on."""
    return np.tile(-np.arange(methods), (datasets, 1))


def test_noise_is_relative_to_the_largest_score():
    scores = np.array([[1e6 + 1e-6, 1e-7, 1e6, 0], [2e-20, 1e-20, 0, 0]])
    assert without_rounding_noise(scores).tolist() == [[1e6, 0, 1e6, 0], [2e-20, 1e-20, 0, 0]]


def test_a_table_is_small_below_13_datasets_or_with_up_to_three_methods_below_61():
    expected = {(12, 4): True, (13, 4): False, (60, 3): True, (61, 3): False}
    assert {shape: ranking(np.zeros(shape)).is_small for shape in expected} == expected


@pytest.mark.parametrize(("datasets", "methods"), [(6, 2), (9, 3), (8, 4), (4, 5), (13, 4)])
def test_unanimous_datasets_have_no_f_and_the_exact_chance_of_agreeing(datasets, methods):
    friedman = ranking(unanimous(datasets, methods)).friedman
    assert friedman["iman_davenport_f"] is None
    chance = math.factorial(methods) ** (1 - datasets)
    assert friedman["iman_davenport_p"] == pytest.approx(chance, rel=1e-9, abs=0)


def test_a_drawn_p_is_at_least_one_in_20000_or_from_11_methods_on_one_in_2000():
    expected = {(9, 4): 20_000, (5, 5): 20_000, (2, 10): 20_000, (2, 11): 2000}
    for shape, draws in expected.items():
        assert ranking(unanimous(*shape)).friedman["friedman_p"] == 1 / draws


def test_a_drawn_p_is_near_that_of_all_permutations():
    first = np.array([3, 3, 3, 3, 3, 6])
    second = np.array([2, 1, 6, 3, 4, 5])
    exact = np.mean(np.array(list(itertools.permutations(second))) @ first >= second @ first)
    assert ranking([first, second]).friedman["friedman_p"] == pytest.approx(exact, abs=0.008)
    assert ranking(np.zeros((2, 6))).friedman["friedman_p"] == 1


def test_f_is_given_just_short_of_unanimity_and_its_p_is_never_below_that_chance():
    assert ranking([[2, 1], [1, 1]]).friedman["iman_davenport_f"] == pytest.approx(1 / 3)
    assert ranking([[3, 2, 1], [3, 2, 2]]).friedman["iman_davenport_f"] == pytest.approx(13 / 3)
    scores = unanimous(13, 4)
    scores[0, 1] = 0
    assert ranking(scores).friedman["iman_davenport_p"] == pytest.approx(24.0**-12, rel=1e-9, abs=0)


def test_the_level_is_5_percent_and_a_p_at_the_level_rejects_nothing():
    assert not Ranking(["a", "b"], unanimous(5, 2)).separated
    assert Ranking(["a", "b"], unanimous(6, 2)).separated == {frozenset("ab")}
    at_level = ranking(unanimous(5, 2), alpha=1 / 16)
    assert at_level.least_wilcoxon_p == 1 / 16
    assert not at_level.rejects
    assert not at_level.separated


def test_tests_against_a_baseline_are_fewer_and_so_adjusted_less():
    scores = unanimous(7, 4) + 10 * np.arange(-3, 4)[:, None]
    against_b = Ranking(list("abcd"), scores, baseline="b")
    assert against_b.wilcoxon == dict.fromkeys(
        [("a", "b"), ("b", "c"), ("b", "d")], (1 / 64, 3 / 64)
    )
    assert set(against_b.all_pairs.values()) == {(1 / 64, 6 / 64)}
    # Nemenyi's test separates the methods that are two ranks apart.
    assert Ranking(list("abcd"), scores).cliques() == [["a", "b"], ["b", "c"], ["c", "d"]]
    assert against_b.cliques() == [["c", "d"]]


def test_a_clique_restarts_after_its_last_clash_and_never_parts_equal_ranks():
    def cliques(scores, *pairs):
        runs = Ranking(list("abcde"), np.array([scores])).cliques(map(frozenset, pairs))
        return ["".join(run) for run in runs]

    assert cliques([1, 2, 3, 4, 5]) == ["edcba"]
    assert cliques([5, 4, 3, 2, 1], "ad", "bd") == ["abc", "cde"]
    assert cliques([5, 4, 4, 2, 1], "bd") == ["abc", "de"]
    assert cliques([5, 4, 3, 3, 1], "cd") == ["ab"]


def test_wilcoxons_p_is_exact_up_to_a_hundred_datasets():
    assert wilcoxon(np.arange(1.0, 101)) == 2.0**-99
    rising = np.arange(1.0, 102)
    assert wilcoxon(rising) == pytest.approx(stats.wilcoxon(rising).pvalue, rel=1e-9, abs=0)
    assert wilcoxon(np.array([-0.1, 0.2, 0.3, 0.4])) == wilcoxon(np.array([1, -2, -3, -4])) == 1 / 4


def test_wilcoxons_p_with_ties_and_zeros_is_that_of_flipping_the_signs():
    differences = np.array([0, 0, -1, 1, 2, -3, 3, 4, 4, 5])
    ranks = stats.rankdata(abs(differences))[2:]
    sums = np.array(list(itertools.product([-1, 1], repeat=8))) @ ranks
    expected = np.mean(abs(sums) >= np.sign(differences[2:]) @ ranks)
    assert wilcoxon(differences) == wilcoxon(-differences) == expected


def test_a_counted_p_with_ties_is_that_of_all_permutations():
    ranks = np.array([[1, 2, 3, 4], [1, 3, 3, 3], [2, 1, 3.5, 3.5]])
    second, third = (np.array(list(itertools.permutations(row))) for row in ranks[1:])
    sums = ranks[0] + second[:, None] + third
    expected = np.mean((sums**2).sum(axis=2) >= (ranks.sum(axis=0) ** 2).sum())
    assert ranking(-ranks).friedman["friedman_p"] == pytest.approx(expected)


def test_the_critical_difference_of_two_methods_is_a_normal_quantile():
    for alpha in (0.001, 0.95):
        difference = ranking(unanimous(4, 2), alpha).critical_difference
        assert difference == pytest.approx(stats.norm.isf(alpha / 2) / 2)
