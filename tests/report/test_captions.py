"""Captions stay short, and warnings have a place of their own."""

import json
import re
from pathlib import Path

import numpy as np
import yaml
from helpers import blobs, flat, write, write_rows

from mcs_cli import run
from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, new_header
from mcs_cli.results.results import Results


def test_a_pool_of_hundreds_of_named_columns_has_a_short_caption(mcs):
    write_rows("wide.csv", *blobs([15, 15], features=300))
    names = [f"x{column}" for column in range(300)]
    methods = {
        "Halves": {"pool": {"name": "subspaces", "blocks": [names[:150], names[150:]]}},
        "Combed": {"pool": {"name": "subspaces", "blocks": [names[::2], names[1::2]]}},
    }
    spec = {"dataset": "wide.csv", "member": "naive-bayes", "methods": methods}
    printed = mcs("run", write("s.yaml", yaml.dump(spec)), "--repeats", 1).out
    assert "subspaces (blocks=[...]) of naive-bayes for Halves" in flat(printed)
    for name in ("table.txt", "table.tex", "table.md"):
        assert "x299" not in Path("results/s", name).read_text("utf-8")
    assert "x299" in Path("results/s/resolved-spec.yaml").read_text("utf-8")


def test_many_long_errors_leave_a_short_caption():
    datasets = [{"name": f"d{i}", "trials": 1, "design": f"testing on {i} rows"} for i in range(40)]
    records = []
    for about in datasets:
        error = f"{about['name']} lacks " + ", ".join(map(str, range(649)))
        records.append({"dataset": about["name"], "method": "A", "error": error})
    header = new_header({}, [Scale("accuracy")], datasets, [{"name": "A"}])
    caption = " ".join(Document(Results(header, records)).score_tables[0].notes)
    assert "d0 lacks 0, 1, 2" in caption
    assert "34 other reasons" in caption
    assert len(caption) < 2000


def test_warnings_go_to_stderr_and_their_own_place_but_not_to_a_caption(mcs):
    x, y = blobs([20, 20], spread=4)
    write_rows("leak.csv", np.column_stack([x, y]), y)
    methods = {"A": {"member": "knn"}, "B": {"member": "naive-bayes"}}
    spec = {"dataset": "leak.csv", "methods": methods, "baseline": "A", "test": "paired-t"}
    mcs("run", write("s.yaml", yaml.dump(spec)), "--repeats", 1, "--figures")
    done = mcs("report", "results/s", "--format", "json")
    found = json.loads(done.out)
    tables, warnings = Path("results/s/table.md").read_text("utf-8").split("### Warnings")
    page = Path("results/s/report.html").read_text("utf-8")
    for words in ("alone decides the label", "rejects too often"):
        for place in (done.err, str(found["warnings"]), warnings):
            assert words in place
        for place in (str(found["notes"]), tables, Path("results/s/table.tex").read_text("utf-8")):
            assert words not in place
        assert page.count(words) == 1


def test_notes_follow_the_metric_and_a_sweep_over_two_options_keeps_every_value():
    spec = {"dataset": "pima", "member": "c45", "fusion": ["mean", "oracle"], "metrics": "log-loss"}
    assert "does not bound log-loss" in flat(run(spec, repeats=1).table())
    idle = {
        "dataset": "pima",
        "member": "sklearn.dummy.DummyClassifier",
        "metrics": "balanced-accuracy",
    }
    assert run(idle, repeats=1).warnings == []
    sweep = {"sweep": {"pool.size": [1, 3], "pool.rows": [0.2, 0.9]}, "tables": [{"at": [1, 3]}]}
    printed = run({"dataset": "iris", "member": "c45", "fusion": "vote"} | sweep, repeats=1).table()
    assert re.findall(r"vote \(rows=(0.\d)\)", printed) == ["0.2", "0.9"]
