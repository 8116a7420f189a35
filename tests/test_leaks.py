"""Estimates that a table would flatter, and what a saved model gives away."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from helpers import VARIED_METHODS, blobs, flat, means, near_copies, table, write, write_rows
from noise_tables import FOREST, NOISE_ROWS, accuracies, fit, noise, saved

from mcs_cli import Ensemble, run
from mcs_cli.core import archive


def oversampled():
    frame = noise(label=np.where(np.arange(NOISE_ROWS) % 4, "no", "yes"))
    return pd.concat([frame, *[frame[frame["label"] == "yes"]] * 2], ignore_index=True)


def test_a_named_protocol_stays_as_published_and_says_how_to_keep_copies_together():
    spec = {"dataset": saved(oversampled()), "member": FOREST, "metrics": "roc-auc"}
    published = run(spec | {"protocol": "5x2cv"})
    assert means(published)["forest"] > 0.8
    assert any("`copies: together`" in warning for warning in published.warnings)
    for protocol in ({}, {"protocol": {"name": "kfold", "copies": "together"}}):
        together = run(spec | protocol, out="folder")
        assert means(together)["forest"] < 0.6
        assert means(run("folder/resolved-spec.yaml")) == means(together)


def test_twins_that_may_be_real_cases_get_both_figures(mcs):
    rng = np.random.default_rng(0)
    answers = rng.integers(2, size=(600, 6))
    verdicts = rng.choice(["no", "yes"], 64)  # each way to answer has a label of its own
    frame = pd.DataFrame(answers, columns=list("abcdef"))
    printed = fit(mcs, frame.assign(label=verdicts[answers @ 2 ** np.arange(6)])).out
    new_rows, repeats = accuracies(printed)
    assert new_rows < 65 < 95 < repeats


def drifting(rows=600, seed=0):
    """Each fortnight has a usual class of its own, which the past does not tell."""
    rng = np.random.default_rng(seed)
    usual = rng.integers(2, size=rows // 14 + 1)[np.arange(rows) // 14]
    days = pd.date_range("2022-01-01", periods=rows).strftime("%Y-%m-%d")
    return noise(rows, seed, day=days, label=usual ^ (rng.random(rows) < 0.1))


def test_with_a_time_the_default_protocol_is_forward_and_a_shuffling_one_is_cautioned():
    spec = {"dataset": {"path": saved(drifting()), "time": "day"}, "member": "tree"}
    forward = run(spec)
    assert "forward in time" in forward.table()
    shuffled = run(spec | {"protocol": "kfold"})
    assert means(forward)["tree"] < 0.62 < means(shuffled)["tree"]
    assert any("`forward`" in warning for warning in shuffled.warnings)


def test_a_date_that_carries_weight_draws_a_hint(mcs):
    frame = drifting()
    assert "add --time day" in flat(fit(mcs, frame).out)
    assert "--time" not in fit(mcs, frame, "--time", "day").out
    assert "--time" not in fit(mcs, noise(600, day=frame["day"])).out


def test_sets_are_learned_forward_in_time(mcs):
    covered = []
    for seed in range(4):
        frame = drifting(1400, seed)
        fit(mcs, frame[:1000], "--time", "day", "--coverage", 0.9, "--no-estimate")
        sets = table(mcs("predict", "m.mcs", saved(frame[1000:], "later.csv")).out)["set"]
        covered += [str(y) in str(own) for y, own in zip(frame["label"][1000:], sets, strict=True)]
    assert np.mean(covered) > 0.87


def test_a_category_of_fewer_than_three_rows_is_not_saved_by_name(mcs):
    emails = [f"user{n}@example.org" for n in range(150)] + ["twice@example.org"] * 2
    frame = noise(email=emails + ["desk@example.org"] * 148)
    frame = pd.concat([frame, frame[:5], frame[:5]])  # copies of a row are still one row
    fit(mcs, frame)
    Ensemble("c45").fit(frame.drop(columns="label"), frame["label"]).save("python.mcs")
    for path in ("m.mcs", "python.mcs"):
        assert re.findall(r"\w+@", str(archive.read(Path(path)))) == ["desk@"]
        assert len(table(mcs("predict", path, "t.csv").out)) == len(frame)


def test_a_members_category_shares_come_from_other_groups():
    """A person's tag tells their label. If shares leaked it, the tree would use nothing else."""
    rng = np.random.default_rng(0)

    def people(first):
        person = np.arange(800) // 4
        y = rng.integers(2, size=200)[person]
        tags = pd.Categorical([f"t{first + number}" for number in person])
        return pd.DataFrame({"tag": tags, "x": 3 * y + rng.normal(size=800)}), y, person

    x, y, person = people(0)
    model = Ensemble([{"name": "tree", "max_depth": 1}]).fit(x, y, groups=person)
    assert model.score(*people(200)[:2]) > 0.85


def test_no_split_outer_or_inner_separates_a_group():
    rng = np.random.default_rng(0)
    x = near_copies(rng.normal(size=(100, 3)), 3)
    y = rng.integers(2, size=100).repeat(3)
    write_rows("twins.csv", x, y).assign(who=np.arange(300) // 3).to_csv("twins.csv", index=False)
    # Only if twins were separated would the nearest neighbour look like the best member.
    spec = {
        "member": [{"name": "knn", "neighbours": 1}, "logistic"],
        "fusion": "stacking",
        "metrics": ["accuracy", "log-loss"],
    }
    grouped = run(spec | {"dataset": {"path": "twins.csv", "group": "who"}})
    accuracy, log_loss = grouped.summary["mean"]
    assert accuracy < 0.62
    assert log_loss < 0.9
    leaky = run(spec | {"dataset": {"path": "twins.csv", "drop": "who"}})
    assert leaky.summary["mean"][0] > 0.7


def test_test_rows_influence_nothing_that_is_trained(mcs):
    x, y = blobs([60, 60, 60], spread=5)
    write_rows("train.csv", x[::2], y[::2])
    methods = dict(VARIED_METHODS)
    methods["E"] = {
        "member": ["naive-bayes", "svm", "c45"],
        "select": {"name": "margin", "keep": 2},
        "correct": "som",
    }
    methods["Agreeing"] = {  # which learns from the other test rows, though not from their labels
        "member": ["naive-bayes", "knn", "c45"],
        "correct": {"name": "som", "reference": "agreement"},
    }
    spec = {"dataset": {"path": "train.csv", "test": "test.csv"}, "methods": methods}
    write("spec.yaml", yaml.dump(spec))

    def predictions(rows, labels):
        write_rows("test.csv", rows, labels)
        mcs("run", "spec.yaml")
        return pd.read_csv("results/spec/predictions.csv")[list(methods)]

    plain = predictions(x[1::2], y[1::2])
    assert predictions(x[1::2], y[1::2][::-1]).equals(plain)
    extreme = predictions(np.vstack([x[1::2], 1000 * x]), np.r_[y[1::2], y])
    assert extreme[:90].drop(columns="Agreeing").equals(plain.drop(columns="Agreeing"))
