"""Fusing other models' prediction files, with the stages that follow any pool."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mcs_cli.api.fuse import fuse_outputs
from mcs_cli.combine.combiner import Stages
from mcs_cli.combine.decision import Decision
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, unknown
from mcs_cli.data.source import Format
from mcs_cli.evidence.masses import Masses, bitmask
from mcs_cli.io import predictions
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.report.table import listing

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Files:
    """Rows are in the first file's order, and classes in order of first appearance."""

    names: list[str]
    ids: pd.Index
    classes: list[str]
    outputs: Outputs
    known: OutOfFold | None

    @classmethod
    def read(cls, paths: list[Path], labels: Path | None, form: Format) -> "Files":
        first = predictions.read_predictions(paths[0], form)
        others = (predictions.read_predictions(path, form) for path in paths[1:])
        files = [first, *(other.in_order_of(first) for other in others)]
        given = [[name for focal in file.sets for name in focal] for file in files]
        classes = list(dict.fromkeys(name for own in given for name in own))
        for path, own in zip(paths, given, strict=True):
            _note_lacking(path, set(own), classes)
        truth = None if labels is None else predictions.read_labels(labels, form)
        if truth is not None:
            if not truth.isin(classes).any():
                raise unknown(f"class in {labels}:", truth.iloc[0], classes)
            if unnamed := [name for name in truth.unique() if name not in classes]:
                log.warning(f"no file gives support to {listing(unnamed)}, which {labels} has")
            classes += unnamed
        limits.require(len(classes), limits.CLASSES, "classes", "check the files' columns")
        index, ids = {name: code for code, name in enumerate(classes)}, first.ids
        outputs = Outputs.of([_aligned(file, index) for file in files])
        known = None
        if labels is not None and truth is not None:
            places = predictions.locate(truth.index, labels, first)
            order = places.argsort()
            known = OutOfFold(outputs.rows(places[order]), truth.map(index).to_numpy(int)[order])
        log.info(
            f"Read {len(paths)} file(s): {len(ids):,} rows, "
            f"{len(classes)} classes ({listing(classes, 8)})."
        )
        return cls([path.name for path in paths], ids, classes, outputs, known)

    def fuse(self, stages: Stages, seed: int) -> Decision:
        if stages.learns and self.known is None:
            what = stages.fusion.name if stages.rule.learns else "this stage"
            raise InputError(f"{what} learns from labelled rows; give some with --labels FILE")
        return fuse_outputs(stages, self.outputs, self.known, seed)


def _note_lacking(path: Path, own: set[str], classes: list[str]) -> None:
    lacking, spelt = [name for name in classes if name not in own], {n.casefold(): n for n in own}
    for name in lacking:
        if name.casefold() in spelt:
            raise InputError(
                f"{path} has the class {spelt[name.casefold()]!r} where another file has {name!r}; "
                "spell them alike"
            )
    if lacking:
        log.info(f"{path} gives no support to {listing(lacking)}.")


def _aligned(file: predictions.Predictions, index: dict[str, int]) -> Array | Masses:
    if any(len(focal) > 1 for focal in file.sets):
        sets = tuple(bitmask(index[name] for name in focal) for focal in file.sets)
        return Masses(sets, file.values, len(index))
    columns = [index[name] for (name,) in file.sets]
    if columns == list(index.values()):
        return file.values
    supports = np.zeros((len(file.values), len(index)))
    supports[:, columns] = file.values
    return supports
