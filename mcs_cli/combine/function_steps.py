"""Rules and corrections that are written as one function."""

import functools
from typing import NotRequired, TypedDict

import numpy as np

from mcs_cli.combine.correct import Correction
from mcs_cli.combine.labelling import Scores, in_proportion
from mcs_cli.combine.region import (
    MOST_ROWS,
    NEIGHBOURS,
    References,
    Region,
    Space,
    fit_space,
    locate,
    references_of,
)
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.step import Context
from mcs_cli.core.arrays import Array, Rng, as_shares, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.evidence.lattice import on_lattice
from mcs_cli.evidence.mass_function import MassFunction
from mcs_cli.evidence.masses import Masses, membership, on_sets
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.from_function import FromFunction


class Kept(TypedDict):
    """What the function asks for of the out-of-fold rows, and no more."""

    known: NotRequired[Array]
    truth: NotRequired[Array]
    space: NotRequired[Space]
    known_features: NotRequired[Array]
    references: NotRequired[References]


class _OnOutputs(FromFunction):
    inputs = (
        "supports", "masses", "sets", "sources", "features", "known", "known_features", "truth",
        "region", "rng",
    )  # fmt: skip

    def bound(self) -> None:
        vars(self).update(
            keeps_rows=self.asks("known_features", "region"),
            reads_masses=self.asks("masses", "sources"),
            family="belief"
            if self.asks("masses", "sources")
            else "dynamic"
            if self.asks("region")
            else "own",
        )
        vars(self).update({k: v for k, v in vars(self.function).items() if k in _DECLARED})

    @property
    def learns(self) -> bool:
        return self.asks("known", "truth", "features", "known_features", "region")

    def fit(self, known: OutOfFold, rng: Rng) -> Kept:
        kept, outputs = Kept(), known.outputs
        if self.asks("known"):
            kept["known"] = outputs.supports
        if self.asks("truth"):
            kept["truth"] = known.truth
        if self.asks("features", "known_features"):
            kept["space"] = fit_space(outputs)
        if self.asks("known_features"):
            kept["known_features"] = locate(kept["space"], outputs)
        if self.asks("region"):
            kept["references"] = references_of(known, MOST_ROWS, rng)
        return kept

    def answer(self, kept: Kept, outputs: Outputs, rng: Rng) -> object:
        return self.call(
            supports=lambda: outputs.supports,
            masses=lambda: np.array([one.values for one in _on_common_sets(outputs)]),
            sets=lambda: membership(_on_common_sets(outputs)[0].sets, outputs.classes) > 0,
            sources=lambda: [
                MassFunction.of(s, outputs.class_list.names) for s in outputs.sources()
            ],
            features=lambda: locate(kept["space"], outputs).astype(float),
            known=lambda: kept["known"],
            known_features=lambda: kept["known_features"].astype(float),
            truth=lambda: kept["truth"],
            region=functools.partial(self._region, kept, outputs),
            rng=lambda: rng,
        )

    def _region(self, kept: Kept, outputs: Outputs) -> Region:
        found = Region.around(
            kept["references"], outputs, self.settings.get("neighbours", NEIGHBOURS)
        )
        return Region(found.references, found.neighbours.copy(), found.distances.copy())


_DECLARED = ("family", "by_batch", "veto_fill")


class FunctionRule(_OnOutputs, Rule[Kept]):
    def predict_proba(self, state: Kept, outputs: Outputs, rng: Rng) -> Scores | Masses:
        answer, shape = self.answer(state, outputs, rng), outputs.supports.shape[1:]
        if isinstance(answer, MassFunction):
            return answer.masses
        sets = _on_common_sets(outputs)[0].sets if self.asks("masses", "sets") else ()
        values = self.array(answer, "(rows, classes)", shape, *[(shape[0], len(sets))] * bool(sets))
        if values.shape == shape:
            return Scores(in_proportion(as_shares(values)))
        if values.min() < -1e-9:
            raise InputError(f"{self.name} returned a negative mass")
        return Masses(sets, in_proportion(values.clip(0)), shape[1])


class FunctionCorrection(_OnOutputs, Correction[Kept]):
    def transform(self, state: Kept, outputs: Outputs, context: Context) -> Outputs:
        answer = self.answer(state, outputs, context.rng)
        values = self.array(answer, "(members, rows, classes)", outputs.supports.shape)
        return outputs.with_supports(normalise(as_shares(values)))


def _on_common_sets(outputs: Outputs) -> list[Masses]:
    """The single classes in order, then all focal sets and their intersections, and last Θ."""

    def spread() -> list[Masses]:
        lattice, sources = on_lattice(outputs.sources())
        return [Masses(lattice.sets, on_sets(one, lattice.sets), one.classes) for one in sources]

    return outputs.shared("common sets", spread)
