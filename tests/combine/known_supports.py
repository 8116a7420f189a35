"""Members' supports of known make, as (member, row, class), and shorthands for running steps."""

import numpy as np

from mcs_cli.combine.combiner import Combiner
from mcs_cli.data.features import ClassList, Features
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import component_of_kind

THREE = [[[0.5, 0.3, 0.2]], [[0.1, 0.6, 0.3]], [[0.5, 0.25, 0.25]]]


def shares(*values):
    return np.array([values]) / sum(values)


def sure_of(*labels, classes=2):
    """Supports of members that are sure of these labels."""
    return np.eye(classes)[np.array(labels)]


def noisy(members, rows, classes, seed):
    """Random supports that lean towards the true classes, and those classes."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    noise = rng.dirichlet(np.ones(classes), (members, rows))
    return 0.7 * noise + 0.3 * np.eye(classes)[truth], truth


# Out of fold, the first member is right on 3 rows of 4 and the second on 2.
LEARNED = {"known": sure_of([0, 0, 1, 0], [0, 1, 0, 1]), "truth": [0, 0, 1, 1]}


def binary(*chances):
    """Supports on two classes, from each member's chances of the second."""
    second = np.array(chances, float)
    return np.stack([1 - second, second], axis=2)


def as_outputs(supports, x=None, class_list=None, **details):
    supports = np.array(supports, float)
    features = None if x is None else Features.of_numbers(np.array(x, float))
    class_list = class_list or ClassList.numbered(supports.shape[2])
    return Outputs(supports, class_list, features=features, **details)


def as_known(supports, truth, x=None, weights=None):
    if weights is not None:
        weights = np.array(weights, float)
    return OutOfFold(as_outputs(supports, x), np.array(truth), weights=weights)


def built(kind, choice):
    return component_of_kind(kind, choice).built


def learned(kind, choice, known):
    """The state that one step learns from the known rows."""
    return built(kind, choice).fit(known, np.random.default_rng(0))


def fitted(known, classes=2, **steps):
    """A combiner of these steps. Without known rows, it takes the classes to be equally common."""
    prior = np.ones(classes) if known is None else known.class_counts
    return Combiner.of(steps).fit(known, prior, 0)


def decided(outputs, rule="mean", known=None, **steps):
    return fitted(known, outputs.classes, fusion=rule, **steps).decide(outputs)
