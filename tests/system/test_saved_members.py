"""Boosters of other libraries, and plug-ins' estimators, in a model file."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import table, write
from numpy.testing import assert_allclose
from onnx_running import onnx_answers

from mcs_cli import Ensemble, InputError, load
from mcs_cli.core import archive
from mcs_cli.data.spelling import natural_order
from mcs_cli.members.trees.xgboost_json import _greatest_below
from mcs_cli.system.method import Method
from mcs_cli.system.model_file import check_savable

LIGHTGBM = {"name": "lightgbm.LGBMClassifier", "n_estimators": 8, "min_data_per_group": 5}
XGBOOST = {"name": "xgboost.XGBClassifier", "n_estimators": 8}


def shops(classes, seed, rows=400):
    """Numbers with gaps, numbers that are codes, and few and many categories."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows).round(1),
            "zone": rng.integers(3, 9, rows) * 10,
            "shop": rng.integers(40 + 5 * seed, size=rows),
            "colour": rng.choice(list("rgb"), rows),
        }
    )
    signal = frame["x"] + frame["shop"] % 3 + frame["zone"] % 20 / 10 + (frame["colour"] == "g")
    labels = np.array(classes)[signal.round().astype(int) % len(classes)]
    frame["shop"] = "s" + frame["shop"].astype(str)
    for name in ("x", "colour"):
        frame.loc[rng.random(rows) < 0.1, name] = np.nan
    return frame, labels


@pytest.mark.parametrize("classes", [["yes", "no"], ["c10", "c9", "b"]])
@pytest.mark.parametrize(
    "member",
    [
        LIGHTGBM,
        LIGHTGBM | {"categorical_feature": ["zone"], "tune": {"num_leaves": [2, 9]}},
        LIGHTGBM | {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1},
        LIGHTGBM | {"derived": True},
        XGBOOST,
        XGBOOST | {"enable_categorical": False, "tree_method": "exact", "gamma": 1},
        XGBOOST | {"num_parallel_tree": 2, "base_score": 0.3},
    ],
    ids=str,
)
def test_a_saved_booster_answers_alike_without_its_library(mcs, monkeypatch, member, classes):
    library = member["name"].partition(".")[0]
    pytest.importorskip(library)
    model = Ensemble(member=member, pool={"name": "bagging", "size": 2}).fit(*shops(classes, 0))
    new, _ = shops(classes, seed=1)
    expected = model.predict_proba(new)
    model.save("m.mcs")

    monkeypatch.setitem(sys.modules, library, None)
    load("m.mcs").save("again.mcs")
    assert_allclose(load("again.mcs").predict_proba(new), expected, atol=1e-6)
    mcs("export", "again.mcs", "--out", "m.onnx")
    exported = onnx_answers("m.onnx", new)["probabilities"]
    assert_allclose(exported, expected[:, natural_order(model.classes_.tolist())], atol=1e-5)


def test_a_cut_is_the_last_number_that_rounds_to_less_than_xgboosts_threshold():
    thresholds = np.float32([0.1, -0.1, 1, 1.0000001, 0, 3e9])
    cuts = _greatest_below(thresholds)
    assert (cuts.astype(np.float32) < thresholds).all()
    assert (np.nextafter(cuts, np.inf).astype(np.float32) == thresholds).all()


@pytest.mark.parametrize(
    "options",
    [{"linear_tree": True}, {"objective": "multiclassova"}, {"tune": {"sigmoid": [1, 2]}}],
)
def test_a_booster_that_is_more_than_plain_trees_is_refused_before_training(options):
    with pytest.raises(InputError, match=r"a sum of plain trees, .*remove the option"):
        check_savable(Method.of({"member": LIGHTGBM | options}))


def test_a_booster_whose_trees_would_answer_otherwise_is_not_saved():
    model = Ensemble(member=LIGHTGBM | {"linear_trees": True}).fit(*shops(["a", "b"], 0))
    with pytest.raises(InputError, match="LGBMClassifier with these options is not"):
        model.save("m.mcs")
    assert not Path("m.mcs").exists()


CENTROIDS = """
import numpy as np
from mcs_cli import member

class Centroids:
    def __init__(self, power=1.0):
        self.power = power

    def fit(self, X, y):
        self.classes_ = np.unique(y).astype(object)
        self.means_ = {(i, name): X[y == name].mean(axis=0) for i, name in enumerate(self.classes_)}
        return self

    def predict_proba(self, X):
        means = [self.means_[key] for key in enumerate(self.classes_)]
        closeness = np.exp(-self.power * np.linalg.norm(X[:, None] - means, axis=2))
        return closeness / closeness.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

@member("lucky")
class Lucky(Centroids):
    def fit(self, X, y):
        self.rng_ = np.random.default_rng()
        return super().fit(X, y)

@member("named")
class Named(Centroids):
    pass
"""


def fit_plugin(mcs, member, status=0):
    frame, labels = shops(["a", "b"], seed=0, rows=3000)
    frame[["x", "zone"]].assign(label=labels).to_csv("t.csv", index=False)
    spec = write("s.yaml", json.dumps({"member": member, "pool": "single"}))
    plugin = ["--plugin", write("mine.py", CENTROIDS)]
    return mcs("fit", "t.csv", "--spec", spec, "--out", "m.mcs", *plugin, status=status)


@pytest.mark.parametrize(
    "member", [{"name": "mine.Centroids", "power": 2}, {"name": "named", "tune": {"power": [2]}}]
)
def test_a_plugins_estimator_is_saved_as_its_arrays_without_its_rows(mcs, process, member):
    assert "holds training rows" not in fit_plugin(mcs, member).err
    assert Path("m.mcs").stat().st_size < 3000

    printed = table(process("predict", "m.mcs", "t.csv", "--plugin", "mine.py").out)
    frame = pd.read_csv("t.csv")
    labels = frame.pop("label")
    expected = Ensemble(member=member, pool="single").fit(frame, labels).predict_proba(frame)
    assert_allclose(printed[["a", "b"]], expected, atol=1e-5)


def test_an_attribute_that_is_no_plain_data_is_named(mcs):
    assert "whose `rng_` has a Generator" in fit_plugin(mcs, "lucky", status=2).err
    assert not Path("m.mcs").exists()


@pytest.mark.parametrize(
    "description",
    [{"name": "named", "power": {"name": "this.Thing"}}, {"name": "mine.np.Thing"}],
)
def test_a_file_cannot_make_a_plugins_member_import_anything(mcs, description):
    fit_plugin(mcs, "named")
    content = archive.read(Path("m.mcs"))
    archive.write(Path("m.mcs"), content | {"kinds": [description]})
    refusal = mcs("predict", "m.mcs", "t.csv", "--plugin", "mine.py", status=2).err
    assert "is damaged" in refusal or "give its file with --plugin" in refusal
