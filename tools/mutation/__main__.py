"""python -m tools.mutation [--seed N] [--count N] [PATH ...]

Draws one-line changes to the package, and runs the tests on each in a copy of the project. The
changes that no test noticed are listed at the end. It needs a POSIX system.
"""

import argparse
import contextlib
import importlib.util
import itertools
import json
import math
import os
import queue
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.mutation.mutants import Mutant, mutants_of
from tools.mutation.survey import LOG, Survey, run_survey

PROJECT = Path(__file__).parents[2]
NOT_COPIED = shutil.ignore_patterns(".git", ".venv", ".*_cache", ".hypothesis")
# A mutant hangs if its tests take this much longer than they should. Kernels may need compiling.
SLOWDOWN = 3
SPARE_SECONDS = 150
FIRST_FAILURE = re.compile(r"^(?:FAILED|ERROR) (\S+)", re.MULTILINE)


def main() -> None:
    arguments = _parse_arguments()
    mutants = _draw(arguments.paths, arguments.count, arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        surveyed = (arguments.survey or Path(scratch, "surveyed")).resolve()
        if not (surveyed / LOG).exists():
            shutil.copytree(PROJECT, surveyed, ignore=NOT_COPIED, dirs_exist_ok=True)
            run_survey(surveyed, _environment(surveyed), arguments.jobs)
        survivors = _find_survivors(mutants, Survey(surveyed), Path(scratch), arguments)

    for mutant in survivors:
        print(f"\n{mutant.file}:{mutant.line_number}")
        print(f"- {mutant.before.strip()}\n+ {mutant.after.strip()}")
    print(f"\nCaught {len(mutants) - len(survivors)} of {len(mutants)}.")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path("mcs_cli")])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--seconds",
        type=float,
        default=math.inf,
        help="Give each change only this much of the tests. That is quicker, and catches fewer.",
    )
    parser.add_argument(
        "--survey",
        type=Path,
        help="A folder that keeps the suite's coverage. Delete it when the code or tests change.",
    )
    return parser.parse_args()


def _draw(paths: list[Path], count: int, seed: int) -> list[Mutant]:
    """A sample of the possible changes under these paths, each as likely as any other."""
    possible: list[Mutant] = []
    for path in sorted(PROJECT.glob("mcs_cli/**/*.py")):
        file = path.relative_to(PROJECT)
        if any(file.is_relative_to(wanted) for wanted in paths):
            possible += mutants_of(PROJECT, file)
    print(f"Drawing {count} of {len(possible)} possible changes, with seed {seed}.", flush=True)
    return random.Random(seed).sample(possible, min(count, len(possible)))


def _find_survivors(
    mutants: list[Mutant], survey: Survey, scratch: Path, arguments: argparse.Namespace
) -> list[Mutant]:
    idle_copies: queue.Queue[Path] = queue.Queue()
    for job in range(arguments.jobs):
        idle_copies.put(shutil.copytree(PROJECT, scratch / str(job), ignore=NOT_COPIED))

    def survives(mutant: Mutant, tests: list[str]) -> bool:
        seconds = SPARE_SECONDS + SLOWDOWN * sum(survey.seconds[test] for test in tests)
        copy = idle_copies.get()
        with _mutated(copy, mutant):
            failure = _first_failure(copy, tests, seconds)
        idle_copies.put(copy)
        print(f"{mutant.file}:{mutant.line_number}: {failure or 'SURVIVED'}", flush=True)
        return failure is None

    test_lists = [survey.tests_for(mutant, arguments.seconds) for mutant in mutants]
    with ThreadPoolExecutor(arguments.jobs) as executor:
        survived = list(executor.map(survives, mutants, test_lists))
    return list(itertools.compress(mutants, survived))


@contextlib.contextmanager
def _mutated(copy: Path, mutant: Mutant) -> Iterator[None]:
    file = copy / mutant.file
    source = file.read_text("utf-8")
    _write_source(file, mutant.applied_to(source))
    yield
    _write_source(file, source)


def _write_source(file: Path, source: str) -> None:
    file.write_text(source, "utf-8")
    # Python would not notice a change of the same length that is made within a second.
    Path(importlib.util.cache_from_source(str(file))).unlink(missing_ok=True)


def _first_failure(copy: Path, tests: list[str], seconds: float) -> str | None:
    """The name of the first of these tests to fail, or None if all pass."""
    if not tests:
        return None
    listing = copy / "tests.json"
    listing.write_text(json.dumps(tests), "utf-8")
    files = sorted({test.partition("::")[0] for test in tests})
    command = [sys.executable, "-m", "pytest", "-q", "-x", "--tb=no", f"--basetemp={copy}.tmp"]
    command += ["-p", "tools.mutation.selection", f"--listed-in={listing}", *files]
    running = subprocess.Popen(
        command,
        cwd=copy,
        env=_environment(copy),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        printed, _ = running.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        os.killpg(running.pid, signal.SIGKILL)
        running.wait()
        return "the tests hung"
    if running.returncode == 0:
        return None
    failure = FIRST_FAILURE.search(printed)
    if failure is None:
        return f"pytest ended with status {running.returncode}"
    return failure[1]


def _environment(copy: Path) -> dict[str, str]:
    """The copy is the mcs that is imported, and a mutant that strays finds a home of its own."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    variables["HOME"] = str(copy)
    variables["PYTHONPATH"] = str(copy)
    return variables


if __name__ == "__main__":
    main()
