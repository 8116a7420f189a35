"""A cross-validated estimate of a method on the rows that it was fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import Array
from mcs_cli.data.folds import cut, is_timed, tested_rows
from mcs_cli.evaluation.metric import Answers
from mcs_cli.pools.training import PoolFit
from mcs_cli.system.method import Method
from mcs_cli.system.system import refitted_decisions, student_steps, students_out_of_fold

FORWARD_FOLDS = 3  # for rows with times, where the pool's own folds cannot be used again


class HeldOut(NamedTuple):
    """One fold's held-out rows, by their positions, and the decision on them."""

    rows: Array
    decision: Decision


def reuses_folds(method: Method, pool: PoolFit) -> bool:
    """Whether the members' out-of-fold outputs can serve, with only the steps fitted again.

    A step that learns more than weights could find a fold's labels in its neighbours' outputs.
    """
    steps = method.combiner.steps
    if "select" in steps or "correct" in steps or method.distil:
        return False
    if method.pool.grid or method.pool.built.searches:  # their choice saw every fold's labels
        return False
    for rule in method.combiner.possible("fusion"):
        if rule.learns and not rule.only_weighs:
            return False
    return pool.folds_cover_rows


def held_out_decisions(method: Method, pool: PoolFit, indices: list[int]) -> list[HeldOut]:
    """For each fold, the decision of a system that never learned from the fold's rows.

    `indices` are the pool's members to use. The list is empty if no rows can be held out.
    """
    if method.distil and student_steps(method).learns:
        return _student_decisions(method, pool, indices)
    rows = pool.rows
    if is_timed(rows):
        folds = cut(rows, FORWARD_FOLDS, pool.seed)
    else:
        folds = pool.folds
    if not folds or len(folds[0].train) == 0:
        return []
    if reuses_folds(method, pool):
        known = pool.out_of_fold(indices)
        decisions = method.combiner.decide_folds(known, pool.seed, folds, pool.mapper)
    else:
        decisions = refitted_decisions(method, pool, indices, folds)
    return [HeldOut(fold.test, decision) for fold, decision in zip(folds, decisions, strict=True)]


def held_out_answers(method: Method, pool: PoolFit, indices: list[int]) -> list[Answers]:
    """The `held_out_decisions`, each beside the true labels of its rows."""
    return with_truth(held_out_decisions(method, pool, indices), pool.rows.labels)


def with_truth(folds: Sequence[HeldOut], labels: Array) -> list[Answers]:
    """Each fold's decision beside the true labels of its rows. `labels` are those of all rows."""
    return [fold.decision.to_answers(labels[fold.rows]) for fold in folds]


def _student_decisions(method: Method, pool: PoolFit, indices: list[int]) -> list[HeldOut]:
    """The held-out decisions of a distilled method that learns thresholds or sets.

    The nets that those were learned on serve again, and only the thresholds or sets are refitted.
    """
    known = students_out_of_fold(method, pool, indices)
    known_rows, _ = tested_rows(pool.folds)
    if pool.folds_cover_rows:
        folds = pool.folds
    else:
        folds = cut(known, FORWARD_FOLDS, pool.seed)
    decisions = student_steps(method).decide_folds(known, pool.seed, folds)
    held_out = []
    for fold, decision in zip(folds, decisions, strict=True):
        held_out.append(HeldOut(known_rows[fold.test], decision))
    return held_out
