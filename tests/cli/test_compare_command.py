"""`mcs compare rules` and `mcs compare members`."""

import json
import re
from pathlib import Path

import yaml
from helpers import FOUR_FOLDS, GEOMETRIC, blobs, table, write, write_rows

from mcs_cli.experiment.comparisons import rule_names


def test_compare_rules_ranks_every_rule_and_a_plug_in_on_one_screen(mcs):
    write("mine.py", GEOMETRIC)
    command = ["compare", "rules", "--plugin", "mine.py", "--repeats", 1]
    for name in ("breast-cancer", "glass", "hayes-roth", "iris", "labor", "seeds"):
        command += ["--dataset", name]
    printed = mcs(*command).out
    assert max(len(line) for line in printed.splitlines()) <= 100
    below_header = printed.split("\n-")[1].splitlines()[1:]
    ranked = [line.split() for line in below_header]
    assert "geometric" in [row[0] for row in ranked]
    assert len(ranked) < 25
    mean_ranks = [float(row[1]) for row in ranked]
    assert mean_ranks == sorted(mean_ranks)
    assert printed.split("\n\n")[-1].startswith("Conclusion: ")

    summary = table(mcs("report", "results/compare-rules", "--format", "csv").out)
    assert set(summary["method"]) == set(rule_names())
    report = json.loads(mcs("report", "results/compare-rules", "--format", "json").out)
    averages = report["averages"]
    assert averages["geometric"] == averages["product"]
    assert max(averages, key=averages.get) == "oracle"
    assert "oracle" not in report["mean_ranks"]
    for pool in report["pools"]:
        assert pool["worst"] <= pool["best"] <= pool["oracle"]
        assert len(pool["accuracies"]) == 10


def test_rules_that_cannot_take_many_classes_are_skipped(mcs):
    write_rows("many.csv", *blobs([6] * 14, spread=0.2))
    rules = ("--rule", "mean", "--rule", "pcr6", "--rule", "disjunctive")
    printed = mcs("compare", "rules", "--dataset", "many.csv", "--member", "knn", *rules).out
    assert re.search(r"disjunctive +skipped", printed)
    assert "over the limit of 12" in " ".join(printed.split())


def test_compare_members_takes_its_pool_and_rule_from_a_spec(mcs):
    write("spec.yaml", FOUR_FOLDS + "member: bp\npool: {name: bagging, size: 2}\nfusion: vote")
    members = ("--member", "c45", "--member", "{name: knn, neighbours: 1}")
    mcs("compare", "members", "spec.yaml", *members, "--out", "out")
    methods = yaml.safe_load(Path("out/resolved-spec.yaml").read_text("utf-8"))["spec"]["methods"]
    assert list(methods) == ["c45", "knn (neighbours=1)"]
    for method in methods.values():
        assert method["pool"]["size"] == 2
        assert method["fusion"]["name"] == "vote"
