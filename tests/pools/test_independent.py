"""Bagging and restarts."""

import numpy as np
import pytest
from helpers import blobs, states
from numpy.testing import assert_allclose

from mcs_cli import Ensemble
from mcs_cli.pools.independent import bootstrap


def test_a_bootstrap_draws_as_many_rows_as_there_are():
    counts = bootstrap(10_000, 10_000, np.random.default_rng(1))
    assert counts.sum() == 10_000
    assert np.mean(counts > 0) == pytest.approx(1 - 1 / np.e, abs=0.02)


def test_restarts_differ_only_in_their_seeds():
    model = Ensemble("bp", {"name": "restarts", "size": 2}).fit(*blobs([20, 20]))
    first, second = (member["state"] for member in states(model))
    assert_allclose(first["encoding"]["scaling"], second["encoding"]["scaling"])
    assert not np.allclose(first["weights"], second["weights"])
