"""Tables with a row for each answer, through `mcs fuse` and `mcs_cli.fuse`."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import table
from made_crowds import answering_by_class, as_table, class_names, crowd, symmetric
from numpy.testing import assert_allclose
from small_files import csv, refusal

from mcs_cli import fuse
from mcs_cli.blending.reliability import independent_votes
from mcs_cli.core import limits

ACCURACIES = [0.95, 0.9, 0.85, 0.6, 0.5, 0.4, 0.35, 0.33]
VOTES, TRUE_CODES = crowd(symmetric(ACCURACIES, 3), 300, per_item=4)
ANSWERS = as_table(VOTES)
TRUTH = pd.Series(class_names(TRUE_CODES), ANSWERS["item"].unique(), name="truth")
LABELLED = ["answers.csv", "--labels", "truth.csv"]
SCORES = ["a", "b", "c"]


@pytest.fixture(autouse=True)
def files():
    ANSWERS.to_csv("answers.csv", index=False)
    TRUTH[:100].to_csv("truth.csv", index_label="item")


@pytest.fixture
def fused(mcs):
    """The rows that `mcs fuse` writes, by item."""
    return lambda *arguments: table(mcs("fuse", *arguments).out).set_index("id")


@pytest.fixture
def refused(mcs):
    return lambda *arguments: mcs("fuse", *arguments, status=2).err


def written(frame, name="other.csv"):
    frame.to_csv(name, index=False)
    return name


def assert_same_rows(found, expected):
    assert_allclose(found.loc[expected.index, SCORES], expected[SCORES], atol=1e-8)


# Reading.


def test_without_any_option_the_rule_is_dawid_skene_which_beats_the_vote(fused):
    found = fused("answers.csv")
    assert found.equals(fused("answers.csv", "--rule", "dawid-skene"))
    vote = fused("answers.csv", "--rule", "vote")
    assert (found["prediction"] == TRUTH).mean() > (vote["prediction"] == TRUTH).mean() + 0.05


def test_the_vote_is_each_classes_share_of_an_items_answers(fused):
    shares = pd.crosstab(ANSWERS["item"], ANSWERS["label"], normalize="index")
    assert_same_rows(fused("answers.csv", "--rule", "vote"), shares)


def test_neither_the_form_nor_the_order_of_the_answers_changes_the_rows(fused):
    expected = fused("answers.csv")
    shuffled = ANSWERS.sample(frac=1, random_state=0)
    parts = [written(shuffled[:500], "1.csv"), written(shuffled[500:], "2.csv")]
    assert_same_rows(fused(*parts), expected)

    renamed = shuffled.set_axis(["x", "y", "z"], axis=1).assign(seconds=1.5).iloc[:, ::-1]
    assert_same_rows(fused(written(renamed), "--columns", "x,y,z"), expected)
    ANSWERS.set_axis(["Task ID", "annotator", "Response"], axis=1).to_parquet("other.parquet")
    assert_same_rows(fused("other.parquet"), expected)

    wide = ANSWERS.pivot(index="item", columns="worker", values="label").rename_axis("id")
    wide.to_csv("wide.csv")
    assert_same_rows(fused("wide.csv", "--rule", "dawid-skene"), expected)
    assert_same_rows(
        fused("wide.csv", "--rule", "dawid-skene", "--labels", "truth.csv", "--id", "id"),
        fused(*LABELLED, "--rule", "dawid-skene"),
    )


@pytest.mark.parametrize(
    "frame",
    [
        ANSWERS.set_axis(["x", "y", "z"], axis=1),
        pd.DataFrame({"x": VOTES.items, "y": VOTES.sources, "z": VOTES.labels}),
        ANSWERS.set_axis(["x", "y", "z"], axis=1).assign(**dict.fromkeys("pqrst", "the same")),
        ANSWERS.rename(columns={"label": "relevant"}).assign(confidence=0.5),
        ANSWERS.assign(answer="a"),
    ],
    ids=["words", "numbers", "many columns", "a confidence", "two answers"],
)
def test_answers_whose_names_do_not_say_enough_are_refused(refused, frame):
    assert "--columns ITEM,SOURCE,ANSWER" in refused(written(frame), "--rule", "vote")


def test_models_of_many_classes_are_not_taken_for_answers(fused):
    rng = np.random.default_rng(0)
    truth = rng.integers(100, size=150)
    models = {"id": range(150), "fold": np.arange(150) % 5}
    for name in ("svm", "net"):
        models[name] = np.where(rng.random(150) < 0.5, truth, rng.integers(100, size=150))
    assert len(fused(written(pd.DataFrame(models)), "--rule", "vote")) == 150


def test_a_models_name_beside_its_predictions_is_no_source(fused):
    path = csv("id,model,prediction / 1,svm,a / 2,svm,b")
    assert fused(path, "--rule", "vote")["prediction"].tolist() == ["a", "b"]


def test_a_source_has_one_vote_on_an_item_and_repeats_are_counted(mcs):
    path = csv("item,worker,label / 1,x,a / 1,x,a / 1,x,b / 1,y,b / 01,y,a / 01,x,")
    done = mcs("fuse", path, "--rule", "vote")
    assert table(done.out).to_numpy().tolist() == [["1", "b", 0.25, 0.75], ["01", "a", 1, 0]]
    assert "Counted once: 1 answer" in done.err
    assert "twice differently in 1 case, such as 'x' on '1'" in done.err
    assert "left out 1 row without an answer" in done.err


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("item,worker,label / 1,x,a / 2,,b", "", "'worker' is empty on line 3"),
        ("item,worker,label / 1,x,0.5 / 2,x,1", "", "an answer must be a class"),
        ("item,worker,label / 1,x,a", "--columns item,who,label", "'who'"),
        ("item,worker,label / 1,x,a", "--logits", "--logits has no effect"),
        ("item,worker,label / 1,x,a / 1,y,b", "--keep label", "--keep has no effect"),
        ("item,worker,label / 1,x,a / 2,x,b", "--correct som", "`correct` needs sources with"),
        ("item,worker,label / 1,x,a / 2,x,b", "--calibrate platt", "give some with --labels"),
        ("item,worker,label,y / 1,x,a,a / 1,z,b,b", "--target y", "'1' has two values of 'y'"),
        ("item,worker,label / 1,x,a", "--labels truth.csv", "spell the items alike"),
        ("id,prediction / 1,a / 2,b", "answers.csv", "write them in one form"),
        ("id,prediction / 1,a / 2,b", "", "give one rule with --rule"),
    ],
)
def test_refusals_name_the_cause(refused, text, options, message):
    assert message in refused(csv(text), *options.split())


def test_only_rules_that_need_an_array_for_each_source_meet_its_limit(fused, refused, monkeypatch):
    assert len(fused("answers.csv", "--rule", "median")) == 300
    monkeypatch.setattr(limits, "ANSWER_CELLS", 1000)
    for rule in ("dawid-skene", "vote", "majority"):
        assert len(fused("answers.csv", "--rule", rule)) == 300
    assert "use dawid-skene" in refused("answers.csv", "--rule", "median")


# What is said of the sources.


def test_each_sources_reliability_is_printed_and_written(mcs):
    path = written(ANSWERS.replace("w0", "=w0"))
    done = mcs("fuse", path, "--reliability", "sources.csv")
    sources = pd.read_csv("sources.csv", index_col="source")
    assert sources["reliability"].is_monotonic_decreasing
    sources = sources.sort_index()
    assert sources.index[0] == "'=w0"  # which a spreadsheet keeps as text
    assert sources["items"].tolist() == np.bincount(VOTES.sources).tolist()
    assert_allclose(sources["reliability"], ACCURACIES, atol=0.1)
    for name, reliability in sources["reliability"].items():
        assert f"{name[-2:]} ({reliability:.1%})" in done.err


def test_of_many_sources_only_the_extremes_are_printed(mcs):
    votes, _ = crowd(symmetric([0.8] * 60, 2), 200, per_item=5)
    assert "40 more" in mcs("fuse", written(as_table(votes))).err


def test_a_fit_that_flipped_the_classes_is_reported(mcs):
    path = written(as_table(answering_by_class(seed=13)[0]))
    done = mcs("fuse", path)
    assert "flipped the classes, so the vote decides" in done.err
    assert done.out == mcs("fuse", path, "--rule", "vote").out


@pytest.mark.parametrize("copies", [1, 2, 6])
def test_copies_of_a_source_are_worth_one_vote(copies):
    votes, truth = crowd(symmetric([0.7] * 6, 2), 3000)
    originals = np.arange(6) // copies
    votes.labels[:] = votes.labels.reshape(-1, 6)[:, originals].ravel()
    cast, worth = independent_votes(votes, votes.labels != truth[votes.items])
    assert (cast, worth) == pytest.approx((6, 6 / copies), rel=0.05)


# Labels, and the other options.


def test_with_labels_the_rule_is_judged_against_the_vote(mcs, fused):
    done = mcs("fuse", *LABELLED, "--format", "csv")
    scores = table(done.out).set_index("method")["mean"]
    assert scores["dawid-skene"] > scores.drop("dawid-skene").max()
    assert "independent votes" in done.err
    assert "For the fused rows, use --rule dawid-skene" in done.err


def test_annotators_in_a_column_each_are_judged_against_the_vote_too(mcs):
    wide = ANSWERS.pivot(index="item", columns="worker", values="label")
    wide.rename_axis("id").to_csv("wide.csv")
    TRUTH.to_csv("truth.csv", index_label="id")
    rules = ["--rule", "dawid-skene", "--rule", "vote"]
    assert "dawid-skene beats vote" in mcs("fuse", "wide.csv", *LABELLED[1:], *rules).out


def test_labels_anchor_it_from_a_file_or_from_a_column(fused):
    votes, codes = crowd(symmetric([0.9, 0.15, 0.15, 0.15], 2), 300)
    answers = as_table(votes)
    truth = pd.Series(class_names(codes), TRUTH.index, name="gold")
    truth[:30].to_csv("truth.csv", index_label="item")
    rule = ["--rule", "dawid-skene"]
    found = fused(written(answers), "--labels", "truth.csv", *rule)
    assert (found["prediction"] == truth).mean() > 0.9
    with_column = answers.assign(gold=answers["item"].map(truth[:30]))
    assert found.equals(fused(written(with_column), "--target", "gold", *rule))


def test_a_metric_has_thresholds_learned_for_it(fused, caplog):
    TRUTH[:40].to_csv("truth.csv", index_label="item")
    fused(*LABELLED, "--rule", "dawid-skene", "--metric", "macro-f1")
    assert "Thresholds:" in caplog.text


@pytest.mark.parametrize(
    "option", ["--calibrate temperature", "--coverage 0.9", "--costs '{a: 9}'"]
)
def test_later_steps_have_their_effect(fused, option):
    TRUTH[:40].to_csv("truth.csv", index_label="item")
    plain = [*LABELLED, "--rule", "dawid-skene"]
    assert not fused(*plain, *shlex.split(option)).equals(fused(*plain))


def test_the_inputs_form_is_an_item_and_its_answer(mcs, fused):
    found = table(mcs("fuse", "answers.csv", "--format", "input").out)
    assert found.columns.tolist() == ["item", "label"]
    assert found["label"].tolist() == fused("answers.csv")["prediction"].tolist()


def test_a_saved_blend_answers_each_item_alone_and_knows_its_columns(mcs, fused):
    renamed = ANSWERS.set_axis(["x", "y", "z"], axis=1)
    mcs("fuse", written(renamed), "--columns", "x,y,z", "--save", "blend.mcs")
    found = fused(written(renamed[:8], "later.csv"), "--using", "blend.mcs")
    assert len(found) == 2
    assert_same_rows(fused("answers.csv"), found)


def test_a_saved_blend_takes_a_new_source_for_an_average_one(mcs, refused):
    mcs("fuse", "answers.csv", "--save", "blend.mcs")
    later = csv("item,worker,label / p,w0,a / p,new,b / q,w7,a / q,new,b")
    done = mcs("fuse", later, "--using", "blend.mcs")
    assert table(done.out)["prediction"].tolist() == ["a", "b"]
    assert "new to the blend: 1 source (new)" in done.err
    assert "unknown class" in refused(csv("item,worker,label / p,w0,z"), "--using", "blend.mcs")

    mcs("fuse", *LABELLED, "--rule", "weighted-vote", "--save", "blend.mcs")
    later = csv("item,worker,label / p,new,a")
    assert "was not learned on new" in refused(later, "--using", "blend.mcs")


def test_a_grid_needs_labels_and_its_choice_is_told(mcs, refused):
    rule = ["--rule", json.dumps({"name": "dawid-skene", "tune": {"abstain": [0.99, 0.1]}})]
    assert "give some with --labels FILE, or set the options" in refused("answers.csv", *rule)
    assert "Tuning chose dawid-skene: abstain=0.1." in mcs("fuse", *LABELLED, *rule).err
    compared = mcs("fuse", *LABELLED, *rule, "--rule", "vote", "--out", "verdict.csv")
    assert "tune: {abstain: [0.99, 0.1]}" in compared.err
    assert Path("verdict.csv").exists()


# Python.


@pytest.mark.parametrize("truth", [None, TRUTH[:100], TRUTH[:100].to_dict()])
def test_a_dataframe_is_fused_as_its_file_is(fused, truth):
    arguments = ["answers.csv"] if truth is None else LABELLED
    expected = fused(*arguments, "--rule", "dawid-skene")
    decision = fuse(ANSWERS, truth=truth)
    assert_allclose(decision.scores, expected[SCORES], atol=1e-8)
    assert decision.predictions.to_dict() == expected["prediction"].to_dict()
    assert_allclose(decision.reliability.sort_index(), ACCURACIES, atol=0.1)


def test_items_sources_and_classes_keep_their_types():
    frame = pd.DataFrame({0: [7, 7, 3, 3], 1: [2**60, 2**60 + 1] * 2, 2: [1, 1, 0, 1]})
    assert fuse(frame, columns=[0, 1, 2]).reliability.index.tolist() == [2**60, 2**60 + 1]
    predictions = fuse(frame, "majority", columns=[0, 1, 2]).predictions
    assert predictions.dropna().to_dict() == {7: 1}


def test_python_refuses_in_its_own_terms():
    assert "pass columns=" in refusal(fuse, ANSWERS.set_axis(["x", "y", "z"], axis=1))
    assert "pass `truth`" in refusal(fuse, ANSWERS, "stacking")
    assert "a dict or a Series" in refusal(fuse, ANSWERS, truth=["a"])
    assert "`select` needs" in refusal(fuse, ANSWERS, truth=TRUTH, select="top")
    assert "pass one" in refusal(fuse, [[[1, 0]]], columns=["x", "y", "z"])
    gap = pd.DataFrame({"item": [1, 2], "worker": pd.array([1, None]), "label": [0, 1]})
    assert "'worker' is empty" in refusal(fuse, gap)
