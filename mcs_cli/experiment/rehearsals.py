"""The rehearsals for a run: tiny calls of the kernels that take longest to compile."""

from collections.abc import Iterable

import numpy as np

from mcs_cli.core.rehearsals import Rehearsals
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Masses
from mcs_cli.system.method import Method

# Components that are sure to need those kernels.
CROSS_ENTROPY_NETS = {"bp", "evidential-net", "logistic"}
CONJUNCTIVE_RULES = {"dempster", "conjunctive", "yager", "murphy"}


def rehearsals_for(methods: Iterable[Method]) -> Rehearsals:
    """The rehearsals whose kernels these methods will need, the slowest first."""
    names: set[str] = set()
    for method in methods:
        names.update(part.name for part in method.parts)
    rehearsals = {}
    if not names.isdisjoint(CROSS_ENTROPY_NETS):
        rehearsals["mcs_cli.members.net_kernels"] = _train_a_net
    if not names.isdisjoint(CONJUNCTIVE_RULES):
        rehearsals["mcs_cli.evidence"] = _combine_masses
    return rehearsals


def _train_a_net() -> None:
    from mcs_cli.members.net_kernels import NetTraining

    training = NetTraining(inputs=np.eye(2), targets=np.eye(2), hidden=1, decay=1.0)
    training.descend(np.zeros(training.size), steps=1)


def _combine_masses() -> None:
    dempster([Masses.of_supports(np.eye(2))] * 2)
