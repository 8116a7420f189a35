"""Logistic regression, as the net without its hidden layer."""

from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, NonNegative
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.bp import NetState, net_outputs
from mcs_cli.members.member import Member, Net, Sample


class Logistic(Member[NetState]):
    """Multinomial logistic regression on standardised inputs."""

    decay: Annotated[NonNegative, "weight decay, against the summed cross-entropy"] = 1.0
    max_iter: Annotated[Count, "L-BFGS steps at most"] = 200

    def fit(self, sample: Sample) -> NetState:
        sample = sample.nonzero_rows()
        encoding = fit_encoding(sample.features)
        inputs = encode(encoding, sample.features)
        net = self.fit_inputs(inputs, sample.targets())
        return {"encoding": encoding, **net}

    def fit_inputs(self, inputs: Array, targets: Array) -> Net:
        """Fit encoded inputs to `targets` (row, class), each row scaled by its weight."""
        from mcs_cli.members.net_kernels import NetTraining

        training = NetTraining(inputs, targets, hidden=0, decay=self.decay)
        return training.descend(np.zeros(training.size), self.max_iter)

    def predict_proba(self, state: NetState, features: Features) -> Array:
        return net_outputs(state, features)
