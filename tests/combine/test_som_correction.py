"""Correction by a self-organising map: its kernels, its references and its effect."""

import numpy as np
import pytest
from helpers import blobs, dataset, means, outputs_of
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from mcs_cli import Ensemble, run
from mcs_cli.combine.som import fit_map
from mcs_cli.combine.som_correction import FIT_STEPS, SomCorrection
from mcs_cli.combine.som_kernels import fit_confusions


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
