"""`mcs predict --explain`, and the variants of rows that it and importance are made of."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import messy, table, write
from made_texts import reviews
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from mcs_cli import Ensemble, load
from mcs_cli.system import variants
from mcs_cli.system.variants import Variants

BOOSTER = {"name": "boosting", "rounds": 10}
MEMBERS = [
    BOOSTER | {"derived": True},
    BOOSTER | {"extra": True},
    {"name": "forest", "trees": 4},
    {"name": "tree", "tune": {"max_depth": [3], "derived": [True]}},
    make_pipeline(
        make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["colour"])),
        LogisticRegression(),
    ),
]


@pytest.mark.parametrize("remembered_leaves", [variants.MOST_REMEMBERED_LEAVES, 0])
def test_a_variant_is_decided_as_its_rows_are_from_scratch(monkeypatch, remembered_leaves):
    monkeypatch.setattr(variants, "MOST_REMEMBERED_LEAVES", remembered_leaves)
    frame, labels = messy(1200)
    model = Ensemble(MEMBERS, "single").fit(frame, labels)
    schema = model._schema

    features = replace(model._features(frame, are_records=False), raw=frame)
    order = np.random.default_rng(0).permutation(len(frame))
    remembering = Variants(model.system_, schema, features)
    for name in schema.names:
        shuffled = frame.assign(**{name: frame[name].to_numpy()[order]})
        decision = remembering.with_column_from(features.rows(order), name)
        assert_allclose(decision.scores, model.predict_proba(shuffled), atol=1e-7)
    model.save("m.mcs")  # which nothing remembered has reached


@pytest.fixture
def rows(mcs):
    """A fitted model's rows. Each column has five values, equally often, and so all are typical."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "=dose": rng.permutation(np.arange(300) % 5 * 1.5),
            "ward": rng.permutation(np.resize(list("pqrst"), 300)),
            "age": rng.permutation(np.arange(300) % 5 * 10.5),
            "shoe": rng.permutation(np.arange(300) % 5 * 0.5),
        }
    )
    signal = frame["=dose"] + 3 * (frame["ward"] == "p") + frame["age"] / 20
    frame["label"] = np.where(signal + rng.normal(size=300) > 5, "ill", "well")
    frame.to_csv("t.csv", index=False)
    spec = write("s.yaml", "member: [logistic, {name: forest, trees: 5}, logistic]\npool: single")
    mcs("fit", "t.csv", "--spec", spec, "--out", "m.mcs", "--costs", "{ill: 3}", "--no-estimate")
    return frame


def test_an_effect_is_the_answers_score_less_its_mean_over_the_columns_values(mcs, rows):
    explained = table(mcs("predict", "m.mcs", "t.csv", "--explain").out)
    plain = table(mcs("predict", "m.mcs", "t.csv").out)
    pd.testing.assert_frame_equal(explained[plain.columns], plain)

    model = load("m.mcs")
    for name, member in zip(["logistic 1", "forest", "logistic 2"], model.estimators_, strict=True):
        assert_array_equal(explained[f"member({name})"], member.predict(rows))

    answer = (rows.index, model.classes_.searchsorted(explained["prediction"]))
    effects = pd.DataFrame()
    for name in rows.columns[:-1]:
        others = [
            model.predict_proba(rows.assign(**{name: one}))[answer] for one in set(rows[name])
        ]
        effects[name] = model.predict_proba(rows)[answer] - np.mean(others, axis=0)
    strongest = (-effects.abs()).to_numpy().argsort(axis=1)
    for place in range(3):
        expected = effects.to_numpy()[rows.index, strongest[:, place]]
        assert_allclose(explained[f"effect({place + 1})"], expected, atol=1e-5)
    names = np.array(["'=dose", "ward", "age", "shoe"])  # a spreadsheet must not run the first
    assert_array_equal(explained["reason(1)"], names[strongest[:, 0]])


def test_a_row_is_explained_alike_alone_and_the_file_can_still_be_fused(mcs, rows):
    mcs("predict", "m.mcs", "t.csv", "--explain", "--out", "explained.csv")
    rows[:1].to_csv("one.csv", index=False)
    mcs("predict", "m.mcs", "one.csv", "--explain", "--out", "alone.csv")
    alone = pd.read_csv("alone.csv")
    explained = pd.read_csv("explained.csv")
    pd.testing.assert_frame_equal(alone, explained[:1], check_dtype=False, atol=1e-5)

    fused = table(mcs("fuse", "explained.csv", "--rule", "mean").out)
    assert_allclose(fused[["ill", "well"]], explained[["ill", "well"]], atol=1e-8)
    refusal = mcs("predict", "m.mcs", "t.csv", "--explain", "--like", "one.csv", status=2).err
    assert "remove it or --like" in refusal


def test_a_text_is_set_against_an_empty_one(mcs):
    frame = reviews(90)
    frame.to_csv("t.csv", index=False)
    mcs("fit", "t.csv", "--spec", write("s.yaml", "member: text"), "--out", "m.mcs")
    explained = table(mcs("predict", "m.mcs", "t.csv", "--explain").out)
    model = load("m.mcs")
    gains = model.predict_proba(frame) - model.predict_proba(frame[:1].assign(review=""))
    answers = model.classes_.searchsorted(explained["prediction"])
    assert_allclose(explained["effect(1)"], gains[frame.index, answers], atol=1e-5)
