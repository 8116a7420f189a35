"""Training one method of a spec on all of a dataset, and applying the saved result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mcs_cli.combine.decision import Decision
from mcs_cli.core.errors import InputError, describe, unknown
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.source import Format
from mcs_cli.experiment.dispatch import score
from mcs_cli.experiment.plan import fitted_to, warn_of_quadratic
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.trial import as_entry
from mcs_cli.io import loading
from mcs_cli.io.sheet import Sheet
from mcs_cli.pools.training import Mapper, Recipes
from mcs_cli.report.score_tables import number
from mcs_cli.report.table import Table, listing, plain
from mcs_cli.system.method import Method
from mcs_cli.system.model_file import Model, check_savable
from mcs_cli.system.system import System
from mcs_cli.system.validation import held_out_decisions

ESTIMATED = ["accuracy", "balanced-accuracy", "log-loss"]


@dataclass(frozen=True)
class Fitted:
    model: Model
    estimate: Table | None


def choose_method(experiment: Experiment, name: str | None) -> tuple[str, Method]:
    columns = experiment.columns
    if name is None and len(columns) > 1:
        raise InputError(
            f"the spec has the methods {listing(list(columns))}; choose one with --method"
        )
    if name is not None and name not in columns:
        raise unknown("method", name, columns)
    name = name or next(iter(columns))
    return name, columns[name].method


def settings_for(experiment: Experiment, path: Path) -> dict[str, Any]:
    """How the spec reads this file, if it is one of its datasets: `drop` must not be forgotten."""
    for entry in experiment.spec.dataset:
        if entry.path and (experiment.folder / entry.path).resolve() == path.resolve():
            return entry.model_dump(exclude_defaults=True, exclude={"protocol", "pool", "test"})
    return {}


def fit(
    name: str, method: Method, dataset: Dataset, seed: int, mapper: Mapper, estimate: bool
) -> Fitted:
    check_savable(method)
    method = fitted_to(method, dataset, len(dataset) * method.stages.learns)
    warn_of_quadratic([method], dataset, len(dataset))
    recipes = Recipes(method, dataset.rows, seed, mapper)
    try:
        system = System.train(method, recipes)
        folds = held_out_decisions(recipes) if estimate else []
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} failed on {dataset.name} ({describe(error)}); check its options"
        ) from None
    model = Model(system, dataset.schema, dataset.classes, dataset.columns, dataset.identifier)
    if not folds:
        return Fitted(model, None)
    scores = [score(as_entry(decision), truth, ESTIMATED)["scores"] for truth, decision in folds]
    values = {metric: np.array([fold[metric] for fold in scores]) for metric in ESTIMATED}
    cells = [f"{number(v.mean(), m)} ± {number(v.std(ddof=1), m)}" for m, v in values.items()]
    majority = dataset.rows.class_counts.max() / len(dataset)
    note = (
        "Neither the members nor their selection and fusion learned from the rows that they are "
        f"scored on. The majority class alone gets {majority:.2%}."
    )
    title = f"Estimate for {name} by {len(folds)}-fold cross-validation: mean ± std"
    header = ["Dataset", "accuracy (%)", "balanced-accuracy (%)", "log-loss"]
    return Fitted(model, Table(title, header, [plain(dataset.name, *cells)], notes=[note]))


def predict(
    model: Model, path: Path, form: Format, id_column: str | None
) -> tuple[pd.Index, Decision]:
    """Rows keep their ids if the file has them, and are otherwise numbered from 1."""
    sheet = Sheet.open(path, form)
    loading.name_columns(sheet, model.columns, model.schema)
    if id_column is None:
        found = (sheet.find(name) for name in ("id", model.identifier) if name)
        id_column = next((name for name in found if name and name not in model.schema.names), None)
    frame = loading.matching(sheet, model.schema, [id_column] if id_column else [])
    ids = pd.Index(frame[id_column].fillna("")) if id_column else pd.RangeIndex(1, len(frame) + 1)
    table = model.schema.table(frame[model.schema.names])
    loading.note_unknown_categories(frame, model.schema, table)
    return ids, model.system.decide(table)
