"""Fusing is said to help only where it does, and what is advised is what was judged."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import table, write
from made_up import by_class, save, scored_files, three_classes, two_classes
from numpy.testing import assert_allclose
from scipy.special import expit, logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from mcs_cli import fuse
from mcs_cli.blending.candidates import Candidate, Stages
from mcs_cli.blending.judging import ROWS_TO_JUDGE, JudgingSetup, judge
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import serial_map
from mcs_cli.data.features import ClassList
from mcs_cli.evaluation import built_in_metrics
from mcs_cli.pools.outputs import OutOfFold, Outputs

FEW_RULES = ("--rule", "mean", "--rule", "product", "--rule", "stacking")


def compared(mcs, truth, sources, *options):
    files = [save(f"{place}.csv", columns) for place, columns in enumerate(sources)]
    labels = truth if isinstance(truth, str) else save("y.csv", {"label": truth})
    return json.loads(mcs("fuse", *files, "--labels", labels, *options, "--format", "json").out)


def lone(*chances):
    return [{"p": own} for own in chances]


def assert_no_gain(found):
    assert not found["verdict"].startswith("Fusing helps")
    assert all(gain["low"] <= 0 for gain in found["gains"].values())


@pytest.mark.parametrize("metric", ["log-loss", "brier", "accuracy", "f1", "roc-auc"])
def test_one_source_under_rising_maps_never_helps(mcs, metric):
    truth, (chances,) = two_classes(1000, [1.5], share=0.2)
    bent = expit(logit(chances) ** 3 / 9 - 2)
    maps = lone(bent, expit(logit(bent) / 3 + 1), np.sqrt(chances).round(2))
    found = compared(mcs, truth, maps, *FEW_RULES, "--metric", metric)
    assert_no_gain(found)
    assert "one source" in found["verdict"]


def test_nor_does_it_with_three_classes_or_beside_noise(mcs):
    truth, (chances, noise) = three_classes(2000, (1.5, 0.01))
    logs = np.log(chances)
    mixed = logs + 0.8 * np.roll(logs, 1, axis=1)  # which only a full matrix mends
    maps = [softmax(3 * mixed + [1, 0, -1], axis=1), softmax(mixed / 2, axis=1).round(4), noise]
    sources = [by_class(own, "012") for own in maps]
    assert "one source" in compared(mcs, truth, sources[:2], *FEW_RULES)["verdict"]
    assert_no_gain(compared(mcs, truth, sources, *FEW_RULES))
    assert_no_gain(compared(mcs, truth, sources[1:], *FEW_RULES))


def test_sources_that_hardly_vary_are_not_taken_for_one(mcs):
    truth, (first, second) = two_classes(600, share=0.2)
    found = compared(mcs, truth, lone(0.02 + first / 1000, second), "--metric", "roc-auc")
    assert found["verdict"].startswith("Fusing helps")
    assert len(found["gains"]) < 10


def test_the_baseline_is_the_best_file_as_scikit_learn_would_calibrate_it(mcs):
    truth, (strong, weak) = two_classes(3000, (2, 1))
    distorted = expit(3 * logit(strong) - 4)
    files = [save("a.csv", {"p": distorted}), save("b.csv", {"p": weak})]
    labels = save("y.csv", {"label": truth})
    printed = mcs("fuse", *files, "--labels", labels, *FEW_RULES, "--format", "csv").out
    scores = table(printed).set_index("method")["mean"]
    assert scores["single-best"] == pytest.approx(log_loss(truth, strong), abs=0.003)

    logits = logit(distorted)[:, None]
    expected = LogisticRegression(C=1e6).fit(logits, truth).predict_proba(logits)
    supports = np.column_stack([1 - distorted, distorted])[None]
    found = fuse(supports, calibrate="platt", known=supports, truth=truth).scores
    assert_allclose(found, expected, atol=0.005)


def test_platt_undoes_a_slope_and_shifts_and_never_turns_scores_round():
    truth, (chances,) = three_classes(6000, [1.5])
    distorted = softmax(0.3 * np.log(chances) + [2, 0, -1], axis=1)[None]
    found = fuse(distorted, calibrate="platt", known=distorted, truth=truth).scores
    assert np.abs(found - chances).mean() < 0.01
    known = [[[0.9, 0.1], [0.2, 0.8], [0.6, 0.4]]]
    found = fuse(known, calibrate="platt", known=known, truth=[1, 0, 1]).scores
    assert found[:, 1].argsort().tolist() == [0, 2, 1]


def test_the_advice_and_save_give_the_blend_that_was_judged(mcs):
    truth, chances = two_classes(600, (1.5, 1.5, 1.5))
    files = [save(f"{i}.csv", {"p": expit(logit(own) / 4)}) for i, own in enumerate(chances)]
    command = ("fuse", *files, "--labels", save("y.csv", {"label": truth}))
    printed = mcs(*command, "--rule", "mean", "--rule", "max", "--save", "b.mcs").out
    advice = " ".join(printed.split()).partition(". Use ")[2].rstrip(".")
    assert advice == "--rule mean --calibrate platt"
    advised = mcs(*command, *shlex.split(advice)).out
    assert advised == mcs("fuse", *files, "--using", "b.mcs").out
    assert log_loss(truth, table(advised)["1"]) < min(log_loss(truth, own) for own in chances)

    plain = mcs(*command, "--rule", "mean")
    assert plain.out == mcs("fuse", *files, "--rule", "mean").out
    assert "Plain mean is not shown to help" in plain.err
    assert f"Use {advice}." in plain.err


@pytest.mark.parametrize("declared", [True, False])
def test_noise_in_groups_or_in_copied_rows_gives_no_gain(mcs, declared):
    rng = np.random.default_rng(0)
    case = np.repeat(np.arange(60), 12)
    truth = rng.integers(2, size=60)[case]
    logits = rng.normal(size=(8, 60))[:, case]
    options = ["--rule", "stacking", "--rule", "knora-u", "--rule", "bks", "--metric", "accuracy"]
    if declared:
        logits += rng.normal(0, 0.05, logits.shape)
        options += ["--group", "patient"]
    labels = save("train.csv", {"patient": case, "label": truth})
    found = compared(mcs, labels, lone(*expit(logits)), *options)
    assert_no_gain(found)
    assert min(gain["high"] - gain["low"] for gain in found["gains"].values()) > 0.25


def test_few_rows_get_scores_but_no_interval(mcs):
    truth, chances = two_classes(40)
    found = compared(mcs, truth, lone(*chances), *FEW_RULES)
    assert found["verdict"].startswith("Too few rows to judge")
    assert not found["gains"]


@pytest.mark.parametrize("name", ["accuracy", "roc-auc"])
def test_intervals_hold_on_the_fewest_rows_that_are_judged(name):
    def sample(rows, seed):
        truth, chances = two_classes(rows, (1.5, 1.5, 1.5), share=0.5, seed=seed)
        supports = np.stack([1 - np.array(chances), chances], axis=2)
        return OutOfFold(Outputs(supports, ClassList.numbered(2)), truth)

    def score(known, scores):
        if name == "accuracy":
            return built_in_metrics.accuracy(known.truth, scores.argmax(axis=1))
        return built_in_metrics.roc_auc(known.truth, scores, 1)

    everyone = sample(200_000, 1000)
    supports = everyone.outputs.supports
    true_gain = score(everyone, supports.mean(axis=0)) - score(everyone, supports[0])
    stages = Stages(metric=name)
    question = JudgingSetup([Candidate.of("mean", stages)], stages, name, seed=0, repeats=1)
    misses = 0
    for seed in range(60):
        gain = judge(sample(ROWS_TO_JUDGE, seed), "abc", question, serial_map).gains["mean"]
        misses += not gain.low <= true_gain <= gain.high
    assert misses <= 4


def test_a_source_that_is_clearly_worse_than_chance_is_refused(mcs):
    truth, (first, second) = two_classes(60)
    files = [save("a.csv", {"prob": first}), save("b.csv", {"prob": 1 - second})]
    labels = save("y.csv", {"label": np.array(["no", "yes"])[truth]})
    refusal = mcs("fuse", *files, "--labels", labels, "--rule", "mean", status=2).err
    assert "b.csv is clearly worse than chance" in refusal
    assert "prob_no" in refusal

    truth, chances = three_classes()
    swapped = [chances[0], chances[1][:, [0, 2, 1]]]
    with pytest.raises(InputError, match="member 1 is clearly worse than chance"):
        fuse(swapped, "optimal", known=swapped, truth=truth)
    noise = np.random.default_rng(0).dirichlet(np.ones(3), (50, 400))
    assert len(fuse(noise, known=noise, truth=truth)) == 400


def test_steps_that_would_lose_an_unlabelled_class_are_refused(mcs):
    truth, chances = three_classes()
    files = [save(f"{place}.csv", by_class(own, "abc")) for place, own in enumerate(chances)]
    labels = pd.Series(np.array(["a", "b", "c"])[truth])
    command = ("fuse", *files, "--labels", save("y.csv", {"label": labels[truth < 2]}))
    for options in (
        ["stacking"],
        ["bayes"],
        ["mean", "--coverage", 0.9],
        ["mean", "--calibrate", "isotonic"],
        ["mean", "--metric", "macro-f1"],
    ):
        assert "has the class 'c'" in mcs(*command, "--rule", *options, status=2).err
    with pytest.raises(InputError, match="has the class '2'"):
        fuse(chances, "stacking", known=np.array(chances)[:, truth < 2], truth=truth[truth < 2])
    assert "Skipped (stacking)" in mcs(*command, *FEW_RULES).out
    answers = table(mcs(*command, "--rule", "optimal").out)["prediction"]
    assert (answers[truth == 2] == "c").mean() > 0.8


def test_a_threshold_is_printed_with_its_cost_and_coverage(mcs):
    truth, chances = two_classes(share=0.2)
    files = [save(f"{place}.csv", {"p": own}) for place, own in enumerate(chances)]
    options = ("--labels", save("y.csv", {"label": truth}), "--costs", "{1: 4}", "--coverage", 0.9)
    printed = mcs("fuse", *files, "--rule", "mean", *options, "--save", "b.mcs").out
    answers = np.mean(chances, axis=0) > 0.2
    cost = np.mean((answers != truth) * np.where(truth, 4, 1))
    assert "is over 0.2." in printed
    assert f"Expected cost: {cost:.4g} a row" in printed
    reached = printed.partition("Coverage reached: ")[2].partition("%")[0]
    assert float(reached) == pytest.approx(90, abs=1)


def test_a_family_and_the_users_own_rules_are_compared(mcs):
    plugin = (
        "import mcs_cli\n@mcs_cli.rule('mine')\ndef mine(supports):\n    return supports.sum(0)\n"
    )
    options = ("--plugin", write("mine.py", plugin), "--metric", "roc-auc")
    truth, chances = two_classes(100)
    usual = compared(mcs, truth, lone(*chances), *options)["gains"]
    assert {"mine", "mean", "stacking"} < set(usual)
    fixed = compared(mcs, truth, lone(*chances), *options, "--family", "fixed")["gains"]
    assert {"mine", "borda"} < set(fixed)
    assert "stacking" not in fixed


def test_close_scores_get_the_digits_that_tell_them_apart(mcs):
    truth, (first, second) = two_classes(2000)
    files = [save("a.csv", {"p": first}), save("b.csv", {"p": first + (second - first) / 500})]
    options = ("--labels", save("y.csv", {"label": truth}), "--metric", "roc-auc")
    lines = mcs("fuse", *files, *options, *FEW_RULES).out.splitlines()
    assert len({line.split()[3].strip("*") for line in lines if line.startswith("file ")}) == 2


def test_the_best_file_has_its_own_score_and_no_option_is_ignored(mcs):
    files, truth = scored_files("oof", 0, (1, 1), rows=300)
    command = ("fuse", *files, "--labels", "labels.csv", "--rule", "mean", "--rule", "max")
    mcs(*command, "--out", "x.csv")
    scores = pd.read_csv("x.csv").set_index("method")["mean"]
    own = [log_loss(truth, pd.read_csv(file)["Survived"]) for file in files]
    assert scores[["file 1: oof_a.csv", "file 2: oof_b.csv"]].tolist() == pytest.approx(own)
    assert scores["single-best"] < min(own)
    assert {"mean", "max"} < set(scores.index)
    assert r"\begin{tabular}" in mcs(*command, "--format", "latex").out
    assert "--format" in mcs("fuse", *files, "--rule", "mean", "--format", "latex", status=2).err


@pytest.mark.parametrize(
    ("accuracies", "least", "most"), [((0.8, 0.8, 0.8), 15, 30), ((0.8, 0.55, 0.55), 0, 2)]
)
def test_the_verdict_finds_a_real_gain_and_seldom_a_false_one(mcs, accuracies, least, most):
    rules = [f"--rule={rule}" for rule in ("vote", "bks", "bayes", "stacking", "ola", "greedy")]
    helps = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        truth = rng.integers(2, size=200)
        sources = [{"prediction": truth ^ (rng.random(200) > share)} for share in accuracies]
        if compared(mcs, truth, sources, *rules)["verdict"].startswith("Fusing helps"):
            helps += 1
    assert least <= helps <= most
