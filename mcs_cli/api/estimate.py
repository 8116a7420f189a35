"""The table in which `mcs fit` says how its model will do, and what may flatter that."""

from dataclasses import replace

import numpy as np

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import listing
from mcs_cli.data.copies import are_notable
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import Features, Labelled
from mcs_cli.data.folds import is_timed
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.evaluation.pooled_folds import lacks_a_class, score_folds
from mcs_cli.pools.training import PoolFit
from mcs_cli.registry.components import component
from mcs_cli.report.table import Table, plain
from mcs_cli.results.header import Scale
from mcs_cli.system.method import Method
from mcs_cli.system.validation import held_out_answers

USUAL_METRICS = ["accuracy", "balanced-accuracy", "log-loss"]

# A date carries weight if a small forest does clearly worse with that column shuffled.
PROBE = {"member": {"name": "forest", "trees": 20, "min_leaf": 5, "features": 0.7}}
PROBED_ROWS = 2000
PROBED_DATES = 5
LEAST_WORSENING = 0.05  # of the Brier score
LEAST_T = 3


def estimate(
    name: str,
    method: Method,
    dataset: Dataset,
    pool: PoolFit,
    indices: list[int],
    metrics: list[str],
) -> Table | None:
    """None if no row can be held out. `metrics` are shown beside the usual ones."""
    folds = held_out_answers(method, pool, indices)
    if not folds:
        return None
    twins_together = []
    if _twins_may_flatter(dataset):
        regrouped = pool.on(replace(pool.rows, groups=dataset.twins))
        twins_together = held_out_answers(method, regrouped, indices)
    if twins_together:
        lines = {f"{dataset.name}, new rows": twins_together, f"{dataset.name}, repeats": folds}
    else:
        lines = {dataset.name: folds}

    cells = {label: _cells(method, dataset, own, metrics) for label, own in lines.items()}
    headings = list(dict.fromkeys(heading for own in cells.values() for heading in own))
    rows = [plain(label, *(own.get(key, "") for key in headings)) for label, own in cells.items()]
    design = "validation forward in time" if is_timed(pool.rows) else "cross-validation"
    title = f"Estimate for {name} by {len(folds)}-fold {design}: mean ± std"
    return Table(title, ["Dataset", *headings], rows, notes=[_note(dataset, lines)])


def _note(dataset: Dataset, lines: dict[str, list[Answers]]) -> str:
    """What may flatter the estimate or else an assurance, and then how to read it."""
    notes = [f"Caution: {caution}." for caution in dataset.cautions + _date_cautions(dataset)]
    if not notes:
        notes.append(
            "Neither the members nor their selection and fusion learned from the rows that they "
            "are scored on."
        )
    majority = np.bincount(dataset.labels).max() / len(dataset)
    notes.append(f"The majority class alone gets {majority:.2%}.")
    if dataset.group:
        notes.append(f"Rows with the same {dataset.group!r} were never separated.")
    if dataset.rows.copies is not None:
        notes.append("No row was scored by a model that saw a copy of it.")
    if len(lines) > 1:
        notes.append(
            f"{dataset.repeats:,} rows have the features of another. If they are copies, believe "
            "the first line, in which no row was scored by a model that saw its twin. If they are "
            "real cases that will recur, believe the second."
        )
    if any(lacks_a_class([fold.truth for fold in folds]) for folds in lines.values()):
        notes.append("Some folds lack a class, so scores without a spread are of the pooled rows.")
    return " ".join(notes)


def _twins_may_flatter(dataset: Dataset) -> bool:
    """Groups, times and evident copies already say which rows belong together."""
    rows = dataset.rows
    if rows.groups is not None or rows.copies is not None or is_timed(rows):
        return False
    return are_notable(dataset.twins, dataset.labels)


def _cells(
    method: Method, dataset: Dataset, folds: list[Answers], more: list[str]
) -> dict[str, str]:
    """One line of the table, by heading."""
    names = list(USUAL_METRICS)
    if len(dataset.class_list) == 2:
        names.append("roc-auc")
    names += more
    if folds[0].sets is not None:
        names += ["coverage", "set-size"]

    pooled = lacks_a_class([fold.truth for fold in folds])
    cells = {}
    for name in dict.fromkeys(names):
        metric = component(Metric, name).built
        scale = Scale.of(name, metric)
        values, spread = score_folds(metric, folds, pooled)
        cells[scale.heading] = _mean_and_spread(values, scale, is_pooled=bool(spread))

    whole = Answers.joined(folds)
    cost = method.combiner.mean_cost(whole, dataset.class_list)
    if cost is not None:
        cells["expected cost"] = f"{cost:.4g}"
    answered = whole.predictions >= 0
    if not answered.all():
        right = np.sum(whole.predictions == whole.truth) / max(1, answered.sum())
        cells["coverage of answers (%)"] = f"{100 * answered.mean():.2f}"
        cells["accuracy if answered (%)"] = f"{100 * right:.2f}"
    return cells


def _mean_and_spread(values: list[float], scale: Scale, is_pooled: bool) -> str:
    if np.isnan(values).any():
        return "undefined"
    mean = scale.text(float(np.mean(values)))
    if is_pooled or len(values) < 2:
        return mean
    return f"{mean} ± {scale.text(float(np.std(values, ddof=1)))}"


def _date_cautions(dataset: Dataset) -> list[str]:
    """Shuffled folds let a model see both sides of a row's date, which it never will again."""
    dates = [column.name for column in dataset.schema.columns if column.kind == "date"]
    dates = [name for name in dates if name not in dataset.deciding_columns]
    if dataset.times is not None or not dates:
        return []
    rng = np.random.default_rng(0)
    rows, _ = dataset.rows.split(np.sort(rng.permutation(len(dataset))[:PROBED_ROWS]), np.arange(0))
    losses = _probe_losses(rows)

    weighty = []
    for date in dates[:PROBED_DATES]:
        # The weekday and the hour come round again, but the month may stand in for the date.
        inputs = [dataset.schema.inputs.index(name) for name in (date, f"{date} (month)")]
        values = rows.features.values.copy()
        values[:, inputs] = rng.permutation(values[:, inputs])
        shuffled = replace(rows, features=Features(values, rows.features.levels))
        if _is_clearly_worse(_probe_losses(shuffled), losses):
            weighty.append(date)
    if not weighty:
        return []
    return [
        f"the date {listing([repr(name) for name in weighty])} carries weight; if new rows will be "
        f"later than these, the scores are too high, so add {quoted('--time', weighty[0])}"
    ]


def _probe_losses(rows: Labelled) -> Array:
    probe = Method.of(PROBE)
    known = PoolFit(probe.members, probe.pool, rows, seed=0).out_of_fold([0])
    misses = known.outputs.supports[0] - one_hot(known.truth, rows.classes)
    return (misses**2).sum(axis=1)


def _is_clearly_worse(losses: Array, before: Array) -> bool:
    if len(losses) != len(before):
        return False
    worsening = losses - before
    standard_error = worsening.std() / len(worsening) ** 0.5
    return bool(worsening.mean() > max(LEAST_WORSENING * before.mean(), LEAST_T * standard_error))
