"""The measures of a pool's diversity, worked by hand."""

import itertools

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from mcs_cli.evaluation.diversity import describe_pool, disagreement, kappa_error, pairwise_kappa


def test_diversity_worked_by_hand():
    pool = describe_pool(
        np.array([[1, 1, 1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0, 1, 0, 0, 0]], bool)
    )
    expected = {"disagreement": 0.3, "q": 10 / 14, "double_fault": 0.3, "kappa": 0.4, "oracle": 0.7}
    assert {key: pool[key] for key in expected} == pytest.approx(expected)


VOTES = np.array([[0, 0, 1, 3, 3, 1, 0], [0, 1, 1, 3, 0, 0, 0], [3, 0, 1, 1, 3, 3, 3]])
TRUTH = np.array([0, 0, 1, 3, 1, 1, 0])


def test_a_pools_measures_are_means_over_its_pairs():
    right = np.random.default_rng(0).random((4, 31)) < [[0.4], [0.8], [0.5], [0.6]]
    measures = []
    for first, second in itertools.combinations(right, 2):
        neither, only_second, only_first, both = np.bincount(2 * first + second, minlength=4)
        agreeing = both * neither
        differing = only_first * only_second
        q = (agreeing - differing) / (agreeing + differing)
        kappa = cohen_kappa_score(first, second)
        measures.append([np.mean(first != second), q, neither / 31, kappa])
    pool = describe_pool(right)
    pairwise = [pool[key] for key in ("disagreement", "q", "double_fault", "kappa")]
    assert pairwise == pytest.approx(np.mean(measures, axis=0))


def test_accuracies_of_members_and_of_the_oracle():
    pool = describe_pool(VOTES == TRUTH)
    assert (pool["members"], pool["accuracies"]) == (3, [0.857143, 0.571429, 0.285714])
    figures = [pool[key] for key in ("worst", "mean", "best", "oracle")]
    assert figures == pytest.approx([2 / 7, 4 / 7, 6 / 7, 6 / 7])


def test_a_lone_member_has_no_pairs_and_faultless_members_have_no_q():
    lone = np.array([[True, False]])
    assert "q" not in describe_pool(lone)
    assert disagreement(lone) == 0
    assert kappa_error(VOTES[:1], TRUTH) == []
    faultless = describe_pool(np.ones((2, 3), bool))
    assert (faultless["q"], faultless["kappa"]) == (None, None)
    assert describe_pool(np.array([[1, 1], [1, 0], [0, 1]], bool))["q"] == -1


def test_single_figures_stop_at_25_members_and_pairs_at_200():
    right = np.ones((201, 2), bool)
    right[199:] = False
    pool = describe_pool(right)
    assert len(pool["accuracies"]) == 25
    assert pool["double_fault"] == 0
    assert len(kappa_error(right.astype(int), np.ones(2))[0]) == 25 * 24 / 2


def test_the_kappa_error_diagram_has_a_point_for_each_pair():
    kappas = [round(cohen_kappa_score(*pair), 3) for pair in itertools.combinations(VOTES, 2)]
    assert kappa_error(VOTES, TRUTH) == [pytest.approx(kappas), [0.286, 0.429, 0.571]]
    assert kappa_error(VOTES[:2], TRUTH) == [pytest.approx(kappas[:1]), [0.286]]
    assert pairwise_kappa(np.zeros((2, 3), int)).tolist() == [[1, 1], [1, 1]]
