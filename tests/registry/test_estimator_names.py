"""Naming, checking and building other libraries' estimators."""

import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from helpers import write
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mcs_cli import InputError
from mcs_cli.members.knn import KNN
from mcs_cli.registry import estimator_names
from mcs_cli.registry.estimator_names import (
    as_plain,
    build_estimator,
    checked_estimator_options,
    classifier_class,
    refuse_path,
    with_classes,
)

BAYES = "sklearn.naive_bayes.GaussianNB"
SCALER = "sklearn.preprocessing.StandardScaler"


class Holder(BaseEstimator):
    def __init__(self, value, *others, flag=False):
        self.value = value


class Lenient:
    def __init__(self, *, needed, **keywords): ...


@pytest.fixture
def library(monkeypatch):
    """Makes a class with these methods in an installed module, and returns its dotted name."""
    module = ModuleType("library")
    monkeypatch.setitem(sys.modules, "library", module)

    def define(*methods, bases=()):
        module.Thing = type("Thing", bases, dict.fromkeys(methods, print))
        return "library.Thing"

    return define


def built(value):
    return build_estimator(Holder, {"value": value}).value


def test_a_classifier_fits_and_predicts_and_has_probabilities_or_the_mixin(library):
    assert classifier_class(BAYES) is GaussianNB
    assert classifier_class("mcs_cli.members.knn.KNN") is KNN
    assert classifier_class(library("fit", "predict", "predict_proba"))
    assert classifier_class(library("fit", "predict", bases=(ClassifierMixin,)))
    for methods in [("fit", "predict"), ("fit", "predict_proba"), ("predict", "predict_proba")]:
        with pytest.raises(InputError, match="is not a scikit-learn-style classifier class"):
            classifier_class(library(*methods))


def test_a_nested_estimator_needs_fit_and_get_params(library):
    assert built({"name": library("fit", "get_params")})
    for method in ("fit", "get_params"):
        with pytest.raises(InputError, match="is not a scikit-learn-style estimator class"):
            built({"name": library(method)})


def test_a_name_that_leads_to_no_installed_class_is_refused():
    cases = {
        "json.Absent": "is not a scikit-learn-style",
        "sklearn.__absent__.Thing": "is not a scikit-learn-style",
        "sklearn.no name.Thing": "is not a scikit-learn-style",
        "sklearn.base.clone": "is not a scikit-learn-style",
        "sklearn.svm.LinearSVD": "unknown class in sklearn.svm 'LinearSVD'; did you mean 'Linear",
        "absent_package.Thing": "cannot import .*No module named 'absent_package'.* use --plugin",
    }
    for name, message in cases.items():
        with pytest.raises(InputError, match=message):
            classifier_class(name)


def test_a_failed_import_is_checked_for_a_missing_openmp(monkeypatch):
    packages = []
    monkeypatch.setattr(
        estimator_names, "refuse_missing_openmp", lambda package, error: packages.append(package)
    )
    with pytest.raises(InputError):
        classifier_class("absent_package.module.Thing")
    assert packages == ["absent_package"]


@pytest.mark.parametrize("folder", [".", "scripts"])
def test_nothing_is_imported_from_the_current_folder_or_the_scripts(monkeypatch, folder):
    Path(folder, "local_package").mkdir(parents=True)
    write(f"{folder}/local_package/__init__.py", "")
    write(f"{folder}/local_module.py", "")
    monkeypatch.setattr(sys, "argv", ["scripts/mine.py"])
    monkeypatch.syspath_prepend(Path(folder).resolve())
    for name in ("local_package", "local_module"):
        with pytest.raises(InputError, match=f"{name} is a file of this folder"):
            classifier_class(f"{name}.Thing")
        assert name not in sys.modules


def test_a_namespace_package_with_a_part_in_the_current_folder_is_refused(monkeypatch):
    for folder in (".", "site"):
        Path(folder, "spread").mkdir(parents=True)
        monkeypatch.syspath_prepend(Path(folder).resolve())
    with pytest.raises(InputError, match="spread is a file of this folder"):
        classifier_class("spread.Thing")


def test_a_package_from_elsewhere_on_the_path_is_imported(monkeypatch):
    Path("site").mkdir()
    write("site/elsewhere.py", "from sklearn.svm import SVC")
    monkeypatch.syspath_prepend(Path("site").resolve())
    assert classifier_class("elsewhere.SVC") is SVC


def test_options_are_checked_against_the_signature_and_by_scikit_learn():
    assert checked_estimator_options(Holder, {"value": 1, "a__b": 2}) == {"value": 1, "a__b": 2}
    assert checked_estimator_options(Lenient, {"needed": 1, "any": 2}) == {"needed": 1, "any": 2}
    cases = [
        (Holder, {"value": 1, "flog": 1}, "unknown option of Holder: 'flog'; did you mean 'flag'"),
        (Holder, {}, "Holder needs the option 'value'"),
        (Lenient, {}, "Lenient needs the option 'needed'"),
        (Holder, {"value": "./here"}, "'value' names a file or a folder"),
        (Holder, {"value": [{"name": BAYES, "prior": 1}]}, "unknown option of GaussianNB"),
        (SVC, {"C": -1}, "The 'C' parameter of SVC must be"),
    ]
    for target, options, message in cases:
        with pytest.raises(InputError, match=message):
            checked_estimator_options(target, options)


def test_a_path_is_known_by_its_options_name_or_by_its_start():
    paths = ["/a", "~/a", "../a", "C:\\a", "c:/a", ".\\a", "\\\\server"]
    cases = [("memory", "a"), ("train_dir", "a"), ("FILE_name", "a")]
    for key, value in cases + [("value", path) for path in paths]:
        with pytest.raises(InputError, match=f"'{key}' names a file or a folder"):
            refuse_path(key, value)
    for key, value in [("cache_size", 200), ("direction", "up"), ("value", r"\w+"), ("a", "b/c")]:
        refuse_path(key, value)


def test_a_pipeline_is_built_from_lists_and_takes_its_steps_options():
    steps = [["scale", {"name": SCALER, "with_mean": False}], ["svc", {"name": SVC}]]
    pipeline = build_estimator(Pipeline, {"steps": steps, "svc__C": 7})
    assert [type(step) for step in pipeline.steps] == [tuple, tuple]
    assert (pipeline["scale"].with_mean, pipeline["svc"].C) == (False, 7)


def test_other_values_keep_their_type():
    for value in (["a", "b"], ["a"], (1, 2), {"name": "plain"}, "a.b", GaussianNB):
        assert built(value) == value
    assert type(built([GaussianNB(), GaussianNB()])) is list
    assert type(built(["scale", StandardScaler(), [0]])) is tuple


def test_a_nested_estimator_is_cloned_unless_it_is_frozen():
    fitted = StandardScaler(with_std=False).fit([[1]])
    assert built(fitted).get_params() == fitted.get_params()
    assert not hasattr(built(fitted), "mean_")
    assert build_estimator(FrozenEstimator, {"estimator": fitted}).estimator is fitted


def test_plain_values_are_what_a_spec_would_give():
    holder = Holder(GaussianNB(priors=np.array([0.25, 0.75])))
    holder.get_params = lambda deep: {"value": holder.value} | ({"value__a": 1} if deep else {})
    bayes = {"name": BAYES, "priors": [0.25, 0.75], "var_smoothing": 1e-9}
    assert as_plain(holder) == {"name": f"{__name__}.Holder", "value": bayes}
    values = ("a", 1, None, np.int8(2), np.float32, {3})
    assert as_plain(values) == ["a", 1, None, 2, "<class 'numpy.float32'>", "{3}"]


def test_nested_names_become_classes():
    options = {"name": "plain", "steps": [("bayes", {"name": BAYES, "priors": None})]}
    resolved = {"name": "plain", "steps": [("bayes", {"name": GaussianNB, "priors": None})]}
    assert with_classes(options) == resolved
