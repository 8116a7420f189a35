"""One run of the whole suite, to learn which tests run each line and how long they take."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from coverage import CoverageData

from tools.mutation.mutants import Mutant

DURATION = re.compile(r"^([\d.]+)s (?:setup|call|teardown) +(.+)$", re.MULTILINE)
LOG = "survey.log"


def run_survey(project: Path, environment: dict[str, str], jobs: int) -> None:
    """Run the tests of a copy of the project, and leave their coverage and their log in it."""
    command = [sys.executable, "-m", "pytest", "-q", f"--numprocesses={jobs}"]
    command += ["--cov=mcs_cli", "--cov-context=test", "--cov-report="]
    command += ["--durations=0", "--durations-min=0"]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stdout[-2000:]}\nThe tests must pass before they can be measured.")
    (project / LOG).write_text(done.stdout, "utf-8")


class Survey:
    """What `run_survey` found."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.coverage = CoverageData(project / ".coverage")
        self.coverage.read()
        self.seconds: dict[str, float] = defaultdict(float)
        for seconds, test in DURATION.findall((project / LOG).read_text("utf-8")):
            self.seconds[test] += float(seconds)

    def tests_for(self, mutant: Mutant, most_seconds: float) -> list[str]:
        """The tests that may notice a mutant, the likeliest and quickest first.

        Coverage does not see into other processes, so its package's other tests come last.
        """
        contexts_of_line = self.coverage.contexts_by_lineno(str(self.project / mutant.file))
        lines = mutant.statement_lines
        if self._runs_on_import(mutant):
            lines = contexts_of_line.keys()
        covering = set()
        for line in lines:
            for context in contexts_of_line.get(line, []):
                test, _, _phase = context.rpartition("|")
                covering.add(test)

        folder = f"tests/{mutant.file.parts[1]}/"
        nearby = {test for test in self.seconds if test.startswith(folder)}
        covering &= self.seconds.keys()
        tests = []
        seconds = 0.0
        for group in (covering & nearby, covering - nearby, nearby - covering):
            for test in sorted(sorted(group), key=self.seconds.__getitem__):
                seconds += self.seconds[test]
                if seconds > most_seconds:
                    return tests
                tests.append(test)
        return tests

    def _runs_on_import(self, mutant: Mutant) -> bool:
        """Whether the line is a constant, a default or the like, which any line may depend on."""
        source = (self.project / mutant.file).read_text("utf-8")
        for node in ast.walk(ast.parse(source)):
            if not isinstance(node, ast.FunctionDef):
                continue
            if node.body[0].lineno <= mutant.line_number <= node.end_lineno:
                return False
        return True
