"""Logistic regression, as the net without its hidden layer."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array, State
from mcs_cli.core.bounds import Count, NonNegative
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.bp import net_outputs
from mcs_cli.members.member import Member, Sample


@dataclass(kw_only=True, eq=False)
class Logistic(Member):
    """Multinomial logistic regression on standardised inputs."""

    decay: Annotated[NonNegative, "weight decay, against the summed cross-entropy"] = 1.0
    max_iter: Annotated[Count, "L-BFGS steps at most"] = 200

    def train(self, sample: Sample) -> State:
        sample = sample.drawn()
        encoding = fit_encoding(sample.table)
        inputs = encode(encoding, sample.table)
        return {"encoding": encoding, **self.fit_inputs(inputs, sample.targets())}

    def fit_inputs(self, inputs: Array, targets: Array) -> State:
        from mcs_cli.members.net import Training

        training = Training(inputs, targets, 0, self.decay)
        return training.descend(np.zeros(training.size), self.max_iter)

    def apply(self, state: State, table: Features) -> Array:
        return net_outputs(state, table)
