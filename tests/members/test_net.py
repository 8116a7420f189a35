"""The back-propagation net: its gradient, its descent and its starting weights."""

import numpy as np
import pytest
from helpers import blobs, central_differences, states
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax

from mcs_cli import BPClassifier
from mcs_cli.members import net_kernels


def plain_loss(weights, x, targets, hidden, decay):
    """The same net in float64 NumPy: its loss, and its log-probabilities."""
    penalty = 0
    for units in [hidden, targets.shape[1]] if hidden else [targets.shape[1]]:
        layer, weights = np.split(weights, [units * (x.shape[1] + 1)])
        layer = layer.reshape(units, -1)
        penalty += decay / 2 * (layer[:, :-1] ** 2).sum()
        x = x @ layer[:, :-1].T + layer[:, -1]
        x = np.tanh(x) if len(weights) else log_softmax(x, axis=1)
    return penalty - (targets * x).sum(), x


@pytest.mark.parametrize(
    ("rows", "inputs", "hidden", "outputs"),
    [(1, 1, 1, 2), (64, 3, 4, 3), (131, 5, 7, 2), (70, 4, 0, 5)],
)
def test_the_kernel_matches_numpy_and_finite_differences(rows, inputs, hidden, outputs):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, inputs))
    targets = rng.random((rows, outputs))  # soft and weighted
    training = net_kernels.NetTraining(x, targets, hidden, 0.7)
    weights = rng.normal(size=training.size)
    loss, gradient = training.loss_and_gradient(weights)
    expected, logs = plain_loss(weights, x, targets, hidden, 0.7)
    assert loss == pytest.approx(expected, rel=1e-4)
    numeric = central_differences(
        lambda w: plain_loss(w, x, targets, hidden, 0.7)[0], weights, 1e-6
    )
    assert_allclose(gradient, numeric, atol=1e-3 * abs(numeric).max())
    own = central_differences(lambda w: training.loss_and_gradient(w)[0], weights, 1e-2)
    assert_allclose(gradient, own, atol=3e-3 * abs(own).max())
    state = {"shape": training.shape, "weights": weights.astype(np.float32)}
    assert_allclose(net_kernels.probabilities(state, x), np.exp(logs), atol=3e-4)


def test_descent_reaches_the_minimum_that_scipy_finds():
    x, y = blobs([40, 40, 40], spread=4)
    training = net_kernels.NetTraining(x, np.eye(3)[y], 0, 1.0)
    start = np.zeros(training.size)
    best = minimize(lambda w: plain_loss(w, x, np.eye(3)[y], 0, 1.0)[0], start).fun
    loss, _ = training.loss_and_gradient(training.descend(start, 200)["weights"])
    assert loss == pytest.approx(best, rel=1e-3)


def test_no_start_leaves_a_net_on_the_plateau_before_a_band():
    """No line separates a band, so descent first crosses a stretch with almost no curvature."""
    for seed in range(400):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1.73, 1.73, (320, 2))
        y = (abs(x[:, 0]) < 0.55).astype(int)
        training = net_kernels.NetTraining(x, np.eye(2)[y], 32, 0.3)
        fitted = training.descend(training.random_weights(rng), 100)
        assert np.mean(net_kernels.probabilities(fitted, x).argmax(axis=1) == y) > 0.95, seed


def test_a_populations_fitness_is_each_nets_error_rate():
    x, y = blobs([50, 30, 21])
    training = net_kernels.NetTraining(x, np.eye(3)[y], 5, 0)
    population = np.random.default_rng(0).uniform(-1, 1, (9, training.size))
    expected = [np.mean(plain_loss(w, x, np.eye(3)[y], 5, 0)[1].argmax(1) != y) for w in population]
    assert_allclose(training.error_rates(population), expected, atol=1e-6)
    assert training.error_rates(np.zeros((1, training.size))) == pytest.approx(2 / 3)


@pytest.mark.parametrize("search", ["ima", "ma", "pso", "ga"])
def test_a_search_gives_training_a_good_start(search):
    x, y = blobs([40, 40, 40, 40], spread=1.5)
    searched = BPClassifier(init=search, max_iter=1).fit(x, y)
    plain = BPClassifier(init=None, max_iter=1).fit(x, y)
    assert searched.score(x, y) > max(0.8, plain.score(x, y))


@pytest.mark.parametrize(("hidden", "width"), [("root", 8), ("half", 3), ("wide", 9), (11, 11)])
def test_named_widths(hidden, width):
    model = BPClassifier(hidden=hidden).fit(*blobs([9, 9, 9]))
    assert states(model)[0]["state"]["shape"] == [4, width, 3]
