"""Every kind of figure is drawn, and fits a page."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import yaml
from helpers import blobs, write, write_rows

from mcs_cli.report.canvas import colours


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
