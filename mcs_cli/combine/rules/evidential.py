"""The combinations of `mcs_cli.evidence` as fusion rules, with discounting and a decision."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self, TypedDict

from mcs_cli.combine.labelling import Scores
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.arrays import Array, Rng
from mcs_cli.core.bounds import Fraction, Share
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.evidence import averaging, canonical, conjunctive, unions
from mcs_cli.evidence.masses import Combined, Masses, average
from mcs_cli.evidence.pcr6 import pcr6
from mcs_cli.pools.outputs import OutOfFold, Outputs

Sources = Sequence[Masses]


class Reliabilities(TypedDict):
    reliability: list[float]


class BeliefRule(Rule[Reliabilities]):
    family = "belief"
    reads_masses = True

    decision: Annotated[
        Literal["pignistic", "plausibility", "belief", "dominance"],
        "what scores a class; dominance also answers with the set of undominated classes",
    ] = "pignistic"
    discount: Annotated[
        bool | list[Share], "true discounts each member by its accuracy; or list the reliabilities"
    ] = False

    @abstractmethod
    def merge(self, sources: Sources) -> Combined: ...

    @property
    def learns(self) -> bool:
        return self.discount is True

    @property
    def gives_sets(self) -> bool:
        return self.decision == "dominance"

    def fit(self, known: OutOfFold, rng: Rng) -> Reliabilities:
        return {"reliability": known.accuracies.tolist()}

    def predict_proba(self, state: Reliabilities, outputs: Outputs, rng: Rng) -> Scores:
        sources = outputs.sources()
        if self.discount:
            reliability = state["reliability"] if self.discount is True else self.discount
            sources = [s.discounted(r) for s, r in zip(sources, reliability, strict=True)]
        combined, finer = self.merge_finely(sources)
        masses, sets = combined.masses, None
        if self.decision == "dominance":
            sets = masses.plausibility() >= masses.belief().max(axis=1, keepdims=True) - 1e-12
        order = None if finer is None else self._by_class(finer)
        return Scores(self._by_class(masses), order, None, combined, sets)

    def merge_finely(self, sources: Sources) -> tuple[Combined, Masses | None]:
        """The result, and perhaps masses that keep an order which rounding has taken from it."""
        return self.merge(sources), None

    def among(self, state: Reliabilities, kept: list[int]) -> tuple[Self, Reliabilities] | None:
        if not self.learns:
            return super().among(state, kept)
        return self, {"reliability": [state["reliability"][member] for member in kept]}

    def check(self, members: int | None, class_list: ClassList) -> None:
        if isinstance(self.discount, list) and members not in (None, len(self.discount)):
            raise InputError(f"`discount` must list one reliability for each of {members} members")

    def _by_class(self, masses: Masses) -> Array:
        return getattr(masses, "pignistic" if self.decision == "dominance" else self.decision)()


class Dempster(BeliefRule):
    """Dempster's rule: intersect, drop the conflict and normalise."""

    def merge(self, sources: Sources) -> Combined:
        return conjunctive.dempster(sources)


class Conjunctive(BeliefRule):
    """Smets' rule: conflict stays on the empty set. It decides as Dempster's does."""

    def merge(self, sources: Sources) -> Combined:
        return self.merge_finely(sources)[0]

    def merge_finely(self, sources: Sources) -> tuple[Combined, Masses | None]:
        surviving = conjunctive.dempster(sources)
        return conjunctive.conflict_to_empty(surviving), surviving.masses

    def predict_proba(self, state: Reliabilities, outputs: Outputs, rng: Rng) -> Scores:
        found = super().predict_proba(state, outputs, rng)
        assert found.finer is not None
        return Scores(found.finer, None, None, found.evidence, found.sets)


class Yager(BeliefRule):
    """Yager's rule: conflict becomes ignorance."""

    pairwise: Annotated[bool, "fold the members in order, not all at once"] = False

    def merge(self, sources: Sources) -> Combined:
        return conjunctive.yager(sources, self.pairwise)

    def merge_finely(self, sources: Sources) -> tuple[Combined, Masses | None]:
        if self.pairwise:
            return self.merge(sources), None
        # With many members Θ swamps the rest in floating point, but the order is still Dempster's.
        surviving = conjunctive.dempster(sources)
        return conjunctive.conflict_to_frame(surviving), surviving.masses


class PCR6(BeliefRule):
    """Conflict returns to the sets that caused it, in proportion to their masses."""

    def merge(self, sources: Sources) -> Combined:
        return pcr6(sources)


class Disjunctive(BeliefRule):
    """Unite the members' sets: at least one of them is right. Up to 12 classes."""

    def merge(self, sources: Sources) -> Combined:
        return unions.disjunctive(sources)

    def check(self, members: int | None, class_list: ClassList) -> None:
        super().check(members, class_list)
        unions.require_small_frame(len(class_list))


class DuboisPrade(Disjunctive):
    """Intersect the members' sets, and unite those that conflict. Up to 12 classes."""

    def merge(self, sources: Sources) -> Combined:
        return unions.dubois_prade(sources)


class Florea(Disjunctive):
    """Florea's rule: the more conflict, the more it unites. Up to 12 classes."""

    def merge(self, sources: Sources) -> Combined:
        return unions.florea(sources)


class Cautious(BeliefRule):
    """Denoeux's cautious rule: evidence that members share counts once."""

    ignorance: Annotated[Fraction, "the m(Θ) given to a member that has none"] = 0.01

    def merge(self, sources: Sources) -> Combined:
        return canonical.cautious(sources, self.ignorance)


class LNS(Cautious):
    """For many sources (Zhou et al. 2019): a set counts by the share of members that support it."""

    def merge(self, sources: Sources) -> Combined:
        return canonical.lns(sources, self.ignorance)


class Bold(BeliefRule):
    """Denoeux's bold rule: the disjunctive one for dependent members. Up to 11 classes."""

    ignorance: Annotated[Fraction, "the m(∅) given to each member"] = 0.01

    def merge(self, sources: Sources) -> Combined:
        return canonical.bold(sources, self.ignorance)

    def check(self, members: int | None, class_list: ClassList) -> None:
        super().check(members, class_list)
        canonical.require_bold_frame(len(class_list))


class MeanMass(BeliefRule):
    """The mean of the members' masses."""

    def merge(self, sources: Sources) -> Combined:
        mean = average(sources, averaging.even_weights(sources))
        return Combined(mean, conjunctive.dempster(sources).conflict)


class Murphy(BeliefRule):
    """Murphy's rule: Dempster's on copies of the members' mean."""

    weighing: ClassVar[str] = "even_weights"

    def source_weights(self, sources: Sources) -> Array:
        return getattr(averaging, self.weighing)(sources)

    def merge(self, sources: Sources) -> Combined:
        return averaging.combine_average(sources, self.source_weights(sources))


class Deng(Murphy):
    """Deng's rule: Murphy's, with less weight for a member that is far from the others."""

    weighing = "deng_weights"


class Zhang(Murphy):
    """Murphy's, weighted by the cosines between pignistic vectors (Zhang et al. 2014)."""

    weighing = "zhang_weights"


class Yuan(Murphy):
    """Deng's, with more weight for a member of higher entropy (Yuan et al. 2016)."""

    weighing = "yuan_weights"


class Xiao(Murphy):
    """Murphy's, weighted by entropy over divergence from the others (Xiao 2019)."""

    weighing = "xiao_weights"
