"""Fitting one method of a spec to all of a dataset, with an estimate of how it will do."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mcs_cli.api.estimate import estimate_performance
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, blaming, unknown_name
from mcs_cli.core.threads import Mapper
from mcs_cli.core.words import listing
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.profile import Profile
from mcs_cli.data.source import DataSource
from mcs_cli.data.views import Views
from mcs_cli.evaluation.protocols import Protocol
from mcs_cli.evaluation.treatment import Treatment
from mcs_cli.experiment.plan import adapt_to_dataset, note_unused_views, warn_of_slow_members
from mcs_cli.experiment.spec import Experiment, name_across_levels
from mcs_cli.io.loading import load_with_ids
from mcs_cli.io.training_ids import TrainingIds
from mcs_cli.pools.training import PoolFit
from mcs_cli.pools.validated import ValidatedPoolFit, validation_fold
from mcs_cli.registry.components import component
from mcs_cli.registry.estimator_names import as_plain
from mcs_cli.system.method import Method
from mcs_cli.system.model_file import SavedModel, check_savable
from mcs_cli.system.system import System, fit_combiner
from mcs_cli.system.training_record import Estimate, TrainingRecord
from mcs_cli.system.validation import HeldOut, held_out_decisions, reuses_folds, with_truth
from mcs_cli.system.view_scores import ViewScore, score_views

log = logging.getLogger(__name__)
MOST_TUNED_SHOWN = 10  # every member of a large pool may be tuned differently


@dataclass(frozen=True)
class Fit:
    """A fitted model, and what is known about it."""

    model: SavedModel
    estimate: Estimate | None
    members_trained: int  # the model keeps only those that got some weight
    views: list[ViewScore] = field(default_factory=list)  # out of fold, if members are tied to any
    held_out: list[HeldOut] = field(default_factory=list)  # the folds of the estimate


def choose_method(experiment: Experiment, name: str | None) -> tuple[str, Method]:
    """The name and the method of the spec's method called `name`, or else of its only one."""
    methods: dict[str, Method] = {}  # a condition changes no method, so each is listed once
    for title, variant in experiment.variants.items():
        methods.setdefault(name_across_levels(title, variant), variant.method)
    if name is None:
        names = list(methods)
        if len(names) > 1:
            raise InputError(f"the spec has the methods {listing(names)}; choose one with --method")
        name = names[0]
    if name in methods:
        return name, methods[name]
    if name in experiment.variants:
        return name, experiment.variants[name].method
    raise unknown_name("method", name, methods)


def validation_share(experiment: Experiment) -> float:
    """The share of rows that the spec's protocol holds out for the steps."""
    protocols = experiment.protocols or [component(Protocol, experiment.spec.protocol)]
    return Treatment.of(protocols[0]).validation


def adapt_method(
    method: Method, metric: str | None, decide: JsonDict | None, distil: object
) -> Method:
    """The method with its steps aimed at a metric, further options of `decide`, and a `distil`."""
    combiner = method.combiner.optimised_for(metric, decide)
    stages = {"member": method.members, "pool": method.pool, "distil": distil or method.distil}
    return Method.of(stages | combiner.steps)


def metrics_aimed_at(method: Method, requested: str | None) -> list[str]:
    """The requested metric and the one that the method's thresholds maximise, where they exist."""
    maximised = getattr(method.combiner.decider, "maximise", None)
    return [metric for metric in (requested, maximised) if metric]


def load_dataset(
    experiment: Experiment, path: Path, entry: Mapping[str, object]
) -> tuple[Dataset, TrainingIds]:
    """Load the dataset of this entry, and the ids of its rows.

    If it is one of the spec's own datasets, the spec's settings for it fill in what the entry
    leaves open, so that a `drop` is not forgotten. Another table gets only the spec's views.
    """
    for listed in experiment.spec.dataset:
        if listed.path is None:
            is_listed = listed.name == entry.get("name")
        else:
            is_listed = (experiment.folder / listed.path).resolve() == path.resolve()
        if is_listed:
            settings = _settings_of(listed, experiment.folder) | dict(entry)
            return load_with_ids(DataSource.parse(settings))
    uses_views = any(variant.method.uses_views for variant in experiment.variants.values())
    views = views_by_columns(experiment) if uses_views else None
    return load_with_ids(DataSource.parse({"views": views, **entry}))


def _settings_of(listed: DataSource, spec_folder: Path) -> JsonDict:
    """How a spec reads a dataset, with paths that start at the working folder."""
    settings = listed.model_dump(exclude_defaults=True, exclude={"protocol", "pool", "test"})
    for view, file in listed.view_files(spec_folder).items():
        settings["views"][view] = str(file)
    return settings


def views_by_columns(experiment: Experiment) -> Views | None:
    """The views of the spec's only dataset, if they are given by columns and not by files."""
    if len(experiment.spec.dataset) != 1:
        return None
    (listed,) = experiment.spec.dataset
    if listed.view_files(experiment.folder):
        return None
    return listed.views


def fit(
    name: str,
    method: Method,
    dataset: Dataset,
    seed: int,
    mapper: Mapper,
    metrics: list[str] | None,
    deadline: float = math.inf,
    validation: float = 0.0,
    needs_held_out: bool = False,
) -> Fit:
    """Fit a method to all rows of a dataset, and estimate how it will do on new ones.

    `name` is what errors call the method. `metrics` are estimated beside the usual ones, and with
    None there is no estimate. At the `deadline`, by `time.monotonic`, the members that have
    finished are kept. `validation` is a share of the rows to hold out for steps that learn.
    With `needs_held_out`, the rows are scored out of fold even if there is no estimate.
    """
    check_savable(method)
    if method.pool.grid and deadline < math.inf:
        raise InputError("--time-limit and `tune` would each set the pool's members; remove one")
    dataset = dataset.without_rare_categories()
    method = adapt_to_dataset(method, dataset, train_rows=len(dataset), test_rows=0)
    warn_of_slow_members([method], dataset, len(dataset))
    note_unused_views([method], dataset)
    rows = dataset.rows_for(method.wants_raw)
    pool = PoolFit(method.members, method.pool, rows, seed, mapper, deadline)
    if validation and method.combiner.learns:
        fold = validation_fold(rows, validation, seed)
        pool = ValidatedPoolFit(method.members, method.pool, rows, fold, seed, mapper, deadline)
        log.info(f"The steps learn from {len(fold.test):,} rows that the members do not train on.")
    size = method.size(len(dataset.schema.inputs))

    with blaming(f"{name} on {dataset.name}", "check its options"):
        members = list(range(size))
        if deadline < math.inf:
            members = pool.fit_until_deadline(size, with_folds=method.combiner.learns)
        if len(members) < size:
            log.info(f"Time ran out after {len(members)} of {size} members, and those are kept.")
        system = System.fit(method, pool, members)

        # Steps that learn have had the members fitted to each fold already.
        is_free = reuses_folds(method, pool) and method.combiner.learns
        has_time = is_free or time.monotonic() <= deadline
        held_out = []
        if needs_held_out or (metrics is not None and has_time):
            held_out = held_out_decisions(method, pool, members)
        elif metrics is not None:
            log.info("There was no time left for the estimate.")
        if needs_held_out and not held_out:
            raise InputError(f"{dataset.name} has too few rows to hold any out; remove --oof")

        estimate = None
        if metrics is not None:
            folds = with_truth(held_out, rows.labels)
            estimate = estimate_performance(method, dataset, pool, members, folds, metrics)

        views = []
        if method.uses_views and estimate is not None and not method.pool.grid:
            known = pool.out_of_fold(members)
            fitted = fit_combiner(method, pool, members)
            views = score_views(method.members, known.outputs, known.truth, fitted)

    _log_tuning(system)
    profile = Profile.of(rows.features)
    record = TrainingRecord(
        len(dataset), profile, dataset.group, dataset.declared_positive, estimate
    )
    model = SavedModel(system, dataset.schema, as_plain(method.describe()), record)
    return Fit(model, estimate, len(members), views, held_out)


def _log_tuning(system: System) -> None:
    """Log the options that tuning chose, if anything was tuned."""
    distinct = list(dict.fromkeys(system.tuned))
    if distinct:
        log.info(f"Tuning chose {'; '.join(distinct[:MOST_TUNED_SHOWN])}.")
