"""One file of other models' predictions, in any of the forms that people save."""

import logging
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, one_hot, row_blocks, row_sums, softmax
from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.files import note_input
from mcs_cli.core.words import unguarded
from mcs_cli.data.frame import Frame, Words, as_words, cells_of, gaps
from mcs_cli.data.kinds import Column, Overrides
from mcs_cli.data.numbers import written
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import ABSENT, MISSING_NUMBER
from mcs_cli.io.ids import ids_of
from mcs_cli.io.prediction_file import OWN_COLUMNS, classes_of
from mcs_cli.io.reading import open_sheet, suffix_of
from mcs_cli.io.sheet import Sheet, is_unnamed

log = logging.getLogger(__name__)
ROUNDING = 0.03  # how far from 1 a row of rounded probabilities may sum
TRUTH = re.compile(r"(?i)y|y_true|truth|true|actual|target|label|class")
ANSWER = re.compile(r"(?i)(y_)?pred(iction|icted|ict)?([ _-]?(label|class))?")


@dataclass(frozen=True, eq=False)
class Said:
    """One model's predictions. Each column of `values` supports a set of one or more classes."""

    name: str
    sets: list[tuple[str, ...]] | None  # None for a lone probability, as (other class, positive)
    values: Array  # NaN in a row that it lacks
    bare: bool = False  # whether it gave labels alone
    column: str = ""  # the name of a lone column


@dataclass(frozen=True, eq=False)
class PredictionFile:
    path: Path
    ids: pa.Array | None
    id_column: str | None
    models: list[Said]
    columns: list[str] = field(default_factory=list)  # those that the predictions came from


@dataclass(frozen=True)
class Reading:
    form: Format
    id_column: str | None = None
    logits: bool = False
    truth_column: str | None = None


def open_with_ids(path: Path, how: Reading) -> tuple[Frame, pa.Array | None, str | None]:
    """A file's ids, and its other columns."""
    sheet = (
        _open_arrays(path) if suffix_of(path) in (".npy", ".npz") else open_sheet(path, how.form)
    )
    lookup, names = sheet.lookup(), sheet.names
    found = lookup.find(how.id_column or "id")
    if how.id_column and not found and sheet.has_header:
        lookup.require(how.id_column)
    if not found and len(names) > 1:
        found = next((n for n in names[:2] if ID_NAME.fullmatch(n) and not is_unnamed(n)), None)
    texts = [
        found or names[0],
        *filter(ANSWER.fullmatch, names),
        *filter(TRUTH.fullmatch, names[1:] if len(names) < 4 else ()),
    ]
    columns = sheet.columns(texts if found or ID_NAME.fullmatch(names[0]) else texts[1:])
    if not found and len(names) > 1 and _names_rows(sheet.frame({"": columns[names[0]]})):
        found = names[0]
    ids = ids_of(columns.pop(found)) if found else None
    frame = sheet.frame({name: cells for name, cells in columns.items() if not is_unnamed(name)})
    for note in sheet.notes:
        log.info(f"{path}: {note}.")
    if not frame.columns:
        raise sheet.error("it has no column beside its ids; add the predictions")
    return frame, ids, found


def read_predictions(path: Path, how: Reading) -> PredictionFile:
    frame, ids, id_column = open_with_ids(path, how)
    names = [name for name in frame.columns if name != how.truth_column]
    answer = next(filter(ANSWER.fullmatch, names), None)
    if answer and len(names) > 2:  # scores say more than the label beside them
        names = [
            n
            for n in names
            if n != answer and not (answer == "prediction" and OWN_COLUMNS.fullmatch(n))
        ]
    numeric = [name for name in names if _has_numbers(frame.columns[name])]
    if len(numeric) > 1 or (numeric and _is_fractional(frame, numeric[0], how)) or answer in names:
        remarks = [n for n in names if n not in numeric and n != answer]
        remarks += [
            n for n in numeric if len(names) > 1 and n != answer and _is_truth(frame, n, how)
        ]
        if answer in names and any(_is_fractional(frame, n, how) for n in numeric if n != answer):
            remarks += [answer] * (answer not in numeric or not _is_fractional(frame, answer, how))
        if remarks:
            log.info(f"{path}: left out the column(s) {', '.join(remarks)}.")
        names = [name for name in names if name not in remarks]
    if not names:
        raise frame.error("it needs a column of labels or probabilities, or one for each class")
    lone = len(names) == 1
    models = (
        [_lone(frame, names[0], path.name, how)] if lone else _several(frame, names, path.name, how)
    )
    return PredictionFile(path, ids, id_column, models, names)


def labels_in(frame: Frame, name: str) -> Words:
    words = as_words(frame.columns[name])
    return Words(words.codes, [*map(unguarded, words.spellings)]).merged()


def _lone(frame: Frame, column: str, name: str, how: Reading) -> Said:
    if not _is_fractional(frame, column, how):
        labels = labels_in(frame, column)
        if _has_numbers(labels):
            labels = labels.without(ABSENT)
        limits.require(
            len(labels.spellings), limits.CLASSES, f"classes in {frame.origin}", "check it"
        )
        values = one_hot(labels.codes, max(1, len(labels.spellings)))
        values[labels.codes < 0] = np.nan
        return Said(name, [(label,) for label in labels.spellings], values, True, column)
    chances = _numbers(frame, column, how)
    if how.logits:
        chances = 0.5 + 0.5 * np.tanh(chances / 2)
    if (wrong := (chances < 0) | (chances > 1)).any():
        row = int(wrong.argmax())
        raise frame.error(
            f"{column!r} has {chances[row]:g} on {frame.place(row)}; give probabilities from 0 to "
            "1, "
            "or add --logits"
        )
    return Said(name, None, np.column_stack([1 - chances, chances]), column=column)


def _several(frame: Frame, names: list[str], name: str, how: Reading) -> list[Said]:
    """A column for each class, or else for each model, or for each model and class."""
    if all(_has_numbers(frame.columns[column]) for column in names):
        values = _side_by_side(frame, names, how)
        strays = _strays(values)
        negative = bool((values < 0).any())
        if (strays.mean() <= 0.8 and not (negative and how.logits)) or (
            not how.logits and negative and (values % 1 > 0).any()
        ):
            return [_scores(frame, name, names, values, strays)]
        groups: dict[str, dict[str, str]] = {}
        for column in names:
            model, _, label = re.sub(r"[ .:-](?=[^ _.:-]*$)", "_", column).rpartition("_")
            groups.setdefault(model, {})[label] = column
        if len(groups) > 1 and len({frozenset(own) for own in groups.values()}) == 1 < len(
            names
        ) / len(groups):
            renamed = (
                {label: frame.columns[column] for label, column in own.items()}
                for own in groups.values()
            )
            parts = zip(groups, (replace(frame, columns=own) for own in renamed), strict=True)
            return [
                said for model, own in parts for said in _several(own, [*own.columns], model, how)
            ]
        if how.logits:
            return [_scores(frame, name, names, softmax(values), np.zeros(len(values), bool))]
        fractional = (values % 1 > 0).any()
        if fractional and (np.nanmax(values) > 1 or not frame.has_header):
            return [_scores(frame, name, names, values, strays)]
    return [_lone(frame, column, column, how) for column in names]


def _scores(frame: Frame, name: str, columns: list[str], values: Array, strays: Array) -> Said:
    sets: list[tuple[str, ...]] = (
        [classes_of(column) for column in columns]
        if frame.has_header
        else [(str(k),) for k in range(len(columns))]
    )
    if "" in set().union(*sets) or Counter(map(frozenset, sets)).most_common(1)[0][1] > 1:
        raise frame.error("each column must name a class, or a set such as cat|dog, just once")
    total = row_sums(values)
    if len(holed := np.flatnonzero(np.isnan(total))):
        for row in holed[~np.isnan(values[holed]).all(axis=1)][:1]:
            column = columns[np.isnan(values[row]).argmax()]
            raise frame.error(f"{column!r} is empty on {frame.place(int(row))}; fill it in")
    if strays.any() or np.nanmin(values) < 0:
        row = int((strays | (values < 0).any(axis=1)).argmax())
        raise frame.error(
            f"the scores on {frame.place(row)} sum to {total[row, 0]:g} and the least is "
            f"{values[row].min():g}; give probabilities or masses, which are from 0 up and sum to "
            "1, "
            "or add --logits"
        )
    values /= total
    return Said(name, sets, values)


def _strays(values: Array) -> Array:
    """The rows that do not sum to 1, or in a file of percentages to 100."""
    total = row_sums(values)[:, 0]
    scale = 100 if np.mean(np.abs(total[:1000] - 100) < 100 * ROUNDING) > 0.5 else 1
    return np.abs(total / scale - 1) > max(ROUNDING, 0.005 * min(values.shape[1], 20))


def _side_by_side(frame: Frame, names: list[str], how: Reading) -> Array:
    columns = [_numbers(frame, name, how) for name in names]
    values = np.empty((len(frame), len(names)))
    for rows in row_blocks(
        len(frame), min(len(names), 100), cells=50_000
    ):  # a block stays in cache
        values[rows] = np.array([column[rows] for column in columns]).T
    return values


def _numbers(frame: Frame, name: str, how: Reading) -> Array:
    cells = frame.columns[name]
    percent = isinstance(cells, Words) and any(text.endswith("%") for text in cells.spellings[:20])
    column = Column(name, decimal=frame.decimal, unit="%" * percent)
    values = column.read(frame, Overrides(how.form.decimal))
    return values / 100 if percent else values


def _has_numbers(cells: Array | Words) -> bool:
    if not isinstance(cells, Words):
        return cells.dtype.kind == "f" and not np.isnan(cells).all()
    some = [text for text in cells.spellings[:100] if text not in MISSING_NUMBER]
    return 2 * sum(bool(found and found.unit in ("", "%")) for found in map(written, some)) >= max(
        1, len(some)
    )


def _is_fractional(frame: Frame, name: str, how: Reading) -> bool:
    if not _has_numbers(cells := frame.columns[name]):
        return False
    if isinstance(cells, Words):
        numbers = filter(None, map(written, cells.spellings))
        return any((number.under(number.mark) or 0) % 1 or number.unit == "%" for number in numbers)
    return bool((cells[:1000] % 1 > 0).any() or (cells % 1 > 0).any())


def _is_truth(frame: Frame, name: str, how: Reading) -> bool:
    """Out-of-fold tables often keep the true label, and the fold, beside the predictions."""
    named = TRUTH.fullmatch(name) or name.lower() in ("fold", "kfold")
    return bool(named) and name.lower() != "true" and not _is_fractional(frame, name, how)


def _names_rows(frame: Frame) -> bool:
    """Whether a first column holds ids: distinct words, or distinct whole numbers."""
    (cells,) = frame.columns.values()
    if gaps(cells).any():
        return False
    if isinstance(cells, Words):
        fractions = any(
            (n.under(n.mark) or 0) % 1 for n in filter(None, map(written, cells.spellings[:50]))
        )
        return len(cells.spellings) == len(cells) and not fractions
    return (
        cells.dtype.kind == "f"
        and not (cells % 1).any()
        and cells.max() > 1
        and len(np.unique(cells)) == len(cells)
    )


def _open_arrays(path: Path) -> Sheet:
    """Each array is a model, but for `id` and `classes`. Three axes are (model, row, class)."""
    try:
        loaded = np.load(note_input(path), allow_pickle=False)
        arrays = dict(loaded) if hasattr(loaded, "files") else {"": loaded}
    except FileNotFoundError:
        raise InputError(f"there is no file {path}; check the path") from None
    except Exception as error:  # zip, zlib and NumPy's own header each fail in their way
        raise InputError(
            f"{path} holds no plain arrays ({describe(error)}); save them without pickle"
        ) from None
    classes = arrays.pop("classes", arrays.pop("classes_", None))
    ids = arrays.pop("id", arrays.pop("ids", None))
    columns = {} if ids is None else {"id": ids}
    for key, array in [*arrays.items()]:
        if array.ndim == 3:
            arrays |= {f"{key}model{i}": own for i, own in enumerate(arrays.pop(key))}
    for key, array in arrays.items():
        if array.ndim == 2 and array.shape[1] > 1:
            names = (
                range(array.shape[1])
                if classes is None or len(classes) != array.shape[1]
                else classes
            )
            columns |= {
                f"{key}_" * (len(arrays) > 1) + str(n): own
                for n, own in zip(names, array.T, strict=True)
            }
        else:
            columns[key or "prediction"] = array.ravel()
    if len({len(own) for own in columns.values()}) != 1:
        raise InputError(f"the arrays of {path} need one row each for the same cases")
    cells = [
        own.astype(float) if own.dtype.kind in "fiu" else cells_of(own.tolist())
        for own in columns.values()
    ]
    return Sheet(
        path,
        [*columns],
        lambda as_text: [*cells],
        header_line=int(len(arrays) > 1 or classes is not None),
    )
