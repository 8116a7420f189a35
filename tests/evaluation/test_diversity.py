"""The measures of a pool's diversity, worked by hand."""

import numpy as np
import pytest

from mcs_cli.evaluation.diversity import describe_pool


def test_diversity_worked_by_hand():
    pool = describe_pool(
        np.array([[1, 1, 1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0, 1, 0, 0, 0]], bool)
    )
    expected = {"disagreement": 0.3, "q": 10 / 14, "double_fault": 0.3, "kappa": 0.4, "oracle": 0.7}
    assert {key: pool[key] for key in expected} == pytest.approx(expected)
