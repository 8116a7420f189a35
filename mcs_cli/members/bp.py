"""The back-propagation net: one tanh layer, softmax outputs, weight decay and L-BFGS."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, State
from mcs_cli.core.bounds import Count, NonNegative
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Sample
from mcs_cli.registry.components import component

Width = Annotated[
    Count | Literal["root", "half", "wide"],
    "units; root is √(inputs + classes) + 5, half (inputs + classes) / 2, wide classes × half",
]


def _long_form(search: Any) -> dict[str, Any] | None:
    return None if search is None else component("search", search).describe()


SearchChoice = Annotated[Any, AfterValidator(_long_form)]


@dataclass(kw_only=True, eq=False)
class NetOptions:
    """Fitting a net to hard or soft targets."""

    hidden: Width = "root"
    decay: Annotated[NonNegative, "weight decay, against the summed cross-entropy"] = 1.0
    max_iter: Annotated[Count, "L-BFGS steps at most"] = 100
    init: Annotated[SearchChoice, "a search that finds the starting weights"] = None

    def fit_net(self, table: Features, targets: Array, rng: np.random.Generator) -> State:
        encoding = fit_encoding(table)
        return {"encoding": encoding, **self.fit_inputs(encode(encoding, table), targets, rng)}

    def fit_inputs(self, inputs: Array, targets: Array, rng: np.random.Generator) -> State:
        from mcs_cli.members.net import Training

        width = self._width(inputs.shape[1], targets.shape[1])
        self.check(inputs.shape[1], targets.shape[1])  # one-hot coding may have added inputs
        training = Training(inputs, targets, width, self.decay)
        if self.init is None:
            start = training.random_weights(rng)
        else:
            search = component("search", self.init).built
            start = search.minimise(
                training.error_rates, training.size, -1, 1, rng, np.float32
            ).best
        return training.descend(start, self.max_iter)

    def check(self, features: int, classes: int) -> None:
        weights = self._width(features, classes) * (features + classes)
        limits.require(weights, limits.NET_WEIGHTS, "weights in a net", "set `hidden` lower")

    def _width(self, inputs: int, outputs: int) -> int:
        half = (inputs + outputs) // 2
        named = {"root": round((inputs + outputs) ** 0.5) + 5, "half": half, "wide": outputs * half}
        return named[self.hidden] if isinstance(self.hidden, str) else self.hidden


def net_outputs(state: State, table: Features) -> Array:
    from mcs_cli.members.net import probabilities

    return probabilities(state, encode(state["encoding"], table))


@dataclass(kw_only=True, eq=False)
class BP(NetOptions, Member):
    """A net with one hidden layer, trained by back-propagation."""

    def train(self, sample: Sample) -> State:
        sample = sample.drawn()
        return self.fit_net(sample.table, sample.targets(), sample.rng)

    def apply(self, state: State, table: Features) -> Array:
        return net_outputs(state, table)
