"""Each search against a plain version that takes one point at a time, with the same draws."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mcs_cli.core.errors import InputError
from mcs_cli.members.search.benchmarks import rastrigin, sphere
from mcs_cli.members.search.minimiser import Minimiser, Search
from mcs_cli.registry.components import component_of_kind

POPULATION = 6
STEPS = 5
SIZE = 2
# In the wide box, random moves are not cut short. In the narrow one, attraction has not faded.
every_box = pytest.mark.parametrize("box", [(-1, 2), (-40, 60)])


class Problem:
    """A bowl with terraces, on which points tie. It records the points, and knows the best."""

    def __init__(self, box):
        self.low, self.high = box
        self.width = self.high - self.low
        self.rng = np.random.default_rng(1)
        self.points = []
        self.best = None
        self.best_value = math.inf

    def __call__(self, points):
        values = np.floor(40 * np.abs(np.array(points) / self.width - 0.1).sum(axis=1))
        for point, value in zip(points, values, strict=True):
            self.points.append(point.copy())
            if value < self.best_value:
                self.best = point.copy()
                self.best_value = value
        return values

    def uniform(self, count, low, high):
        return self.rng.uniform(low, high, (count, SIZE))

    def clip(self, point):
        return np.clip(point, self.low, self.high)


def points_tried(box, **search):
    problem = Problem(box)
    built = component_of_kind("search", {"population": POPULATION, "steps": STEPS, **search}).built
    built.minimise(problem, SIZE, *box, problem.rng)
    return problem.points


@dataclass
class Particle:
    point: np.ndarray
    value: float
    velocity: np.ndarray
    best: np.ndarray
    best_value: float

    def move_to(self, point, problem):
        self.point = problem.clip(point)
        (self.value,) = problem([self.point])
        if self.value < self.best_value:
            self.best = self.point
            self.best_value = self.value


def at_rest(points, problem):
    particles = []
    for point, value in zip(points, problem(points), strict=True):
        particles.append(Particle(point, value, np.zeros(SIZE), point, value))
    return particles


def fittest_first(particles):
    return sorted(particles, key=lambda particle: particle.value)


@every_box
def test_a_swarm_moves_by_clerc_and_kennedys_rule(box):
    problem = Problem(box)
    swarm = at_rest(problem.uniform(POPULATION, *box), problem)
    for _ in range(2 * STEPS):
        to_own_best = problem.uniform(POPULATION, 0, 1.49618)
        to_swarms_best = problem.uniform(POPULATION, 0, 1.49618)
        swarms_best = problem.best
        for i, particle in enumerate(swarm):
            velocity = 0.7298 * particle.velocity
            velocity += to_own_best[i] * (particle.best - particle.point)
            velocity += to_swarms_best[i] * (swarms_best - particle.point)
            particle.velocity = np.clip(velocity, -problem.width / 5, problem.width / 5)
            particle.move_to(particle.point + particle.velocity, problem)
    assert_allclose(points_tried(box, name="pso"), problem.points)


def test_a_genetic_search_blends_the_winners_of_tournaments_and_mutates_ever_less():
    problem = Problem((-1, 2))
    rng = problem.rng
    parents = at_rest(problem.uniform(POPULATION, -1, 2), problem)

    def winner(entrant, opponent):
        return fittest_first([parents[entrant], parents[opponent]])[0].point

    for step in range(STEPS):
        draws = rng.integers(POPULATION, size=(2, 2, 2 * POPULATION))
        children = problem.uniform(2 * POPULATION, -0.5, 1.5)
        for i, blend in enumerate(children):
            father = winner(*draws[:, 0, i])
            mother = winner(*draws[:, 1, i])
            children[i] = blend * father + (1 - blend) * mother
        count = rng.binomial(children.size, 0.3)
        cells = rng.integers(children.size, size=count)
        children.flat[cells] += rng.normal(0, 0.6 * (STEPS - step) / STEPS, count)
        parents = fittest_first(at_rest(problem.clip(children), problem) + parents)[:POPULATION]
    assert_allclose(points_tried((-1, 2), name="ga", mutation=0.3), problem.points)


def pull(goal, fly):
    gap = goal - fly.point
    return gap * np.exp(-2 * gap**2)


def steer_mayflies(problem, males, females, dance, flight):
    male_noise, female_noise = np.split(problem.uniform(POPULATION, -1, 1), 2)
    for i, (male, female) in enumerate(zip(males, females, strict=True)):
        if male.value == problem.best_value:
            male.velocity = 0.8 * male.velocity + dance * male_noise[i]
        else:
            swarming = pull(male.best, male) + 1.5 * pull(problem.best, male)
            male.velocity = 0.8 * male.velocity + swarming
        if male.value < female.value:
            female.velocity = 0.8 * female.velocity + 1.5 * pull(male.point, female)
        else:
            female.velocity = 0.8 * female.velocity + flight * female_noise[i]
    for fly in males + females:
        fly.velocity = np.clip(fly.velocity, -problem.width / 10, problem.width / 10)


def mate_mayflies(problem, males, females):
    fathers = np.array([male.point for male in fittest_first(males)])
    mothers = np.array([female.point for female in fittest_first(females)])
    blend = problem.uniform(len(males), -1, 1)
    sons = at_rest(problem.clip(blend * fathers + (1 - blend) * mothers), problem)
    daughters = at_rest(problem.clip(blend * mothers + (1 - blend) * fathers), problem)
    return fittest_first(males + sons)[:3], fittest_first(females + daughters)[:3]


@every_box
@pytest.mark.parametrize(
    "search",
    [
        {"name": "ma"},
        {"name": "ma", "damping": False},
        {"name": "ima", "inertia": "position"},
        {"name": "ima", "inertia": "velocity"},
    ],
)
def test_mayflies_swarm_follow_and_mate(search, box):
    problem = Problem(box)
    flies = at_rest(problem.uniform(POPULATION, *box), problem)
    males = flies[:3]
    females = flies[3:]
    for step in range(STEPS):
        dampings = step if search.get("damping", True) else 0
        steer_mayflies(problem, males, females, 5 * 0.8**dampings, 0.99**dampings)
        inertia = math.cos(math.pi / 2 * (step + 1) / STEPS)
        on_position = inertia if search.get("inertia") == "position" else 1
        on_velocity = inertia if search.get("inertia") == "velocity" else 1
        for fly in males + females:
            fly.move_to(on_position * fly.point + on_velocity * fly.velocity, problem)
        males, females = mate_mayflies(problem, males, females)
    assert_allclose(points_tried(box, **search), problem.points, atol=1e-9)


def test_a_function_is_told_its_progress_and_its_points_are_kept_in_the_box():
    calls = []

    def outwards(points, values, low, high, progress):
        calls.append((low, high, progress))
        assert len(points) == len(values) == POPULATION
        return np.full((2 * POPULATION, SIZE), [-9, 9])

    points = points_tried((-1, 2), name=outwards, steps=4)
    assert calls == [(-1, 2, 0), (-1, 2, 0.25), (-1, 2, 0.5), (-1, 2, 0.75)]
    assert_allclose(points[POPULATION:], [[-1, 2]] * 48)


def test_of_equally_good_points_the_first_stays_the_best():
    search = Search(sphere, -5, 5, np.random.default_rng(0), best=np.zeros(2))
    search.evaluate([[3, 3], [1, 2]])
    search.evaluate([[2, 1]])
    assert (search.best.tolist(), search.value) == ([1, 2], 5)


class Faulty(Minimiser):
    fault: str = ""

    def run(self, search, points, values):
        if self.fault == "shape":
            search.evaluate(np.zeros((4, 3)))
        if self.fault == "infinite":
            search.evaluate([[0, -np.inf]])
        if self.fault == "raises":
            raise KeyError("lost")
        if self.fault != "steps":
            search.end_step()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("shape", r"a search must evaluate \(points, 2\), not the shape \(4, 3\)"),
        ("infinite", "Faulty evaluated a point with NaN or infinity"),
        ("raises", "the search failed: .*lost"),
        ("steps", "Faulty must call `end_step` once in each of its 1 steps"),
    ],
)
def test_a_faulty_search_is_refused(fault, message):
    search = Faulty(steps=1, fault=fault)
    with pytest.raises(InputError, match=message):
        search.minimise(lambda points: points.sum(axis=1), 2, 0, 1, np.random.default_rng(0))


def test_too_large_a_population_is_refused():
    message = "50,000,040 coordinates is over the limit of 50,000,000; set `population` lower"
    with pytest.raises(InputError, match=message):
        Faulty().minimise(sphere, 1_250_001, 0, 1, rng=None)


def test_the_benchmark_functions():
    points = np.array([[0, 0], [3, -1], [0.5, 0.25]])
    assert_allclose(sphere(points), [0, 10, 0.3125])
    assert_allclose(rastrigin(points), [0, 10, 0.3125 + 20 + 10])
