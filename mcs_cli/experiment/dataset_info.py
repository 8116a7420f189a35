"""What a run's header says of one dataset, and of how its rows are split at each level."""

import math
from typing import NamedTuple, cast

from mcs_cli.core.arrays import JsonDict
from mcs_cli.data.dataset import Dataset
from mcs_cli.evaluation.protocols import Protocol
from mcs_cli.evaluation.treatment import Treatment
from mcs_cli.experiment.case import Case
from mcs_cli.experiment.spec import Spec
from mcs_cli.registry.components import Component
from mcs_cli.results.header import DatasetInfo, LevelInfo, ScatterPoints

# The most of a dataset that is saved for a scatter figure.
PLOTTED_ROWS = 1000
PLOTTED_COLUMNS = 8


class Level(NamedTuple):
    """One of an experiment's conditions on one dataset. Without a sweep there is one, empty."""

    condition: JsonDict
    protocol: Component[Protocol]  # with the condition's options
    case: Case  # which has its splits

    @property
    def treatment(self) -> Treatment:
        return Treatment.of(self.protocol)


def describe_dataset(
    dataset: Dataset,
    protocol: Component[Protocol],
    levels: list[Level],
    skipped: dict[str, str],
    spec: Spec,
) -> DatasetInfo:
    """A dataset's summary with its first level's splits, and what differs at each level."""
    cautions = dict.fromkeys(dataset.cautions)
    for level in levels:
        cautions.update(dict.fromkeys(level.case.cautions))
    swept = {option for level in levels for option in level.condition}
    fields = {
        **dataset.summary(),
        "cautions": list(cautions),
        "digest": dataset.digest,
        "protocol": protocol.describe(),
        **_splits(levels[0], swept),
        "skipped": skipped,
    }
    about = cast(DatasetInfo, fields)  # mypy cannot unpack one TypedDict into one with more keys
    if swept:
        about["levels"] = []
        for level in levels:
            about["levels"].append(
                LevelInfo(condition=level.condition, splits=_splits(level, swept))
            )
    if dataset.name in _plotted_datasets(spec) and dataset.rows.features.width > 1:
        about["points"] = _plotted_points(dataset)
    return about


def _splits(level: Level, swept: set[str]) -> JsonDict:
    """How a level splits the rows, under the keys of `DatasetInfo`."""
    case = level.case
    treatment = level.treatment
    train_rows, test_rows = case.sizes.mean(axis=0).tolist()
    members_rows = treatment.members_rows(case.data.rows, round(train_rows))
    return {
        "design": _design_in_words(level, swept),
        "trials": case.split_count,
        "train_rows": members_rows + treatment.validation_rows(case.data.rows),
        "test_rows": round(test_rows),
        # Splits are correlated through the rows that they could train on, so `train` plays no part.
        "test_over_train": test_rows / train_rows,
    }


def _design_in_words(level: Level, swept: set[str]) -> str:
    """The level's protocol, without the treatments that are swept, which tables name themselves."""
    unswept = {key: value for key, value in level.treatment._asdict().items() if key not in swept}
    phrases = Treatment(**unswept).in_words()
    if level.protocol.options.get("copies") == "together":
        phrases.append("equal rows kept together")
    return ", with ".join([level.protocol.built.in_words(), *phrases])


def _plotted_datasets(spec: Spec) -> set[str]:
    """The datasets that scatter figures show: the first that each names, or the spec's first."""
    names = set()
    for figure in spec.figures:
        if figure.kind != "scatter":
            continue
        if figure.datasets:
            names.add(figure.datasets[0])
        else:
            names.add(spec.dataset[0].title)
    return names


def _plotted_points(dataset: Dataset) -> ScatterPoints:
    """The first columns and the labels of evenly spaced rows, for a scatter figure."""
    step = math.ceil(len(dataset) / PLOTTED_ROWS)
    names = dataset.schema.inputs[:PLOTTED_COLUMNS]
    columns = dataset.rows.features.values[::step, :PLOTTED_COLUMNS].T.tolist()
    return {
        "columns": dict(zip(names, columns, strict=True)),
        "labels": dataset.labels[::step].tolist(),
    }
