"""The fitted models of a system, in the form in which the export works on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.members.kept_booster import KeptBooster
from mcs_cli.members.member import Member
from mcs_cli.members.model import MemberComponent, Model, without_tuning
from mcs_cli.members.outside_boosters import Categories
from mcs_cli.members.trees import Trees
from mcs_cli.system.system import System


@dataclass(eq=False)
class ExportedModel:
    """One fit of one member. Each step of its preparation changes its `inputs` and `levels`."""

    member: int  # its member's position in the system
    kind: MemberComponent
    model: Model
    inputs: Array  # the positions of its columns in the wide table
    levels: Array  # for each of those, how many categories it has, or 0 for numbers

    @property
    def built(self) -> Member[Any]:
        return self.kind.built

    @property
    def state(self) -> Any:
        return self.model["state"]

    @property
    def trees(self) -> Trees:
        """Its trees, if it is made of trees."""
        return self.state["trees"] if isinstance(self.built, KeptBooster) else self.state

    @property
    def categories(self) -> Categories:
        """For each input that its trees take as categories, the value of each of their codes."""
        if isinstance(self.built, KeptBooster):
            return self.state["categories"]
        return [np.arange(float(count)) if count else None for count in self.levels]

    @property
    def classes(self) -> int:
        """How many classes it has seen."""
        return len(self.model["seen"])

    def replace_inputs(self, replaced: Array, added: Array) -> None:
        """Leave out some inputs, and add columns of numbers, as `Features.replacing` does."""
        self.inputs = np.append(np.delete(self.inputs, replaced), added)
        self.levels = np.append(np.delete(self.levels, replaced), np.zeros(len(added), int))


def exported_models(system: System, features: Array, levels: Array) -> list[ExportedModel]:
    """Every model of every member, with those of the `features` that its pool gave it."""
    models = []
    for position, member in enumerate(system.members):
        for stored in member["models"]:
            kind, model = without_tuning(system.kinds[member["kind"]], stored)
            columns = model["columns"]
            chosen = np.arange(len(features)) if columns is None else np.array(columns)
            models.append(ExportedModel(position, kind, model, features[chosen], levels[chosen]))
    return models
