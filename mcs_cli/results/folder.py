"""A result folder. A run collects its files in a subfolder, and moves them up only when whole."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from mcs_cli.core.errors import InputError
from mcs_cli.core.files import replacing, require_writable, writing_to
from mcs_cli.experiment.dispatch import Scored
from mcs_cli.report.formats import csv_field
from mcs_cli.results.results import HEADER, PREDICTIONS, RECORDS, UNFINISHED

LEDGER, LOCK = ".mcs-files", ".mcs-lock"
TABLES = ["table.txt", "table.md", "table.tex", "summary.csv", "trials.csv", "costs.csv"]
RUN_FILES = [*TABLES, PREDICTIONS, RECORDS, HEADER]
DRAFTS = [f"{UNFINISHED}/{name}" for name in RUN_FILES]


class Folder:
    """The ledger lists the files that mcs wrote here. No other file is replaced or deleted."""

    def __init__(self, path: Path) -> None:
        self.path, self.drafts = path, path / UNFINISHED

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator["Folder"]:
        from filelock import FileLock, Timeout

        require_writable(path)
        lock = FileLock(path / LOCK)
        with writing_to(path):
            try:
                lock.acquire(timeout=2)
            except Timeout:
                logging.getLogger(__name__).info(f"Waiting for another run that writes to {path}.")
                lock.acquire()
        try:
            yield cls(path)
        finally:
            lock.release()

    def begin(self, header: dict[str, Any]) -> None:
        self._claim([*RUN_FILES, *DRAFTS])
        self.methods = [method["name"] for method in header["methods"]]
        columns = ["dataset", "repeat", "fold", "row", "truth", *self.methods]
        plain = json.loads(json.dumps(header, default=repr))  # and so without YAML's aliases
        described = yaml.dump(
            plain,
            Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper),
            sort_keys=False,
            allow_unicode=True,
            default_flow_style=None,
            width=100,
        )
        self._draft(
            {RECORDS: "", PREDICTIONS: ",".join(map(csv_field, columns)) + "\n", HEADER: described}
        )

    def append(self, scored: Scored) -> None:
        """Add a split's records, and a line of predictions for each of its test rows."""
        dataset, split = scored.case.dataset, scored.split
        names = np.array([*map(csv_field, dataset.classes), ""], object)  # -1 is no answer
        blank = np.full(len(scored.truth), -1)
        start = f"{csv_field(dataset.name)},{split.repeat},{split.fold},"
        rows = (f"{start}{row}" for row in (np.flatnonzero(split.tested) + 1).tolist())
        columns = [scored.truth, *(scored.labels.get(method, blank) for method in self.methods)]
        cells = zip(rows, *(names[column].tolist() for column in columns), strict=True)
        lines = {
            PREDICTIONS: map(",".join, cells),
            RECORDS: (json.dumps(scored.records[method]) for method in scored.case.methods),
        }
        for name, texts in lines.items():
            with writing_to(self.path), (self.drafts / name).open("ab") as file:
                file.write(("\n".join(texts) + "\n").encode())

    def finish(self, files: dict[str, str]) -> None:
        """Replace the previous run. Its figures would now be stale, so they go."""
        self._draft(files)
        with writing_to(self.path):
            for name in self._ledger() - {*RUN_FILES, *DRAFTS}:
                (self.path / name).unlink(missing_ok=True)
            for name in RUN_FILES:
                (self.drafts / name).replace(self.path / name)
            self._write_ledger(RUN_FILES)
        for emptied in (self.drafts, self.path / "figures"):
            with suppress(OSError):
                emptied.rmdir()

    def add(self, files: dict[str, bytes]) -> None:
        self._claim(files)
        for name, content in files.items():
            with writing_to(self.path):
                (self.path / name).parent.mkdir(exist_ok=True)
                with replacing(self.path / name) as draft:
                    draft.write_bytes(content)

    def _draft(self, files: dict[str, str]) -> None:
        with writing_to(self.path):
            self.drafts.mkdir(exist_ok=True)
            for name, content in files.items():
                (self.drafts / name).write_bytes(content.encode())

    def _claim(self, names: Iterable[str]) -> None:
        ours = self._ledger()
        for name in names:
            if name not in ours and (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} was not written by mcs and would be replaced; "
                    "move it, or choose another folder with --out"
                )
        with writing_to(self.path):
            self._write_ledger({*ours, *names})

    def _ledger(self) -> set[str]:
        ledger, root = self.path / LEDGER, self.path.resolve()
        names = ledger.read_text("utf-8", "replace").splitlines() if ledger.is_file() else []
        return {name for name in names if root in (root / name).resolve().parents}

    def _write_ledger(self, names: Iterable[str]) -> None:
        with replacing(self.path / LEDGER) as draft:
            draft.write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
