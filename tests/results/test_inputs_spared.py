"""A result folder never replaces or deletes a file that the same command reads."""

import shutil
from pathlib import Path

import pytest
from helpers import PROBE, TESTS, blobs, fits, link, write, write_rows

from mcs_cli import InputError, run

REFUSAL = "is one of the inputs"
SPEC = "{{dataset: {dataset}, member: probe.Probe, protocol: holdout}}"


@pytest.fixture(autouse=True)
def earlier_run(workspace):
    """The folder R, with a page and a stopped run's draft that its ledger lists too."""
    shutil.copytree(TESTS / "saved/run-format-2", "R")
    Path("R/unfinished").mkdir()
    with Path("R/.mcs-files").open("a") as ledger:
        ledger.write("report.html\nunfinished/predictions.csv\n")
    write("probe.py", PROBE)
    write_rows("rows.csv", *blobs([20, 20]))


def contents():
    return {path: path.read_bytes() for path in Path("R").rglob("*") if path.is_file()}


def assert_refused(mcs, *command):
    before = contents()
    done = mcs(*command, status=2)
    assert REFUSAL in done.err
    assert done.out == ""
    assert fits() == []
    assert contents() == before


@pytest.mark.parametrize("name", ["predictions.csv", "unfinished/predictions.csv", "report.html"])
def test_a_dataset_that_the_run_would_replace_or_delete(mcs, name):
    shutil.copy("rows.csv", f"R/{name}")
    spec = write("s.yaml", SPEC.format(dataset=f"{{path: R/{name}}}"))
    assert_refused(mcs, "run", spec, "--plugin", "probe.py", "--out", "R")


def test_a_test_file_and_other_names_for_the_same_files(mcs):
    write_rows("R/trials.csv", *blobs([9, 9], seed=1))
    link("link.csv", "R/trials.csv")
    link("linked", "R")
    spec = write("s.yaml", "{dataset: {path: rows.csv, test: link.csv}, member: probe.Probe}")
    assert_refused(mcs, "run", spec, "--plugin", "probe.py", "--out", "linked")


def test_a_spec_or_a_plug_in(mcs):
    write("R/table.txt", SPEC.format(dataset="iris"))
    assert_refused(mcs, "run", "R/table.txt", "--plugin", "probe.py", "--out", "R")
    write("R/report.html", "# a plug-in")
    spec = write("s.yaml", "{dataset: iris, member: knn}")
    assert_refused(mcs, "run", spec, "--plugin", "R/report.html", "--out", "R")
    assert_refused(mcs, "report", "R", "--plugin", "R/report.html", "--figures")


def test_compare_and_claims(mcs):
    shutil.copy("rows.csv", "R/costs.csv")
    members = ("--plugin", "probe.py", "--member", "probe.Probe")
    assert_refused(mcs, "compare", "members", *members, "--dataset", "R/costs.csv", "--out", "R")
    shutil.copy("R/summary.csv", "R/report.html")
    assert_refused(mcs, "compare", "scores", "R/report.html", "--out", "R")
    assert_refused(mcs, "claims", "R", "--out", "R/summary.csv")


def test_python_refuses_too_but_forgets_what_earlier_calls_read():
    shutil.copy("rows.csv", "R/predictions.csv")
    spec = {"dataset": "R/predictions.csv", "member": "naive-bayes", "protocol": "holdout"}
    before = contents()
    with pytest.raises(InputError, match=REFUSAL):
        run(spec, out="R")
    assert contents() == before
    run(spec | {"dataset": "rows.csv"}, out="R", repeats=1, jobs=1)
    assert contents() != before


def test_other_inputs_may_lie_in_the_folder_and_a_run_repeats_beside_it(mcs):
    shutil.copy("rows.csv", "R/rows.csv")
    write("R/s.yaml", "{dataset: rows.csv, member: naive-bayes, protocol: holdout}")
    first = mcs("run", "R/s.yaml", "--out", "R", "--repeats", 1).out
    assert mcs("run", "R/resolved-spec.yaml").out == first
    assert_refused(mcs, "run", "R/resolved-spec.yaml", "--out", "R")


def test_out_never_names_a_plug_in_or_a_file_that_claims_reads(mcs):
    shutil.copytree(TESTS / "saved/run-format-1", "old")
    assert REFUSAL in mcs("claims", "old", "--out", "old/outcomes.jsonl", status=2).err
    plugin = write("mine.py", "# mine")
    assert REFUSAL in mcs("fit", "iris", "--plugin", plugin, "--out", plugin, status=2).err
