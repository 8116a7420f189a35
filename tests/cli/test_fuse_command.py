"""`mcs fuse`: its rules and options, and the requests that it refuses."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import TWO_PREDICTIONS, link, table, write

from mcs_cli.experiment.comparisons import rule_names


def models(*skills, rows=300, seed=0):
    """A prediction file for each skill, with independent errors, and labels.csv."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=rows)
    pd.DataFrame({"label": np.array(list("abc"))[truth]}).to_csv("labels.csv", index_label="id")
    for index, skill in enumerate(skills):
        powers = np.exp(rng.normal(size=(rows, 3)) + skill * np.eye(3)[truth])
        frame = pd.DataFrame(powers / powers.sum(axis=1, keepdims=True), columns=list("abc"))
        frame.sample(frac=1, random_state=index).to_csv(f"{index}.csv", index_label="id")
    return [f"{index}.csv" for index in range(len(skills))]


def accuracy(printed):
    both = table(printed).merge(table(Path("labels.csv").read_text()))
    return np.mean(both["prediction"] == both["label"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--rule"),
        (["--rule", "stacking"], "--labels"),
        (["--rule", "mean", "--evidence"], "evidential rule"),
        (["--rule", "mean", "--out", "./first.csv"], "one of the inputs"),
        (["--rule", "oracle"], "oracle"),
    ],
)
def test_what_cannot_be_done_is_refused(mcs, options, message):
    assert message in mcs("fuse", write("first.csv", TWO_PREDICTIONS), *options, status=2).err
    assert Path("first.csv").read_text() == TWO_PREDICTIONS


def test_output_goes_through_a_link_and_leaves_it_in_place(mcs):
    link("link.csv", write("real.csv", "old"))
    mcs("fuse", write("first.csv", TWO_PREDICTIONS), "--rule", "mean", "--out", "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").read_text().startswith("id,prediction")


@pytest.fixture
def partly_labelled():
    """The arguments for three files, with labels for half of their rows."""
    files = models(1.5, 1.5, 1.5)
    lines = Path("labels.csv").read_text().splitlines(keepends=True)
    return [*files, "--labels", write("some.csv", "".join(lines[:150]))]


@pytest.mark.usefixtures("without_verdict")
def test_every_rule_fuses_files_and_learns_from_some_labelled_rows(mcs, partly_labelled):
    for rule in set(rule_names()) - {"oracle", "bold"}:
        assert accuracy(mcs("fuse", *partly_labelled, "--rule", rule).out) > 0.68, rule


def test_every_rule_is_judged_on_some_labelled_rows(mcs, partly_labelled):
    rules = sorted(set(rule_names()) - {"oracle", "single-best"})
    options = [f"--rule={rule}" for rule in rules]
    gains = json.loads(mcs("fuse", *partly_labelled, *options, "--format", "json").out)["gains"]
    assert set(rules) <= set(gains)


@pytest.mark.parametrize("labels", [[], ["--labels", "labels.csv"]])
@pytest.mark.usefixtures("without_verdict")
def test_correction_mends_a_biased_file_with_or_without_labels(mcs, labels):
    files = models(2, 3, 3, rows=900)
    biased = pd.read_csv(files[0], index_col="id") * [12, 1, 1]
    biased.div(biased.sum(axis=1), axis=0).to_csv(files[0])
    first = ["fuse", *files, "--rule", "{name: member, index: 0}"]
    assert accuracy(mcs(*first, "--correct", "som", *labels).out) > accuracy(mcs(*first).out) + 0.1


@pytest.mark.parametrize(("skills", "helps"), [((1, 1, 1, 1), True), ((2, 0, 0), False)])
def test_with_labels_alone_it_says_whether_fusing_helps(mcs, skills, helps):
    printed = mcs("fuse", *models(*skills, rows=500), "--labels", "labels.csv").out
    assert ("Fusing helps" in printed) == helps
    assert "single-best" in printed
    assert "file 1: 0.csv" in printed
