"""A run's description and its trials' records: all that a report is made from."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.results.presentation import Presentation

FORMAT = 1
HEADER, RECORDS, PREDICTIONS = "resolved-spec.yaml", "outcomes.jsonl", "predictions.csv"
UNFINISHED = "unfinished"  # the subfolder in which a run collects its records

Record = dict[str, Any]


@dataclass
class Cell:
    """One method on one dataset."""

    expected: int
    absent: tuple[str, str] | None = None  # why it was not run: a word, and the reason
    records: list[Record] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        return [record["error"] for record in self.records if "error" in record]

    @functools.cached_property
    def status(self) -> str | None:
        """None if it has a score. The trials that survive a failure are never averaged."""
        if self.absent:
            return self.absent[0]
        if self.errors:
            return f"failed {len(self.errors)}/{self.expected}"
        return None if self.records else "not run"

    @property
    def complete(self) -> bool:
        return self.status is None and len(self.records) == self.expected

    def values(self, metric: str) -> Array:
        return np.array([record["scores"][metric] for record in self.records], float)

    def mean(self, metric: str) -> float:
        return float(self.values(metric).mean())

    def std(self, metric: str) -> float | None:
        return float(self.values(metric).std(ddof=1)) if len(self.records) > 1 else None

    def total(self, count: str) -> int:
        return sum(record.get(count, 0) for record in self.records)


class Results:
    def __init__(
        self, header: dict[str, Any], records: list[Record], folder: Path | None = None
    ) -> None:
        self.header, self.folder = header, folder
        wishes = {
            key: value for key, value in header["spec"].items() if key in Presentation.model_fields
        }
        self.presentation = Presentation.parse(wishes)
        self.datasets: dict[str, dict[str, Any]] = {
            about["name"]: about for about in header["datasets"]
        }
        self.methods: dict[str, dict[str, Any]] = {
            about["name"]: about for about in header["methods"]
        }
        self.cells = {
            (dataset, method): Cell(about.get("trials", 0), _absence(about, method))
            for dataset, about in self.datasets.items()
            for method in self.methods
        }
        for record in records:
            self.cells[record["dataset"], record["method"]].records.append(record)

    @property
    def failed(self) -> bool:
        return any(cell.errors for cell in self.cells.values())

    @classmethod
    def read(cls, folder: Path) -> "Results":
        """A finished run, or what a stopped one had done."""
        if not (folder / HEADER).is_file() and (folder / UNFINISHED / HEADER).is_file():
            folder /= UNFINISHED
        if not (folder / HEADER).is_file():
            raise InputError(f"{folder} has no {HEADER}; name a folder that `mcs run` wrote")
        try:
            header = yaml.safe_load((folder / HEADER).read_bytes())
            if header["format"] <= FORMAT:
                # What follows the last line break was cut off when the run was stopped.
                lines = (folder / RECORDS).read_bytes().split(b"\n")[:-1]
                return cls(header, [json.loads(line) for line in lines], folder)
        except (OSError, ValueError, KeyError, TypeError, yaml.YAMLError) as error:
            reason = getattr(error, "strerror", None) or type(error).__name__
            raise InputError(
                f"{HEADER} or {RECORDS} in {folder} is missing or damaged ({reason}); "
                "run the spec again"
            ) from None
        raise InputError(f"{folder} was written by a newer mcs; upgrade to read it")


def _absence(dataset: dict[str, Any], method: str) -> tuple[str, str] | None:
    if "unavailable" in dataset:
        return "not fetched", dataset["unavailable"]
    reason = dataset.get("skipped", {}).get(method)
    return ("skipped", reason) if reason else None
