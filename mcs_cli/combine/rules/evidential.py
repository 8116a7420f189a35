"""The combinations of `mcs_cli.evidence` as fusion rules, with discounting and a decision."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Literal, Self, TypedDict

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

ROUNDING = 1e-12  # a plausibility this far below a belief still reaches it


class Reliabilities(TypedDict):
    """Each member's out-of-fold accuracy, by which `discount: true` discounts it."""

    reliability: list[float]


class BeliefRule(Rule[Reliabilities]):
    """The base of the rules that discount the members' masses, merge them, and score each class."""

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
    def combine_masses(self, sources: Sources) -> Combined:
        """Combine the members' masses into one mass function for each row."""

    def combine_with_tie_breaker(self, sources: Sources) -> tuple[Combined, Masses | None]:
        """The combined masses, and any that order the classes where rounding ties them."""
        return self.combine_masses(sources), None

    @property
    def learns(self) -> bool:
        return self.discount is True

    @property
    def gives_sets(self) -> bool:
        return self.decision == "dominance"

    def check(self, members: int | None, class_list: ClassList) -> None:
        if members is None or not isinstance(self.discount, list):
            return
        if len(self.discount) != members:
            raise InputError(f"`discount` must list one reliability for each of {members} members")

    def fit(self, known: OutOfFold, rng: Rng) -> Reliabilities:
        return Reliabilities(reliability=known.accuracies.tolist())

    def predict_proba(self, state: Reliabilities, outputs: Outputs, rng: Rng) -> Scores:
        sources = self._discounted_sources(state, outputs)
        combined, tie_masses = self.combine_with_tie_breaker(sources)
        sets = None
        if self.decision == "dominance":
            sets = _undominated_classes(combined.masses)
        tie_breaker = None
        if tie_masses is not None:
            tie_breaker = self._class_scores(tie_masses)
        scores = self._class_scores(combined.masses)
        return Scores(scores, tie_breaker=tie_breaker, evidence=combined, sets=sets)

    def restricted_to(
        self, state: Reliabilities, members: list[int]
    ) -> tuple[Self, Reliabilities] | None:
        if not self.learns:
            return super().restricted_to(state, members)
        reliabilities = [state["reliability"][member] for member in members]
        return self, Reliabilities(reliability=reliabilities)

    def _discounted_sources(self, state: Reliabilities, outputs: Outputs) -> Sources:
        """The members' masses, discounted as the option `discount` asks."""
        sources = outputs.sources()
        if not self.discount:
            return sources
        reliabilities = state["reliability"] if self.discount is True else self.discount
        pairs = zip(sources, reliabilities, strict=True)
        return [source.discounted(reliability) for source, reliability in pairs]

    def _class_scores(self, masses: Masses) -> Array:
        """The scores (row, class) that the option `decision` names."""
        if self.decision == "plausibility":
            return masses.plausibility()
        if self.decision == "belief":
            return masses.belief()
        return masses.pignistic()


def _undominated_classes(masses: Masses) -> Array:
    """Whether each class's plausibility reaches every class's belief, as (row, class)."""
    highest_belief = masses.belief().max(axis=1, keepdims=True)
    return masses.plausibility() >= highest_belief - ROUNDING


class Dempster(BeliefRule):
    """Dempster's rule: intersect, drop the conflict and normalise."""

    def combine_masses(self, sources: Sources) -> Combined:
        return conjunctive.dempster(sources)


class Conjunctive(BeliefRule):
    """Smets' rule: conflict stays on the empty set. It decides as Dempster's does."""

    def combine_masses(self, sources: Sources) -> Combined:
        return conjunctive.conflict_to_empty(conjunctive.dempster(sources))

    def combine_with_tie_breaker(self, sources: Sources) -> tuple[Combined, Masses | None]:
        normalised = conjunctive.dempster(sources)
        return conjunctive.conflict_to_empty(normalised), normalised.masses

    def predict_proba(self, state: Reliabilities, outputs: Outputs, rng: Rng) -> Scores:
        unnormalised = super().predict_proba(state, outputs, rng)
        # The masses leave out the conflict, so the classes are scored from Dempster's instead.
        dempster_scores = unnormalised.tie_breaker
        assert dempster_scores is not None
        return Scores(dempster_scores, evidence=unnormalised.evidence, sets=unnormalised.sets)


class Yager(BeliefRule):
    """Yager's rule: conflict becomes ignorance."""

    pairwise: Annotated[bool, "fold the members in order, not all at once"] = False

    def combine_masses(self, sources: Sources) -> Combined:
        return conjunctive.yager(sources, self.pairwise)

    def combine_with_tie_breaker(self, sources: Sources) -> tuple[Combined, Masses | None]:
        if self.pairwise:
            return self.combine_masses(sources), None
        # With many members Θ swamps the rest in floating point, but the order is still Dempster's.
        normalised = conjunctive.dempster(sources)
        return conjunctive.conflict_to_frame(normalised), normalised.masses


class PCR6(BeliefRule):
    """Conflict returns to the sets that caused it, in proportion to their masses."""

    def combine_masses(self, sources: Sources) -> Combined:
        return pcr6(sources)


class Disjunctive(BeliefRule):
    """Unite the members' sets: at least one of them is right. Up to 12 classes."""

    def combine_masses(self, sources: Sources) -> Combined:
        return unions.disjunctive(sources)

    def check(self, members: int | None, class_list: ClassList) -> None:
        super().check(members, class_list)
        unions.require_small_frame(len(class_list))


class DuboisPrade(Disjunctive):
    """Intersect the members' sets, and unite those that conflict. Up to 12 classes."""

    def combine_masses(self, sources: Sources) -> Combined:
        return unions.dubois_prade(sources)


class Florea(Disjunctive):
    """Florea's rule: the more conflict, the more it unites. Up to 12 classes."""

    def combine_masses(self, sources: Sources) -> Combined:
        return unions.florea(sources)


class Cautious(BeliefRule):
    """Denoeux's cautious rule: evidence that members share counts once."""

    ignorance: Annotated[Fraction, "the m(Θ) given to a member that has none"] = 0.01

    def combine_masses(self, sources: Sources) -> Combined:
        return canonical.cautious(sources, self.ignorance)


class LNS(Cautious):
    """For many sources (Zhou et al. 2019): a set counts by the share of members that support it."""

    def combine_masses(self, sources: Sources) -> Combined:
        return canonical.lns(sources, self.ignorance)


class Bold(BeliefRule):
    """Denoeux's bold rule: the disjunctive one for dependent members. Up to 11 classes."""

    ignorance: Annotated[Fraction, "the m(∅) given to each member"] = 0.01

    def combine_masses(self, sources: Sources) -> Combined:
        return canonical.bold(sources, self.ignorance)

    def check(self, members: int | None, class_list: ClassList) -> None:
        super().check(members, class_list)
        canonical.require_bold_frame(len(class_list))


class MeanMass(BeliefRule):
    """The mean of the members' masses."""

    def combine_masses(self, sources: Sources) -> Combined:
        mean = average(sources, averaging.even_weights(sources))
        return Combined(mean, conjunctive.dempster(sources).conflict)


class Murphy(BeliefRule):
    """Murphy's rule: Dempster's on copies of the members' mean."""

    def source_weights(self, sources: Sources) -> Array:
        """Each source's weight in the mean, as (source, row)."""
        return averaging.even_weights(sources)

    def combine_masses(self, sources: Sources) -> Combined:
        return averaging.combine_average(sources, self.source_weights(sources))


class Deng(Murphy):
    """Deng's rule: Murphy's, with less weight for a member that is far from the others."""

    def source_weights(self, sources: Sources) -> Array:
        return averaging.deng_weights(sources)


class Zhang(Murphy):
    """Murphy's, weighted by the cosines between pignistic vectors (Zhang et al. 2014)."""

    def source_weights(self, sources: Sources) -> Array:
        return averaging.zhang_weights(sources)


class Yuan(Murphy):
    """Deng's, with more weight for a member of higher entropy (Yuan et al. 2016)."""

    def source_weights(self, sources: Sources) -> Array:
        return averaging.yuan_weights(sources)


class Xiao(Murphy):
    """Murphy's, weighted by entropy over divergence from the others (Xiao 2019)."""

    def source_weights(self, sources: Sources) -> Array:
        return averaging.xiao_weights(sources)
