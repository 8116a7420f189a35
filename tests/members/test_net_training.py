"""What the nets are trained on and from: their sizes, starts, targets and objectives."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.optimize
from helpers import central_differences
from numpy.testing import assert_allclose
from small_samples import features_of, sample_of, spy_on

from mcs_cli.core.errors import InputError
from mcs_cli.data.encoding import encode
from mcs_cli.members import prototype_net
from mcs_cli.members.bp import BP
from mcs_cli.members.evidential_net import EvidentialNet, mixed_classes, relabel
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.net_kernels import NetTraining, probabilities
from mcs_cli.members.prototype_net import PrototypeNet
from mcs_cli.members.search.minimiser import Minimiser


@pytest.mark.parametrize(
    ("hidden", "inputs", "units"),
    [("root", 18, 10), ("root", 17, 9), ("half", 6, 4), ("wide", 6, 12), ("wide", 90, 128)],
)
def test_the_named_numbers_of_hidden_units(hidden, inputs, units):
    state = BP(hidden=hidden, max_iter=1).fit(sample_of(np.eye(3, inputs), [0, 1, 2]))
    assert state["shape"] == [inputs, units, 3]


def test_a_net_of_over_five_million_weights_is_refused_also_after_one_hot_coding():
    BP(hidden=10**6).check(2, 3)
    with pytest.raises(InputError, match="6,000,000 weights in a net is over the limit"):
        BP(hidden=10**6, max_iter=1).fit(sample_of([0, 1, 2], [0, 1, 2], levels=[3]))


def test_starting_weights_fill_glorots_range_in_each_layer():
    training = NetTraining(np.zeros((1, 4)), np.ones((1, 2)), hidden=3, decay=0)
    rng = SimpleNamespace(uniform=lambda low, high, size: np.linspace(low, high, size))
    limits = [(6 / (3 + 5)) ** 0.5] * 15 + [(6 / (2 + 4)) ** 0.5] * 8
    assert_allclose(training.random_weights(rng), np.linspace(-1, 1, 23) * limits)
    wider = NetTraining(np.zeros((1, 4)), np.ones((1, 5)), hidden=0, decay=0)
    assert_allclose(wider.random_weights(rng), np.linspace(-1, 1, 25) * 0.6**0.5)


def test_descent_starts_from_the_best_point_of_a_search_between_minus_1_and_1(monkeypatch):
    searches = spy_on(monkeypatch, Minimiser, "minimise")
    descents = spy_on(monkeypatch, NetTraining, "descend")
    member = BP(hidden=1, max_iter=7, init={"name": "ga", "population": 4, "steps": 9})
    member.fit(sample_of([0, 1], [0, 1]))
    _, _, size, low, high, _, _ = searches[0]
    assert (size, low, high) == (6, -1, 1)
    training, start, steps = descents[0]
    assert (training.error_rates(start[None]), steps) == (0, 7)


def plain_lbfgs(training, steps):
    """The weights that BFGS reaches from 0, with a dense inverse Hessian from 8 steps at most."""
    weights = np.zeros(training.size)
    identity = np.eye(training.size)
    loss, gradient = training.loss_and_gradient(weights)
    inverse = identity / np.linalg.norm(gradient)
    history = []
    for _ in range(steps):
        move = -inverse @ gradient
        while training.loss_and_gradient(weights + move)[0] >= loss + 1e-4 * move @ gradient:
            move *= 0.3
        weights += move
        loss, new_gradient = training.loss_and_gradient(weights)
        turn = new_gradient - gradient
        gradient = new_gradient
        history.append((move, turn))

        inverse = identity * (move @ turn) / (turn @ turn)
        for move, turn in history[-8:]:
            projector = identity - np.outer(move, turn) / (move @ turn)
            inverse = projector @ inverse @ projector.T + np.outer(move, move) / (move @ turn)
    return weights


def unevenly_scaled_problem():
    inputs = np.random.default_rng(0).normal(size=(30, 5)) * [9, 4, 2, 1, 0.4]
    return NetTraining(inputs, np.eye(3)[np.arange(30) % 3], hidden=0, decay=0.1)


def test_descent_takes_the_steps_of_lbfgs_with_backtracking():
    training = unevenly_scaled_problem()
    net = training.descend(np.zeros(training.size), 12)
    assert_allclose(net["weights"], plain_lbfgs(training, 12), atol=3e-4)


def test_descent_ends_after_three_steps_that_gain_less_than_the_tolerance():
    training = unevenly_scaled_problem()
    assert training.descend(np.zeros(training.size), 12, tolerance=0.5)["steps"] == 3


def test_logistic_regression_has_no_hidden_layer_and_stops_once_it_has_converged():
    sample = sample_of([0, 1, 2, 3], [0, 1, 0, 1], [1, 2, 3, 4])
    state = Logistic().fit(sample)
    assert state["shape"] == [1, 0, 2]
    assert 3 < state["steps"] < 30
    assert Logistic(max_iter=2).fit(sample)["steps"] == 2


@pytest.mark.parametrize(
    ("shape", "weights", "inputs"),
    [([2, 0, 2], 6, 3), ([2, 0, 2], 5, 2), ([0, -1, 0], 0, 0), ([2, 1, -1], 1, 2)],
)
def test_a_net_whose_weights_do_not_fit_is_refused(shape, weights, inputs):
    net = {"shape": shape, "weights": np.zeros(weights, np.float32)}
    with pytest.raises(ValueError, match="the net's weights do not fit its inputs"):
        probabilities(net, np.zeros((1, inputs)))


def test_an_evidential_net_learns_from_standardised_weighted_rows_and_from_smotes(monkeypatch):
    calls = spy_on(monkeypatch, EvidentialNet, "fit_inputs")
    values = [[10, 5, 0], [12, 5, 0], [np.nan, 5, 0], [20, 5, 1], [50, 5, 1]]
    sample = sample_of(values, [0, 0, 0, 1, 1], [2, 3, 4, 5, 6], levels=[0, 0, 2])
    state = EvidentialNet(mixed_sets=0, max_iter=1).fit(sample)
    _, inputs, targets, _ = calls[0]
    assert_allclose(inputs[:5], encode(state["encoding"], sample.features), atol=1e-4)
    assert targets.tolist() == [[2, 0], [3, 0], [4, 0], [0, 5], [0, 6], [0, 1]]
    assert state["sets"] == [0b01, 0b10]


@pytest.mark.parametrize("count", range(1, 8))
def test_a_row_is_mixed_with_a_class_that_has_half_of_its_neighbours(count):
    points = np.random.default_rng(count).normal(size=(14, 1))
    labels = np.repeat([0, 1, 2, 3], [7, 4, 2, 1])
    expected = np.eye(4, dtype=bool)[labels]
    for row, other in np.argwhere(~expected):
        by_distance = np.abs(points - points[row])[:, 0].argsort()[1:]
        in_pair = np.isin(labels[by_distance], [labels[row], other])
        voters = labels[by_distance][in_pair][:count]
        expected[row, other] = np.mean(voters == other) >= 0.5
    assert mixed_classes(points, labels, 4, count).tolist() == expected.tolist()


def test_the_commonest_mixed_sets_are_kept_and_of_equals_the_smaller():
    mixed = np.array([[0, 1, 1, 1]] * 2 + [[1, 1, 0, 0]] * 2 + [[1, 1, 1, 1]] * 3, bool)
    mixed = np.vstack([mixed, np.tile([True, False, False, False], (4, 1))])
    sets, labels = relabel(mixed, np.array([3, 2, 1, 1, 0, 0, 0, 0, 0, 0, 0]), most=2)
    assert sets == (0b0001, 0b0100, 0b1000, 0b1111, 0b0011)
    assert labels.tolist() == [2, 1, 4, 4, 3, 3, 3, 0, 0, 0, 0]


@pytest.fixture
def minimised(monkeypatch):
    """Stands in for SciPy's optimiser, which then leaves a prototype net where it starts."""
    call = SimpleNamespace()

    def stay(objective, start, **options):
        call.objective = objective
        call.start = start
        call.options = options
        return SimpleNamespace(x=start, nit=0)

    monkeypatch.setattr(scipy.optimize, "minimize", stay)
    return call


def test_prototypes_start_at_the_class_means_and_mostly_support_their_class(minimised):
    sample = sample_of([-7, -1, 1, 7], [0, 0, 1, 1])  # with a deviation of 5
    start = PrototypeNet(prototypes=1).fit(sample)["parameters"]
    assert_allclose(start["prototypes"], [[-0.8], [0.8]], rtol=1e-6)
    assert_allclose(start["eta"], [1 / 0.6, 1 / 0.6], rtol=1e-5)
    assert_allclose(start["beta"], [[1, 0.2], [0.2, 1]])
    assert start["xi"].tolist() == [0, 0]


def test_a_small_class_has_a_prototype_on_each_row(minimised):
    start = PrototypeNet().fit(sample_of([0, 1, 5], [0, 0, 1]))["parameters"]
    assert start["beta"].argmax(axis=1).tolist() == [0, 0, 1]
    assert_allclose(start["eta"], 0.1**-0.5)


@pytest.mark.parametrize(("classes", "rows", "prototypes"), [(2, 80, 150), (151, 1, 151)])
def test_there_are_150_prototypes_at_most_but_one_for_each_class(
    minimised, classes, rows, prototypes
):
    sample = sample_of(range(classes * rows), np.arange(classes).repeat(rows))
    assert len(PrototypeNet(prototypes=99).fit(sample)["parameters"]["xi"]) == prototypes


def test_a_prototype_net_minimises_the_weighted_squared_error_of_its_pignistic_outputs(minimised):
    values = [[0, 1], [1, 3], [2, 0], [4, 1], [3, 3]]
    sample = sample_of(values, [0, 0, 1, 1, 2], [1, 2, 3, 4, 10])
    member = PrototypeNet(prototypes=1, max_iter=7)
    masses = member.predict_proba(member.fit(sample), features_of(values))
    errors = ((masses.pignistic() - np.eye(3)[sample.labels]) ** 2).sum(axis=1)
    loss, gradient = minimised.objective(minimised.start)
    assert loss == pytest.approx(np.average(errors, weights=sample.weights) / 2)
    numeric = central_differences(lambda flat: minimised.objective(flat)[0], minimised.start, 1e-6)
    assert_allclose(gradient, numeric, atol=1e-8)
    assert minimised.options == {"jac": True, "method": "L-BFGS-B", "options": {"maxiter": 7}}


def test_one_prototypes_masses():
    net = {
        "prototypes": np.array([[1.0]]),
        "eta": np.array([3.0]),
        "beta": np.array([[1.0, 3]]),
        "xi": np.log([4]),
    }
    support = 0.99 * 0.8 * np.exp(-9 * 0.25 / 2)
    expected = [[0.1 * support, 0.9 * support, 1 - support]]
    assert_allclose(prototype_net.masses(net, np.array([[1.5]])), expected)
