"""Whether fusing prediction files helps: every rule, cross-validated against the best file."""

from typing import Any

import numpy as np

from mcs_cli.api.blend import Files
from mcs_cli.api.fuse import learn_from
from mcs_cli.combine.combiner import Stages
from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.version import __version__
from mcs_cli.data.folds import deal
from mcs_cli.evaluation.diversity import describe_pool
from mcs_cli.experiment.dispatch import score
from mcs_cli.experiment.trial import as_entry
from mcs_cli.pools.outputs import OutOfFold
from mcs_cli.registry.components import Component, component
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.presentation import View
from mcs_cli.results.results import FORMAT, Record, Results

FOLDS, COMPARED_ROWS = 10, 20_000
BEST_FILE, DATASET = "single-best", "labelled rows"


def compare(
    files: Files, rules: list[str], correct: Component | None, seed: int, repeats: int
) -> Results:
    """Cross-validate each rule, and the choice of one best file, on the labelled rows."""
    assert files.known is not None
    known = files.known.sample(COMPARED_ROWS, np.random.default_rng(seed))
    rows, members = len(known.truth), known.outputs.members
    if rows < 2 * FOLDS:
        raise InputError(f"{rows} labelled rows are too few to compare rules on; give --rule")
    methods, skipped = _methods(files.names, rules, correct), {}
    for name, stages in methods.items():
        try:
            stages.check(members, known.outputs.classes)
        except InputError as error:
            skipped[name] = str(error)
    usable = {name: stages for name, stages in methods.items() if name not in skipped}
    records = [record for r in range(repeats) for record in _repeat(usable, known, seed, r)]
    dataset = {
        "name": DATASET,
        "trials": FOLDS * repeats,
        "test_over_train": 1 / (FOLDS - 1),
        "protocol": {"name": "kfold"},
        "skipped": skipped,
        "design": f"{repeats} x {FOLDS}-fold cross-validation on {rows:,} labelled rows",
    }
    header = {
        "format": FORMAT,
        "versions": {"mcs-cli": __version__},
        "spec": {"title": "Fusing the files", "seed": seed, "baseline": BEST_FILE, "ranked": True},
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


def _methods(files: list[str], rules: list[str], correct: Component | None) -> dict[str, Stages]:
    """The rules, and without any correction the best file and each file alone."""
    plain: dict[str, Any] = {BEST_FILE: BEST_FILE}
    for index, name in enumerate(files):
        plain[f"file {index + 1}: {name}"] = {"name": "member", "index": index}
    methods = {name: Stages(component("rule", name), None, correct) for name in rules}
    return methods | {name: Stages(component("rule", rule)) for name, rule in plain.items()}


def _repeat(methods: dict[str, Stages], known: OutOfFold, seed: int, repeat: int) -> list[Record]:
    dealt, records = deal(known.truth, FOLDS, derive_seed(seed, repeat)), []
    for fold in range(FOLDS):
        train, test = (known.rows(np.flatnonzero(part)) for part in (dealt != fold, dealt == fold))
        pool = describe_pool(test.right)
        place = {"dataset": DATASET, "repeat": repeat, "fold": fold, "pool": pool}
        for name, stages in methods.items():
            records.append(place | {"method": name} | _assess(stages, train, test, seed))
    return records


def _assess(stages: Stages, train: OutOfFold, test: OutOfFold, seed: int) -> Record:
    try:
        state = learn_from(stages, test.outputs, train, seed)
        decision = stages.assess(state, test.outputs, test.truth)
    except Exception as error:  # a user's rule must not take the others with it
        return {"error": describe(error)}
    return score(as_entry(decision), test.truth, [])
