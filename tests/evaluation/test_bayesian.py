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
