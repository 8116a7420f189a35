"""A cross-validated estimate of a method on the rows that it was trained on."""

import numpy as np

from mcs_cli.combine.decision import Decision
from mcs_cli.core.arrays import Array
from mcs_cli.pools.training import Recipes
from mcs_cli.system.system import System


def held_out_decisions(recipes: Recipes) -> list[tuple[Array, Decision]]:
    """For each fold, its true classes and the decision of a system that never learned from them.

    Where the rule only weighs the members, their out-of-fold outputs exist already, and just the
    weights are learned again without each fold. A stage that learns more could find a fold's labels
    in its neighbours' outputs, so any other method is trained again whole.
    """
    method, rows, stages = recipes.method, recipes.rows, recipes.method.stages
    others = method.select or method.correct or method.distil or method.pool.built.searches
    reused = stages.rule.learns and stages.rule.only_weighs and not others
    known = recipes.known(method.size(rows.table.width)) if reused else None

    def assess(fold: int) -> tuple[Array, Decision]:
        train, test = np.flatnonzero(recipes.folds != fold), np.flatnonzero(recipes.folds == fold)
        (rest, table), truth = rows.split(train, test), rows.labels[test]
        if known is None:
            system = System.train(method, Recipes(method, rest, recipes.seed))
            return truth, system.decide(table)
        members = known.outputs.members
        state = stages.learn(known.rows(train), members, rest.class_counts, recipes.seed)
        return truth, stages.decide(state, known.outputs.rows(test))

    folds = np.unique(recipes.folds)
    return list(recipes.mapper(assess, folds)) if len(folds) > 1 else []
