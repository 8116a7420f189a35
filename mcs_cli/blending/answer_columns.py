"""Recognising a table that has a row for each answer: an item, a source and what it answered."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcs_cli.blending import column_names
from mcs_cli.blending.forms import Form
from mcs_cli.blending.table import PredictionTable, ReadingOptions
from mcs_cli.core.arrays import Array
from mcs_cli.core.words import listing
from mcs_cli.io.ids import as_ids
from mcs_cli.io.sheet import Sheet

REMEDY = "name the columns with --columns ITEM,SOURCE,ANSWER"
# How such a table is known by its cells, where its names say nothing.
MOST_COLUMNS = 6  # a wider table is more likely one of many models
LEAST_ROWS = 6
DISTINCT_PAIRS = 0.8  # of the rows; a source seldom answers an item twice
DISTINCT_KEYS = 0.75  # of the rows, at most; items and sources come again
KEYS_PER_CLASS = 1.5  # at least; models' columns would all have about as many values


class AnswerColumns(NamedTuple):
    """The columns of a table that has a row for each answer."""

    item: str
    source: str
    answer: str


def answer_columns(
    sheet: Sheet, options: ReadingOptions, learned: Form | None = None
) -> AnswerColumns | None:
    """The columns as declared, as a blend was learned, or as named. None for another form."""
    lookup = sheet.lookup()
    if options.columns:
        return AnswerColumns(*map(lookup.require, options.columns))
    if learned is not None and learned.id_column and learned.source_column:
        names = (learned.id_column, learned.source_column, *learned.columns)
        if all(lookup.find(name) for name in names):
            return AnswerColumns(*map(lookup.require, names))
    return _by_names(sheet, options)


def _by_names(sheet: Sheet, options: ReadingOptions) -> AnswerColumns | None:
    """The columns, if there is one with each of the usual names."""
    names = _without_declared(sheet, options)
    sure_items = _matching(names, column_names.ITEM)
    sure_sources = _matching(names, column_names.ANNOTATOR)
    items = sure_items or _matching(names, column_names.LOOSE_ITEM)
    sources = sure_sources or _matching(names, column_names.LOOSE_ANNOTATOR)
    answers = _matching(names, column_names.ANNOTATION) + _matching(names, column_names.ANSWER)
    if not (items and sources and answers):
        return None
    # A prediction file may have an id and a column called model. Its ids do not come again.
    if not (sure_items and sure_sources) and not _has_repeats(sheet, items):
        return None
    for candidates in (items, sources, answers):
        if len(candidates) > 1:
            raise sheet.error(
                f"it has a row for each answer, but {listing(candidates)} are named alike; {REMEDY}"
            )
    return AnswerColumns(items[0], sources[0], answers[0])


def _without_declared(sheet: Sheet, options: ReadingOptions) -> list[str]:
    """The names of the columns to which the user has given no other role."""
    lookup = sheet.lookup()
    declared = set()
    for name in (options.target, options.group, *options.keep):
        if name is not None:
            declared.add(lookup.find(name))
    return [name for name in sheet.names if name not in declared]


def _matching(names: Sequence[str], pattern: re.Pattern[str]) -> list[str]:
    return [name for name in names if pattern.fullmatch(name)]


def _has_repeats(sheet: Sheet, names: Sequence[str]) -> bool:
    """Whether any of these columns has a value twice."""
    columns = sheet.columns(names)
    for name in names:
        ids = as_ids(columns[name])
        if len(ids.unique()) < len(ids):
            return True
    return False


def require_row_for_each_item(table: PredictionTable, form: Form, options: ReadingOptions) -> None:
    """Refuse a table that was taken for models' labels, if its cells show a row for each answer."""
    if options.keep or len(table) < LEAST_ROWS or len(table.names) > MOST_COLUMNS:
        return
    if any(source.kind != "labels" for source in form.sources):
        return
    codes = {}
    if table.ids is not None:
        ids = table.ids.dictionary_encode()
        if len(ids.dictionary) == len(table) and len(form.sources) == 1:
            return  # one model's predictions, whatever describes its rows
        codes[str(table.id_column)] = np.array(ids.indices.fill_null(0))
    declared = (table.find(options.target), table.find(options.group))
    for name in table.names:
        if name not in declared and not table.holds_fractions(name):
            codes[name] = table.labels(name).codes

    keys = _key_columns(codes, len(table))
    if keys is not None:
        first, second = keys
        raise table.frame.error(
            f"it seems to have a row for each {first!r} and {second!r}; {REMEDY}, "
            "or if each column is a model, name one with --keep"
        )


def _key_columns(codes: dict[str, Array], rows: int) -> tuple[str, str] | None:
    """Two columns whose values come again, but seldom together, beside one of few values."""
    sizes = {name: int(column.max()) + 1 for name, column in codes.items()}
    repeating = [name for name in codes if 1 < sizes[name] <= DISTINCT_KEYS * rows]
    for first, second in itertools.combinations(repeating, 2):
        other_sizes = [sizes[name] for name in repeating if name not in (first, second)]
        if not other_sizes or max(sizes[first], sizes[second]) < KEYS_PER_CLASS * min(other_sizes):
            continue
        if sizes[first] * sizes[second] < DISTINCT_PAIRS * rows:
            continue
        pairs = codes[first].astype(np.int64) * (sizes[second] + 1) + codes[second]
        if len(np.unique(pairs)) >= DISTINCT_PAIRS * rows:
            return first, second
    return None
