"""Reading a prediction file's values, as its form says."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.blending.forms import Form, SourceForm, settle, stray_rows
from mcs_cli.blending.table import PredictionTable, ReadingOptions, open_table
from mcs_cli.core.arrays import Array, one_hot, row_blocks, row_sums, softmax
from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import Names

CACHED_CELLS = 50_000  # a block of this size is turned from columns into rows within the cache


@dataclass(frozen=True)
class NamedPath:
    """A file, and the name that the model in it goes by."""

    path: Path
    name: str
    is_chosen: bool = False  # whether the user gave that name

    @classmethod
    def parse(cls, argument: str) -> "NamedPath":
        """FILE or NAME=FILE. A file such as lr=0.1.csv is still that file."""
        name, _, rest = argument.partition("=")
        if name and rest and not Path(argument).exists():
            return cls(Path(rest), name, is_chosen=True)
        return cls(Path(argument), Path(argument).name)


@dataclass(frozen=True, eq=False)
class PredictionFile:
    origin: NamedPath
    form: Form
    ids: pa.Array | None
    rows: int
    # For each source (row, set of classes), with NaN in a row that it lacks. A lone probability
    # has two columns: the other class's, and its own.
    values: dict[SourceForm, Array]

    @property
    def path(self) -> Path:
        return self.origin.path

    def without(self, source: SourceForm, reason: str) -> "PredictionFile":
        return replace(self, form=self.form.without(source, reason))


def named_paths(arguments: Sequence[str]) -> list[NamedPath]:
    """Files of one name in several folders are told apart by those folders."""
    given = [NamedPath.parse(argument) for argument in arguments]
    paths = list(given)
    uses = Counter(path.name for path in paths)
    for place, path in enumerate(given):
        if uses[path.name] == 1:
            continue
        if path.is_chosen:
            raise InputError(f"the name {path.name!r} is given to two files; give each its own")
        folders = [other.path.absolute().parent for other in given if other.name == path.name]
        inner = path.path.absolute()
        with suppress(ValueError):  # folders on several drives have nothing in common
            inner = inner.relative_to(os.path.commonpath(folders))
        paths[place] = replace(path, name=inner.as_posix())
    names = numbered_apart([path.name for path in paths])
    return [replace(path, name=name) for path, name in zip(paths, names, strict=True)]


def numbered_apart(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that has come before.

    >>> numbered_apart(["a", "b", "a"])
    ['a', 'b', 'a#2']
    """
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return distinct


def read_files(
    origins: Sequence[NamedPath], options: ReadingOptions, learned: Sequence[Form | None]
) -> list[PredictionFile]:
    """`learned` has the form that each model's file had when a blend was learned, if it was."""
    files = []
    for origin, form in zip(origins, learned, strict=True):
        files.append(_read_file(origin, options, form))
    pa.default_memory_pool().release_unused()
    used = [name for file in files for name in sorted(file.form.columns)]
    for name in options.keep:
        Names(used, "the files, in --keep").require(name)
    return files


def _read_file(origin: NamedPath, options: ReadingOptions, learned: Form | None) -> PredictionFile:
    likely_ids = []
    if learned is not None and learned.id_column is not None:
        likely_ids.append(learned.id_column)
    if learned is not None and options.logits:
        learned = None
    if learned is not None and any(source.logits for source in learned.sources):
        options = replace(options, logits=True)

    table = open_table(origin.path, options, likely_ids)
    form = settle(table, options, learned)
    readers = {"scores": _read_scores, "probability": _read_probability, "labels": _read_labels}
    values = {source: readers[source.kind](table, source) for source in form.sources}
    return PredictionFile(origin, form, table.ids, len(table), values)


def _read_labels(table: PredictionTable, source: SourceForm) -> Array:
    labels = table.labels(source.columns[0])
    values = one_hot(labels.codes, len(labels.spellings))
    values[labels.codes < 0] = np.nan
    return values


def _read_probability(table: PredictionTable, source: SourceForm) -> Array:
    (column,) = source.columns
    chances = table.numbers(column)
    if source.logits:
        chances = 0.5 + 0.5 * np.tanh(chances / 2)  # the logistic function, without overflow
    outside = (chances < 0) | (chances > 1)
    if outside.any():
        row = int(outside.argmax())
        raise table.frame.error(
            f"{column!r} has {chances[row]:g} on {table.frame.place(row)}; "
            "give probabilities from 0 to 1 and no other numbers, or add --logits"
        )
    return np.column_stack([1 - chances, chances])


def _read_scores(table: PredictionTable, source: SourceForm) -> Array:
    values = _side_by_side([table.numbers(column) for column in source.columns])
    totals = row_sums(values)[:, 0]
    _require_whole_rows(table, source, values, np.flatnonzero(np.isnan(totals)))
    if source.logits:
        return softmax(values.clip(max=np.finfo(float).max / 2))  # infinity is certainty

    wrong = stray_rows(totals, len(source.columns))
    if np.nanmin(values) < 0:
        wrong |= (values < 0).any(axis=1)
    if wrong.any():
        row = int(wrong.argmax())
        raise table.frame.error(
            f"the scores on {table.frame.place(row)} sum to {totals[row]:g} and the least is "
            f"{values[row].min():g}; give probabilities or masses, which are from 0 up and sum "
            "to 1, or add --logits"
        )
    values /= totals[:, None]
    return values


def _require_whole_rows(
    table: PredictionTable, source: SourceForm, values: Array, gapped: Array
) -> None:
    """A row may be empty altogether, but not in part."""
    partial = gapped[~np.isnan(values[gapped]).all(axis=1)]
    if len(partial):
        row = int(partial[0])
        column = source.columns[np.isnan(values[row]).argmax()]
        raise table.frame.error(f"{column!r} is empty on {table.frame.place(row)}; fill it in")


def _side_by_side(columns: Sequence[Array]) -> Array:
    values = np.empty((len(columns[0]), len(columns)))
    for rows in row_blocks(len(values), min(len(columns), 100), CACHED_CELLS):
        values[rows] = np.array([column[rows] for column in columns]).T
    return values
