"""An experiment with its data loaded: what will be trained, on which splits, under which keys."""

import functools
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.data.dataset import Dataset
from mcs_cli.evaluation.protocols import FixedTest
from mcs_cli.experiment import environment
from mcs_cli.experiment.spec import Experiment
from mcs_cli.io import loading
from mcs_cli.registry.components import Component
from mcs_cli.system.method import Method

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    fold: int
    tested: Array  # per row
    seed: int
    key: str  # of the code, the data, the protocol and the seed


class Keys(NamedTuple):
    """Where the store keeps a method's outputs on one split, and those of its pool."""

    method: str
    test: str
    out_of_fold: str


@dataclass(frozen=True, eq=False)
class Case:
    """One dataset with its protocol and its methods."""

    dataset: Dataset
    protocol: Component
    seed: int
    methods: dict[str, Method]
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def split_count(self) -> int:
        return self.protocol.built.repeats * self.protocol.built.per_repeat

    @functools.cached_property
    def method_keys(self) -> dict[str, str]:
        return {name: digest(m.describe(Component.identity)) for name, m in self.methods.items()}

    @functools.cached_property
    def pool_keys(self) -> dict[str, str]:
        """Methods with the same key share their members."""
        return {
            name: digest([member.identity() for member in method.members], method.draws())
            for name, method in self.methods.items()
        }

    def keys(self, split: Split, name: str) -> Keys:
        pool = digest(split.key, self.pool_keys[name])
        return Keys(digest(split.key, self.method_keys[name]), f"{pool}-test", f"{pool}-folds")

    @property
    def trial_count(self) -> int:
        return self.split_count * len(set(self.pool_keys.values()))

    def splits(self) -> Iterator[Split]:
        design = digest({k: v for k, v in self.protocol.describe().items() if k != "repeats"})
        origin = digest(environment.versions(), self.dataset.digest, design, self.seed)
        for repeat in range(self.protocol.built.repeats):
            seed = derive_seed(self.seed, design, repeat)
            for fold, tested in enumerate(self.protocol.built.tests(self.dataset.rows, seed)):
                yield Split(
                    repeat, fold, tested, derive_seed(seed, fold), f"{origin} {repeat} {fold}"
                )


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    cases: list[Case]
    unavailable: dict[str, str]  # datasets that have not been fetched, and how to get them

    @classmethod
    def of(cls, experiment: Experiment, skip_unfit: bool = False) -> "Plan":
        """With `skip_unfit`, a method that cannot run on a dataset is skipped and not refused."""
        spec, cases, unavailable = experiment.spec, [], {}
        if not spec.dataset:
            raise InputError("the spec names no `dataset`; add one, such as `dataset: seeds`")
        for entry, protocol, pool in zip(
            spec.dataset, experiment.protocols, experiment.pools, strict=True
        ):
            try:
                dataset = loading.load(entry, experiment.folder)
            except loading.NotFetchedError as error:
                unavailable[entry.title] = str(error)
                continue
            if dataset.test_rows:
                # Its size is no option, since options go into seeds.
                fixed = functools.partial(FixedTest, rows=dataset.test_rows)
                options = {"repeats": experiment.repeats or 1}
                protocol = Component("protocol", "fixed", options, fixed)
            cases.append(_case(experiment, dataset, protocol, pool, skip_unfit))
        if not cases:
            raise InputError("; ".join(unavailable.values()))
        trials = sum(case.trial_count for case in cases)
        limits.require(trials, limits.TRIALS, "trials", "use fewer repeats, datasets or pools")
        return cls(experiment, cases, unavailable)


def _case(
    experiment: Experiment,
    dataset: Dataset,
    protocol: Component,
    pool: Component | None,
    skip_unfit: bool,
) -> Case:
    case = Case(dataset, protocol, experiment.spec.seed, {})
    try:
        tested = int(next(case.splits()).tested.sum())
    except InputError as error:
        raise InputError(f"{dataset.name}: {error}") from None
    for name, column in experiment.columns.items():
        method = column.method
        if pool and pool.name == method.pool.name:
            method = replace(method, pool=pool)
        held_rows = len(dataset) if method.stages.learns else tested
        try:
            case.methods[name] = fitted_to(method, dataset, held_rows)
        except InputError as error:
            if not skip_unfit:
                raise InputError(f"{name} on {dataset.name}: {error}") from None
            case.skipped[name] = str(error)
    if not case.methods:
        raise InputError(f"nothing can run on {dataset.name}: {next(iter(case.skipped.values()))}")
    warn_of_quadratic([*case.methods.values()], dataset, len(dataset) - tested)
    return case


def fitted_to(method: Method, dataset: Dataset, held_rows: int) -> Method:
    """Check a method against a dataset, with the outputs of `held_rows` rows in memory."""
    method = method.on(dataset.schema.names, len(dataset.classes))
    cells = method.size(dataset.rows.table.width) * held_rows * len(dataset.classes)
    limits.require(
        cells, limits.ARRAY_CELLS, "outputs (members x rows x classes)", "use a smaller pool"
    )
    return method


def warn_of_quadratic(methods: list[Method], dataset: Dataset, rows: int) -> None:
    slow = {
        member.name
        for method in methods
        for member in method.members
        if member.built.is_quadratic(rows, method.pool.built.widest(dataset.rows.table.width))
    }
    for name in sorted(slow):
        log.warning(
            f"the time that {name} takes grows with the square of the rows, and {dataset.name} "
            f"trains it on {rows:,}; to go faster, give it fewer with `rows` of a bagging pool, "
            "or with `max_rows` if it has that option"
        )
