"""Putting metrics' values into records, during a run or long after it."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from mcs_cli.core.errors import InputError, blaming
from mcs_cli.evaluation.metric import Answers, Cost, Metric
from mcs_cli.evaluation.pooled_folds import lacks_a_class, score_folds
from mcs_cli.registry.components import Component, component
from mcs_cli.results.header import Record, Scale
from mcs_cli.results.results import Results
from mcs_cli.results.row_answers import place_of, read_answers


def metrics_of(choices: Sequence[object]) -> dict[str, Component[Metric]]:
    """By the names that tables give them."""
    found = [component(Metric, choice) for choice in choices]
    return {one.label().removeprefix(one.name.rpartition(".")[0] + "."): one for one in found}


def score_repeat(
    records: Sequence[Record], folds: Sequence[Answers], metrics: Mapping[str, Component[Metric]]
) -> None:
    """Of one method, on folds of one repeat."""
    pooled = len(folds) > 1 and lacks_a_class([fold.truth for fold in folds])
    for name, metric in metrics.items():
        if isinstance(metric.built, Cost):
            continue
        with blaming(f"the metric {name}"):
            values, spread = score_folds(metric.built, folds, pooled)
        for place, record in enumerate(records):
            record["scores"][name] = _finite(values[place])
            if spread is not None:
                record.setdefault("spread", {})[name] = _finite(spread[place])


def with_metrics(results: Results, choices: Sequence[object]) -> Results:
    """The same run under other metrics. One that it has recorded is not computed again."""
    recorded = [c for c in choices if isinstance(c, str) and c in results.scales]
    metrics = metrics_of([choice for choice in choices if choice not in recorded])
    finished = [record for record in results.records if "error" not in record]
    new = {
        name: one for name, one in metrics.items() if any(name not in r["scores"] for r in finished)
    }
    for name in (name for name, one in new.items() if isinstance(one.built, Cost)):
        raise InputError(
            f"{results.folder} did not record {name}, as mcs 0.1.0 wrote it; run it again"
        )
    if new:
        needy = next((name for name, one in new.items() if one.built.needs_scores), None)
        answers, repeats = read_answers(results, needy), defaultdict(list)
        for record in finished:
            repeats[place_of(record)[:3]].append(record)
        for records in repeats.values():
            score_repeat(records, [answers[place_of(record)] for record in records], new)
    others = iter([Scale.of(name, one.built) for name, one in metrics.items()])
    scales = filter(
        None, (results.scales[str(c)] if c in recorded else next(others, None) for c in choices)
    )
    # The spec's own tables, claims and published figures are about its own metrics.
    spec = {
        k: v
        for k, v in results.header["spec"].items()
        if k not in ("tables", "claims", "published", "figures")
    }
    header = results.header | {"spec": spec, "metrics": [*map(asdict, scales)]}
    return Results(header, results.records, results.folder)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
