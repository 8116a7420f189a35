"""Other models' prediction files, joined by id and by class name."""

import logging
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, row_blocks, row_sums
from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format
from mcs_cli.io.sheet import Sheet

SET_SEPARATOR = "|"
ROUNDING = 0.03  # how far from 1 a row of rounded probabilities may sum


@dataclass(frozen=True, eq=False)
class Predictions:
    """One file. Each column of `values` supports a set of one or more classes."""

    path: Path
    ids: pd.Index
    sets: list[tuple[str, ...]]
    values: Array

    def in_order_of(self, other: "Predictions") -> "Predictions":
        if self.ids.equals(other.ids):
            return self
        places = locate(other.ids, other.path, self)
        if len(places) < len(self.ids):
            locate(self.ids, self.path, other)
        return Predictions(self.path, other.ids, self.sets, self.values.take(places, axis=0))


def locate(ids: pd.Index, source: Path, within: Predictions) -> Array:
    places = within.ids.get_indexer(ids)
    if (places < 0).any():
        raise InputError(
            f"{within.path} lacks the id {ids[places.argmin()]!r} ({(places < 0).sum():,} in all), "
            f"which {source} has; give all files the same ids"
        )
    return places


def read_predictions(path: Path, form: Format) -> Predictions:
    sheet, id_column = _open(path, form)
    others = [
        name
        for name in sheet.filled_names()
        if name != id_column and not name.startswith("unnamed ")
    ]
    label_column = sheet.find("prediction")
    frame = sheet.read([id_column, *filter(None, [label_column])])
    ids = _ids(sheet, frame[id_column])
    remarks = [name for name in others if name != label_column and sheet.is_all_words(frame[name])]
    columns = [name for name in others if name not in (label_column, *remarks)]
    if remarks:
        logging.getLogger(__name__).info(f"{path}: left out the text of {', '.join(remarks)}.")
    if not columns:
        if label_column is None:
            raise sheet.error("it needs a `prediction` column, or a column for each class")
        codes, classes = pd.factorize(_filled(sheet, frame[label_column]))
        limits.require(len(classes), limits.CLASSES, f"classes in {path}", "check `prediction`")
        return Predictions(
            path, ids, [(_unescaped(name),) for name in classes], np.eye(len(classes))[codes]
        )

    sets = [
        tuple(_unescaped(part.strip()) for part in name.split(SET_SEPARATOR)) for name in columns
    ]
    if "" in set().union(*sets) or Counter(map(frozenset, sets)).most_common(1)[0][1] > 1:
        raise sheet.error("each column must name a class, or a set such as cat|dog, just once")
    return Predictions(path, ids, sets, _shares(sheet, frame[columns]))


def _shares(sheet: Sheet, frame: pd.DataFrame) -> Array:
    """The columns side by side, with each row summing to 1."""
    remedy = "a class's column holds its scores"
    columns = [_filled(sheet, sheet.numbers(frame[name], remedy)).to_numpy() for name in frame]
    values = np.empty(frame.shape)
    for rows in row_blocks(len(frame), len(columns), cells=50_000):  # a block stays in cache
        np.stack([column[rows] for column in columns], axis=1, out=values[rows])
    total = row_sums(values)
    scale = 100 if abs(np.median(total) - 100) < 100 * ROUNDING else 1  # percentages
    wrong = np.abs(total[:, 0] / scale - 1) > max(ROUNDING, 0.005 * min(len(columns), 20))
    if wrong.any() or values.min() < 0:
        row = int((wrong | (values < 0).any(axis=1)).argmax())
        raise sheet.error(
            f"the scores on line {sheet.line(row)} sum to {total[row, 0]:g} and the least is "
            f"{values[row].min():g}; give probabilities or masses, which are from 0 up and sum to 1"
        )
    values /= total
    return values


def read_labels(path: Path, form: Format) -> pd.Series:
    """True classes by id. A row without a label is left out."""
    sheet, id_column = _open(path, form)
    others = [name for name in sheet.filled_names() if name != id_column]
    column = others[0] if len(others) == 1 else sheet.column("label")
    frame = sheet.read([id_column, column])
    labels = frame[column].set_axis(_ids(sheet, frame[id_column])).dropna()
    if labels.empty:
        raise sheet.error(f"the column {column!r} is empty; fill in some labels")
    return labels.map({label: _unescaped(label) for label in labels.unique()})


def _open(path: Path, form: Format) -> tuple[Sheet, str]:
    sheet = Sheet.open(path, form.model_copy(update={"header": True}))
    if (found := sheet.find("id")) is None:
        raise sheet.error(f"it has no `id` column among {', '.join(sheet.names[:8])}; add one")
    return sheet, found


def _ids(sheet: Sheet, column: pd.Series) -> pd.Index:
    ids = pd.Index(_filled(sheet, column))
    if not ids.is_unique:
        row = int(ids.duplicated().argmax())
        raise sheet.error(
            f"the id {ids[row]!r} comes again on line {sheet.line(row)}; keep one row of it"
        )
    return ids


def _filled(sheet: Sheet, column: pd.Series) -> pd.Series:
    if (gaps := column.isna()).any():
        raise sheet.error(
            f"{column.name!r} is empty on line {sheet.line(gaps.idxmax())}; fill it in"
        )
    return column


def _unescaped(name: str) -> str:
    """Without the apostrophe that mcs writes before what a spreadsheet would run."""
    return re.sub(r"^'(?=[=+\-@].)", "", name)
