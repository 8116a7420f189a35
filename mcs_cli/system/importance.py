"""What a system's score owes to each of the user's columns, and to each of its members."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.threads import Mapper
from mcs_cli.data.features import Features
from mcs_cli.data.schema import Schema
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.system.system import System
from mcs_cli.system.variants import Variants

SHUFFLES = 5
MOST_ROWS = 10_000  # a sample of this many ranks the columns as all rows would
MOST_SUPPORTS = 20_000_000  # members times rows times classes, for which there are fewer rows
MOST_LONE_MEMBERS = 20  # more are left out a kind at a time, as no single one would be missed


class ColumnImportance(NamedTuple):
    """How much worse the metric gets with a column shuffled, over the shuffles."""

    column: str
    mean: float
    std: float


class MemberImportance(NamedTuple):
    """How one member, or all of one kind, does alone, and how much worse the rest do without it."""

    members: list[int]  # positions in the system
    alone: float
    added: float


@dataclass(frozen=True)
class Importance:
    """The columns, most important first, and the members. A lone member is not listed."""

    rows: int
    columns: list[ColumnImportance]
    members: list[MemberImportance]


class _Scorer(NamedTuple):
    """A metric on some rows' true classes."""

    metric: Metric
    answers: Answers  # the system's own, with those rows' true classes and the positive one

    def score(self, decision: Decision) -> float:
        answers = decision.to_answers(self.answers.truth)
        return self.metric.score(replace(answers, positive=self.answers.positive))

    def loss(self, decision: Decision) -> float:
        """How much worse a decision is than the system's own."""
        return self.metric.direction * (self.metric.score(self.answers) - self.score(decision))


def measure_importance(
    system: System,
    schema: Schema,
    features: Features,
    answers: Answers,
    metric: Metric,
    mapper: Mapper,
) -> Importance:
    """Permutation importance (Breiman 2001), and what each member adds, on answered rows."""
    rng = np.random.default_rng(0)
    cells_per_row = len(system.members) * len(system.class_list)
    most_rows = min(MOST_ROWS, MOST_SUPPORTS // cells_per_row + 1)
    if len(features) > most_rows:
        sample = np.sort(rng.permutation(len(features))[:most_rows])
        features = features.rows(sample)
        answers = answers.rows(sample)

    variants = Variants(system, schema, features)
    scorer = _Scorer(metric, answers)
    losses = []  # (shuffle, column)
    for _ in range(SHUFFLES):
        shuffled = features.rows(rng.permutation(len(features)))
        losses.append(_losses_by_column(variants, shuffled, scorer, mapper))

    means = np.mean(losses, axis=0).tolist()
    spreads = np.std(losses, axis=0, ddof=1).tolist()
    columns = list(map(ColumnImportance, schema.names, means, spreads))
    columns.sort(key=lambda column: -column.mean)
    return Importance(len(features), columns, _importance_of_members(variants, scorer))


def _losses_by_column(
    variants: Variants, shuffled: Features, scorer: _Scorer, mapper: Mapper
) -> list[float]:
    def loss_of(name: str) -> float:
        return scorer.loss(variants.with_column_from(shuffled, name))

    return list(mapper(loss_of, variants.schema.names))


def _importance_of_members(variants: Variants, scorer: _Scorer) -> list[MemberImportance]:
    """Nothing is learned again: the rule passes over a member, as it does over an absent view."""
    system = variants.system
    groups = _member_groups(system)
    if len(groups) == 1:
        return []
    plain_mean = Combiner.of({}).fit(None, system.fitted.prior, system.fitted.seed)
    importances = []
    for members in groups:
        alone = plain_mean.decide(variants.outputs.select_members(members))
        without = system.fitted.decide(variants.outputs.with_absent(members))
        added = scorer.loss(without)
        importances.append(MemberImportance(members, scorer.score(alone), added))
    return importances


def _member_groups(system: System) -> list[list[int]]:
    if len(system.members) <= MOST_LONE_MEMBERS:
        return [[position] for position in range(len(system.members))]
    of_kind = defaultdict(list)
    for position, member in enumerate(system.members):
        of_kind[member["kind"]].append(position)
    return list(of_kind.values())
