"""`mcs report`, `mcs claims` and `mcs compare scores`, which print results without training."""

import shutil
from pathlib import Path

import pytest
from helpers import TESTS, table, write

SCORES = "dataset,A,B\nd1,0.9,0.8\nd2,0.7,0.6\n"


@pytest.fixture
def run():
    """A result folder with the methods Tree and Bagging."""
    return Path(shutil.copytree(TESTS / "saved/run-format-2", "run"))


@pytest.fixture
def quick_figures(monkeypatch):
    monkeypatch.setattr(
        "mcs_cli.report.pages.figure_files", lambda report: {"report.html": b"page"}
    )


def test_a_report_takes_other_metrics_and_another_baseline(mcs, run):
    done = mcs("report", run, "--baseline", "Bagging")
    assert "wins, ties and losses against Bagging" in done.out
    assert done.err == ""
    assert set(table(mcs("report", run, "--metric", "kappa", "--format", "csv").out).metric) == {
        "kappa"
    }
    refusal = mcs("report", run, "--baseline", "Tre", status=2).err
    assert "unknown baseline 'Tre'; did you mean 'Tree'?" in refusal


def test_an_unfinished_run_is_pointed_out_only_beside_a_finished_one(mcs, run):
    unfinished = shutil.copytree(TESTS / "saved/run-format-2", run / "unfinished")
    assert (
        mcs("report", run, "--format", "csv").err == f"A later, unfinished run is in {unfinished}."
    )
    (run / "resolved-spec.yaml").unlink()
    assert mcs("report", run, "--format", "csv").err == ""


@pytest.mark.usefixtures("quick_figures")
def test_figures_are_written_on_request_but_not_over_an_input(mcs, run):
    done = mcs("report", run, "--format", "csv", "--figures")
    assert done.err == f"Wrote {run / 'report.html'}, and the figures as SVG and PDF."
    assert (run / "report.html").read_text() == "page"

    plugin = write("run/report.html", "")
    done = mcs("report", run, "--figures", "--plugin", plugin, status=2)
    assert done.out == ""


def test_a_page_of_claims_links_from_its_own_folder_and_replaces_no_file_of_a_run(mcs, run):
    assert "run/table.md" in mcs("claims", run).out
    mcs("claims", run, "--out", "run/claims.md")
    assert "run/table.md" not in Path("run/claims.md").read_text("utf-8")
    assert "one of the inputs" in mcs("claims", run, "--out", run / "summary.csv", status=2).err


@pytest.mark.usefixtures("quick_figures")
def test_scores_are_ranked_and_their_diagram_is_written_or_offered(mcs):
    offer = "For the critical-difference diagram, add --out FOLDER."
    command = ("compare", "scores", write("s.csv", SCORES))
    done = mcs(*command, "--lower-is-better")
    assert done.out.splitlines()[4].split()[:2] == ["B", "1.00"]
    assert done.err == offer
    assert offer not in mcs(*command, "--out", "out").err
    assert Path("out/report.html").exists()

    plain = ("--separator", ",")
    inside = write("out/.mcs-files", SCORES)
    assert mcs("compare", "scores", inside, *plain, "--out", "out", status=2).out == ""
