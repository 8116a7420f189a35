"""A method: one choice at each stage of the pipeline."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from mcs_cli.core import limits
from mcs_cli.core.errors import InputError, inside
from mcs_cli.registry.components import Component, component

if TYPE_CHECKING:  # a spec is checked without loading NumPy
    from mcs_cli.combine.combiner import Stages

STAGES = ("member", "pool", "select", "correct", "fusion", "distil")


@dataclass(frozen=True)
class Method:
    members: tuple[Component, ...]
    pool: Component
    select: Component | None
    correct: Component | None
    fusion: Component
    distil: Component | None

    @classmethod
    def of(cls, choices: Mapping[str, Any]) -> "Method":
        """Check each stage's choice, and fill in the pool and the rule where none is given."""

        def chosen(stage: str) -> Component | None:
            if choices.get(stage) is None:
                return None
            with inside(stage):
                return component(KINDS.get(stage, stage), choices[stage])

        members = _members(choices.get("member"))
        pool, select, correct, fusion, distil = map(chosen, STAGES[1:])
        if pool is None:
            pooled = len(members) == 1 and (fusion or select)
            pool = component("pool", members[0].built.suited_pool if pooled else "single")
        method = cls(members, pool, select, correct, fusion or component("rule", "mean"), distil)
        if distil and method.fusion.built.upper_bound:
            raise InputError("the oracle cannot be distilled, as it needs labels", "distil")
        return method

    @functools.cached_property
    def stages(self) -> "Stages":
        from mcs_cli.combine.combiner import Stages

        return Stages(self.fusion, self.select, self.correct)

    def size(self, features: int) -> int:
        return self.pool.built.count(len(self.members), features)

    def on(self, columns: list[str], classes: int) -> "Method":
        """The method for one dataset: its blocks as positions, and checked against its size."""
        size = self.size(len(columns))
        limits.require(size, limits.POOL_SIZE, "members", "use a smaller pool")
        if size < len(self.members):
            raise InputError(
                f"a pool of {size} cannot hold {len(self.members)} kinds; raise `size`"
            )
        self.stages.check(size, classes)
        for learner in filter(None, [*self.members, self.distil]):
            learner.built.check(len(columns), classes)
        if self.pool.options.get("blocks"):
            return replace(
                self, pool=self.pool.with_options(blocks=self.pool.built.positions(columns))
            )
        return self

    def describe(self, each: Callable[[Component], Any] = Component.describe) -> dict[str, Any]:
        """The long form, as `of` reads it."""
        later = {stage: getattr(self, stage) for stage in STAGES[1:]}
        members = {"member": [*map(each, self.members)]}
        return members | {stage: each(choice) for stage, choice in later.items() if choice}

    def draws(self) -> dict[str, Any]:
        """What decides each member's rows and columns: the pool, whatever its size."""
        return {key: value for key, value in self.pool.describe().items() if key != "size"}


KINDS = {"fusion": "rule"}


def _members(value: Any) -> tuple[Component, ...]:
    if value is None or (isinstance(value, list | tuple) and not value):
        raise InputError("no `member` is given; add one, such as `member: bp`")
    listed = value if isinstance(value, list | tuple) else [value]
    members = []
    for index, member in enumerate(listed):
        with inside("member", index):
            members.append(component("member", member))
    return tuple(members)
