"""`mcs compare rules` and `mcs compare members`."""

import json
import re
from pathlib import Path

import yaml
from helpers import FOUR_FOLDS, GEOMETRIC, blobs, table, write, write_rows

from mcs_cli.experiment.comparisons import rules_of


def test_compare_rules_ranks_every_rule_and_a_plug_in_on_one_screen(mcs):
    write("mine.py", GEOMETRIC)
    command = ("compare", "rules", "--plugin", "mine.py", "--repeats", 1)
    done = mcs(*command)
    assert max(map(len, done.out.splitlines())) <= 100
    ranked = [line.split() for line in done.out.split("\n-")[1].splitlines()[1:]]
    assert "geometric" in [row[0] for row in ranked]
    assert len(ranked) < 25
    assert [float(row[1]) for row in ranked] == sorted(float(row[1]) for row in ranked)
    assert done.out.split("\n\n")[-1].startswith("Conclusion: ")
    assert set(table(mcs(*command, "--format", "csv").out)["method"]) == set(rules_of())
    found = json.loads(mcs("report", "results/compare-rules", "--format", "json").out)
    assert found["averages"]["geometric"] == found["averages"]["product"]
    assert max(found["averages"], key=found["averages"].get) == "oracle"
    assert "oracle" not in found["mean_ranks"]
    assert all(p["worst"] <= p["best"] <= p["oracle"] for p in found["pools"])
    assert all(len(p["accuracies"]) == 10 for p in found["pools"])


def test_rules_that_cannot_take_many_classes_are_skipped(mcs):
    write_rows("many.csv", *blobs([6] * 14, spread=0.2))
    rules = [word for name in ("mean", "pcr6", "disjunctive") for word in ("--rule", name)]
    printed = mcs("compare", "rules", "--dataset", "many.csv", "--member", "knn", *rules).out
    assert re.search(r"disjunctive +skipped", printed)
    assert "over the limit of 12" in " ".join(printed.split())


def test_compare_members_takes_its_pool_and_rule_from_a_spec(mcs):
    write("spec.yaml", FOUR_FOLDS + "member: bp\npool: {name: bagging, size: 2}\nfusion: vote")
    mcs(
        "compare",
        "members",
        "spec.yaml",
        "--member",
        "c45",
        "--member",
        "{name: knn, neighbours: 1}",
        "--out",
        "out",
    )
    methods = yaml.safe_load(Path("out/resolved-spec.yaml").read_text("utf-8"))["spec"]["methods"]
    assert list(methods) == ["c45", "knn (neighbours=1)"]
    assert {(m["pool"]["size"], m["fusion"]["name"]) for m in methods.values()} == {(2, "vote")}
