"""What the `boosting` member asks of LightGBM, and when it stops. LightGBM is a stub here."""

import sys
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from small_samples import features_of, sample_of

from mcs_cli.core.errors import InputError
from mcs_cli.members.boosting import Boosting

STUMP = """
num_leaves=2
split_feature=0
threshold=0.5
decision_type=2
left_child=-1
right_child=-2
leaf_value=-1 2
leaf_count=2 4
"""


class StubDataset:
    def __init__(self, values, labels=None, weight=None, categorical_feature=None, params=None):
        self.values = values
        self.labels = labels
        self.weights = weight
        self.nominal = categorical_feature

    def construct(self):
        return self

    def create_valid(self, values, labels, weight, params):
        return StubDataset(values, labels, weight)


class StubLightGBM:
    """Both the module and its booster. Its losses are scripted, and then stay at the last."""

    Dataset = StubDataset

    def __init__(self):
        self.losses = [1.0]
        self.last_useful_round = np.inf
        self.rounds = 0
        self.watched = None

    def Booster(self, settings, dataset):
        self.settings = settings
        self.training = dataset
        return self

    def add_valid(self, dataset, name):
        self.watched = dataset

    def update(self):
        self.rounds += 1
        return self.rounds > self.last_useful_round

    def eval_valid(self):
        assert self.watched is not None
        loss = self.losses[min(self.rounds, len(self.losses)) - 1]
        return [("watched", "loss", loss, False)]

    def model_to_string(self, num_iteration):
        self.kept_rounds = num_iteration
        return STUMP


@pytest.fixture
def lightgbm(monkeypatch):
    stub = StubLightGBM()
    monkeypatch.setitem(sys.modules, "lightgbm", stub)
    return stub


def rows(count, classes=2, **fields):
    return sample_of(np.arange(count), np.arange(count) % classes, **fields)


def test_the_options_reach_lightgbm_which_is_quiet_and_repeatable(lightgbm):
    member = Boosting(rate=0.5, leaves=7, min_leaf=3, rows=0.7, features=0.4, extra=True)
    member.fit(rows(200, classes=3, seed=2**31 + 2**30 + 100))
    assert lightgbm.settings == {
        "objective": "multiclass",
        "num_class": 3,
        "learning_rate": 0.5,
        "num_leaves": 7,
        "max_bin": 255,
        "bin_construct_sample_cnt": 5100,
        "min_data_in_leaf": 3,
        "min_data_in_bin": 1,
        "bagging_fraction": 0.7,
        "bagging_freq": 1,
        "feature_fraction": 0.4,
        "extra_trees": True,
        "lambda_l2": 1,
        "min_data_per_group": 20,
        "seed": 2**30 + 100,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "feature_pre_filter": False,
        "verbosity": -1,
    }


@pytest.mark.parametrize(
    ("setting", "value_by_rows"),
    [
        ("min_data_in_leaf", {10: 1, 79: 1, 80: 2, 900: 20}),
        ("min_data_in_bin", {1000: 1, 1001: 3}),
        ("bagging_fraction", {20: 1, 21: 0.8}),
        ("num_class", {10: 1}),
        ("objective", {10: "binary"}),
    ],
)
def test_settings_follow_the_size_of_a_table(lightgbm, setting, value_by_rows):
    for count, value in value_by_rows.items():
        Boosting(rounds=1).fit(rows(count))
        assert lightgbm.settings[setting] == value


def test_lightgbm_gets_the_drawn_rows_and_is_told_of_the_categories(lightgbm):
    Boosting().fit(sample_of(np.eye(3), [0, 1, 1], [2, 0, 3], levels=[0, 2, 2]))
    assert lightgbm.training.nominal == [1, 2]
    assert lightgbm.training.weights.tolist() == [2, 3]


@pytest.mark.parametrize(("count", "watched"), [(94, 0), (96, 10), (100_020, 10_000)])
def test_a_tenth_of_the_rows_is_watched_if_that_makes_10_and_up_to_10000(lightgbm, count, watched):
    Boosting(rounds=1).fit(rows(count))
    assert len(lightgbm.training.labels) == count - watched
    assert (len(lightgbm.watched.labels) if lightgbm.watched else 0) == watched


def test_a_class_of_one_row_is_never_watched(lightgbm):
    Boosting(rounds=1).fit(rows(100, classes=100))
    assert len(lightgbm.training.labels) == 100


@pytest.mark.parametrize(
    ("count", "most_rounds", "losses", "rounds", "kept"),
    [
        (100, 99, [3, 2, 2, 4], 6, 2),  # a patience of 1.5 / rate, and a tie is no gain
        (100, 99, [3, 4, 4, 4, 2], 9, 5),
        (100, 3, [3, 2, 1, 0], 3, 3),
        (100, 99, [np.nan], 5, 1),
        (50, 99, [], 12, 12),  # with no rows to watch, 6 / rate
        (50, 7, [], 7, 7),
    ],
)
def test_training_stops_when_the_loss_stalls(lightgbm, count, most_rounds, losses, rounds, kept):
    lightgbm.losses = losses
    Boosting(rate=0.5, rounds=most_rounds).fit(rows(count))
    assert (lightgbm.rounds, lightgbm.kept_rounds) == (rounds, kept)


def test_training_stops_when_no_split_is_left(lightgbm):
    lightgbm.last_useful_round = 2
    Boosting().fit(rows(10))
    assert lightgbm.rounds == 3


def test_training_stops_at_the_deadline(lightgbm):
    Boosting().fit(rows(10, deadline=-np.inf))
    assert lightgbm.rounds == 1


@pytest.mark.parametrize(("min_distinct", "min_leaf", "nodes"), [(2, 5, 3), (3, 5, 1), (7, 7, 1)])
def test_min_distinct_merges_copies_and_undoes_thin_leaves(lightgbm, min_distinct, min_leaf, nodes):
    """Each row is there twice, so the 10 rows in a leaf become 5."""
    pairs = np.arange(400) // 2
    sample = sample_of(pairs, pairs % 2, groups=pairs)
    trees = Boosting(rounds=1, min_distinct=min_distinct).fit(sample)
    assert set(lightgbm.training.weights) == {2}
    assert lightgbm.settings["min_data_in_leaf"] == min_leaf
    assert len(trees["tests"]) == nodes


def test_leaves_are_log_odds_and_damaged_ones_are_refused(lightgbm):
    trees = Boosting().fit(rows(10))
    found = Boosting().predict_proba(trees, features_of([0, 1]))
    assert_allclose(found, softmax([[0, -1], [0, 2]], axis=1))
    with pytest.raises(ValueError, match="out of range"):
        Boosting().check_state(trees | {"roots": np.array([3])}, np.array([0]), 2)


@pytest.mark.parametrize(
    ("cause", "message"),
    [
        ("no libomp.dylib", "LightGBM needs the OpenMP library libomp"),
        ("bad image", r"cannot load LightGBM \(.*bad image.*\); install it again"),
    ],
)
def test_a_lightgbm_that_cannot_load_is_reported_before_training(monkeypatch, cause, message):
    monkeypatch.setattr("mcs_cli.members.boosting.import_without", Mock(side_effect=OSError(cause)))
    with pytest.raises(InputError, match=message):
        Boosting().check(4, 2)
