"""The combinations of `mcs_cli.evidence` as fusion rules, with discounting and a decision."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np

from mcs_cli.combine.rules.rule import Rule, Scores
from mcs_cli.core.arrays import Array, State
from mcs_cli.core.bounds import Fraction, Share
from mcs_cli.core.errors import InputError
from mcs_cli.evidence import conjunctive, unions
from mcs_cli.evidence.cautious import cautious
from mcs_cli.evidence.masses import Combined, Masses
from mcs_cli.evidence.pcr6 import pcr6
from mcs_cli.pools.outputs import OutOfFold, Outputs


@dataclass(kw_only=True, eq=False)
class Evidential(Rule):
    reads_masses: ClassVar[bool] = True

    decision: Annotated[Literal["pignistic", "plausibility", "belief"], "what scores a class"] = (
        "pignistic"
    )
    discount: Annotated[
        bool | list[Share], "true discounts each member by its accuracy; or list the reliabilities"
    ] = False

    @property
    def learns(self) -> bool:
        return self.discount is True

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        return {"reliability": known.accuracies.tolist()}

    def score(self, state: State, outputs: Outputs) -> Scores:
        sources = outputs.sources()
        if self.discount:
            reliability = state["reliability"] if self.discount is True else self.discount
            sources = [s.discounted(r) for s, r in zip(sources, reliability, strict=True)]
        return self.judge(sources)

    def judge(self, sources: Sequence[Masses]) -> Scores:
        combined = self.combine(sources)
        return Scores(self.by_class(combined), evidence=combined)

    def by_class(self, combined: Combined) -> Array:
        return getattr(combined.masses, self.decision)()

    @abstractmethod
    def combine(self, sources: Sequence[Masses]) -> Combined: ...

    def check(self, members: int, classes: int) -> None:
        if isinstance(self.discount, list) and len(self.discount) != members:
            raise InputError(f"`discount` must list one reliability for each of {members} members")


@dataclass(kw_only=True, eq=False)
class Dempster(Evidential):
    """Dempster's rule: intersect, drop the conflict and normalise."""

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return conjunctive.dempster(sources)


@dataclass(kw_only=True, eq=False)
class Yager(Evidential):
    """Yager's rule: conflict becomes ignorance."""

    pairwise: Annotated[bool, "fold the members in order, not all at once"] = False

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return conjunctive.yager(sources, self.pairwise)

    def judge(self, sources: Sequence[Masses]) -> Scores:
        if self.pairwise:
            return super().judge(sources)
        # With many members Θ swamps the rest in floating point, but the order is still Dempster's.
        surviving = conjunctive.dempster(sources)
        combined = conjunctive.conflict_to_frame(surviving)
        return Scores(self.by_class(combined), self.by_class(surviving), evidence=combined)


@dataclass(kw_only=True, eq=False)
class Murphy(Evidential):
    """Murphy's rule: Dempster's on copies of the members' mean."""

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return conjunctive.murphy(sources)


@dataclass(kw_only=True, eq=False)
class Deng(Evidential):
    """Deng's rule: Murphy's, with less weight for a member that is far from the others."""

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return conjunctive.deng(sources)


@dataclass(kw_only=True, eq=False)
class PCR6(Evidential):
    """Conflict returns to the sets that caused it, in proportion to their masses."""

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return pcr6(sources)


@dataclass(kw_only=True, eq=False)
class Cautious(Evidential):
    """Denoeux's cautious rule: evidence that members share counts once."""

    ignorance: Annotated[Fraction, "the m(Θ) given to a member that has none"] = 0.01

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return cautious(sources, self.ignorance)


@dataclass(kw_only=True, eq=False)
class Disjunctive(Evidential):
    """Unite the members' sets: at least one of them is right. Up to 12 classes."""

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return unions.disjunctive(sources)

    def check(self, members: int, classes: int) -> None:
        super().check(members, classes)
        unions.require_small_frame(classes)


@dataclass(kw_only=True, eq=False)
class DuboisPrade(Disjunctive):
    """Intersect the members' sets, and unite those that conflict. Up to 12 classes."""

    def combine(self, sources: Sequence[Masses]) -> Combined:
        return unions.dubois_prade(sources)
