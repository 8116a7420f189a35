"""Fixtures for all tests: an empty folder each, and the command line in or out of this process."""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

# As in the `mcs` command: frequent collections among the libraries' own objects are a waste.
gc.set_threshold(100_000)

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@dataclass
class Done:
    """A finished command."""

    status: int
    out: str
    err: str


class InlineWorkers:
    """Stands in for a run's workers, and runs each trial in the caller's own thread.

    Another thread would not do. A trial notes every file that its process reads meanwhile, so it
    would take the caller's reads of the store for its own, and look stale once those files change.
    """

    def __init__(self, work):
        self.work = work
        self.tasks = deque()

    @property
    def full(self):
        return bool(self.tasks)

    def submit(self, task):
        self.tasks.append(task)

    def collect(self):
        from mcs_cli.experiment.tasks import run_task

        task = self.tasks.popleft()
        return task, run_task(self.work, task)

    def close(self):
        pass


def forget_modules(names, folder):
    """Unload those of these modules whose files are in the folder, such as a test's plug-ins."""
    for name in names:
        attributes = getattr(sys.modules[name], "__dict__", {})  # a lazy module stays unloaded
        if str(attributes.get("__file__")).startswith(str(folder)):
            del sys.modules[name]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Every test runs in an empty folder, with its own store and no fetched data."""
    from mcs_cli.core import spared_inputs
    from mcs_cli.registry import plugins
    from mcs_cli.registry.catalog import CATALOG

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCS_CACHE_DIR", str(tmp_path / "store"))
    monkeypatch.setenv("MCS_DATA_DIR", str(tmp_path / "fetched"))
    monkeypatch.setenv("COLUMNS", "100")
    for kind, entries in CATALOG.items():
        monkeypatch.setitem(CATALOG, kind, dict(entries))
    plugins.files.clear()
    plugins.sources.clear()
    plugins.modules.clear()
    spared_inputs.forget_inputs()
    monkeypatch.setattr(sys, "path", list(sys.path))
    imported_before = set(sys.modules)
    yield
    forget_modules(sys.modules.keys() - imported_before, tmp_path)


@pytest.fixture(autouse=True)
def trials_in_this_process(request, monkeypatch):
    """A worker takes seconds to start, so only tests that are marked `workers` get real ones."""
    if request.node.get_closest_marker("workers"):
        return
    from mcs_cli.experiment import execution, processes, tasks
    from mcs_cli.experiment.workers import packed

    def inline_workers(plan, jobs, owns_process):
        tasks._reads.clear()  # which a new worker has not made
        work = pickle.loads(packed(execution._work(plan)))  # as a worker would get it
        return InlineWorkers(work)

    monkeypatch.setattr(execution, "_local_workers", inline_workers)
    monkeypatch.setattr(processes, "start_spares", lambda count: None)


@pytest.fixture
def without_verdict(monkeypatch):
    """For tests of `mcs fuse --rule` that read only the fused rows.

    With labels, the command also judges whether fusing helps, which takes most of its time.
    """
    from mcs_cli.blending import fusing

    monkeypatch.setattr(fusing, "judge", lambda *arguments, **options: None)


@pytest.fixture
def mcs(capfd, caplog):
    """The command line, in this process. Asserts the exit status unless it is given as None."""
    from mcs_cli.cli.main import invoke

    def run(*arguments, status=0):
        caplog.clear()
        with caplog.at_level("INFO", "mcs_cli"):
            code = invoke([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        assert status in (None, code), err + caplog.text
        return Done(code, out, err + "\n".join(caplog.messages))

    return run


@pytest.fixture
def process():
    """The command line as a process of its own."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "mcs_cli", *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=150, **options
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return Done(done.returncode, done.stdout, done.stderr)

    return run
