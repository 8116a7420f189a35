"""Small samples written out in a test, for calling a member directly."""

import numpy as np

from mcs_cli.data.features import ClassList, Features
from mcs_cli.members.member import Sample


def features_of(values, levels=None, raw=None):
    """Features from a list of rows, or from a flat list for one column."""
    values = np.array(values, float).reshape(len(values), -1)
    if levels is None:
        levels = [0] * values.shape[1]
    return Features(values, np.array(levels, np.int64), raw)


def sample_of(values, labels, weights=None, levels=None, raw=None, names=None, seed=0, **fields):
    """A sample. Unless they are given, the rows weigh 1 and the classes are named 0, 1, ..."""
    labels = np.array(labels, np.int64)
    weights = np.ones(len(labels)) if weights is None else np.array(weights, float)
    if names is None:
        class_list = ClassList.numbered(labels.max() + 1)
    else:
        class_list = ClassList(names, np.arange(len(names)))
    return Sample(features_of(values, levels, raw), labels, weights, class_list, seed, **fields)


def output_of(member, sample, new_values):
    """What a member answers for new rows, once it is fitted to the sample."""
    new_features = features_of(new_values, sample.features.levels)
    return member.predict_proba(member.fit(sample), new_features)


def spy_on(monkeypatch, owner, name):
    """Record the positional arguments of each call of a function, which works as before."""
    function = getattr(owner, name)
    calls = []

    def recording(*arguments, **options):
        calls.append(arguments)
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, recording)
    return calls
