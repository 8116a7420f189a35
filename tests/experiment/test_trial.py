"""A trial's scores depend on its method and data alone, and methods share their pools."""

import json

import numpy as np
import pytest
from helpers import FOUR_FOLDS, PROBE, VARIED_METHODS, blobs, fits, means, table, write, write_rows

from mcs_cli import run


@pytest.mark.workers
def test_scores_depend_on_neither_jobs_nor_order_nor_other_methods():
    def scores(names, jobs):
        spec = {
            "dataset": "glass",
            "metrics": "log-loss",
            "methods": {name: VARIED_METHODS[name] for name in names},
        }
        return means(run(spec, jobs=jobs, repeats=1, cache=False))

    together = scores("ABCD", 1)
    assert scores("DCBA", 2) == together
    assert scores("B", 1) | scores("C", 1) == {name: together[name] for name in "BC"}


def test_scores_depend_on_neither_a_files_name_nor_the_spelling_of_its_labels():
    x, y = blobs([25, 25], spread=6)
    write_rows("first.csv", x, np.array(["a", "b"])[y])
    write_rows("second.csv", x, np.array(["b", "a"])[y])
    spec = {"member": "tree", "pool": {"name": "bagging", "size": 2}, "fusion": "vote"}
    first = run(spec | {"dataset": "first.csv"}, cache=False)
    second = run(spec | {"dataset": "second.csv"}, cache=False)
    assert first.trials["accuracy"].tolist() == second.trials["accuracy"].tolist()
    assert json.loads(first.table("json"))["rows"][0]["tied"] > 20


def test_methods_share_their_pool_and_a_sweep_trains_only_the_largest(mcs):
    write("probe.py", PROBE)
    spec = FOUR_FOLDS + "member: probe.Probe\nfusion: [vote, mean]\nsweep: {pool.size: [2, 5, 3]}"
    done = mcs(
        "run", write("spec.yaml", spec), "--plugin", "probe.py", "--format", "csv", "--no-cache"
    )
    assert (len(table(done.out)), len(fits())) == (6, 4 * 5)
