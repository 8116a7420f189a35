"""No layout of an edited model file gets past the checks that loading makes."""

import sys
from pathlib import Path

import numpy as np
import pytest
import skops.io
from helpers import blobs, write
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from mcs_cli import Ensemble, InputError, load
from mcs_cli.core import archive
from mcs_cli.system.frozen import ESTIMATOR

PATH = Path("m.mcs")


@pytest.fixture
def content():
    """The contents of a sound model file with one of scikit-learn's estimators."""
    Ensemble(["sklearn.linear_model.LogisticRegression"]).fit(*blobs([20, 20])).save(PATH)
    load(PATH)
    return archive.read(PATH)


def first_state(content):
    return content["members"][0]["models"][0]["state"]


def shorten_encoding(content):
    encoding = first_state(content)["encoding"]
    encoding["scaling"] = encoding["scaling"][:, :1].copy()


def as_frozen(value):
    return {ESTIMATOR: np.frombuffer(skops.io.dumps(value), np.uint8)}


def assert_refused(content):
    archive.write(PATH, content)
    with pytest.raises(InputError, match="damaged"):
        load(PATH)


def test_an_encoding_is_checked_inside_a_dict_that_looks_like_one(content):
    shorten_encoding(content)
    first_state(content)["scaling"] = 0
    assert_refused(content)


def test_an_encoding_cannot_be_hidden_in_frozen_bytes(content):
    model = content["members"][0]["models"][0]
    shorten_encoding(content)
    model["state"]["estimator"] = "bp"
    content["members"][0]["models"] = as_frozen((model,))
    assert_refused(content)


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_name_cannot_stand_in_for_an_estimator(content, is_frozen):
    name = "sklearn.gaussian_process.GaussianProcessClassifier"
    first_state(content)["estimator"] = as_frozen(name) if is_frozen else name
    assert_refused(content)


def with_catalog_name(name):
    estimator = LogisticRegression()
    estimator.catalog_name = name
    return estimator


def test_loading_imports_no_package_that_an_estimator_names(content, monkeypatch):
    Path("site").mkdir()
    write("site/harmless.py", "")
    monkeypatch.syspath_prepend(Path("site").resolve())
    name = "harmless.Thing"
    for estimator in (
        with_catalog_name(name),
        FrozenEstimator(
            Bunch(catalog_name=name)
        ),  # which passes on the attributes of what it holds
        LogisticRegression(class_weight={"name": name}),
        LogisticRegression(class_weight={"deeper": {"name": name}}),
        Pipeline([("step", {"name": name})]),
    ):
        first_state(content)["estimator"] = as_frozen(estimator)
        archive.write(PATH, content)
        with pytest.raises(InputError, match="names a class to import, so the file is damaged"):
            load(PATH)
        assert "harmless" not in sys.modules


def test_listing_a_loaded_models_parameters_imports_nothing(content, monkeypatch):
    Path("site").mkdir()
    write("site/harmless.py", "")
    monkeypatch.syspath_prepend(Path("site").resolve())
    content["method"]["member"] = [{"name": "harmless.Thing", "depth": 3}]
    archive.write(PATH, content)
    assert load(PATH).get_params()["member__0__depth"] == 3
    assert "harmless" not in sys.modules
