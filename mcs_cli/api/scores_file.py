"""Anyone's table of scores as results to report on: wide, or with a row for each score."""

import logging
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import Array, Plain
from mcs_cli.core.errors import unknown
from mcs_cli.core.words import unguarded
from mcs_cli.data.frame import Frame, Words, as_words, gaps
from mcs_cli.data.kinds import Column, Overrides
from mcs_cli.data.numbers import written
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet
from mcs_cli.io.sheet import is_unnamed
from mcs_cli.registry import catalog
from mcs_cli.registry.components import named
from mcs_cli.results.header import AboutDataset, AboutMethod, Record, Scale, header_of
from mcs_cli.results.results import Results

log = logging.getLogger(__name__)
SUMMARY_ROWS = ("average", "avg", "mean", "median", "total", "rank", "mean rank", "average rank")
DATASET = re.compile(r"(?i).*(data[ _-]?set|task|problem|benchmark).*|data")
METHOD = re.compile(
    r"(?i)(method|classifier|model|algorithm|learner|estimator|rule|approach)s?([ _-]?name)?"
)
NO_SCORE = re.compile(r"(?i)std|sd|trials|repeat|fold|run|seed|iteration")
Scores = dict[tuple[str, str], float]


def read_scores(path: Path, form: Format, lower_is_better: bool, presentation: Plain) -> Results:
    sheet = open_sheet(path, form.model_copy(update={"header": form.header is not False}))
    frame = sheet.read(
        [name for name in sheet.names if DATASET.fullmatch(name) or METHOD.fullmatch(name)]
    )
    frame = frame.rows(np.flatnonzero(~np.all([*map(gaps, frame.columns.values())], axis=0)))
    for note in sheet.notes:
        log.info(f"{path}: {note}.")
    names = [
        name
        for name, cells in frame.columns.items()
        if not (is_unnamed(name) and gaps(cells).all())
    ]
    worded = [name for name in names if _holds_names(frame.columns[name])]
    method = next(filter(METHOD.fullmatch, names), None)
    dataset = next((name for name in names if DATASET.fullmatch(name) and name != method), None)
    metric = None
    if (method and dataset and len(names) > 2 and (dataset in worded or len(names) == 3)) or len(
        worded
    ) == 2 == len(names) - 1:
        dataset = dataset or next(name for name in worded[::-1] if name != method)
        scores, metric = _long(
            frame, names, dataset, method or next(n for n in worded if n != dataset), form
        )
    else:
        scores = _wide(frame, names, form, across=method == names[0])
    datasets, methods = (
        ([*dict.fromkeys(names)] for names in zip(*scores, strict=True)) if scores else ([], [])
    )
    if len(methods) < 2:
        raise sheet.error("it needs scores of two or more methods")
    for place in ((d, m) for d in datasets for m in methods if (d, m) not in scores):
        raise sheet.error(f"{place[1]!r} has no score on {place[0]!r}; ranks need a full table")
    if presentation.get("baseline", methods[0]) not in methods:
        raise unknown("baseline", presentation["baseline"], methods)
    if metric in catalog.CATALOG["metric"] and named("metric", metric).built.better == "lower":
        lower_is_better = True
    scale = Scale(
        "loss" if lower_is_better else "score",
        "lower" if lower_is_better else "higher",
        digits=".5g",
    )
    # Scores above 1 are taken for percentages, of which a point is 1.
    rope = presentation.get("rope", 1) * (100 if max(map(abs, scores.values())) > 1.5 else 1)
    header = header_of(
        {"title": path.stem, "ranked": True, **presentation, "rope": float(rope)},
        [scale],
        [AboutDataset(name=name, trials=1) for name in datasets],
        [AboutMethod(name=name) for name in methods],
    )
    return Results(
        header,
        [Record(dataset=d, method=m, scores={scale.name: v}) for (d, m), v in scores.items()],
    )


def _holds_names(cells: Array | Words) -> bool:
    return (
        isinstance(cells, Words)
        and sum(map(bool, map(written, cells.spellings))) < len(cells.spellings) / 2
    )


def _texts(frame: Frame, name: str) -> list[str]:
    words = as_words(frame.columns[name])
    if words.codes.min() < 0:
        raise frame.error(
            f"{name!r} is empty on {frame.place(int(words.codes.argmin()))}; give it a name"
        )
    return [unguarded(words.spellings[code]) for code in words.codes]


def _numbers(frame: Frame, name: str, form: Format) -> Array:
    cells = frame.columns[name]
    percent = isinstance(cells, Words) and all(text.endswith("%") for text in cells.spellings)
    values = Column(name, decimal=frame.decimal, unit="%" * percent).read(
        frame, Overrides(form.decimal)
    )
    if not np.isfinite(values).all():
        raise frame.error(
            f"{name!r} has no score on {frame.place(int(np.isfinite(values).argmin()))}; ranks "
            "need a full table"
        )
    return values


def _wide(frame: Frame, names: list[str], form: Format, across: bool) -> Scores:
    """`across` says that the datasets go across, and the methods down."""
    first, cells = names[0], frame.columns[names[0]]
    counts = not isinstance(cells, Words) and (np.diff(cells) == 1).all() and len(cells) > 2
    if (
        _holds_names(cells)
        or counts
        or across
        or DATASET.fullmatch(first)
        or ID_NAME.fullmatch(first)
    ):
        rows, names = _texts(frame, first), names[1:]
    else:
        rows = [str(row + 1) for row in range(len(frame))]
    kept = [row for row, name in enumerate(rows) if across or name.lower() not in SUMMARY_ROWS]
    for left_out in sorted(set(range(len(rows))) - set(kept))[:1]:
        log.info(f"Left out the summary row {rows[left_out]!r}.")
    for row in (row for row in kept if rows.index(rows[row]) < row):
        raise frame.error(f"the dataset on {frame.place(row)} needs a name of its own")
    frame = frame.rows(np.array(kept, int))
    columns = {name: _numbers(frame, name, form).tolist() for name in names}
    scores = {
        (rows[row], name): own[place]
        for place, row in enumerate(kept)
        for name, own in columns.items()
    }
    return {place[::-1]: score for place, score in scores.items()} if across else scores


def _long(
    frame: Frame, names: list[str], dataset: str, method: str, form: Format
) -> tuple[Scores, str]:
    """Rows of the same method and dataset, such as folds, are averaged."""
    others = [
        n
        for n in names
        if n not in (dataset, method, "metric") and not NO_SCORE.fullmatch(n) and not is_unnamed(n)
    ]
    if not others:
        raise frame.error("it has no column of scores; add one")
    metric = others[0]
    if "metric" in names:
        metrics = _texts(frame, "metric")
        metric, frame = metrics[0], frame.rows(np.flatnonzero(np.array(metrics) == metrics[0]))
    log.info(f"Ranked {method!r} across {dataset!r} by {metric}.")
    found = defaultdict(list)
    for *place, score in zip(
        _texts(frame, dataset), _texts(frame, method), _numbers(frame, others[0], form), strict=True
    ):
        found[place[0], place[1]].append(score)
    return {place: float(np.mean(scores)) for place, scores in found.items()}, metric
