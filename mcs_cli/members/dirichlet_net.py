"""A net whose outputs are the evidence of a Dirichlet distribution (Sensoy et al. 2018).

With evidence e for each of K classes and S = Σ e + K, a class has the mass e / S and Θ has K / S.
Here e is exp(logit), so those masses are the softmax of the logits and log K. The trained net is
therefore kept as a plain softmax net, with a last, constant output for Θ.
"""

import math
from typing import TYPE_CHECKING, Annotated

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import NonNegative
from mcs_cli.data.features import Features
from mcs_cli.evidence.default_frame import default_frame
from mcs_cli.evidence.masses import Masses, full_frame, singletons
from mcs_cli.members.bp import HiddenUnits, NetOptions, NetState, net_outputs
from mcs_cli.members.member import Member, Net, Sample

if TYPE_CHECKING:
    from mcs_cli.members.net_kernels import NetTraining

STAGES = 4  # L-BFGS needs a loss that stays the same, so the divergence's share rises in stages


class DirichletNet(NetOptions, Member[NetState]):
    """A net that gives evidence for each class; where it has little, the mass is on all classes."""

    hidden: HiddenUnits = 32
    decay: Annotated[NonNegative, "weight decay, against the summed loss"] = 3.0
    kl: Annotated[NonNegative, "the final penalty on evidence for wrong classes"] = 0.01

    def fit(self, sample: Sample) -> NetState:
        sample = sample.nonzero_rows()
        return self.fit_net(sample.features, sample.targets(), sample.rng)

    def _train(self, training: "NetTraining", start: Array) -> Net:
        from mcs_cli.members.net_kernels import with_constant_output

        weights = start
        steps = 0
        for stage in range(1, STAGES + 1):
            steps_by_end_of_stage = self.max_iter * stage // STAGES
            kl_share = self.kl * stage / STAGES
            net = training.descend(weights, steps_by_end_of_stage - steps, kl_share=kl_share)
            weights = net["weights"]
            steps += net["steps"]
        net["steps"] = steps
        return with_constant_output(net, math.log(training.shape.outputs))

    def predict_proba(self, state: NetState, features: Features) -> Masses:
        values = net_outputs(state, features)
        seen_classes = values.shape[1] - 1
        # Θ also holds the classes that the sample lacked, against which there is no evidence.
        classes = max(seen_classes, len(default_frame()))
        return Masses((*singletons(seen_classes), full_frame(classes)), values, classes)

    def check_state(self, state: NetState, levels: Array, classes: int) -> None:
        from mcs_cli.members.net_kernels import checked_shape

        encoding = state["encoding"]
        shape = checked_shape(state, inputs=len(encoding["numeric"]) + len(encoding["nominal"]))
        if shape.outputs != classes + 1:
            raise ValueError("the net's outputs do not fit its classes")
