"""scikit-learn's estimators in a model file: what may be saved, and edited files."""

from pathlib import Path

import numpy as np
import pytest
import skops.io
import yaml
from helpers import PROBE, blobs, fits, states, write, write_rows
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, OneHotEncoder
from sklearn.svm import SVC, NuSVC

from mcs_cli import Ensemble, InputError, load
from mcs_cli.core import archive
from mcs_cli.system.frozen import ESTIMATOR

FAR = 10**8
ESTIMATORS = {
    "svc": SVC(),
    "nu-svc": NuSVC(),
    "bagged svc": BaggingClassifier(SVC(), n_estimators=2),
    "sparse svc": make_pipeline(Binarizer(), OneHotEncoder(), SVC()),
    "boosting": GradientBoostingClassifier(n_estimators=2),
    "histograms": HistGradientBoostingClassifier(max_iter=2),
    "k-d tree": KNeighborsClassifier(algorithm="kd_tree", leaf_size=5),
    "ball tree": KNeighborsClassifier(algorithm="ball_tree", leaf_size=5),
    "brute": KNeighborsClassifier(algorithm="brute"),
    "radius": RadiusNeighborsClassifier(0.5),
    "k-means": make_pipeline(KMeans(3), LogisticRegression()),
    "selection": make_pipeline(SimpleImputer(), SelectKBest(k=2), LogisticRegression()),
    "voting": VotingClassifier([("a", LogisticRegression()), ("b", SVC())]),
}


def saved(name):
    x, y = blobs([30, 30, 30], spread=3)
    model = Ensemble([ESTIMATORS[name]]).fit(x, y)
    model.save("m.mcs")
    return model, x


def edit_saved(change):
    """Change the estimator in m.mcs, or replace it by what `change` returns."""
    content = archive.read(Path("m.mcs"))
    frozen = content["members"][0]["models"][0]["state"]["estimator"]
    dumped = frozen[ESTIMATOR].tobytes()
    estimator = skops.io.loads(dumped, trusted=skops.io.get_untrusted_types(data=dumped))
    replacement = change(estimator)
    dumped = skops.io.dumps(estimator if replacement is None else replacement)
    frozen.clear()  # without its probe, so that only the checks stand in the way
    frozen[ESTIMATOR] = np.frombuffer(dumped, np.uint8)
    archive.write(Path("m.mcs"), content)


def put(array, place, value):
    array[place] = value


def shorten(owner, name):
    setattr(owner, name, getattr(owner, name)[..., :-1].copy())


def claim_more_columns(tree):
    tree.n_features_in_ = 99
    tree.tree_.feature[0] = 98


def first_nodes(booster):
    return booster._predictors[0][0].nodes


def edit_search_tree(neighbours, place, change):
    state = list(neighbours._tree.__getstate__())
    state[place] = change(state[place].copy())
    neighbours._tree.__setstate__(tuple(state))


def with_last(field, value):
    def change(nodes):
        nodes[field][-1] = value
        return nodes

    return change


EDITS = [
    ("svc", lambda e: put(e._n_support, slice(2), [FAR, e._n_support[:2].sum() - FAR])),
    ("svc", lambda e: setattr(e, "_n_support", np.append(e._n_support, np.int32(0)))),
    ("svc", lambda e: shorten(e, "support_")),
    ("svc", lambda e: shorten(e, "support_vectors_")),
    ("svc", lambda e: shorten(e, "_dual_coef_")),
    ("svc", lambda e: setattr(e, "kernel", "precomputed")),
    ("svc", lambda e: setattr(e, "_validate_for_predict", np.negative)),
    ("nu-svc", lambda e: shorten(e, "_intercept_")),
    ("bagged svc", lambda e: put(e.estimators_[1]._n_support, 0, -1)),
    ("sparse svc", lambda e: put(e[-1].support_vectors_.indices, 0, FAR)),
    ("sparse svc", lambda e: put(e[1]._n_features_outs, 0, 1)),
    ("boosting", lambda e: put(e.estimators_[1, 2].tree_.children_right, 0, FAR)),
    ("boosting", lambda e: put(e.estimators_[1, 2].tree_.children_left, 0, 0)),
    ("boosting", lambda e: put(e.estimators_[1, 2].tree_.feature, 0, 4)),
    ("boosting", lambda e: claim_more_columns(e.estimators_[1, 2])),
    ("boosting", lambda e: setattr(e, "estimators_", np.tile(e.estimators_, 2))),
    ("boosting", lambda e: e.estimators_[0, 0].tree_),
    ("histograms", lambda e: put(first_nodes(e)["left"], 0, FAR)),
    ("histograms", lambda e: put(first_nodes(e)["feature_idx"], 0, 4)),
    ("histograms", lambda e: put(first_nodes(e)["is_categorical"], 0, 1)),
    ("k-d tree", lambda e: edit_search_tree(e, 1, lambda order: order + 1)),
    ("k-d tree", lambda e: edit_search_tree(e, 2, with_last("idx_end", FAR))),
    ("k-d tree", lambda e: edit_search_tree(e, 2, with_last("is_leaf", 0))),
    ("k-d tree", lambda e: edit_search_tree(e, 3, lambda bounds: bounds[:1])),
    ("ball tree", lambda e: edit_search_tree(e, 2, with_last("idx_start", -1))),
    ("brute", lambda e: put(e._y, 0, FAR)),
    ("brute", lambda e: shorten(e, "_fit_X")),
    ("k-means", lambda e: shorten(e[0], "cluster_centers_")),
]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_listed_estimator_answers_the_same_from_its_file(name):
    model, x = saved(name)
    assert_allclose(load("m.mcs").predict_proba(x), model.predict_proba(x))


@pytest.mark.parametrize(("name", "change"), EDITS)
def test_an_edit_that_would_send_compiled_code_out_of_bounds_is_refused(name, change):
    saved(name)
    edit_saved(change)
    with pytest.raises(InputError, match="out of range"):
        load("m.mcs")


def test_predict_refuses_an_edited_svc(mcs):
    _, x = saved("svc")
    write_rows("new.csv", x, 0)
    edit_saved(EDITS[0][1])
    assert "damaged" in mcs("predict", "m.mcs", "new.csv", status=2).err


def test_an_unlisted_estimator_is_not_loaded():
    saved("svc")
    edit_saved(lambda _: BaggingClassifier(GaussianProcessClassifier()))
    with pytest.raises(InputError, match="holds GaussianProcessClassifier"):
        load("m.mcs")


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({"estimator": {"name": "probe.Probe"}}, "Probe"),
        ({"tune": {"estimator": [None, {"name": "probe.Probe"}]}}, "Probe"),
        ({"estimator": {"name": "sklearn.gaussian_process.GaussianProcessClassifier"}}, "Gaussian"),
    ],
)
def test_a_part_that_cannot_be_saved_is_refused_before_training(mcs, options, part):
    write("probe.py", PROBE)
    member = {"name": "sklearn.ensemble.BaggingClassifier", **options}
    write("s.yaml", yaml.dump({"member": member}))
    done = mcs("fit", "iris", "--spec", "s.yaml", "--plugin", "probe.py", "--out", "m", status=2)
    assert f"cannot hold BaggingClassifier with {part}" in done.err
    assert "distil" in done.err
    assert fits() == []


def test_a_scikit_learn_tree_with_edited_indices_is_refused():
    model = Ensemble(["sklearn.tree.DecisionTreeClassifier"]).fit(*blobs([30, 30], spread=4))
    model.save("sound.mcs")
    assert load("sound.mcs").predict([[0, 0, 0, 0]]) == model.predict([[0, 0, 0, 0]])
    states(model)[0]["state"]["estimator"].tree_.children_left[-1] = 10**8
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mcs_cli.system.frozen._outputs", lambda *_: np.zeros(1))
        model.save("m.mcs")
    with pytest.raises(InputError, match="out of range"):
        load("m.mcs")
