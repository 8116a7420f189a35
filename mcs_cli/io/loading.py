"""From a dataset's entry in a spec, or a file to predict on, to coded rows."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mcs_cli.core.errors import InputError
from mcs_cli.core.locations import data_folder, shipped
from mcs_cli.data import bundled, generated, roles
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import Features
from mcs_cli.data.schema import Schema
from mcs_cli.data.source import Source
from mcs_cli.io.sheet import Sheet

log = logging.getLogger(__name__)


class NotFetchedError(InputError):
    """A dataset that cannot be bundled has not been downloaded."""


def load(source: Source, folder: Path = Path()) -> Dataset:
    """Paths are relative to `folder`. What was read from a user's file is logged."""
    if source.path is not None:
        dataset = read(Sheet.open(folder / source.path, source), source, folder)
        log.info(_statement(dataset, source.path))
        return dataset
    name = source.title
    if name in bundled.GENERATED:
        content = getattr(generated, name)().to_csv(index=False, lineterminator="\n")
        return read(Sheet.of_text(Path(name), content, source), source, folder)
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
    return read(Sheet.of_text(path, path.read_text("utf-8"), source), source, folder)


def read(sheet: Sheet, source: Source, folder: Path = Path()) -> Dataset:
    declared = sheet.declared
    nominal = [*map(sheet.column, source.nominal), *(declared.nominal if declared else [])]
    group = [sheet.column(source.group)] if source.group else []
    dropped = [*map(sheet.column, source.drop), *group]
    named = source.target or (declared.target if declared else None)
    candidates = [name for name in sheet.filled_names() if name not in dropped]
    if len(candidates) < 2:
        raise sheet.error("it needs a feature column and a label column; check `separator`, `drop`")
    target = sheet.column(named) if named else candidates[-1]

    notes = list(sheet.notes)
    frame = _labelled(sheet, sheet.read({target, *nominal, *dropped}), target, notes)
    roles.check_target(sheet, frame[target], target in nominal)
    if not named and (likely := roles.likely_target(sheet, target)):
        notes.append(f"took the last column as the target, not {likely!r} (`target` overrides)")

    features, kept, ids = {}, [*map(sheet.column, [*source.keep, *source.nominal])], []
    for name in sheet.filled_names():
        if name != target and name not in dropped:
            column = frame[name] if name in nominal else sheet.numbers_or_text(frame[name])
            if name in kept or not roles.is_identifier(column):
                features[name] = column
            else:
                notes.append(f"left out {name!r}, which looks like an id (`keep` overrides)")
                ids.append(name)
    if not features:
        raise sheet.error("no feature column is left; list one under `keep`")

    rows = pd.DataFrame(features | {name: frame[name] for name in [target, *group]})
    if source.test is not None:
        schema = Schema.of(rows)
        other = Sheet.open(folder / source.test, source)
        name_columns(other, sheet.names, schema)
        tests = matching(other, schema)
        rows = pd.concat([rows, _labelled(other, tests, target, notes)], ignore_index=True)
    if group and rows[group[0]].isna().any():
        raise sheet.error(f"the group column {group[0]!r} has empty cells; fill them in")
    return Dataset.of(
        source.title,
        rows[list(features)],
        rows[target],
        rows[group[0]] if group else None,
        test_rows=len(rows) - len(frame),
        unused=[name for name in dict.fromkeys([*dropped, *ids]) if name != target],
        columns=sheet.names,
        identifier=next(iter(ids), None),
        notes=notes,
    )


def name_columns(sheet: Sheet, original: list[str], schema: Schema) -> None:
    """A file without a header has the columns of the training file, or its features, in order."""
    if not sheet.layout.has_header:
        fitting = [names for names in (original, schema.names) if len(names) == len(sheet.names)]
        if not fitting:
            raise sheet.error(
                f"it has no header and {len(sheet.names)} columns, where training had "
                f"{len(original)}; add a header row"
            )
        sheet.names[:] = fitting[0]


def note_unknown_categories(frame: pd.DataFrame, schema: Schema, table: Features) -> None:
    for name, codes in zip(schema.names, table.values.T, strict=True):
        if name in schema.nominal and len(new := frame[name][np.isnan(codes)].dropna()):
            log.warning(
                f"{name!r} has {len(new):,} value(s) that training did not have, "
                f"such as {new.iloc[0]!r}; they count as missing"
            )


def matching(sheet: Sheet, schema: Schema, extra: Sequence[str] = ()) -> pd.DataFrame:
    """A file's columns by name, typed as in training, followed by `extra` as text."""
    absent = [name for name in schema.names if sheet.find(name) is None]
    if absent:
        raise sheet.error(
            f"it lacks the column(s) {', '.join(map(repr, absent[:10]))}; "
            "add them under the names that they had in training"
        )
    worded = [*schema.nominal, *extra]
    frame = sheet.read([sheet.column(name) for name in worded])
    columns = {name: frame[sheet.column(name)] for name in [*schema.names, *extra]}
    return pd.DataFrame(
        {name: cells if name in worded else sheet.numbers(cells) for name, cells in columns.items()}
    )


def _labelled(sheet: Sheet, frame: pd.DataFrame, target: str, notes: list[str]) -> pd.DataFrame:
    bare = frame[target].isna()
    if bare.all():
        raise sheet.error(f"the target {target!r} is empty; name the class column with `target`")
    if bare.any():
        first = sheet.line(bare.idxmax())
        notes.append(
            f"left out {bare.sum():,} row(s) without a label, the first on line {first} "
            f"of {sheet.path.name}"
        )
    return frame[~bare]


def _statement(dataset: Dataset, path: str) -> str:
    def some(names: list[str]) -> str:
        return ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")

    nominal = dataset.schema.nominal
    kinds = f"{len(nominal)} nominal: {some(nominal)}" if nominal else "none nominal"
    found = (
        f"Read {path}: {len(dataset):,} rows, {dataset.rows.table.width} features ({kinds}), "
        f"target {dataset.target!r} with {len(dataset.classes)} classes ({some(dataset.classes)})"
    )
    return "\n  ".join([found, *dataset.notes])
