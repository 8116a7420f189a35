"""The Bayesian tests, against baycomp."""

import numpy as np
import pytest
from helpers import reference
from numpy.testing import assert_allclose

from mcs_cli.evaluation import bayesian, paired


@pytest.mark.parametrize("case", reference("baycomp")["cases"])
def test_bayesian_tests_equal_baycomps(case):
    differences = np.array(case["differences"])
    found = bayesian.correlated_t(paired.SplitValues(differences, 1 / (len(differences) - 1)), 0.01)
    assert_allclose(found, case["correlated_t"], atol=1e-9)
    assert_allclose(bayesian.signed_rank(differences, 0.01), case["signed_rank"], atol=0.01)


def test_differences_that_never_vary_give_a_sure_outcome():
    expected = {0.02: (1, 0, 0), 0.005: (0, 1, 0), -0.02: (0, 0, 1)}
    for difference, chances in expected.items():
        sample = paired.SplitValues(np.full(4, difference), 1)
        assert_allclose(bayesian.correlated_t(sample, 0.01), chances, atol=1e-9)
    assert bayesian.signed_rank(np.zeros(3), 0.01) == (0, 1, 0)


def test_the_posterior_for_one_dataset_worked_by_hand():
    """The pseudo-observation's weight w is Beta(0.5, 1), so w has the mean 1/3, and w² has 0.2."""

    def mean_draw(difference, rope):
        return bayesian.signed_rank_draws(np.array([difference]), rope).mean(axis=0)

    assert_allclose(mean_draw(0.5, 0.2), [0.8, 0.2, 0], atol=0.01)
    assert_allclose(mean_draw(-0.5, 0.2), [0, 0.2, 0.8], atol=0.01)
    # The pair of 0 and 0.5 lies on the region's edge, and counts half.
    assert_allclose(mean_draw(0.5, 0.25), [2 / 3, 1 / 3, 0], atol=0.01)
