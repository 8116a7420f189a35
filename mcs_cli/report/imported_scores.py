"""Anyone's table of scores as results to report on, for `mcs compare scores`."""

import itertools
import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.shell import quoted
from mcs_cli.data.frame import ColumnLookup, Frame, gap_mask
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet
from mcs_cli.io.sheet import is_unnamed
from mcs_cli.registry import catalog
from mcs_cli.registry.components import component_of_kind
from mcs_cli.report.document import SUMMARY_COLUMNS
from mcs_cli.report.score_layouts import (
    DATASET_COLUMN,
    METHOD_COLUMN,
    KeyColumns,
    Scores,
    extract_scores,
    is_trials_file,
)
from mcs_cli.results.header import HEADER, DatasetInfo, MethodInfo, Record, Scale, new_header
from mcs_cli.results.levels import conditions_of_methods
from mcs_cli.results.results import Results

log = logging.getLogger(__name__)

ORACLE = re.compile(r"(?i)oracle( \(.*\))?")
# A run also writes "Bagging oracle" and "mean (fusion=oracle)". In anyone else's table a longer
# name may be a true rival's, as the random linear oracle is.
ORACLE_OF_A_RUN = re.compile(r"(.* )?oracle( \(.*\))?|.*[( ]fusion=oracle[,)].*")
LARGEST_FRACTION = 1.5  # larger scores are taken for percentages, of which a point is 1


def read_scores(
    path: Path,
    form: Format,
    lower_is_better: bool,
    presentation: JsonDict,
    long_columns: Sequence[str] = (),
) -> Results:
    """A table of scores as the results of a run with one trial of each method on each dataset.

    `presentation` holds those keys of a spec that the command's flags set, such as `baseline`.
    `long_columns` may name the columns of the datasets, the methods and the scores.
    """
    frame = _read_table(path, form, name_columns=long_columns[:2])
    keys = None
    if long_columns:
        lookup = ColumnLookup(frame.columns, frame.origin)
        keys = KeyColumns(*map(lookup.require, long_columns))
    columns = []
    for name, cells in frame.columns.items():
        is_blank = is_unnamed(name) and gap_mask(cells).all()
        if not is_blank:
            columns.append(name)
    scores, metric = extract_scores(frame, columns, form, keys)

    datasets, methods = _datasets_and_methods(frame, scores)
    if "baseline" in presentation and presentation["baseline"] not in methods:
        raise unknown_name("baseline", presentation["baseline"], methods)

    scale = _scale_of_scores(metric, lower_is_better)
    rope = float(presentation.get("rope", 1))
    if max(map(abs, scores.values())) > LARGEST_FRACTION:
        rope *= 100
    oracles = _find_oracles(path, columns, methods)
    spec = {"title": path.stem, "ranked": True, **presentation, "rope": rope}
    about_datasets = [DatasetInfo(name=name, trials=1) for name in datasets]
    about_methods = [MethodInfo(name=name, upper_bound=name in oracles) for name in methods]
    header = new_header(spec, [scale], about_datasets, about_methods)
    records = []
    for (dataset, method), score in scores.items():
        records.append(Record(dataset=dataset, method=method, scores={scale.name: score}))
    return Results(header, records)


def _read_table(path: Path, form: Format, name_columns: Sequence[str]) -> Frame:
    """A file's table without its empty rows. It has a header, unless the user says otherwise."""
    has_header = form.header is not False
    sheet = open_sheet(path, form.model_copy(update={"header": has_header}))
    as_text = list(name_columns)  # even where the names look like numbers
    for name in sheet.names:
        if DATASET_COLUMN.fullmatch(name) or METHOD_COLUMN.fullmatch(name):
            as_text.append(name)
    frame = sheet.read(as_text)
    for note in sheet.notes:
        log.info(f"{path}: {note}.")
    is_gap = [gap_mask(cells) for cells in frame.columns.values()]  # (column, row)
    is_empty = np.all(is_gap, axis=0)
    return frame.rows(np.flatnonzero(~is_empty))


def _datasets_and_methods(frame: Frame, scores: Scores) -> tuple[list[str], list[str]]:
    """The names in order of first appearance. Scores that cannot be ranked are refused."""
    datasets = []
    methods = []
    for dataset, method in scores:
        datasets.append(dataset)
        methods.append(method)
    datasets = list(dict.fromkeys(datasets))
    methods = list(dict.fromkeys(methods))

    if len(methods) < 2:
        raise frame.error("it needs scores of two or more methods")
    for dataset, method in itertools.product(datasets, methods):
        if (dataset, method) not in scores:
            raise frame.error(f"{method!r} has no score on {dataset!r}; ranks need a full table")
    return datasets, methods


def _scale_of_scores(metric: str | None, lower_is_better: bool) -> Scale:
    """A loss if the user says so or the table names a known loss, and otherwise a score."""
    is_known_loss = (
        metric in catalog.CATALOG["metric"]
        and component_of_kind("metric", metric).built.better == "lower"
    )
    if lower_is_better or is_known_loss:
        return Scale("loss", "lower", digits=".5g")
    return Scale("score", "higher", digits=".5g")


def _find_oracles(path: Path, columns: list[str], methods: list[str]) -> list[str]:
    """The methods that saw the test labels: as a run's own folder records, or else by name."""
    is_summary_file = columns == SUMMARY_COLUMNS
    is_of_a_run = is_summary_file or is_trials_file(columns)
    if is_of_a_run and (path.parent / HEADER).is_file():
        run = Results.without_records(path.parent)
        recorded = run.methods
        if all(name in recorded for name in methods):
            _refuse_several_levels(path, run, methods)
            return [name for name in methods if recorded[name].get("upper_bound")]

    oracles = []
    for name in methods:
        if ORACLE.fullmatch(name) or (is_of_a_run and ORACLE_OF_A_RUN.fullmatch(name)):
            oracles.append(name)
            log.info(
                f"{path}: {name!r} is taken for an oracle and takes no rank; rename it to rank it."
            )
    return oracles


def _refuse_several_levels(path: Path, run: Results, methods: list[str]) -> None:
    conditions = conditions_of_methods(run)
    if any(conditions[name] != conditions[methods[0]] for name in methods):
        command = quoted("mcs", "report", path.parent)
        raise InputError(
            f"{path} has methods at several levels of a swept protocol, which one ranking would "
            f"mix; rank them within each level with: {command}"
        )
