"""Users' own components, from a plug-in file or an entry point."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from helpers import FOUR_FOLDS, blobs, table, write, write_rows
from numpy.testing import assert_allclose

from mcs_cli import InputError, rule

EVERY_KIND = """
import numpy as np
from mcs_cli import Pool, correction, member, metric, pool, protocol, rule, selector

@rule("local")
def local(supports, region, neighbours: int = 7):
    return (region.right.mean(axis=2)[:, :, None] * supports).sum(axis=0)

@rule("plausible")
def plausible(masses, sets):
    return masses.mean(axis=0) @ sets

@selector("top")
def top(known, truth, keep: int = 5):
    return (-(known.argmax(axis=2) == truth).mean(axis=1)).argsort(kind="stable")[:keep]

@pool("halves")
def halves(labels, rng):
    return rng.random(len(labels)) < 0.5

@metric("error", better="lower")
def error(truth, predictions):
    return (truth != predictions).mean()

@member("centroid")
def centroid(features, known_features, truth):
    centres = np.array([known_features[truth == k].mean(axis=0) for k in np.unique(truth)])
    return -((features[:, None] - centres) ** 2).sum(axis=2)

@correction("squared")
def squared(supports):
    return supports**2

@protocol("thirds")
def thirds(labels):
    return (np.arange(len(labels)) % 3 == k for k in range(3))

@pool("mistakes")
class Mistakes(Pool):
    size: int = 3

    def fit(self, trainer):
        weights = trainer.sample.weights
        for index in range(self.size):
            yield (member := trainer.fit(index, weights))
            wrong = trainer.predict_proba(member).argmax(axis=1) != trainer.sample.labels
            weights = weights * (1 + wrong)
"""
METHOD = """
member: [centroid, evidential-net]
pool: {name: halves, size: 6}
select: {name: top, keep: 3}
correct: squared
fusion: local
"""


@pytest.fixture
def mine():
    return "--plugin", write("mine.py", EVERY_KIND)


def test_every_kind_works_with_workers_sweeps_the_store_and_reports(mcs, process, mine):
    methods = (
        "methods: {A: {sweep: {fusion.neighbours: [3, 9]}}, B: {pool: mistakes, fusion: plausible}}"
    )
    write("s.yaml", f"dataset: iris\nprotocol: thirds\nmetrics: [error, accuracy]{METHOD}{methods}")
    first = mcs("run", "s.yaml", *mine, "--format", "csv").out
    error, accuracy = table(first)["mean"].to_numpy().reshape(3, 2).T
    assert_allclose(error, 1 - accuracy)
    assert accuracy.min() > 0.8
    assert "6 from the store" in mcs("run", "s.yaml", *mine).err

    ranks = json.loads(process("report", "results/s", "--format", "json").out)  # with no plug-in
    assert ranks["mean_ranks"] == ranks["other_metrics"][0]["mean_ranks"]
    copy = str(Path("results/s/plugins/mine.py"))
    assert copy in process("run", "results/s/resolved-spec.yaml", status=2).err

    write("mine.py", EVERY_KIND + "# edited")
    again = mcs("run", "results/s/resolved-spec.yaml", *mine, "--format", "csv")
    assert again.out == first
    assert "mine.py has changed" in again.err


def test_every_kind_works_with_fit_fuse_and_compare(mcs, mine):
    write_rows("t.csv", *blobs([30, 30, 30]))
    write("s.yaml", METHOD)
    fitted = mcs("fit", "t.csv", "--spec", "s.yaml", "--out", "m.mcs", "--metric", "error", *mine)
    assert "error" in fitted.out
    mcs("predict", "m.mcs", "t.csv", "--out", "p.csv", *mine)
    fused = table(mcs("fuse", "p.csv", "p.csv", "--rule", "plausible", *mine).out)
    assert np.mean(fused["prediction"].astype(int) == np.arange(90) // 30) > 0.9
    for what, name in {"pools": "halves", "selectors": "top", "members": "centroid"}.items():
        options = ("--dataset", "iris", "--repeats", 1, "--format", "csv", *mine)
        assert table(mcs("compare", what, *options).out).set_index("method")["mean"][name] > 0.8


def test_a_plug_ins_error_gives_its_file_and_line(mcs):
    write(
        "mine.py",
        "from mcs_cli import rule\n@rule('mine')\ndef mine(supports):\n    return 1 / 0\n",
    )
    write("s.yaml", FOUR_FOLDS + "member: [knn]\nfusion: mine\npool: single")
    assert "(mine.py, line 4)" in mcs("run", "s.yaml", "--plugin", "mine.py", status=1).err


def test_rules_from_an_entry_point(process, monkeypatch):
    Path("site/mine-1.dist-info").mkdir(parents=True)
    write("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    write("site/mine-1.dist-info/entry_points.txt", "[mcs_cli.rules]\nfirst = mine:first\n")
    write("site/mine.py", "def first(supports):\n    return supports[0]\n")
    monkeypatch.setenv("PYTHONPATH", "site", prepend=os.pathsep)
    options = ("--dataset", "iris", "--member", "naive-bayes", "--jobs", 1, "--format", "csv")
    done = process("compare", "rules", "--rule", "first", *options)
    assert table(done.out)["mean"][0] > 0.9


def test_a_built_in_rule_cannot_be_replaced():
    with pytest.raises(InputError, match="built-in"):
        rule("mean")(lambda supports: supports[0])
