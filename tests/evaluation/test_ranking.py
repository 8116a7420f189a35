"""Ranks and tests across datasets: Friedman, Nemenyi and Wilcoxon."""

import itertools

import numpy as np
import pytest
from helpers import reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from mcs_cli.evaluation.ranking import Ranking, wilcoxon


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
