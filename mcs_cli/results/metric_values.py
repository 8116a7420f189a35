"""Putting metrics' values into records, during a run or long after it."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from mcs_cli.core.errors import InputError, blaming
from mcs_cli.evaluation.metric import Answers, Cost, Metric
from mcs_cli.evaluation.pooled_folds import lacks_a_class, score_folds
from mcs_cli.registry.components import Component, component
from mcs_cli.results.header import Record, Scale, TrialKey
from mcs_cli.results.results import Results
from mcs_cli.results.row_answers import read_answers

# These parts of a spec are about the spec's metrics, and make no sense under others.
TIED_TO_METRICS = ("tables", "claims", "published", "figures")


def metrics_by_name(choices: Sequence[object]) -> dict[str, Component[Metric]]:
    """The metrics that a spec or `--metric` chooses, by the names that tables give them."""
    metrics = {}
    for choice in choices:
        metric = component(Metric, choice)
        metrics[_name_in_tables(metric)] = metric
    return metrics


def _name_in_tables(metric: Component[Metric]) -> str:
    """A metric's label, less the module if it is named by its import path."""
    module = metric.name.rpartition(".")[0]
    return metric.label().removeprefix(f"{module}.")


def score_repeat(
    records: Sequence[Record], folds: Sequence[Answers], metrics: Mapping[str, Component[Metric]]
) -> None:
    """Score one method's answers on the folds of one repeat, into those folds' records."""
    truths = [fold.truth for fold in folds]
    pooled = len(folds) > 1 and lacks_a_class(truths)
    for name, metric in metrics.items():
        if isinstance(metric.built, Cost):  # it was measured as the trial ran
            continue
        with blaming(f"the metric {name}"):
            values, spread = score_folds(metric.built, folds, pooled)
        for fold, record in enumerate(records):
            record["scores"][name] = _finite_or_none(values[fold])
            if spread is not None:
                record.setdefault("spread", {})[name] = _finite_or_none(spread[fold])


def with_metrics(results: Results, choices: Sequence[object]) -> Results:
    """A saved run under other metrics. A metric that the run recorded is not computed again."""
    scales = {}
    other_metrics = {}
    for choice in choices:
        # A name in the header is not looked up, since its plug-in may not be loaded.
        if isinstance(choice, str) and choice in results.scales:
            scales[choice] = results.scales[choice]
            continue
        metric = component(Metric, choice)
        name = _name_in_tables(metric)
        other_metrics[name] = metric
        scales[name] = Scale.of(name, metric.built)
    _add_missing_scores(results, other_metrics)

    spec = dict(results.header["spec"])
    for key in TIED_TO_METRICS:
        spec.pop(key, None)
    header = results.header.copy()
    header["spec"] = spec
    header["metrics"] = [scale.as_saved() for scale in scales.values()]
    return Results(header, results.records, results.folder)


def _add_missing_scores(results: Results, metrics: Mapping[str, Component[Metric]]) -> None:
    """Compute, from the saved answers, those of the metrics that some record lacks."""
    finished = [record for record in results.records if "error" not in record]
    missing = {}
    for name, metric in metrics.items():
        if all(name in record["scores"] for record in finished):
            continue
        if isinstance(metric.built, Cost):
            raise InputError(
                f"{results.folder} did not record {name}, as mcs 0.1.0 wrote it; run it again"
            )
        missing[name] = metric
    if not missing:
        return

    answers = read_answers(results, scores_needed_by=_first_to_need_scores(missing))
    repeats = defaultdict(list)
    for record in finished:
        repeats[record["dataset"], record["method"], record["repeat"]].append(record)
    for records in repeats.values():
        folds = [answers[TrialKey.of(record)] for record in records]
        score_repeat(records, folds, missing)


def _first_to_need_scores(metrics: Mapping[str, Component[Metric]]) -> str | None:
    """The name of the first metric that cannot be computed from predicted classes alone."""
    for name, metric in metrics.items():
        if metric.built.needs_scores:
            return name
    return None


def _finite_or_none(value: float) -> float | None:
    """A value as JSON can hold it, which has no NaN and no infinity."""
    return value if math.isfinite(value) else None
