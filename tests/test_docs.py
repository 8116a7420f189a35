"""The manual's examples run, and its links, keys and limits are current.

A block whose first line is `# name.yaml` or `# name.py` is saved under that name. Other `python`
blocks are run, and so is each `$ mcs` line of a `console` block; what the block shows below it must
be printed, numbers aside. To save time, an experiment outside the README gets one repeat unless it
sets their number. `sh` and `py` blocks need another machine, or are checked by CI.
"""

import re
import shlex
import shutil
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, blobs
from made_texts import reviews

from mcs_cli.cli.main import mcs as command_line
from mcs_cli.core import limits
from mcs_cli.experiment.spec import DatasetEntry, Spec
from mcs_cli.results.presentation import Claim

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(yaml|python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def wording(text):
    """Scores, and so the marks beside them, may differ with the processor."""
    return " ".join(re.sub(r"[-+*\d.]+", " ", text).split())


@pytest.fixture
def readers_files():
    """The files that the examples take the reader to have."""
    shutil.copytree(ROOT / "datasets", "datasets")
    rng = np.random.default_rng(0)
    x, y = blobs([30, 30, 30], features=2, spread=2)
    classes = np.array(["cat", "dog", "fox"])
    ids = pd.Index([f"p{i}" for i in range(90)], name="id")

    rows = pd.DataFrame(x, ids, ["dose", "weight"])
    rows["stage"] = rng.integers(3, size=90)
    rows["ward"] = rng.choice(list("abcdefgh"), 90)
    rows["diagnosis"] = classes[y]
    rows.to_csv("mine.csv")
    rows[::9].drop(columns="diagnosis").to_csv("new.csv")
    rows["diagnosis"].rename("label").to_csv("truth.csv")
    for name in "abc":
        shares = 0.8 * rng.dirichlet(np.ones(3), 90) + 0.2 * np.eye(3)[y]
        pd.DataFrame(shares, ids, classes).to_csv(f"{name}.csv")
    answers = pd.DataFrame({"item": ids.repeat(3), "worker": np.tile(["ann", "bo", "cy"], 90)})
    answers["label"] = classes[(y.repeat(3) + (np.arange(270) % 7 == 6)) % 3]
    answers.to_csv("answers.csv", index=False)
    reviews(90).to_csv("reviews.csv", index=False)
    pd.DataFrame(rng.random((6, 3)), list("uvwxyz"), list("ABC")).to_csv("table.csv")


def run_example(mcs, example, is_shortened):
    """Run the command on an example's first line, and compare the lines below with its output."""
    command, _, shown = example.partition("\n")
    arguments = shlex.split(command)
    is_experiment = arguments[0] in ("run", "compare") and arguments[1] != "scores"
    if is_shortened and is_experiment and "--repeats" not in arguments:
        arguments += ["--repeats", "1"]
    assert wording(shown) in wording(mcs(*arguments).out)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=lambda p: p.stem
)
def test_the_examples_run_and_print_what_is_shown(page, mcs, readers_files):
    for language, block in BLOCK.findall(text_of(page)):
        file_name = re.match(r"# (\w+\.(yaml|py))\n", block)
        if file_name:
            Path(file_name[1]).write_text(block, "utf-8")
        elif language == "python":
            exec(block, {"__name__": __name__})
        else:
            assert block.startswith("$ mcs ")
            for example in block.split("$ mcs ")[1:]:
                run_example(mcs, example, is_shortened=page.name != "README.md")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "results/papers/README.md"], ids=lambda p: p.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(<?([^)#>]*)#?([^)>]*)>?\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert anchor in anchors_of(target)


def test_the_page_of_components_is_current(mcs):
    assert text_of("docs/components.md").endswith(mcs("list", "--format", "markdown").out)


def test_every_key_is_documented():
    manual = "".join(map(text_of, PAGES))
    for key in {*Spec.model_fields, *DatasetEntry.model_fields, *Claim.model_fields} - {"method"}:
        assert f"`{key}`" in manual or f"{key}: " in manual


LIMITS = {
    "SPEC_BYTES": "Bytes in a spec",
    "SPEC_DEPTH": "Levels of nesting",
    "SPEC_VALUES": "Values in a spec",
    "METHODS": "Methods,",
    "ONNX_NODES": "Nodes of all trees in an ONNX file",
    "GRID_POINTS": "Points in a grid",
    "POOL_SIZE": "Members in a pool",
    "TRIALS": "Trials (",
    "ARRAY_CELLS": "Outputs in one trial",
    "UNPACKED_BYTES": "Bytes that a gzip file",
    "TABLE_CELLS": "Cells of a LIBSVM file",
    "ANSWER_CELLS": "Cells in one array of annotators' answers",
    "CLASSES": "Classes |",
    "SVM_CLASSES": "Classes for `svm`",
    "BOOSTING_CLASSES": "Classes for `boosting`",
    "CORRECTION_CLASSES": "Classes for `correct: som`",
    "UNION_CLASSES": "Classes for `disjunctive`",
    "BOLD_CLASSES": "Classes for `bold`",
    "ROTATED_COLUMNS": "Columns for `rotation`",
    "FOCAL_SETS": "Focal sets",
    "NET_WEIGHTS": "Weights in one net",
    "STACKED_WEIGHTS": "Weights for `stacking`",
}


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_every_limit_has_its_own_row_with_its_value(name):
    if name == "PATIENCE":
        assert f"seconds, {limits.PATIENCE} by default" in text_of("docs/clusters.md")
        return
    lines = text_of("docs/spec.md").partition("## Limits")[2].splitlines()
    (row,) = (line for line in lines if line.startswith(f"| {LIMITS[name]}"))
    assert row.endswith(f"| {getattr(limits, name):,} |")


def test_every_command_is_documented_and_its_help_has_an_example(mcs):
    def paths(command, path):
        yield path
        if isinstance(command, click.Group):
            for name, child in command.commands.items():
                yield from paths(child, [*path, name])

    for path in paths(command_line, []):
        assert " ".join(["mcs", *path]) in text_of("docs/running.md")
        assert "Example" in mcs(*path, "--help").out
