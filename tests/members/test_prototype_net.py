"""The prototype net, against R's evclass."""

import numpy as np
import pytest
from helpers import central_differences, reference
from numpy.testing import assert_allclose

from mcs_cli.members import prototype_net


def test_the_prototype_net_matches_evclass_and_finite_differences():
    known = reference("prototype-net")
    state = {name: np.array(known["enn"][name]) for name in prototype_net.PARAMETERS}
    x, targets, shares = np.array(known["X"]), np.eye(3)[known["y"]], np.full(12, 1 / 12)
    assert_allclose(prototype_net.masses(state, x), known["enn"]["mass"], atol=1e-12)
    loss, gradient = prototype_net.loss_and_gradient(state, x, targets, shares)
    assert loss == pytest.approx(known["enn"]["loss"])
    for name, value in state.items():

        def varied(flat, name=name, shape=value.shape):
            return prototype_net.loss_and_gradient(
                state | {name: flat.reshape(shape)}, x, targets, shares
            )[0]

        assert_allclose(
            gradient[name].ravel(), central_differences(varied, value.ravel(), 1e-6), atol=1e-8
        )
