"""A system's decisions on the same rows again and again, each time with one column replaced."""

from dataclasses import replace
from typing import Any

import numpy as np

from mcs_cli.combine.labelling import Decision
from mcs_cli.data.derived import Derived, FirstRows
from mcs_cli.data.features import Features
from mcs_cli.data.schema import Schema
from mcs_cli.members.trees import FirstWalk, Trees
from mcs_cli.system.system import System

MOST_REMEMBERED_LEAVES = 100_000_000  # trees times rows, of 4 bytes each


class Variants:
    """Some rows, and a copy of a system that remembers its work on those rows."""

    def __init__(self, system: System, schema: Schema, features: Features) -> None:
        self.schema = schema
        self.features = features
        self.system = _remembering(system, len(features))
        self.outputs = self.system.outputs(features)
        self.decision = self.system.fitted.decide(self.outputs)

    def with_column_from(self, donors: Features, name: str) -> Decision:
        """The decision once the user's column `name` is that of other rows, or of one for all."""
        positions = self.schema.features_of_column[name]
        own = self.features.values[:, positions]
        given = donors.values[:, positions]
        if self.schema.views:  # where a value in a gap would make an absent view speak
            given = np.where(np.isnan(own), own, given)
        values = self.features.values.copy()
        values[:, positions] = given
        variant = replace(self.features.with_values(values), raw=self._raw_with(donors, name))
        return self.system.fitted.decide(self.system.outputs(variant))

    def _raw_with(self, donors: Features, name: str) -> Any:
        """The columns as the user gave them, if a member reads those, with the donors' `name`."""
        raw: Any = self.features.raw
        if raw is None:
            return None
        raw = raw.copy()
        donated: Any = donors.raw
        for column in self.schema.columns:
            if column.source == name:
                raw[column.name] = np.resize(donated[column.name].to_numpy(), len(raw))
        return raw


def _remembering(system: System, rows: int) -> System:
    """A copy of the system whose trees and derived columns remember the first rows they get."""
    room = MOST_REMEMBERED_LEAVES

    def copied(part: Any) -> Any:
        nonlocal room
        if isinstance(part, list):
            return [copied(item) for item in part]
        if not isinstance(part, dict):
            return part
        if part.keys() == Derived.__required_keys__:
            return part | {"first_rows": FirstRows()}
        if part.keys() != Trees.__required_keys__:
            return {key: copied(value) for key, value in part.items()}
        room -= len(part["roots"]) * rows
        return part | {"first_walk": FirstWalk()} if room >= 0 else part

    return replace(system, members=copied(system.members))
