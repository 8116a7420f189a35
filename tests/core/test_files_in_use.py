"""Files that another program holds open, which Windows lets nobody replace or delete."""

import errno
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from helpers import FOUR_FOLDS, PROBE, ROOT, fits, table, write

from mcs_cli.api import fit as fitting
from mcs_cli.blending import fusing
from mcs_cli.core import files
from mcs_cli.report.document import Document
from mcs_cli.results.folder import ResultFolder

IRIS = ROOT / "datasets/iris.csv"
RUN = ("run", "spec.yaml", "--plugin", "probe.py", "--out", "out", "--jobs", 1)


class OtherProgram(ExitStack):
    """On Windows it opens the files. Elsewhere, where that stops nobody, `guard` does the same."""

    def __init__(self):
        super().__init__()
        self.held = []

    def hold(self, path):
        self.held.append(self.enter_context(Path(path).open("rb")))  # noqa: SIM115

    def guard(self, function):
        def guarded(*paths, **options):
            names = [Path(file.name).absolute() for file in self.held if not file.closed]
            if any(Path(path).absolute() in names for path in paths):
                error = PermissionError(errno.EACCES, "it is being used by another process")
                error.winerror = 32
                raise error
            return function(*paths, **options)

        return guarded


@pytest.fixture
def other(monkeypatch):
    monkeypatch.setattr(files, "PAUSES", (0.001,))
    write("probe.py", PROBE)
    write("spec.yaml", FOUR_FOLDS + "member: probe.Probe")
    with OtherProgram() as program:
        if sys.platform != "win32":
            monkeypatch.setattr(os, "replace", program.guard(os.replace))
            monkeypatch.setattr(os, "unlink", program.guard(os.unlink))
        yield program


def open_before(patch, owner, name, other, path):
    """Have the file opened in the middle of a command, when this function is called."""
    function = getattr(owner, name)

    def opening(*arguments, **options):
        other.hold(path)
        return function(*arguments, **options)

    patch.setattr(owner, name, opening)


def contents(folder):
    """Of all files, hidden ones too, but for the unfinished run and the folder's bookkeeping."""
    found = {}
    for path in Path(folder).rglob("*"):
        if path.is_file() and "unfinished" not in path.parts and not path.name.startswith(".mcs-"):
            found[path] = path.read_bytes()
    return found


def test_a_run_is_refused_before_training_if_a_result_is_open(mcs, other):
    mcs(*RUN)
    before = contents("out")
    other.hold("out/summary.csv")
    refusal = mcs(*RUN, "--seed", 1, status=2).err
    assert f"{Path('out/summary.csv')}: it is open in another program" in refusal
    assert "close it" in refusal
    assert len(fits()) == 4
    assert contents("out") == before


@pytest.mark.parametrize(
    "name", ["table.txt", "resolved-spec.yaml", "report.html", "unfinished/predictions.csv"]
)
def test_a_file_opened_during_a_run_costs_neither_that_run_nor_the_last(mcs, other, name):
    mcs(*RUN)
    with ResultFolder.locked(Path("out")) as folder:
        folder.write_files({"report.html": b"a page of the last run"})
    before = contents("out")
    with pytest.MonkeyPatch.context() as patch:
        open_before(patch, Document, "files", other, Path("out", name))
        message = mcs(*RUN, "--repeats", 2, status=2).err
    assert f"cannot replace {Path('out', name)}" in message
    assert f"mcs report {Path('out/unfinished')}" in message
    assert contents("out") == before
    rescued = mcs("report", "out/unfinished", "--metric", "kappa", "--format", "csv").out
    assert table(rescued)["trials"].tolist() == [8]

    other.close()
    assert mcs(*RUN, "--repeats", 2, "--format", "csv").out == Path("out/summary.csv").read_text()
    assert len(fits()) == 8
    assert not Path("out/report.html").exists()
    assert not Path("out/unfinished").exists()
    assert not list(Path("out").glob(".*.tmp"))


def test_a_file_that_is_soon_let_go_is_waited_for(other, monkeypatch):
    other.hold(write("a.csv", "old"))
    monkeypatch.setattr(files.time, "sleep", lambda seconds: other.close())
    with files.replacing(Path("a.csv")) as draft:
        draft.write_text("new")
    assert Path("a.csv").read_text() == "new"


def test_figures_are_replaced_all_together_or_not_at_all(mcs, other):
    mcs(*RUN, "--figures")
    before = contents("out")
    other.hold("out/figures/bars.pdf")
    assert "bars.pdf" in mcs("report", "out", "--metric", "kappa", "--figures", status=2).err
    assert contents("out") == before


def test_an_open_model_is_refused_before_training(mcs, other):
    other.hold(write("m.mcs", "old"))
    command = ("fit", IRIS, "--out", "m.mcs", "--spec", "spec.yaml", "--plugin", "probe.py")
    assert "m.mcs: it is open in another program" in mcs(*command, status=2).err
    assert fits() == []


def test_a_model_opened_during_training_is_saved_under_a_free_name(mcs, other, monkeypatch):
    write("spec.yaml", "member: knn")
    write("m.mcs", "old")
    write("m-2.mcs", "mine")
    open_before(monkeypatch, fitting, "fit", other, "m.mcs")
    message = mcs("fit", IRIS, "--out", "m.mcs", "--spec", "spec.yaml", status=2).err
    assert "cannot replace m.mcs" in message
    assert "saved as m-3.mcs" in message
    assert [Path(name).read_text() for name in ("m.mcs", "m-2.mcs")] == ["old", "mine"]
    assert len(table(mcs("predict", "m-3.mcs", IRIS).out)) == 150
    assert not list(Path().glob(".*.tmp"))


def test_output_opened_meanwhile_is_saved_under_a_free_name(mcs, other, monkeypatch):
    command = ("fuse", write("a.csv", "id,x,y\n1,0.2,0.8\n"), "--rule", "mean")
    printed = mcs(*command).out
    open_before(monkeypatch, fusing, "learn_from_files", other, write("fused.csv", "old"))
    assert "saved as fused-2.csv" in mcs(*command, "--out", "fused.csv", status=2).err
    assert Path("fused-2.csv").read_bytes() == printed.encode()
    assert Path("fused.csv").read_text() == "old"


def test_an_open_entry_of_the_store_troubles_no_other_entry(mcs, other, monkeypatch):
    printed = mcs(*RUN).out
    entries = sorted(Path("store/trials").iterdir())
    for entry in entries:
        entry.write_bytes(b"damaged")
    other.hold(entries[0])
    again = mcs(*RUN)
    assert again.out == printed
    assert entries[0].name in again.err
    assert all(entry.read_bytes() != b"damaged" for entry in entries[1:])

    monkeypatch.setenv("MCS_CACHE_MB", "0")  # so that a run ends by deleting every entry
    assert mcs(*RUN).out == printed
    assert entries[0].name in mcs("cache", "--clear").err
    assert list(Path("store/trials").iterdir()) == entries[:1]


def test_an_input_that_cannot_be_opened_is_not_called_damaged(mcs, other, monkeypatch):
    mcs(*RUN)
    opening = Path.open

    def locked(path, *arguments, **options):
        if path.name in ("iris.csv", "m.mcs", "outcomes.jsonl"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return opening(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", locked)
    for command in (("data", "show", IRIS), ("predict", "m.mcs", "a.csv"), ("report", "out")):
        assert "close any program that has it open" in mcs(*command, status=2).err
