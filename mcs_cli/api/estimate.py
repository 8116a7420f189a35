"""A cross-validated estimate of how a method will do on new rows, and what may flatter it."""

from dataclasses import replace

import numpy as np

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import listing
from mcs_cli.data.copies import has_notable_repeats
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import LabelledRows
from mcs_cli.data.folds import is_timed
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.evaluation.pooled_folds import lacks_a_class, score_folds
from mcs_cli.pools.training import PoolFit
from mcs_cli.registry.components import component
from mcs_cli.system.method import Method
from mcs_cli.system.training_record import Estimate, MetricEstimate, Performance
from mcs_cli.system.validation import held_out_answers

USUAL_METRICS = ["accuracy", "balanced-accuracy", "log-loss"]

# A date carries weight if a small forest does clearly worse with that column shuffled.
PROBE = {"member": {"name": "forest", "trees": 20, "min_leaf": 5, "features": 0.7}}
PROBED_ROWS = 2000
PROBED_DATES = 5
LEAST_WORSENING = 0.05  # of the Brier score
LEAST_STANDARD_ERRORS = 3  # so that chance does not explain the worsening


def estimate_performance(
    method: Method,
    dataset: Dataset,
    pool: PoolFit,
    members: list[int],
    folds: list[Answers],
    metrics: list[str],
) -> Estimate | None:
    """The estimate from a method's held-out answers, by the usual metrics and `metrics`.

    `members` are those of the pool that gave the answers. Returns None if there are no folds.
    """
    if not folds:
        return None
    with_twins_together = None
    if _twins_may_flatter(dataset):
        regrouped_pool = pool.for_rows(replace(pool.rows, groups=dataset.twins))
        regrouped_folds = held_out_answers(method, regrouped_pool, members)
        if regrouped_folds:
            with_twins_together = _performance(method, dataset, regrouped_folds, metrics)
    return Estimate(
        dataset=dataset.name,
        target=dataset.target,
        folds=len(folds),
        is_timed=is_timed(pool.rows),
        performance=_performance(method, dataset, folds, metrics),
        with_twins_together=with_twins_together,
        cautions=dataset.cautions + _date_cautions(dataset),
        majority_share=float(np.bincount(dataset.labels).max() / len(dataset)),
        group=dataset.group,
        has_copies=dataset.rows.copies is not None,
        repeated_rows=0 if with_twins_together is None else dataset.repeated_rows,
    )


def usual_metrics(classes: int) -> list[str]:
    """The metrics that are shown for a model of so many classes, though none is asked for."""
    if classes == 2:
        return [*USUAL_METRICS, "roc-auc"]
    return list(USUAL_METRICS)


def _twins_may_flatter(dataset: Dataset) -> bool:
    """Whether many rows have twins, and nothing else says which rows belong together."""
    rows = dataset.rows
    if rows.groups is not None or rows.copies is not None or is_timed(rows):
        return False
    return has_notable_repeats(dataset.twins, dataset.labels)


def _performance(
    method: Method, dataset: Dataset, folds: list[Answers], further_metrics: list[str]
) -> Performance:
    names = usual_metrics(len(dataset.class_list)) + further_metrics
    if folds[0].sets is not None:
        names += ["coverage", "set-size"]

    is_class_lacking = lacks_a_class([fold.truth for fold in folds])
    estimates = []
    for name in dict.fromkeys(names):
        metric = component(Metric, name).built
        scores = score_folds(metric, folds, pooled=is_class_lacking)
        is_pooled = scores.pseudo_values is not None
        estimates.append(MetricEstimate(name, metric.percent, scores.values, is_pooled))

    answers = Answers.joined(folds)
    is_answered = answers.predictions >= 0
    right = np.sum(answers.predictions == answers.truth)
    return Performance(
        metrics=estimates,
        mean_cost=method.combiner.mean_cost(answers, dataset.class_list),
        share_answered=float(is_answered.mean()),
        accuracy_if_answered=float(right / max(1, is_answered.sum())),
        lacks_a_class=is_class_lacking,
    )


def _date_cautions(dataset: Dataset) -> list[str]:
    """A caution if a date column helps to predict, though the rows are not validated in time order.

    Shuffled folds let a model see both sides of a row's date, which it never will again.
    """
    dates = [column.name for column in dataset.schema.columns if column.kind == "date"]
    dates = [name for name in dates if name not in dataset.deciding_columns]
    if dataset.times is not None or not dates:
        return []
    rng = np.random.default_rng(0)
    sample = np.sort(rng.permutation(len(dataset))[:PROBED_ROWS])
    no_rows = np.arange(0)
    rows, _ = dataset.rows.split(sample, no_rows)
    losses = _probe_losses(rows)

    weighty_dates = []
    for date in dates[:PROBED_DATES]:
        # The weekday and the hour come round again, but the month may stand in for the date.
        inputs = [dataset.schema.inputs.index(name) for name in (date, f"{date} (month)")]
        values = rows.features.values.copy()
        values[:, inputs] = rng.permutation(values[:, inputs])
        shuffled = replace(rows, features=rows.features.with_values(values))
        if _is_clearly_worse(_probe_losses(shuffled), losses):
            weighty_dates.append(date)
    if not weighty_dates:
        return []
    names = listing([repr(name) for name in weighty_dates])
    return [
        f"the date {names} carries weight; if new rows will be later than these, the scores are "
        f"too high, so add {quoted('--time', weighty_dates[0])}"
    ]


def _probe_losses(rows: LabelledRows) -> Array:
    """Each held-out row's Brier score under a small forest."""
    probe = Method.of(PROBE)
    held_out = PoolFit(probe.members, probe.pool, rows, seed=0).out_of_fold([0])
    errors = held_out.outputs.supports[0] - one_hot(held_out.truth, rows.classes)
    return (errors**2).sum(axis=1)


def _is_clearly_worse(losses: Array, losses_before: Array) -> bool:
    """Whether the rows' losses rose by enough to matter, and by more than chance explains."""
    if len(losses) != len(losses_before):  # other rows were held out, so the losses do not pair up
        return False
    worsening = losses - losses_before
    standard_error = worsening.std() / len(worsening) ** 0.5
    matters = worsening.mean() > LEAST_WORSENING * losses_before.mean()
    is_beyond_chance = worsening.mean() > LEAST_STANDARD_ERRORS * standard_error
    return bool(matters and is_beyond_chance)
