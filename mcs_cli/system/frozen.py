"""scikit-learn's estimators in a model file: by skops, and only the types on a fixed list.

An estimator is frozen to be saved, and thawed to be used again.
"""

import warnings
from importlib.metadata import version
from typing import Any, Final, NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.registry.estimator_names import refuse_path
from mcs_cli.system.estimator_checks import is_sound, parts_of, unlisted_part

ESTIMATOR: Final = "$estimator"  # the key that marks a frozen estimator in a saved state
PROBE_ROWS = 8
PROBE_TOLERANCE = 1e-6

# The probe is a few synthetic rows. The estimator's outputs on them show whether another version
# of scikit-learn reads it rightly.
Frozen = TypedDict(
    "Frozen", {"$estimator": Array, "probe": NotRequired[Array], "outputs": NotRequired[Array]}
)

# The types that a file may hold besides those that skops trusts by itself, which are
# scikit-learn's estimators and NumPy's types.
ALLOWED = [
    "collections.OrderedDict",
    "numpy.dtype",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.utils._bunch.Bunch",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.multiclass._ConstantPredictor",
    "sklearn.tree._tree.Tree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
]


def require_savable(estimator: object) -> None:
    """Refuse an estimator, fitted or not, with a part that a model file may not hold."""
    _dump(estimator)


def freeze(estimator: object, takes_numbers: bool) -> Frozen:
    """The estimator as bytes. If it takes plain numbers, a probe comes with it."""
    frozen: Frozen = {ESTIMATOR: np.frombuffer(_dump(estimator), np.uint8)}
    if not takes_numbers:
        return frozen
    width = getattr(estimator, "n_features_in_", 1)
    probe = np.random.default_rng(0).normal(size=(PROBE_ROWS, width))
    try:
        outputs = _outputs(estimator, probe)
    except ValueError:  # some estimators answer only rows that are like their training rows
        return frozen
    frozen["probe"] = probe
    frozen["outputs"] = outputs
    return frozen


def thaw(frozen: Frozen, saved_with: str) -> object:
    """The estimator that was frozen, once it has passed every check.

    `saved_with` is the version of scikit-learn to advise if the estimator does not work here.
    """
    import skops.io

    content = frozen[ESTIMATOR].tobytes()
    try:
        # scikit-learn warns of any other version, but the probe is the real test.
        with warnings.catch_warnings(action="ignore"):
            estimator = skops.io.loads(content, trusted=ALLOWED)
            _require_sound(estimator)  # before the probe makes it run
            if "probe" in frozen:
                outputs = _outputs(estimator, frozen["probe"])
                np.testing.assert_allclose(outputs, frozen["outputs"], atol=PROBE_TOLERANCE)
        return estimator
    except InputError:
        raise
    except AssertionError:
        reason = "its outputs differ"
    except Exception as error:
        reason = describe_error(error)
    raise InputError(
        f"a member of this model does not work with scikit-learn {version('scikit-learn')} "
        f"({reason}); install scikit-learn=={saved_with}, or fit the model again"
    )


def _dump(estimator: object) -> bytes:
    """The estimator in skops's format, unless `thaw` would refuse one of its parts."""
    import skops.io

    unlisted = unlisted_part(estimator)
    if unlisted is not None:
        raise _uncheckable(estimator, unlisted)
    content = skops.io.dumps(estimator)
    untrusted = set(skops.io.get_untrusted_types(data=content)) - set(ALLOWED)
    if untrusted:
        raise _uncheckable(estimator, min(untrusted))
    return content


def _uncheckable(estimator: object, part: str) -> InputError:
    subject = type(estimator).__name__
    if part != subject:
        subject += f" with {part} in it"
    return InputError(
        f"a model file cannot hold {subject}, which could not be checked on loading; "
        "use another member, or add `distil: bp` to keep only a net"
    )


def _require_sound(estimator: object) -> None:
    """Refuse a loaded estimator that could run other code, write files or crash the process."""
    unlisted = unlisted_part(estimator)
    if unlisted is not None:
        raise InputError(
            f"this model holds {unlisted}, which cannot be checked; "
            "fit it again with another member, or with `distil: bp`"
        )
    for part in parts_of(estimator):
        attributes = getattr(part, "__dict__", {})
        refuse_path("memory", attributes.get("memory"))  # a Pipeline's folder of pickles
    if not is_sound(estimator):
        raise InputError(
            f"the {type(estimator).__name__} of this model has sizes or indices out of range, "
            "so the file is damaged; fit the model again"
        )
    if not hasattr(type(estimator), "fit"):  # text here would be imported as a class's name
        raise InputError(
            "a member of this model is not an estimator, so the file is damaged; "
            "fit the model again"
        )
    if names_a_class(estimator):
        raise InputError(
            f"the {type(estimator).__name__} of this model names a class to import, "
            "so the file is damaged; fit the model again"
        )


def names_a_class(estimator: object) -> bool:
    """Whether making a member of the estimator would look up a name, and so import its package.

    A spec's {name: package.Class} is built before fitting, so no saved estimator still holds one.
    """
    if hasattr(estimator, "catalog_name"):  # the mark of mcs's own estimators, which are not frozen
        return True
    for part in parts_of(estimator):
        if isinstance(part, dict):
            name = part.get("name")
            if isinstance(name, str) and "." in name:
                return True
    return False


def _outputs(estimator: Any, rows: Array) -> Array:
    """The most detailed of the estimator's outputs on some rows, as floats."""
    if hasattr(estimator, "predict_proba"):
        outputs = estimator.predict_proba(rows)
    elif hasattr(estimator, "decision_function"):
        outputs = estimator.decision_function(rows)
    else:
        outputs = estimator.predict(rows)
    outputs = np.asarray(outputs)
    if outputs.dtype.kind not in "fiub":  # labels that are not numbers
        outputs = np.searchsorted(estimator.classes_, outputs)
    return np.asarray(outputs, float)
