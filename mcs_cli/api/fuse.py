"""`mcs_cli.fuse`: any rule, and the steps around it, on class scores or on answers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.blending.answer_frames import fuse_answers
from mcs_cli.blending.candidates import RULE_FOR_ANSWERS
from mcs_cli.blending.learning import (
    Remedies,
    labelled_rows,
    learn,
    learns_from_all_rows,
    with_unlabelled_rows,
)
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import Array, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList, Features
from mcs_cli.io.dataframes import is_dataframe
from mcs_cli.pools.outputs import OutOfFold, Outputs

REMEDIES = Remedies(
    no_labels="pass `known` supports and `truth`",
    wrong_class="put its columns in the order of the classes, or leave it out",
)


def fuse(
    supports: ArrayLike,
    rule: object = None,
    *,
    columns: Sequence[str] | None = None,
    known: ArrayLike | None = None,
    truth: ArrayLike | Mapping[Any, Any] | None = None,
    features: ArrayLike | None = None,
    known_features: ArrayLike | None = None,
    seed: int = 0,
    select: object = None,
    correct: object = None,
    calibrate: object = None,
    decide: object = None,
) -> Decision:
    """Fuse several models' class scores, or several sources' answers.

    Parameters
    ----------
    supports : array (member, row, class), or DataFrame
        A DataFrame has a row for each answer that a source gave on an item.
    rule : str, dict or function, optional
        As `fusion` in a spec. The default is "mean", and for a DataFrame "dawid-skene".
    columns : three strings, optional
        The DataFrame's columns of items, sources and answers, unless they have the usual names.
    known, truth : arrays (member, other row, class) and (other row,)
        Training data for a rule or a step that learns: the same members' supports on rows that
        they did not train on, and those rows' class positions. With a DataFrame, `truth` alone
        maps some items to their classes, as a dict or a Series.
    features, known_features : arrays (row, column) and (other row, column)
        Where rules look for a row's neighbours. Without them, they look among the supports.
    seed : int
        Seeds any step that draws at random.
    select, correct, calibrate, decide : str or dict, optional
        The steps before and after the rule, as in a spec.

    Returns
    -------
    Decision
        It has `scores` (row, class), `labels` (-1 is no answer) and, with `coverage`, `sets`. For a
        DataFrame it also has `predictions`, a Series of classes by item, and under "dawid-skene"
        the sources' `reliability`.

    Examples
    --------
    >>> fuse([[[0.9, 0.1]], [[0.4, 0.6]]], "dempster").scores.round(3)
    array([[0.857, 0.143]])
    """
    has_answers = columns is not None or is_dataframe(supports)
    if rule is None and has_answers:
        rule = RULE_FOR_ANSWERS
    combiner = Combiner.of(
        {
            "select": select,
            "correct": correct,
            "fusion": rule,
            "calibrate": calibrate,
            "decide": decide,
        }
    )
    if has_answers:
        if known is not None or features is not None or known_features is not None:
            raise InputError("`known` and features go with an array of supports; remove them")
        return fuse_answers(supports, columns, truth, combiner, seed)

    outputs = _as_outputs(supports, features)
    labelled = None
    if known is not None and truth is not None:
        known_outputs = _as_outputs(known, known_features)
        labelled = _as_labelled_rows(known_outputs, np.asarray(truth), outputs, combiner)
    fitted = learn(combiner, outputs, labelled, seed, REMEDIES)
    return fitted.decide(outputs)


def _as_outputs(supports: ArrayLike, features: ArrayLike | None) -> Outputs:
    """Check a caller's arrays, and scale each row of supports to sum to 1."""
    values: Array = np.asarray(supports, float)
    if values.ndim != 3 or not values.size or not 0 <= values.min() <= values.max() < np.inf:
        raise InputError("supports must be an array (member, row, class) of numbers from 0 up")
    _, rows, classes = values.shape

    row_features = None
    if features is not None:
        if np.shape(features)[:-1] != (rows,):
            raise InputError(
                "features must be an array (row, column), with the rows of the supports"
            )
        row_features = Features.of_numbers(np.asarray(features, float))
    return Outputs(normalise(values), ClassList.numbered(classes), None, row_features)


def _as_labelled_rows(
    known: Outputs, truth: Array, to_fuse: Outputs, combiner: Combiner
) -> OutOfFold:
    """The rows to learn from, after checking that they match the rows that are to be fused."""
    if (
        truth.ndim != 1
        or known.supports.shape != (to_fuse.members, len(truth), to_fuse.classes)
        or not np.isin(truth, range(to_fuse.classes)).all()
    ):
        raise InputError(
            "`known` must have the same members and classes, "
            "and `truth` a class position for each of its rows"
        )
    if _feature_count(known) != _feature_count(to_fuse):
        raise InputError(
            "`features` and `known_features` must both be given, with the same columns"
        )
    names = [f"member {member}" for member in range(known.members)]
    if learns_from_all_rows(combiner):
        names = []  # it learns what a contrary member means, so none is refused
    known = with_unlabelled_rows(known, to_fuse, [combiner])
    return labelled_rows(known, truth.astype(int), None, names, REMEDIES)


def _feature_count(outputs: Outputs) -> int | None:
    return None if outputs.features is None else outputs.features.width
