"""Reading the scores out of anyone's table, in either of its two layouts.

A wide table has a row for each dataset and a column for each method, or the other way round. A
long table has a row for each score, with one column that names the dataset and one the method.
"""

import logging
import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcs_cli.core.advice import Choice, Interface, advise, advising_for
from mcs_cli.core.arrays import Array
from mcs_cli.core.words import listing, without_formula_guard
from mcs_cli.data.frame import Frame, TextColumn, as_text_column
from mcs_cli.data.kinds import Column, SpellingOverrides
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.source import Format
from mcs_cli.io.sheet import is_unnamed
from mcs_cli.registry import catalog
from mcs_cli.report.document import TRIAL_KEY_COLUMNS

log = logging.getLogger(__name__)

SUMMARY_ROWS = ("average", "avg", "mean", "median", "total", "rank", "mean rank", "average rank")
DATASET_COLUMN = re.compile(r"(?i).*(data[ _-]?set|task|problem|benchmark).*|data")
METHOD_COLUMN = re.compile(
    r"(?i)(method|classifier|model|algorithm|learner|estimator|rule|approach)s?([ _-]?name)?"
)
# Columns of numbers that are not scores.
STATISTIC_COLUMN = re.compile(r"(?i)std|sd|trials")
# Columns that tell apart the several scores of one method on one dataset.
REPLICATE_COLUMN = re.compile(
    r"(?i)(cv[ _-]?)?(repeat|repetition|rep|replicate|resample|fold|split|trial|run|seed|iteration)"
    r"([ _-]?(id|no|nr|number|index))?"
)
SCORE_COLUMN = re.compile(r"(?i).*(score|result|value|mean|acc|err|loss|f1|auc|kappa|mcc).*")
TIME_COLUMN = re.compile(r"(?i).*(time|duration|seconds|elapsed).*")
MOST_SCORE_COLUMNS = 4  # that a message offers
# A mean with its spread or its rank after it, and perhaps a test's mark: 87.4 ± 2.1, or 88.4(3.3)*.
_MEAN_AND_MORE = re.compile(
    r"\$?(?P<mean>[-+]?[\d.,]+ ?%?) ?"
    r"((±|\+/?-|\$?\\pm\$?) ?[\d.,]+ ?%?|[(\[]±? ?[\d.,]+ ?%?[)\]])\$?"
    r" ?[*•◦∘●○†‡v+-]{0,3}"
)

Scores = dict[tuple[str, str], float]  # by dataset and method


class KeyColumns(NamedTuple):
    """The columns of a long table that name each row's dataset and its method."""

    dataset: str
    method: str
    score: str | None = None  # if the user has named it


def extract_scores(
    frame: Frame, names: list[str], form: Format, keys: KeyColumns | None = None
) -> tuple[Scores, str | None]:
    """The scores in a table's named columns, and the name of their metric if the table is long.

    Without the user's `keys`, the layout is found from the table.
    """
    keys = keys or _key_columns(frame, names)
    if keys is None:
        return _wide_scores(frame, names, form), None
    return _long_scores(frame, names, keys, form)


def is_trials_file(names: list[str]) -> bool:
    """Whether a table has the columns of a run's trials.csv."""
    return names[: len(TRIAL_KEY_COLUMNS)] == TRIAL_KEY_COLUMNS


def _key_columns(frame: Frame, names: list[str]) -> KeyColumns | None:
    """The columns of datasets and of methods, or None if the table is wide."""
    text_columns = [name for name in names if _holds_names(frame.columns[name])]
    method = _first_match(METHOD_COLUMN, names)
    other_names = [name for name in names if name != method]
    dataset = _first_match(DATASET_COLUMN, other_names)
    # Among more than three columns, one of numbers called "task 1" is a wide table's.
    can_be_long = len(names) == 3 or (len(names) > 3 and dataset in text_columns)
    if method is not None and dataset is not None and can_be_long:
        return KeyColumns(dataset, method)

    # Without those headings, a long table is known by its two columns of text and one of scores.
    if len(names) != 3 or len(text_columns) != 2:
        return None
    first, second = text_columns  # if neither heading tells, the methods come first
    if dataset is None:
        dataset = first if second == method else second
    if method is None:
        method = second if first == dataset else first
    return KeyColumns(dataset, method)


def _first_match(pattern: re.Pattern[str], names: list[str]) -> str | None:
    for name in names:
        if pattern.fullmatch(name):
            return name
    return None


def _wide_scores(frame: Frame, names: list[str], form: Format) -> Scores:
    """The scores of a wide table. Its rows are datasets, unless its first heading says methods."""
    rows_are_methods = METHOD_COLUMN.fullmatch(names[0]) is not None
    if rows_are_methods or _names_the_rows(frame, names[0]):
        row_names = _read_names(frame, names[0])
        score_columns = names[1:]
    else:
        row_names = [str(row + 1) for row in range(len(frame))]
        score_columns = names

    for name in score_columns:
        if _holds_names(frame.columns[name]):
            raise frame.error(
                f"{name!r} holds words, and no scores; if the table has a row for each score, name "
                "its columns with --columns DATASET,METHOD,SCORE, or else remove that column"
            )

    if not rows_are_methods:  # a method may well be called "mean"
        frame, row_names = _without_summary_rows(frame, row_names)
    subjects = [repr(name) for name in row_names]
    _refuse_repeats(frame, subjects, remedy="give each row a name of its own")

    columns = {}
    for name in score_columns:
        columns[name] = _read_numbers(frame, name, form).tolist()
    scores = {}
    for row, row_name in enumerate(row_names):
        for column_name, values in columns.items():
            if rows_are_methods:
                scores[column_name, row_name] = values[row]
            else:
                scores[row_name, column_name] = values[row]
    return scores


def _names_the_rows(frame: Frame, name: str) -> bool:
    """Whether the first column of a wide table holds names or numbers of rows, and not scores."""
    cells = frame.columns[name]
    if _holds_names(cells) or DATASET_COLUMN.fullmatch(name) or ID_NAME.fullmatch(name):
        return True
    if isinstance(cells, TextColumn):
        return False
    # Two scores may differ by 1 by chance, so it takes three numbers to be counting the rows.
    return len(cells) > 2 and bool((np.diff(cells) == 1).all())


def _without_summary_rows(frame: Frame, row_names: list[str]) -> tuple[Frame, list[str]]:
    """A table and its rows' names, without such rows as "Average"."""
    kept_rows = []
    kept_names = []
    summary_names = []
    for row, name in enumerate(row_names):
        if name.lower() in SUMMARY_ROWS:
            summary_names.append(name)
        else:
            kept_rows.append(row)
            kept_names.append(name)
    if summary_names:
        log.info(f"Left out the summary row {summary_names[0]!r}.")
    return frame.rows(np.array(kept_rows, int)), kept_names


def _long_scores(
    frame: Frame, names: list[str], keys: KeyColumns, form: Format
) -> tuple[Scores, str]:
    """The scores of a long table, and the name of their metric.

    Rows that a column such as `fold` tells apart are averaged. If there is a column `metric`, only
    the rows of its first metric count.
    """
    replicate_columns = []
    for name in names:
        if REPLICATE_COLUMN.fullmatch(name) and name not in keys:
            replicate_columns.append(name)
    others = [name for name in names if name not in (*keys, "metric", *replicate_columns)]
    score_column = keys.score or _score_column(frame, others, keys)
    metric = score_column
    if "metric" in names and "metric" not in keys:
        metrics = _read_names(frame, "metric")
        metric = metrics[0]
        frame = frame.rows(np.flatnonzero(np.array(metrics) == metric))

    datasets = _read_names(frame, keys.dataset)
    methods = _read_names(frame, keys.method)
    cells = list(zip(datasets, methods, strict=True))
    remedy = "remove or rename one, or number the rows to be averaged in a column `repeat`"
    _refuse_repeats(frame, _subjects_of_rows(frame, cells, replicate_columns), remedy)

    scores_of_cell = defaultdict(list)
    for cell, score in zip(cells, _read_numbers(frame, score_column, form), strict=True):
        scores_of_cell[cell].append(score)
    log.info(f"Ranked {keys.method!r} across {keys.dataset!r} by {metric}.")
    if len(scores_of_cell) < len(cells):
        quoted_names = [repr(name) for name in replicate_columns]
        log.info(f"Averaged over {listing(quoted_names)}.")
    means = {}
    for cell, scores in scores_of_cell.items():
        means[cell] = float(np.mean(scores))
    return means, metric


def _score_column(frame: Frame, others: list[str], keys: KeyColumns) -> str:
    """The first of a long table's other columns that may hold scores, if that is beyond doubt."""
    numeric = []
    for name in others:
        is_other_use = STATISTIC_COLUMN.fullmatch(name) or is_unnamed(name)
        if not is_other_use and not _holds_names(frame.columns[name]):
            numeric.append(name)
    if not numeric:
        raise frame.error("it has no column of scores; add one")
    candidates = [name for name in numeric if not TIME_COLUMN.fullmatch(name)] or numeric

    first = candidates[0]
    is_named_score = first in catalog.CATALOG["metric"] or SCORE_COLUMN.fullmatch(first)
    if len(candidates) == 1 or is_trials_file(list(frame.columns)) or is_named_score:
        return first

    choices = []
    for name in candidates[:MOST_SCORE_COLUMNS]:
        choices.append(Choice("columns", f"{keys.dataset},{keys.method},{name}"))
    raise frame.error(f"several of its columns may be the scores; {advise(*choices)}")


def _subjects_of_rows(
    frame: Frame, cells: list[tuple[str, str]], replicate_columns: list[str]
) -> list[str]:
    """What each row of a long table is the score of, such as "'C4.5' on 'iris', fold 2"."""
    subjects = [f"{method!r} on {dataset!r}" for dataset, method in cells]
    for name in replicate_columns:
        words = as_text_column(frame.columns[name])
        for row, code in enumerate(words.codes):
            if code >= 0:  # not empty
                subjects[row] += f", {name} {words.spellings[code]}"
    return subjects


def _refuse_repeats(frame: Frame, subjects: list[str], remedy: str) -> None:
    """Refuse two rows of one subject. `subjects` says in words what each row has the scores of."""
    first_row_of: dict[str, int] = {}
    for row, subject in enumerate(subjects):
        if subject in first_row_of:
            both = f"{frame.describe_row(first_row_of[subject])} and {frame.describe_row(row)}"
            raise frame.error(f"{subject} is there twice, on {both}; {remedy}")
        first_row_of[subject] = row


def _holds_names(cells: Array | TextColumn) -> bool:
    """Whether a column is of text, and most of its distinct values are not written numbers."""
    if not isinstance(cells, TextColumn):
        return False
    numbers = [text for text in cells.spellings if parse_number(_mean_in(text))]
    return len(numbers) < len(cells.spellings) / 2


def _mean_in(text: str) -> str:
    """A cell without the spread that follows its mean, if it has one."""
    parts = _MEAN_AND_MORE.fullmatch(text)
    return parts["mean"].strip() if parts else text


def _read_names(frame: Frame, name: str) -> list[str]:
    """A column as text. An empty cell is refused."""
    words = as_text_column(frame.columns[name])
    if words.codes.min() < 0:
        place = frame.describe_row(int(words.codes.argmin()))
        raise frame.error(f"{name!r} is empty on {place}; give it a name")
    return [without_formula_guard(words.spellings[code]) for code in words.codes]


def _read_numbers(frame: Frame, name: str, form: Format) -> Array:
    """A column as numbers, which may all end in %. A missing one is refused."""
    cells = frame.columns[name]
    unit = ""
    if isinstance(cells, TextColumn):
        means = [_mean_in(text) for text in cells.spellings]
        frame = replace(frame, columns={name: TextColumn(cells.codes, means)})
        if all(text.endswith("%") for text in means):
            unit = "%"
    column = Column(name, decimal=frame.decimal, unit=unit)
    with advising_for(Interface(options=["decimal"])):  # to call a cell missing would not help
        values = column.read(frame, SpellingOverrides(form.decimal))
    has_score = np.isfinite(values)
    if not has_score.all():
        place = frame.describe_row(int(has_score.argmin()))
        raise frame.error(f"{name!r} has no score on {place}; ranks need a full table")
    return values
