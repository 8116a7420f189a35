"""Anyone's table of scores as results to report on: wide, or with a row for each score."""

import itertools
import logging
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import Array, Plain
from mcs_cli.core.errors import unknown
from mcs_cli.core.words import listing, unguarded
from mcs_cli.data.frame import Frame, Words, as_words, gaps
from mcs_cli.data.kinds import Column, Overrides
from mcs_cli.data.numbers import written
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet
from mcs_cli.io.sheet import is_unnamed
from mcs_cli.registry import catalog
from mcs_cli.registry.components import named
from mcs_cli.report.document import SUMMARY, TRIAL_KEYS
from mcs_cli.results.header import HEADER, AboutDataset, AboutMethod, Record, Scale, header_of
from mcs_cli.results.results import Results

log = logging.getLogger(__name__)
SUMMARY_ROWS = ("average", "avg", "mean", "median", "total", "rank", "mean rank", "average rank")
DATASET = re.compile(r"(?i).*(data[ _-]?set|task|problem|benchmark).*|data")
METHOD = re.compile(
    r"(?i)(method|classifier|model|algorithm|learner|estimator|rule|approach)s?([ _-]?name)?"
)
NO_SCORE = re.compile(r"(?i)std|sd|trials")
# Columns that tell apart the several scores of one method on one dataset.
REPLICATE = re.compile(
    r"(?i)(cv[ _-]?)?(repeat|repetition|rep|replicate|resample|fold|split|trial|run|seed|iteration)"
    r"([ _-]?(id|no|nr|number|index))?"
)
ORACLE = re.compile(r"(?i)oracle( \(.*\))?")
# A run also writes "Bagging oracle" and "mean (fusion=oracle)". In anyone else's table a longer
# name may be a true rival's, as the random linear oracle is.
ORACLE_OF_A_RUN = re.compile(r"(.* )?oracle( \(.*\))?|.*[( ]fusion=oracle[,)].*")
LARGEST_FRACTION = 1.5  # larger scores are taken for percentages, of which a point is 1
Scores = dict[tuple[str, str], float]


def read_scores(path: Path, form: Format, lower_is_better: bool, presentation: Plain) -> Results:
    frame = _read_table(path, form)
    names = []
    for name, cells in frame.columns.items():
        if not (is_unnamed(name) and gaps(cells).all()):
            names.append(name)

    keys = _long_form_keys(frame, names)
    if keys is None:
        scores = _wide(frame, names, form, across=bool(METHOD.fullmatch(names[0])))
        metric = None
    else:
        scores, metric = _long(frame, names, *keys, form)

    datasets = list(dict.fromkeys(dataset for dataset, _ in scores))
    methods = list(dict.fromkeys(method for _, method in scores))
    if len(methods) < 2:
        raise frame.error("it needs scores of two or more methods")
    for dataset, method in itertools.product(datasets, methods):
        if (dataset, method) not in scores:
            raise frame.error(f"{method!r} has no score on {dataset!r}; ranks need a full table")
    if presentation.get("baseline", methods[0]) not in methods:
        raise unknown("baseline", presentation["baseline"], methods)

    if metric in catalog.CATALOG["metric"] and named("metric", metric).built.better == "lower":
        lower_is_better = True
    scale = Scale("score", "higher", digits=".5g")
    if lower_is_better:
        scale = Scale("loss", "lower", digits=".5g")
    rope = float(presentation.get("rope", 1))
    if max(map(abs, scores.values())) > LARGEST_FRACTION:
        rope *= 100

    oracles = _oracles(path, names, methods)
    header = header_of(
        {"title": path.stem, "ranked": True, **presentation, "rope": rope},
        [scale],
        [AboutDataset(name=name, trials=1) for name in datasets],
        [AboutMethod(name=name, upper_bound=name in oracles) for name in methods],
    )
    records = []
    for (dataset, method), score in scores.items():
        records.append(Record(dataset=dataset, method=method, scores={scale.name: score}))
    return Results(header, records)


def _read_table(path: Path, form: Format) -> Frame:
    """Without its empty rows."""
    sheet = open_sheet(path, form.model_copy(update={"header": form.header is not False}))
    frame = sheet.read(
        [name for name in sheet.names if DATASET.fullmatch(name) or METHOD.fullmatch(name)]
    )
    for note in sheet.notes:
        log.info(f"{path}: {note}.")
    empty = np.all([gaps(cells) for cells in frame.columns.values()], axis=0)
    return frame.rows(np.flatnonzero(~empty))


def _long_form_keys(frame: Frame, names: list[str]) -> tuple[str, str] | None:
    """The columns of datasets and of methods, if the table has a row for each score."""
    worded = [name for name in names if _holds_names(frame.columns[name])]
    method = next(filter(METHOD.fullmatch, names), None)
    dataset = next((name for name in names if DATASET.fullmatch(name) and name != method), None)
    if method and dataset and len(names) > 2 and (dataset in worded or len(names) == 3):
        return dataset, method
    if len(names) != 3 or len(worded) != 2:
        return None
    if dataset is None:
        dataset = next(name for name in reversed(worded) if name != method)
    if method is None:
        method = next(name for name in worded if name != dataset)
    return dataset, method


def _oracles(path: Path, columns: list[str], methods: list[str]) -> list[str]:
    """The methods that saw the test labels: as a run's own folder records, or else by name."""
    is_of_a_run = columns == SUMMARY or columns[: len(TRIAL_KEYS)] == TRIAL_KEYS
    if is_of_a_run:
        recorded = _methods_of_run(path.parent)
        if recorded.keys() >= set(methods):
            return [name for name in methods if recorded[name].get("upper_bound")]
    oracles = []
    for name in methods:
        if ORACLE.fullmatch(name) or (is_of_a_run and ORACLE_OF_A_RUN.fullmatch(name)):
            oracles.append(name)
    for name in oracles:
        log.info(
            f"{path}: {name!r} is taken for an oracle and takes no rank; rename it to rank it."
        )
    return oracles


def _methods_of_run(folder: Path) -> dict[str, AboutMethod]:
    """Empty if the folder holds no finished run."""
    if not (folder / HEADER).is_file():
        return {}
    return Results.without_records(folder).methods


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
    frame = frame.rows(np.array(kept, int))
    _refuse_repeats(frame, [repr(rows[row]) for row in kept], "give each row a name of its own")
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
    """The scores and their metric. Rows that a column such as `fold` tells apart are averaged."""
    replicates = [name for name in names if REPLICATE.fullmatch(name)]
    others = []
    for name in names:
        is_key = name in (dataset, method, "metric", *replicates)
        if not (is_key or NO_SCORE.fullmatch(name) or is_unnamed(name)):
            others.append(name)
    if not others:
        raise frame.error("it has no column of scores; add one")
    metric = others[0]
    if "metric" in names:
        metrics = _texts(frame, "metric")
        metric = metrics[0]
        frame = frame.rows(np.flatnonzero(np.array(metrics) == metric))

    places = list(zip(_texts(frame, dataset), _texts(frame, method), strict=True))
    subjects = [f"{method_name!r} on {dataset_name!r}" for dataset_name, method_name in places]
    for name in replicates:
        words = as_words(frame.columns[name])
        for row, code in enumerate(words.codes):
            if code >= 0:
                subjects[row] += f", {name} {words.spellings[code]}"
    remedy = "remove or rename one, or number the rows to be averaged in a column `repeat`"
    _refuse_repeats(frame, subjects, remedy)

    found = defaultdict(list)
    for place, score in zip(places, _numbers(frame, others[0], form), strict=True):
        found[place].append(score)
    log.info(f"Ranked {method!r} across {dataset!r} by {metric}.")
    if len(found) < len(places):
        log.info(f"Averaged over {listing([repr(name) for name in replicates])}.")
    return {place: float(np.mean(scores)) for place, scores in found.items()}, metric


def _refuse_repeats(frame: Frame, subjects: list[str], remedy: str) -> None:
    """`subjects` says in words what each row holds the scores of."""
    first_rows: dict[str, int] = {}
    for row, subject in enumerate(subjects):
        if subject in first_rows:
            both = f"{frame.place(first_rows[subject])} and {frame.place(row)}"
            raise frame.error(f"{subject} is there twice, on {both}; {remedy}")
        first_rows[subject] = row
