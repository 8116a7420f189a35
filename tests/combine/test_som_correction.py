"""Correction by a self-organising map: its kernels, its references and its effect."""

import numpy as np
import pytest
from helpers import blobs, central_differences, dataset, means, outputs_of
from known_supports import as_known, as_outputs, binary, learned, noisy, sure_of
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from mcs_cli import Ensemble, InputError, run
from mcs_cli.combine.som import fit_map
from mcs_cli.combine.som_correction import FIT_STEPS, SomCorrection
from mcs_cli.combine.som_kernels import fit_confusions
from mcs_cli.combine.step import Context
from mcs_cli.data.features import ClassList


def test_the_map_is_kohonens_update_step_by_step():
    points = blobs([50, 50], features=3)[0]
    rng = np.random.default_rng(0)
    weights = points[rng.integers(100, size=6)]
    grid = np.array([*np.ndindex(2, 3)])
    for step, row in enumerate(rng.integers(100, size=40)):
        rate = 0.5 * 0.02 ** (step / 39)
        radius = 1.5 * 0.2 ** (step / 39)
        winner = ((weights - points[row]) ** 2).sum(axis=1).argmin()
        pull = rate * np.exp(-((grid - grid[winner]) ** 2).sum(axis=1) / (2 * radius**2))
        weights += pull[:, None] * (points[row] - weights)
    assert_allclose(fit_map(points, 6, 40, 0.3, np.random.default_rng(0)), weights, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_confusion_matrix_fit_comes_close_to_scipys(seed):
    rng = np.random.default_rng(seed)
    supports = rng.dirichlet([5, 2, 1], 30)
    truth = rng.choice(3, 30, p=[0.25, 0.6, 0.15])
    weights = rng.dirichlet(np.ones(30))
    fitted = np.zeros((1, 3, 3))

    def loss(psi):
        pl = supports + supports @ (psi.reshape(3, 3) * (1 - np.eye(3)))
        return weights @ np.linalg.norm(pl / pl.sum(1, keepdims=True) - np.eye(3)[truth], axis=1)

    fit_confusions(supports, truth, np.arange(30)[None], weights[None], FIT_STEPS, fitted)
    simplex = {"type": "eq", "fun": lambda psi: psi.reshape(3, 3).sum(axis=1) - 1}
    best = minimize(loss, np.eye(3).ravel(), bounds=[(0, 1)] * 9, constraints=simplex).fun
    assert best - 1e-4 < loss(fitted) < best + 0.05 * (loss(np.eye(3)) - best)
    assert fitted.sum(axis=2).max() <= 1 + 1e-9


def test_references_need_a_strict_majority_that_dempster_shares():
    firm = [0.9, 0.8, 0.7]
    split = [0.9, 0.8, 0.4]
    outvoted = [0.6, 0.6, 0.01]
    first = np.array([firm, split, outvoted]).T
    outputs = outputs_of(np.stack([first, 1 - first], axis=2))
    assert SomCorrection().agreed_rows(outputs).outputs.supports[2, :, 0].tolist() == [0.7, 0.4]
    assert len(SomCorrection(sigma=0.8).agreed_rows(outputs).truth) == 1


def test_a_rule_learns_from_the_corrected_outputs_that_it_will_be_given():
    rows = dataset("banana").rows
    x = rows.features.values[:1000]
    y = rows.labels[:1000]
    model = Ensemble(
        "naive-bayes", "single", correct="som", fusion={"name": "dempster", "discount": True}
    )
    assert model.fit(x, y).system_.fitted.states["fusion"]["reliability"][0] > 0.75  # 0.6 before


def test_correction_lifts_naive_bayes_on_banana_by_twenty_points():
    corrections = {
        "before": None,
        "labels": "som",
        "agreement": {"name": "som", "reference": "agreement"},
    }
    spec = {
        "dataset": "banana",
        "protocol": {"name": "holdout", "test": 0.5, "repeats": 2},
        "member": ["naive-bayes", "svm", "prototype-net"],
        "fusion": {"name": "member", "index": 0},
        "methods": {name: {"correct": correct} for name, correct in corrections.items()},
    }
    found = means(run(spec))
    assert min(found["labels"], found["agreement"]) > found["before"] + 0.2


def test_the_radius_of_a_small_map_never_starts_below_its_last_one():
    points = np.array([[0.0], [1.0]])
    assert np.ptp(fit_map(points, 2, 1, 1000, np.random.default_rng(1))) == pytest.approx(0.5)


def test_agreement_needs_the_vote_enough_of_it_and_no_total_conflict():
    def agreed(*chances, sigma=None):
        outputs = as_outputs(binary(*np.c_[list(chances)]))
        return SomCorrection(sigma=sigma).agreed_rows(outputs).truth.tolist()

    assert agreed(0.9, 0.4) == []
    assert agreed(0.9, 0.4, sigma=0.5) == [1]
    assert agreed(0.9, 0.4, sigma=0.51) == []
    assert agreed(0.99, 0.4, 0.4, sigma=0.1) == []
    assert agreed(0, 0, 1) == []
    assert agreed(0, 0) == [0]


@pytest.mark.parametrize(("options", "gamma"), [({}, 1), ({"gamma": 3}, 3)])
def test_each_unit_learns_from_the_30_nearest_rows_with_each_prediction(options, gamma):
    supports, truth = noisy(1, 130, 3, 0)
    votes = supports[0].argmax(axis=1)
    truth[votes == 2] = 2  # so that the member is left alone where it predicts that class
    state = learned("correct", {"name": "som", "units": 2, **options}, as_known(supports, truth))
    assert_allclose(state["units"], fit_map(supports[0], 2, 5000, 0.3, np.random.default_rng(0)))

    assert not state["doubts"][0, 2].any()
    for predicted in (0, 1):
        distances = np.where(votes == predicted, cdist(state["units"], supports[0]), np.inf)
        neighbours = distances.argsort(axis=1)[:, :30].copy()
        distances = np.sort(distances)[:, :30]
        weights = np.exp(-gamma * distances / distances.mean(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        expected = np.zeros((2, 3, 3))
        fit_confusions(supports[0], truth, neighbours, weights, 30, expected)
        assert expected.any()
        assert_allclose(state["doubts"][0, predicted], expected, atol=1e-5)


@pytest.mark.parametrize(("rows", "units"), [(4, 2), (35, 6), (1000, 25)])
def test_a_map_has_about_the_root_of_the_rows_in_units_and_25_at_most(rows, units):
    known = as_known(sure_of([0] * rows), [0] * rows)
    assert len(learned("correct", {"name": "som", "steps": 1}, known)["units"]) == units


def test_a_row_takes_the_doubts_of_its_unit_and_of_the_class_that_is_predicted():
    doubts = np.zeros((1, 2, 2, 2, 2))
    doubts[0, 1, 0] = [[0, 0.25], [0.5, 0]]
    state = {"space": {"encoding": None}, "units": binary([0.7, 1])[0], "doubts": doubts}
    corrected = SomCorrection().transform(state, as_outputs(binary([0.8, 0.9, 0.4])), None)
    assert_allclose(corrected.supports, binary([0.85 / 1.45, 0.9, 0.4]))


def test_by_agreement_the_correction_learns_from_the_rows_that_it_is_given():
    correction = SomCorrection(reference="agreement", steps=10)
    assert correction.reads_batch(labelled=True)
    assert not SomCorrection().reads_batch(labelled=True)
    context = Context(0, "correct", np.ones(2))
    outvoted = correction.transform(None, as_outputs(binary([0.9], [0.8], [0.4])), context)
    assert_allclose(outvoted.supports[:2, 0, 1], [0.9, 0.8])
    assert outvoted.supports[2, 0, 1] == pytest.approx(1 / 1.6, abs=0.01)
    split = as_outputs(binary([0.9], [0.4]))
    assert correction.transform(None, split, context) is split


def test_over_50_classes_are_refused():
    SomCorrection().check(3, ClassList.numbered(50))
    with pytest.raises(InputError, match="51 classes is over the limit of 50; remove `correct`"):
        SomCorrection().check(3, ClassList.numbered(51))


def test_the_confusion_fit_starts_near_the_identity_and_takes_exponentiated_steps():
    supports = binary([0.3, 0.4])[0]
    truth = np.array([1, 1])

    def loss(psi):
        pl = supports + supports @ (psi.reshape(2, 2) * (1 - np.eye(2)))
        return np.linalg.norm(pl / pl.sum(1, keepdims=True) - [0, 1], axis=1).mean()

    start = np.array([0.9, 0.1, 0.1, 0.9])
    stepped = (start * np.exp(-12 * central_differences(loss, start, 1e-6))).reshape(2, 2)
    stepped /= stepped.sum(axis=1, keepdims=True)
    fitted = np.zeros((1, 2, 2))
    fit_confusions(supports, truth, np.array([[0, 1]]), np.full((1, 2), 0.5), 2, fitted)
    assert_allclose(fitted[0], stepped * (1 - np.eye(2)), rtol=1e-6)
