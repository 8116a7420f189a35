"""One fit of one member, with the columns, the classes and the preparation that it was given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input
from mcs_cli.data import category_statistics
from mcs_cli.data.category_statistics import Statistics
from mcs_cli.data.encoding import Encoding, encode
from mcs_cli.data.features import ClassList, Columns, Features
from mcs_cli.evidence.default_frame import WorkingOn, default_frame
from mcs_cli.evidence.mass_function import MassFunction, member_masses
from mcs_cli.evidence.masses import Masses
from mcs_cli.members.member import Member, Sample
from mcs_cli.registry import catalog
from mcs_cli.registry.components import Component

MemberComponent = Component[Member[Any]]  # a kind of member, with its options
MOST_MEMO_ENTRIES = 16  # or a pool that draws new weights for each member would fill the memory


class Projection(TypedDict):
    """A linear map of the encoded columns, such as a rotation forest gives each member."""

    encoding: Encoding
    matrix: Array  # (encoded input, new column)


class Model(TypedDict):
    """A member's state, and the steps that turn the dataset's columns into the member's."""

    columns: list[int] | None  # None for all
    projection: Projection | None
    statistics: Statistics | None  # which replace columns of too many categories
    seen: Array  # the classes that its sample had, in the order of its outputs
    state: Any  # None if there were fewer than two


class _SharedStatistics(NamedTuple):
    """An entry in `Features.memo`, whose key has the id of the weights."""

    statistics: Statistics
    features: Features
    weights: Array  # held, so that no other array gets that id


def fit_model(
    choice: MemberComponent,
    sample: Sample,
    columns: Columns | None = None,
    projection: Projection | None = None,
) -> Model:
    """Fit a member to a sample, on some of its columns or a projection of them."""
    member = choice.built
    seen = _seen_classes(choice, sample)
    model = Model(
        columns=None if columns is None else list(columns),
        projection=projection,
        statistics=None,
        seen=seen,
        state=None,
    )
    if len(seen) < 2:
        return model

    frame = _member_frame(seen, sample.class_list.names)
    # The member knows only the seen classes, and numbers them from 0.
    new_label = np.zeros(sample.classes, int)
    new_label[seen] = np.arange(len(seen))
    sample = replace(
        sample,
        features=_member_features(model, sample.features),
        labels=new_label[sample.labels],
        class_list=sample.class_list.subset(seen),
    )
    if member.most_levels is not None and sample.features.levels.max() > member.most_levels:
        shared = _category_statistics(sample, member.most_levels)
        model["statistics"] = shared.statistics
        sample = replace(sample, features=shared.features)
    with WorkingOn(frame, choice.name):
        model["state"] = member.fit(sample)
    return model


def predict_model(
    choice: MemberComponent,
    model: Model,
    features: Features,
    classes: int,
    names: Sequence[str] | None = None,
) -> Array | Masses:
    """A model's supports or masses, over all of the dataset's classes and in their order.

    A model inside another member needs no `names` of the classes, as it has that member's frame.
    Its masses may then be on all of that frame, which can have more than `classes`.
    """
    seen = model["seen"]
    if len(seen) == 0:
        return np.full((len(features), classes), 1 / classes)
    if len(seen) == 1:
        return _over_all_classes(np.ones((len(features), 1)), seen, classes)

    frame = _member_frame(seen, names or default_frame() or ClassList.numbered(classes).names)
    with WorkingOn(frame, choice.name):
        output = choice.built.predict_proba(model["state"], _member_features(model, features))
        if isinstance(output, MassFunction):
            output = member_masses(output, frame, len(features))
    values = output.values if isinstance(output, Masses) else output
    if not values.sum() < np.inf:  # NaN fails every comparison
        raise ValueError(f"{choice.name} returned NaN")
    return _over_all_classes(output, seen, classes)


def check_model(choice: MemberComponent, model: Model, levels: Array) -> None:
    """Raise ValueError if a model from a file would send a kernel out of bounds."""
    if len(model["seen"]) < 2:
        return
    blank_row = Features(np.zeros((1, len(levels))), levels)
    member_levels = _member_features(model, blank_row).levels
    choice.built.check_state(model["state"], member_levels, len(model["seen"]))


def _seen_classes(choice: MemberComponent, sample: Sample) -> Array:
    """The classes that have some weight, in the order in which the member gets them."""
    # Built-in members get them in order of appearance, so that no result depends on their spelling.
    # That holds for one that runs a user's search too, since a search never sees a class.
    if catalog.is_part_of_mcs(choice.target):
        order = sample.class_list.by_appearance
    else:
        order = np.arange(sample.classes)
    class_weights = np.bincount(sample.labels, sample.weights, sample.classes)
    return order[class_weights[order] > 0]


def _seen_first(seen: Array, classes: int) -> Array:
    """All classes as a member numbers them: those that it has seen, and then the others."""
    if len(seen) == classes:
        return seen
    return np.concatenate([seen, np.setdiff1d(np.arange(classes), seen)])


def _member_frame(seen: Array, names: Sequence[str]) -> list[str]:
    """The names of all classes, in the order in which a member numbers them."""
    return [names[position] for position in _seen_first(seen, len(names)).tolist()]


def _over_all_classes(output: Array | Masses, seen: Array, classes: int) -> Array | Masses:
    """An output over the `seen` classes as one over all classes.

    The others get no support, unless the output is masses on the member's whole frame.
    """
    if seen.tolist() == list(range(classes)):
        return output
    if isinstance(output, Masses):
        classes = max(classes, output.classes)
        return output.renumbered(_seen_first(seen, classes)[: output.classes], classes)
    if len(seen) == classes:  # only the order differs
        return output.take(seen.argsort(), axis=1)
    supports = np.zeros((len(output), classes))
    supports[:, seen] = output
    return supports


def _member_features(model: Model, features: Features) -> Features:
    """The dataset's features as the member sees them."""
    if model["columns"] is not None:
        features = features.columns(tuple(model["columns"]))
    projection = model["projection"]
    if projection:
        inputs = encode(projection["encoding"], features) @ projection["matrix"]
        features = Features.of_numbers(as_kernel_input(inputs))
    if model["statistics"]:
        features = category_statistics.transform(model["statistics"], features)
    return features


def _category_statistics(sample: Sample, most_levels: int) -> _SharedStatistics:
    """Statistics for the columns of more categories than `most_levels`, and the new features.

    Members that get the very same array of weights, as on one fold, share the result.
    """
    features = sample.features
    columns = np.flatnonzero(features.levels > most_levels)
    key = ("statistics", id(sample.weights), columns.tobytes(), *sample.class_list.names)
    if key in features.memo:
        return features.memo[key]
    statistics, encoded = category_statistics.cross_fit(features, sample, columns)
    shared = _SharedStatistics(statistics, encoded, sample.weights)
    if len(features.memo) < MOST_MEMO_ENTRIES:
        features.memo[key] = shared
    return shared
