"""Each output format escapes the user's text, and tables fit the terminal."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import TESTS, blobs, write, write_rows

AWKWARD = ["a_b & 50%", "<b>", "x|y", "=1+1", r"$\frac$"]


def test_users_text_stays_text_in_every_format(mcs):
    x, y = blobs([15, 15])
    for name in ("=data.csv", "other.csv"):
        write_rows(name, x, np.array(["@SUM(1)", "-1"])[y])
    spec = {
        "title": "<script>",
        "dataset": ["=data.csv", "other.csv"],
        "member": "knn",
        "methods": dict.fromkeys(AWKWARD),
    }
    printed = mcs("run", write("spec.yaml", yaml.dump(spec, sort_keys=False)), "--figures").out
    files = {
        file.name: file.read_text("utf-8")
        for file in Path("results/spec").rglob("*.*")
        if file.suffix not in (".pdf", ".parquet")
    }
    assert all(name in printed and html.escape(name) in files["report.html"] for name in AWKWARD)
    assert not re.search("<b>|<script|(src|href)=.http", files["report.html"] + files["table.md"])
    assert (
        r"a\_b \& 50\% & \textless{}b\textgreater{} & x\textbar{}y & =1+1 "
        r"& \$\textbackslash{}frac\$" in files["table.tex"]
    )
    assert r"| a\_b &amp; 50% | &lt;b&gt; | x\|y | =1+1 |" in files["table.md"]
    assert r"$\frac$" in files["critical-difference.svg"]
    for name in ("summary.csv", "trials.csv", "predictions.csv", "costs.csv"):
        assert not re.search(r"(^|,)\"?[=@]", files[name], re.MULTILINE)
    assert ",-1," in files["predictions.csv"]


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_tables_fit_the_terminal(mcs, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    printed = mcs("report", TESTS / "saved/run-format-1", "--details").out + mcs("list").out
    assert max(map(len, printed.splitlines())) <= columns
