"""What another library's estimator is given, and how its answers are read. Most are stubs."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator
from sklearn.ensemble import BaggingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, LinearSVC
from small_samples import features_of, output_of, sample_of, spy_on

from mcs_cli.core.errors import InputError
from mcs_cli.members import margins, outside_boosters
from mcs_cli.registry.components import component_of_kind

GAP = np.nan


class Recorder(BaseEstimator):
    """Keeps what it is fitted on, and gives a fixed answer."""

    def __init__(self, answer=None, classes=None, random_state=None, class_weight=None, inner=None):
        self.answer = answer
        self.classes = classes
        self.random_state = random_state
        self.class_weight = class_weight
        self.inner = inner

    def fit(self, x, y, sample_weight=None):
        self.x_ = x
        self.y_ = y.tolist()
        self.weights_ = sample_weight
        if self.classes is not None:
            self.classes_ = np.array(self.classes)
        return self

    def predict(self, x):
        return self.answer


class WithProbabilities(Recorder):
    def predict_proba(self, x):
        return self.answer


class WithMargins(Recorder):
    """Its margin for the second class is the first input. It refuses fewer rows than `answer`."""

    def fit(self, x, y):
        if len(y) < (self.answer or 0):
            raise ValueError("too few rows")
        return super().fit(x, y)

    def decision_function(self, x):
        return x[:, 0]

    def predict(self, x):
        return (x[:, 0] > 0).astype(int)


def outside(estimator):
    return component_of_kind("member", estimator).built


def fitted(estimator, sample):
    return outside(estimator).fit(sample)["estimator"]


def two_rows(**fields):
    return sample_of([2, 8], [0, 1], **fields)


def test_whole_weights_become_rows_and_others_are_passed_on():
    repeated = fitted(Recorder(), sample_of([1, 2, 3], [0, 1, 1], [2, 0, 1], names=["b", "a"]))
    assert (repeated.y_, repeated.weights_) == (["b", "b", "a"], None)
    weighted = fitted(Recorder(), sample_of([1, 2, 3], [0, 1, 1], [0.5, 0, 2]))
    assert (weighted.y_, weighted.weights_.tolist()) == ([0, 1], [0.5, 2])
    resampled = fitted(WithMargins(), sample_of([1, 2], [0, 1], [0.5, 0.5]))
    assert (resampled.y_, resampled.weights_) == ([0, 1], None)


def test_an_estimator_and_its_parts_are_seeded_unless_the_user_did_that():
    estimator = fitted(Recorder(random_state=3, inner=Recorder()), two_rows(seed=7))
    assert (estimator.random_state, estimator.inner.random_state) == (3, 7)
    assert fitted(Recorder(random_state=3), two_rows(seed=7)).random_state == 3


def test_an_estimator_without_get_params_is_seeded_only_if_it_has_a_seed():
    class Bare:
        def fit(self, x, y):
            return self

    class Seedable(Bare):
        random_state = None

    assert fitted(Seedable, two_rows(seed=7)).random_state == 7
    assert not hasattr(fitted(Bare, two_rows(seed=7)), "random_state")


def test_a_frozen_estimator_is_left_as_it_is():
    inner = WithProbabilities([[1, 0]], classes=[0, 1]).fit([[0]], np.array([0]))
    frozen = fitted(FrozenEstimator(inner), two_rows(raw=np.array([[2], [8]])))
    assert (frozen.estimator.random_state, frozen.estimator.y_) == (None, [0])


def test_pairwise_margins_are_switched_off():
    estimator = fitted(SVC(decision_function_shape="ovo"), two_rows())
    assert estimator.decision_function_shape == "ovr"


@pytest.mark.parametrize(
    ("given", "passed"),
    [({"1": 5, "0": 2, "7": 3}, {0: 2, 1: 5}), ({"7": 3}, {"7": 3}), ("balanced", "balanced")],
)
def test_class_weights_are_keyed_by_the_labels_that_the_sample_has(given, passed):
    assert fitted(Recorder(class_weight=given), two_rows()).class_weight == passed


def test_numbers_are_standardised_or_put_in_the_unit_range_for_counting_estimators():
    assert fitted(Recorder(), two_rows(raw=np.array([[2], [8]]))).x_.tolist() == [[-1], [1]]
    assert fitted(Recorder(inner=MultinomialNB()), two_rows()).x_.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("values", "levels", "has_raw", "gets_raw"),
    [
        ([[0, 0], [1, 1]], [0, 0], True, True),
        ([[0, 0], [1, 1]], [0, 0], False, False),
        ([[0, 0], [1, 1]], [0, 2], True, False),
        ([[0, 0], [1, GAP]], [0, 0], True, False),
    ],
)
def test_a_pipeline_gets_the_raw_columns_if_all_are_numbers(values, levels, has_raw, gets_raw):
    raw = np.array(values) if has_raw else None
    pipeline = fitted(make_pipeline(Recorder()), sample_of(values, [0, 1], levels=levels, raw=raw))
    assert np.array_equal(pipeline[0].x_, values, equal_nan=True) == gets_raw


def test_an_estimator_that_encodes_columns_gets_them_raw_or_not_at_all():
    estimator = Recorder(inner=OneHotEncoder())
    sample = sample_of([0, 1], [0, 1], levels=[2], raw=np.array([["red"], ["blue"]]))
    assert fitted(estimator, sample).x_.tolist() == [["red"], ["blue"]]
    with pytest.raises(ValueError, match="it needs whole rows; use a pool that leaves the columns"):
        fitted(estimator, two_rows())


@pytest.mark.parametrize(
    ("answer", "classes", "names", "supports"),
    [
        ([[1, 3, 4]], ["c", "a", "b"], ["a", "b", "c"], [3 / 8, 4 / 8, 1 / 8]),
        ([[0, 2]], ["b", "c"], ["a", "b", "c"], [0, 0, 1]),
        ([[0.2, 0.3]], ["a", "x"], ["a", "b", "c"], [1, 0, 0]),
        ([[1, 3, 4]], None, ["10", "9", "-1"], [4 / 8, 3 / 8, 1 / 8]),  # taken to be sorted
        ([[1, 3, 4]], None, ["x", "9", "10"], [4 / 8, 3 / 8, 1 / 8]),
    ],
)
def test_probabilities_are_put_in_the_order_of_the_classes(answer, classes, names, supports):
    member = outside(WithProbabilities(answer, classes))
    assert_allclose(
        output_of(member, sample_of([0, 1, 2], [0, 1, 2], names=names), [0]), [supports]
    )


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (WithProbabilities([[1, 0, 0]]), r"gave the shape \(1, 3\), not \(rows, classes\)"),
        (WithProbabilities([[1, np.inf]]), "gave NaN, infinite or negative values"),
        (WithProbabilities([[1.1, -0.1]]), "gave NaN, infinite or negative values"),
        (Recorder(["maybe"]), "it answers .*maybe.*, which is none of the classes"),
    ],
)
def test_unusable_answers_are_refused(estimator, message):
    with pytest.raises(ValueError, match=message):
        output_of(outside(estimator), two_rows(), [0])


def test_a_bare_label_gets_all_the_support_and_an_unknown_one_gives_none_a_lead():
    member = outside(Recorder([["b"], ["z"], ["a"]]))
    found = output_of(member, two_rows(names=["b", "a"]), [0, 0, 0])
    assert found.tolist() == [[1, 0], [0.5, 0.5], [0, 1]]


def nine_rows(**fields):
    return sample_of(range(9), [0] * 6 + [1] * 3, **fields)


@pytest.mark.parametrize(
    ("estimator", "sample"),
    [
        (WithMargins(), nine_rows(labels_only=True)),
        (WithMargins(), nine_rows(groups=np.zeros(9, int))),
        (WithMargins(answer=9), nine_rows()),
    ],
    ids=["only labels are read", "there are no folds", "a fold is too small"],
)
def test_margins_stay_uncalibrated(estimator, sample):
    found = output_of(outside(estimator), sample, [4 + np.std(range(9))])
    assert np.log(found[0, 1] / found[0, 0]) == pytest.approx(1)


@pytest.mark.parametrize("classes", [[0, 1, 2], [0, 2]])
def test_margins_for_other_classes_than_the_samples_are_not_used(classes):
    assert output_of(outside(WithMargins(classes=classes)), nine_rows(), [0]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("class_weight", "by_class"), [(None, [2, 2]), ("balanced", [1 / 6, 1 / 3]), ({1: 5}, [2, 10])]
)
def test_calibration_weighs_three_folds_rows_as_the_estimator_does(
    monkeypatch, class_weight, by_class
):
    fits = spy_on(monkeypatch, WithMargins, "fit")
    calibrations = spy_on(monkeypatch, margins, "fit_calibration")
    outside(WithMargins(class_weight=class_weight)).fit(nine_rows(weights=[2] * 9))
    assert [len(y) for _, _, y in fits] == [18, 12, 12, 12]
    _, labels, weights = calibrations[0]
    assert_allclose(weights, np.array(by_class)[labels])


def test_calibration_takes_3000_rows_at_most(monkeypatch):
    calibrations = spy_on(monkeypatch, margins, "fit_calibration")
    outside(WithMargins()).fit(sample_of(range(3001), np.arange(3001) % 2))
    _, labels, _ = calibrations[0]
    assert len(labels) == 3000


def booster_of(library):
    """A stub of that library's estimator, which takes any option as they do."""

    class Booster:
        def __init__(self, **options):
            self.options = options

        def get_params(self, deep=True):
            return self.options

        def set_params(self, **options):
            self.options = self.options | options

        def fit(self, x, y):
            self.x_ = x
            self.y_ = y.tolist()

        def predict_proba(self, x, **options):
            self.predict_options_ = options
            return np.tile([0.25, 0.75], (len(x), 1))

    Booster.__module__ = f"{library}.sklearn"
    return Booster


LIGHTGBM = booster_of("lightgbm")
CATBOOST = booster_of("catboost")
XGBOOST = booster_of("xgboost")


@pytest.mark.parametrize(
    ("estimator", "keeps_rows", "wants_raw", "most_levels"),
    [
        (GaussianNB(), False, False, 32),
        (LinearSVC(), False, False, 32),
        (BaggingClassifier(KNeighborsClassifier()), True, False, 32),
        (Recorder(inner=KNeighborsClassifier), False, False, 32),  # a class is no part
        (make_pipeline(SVC()), True, True, 32),
        (Recorder(inner=OneHotEncoder()), False, True, None),
        (LIGHTGBM(), False, False, None),
        (LIGHTGBM(categorical_feature=["shop"]), False, True, None),
        (LIGHTGBM(categorical_feature=[]), False, False, 32),
        (XGBOOST(enable_categorical=False), False, False, 32),
        (Recorder(inner=CATBOOST(cat_features=[0])), False, True, None),
    ],
)
def test_an_estimators_parts_decide_what_it_needs(estimator, keeps_rows, wants_raw, most_levels):
    member = outside(estimator)
    assert (member.keeps_rows, member.wants_raw) == (keeps_rows, wants_raw)
    assert member.most_levels == most_levels


def test_most_estimators_are_not_slow():
    assert not outside(GaussianNB()).is_quadratic(10**6, 5)


CATBOOSTS_OPTIONS = {"allow_writing_files": False, "cat_features": [1]}


@pytest.mark.parametrize(
    ("estimator", "added"),
    [
        (LIGHTGBM(), {"n_jobs": 1, "verbose": -1}),
        (LIGHTGBM(nthread=4, verbose=0), {}),
        (XGBOOST(), {"n_jobs": 1, "enable_categorical": True}),
        (CATBOOST(), CATBOOSTS_OPTIONS | {"thread_count": 1, "verbose": False, "random_seed": 7}),
        (CATBOOST(thread_count=2, silent=False, random_state=1), CATBOOSTS_OPTIONS),
    ],
)
def test_a_booster_is_quiet_and_on_one_thread_unless_the_user_says_otherwise(estimator, added):
    sample = sample_of([[0, 0], [1, 1]], [0, 1], levels=[0, 2], seed=7)
    assert fitted(estimator, sample).options == estimator.options | added


def test_catboost_predicts_on_as_many_threads_as_it_trained_on():
    assert outside_boosters.predict_options(CATBOOST(thread_count=3)) == {"thread_count": 3}
    assert outside_boosters.predict_options(CATBOOST()) == {"thread_count": 1}
    assert outside_boosters.predict_options(LIGHTGBM()) == {}


def test_xgboost_gets_the_ranks_of_the_labels():
    sample = two_rows(names=["yes", "no"])
    assert fitted(XGBOOST(), sample).y_ == [1, 0]
    assert output_of(outside(XGBOOST()), sample, [0]).tolist() == [[0.75, 0.25]]


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        ({}, None),
        ({"categorical_feature": "auto"}, None),
        ({"cat_features": "auto", "categorical_feature": "shop"}, ["shop"]),
        ({"cat_features": 0}, [0]),
        ({"cat_features": np.array([1, 2])}, [1, 2]),
    ],
)
def test_the_forms_of_a_list_of_categories(options, listed):
    assert outside_boosters.listed_categories(options) == listed


def test_a_frame_has_unscaled_numbers_and_the_codes_of_known_categories():
    features = features_of([[1.5, 30, 0], [GAP, 20, GAP], [2, GAP, 1]])
    categories = [None, np.array([10.0, 30]), np.zeros(0)]
    frame = outside_boosters.as_frame(LIGHTGBM(), features, categories)
    assert_allclose(frame["x0"], [1.5, GAP, 2])
    assert frame["x1"].cat.codes.tolist() == [1, -1, -1]
    assert [len(frame[name].cat.categories) for name in ("x1", "x2")] == [2, 1]
    assert outside_boosters.as_frame(CATBOOST(), features, categories)["x1"].tolist() == [1, -1, -1]


def shops():
    """The user's columns are in another order than the features."""
    raw = pd.DataFrame({"shop": [30, None, 10], "town": ["b", "a", "b"], "size": [1, 2, 3]})
    values = [[0, 1, 30], [1, 2, GAP], [0, 3, 10]]
    return sample_of(values, [0, 1, 1], levels=[2, 0, 0], raw=raw)


@pytest.mark.parametrize("listed", [["shop", "town"], [0]])
def test_a_listed_column_is_found_among_the_features_and_the_list_is_not_passed_on(listed):
    state = outside(LIGHTGBM(categorical_feature=listed)).fit(shops())
    town, size, shop = state["categories"]
    assert (town.tolist(), size, shop.tolist()) == ([0, 1], None, [10, 30])
    assert "categorical_feature" not in state["estimator"].options


@pytest.mark.parametrize("listed", ["shpo", 3, -1])
def test_an_unknown_column_of_categories_is_refused(listed):
    with pytest.raises(InputError, match=f"column of categories '{listed}'"):
        outside_boosters.find_categories(shops().features, [listed])


def test_a_list_of_categories_needs_the_users_columns():
    with pytest.raises(ValueError, match="a list of categories needs whole rows; remove it"):
        outside_boosters.find_categories(features_of([0]), [0])
