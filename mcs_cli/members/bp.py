"""The back-propagation net: one tanh layer, softmax outputs, weight decay and L-BFGS."""

from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, NonNegative
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Net, Sample
from mcs_cli.members.search.minimiser import Minimiser, SearchChoice
from mcs_cli.registry.components import ComponentBase, component

if TYPE_CHECKING:
    from mcs_cli.members.net_kernels import NetTraining

WIDEST = 128  # or a table of many columns would make a net that takes hours
HiddenUnits = Annotated[
    Count | Literal["root", "half", "wide"],
    "units; root is √(inputs + classes) + 5, half (inputs + classes) / 2, wide classes × half up "
    "to 128",
]


class NetState(Net):
    """A net, and the encoding that turns features into its inputs."""

    encoding: Encoding


class NetOptions(ComponentBase):
    """Fitting a net to hard or soft targets."""

    hidden: HiddenUnits = "root"
    decay: Annotated[NonNegative, "weight decay, against the summed cross-entropy"] = 1.0
    max_iter: Annotated[Count, "L-BFGS steps at most"] = 100
    init: Annotated[SearchChoice, "a search that finds the starting weights"] = None

    def fit_net(self, features: Features, targets: Array, rng: np.random.Generator) -> NetState:
        """Fit a net to features. `targets` is (row, output), each row scaled by its weight."""
        encoding = fit_encoding(features)
        net = self.fit_inputs(encode(encoding, features), targets, rng)
        return {"encoding": encoding, **net}

    def fit_inputs(self, inputs: Array, targets: Array, rng: np.random.Generator) -> Net:
        """Fit a net to inputs (row, input) that are encoded already."""
        from mcs_cli.members.net_kernels import NetTraining

        hidden = self._hidden_units(inputs.shape[1], targets.shape[1])
        self.check(inputs.shape[1], targets.shape[1])  # one-hot coding may have added inputs
        training = NetTraining(inputs, targets, hidden, self.decay)
        if self.init is None:
            start = training.random_weights(rng)
        else:
            search = component(Minimiser, self.init).built
            result = search.minimise(training.error_rates, training.size, -1, 1, rng, np.float32)
            start = result.best
        return self._train(training, start)

    def _train(self, training: "NetTraining", start: Array) -> Net:
        """The net that training reaches from the weights `start`."""
        return training.descend(start, self.max_iter)

    def check(self, width: int, classes: int) -> None:
        """Refuse a net with too many weights."""
        weights = self._hidden_units(width, classes) * (width + classes)
        limits.require(weights, limits.NET_WEIGHTS, "weights in a net", "set `hidden` lower")

    def _hidden_units(self, inputs: int, outputs: int) -> int:
        half = (inputs + outputs) // 2
        if self.hidden == "root":
            return round((inputs + outputs) ** 0.5) + 5
        if self.hidden == "half":
            return half
        if self.hidden == "wide":
            return min(outputs * half, WIDEST)
        return self.hidden


def net_outputs(state: NetState, features: Features) -> Array:
    """A net's softmax outputs (row, output)."""
    from mcs_cli.members.net_kernels import probabilities

    return probabilities(state, encode(state["encoding"], features))


class BP(NetOptions, Member[NetState]):
    """A net with one hidden layer, trained by back-propagation."""

    max_rows: Annotated[Count | None, "train on a sample of this many rows"] = None

    def fit(self, sample: Sample) -> NetState:
        sample = sample.nonzero_rows(self.max_rows)
        return self.fit_net(sample.features, sample.targets(), sample.rng)

    def predict_proba(self, state: NetState, features: Features) -> Array:
        return net_outputs(state, features)
