"""Faults, on the real command."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import FOUR_FOLDS, LIGHT_PROBE, ROOT, fits, table, write

from mcs_cli.cli.main import STOPPED

COMMAND = [
    sys.executable,
    "-m",
    "mcs_cli",
    "run",
    "spec.yaml",
    "--plugin",
    "probe.py",
    "--jobs",
    "2",
]
SLOW = "dataset: iris\nprotocol: {name: kfold, folds: 16}\nmember: {name: probe, pause: 0.1}"


WINDOWS = sys.platform == "win32"


def start(*options, command=COMMAND):
    """The command, in a process group of its own."""
    return psutil.Popen(
        [*command, *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def stop(running, how):
    """Stop it as a user would, and check that it ends quietly, with all that it had started."""
    started = [child.pid for child in running.children(recursive=True)]
    if how == "kill":
        running.kill()
    elif how == "terminate":
        running.terminate()
    elif WINDOWS:
        os.kill(running.pid, signal.CTRL_BREAK_EVENT)
    else:
        os.killpg(running.pid, signal.SIGINT)  # Ctrl-C reaches the whole group
    printed, errors = running.communicate(timeout=60)
    assert printed == ""
    messages = [line for line in errors.splitlines() if not line.startswith("Compiling")]
    assert messages == ([] if how == "kill" else [STOPPED])
    assert running.returncode == STATUS[how]
    wait_until(lambda: not any(map(alive, started)))


def has_console():
    return bool(ctypes.windll.kernel32.GetConsoleCP())


STATUS = {"interrupt": 130, "terminate": 143, "kill": 15 if WINDOWS else -9}
WAYS_TO_STOP = [
    pytest.param(
        "interrupt",
        marks=pytest.mark.skipif(WINDOWS and not has_console(), reason="Ctrl-C needs a console"),
    ),
    pytest.param("terminate", marks=pytest.mark.skipif(WINDOWS, reason="Windows has no SIGTERM")),
    "kill",
]


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(autouse=True)
def probe():
    write("probe.py", LIGHT_PROBE)


@pytest.mark.parametrize("how", WAYS_TO_STOP)
def test_a_stopped_run_leaves_no_worker_and_resumes(mcs, how):
    write("spec.yaml", SLOW)
    running = start()
    wait_until(lambda: len(fits()) >= 7)
    stop(running, how)
    assert "/16)" in mcs("report", "results/spec").out

    resumed = mcs(*COMMAND[3:]).out
    assert len(fits()) <= 16 + 4
    assert not Path("results/spec/unfinished").exists()
    if how == "kill":  # the harshest way stands for the others
        assert resumed == mcs(*COMMAND[3:], "--no-cache").out


@pytest.mark.parametrize(
    ("fault", "reason", "jobs"),
    [
        ("raise", "the probe broke", 1),
        ("nan", "NaN", 1),
        pytest.param("raise", "the probe broke", 2, marks=pytest.mark.workers),
        pytest.param("die", "worker process died", 1, marks=pytest.mark.workers),
        pytest.param("die", "worker process died", 2, marks=pytest.mark.workers),
    ],
)
def test_a_fault_fails_its_own_trials_alone(mcs, fault, reason, jobs):
    write(
        "spec.yaml",
        FOUR_FOLDS + "methods:\n  Sound: {member: knn}\n"
        f"  Faulty: {{member: {{name: probe, fault: {fault}}}}}",
    )
    done = mcs(*COMMAND[3:], "--jobs", jobs, status=1)
    assert "failed 2/4" in done.out
    assert reason in " ".join(done.out.split())
    summary = table(Path("results/spec/summary.csv").read_text())
    assert summary["trials"].tolist() == [4, 2]
    assert summary["mean"][1] == ""
    assert mcs("report", "results/spec", status=1).out == done.out


def test_a_members_warning_is_shown_once_and_its_chatter_stays_out_of_the_results(process):
    write("spec.yaml", FOUR_FOLDS + "member: {name: probe, fault: warn}")
    for run in ("fresh", "stored"):
        done = process(*COMMAND[3:], "--jobs", 1 if run == "stored" else 2)
        assert done.err.count("the probe is uneasy") == 1
        assert "chatter" not in done.out


def test_two_runs_share_a_store_and_a_folder():
    write("spec.yaml", SLOW)
    runs = [start("--jobs", "1"), start("--jobs", "1"), start("--jobs", "1", "--out", "other")]
    printed = {running.communicate(timeout=120)[0] for running in runs}
    assert [running.returncode for running in runs] == [0, 0, 0]
    assert printed == {Path("results/spec/table.txt").read_text("utf-8")}


def test_a_full_disk_leaves_the_earlier_results_whole(mcs, process):
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    write("spec.yaml", "{dataset: pima, member: naive-bayes}")
    earlier = mcs("run", "spec.yaml").out
    before = {file: file.read_bytes() for file in Path("results/spec").glob("[!.]*")}

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    done = process("run", "spec.yaml", "--seed", 1, status=2, preexec_fn=limit_files)
    assert "cannot write to results/spec" in done.err
    assert all(file.read_bytes() == content for file, content in before.items())
    assert mcs("report", "results/spec").out == earlier


def test_an_unwritable_folder_is_found_before_training(mcs):
    write("spec.yaml", SLOW)
    assert "cannot write to" in mcs(*COMMAND[3:], "--out", "probe.py/out", status=2).err
    assert fits() == []


def test_output_replaces_and_deletes_only_its_own_files(mcs):
    write("spec.yaml", FOUR_FOLDS + "member: knn")
    write("summary.csv", "mine")
    assert "not written by mcs" in mcs("run", "spec.yaml", "--out", ".", status=2).err
    mcs("run", "spec.yaml", "--out", "out", "--figures")
    write("out/figures/mine.svg", "mine")
    mcs("run", "spec.yaml", "--out", "out")
    assert not Path("out/report.html").exists()
    assert [file.read_text() for file in (Path("summary.csv"), *Path("out/figures").iterdir())] == [
        "mine",
        "mine",
    ]


@pytest.mark.skipif(WINDOWS, reason="no variable moves the cache folders of Windows")
def test_a_read_only_install_and_home_work_with_one_warning(process):
    # Permissions do not bind root, so a file stands wherever a cache folder would be made.
    shutil.copytree(ROOT / "mcs_cli", "site/mcs_cli", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "datasets", "site/datasets")
    for package in list(Path("site").rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    write("spec.yaml", FOUR_FOLDS + "member: knn")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("MCS_", "XDG_", "NUMBA_"))}
    done = process(
        "run",
        "spec.yaml",
        env=kept | {"HOME": str(Path("probe.py").resolve()), "PYTHONPATH": "site"},
    )
    assert done.err.count("Warning") == done.err.count("cannot write to the store") == 1
    assert done.err.count("Compiling") == 1
    assert "iris" in done.out
