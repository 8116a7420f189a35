"""One fit of one member, with the columns, the classes and the preparation that it was given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.threads import Mapper
from mcs_cli.data.features import ClassList, Columns, Features
from mcs_cli.data.texts import Texts
from mcs_cli.evidence.default_frame import WorkingOn, default_frame
from mcs_cli.evidence.mass_function import MassFunction, member_masses
from mcs_cli.evidence.masses import Masses
from mcs_cli.members import preparation
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.preparation import Preparation, Projection
from mcs_cli.members.text import check_text_model
from mcs_cli.registry import catalog
from mcs_cli.registry.components import Component

MemberComponent = Component[Member[Any]]  # a kind of member, with its options


class Model(Preparation):
    """A member's state, and the steps that turn the dataset's columns into the member's."""

    seen: Array  # the classes that its sample had, in the order of its outputs
    state: Any  # None if there were fewer than two


def fit_model(
    choice: MemberComponent,
    sample: Sample,
    columns: Columns | None = None,
    projection: Projection | None = None,
) -> Model:
    """Fit a member to a sample, on some of its columns or a projection of them."""
    model, prepared = _prepared(choice, sample, columns, projection)
    if len(model["seen"]) < 2:
        return model
    with WorkingOn(_member_frame(model["seen"], sample.class_list.names), choice.name):
        model["state"] = choice.built.fit(prepared)
    return model


def fit_models_together(
    choice: MemberComponent, samples: Sequence[Sample], mapper: Mapper
) -> list[Model]:
    """Fit a member that `stops_together` to each fold's sample. Each must have the same classes."""
    prepared = list(mapper(lambda sample: _prepared(choice, sample), samples))
    states = choice.built.fit_together([sample for _, sample in prepared], mapper)
    models = []
    for (model, _), state in zip(prepared, states, strict=True):
        models.append(model | {"state": state})
    return models


def _prepared(
    choice: MemberComponent,
    sample: Sample,
    columns: Columns | None = None,
    projection: Projection | None = None,
) -> tuple[Model, Sample]:
    """A model that lacks only its state, and the sample as the member is to see it."""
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
        return model, sample

    # The member knows only the seen classes, and numbers them from 0.
    new_label = np.zeros(sample.classes, int)
    new_label[seen] = np.arange(len(seen))
    sample = replace(
        sample,
        features=preparation.as_the_pool_chose(model, sample.features),
        labels=new_label[sample.labels],
        class_list=sample.class_list.subset(seen),
    )
    if sample.features.has_text and not member.reads_text:
        sample = preparation.score_text(model, sample)
    if choice.derived and not choice.grid:  # a grid's candidates derive their own
        sample = preparation.derive_columns(model, sample)
    if member.most_levels is not None and sample.features.levels.max() > member.most_levels:
        sample = preparation.summarise_categories(model, sample, member.most_levels)
    return model, sample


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
        output = choice.built.predict_proba(model["state"], preparation.prepare(model, features))
        if isinstance(output, MassFunction):
            output = member_masses(output, frame, len(features))
    values = output.values if isinstance(output, Masses) else output
    if not values.sum() < np.inf:  # NaN fails every comparison
        raise ValueError(f"{choice.name} returned NaN")
    return _over_all_classes(output, seen, classes)


def without_tuning(choice: MemberComponent, model: Model) -> tuple[MemberComponent, Model]:
    """A tuned member's chosen candidate, with a model that answers as the tuned one does."""
    if not choice.grid or model["state"] is None:
        return choice, model
    chosen: Model = model["state"]["model"].copy()
    chosen["columns"] = model["columns"]
    chosen["projection"] = model["projection"]
    chosen["seen"] = model["seen"][chosen["seen"]]
    return choice.candidates[model["state"]["chosen"]], chosen


def check_model(choice: MemberComponent, model: Model, levels: Array) -> None:
    """Raise ValueError if a model from a file would send a kernel out of bounds."""
    if len(model["seen"]) < 2:
        return
    if "text" in model:
        check_text_model(model["text"], len(model["seen"]))
    blank_row = Features(np.zeros((1, len(levels))), levels, texts=Texts([""]))
    member_levels = preparation.prepare(model, blank_row).levels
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
