"""Any rule on arrays."""

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.blending.learning import Remedies, labelled_rows, learn
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import Array, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList, Features
from mcs_cli.pools.outputs import OutOfFold, Outputs

REMEDIES = Remedies(
    no_labels="pass `known` supports and `truth`",
    wrong_class="put its columns in the order of the classes, or leave it out",
)


def fuse(
    supports: ArrayLike,
    rule: object = "mean",
    *,
    known: ArrayLike | None = None,
    truth: ArrayLike | None = None,
    features: ArrayLike | None = None,
    known_features: ArrayLike | None = None,
    seed: int = 0,
    **stages: object,
) -> Decision:
    """Fuse several models' class scores.

    Parameters
    ----------
    supports : array (member, row, class)
    rule : str, dict or function
        As `fusion` in a spec.
    known, truth : arrays (member, other row, class) and (other row,)
        For whatever learns: the same members' supports on rows that they did not train on, and
        those rows' class positions.
    features, known_features : arrays (row, column) and (other row, column)
        Where rules look for a row's neighbours. Without them, they look among the supports.
    seed : int
    **stages
        `select`, `correct`, `calibrate` and `decide`, as in a spec.

    Returns
    -------
    Decision
        With `scores`, `labels` (-1 is no answer) and perhaps `sets`.

    Examples
    --------
    >>> fuse([[[0.9, 0.1]], [[0.4, 0.6]]], "dempster").scores.round(3)
    array([[0.857, 0.143]])
    """
    unexpected = stages.keys() - {"select", "correct", "calibrate", "decide"}
    if unexpected:
        raise TypeError(f"fuse() got an unexpected keyword argument {min(unexpected)!r}")
    combiner = Combiner.of({**stages, "fusion": rule})
    outputs = _outputs(supports, features)
    labelled = None
    if known is not None and truth is not None:
        labelled = _labelled(_outputs(known, known_features), np.asarray(truth), outputs)
    return learn(combiner, outputs, labelled, seed, REMEDIES).decide(outputs)


def _labelled(known: Outputs, truth: Array, asked: Outputs) -> OutOfFold:
    alike = truth.ndim == 1 and known.supports.shape == (asked.members, len(truth), asked.classes)
    if not alike or not np.isin(truth, range(asked.classes)).all():
        raise InputError(
            "`known` must have the same members and classes, "
            "and `truth` a class position for each of its rows"
        )
    if _width(known.features) != _width(asked.features):
        raise InputError(
            "`features` and `known_features` must both be given, with the same columns"
        )
    names = [f"member {member}" for member in range(known.members)]
    return labelled_rows(known, truth.astype(int), None, names, REMEDIES)


def _width(features: Features | None) -> int | None:
    return None if features is None else features.width


def _outputs(supports: ArrayLike, features: ArrayLike | None) -> Outputs:
    values: Array = np.asarray(supports, float)
    if values.ndim != 3 or not values.size or not 0 <= values.min() <= values.max() < np.inf:
        raise InputError("supports must be an array (member, row, class) of numbers from 0 up")
    if features is not None and np.shape(features)[:-1] != values.shape[1:2]:
        raise InputError("features must be an array (row, column), with the rows of the supports")
    rows = None if features is None else Features.of_numbers(np.asarray(features, float))
    return Outputs(normalise(values), ClassList.numbered(values.shape[2]), None, rows)
