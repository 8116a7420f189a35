"""Shells, consoles, pipes, drives and system libraries that differ between systems."""

import io
import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import FOUR_FOLDS, PROBE, ROOT, TESTS, blobs, fits, table, write, write_rows

from mcs_cli import BoostingClassifier
from mcs_cli.blending.candidates import Candidate, Stages
from mcs_cli.cli import main, output
from mcs_cli.core import lean_import, shell
from mcs_cli.core.errors import InputError
from mcs_cli.experiment.spec_file import parse

WORDS = [
    "plain.csv",
    "--rule",
    "my results\\Ann's run",
    "{name: mean, weights: [2, 1], reference: 'no'}",
    "a&b|c<d>e^f;g(h),i",
    "cat=C:\\data\\a.csv",
    "\\\\server\\c$\\a b",
    "@home",
    "#1",
    "-a.b",
    "price ($)",
    "50%",
]
DISPUTED_WORDS = ["$HOME's", "%PATH%", "a`b", 'say "so"', "a b\\"]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
# As LightGBM's import ends on a Mac without Homebrew's libomp.
NO_LIBOMP = """\
dlopen(/opt/venv/lib/python3.11/site-packages/lightgbm/lib/lib_lightgbm.dylib, 0x0006): \
Library not loaded: @rpath/libomp.dylib
  Referenced from: <D44045CD-B874-3A27-9A61-F131D99AACE4> \
/opt/venv/lib/python3.11/site-packages/lightgbm/lib/lib_lightgbm.dylib
  Reason: tried: '/opt/homebrew/opt/libomp/lib/libomp.dylib' (no such file), \
'/opt/local/lib/libomp/libomp.dylib' (no such file), '/usr/lib/libomp.dylib' (no such file)"""
NO_LIBGOMP = "libgomp.so.1: cannot open shared object file: No such file or directory"


def echo_command(words):
    """Its spelling for this system's usual shell, and for PowerShell."""
    write("echo.py", ECHO)
    usual, _, other = shell.quoted(*words).partition(" (in PowerShell: ")
    return usual, other.removesuffix(")") or usual


@pytest.mark.parametrize("words", [WORDS, DISPUTED_WORDS], ids=["usual", "disputed"])
def test_quoted_words_come_through_the_systems_shell(words):
    command = f"{shell.quoted(sys.executable)} echo.py {echo_command(words)[0]}"
    assert json.loads(subprocess.check_output(command, shell=True)) == words


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell 7 is not installed")
@pytest.mark.parametrize("words", [WORDS, DISPUTED_WORDS], ids=["usual", "disputed"])
def test_words_quoted_for_windows_come_through_powershell(words, monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    command = f"& '{sys.executable}' echo.py {echo_command(words)[1]}"
    assert json.loads(subprocess.check_output(["pwsh", "-NoProfile", "-c", command])) == words


def test_hints_on_windows_have_one_spelling_for_both_shells(mcs, monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    assert "PowerShell" not in shell.quoted(*WORDS)
    assert 'mcs run "my spec.yaml"' in mcs("init", "my spec.yaml").err
    write("s.yaml", FOUR_FOLDS + "member: knn")
    assert 'mcs report "my run" --figures' in mcs("run", "s.yaml", "--out", "my run").err
    fitted = mcs("fit", "iris", "--spec", "s.yaml", "--out", "my model.mcs", "--no-estimate")
    assert 'mcs predict "my model.mcs" FILE' in fitted.err

    rule = {"name": "mean", "weights": [2, 1e-7]}
    options = Candidate.of(rule, Stages()).options
    assert shell.quoted(*options) == '--rule "{name: mean, weights: [2.0, 1.0e-07]}"'
    assert parse(options[1], "--rule")[0] == rule


def test_wildcards_that_the_shell_left_are_expanded(mcs):
    Path("oof [1]").mkdir()
    first = write("oof [1]/a.csv", "id,x,y\n1,0.2,0.8\n")
    second = write("oof [1]/b.csv", "id,x,y\n1,0.4,0.6\n")
    printed = mcs("fuse", "oof [1]/*.csv", "--rule", "mean").out
    assert printed == mcs("fuse", first, second, "--rule", "mean").out
    assert table(printed)["x"].tolist() == [0.3]
    assert "there is no file" in mcs("fuse", "*.tsv", "--rule", "mean", status=2).err
    shutil.copytree(TESTS / "saved/run-format-2", "run-1")
    assert mcs("claims", "run-?").out == mcs("claims", "run-1").out


def test_pipes_get_utf8_and_plain_line_breaks_whatever_the_code_page():
    name = "猫 é"
    write_rows(f"{name}.csv", *blobs([10, 10]))
    write("probe.py", PROBE.replace("chatter", f"{name} chatters"))
    member = "member: {name: probe.Probe, fault: warn}"
    write("s.yaml", FOUR_FOLDS.replace("iris", f"{name}.csv") + member)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "MCS_CACHE_DIR": name}

    def piped(*arguments):
        command = [sys.executable, "-m", "mcs_cli", *arguments]
        return subprocess.run(command, capture_output=True, env=environment, check=True)

    done = piped("run", "s.yaml", "--out", f"{name} out", "--plugin", "probe.py", "--jobs", "1")
    assert done.stdout == Path(f"{name} out/table.txt").read_bytes()
    assert name in done.stdout.decode()
    assert f"Results are in {name} out.\n" in done.stderr.decode()
    assert f"{name} chatters" in done.stderr.decode()
    assert piped("cache").stdout.decode().startswith(name)


def test_a_reader_that_stops_early_is_no_error_to_report():
    write("a.csv", "id,x,y\n1,0.2,0.8\n")
    command = [sys.executable, "-m", "mcs_cli", "fuse", "a.csv", "--rule", "mean"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as fusing:
        fusing.stdout.close()
        assert b"Error" not in fusing.stderr.read()
    assert fusing.returncode == 1


def test_a_note_covers_the_progress_bar_without_ansi_codes(monkeypatch):
    class Console(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Console())
    with output.progress_bar(10, "trial"):
        main.StderrHandler().emit(logging.makeLogRecord({"msg": "a note", "levelno": logging.INFO}))
    printed = sys.stderr.getvalue()
    assert "\033" not in printed
    assert "0/10" in printed
    line = ""
    for piece in printed.split("\n")[0].split("\r"):  # each starts again at the left edge
        line = piece + line[len(piece) :]
    assert line.strip() == "a note"


def test_paths_on_another_drive(mcs, monkeypatch):
    def on_another_drive(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    write_rows("mine.csv", *blobs([10, 10]))
    write("s.yaml", "{dataset: mine.csv, member: knn, protocol: {name: kfold, folds: 2}}")
    for folder in ("c", "d"):
        Path(folder).mkdir()
        write(f"{folder}/oof.csv", "id,x,y\n1,0.2,0.8\n")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", on_another_drive)
        patch.setattr(os.path, "commonpath", on_another_drive)
        printed = mcs("run", "s.yaml").out
        page = mcs("claims", "results/s").out
        fused = mcs("fuse", "c/oof.csv", "d/oof.csv", "--rule", "mean").out
    assert mcs("run", "results/s/resolved-spec.yaml").out == printed
    assert Path("results/s/table.md").absolute().as_uri() in page
    assert table(fused)["x"].tolist() == [0.2]


@pytest.mark.parametrize("path", ["c:\\temp", "D:/temp", "..\\temp", "\\\\server\\share"])
def test_a_member_may_not_name_a_windows_path(mcs, path):
    spec = {"dataset": "iris", "member": {"name": "sklearn.svm.SVC", "kernel": path}}
    refusal = mcs("run", write("s.yaml", json.dumps(spec)), status=2).err
    assert "names a file or a folder" in refusal


def break_lightgbm(monkeypatch, message):
    Path("site").mkdir()
    write("site/lightgbm.py", f"raise OSError({message!r})")
    monkeypatch.syspath_prepend("site")
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    lean_import._private_copy.cache_clear()


@pytest.mark.parametrize("member", ["boosting", "lightgbm.LGBMClassifier"])
@pytest.mark.parametrize(
    "command", [("run", "s.yaml"), ("fit", "iris", "--spec", "s.yaml", "--out", "m.mcs")]
)
def test_a_missing_libomp_is_explained_before_any_training(mcs, monkeypatch, member, command):
    break_lightgbm(monkeypatch, NO_LIBOMP)
    write("s.yaml", FOUR_FOLDS + f"member: [probe.Probe, {member}]\ndistil: bp")
    refusal = mcs(*command, "--plugin", write("probe.py", PROBE), status=2).err
    assert "`brew install libomp`" in refusal
    assert fits() == []


@pytest.mark.parametrize(
    ("message", "remedy"),
    [(NO_LIBOMP, "brew install libomp"), (NO_LIBGOMP, "libgomp1"), ("bad", "install it again")],
    ids=["macos", "linux", "other"],
)
def test_the_default_fit_and_the_estimator_say_what_to_install(mcs, monkeypatch, message, remedy):
    break_lightgbm(monkeypatch, message)
    assert remedy in mcs("fit", ROOT / "datasets/pima.csv", "--out", "m.mcs", status=2).err
    with pytest.raises(InputError, match=remedy):
        BoostingClassifier().fit(*blobs([10, 10]))


def test_a_saved_model_predicts_without_libomp(mcs, monkeypatch):
    write_rows("mine.csv", *blobs([30, 30]))
    mcs("fit", "mine.csv", "--spec", write("s.yaml", "member: boosting"), "--out", "m.mcs")
    printed = mcs("predict", "m.mcs", "mine.csv").out
    break_lightgbm(monkeypatch, NO_LIBOMP)
    assert mcs("predict", "m.mcs", "mine.csv").out == printed
