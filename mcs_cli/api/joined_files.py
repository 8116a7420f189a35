"""Prediction files joined by id and by class, as the outputs of one pool."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, row_blocks, row_sums
from mcs_cli.core.errors import InputError, unknown
from mcs_cli.core.threads import Mapper, in_turn
from mcs_cli.core.words import counted, listing
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import Words
from mcs_cli.data.spelling import match, natural_order, near_miss
from mcs_cli.evidence.masses import Masses, bitmask, frame, merged
from mcs_cli.io import ids as row_ids
from mcs_cli.io.arrow import arrow_numbers
from mcs_cli.io.predictions import (
    TRUTH,
    PredictionFile,
    Reading,
    Said,
    labels_in,
    open_with_ids,
    read_predictions,
)
from mcs_cli.pools.outputs import OutOfFold, Outputs

log = logging.getLogger(__name__)
_PREFIX = re.compile(
    r"(?i)(y_)?(probability|proba|prob|pred|score|logit|p)[ _.-]+(class[ _.-]?)?(?=.)"
)
_LOOSE_PREFIX = re.compile(
    rf"{_PREFIX.pattern}|(proba|prob|class|p|c)[ _.-]?(?=-?\d)|class[ _.-](?=.)"
)
_SECOND_IS_POSITIVE = [["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"], ["n", "y"]]


@dataclass(frozen=True, eq=False)
class Joined:
    """Rows are in the first file's order, followed by those that only others have."""

    names: list[str]
    ids: pa.Array
    outputs: Outputs
    known: OutOfFold | None
    bare: bool  # whether the files hold labels alone
    first: PredictionFile  # without its values
    first_codes: list[int]  # the classes of its columns
    lone_column: str | None  # "labels" or "probability", if that is all that the first file has


def join(
    paths: Sequence[Path],
    how: Reading,
    labels: str | None = None,
    positive: str | None = None,
    class_list: ClassList | None = None,
    mapper: Mapper = in_turn,
) -> Joined:
    """`labels` is a file, or a column of the first one. `class_list` is that of a saved blend."""
    if labels is not None and not Path(labels).exists() and not Path(labels).suffix:
        how = replace(how, truth_column=labels)
    files = [read_predictions(path, how) for path in paths]
    pa.default_memory_pool().release_unused()
    ids, places = _rows(files, mapper)
    truth = (
        None
        if labels is None
        else _truth(paths[0] if how.truth_column else Path(labels), how, files, ids)
    )
    models = [(said, own) for file, own in zip(files, places, strict=True) for said in file.models]
    first = replace(files[0], models=[])
    lone = models[0][0].column and ("labels" if models[0][0].bare else "probability")
    del files
    said = [one for one, _ in models]
    if class_list is None:
        class_list = _classes(said, truth, positive)
    elif unknown_classes := [
        n
        for one in said
        for s in _stripped(one, class_list.names) or ()
        for n in s
        if match(class_list.names, [n])[0] < 0
    ]:
        raise unknown(
            "class, which the blend was not learned on:", unknown_classes[0], class_list.names
        )
    names, bare = [one.name for one in said], all(one.bare for one in said)
    spelt = [name for focal in _stripped(said[0], class_list.names) or () for name in focal]
    first_codes = match(class_list.names, spelt).tolist()
    del said
    outputs = _outputs(models, len(ids), class_list, positive)
    if outputs.present is not None:
        if not (anyone := outputs.present.any(axis=0)).all():
            raise InputError(
                f"no file has a prediction for the id {ids[anyone.argmin()].as_py()!r}; add one"
            )
        for name, lacking in zip(names, (~outputs.present).sum(axis=1).tolist(), strict=True):
            if lacking:
                log.info(f"{name} lacks {counted(lacking, 'row')}, and says nothing there.")
    known = None
    if truth is not None:
        rows = np.flatnonzero(truth.codes >= 0)
        codes = match(class_list.names, truth.spellings)[truth.codes[rows]]
        known = OutOfFold(outputs if len(rows) == len(ids) else outputs.rows(rows), codes)
    log.info(
        f"Read {counted(len(names), 'source')}: {len(ids):,} rows, "
        f"{len(class_list)} classes ({listing(class_list.names, 8)})."
    )
    return Joined(names, ids, outputs, known, bare, first, first_codes, lone or None)


def _rows(files: list[PredictionFile], mapper: Mapper) -> tuple[pa.Array, list[Array]]:
    """All ids, and where each file's rows are among them."""
    lengths = [len(file.models[0].values) for file in files]
    if any(file.ids is None for file in files):
        for file, length in zip(files, lengths, strict=True):
            if length != lengths[0]:
                raise InputError(
                    f"{file.path} has {length:,} rows and {files[0].path} {lengths[0]:,}, and a "
                    "file without ids is joined by position; give all files ids, or equal lengths"
                )
        named = [file for file in files if file.ids is not None]
        if any(
            (row_ids.locate(file.ids, named[0].ids) != np.arange(lengths[0])).any()
            for file in named[1:]
        ):
            raise InputError(
                "some files have no ids, and the others differ in order; give all files ids"
            )
        log.info("Joined the rows by position, as not every file has ids.")
        return named[0].ids if named else row_ids.numbered(lengths[0]), [
            np.arange(lengths[0])
        ] * len(files)
    ids: pa.Array = files[0].ids
    row_ids.require_distinct(ids, None, files[0].path)
    found = [*mapper(lambda file: row_ids.locate(file.ids, ids), files)]
    for place, file in enumerate(files):
        if (found[place] < 0).all():
            raise InputError(
                f"{file.path} shares no id with {files[0].path}; check their id columns"
            )
        if (found[place] < 0).any():
            row_ids.require_distinct(file.ids, None, file.path)
            found[place] = row_ids.locate(file.ids, ids)
            new = np.flatnonzero(found[place] < 0)
            found[place][new] = len(ids) + np.arange(len(new))
            ids = pa.concat_arrays([ids, file.ids.take(arrow_numbers(new))])  # type: ignore[union-attr]
        row_ids.require_distinct(file.ids, found[place], file.path)
    return ids, found


def _truth(path: Path, how: Reading, files: list[PredictionFile], ids: pa.Array) -> Words:
    """Each row's true class, if the file gives one."""
    table, own, _ = open_with_ids(path, how)
    names = [*table.columns]
    wanted = (
        [how.truth_column]
        if how.truth_column
        else names
        if len(names) == 1
        else filter(TRUTH.fullmatch, names)
    )
    column = next(
        (
            name
            for name in [*wanted, *files[0].columns[:1] * (not how.truth_column)]
            if name in names
        ),
        None,
    )
    if column is None:
        raise unknown(f"file, or column of {path}:", how.truth_column or "label", names)
    labels = labels_in(table, column)
    if not labels.spellings:
        raise table.error(f"the column {column!r} is empty; fill in some labels")
    if own is None or all(file.ids is None for file in files):
        if len(labels) != len(ids):
            raise table.error(
                f"it has {len(labels):,} rows for {len(ids):,}, and no ids join them; add ids"
            )
        return labels
    places = row_ids.locate(own, ids)
    if (places < 0).any():
        raise InputError(
            f"no file has the id {own[places.argmin()].as_py()!r} of {path}; add it, or remove its "
            "label"
        )
    row_ids.require_distinct(own, places, path)
    codes = np.full(len(ids), -1)
    codes[places] = labels.codes
    return Words(codes, labels.spellings)


def _stripped(said: Said, others: Sequence[str]) -> list[tuple[str, ...]] | None:
    """Its sets, without a prefix such as proba_ that all its columns have."""
    if said.sets is None or said.bare:
        return said.sets
    names = [name for own in said.sets for name in own]
    if (match(others, names) >= 0).any():
        return said.sets
    for prefix in (_PREFIX, _LOOSE_PREFIX):
        if all(map(prefix.match, names)):
            bare = [tuple(prefix.sub("", name, 1) for name in own) for own in said.sets]
            if (
                prefix is _PREFIX
                or (match(others, [name for own in bare for name in own]) >= 0).any()
            ):
                return bare
    return said.sets


def _classes(models: list[Said], truth: Words | None, positive: str | None) -> ClassList:
    spelt = [[name for own in said.sets or () for name in own] for said in models]
    unprefixed = [name for own in spelt for name in own if not _LOOSE_PREFIX.match(name)]
    anchors = [*(truth.spellings if truth else ()), *unprefixed]
    anchors += [_PREFIX.sub("", name, 1) for own in spelt for name in own if _PREFIX.match(name)]
    if any(said.sets is None for said in models) and not anchors:
        anchors = ["0", "1"]
    names: list[str] = []
    for said in sorted(models, key=lambda said: said.bare):
        own = [*dict.fromkeys(name for focal in _stripped(said, anchors) or () for name in focal)]
        new = [name for name, place in zip(own, match(names, own), strict=True) if place < 0]
        alike = next(filter(None, (near_miss(names, name) for name in new)), None)
        if (
            names
            and new
            and (
                alike
                or (
                    len(new) == len(own)
                    and (len(own) > 1 or len(names) > 1)
                    and not any(len(s) > 1 for s in said.sets or ())
                )
            )
        ):
            raise InputError(
                f"{said.name} has the class {new[0]!r} where another file has "
                f"{alike or names[0]!r}; spell them alike"
            )
        names += new
    if truth is not None:
        new = [
            name
            for name, place in zip(truth.spellings, match(names, truth.spellings), strict=True)
            if place < 0
        ]
        if names and len(new) == len(truth.spellings):
            raise unknown("class in the labels:", new[0], names)
        if (
            match(truth.spellings, [said.name for said in models if said.sets is None]) >= 0
        ).sum() > 1:
            raise InputError(
                "the columns are named like the classes, but do not sum to 1; make them, or add "
                "--logits"
            )
        if names and new:
            log.warning(f"no file gives support to {listing(new)}, which the labels have")
        names += new
    if len(names) < 2 and set(names) <= {"0", "1"}:
        names += [name for name in "01" if name not in names]
    limits.require(len(names), limits.CLASSES, "classes", "check the files' columns")
    codes = (
        np.zeros(0, int)
        if truth is None
        else match(names, truth.spellings)[truth.codes[truth.codes >= 0]]
    )
    class_list = ClassList.of(names, codes, positive)[0]
    if any(said.sets is None for said in models):
        return replace(class_list, positive=_positive(models, class_list, positive))
    return class_list


def _positive(models: Sequence[Said], class_list: ClassList, given: str | None) -> int:
    """The class that a lone probability is of."""
    names, lone = class_list.names, next(said for said in models if said.sets is None)
    if len(names) != 2:
        raise InputError(
            f"{lone.name} has one probability, but there are {len(names)} classes; give a column "
            "for each"
        )
    (place,) = match(names, [given or _LOOSE_PREFIX.sub("", lone.column, 1)])
    ordered = [names[i] for i in natural_order(names)]
    if place < 0 and not any(
        (match(usual, ordered) == [0, 1]).all() for usual in _SECOND_IS_POSITIVE
    ):
        raise InputError(
            f"{lone.name} has one probability, of {names[0]!r} or of {names[1]!r}; name it with "
            "--positive"
        )
    return int(place) if place >= 0 else 1


def _outputs(
    models: list[tuple[Said, Array]], rows: int, class_list: ClassList, positive: str | None
) -> Outputs:
    """Each model's values are let go of as they are placed, so that they are never held twice."""
    count, classes = len(models), len(class_list)
    supports, present = np.empty((count, rows, classes)), np.zeros((count, rows), bool)
    named, masses = np.ones((count, classes), bool), list[Masses | None]()
    for member in range(count):
        said, places = models.pop(0)
        if said.sets is None:
            (own,) = match(class_list.names, [positive or _LOOSE_PREFIX.sub("", said.column, 1)])
            own = (class_list.positive or 0) if own < 0 else own
            sets = [1 << (1 - own), 1 << own]
        else:
            focal_sets = _stripped(said, class_list.names) or []
            codes = iter(match(class_list.names, [name for focal in focal_sets for name in focal]))
            sets = [bitmask(next(codes) for _ in focal) for focal in focal_sets]
        named[member] = [said.bare or any(s >> k & 1 for s in sets) for k in range(classes)]
        if not named[member].all():
            log.info(
                f"{said.name} says nothing of "
                f"{listing(np.array(class_list.names)[~named[member]].tolist())}."
            )
        present[member, places] = ~np.isnan(row_sums(said.values)[:, 0])
        source = merged([int(focal) for focal in sets] or [frame(classes)], said.values, classes)
        back = np.zeros(rows, int)
        back[places] = np.arange(len(places))
        for block in row_blocks(rows, classes):
            supports[member, block] = Masses(
                source.sets, source.values.take(back[block], axis=0), classes
            ).pignistic()
        if any(focal.bit_count() > 1 for focal in source.sets):
            values = np.where(present[member, :, None], source.values[back], 0)
            masses.append(
                merged(
                    [*source.sets, frame(classes)],
                    np.column_stack([values, ~present[member]]),
                    classes,
                )
            )
        else:
            masses.append(None)
    if len(gapped := np.flatnonzero(~present.all(axis=0))):  # for rules that need every member
        supports[~present] = 0
        others = (
            supports[:, gapped].sum(axis=0) / np.maximum(present[:, gapped].sum(axis=0), 1)[:, None]
        )
        supports[:, gapped] = np.where(present[:, gapped, None], supports[:, gapped], others)
    absences = (None if flags.all() else flags for flags in (present, named))
    return Outputs(supports, class_list, masses if any(masses) else None, None, None, *absences)
