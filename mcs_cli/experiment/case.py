"""One dataset under one set of splits, with the methods that run on it and their keys."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, blaming
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.folds import is_timed
from mcs_cli.evaluation.protocols import FixedTest, Protocol, Shuffled, SplitMasks
from mcs_cli.evaluation.treatment import Treatment, treatment_options
from mcs_cli.experiment import environment
from mcs_cli.experiment.lazy_dataset import LazyDataset
from mcs_cli.experiment.store_keys import Keys
from mcs_cli.io.given_folds import in_several_folds
from mcs_cli.registry.components import Component
from mcs_cli.system.method import Method

MANY_TWINS = 0.25  # above this share, duplicate rows get a caution though chance may explain them
ROWS_DIGITS = 8  # of a digest that need only tell whether two runs made the same split


@dataclass(frozen=True, eq=False)
class Split:
    """One division of a dataset into training rows and test rows."""

    repeat: int
    fold: int
    is_train: Array  # for each row, whether it trains
    is_test: Array  # and whether it tests
    seed: int
    rows_digest: str  # of which rows train and which test
    key: str  # a digest of the code's versions, the data, these rows and the seed

    @property
    def is_first(self) -> bool:
        return self.repeat == 0 and self.fold == 0


@dataclass(frozen=True, eq=False)
class Case:
    """One dataset with its protocol and its methods. The dicts are by the methods' names.

    A sweep over an option that moves the splits gives a dataset a case for each value.
    """

    data: LazyDataset
    protocol: Component[Protocol]  # which makes the splits; each method has its own treatment
    seed: int
    methods: dict[str, Method] = field(default_factory=dict)
    treatments: dict[str, Treatment] = field(default_factory=dict)
    method_keys: dict[str, Keys] = field(default_factory=dict)  # for any split

    @property
    def dataset(self) -> Dataset:
        """The dataset, which is read again if it has been freed."""
        return self.data.get()

    def add(self, name: str, method: Method, treatment: Treatment) -> None:
        self.methods[name] = method
        self.treatments[name] = treatment
        self.method_keys[name] = Keys.of(method, self.dataset, treatment)

    @functools.cached_property
    def sizes(self) -> Array:
        """The counts of training rows and of test rows in the first repeat, as (split, 2)."""
        sizes = []
        for is_train, is_test in self._masks(repeat=0):
            sizes.append((np.count_nonzero(is_train), np.count_nonzero(is_test)))
        if not sizes:
            raise InputError(f"the protocol {self.protocol.name} gave no split")
        return np.array(sizes)

    @property
    def cautions(self) -> list[str]:
        """What the protocol does not guard against in this dataset."""
        dataset = self.dataset
        protocol = self.protocol.built
        if dataset.folds is not None:
            return _cautions_on_given_folds(dataset, dataset.folds)
        if not isinstance(protocol, Shuffled):
            return []
        cautions = []
        if is_timed(dataset.rows):
            cautions.append(
                f"{self.protocol.name} shuffles rows that have a `time`, so it trains on the "
                "future; to test on later rows, use the protocol `forward`"
            )
        many_twins = dataset.has_notable_copies or dataset.repeated_rows > MANY_TWINS * len(dataset)
        if many_twins and protocol.copies == "apart" and dataset.groups is None:
            cautions.append(
                f"{dataset.repeated_rows:,} of {len(dataset):,} rows are duplicates of others, so "
                "test rows have twins in training; if they are copies and not new cases, the "
                "scores are too high, so give the protocol `copies: together`"
            )
        return cautions

    @property
    def split_count(self) -> int:
        """The number of splits in all repeats together."""
        return self.protocol.built.repeats * len(self.sizes)

    @property
    def trial_count(self) -> int:
        """The number of trials, each of which is one pool on one split."""
        return self.split_count * self.count_pools(self.methods)

    def count_pools(self, names: Iterable[str]) -> int:
        """How many different pools the methods of these names have."""
        return len({self.method_keys[name].out_of_fold for name in names})

    def keys(self, split: Split, name: str) -> Keys:
        """The store's keys for one method on one split."""
        return self.method_keys[name].on_split(split.key)

    def splits(self) -> Iterator[Split]:
        """Every split of every repeat, in order."""
        dataset = self.dataset  # held here, so that it is read once for all repeats
        class_order = dataset.class_list.by_appearance.tolist()
        code_and_data = digest(environment.versions(), dataset.digest, class_order)
        for repeat in range(self.protocol.built.repeats):
            fold = 0
            for is_train, is_test in self._masks(repeat):
                seed = derive_seed(self._seed_of(repeat), fold)
                rows = digest(np.packbits([is_train, is_test]).tobytes().hex())
                key = digest(code_and_data, rows, seed)
                yield Split(repeat, fold, is_train, is_test, seed, rows[:ROWS_DIGITS], key)
                fold += 1
            if fold != len(self.sizes):
                raise InputError(f"{self.protocol.name} must give as many splits in every repeat")

    def _seed_of(self, repeat: int) -> int:
        """A repeat's seed. Repeats, treatments and a test file's length do not change it."""
        ignored = ["repeats", *treatment_options(self.protocol)]
        if self.protocol.target is FixedTest:
            ignored.append("rows")
        options = self.protocol.non_default_options(*ignored)
        return derive_seed(self.seed, digest(self.protocol.name, options), repeat)

    def _masks(self, repeat: int) -> Iterator[SplitMasks]:
        """One repeat's splits, each of them checked, since the protocol may be a user's."""
        with blaming(f"the protocol {self.protocol.name}"):
            masks = self.protocol.built.split(self.dataset.rows, self._seed_of(repeat))
            for is_train, is_test in masks:
                if (is_train & is_test).any() or not is_train.any() or not is_test.any():
                    raise InputError("a split needs training rows and other rows to test on")
                yield is_train, is_test


def _cautions_on_given_folds(dataset: Dataset, folds: Array) -> list[str]:
    copies = dataset.rows.copies
    if copies is None or not dataset.has_notable_copies:
        return []
    spread = np.count_nonzero(in_several_folds(copies, folds))
    if not spread:
        return []
    return [
        f"{spread:,} of {len(dataset):,} rows have a duplicate in another of the given folds; if "
        "they are copies and not new cases, the scores are too high"
    ]
