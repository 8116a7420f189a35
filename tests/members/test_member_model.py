"""One fit of one member: the classes and columns that it sees, and its output over all classes."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import blobs
from numpy.testing import assert_allclose, assert_array_equal
from small_samples import features_of, sample_of, spy_on

from mcs_cli import Ensemble
from mcs_cli.data import category_statistics
from mcs_cli.data.encoding import fit_encoding
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import Masses
from mcs_cli.members.member import Member
from mcs_cli.members.model import check_model, fit_model, predict_model
from mcs_cli.registry.components import component_of_kind


class Prior(Member):
    """Answers with the classes' shares of the weight, and keeps its sample to be looked at."""

    def fit(self, sample):
        return sample

    def predict_proba(self, state, features):
        weights = state.targets().sum(axis=0)
        return np.tile(weights / weights.sum(), (len(features), 1))

    def check_state(self, state, levels, classes):
        raise ValueError(f"checked {levels.tolist()} and {classes} classes")


class Doubtful(Prior):
    def predict_proba(self, state, features):
        return Masses((0b01, 0b10, 0b11), np.array([[0.5, 0.3, 0.2]]), 2)


class Broken(Prior):
    value: float = 0.0

    def predict_proba(self, state, features):
        return np.array([[self.value, 1]])


def member(name):
    return component_of_kind("member", name)


def predicted(choice, sample, classes):
    return predict_model(choice, fit_model(choice, sample), features_of([0]), classes)


@pytest.mark.parametrize(
    ("weights", "supports"),
    [
        ([1, 2, 5], [1 / 8, 2 / 8, 5 / 8]),
        ([0.25, 0, 0.75], [0.25, 0, 0.75]),
        ([0, 2, 0], [0, 1, 0]),
        ([0, 0, 0], [1 / 3, 1 / 3, 1 / 3]),
    ],
)
def test_a_class_without_weight_gets_no_support(weights, supports):
    assert_allclose(
        predicted(member(Prior), sample_of([0, 1, 2], [0, 1, 2], weights), 3), [supports]
    )


def test_masses_on_the_seen_classes_become_masses_on_all():
    masses = predicted(member(Doubtful), sample_of([0, 1, 2], [0, 1, 2], [1, 0, 1]), 3)
    assert (masses.sets, masses.classes) == ((0b001, 0b100, 0b101), 3)
    assert masses.values.tolist() == [[0.5, 0.3, 0.2]]


def test_only_a_built_in_member_gets_the_classes_in_order_of_appearance():
    class_list = ClassList(["a", "b", "c"], by_appearance=np.array([2, 0, 1]))
    sample = replace(sample_of([0, 0, 0], [2, 0, 1], [5, 1, 2]), class_list=class_list)
    assert fit_model(member("naive-bayes"), sample)["seen"].tolist() == [2, 0, 1]
    assert fit_model(member(Prior), sample)["seen"].tolist() == [0, 1, 2]
    assert_allclose(predicted(member("naive-bayes"), sample, 3), [[1 / 8, 2 / 8, 5 / 8]])


def test_a_net_that_runs_a_users_search_answers_the_same_when_the_classes_are_renamed():
    def jitter(points, rng):
        children = np.repeat(points, 2, axis=0)
        return children + rng.normal(0, 0.1, children.shape)

    x, y = blobs([12, 9, 6], spread=3)
    net = {"name": "bp", "max_iter": 3, "init": {"name": jitter, "population": 4, "steps": 2}}
    before = Ensemble([net]).fit(x, np.array(["a", "b", "c"])[y])
    after = Ensemble([net]).fit(x, np.array(["z", "k", "m"])[y])
    assert after.classes_.tolist() == ["k", "m", "z"]
    assert_allclose(after.predict_proba(x)[:, [2, 0, 1]], before.predict_proba(x), atol=1e-12)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_output_that_is_not_finite_is_refused(value):
    choice = member(Broken).with_options(value=value)
    with pytest.raises(ValueError, match="Broken returned NaN"):
        predicted(choice, sample_of([0, 1], [0, 1]), 2)


def test_a_member_sees_its_columns_through_its_projection():
    sample = sample_of([[0, 7, 5], [2, 8, 1]], [0, 1])
    chosen = fit_model(member(Prior), sample, columns=(2, 0))["state"].features
    assert chosen.values.tolist() == [[5, 0], [1, 2]]
    projection = {"encoding": fit_encoding(chosen), "matrix": np.array([[3.0], [1]])}
    projected = fit_model(member(Prior), sample, (2, 0), projection)["state"].features
    assert_allclose(projected.values, [[2], [-2]])  # from the standard scores 1, -1 and -1, 1


def with_categories(levels):
    return sample_of([[0, 0], [1, 1], [2, 0], [3, 1]], [0, 1, 0, 1], levels=levels)


def test_a_column_of_more_than_32_categories_becomes_numbers():
    assert fit_model(member(Prior), with_categories([32, 0]))["statistics"] is None
    model = fit_model(member(Prior), with_categories([33, 32]))
    assert model["statistics"]["columns"].tolist() == [0]
    assert sorted(model["state"].features.levels) == [0, 0, 32]
    assert fit_model(member("naive-bayes"), with_categories([33, 32]))["statistics"] is None


def test_members_with_the_same_weights_share_their_statistics(monkeypatch):
    fits = spy_on(monkeypatch, category_statistics, "cross_fit")
    sample = with_categories([33, 0])
    fit_model(member(Prior), sample)
    fit_model(member(Prior), sample)
    assert len(fits) == 1
    fit_model(member(Prior), sample.with_weights(np.arange(1.0, 5)))
    assert len(fits) == 2


def test_a_saved_state_is_checked_against_the_columns_and_classes_that_the_member_saw():
    sample = sample_of([[0, 0, 0]] * 3, [0, 1, 2], [1, 0, 1], levels=[4, 0, 3])
    model = fit_model(member(Prior), sample, columns=(2, 1))
    with pytest.raises(ValueError, match=r"checked \[3, 0\] and 2 classes"):
        check_model(member(Prior), model, sample.features.levels)
    without_state = fit_model(member(Prior), sample.with_weights(np.array([1.0, 0, 0])))
    check_model(member(Prior), without_state, sample.features.levels)


def test_a_function_gets_repeated_rows_unless_it_asks_for_weights():
    received = {}

    def unweighted(features, known_features, truth):
        received.update(features=features, known_features=known_features, truth=truth)
        return [[1, 3, 4]]

    def weighted(features, truth, weights, rng):
        received.update(truth=truth, weights=weights, draw=rng.random())
        return np.log([[0.2, 0.3, 0.5]])

    sample = sample_of([-1, 9, 3, 3], [0, 0, 1, 2], [2, 0, 1, 1], seed=5)
    assert_allclose(predicted(member(unweighted), sample, 3), [[1 / 8, 3 / 8, 4 / 8]])
    assert_array_equal(received["features"], [[-0.5]])
    assert_array_equal(received["known_features"], [[-1], [-1], [1], [1]])
    assert received["truth"].tolist() == [0, 0, 1, 2]
    assert member(unweighted).built.keeps_rows

    assert_allclose(predicted(member(weighted), sample, 3), [[0.2, 0.3, 0.5]])
    assert received["truth"].tolist() == [0, 1, 2]
    assert received["weights"].tolist() == [2, 1, 1]
    assert received["draw"] == np.random.default_rng(5).random()
