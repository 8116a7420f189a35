"""Local worker processes: how many there are, how they end, and what they leave alone."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import FOUR_FOLDS, table, write
from test_faults import COMMAND, WAYS_TO_STOP, alive, start, stop, wait_until

from mcs_cli import run
from mcs_cli.experiment import processes

pytestmark = pytest.mark.workers

# A member that does one thing of its choosing in each fit. It needs no library but NumPy.
ACTOR = """
import ctypes, os, subprocess, sys, time
from pathlib import Path
import joblib, numpy as np, psutil
from mcs_cli import member

def sign(pid):
    Path(f"{pid}.pid").touch()

def meet():
    sign(os.getpid())
    deadline = time.monotonic() + 60
    while len(list(Path().glob("*.pid"))) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)

def breed():
    assert joblib.Parallel(2)(joblib.delayed(os.getpid)() for _ in "ab") == [os.getpid()] * 2
    sign(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(200)"]).pid)

def hang():
    breed()
    # No other thread runs during a call through PyDLL.
    if sys.platform == "linux":
        ctypes.PyDLL(None).sleep(200)
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(200_000)
    time.sleep(200)

def crash():
    breed()
    import faulthandler
    faulthandler._sigsegv()

def die_in_mid_answer():
    def send_half(connection, message):
        connection._send((1000).to_bytes(4) + b"half")
        psutil.Process().kill()
    from multiprocessing.connection import Connection
    Connection._send_bytes = send_half

def grow(kept=[]):
    sign(os.getpid())
    if not kept:
        kept.append(b"x" * 400_000_000)
        time.sleep(1.1)  # loky looks for leaks once a second

def chatter():
    print("chatter")
    os.write(1, b"chatter")

DEEDS = {one.__name__: one for one in (meet, breed, hang, crash, die_in_mid_answer, grow, chatter)}
DEEDS["kill"] = lambda: psutil.Process().kill()

@member("actor")
def actor(features, truth, deed="", rows=0):
    if rows in (0, len(truth)):
        DEEDS[deed]()
    return np.ones((len(features), 3))
"""
# What a script needs to run trials, with a function of its own and no `__main__` guard.
SCRIPT = """
import mcs_cli

def first(supports):
    return supports[0]

SPEC = {"dataset": "iris", "member": ["knn", "naive-bayes"], "fusion": first}

def mean(spec=SPEC):
    return mcs_cli.run(spec, jobs=2, repeats=1, cache=False).summary["mean"][0]
"""
STARTED_BYTES = 80_000_000  # a worker passes this as it loads numba
BUILT_IN = {"dataset": "iris", "member": "knn"}


def act(deed, rows=0):
    write("probe.py", ACTOR)
    write("spec.yaml", FOUR_FOLDS + f"member: {{name: actor, deed: {deed}, rows: {rows}}}")


def signed():
    return {int(file.stem) for file in Path().glob("*.pid")}


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=150, **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def workers():
    """The children of this process, but for joblib's trackers, which last as long as it does."""
    found = set()
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.NoSuchProcess):
            if alive(child.pid) and "resource_tracker" not in " ".join(child.cmdline()):
                found.add(child.pid)
    return found


@pytest.fixture
def others():
    """Children that earlier tests have left, with no spare worker among them."""
    processes.stop_spares()
    return workers()


def test_two_jobs_are_two_processes_at_once(mcs):
    act("meet")
    mcs(*COMMAND[3:])
    assert len(signed() - {os.getpid()}) == 2


def test_the_default_is_a_job_for_each_core_that_joblib_allows(mcs, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib takes it as it takes a quota
    act("grow")
    mcs("run", "spec.yaml", "--plugin", "probe.py")
    assert len(signed()) == 1  # nor was it replaced for the memory that it took


def test_scores_are_the_same_in_the_command_and_in_workers(mcs):
    write("spec.yaml", "{dataset: glass, member: [bp, lssvm], metrics: log-loss}")
    printed = set()
    for jobs in (1, 2, 5):
        mcs("run", "spec.yaml", "--no-cache", "--jobs", jobs)
        printed.add(Path("results/spec/trials.csv").read_text())
    assert len(printed) == 1


@pytest.mark.parametrize(("deed", "jobs"), [("crash", 1), ("kill", 2), ("die_in_mid_answer", 1)])
def test_a_death_fails_its_own_trial_quietly_and_leaves_nothing(process, deed, jobs):
    if deed == "die_in_mid_answer" and sys.platform == "win32":
        pytest.skip("the pipes of Windows carry whole messages")
    act(deed, rows=112)
    # Without pgrep, as in a slim container.
    variables = os.environ | {"PATH": str(Path(sys.executable).parent)}
    done = process(*COMMAND[3:], "--jobs", jobs, status=1, env=variables)
    assert "worker process died" in " ".join(done.out.split())
    assert table(Path("results/spec/summary.csv").read_text())["trials"].tolist() == [2]
    assert "Fatal" not in done.err
    wait_until(lambda: not any(map(alive, signed())))


def test_a_worker_killed_between_runs_fails_nothing(others):
    first = run(BUILT_IN, jobs=1, cache=False)
    (spare,) = workers() - others
    assert run(BUILT_IN, jobs=1, cache=False).trials.equals(first.trials)
    assert workers() - others == {spare}
    psutil.Process(spare).kill()
    assert run(BUILT_IN, jobs=1, cache=False).trials.equals(first.trials)


def test_a_spare_worker_ends_after_a_while(others, monkeypatch):
    monkeypatch.setattr(processes, "IDLE_SECONDS", 0.1)
    assert run(BUILT_IN, jobs=1).errors == []
    wait_until(lambda: workers() <= others)


def test_workers_that_cannot_start_are_an_error(mcs, others, monkeypatch):
    monkeypatch.setitem(
        processes.START_ENVIRONMENT, "PYTHONHASHSEED", "none"
    )  # Python refuses to start
    patch_executor = processes.WorkerProcess._patch_executor

    def patch_late(worker):
        time.sleep(0.1)  # by when loky has seen the death
        patch_executor(worker)

    monkeypatch.setattr(processes.WorkerProcess, "_patch_executor", patch_late)
    assert "no worker could be started" in mcs("run", "seeds", "--jobs", 1, status=2).err


def test_a_members_own_processes_end_with_the_run(mcs, others):
    act("breed")
    mcs(*COMMAND[3:])
    assert len(signed()) == 4
    wait_until(lambda: not any(map(alive, signed())))
    assert workers() <= others


@pytest.mark.parametrize("how", WAYS_TO_STOP)
def test_a_stop_ends_a_stuck_member_and_its_processes(how):
    act("hang")
    running = start("--jobs", "1")
    wait_until(signed)
    stop(running, how)


@pytest.mark.parametrize("how", WAYS_TO_STOP)
def test_a_stop_ends_a_long_built_in_trial(how):
    write("spec.yaml", "{dataset: car, member: {name: perceptron, max_iter: 1000000}}")
    running = start(command=[*COMMAND[:5], "--jobs", "2"])
    wait_until(Path("results/spec/unfinished").exists)
    # On Windows, Python itself complains if a process's parent dies while it is being created.
    wait_until(lambda: max(child.memory_info().rss for child in running.children()) > STARTED_BYTES)
    stop(running, how)


def test_what_a_member_prints_goes_to_stderr(process):
    act("chatter")
    done = process(*COMMAND[3:], "--format", "csv")
    assert table(done.out)["trials"].tolist() == [4]
    assert done.err.count("chatter") == 8


def test_no_worker_imports_a_file_in_the_current_folder():
    for name in ("joblib", "numpy", "multiprocessing"):
        write(f"{name}.py", "open('ran', 'w')")
    running = start(command=[sys.executable, "-P", "-m", "mcs_cli", "run", "seeds", "--jobs", "1"])
    assert "MNE-DS" in running.communicate(timeout=150)[0]
    assert not Path("ran").exists()


def test_run_works_from_a_script_without_a_guard_and_from_a_prompt():
    write("script.py", SCRIPT + "\nprint('once')\nprint(mean())")
    once, mean = python("script.py")
    assert (once, float(mean) > 0.9) == ("once", True)
    assert python("-", input=Path("script.py").read_text()) == [once, mean]


def test_run_works_in_a_worker_of_the_callers_own_pool():
    ending = """
import multiprocessing
if __name__ == "__main__":
    built_in = SPEC | {"fusion": "mean"}
    print(mean(built_in))
    with multiprocessing.Pool(1) as pool:
        print(pool.apply(mean, [built_in]))
    print(mean(built_in))
"""
    before, inside, after = python(write("script.py", SCRIPT + ending))
    assert before == inside == after


def test_run_leaves_the_callers_pool_environment_and_threads_alone():
    ending = """
import os, joblib, threadpoolctl, scipy.linalg
from joblib.externals.loky import get_reusable_executor

def state():
    pool = get_reusable_executor(1, timeout=300)
    limits = {one["filepath"]: one["num_threads"] for one in threadpoolctl.threadpool_info()}
    return pool, pool.submit(os.getpid).result(), dict(os.environ), limits

mcs_cli.run
before = state()
mean()
mean(SPEC | {"fusion": "mean"})
print([was == now for was, now in zip(before, state())])
"""
    variables = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    printed = python(write("script.py", SCRIPT + ending), env=variables)
    assert printed == ["[True, True, True, True]"]


def test_two_processes_compile_a_kernel_once_between_them():
    write(
        "kernels.py",
        """
        import time
        from pathlib import Path
        from mcs_cli.core.jit import kernel

        @kernel
        def twice(x):
            return 2 * x

        def race(name):
            Path(f"{name}.ready").touch()
            while len(list(Path().glob("*.ready"))) < 2:
                time.sleep(0.001)
            print(twice(2), sum(twice.stats.cache_misses.values()))
        """,
    )
    runs = []
    for name in "ab":
        runs.append(
            start(command=[sys.executable, "-c", f"import kernels; kernels.race('{name}')"])
        )
    printed = [running.communicate(timeout=150)[0].strip() for running in runs]
    assert sorted(printed) == ["4 0", "4 1"]
