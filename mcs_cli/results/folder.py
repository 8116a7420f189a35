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
    replace_together,
    replacing,
    require_closed,
    require_writable,
    writing_to,
)
from mcs_cli.core.shell import quoted
from mcs_cli.core.spared_inputs import is_input
from mcs_cli.core.words import csv_field
from mcs_cli.evaluation.metric import Answers
from mcs_cli.results.header import (
    HEADER,
    PLUGINS,
    PREDICTIONS,
    RECORDS,
    SCORES,
    UNFINISHED,
    Header,
    Record,
)
from mcs_cli.results.scores_file import ScoreWriter

LEDGER = ".mcs-files"
LOCK = ".mcs-lock"
PAGE = "report.html"
TABLES = ["table.txt", "table.md", "table.tex", "summary.csv", "trials.csv", "costs.csv"]
RUN_FILES = [*TABLES, PREDICTIONS, SCORES, RECORDS, HEADER]  # the header, last, marks a whole run
DRAFTS = [f"{UNFINISHED}/{name}" for name in RUN_FILES]
# The first columns of predictions.csv. One for each method follows.
ROW_COLUMNS = ["dataset", "repeat", "fold", "row", "truth"]
SILENT_WAIT_SECONDS = 2  # a longer wait for the lock is explained to the user


class ResultFolder:
    """A result folder to write to: a run calls `begin`, `append` for each split, and `finish`.

    A ledger in the folder lists the files that mcs wrote. No other file is replaced or deleted.
    `plugins` are the sources of a run's plug-ins, by name, of which the folder keeps copies.
    """

    def __init__(self, path: Path, plugins: Mapping[str, bytes] | None = None) -> None:
        self.path = path
        self._copies = {f"{PLUGINS}/{name}": source for name, source in (plugins or {}).items()}
        self._drafts = path / UNFINISHED
        self._methods: list[str] = []
        self._scores = ScoreWriter(self._drafts / SCORES)
        # Open for the whole run: once a spreadsheet had opened one, we could not open it again.
        self._open_files: dict[str, BinaryIO] = {}

    @classmethod
    @contextmanager
    def locked(
        cls, path: Path, plugins: Mapping[str, bytes] | None = None
    ) -> Iterator["ResultFolder"]:
        """The folder at this path, once no other process is writing to it."""
        from filelock import FileLock, Timeout

        require_writable(path)
        lock = FileLock(path / LOCK)
        folder = cls(path, plugins)
        with writing_to(path):
            try:
                lock.acquire(timeout=SILENT_WAIT_SECONDS)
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
        earlier_files = self._read_ledger() - self._copies_in_place()
        self._refuse_inputs([*RUN_FILES, *DRAFTS, *earlier_files])
        self.check_figures()

    def check_figures(self) -> None:
        """Refuse to draw where the page or a figure could replace an input."""
        names = [PAGE, LEDGER, LOCK]
        for figure in self.path.glob("figures/*"):
            if figure.suffix in (".svg", ".pdf"):
                names.append(f"figures/{figure.name}")
        self._refuse_inputs(names)

    def begin(self, header: Header) -> None:
        """Start a run's drafts, in place of those that a stopped run may have left."""
        # What would keep `finish` from replacing the previous run is refused before any training.
        self._refuse_foreign_files([*RUN_FILES, *self._copies.keys() - self._copies_in_place()])
        for name in sorted(self._read_ledger()):
            require_closed(self.path / name)

        self._add_to_ledger(DRAFTS)
        self._methods = [method["name"] for method in header["methods"]]
        first_contents = {
            RECORDS: "",
            PREDICTIONS: _predictions_header(self._methods),
            HEADER: _as_yaml(header),
        }
        old_drafts = [self.path / name for name in reversed(DRAFTS)]  # the header goes first
        with writing_to(self.path):
            replace_together({}, stale=old_drafts)
        self._write_drafts(first_contents)
        with writing_to(self.path):
            for name in (PREDICTIONS, RECORDS):
                self._open_files[name] = (self._drafts / name).open("ab")

    def append(
        self,
        records: Sequence[Record],
        answers: Mapping[str, Answers],
        rows: Array,
        truth: Array,
        classes: Sequence[str],
    ) -> None:
        """Add one split's records, and its test rows' predictions and scores.

        `answers` is by method, and lacks those that failed. `rows` has the test rows' positions
        in the dataset, and `truth` their class codes.
        """
        row_numbers = rows + 1
        code_columns = [truth]
        for method in self._methods:
            if method in answers:
                code_columns.append(answers[method].predictions)
            else:
                code_columns.append(np.full(len(rows), -1))
        prediction_lines = _prediction_lines(records[0], row_numbers, code_columns, classes)

        with writing_to(self.path):
            for record in records:
                if record["method"] in answers:
                    self._scores.add(record, row_numbers, answers[record["method"]])
            self._append_lines(PREDICTIONS, prediction_lines)
            self._append_lines(RECORDS, map(json.dumps, records))

    def finish(self, files: dict[str, str]) -> None:
        """Add the tables in `files` to the drafts, and move them all over the previous run.

        That run's figures would not match the new tables, so they are deleted.
        """
        self._write_drafts(files)
        with writing_to(self.path):
            self._close()
            written = []
            draft_of = {}
            for name in RUN_FILES:
                if (self._drafts / name).exists():
                    written.append(name)
                    draft_of[self.path / name] = self._drafts / name
            self._refuse_foreign_files(written)
            in_ledger = self._read_ledger()
            in_place = self._copies_in_place()
            not_replaced = in_ledger - {*written, *DRAFTS, *in_place}
            stale = [self.path / name for name in sorted(not_replaced)]
            try:
                # Both runs' files are listed during the move, in case it is interrupted.
                self._write_ledger({*in_ledger, *written})
                replace_together(draft_of, stale)
            except InUseError as error:
                command = quoted("mcs", "report", self._drafts)
                raise InputError(
                    f"{error}. The run is not lost: its files are whole in {self._drafts}, and "
                    "earlier results are as they were. Close that file and run again, which reuses "
                    f"the stored trials, or see the tables with: {command}"
                ) from error
            self._write_ledger([*written, *in_ledger & in_place])
        self.write_files({name: self._copies[name] for name in self._copies.keys() - in_place})
        for subfolder in (self._drafts, self.path / "figures", self.path / PLUGINS):
            with suppress(OSError):  # it is missing, or holds a user's file
                subfolder.rmdir()

    def write_files(self, files: dict[str, bytes]) -> None:
        """Write all of these files into the folder, or none."""
        self._refuse_inputs(files)
        self._add_to_ledger(files)
        with writing_to(self.path), ExitStack() as stack:
            draft_of = {}
            for name, content in files.items():
                path = self.path / name
                path.parent.mkdir(parents=True, exist_ok=True)
                draft_of[path] = stack.enter_context(drafting(path))
                draft_of[path].write_bytes(content)
            replace_together(draft_of)

    def _copies_in_place(self) -> set[str]:
        """The plug-ins that the folder has already, as when it is those files that were run."""
        names = set()
        for name, source in self._copies.items():
            with suppress(OSError):
                if (self.path / name).read_bytes() == source:
                    names.add(name)
        return names

    def _append_lines(self, name: str, lines: Iterable[str]) -> None:
        file = self._open_files[name]
        text = "\n".join(lines) + "\n"
        file.write(text.encode())
        file.flush()

    def _close(self) -> None:
        with ExitStack() as stack:  # closes each, even if another fails
            stack.callback(self._scores.close)
            for file in self._open_files.values():
                stack.callback(file.close)

    def _write_drafts(self, files: dict[str, str]) -> None:
        with writing_to(self.path):
            self._drafts.mkdir(exist_ok=True)
            for name, content in files.items():
                (self._drafts / name).write_bytes(content.encode())

    def _refuse_inputs(self, names: Iterable[str]) -> None:
        """Raise if the command has read one of these files."""
        for name in names:
            if is_input(self.path / name):
                raise InputError(
                    f"{self.path / name} is one of the inputs, and writing to {self.path} would "
                    "replace or delete it; copy it elsewhere, or choose another folder with --out"
                )

    def _refuse_foreign_files(self, names: Iterable[str]) -> None:
        """Raise if one of these files exists and is not in the ledger."""
        in_ledger = self._read_ledger()
        for name in names:
            if name not in in_ledger and (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} was not written by mcs and would be replaced; "
                    "move it, or choose another folder with --out"
                )

    def _add_to_ledger(self, names: Iterable[str]) -> None:
        """List files as written by mcs, just before they are written."""
        self._refuse_foreign_files(names)
        with writing_to(self.path):
            self._write_ledger({*self._read_ledger(), *names})

    def _read_ledger(self) -> set[str]:
        """The files that mcs wrote here. One that is gone drops out, unless it is a draft."""
        ledger = self.path / LEDGER
        if not ledger.is_file():
            return set()
        root = self.path.resolve()
        names = set()
        for name in ledger.read_text("utf-8", "replace").splitlines():
            path = root / name
            # A ledger that was edited must not get a file outside the folder deleted.
            is_inside = root in path.resolve().parents
            if is_inside and (path.exists() or name in DRAFTS):
                names.add(name)
        return names

    def _write_ledger(self, names: Iterable[str]) -> None:
        text = "".join(f"{name}\n" for name in sorted(names))
        with replacing(self.path / LEDGER) as draft:
            draft.write_bytes(text.encode())


def _as_yaml(header: Header) -> str:
    # A trip through JSON leaves no object in two places, which YAML would write as an alias.
    document = json.loads(json.dumps(header, default=repr))
    return yaml.dump(
        document,
        Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper),
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=100,
    )


def _predictions_header(methods: list[str]) -> str:
    """The first line of predictions.csv. A method named like another column gets a suffix."""
    taken = {*ROW_COLUMNS, *methods}
    columns = list(ROW_COLUMNS)
    for method in methods:
        column = method
        if method in ROW_COLUMNS:
            while column in taken:
                column += " (method)"
        columns.append(column)
    return ",".join(map(csv_field, columns)) + "\n"


def _prediction_lines(
    record: Record, row_numbers: Array, code_columns: list[Array], classes: Sequence[str]
) -> Iterable[str]:
    """The lines of predictions.csv for the split that `record` is of."""
    split = f"{csv_field(record['dataset'])},{record['repeat']},{record['fold']}"
    line_starts = [f"{split},{row}" for row in row_numbers.tolist()]
    columns = [line_starts]
    class_fields = [csv_field(name) for name in classes]
    field_of_code = np.array([*class_fields, ""], object)  # the code -1, no answer, is the last
    for codes in code_columns:
        columns.append(field_of_code[codes].tolist())
    return map(",".join, zip(*columns, strict=True))
