"""The population searches: mayflies, particle swarms and the genetic algorithm."""

import numpy as np
import pytest

from mcs_cli.members.search.benchmarks import rastrigin, sphere
from mcs_cli.registry.components import component_of_kind

SEARCHES = ["ma", "pso", "ga", "ima", {"name": "ima", "inertia": "velocity"}]


def minimise(search, function, steps=150, size=10):
    built = component_of_kind("search", search).with_options(steps=steps).built
    return built.minimise(function, size, -5, 5, np.random.default_rng(0))


@pytest.mark.parametrize("search", SEARCHES)
def test_a_shifted_sphere_is_minimised(search):
    found = minimise(search, lambda x: sphere(x - 1.5))
    assert found.value < (0.5 if search == "ima" else 1e-3)
    assert found.value == sphere(found.best[None] - 1.5)[0] == found.history[-1]
    assert (np.diff(found.history) <= 0).all()


@pytest.mark.parametrize("search", SEARCHES)
def test_all_spend_the_same_evaluations_inside_the_box(search):
    batches = []

    def recorded(points):
        batches.append(points.copy())
        return rastrigin(points - 9)

    minimise(search, recorded, steps=7)
    points = np.concatenate(batches)
    assert len(points) == 40 + 7 * 80
    assert np.abs(points).max() <= 5


def test_inertia_on_the_position_flatters_a_minimum_at_the_origin():
    centred = minimise("ima", sphere).value
    shifted = minimise("ima", lambda x: sphere(x - 1.5)).value
    assert centred < 1e-6 * shifted
