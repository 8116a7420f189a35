"""The prototype net, against R's evclass."""

import functools

import numpy as np
import pytest
from helpers import central_differences, reference
from numpy.testing import assert_allclose

from mcs_cli.members import prototype_net


def test_the_prototype_net_matches_evclass_and_finite_differences():
    known = reference("prototype-net")
    state = {name: np.array(known["enn"][name]) for name in prototype_net.PARAMETERS}
    x = np.array(known["X"])
    targets = np.eye(3)[known["y"]]
    shares = np.full(12, 1 / 12)
    assert_allclose(prototype_net.masses(state, x), known["enn"]["mass"], atol=1e-12)
    loss, gradient = prototype_net.loss_and_gradient(state, x, targets, shares)
    assert loss == pytest.approx(known["enn"]["loss"])

    def loss_with(name, values):
        varied = state | {name: values.reshape(state[name].shape)}
        return prototype_net.loss_and_gradient(varied, x, targets, shares)[0]

    for name, values in state.items():
        numeric = central_differences(functools.partial(loss_with, name), values.ravel(), 1e-6)
        assert_allclose(gradient[name].ravel(), numeric, atol=1e-8)
