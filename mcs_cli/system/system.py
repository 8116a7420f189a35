"""A method fitted to some rows: what `fit` saves and an estimator holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcs_cli.combine.combiner import Combiner, FittedCombiner
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import row_blocks
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.core.threads import Mapper, in_turn
from mcs_cli.data.features import ClassList, Features
from mcs_cli.data.folds import Fold, tested_rows
from mcs_cli.members.model import Choice
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.pools.pool import Fitted, predict_member
from mcs_cli.pools.training import PoolFit
from mcs_cli.registry.components import Component, named
from mcs_cli.system.method import Method


@dataclass(frozen=True, eq=False)
class System:
    """It holds only the members that count. A distilled one is a lone net."""

    kinds: Sequence[Choice]
    members: list[Fitted]
    combiner: FittedCombiner
    class_list: ClassList

    @classmethod
    def fit(cls, method: Method, pool: PoolFit, indices: list[int] | None = None) -> "System":
        """From all of the method's members, or from those given."""
        indices = indices or [*range(method.size(pool.rows.features.width))]
        if method.distil:
            return _distilled(method, pool, indices)
        kept, combiner = fit_combiner(method, pool, indices).narrowed(len(indices))
        members = pool.members([indices[place] for place in kept])
        return cls(method.members, members, combiner, pool.rows.class_list)

    @property
    def wants_raw(self) -> bool:
        return any(self.kinds[member["kind"]].built.wants_raw for member in self.members)

    def row_keepers(self) -> list[str]:
        """The members and steps that hold training rows."""
        parts: list[Component[Any]] = [
            *(self.kinds[one["kind"]] for one in self.members),
            *self.combiner.combiner.steps.values(),
        ]
        return [*dict.fromkeys(part.name for part in parts if part.built.keeps_rows)]

    def outputs(self, features: Features) -> Outputs:
        said = [predict_member(self.kinds, one, features, self.class_list) for one in self.members]
        return Outputs.of(said, self.class_list, features, [one["weight"] for one in self.members])

    def predict(self, features: Features, mapper: Mapper = in_turn) -> Decision:
        def block(rows: slice) -> Decision:
            return self.combiner.decide(self.outputs(features.rows(rows)))

        cells = max(len(self.members) * len(self.class_list), 500)
        if self.combiner.by_batch or len(features) * cells <= 10_000_000:
            return self.combiner.decide(self.outputs(features))
        return Decision.joined([*mapper(block, row_blocks(len(features), cells, 10_000_000))])


def fit_combiner(method: Method, pool: PoolFit, indices: Sequence[int]) -> FittedCombiner:
    known = pool.out_of_fold(indices) if method.combiner.learns else None
    return method.combiner.fit(known, pool.rows.class_counts, pool.seed)


def refitted_decisions(
    method: Method, pool: PoolFit, indices: list[int], folds: Sequence[Fold]
) -> list[Decision]:
    """For each fold, the decision on its held-out rows by the whole method fitted to its others."""
    decisions = []
    for fold in folds:
        training, held_out = pool.rows.split(fold.train, fold.test)
        decisions.append(System.fit(method, pool.on(training), indices).predict(held_out))
    return decisions


def student_steps(method: Method) -> Combiner:
    """The steps after a distilled net: it abstains and decides as the method would."""
    fusion = {"name": "mean", "abstain": method.combiner.rule.least_score}
    return Combiner.of({"fusion": fusion, "decide": method.combiner.steps.get("decide")})


def students_out_of_fold(method: Method, pool: PoolFit, indices: list[int]) -> OutOfFold:
    """The held-out rows' scores, each by a net whose teacher was fitted without that row."""
    undecided = replace(method, combiner=method.combiner.without("decide"))
    key = digest(undecided.describe(), indices)
    if key not in pool.memo:
        rows = pool.rows
        tested, _ = tested_rows(pool.folds)
        if len(pool.folds[0].train):
            decisions = refitted_decisions(undecided, pool, indices, pool.folds)
            scores = Decision.joined(decisions, [fold.test for fold in pool.folds]).scores
        else:
            scores = np.full((len(tested), rows.classes), 1 / rows.classes)
        pool.memo[key] = OutOfFold.of(Outputs(scores[None], rows.class_list), rows, tested)
    return pool.memo[key]


def _distilled(method: Method, pool: PoolFit, indices: list[int]) -> System:
    """Thresholds and sets are learned for the net itself, as its scores are not its teacher's."""
    assert method.distil is not None
    plain = replace(method, combiner=method.combiner.without("decide"), distil=None)
    teacher = System.fit(plain, pool, indices)
    rng = np.random.default_rng(derive_seed(pool.seed, "distil"))
    net = method.distil.built.fit(pool.rows, lambda rows: teacher.predict(rows).scores, rng)

    steps = student_steps(method)
    known = students_out_of_fold(method, pool, indices) if steps.learns else None
    combiner = steps.fit(known, pool.rows.class_counts, pool.seed)
    member = Fitted(kind=0, weight=1.0, hard=False, models=[net])
    return System([named("member", "bp")], [member], combiner, pool.rows.class_list)
