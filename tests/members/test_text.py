"""The member `text`, and the scores by which text reaches every other member."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import dataset, table
from made_texts import reviews
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from mcs_cli import Ensemble, InputError, load, run
from mcs_cli.core import archive
from mcs_cli.data.texts import Texts
from mcs_cli.data.tfidf import vectorise
from mcs_cli.members import text
from mcs_cli.members.member import Sample


def sample_of(frame, weights=None):
    frame.to_csv("t.csv", index=False)
    rows = dataset("t.csv").rows
    weights = np.ones(len(frame)) if weights is None else weights
    return Sample(rows.features, rows.labels, weights, rows.class_list, seed=0)


def fitted(frame, member="text", **options):
    return Ensemble(member, **options).fit(frame.drop(columns="label"), frame["label"])


def accuracy(model, frame):
    return model.score(frame.drop(columns="label"), frame["label"])


def with_number(frame):
    return frame.assign(x=np.random.default_rng(0).normal(size=len(frame)))[["x", *frame]]


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_the_probabilities_are_those_of_logistic_regression(monkeypatch, classes):
    monkeypatch.setattr(text, "LEAST_GAP", 1e-6)
    monkeypatch.setattr(text, "WEIGHT_STEP", 2**-12)
    weights = np.random.default_rng(0).integers(0, 3, 400).astype(float)
    frame = reviews(400, ("good", "bad", "mixed")[:classes], truthful=0.7)
    if classes == 9:
        frame["label"] += np.resize(["-a", "-b", "-c"], 400)
    sample = sample_of(frame, weights)
    member = text.Text(decay=0.5)
    state = member.fit(sample)

    starts, slots, values = vectorise(state, sample.features)
    inputs = csr_array((values, slots.astype(int), starts)).toarray()
    # With two classes, scikit-learn has one weight where a softmax has two halves.
    strength = 4 if classes == 2 else 2
    peer = LogisticRegression(C=strength, tol=1e-8, max_iter=1000)
    peer.fit(inputs, sample.labels, weights)
    found = member.predict_proba(state, sample.features)
    # The peer's biases are free, and ours are held a little.
    assert_allclose(found, peer.predict_proba(inputs), atol=0.03)


def test_a_training_row_s_scores_do_not_know_its_label():
    sample = sample_of(reviews(600, truthful=0))
    model, scores = text.fit_text_scores(sample)
    assert roc_auc_score(sample.labels, scores[:, 0]) < 0.57
    assert roc_auc_score(sample.labels, text.text_scores(model, sample.features)[:, 0]) > 0.8


def test_rows_of_weight_zero_have_no_part_in_the_model():
    frame = reviews(300)
    weights = (np.arange(300) < 200).astype(float)
    changed = pd.concat([frame[:200], reviews(100, seed=5)])
    _, scores = text.fit_text_scores(sample_of(frame, weights))
    _, other_scores = text.fit_text_scores(sample_of(changed, weights))
    assert_allclose(scores[:200], other_scores[:200])


@pytest.mark.parametrize(
    "options",
    [
        {"member": "text"},
        {"member": "boosting"},
        {"member": "c45", "pool": {"name": "rotation", "size": 3}},
        {"member": "logistic", "pool": {"name": "smote-bagging", "size": 3}},
        {"member": {"name": "text", "tune": {"decay": [0.1, 1]}}},
        {"member": {"name": "sklearn.svm.LinearSVC", "tune": {"C": [0.1, 1]}, "derived": True}},
        {"member": "text", "distil": {"name": "bp", "augment": 50}},
        {"member": ["text", "naive-bayes"], "fusion": "knora-u"},
    ],
    ids=json.dumps,
)
@pytest.mark.parametrize("alone", [True, False])
def test_text_reaches_any_system_and_its_file(options, alone):
    train, test = reviews(400), reviews(200, seed=1)
    if not alone:
        train, test = with_number(train), with_number(test)
    model = fitted(train, **options)
    assert accuracy(model, test) > 0.85
    model.save("m.mcs")
    assert_allclose(load("m.mcs").predict_proba(test), model.predict_proba(test.iloc[:, :-1]))


def test_chinese_needs_no_spaces():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400)
    fillers = ["".join(rng.choice(list("这个手机电池屏幕我们觉得真的"), 8)) for _ in labels]
    words = np.array(["不好", "好用"])[labels]
    texts = [one[:4] + word + one[4:] for one, word in zip(fillers, words, strict=True)]
    frame = pd.DataFrame({"评论": texts, "label": labels})
    assert accuracy(fitted(frame[:300]), frame[300:]) > 0.95


@pytest.mark.parametrize("pool", ["single", "folds", "bagging", "smote-bagging"])
def test_no_word_of_fewer_than_three_rows_is_saved(pool):
    frame = reviews(200)
    frame = frame.drop(frame.index[frame["label"] == "bad"][15:]).reset_index(drop=True)
    rare_rows = frame.index[frame["label"] == "bad"]
    frame.loc[rare_rows[:2], "review"] += " zyxwv"
    frame.loc[rare_rows[2:9], "review"] += " qjqjq"
    frame = pd.concat([frame, frame.loc[rare_rows[:2]]])  # copies are not further people
    fitted(frame, pool=pool).save("m.mcs")

    kept = set()
    for member in archive.read(Path("m.mcs"))["members"]:
        for model in member["models"]:
            kept.update(model["state"]["keys"].tolist())
    assert kept.isdisjoint(Texts(["zyxwv"]).counts.hashes.tolist())
    assert kept.issuperset(Texts(["qjqjq"]).counts.hashes.tolist())
    with zipfile.ZipFile("m.mcs") as file:
        assert all(b"qjqjq" not in file.read(name) for name in file.namelist())


def test_members_of_one_fold_share_one_text_model_in_the_file():
    frame = with_number(reviews(300))
    fitted(frame, ["text", "logistic", "tree"], pool="folds").save("m.mcs")
    first, second, third = (member["models"][0] for member in load("m.mcs").system_.members)
    assert first["state"]["weights"] is second["text"]["weights"] is third["text"]["weights"]


@pytest.mark.parametrize("member", ["text", "logistic"])
def test_a_file_whose_weights_do_not_fit_its_terms_is_refused(member):
    fitted(reviews(), member).save("m.mcs")
    content = archive.read(Path("m.mcs"))
    state = content["members"][0]["models"][0]["state" if member == "text" else "text"]
    state["weights"] = state["weights"][:5]
    archive.write(Path("m.mcs"), content)
    with pytest.raises(InputError, match="is damaged"):
        load("m.mcs")


def test_the_commands_take_a_table_of_text_alone(mcs):
    reviews(400).to_csv("train.csv", index=False)
    assert "text: review" in mcs("fit", "train.csv", "--out", "m.mcs").err
    assert "400 distinct texts" in mcs("data", "show", "train.csv").out

    new = pd.DataFrame({"review": ["Really GREAT!", "awful", None, "007"], "other": 1})
    new.to_csv("new.csv", index=False)
    printed = table(mcs("predict", "m.mcs", "new.csv").out)
    assert printed["prediction"][:2].tolist() == ["good", "bad"]
    assert_allclose(printed[["bad", "good"]], load("m.mcs").predict_proba(new), atol=1e-5)
    assert (
        "ONNX cannot read text, and" in mcs("export", "m.mcs", "--out", "m.onnx", status=None).err
    )


def test_a_run_reads_text_in_a_test_file_and_under_faults():
    with_number(reviews(300)).to_csv("train.csv", index=False)
    with_number(reviews(200, seed=1)).to_csv("test.csv", index=False)
    pipeline = make_pipeline(
        ColumnTransformer([("words", TfidfVectorizer(), "review")]), LogisticRegression()
    )
    spec = {
        "dataset": {"path": "train.csv", "test": "test.csv"},
        "methods": {"ours": {"member": "text"}, "theirs": {"member": pipeline}},
    }
    assert (run(spec, jobs=1, repeats=1).summary["mean"] > 0.85).all()
    for fault in ("test_noise", "test_dropout", "test_conflict"):
        spoilt = run(spec | {"protocol": {"name": "holdout", fault: 1.0}}, jobs=1, repeats=1)
        assert not spoilt.errors
        assert (spoilt.summary["mean"] < 0.85).all()


def test_the_member_is_refused_where_there_is_no_text(mcs):
    done = mcs("fit", "iris", "--spec", spec_of("text"), "--out", "m.mcs", status=None)
    assert "text reads columns of text, and the dataset has none" in done.err
    assert "--text" in done.err


def spec_of(member):
    Path("spec.yaml").write_text(json.dumps({"dataset": "iris", "member": member}))
    return "spec.yaml"


def test_an_ensemble_can_be_told_which_columns_are_text():
    frame = reviews(300).assign(review=lambda rows: rows["review"].str.replace(" ", "/"))
    assert accuracy(fitted(frame[:200], text=["review"]), frame[200:]) > 0.8


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_an_estimator_takes_a_plain_list_of_texts(kind):
    frame = reviews(300)
    texts = kind(frame["review"].tolist())
    model = Ensemble("text").fit(texts, frame["label"])
    assert_allclose(model.predict_proba(texts), fitted(frame).predict_proba(frame[["review"]]))


@pytest.mark.parametrize(
    "texts",
    [
        ["great, it is", "awful; broken, useless"],
        ["so great", "so awful", "5 stars", "it is just fine"],
        ["great", "", "Total rubbish", "Average"],
    ],
)
def test_no_sign_in_a_file_of_texts_alone_separates_or_ends_it(mcs, texts):
    model = fitted(reviews())
    model.save("m.mcs")
    Path("new.csv").write_text("\n".join(["Review", *texts]))
    printed = table(mcs("predict", "m.mcs", "new.csv").out)
    expected = model.predict_proba(pd.DataFrame({"review": [one for one in texts if one]}))
    assert_allclose(printed[["bad", "good"]], expected, atol=1e-6)


def test_a_last_text_that_opens_like_a_footer_is_a_row(mcs):
    frame = with_number(reviews(100))[["review", "x", "label"]]
    frame.loc[99, "review"] = "Total rubbish"
    frame.to_csv("t.csv", index=False)
    assert len(dataset("t.csv")) == 100
