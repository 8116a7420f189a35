"""scikit-learn's estimators in a model file: by skops, and only the types on a fixed list."""

import warnings
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array, Plain
from mcs_cli.core.errors import InputError, describe
from mcs_cli.registry.outside import refuse_path

ESTIMATOR, PROBE_ROWS = "$estimator", 8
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


def freeze(estimator: Any, takes_numbers: bool) -> Plain:
    """The estimator as bytes, with synthetic rows and its outputs on them to check it by."""
    import skops.io

    content = skops.io.dumps(estimator)
    if refused := set(skops.io.get_untrusted_types(data=content)) - set(ALLOWED):
        raise InputError(
            f"{type(estimator).__name__} holds {min(refused)}, which a model file does not allow; "
            "use another member, or add `distil: bp` to keep only a net"
        )
    frozen = {ESTIMATOR: np.frombuffer(content, np.uint8)}
    if not takes_numbers:
        return frozen
    probe = np.random.default_rng(0).normal(
        size=(PROBE_ROWS, getattr(estimator, "n_features_in_", 1))
    )
    return frozen | {"probe": probe, "outputs": _outputs(estimator, probe)}


def thaw(frozen: Plain, saved_with: str) -> Any:
    import skops.io

    try:
        with warnings.catch_warnings(action="ignore"):  # of versions: the probe is the real test
            estimator = skops.io.loads(frozen[ESTIMATOR].tobytes(), trusted=ALLOWED)
            if not all(_sound_parts(estimator, 0, set())):
                raise InputError("a tree of this model has indices out of range, so it is damaged")
            if "probe" in frozen:
                found = _outputs(estimator, frozen["probe"])
                np.testing.assert_allclose(found, frozen["outputs"], atol=1e-6)
        return estimator
    except InputError:
        raise
    except Exception as error:
        reason = "its outputs differ" if isinstance(error, AssertionError) else describe(error)
        raise InputError(
            f"a member of this model does not work with scikit-learn {version('scikit-learn')} "
            f"({reason}); install scikit-learn=={saved_with}, or fit the model again"
        ) from None


def _outputs(estimator: Any, rows: Array) -> Array:
    names = ("predict_proba", "decision_function", "predict")
    finest = next(getattr(estimator, name) for name in names if hasattr(estimator, name))
    found = np.asarray(finest(rows))
    return np.asarray(
        found if found.dtype.kind in "fiub" else np.searchsorted(estimator.classes_, found), float
    )


def _sound_parts(part: Any, width: int, seen: set[tuple[int, int]]) -> Iterator[bool]:
    """scikit-learn follows a tree's indices unchecked. `width` is the columns that it is given."""
    kind = type(part).__name__
    if (id(part), width) in seen:
        return
    seen.add((id(part), width))
    if kind == "Tree":
        yield 0 < part.node_count <= part.capacity
        leaf = part.children_left == -1
        yield _branches_sound(leaf, part.children_left, part.children_right, part.feature, width)
    elif kind == "TreePredictor":
        nodes = part.nodes
        yield _branches_sound(
            nodes["is_leaf"] > 0, nodes["left"], nodes["right"], nodes["feature_idx"], width
        )
        yield not (
            nodes["bitset_idx"][nodes["is_categorical"] > 0] >= len(part.raw_left_cat_bitsets)
        ).any()
    elif kind in ("KDTree", "BallTree"):
        points, order, nodes, bounds = part.get_arrays()
        ends = np.concatenate([nodes["idx_start"], nodes["idx_end"]])
        yield np.array_equal(
            np.sort(order), np.arange(len(points))
        ) and 0 <= ends.min() <= ends.max() <= len(points)
        yield (
            bounds.shape[1:] == (len(nodes), points.shape[1])
            and nodes["is_leaf"][len(nodes) // 2 :].all()
        )
    elif isinstance(part, list | tuple | dict) or (
        isinstance(part, np.ndarray) and part.dtype == object
    ):
        for item in part.values() if isinstance(part, dict) else part:
            yield from _sound_parts(item, width, seen)
    elif hasattr(part, "__dict__") and not isinstance(part, type):
        own = vars(part).get("n_features_in_", width)
        # An ensemble hands its trees all of its own columns without their checking the count.
        picks = "estimators_features_" in vars(part) or "steps" in vars(part)
        own = min(own, width) if width and "tree_" in vars(part) else own
        for key, item in vars(part).items():
            if key == "memory":
                refuse_path(key, item)
            yield from _sound_parts(item, 0 if picks else own, seen)


def _branches_sound(leaf: Array, left: Array, right: Array, column: Array, width: int) -> bool:
    places = np.flatnonzero(~leaf)
    children = (
        ((side[places] > places) & (side[places] < len(leaf))).all() for side in (left, right)
    )
    return (
        len(leaf) > 0
        and all(children)
        and bool(((column[places] >= 0) & (column[places] < width)).all())
    )
