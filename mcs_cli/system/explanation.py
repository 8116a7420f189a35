"""Why a row got its answer: what each member said, and the columns that moved its score most."""

from dataclasses import dataclass, replace

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.data.profile import Profile
from mcs_cli.data.schema import Schema
from mcs_cli.system.system import System
from mcs_cli.system.variants import Variants

REASONS = 3  # columns that are named for each row
TYPICAL_VALUES = 5  # that stand in for a column, one from each fifth of the training rows
EFFECT_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Explanation:
    """The members' answers and the strongest columns of some rows. -1 stands for none."""

    votes: Array  # (member, row)
    columns: Array  # (reason, row): positions among the schema's names
    effects: Array  # (reason, row)


class Explainer:
    """Finds each column's effect on a row.

    That is the score of the row's answer, less its mean score when the column has each of a few
    typical values and the other columns stay as they are.
    """

    def __init__(self, system: System, schema: Schema, profile: Profile) -> None:
        self.system = system
        self.schema = schema
        self.typical_rows = _typical_rows(schema, profile, system.wants_raw)

    def explain(self, features: Features) -> Explanation:
        variants = Variants(self.system, self.schema, features)
        effects = np.array([self._effects_of(name, variants) for name in self.schema.names])
        effects = effects.round(EFFECT_DECIMALS) + 0.0  # which turns -0.0 into 0.0
        strongest = (-np.abs(effects)).argsort(axis=0, kind="stable")[:REASONS]
        effects = np.take_along_axis(effects, strongest, axis=0)

        votes = variants.outputs.cast_votes
        return Explanation(
            votes=np.where(votes < len(self.system.class_list), votes, -1),
            columns=np.where(effects != 0, strongest, -1),
            effects=effects,
        )

    def _effects_of(self, name: str, variants: Variants) -> Array:
        """One column's effect on each row."""
        typical = self.typical_rows.values[:, self.schema.features_of_column[name]]
        comparable = np.nan_to_num(typical, nan=np.inf)
        _, distinct, counts = np.unique(comparable, axis=0, return_index=True, return_counts=True)

        answer = (np.arange(len(variants.features)), variants.decision.best)
        effects = variants.decision.scores[answer]
        for row, count in zip(distinct, counts, strict=True):
            decision = variants.with_column_from(self.typical_rows.rows(np.array([row])), name)
            effects -= decision.scores[answer] * count / TYPICAL_VALUES
        return effects


def _typical_rows(schema: Schema, profile: Profile, wants_raw: bool) -> Features:
    """Made-up rows in which each column runs through its typical values. A text is always empty."""
    middles = (np.arange(TYPICAL_VALUES) + 0.5) / TYPICAL_VALUES
    typical = profile.values_at(middles, schema.levels)
    values = []
    position = 0
    for column in schema.columns:
        if column.kind == "text":
            values.append(np.full(TYPICAL_VALUES, np.nan, object))
        else:
            values.append(typical[:, position])
        position += len(column.inputs)
    features = schema.features(values)
    if wants_raw:
        return replace(features, raw=schema.as_dataframe(values))
    return features
