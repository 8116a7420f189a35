"""An experiment with its data loaded: what will be trained, on which splits, under which keys."""

import functools
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, blaming
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.folds import is_timed
from mcs_cli.evaluation.protocols import FixedTest, Protocol, Shuffled, SplitMasks
from mcs_cli.experiment import environment, store_keys
from mcs_cli.experiment.spec import DatasetEntry, Experiment
from mcs_cli.experiment.store_keys import Keys
from mcs_cli.io import loading
from mcs_cli.pools.pool import Pool
from mcs_cli.registry.components import Component
from mcs_cli.system.method import Method

log = logging.getLogger(__name__)

MANY_TWINS = 0.25  # above this share, duplicate rows get a caution though chance may explain them


@dataclass(frozen=True, eq=False)
class Split:
    """One division of a dataset into training rows and test rows."""

    repeat: int
    fold: int
    is_train: Array  # for each row, whether it trains
    is_test: Array  # and whether it tests
    seed: int
    key: str  # a digest of the code's versions, the data, these rows and the seed

    @property
    def is_first(self) -> bool:
        return self.repeat == 0 and self.fold == 0


@dataclass(frozen=True, eq=False)
class Case:
    """One dataset with its protocol and its methods. The dicts are by the methods' names."""

    dataset: Dataset
    protocol: Component[Protocol]
    seed: int
    methods: dict[str, Method] = field(default_factory=dict)
    label_noise: dict[str, float] = field(default_factory=dict)  # a share of the training labels
    skipped: dict[str, str] = field(default_factory=dict)  # why a method cannot run here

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
        return len({self.pool_keys[name] for name in names})

    @functools.cached_property
    def method_keys(self) -> dict[str, str]:
        """The key of each whole method, before it is narrowed to a split."""
        keys = {}
        for name, method in self.methods.items():
            keys[name] = store_keys.method_key(method, self.dataset, self.label_noise[name])
        return keys

    @functools.cached_property
    def pool_keys(self) -> dict[str, str]:
        """The key of each method's pool. Methods with the same key share their members."""
        keys = {}
        for name, method in self.methods.items():
            keys[name] = store_keys.pool_key(method, self.dataset, self.label_noise[name])
        return keys

    def keys(self, split: Split, name: str) -> Keys:
        """The store's keys for one method on one split."""
        method = store_keys.on_split(self.method_keys[name], split.key)
        pool = store_keys.on_split(self.pool_keys[name], split.key)
        return Keys(method, test=f"{pool}-test", out_of_fold=f"{pool}-folds")

    def splits(self) -> Iterator[Split]:
        """Every split of every repeat, in order."""
        class_order = self.dataset.class_list.by_appearance.tolist()
        code_and_data = digest(environment.versions(), self.dataset.digest, class_order)
        for repeat in range(self.protocol.built.repeats):
            fold = 0
            for is_train, is_test in self._masks(repeat):
                seed = derive_seed(self._seed_of(repeat), fold)
                rows = np.packbits([is_train, is_test]).tobytes().hex()
                key = digest(code_and_data, rows, seed)
                yield Split(repeat, fold, is_train, is_test, seed, key)
                fold += 1
            if fold != len(self.sizes):
                raise InputError(f"{self.protocol.name} must give as many splits in every repeat")

    def _seed_of(self, repeat: int) -> int:
        """A repeat's seed. More repeats, noisier labels or a longer test file do not change it."""
        ignored = ["repeats", "label_noise"]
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


@dataclass(frozen=True)
class Plan:
    """An experiment, with a case for each of its datasets that is available."""

    experiment: Experiment
    cases: list[Case]
    unavailable: dict[str, str]  # datasets that have not been fetched, and how to get them

    @classmethod
    def of(cls, experiment: Experiment, skip_unfit: bool = False) -> "Plan":
        """Load the datasets, and check every method against each.

        With `skip_unfit`, a method that cannot run on a dataset is skipped and not refused.
        """
        spec = experiment.spec
        if not spec.dataset:
            raise InputError("the spec names no `dataset`; add one, such as `dataset: seeds`")
        cases = []
        unavailable = {}
        entries = zip(spec.dataset, experiment.protocols, experiment.pools, strict=True)
        for entry, protocol, pool in entries:
            try:
                dataset = loading.load(entry, experiment.folder)
            except loading.NotFetchedError as error:
                unavailable[entry.title] = str(error)
                continue
            case = Case(dataset, _protocol_for(dataset, entry, protocol, experiment), spec.seed)
            _add_methods(case, experiment, pool, skip_unfit)
            cases.append(case)

        if not cases:
            raise InputError("; ".join(unavailable.values()))
        trials = sum(case.trial_count for case in cases)
        limits.require(trials, limits.TRIALS, "trials", "use fewer repeats, datasets or pools")
        return cls(experiment, cases, unavailable)


def _protocol_for(
    dataset: Dataset, entry: DatasetEntry, protocol: Component[Protocol], experiment: Experiment
) -> Component[Protocol]:
    """The spec's protocol, unless the dataset has a test file or copies that call for another."""
    if dataset.test_rows:
        options = {
            "repeats": experiment.repeats or 1,
            "label_noise": protocol.built.label_noise,
            "rows": dataset.test_rows,
        }
        return Component("protocol", "fixed", options, FixedTest)
    if experiment.spec.names_protocol(entry):
        return protocol
    if dataset.has_notable_copies and isinstance(protocol.built, Shuffled):
        return protocol.with_options(copies="together")
    return protocol


def _add_methods(
    case: Case, experiment: Experiment, own_pool: Component[Pool] | None, skip_unfit: bool
) -> None:
    """Give a case the experiment's methods. `own_pool`, the dataset's, replaces its namesakes."""
    dataset = case.dataset
    try:
        train_rows, test_rows = case.sizes.max(axis=0).tolist()
    except InputError as error:
        raise InputError(f"{dataset.name}: {error}") from None

    for name, variant in experiment.variants.items():
        method = variant.method
        if own_pool is not None and own_pool.name == method.pool.name:
            method = replace(method, pool=own_pool)
        try:
            case.methods[name] = adapt_to_dataset(method, dataset, train_rows, test_rows)
        except InputError as error:
            if not skip_unfit:
                raise InputError(f"{name} on {dataset.name}: {error}") from None
            case.skipped[name] = str(error)
            continue
        noise = variant.label_noise  # which a sweep may set
        if noise is None:
            noise = case.protocol.built.label_noise
        case.label_noise[name] = float(noise)

    if not case.methods:
        first_reason = next(iter(case.skipped.values()))
        raise InputError(f"nothing can run on {dataset.name}: {first_reason}")
    warn_of_slow_members(list(case.methods.values()), dataset, train_rows)


def adapt_to_dataset(method: Method, dataset: Dataset, train_rows: int, test_rows: int) -> Method:
    """The method as it applies to a dataset, or a refusal if it cannot. Nothing is trained."""
    columns = dataset.schema.inputs
    method = method.for_dataset(columns, dataset.class_list, train_rows)
    rows_with_outputs = test_rows
    if method.combiner.learns:  # from the training rows' outputs, out of fold
        rows_with_outputs += train_rows
    cells = method.size(len(columns)) * rows_with_outputs * len(dataset.class_list)
    limits.require(
        cells, limits.ARRAY_CELLS, "outputs (members x rows x classes)", "use a smaller pool"
    )
    return method


def warn_of_slow_members(methods: list[Method], dataset: Dataset, rows: int) -> None:
    """Warn once of each member that will be slow on this many training rows."""
    slow_members = set()
    for method in methods:
        width = method.pool.built.most_columns(len(dataset.schema.inputs))
        for member in method.members:
            if member.built.is_quadratic(rows, width):
                slow_members.add(member.name)
    for name in sorted(slow_members):
        log.warning(
            f"the time that {name} takes grows with the square of the rows, and {dataset.name} "
            f"trains it on {rows:,}; to go faster, give it fewer with `rows` of a bagging pool, "
            "or with `max_rows` if it has that option"
        )
