"""A run's description and its trials' records: all that a report is made from."""

import json
from pathlib import Path
from typing import cast

import yaml

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.core.files import unreadable
from mcs_cli.core.spared_inputs import note_input
from mcs_cli.evaluation.metric import Metric
from mcs_cli.registry.components import component
from mcs_cli.results.cell import Absence, Cell
from mcs_cli.results.conditions import condition_of
from mcs_cli.results.header import (
    FORMAT,
    HEADER,
    RECORDS,
    UNFINISHED,
    DatasetInfo,
    Header,
    Record,
    Scale,
    TrialKey,
)
from mcs_cli.results.presentation import Presentation


class Results:
    """A run's records, sorted into `cells` by dataset and method.

    `scales`, `datasets` and `methods` hold the header's entries by name. `folder` is None for
    results that are not on disk. `sources` are the runs that these results were taken from, if
    they are one level of a run or several runs merged.
    """

    def __init__(self, header: Header, records: list[Record], folder: Path | None = None) -> None:
        self.header = header
        self.records = records
        self.folder = folder
        self.sources: list[Results] = []

        settings = {}
        for key, value in header["spec"].items():
            if key in Presentation.model_fields:
                settings[key] = value
        self.scales = {saved["name"]: Scale(**saved) for saved in header["metrics"]}
        settings["metrics"] = list(self.scales)
        self.presentation = Presentation.parse(settings)

        self.datasets = {about["name"]: about for about in header["datasets"]}
        self.methods = {about["name"]: about for about in header["methods"]}
        self.cells: dict[tuple[str, str], Cell] = {}
        for dataset in self.datasets:
            for method in self.methods:
                about = self.as_split_for(dataset, method)
                self.cells[dataset, method] = Cell(about.get("trials", 0), _absence(about, method))
        for record in records:
            self.cells[record["dataset"], record["method"]].records.append(record)

    @property
    def any_failed(self) -> bool:
        """Whether any trial failed."""
        return any(cell.errors for cell in self.cells.values())

    @property
    def was_trained(self) -> bool:
        """Whether these are the results of a run, and not a table of scores from elsewhere."""
        return "seed" in self.header["spec"]

    def condition(self, method: str) -> JsonDict:
        """The options of the protocol that a sweep sets for a method."""
        return condition_of(self.methods[method].get("values", {}))

    def as_split_for(self, dataset: str, method: str) -> DatasetInfo:
        """A dataset's description, with the splits of a method's condition."""
        about = self.datasets[dataset]
        for level in about.get("levels", []):
            if level["condition"] == self.condition(method):
                return cast(DatasetInfo, {**about, **level["splits"]})
        return about

    def scale(self, metric: str) -> Scale:
        """The scale that the header records for a metric, or else the one from the catalog."""
        if metric in self.scales:
            return self.scales[metric]
        return _scale_from_catalog(metric)

    @classmethod
    def read(cls, folder: Path) -> "Results":
        """The finished run in a folder, or else what a stopped one had done."""
        if not (folder / HEADER).is_file() and (folder / UNFINISHED / HEADER).is_file():
            folder /= UNFINISHED
        if not (folder / HEADER).is_file():
            raise InputError(f"{folder} has no {HEADER}; name a folder that `mcs run` wrote")
        described = cls.without_records(folder)
        return cls(described.header, _read_records(folder / RECORDS, described), folder)

    @classmethod
    def without_records(cls, folder: Path) -> "Results":
        """The datasets, methods and metrics of the run in this folder."""
        header = read_header(folder / HEADER)
        try:
            return cls(header, [])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise _damaged(folder / HEADER, f"{type(error).__name__}: {error}") from None


def read_header(path: Path) -> Header:
    """A saved header, with the entries that its format lacks filled in."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # faster, but not in every PyYAML
    try:
        header: Header = yaml.load(note_input(path).read_bytes(), loader)
        if header["format"] > FORMAT:
            raise InputError(f"{path.parent} was written by a newer mcs; upgrade to read it")
        if header["format"] == 1:
            metrics = header["spec"].get("metrics", ["accuracy"])
            header["metrics"] = []
            for name in metrics:
                header["metrics"].append(_scale_from_catalog(name).as_saved())
            header["plugins"] = {}
        return header
    except InputError:
        raise
    except PermissionError as error:
        raise unreadable(path, error) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _damaged(path, f"line {line}") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError) as error:
        reason = getattr(error, "strerror", None) or type(error).__name__
        raise _damaged(path, reason) from None


def _read_records(path: Path, described: Results) -> list[Record]:
    """The saved records, each checked to be one of the trials that the header describes."""
    lines = _whole_lines(path)
    metrics = list(described.scales)
    trials_left = {key: cell.expected_trials for key, cell in described.cells.items()}

    records = []
    line_of_trial: dict[TrialKey, int] = {}
    for number, line in enumerate(lines, start=1):
        try:
            record: Record = json.loads(line)
            trial = TrialKey.of(record)
            first_line = line_of_trial.setdefault(trial, number)
            trials_left[trial.dataset, trial.method] -= 1
            is_well_formed = _has_right_types(record, metrics)
        except (ValueError, LookupError, TypeError):
            is_well_formed = False
        if is_well_formed and first_line != number:
            raise _damaged(path, f"line {number} repeats line {first_line}")
        if not is_well_formed or trials_left[trial.dataset, trial.method] < 0:
            raise _damaged(path, f"line {number} is no record of this run")
        records.append(record)
    return records


def _whole_lines(path: Path) -> list[bytes]:
    """A file's lines. What follows the last line break was cut off when the run was stopped."""
    try:
        return note_input(path).read_bytes().split(b"\n")[:-1]
    except PermissionError as error:
        raise unreadable(path, error) from None
    except OSError as error:
        raise _damaged(path, str(error.strerror)) from None


def _has_right_types(record: Record, metrics: list[str]) -> bool:
    """Whether a record's values are of the types that reports need. A missing key raises."""
    if "error" in record:
        return isinstance(record["error"], str)
    for metric in metrics:
        if not isinstance(record["scores"][metric], int | float | None):
            return False
    return isinstance(record["rows"], int) and isinstance(record["right"], int)


def _scale_from_catalog(metric: str) -> Scale:
    return Scale.of(metric, component(Metric, metric).built)


def _damaged(path: Path, reason: str) -> InputError:
    return InputError(f"{path} is missing or damaged ({reason}); mend it, or run the spec again")


def _absence(dataset: DatasetInfo, method: str) -> Absence | None:
    """Why a method was never tried on a dataset, or None if it was."""
    if "unavailable" in dataset:
        return Absence("not fetched", dataset["unavailable"])
    reason = dataset.get("skipped", {}).get(method)
    if reason:
        return Absence("skipped", reason)
    return None
