"""Saved models on a later file: their scores and differences, and the columns that have moved."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcs_cli.api.estimate import usual_metrics
from mcs_cli.api.predict import features_for, take_values
from mcs_cli.combine.decide import Costs
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, blaming
from mcs_cli.core.threads import Mapper
from mcs_cli.core.words import counted
from mcs_cli.data.drift import MovedColumn, moved_columns
from mcs_cli.data.features import ClassList, Features
from mcs_cli.data.frame import as_text_column
from mcs_cli.data.source import Format
from mcs_cli.evaluation.gains import Gain, jackknife_blocks, unseen_share
from mcs_cli.evaluation.intervals import Score, paired_gain, score_with_interval
from mcs_cli.evaluation.metric import Answers, Cost, Metric
from mcs_cli.evaluation.paired import holm
from mcs_cli.io.like_training import open_like_training
from mcs_cli.io.true_classes import read_true_classes, refuse_other_target
from mcs_cli.registry import catalog
from mcs_cli.registry.components import component
from mcs_cli.system.importance import Importance, measure_importance
from mcs_cli.system.model_file import SavedModel
from mcs_cli.system.training_record import MetricEstimate

log = logging.getLogger(__name__)

LEADING_METRIC = "log-loss"  # for the verdict and for importance, unless a metric is requested
COMPARED_METRICS = [LEADING_METRIC, "accuracy"]
# What is shown beside the metrics, for a model with costs or one that abstains.
EXPECTED_COST = "expected cost"
ANSWERED = "coverage of answers"
RIGHT_IF_ANSWERED = "accuracy if answered"


@dataclass(frozen=True)
class Request:
    """Which file the models are to be evaluated on, and how."""

    path: Path
    layout: Format = field(default_factory=Format)
    view_files: Mapping[str, Path] = field(default_factory=dict)
    target: str | None = None  # in place of the models' own; empty for no labels
    metrics: Sequence[object] = ()
    importance: bool = False


@dataclass(frozen=True, eq=False)
class ModelEvaluation:
    """One model on the file. Without labels there are no answers and no scores."""

    name: str
    model: SavedModel
    moved: list[MovedColumn] | None  # None if the model keeps no profile
    is_training_table: bool
    answers: Answers | None = None
    metrics: dict[str, Metric] = field(default_factory=dict)  # by name
    scores: dict[str, Score] = field(default_factory=dict)
    importance: Importance | None = None

    @property
    def estimates(self) -> dict[str, MetricEstimate]:
        """What the model was expected to reach on new rows when it was fitted, by metric."""
        if self.model.estimate is None:
            return {}
        performance = self.model.estimate.on_new_rows
        estimates = {metric.name: metric for metric in performance.metrics}
        pooled = {
            EXPECTED_COST: performance.mean_cost,
            ANSWERED: performance.share_answered,
            RIGHT_IF_ANSWERED: performance.accuracy_if_answered,
        }
        for name, value in pooled.items():
            if value is not None:
                estimates[name] = MetricEstimate(name, name != EXPECTED_COST, [value], True)
        return estimates


class Difference(NamedTuple):
    """The gain of the better of two models in a metric. Its p is adjusted for the other pairs."""

    metric: str
    better: str
    worse: str
    gain: Gain


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All that was found on one file."""

    path: Path
    rows: int
    models: list[ModelEvaluation]
    target: str | None = None  # None if no row has a label
    group: str | None = None  # the column whose rows count as one case
    leading_metric: str = LEADING_METRIC
    differences: list[Difference] = field(default_factory=list)

    @property
    def metrics(self) -> dict[str, Metric]:
        """Every metric that some model was scored by."""
        metrics: dict[str, Metric] = {}
        for one in self.models:
            metrics |= one.metrics
        return metrics


class _Rows(NamedTuple):
    """The file as one model reads it."""

    features: Features
    target: str | None
    truth: Array  # -1 for a row without a label
    group: str | None
    groups: Array | None

    @property
    def labelled(self) -> Array:
        return np.flatnonzero(self.truth >= 0)


class _Scoring(NamedTuple):
    """How every model is scored."""

    metrics: dict[str, Metric]
    are_requested: bool
    leading: str
    blocks: Array  # of the labelled rows, for the jackknife
    class_list: ClassList  # the first model's, whose positive class serves for all


def evaluate(models: Mapping[str, SavedModel], request: Request, mapper: Mapper) -> Evaluation:
    """Evaluate models, which are given by their names, on the same rows."""
    requested = _requested_metrics(request.metrics)
    target = _shared_target(models) if request.target is None else request.target
    readings = [_read(model, request, target) for model in models.values()]
    unscored = list(map(_without_scores, models, models.values(), readings))
    first = readings[0]
    if not len(first.labelled):
        if requested or request.importance:
            option = "--metric" if requested else "--importance"
            raise InputError(f"{option} needs true classes, and {request.path} has none; add them")
        return Evaluation(request.path, len(first.truth), unscored)
    unlabelled = len(first.truth) - len(first.labelled)
    if unlabelled:
        log.info(f"Left out {counted(unlabelled, 'row')} without a label.")

    class_list = unscored[0].model.system.class_list
    grouped = next((rows for rows in readings if rows.groups is not None), first)
    cases = _independent_cases(grouped)
    scoring = _Scoring(
        metrics=requested or _named_metrics(usual_metrics(len(class_list))),
        are_requested=bool(requested),
        leading=next(iter(requested), LEADING_METRIC),
        blocks=jackknife_blocks(cases, len(class_list), seed=0),
        class_list=class_list,
    )
    scored = []
    for one, rows in zip(unscored, readings, strict=True):
        with blaming(f"the model {one.name}"):
            scored.append(_with_scores(one, rows, scoring, request.importance, mapper))

    differences = []
    telling_cases = _telling_cases(cases, first.truth[first.labelled])
    for name in requested or COMPARED_METRICS:
        differences += _differences(scored, name, telling_cases)
    return Evaluation(
        path=request.path,
        rows=len(first.labelled),
        models=scored,
        target=first.target,
        group=grouped.group,
        leading_metric=scoring.leading,
        differences=differences,
    )


def _requested_metrics(choices: Sequence[object]) -> dict[str, Metric]:
    metrics = {}
    for choice in choices:
        metric = component(Metric, choice)
        if isinstance(metric.built, Cost):
            raise InputError(f"{metric.name} is measured only in a run; choose another --metric")
        metrics[metric.label()] = metric.built
    return metrics


def _named_metrics(names: Sequence[str]) -> dict[str, Metric]:
    return {name: component(Metric, name).built for name in names}


def _shared_target(models: Mapping[str, SavedModel]) -> str | None:
    """The column that the models predict. Those that were fitted in Python name none."""
    model_of_target = {model.schema.target: name for name, model in models.items()}
    targets = [target for target in model_of_target if target is not None]
    if len(targets) > 1:
        first, second = targets[:2]
        raise InputError(
            f"{model_of_target[first]} predicts {first!r}, and {model_of_target[second]} "
            f"{second!r}; evaluate each by itself, or name one column for both with --target"
        )
    return targets[0] if targets else None


def _read(model: SavedModel, request: Request, target: str | None) -> _Rows:
    """Read the file like the model's training table. An empty `target` asks for no labels."""
    schema = model.schema
    classes = model.system.class_list.names
    view_files = {view: file for view, file in request.view_files.items() if view in schema.views}
    sheet = open_like_training(request.path, request.layout, schema, classes, view_files)
    lookup = sheet.lookup()
    column = lookup.find(target) if target else None
    if request.target:
        column = lookup.require(request.target)
    if column in schema.names:
        raise InputError(f"{column!r} is a column that the model predicts from; name the classes")
    group = None
    if model.training is not None and model.training.group is not None:
        group = lookup.find(model.training.group)

    roles = [name for name in (column, group) if name is not None]
    columns = sheet.columns(schema.spelt + roles)
    frame = sheet.frame({name: columns[name] for name in roles})
    features = features_for(model, take_values(schema, sheet, columns, request.layout))
    if column is not None:
        missing = schema.missing + (request.layout.missing or [])
        truth = read_true_classes(frame, column, classes, missing)
    else:
        truth = np.full(len(features), -1)
    if column is None and request.target is None:
        new_names = [name for name in columns if name not in schema.header]
        refuse_other_target(
            sheet.frame({name: columns[name] for name in new_names}), schema, classes
        )

    groups = None
    if group is not None:
        groups = as_text_column(frame.columns[group]).merged().codes
    return _Rows(features, column, truth, group, groups)


def _without_scores(name: str, model: SavedModel, rows: _Rows) -> ModelEvaluation:
    """What can be said of a model's rows without predicting them."""
    if model.training is None:
        return ModelEvaluation(name, model, moved=None, is_training_table=False)
    moved = moved_columns(model.training.profile, model.schema, rows.features)
    is_training_table = False
    if len(rows.labelled) == model.training.rows:
        is_training_table = model.training.profile.is_of(rows.features.rows(rows.labelled))
    return ModelEvaluation(name, model, moved, is_training_table)


def _with_scores(
    one: ModelEvaluation, rows: _Rows, scoring: _Scoring, with_importance: bool, mapper: Mapper
) -> ModelEvaluation:
    """The evaluation with the model's answers on the labelled rows, and all that they show."""
    system = one.model.system
    features = rows.features.rows(rows.labelled)
    answers = system.predict(features, mapper).to_answers(rows.truth[rows.labelled])
    if system.class_list.names == scoring.class_list.names:
        answers = replace(answers, positive=scoring.class_list.positive)

    metrics = dict(scoring.metrics)
    if not scoring.are_requested and one.model.estimate is not None:
        estimated = [metric.name for metric in one.model.estimate.performance.metrics]
        # One of the user's own is known only if its plug-in is given.
        metrics |= _named_metrics([name for name in estimated if name in catalog.CATALOG["metric"]])
    metrics |= _metrics_of_decision(one.model, answers)
    scores = {}
    for name, metric in metrics.items():
        scores[name] = score_with_interval(metric, answers, scoring.blocks)

    importance = None
    if with_importance:
        metric = metrics[scoring.leading]
        importance = measure_importance(system, one.model.schema, features, answers, metric, mapper)
    return replace(one, answers=answers, metrics=metrics, scores=scores, importance=importance)


def _independent_cases(rows: _Rows) -> Array:
    """A code for each labelled row that its group shares, or else its copies."""
    labelled = rows.labelled
    alone = -1 - np.arange(len(labelled))
    if rows.groups is not None:
        groups = rows.groups[labelled]
        return np.where(groups < 0, alone, groups)
    copies = rows.features.copies
    return alone if copies is None else copies[labelled]


def _telling_cases(cases: Array, truth: Array) -> int:
    """The number of cases, but at most that of a balanced set with as many of the rare classes."""
    is_minority = truth != np.bincount(truth).argmax()
    return min(len(np.unique(cases)), 2 * len(np.unique(cases[is_minority])))


class _MeanCost(Metric):
    better = "lower"

    costs: Costs
    class_list: ClassList

    def score(self, answers: Answers) -> float:
        return self.costs.mean_cost(answers, self.class_list)


class _ShareAnswered(Metric):
    percent = True

    def score(self, answers: Answers) -> float:
        return float(np.mean(answers.predictions >= 0))


class _RightIfAnswered(Metric):
    percent = True

    def score(self, answers: Answers) -> float:
        return float(answers.counts.right.sum() / max(answers.counts.predicted.sum(), 1))


def _metrics_of_decision(model: SavedModel, answers: Answers) -> dict[str, Metric]:
    """The metrics that a model's costs, sets and abstentions call for."""
    metrics: dict[str, Metric] = {}
    decider = model.system.fitted.combiner.decider
    if isinstance(decider, Costs):
        metrics[EXPECTED_COST] = _MeanCost(costs=decider, class_list=model.system.class_list)
    if answers.sets is not None:
        metrics |= _named_metrics(["coverage", "set-size"])
    if (answers.predictions < 0).any():
        metrics[ANSWERED] = _ShareAnswered()
        metrics[RIGHT_IF_ANSWERED] = _RightIfAnswered()
    return metrics


def _differences(
    evaluations: Sequence[ModelEvaluation], metric: str, telling_cases: int
) -> list[Difference]:
    """The difference within each pair of models, with Holm's adjustment over the pairs."""
    direction = evaluations[0].metrics[metric].direction
    unseen = unseen_share(evaluations[0].metrics[metric], telling_cases)
    scored = [one for one in evaluations if not np.isnan(one.scores[metric].value)]
    ranked = sorted(scored, key=lambda one: -direction * one.scores[metric].value)
    pairs = list(itertools.combinations(ranked, 2))
    gains = []
    for better, worse in pairs:
        gains.append(paired_gain(better.scores[metric], worse.scores[metric], direction, unseen))
    adjusted = holm([gain.p for gain in gains])
    differences = []
    for (better, worse), gain, p in zip(pairs, gains, adjusted, strict=True):
        differences.append(Difference(metric, better.name, worse.name, gain._replace(p=p)))
    return differences
