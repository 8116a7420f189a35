"""Every kind of figure is drawn, and fits a page."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from helpers import blobs, write, write_rows
from matplotlib.figure import Figure
from reported import ACCURACY, by_dataset, results_of, swept

from mcs_cli.report import figures
from mcs_cli.report.canvas import colours
from mcs_cli.results.header import Scale


def test_every_figure_is_valid_and_fits_a_page(mcs):
    x, y = blobs([30, 30], spread=5)
    write_rows("t.csv", x, np.array(["a\x07b", "<c>"])[y])
    kinds = [
        "roc",
        "precision-recall",
        "reliability",
        "kappa-error",
        "simplex",
        "sweep",
        "confusion",
        "bars",
    ]
    spec = {
        "dataset": ["t.csv", "pima", "iris"],
        "member": "c45",
        "fusion": "mean",
        "test": "bayesian",
        "methods": {"truth": {"pool": "single"}, "Bag": {"sweep": {"pool.size": [1, 4, 16]}}},
        "baseline": "truth",
        "figures": [{"kind": kind} for kind in kinds],
    }
    write("s.yaml", yaml.dump(spec))
    assert "Equivalent" in mcs("run", "s.yaml", "--figures", "--repeats", 1).out
    folder = Path("results/s")
    for kind in kinds:
        width = ElementTree.parse(folder / f"figures/{kind}.svg").getroot().get("width")
        assert float(width.removesuffix("pt")) <= 6.5 * 72
    assert "label kappa" in (folder / "figures/kappa-error.svg").read_text("utf-8")
    assert len({str(colour) for colour in colours(40)}) == 40

    header = (folder / "predictions.csv").read_text("utf-8").splitlines()[0]
    assert len(set(header.split(","))) == 9  # though a method is called truth
    latex = (folder / "table.tex").read_text("utf-8")
    assert re.search(r"\\caption\{.{9,90}\}\\label\{tab:", latex)
    details = mcs("report", folder, "--details").out
    assert "Wilcoxon's test across datasets" in details
    assert "Training (ms)" in details
    assert "Correctness kappa" in details


@pytest.fixture
def unsaved(monkeypatch):
    """Makes `draw_figures` give each figure's title in place of its files."""
    monkeypatch.setattr(figures, "make_drawing", lambda paint: paint(Figure()))


def test_the_default_figures_follow_the_sweeps_the_metrics_and_the_test(unsaved, monkeypatch):
    for kind in figures.KINDS:
        monkeypatch.setitem(figures.KINDS, kind, lambda canvas, comparison, figure: "A title")

    def kinds(**options):
        return list(figures.draw_figures(results_of(by_dataset(A=[1], B=[1]), **options)))

    assert kinds() == ["critical-difference", "bars"]
    assert kinds(about={"A": swept("S", k=1)}) == ["critical-difference", "sweep"]
    scales = [ACCURACY, Scale("ece"), Scale("roc-auc"), Scale("brier"), Scale("pr-auc")]
    assert kinds(scales=scales)[2:] == ["reliability", "roc", "precision-recall"]
    assert kinds(test="bayesian")[2:] == ["simplex"]


def test_figures_of_one_kind_are_numbered_and_an_empty_one_is_left_out(unsaved):
    wanted = [
        {"kind": "ranks", "methods": ["A"], "title": "Nothing to rank"},
        {"kind": "ranks"},
        {"kind": "ranks", "title": "Mine"},
        {"kind": "sweep", "methods": ["S"], "title": "Swept"},
    ]
    results = results_of(by_dataset(A=[0.5], B=[0.6]), about={"A": swept("S", k=1)}, figures=wanted)
    assert figures.draw_figures(results) == {
        "ranks": "Ranks by accuracy",
        "ranks-2": "Mine",
        "sweep": "Swept",
    }
