"""An experiment with its data checked: what will be trained, and on which splits."""

import functools
import logging
from dataclasses import dataclass, field, replace

from mcs_cli.core import limits
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.data.dataset import Dataset
from mcs_cli.evaluation.protocols import FixedTest, GivenFolds, Protocol, Shuffled
from mcs_cli.evaluation.treatment import Treatment
from mcs_cli.experiment.case import Case
from mcs_cli.experiment.dataset_info import Level, describe_dataset
from mcs_cli.experiment.lazy_dataset import LazyDataset
from mcs_cli.experiment.spec import DatasetEntry, Experiment, split_options, under_condition
from mcs_cli.io import loading
from mcs_cli.pools.pool import Pool
from mcs_cli.registry.components import Component
from mcs_cli.results.conditions import settings_in_words
from mcs_cli.results.header import DatasetInfo
from mcs_cli.system.method import Method

log = logging.getLogger(__name__)

# Datasets stay in memory up to this many values in all, and so does the first. Each of the others
# is read again when its turn comes.
KEPT_CELLS = 2_000_000


@dataclass(frozen=True)
class Plan:
    """An experiment, with the cases of those of its datasets that are available."""

    experiment: Experiment
    cases: list[Case] = field(default_factory=list)
    about: list[DatasetInfo] = field(default_factory=list)  # each of the spec's datasets
    # By dataset, the spec's protocol with any options that the data have settled.
    protocols: dict[str, Component[Protocol]] = field(default_factory=dict)

    @classmethod
    def of(cls, experiment: Experiment, skip_unfit: bool = False) -> "Plan":
        """Read the datasets one at a time, and check every method against each.

        All that is wrong with the datasets is refused at once. With `skip_unfit`, a method that
        cannot run on a dataset is skipped and not refused.
        """
        spec = experiment.spec
        if not spec.dataset:
            raise InputError("the spec names no `dataset`; add one, such as `dataset: seeds`")
        plan = cls(experiment)
        errors = []
        for index, entry in enumerate(spec.dataset):
            try:
                plan._add_dataset(index, skip_unfit)
            except loading.NotFetchedError as error:
                plan.about.append(DatasetInfo(name=entry.title, unavailable=str(error)))
            except InputError as error:
                errors.append(str(error))  # its traceback would keep the data in memory
        if errors:
            raise _all_at_once(errors, len(spec.dataset))

        if not plan.cases:
            raise InputError("; ".join(about["unavailable"] for about in plan.about))
        trials = sum(case.trial_count for case in plan.cases)
        limits.require(trials, limits.TRIALS, "trials", "use fewer repeats, datasets or pools")
        return plan

    def _add_dataset(self, index: int, skip_unfit: bool) -> None:
        """Read the spec's dataset at this position, and add its cases and its description."""
        experiment = self.experiment
        entry = experiment.spec.dataset[index]
        dataset = loading.load(entry, experiment.folder)
        named_protocol = _settled_protocol(dataset, entry, experiment.protocols[index], experiment)
        protocol = _own_splits(dataset, named_protocol, experiment.repeats) or named_protocol

        cases, levels = _cases_and_levels(self._held(dataset, entry), protocol, experiment)
        skipped = _add_methods(levels, experiment, experiment.pools[index], skip_unfit)
        self.cases.extend(case for case in cases if case.methods)
        self.about.append(describe_dataset(dataset, protocol, levels, skipped, experiment.spec))
        self.protocols[dataset.name] = named_protocol

    def _held(self, dataset: Dataset, entry: DatasetEntry) -> LazyDataset:
        """The dataset, kept in memory if there is room for it."""
        earlier = {case.data for case in self.cases}
        cells = sum(data.rows * data.width for data in earlier) + dataset.rows.features.values.size
        if not earlier or cells <= KEPT_CELLS:
            return LazyDataset(dataset)
        read_again = functools.partial(loading.load_quietly, entry, self.experiment.folder)
        return LazyDataset(dataset, read_again)


def _all_at_once(errors: list[str], datasets: int) -> InputError:
    if len(errors) == 1:
        return InputError(errors[0])
    lines = [f"{len(errors):,} of the {datasets:,} datasets cannot be used:", *errors]
    return InputError("\n  ".join(lines))


def _settled_protocol(
    dataset: Dataset, entry: DatasetEntry, protocol: Component[Protocol], experiment: Experiment
) -> Component[Protocol]:
    """The spec's protocol. If the spec names none, it keeps the dataset's copies together."""
    if experiment.spec.names_protocol(entry) or dataset.has_own_splits:
        return protocol
    if dataset.has_notable_copies and isinstance(protocol.built, Shuffled):
        return protocol.with_options(copies="together")
    return protocol


def _own_splits(
    dataset: Dataset, protocol: Component[Protocol], repeats: int | None
) -> Component[Protocol] | None:
    """The protocol of a dataset that brings its own splits, with the treatment of the spec's."""
    options: JsonDict = {"repeats": repeats or 1, **Treatment.of(protocol)._asdict()}
    if dataset.test_rows:
        return Component("protocol", "fixed", options | {"rows": dataset.test_rows}, FixedTest)
    if dataset.folds is not None:
        folds = int(dataset.folds.max()) + 1
        return Component("protocol", "given", options | {"folds": folds}, GivenFolds)
    return None


def _cases_and_levels(
    data: LazyDataset, protocol: Component[Protocol], experiment: Experiment
) -> tuple[list[Case], list[Level]]:
    """A level for each of the experiment's conditions, and a case for each way that they split."""
    cases: list[Case] = []
    levels: list[Level] = []
    for variant in experiment.variants.values():
        condition = variant.condition
        if any(level.condition == condition for level in levels):
            continue
        try:
            swept = _swept_protocol(protocol, condition)
            alike = [case for case in cases if split_options(case.protocol) == split_options(swept)]
            case = alike[0] if alike else Case(data, swept, experiment.spec.seed)
            _check_validation(case, Treatment.of(swept))
        except InputError as error:
            where = f" at {settings_in_words(condition)}" if condition else ""
            raise InputError(f"{data.name}{where}: {error}") from None
        if not alike:
            cases.append(case)
        levels.append(Level(condition, swept, case))
    return cases, levels


def _swept_protocol(protocol: Component[Protocol], condition: JsonDict) -> Component[Protocol]:
    moves_splits = condition.keys() - {"repeats", *Treatment._fields}
    if moves_splits and protocol.target in (FixedTest, GivenFolds):
        raise InputError("it brings its own splits, which no sweep can move; remove one")
    return under_condition(protocol, condition)


def _check_validation(case: Case, treatment: Treatment) -> None:
    fewest_train_rows = int(case.sizes[:, 0].min())
    validation_rows = treatment.validation_rows(case.data.rows)
    if validation_rows >= fewest_train_rows:
        raise InputError(
            f"`validation` takes {validation_rows:,} of all {case.data.rows:,} rows, and a split "
            f"has only {fewest_train_rows:,} to train on; set it lower"
        )


def _add_methods(
    levels: list[Level], experiment: Experiment, own_pool: Component[Pool] | None, skip_unfit: bool
) -> dict[str, str]:
    """Give each method to its level's case, and return why any that are skipped cannot run.

    `own_pool`, the dataset's, replaces its namesakes.
    """
    dataset = levels[0].case.dataset
    skipped = {}
    adapted = []
    most_rows = 0
    for name, variant in experiment.variants.items():
        level = next(level for level in levels if level.condition == variant.condition)
        train_rows, test_rows = level.case.sizes.max(axis=0).tolist()
        members_rows = level.treatment.members_rows(len(dataset), train_rows)
        method = variant.method
        if own_pool is not None and own_pool.name == method.pool.name:
            method = replace(method, pool=own_pool)
        try:
            method = adapt_to_dataset(method, dataset, members_rows, test_rows)
        except InputError as error:
            if not skip_unfit:
                raise InputError(f"{name} on {dataset.name}: {error}") from None
            skipped[name] = str(error)
            continue
        level.case.add(name, method, level.treatment)
        adapted.append(method)
        most_rows = max(most_rows, members_rows)

    if not adapted:
        first_reason = next(iter(skipped.values()))
        raise InputError(f"nothing can run on {dataset.name}: {first_reason}")
    warn_of_slow_members(adapted, dataset, most_rows)
    note_unused_views(adapted, dataset)
    return skipped


def adapt_to_dataset(method: Method, dataset: Dataset, train_rows: int, test_rows: int) -> Method:
    """The method as it applies to a dataset, or a refusal if it cannot. Nothing is trained."""
    columns = dataset.schema.inputs
    method = method.for_dataset(dataset.schema, dataset.class_list, train_rows)
    rows_with_outputs = test_rows
    if method.combiner.learns:  # from the training rows' outputs, out of fold
        rows_with_outputs += train_rows
    cells = method.size(len(columns)) * rows_with_outputs * len(dataset.class_list)
    limits.require(
        cells, limits.ARRAY_CELLS, "outputs (members x rows x classes)", "use a smaller pool"
    )
    return method


def note_unused_views(methods: list[Method], dataset: Dataset) -> None:
    if dataset.schema.views and not any(method.uses_views for method in methods):
        log.info(
            f"Every member sees all views of {dataset.name} at once; for a member on each, use "
            "`pool: views`."
        )


def warn_of_slow_members(methods: list[Method], dataset: Dataset, rows: int) -> None:
    """Warn once of each member that will be slow on this many training rows."""
    slow_members = set()
    for method in methods:
        width = method.pool.built.most_columns(len(dataset.schema.inputs))
        for member in method.members:
            if member.built.is_quadratic(rows, len(member.columns or range(width))):
                slow_members.add(member.name)
    for name in sorted(slow_members):
        log.warning(
            f"the time that {name} takes grows with the square of the rows, and {dataset.name} "
            f"trains it on {rows:,}; to go faster, give it fewer with `rows` of a bagging pool, "
            "or with `max_rows` if it has that option"
        )
