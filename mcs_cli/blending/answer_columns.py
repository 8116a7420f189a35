"""Recognising a table that has a row for each answer: an item, a source and what it answered."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcs_cli.blending import column_names
from mcs_cli.blending.forms import Form
from mcs_cli.blending.table import PredictionTable, ReadingOptions
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data.frame import Frame, TextColumn
from mcs_cli.data.spelling import match_spellings
from mcs_cli.io.ids import as_ids
from mcs_cli.io.sheet import Sheet

REMEDY = "name the columns with --columns ITEM,SOURCE,ANSWER"
# How such a table is known by its cells, where its names say nothing.
LEAST_ROWS = 6  # fewer show no pattern
MOST_KEYS = 6  # the items and the sources are sought among the columns with the most values
DISTINCT_PAIRS = 0.8  # of the rows; a source seldom answers an item twice
DISTINCT_KEYS = 0.75  # of the rows, at most; items and sources come again
KEYS_PER_CLASS = 1.5  # at least; models' columns would all have about as many values
MODELS_AGREE = 0.1  # on so many more of the rows than chance would have it, at least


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
    answers = _named_as_answers(names)
    if not items or not sources:
        return None
    # A prediction file may have an id and a column called model. Its ids do not come again.
    has_sure_keys = bool(sure_items and sure_sources)
    is_sure = has_sure_keys and bool(answers)
    if not is_sure and not _has_repeats(sheet, items):
        return None
    if has_sure_keys and not answers:
        # If --keep names the answers, the reader of this form says that it has no effect here.
        answers = _named_as_answers(_spelt_as_in(sheet, options.keep))
    if answers:
        return _one_of_each(sheet, items, sources, answers)
    if options.keep:
        return None
    raise _row_for_each(sheet, items[0], sources[0])


def _one_of_each(
    sheet: Sheet, items: list[str], sources: list[str], answers: list[str]
) -> AnswerColumns:
    """The only column for each role. Several for one role are refused."""
    for candidates in (items, sources, answers):
        if len(candidates) > 1:
            raise sheet.error(
                f"it has a row for each answer, but {listing(candidates)} are named alike; {REMEDY}"
            )
    return AnswerColumns(items[0], sources[0], answers[0])


def _without_declared(sheet: Sheet, options: ReadingOptions) -> list[str]:
    """The names of the columns to which the user has given no other role."""
    declared = _spelt_as_in(sheet, [options.target, options.group, *options.keep])
    return [name for name in sheet.names if name not in declared]


def _spelt_as_in(sheet: Sheet, requested: Sequence[str | None]) -> list[str]:
    """The sheet's own names for those of the requested columns that it has."""
    lookup = sheet.lookup()
    found = {lookup.find(name) for name in requested if name is not None}
    return [name for name in sheet.names if name in found]


def _named_as_answers(names: Sequence[str]) -> list[str]:
    return _matching(names, column_names.ANNOTATION) + _matching(names, column_names.ANSWER)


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
    if options.keep or len(table) < LEAST_ROWS:
        return
    if any(source.kind != "labels" for source in form.sources):
        return
    columns = {}
    if table.ids is not None:
        ids = table.ids.dictionary_encode()
        if len(ids.dictionary) < len(table):
            codes = np.array(ids.indices.fill_null(0))
            columns[str(table.id_column)] = TextColumn(codes, ids.dictionary.to_pylist())
        elif len(form.sources) == 1:
            return  # one model's predictions, whatever describes its rows
    declared = (table.find(options.target), table.find(options.group))
    for name in table.names:
        if name not in declared and not table.holds_fractions(name):
            columns[name] = table.labels(name)

    keys = _key_columns(columns, len(table))
    if keys is not None:
        raise _row_for_each(table.frame, *keys)


def _row_for_each(table: Sheet | Frame, first: str, second: str) -> InputError:
    return table.error(
        f"it seems to have a row for each {first!r} and {second!r}; {REMEDY}, "
        "or if it has a column for each model, name one with --keep"
    )


def _key_columns(columns: dict[str, TextColumn], rows: int) -> tuple[str, str] | None:
    """Two columns that look like items and sources, beside one with as few values as answers."""
    sizes = {name: len(column.spellings) for name, column in columns.items()}
    repeating = [name for name in columns if 1 < sizes[name] <= DISTINCT_KEYS * rows]
    repeating.sort(key=sizes.__getitem__, reverse=True)
    for first, second in itertools.combinations(repeating[:MOST_KEYS], 2):
        other_sizes = [sizes[name] for name in repeating if name not in (first, second)]
        if not other_sizes or sizes[first] < KEYS_PER_CLASS * min(other_sizes):
            continue
        if _are_keys(columns[first], columns[second]):
            return first, second
    return None


def _are_keys(larger: TextColumn, smaller: TextColumn) -> bool:
    """Whether the columns' values seldom meet twice, and do not agree as models' labels would."""
    rows = len(larger.codes)
    if len(larger.spellings) * len(smaller.spellings) < DISTINCT_PAIRS * rows:
        return False
    is_filled = (larger.codes >= 0) & (smaller.codes >= 0)
    larger_codes = larger.codes[is_filled].astype(np.int64)
    smaller_codes = smaller.codes[is_filled]
    pairs = larger_codes * len(smaller.spellings) + smaller_codes
    if len(np.unique(pairs)) < DISTINCT_PAIRS * rows:
        return False
    in_larger = match_spellings(larger.spellings, smaller.spellings)
    agreement = np.mean(in_larger[smaller_codes] == larger_codes)
    return bool(agreement < 1 / len(larger.spellings) + MODELS_AGREE)
