"""What a pool is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng, one_hot
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.features import ClassList, Columns, Features, Labelled
from mcs_cli.evidence.masses import Masses, as_supports, average
from mcs_cli.members.member import Sample
from mcs_cli.members.model import Choice, Model, Projection, fit_model, predict_model
from mcs_cli.registry.components import Kind

Size = Annotated[int, Ge(1), Le(limits.POOL_SIZE), "members; listed kinds take turns"]


class Fitted(TypedDict):
    """A member of a pool."""

    kind: int  # its place in the spec's list of members
    weight: float  # its say in `mean` and `vote`
    hard: bool  # whether it gives its label alone
    models: list[Model]  # averaged, if there are several


@dataclass(frozen=True, eq=False)
class Trainer:
    """Fits members for a pool. Rows of weight 0 in `sample` are held out, and must not count."""

    kinds: Sequence[Choice]
    sample: Sample
    rows: Labelled  # all training rows, for a choice that must be the same in every fold
    seed: int

    def rng(self, index: int, purpose: str = "rows") -> Rng:
        """Member `index` gets the same numbers in every fold, and in a pool of any size."""
        return np.random.default_rng(derive_seed(self.seed, index, purpose))

    def fit(
        self,
        index: int,
        drawn: Array | Sample | None = None,
        columns: Columns | None = None,
        projection: Projection | None = None,
    ) -> Fitted:
        """Member `index`, on these row weights or on another sample."""
        sample, seed = self.sample, derive_seed(self.sample.seed, index)
        if isinstance(drawn, Sample):
            sample = replace(drawn, seed=seed)
        else:
            weights = sample.weights if drawn is None else drawn * (sample.weights > 0)
            sample = replace(sample, weights=weights, seed=seed)
        kind = index % len(self.kinds)
        model = fit_model(self.kinds[kind], sample, columns, projection)
        return Fitted(kind=kind, weight=1.0, hard=False, models=[model])

    def predict_proba(self, member: Fitted) -> Array:
        """Its supports on the sample's rows."""
        sample = self.sample
        return as_supports(predict_member(self.kinds, member, sample.features, sample.class_list))


class Pool(Kind, ABC):
    """Makes members one after another. Each may depend on those before it, and have a `weight`.

    >>> class Mistakes(Pool):
    ...     size: int = 10
    ...     def fit(self, trainer):
    ...         weights = trainer.sample.weights
    ...         for index in range(self.size):
    ...             yield (member := trainer.fit(index, weights))
    ...             wrong = trainer.predict_proba(member).argmax(axis=1) != trainer.sample.labels
    ...             weights = weights * (1 + wrong)
    """

    kind = "pool"
    shares_prefix: ClassVar[bool] = False  # whether a small pool is the start of a large one
    searches: ClassVar[bool] = False  # whether choosing its columns takes training
    averages_folds: ClassVar[bool] = False  # whether a member is the mean of its out-of-fold fits

    @abstractmethod
    def fit(self, trainer: Trainer) -> Iterable[Fitted]:
        """If it stops early, copies of its members fill the pool, with no say."""

    def count(self, kinds: int, width: int) -> int:
        """How many members it has, with `kinds` listed."""
        return int(getattr(self, "size", kinds))

    def widest(self, width: int) -> int:
        """No member has more columns than this."""
        return width


class IndependentPool(Pool):
    """Members that need nothing of each other, so that they can be fitted in any order."""

    shares_prefix = True

    @abstractmethod
    def fit_member(self, trainer: Trainer, index: int) -> Fitted: ...

    def fit(self, trainer: Trainer) -> Iterable[Fitted]:
        count = self.count(len(trainer.kinds), trainer.sample.features.width)
        return (self.fit_member(trainer, index) for index in range(count))


def predict_member(
    kinds: Sequence[Choice], member: Fitted, features: Features, class_list: ClassList
) -> Array | Masses:
    choice, classes = kinds[member["kind"]], len(class_list)
    outputs = [predict_model(choice, model, features, classes) for model in member["models"]]
    output = outputs[0]
    if len(outputs) > 1 and any(isinstance(one, Masses) for one in outputs):
        sources = [one if isinstance(one, Masses) else Masses.of_supports(one) for one in outputs]
        output = average(sources, np.full((len(sources), 1), 1 / len(sources)))
    elif len(outputs) > 1:
        output = sum(map(as_supports, outputs[1:]), as_supports(output)) / len(outputs)
    return one_hot(class_list.top(as_supports(output)), classes) if member["hard"] else output
