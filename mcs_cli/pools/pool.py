"""The base classes of pools, and the trainer with which a pool fits its members."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, NotRequired, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.threads import Mapper
from mcs_cli.data.features import ClassList, Columns, Features, LabelledRows
from mcs_cli.data.views import presence
from mcs_cli.evidence.masses import Masses, as_masses, as_supports, average
from mcs_cli.members.member import Sample
from mcs_cli.members.model import (
    MemberComponent,
    Model,
    fit_model,
    fit_models_together,
    predict_model,
)
from mcs_cli.members.preparation import Projection
from mcs_cli.registry.components import Component, ComponentBase
from mcs_cli.registry.from_function import FromFunction

Size = Annotated[int, Ge(1), Le(limits.POOL_SIZE), "members; listed kinds take turns"]
CHOOSES_COLUMNS = "the pool and a member's `view` would each choose its columns; remove one"


class FittedMember(TypedDict):
    """A fitted member of a pool."""

    kind: int  # its position in the spec's list of members
    weight: float  # its weight in the rules `mean` and `vote`
    hard: bool  # whether it gives its label alone, as a support of 1
    models: list[Model]  # averaged, if there are several
    view: NotRequired[str]  # if it is tied to one; its models' columns are then that view's


@dataclass(frozen=True, eq=False)
class Trainer:
    """Fits members for a pool. Rows of weight 0 in `sample` are held out, and must not count."""

    kinds: Sequence[MemberComponent]  # the listed classifiers, which members take in turn
    sample: Sample
    rows: LabelledRows  # all training rows, for a choice that must be the same in every fold
    seed: int

    def rng(self, index: int, purpose: str = "rows") -> Rng:
        """A generator for member `index`, the same in every fold and in a pool of any size."""
        return np.random.default_rng(derive_seed(self.seed, index, purpose))

    def fit(
        self,
        index: int,
        drawn: Array | Sample | None = None,
        columns: Columns | None = None,
        projection: Projection | None = None,
    ) -> FittedMember:
        """Fit member `index`.

        `drawn` is a new weight for each row of the sample, or another sample altogether. The member
        sees only `columns`, or its inputs through `projection`, if those are given.
        """
        seed = derive_seed(self.sample.seed, index)
        if drawn is None:
            sample = replace(self.sample, seed=seed)
        elif isinstance(drawn, Sample):
            sample = replace(drawn, seed=seed)
        else:
            weights = drawn * (self.sample.weights > 0)  # no pool can bring a held-out row back
            sample = replace(self.sample, weights=weights, seed=seed)
        kind = index % len(self.kinds)
        choice = self.kinds[kind]
        if choice.view is None:
            model = fit_model(choice, sample, columns, projection)
            return FittedMember(kind=kind, weight=1.0, hard=False, models=[model])

        if columns is not None or projection is not None:
            raise InputError(CHOOSES_COLUMNS)
        assert choice.columns is not None
        is_present = presence(sample.features, choice.columns)
        if not is_present.all():
            sample = replace(sample, weights=sample.weights * is_present)
        model = fit_model(choice, sample, choice.columns)
        return FittedMember(kind=kind, weight=1.0, hard=False, models=[model], view=choice.view)

    def predict_proba(self, member: FittedMember) -> Array:
        """The member's supports (row, class) on the sample's rows; equal where it is absent."""
        output = predict_member(self.kinds, member, self.sample.features, self.sample.class_list)
        supports = as_supports(output)
        if "view" in member:
            return np.nan_to_num(supports, nan=1 / self.sample.classes)
        return supports


def fit_together(trainers: Sequence[Trainer], index: int, mapper: Mapper) -> list[FittedMember]:
    """Fit member `index`, which `stops_together`, with the trainer of every fold."""
    samples = []
    for trainer in trainers:
        samples.append(replace(trainer.sample, seed=derive_seed(trainer.sample.seed, index)))
    kind = index % len(trainers[0].kinds)
    models = fit_models_together(trainers[0].kinds[kind], samples, mapper)
    return [FittedMember(kind=kind, weight=1.0, hard=False, models=[model]) for model in models]


class Pool(ComponentBase, ABC):
    """Trains members one after another. Each may depend on earlier ones, and have a `weight`.

    >>> class Mistakes(Pool):
    ...     size: int = 10
    ...     def fit(self, trainer):
    ...         weights = trainer.sample.weights
    ...         for index in range(self.size):
    ...             member = trainer.fit(index, weights)
    ...             yield member
    ...             wrong = trainer.predict_proba(member).argmax(axis=1) != trainer.sample.labels
    ...             weights = weights * (1 + wrong)
    """

    kind = "pool"
    shares_prefix: ClassVar[bool] = False  # whether a small pool is the start of a large one
    chooses_columns: ClassVar[bool] = False  # whether it gives its members some, or new ones
    searches: ClassVar[bool] = False  # whether choosing its columns takes training
    averages_folds: ClassVar[bool] = False  # whether a member is the mean of its out-of-fold fits

    @abstractmethod
    def fit(self, trainer: Trainer) -> Iterable[FittedMember]:
        """Yield the members in order, each trained by `trainer.fit(index, row_weights)`.

        If you yield fewer than the pool's `size`, copies of weight 0 fill the rest.
        """

    def member_count(self, kinds: int, width: int) -> int:
        """The number of members, for `kinds` listed classifiers and a table of `width` columns."""
        return int(getattr(self, "size", kinds))

    def most_columns(self, width: int) -> int:
        """The most columns that a member may get, of a table of `width` columns."""
        return width


class IndependentPool(Pool):
    """A pool whose members need nothing of each other, so that they can be fitted in any order."""

    shares_prefix = True

    @abstractmethod
    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        """Fit member `index` alone."""

    def fit(self, trainer: Trainer) -> Iterable[FittedMember]:
        count = self.member_count(len(trainer.kinds), trainer.sample.features.width)
        return (self.fit_member(trainer, index) for index in range(count))


def without_size(pool: Component[Pool]) -> Component[Pool]:
    """The pool without its `size`, if a small one is the start of a large one."""
    built = pool.built
    if pool.grid or not built.shares_prefix:
        return pool
    if isinstance(built, FromFunction) and "size" in built.function_options:
        return pool  # the function reads the size, so any member may depend on it
    options = {key: value for key, value in pool.options.items() if key != "size"}
    return replace(pool, options=options)


def predict_member(
    kinds: Sequence[MemberComponent],
    member: FittedMember,
    features: Features,
    class_list: ClassList,
) -> Array | Masses:
    """A fitted member's supports (row, class), or its masses. NaN is where its view is absent."""
    if "view" not in member:
        return _predict(kinds, member, features, class_list)
    columns = member["models"][0]["columns"]
    assert columns is not None
    is_present = presence(features, tuple(columns))
    if is_present.all():
        return _predict(kinds, member, features, class_list)

    rows = np.flatnonzero(is_present)
    if not len(rows):
        return np.full((len(features), len(class_list)), np.nan)
    output = _predict(kinds, member, features.rows(rows), class_list)
    values = output.values if isinstance(output, Masses) else output
    on_all_rows = np.full((len(features), values.shape[1]), np.nan)
    on_all_rows[rows] = values
    if isinstance(output, Masses):
        return replace(output, values=on_all_rows)
    return on_all_rows


def _predict(
    kinds: Sequence[MemberComponent],
    member: FittedMember,
    features: Features,
    class_list: ClassList,
) -> Array | Masses:
    kind = kinds[member["kind"]]
    classes = len(class_list)
    outputs = []
    for model in member["models"]:
        outputs.append(predict_model(kind, model, features, classes, class_list.names))
    output = _mean_output(outputs)
    if member["hard"]:
        labels = class_list.argmax(as_supports(output))
        return one_hot(labels, classes)
    return output


def _mean_output(outputs: Sequence[Array | Masses]) -> Array | Masses:
    """The mean of several models' outputs, as masses if any of them gives masses."""
    count = len(outputs)
    if count == 1:
        return outputs[0]
    if any(isinstance(output, Masses) for output in outputs):
        sources = [as_masses(output) for output in outputs]
        return average(sources, np.full((count, 1), 1 / count))
    supports = [as_supports(output) for output in outputs]
    return sum(supports[1:], start=supports[0]) / count
