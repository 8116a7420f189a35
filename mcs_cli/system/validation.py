"""A cross-validated estimate of a method on the rows that it was fitted to."""

import numpy as np

from mcs_cli.evaluation.metric import Answers
from mcs_cli.evaluation.protocols import Forward
from mcs_cli.pools.training import PoolFit
from mcs_cli.system.method import Method
from mcs_cli.system.system import System

FORWARD_FOLDS = 3


def reuses_folds(method: Method, pool: PoolFit) -> bool:
    """Whether the members' out-of-fold outputs can serve, with only the steps fitted again.

    A step that learns more than weights could find a fold's labels in its neighbours' outputs.
    """
    steps, rule = method.combiner.steps, method.combiner.rule
    others = "select" in steps or "correct" in steps or method.distil or method.pool.built.searches
    return (rule.only_weighs or not rule.learns) and not others and pool.rows.times is None


def held_out_answers(method: Method, pool: PoolFit, indices: list[int]) -> list[Answers]:
    """For each fold, the answers of a system that never learned from its rows."""
    rows, folds = pool.rows, pool.folds
    parts = [(folds != fold, folds == fold) for fold in np.unique(folds)]
    if len(parts) < 2:
        return []
    if reuses_folds(method, pool):
        decision = method.combiner.cross_validate(pool.out_of_fold(indices), pool.seed, folds)
        return [decision.against(rows.labels).rows(test) for _, test in parts]
    if rows.times is not None:
        parts = [*Forward(folds=FORWARD_FOLDS).split(rows, 0)]
    answers = []
    for train, test in parts:
        rest, features = rows.split(np.flatnonzero(train), np.flatnonzero(test))
        again = PoolFit(method.members, method.pool, rest, pool.seed, pool.mapper, pool.deadline)
        answers.append(
            System.fit(method, again, indices).predict(features).against(rows.labels[test])
        )
    return answers
