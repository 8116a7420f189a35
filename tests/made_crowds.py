"""Made-up sources that answer items by known confusion matrices."""

import numpy as np
import pandas as pd

from mcs_cli.combine.votes import Votes


def symmetric(accuracies, classes):
    """Matrices (source, truth, answer) of sources whose errors fall evenly on the other classes."""
    right = np.array(accuracies)[:, None, None]
    return np.where(np.eye(classes, dtype=bool), right, (1 - right) / (classes - 1))


def crowd(matrices, items=600, per_item=None, prior=None, seed=0):
    """The votes of `per_item` random sources on each item, or of all, and the true classes."""
    rng = np.random.default_rng(seed)
    sources, classes, _ = np.shape(matrices)
    per_item = per_item or sources
    truth = rng.choice(classes, items, p=prior)
    item = np.repeat(np.arange(items), per_item)
    source = np.sort(rng.random((items, sources)).argsort(axis=1)[:, :per_item]).ravel()
    chances = np.asarray(matrices)[source, truth[item]]
    label = (chances.cumsum(axis=1) > rng.random((len(item), 1))).argmax(axis=1)
    return Votes(item, source, label, np.ones(len(item)), items, sources, classes), truth


def as_table(votes):
    """A row for each answer. Items are i0, i1...; sources w0, w1...; and classes a, b..."""
    return pd.DataFrame(
        {
            "item": [f"i{item}" for item in votes.items],
            "worker": [f"w{source}" for source in votes.sources],
            "label": class_names(votes.labels),
        }
    )


def class_names(codes):
    return np.array(list("abcdefgh"))[codes]


def answering_by_class(seed, items=300):
    """Four sources of 75% accuracy, each of which answers one class far more than the other."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=items)
    coverage = rng.uniform(0.02, 1, (4, 2)) ** 2
    item, source = np.nonzero(rng.random((items, 4)) < coverage.T[truth])
    label = np.where(rng.random(len(item)) < 0.75, truth[item], 1 - truth[item])
    return Votes(item, source, label, np.ones(len(item)), items, 4, 2), truth
