"""A cross-validated estimate of a method on the rows that it was trained on."""

import numpy as np

from mcs_cli.arrays import Array
from mcs_cli.ensemble.recipes import Recipes
from mcs_cli.ensemble.system import System
from mcs_cli.fusion.decision import Decision


def held_out_decisions(recipes: Recipes) -> list[tuple[Array, Decision]]:
    """For each fold, its true classes and the decision of a system that never learned from them.

    Where the stages learn from out-of-fold outputs, those outputs exist already, and just the
    stages are learned again without each fold. Any other method is trained again whole.
    """
    method, rows, stages = recipes.method, recipes.rows, recipes.method.stages
    only_stages = stages.learns and not (
        method.distil or method.pool.built.searches or stages.rule.reads_masses
    )
    known = recipes.known(method.size(rows.table.width)) if only_stages else None

    def assess(fold: int) -> tuple[Array, Decision]:
        train, test = np.flatnonzero(recipes.folds != fold), np.flatnonzero(recipes.folds == fold)
        rest, table = rows.split(train, test)
        if known is None:
            return rows.labels[test], System.train(
                method, Recipes(method, rest, recipes.seed)
            ).decide(table)
        state = stages.learn(
            known.rows(train), known.outputs.members, rest.class_counts, recipes.seed
        )
        return rows.labels[test], stages.assess(state, known.outputs.rows(test), rows.labels[test])

    folds = np.unique(recipes.folds)
    return list(recipes.mapper(assess, folds)) if len(folds) > 1 else []
