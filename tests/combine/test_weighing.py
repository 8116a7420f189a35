"""Rules that learn a weight for each member: their losses and their searches."""

import numpy as np
import pytest
from known_supports import as_known, as_outputs, binary, built, decided, learned, noisy, sure_of
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.rules import weighing

SUPPORTS, TRUTH = noisy(3, 30, 3, 0)
ROW_WEIGHTS = 1 + np.arange(30) % 4
KNOWN = as_known(SUPPORTS, TRUTH, weights=ROW_WEIGHTS)


def log_loss(weights):
    true_supports = np.tensordot(weights, SUPPORTS, 1)[np.arange(30), TRUTH]
    return np.average(-np.log(true_supports), weights=ROW_WEIGHTS)


def brier(weights):
    errors = np.tensordot(weights, SUPPORTS, 1) - np.eye(3)[TRUTH]
    return np.average((errors**2).sum(axis=1), weights=ROW_WEIGHTS)


def error(weights):
    """Minus the accuracy, with a little of the Brier score to break ties."""
    accuracy = np.mean(np.tensordot(weights, SUPPORTS, 1).argmax(axis=1) == TRUTH)
    return -accuracy + 1e-6 * brier(weights)


@pytest.mark.parametrize(
    ("name", "formula"), [("log-loss", log_loss), ("brier", brier), ("error", error)]
)
def test_candidate_weights_are_scored_by_the_loss_of_their_mean(name, formula):
    candidates = np.array([[1, 0, 0], [0.2, 0.3, 0.5]])
    losses = weighing.loss_of_weights(KNOWN, name, np.random.default_rng(0))(candidates)
    assert_allclose(losses, [formula(weights) for weights in candidates], rtol=1e-12)


@pytest.mark.parametrize(("options", "rounds"), [({}, 25), ({"rounds": 1}, 1), ({"rounds": 4}, 4)])
def test_greedy_keeps_the_best_ensemble_of_any_round(options, rounds):
    counts = np.zeros(3)
    ensembles = []
    for size in range(1, rounds + 1):
        counts = min(counts + np.eye(3), key=lambda candidate: brier(candidate / candidate.sum()))
        ensembles.append(counts / size)
    weights = learned("rule", {"name": "greedy", **options}, KNOWN)["weights"]
    assert_allclose(weights, min(ensembles, key=brier))


def test_optimal_comes_close_to_scipys_least_log_loss():
    simplex = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    best = minimize(log_loss, np.ones(3) / 3, bounds=[(0, 1)] * 3, constraints=simplex, tol=1e-10)
    assert_allclose(learned("rule", "optimal", KNOWN)["weights"], best.x, atol=0.006)


@pytest.fixture
def rounds_of(monkeypatch):
    """The candidates of each round of a rule's search, on `loss(candidates, rounds so far)`."""

    def search(rule, loss):
        rounds = []

        def recording_loss(candidates):
            rounds.append(candidates)
            return loss(candidates, len(rounds))

        monkeypatch.setattr(weighing, "loss_of_weights", lambda *arguments: recording_loss)
        learned("rule", rule, KNOWN)
        return rounds

    return search


def test_optimal_moves_each_weight_up_and_down_and_tries_the_helpful_moves_together(rounds_of):
    def distance_to_target(candidates, _):
        return ((candidates - [0.5, 0.4, 0.1]) ** 2).sum(axis=1)

    first, second, third, *_ = rounds_of("optimal", distance_to_target)
    even = np.ones(3) / 3
    up = (2 + 3 * np.eye(3)) / 9
    down = (1 - np.eye(3)) / 2
    assert_allclose(first, [even, *np.eye(3)])
    assert_allclose(second, [*up, *down, even])
    assert_allclose(third[0], [2 / 3, 1 / 3, 0])  # from down[2], the best so far
    assert_allclose(third[-1], (up[0] + down[2]) / 2)


@pytest.mark.parametrize(
    ("rule", "gain", "rounds"), [("optimal", 1e-8, 8), ("optimal", 1e-6, 60), ("greedy", 0, 25)]
)
def test_a_search_ends_after_its_rounds_or_seven_halvings_in_vain(rounds_of, rule, gain, rounds):
    def falling_loss(candidates, so_far):
        return np.full(len(candidates), 1000 * (1 - gain * so_far))

    assert len(rounds_of(rule, falling_loss)) == rounds


def test_the_single_best_member_depends_on_the_loss():
    known = as_known(binary([0.9, 0.9, 0.9], [0.45, 0.55, 0.55], [0.01, 0.99, 0.49]), [0, 1, 1])
    outputs = as_outputs(binary([0.1], [0.2], [0.3]))
    for loss, score in {"error": 0.2, "accuracy": 0.2, "brier": 0.3, "ece": 0.3}.items():
        assert decided(outputs, {"name": "single-best", "loss": loss}, known).scores[0, 1] == score


def test_of_equally_accurate_members_the_first_is_the_single_best():
    known = as_known(binary([0.4, 0.6], [0.1, 0.9]), [0, 1])
    assert learned("rule", "single-best", known)["weights"] == [1, 0]


def test_given_weights_take_the_place_of_learned_ones():
    outputs = as_outputs(binary([0.2], [0.7]))
    for name, score in {"weighted-mean": 0.6, "weighted-vote": 0.8}.items():
        choice = {"name": name, "weights": [1, 4]}
        assert decided(outputs, choice).scores[0, 1] == pytest.approx(score)
        assert not built("rule", choice).has_learned_weights
        assert built("rule", choice).members_used(None) is None


def test_the_members_that_are_present_keep_their_weights():
    known = as_known(sure_of([0, 0, 0], [0, 0, 1], [0, 1, 1]), [0, 0, 0])
    outputs = as_outputs(binary([0.5], [0.1], [0.4]), present=np.array([[False], [True], [True]]))
    for rule in ("weighted-mean", {"name": "weighted-mean", "weights": [3, 2, 1]}):
        assert decided(outputs, rule, known).scores[0, 1] == pytest.approx(0.2)


@pytest.mark.parametrize("name", ["greedy", "optimal", "single-best"])
def test_a_rule_with_a_loss_learns_only_weights_for_the_metric_that_is_aimed_at(name):
    combiner = Combiner.of({"fusion": name}).optimised_for("roc-auc")
    assert combiner.rule.loss == "roc-auc"
    assert combiner.rule.only_weighs
    known = as_known(binary([0.6, 0.4], [0.4, 0.6]), [0, 1])
    assert combiner.fit(known, known.class_counts, 0).weights() == [0, 1]


def test_greedy_keeps_the_smallest_of_equally_good_ensembles(monkeypatch):
    losses = iter([[0, 1, 1], [1, 0, 1]])
    monkeypatch.setattr(weighing, "loss_of_weights", lambda *_: lambda _: np.array(next(losses)))
    assert learned("rule", {"name": "greedy", "rounds": 2}, KNOWN) == {"weights": [1, 0, 0]}
