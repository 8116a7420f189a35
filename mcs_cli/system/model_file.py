"""A trained system with its columns and classes, and the file that it is saved in.

The file holds catalog names, options and arrays, and no class of ours. Another library's
estimator is saved with skops, and only if a fixed list allows all of its types.
"""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mcs_cli.core import archive
from mcs_cli.core.arrays import Array, State
from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.files import writing_to
from mcs_cli.core.version import __version__
from mcs_cli.data.schema import Schema
from mcs_cli.system.method import Method
from mcs_cli.system.system import System

FORMAT = 1
KIND, ESTIMATOR, PROBE_ROWS = "mcs model", "$estimator", 8

# Beyond the scikit-learn estimators and NumPy types that skops trusts by itself.
ALLOWED = [
    "collections.OrderedDict",
    "sklearn.tree._tree.Tree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
]


@dataclass(frozen=True, eq=False)
class Model:
    system: System
    schema: Schema
    classes: list[str]
    columns: list[str]  # of the training file, for reading one without a header
    identifier: str | None = None  # the training file's id column

    def save(self, path: Path) -> None:
        content = {
            "kind": KIND,
            "format": FORMAT,
            "versions": {"mcs-cli": __version__, "scikit-learn": version("scikit-learn")},
            "method": self.system.method.describe(),
            "features": self.schema.names,
            "categories": self.schema.categories,
            "classes": self.classes,
            "columns": self.columns,
            "identifier": self.identifier,
            "state": _replaced(self.system.state, lambda value: hasattr(value, "fit"), _frozen),
        }
        with writing_to(path):
            archive.write(path, content, compress=True)

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            content = archive.read(path)
            if content["kind"] == KIND and content["format"] > FORMAT:
                raise InputError(
                    f"{path} has the newer format {content['format']}; upgrade mcs to use it"
                )
            state = _replaced(
                content["state"],
                lambda value: isinstance(value, dict) and ESTIMATOR in value,
                lambda frozen: _thawed(frozen, content["versions"]["scikit-learn"]),
            )
            choices = content["method"]
            if "net" in state:  # a distilled model needs nothing of its teacher
                abstain = choices["fusion"]["abstain"]
                choices = {"member": "bp", "fusion": {"name": "mean", "abstain": abstain}}
            else:
                _require_sklearn(member["name"] for member in choices["member"])
            schema = Schema(content["features"], content["categories"])
            details = (content[key] for key in ("classes", "columns", "identifier"))
            return cls(System(Method.of(choices), state), schema, *details)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
        except (archive.DamagedError, KeyError, TypeError):
            raise InputError(
                f"{path} is damaged, or is not a model; make it again with `mcs fit`"
            ) from None


def check_savable(method: Method) -> None:
    """Refuse, before training, what could not be loaded without running a stranger's code."""
    method.stages.require_usable()
    if method.distil is None:
        _require_sklearn(member.name for member in method.members)


def _require_sklearn(names: Iterable[str]) -> None:
    for name in names:
        if "." in name and not name.startswith("sklearn."):
            raise InputError(
                f"a model file cannot hold {name} without running its code; "
                "use a member of mcs or scikit-learn, or add `distil: bp` to keep only a net"
            )


def _replaced(value: Any, wanted: Callable[[Any], bool], change: Callable[[Any], Any]) -> Any:
    if wanted(value):
        return change(value)
    if isinstance(value, dict):
        return {key: _replaced(item, wanted, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, wanted, change) for item in value]
    return value


def _frozen(estimator: Any) -> State:
    """The estimator as bytes, with synthetic rows and its outputs on them to check it by."""
    import skops.io

    content = skops.io.dumps(estimator)
    if refused := set(skops.io.get_untrusted_types(data=content)) - set(ALLOWED):
        raise InputError(
            f"{type(estimator).__name__} holds {min(refused)}, which a model file does not allow; "
            "use another member, or add `distil: bp` to keep only a net"
        )
    width = getattr(estimator, "n_features_in_", 1)
    probe = np.random.default_rng(0).normal(size=(PROBE_ROWS, width))
    return {
        ESTIMATOR: np.frombuffer(content, np.uint8),
        "probe": probe,
        "outputs": _outputs(estimator, probe),
    }


def _thawed(frozen: State, saved_with: str) -> Any:
    import skops.io

    try:
        with warnings.catch_warnings(action="ignore"):  # of versions: the probe is the real test
            estimator = skops.io.loads(frozen[ESTIMATOR].tobytes(), trusted=ALLOWED)
            found = _outputs(estimator, frozen["probe"])
            np.testing.assert_allclose(found, frozen["outputs"], atol=1e-6)
        return estimator
    except Exception as error:
        reason = "its outputs differ" if isinstance(error, AssertionError) else describe(error)
        raise InputError(
            f"a member of this model does not work with scikit-learn {version('scikit-learn')} "
            f"({reason}); install scikit-learn=={saved_with}, or fit the model again"
        ) from None


def _outputs(estimator: Any, rows: Array) -> Array:
    names = ("predict_proba", "decision_function", "predict")
    finest = next(getattr(estimator, name) for name in names if hasattr(estimator, name))
    return np.asarray(finest(rows), float)
