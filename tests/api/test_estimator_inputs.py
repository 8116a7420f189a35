"""What every estimator does with X, y, weights and groups, and with ties."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from mcs_cli import BPClassifier, Ensemble, InputError, NaiveBayesClassifier, load
from mcs_cli.api import estimator_base
from mcs_cli.core.threads import serial_map

X = np.array([[0.5, 1], [1.5, 0], [2, 2], [7, 1], [8, 3], [9.5, 0]])
Y = np.array(list("bbbaaa"))
FRAME = pd.DataFrame(X, columns=["size", "age"])


def bayes(x=X, y=Y, **arguments):
    return NaiveBayesClassifier().fit(x, y, **arguments)


@pytest.fixture
def pools(monkeypatch):
    """The rows and the seed of each pool that an estimator has made."""
    made = []
    make_pool = estimator_base.PoolFit

    def record(members, pool, rows, seed, mapper):
        made.append(SimpleNamespace(rows=rows, seed=seed))
        return make_pool(members, pool, rows, seed, mapper)

    monkeypatch.setattr(estimator_base, "PoolFit", record)
    return made


def test_bad_training_data_are_refused():
    cases = [
        ({"y": None}, "requires y to be passed"),
        ({"y": Y[:5]}, "X has 6 rows and y has 5"),
        ({"x": FRAME[:0], "y": []}, "X has 0 rows and y has 0"),
        ({"y": ["a", None] * 3}, "y has missing labels"),
        ({"y": [1, np.nan] * 3}, "Input y contains NaN"),
        ({"y": X[:, 0]}, "Unknown label type: continuous"),
        ({"y": np.array([1, 2] * 3, object)}, "Unknown label type"),
        ({"x": np.where(X == 2, np.inf, X)}, "infinity"),
        ({"x": X[:, 0]}, "Expected 2D array"),
        ({"x": X[:, :0]}, "0 feature"),
        ({"groups": [1, 2]}, r"groups has the shape \(2,\), but there are 6 rows"),
        ({"sample_weight": [1]}, r"sample_weight has the shape \(1,\)"),
        ({"sample_weight": [1, 1, 1, 1, 1, -0.5]}, "must not be negative"),
        ({"sample_weight": [0] * 6}, "at least one weight must be non-zero"),
    ]
    for arguments, message in cases:
        with pytest.raises(ValueError, match=message):
            bayes(**arguments)
    with pytest.raises(InputError, match="the oracle needs every row's label"):
        Ensemble("naive-bayes", "single", fusion="oracle").fit(X, Y)


def test_labels_in_a_column_are_taken_with_a_warning():
    with pytest.warns(DataConversionWarning):
        assert bayes(y=Y[:, None]).predict(X).tolist() == Y.tolist()


@pytest.mark.filterwarnings("error")
def test_many_classes_with_several_rows_each_get_no_warning():
    labels = [f"class {row % 21}" for row in range(63)]
    assert len(bayes(np.arange(63.0)[:, None], labels).classes_) == 21


def test_an_unfitted_estimator_says_so():
    model = Ensemble()
    uses = [
        lambda: model.predict(X),
        lambda: model.save("m.mcs"),
        lambda: model.estimators_,
        lambda: model.estimator_weights_,
        lambda: BPClassifier().n_iter_,
    ]
    for use in uses:
        with pytest.raises(NotFittedError):
            use()


def test_only_a_member_that_takes_steps_counts_them():
    assert BPClassifier(max_iter=2).fit(X, Y).n_iter_ == 2
    with pytest.raises(AttributeError, match="NaiveBayesClassifier is not trained in steps"):
        _ = bayes().n_iter_


def test_gaps_sparse_rows_and_integers_are_taken():
    tags = get_tags(NaiveBayesClassifier()).input_tags
    assert tags.allow_nan and tags.sparse
    whole = X.round()
    expected = bayes(whole).predict_proba(whole)
    for form in (sparse.csr_array(whole), whole.astype(int), whole.tolist()):
        assert_allclose(bayes(form).predict_proba(form), expected)


def test_classes_are_sorted_as_values_and_seen_in_order_of_first_appearance():
    model = bayes(y=[10, 9, 10, 2, 2, 9])
    assert model.classes_.tolist() == [2, 9, 10]
    class_list = model.system_.class_list
    assert class_list.labels[class_list.by_appearance].tolist() == [10, 9, 2]
    assert model.predict(X[3:4]).tolist() == [2]
    assert model.predict_set(X[3:4]).tolist() == [[True, False, False]]


def test_rows_of_weight_0_are_dropped_and_their_class_comes_last(pools):
    weights = np.array([0, 2, 2, 4, 4, 8.0])
    model = bayes(FRAME, list("abbccb"), sample_weight=weights, groups=list("pqqrrs"))
    rows = pools[0].rows
    assert rows.features.values.tolist() == X[1:].tolist()
    assert_allclose(rows.weights / rows.weights[0], [1, 1, 2, 2, 4])
    assert pd.factorize(rows.groups)[0].tolist() == [0, 0, 1, 1, 2]
    class_list = model.system_.class_list
    assert class_list.labels[class_list.by_appearance].tolist() == ["b", "c", "a"]


def test_a_pipeline_gets_the_columns_as_they_were_given():
    seen = []

    class Reader(ClassifierMixin, BaseEstimator):
        def fit(self, x, y):
            seen.append(x)
            self.classes_ = np.unique(y)
            return self

        def predict(self, x):
            seen.append(x)
            return self.classes_[np.zeros(len(x), int)]

    for table in (FRAME, X):
        seen.clear()
        model = Ensemble(make_pipeline(Reader()), "single")
        model.fit(table, Y, sample_weight=[0, 1, 1, 1, 1, 1])
        model.predict(table[:2])
        assert [type(given) for given in seen] == [type(table)] * 2
        assert [np.asarray(given).tolist() for given in seen] == [X[1:].tolist(), X[:2].tolist()]


def test_the_seed_is_an_integer_or_is_drawn_as_scikit_learn_draws_one(pools):
    NaiveBayesClassifier(random_state=np.int64(7)).fit(X, Y)
    NaiveBayesClassifier(random_state=np.random.RandomState(0)).fit(X, Y)
    assert [pool.seed for pool in pools] == [7, np.random.RandomState(0).randint(2**31)]


def test_an_id_column_is_left_out_with_a_warning_unless_it_is_kept(caplog):
    frame = pd.DataFrame({"id": np.arange(60), "size": np.arange(60) * 7 % 11})
    labels = np.resize(Y, 60)
    assert Ensemble("naive-bayes", "single").fit(frame, labels)._schema.names == ["size"]
    assert "'id'" in caplog.text
    kept = Ensemble("naive-bayes", "single", keep=["id"]).fit(frame, labels)
    assert kept._schema.names == ["id", "size"]


def test_a_dataframe_is_told_whether_groups_were_given(monkeypatch):
    told = []
    build_dataset = estimator_base.build_dataset

    def record(*arguments):
        told.append(arguments[-1].has_groups)
        return build_dataset(*arguments)

    monkeypatch.setattr(estimator_base, "build_dataset", record)
    bayes(FRAME)
    bayes(FRAME, groups=Y)
    assert told == [False, True]


def test_new_rows_must_have_the_columns_of_training():
    model = bayes(FRAME)
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(FRAME[["age", "size"]])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        model.predict(X)
    for wider in (np.ones((1, 3)), [[1, 1, 1]]):
        with pytest.raises(ValueError, match=r"X has 3 features, but .* is expecting 2"):
            bayes().predict(wider)
    with pytest.raises(InputError, match="have no names; give an array, not records"):
        bayes().predict({"size": 1, "age": 1})


def test_fitting_again_forgets_the_old_columns():
    model = bayes(FRAME).fit(X[:, :1], Y)
    assert not hasattr(model, "feature_names_in_")
    assert model.n_features_in_ == 1
    assert model.fit(X, Y).n_features_in_ == 2


@pytest.mark.filterwarnings("error")
def test_records_and_a_loaded_model_find_columns_by_name():
    model = bayes(FRAME)
    expected = model.predict_proba(FRAME)
    swapped = FRAME[["age", "size"]]
    assert_allclose(model.predict_proba(swapped.to_dict("records")), expected)

    model.save("m.mcs")
    loaded = load("m.mcs")
    assert loaded.feature_names_in_.tolist() == ["size", "age"]
    assert_allclose(loaded.predict_proba(swapped), expected)
    assert_allclose(loaded.predict_proba(X), expected)
    with pytest.raises(ValueError, match="feature names should match"):
        loaded.fit(FRAME, Y).predict(swapped)


def test_a_loaded_model_without_names_can_be_saved_again():
    bayes().save("first.mcs")
    load("first.mcs").save("second.mcs")
    loaded = load("second.mcs")
    assert not hasattr(loaded, "feature_names_in_")
    assert loaded.predict(X).tolist() == Y.tolist()


def test_a_model_with_categories_takes_a_dataframe_or_an_array_of_cells():
    frame = FRAME.assign(age=list("pppqqq"))
    model = bayes(frame)
    assert model.predict(frame).tolist() == Y.tolist()
    assert model.predict(np.array([[1, "p"], [8, "q"]], object)).tolist() == ["b", "a"]


def test_a_search_that_is_not_registered_cannot_be_saved():
    def twice(points):
        return np.vstack([points, points])

    model = BPClassifier(max_iter=1, init={"name": twice, "steps": 1}).fit(X, Y)
    with pytest.raises(InputError, match=r"a file cannot name .*twice; register it"):
        model.save("m.mcs")


def test_the_winner_of_a_tie_leads_unless_a_decision_chooses_the_answers():
    def tied(supports):
        return np.array([[1, 1], [1, 3]])

    model = Ensemble("naive-bayes", "single", fusion=tied).fit(X, list("bbbbaa"))
    scores = model.predict_proba(X[:2])
    assert model.predict(X[:2]).tolist() == ["b", "b"]
    assert_allclose(scores - [[0.5, 0.5], [0.25, 0.75]], [[-5e-10, 5e-10], [0, 0]], atol=1e-15)

    model.set_params(decide={"costs": {"a": 5}}).fit(X, list("bbbbaa"))
    assert model.predict_proba(X[:2]).tolist() == [[0.5, 0.5], [0.25, 0.75]]


def test_only_more_than_20000_rows_are_predicted_in_threads(monkeypatch):
    model = Ensemble("naive-bayes", "single").fit(X, Y).set_params(n_jobs=3)
    jobs_used = []

    def threads(jobs):
        jobs_used.append(jobs)
        return nullcontext(serial_map)

    monkeypatch.setattr(estimator_base, "threads", threads)
    for rows in (20_000, 20_001):
        model.predict(np.zeros((rows, 2)))
    assert jobs_used == [None, 3]
