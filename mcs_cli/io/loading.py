"""From a dataset's entry in a spec, or a file to predict on, to coded rows."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.locations import data_folder, shipped
from mcs_cli.core.words import counted
from mcs_cli.data import bundled, generated, kinds, roles
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import Frame, Names, Words, as_words, gaps
from mcs_cli.data.kinds import Overrides
from mcs_cli.data.schema import Schema, without_words
from mcs_cli.data.settling import Declarations, dataset_of
from mcs_cli.data.source import DataSource, Format
from mcs_cli.data.spelling import ABSENT, match, near_miss
from mcs_cli.io import held_out_file
from mcs_cli.io.reading import open_sheet
from mcs_cli.io.sheet import Expected, Sheet, is_unnamed

log = logging.getLogger(__name__)


class NotFetchedError(InputError):
    """A dataset that cannot be bundled has not been downloaded."""


def load(source: DataSource, folder: Path = Path()) -> Dataset:
    """Paths are relative to `folder`. What was read from a user's file is logged."""
    name = source.title
    if source.path is not None:
        dataset = read(open_sheet(folder / source.path, source), source, folder)
        log.info(_statement(dataset, source.path))
        for caution in dataset.cautions:
            log.warning(f"in {dataset.name}, {caution}")
        return dataset
    if name in bundled.GENERATED:
        columns = generated.columns_of(name)
        return read(Sheet(Path(name), [*columns], lambda _: [*columns.values()]), source, folder)
    if name in bundled.REMOTE:
        path = data_folder() / f"{name}.csv"
        if not path.is_file():
            raise NotFetchedError(
                f"{name} is not bundled: run `mcs data fetch`, "
                f"or put {name}.csv in the folder that MCS_DATA_DIR names"
            )
    else:
        path = shipped("datasets") / f"{name}.csv"
        nominal = bundled.manifest()[name]["nominal_columns"].split(";")
        source = source.model_copy(update={"nominal": [*source.nominal, *filter(None, nominal)]})
    return read(open_sheet(path, source), source, folder)


def read(sheet: Sheet, source: DataSource, folder: Path = Path()) -> Dataset:
    find, declared, notes = sheet.lookup().require, sheet.declared, list(sheet.notes)
    named, group, time, weight = (
        name and find(name)
        for name in (
            source.target or declared.target,
            source.group,
            source.time,
            source.weight or declared.weight,
        )
    )
    kept = frozenset(map(find, [*source.keep, *source.nominal]))
    nominal = declared.nominal | {*map(find, source.nominal)}
    dropped = {*map(find, source.drop), *(declared.unused - kept), *filter(None, [group, weight])}
    last = [name for name in sheet.names if name not in dropped and not is_unnamed(name)][-1:]
    frame = sheet.read([*nominal, *filter(None, [group]), *([named] if named else last)])
    frame = without_words(frame, source.missing or [])
    filled = [n for n, cells in frame.columns.items() if not (is_unnamed(n) and gaps(cells).all())]
    candidates = [name for name in filled if name not in dropped]
    if len({*candidates, *filter(None, [named])}) < 2:
        raise sheet.error("it needs a feature column and a label column; check `separator`, `drop`")
    target = named or roles.default_target(frame, [n for n in candidates if n != time])
    overrides = Overrides(source.decimal, source.dates)
    frame, labels = _labelled(frame, target, source, notes)
    if weight:
        frame, labels = _weighted(frame, labels, weight, overrides, notes)
    roles.check_target(frame, target, labels, target in nominal)
    class_list, codes = ClassList.of(labels.spellings, labels.codes, source.positive)
    features = {name: frame.columns[name] for name in candidates if name != target}
    declarations = Declarations(nominal, kept, time, has_groups=bool(group))
    dataset = dataset_of(
        replace(frame, columns=features), codes, class_list, overrides, declarations
    )
    schema = replace(
        dataset.schema,
        header=sheet.names,
        target=target,
        encoding=sheet.encoding,
        missing=source.missing or [],
    )
    dataset = replace(
        dataset,
        name=source.title,
        schema=schema,
        target=target,
        unused=[*(name for name in filled if name in dropped - {target}), *dataset.unused],
        notes=notes + dataset.notes,
    )
    if group:
        dataset = replace(dataset, group=group, groups=_groups(frame, group))
    if time:
        dataset = replace(dataset, times=_quantities(frame, time, "time", overrides))
    if weight:
        dataset = replace(dataset, weights=_quantities(frame, weight, "weight", overrides))
    if source.test is None:
        return dataset
    return _with_test(dataset, frame, folder / source.test, source)


def open_like(path: Path, form: Format, schema: Schema, classes: Sequence[str]) -> Sheet:
    """Another file of a table, with its columns under the names that they had in training."""
    words = {word for column in schema.columns for word in column.categories or ()}
    marks = [column.decimal for column in schema.columns if column.decimal]
    mark = "," if "," in marks else next(iter(marks), None)
    expected = Expected(
        schema.names, schema.header, frozenset([*words, *classes]), schema.encoding, mark
    )
    sheet = open_sheet(path, form, expected)
    if not sheet.has_header:
        unlabelled = [name for name in schema.header if name != schema.target]
        layouts = (schema.header, unlabelled, schema.names)
        fitting = [names for names in layouts if len(names) == len(sheet.names)]
        if not fitting:
            raise sheet.error(
                f"it has no header and {len(sheet.names)} columns, where training had "
                f"{len(schema.header)}; add a header row"
            )
        sheet.names = [*fitting[0]]
    lookup = sheet.lookup()
    found = {name: lookup.find(name) for name in schema.header or schema.names}
    if absent := [name for name in schema.names if not found.get(name)]:
        raise sheet.error(
            f"it lacks the column(s) {', '.join(map(repr, absent[:10]))}; "
            "add them under the names that they had in training"
        )
    renamed = {here: name for name, here in found.items() if here and name not in lookup.exact}
    sheet.names = [renamed.get(name, name) for name in sheet.names]
    return sheet


def read_like(frame: Frame, form: Format, schema: Schema) -> list[Array]:
    frame = without_words(frame, schema.missing if form.missing is None else form.missing)
    return schema.read(frame, Overrides(form.decimal, form.dates))


def _with_test(dataset: Dataset, training: Frame, path: Path, source: DataSource) -> Dataset:
    """The test file's rows after the others. They are read as `predict` would read them."""
    schema, names = dataset.schema, dataset.class_list.names
    sheet = open_like(path, source, schema, names)
    target, notes = sheet.lookup().require(dataset.target), [*dataset.notes, *sheet.notes]
    group = sheet.lookup().find(dataset.group) if dataset.group else None
    as_text = [*schema.nominal, target, *filter(None, [group])]
    frame = without_words(sheet.read(as_text), schema.missing)
    frame, labels = _labelled(frame, target, source, notes)
    if group and dataset.group:
        trained_groups = as_words(training.columns[dataset.group]).merged()
        held_out_file.require_new_groups(frame, group, trained_groups)
    _require_later(frame, training, source)
    places = match(names, labels.spellings)
    for place in np.flatnonzero(places < 0).tolist():
        if (alike := near_miss(names, labels.spellings[place])) or (places < 0).all():
            raise frame.error(
                f"the target {frame.quote(target, labels, place)}, where training has "
                f"{alike or names[0]!r}; spell the classes alike"
            )
    new = [labels.spellings[place] for place in np.flatnonzero(places < 0)]
    notes += [f"the class {name!r} is in the test file alone" for name in new[:5]]
    first = dataset.class_list.first
    places[places < 0] = len(names) + np.arange(len(new))
    appearance = np.append(first.argsort(), len(names) + np.arange(len(new)))
    codes = appearance[np.append(dataset.labels, places[labels.codes])]
    class_list, codes = ClassList.of([*(names[code] for code in first), *new], codes)

    def longer(training: Array | None) -> Array | None:
        return None if training is None else np.pad(training, (0, len(frame)), "edge")

    whole = replace(
        dataset,
        values=[*map(np.append, dataset.values, read_like(frame, source, schema))],
        labels=codes,
        class_list=class_list.with_positive(source.positive, codes[: len(dataset)]),
        groups=longer(dataset.groups),
        weights=longer(dataset.weights),
        times=longer(dataset.times),
        test_rows=len(frame),
        notes=notes,
    )
    return held_out_file.without_copies_of_test_rows(whole, frame)


def _require_later(test: Frame, training: Frame, source: DataSource) -> None:
    """Its times are read as training's were."""
    name = Names(training.columns, training.origin).find(source.time or "")
    if name is not None and name in test.columns:
        overrides = Overrides(source.decimal, source.dates)
        column, trained = kinds.settle(name, training, overrides)
        held_out_file.require_later(test, column.read(test, overrides), trained)


def _weighted(
    frame: Frame, labels: Words, name: str, overrides: Overrides, notes: list[str]
) -> tuple[Frame, Words]:
    """The rows that have some weight, and their labels. The others are as if absent."""
    rows = np.flatnonzero(_quantities(frame, name, "weight", overrides))
    if len(rows) == len(frame):
        return frame, labels
    notes.append(f"left out {len(frame) - len(rows):,} row(s) of weight 0")
    return frame.rows(rows), labels[rows]


def _labelled(
    frame: Frame, target: str, source: DataSource, notes: list[str]
) -> tuple[Frame, Words]:
    """The rows that have a label, and their labels."""
    labels = as_words(frame.columns[target])
    for place, text in enumerate(labels.spellings) if source.missing is None else ():
        if text in ABSENT:
            raise frame.error(
                f"the target {frame.quote(target, labels, place)}; set `missing: [{text}]` if that "
                "is no label, or `missing: []` if it is a class"
            )
    bare = labels.codes < 0
    if bare.all():
        raise frame.error(f"the target {target!r} is empty; name the class column with `target`")
    if bare.any():
        rows = np.flatnonzero(bare)
        rows = rows[~np.all([gaps(cells[rows]) for cells in frame.columns.values()], axis=0)]
        notes += [
            f"left out {len(rows):,} row(s) without a label, the first on {frame.place(int(row))} "
            f"of {Path(frame.origin).name}"
            for row in rows[:1]
        ]
        frame, labels = frame.rows(np.flatnonzero(~bare)), labels[np.flatnonzero(~bare)]
    return frame, labels.merged()


def _groups(frame: Frame, name: str) -> Array:
    codes = as_words(frame.columns[name]).merged().codes
    if codes.min() < 0:
        where = frame.place(int(codes.argmin()))
        raise frame.error(f"the group column {name!r} is empty on {where}; fill it in")
    return codes


def _quantities(frame: Frame, name: str, role: str, overrides: Overrides) -> Array:
    column, values = kinds.settle(name, frame, overrides)
    wrong = ~np.isfinite(values) | (column.kind == "category")
    if role == "weight":
        wrong |= (values < 0) | (column.kind == "date") | (not values.any())
    if wrong.any():
        wanted = "a date or a number" if role == "time" else "a number from 0 up"
        where = frame.place(int(wrong.argmax()))
        raise frame.error(f"the {role} column {name!r} needs {wanted} on {where}; mend it")
    if role == "time" and not np.ptp(values):
        raise frame.error(f"the time column {name!r} has one value; name another, or remove `time`")
    return values


def _statement(dataset: Dataset, path: str) -> str:
    def some(names: list[str]) -> str:
        return ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")

    nominal, classes = dataset.schema.nominal, dataset.class_list.names
    found = f"{len(nominal)} nominal: {some(nominal)}" if nominal else "none nominal"
    dated = [column.name for column in dataset.schema.columns if column.kind == "date"]
    found += f"; dates: {some(dated)}" * bool(dated)
    opening = (
        f"Read {path}: {len(dataset):,} rows, {counted(len(dataset.values), 'feature')} ({found}), "
        f"target {dataset.target!r} with {len(classes)} classes ({some(classes)})"
    )
    more = [f"and {len(dataset.notes) - 20:,} more notes"] * (len(dataset.notes) > 20)
    return "\n  ".join([opening, *dataset.notes[:20], *more])
