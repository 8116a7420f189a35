"""A real scheduler and two worker processes, all on 127.0.0.1."""

import json
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import FOUR_FOLDS, GEOMETRIC, LIGHT_PROBE, write
from test_faults import wait_until

from mcs_cli.experiment import environment

distributed = pytest.importorskip("distributed")


def dask_clock_hangs():
    """Dask's clock for Windows waits for five equal readings of the time. Wine's is too fine."""
    if sys.platform != "win32" or sys.version_info >= (3, 13):
        return False
    readings = [time.time() for _ in range(1000)]
    return len(set(readings)) > 100


pytestmark = pytest.mark.skipif(dask_clock_hangs(), reason="Dask's clock hangs under Wine")


@dataclass
class Cluster:
    address: str
    scheduler: subprocess.Popen
    workers: list

    def fits(self):
        log = Path("elsewhere/fits.log")
        return log.read_text().split() if log.exists() else []


@pytest.fixture
def cluster():
    """Its processes run in another folder, where they can reach none of the test's files."""
    Path("elsewhere").mkdir()
    write("probe.py", LIGHT_PROBE + GEOMETRIC)

    def launch(role, *options):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{role}",
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            *options,
        ]
        return subprocess.Popen(command, cwd="elsewhere", stderr=subprocess.DEVNULL)

    file = Path("elsewhere/scheduler.json")
    processes = [launch("scheduler", "--port", "0", "--scheduler-file", file.name)]
    processes += [
        launch("worker", "--scheduler-file", file.name, "--nthreads", "1", "--no-nanny")
        for _ in range(2)
    ]
    try:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield Cluster(address, processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


def start(cluster, *options):
    command = [
        sys.executable,
        "-m",
        "mcs_cli",
        "run",
        "spec.yaml",
        "--plugin",
        "probe.py",
        "--scheduler",
        cluster.address,
        "--no-cache",
        *options,
    ]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    )


def test_scores_equal_a_local_runs_though_a_worker_is_killed(cluster, mcs, monkeypatch):
    write(
        "spec.yaml",
        """
        dataset: [iris, seeds]
        metrics: [accuracy, log-loss]
        member: [{name: probe, pause: 0.05}, bp]
        fusion: [geometric, dempster]
    """,
    )
    running = start(cluster, "--format", "csv")
    wait_until(lambda: len(set(cluster.fits())) == 2 or running.poll() is not None)
    cluster.workers[0].kill()
    printed, errors = running.communicate(timeout=120)
    assert running.returncode == 0, errors
    assert printed == mcs("run", "spec.yaml", "--plugin", "probe.py", "--format", "csv").out

    monkeypatch.setitem(environment.versions(), "mcs-cli", "0.0")
    refused = mcs(
        "run", "spec.yaml", "--plugin", "probe.py", "--scheduler", cluster.address, status=2
    )
    assert "a worker has mcs-cli version" in refused.err

    write("spec.yaml", FOUR_FOLDS + "member: {name: probe, fault: die}")
    doomed = start(cluster, "--patience", "1")
    assert "has had no worker" in doomed.communicate(timeout=120)[1]
    assert doomed.returncode == 2


def test_a_scheduler_that_is_not_there_is_an_error(mcs, monkeypatch):
    monkeypatch.setattr("mcs_cli.experiment.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unanswered:  # bound, so that it is ours, but not listening
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        assert (
            "cannot use the scheduler" in mcs("run", "seeds", "--scheduler", address, status=2).err
        )
