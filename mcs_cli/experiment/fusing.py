"""Fusing other models' prediction files, with the stages that follow any pool."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mcs_cli import limits
from mcs_cli.arrays import Array
from mcs_cli.components import Component, component
from mcs_cli.data import predictions
from mcs_cli.data.folds import deal
from mcs_cli.data.source import Format
from mcs_cli.ensemble.diversity import describe_pool
from mcs_cli.ensemble.stages import Stages
from mcs_cli.errors import InputError, describe, unknown
from mcs_cli.evidence.masses import Masses, bitmask
from mcs_cli.experiment.runner import score
from mcs_cli.experiment.trial import as_entry
from mcs_cli.fusion.decision import Decision
from mcs_cli.fusion.outputs import Known, Outputs
from mcs_cli.hashing import derive_seed
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.layout import listing
from mcs_cli.report.presentation import View
from mcs_cli.report.results import FORMAT, Record, Results
from mcs_cli.version import __version__

log = logging.getLogger(__name__)
FOLDS, COMPARED_ROWS, BEST_FILE = 10, 20_000, "single-best"


@dataclass(frozen=True, eq=False)
class Files:
    """Rows are in the first file's order, and classes in order of first appearance."""

    names: list[str]
    ids: pd.Index
    classes: list[str]
    outputs: Outputs
    known: Known | None

    @classmethod
    def read(cls, paths: list[Path], labels: Path | None, form: Format) -> "Files":
        first = predictions.read_predictions(paths[0], form)
        files = [
            first,
            *(predictions.read_predictions(p, form).in_order_of(first) for p in paths[1:]),
        ]
        given = [{name for focal in file.sets for name in focal} for file in files]
        classes = list(
            dict.fromkeys(name for file in files for focal in file.sets for name in focal)
        )
        for path, own in zip(paths, given, strict=True):
            _note_lacking(path, own, classes)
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
            known = Known(outputs.rows(places[order]), truth.map(index).to_numpy(int)[order])
        log.info(
            f"Read {len(paths)} file(s): {len(ids):,} rows, "
            f"{len(classes)} classes ({listing(classes, 8)})."
        )
        return cls([path.name for path in paths], ids, classes, outputs, known)

    def fuse(self, stages: Stages, seed: int) -> Decision:
        if stages.rule.upper_bound:
            raise InputError(
                "the oracle needs every row's label, so it cannot fuse; choose another rule"
            )
        if stages.learns and self.known is None:
            what = stages.fusion.name if stages.rule.learns else "this stage"
            raise InputError(f"{what} learns from labelled rows; give some with --labels FILE")
        stages.check(self.outputs.members, len(self.classes))
        return stages.decide(_learn(stages, self.outputs, self.known, seed), self.outputs)

    def compare(
        self, rules: list[str], correct: Component | None, seed: int, repeats: int
    ) -> Results:
        """Cross-validate each rule, and the choice of one best file, on the labelled rows."""
        assert self.known is not None
        known = self.known.sample(COMPARED_ROWS, np.random.default_rng(seed))
        rows, members = len(known.truth), self.outputs.members
        if rows < 2 * FOLDS:
            raise InputError(f"{rows} labelled rows are too few to compare rules on; give --rule")
        methods = {name: Stages(component("rule", name), None, correct) for name in rules}
        methods[BEST_FILE] = Stages(component("rule", BEST_FILE))
        for index, name in enumerate(self.names):
            methods[f"file {index + 1}: {name}"] = Stages(
                component("rule", {"name": "member", "index": index})
            )
        skipped = {}
        for name, stages in methods.items():
            try:
                stages.check(members, len(self.classes))
            except InputError as error:
                skipped[name] = str(error)
        records = []
        for repeat in range(repeats):
            dealt = deal(known.truth, FOLDS, derive_seed(seed, repeat))
            for fold in range(FOLDS):
                train, test = (
                    known.rows(np.flatnonzero(part)) for part in (dealt != fold, dealt == fold)
                )
                place = {
                    "dataset": "labelled rows",
                    "repeat": repeat,
                    "fold": fold,
                    "pool": describe_pool(test.right),
                }
                records += [
                    place | {"method": name} | _assess(stages, train, test, seed)
                    for name, stages in methods.items()
                    if name not in skipped
                ]
        dataset = {
            "name": "labelled rows",
            "trials": FOLDS * repeats,
            "test_over_train": 1 / (FOLDS - 1),
            "protocol": {"name": "kfold"},
            "skipped": skipped,
            "design": f"{repeats} x {FOLDS}-fold cross-validation on {rows:,} labelled rows",
        }
        header = {
            "format": FORMAT,
            "versions": {"mcs-cli": __version__},
            "spec": {
                "title": "Fusing the files",
                "seed": seed,
                "baseline": BEST_FILE,
                "ranked": True,
            },
            "datasets": [dataset],
            "methods": [
                {"name": name, "pool": f"{members} files", "upper_bound": stages.rule.upper_bound}
                for name, stages in methods.items()
            ],
        }
        return Results(header, records)


def verdict(results: Results, rules: list[str]) -> str:
    """Whether fusing helps, in a sentence."""
    marks = {m: mark for (_, m), mark in Comparison(results, View()).marks.items() if m in rules}
    if not marks:
        return "No rule could be compared with the best single file."
    rule = max(marks, key=lambda name: (marks[name].sign, marks[name].difference))
    gain, p = 100 * marks[rule].difference, marks[rule].adjusted_p
    lead = f"{rule} leads the best single file by {gain:.2f} points (p = {p:.2g})"
    if marks[rule].sign > 0:
        return f"Fusing helps: {lead}. Use --rule {rule}."
    if gain > 0:
        return f"Fusing is not shown to help: {lead}, which may be chance."
    return "Fusing does not help: no rule beats the best single file."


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


def _learn(stages: Stages, outputs: Outputs, known: Known | None, seed: int) -> dict:
    prior = np.bincount(known.truth if known else np.zeros(0, int), minlength=outputs.classes)
    return stages.learn(known, outputs.members, prior, seed)


def _assess(stages: Stages, train: Known, test: Known, seed: int) -> Record:
    try:
        decision = stages.assess(
            _learn(stages, test.outputs, train, seed), test.outputs, test.truth
        )
    except Exception as error:  # a user's rule must not take the others with it
        return {"error": describe(error)}
    return score(as_entry(decision), test.truth, [])
