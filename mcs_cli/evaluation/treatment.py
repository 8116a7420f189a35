"""What the options that all protocols share do to a split's rows. They never move a split."""

import inspect
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.features import LabelledRows
from mcs_cli.data.folds import Fold, hold_out_for_validation, subsample
from mcs_cli.evaluation.protocols import Protocol
from mcs_cli.registry.components import Component


class Treatment(NamedTuple):
    """The values of those options. `Protocol` explains each."""

    label_noise: float = 0.0
    validation: float = 0.0
    train: float = 1.0
    test_noise: float = 0.0
    test_dropout: float = 0.0
    test_conflict: float = 0.0

    @classmethod
    def of(cls, protocol: Component[Protocol]) -> "Treatment":
        return cls(**{name: protocol.options[name] for name in treatment_options(protocol)})

    @property
    def of_training(self) -> "Treatment":
        """The part of the treatment that training depends on."""
        return Treatment(self.label_noise, self.validation, self.train)

    @property
    def spoils_test_rows(self) -> bool:
        return self != self.of_training

    def validation_rows(self, all_rows: int) -> int:
        """How many rows are held out for the steps."""
        if not self.validation:
            return 0
        return max(1, round(self.validation * all_rows))

    def members_rows(self, all_rows: int, train_rows: int) -> int:
        """About how many of a split's training rows the members get."""
        return round(self.train * (train_rows - self.validation_rows(all_rows)))

    def in_words(self) -> list[str]:
        """A phrase for each option that is in force, to follow the word "with"."""
        phrases = []
        for name, value in self._asdict().items():
            if value != self._field_defaults[name]:
                phrases.append(f"{100 * value:g}% of {_WORDING[name]}")
        return phrases


_WORDING = {
    "label_noise": "training labels changed",
    "validation": "all rows held out for the steps",
    "train": "the training rows used",
    "test_noise": "the test rows' views made noisy",
    "test_dropout": "the test rows' views removed",
    "test_conflict": "the test rows given a view from another class",
}


def treatment_options(protocol: Component[Protocol]) -> list[str]:
    """The protocol's options that make its treatment.

    A plug-in that declares one of these names itself, such as `train`, means something else by it.
    """
    declared: set[str] = set()
    if isinstance(protocol.target, type):
        for base in protocol.target.__mro__:
            if base is not Protocol:
                declared.update(inspect.get_annotations(base))
    else:
        declared.update(inspect.signature(protocol.target).parameters)
    declared.discard("label_noise")  # which a plug-in declares only to read it
    return [name for name in Treatment._fields if name not in declared]


class TrainingRows(NamedTuple):
    """The rows that a trial learns from."""

    positions: Array  # in the dataset, rising
    validation: Fold | None  # among those rows: the members' and the steps'


def choose_training_rows(
    rows: LabelledRows, train: Array, treatment: Treatment, seed: int
) -> TrainingRows:
    """Divide a split's training rows between members and steps, and thin the members' share."""
    for_members = train
    for_steps = train[:0]
    if treatment.validation:
        count = treatment.validation_rows(len(rows.labels))
        fold = hold_out_for_validation(rows.rows(train), count, derive_seed(seed, "validation"))
        for_members = train[fold.train]
        for_steps = train[fold.test]
    if treatment.train < 1 and len(for_members):
        kept = subsample(rows.rows(for_members), treatment.train, derive_seed(seed, "train"))
        for_members = for_members[kept]

    if not treatment.validation:
        return TrainingRows(for_members, None)
    positions = np.union1d(for_members, for_steps)
    places = Fold(positions.searchsorted(for_members), positions.searchsorted(for_steps))
    return TrainingRows(positions, places)


def with_noise(rows: LabelledRows, share: float, seed: int) -> LabelledRows:
    """The rows with a share of their labels changed, each to a random other class.

    With the same seed, a greater share makes the same changes and more.
    """
    rng = np.random.default_rng(seed)
    count = len(rows.labels)
    is_changed = rng.permutation(count) < round(share * count)
    shifts = rng.integers(1, rows.classes, count)

    # Labels move along the classes in order of appearance, so that spelling has no effect.
    positions = rows.class_list.appearance_ranks[rows.labels]
    other_labels = rows.class_list.by_appearance[(positions + shifts) % rows.classes]
    return replace(rows, labels=np.where(is_changed, other_labels, rows.labels))
