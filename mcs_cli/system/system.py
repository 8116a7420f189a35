"""A method trained on some rows: what `fit` saves and the estimator holds."""

from dataclasses import dataclass

import numpy as np

from mcs_cli.combine.decision import Decision, decide
from mcs_cli.combine.rules.rule import Scores
from mcs_cli.core.arrays import State, row_blocks
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.features import Features
from mcs_cli.members.bp import net_outputs
from mcs_cli.pools.outputs import Outputs
from mcs_cli.pools.training import Recipes, member_output
from mcs_cli.system.method import Method


@dataclass(frozen=True, eq=False)
class System:
    """`state` holds the chosen members and what the stages learned, or just a distilled net."""

    method: Method
    state: State

    @classmethod
    def train(cls, method: Method, recipes: Recipes) -> "System":
        rows = recipes.rows
        stages = learn_stages(method, recipes)
        system = cls(method, {"members": recipes.members(stages["chosen"]), "stages": stages})
        if method.distil is None:
            return system
        rng = np.random.default_rng(derive_seed(recipes.seed, "distil"))
        net = method.distil.built.learn(rows.table, lambda table: system.decide(table).scores, rng)
        return cls(method, {"net": net, "prior": rows.class_counts})

    def decide(self, table: Features) -> Decision:
        state, stages = self.state, self.method.stages
        if "net" in state:
            scores = net_outputs(state["net"], table)
            return decide(
                Scores(scores), Outputs(scores[None]), state["prior"], stages.rule.abstain
            )
        classes, correct = len(state["stages"]["prior"]), self.method.correct
        # Correction by agreement learns from the whole batch; all else can go block by block.
        cells = 0 if correct and not correct.built.learns else len(state["members"]) * classes
        parts = []
        for rows in row_blocks(len(table), cells, cells=20_000_000):
            block = table.rows(rows)
            outputs = [member_output(self.method, one, block, classes) for one in state["members"]]
            parts.append(stages.decide(state["stages"], Outputs.of(outputs, block)))
        return Decision.joined(parts)


def learn_stages(method: Method, recipes: Recipes) -> State:
    size, stages = method.size(recipes.rows.table.width), method.stages
    known = recipes.known(size) if stages.learns else None
    return stages.learn(known, size, recipes.rows.class_counts, recipes.seed)
