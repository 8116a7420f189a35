"""The back-propagation net: one tanh layer, softmax outputs, weight decay and L-BFGS."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, NonNegative
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Net, Sample
from mcs_cli.members.search.minimiser import Minimiser
from mcs_cli.registry.components import Kind, component

WIDEST = 128  # or a table of many columns would make a net that takes hours
Width = Annotated[
    Count | Literal["root", "half", "wide"],
    "units; root is √(inputs + classes) + 5, half (inputs + classes) / 2, wide classes × half up "
    "to 128",
]


def _long_form(search: Any) -> dict[str, Any] | None:
    return None if search is None else component(Minimiser, search).describe()


SearchChoice = Annotated[Any, AfterValidator(_long_form)]


class NetState(Net):
    encoding: Encoding


class NetOptions(Kind):
    """Fitting a net to hard or soft targets."""

    hidden: Width = "root"
    decay: Annotated[NonNegative, "weight decay, against the summed cross-entropy"] = 1.0
    max_iter: Annotated[Count, "L-BFGS steps at most"] = 100
    init: Annotated[SearchChoice, "a search that finds the starting weights"] = None

    def fit_net(self, features: Features, targets: Array, rng: np.random.Generator) -> NetState:
        encoding = fit_encoding(features)
        return {"encoding": encoding, **self.fit_inputs(encode(encoding, features), targets, rng)}

    def fit_inputs(self, inputs: Array, targets: Array, rng: np.random.Generator) -> Net:
        from mcs_cli.members.net import Training

        hidden = self._width(inputs.shape[1], targets.shape[1])
        self.check(inputs.shape[1], targets.shape[1])  # one-hot coding may have added inputs
        training = Training(inputs, targets, hidden, self.decay)
        if self.init is None:
            start = training.random_weights(rng)
        else:
            search = component(Minimiser, self.init).built
            start = search.minimise(
                training.error_rates, training.size, -1, 1, rng, np.float32
            ).best
        return training.descend(start, self.max_iter)

    def check(self, width: int, classes: int) -> None:
        weights = self._width(width, classes) * (width + classes)
        limits.require(weights, limits.NET_WEIGHTS, "weights in a net", "set `hidden` lower")

    def _width(self, inputs: int, outputs: int) -> int:
        half = (inputs + outputs) // 2
        wide = min(outputs * half, WIDEST)
        named = {"root": round((inputs + outputs) ** 0.5) + 5, "half": half, "wide": wide}
        return named[self.hidden] if isinstance(self.hidden, str) else self.hidden


def net_outputs(state: NetState, features: Features) -> Array:
    from mcs_cli.members.net import probabilities

    return probabilities(state, encode(state["encoding"], features))


class BP(NetOptions, Member[NetState]):
    """A net with one hidden layer, trained by back-propagation."""

    def fit(self, sample: Sample) -> NetState:
        sample = sample.drawn()
        return self.fit_net(sample.features, sample.targets(), sample.rng)

    def predict_proba(self, state: NetState, features: Features) -> Array:
        return net_outputs(state, features)
