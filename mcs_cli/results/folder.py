"""A result folder. A run collects its files in a subfolder, and moves them up only when whole."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
import yaml

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.files import (
    InUseError,
    drafting,
    is_input,
    replace_together,
    replacing,
    require_closed,
    require_writable,
    writing_to,
)
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import csv_field
from mcs_cli.evaluation.metric import Answers
from mcs_cli.results.header import HEADER, PREDICTIONS, RECORDS, SCORES, UNFINISHED, Header, Record
from mcs_cli.results.row_answers import ScoreWriter

LEDGER, LOCK = ".mcs-files", ".mcs-lock"
TABLES = ["table.txt", "table.md", "table.tex", "summary.csv", "trials.csv", "costs.csv"]
RUN_FILES = [*TABLES, PREDICTIONS, SCORES, RECORDS, HEADER]  # the header marks a whole run
DRAFTS = [f"{UNFINISHED}/{name}" for name in RUN_FILES]
PAGE = "report.html"
ROW_COLUMNS = ["dataset", "repeat", "fold", "row", "truth"]


class Folder:
    """The ledger lists the files that mcs wrote here. No other file is replaced or deleted."""

    def __init__(self, path: Path) -> None:
        self.path, self.drafts = path, path / UNFINISHED
        self.scores = ScoreWriter(self.drafts / SCORES)
        # Open for the whole run: once a spreadsheet had opened one, we could not open it again.
        self.growing: dict[str, BinaryIO] = {}

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator["Folder"]:
        from filelock import FileLock, Timeout

        require_writable(path)
        lock, folder = FileLock(path / LOCK), cls(path)
        with writing_to(path):
            try:
                lock.acquire(timeout=2)
            except Timeout:
                logging.getLogger(__name__).info(f"Waiting for another run that writes to {path}.")
                lock.acquire()
        try:
            yield folder
        finally:
            with suppress(OSError):  # a stopped run keeps what it can
                folder._close()
            lock.release()

    def check_run(self) -> None:
        """Refuse a run that would replace or delete one of its own inputs."""
        self._spare_inputs([*RUN_FILES, *DRAFTS, *self._ledger()])
        self.check_figures()

    def check_figures(self) -> None:
        """Refuse to draw where the page or a figure could replace an input."""
        names = [PAGE, LEDGER, LOCK]
        for figure in self.path.glob("figures/*"):
            if figure.suffix in (".svg", ".pdf"):
                names.append(f"figures/{figure.name}")
        self._spare_inputs(names)

    def begin(self, header: Header) -> None:
        self._require_free(RUN_FILES)
        for name in sorted(self._ledger()):
            require_closed(self.path / name)
        self._claim(DRAFTS)
        self.methods = [method["name"] for method in header["methods"]]
        taken, columns = {*ROW_COLUMNS, *self.methods}, [*ROW_COLUMNS]
        for method in self.methods:
            name = method
            while method in ROW_COLUMNS and name in taken:
                name += " (method)"
            columns.append(name)
        plain = json.loads(json.dumps(header, default=repr))  # and so without YAML's aliases
        described = yaml.dump(
            plain,
            Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper),
            sort_keys=False,
            allow_unicode=True,
            default_flow_style=None,
            width=100,
        )
        with writing_to(self.path):
            replace_together({}, stale=[self.path / name for name in reversed(DRAFTS)])
        self._draft(
            {RECORDS: "", PREDICTIONS: ",".join(map(csv_field, columns)) + "\n", HEADER: described}
        )
        with writing_to(self.path):
            for name in (PREDICTIONS, RECORDS):
                self.growing[name] = (self.drafts / name).open("ab")

    def append(
        self,
        records: Sequence[Record],
        answers: Mapping[str, Answers],
        rows: Array,
        truth: Array,
        classes: Sequence[str],
    ) -> None:
        """Add a split's records, and its test rows' predictions and scores."""
        names = np.array([*map(csv_field, classes), ""], object)  # -1 is no answer
        start = f"{csv_field(records[0]['dataset'])},{records[0]['repeat']},{records[0]['fold']},"
        said = (
            answers[m].predictions if m in answers else np.full(len(rows), -1) for m in self.methods
        )
        columns = (names[column].tolist() for column in (truth, *said))
        cells = zip((f"{start}{row}" for row in (rows + 1).tolist()), *columns, strict=True)
        with writing_to(self.path):
            for record in records:
                if record["method"] in answers:
                    self.scores.add(record, rows + 1, answers[record["method"]])
            for name, texts in {
                PREDICTIONS: map(",".join, cells),
                RECORDS: map(json.dumps, records),
            }.items():
                self.growing[name].write(("\n".join(texts) + "\n").encode())
                self.growing[name].flush()

    def finish(self, files: dict[str, str]) -> None:
        """Replace the previous run. Its figures would now be stale, so they go."""
        self._draft(files)
        with writing_to(self.path):
            self._close()
            written = [name for name in RUN_FILES if (self.drafts / name).exists()]
            self._require_free(written)
            ours = self._ledger()
            drafts = {self.path / name: self.drafts / name for name in written}
            stale = [self.path / name for name in sorted(ours - {*written, *DRAFTS})]
            try:
                self._write_ledger({*ours, *written})
                replace_together(drafts, stale)
            except InUseError as error:
                command = quoted("mcs", "report", self.drafts)
                raise InputError(
                    f"{error}. The run is not lost: its files are whole in {self.drafts}, and "
                    "earlier results are as they were. Close that file and run again, which reuses "
                    f"the stored trials, or see the tables with: {command}"
                ) from error
            self._write_ledger(written)
        for emptied in (self.drafts, self.path / "figures"):
            with suppress(OSError):
                emptied.rmdir()

    def add(self, files: dict[str, bytes]) -> None:
        """Write all of these files, or none."""
        self._spare_inputs(files)
        self._claim(files)
        with writing_to(self.path), ExitStack() as stack:
            drafts = {}
            for name, content in files.items():
                path = self.path / name
                path.parent.mkdir(exist_ok=True)
                drafts[path] = stack.enter_context(drafting(path))
                drafts[path].write_bytes(content)
            replace_together(drafts)

    def _close(self) -> None:
        with ExitStack() as stack:  # closes each, even if another fails
            stack.callback(self.scores.close)
            for file in self.growing.values():
                stack.callback(file.close)

    def _draft(self, files: dict[str, str]) -> None:
        with writing_to(self.path):
            self.drafts.mkdir(exist_ok=True)
            for name, content in files.items():
                (self.drafts / name).write_bytes(content.encode())

    def _spare_inputs(self, names: Iterable[str]) -> None:
        for name in names:
            if is_input(self.path / name):
                raise InputError(
                    f"{self.path / name} is one of the inputs, and writing to {self.path} would "
                    "replace or delete it; copy it elsewhere, or choose another folder with --out"
                )

    def _require_free(self, names: Iterable[str]) -> None:
        ours = self._ledger()
        for name in names:
            if name not in ours and (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} was not written by mcs and would be replaced; "
                    "move it, or choose another folder with --out"
                )

    def _claim(self, names: Iterable[str]) -> None:
        """Just before they are written. A name whose file is gone is no longer ours."""
        self._require_free(names)
        with writing_to(self.path):
            self._write_ledger({*self._ledger(), *names})

    def _ledger(self) -> set[str]:
        ledger, root = self.path / LEDGER, self.path.resolve()
        names = ledger.read_text("utf-8", "replace").splitlines() if ledger.is_file() else []
        inside = (name for name in names if root in (root / name).resolve().parents)
        return {name for name in inside if (root / name).exists() or name in DRAFTS}

    def _write_ledger(self, names: Iterable[str]) -> None:
        with replacing(self.path / LEDGER) as draft:
            draft.write_bytes("".join(f"{name}\n" for name in sorted(names)).encode())
