"""The adapters that make a plain function into a step. See `registry.from_function`."""

from typing import Self, TypedDict

import numpy as np

from mcs_cli.combine.calibrate import Calibration, checked_probabilities, fused_scores
from mcs_cli.combine.correct import Correction
from mcs_cli.combine.decide import Decider, Policy, as_merits
from mcs_cli.combine.labelling import Decision, Scores, scaled_to_one
from mcs_cli.combine.region import (
    MOST_REFERENCES,
    NEIGHBOURS,
    References,
    Region,
    Space,
    fit_space,
    points_in_space,
    references_of_members,
    shared_references,
)
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.select import Selector, checked_positions
from mcs_cli.combine.step import Context
from mcs_cli.core.arrays import Array, Rng, non_negative_scores, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.evidence.default_frame import WorkingOn
from mcs_cli.evidence.lattice import on_lattice
from mcs_cli.evidence.mass_function import MassFunction
from mcs_cli.evidence.masses import Masses, membership, values_on_sets
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.catalog import USERS_FAMILY
from mcs_cli.registry.from_function import FromFunction

DECLARABLE = ("family", "by_batch", "veto_fill")  # attributes of a rule that a function may carry
KNOWN_INPUTS = ("known_scores", "truth", "weights")  # what a step after the rule may learn from
ROUNDING_ERROR = 1e-9  # a mass that is negative by no more than this is taken for 0


class FunctionSelector(FromFunction, Selector):
    """A selector whose function returns the positions of the members to keep."""

    inputs = ("known", "truth", "votes", "known_features", "rng")

    def fit(self, known: OutOfFold, rng: Rng) -> list[int]:
        outputs = known.outputs
        selected = self.call_with_inputs(
            known=lambda: outputs.supports,
            truth=lambda: known.truth,
            votes=lambda: outputs.cast_votes,
            known_features=lambda: points_in_space(fit_space(outputs), outputs).astype(float),
            rng=lambda: rng,
        )
        return checked_positions(selected, outputs.members)


class KnownOutputs(TypedDict, total=False):
    """As much of the out-of-fold rows as a rule's or a correction's function asks for."""

    known: Array  # (member, row, class)
    truth: Array  # (row,)
    space: Space  # how features are scaled and coded
    known_features: Array  # (row, input)
    references: References  # the rows in which regions are found


class _FunctionOfOutputs(FromFunction):
    """What a rule's function and a correction's share: their inputs.

    A function has no `fit`. So the state is the out-of-fold rows themselves, and the function is
    given them on every call.
    """

    inputs = (
        "supports",
        "masses",
        "sets",
        "sources",
        "features",
        "known",
        "known_features",
        "truth",
        "region",
        "rng",
    )

    def read_declarations(self) -> None:
        """Set what a class would declare, from the inputs that the function asks for."""
        reads_masses = self.asks_for("masses", "sources")
        if reads_masses:
            family = "belief"
        elif self.asks_for("region"):
            family = "dynamic"
        else:
            family = USERS_FAMILY
        attributes = {
            "keeps_rows": self.asks_for("known_features", "region"),
            "reads_masses": reads_masses,
            "family": family,
        }
        for name in DECLARABLE:
            if hasattr(self.function, name):
                attributes[name] = getattr(self.function, name)
        for name, value in attributes.items():
            setattr(self, name, value)

    @property
    def learns(self) -> bool:
        return self.asks_for("known", "truth", "features", "known_features", "region")

    def fit(self, known: OutOfFold, rng: Rng) -> KnownOutputs:
        state = KnownOutputs()
        if self.asks_for("known"):
            state["known"] = known.outputs.supports
        if self.asks_for("truth"):
            state["truth"] = known.truth
        if self.asks_for("features", "known_features"):
            state["space"] = fit_space(known.outputs)
        if self.asks_for("known_features"):
            state["known_features"] = points_in_space(state["space"], known.outputs)
        if self.asks_for("region"):
            state["references"] = shared_references(known, MOST_REFERENCES, rng)
        return state

    def _call_on(self, state: KnownOutputs, outputs: Outputs, rng: Rng) -> object:
        return self.call_with_inputs(
            supports=lambda: outputs.supports,
            masses=lambda: _mass_array(outputs),
            sets=lambda: membership(_common_sets(outputs), outputs.classes) > 0,
            sources=lambda: _mass_functions(outputs),
            features=lambda: points_in_space(state["space"], outputs).astype(float),
            known=lambda: state["known"],
            known_features=lambda: state["known_features"].astype(float),
            truth=lambda: state["truth"],
            region=lambda: self._region(state, outputs),
            rng=lambda: rng,
        )

    def _region(self, state: KnownOutputs, outputs: Outputs) -> Region:
        """Each row's neighbours, copied because other rules share them."""
        size = self.function_options.get("neighbours", NEIGHBOURS)
        region = Region.nearest_to(state["references"], outputs, size)
        return Region(region.references, region.neighbours.copy(), region.distances.copy())


class FunctionRule(_FunctionOfOutputs, Rule[KnownOutputs]):
    """A rule whose function returns scores (row, class), masses (row, set) or a `MassFunction`."""

    def restricted_to(
        self, state: KnownOutputs, members: list[int]
    ) -> tuple[Self, KnownOutputs] | None:
        if not self.learns:
            return super().restricted_to(state, members)
        if "space" in state and state["space"]["encoding"] is None:
            return None  # the function's features are all members' supports
        part = state.copy()
        if "known" in state:
            part["known"] = state["known"][members]
        if "references" in state:
            part["references"] = references_of_members(state["references"], members)
        return self, part

    def predict_proba(
        self, state: KnownOutputs, outputs: Outputs, rng: Rng
    ) -> Scores | Masses | MassFunction:
        result = self._call_on(state, outputs, rng)
        if isinstance(result, MassFunction):
            return result

        shape_of_scores = (len(outputs), outputs.classes)
        shapes = [shape_of_scores]
        knows_order_of_sets = self.asks_for("masses", "sets")
        if knows_order_of_sets:
            shapes.append((len(outputs), len(_common_sets(outputs))))
        values = self.checked_array(result, "(rows, classes)", *shapes)
        if values.shape == shape_of_scores:
            return Scores(scaled_to_one(non_negative_scores(values)))
        if values.min() < -ROUNDING_ERROR:
            raise InputError(f"{self.name} returned a negative mass")
        return Masses(_common_sets(outputs), scaled_to_one(values.clip(0)), outputs.classes)


class FunctionCorrection(_FunctionOfOutputs, Correction[KnownOutputs]):
    """A correction whose function returns new supports (member, row, class)."""

    def transform(self, state: KnownOutputs, outputs: Outputs, context: Context) -> Outputs:
        with WorkingOn(outputs.class_list.names, self.name):
            result = self._call_on(state, outputs, context.rng)
        values = self.checked_array(result, "(members, rows, classes)", outputs.supports.shape)
        return outputs.with_supports(normalise(non_negative_scores(values)))


class FunctionCalibration(FromFunction, Calibration[dict[str, Array]]):
    """A calibration whose function returns probabilities (row, class)."""

    inputs = ("scores", *KNOWN_INPUTS)

    @property
    def learns(self) -> bool:
        return self.asks_for(*KNOWN_INPUTS)

    def fit(self, known: OutOfFold, rng: Rng) -> dict[str, Array]:
        return _known_inputs(self, known)

    def calibrated(self, state: dict[str, Array], scores: Array) -> Array:
        result = self.call_with_inputs(
            scores=lambda: scores,
            known_scores=lambda: state["known_scores"],
            truth=lambda: state["truth"],
            weights=lambda: state["weights"],
        )
        return checked_probabilities(self.name, result, scores)


class FunctionDecider(FromFunction, Decider):
    """A decision whose function returns a class for each row, or merits (row, class)."""

    inputs = ("scores", *KNOWN_INPUTS, "positive")

    @property
    def learns(self) -> bool:
        return self.asks_for(*KNOWN_INPUTS) or self.coverage is not None

    def fit_answers(self, known: OutOfFold, rng: Rng) -> Policy:
        return Policy(known=_known_inputs(self, known))

    def merits(self, policy: Policy, decision: Decision) -> Array:
        result = self.call_with_inputs(
            scores=lambda: normalise(decision.scores),
            known_scores=lambda: policy["known"]["known_scores"],
            truth=lambda: policy["known"]["truth"],
            weights=lambda: policy["known"]["weights"],
            positive=lambda: decision.class_list.positive,
        )
        return as_merits(self.name, result, decision)


def _known_inputs(step: FromFunction, known: OutOfFold) -> dict[str, Array]:
    """Those of `KNOWN_INPUTS` that a step's function asks for, to be kept as its state."""
    available = {
        "known_scores": fused_scores(known),
        "truth": known.truth,
        "weights": known.row_weights,
    }
    return {name: values for name, values in available.items() if step.asks_for(name)}


def _mass_array(outputs: Outputs) -> Array:
    """Every member's masses as (member, row, set), in the order of `_common_sets`."""
    return np.array([source.values for source in _on_common_sets(outputs)])


def _mass_functions(outputs: Outputs) -> list[MassFunction]:
    return [MassFunction.of(source, outputs.class_list.names) for source in outputs.sources()]


def _common_sets(outputs: Outputs) -> tuple[int, ...]:
    """The single classes in order, then all focal sets and their intersections, and last Θ."""
    return _on_common_sets(outputs)[0].sets


def _on_common_sets(outputs: Outputs) -> list[Masses]:
    """Every member's masses, laid out on one list of sets."""

    def lay_out() -> list[Masses]:
        lattice, sources = on_lattice(outputs.sources())
        sets = lattice.sets
        return [Masses(sets, values_on_sets(source, sets), source.classes) for source in sources]

    return outputs.cached("common sets", lay_out)
